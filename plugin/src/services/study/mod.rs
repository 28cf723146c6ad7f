//! Listening tests: starting and resuming one, keeping it running, and scoring results.

pub mod files;
mod results;
mod start;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use earprint_core::experiment::run::{Action, Cue, Playback, Prompt, Run, Unsaved, Wait};
use earprint_core::experiment::{Mode, Session};
use earprint_core::{Error, Result};
use parking_lot::Mutex;

pub use self::results::Results;
pub use self::start::{fits, require_files};
use crate::engine::live::Sound;
use crate::instance::Instance;

#[derive(Clone)]
pub enum StudyCommand {
    /// Looks for the tests in a folder that can go on.
    Search(PathBuf),
    Start {
        listener: String,
        mode: Mode,
        folder: PathBuf,
    },
    /// Goes on with the test whose results file this is.
    Resume(PathBuf),
    Act(Action),
    /// Leaves the test, to be resumed later.
    Pause,
    /// Leaves the test, and shows its results.
    Finish,
    SetTolerance(f32),
    CloseResults,
}

/// The tests in a folder that can go on, and those that cannot be read.
pub struct Unfinished {
    pub folder: PathBuf,
    pub sessions: Vec<Result<Session>>,
}

/// What the editor shows.
pub struct StudyStatus {
    /// `None` unless a test is running.
    pub prompt: Option<Prompt>,
    pub is_opening: bool,
    /// `None` until a folder has been asked for.
    pub unfinished: Option<Arc<Unfinished>>,
    pub results: Arc<Results>,
}

#[derive(Default)]
pub struct Study(Mutex<Desk>);

#[derive(Default)]
struct Desk {
    run: Option<Run>,
    is_opening: bool,
    unfinished: Option<Arc<Unfinished>>,
    results: Arc<Results>,
}

impl Study {
    pub fn status(&self, instance: &Instance) -> StudyStatus {
        let desk = self.0.lock();
        StudyStatus {
            prompt: desk.run.as_ref().map(|run| run.prompt(&playback(run.session(), instance))),
            is_opening: desk.is_opening,
            unfinished: desk.unfinished.clone(),
            results: desk.results.clone(),
        }
    }

    pub fn carry_out(&self, command: StudyCommand, instance: &Instance) {
        let mut desk = self.0.lock();
        match command {
            StudyCommand::Search(folder) => desk.search(folder, instance),
            StudyCommand::Start { listener, mode, folder } => {
                desk.open(instance, move |instance| start::new(instance, listener, mode, &folder));
            }
            StudyCommand::Resume(results) => {
                desk.open(instance, move |instance| start::resumed(instance, &results));
            }
            StudyCommand::Act(action) => desk.act(action, instance),
            StudyCommand::Pause => drop(desk.leave(instance)),
            StudyCommand::Finish => desk.finish(instance),
            StudyCommand::SetTolerance(degrees) => {
                Arc::make_mut(&mut desk.results).set_tolerance(degrees);
            }
            StudyCommand::CloseResults => desk.results = Arc::default(),
        }
    }

    /// A guided test silences the track, which it must not do once its window has gone.
    pub fn pause_if_guided(&self, instance: &Instance) {
        let mut desk = self.0.lock();
        if desk.run.as_ref().is_some_and(|run| run.session().setup.mode == Mode::Guided) {
            desk.leave(instance);
        }
    }
}

impl Desk {
    fn search(&mut self, folder: PathBuf, instance: &Instance) {
        let unread = Arc::new(Unfinished { folder, sessions: Vec::new() });
        self.unfinished = Some(unread.clone());
        instance.worker.run(move |instance| {
            let sessions = Session::unfinished(&unread.folder);
            if let Some(shown) = &mut instance.study.0.lock().unfinished
                && Arc::ptr_eq(shown, &unread)
            {
                *shown = Arc::new(Unfinished { folder: unread.folder.clone(), sessions });
            }
        });
    }

    fn open(
        &mut self,
        instance: &Instance,
        make: impl FnOnce(&Instance) -> Result<Session> + Send + 'static,
    ) {
        self.is_opening = true;
        instance.worker.run(|instance| {
            let session = guarded(instance, || {
                let session = make(instance)?;
                // The first trial must play through the heads that the test has just restored.
                instance.supply.prepare(instance, None);
                Ok(session)
            });
            let mut desk = instance.study.0.lock();
            desk.is_opening = false;
            match session {
                Ok(session) => desk.begin(session, instance),
                Err(error) => instance.tell(Err(error)),
            }
        });
    }

    fn begin(&mut self, session: Session, instance: &Instance) {
        let live = &instance.live;
        if !live.is_editor_open.load(SeqCst) {
            self.unfinished = None;
            return;
        }
        if live.sound.load() != Sound::File {
            live.sound.store(Sound::Track);
        }
        live.heard.clear();
        *instance.notice.lock() = None;
        let playback = playback(&session, instance);
        let run = self.run.insert(Run::new(session, &playback));
        live.guided_cue.store(run.cue());
    }

    fn act(&mut self, action: Action, instance: &Instance) {
        let Some(run) = &mut self.run else { return };
        if let Some(unsaved) = run.act(action, &playback(run.session(), instance)) {
            instance.worker.run(|instance| save(unsaved, instance));
        }
        instance.live.guided_cue.store(run.cue());
    }

    fn finish(&mut self, instance: &Instance) {
        if let Some(session) = self.leave(instance) {
            self.results = Arc::new(self.results.replaced(session.results, session.answers));
        }
    }

    fn leave(&mut self, instance: &Instance) -> Option<Session> {
        let session = self.run.take()?.session().clone();
        instance.live.guided_cue.store(Cue::default());
        self.unfinished = None;
        let count = session.answers.len();
        instance.tell(Ok(format!("{count} answers are in {}.", session.results.display())));
        Some(session)
    }
}

fn save(unsaved: Unsaved, instance: &Instance) {
    let outcome = guarded(instance, || unsaved.save());
    let mut desk = instance.study.0.lock();
    // The editor may have closed meanwhile, which pauses a guided test.
    let saved = match &mut desk.run {
        Some(run) => run.finish_saving(outcome),
        None => outcome.map(drop),
    };
    match (saved, &desk.run) {
        (Err(error), _) => instance.tell(Err(error.at("The answer was not saved"))),
        (Ok(()), Some(run)) if run.is_finished() => desk.finish(instance),
        (Ok(()), Some(run)) => instance.live.guided_cue.store(run.cue()),
        (Ok(()), None) => {}
    }
}

/// A test must not be left waiting for a job that panicked.
fn guarded<T>(instance: &Instance, job: impl FnOnce() -> Result<T>) -> Result<T> {
    instance.guard(job).unwrap_or_else(|| Err(Error::new("an internal fault stopped that")))
}

fn playback(session: &Session, instance: &Instance) -> Playback {
    let obstacle = if !instance.supply.is_current(instance) {
        Some(Wait::Preparing)
    } else if !fits(&session.setup, &instance.project.state()) {
        Some(Wait::SetupChanged)
    } else if instance.values().is_bypassed {
        Some(Wait::Bypassed)
    } else {
        None
    };
    let live = &instance.live;
    Playback {
        guided: live.guided_heard.load(),
        lane: live.lane_heard.load(),
        direct: live.heard.load(),
        obstacle,
    }
}
