//! The window: a header, the views with their controls, and a side panel with a tab for each job.
//!
//! It draws a [`Snapshot`] and returns [`Command`]s. All that it keeps is what only a window has,
//! such as the open tab and half-typed text.

mod controls;
mod dial;
mod drawings;
mod file_prompt;
mod header;
mod measuring;
mod panels;
mod placing;
mod plot;
mod pose_drawing;
pub mod size;
mod status;
mod study;
pub mod theme;
mod view;

use egui::{CentralPanel, Context, Panel, ScrollArea, Ui, UiBuilder};

use self::view::View;
use crate::command::Command;
use crate::services::tracker::TrackerStatus;
use crate::snapshot::Snapshot;

const SIDE_PANEL_WIDTH: f32 = 410.0;
/// Between the frames that show something moving by itself.
const FRAME_SECONDS: f32 = 0.04;

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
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

#[derive(Default)]
pub struct Editor {
    tab: Tab,
    placing: placing::Placing,
    listener: panels::listener::ListenerPanel,
    localizer: panels::localizer::LocalizerPanel,
    study: study::StudyPanel,
    file_prompt: file_prompt::FilePrompt,
    was_testing: bool,
}

impl Editor {
    pub fn show(&mut self, ui: &mut Ui, snapshot: &Snapshot) -> Vec<Command> {
        let view = View::new(snapshot);
        let mut whole_window = ui.new_child(UiBuilder::new().max_rect(ui.ctx().content_rect()));
        Panel::bottom("status").frame(theme::bar()).show(ui, |ui| status::show(ui, &view));
        self.was_testing = view.study.prompt.is_some();
        if let Some(prompt) = &view.study.prompt {
            let stage = CentralPanel::default().frame(theme::stage());
            stage.show(ui, |ui| study::run::show(ui, &view, prompt));
        } else {
            self.show_usual(ui, &view);
        }
        self.file_prompt.show(ui, &view);
        size::grip(&mut whole_window);

        if !ui.input(|input| input.pointer.any_down()) {
            view.send(Command::Release);
        }
        if !view.levels.are_at_rest() || !matches!(view.tracker, TrackerStatus::Off) {
            ui.ctx().request_repaint_after_secs(FRAME_SECONDS);
        } else if !view.pending.0.is_empty() {
            // A host that overrules a value says nothing, so the editor has to look.
            ui.ctx().request_repaint_after_secs(10.0 * FRAME_SECONDS);
        }
        view.into_commands()
    }

    /// Whether a text field or a test has the keys. Otherwise they are the host's.
    pub fn has_keyboard(&self, context: &Context) -> bool {
        self.was_testing || context.text_edit_focused()
    }

    fn show_usual(&mut self, ui: &mut Ui, view: &View) {
        Panel::top("header").frame(theme::bar()).show(ui, |ui| header::show(ui, view));
        let side = Panel::right("side").exact_size(SIDE_PANEL_WIDTH).resizable(false);
        side.frame(theme::side()).show(ui, |ui| {
            self.show_tabs(ui, view);
            ui.separator();
            let scroll = ScrollArea::vertical().id_salt(self.tab as usize).auto_shrink(false);
            scroll.show(ui, |ui| self.show_panel(ui, view));
        });
        CentralPanel::default().frame(theme::stage()).show(ui, |ui| {
            if self.tab == Tab::Test && !view.study.results.scores.is_empty() {
                study::results::show(ui, view);
            } else if self.tab == Tab::Listener && self.listener.shows_ears() {
                measuring::show(ui, view);
            } else {
                self.placing.show(ui, view);
            }
        });
    }

    fn show_tabs(&mut self, ui: &mut Ui, view: &View) {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for (tab, name, tip) in TABS {
                if tab != Tab::Sources || view.values.is_multi {
                    ui.selectable_value(&mut self.tab, tab, name).on_hover_text(tip);
                }
            }
        });
    }

    fn show_panel(&mut self, ui: &mut Ui, view: &View) {
        match self.tab {
            Tab::Listener => self.listener.show(ui, view),
            Tab::Sources => panels::sources::show(ui, view, &mut self.placing.selected),
            Tab::Compare => panels::compare::show(ui, view),
            Tab::Space => panels::space::show(ui, view),
            Tab::Localizer => self.localizer.show(ui, view),
            Tab::Test => self.study.show(ui, view),
        }
    }
}
