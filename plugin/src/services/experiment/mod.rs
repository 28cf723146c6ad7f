//! Listening tests: starting and resuming one, keeping it running, and scoring results.

mod playback;
mod results;
mod start;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use earprint_core::experiment::run::{Action, Cue, Prompt, Run, Unsaved, list_trials};
use earprint_core::experiment::{Mode, Plan, ResultsFile, Session};
use earprint_core::{Error, Result};
use parking_lot::Mutex;

pub use self::results::{Results, Scoring};
pub use self::start::{Start, needs_restoring, require_heads, require_room_in_lane};
use super::Editing;
use super::notices::Notices;
use super::supply::Supply;
use super::worker::Worker;
use crate::engine::AudioShared;
use crate::engine::live::Sound;
use crate::project::Project;

#[derive(Clone)]
pub enum ExperimentCommand {
    /// Looks for the tests in a folder.
    Search(PathBuf),
    Start(Box<Start>),
    /// Goes on with the test whose results file this is.
    Resume(PathBuf),
    Act(Action),
    /// Leaves the test, to be resumed later.
    Pause,
    /// Leaves the test, and shows its results.
    Finish,
    /// Lets the track be heard again after a test.
    UnmuteTrack,
    /// Shows the results of every test in a folder that ran the project's plan.
    ScoreAll(PathBuf),
    SetScoring(Scoring),
    CloseResults,
}

/// The tests in a folder, the latest first.
#[derive(Default)]
pub struct FoundSessions {
    pub folder: PathBuf,
    pub unfinished: Vec<Session>,
    pub finished: Vec<Session>,
    pub unreadable: Vec<Error>,
}

impl FoundSessions {
    fn in_folder(folder: PathBuf) -> Self {
        let mut found = Self { folder, ..Self::default() };
        for session in Session::all_in(&found.folder) {
            match session {
                Ok(session) if session.next_trial().is_some() => found.unfinished.push(session),
                Ok(session) => found.finished.push(session),
                Err(error) => found.unreadable.push(error),
            }
        }
        found
    }

    /// Those that ran this plan, for any participant, and have answers.
    pub fn of_experiment<'a>(&'a self, plan: &'a Plan) -> impl Iterator<Item = &'a Session> {
        let all = self.finished.iter().chain(&self.unfinished);
        all.filter(|session| !session.answers.is_empty() && session.is_of_experiment(plan))
    }
}

/// What the editor shows.
pub struct ExperimentStatus {
    /// `None` unless a test is running.
    pub prompt: Option<Prompt>,
    pub is_opening: bool,
    /// A test has muted the track, which stays so when it is over.
    pub mutes_track: bool,
    /// Where the plan's SOFA files have no measurement, in sentences.
    pub unmeasured_targets: Vec<String>,
    /// `None` until a folder has been asked for.
    pub found: Option<Arc<FoundSessions>>,
    pub results: Arc<Results>,
}

pub struct Experiments {
    audio: Arc<AudioShared>,
    project: Arc<Project>,
    supply: Arc<Supply>,
    worker: Arc<Worker>,
    notices: Arc<Notices>,
    edit: Editing,
    desk: Mutex<Proceedings>,
}

#[derive(Default)]
struct Proceedings {
    run: Option<Run>,
    is_opening: bool,
    found: Option<Arc<FoundSessions>>,
    results: Arc<Results>,
}

impl Experiments {
    pub fn new(
        audio: Arc<AudioShared>,
        project: Arc<Project>,
        supply: Arc<Supply>,
        worker: Arc<Worker>,
        notices: Arc<Notices>,
        edit: Editing,
    ) -> Self {
        Self { audio, project, supply, worker, notices, edit, desk: Mutex::default() }
    }

    pub fn status(&self) -> ExperimentStatus {
        let planned = self.supply.current().map(|current| current.prepared.planned_trials.clone());
        let desk = self.desk.lock();
        ExperimentStatus {
            mutes_track: self.audio.live.trials.mutes_track.load(SeqCst),
            unmeasured_targets: planned.map(|it| it.unmeasured_targets.clone()).unwrap_or_default(),
            prompt: desk.run.as_ref().map(|run| run.prompt(&self.playback(run.session()))),
            is_opening: desk.is_opening,
            found: desk.found.clone(),
            results: desk.results.clone(),
        }
    }

    pub fn results(&self) -> Arc<Results> {
        self.desk.lock().results.clone()
    }

    /// Pools the answers of a file with the results that are open. Scoring takes a while, so the
    /// editor is not locked out meanwhile.
    pub fn add_results(&self, file: ResultsFile) -> Result<()> {
        let pooled = self.results().with_file(file)?;
        self.desk.lock().results = Arc::new(pooled);
        Ok(())
    }

    fn show(&self, desk: &mut Proceedings, results: Result<Results>) {
        match results {
            Ok(results) => desk.results = Arc::new(results),
            Err(error) => self.notices.tell(Err(error)),
        }
    }

    pub fn carry_out(self: &Arc<Self>, command: ExperimentCommand) {
        let desk = &mut *self.desk.lock();
        match command {
            ExperimentCommand::Search(folder) => self.search(desk, folder),
            ExperimentCommand::Start(start) => self.open(desk, |this| this.new_session(*start)),
            ExperimentCommand::Resume(results) => {
                self.open(desk, move |this| this.resumed_session(&results));
            }
            ExperimentCommand::Act(action) => self.act(desk, action),
            ExperimentCommand::Pause => drop(self.leave(desk)),
            ExperimentCommand::Finish => self.finish(desk),
            ExperimentCommand::UnmuteTrack => {
                self.audio.live.trials.mutes_track.store(false, SeqCst)
            }
            ExperimentCommand::ScoreAll(folder) => self.on_worker(|this| this.score_all(folder)),
            ExperimentCommand::SetScoring(scoring) => {
                let results = desk.results.with_scoring(scoring);
                self.show(desk, results);
            }
            ExperimentCommand::CloseResults => desk.results = Arc::default(),
        }
    }

    /// A guided test cannot go on without its window.
    pub fn pause_if_guided(&self) {
        let desk = &mut *self.desk.lock();
        if desk.run.as_ref().is_some_and(Run::is_guided) {
            self.leave(desk);
        }
    }

    fn on_worker(self: &Arc<Self>, job: impl FnOnce(&Self) + Send + 'static) {
        let this = self.clone();
        self.worker.run(move || job(&this));
    }

    fn search(self: &Arc<Self>, desk: &mut Proceedings, folder: PathBuf) {
        let unread = Arc::new(FoundSessions { folder, ..FoundSessions::default() });
        desk.found = Some(unread.clone());
        self.on_worker(move |this| {
            let found = FoundSessions::in_folder(unread.folder.clone());
            if let Some(shown) = &mut this.desk.lock().found
                && Arc::ptr_eq(shown, &unread)
            {
                *shown = Arc::new(found);
            }
        });
    }

    fn open(
        self: &Arc<Self>,
        desk: &mut Proceedings,
        make: impl FnOnce(&Self) -> Result<Session> + Send + 'static,
    ) {
        desk.is_opening = true;
        self.on_worker(|this| {
            let session = this.guarded(|| make(this));
            let desk = &mut *this.desk.lock();
            desk.is_opening = false;
            match session {
                Ok(session) => this.begin(desk, session),
                Err(error) => this.notices.tell(Err(error)),
            }
        });
    }

    fn begin(&self, desk: &mut Proceedings, session: Session) {
        let live = &self.audio.live;
        if !live.is_editor_open.load(SeqCst) {
            desk.found = None;
            return;
        }
        if live.sound.load() != Sound::File {
            live.sound.store(Sound::Track);
        }
        let mode = session.setup.mode;
        live.trials.heard_lanes.is_wanted.store(mode == Mode::DirectLanes, SeqCst);
        // The Trial lane leaves the track as it is between its trials, and direct lanes play it.
        if mode != Mode::TrialLane {
            live.trials.mutes_track.store(mode.is_self_paced(), SeqCst);
        }
        live.heard.clear();
        self.notices.dismiss();
        let playback = self.playback(&session);
        let run = desk.run.insert(Run::new(session, &playback));
        live.trials.cue.store(run.cue());
    }

    fn act(self: &Arc<Self>, desk: &mut Proceedings, action: Action) {
        let Some(run) = &mut desk.run else { return };
        if let Some(unsaved) = run.act(action, &self.playback(run.session())) {
            self.on_worker(|this| this.save(unsaved));
        }
        self.audio.live.trials.cue.store(run.cue());
    }

    fn finish(&self, desk: &mut Proceedings) {
        if let Some(session) = self.leave(desk) {
            let tolerance = desk.results.scoring.tolerance;
            let files = vec![ResultsFile::of_session(&session)];
            self.show(desk, Results::new(files, Scoring { tolerance, ..Scoring::default() }));
        }
    }

    fn leave(&self, desk: &mut Proceedings) -> Option<Session> {
        let run = desk.run.take()?;
        let session = run.session().clone();
        let count = session.answers.len();
        let answers = if count == 1 { "answer is" } else { "answers are" };
        let mut notice = format!("{count} {answers} in {}.", session.results.display());
        let missed = run.prompt(&self.playback(&session)).missed;
        if !missed.is_empty() {
            notice = format!("Missed trials: {}. {notice}", list_trials(&missed));
        }
        self.notices.tell(Ok(notice));
        self.audio.live.trials.mutes_track.fetch_or(run.is_guided(), SeqCst);
        self.audio.live.trials.cue.store(Cue::default());
        self.audio.live.trials.heard_lanes.is_wanted.store(false, SeqCst);
        *self.supply.own_plan.lock() = None;
        desk.found = None;
        Some(session)
    }

    fn save(&self, unsaved: Unsaved) {
        let outcome = self.guarded(|| unsaved.save(self.head_path()));
        let desk = &mut *self.desk.lock();
        // The editor may have closed meanwhile, which pauses a guided test.
        let saved = match &mut desk.run {
            Some(run) => run.finish_saving(outcome),
            None => outcome.map(drop),
        };
        match (saved, &desk.run) {
            (Err(error), _) => self.notices.tell(Err(error.at("The answer was not saved"))),
            (Ok(()), Some(run)) if run.is_finished() => self.finish(desk),
            (Ok(()), Some(run)) => self.audio.live.trials.cue.store(run.cue()),
            (Ok(()), None) => {}
        }
    }

    fn score_all(&self, folder: PathBuf) {
        let found = FoundSessions::in_folder(folder);
        let state = self.project.state();
        let sessions: Vec<_> = found.of_experiment(&state.plan).collect();
        let files = sessions.iter().copied().map(ResultsFile::of_session).collect();
        let results = Results::new(files, self.results().scoring.clone());
        self.show(&mut self.desk.lock(), results);
        let count = sessions.len();
        let unfinished = sessions.iter().filter(|session| session.next_trial().is_some()).count();
        self.notices.tell(match found.unreadable.first() {
            Some(error) => Err(error.clone().at("A test could not be read, and is left out")),
            None => Ok(format!("Tests scored: {count}. Unfinished among them: {unfinished}.")),
        });
    }

    /// A test must not be left waiting for a job that panicked.
    fn guarded<T>(&self, job: impl FnOnce() -> Result<T>) -> Result<T> {
        let outcome = self.audio.live.guard(job);
        outcome.unwrap_or_else(|| Err(Error::new("an internal fault stopped that")))
    }
}
