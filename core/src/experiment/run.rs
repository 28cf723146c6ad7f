//! A running test, as a state machine with no window, no thread and no clock.
//!
//! Only the listener's actions and the end of a save move it on. What it asks follows from its
//! state and a [`Playback`], so looking at it, however late or often, changes nothing.

use super::{Condition, Mode, Session, Trial};
use crate::Result;
use crate::geometry::wrap_degrees;

/// A trial, counted from 1 with the training after the plan's, or 0 for none. Each presentation
/// has a new serial, so that a trial can follow itself. It fits one atomic word.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(8))]
pub struct Cue {
    pub trial: u32,
    pub serial: u32,
}

/// What a sound was played through, and its azimuth and elevation for the listener.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    pub condition: Condition,
    pub angles: [f32; 2],
}

/// What the player has done.
#[derive(Clone, Copy, Debug, Default)]
pub struct Playback {
    /// The last of [`Run::cue`]'s cues that played long enough to be heard.
    pub guided: Cue,
    /// The same for the host's `Trial` lane.
    pub lane: Cue,
    /// The last sound on the track.
    pub direct: Option<Target>,
    /// Why the player cannot present this test as it was meant.
    pub obstacle: Option<Wait>,
}

/// Why there is nothing to answer.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Wait {
    #[error("Preparing…")]
    Preparing,
    #[error(
        "The listener or the plan has changed since this test began. Pause, then restore and resume."
    )]
    SetupChanged,
    #[error("Earprint is bypassed in the host.")]
    Bypassed,
    #[error("Waiting for sound on the track.")]
    ForSound,
    #[error("Waiting for the Trial lane. Start the host's transport.")]
    ForLane,
    #[error("Trial {0} is answered. Waiting for the next.")]
    ForNextTrial(u32),
    #[error(
        "Waiting for the host to run audio. Some hosts need the transport playing, or the track armed."
    )]
    ForAudio,
}

/// What the listener does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    PointAzimuth(f32),
    PointElevation(f32),
    /// Moves the pointer by so many degrees.
    Nudge {
        azimuth: f32,
        elevation: f32,
    },
    /// Gives the answer, or in training goes on from its feedback.
    Answer,
    Replay,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress {
    Training {
        done: usize,
        count: usize,
    },
    Planned {
        done: usize,
        count: usize,
    },
    /// Direct lanes have no plan, and so no end.
    Endless {
        done: usize,
    },
}

/// All that the listener may see. It holds nothing of a trial, except as feedback in training.
#[derive(Clone, Debug, PartialEq)]
pub struct Prompt {
    pub progress: Progress,
    /// `None` while there is a question.
    pub wait: Option<Wait>,
    /// Azimuth and elevation.
    pub pointed: Option<[f32; 2]>,
    /// The target of a training sound that has been answered.
    pub feedback: Option<[f32; 2]>,
    pub can_answer: bool,
    pub has_replay: bool,
    pub is_saving: bool,
}

/// An answer on its way to the disk. Its outcome goes to [`Run::finish_saving`].
pub struct Unsaved {
    session: Session,
    question: Question,
    response: [f32; 2],
}

impl Unsaved {
    /// Waits for the disk.
    pub fn save(mut self) -> Result<Session> {
        let Question { number, target } = self.question;
        self.session.record(number, target.condition.name(), target.angles, self.response)?;
        Ok(self.session)
    }
}

#[derive(Clone, Copy)]
struct Question {
    number: u32,
    target: Target,
}

/// Where the listener points, and for which trial.
#[derive(Clone, Copy)]
struct Pointing {
    number: u32,
    angles: [f32; 2],
}

pub struct Run {
    session: Session,
    /// The plan's, then those of the training.
    trials: Vec<Trial>,
    /// The index of the next training sound, or the end of `trials`.
    training: usize,
    shows_feedback: bool,
    pointing: Option<Pointing>,
    cue: Cue,
    /// What had been played when the run began, which is not this run's to answer.
    before: Playback,
    is_saving: bool,
}

impl Run {
    pub fn new(session: Session, playback: &Playback) -> Self {
        let plan = &session.setup.plan;
        let trials = [plan.trials(), plan.training()].concat();
        let is_trained = session.setup.mode != Mode::Guided || !session.answers.is_empty();
        let mut run = Self {
            training: if is_trained { trials.len() } else { plan.trial_count() },
            session,
            trials,
            shows_feedback: false,
            pointing: None,
            cue: Cue { trial: 0, serial: playback.guided.serial },
            before: *playback,
            is_saving: false,
        };
        run.present();
        run
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn is_finished(&self) -> bool {
        self.session.next_trial().is_none()
    }

    /// What the player should present, once. It names no trial unless the test is guided.
    pub fn cue(&self) -> Cue {
        self.cue
    }

    pub fn prompt(&self, playback: &Playback) -> Prompt {
        let question = self.question(playback);
        let pointed = self.pointed(playback);
        let revealed = question.ok().filter(|_| self.shows_feedback);
        Prompt {
            progress: self.progress(),
            wait: question.err(),
            pointed,
            feedback: revealed.map(|question| question.target.angles),
            can_answer: question.is_ok() && pointed.is_some() && !self.is_saving,
            has_replay: self.session.setup.mode == Mode::Guided,
            is_saving: self.is_saving,
        }
    }

    /// Returns the answer to save, if the action gave one.
    pub fn act(&mut self, action: Action, playback: &Playback) -> Option<Unsaved> {
        if self.is_saving {
            return None;
        }
        let [azimuth, elevation] = self.pointed(playback).unwrap_or_default();
        match action {
            Action::PointAzimuth(angle) => self.point(angle, elevation, playback),
            Action::PointElevation(angle) => self.point(azimuth, angle, playback),
            Action::Nudge { azimuth: left, elevation: up } => {
                self.point(azimuth + left, elevation + up, playback);
            }
            Action::Replay if self.question(playback).is_ok() => self.present(),
            Action::Replay => {}
            Action::Answer => return self.answer(playback),
        }
        None
    }

    /// After a failure the same trial stays open, with the answer still pointed.
    pub fn finish_saving(&mut self, outcome: Result<Session>) -> Result<()> {
        self.is_saving = false;
        self.session = outcome?;
        self.pointing = None;
        self.present();
        Ok(())
    }

    fn is_training(&self) -> bool {
        self.training < self.trials.len()
    }

    fn progress(&self) -> Progress {
        let count = self.session.setup.plan.trial_count();
        let done = self.session.answers.len();
        if self.is_training() {
            Progress::Training { done: self.training - count, count: self.trials.len() - count }
        } else if self.session.setup.mode == Mode::DirectLanes {
            Progress::Endless { done }
        } else {
            Progress::Planned { done, count }
        }
    }

    /// The trial that an answer would now go to.
    fn number(&self, playback: &Playback) -> u32 {
        match self.session.setup.mode {
            Mode::Guided => self.cue.trial,
            Mode::TrialLane => playback.lane.trial,
            Mode::DirectLanes => self.session.next_trial().unwrap_or(0),
        }
    }

    fn question(&self, playback: &Playback) -> Result<Question, Wait> {
        if let Some(obstacle) = playback.obstacle {
            return Err(obstacle);
        }
        let number = self.number(playback);
        match self.session.setup.mode {
            Mode::DirectLanes => {
                let target = playback.direct.ok_or(Wait::ForSound)?;
                return Ok(Question { number, target });
            }
            Mode::TrialLane => {
                let is_planned = number as usize <= self.session.setup.plan.trial_count();
                if number == 0 || !is_planned || playback.lane == self.before.lane {
                    return Err(Wait::ForLane);
                }
                if self.session.is_answered(number) {
                    return Err(Wait::ForNextTrial(number));
                }
            }
            Mode::Guided => {
                let is_heard = number != 0 && playback.guided.trial == number;
                if !is_heard || playback.guided == self.before.guided {
                    return Err(Wait::ForAudio);
                }
            }
        }
        let trial = self.trials[number as usize - 1];
        let angles = [trial.azimuth, trial.elevation];
        Ok(Question { number, target: Target { condition: trial.condition, angles } })
    }

    fn pointed(&self, playback: &Playback) -> Option<[f32; 2]> {
        let pointing = self.pointing?;
        (pointing.number == self.number(playback)).then_some(pointing.angles)
    }

    fn point(&mut self, azimuth: f32, elevation: f32, playback: &Playback) {
        if !self.shows_feedback {
            // Adding zero turns -0 into 0.
            let angles = [wrap_degrees(azimuth) + 0.0, elevation.clamp(-90.0, 90.0) + 0.0];
            self.pointing = Some(Pointing { number: self.number(playback), angles });
        }
    }

    fn answer(&mut self, playback: &Playback) -> Option<Unsaved> {
        let question = self.question(playback).ok()?;
        let response = self.pointed(playback)?;
        if !self.is_training() {
            self.is_saving = true;
            return Some(Unsaved { session: self.session.clone(), question, response });
        }
        if self.shows_feedback {
            self.training += 1;
            self.present();
        }
        self.shows_feedback = !self.shows_feedback;
        None
    }

    /// Cues the trial that is due, even if it is the last one again.
    fn present(&mut self) {
        if self.session.setup.mode != Mode::Guided {
            return;
        }
        let trial = if self.is_training() {
            self.training as u32 + 1
        } else {
            self.session.next_trial().unwrap_or(0)
        };
        self.cue = Cue { trial, serial: self.cue.serial.wrapping_add(1) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Error;
    use crate::experiment::{Plan, Setup, load_results};

    fn start(folder: &std::path::Path, mode: Mode) -> Run {
        let setup = Setup {
            version: Session::VERSION,
            listener: "L1".into(),
            mode,
            plan: Plan::parse("conditions = [\"KEMAR\"]\ncount = 2").unwrap(),
            profile: Default::default(),
            sofa_files: Default::default(),
        };
        Run::new(Session::create(folder, setup).unwrap(), &Playback::default())
    }

    fn heard(run: &Run) -> Playback {
        Playback { guided: run.cue(), ..Playback::default() }
    }

    #[test]
    fn a_guided_test_trains_with_feedback_and_then_saves_blind_answers() {
        let folder = tempfile::tempdir().unwrap();
        let mut run = start(folder.path(), Mode::Guided);
        assert_eq!(run.prompt(&Playback::default()).wait, Some(Wait::ForAudio));
        for trial in run.session().setup.plan.training() {
            run.act(Action::PointAzimuth(10.0), &heard(&run));
            assert!(run.act(Action::Answer, &heard(&run)).is_none());
            assert_eq!(run.prompt(&heard(&run)).feedback, Some([trial.azimuth, trial.elevation]));
            run.act(Action::Answer, &heard(&run));
        }
        for azimuth in [-30.0, 270.0] {
            assert!(!run.prompt(&heard(&run)).can_answer);
            run.act(Action::PointAzimuth(azimuth), &heard(&run));
            let unsaved = run.act(Action::Answer, &heard(&run)).unwrap();
            assert_eq!(run.prompt(&heard(&run)).feedback, None);
            run.finish_saving(unsaved.save()).unwrap();
        }
        let answers = load_results(&run.session().results).unwrap();
        let responses: Vec<_> = answers.iter().map(|answer| answer.response).collect();
        assert_eq!(responses, [[-30.0, 0.0], [-90.0, 0.0]]);
        assert!(run.is_finished() && run.cue().trial == 0);
    }

    #[test]
    fn an_answer_that_could_not_be_saved_can_be_given_again() {
        let folder = tempfile::tempdir().unwrap();
        let mut run = start(folder.path(), Mode::TrialLane);
        let playback = Playback { lane: Cue { trial: 2, serial: 1 }, ..Playback::default() };
        run.act(Action::PointElevation(20.0), &playback);
        run.act(Action::Answer, &playback).unwrap();
        assert!(run.act(Action::Answer, &playback).is_none());
        assert!(run.finish_saving(Err(Error::new("the disk is full"))).is_err());

        let unsaved = run.act(Action::Answer, &playback).unwrap();
        run.finish_saving(unsaved.save()).unwrap();
        assert_eq!(run.prompt(&playback).wait, Some(Wait::ForNextTrial(2)));
    }
}
