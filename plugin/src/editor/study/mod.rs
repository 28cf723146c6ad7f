//! Listening tests: setting one up, running it, and its results.

mod plan;
pub mod results;
pub mod run;

use std::path::PathBuf;

use earprint_core::experiment::Mode;
use earprint_core::files::results_folder;
use egui::{Label, RichText, TextEdit, Ui};

use super::controls::{button, label};
use super::{View, theme};
use crate::command::Command;
use crate::services::files::file_name;
use crate::services::study::{StudyCommand, Unfinished, files, fits};

const MODES: [(Mode, &str, &str); 3] = [
    (
        Mode::Guided,
        "Start test",
        "Five training sounds with feedback, then the plan's trials, blind",
    ),
    (
        Mode::TrialLane,
        "Follow the Trial lane",
        "The host's Trial automation presents the plan's trials, blind",
    ),
    (
        Mode::DirectLanes,
        "Follow direct lanes",
        "The host automates Azimuth, Elevation and HRTF, and shows those lanes, so this is not blind",
    ),
];

#[derive(Default)]
pub struct StudyPanel {
    listener: String,
    /// As typed; empty for the usual one.
    folder: String,
    plan: plan::PlanEditor,
}

impl StudyPanel {
    pub fn show(&mut self, ui: &mut Ui, view: &View) {
        let folder = self.names(ui);
        let unfinished = view.study.unfinished.as_ref().filter(|found| found.folder == folder);
        if unfinished.is_none() {
            view.send(Command::Study(StudyCommand::Search(folder.clone())));
        }
        ui.add_enabled_ui(!view.study.is_opening, |ui| {
            ui.horizontal_wrapped(|ui| {
                self.start_buttons(ui, view, folder);
                results_button(ui, view);
            });
            if let Some(unfinished) = unfinished {
                self.resumable(ui, view, unfinished);
            }
        });
        theme::section(ui, "Plan");
        self.plan.show(ui, view);
    }

    /// The listener's name and the folder for the results, which it returns.
    fn names(&mut self, ui: &mut Ui) -> PathBuf {
        let usual = results_folder().unwrap_or_default();
        ui.horizontal(|ui| {
            let tip = "A name or a code for the results";
            let name = label(ui, "Listener", tip);
            let field = TextEdit::singleline(&mut self.listener).hint_text("listener");
            let field = field.char_limit(60).desired_width(f32::INFINITY);
            ui.add(field).labelled_by(name.id).on_hover_text(tip);
        });
        ui.horizontal(|ui| {
            let tip = "Where the results go: a whole path, or empty for the usual folder";
            let name = label(ui, "Folder", tip);
            let field = TextEdit::singleline(&mut self.folder).hint_text(usual.to_string_lossy());
            ui.add(field.desired_width(f32::INFINITY)).labelled_by(name.id).on_hover_text(tip);
        });
        match self.folder.trim() {
            "" => usual,
            typed => PathBuf::from(typed),
        }
    }

    fn start_buttons(&self, ui: &mut Ui, view: &View, folder: PathBuf) {
        let listener = match self.listener.trim() {
            "" => "listener",
            typed => typed,
        };
        for (mode, text, tip) in MODES {
            let is_offered = mode != Mode::DirectLanes || !view.values.is_multi;
            if is_offered && button(ui, text, tip) {
                let listener = listener.to_owned();
                let folder = folder.clone();
                view.send(Command::Study(StudyCommand::Start { listener, mode, folder }));
            }
        }
    }

    /// The latest few, or those of the listener whose name is typed.
    fn resumable(&self, ui: &mut Ui, view: &View, unfinished: &Unfinished) {
        for session in unfinished.sessions.iter().take(3) {
            if let Err(error) = session {
                theme::caution(ui, format!("A test cannot be resumed. {error}"));
            }
        }
        let typed = self.listener.trim().to_lowercase();
        let readable = unfinished.sessions.iter().flatten();
        let meant =
            readable.filter(|session| session.setup.listener.to_lowercase().contains(&typed));
        for session in meant.take(3) {
            let verb =
                if fits(&session.setup, &view.state) { "Resume" } else { "Restore and resume" };
            let tip = "Go on where this test stopped. Restoring replaces the measurements and the \
                       plan with those that it began with.";
            let text =
                format!("{}: {} answers", file_name(&session.results), session.answers.len());
            ui.horizontal(|ui| {
                if button(ui, verb, tip) {
                    view.send(Command::Study(StudyCommand::Resume(session.results.clone())));
                }
                ui.add(Label::new(RichText::new(text).small()).truncate());
            });
        }
    }
}

fn results_button(ui: &mut Ui, view: &View) {
    let has_results = !view.study.results.scores.is_empty();
    let text = if has_results { "Pool more results…" } else { "Open results…" };
    if button(ui, text, "Score a results file, together with any that are open") {
        view.ask_for_file(files::open_results());
    }
}
