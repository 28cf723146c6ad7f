//! An instance with its editor open, in a host that never hands a value back.

use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};

use egui::accesskit::Role;
use egui::{Key, Modifiers, PointerButton, Pos2, Vec2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use nice_plug::prelude::*;
use parking_lot::Mutex;

use crate::editor::{Editor, size, theme};
use crate::engine::{Callback, Transport};
use crate::host::window::app::run_frame;
use crate::instance::gestures::{GestureStep, HostCall, HostLink};
use crate::instance::snapshot::Snapshot;
use crate::instance::{Instance, Surroundings};
use crate::parameters::Parameters;

pub const RATE: f32 = 48_000.0;
pub const BLOCK: usize = 512;
/// The share of a dial's radius at which 1 m lies.
pub const RING: f32 = 0.633;

pub struct Daw {
    parameters: Vec<ParamPtr>,
    pub open_gestures: Mutex<Vec<ParamPtr>>,
    /// The names of the parameters that it has been told of, each with a share of its range.
    pub told: Mutex<Vec<(String, f32)>>,
}

impl Daw {
    pub fn of(instance: &Instance) -> Arc<Self> {
        let parameters =
            instance.audio.parameters.list().into_iter().map(|(_, parameter, _)| parameter);
        Arc::new(Self {
            parameters: parameters.collect(),
            open_gestures: Mutex::default(),
            told: Mutex::default(),
        })
    }
}

impl HostLink for Daw {
    fn send(&self, HostCall { place, step }: HostCall) {
        let parameter = self.parameters[place];
        let mut open = self.open_gestures.lock();
        match step {
            GestureStep::Begin => open.push(parameter),
            GestureStep::Set(share) => {
                assert!(open.contains(&parameter), "a change outside a gesture");
                // SAFETY: an instance sends only its own parameters.
                self.told.lock().push((unsafe { parameter.name() }.to_owned(), share));
            }
            GestureStep::End => open.retain(|other| *other != parameter),
        }
    }
}

pub struct Studio {
    pub window: Harness<'static, Editor>,
    pub instance: Arc<Instance>,
    pub callback: Callback,
    pub daw: Arc<Daw>,
    /// Two channels, which loop.
    pub track: [Vec<f32>; 2],
    pub frame: usize,
    pub heard: [Vec<f32>; 2],
}

impl Studio {
    pub fn new(is_multi: bool) -> Self {
        Self::within(is_multi, Arc::default())
    }

    pub fn within(is_multi: bool, surroundings: Arc<Surroundings>) -> Self {
        Self::prepared(is_multi, surroundings, Instance::open_editor)
    }

    /// The instance is active, and its editor opens only if `prepare` opens it.
    pub fn prepared(
        is_multi: bool,
        surroundings: Arc<Surroundings>,
        prepare: impl FnOnce(&Instance),
    ) -> Self {
        static ONCE: Once = Once::new();
        let home = std::env::current_exe().unwrap().with_file_name("editor-test-home");
        // SAFETY: only Rust's own functions read the environment here, and they take its lock.
        ONCE.call_once(|| unsafe { std::env::set_var("EARPRINT_HOME", home) });
        let instance = Instance::new(is_multi, surroundings);
        // Its blocks come as fast as they can, and still stand for playback.
        instance.audio.bus.never_renders.store(true, Relaxed);
        let daw = Daw::of(&instance);
        let callback = instance.activate(2, RATE);
        instance.gestures.connect(Some(daw.clone()));
        prepare(&instance);
        let shown = instance.clone();
        let window = Harness::builder()
            .with_size(size::USUAL)
            .with_context_setup(theme::apply)
            .build_ui_state(move |ui, editor| run_frame(editor, &shown, ui), Editor::default());
        Self {
            window,
            instance,
            callback,
            daw,
            track: [vec![0.0], vec![0.0]],
            frame: 0,
            heard: Default::default(),
        }
    }

    pub fn snapshot(&self) -> Snapshot<'_> {
        Snapshot::of(&self.instance)
    }

    pub fn play_block(&mut self) {
        let [mut left, mut right] = self.track.each_ref().map(|channel| {
            Vec::from_iter(
                (self.frame..self.frame + BLOCK).map(|frame| channel[frame % channel.len()]),
            )
        });
        self.callback.process(&mut [&mut left, &mut right], Transport::Stopped);
        self.frame += BLOCK;
        self.heard.iter_mut().zip([left, right]).for_each(|(heard, block)| heard.extend(block));
    }

    /// The energy at the left ear over so many blocks, with no frame painted.
    pub fn energy_of_next(&mut self, blocks: usize) -> f32 {
        let start = self.heard[0].len();
        for _ in 0..blocks {
            self.play_block();
        }
        earprint_core::dsp::energy(&self.heard[0][start..])
    }

    pub fn step(&mut self) {
        self.window.step();
        self.play_block();
    }

    pub fn wait_until(&mut self, what: &str, mut is_so: impl FnMut(&Self) -> bool) {
        let start = Instant::now();
        self.step();
        while !is_so(self) {
            assert!(
                start.elapsed() < Duration::from_secs(90),
                "never saw {what}: {:?}",
                self.snapshot().notice
            );
            std::thread::sleep(Duration::from_millis(1));
            self.step();
        }
    }

    pub fn editor_takes_all_keys(&self) -> bool {
        self.window.state().takes_all_keys(&self.window.ctx)
    }

    pub fn shows(&self, text: &str) -> bool {
        self.window.query_all_by_label_contains(text).next().is_some()
    }

    pub fn wait_for(&mut self, text: &str) {
        self.wait_until(text, |studio| studio.shows(text));
    }

    pub fn click(&mut self, text: &str) {
        self.wait_until(text, |studio| studio.window.query_all_by_label(text).next().is_some());
        self.window.get_all_by_label(text).next().unwrap().click();
        self.step();
    }

    /// A slider can have the same name as a tab.
    pub fn click_tab(&mut self, name: &str) {
        self.step();
        self.window.get_by_role_and_label(Role::Button, name).click();
        self.step();
    }

    pub fn type_into(&mut self, field: &str, text: &str) {
        self.step();
        self.window
            .get_all_by_label(field)
            .find(|node| {
                [Role::TextInput, Role::SpinButton]
                    .contains(&egui_kittest::kittest::NodeT::accesskit_node(node).role())
            })
            .unwrap()
            .focus();
        self.step();
        self.window.key_press_modifiers(Modifiers::COMMAND, Key::A);
        text.chars().for_each(|letter| self.window.event(egui::Event::Text(letter.into())));
        self.window.key_press(Key::Enter);
        (0..2).for_each(|_| self.step());
    }

    pub fn choose_file(&mut self, button: &str, title: &str, path: &Path) {
        self.click(button);
        self.wait_for(title);
        self.type_into(title, path.to_str().unwrap());
    }

    /// The point of a dial that lies `offset` radii from its centre.
    pub fn on_dial(&self, name: &str, offset: Vec2) -> Pos2 {
        let rect = self.window.get_by_label(name).rect();
        rect.center() + offset * (rect.size().min_elem() / 2.0 - 24.0)
    }

    pub fn press(&mut self, at: Pos2) {
        self.window.hover_at(at);
        self.window.drag_at(at);
        self.window.drop_at(at);
        self.step();
    }

    /// Clicks in quick succession, with a frame of 20 ms for each press and each release.
    pub fn click_in_frames(&mut self, pos: Pos2, clicks: usize) {
        self.window.hover_at(pos);
        self.step();
        for _ in 0..clicks {
            for change in [Some(true), Some(false), None] {
                let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
                let event =
                    |pressed| egui::Event::PointerButton { pos, button, pressed, modifiers };
                let now = self.window.ctx.input(|input| input.time);
                self.window.input_mut().time = Some(now + 0.02);
                self.window.input_mut().events.extend(change.map(event));
                self.window.step();
            }
        }
        self.window.input_mut().time = None;
    }

    /// Presses a `button` at the first point, moves through the others, and lets go.
    pub fn stroke(&mut self, button: PointerButton, modifiers: Modifiers, points: &[Pos2]) {
        let change = |pos, pressed| egui::Event::PointerButton { pos, button, pressed, modifiers };
        self.window.hover_at(points[0]);
        self.window.step();
        self.window.event_modifiers(change(points[0], true), modifiers);
        for &point in &points[1..] {
            self.window.event_modifiers(egui::Event::PointerMoved(point), modifiers);
        }
        self.window.event_modifiers(change(points[points.len() - 1], false), modifiers);
        self.step();
        self.step();
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        let points = [0.0, 0.5, 1.0].map(|share| from.lerp(to, share));
        self.stroke(PointerButton::Primary, Modifiers::NONE, &points);
    }

    /// From its usual place, 1 m in front, to as far on the left.
    pub fn drag_source_to_the_left(&mut self) {
        let [front, left] =
            [vec2(0.0, -RING), vec2(-RING, 0.0)].map(|at| self.on_dial("Top view", at));
        self.drag(front, left);
    }

    pub fn automate<P: Param>(&self, parameter: impl Fn(&Parameters) -> &P, value: P::Plain) {
        let parameter = parameter(&self.instance.audio.parameters);
        // SAFETY: the instance owns the parameter.
        unsafe {
            parameter.as_ptr()._internal_set_normalized_value(parameter.preview_normalized(value))
        };
    }

    pub fn settle(&mut self) {
        self.wait_until("new filters", |studio| studio.instance.supply.current().is_some());
        (0..6).for_each(|_| self.step());
    }
}

impl Drop for Studio {
    fn drop(&mut self) {
        self.instance.shut_down();
    }
}

pub fn clicks() -> [Vec<f32>; 2] {
    [0; 2].map(|_| (0..BLOCK).map(|frame| f32::from(frame == 0)).collect())
}
