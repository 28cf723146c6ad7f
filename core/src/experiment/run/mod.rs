//! A running test, as a state machine with no window, no thread and no clock.
//!
//! Only the listener's actions and the end of a save move it on. What it asks follows from its
//! state and a [`Playback`], so looking at it, however late or often, changes nothing.

mod playback;
mod pointer;
mod prompt;
mod question;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;

pub use self::playback::{Cue, Playback, Played, Presentation};
pub use self::pointer::{Lack, Pointer};
pub use self::prompt::{Action, Prompt, Rest, RunProgress, RunStage, Wait, list_trials};
use self::question::Question;
use super::session::Report;
use super::{Answer, HeadPath, Mode, QuickTest, Session, Stimulus, Task};
use crate::Result;

/// Something on its way to the disk. Its outcome goes to [`Run::finish_saving`].
pub struct Unsaved {
    session: Session,
    news: News,
}

enum News {
    Answer(Box<Report>),
    /// In dB, as the listener has set it.
    Gain(f32),
}

impl Unsaved {
    /// Waits for the disk. The `head_path` is the tracker's recent past, on the playback's clock.
    pub fn save(mut self, head_path: HeadPath) -> Result<Session> {
        match self.news {
            News::Answer(report) => self.session.record(Report { head_path, ..*report })?,
            News::Gain(gain_db) => self.session.settle_gain(gain_db)?,
        }
        Ok(self.session)
    }
}

pub struct Run {
    session: Session,
    /// What is presented before the test's own order goes on: training, or missed trials.
    queue: VecDeque<u32>,
    /// Set by the listener's first action on a question. Whatever plays afterwards, the answer
    /// goes to this one.
    begun: Option<Question>,
    /// What the listener goes through before the next sound. The first is on the screen.
    rests: VecDeque<Rest>,
    cue: Cue,
    /// The serial of the first cue for the present trial. Earlier ones were for other questions.
    first_serial: u32,
    /// What the lane had presented when the run began, which is not this run's to answer.
    lane_before: Cue,
    is_saving: bool,
}

impl Run {
    pub fn new(session: Session, playback: &Playback) -> Self {
        let needs_training = session.setup.mode == Mode::Guided && session.answers.is_empty();
        let mut run = Self {
            queue: session.training().filter(|_| needs_training).collect(),
            rests: opening(&session),
            session,
            begun: None,
            cue: Cue { trial: 0, serial: playback.guided.cue.serial },
            first_serial: 0,
            lane_before: playback.lane.cue,
            is_saving: false,
        };
        run.present_next();
        run
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn is_finished(&self) -> bool {
        self.session.next_trial().is_none()
    }

    /// Whether the run, and not the host, decides what plays.
    pub fn is_guided(&self) -> bool {
        self.session.setup.mode.is_self_paced() || !self.queue.is_empty() || self.rest().is_some()
    }

    fn rest(&self) -> Option<Rest> {
        self.rests.front().copied()
    }

    fn task(&self) -> &Task {
        &self.session.setup.plan.task
    }

    /// What the player should present, once. It names no trial unless the run is guided.
    pub fn cue(&self) -> Cue {
        self.cue
    }

    pub fn prompt(&self, playback: &Playback) -> Prompt {
        let question = self.question(playback);
        let stage = match (&question, self.rest()) {
            (_, Some(rest)) => RunStage::Resting(rest),
            _ if self.is_saving => RunStage::Saving,
            (Err(wait), _) => RunStage::Waiting(wait.clone()),
            (Ok(question), _) if question.shows_feedback => self.feedback(question),
            (Ok(question), _) => question.stage(self.task()),
        };
        let question = question.ok();
        let number = question.as_ref().map(|question| question.number);
        let follows_lane = self.session.setup.mode == Mode::TrialLane && !self.is_guided();
        Prompt {
            progress: self.progress(number),
            stage,
            pointer: question.map(|it| it.pointer(self.task(), playback)).unwrap_or_default(),
            task: self.task().clone(),
            awaits_head: playback.awaits_head,
            asks_side: self.session.setup.mode == Mode::Quick,
            is_guided: self.is_guided(),
            overtaken: number.filter(|&number| follows_lane && number != playback.lane.cue.trial),
            missed: if follows_lane { self.missed(number, playback) } else { Vec::new() },
        }
    }

    fn feedback(&self, question: &Question) -> RunStage {
        let trial = self.session.trial(question.number).filter(|_| self.task().asks_distance);
        let metres = trial.map(|trial| trial.distance_metres);
        RunStage::Feedback { target: question.target(), metres }
    }

    /// Returns what there is to save, if the action gave anything.
    pub fn act(&mut self, action: Action, playback: &Playback) -> Option<Unsaved> {
        if self.is_saving {
            return None;
        }
        let shows_feedback = self.begun.as_ref().is_some_and(|question| question.shows_feedback);
        match (action, self.rest()) {
            (Action::Next, Some(Rest::Level)) => return self.saving(News::Gain(playback.gain_db)),
            (Action::Next, Some(Rest::Centring)) if playback.head.is_none() => {}
            (Action::Next, Some(_)) => self.end_rest(),
            (_, Some(_)) => {}
            (Action::Next, _) if shows_feedback && self.is_guided() => self.end_feedback(),
            (Action::Discard, _) if !self.is_guided() => self.begun = None,
            (Action::RunMissed, _) => self.run_missed(playback),
            _ => return self.act_on(self.question(playback).ok()?, action, playback),
        }
        None
    }

    /// After a failure the same trial stays open, with the answer still pointed.
    pub fn finish_saving(&mut self, outcome: Result<Session>) -> Result<()> {
        self.is_saving = false;
        self.session = outcome?;
        if self.rest() == Some(Rest::Level) {
            self.end_rest();
            return Ok(());
        }
        self.queue.retain(|&number| !self.session.is_answered(number));
        let Session { setup, answers, .. } = &self.session;
        let is_time = answers.len().is_multiple_of(setup.plan.break_every as usize);
        if is_time && setup.mode.is_self_paced() {
            self.rests.push_back(Rest::Break);
        }
        self.present_next();
        Ok(())
    }

    fn act_on(
        &mut self,
        mut question: Question,
        action: Action,
        playback: &Playback,
    ) -> Option<Unsaved> {
        let asks_side = self.session.setup.mode == Mode::Quick;
        let mut report = None;
        match action {
            Action::Replay if self.is_guided() => {
                question.replays = question.replays.map(|count| count + 1);
                self.cue.serial = self.cue.serial.wrapping_add(1);
            }
            Action::Choose(side) if asks_side => {
                report = question.report(Some(side.place(question.target())), playback.now_seconds);
            }
            _ if asks_side || question.shows_feedback => return None,
            _ => match question.take(action, self.task(), playback)? {
                true if question.is_training => question.shows_feedback = true,
                true => {
                    report = question.report(None, playback.now_seconds);
                    // If the disk fails, the last part of the answer is there to be given again.
                    question.step_back();
                }
                false => {}
            },
        }
        self.begun = Some(question);
        self.saving(News::Answer(Box::new(report?)))
    }

    fn saving(&mut self, news: News) -> Option<Unsaved> {
        self.is_saving = true;
        Some(Unsaved { session: self.session.clone(), news })
    }

    fn end_feedback(&mut self) {
        self.queue.pop_front();
        self.rests.extend(self.queue.is_empty().then_some(Rest::AfterTraining));
        self.present_next();
    }

    fn end_rest(&mut self) {
        self.rests.pop_front();
        self.present_next();
    }

    fn run_missed(&mut self, playback: &Playback) {
        if self.session.setup.mode == Mode::TrialLane && !self.is_guided() {
            // The trial that is being asked would be forgotten meanwhile, so it is played again.
            let asked = self.question(playback).ok().filter(|question| !question.is_training);
            let asked = asked.map(|question| question.number);
            self.queue = self.missed(asked, playback).into();
            if !self.queue.is_empty() {
                self.queue.extend(asked);
                self.lane_before = playback.lane.cue;
                self.present_next();
            }
        }
    }

    /// Leaves the present question, and cues the trial that is due if the run is guided.
    fn present_next(&mut self) {
        let trial = match self.queue.front() {
            _ if !self.is_guided() => 0,
            _ if self.rest() == Some(Rest::Level) => Cue::LEVEL,
            _ if self.rest().is_some() => Cue::SILENCE,
            Some(&number) => number,
            None => self.session.next_trial().unwrap_or(0),
        };
        self.begun = None;
        self.cue = Cue { trial, serial: self.cue.serial.wrapping_add(1) };
        self.first_serial = self.cue.serial;
    }

    fn question(&self, playback: &Playback) -> Result<Question, Wait> {
        if let Some(obstacle) = &playback.obstacle {
            return Err(obstacle.clone());
        }
        if self.session.setup.plan.needs_tracker() && playback.head.is_none() {
            return Err(Wait::ForTracker);
        }
        // The lane's feedback needs no click: it ends with the lane's next sound.
        let is_over = |question: &&Question| {
            question.shows_feedback
                && !self.is_guided()
                && question.presentations != [playback.lane]
        };
        if let Some(question) = self.begun.as_ref().filter(|question| !is_over(question)) {
            let mut question = question.clone();
            let is_new = |heard: &Presentation| question.presentations.last() != Some(heard);
            let replayed = self.guided(playback).ok().filter(is_new);
            question.presentations.extend(replayed);
            return Ok(question);
        }
        if self.session.setup.mode == Mode::DirectLanes {
            return self.direct_question(playback);
        }
        let heard = if self.is_guided() { self.guided(playback) } else { self.lane(playback) };
        let heard =
            heard.map_err(|wait| if playback.awaits_head { Wait::ForHead } else { wait })?;
        let number = heard.cue.trial;
        let trial = self.session.trial(number).ok_or(Wait::Preparing)?;
        let mut question = Question::new(number, self.session.blank_answer(number));
        question.presentations.push(heard);
        question.is_training = trial.is_training;
        question.is_tracked = self.session.setup.plan.conditions[trial.condition].is_tracked;
        question.replays = self.is_guided().then_some(0);
        Ok(question)
    }

    fn guided(&self, playback: &Playback) -> Result<Presentation, Wait> {
        let heard = playback.guided.cue;
        let trial = self.session.trial(self.cue.trial).ok_or(Wait::Preparing)?;
        if heard.trial == self.cue.trial && heard.serial >= self.first_serial {
            Ok(playback.guided)
        } else if self.session.setup.plan.stimuli[trial.stimulus] == Stimulus::Track {
            Err(Wait::ForSound)
        } else {
            Err(Wait::ForAudio)
        }
    }

    fn lane(&self, playback: &Playback) -> Result<Presentation, Wait> {
        let plan = &self.session.setup.plan;
        let number = playback.lane.cue.trial;
        let is_planned = (1..=plan.lane_count()).contains(&(number as usize));
        // Without its tracker the lane plays a trial as an export would, which is another trial.
        let lacked_tracker = plan.needs_tracker() && playback.lane.head.is_none();
        if !is_planned || lacked_tracker || playback.lane.cue == self.lane_before {
            let needs_track = plan.stimuli.contains(&Stimulus::Track);
            return Err(if needs_track { Wait::ForSound } else { Wait::ForLane });
        }
        if self.session.is_answered(number) {
            return Err(Wait::ForNextTrial(number));
        }
        Ok(playback.lane)
    }

    fn direct_question(&self, playback: &Playback) -> Result<Question, Wait> {
        let target = playback.direct.ok_or(Wait::ForSound)?;
        let number = self.session.next_trial().ok_or(Wait::Preparing)?;
        let row = Answer {
            trial: Some(number),
            condition: target.condition.name().to_owned(),
            stimulus: Stimulus::Track.name().to_owned(),
            target: target.angles,
            ..Answer::default()
        };
        let mut question = Question::new(number, row);
        question.settings.clone_from(&playback.direct_settings);
        Ok(question)
    }

    /// Those below the furthest that the test has come, other than the one that is `asked`.
    fn missed(&self, asked: Option<u32>, playback: &Playback) -> Vec<u32> {
        let presented = self.lane(playback).ok().map(|heard| heard.cue.trial);
        let answered = self.session.answers.iter().filter_map(|answer| answer.trial);
        let furthest = answered.chain(presented).max().unwrap_or(0);
        let passed = self.session.unanswered().take_while(|&number| number < furthest);
        passed.filter(|&number| Some(number) != asked).collect()
    }

    fn progress(&self, asked: Option<u32>) -> RunProgress {
        let plan = &self.session.setup.plan;
        let number = if self.is_guided() { Some(self.cue.trial) } else { asked };
        if let Some(done) = self.session.training().position(|other| Some(other) == number) {
            return RunProgress::Training { done, count: plan.training as usize };
        }
        let done = self.session.answers.len();
        match self.session.setup.mode {
            Mode::Guided | Mode::TrialLane => {
                RunProgress::Planned { done, count: plan.trial_count() }
            }
            Mode::Quick => RunProgress::Adaptive { done, most: QuickTest::MAX_TRIALS },
            Mode::DirectLanes => RunProgress::Endless { done },
        }
    }
}

/// The steps that a sitting begins with. Once there are answers, the level must stay as it is.
fn opening(session: &Session) -> VecDeque<Rest> {
    let plan = &session.setup.plan;
    let mut rests = VecDeque::new();
    rests.extend((!plan.task.instructions.is_empty()).then_some(Rest::Instructions));
    rests.extend((plan.task.sets_level && session.answers.is_empty()).then_some(Rest::Level));
    rests.extend(plan.needs_tracker().then_some(Rest::Centring));
    rests
}
