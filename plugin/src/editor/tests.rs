//! The editor, clicked and typed into, with the audio engine running behind it.

use std::path::Path;
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};

use earprint_core::dsp::{energy, seeded, white_noise};
use earprint_core::experiment::{Condition, Plan, load_results};
use earprint_core::geometry::Direction;
use earprint_core::hrtf::measure_itd;
use earprint_core::swm::{Measure, Profile};
use egui::accesskit::Role;
use egui::{Key, Modifiers, Pos2, Vec2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use nice_plug::context::gui::GuiContext;
use nice_plug::prelude::*;
use parking_lot::Mutex;

use super::Editor;
use crate::Instance;
use crate::engine::Engine;
use crate::host::parameters::Hrtf;

const RATE: f32 = 48_000.0;
const BLOCK: usize = 512;

/// Applies changes at once, and keeps the gestures that are open.
#[derive(Default)]
struct Daw(Mutex<Vec<ParamPtr>>);

impl GuiContextInner for Daw {
    fn plugin_api(&self) -> PluginApi {
        PluginApi::Clap
    }

    unsafe fn raw_begin_set_parameter(&self, parameter: ParamPtr) {
        self.0.lock().push(parameter);
    }

    unsafe fn raw_set_parameter_normalized(&self, parameter: ParamPtr, share: f32) {
        assert!(self.0.lock().contains(&parameter), "a change outside a gesture");
        // SAFETY: the instance outlives the editor.
        unsafe { parameter._internal_set_normalized_value(share) };
    }

    unsafe fn raw_end_set_parameter(&self, parameter: ParamPtr) {
        self.0.lock().retain(|open| *open != parameter);
    }

    fn get_state(&self) -> PluginState {
        unreachable!("the editor leaves the state to the host")
    }

    fn set_state(&self, _: PluginState) {
        unreachable!("that would deserialise on the audio thread")
    }

    fn request_restart(&self) {}
}

struct Studio {
    window: Harness<'static, Editor>,
    instance: Arc<Instance>,
    engine: Engine,
    daw: Arc<Daw>,
    /// Two channels, which loop.
    track: [Vec<f32>; 2],
    frame: usize,
    heard: [Vec<f32>; 2],
}

impl Studio {
    fn new(is_multi: bool) -> Self {
        static ONCE: Once = Once::new();
        let home = std::env::current_exe().unwrap().with_file_name("editor-test-home");
        // SAFETY: only Rust's own functions read the environment here, and they take its lock.
        ONCE.call_once(|| unsafe { std::env::set_var("EARPRINT_HOME", home) });
        let (instance, daw) = (Instance::new(is_multi), Arc::<Daw>::default());
        let (mut editor, engine) =
            (Editor::new(instance.clone()), Engine::new(&instance, 2, RATE).unwrap());
        editor.host.connect(GuiContext::new(daw.clone()));
        let window = Harness::builder()
            .with_size(super::window::SIZE)
            .with_context_setup(super::theme::apply)
            .build_ui_state(|ui, editor: &mut Editor| editor.show(ui), editor);
        Self {
            window,
            instance,
            engine,
            daw,
            track: [vec![0.0], vec![0.0]],
            frame: 0,
            heard: Default::default(),
        }
    }

    fn play_block(&mut self) {
        let [mut left, mut right] = self.track.each_ref().map(|channel| {
            Vec::from_iter(
                (self.frame..self.frame + BLOCK).map(|frame| channel[frame % channel.len()]),
            )
        });
        self.engine.process(&self.instance, &mut [&mut left, &mut right], None);
        self.frame += BLOCK;
        self.heard.iter_mut().zip([left, right]).for_each(|(heard, block)| heard.extend(block));
    }

    fn step(&mut self) {
        self.window.step();
        self.play_block();
    }

    fn wait_until(&mut self, what: &str, mut is_so: impl FnMut(&Self) -> bool) {
        let start = Instant::now();
        self.step();
        while !is_so(self) {
            assert!(
                start.elapsed() < Duration::from_secs(90),
                "never saw {what}: {:?}",
                self.instance.notice.lock()
            );
            std::thread::sleep(Duration::from_millis(1));
            self.step();
        }
    }

    fn shows(&self, text: &str) -> bool {
        self.window.query_all_by_label_contains(text).next().is_some()
    }

    fn wait_for(&mut self, text: &str) {
        self.wait_until(text, |studio| studio.shows(text));
    }

    fn click(&mut self, text: &str) {
        self.wait_until(text, |studio| studio.window.query_all_by_label(text).next().is_some());
        self.window.get_all_by_label(text).next().unwrap().click();
        self.step();
    }

    fn type_into(&mut self, field: &str, text: &str) {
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

    fn choose_file(&mut self, button: &str, title: &str, path: &Path) {
        self.click(button);
        self.type_into(title, path.to_str().unwrap());
    }

    /// The point of a dial that lies `offset` radii from its centre.
    fn on_dial(&self, name: &str, offset: Vec2) -> Pos2 {
        let rect = self.window.get_by_label(name).rect();
        rect.center() + offset * (rect.size().min_elem() / 2.0 - 24.0)
    }

    fn press(&mut self, at: Pos2) {
        self.window.hover_at(at);
        self.window.drag_at(at);
        self.window.drop_at(at);
        self.step();
    }

    fn point(&mut self, [azimuth, elevation]: [f32; 2]) {
        self.press(self.on_dial(
            "Top view",
            -0.9 * vec2(azimuth.to_radians().sin(), azimuth.to_radians().cos()),
        ));
        self.press(self.on_dial("Side view", vec2(0.0, -elevation.to_radians().sin())));
    }

    fn automate<P: Param>(
        &self,
        parameter: impl Fn(&crate::host::parameters::Parameters) -> &P,
        value: P::Plain,
    ) {
        let parameter = parameter(&self.instance.parameters);
        // SAFETY: the instance owns the parameter.
        unsafe {
            parameter.as_ptr()._internal_set_normalized_value(parameter.preview_normalized(value))
        };
    }

    fn settle(&mut self) {
        self.wait_until("new filters", |studio| {
            studio.instance.supply.is_current(&studio.instance)
        });
        (0..6).for_each(|_| self.step());
    }

    fn start_test(&mut self, folder: &Path, button: &str) {
        self.click("Test");
        self.type_into("Folder", folder.to_str().unwrap());
        self.click(button);
    }
}

impl Drop for Studio {
    fn drop(&mut self) {
        self.instance.shut_down();
    }
}

/// "Apply to others" reaches every instance in the process, so these tests take turns.
fn alone() -> parking_lot::MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock()
}

fn clicks() -> [Vec<f32>; 2] {
    [0; 2].map(|_| (0..BLOCK).map(|frame| f32::from(frame == 0)).collect())
}

fn last_itd_us(studio: &Studio) -> f32 {
    let [left, right] = studio.heard.each_ref().map(|ear| &ear[ear.len() - BLOCK..]);
    1e6 * measure_itd(left, right, RATE)
}

#[test]
fn a_typed_measurement_is_heard_and_marks_the_project_and_a_wrong_one_changes_nothing() {
    let (_turn, mut studio) = (alone(), Studio::new(false));
    studio.track = clicks();
    studio.type_into("Azimuth value", "-270");
    studio.settle();
    let average = last_itd_us(&studio);
    studio.type_into("Head width value", "6,5 in");
    studio.type_into("Ear height value", "6.1");
    studio.settle();
    let own = last_itd_us(&studio);
    assert!(
        average > 600.0 && own > average + 10.0 && studio.instance.parameters.revision.value() > 0,
        "{average} {own}"
    );

    studio.type_into("Ear height value", "64");
    studio.wait_for("Ear height is 64 cm, outside 4 to 9 cm; did you mean 64 mm?");
    studio.settle();
    assert_eq!(
        (
            studio.instance.state().profile.measurements.get(Measure::PINNA_HEIGHT),
            last_itd_us(&studio)
        ),
        (Some(6.1), own)
    );
}

#[test]
fn the_source_is_placed_in_the_views_and_every_gesture_ends() {
    let (_turn, mut studio) = (alone(), Studio::new(false));
    studio.press(studio.on_dial("Top view", vec2(-0.63, 0.0)));
    studio.press(studio.on_dial("Side view", vec2(0.0, -0.316)));
    studio.step();
    let source = &studio.instance.parameters.objects[0];
    let [azimuth, elevation, distance] =
        [&source.azimuth, &source.elevation, &source.distance].map(FloatParam::value);
    assert!(
        (azimuth - 90.0).abs() < 1.0
            && (elevation - 30.0).abs() < 1.0
            && (distance - 1.0).abs() < 1e-3,
        "{azimuth} {elevation} {distance}"
    );
    assert!(studio.daw.0.lock().is_empty());
}

#[test]
fn every_tab_draws_and_then_rests() {
    let _turn = alone();
    for (is_multi, tabs) in
        [(false, &["All 37", "Compare", "Space", "Localizer", "Test"][..]), (true, &["Sources"])]
    {
        let mut studio = Studio::new(is_multi);
        for tab in tabs {
            studio.click(tab);
            studio.window.remove_cursor();
            // This fails if the editor goes on asking to be painted.
            studio.window.run();
        }
    }
}

#[test]
fn files_load_and_save_and_a_bad_one_changes_nothing() {
    let (_turn, mut studio, folder) = (alone(), Studio::new(false), tempfile::tempdir().unwrap());
    let [profile, sofa] = ["me.toml", "me.sofa"].map(|name| folder.path().join(name));
    studio.type_into("Body height value", "1,62 m");
    studio.choose_file("Save…", "Save the profile", &profile);
    studio.wait_for("Saved");
    assert_eq!(
        Profile::load(&profile).unwrap().measurements.get(Measure::BODY_HEIGHT),
        Some(162.0)
    );

    studio.click("Compare");
    studio.settle();
    studio.choose_file("Export…", "Export as SOFA", &sofa);
    studio.wait_for("Exported Personal");
    studio.click("SOFA A");
    studio.wait_for("This slot is empty");
    studio.choose_file("Load…", "Load a SOFA file", &sofa);
    studio.wait_for("440 directions");
    studio.choose_file("Load…", "Load a SOFA file", &profile);
    studio.wait_for("not a SOFA file");
    assert!(studio.shows("440 directions") && !studio.shows("This slot is empty"));
}

#[test]
fn a_listener_goes_to_other_instances_and_to_new_ones_but_not_into_saved_projects() {
    let (_turn, mut studio, other) = (alone(), Studio::new(false), Studio::new(true));
    let project = other.instance.serialize_fields();
    studio.type_into("Head width value", "16");
    studio.click("Apply to others");
    studio.wait_for("Save the project");
    studio.click("Make default");
    studio.wait_for("New instances start");
    let new = Studio::new(false);
    std::fs::remove_file(Profile::default_path().unwrap()).unwrap();
    let width =
        |studio: &Studio| studio.instance.state().profile.measurements.get(Measure::HEAD_WIDTH);
    assert_eq!([width(&other), width(&new)], [Some(16.0); 2]);
    new.instance.deserialize_fields(&project);
    assert_eq!(width(&new), None);
}

#[test]
fn an_unreadable_state_is_announced_until_it_is_discarded() {
    let (_turn, mut studio) = (alone(), Studio::new(false));
    studio
        .instance
        .deserialize_fields(&[("earprint".to_owned(), "{\"version\": 9}".to_owned())].into());
    studio.wait_for("a newer Earprint saved them");
    studio.click("Discard them");
    assert!(studio.instance.serialize_fields()["earprint"].contains("\"version\":1"));
}

#[test]
fn an_audition_sound_stops_with_the_editor() {
    let (_turn, mut studio) = (alone(), Studio::new(false));
    let saved = studio.instance.serialize_fields();
    studio.click("Compare");
    studio.click("Orbit");
    (0..10).for_each(|_| studio.step());
    assert!(energy(&studio.heard[0]) > 1.0 && studio.instance.serialize_fields() == saved);
    std::thread::sleep(crate::engine::live::Heartbeat::PATIENCE);
    (0..2).for_each(|_| studio.play_block());
    studio.heard = Default::default();
    (0..100).for_each(|_| studio.play_block());
    assert_eq!(energy(&studio.heard[0]), 0.0);
}

#[test]
fn the_localizer_explains_mono_follows_a_jump_and_never_changes_the_sound() {
    let (_turn, mut studio) = (alone(), Studio::new(false));
    let noise: Vec<_> =
        white_noise(48_000, &mut seeded(0)).iter().map(|sample| 0.1 * sample).collect();
    studio.track = [noise.clone(), noise];
    studio.automate(|parameters| &parameters.objects[0].azimuth, 40.0);
    studio.instance.analysis.is_declined.store(true, std::sync::atomic::Ordering::Relaxed);
    studio.click("Localizer");
    studio.wait_for("Both channels are the same");
    studio.click("Analyse the output instead");
    studio.wait_for("to the left, on a cone");

    // The track repeats each second, and holding this lock stalls the analysis thread.
    (0..100).for_each(|_| studio.step());
    let instance = studio.instance.clone();
    let (stall, start) = (instance.analysis.readings.lock(), studio.frame);
    (0..100).for_each(|_| studio.play_block());
    drop(stall);
    assert!(studio.heard[0][start..start + 48_000] == studio.heard[0][start - 48_000..start]);

    studio.automate(|parameters| &parameters.objects[0].azimuth, -40.0);
    studio.wait_for("to the right, on a cone");
}

#[test]
fn a_quick_test_survives_a_crash_halfway_and_is_scored_from_its_answers() {
    let (_turn, folder, trials) = (alone(), tempfile::tempdir().unwrap(), Plan::default().trials());
    // Right with Personal, front for back with KEMAR, and up for down otherwise.
    let response = |index: usize| match trials[index] {
        trial if trial.condition == Condition::Personal => [trial.azimuth, trial.elevation],
        trial if trial.condition == Condition::Kemar => [180.0 - trial.azimuth, trial.elevation],
        trial => [trial.azimuth, -trial.elevation],
    };
    let answer = |studio: &mut Studio, index: usize| {
        studio.wait_until("a trial", |studio| {
            studio.shows(&format!("{index} of 72 answered")) && studio.shows("Where was the sound?")
        });
        assert!(
            !studio.shows("Personal")
                && !studio.shows("KEMAR")
                && studio.instance.parameters.trial() == 0
        );
        studio.point(response(index));
        if index.is_multiple_of(2) {
            studio.click("Answer")
        } else {
            studio.window.key_press(Key::Enter)
        }
    };
    let mut studio = Studio::new(false);
    studio.type_into("Head width value", "16");
    studio.start_test(folder.path(), "Start test");
    for _ in 0..5 {
        studio.wait_for("Where was the sound?");
        studio.window.key_press(Key::ArrowLeft);
        studio.click("Answer");
        studio.click("Next");
    }
    (0..36).for_each(|index| answer(&mut studio, index));
    studio.wait_for("36 of 72 answered");
    assert!(energy(&studio.heard[0]) > 0.0 && studio.instance.live.output_peaks[0].take() == 0.0);
    drop(studio);

    let mut studio = Studio::new(false);
    studio.start_test(folder.path(), "Restore and resume");
    (36..72).for_each(|index| answer(&mut studio, index));
    studio.wait_for("Personal is correct more often than KEMAR");
    assert_eq!(studio.instance.state().profile.measurements.get(Measure::HEAD_WIDTH), Some(16.0));

    let file = std::fs::read_dir(folder.path())
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .find(|path| path.extension().unwrap() == "csv");
    let answers = load_results(&file.unwrap()).unwrap();
    assert_eq!(answers.len(), 72);
    for (index, (answer, trial)) in answers.iter().zip(&trials).enumerate() {
        assert_eq!(
            (answer.trial, &*answer.condition, answer.target),
            (Some(index as u32 + 1), trial.condition.name(), [trial.azimuth, trial.elevation])
        );
        assert!(
            answer.directions()[1].angle_to(Direction::new(response(index)[0], response(index)[1]))
                < 0.1
        );
    }
    // A mirrored answer is still correct if its target lies within 10° of the mirror.
    let near_plane = |condition, normal| {
        trials
            .iter()
            .filter(|trial| {
                trial.condition == condition
                    && (trial.direction().angle_to(normal) - 90.0).abs() <= 10.0005
            })
            .count()
    };
    let rate = |count: usize| format!("{:.1} (", 100.0 * count as f32 / 24.0);
    let cells = Vec::from_iter(
        studio
            .window
            .get_all_by_label_contains(" to ")
            .filter_map(|node| node.value())
            .filter(|text| text.starts_with(char::is_numeric) && text.contains('(')),
    );
    let expected = [
        near_plane(Condition::Kemar, Direction::FRONT),
        24,
        near_plane(Condition::PublishedSwm, Direction::UP),
        24,
        0,
        0,
        0,
        0,
        24,
    ]
    .map(rate);
    assert!(
        cells.len() >= 9 && cells.iter().zip(&expected).all(|(cell, rate)| cell.starts_with(rate)),
        "{cells:?} against {expected:?}"
    );
}

#[test]
fn answers_attach_to_what_the_host_s_lanes_played() {
    let (_turn, mut studio, folder) = (alone(), Studio::new(false), tempfile::tempdir().unwrap());
    let last_answer = |studio: &Studio| {
        let notice = studio.instance.notice.lock().clone().unwrap().unwrap();
        load_results(Path::new(notice.split_once(" in ").unwrap().1.trim_end_matches('.')))
            .unwrap()
            .pop()
            .unwrap()
    };
    studio.start_test(folder.path(), "Follow the Trial lane");
    studio.wait_for("Waiting for the Trial lane");
    // The lane ramps back to 0, through trials that are too short to be heard.
    for trial in (0..=7).rev() {
        studio.automate(|parameters| &parameters.trial, trial);
        studio.wait_for("Where was the sound?");
    }
    studio.point([10.0, 20.0]);
    studio.click("Answer");
    studio.wait_for("Trial 7 is answered");
    studio.click("Pause");
    let (answer, trial) = (last_answer(&studio), Plan::default().trials()[6]);
    assert_eq!(
        (answer.trial, answer.target, answer.response),
        (Some(7), [trial.azimuth, trial.elevation], [10.0, 20.0])
    );

    // The empty slot plays Personal, and the lanes move on in the silence before the answer.
    studio.click("Follow direct lanes");
    studio.wait_for("Waiting for sound");
    studio.automate(|parameters| &parameters.hrtf, Hrtf(Condition::SofaB));
    for (track, azimuth) in [(clicks(), -45.0), ([vec![0.0], vec![0.0]], 90.0)] {
        studio.track = track;
        studio.automate(|parameters| &parameters.objects[0].azimuth, azimuth);
        studio.wait_for("Where was the sound?");
    }
    studio.point([0.0, 0.0]);
    studio.click("Answer");
    studio.wait_for("Answer 2");
    studio.click("Finish");
    assert_eq!(
        (&*last_answer(&studio).condition, last_answer(&studio).target),
        ("Personal", [-45.0, 0.0])
    );
}
