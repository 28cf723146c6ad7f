//! Leads a listener through a measurement by voice, with no window and no thread of its own.
//!
//! Its owner takes each [`Pass`] from [`Guide::next_pass`], has the audio thread play it, and gives
//! it back to [`Guide::hear`], until there is none. Ears, loudspeakers and headphones differ only in
//! their [`Step`]s: the level, the tries and the repeats are the same for all.

mod hearing;
mod level;
mod speech;
mod step;
#[cfg(test)]
mod tests;
mod trouble;

use std::sync::Arc;

use self::hearing::Heard;
pub use self::level::Level;
pub use self::step::{Step, Subject};
use self::trouble::Loudness;
pub use self::trouble::Trouble;
use super::recording::check_format;
use super::{
    Cause, MeasuredHeadphones, MeasuredLoudspeakers, Outcome, Pass, PoseModel, Preview, checks,
};
use crate::dsp::peak;
use crate::files::Correction;
use crate::hrtf::{HrtfSet, Population};
use crate::{Result, refuse};

/// A step is tried this often before the guide gives up.
const TRIES: u32 = 3;
/// The level check also ends once the microphones reach this level.
const FULL_INPUT: f32 = 0.2;

#[derive(Clone, Debug, PartialEq)]
pub enum GuideStage {
    At(Step),
    /// The end of [`Subject::Check`].
    Checked,
    Finished(Outcome),
    Failed(Setback),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Setback {
    pub trouble: Trouble,
    /// Those to blame, if any are.
    pub steps: Vec<Step>,
}

/// What there is to show of a guided measurement.
#[derive(Clone, Debug, PartialEq)]
pub struct GuideProgress {
    pub subject: Subject,
    pub stage: GuideStage,
    /// The steps that have a good sweep.
    pub done: Vec<Step>,
    /// Why the step is being asked for again.
    pub retry: Option<Trouble>,
    /// The channels of the left and the right microphone, from 0. The level check may swap them.
    pub inputs: [usize; 2],
    pub level: Level,
    /// How far the last good sweep was above the noise.
    pub snr_db: Option<f32>,
    /// What [`Step::Check`] found, good or bad.
    pub preview: Option<Arc<Preview>>,
}

impl GuideProgress {
    /// `None` once the guide has ended.
    pub fn step(&self) -> Option<Step> {
        match self.stage {
            GuideStage::At(step) => Some(step),
            _ => None,
        }
    }

    /// Steps can be repeated once those that prepare for them have passed.
    pub fn can_repeat(&self) -> bool {
        self.subject.steps().iter().all(|step| step.is_measured() || self.done.contains(step))
    }
}

/// What the channels of a track offer.
#[derive(Clone, Copy)]
pub struct Wiring {
    pub rate: u32,
    pub inputs: usize,
    pub outputs: usize,
    /// Which of the inputs have the microphones, from 0.
    pub microphones: [usize; 2],
}

/// What is known of the listener beforehand.
pub struct Prior {
    /// A take has to beat this head.
    pub ruler: HrtfSet,
    /// A published correction of the headphones, which gives theirs its broad trend.
    pub trend: Option<Correction>,
}

pub struct Guide {
    progress: GuideProgress,
    rate: u32,
    prior: Prior,
    slots: Vec<Slot>,
    /// The step that was heard last, unless it failed. The next may need no words of its own.
    last: Option<Step>,
    has_said_end: bool,
}

struct Slot {
    step: Step,
    heard: Option<Heard>,
    failures: u32,
}

impl Guide {
    pub fn new(subject: Subject, wiring: Wiring, prior: Prior) -> Result<Self> {
        check_format(wiring.rate, wiring.inputs, wiring.microphones)?;
        if wiring.outputs < subject.outputs() {
            refuse!("that takes {} outputs, and there are {}", subject.outputs(), wiring.outputs);
        }
        let steps = subject.steps();
        let progress = GuideProgress {
            subject,
            stage: GuideStage::At(steps[0]),
            done: Vec::new(),
            retry: None,
            inputs: wiring.microphones,
            level: Level::default(),
            snr_db: None,
            preview: None,
        };
        let slots = steps.into_iter().map(|step| Slot { step, heard: None, failures: 0 }).collect();
        Ok(Self { progress, rate: wiring.rate, prior, slots, last: None, has_said_end: false })
    }

    pub fn progress(&self) -> &GuideProgress {
        &self.progress
    }

    pub fn rate(&self) -> u32 {
        self.rate
    }

    /// What to play next. `None` once the end has been announced.
    pub fn next_pass(&mut self) -> Option<Pass> {
        let has_ended = self.progress.step().is_none();
        let was_said = std::mem::replace(&mut self.has_said_end, has_ended);
        (!(has_ended && was_said)).then(|| speech::pass(&self.progress, self.last, self.rate))
    }

    /// Takes back the pass that was handed out last, once it has been played.
    pub fn hear(&mut self, pass: &Pass) {
        let Some(step) = self.progress.step() else { return };
        self.last = Some(step);
        let heard = Heard::new(step, &pass.recording, self.progress.level.sweep_db());
        self.progress.snr_db = heard.as_ref().ok().map(Heard::snr_db);
        let is_input_full = pass.recording.ears.iter().any(|ear| peak(ear) >= FULL_INPUT);
        let is_level_check = matches!(step, Step::Levels | Step::HeadphoneLevels);
        if is_level_check && self.seek_level(&heard, is_input_full) {
            return;
        }
        match heard.and_then(|heard| self.learn_from(step, heard)) {
            Ok(heard) => {
                self.slot(step).heard = Some(heard);
                self.progress.done.push(step);
                self.progress.retry = None;
                self.go_on();
            }
            Err(trouble) if is_level_check => self.fail_level_check(step, trouble),
            Err(trouble) => {
                // Noise is mostly a passing sound, so the sweep gets louder only if it comes again.
                let has_failed_before = self.slot(step).failures > 0;
                match trouble.loudness() {
                    Some(Loudness::TooLoud) => _ = self.progress.level.lower(),
                    Some(Loudness::TooQuiet) if has_failed_before => {
                        self.progress.level.raise();
                    }
                    _ => {}
                }
                self.try_again(Setback { trouble, steps: vec![step] });
            }
        }
    }

    /// Goes back to one step, and then on to whichever are still missing. A pass that is playing
    /// must be dropped rather than heard.
    pub fn repeat(&mut self, step: Step) {
        let is_own = self.slots.iter().any(|slot| slot.step == step);
        if is_own && step.is_measured() && self.progress.can_repeat() {
            self.discard(step);
            self.slots.iter_mut().for_each(|slot| slot.failures = 0);
            self.progress.retry = None;
            self.progress.stage = GuideStage::At(step);
            self.last = None;
        }
    }

    fn slot(&mut self, step: Step) -> &mut Slot {
        let slot = self.slots.iter_mut().find(|slot| slot.step == step);
        slot.expect("the guide names only its own steps")
    }

    fn discard(&mut self, step: Step) {
        self.slot(step).heard = None;
        self.progress.done.retain(|done| *done != step);
    }

    /// Returns whether the level has changed, so that the check goes on.
    fn seek_level(&mut self, heard: &Result<Heard, Trouble>, is_input_full: bool) -> bool {
        let subject = self.progress.subject;
        let is_on_headphones = matches!(subject, Subject::Headphones { .. });
        let level = &mut self.progress.level;
        match heard.as_ref().map_err(|trouble| trouble.loudness()) {
            Err(Some(Loudness::TooLoud)) => level.lower(),
            _ if is_input_full => false,
            Err(Some(Loudness::Unheard)) => level.raise_unheard(),
            // Faint headphones may be loud ones that are not on the ears yet.
            Err(Some(Loudness::TooQuiet)) if is_on_headphones => level.raise_unheard(),
            Err(Some(Loudness::TooQuiet)) => level.raise(),
            Err(None) => false,
            Ok(heard) => !heard.has_level_to_spare(subject) && level.raise(),
        }
    }

    /// Only the user can mend a level that is out of reach. Anything else is tried again from the
    /// quietest, since what they change meanwhile may make the sweep louder.
    fn fail_level_check(&mut self, step: Step, trouble: Trouble) {
        let setback = Setback { trouble, steps: vec![step] };
        if trouble.loudness().is_some() {
            return self.give_up(setback);
        }
        self.progress.level = Level::default();
        self.try_again(setback);
    }

    /// Takes from the steps that prepare for the others what they are for.
    fn learn_from(&mut self, step: Step, heard: Heard) -> Result<Heard, Trouble> {
        match (step, &heard) {
            (Step::Levels, Heard::Pose(capture)) if capture.itd_seconds < 0.0 => {
                self.progress.inputs.reverse();
            }
            (Step::Check, Heard::Pose(capture)) => {
                let mut preview = Preview::new(capture, self.rate);
                // A room's echoes are what its loudspeakers are measured for.
                if matches!(self.progress.subject, Subject::Loudspeakers(_)) {
                    preview.advice.retain(|cause| !matches!(cause, Cause::Reflection { .. }));
                }
                let problem = preview.problem;
                self.progress.preview = Some(Arc::new(preview));
                if let Some(cause) = problem {
                    return Err(cause.into());
                }
            }
            _ => {}
        }
        Ok(heard)
    }

    /// Asks for the steps of the `setback` again, unless it has none, or one has failed too often.
    fn try_again(&mut self, setback: Setback) {
        for &step in &setback.steps {
            self.discard(step);
            self.slot(step).failures += 1;
        }
        let has_tries_left = self.slots.iter().all(|slot| slot.failures < TRIES);
        let Some(&first) = setback.steps.first().filter(|_| has_tries_left) else {
            return self.give_up(setback);
        };
        self.progress.stage = GuideStage::At(first);
        self.progress.retry = Some(setback.trouble);
        self.last = None;
    }

    fn give_up(&mut self, setback: Setback) {
        self.progress.stage = GuideStage::Failed(setback);
        self.last = None;
    }

    fn go_on(&mut self) {
        if let Some(slot) = self.slots.iter().find(|slot| slot.heard.is_none()) {
            self.progress.stage = GuideStage::At(slot.step);
            return;
        }
        let outcome = match self.progress.subject {
            Subject::Check => return self.progress.stage = GuideStage::Checked,
            Subject::Ears => self.conclude_ears(),
            Subject::Loudspeakers(_) => Ok(self.conclude_loudspeakers()),
            Subject::Headphones { is_for_room } => self.conclude_headphones(is_for_room),
        };
        match outcome {
            Ok(outcome) => self.progress.stage = GuideStage::Finished(outcome),
            // What spoils every step would spoil them again.
            Err(setback) if setback.steps.len() == self.measured().count() => self.give_up(setback),
            Err(setback) => self.try_again(setback),
        }
    }

    fn measured(&self) -> impl Iterator<Item = (Step, &Heard)> {
        let slots = self.slots.iter().filter(|slot| slot.step.is_measured());
        slots.filter_map(|slot| Some((slot.step, slot.heard.as_ref()?)))
    }

    fn conclude_ears(&self) -> Result<Outcome, Setback> {
        let captures = self.measured().filter_map(|(_, heard)| match heard {
            Heard::Pose(capture) => Some(capture.clone()),
            _ => None,
        });
        let captures: Vec<_> = captures.collect();
        let model = PoseModel::new(Population::embedded());
        match checks::judge(&captures, self.rate, &self.prior.ruler, &model) {
            Ok((take, comparison)) => Ok(Outcome::Ears { take: Arc::new(take), comparison }),
            Err(fault) => Err(Setback {
                trouble: fault.cause.into(),
                steps: fault.poses.into_iter().map(Step::Pose).collect(),
            }),
        }
    }

    fn conclude_loudspeakers(&self) -> Outcome {
        let captures = self.measured().filter_map(|measured| match measured {
            (Step::Loudspeaker { speaker, .. }, Heard::Loudspeaker(capture)) => {
                Some((speaker, capture))
            }
            _ => None,
        });
        Outcome::Loudspeakers(Arc::new(MeasuredLoudspeakers::new(&Vec::from_iter(captures))))
    }

    fn conclude_headphones(&self, is_for_room: bool) -> Result<Outcome, Setback> {
        let seatings = self.measured().filter_map(|(_, heard)| match heard {
            Heard::Seating(seating) => Some(seating.clone()),
            _ => None,
        });
        match MeasuredHeadphones::new(seatings.collect(), self.prior.trend.as_ref(), is_for_room) {
            Ok(headphones) => Ok(Outcome::Headphones(Arc::new(headphones))),
            Err(fault) => Err(Setback {
                trouble: fault.cause.into(),
                steps: fault.seating.into_iter().map(Step::Seating).collect(),
            }),
        }
    }
}
