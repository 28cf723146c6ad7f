//! The window: a header, the scene with its controls, and a side panel with a tab for each job.

mod controls;
mod dial;
mod drawings;
mod header;
mod panels;
mod picker;
mod placing;
mod plot;
mod study;
#[cfg(test)]
mod tests;
mod theme;
mod window;

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use egui::{CentralPanel, Panel, ScrollArea, Ui};
use nice_plug::context::gui::GuiContext;
pub use panels::compare::loop_on_opening;

use self::controls::Host;
use self::picker::Picker;
use crate::Instance;
use crate::engine::live::Sound;
use crate::engine::supply::Prepared;
use crate::host::parameters::Parameters;
use crate::project::state::State;

const SIDE_PANEL_WIDTH: f32 = 410.0;
/// Often enough to keep alive what the editor has asked the audio thread to play.
const HEARTBEAT: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Listener,
    Sources,
    Compare,
    Space,
    Localizer,
    Test,
}

const TABS: [(Tab, &str, &str); 6] = [
    (Tab::Listener, "Listener", "Your measurements, and the HRTF that they give"),
    (Tab::Sources, "Sources", "Each channel's name, place and level"),
    (Tab::Compare, "Compare", "Audition sounds, SOFA files and headphone correction"),
    (Tab::Space, "Space", "The room, and head tracking"),
    (Tab::Localizer, "Localizer", "The directions that Earprint hears"),
    (Tab::Test, "Test", "Listening tests"),
];

/// What every part of the editor works with during one frame.
struct View<'a> {
    instance: &'a Arc<Instance>,
    parameters: &'a Parameters,
    host: &'a Host,
    /// A copy; changes go through [`Instance::edit`].
    state: State,
    prepared: Option<Arc<Prepared>>,
    picker: &'a Picker,
}

pub struct Editor {
    instance: Arc<Instance>,
    host: Host,
    picker: Picker,
    tab: Tab,
    meters: header::Meters,
    scene: placing::Placing,
    listener: panels::listener::Listener,
    localizer: panels::localizer::Localizer,
    test: study::Test,
    edits_seen: u64,
    is_first_frame: bool,
}

impl Editor {
    pub fn new(instance: Arc<Instance>) -> Self {
        Self {
            instance,
            host: Host::default(),
            picker: Picker::default(),
            tab: Tab::Listener,
            meters: Default::default(),
            scene: Default::default(),
            listener: Default::default(),
            localizer: Default::default(),
            test: Default::default(),
            edits_seen: 0,
            is_first_frame: true,
        }
    }

    fn open(&mut self, context: &egui::Context, host: GuiContext) {
        theme::apply(context);
        self.host.connect(host);
        self.is_first_frame = true;
        self.instance.worker.refresh(&self.instance);
    }

    fn show(&mut self, ui: &mut Ui) {
        self.stay_alive(ui);
        let instance = &self.instance;
        let view = View {
            instance,
            parameters: &instance.parameters,
            host: &self.host,
            state: instance.state(),
            prepared: instance.supply.newest(),
            picker: &self.picker,
        };
        Panel::bottom("status").frame(theme::bar()).show(ui, |ui| header::status(ui, &view));
        self.test.follow(&view);
        if self.test.is_running() {
            CentralPanel::default().frame(theme::stage()).show(ui, |ui| self.test.run(ui, &view));
        } else {
            Panel::top("header")
                .frame(theme::bar())
                .show(ui, |ui| header::show(ui, &view, &mut self.meters));
            Panel::right("side")
                .exact_size(SIDE_PANEL_WIDTH)
                .resizable(false)
                .frame(theme::side())
                .show(ui, |ui| {
                    ui.horizontal(|ui| {
                        ui.spacing_mut().item_spacing.x = 2.0;
                        for (tab, name, tip) in TABS
                            .into_iter()
                            .filter(|(tab, ..)| *tab != Tab::Sources || view.parameters.is_multi)
                        {
                            ui.selectable_value(&mut self.tab, tab, name).on_hover_text(tip);
                        }
                    });
                    ui.separator();
                    ScrollArea::vertical().id_salt(self.tab as usize).auto_shrink(false).show(
                        ui,
                        |ui| match self.tab {
                            Tab::Listener => self.listener.show(ui, &view),
                            Tab::Sources => {
                                panels::sources::show(ui, &view, &mut self.scene.selected)
                            }
                            Tab::Compare => panels::compare::show(ui, &view),
                            Tab::Space => panels::space::show(ui, &view),
                            Tab::Localizer => self.localizer.show(ui, &view),
                            Tab::Test => self.test.show(ui, &view),
                        },
                    );
                });
            CentralPanel::default().frame(theme::stage()).show(ui, |ui| {
                if !(self.tab == Tab::Test && self.test.show_results(ui)) {
                    self.scene.show(ui, &view, &self.meters);
                }
            });
        }
        self.picker.show(ui, instance);

        let edits = instance.edits.load(SeqCst);
        if std::mem::replace(&mut self.edits_seen, edits) != edits {
            let revision = &instance.parameters.revision;
            self.host.set(revision, (revision.value().clamp(0, 999) + 1) % 1000);
        }
        if !ui.input(|input| input.pointer.any_down()) {
            self.host.end_gestures();
        }
    }

    /// Tells the other threads that someone is looking.
    fn stay_alive(&self, ui: &Ui) {
        let live = &self.instance.live;
        if !live.heartbeat.is_alive() {
            live.sound.store(Sound::Track);
        }
        panels::compare::start_opening_loop(&self.instance);
        live.heartbeat.beat();
        self.instance.analysis.keep_awake(&self.instance);
        if live.sound.load() != Sound::Track || self.test.is_running() {
            ui.ctx().request_repaint_after(HEARTBEAT);
        }
    }
}
