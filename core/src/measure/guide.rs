//! Leads a listener through a measurement by voice, with no window and no thread of its own.
//!
//! Its owner takes each [`Pass`] from [`Guide::next_pass`], has the audio thread play it, and gives
//! it back to [`Guide::hear`], until there is none.

use std::sync::Arc;

use super::capture::{Capture, LEAST_SNR_DB};
use super::pose::LEFT_EAR_POSE;
use super::recording::check_format;
use super::script::Script;
use super::{Cause, Fault, POSE_COUNT, POSES, Pass, RulerComparison, Take, checks, voice};
use crate::Result;
use crate::hrtf::{HrtfSet, Population};

/// The sweep's peak in dBFS. It starts at the first of these, and rises in steps only as needed.
const QUIETEST_DB: f32 = -48.0;
const LOUDEST_DB: f32 = -12.0;
const STEP_DB: f32 = 6.0;
/// While no sweep has been heard, nothing tells how loud it is in the room, so it stops here.
const LOUDEST_UNHEARD_DB: f32 = -30.0;
/// The voice's peak in dBFS, until the sweep is louder than that.
const QUIET_VOICE_DB: f32 = -26.0;

/// The level check ends once the sweep is this far above what it needs, which leaves enough for
/// the ear in the head's shadow, or once the microphones reach this level.
const SPARE_SNR_DB: f32 = 24.0;
const FULL_INPUT: f32 = 0.2;

/// An ITD beyond this tells which ear faces the loudspeaker.
const CLEAR_ITD_SECONDS: f32 = 300e-6;
/// The ITD of an ear that faces the loudspeaker, and how far any pose's may be from its share of
/// that before the pose is asked for again.
const SIDE_ITD_SECONDS: f32 = 650e-6;
const MOST_ITD_ERROR_SECONDS: f32 = 450e-6;

/// A pose is tried this often before the guide gives up.
const TRIES: u32 = 3;

#[derive(Clone, Debug, PartialEq)]
pub enum GuideStage {
    /// Finding the level, and which microphone is the left one.
    Levels,
    /// An index into [`POSES`].
    Pose(usize),
    /// The take has passed every check.
    Finished(Arc<Take>, RulerComparison),
    Failed(Fault),
}

/// What there is to show of a guided measurement.
#[derive(Clone, Debug, PartialEq)]
pub struct GuideProgress {
    pub stage: GuideStage,
    /// Which of the poses have a good sweep.
    pub captured: [bool; POSE_COUNT],
    /// Why a pose is being asked for again.
    pub retry: Option<Fault>,
    /// The channels of the left and the right microphone, from 0. The level check may swap them.
    pub inputs: [usize; 2],
    /// The sweep's peak in dBFS.
    pub sweep_db: f32,
    /// How far the last sweep was above the noise.
    pub snr_db: Option<f32>,
}

impl GuideProgress {
    /// The pose that the listener should be in now.
    pub fn pose(&self) -> Option<usize> {
        match self.stage {
            GuideStage::Levels => Some(LEFT_EAR_POSE),
            GuideStage::Pose(pose) => Some(pose),
            GuideStage::Finished(..) | GuideStage::Failed(_) => None,
        }
    }

    /// Poses can be repeated once the level check has passed, which the first capture shows.
    pub fn can_repeat(&self) -> bool {
        self.captured.contains(&true) || matches!(self.stage, GuideStage::Pose(_))
    }
}

pub struct Guide {
    progress: GuideProgress,
    rate: u32,
    ruler: HrtfSet,
    captures: [Option<Capture>; POSE_COUNT],
    failures: [u32; POSE_COUNT],
    /// Whether the present stage has been spoken of.
    is_announced: bool,
    /// The sweep never rises to a level at which the microphones have clipped.
    ceiling_db: f32,
}

impl Guide {
    /// The microphones are on two `inputs` of `channels`, in either order. The take has to beat
    /// the `ruler`'s head.
    pub fn new(rate: u32, channels: usize, inputs: [usize; 2], ruler: HrtfSet) -> Result<Self> {
        check_format(rate, channels, inputs)?;
        let progress = GuideProgress {
            stage: GuideStage::Levels,
            captured: [false; POSE_COUNT],
            retry: None,
            inputs,
            sweep_db: QUIETEST_DB,
            snr_db: None,
        };
        Ok(Self {
            progress,
            rate,
            ruler,
            captures: Default::default(),
            failures: [0; POSE_COUNT],
            is_announced: false,
            ceiling_db: LOUDEST_DB,
        })
    }

    pub fn progress(&self) -> &GuideProgress {
        &self.progress
    }

    pub fn rate(&self) -> u32 {
        self.rate
    }

    /// What to play next. `None` once the end has been announced.
    pub fn next_pass(&mut self) -> Option<Pass> {
        let GuideProgress { stage, retry, sweep_db, inputs, .. } = &self.progress;
        let was_announced = std::mem::replace(&mut self.is_announced, true);
        let mut script = Script::new(self.rate, sweep_db.max(QUIET_VOICE_DB));
        match *stage {
            GuideStage::Finished(..) | GuideStage::Failed(_) if was_announced => return None,
            GuideStage::Finished(..) => script.say(voice::DONE),
            GuideStage::Failed(_) => script.say(voice::STOPPED),
            GuideStage::Levels if was_announced => {}
            GuideStage::Levels => {
                script.say(voice::LEVELS);
                // Someone alone has to get from the screen to the chair.
                script.wait(4.0);
                script.cue(voice::LEVELS);
            }
            GuideStage::Pose(pose) => {
                if retry.is_some() {
                    script.say(voice::ONCE_MORE);
                }
                script.cue(voice::POSES[pose]);
            }
        }
        // A moment of the room's noise before the sweep, which the analysis needs.
        let listens_from = script.samples.len();
        if self.progress.pose().is_some() {
            script.wait(0.1);
            script.sweep(*sweep_db);
        }
        Some(Pass::new(script.samples, listens_from, *inputs, self.rate))
    }

    /// Takes back the pass that was handed out last, once it has been played.
    pub fn hear(&mut self, pass: &Pass) {
        let capture = || pass.recording.captures().into_iter().next();
        match self.progress.stage {
            GuideStage::Levels => self.hear_level(capture()),
            GuideStage::Pose(pose) => self.hear_pose(pose, capture()),
            GuideStage::Finished(..) | GuideStage::Failed(_) => {}
        }
    }

    /// Goes back to one pose, and then on to whichever are still missing. A pass that is playing
    /// must be dropped rather than heard.
    pub fn repeat(&mut self, pose: usize) {
        if self.progress.can_repeat() {
            self.discard(pose);
            self.failures = [0; POSE_COUNT];
            self.progress.retry = None;
            self.enter(GuideStage::Pose(pose));
        }
    }

    fn enter(&mut self, stage: GuideStage) {
        self.progress.stage = stage;
        self.is_announced = false;
    }

    fn discard(&mut self, pose: usize) {
        self.captures[pose] = None;
        self.progress.captured[pose] = false;
    }

    fn hear_level(&mut self, capture: Option<Capture>) {
        self.progress.snr_db = capture.as_ref().map(|capture| capture.snr_db);
        let Some(capture) = capture else {
            if self.progress.sweep_db >= LOUDEST_UNHEARD_DB || !self.raise_level() {
                self.enter(GuideStage::Failed(Cause::NoSweep.at([])));
            }
            return;
        };
        let wants_more = capture.snr_db < LEAST_SNR_DB + SPARE_SNR_DB && capture.peak < FULL_INPUT;
        let cause = match capture.problem() {
            Some(Cause::Clipping) if self.lower_level() => return,
            None | Some(Cause::Noise { .. }) if wants_more && self.raise_level() => return,
            Some(cause) => cause,
            None if checks::is_one_signal(&capture) => Cause::OneMicrophone,
            None if capture.itd_seconds.abs() < CLEAR_ITD_SECONDS => {
                Cause::WrongPose { resembles: None }
            }
            None => {
                if capture.itd_seconds < 0.0 {
                    self.progress.inputs.reverse();
                }
                return self.enter(GuideStage::Pose(0));
            }
        };
        self.enter(GuideStage::Failed(cause.at([LEFT_EAR_POSE])));
    }

    /// Each returns whether there was room to.
    fn raise_level(&mut self) -> bool {
        let has_room = self.progress.sweep_db < self.ceiling_db;
        self.progress.sweep_db = (self.progress.sweep_db + STEP_DB).min(self.ceiling_db);
        has_room
    }

    fn lower_level(&mut self) -> bool {
        let has_room = self.progress.sweep_db > QUIETEST_DB;
        self.ceiling_db = (self.progress.sweep_db - STEP_DB).max(QUIETEST_DB);
        self.progress.sweep_db = self.ceiling_db;
        has_room
    }

    fn hear_pose(&mut self, pose: usize, capture: Option<Capture>) {
        self.progress.snr_db = capture.as_ref().map(|capture| capture.snr_db);
        let Some(capture) = capture else { return self.try_again(Cause::NoSweep.at([pose])) };
        let usual_itd = SIDE_ITD_SECONDS * POSES[pose].direction().vector().y;
        let is_turned_wrong = (capture.itd_seconds - usual_itd).abs() > MOST_ITD_ERROR_SECONDS;
        let wrong_pose = is_turned_wrong.then_some(Cause::WrongPose { resembles: None });
        if let Some(cause) = capture.problem().or(wrong_pose) {
            // Noise is mostly a passing sound, so the sweep gets louder only if it comes again.
            match cause {
                Cause::Clipping => _ = self.lower_level(),
                Cause::Noise { .. } if self.failures[pose] > 0 => _ = self.raise_level(),
                _ => {}
            }
            return self.try_again(cause.at([pose]));
        }
        self.captures[pose] = Some(capture);
        self.progress.captured[pose] = true;
        self.progress.retry = None;
        self.go_on();
    }

    /// Asks for the poses of the `fault` again, unless one of them has failed too often.
    fn try_again(&mut self, fault: Fault) {
        for &pose in &fault.poses {
            self.discard(pose);
            self.failures[pose] += 1;
        }
        if fault.poses.iter().any(|&pose| self.failures[pose] >= TRIES) {
            return self.enter(GuideStage::Failed(fault));
        }
        self.enter(GuideStage::Pose(fault.poses[0]));
        self.progress.retry = Some(fault);
    }

    fn go_on(&mut self) {
        let captures: Vec<_> = self.captures.iter().map_while(Clone::clone).collect();
        if captures.len() < POSE_COUNT {
            return self.enter(GuideStage::Pose(captures.len()));
        }
        let population = Population::embedded();
        let finished = checks::judge(&captures, self.rate, &self.ruler, population)
            .map(|(take, comparison)| GuideStage::Finished(Arc::new(take), comparison));
        match finished {
            Err(fault) if matches!(fault.cause, Cause::WrongPose { .. }) => self.try_again(fault),
            outcome => self.enter(outcome.unwrap_or_else(GuideStage::Failed)),
        }
    }
}
