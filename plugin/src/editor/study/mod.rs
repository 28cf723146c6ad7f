//! Listening tests: setting one up, running it, and its results.

mod plan;
mod results;
mod run;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, TryRecvError};

use earprint_core::experiment::{Mode, Session, Setup};
use earprint_core::files::results_folder;
use earprint_core::{Error, Result, refuse};
use egui::{TextEdit, Ui};

use self::run::{Ending, Run};
use super::controls::{button, label};
use super::picker::file_name;
use super::{View, theme};
use crate::Instance;
use crate::project::state::State;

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
pub struct Test {
    listener: String,
    /// As typed; empty for the usual one.
    folder: String,
    plan: plan::PlanEditor,
    results: results::Results,
    /// `None` until the folder has been looked through.
    unfinished: Option<Vec<Result<Session>>>,
    search: Option<Receiver<Vec<Result<Session>>>>,
    opening: Option<Receiver<Result<Session>>>,
    run: Option<Run>,
}

/// The worker's answer, once it has come. A job that was lost is an error.
fn take_answer<T>(pending: &mut Option<Receiver<T>>) -> Option<Result<T>> {
    let answer = match pending.as_ref()?.try_recv() {
        Err(TryRecvError::Empty) => return None,
        answer => {
            answer.map_err(|_| Error::new("an internal fault stopped that; nothing was changed"))
        }
    };
    *pending = None;
    Some(answer)
}

fn sofa_files(state: &State) -> [String; 2] {
    state.sofa.each_ref().map(|file| file.as_ref().map_or(String::new(), |file| file.name.clone()))
}

/// Whether the plugin would play this test's trials as they were meant.
fn fits(setup: &Setup, state: &State) -> bool {
    (&setup.plan, &setup.profile, &setup.sofa_files)
        == (&state.plan, &state.profile, &sofa_files(state))
}

fn require_files(state: &State) -> Result<()> {
    match state
        .plan
        .conditions
        .iter()
        .find(|&&condition| crate::heads::playing(condition, state) != condition)
    {
        Some(empty) => {
            refuse!("The plan uses {}, which is empty. Load a file under Compare.", empty.name())
        }
        None => Ok(()),
    }
}

impl Test {
    pub fn is_running(&self) -> bool {
        self.run.is_some()
    }

    /// Takes in what the worker has finished, and tells the audio thread who is in charge.
    pub fn follow(&mut self, view: &View) {
        match take_answer(&mut self.opening).map(Result::flatten) {
            Some(Ok(session)) => self.run = Some(Run::new(session, view)),
            Some(Err(error)) => view.instance.tell(Err(error)),
            None => {}
        }
        if let Some(found) = take_answer(&mut self.search) {
            self.unfinished = Some(found.unwrap_or_default());
        }
        view.instance.live.is_guiding.store(
            self.run.as_ref().is_some_and(|run| run.session.setup.mode == Mode::Guided),
            Relaxed,
        );
    }

    pub fn run(&mut self, ui: &mut Ui, view: &View) {
        let Some(ending) = self.run.as_mut().and_then(|run| run.show(ui, view)) else { return };
        let Some(Run { session, .. }) = self.run.take() else { return };
        view.instance.tell(Ok(format!(
            "{} answers are in {}.",
            session.answers.len(),
            session.results.display()
        )));
        if ending == Ending::Finished {
            self.results.replace(session.results, session.answers);
        }
        self.unfinished = None;
    }

    /// Returns whether there are any.
    pub fn show_results(&mut self, ui: &mut Ui) -> bool {
        self.results.show(ui)
    }

    pub fn show(&mut self, ui: &mut Ui, view: &View) {
        let (instance, usual) = (view.instance, results_folder().unwrap_or_default());
        ui.horizontal(|ui| {
            let name = label(ui, "Listener", "A name or a code for the results");
            ui.add(
                TextEdit::singleline(&mut self.listener)
                    .hint_text("listener")
                    .char_limit(60)
                    .desired_width(f32::INFINITY),
            )
            .labelled_by(name.id)
            .on_hover_text("A name or a code for the results");
        });
        ui.horizontal(|ui| {
            let name = label(ui, "Folder", "Where the results go");
            let field = TextEdit::singleline(&mut self.folder)
                .hint_text(usual.to_string_lossy())
                .desired_width(f32::INFINITY);
            if ui
                .add(field)
                .labelled_by(name.id)
                .on_hover_text("Where the results go: a whole path, or empty for the usual folder")
                .changed()
            {
                self.unfinished = None;
            }
        });
        let folder =
            if self.folder.trim().is_empty() { usual } else { PathBuf::from(self.folder.trim()) };
        if self.unfinished.is_none() && self.search.is_none() {
            let folder = folder.clone();
            self.search =
                Some(instance.worker.run(instance, move |_| Session::unfinished(&folder)));
        }
        ui.add_enabled_ui(self.opening.is_none(), |ui| {
            ui.horizontal_wrapped(|ui| {
                for (mode, text, tip) in MODES
                    .into_iter()
                    .filter(|(mode, ..)| *mode != Mode::DirectLanes || !view.parameters.is_multi)
                {
                    if button(ui, text, tip) {
                        let (listener, folder) = (
                            Some(self.listener.trim())
                                .filter(|name| !name.is_empty())
                                .unwrap_or("listener")
                                .to_owned(),
                            folder.clone(),
                        );
                        self.opening = Some(instance.worker.run(instance, move |instance| {
                            start(instance.state(), listener, mode, &folder)
                        }));
                    }
                }
                self.results.open_button(ui, view);
            });
            self.resumable(ui, view);
        });
        theme::section(ui, "Plan");
        self.plan.show(ui, view);
    }

    /// The latest few, or those of the listener whose name is typed.
    fn resumable(&mut self, ui: &mut Ui, view: &View) {
        let is_meant = |session: &&Session| {
            session.setup.listener.to_lowercase().contains(&self.listener.trim().to_lowercase())
        };
        for error in
            self.unfinished.iter().flatten().take(3).filter_map(|session| session.as_ref().err())
        {
            theme::caution(ui, format!("A test cannot be resumed. {error}"));
        }
        for session in self.unfinished.iter().flatten().flatten().filter(is_meant).take(3) {
            ui.horizontal(|ui| {
                let text = if fits(&session.setup, &view.state) { "Resume" } else { "Restore and resume" };
                if button(ui, text, "Go on where this test stopped. Restoring replaces the measurements and the plan with those that it began with.") {
                    let results = session.results.clone();
                    self.opening = Some(view.instance.worker.run(view.instance, move |instance| resume(instance, &results)));
                }
                ui.add(egui::Label::new(egui::RichText::new(format!("{}: {} answers", file_name(&session.results), session.answers.len())).small()).truncate());
            });
        }
    }
}

fn start(state: State, listener: String, mode: Mode, folder: &std::path::Path) -> Result<Session> {
    if !folder.is_absolute() {
        refuse!("Give the whole path of the folder for the results.");
    }
    if mode != Mode::DirectLanes {
        require_files(&state)?;
    }
    Session::create(
        folder,
        Setup {
            version: Session::VERSION,
            listener,
            mode,
            sofa_files: sofa_files(&state),
            plan: state.plan,
            profile: state.profile,
        },
    )
}

fn resume(instance: &Arc<Instance>, results: &std::path::Path) -> Result<Session> {
    let session = Session::open(results)?;
    let Setup { plan, profile, sofa_files: files, .. } = session.setup.clone();
    if files != sofa_files(&instance.state()) {
        let [a, b] = files.map(|name| if name.is_empty() { "nothing".into() } else { name });
        refuse!("That test began with {a} in SOFA A and {b} in SOFA B. Set them so under Compare.");
    }
    instance.edit(|state| (state.plan, state.profile) = (plan, profile));
    Ok(session)
}
