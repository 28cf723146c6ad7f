//! What the guide says and plays at each point.

use super::{GuideProgress, GuideStage, Step, Subject, Trouble};
use crate::measure::headphones::SEATINGS;
use crate::measure::script::{HEADPHONES, LOUDSPEAKER, Script};
use crate::measure::{Outcome, Pass, voice};

/// The voice's peak in dBFS, until the sweep is louder than that. Headphones can be far louder
/// than a loudspeaker that is set for the same level.
const QUIET_VOICE_DB: f32 = -26.0;
const QUIET_HEADPHONE_VOICE_DB: f32 = -36.0;

/// For someone alone to get from the screen to the chair, or to put a microphone back.
const WALKING_SECONDS: f32 = 6.0;
/// Of the room's noise before the sweep, which the analysis needs.
const QUIET_SECONDS: f32 = 0.1;

/// `last` is the step that was heard last, unless that failed.
pub fn pass(progress: &GuideProgress, last: Option<Step>, rate: u32) -> Pass {
    let sweep_db = progress.level.sweep_db();
    let mut script = match progress.subject {
        Subject::Headphones { .. } => {
            Script::new(rate, HEADPHONES, sweep_db.max(QUIET_HEADPHONE_VOICE_DB))
        }
        _ => Script::new(rate, LOUDSPEAKER, sweep_db.max(QUIET_VOICE_DB)),
    };
    if let Some(preview) = progress.preview.as_ref().filter(|_| last == Some(Step::Check)) {
        script.say(voice::PASSED);
        if !preview.advice.is_empty() {
            script.say(voice::ADVICE);
        }
        // A microphone can be put right from the chair, before any pose depends on it.
        let troubles = preview.advice.iter().map(|&cause| Trouble::from(cause));
        troubles.filter(|trouble| trouble.needs_hands()).for_each(|it| explain(&mut script, it));
    }
    let step = match &progress.stage {
        GuideStage::At(step) => *step,
        end => {
            say_how_it_ended(&mut script, end);
            let frames = script.frames;
            return Pass::new(script, frames, progress.inputs);
        }
    };
    if let Some(trouble) = progress.retry.filter(|_| last.is_none()) {
        explain(&mut script, trouble);
        script.say(voice::AGAIN);
    }
    ask_for(&mut script, step, last);
    let listens_from = script.frames;
    script.wait(QUIET_SECONDS);
    match step {
        Step::Levels | Step::Check | Step::Pose(_) => script.sweep_pose(sweep_db),
        Step::Loudspeaker { output, .. } => script.sweep_loudspeaker(output, sweep_db),
        Step::HeadphoneLevels | Step::Seating(_) => script.sweep_headphones(sweep_db),
    }
    Pass::new(script, listens_from, progress.inputs)
}

fn explain(script: &mut Script, trouble: Trouble) {
    trouble.phrase().into_iter().for_each(|phrase| script.say(phrase));
    if trouble.needs_hands() {
        script.wait(WALKING_SECONDS);
    }
}

fn ask_for(script: &mut Script, step: Step, last: Option<Step>) {
    match (last, step) {
        // The listener stays as they are.
        (Some(Step::Levels), Step::Levels)
        | (Some(Step::Loudspeaker { .. }), Step::Loudspeaker { .. })
        | (Some(Step::HeadphoneLevels), Step::HeadphoneLevels | Step::Seating(_)) => {}
        (_, Step::Levels) => {
            script.say(voice::LEVELS);
            script.wait(WALKING_SECONDS);
            script.cue(voice::LEVELS);
        }
        (_, Step::Check) => script.cue(voice::CHECK),
        (_, Step::Pose(pose)) => script.cue(voice::POSES[pose]),
        (_, Step::Loudspeaker { .. }) => {
            script.say(voice::LISTEN);
            script.wait(WALKING_SECONDS);
        }
        (_, Step::HeadphoneLevels) => script.cue(voice::WEAR),
        (_, Step::Seating(seating)) => {
            if seating == SEATINGS {
                script.say(voice::LAST);
            }
            script.cue(voice::RESEAT);
        }
    }
}

fn say_how_it_ended(script: &mut Script, end: &GuideStage) {
    match end {
        GuideStage::At(_) | GuideStage::Checked => {}
        GuideStage::Finished(outcome) => {
            if outcome.has_advice() {
                script.say(voice::ADVICE);
            }
            let is_last = matches!(outcome, Outcome::Headphones(_));
            script.say(if is_last { voice::DONE } else { voice::NEXT });
        }
        GuideStage::Failed(setback) => {
            setback.trouble.phrase().into_iter().for_each(|phrase| script.say(phrase));
            script.say(voice::STOPPED);
        }
    }
}
