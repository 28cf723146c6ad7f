//! The window: a header, the views with their controls, and a side panel with a tab for each job.
//!
//! It draws a [`Snapshot`] and returns [`Command`]s. All that it keeps is what only a window has,
//! such as the open tab and half-typed text.

mod controls;
mod dial;
mod drawings;
mod experiment;
mod file_prompt;
mod header;
mod measuring;
mod meter;
mod panels;
mod plot;
mod second_click;
pub mod size;
mod stage;
mod status;
pub mod theme;
mod view;

use egui::{CentralPanel, Context, Panel, ScrollArea, Ui, UiBuilder};

pub use self::header::is_history_key;
use self::view::View;
use crate::instance::command::Command;
use crate::instance::snapshot::{Snapshot, TrackerStatus};

const SIDE_PANEL_WIDTH: f32 = 410.0;
/// Between the frames that show something moving by itself.
const FRAME_SECONDS: f32 = 0.04;
/// A turn of the wheel is one gesture, until it has rested for this long.
const WHEEL_REST_SECONDS: f32 = 0.4;

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Start,
    Source,
    Room,
    Scene,
    Listener,
    Monitor,
    Localizer,
    Test,
}

/// Those for mixing, then those for listening, and then those for research.
const TABS: [(Tab, &str, &str); 8] = [
    (Tab::Start, "Start", "From your measurements to sound, in four steps"),
    (Tab::Source, "Source", "Tone, distance and stereo; in Multi, each source or loudspeaker"),
    (Tab::Room, "Room", "Reflections and reverberation"),
    (Tab::Scene, "Scene", "The tracks that share one listener, rooms and monitoring"),
    (Tab::Listener, "Listener", "Your measurements, SOFA files, and comparing heads"),
    (Tab::Monitor, "Monitor", "Headphone correction and head tracking, and what an export holds"),
    (Tab::Localizer, "Localizer", "The directions that Earprint hears"),
    (Tab::Test, "Test", "Listening tests"),
];

#[derive(Default)]
pub struct Editor {
    /// `None` until the first frame of an opening has chosen one.
    tab: Option<Tab>,
    stage: stage::Stage,
    status: status::StatusBar,
    start: panels::start::StartPanel,
    listener: panels::listener::ListenerPanel,
    localizer: panels::localizer::LocalizerPanel,
    experiment: experiment::ExperimentPanel,
    file_prompt: file_prompt::FilePrompt,
    second_click: second_click::SecondClick,
    was_testing: bool,
}

impl Editor {
    pub fn show(&mut self, ui: &mut Ui, snapshot: &Snapshot) -> Vec<Command> {
        let view = View::new(snapshot);
        let mut whole_window = ui.new_child(UiBuilder::new().max_rect(ui.ctx().content_rect()));
        Panel::bottom("status").frame(theme::bar()).show(ui, |ui| self.status.show(ui, &view));
        self.was_testing = view.experiment.prompt.is_some();
        if let Some(prompt) = &view.experiment.prompt {
            let stage = CentralPanel::default().frame(theme::stage());
            stage.show(ui, |ui| experiment::run::show(ui, &view, prompt));
        } else {
            self.show_usual(ui, &view);
        }
        self.file_prompt.show(ui, &view);
        size::grip(&mut whole_window);
        self.second_click.guard(ui.ctx(), &view);

        release(ui, &view);
        let is_any_sounding = view.scene.tracks.iter().any(|track| !track.levels.are_at_rest());
        if is_any_sounding || !matches!(view.tracker, TrackerStatus::Off) {
            ui.ctx().request_repaint_after_secs(FRAME_SECONDS);
        } else if view.scene.has_other_tracks() {
            // Another track's audio thread wakes only its own editor, so this one has to look.
            ui.ctx().request_repaint_after_secs(5.0 * FRAME_SECONDS);
        }
        view.into_commands()
    }

    /// A test has all the keys, unless the listener is typing.
    pub fn takes_all_keys(&self, context: &Context) -> bool {
        self.was_testing && !context.text_edit_focused()
    }

    /// The window is opening. Whoever left it on Listener has probably finished there.
    pub fn open(&mut self) {
        self.tab.take_if(|tab| *tab == Tab::Listener && !self.listener.is_comparing());
    }

    fn show_usual(&mut self, ui: &mut Ui, view: &View) {
        let is_set_up = view.has_listener() || view.scene.has_other_tracks();
        let first = match view.devices {
            Some(_) => Tab::Start,
            None if is_set_up => Tab::Source,
            None => Tab::Listener,
        };
        let mut tab = self.tab.unwrap_or(first);
        Panel::top("header").frame(theme::bar()).show(ui, |ui| header::show(ui, view));
        let side = Panel::right("side").exact_size(SIDE_PANEL_WIDTH).resizable(false);
        side.frame(theme::side()).show(ui, |ui| {
            ui.horizontal(|ui| show_tabs(ui, view, &mut tab));
            ui.separator();
            let scroll = ScrollArea::vertical().id_salt(tab as usize).auto_shrink(false);
            scroll.show(ui, |ui| self.show_panel(ui, view, tab));
        });
        self.tab = Some(tab);
        CentralPanel::default().frame(theme::stage()).show(ui, |ui| {
            if tab == Tab::Test && !view.experiment.results.scores.is_empty() {
                experiment::results::show(ui, view);
            } else if tab == Tab::Listener && self.listener.shows_ears() {
                self.listener.measuring.show_stage(ui, view);
            } else {
                // Ordinary stereo has directions too, which would only puzzle whoever is mixing.
                let shows_localizer = tab == Tab::Localizer || view.values.passes_track();
                self.stage.show(ui, view, shows_localizer);
            }
        });
    }

    fn show_panel(&mut self, ui: &mut Ui, view: &View, tab: Tab) {
        match tab {
            Tab::Start => self.start.show(ui, view),
            Tab::Source => panels::source::show(ui, view, &mut self.stage.selection.source),
            Tab::Room => panels::room::show(ui, view),
            Tab::Scene => panels::scene::show(ui, view, &mut self.stage.selection.track),
            Tab::Listener => self.listener.show(ui, view),
            Tab::Monitor => panels::monitor::show(ui, view),
            Tab::Localizer => self.localizer.show(ui, view),
            Tab::Test => self.experiment.show(ui, view),
        }
    }
}

fn show_tabs(ui: &mut Ui, view: &View, chosen: &mut Tab) {
    ui.spacing_mut().item_spacing.x = 1.0;
    ui.spacing_mut().button_padding.x = 4.5;
    // The app has no other tracks, and a DAW has its own devices and files.
    let needless = if view.devices.is_some() { Tab::Scene } else { Tab::Start };
    for (tab, name, tip) in TABS.into_iter().filter(|&(tab, ..)| tab != needless) {
        if matches!(tab, Tab::Listener | Tab::Localizer) {
            ui.separator();
        }
        let name = if tab == Tab::Source && view.values.is_multi { "Sources" } else { name };
        ui.selectable_value(chosen, tab, name).on_hover_text(tip);
    }
}

/// With a capital and a full stop.
fn sentence(clause: impl ToString) -> String {
    let mut text = clause.to_string();
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    text + "."
}

/// Ends the gesture, and the step that would undo it, once the user has let go.
fn release(ui: &Ui, view: &View) {
    if ui.input(|input| input.time_since_last_scroll() < WHEEL_REST_SECONDS) {
        return ui.ctx().request_repaint_after_secs(WHEEL_REST_SECONDS);
    }
    if !ui.input(|input| input.pointer.any_down()) {
        view.send(Command::Release);
        if !ui.ctx().text_edit_focused() {
            view.send(Command::EndStep);
        }
    }
}
