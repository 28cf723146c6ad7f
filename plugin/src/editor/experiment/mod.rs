//! Listening tests: setting one up, running it, and its results.

mod aiming;
mod conditions;
mod directions;
mod draft;
mod marking;
mod plan;
mod pointing;
mod resting;
pub mod results;
mod room;
pub mod run;
mod task;

use std::path::PathBuf;

use earprint_core::experiment::{Mode, NamedHead, Session};
use earprint_core::files::results_folder;
use earprint_core::heads::HeadChoice;
use egui::{Label, RichText, TextEdit, Ui};

use super::controls::{button, choice_of_width, label};
use super::{View, theme};
use crate::instance::command::{Command, ExperimentCommand, Start};
use crate::instance::files;
use crate::instance::files::file_name;
use crate::instance::snapshot::{FoundSessions, needs_restoring};

const PLANNED_MODES: [(Mode, &str, &str); 3] = [
    (Mode::Guided, "Start test", "The training with feedback, then the plan's trials, blind"),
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

pub struct ExperimentPanel {
    /// As typed; empty for the usual ones.
    listener: String,
    folder: String,
    quick_heads: [NamedHead; 2],
    plan: plan::PlanEditor,
}

impl Default for ExperimentPanel {
    fn default() -> Self {
        Self {
            listener: String::new(),
            folder: String::new(),
            quick_heads: [HeadChoice::Personal, HeadChoice::Kemar].map(NamedHead::from),
            plan: plan::PlanEditor::default(),
        }
    }
}

impl ExperimentPanel {
    pub fn show(&mut self, ui: &mut Ui, view: &View) {
        self.names(ui, view);
        let folder = self.folder();
        let found = view.experiment.found.as_deref().filter(|found| found.folder == folder);
        if found.is_none() {
            view.send(Command::Experiment(ExperimentCommand::Search(folder)));
        }
        ui.add_enabled_ui(!view.experiment.is_opening, |ui| {
            theme::section(ui, "Which head suits me?");
            self.quick_test(ui, view);
            theme::section(ui, "Study");
            self.planned(ui, view, found);
            // These arrive a moment late, so they come last, where they move no start button.
            if let Some(found) = found {
                self.resumable(ui, view, found);
            }
        });
        self.plan.show(ui, view);
    }

    fn folder(&self) -> PathBuf {
        match self.folder.trim() {
            "" => results_folder().unwrap_or_default(),
            typed => PathBuf::from(typed),
        }
    }

    fn listener(&self, view: &View) -> String {
        match (self.listener.trim(), view.state.plan.participant) {
            ("", 0) => "listener".to_owned(),
            ("", number) => format!("participant {number}"),
            (typed, _) => typed.to_owned(),
        }
    }

    fn names(&mut self, ui: &mut Ui, view: &View) {
        let listener = self.listener(view);
        let folder = self.folder().to_string_lossy().into_owned();
        let folder_tip = "Where the results go: a whole path, or empty for the usual folder";
        for (name, text, usual, limit, tip) in [
            ("Listener", &mut self.listener, listener, 60, "A name or a code for the results"),
            ("Folder", &mut self.folder, folder, usize::MAX, folder_tip),
        ] {
            ui.horizontal(|ui| {
                let name = label(ui, name, tip);
                let field = TextEdit::singleline(text).hint_text(usual).char_limit(limit);
                ui.add(field.desired_width(f32::INFINITY)).labelled_by(name.id).on_hover_text(tip);
            });
        }
        ui.horizontal(|ui| {
            label(ui, "Ears", "Whose measurements are loaded, on the Listener tab");
            let is_average = view.state.recipe(HeadChoice::Personal)
                == view.state.recipe(HeadChoice::AverageHead);
            let colour = if is_average { theme::AMBER } else { theme::ACCENT };
            ui.add(Label::new(RichText::new(view.state.loaded().ears()).color(colour)).truncate());
        });
    }

    fn start(&self, view: &View, mode: Mode) {
        view.send(Command::Experiment(ExperimentCommand::Start(Box::new(Start {
            listener: self.listener(view),
            mode,
            folder: self.folder(),
            quick_heads: self.quick_heads.clone(),
        }))));
    }

    fn quick_test(&mut self, ui: &mut Ui, view: &View) {
        let mut heads = Vec::from_iter(view.state.plan.conditions.iter().map(|it| it.head.clone()));
        for choice in HeadChoice::ALL {
            let is_taken =
                heads.iter().any(|head| HeadChoice::spelling(&head.name) == choice.name());
            if !is_taken && view.state.playing(choice) == choice {
                heads.push(choice.into());
            }
        }
        let names: Vec<_> = heads.iter().map(|head| &*head.name).collect();
        ui.horizontal(|ui| {
            for (name, chosen) in ["First head", "Second head"].iter().zip(&mut self.quick_heads) {
                let mut index = names.iter().position(|name| *name == chosen.name).unwrap_or(0);
                choice_of_width(ui, 135.0, name, &mut index, &names, "A head to compare");
                *chosen = heads[index].clone();
            }
            let tip = "Say whether each sound is in front or behind. It takes up to ten minutes.";
            if button(ui, "Quick test", tip) {
                self.start(view, Mode::Quick);
            }
        });
        conditions::warn_of_twins(ui, view, &self.quick_heads.clone().map(Into::into));
    }

    fn planned(&self, ui: &mut Ui, view: &View, found: Option<&FoundSessions>) {
        plan::participant(ui, view);
        ui.horizontal_wrapped(|ui| {
            for (mode, text, tip) in PLANNED_MODES {
                let is_offered = match mode {
                    // The app has no host to automate it.
                    Mode::TrialLane => view.devices.is_none(),
                    Mode::DirectLanes => !view.values.is_multi,
                    Mode::Guided | Mode::Quick => true,
                };
                if is_offered && button(ui, text, tip) {
                    make_track_a_point(view, mode);
                    self.start(view, mode);
                }
            }
        });
        if view.state.plan.needs_tracker() && !view.state.tracking.is_on {
            theme::caution(ui, "This plan needs a head tracker. Turn it on, on the Monitor tab.");
        }
        let tests =
            Vec::from_iter(found.iter().flat_map(|found| found.of_experiment(&view.state.plan)));
        self.warn_of_mix_ups(ui, view, &tests);
        ui.horizontal(|ui| {
            let has_results = !view.experiment.results.scores.is_empty();
            let text = if has_results { "Pool more results…" } else { "Open results…" };
            if button(ui, text, "Score a results file, together with any that are open") {
                view.ask_for_file(files::experiment::open_results());
            }
            let tip = "Score every test in the folder that ran this plan";
            if !tests.is_empty() && button(ui, &format!("Score the study ({})", tests.len()), tip) {
                view.send(Command::Experiment(ExperimentCommand::ScoreAll(self.folder())));
            }
        });
    }

    /// Between two listeners, the name or the profile is easily left as it was.
    fn warn_of_mix_ups(&self, ui: &mut Ui, view: &View, tests: &[&Session]) {
        let listener = self.listener(view);
        let is_own =
            |test: &&Session| test.setup.listener.to_lowercase() == listener.to_lowercase();
        let uses_ears = view.state.plan.conditions.iter().any(|it| it.head.follows_listener());
        let has_these_ears =
            |test: &&&Session| uses_ears && test.setup.profile == view.state.profile;
        if tests.iter().any(is_own) {
            let advice = "A new test under this name counts as the same person's.";
            theme::caution(ui, format!("There are answers from {listener} already. {advice}"));
        } else if let Some(test) = tests.iter().find(has_these_ears) {
            let other = &test.setup.listener;
            theme::caution(
                ui,
                format!("{other} was tested with these ears. Load {listener}'s own."),
            );
        }
    }

    /// The latest few, or those of the listener whose name is typed.
    fn resumable(&self, ui: &mut Ui, view: &View, found: &FoundSessions) {
        for error in found.unreadable.iter().take(3) {
            theme::caution(ui, format!("A test cannot be read. {error}"));
        }
        let typed = self.listener.trim().to_lowercase();
        let is_meant = |session: &&Session| session.setup.listener.to_lowercase().contains(&typed);
        for session in found.unfinished.iter().filter(is_meant).take(3) {
            let restores = needs_restoring(&session.setup, &view.state);
            let tip = "Go on where this test stopped. Restoring replaces the measurements and the \
                       plan with those that it began with.";
            let text =
                format!("{}: {} answers", file_name(&session.results), session.answers.len());
            ui.horizontal(|ui| {
                if button(ui, if restores { "Restore and resume" } else { "Resume" }, tip) {
                    make_track_a_point(view, session.setup.mode);
                    view.send(Command::Experiment(ExperimentCommand::Resume(
                        session.results.clone(),
                    )));
                }
                ui.add(Label::new(RichText::new(text).small()).truncate());
            });
        }
    }
}

/// An answer is scored against one direction, so a stereo stimulus must not open into a pair. With
/// `Mono as point` off, the width is one that the researcher has chosen.
fn make_track_a_point(view: &View, mode: Mode) {
    if mode == Mode::DirectLanes && view.values.panning.is_mono_a_point {
        view.set(&view.parameters.width, 0.0);
    }
}
