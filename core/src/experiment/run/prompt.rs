//! What the listener sees, and what they can do.

use super::Pointer;
use crate::Error;
use crate::experiment::{Scale, Task};
use crate::geometry::Hemisphere;

/// Why there is nothing to answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Wait {
    #[error("Preparing…")]
    Preparing,
    #[error("This test cannot go on as it began. {0}")]
    SetupChanged(Error),
    #[error("Earprint is bypassed in the host.")]
    Bypassed,
    #[error("Waiting for sound on the track. The host's transport must be playing it.")]
    ForSound,
    #[error("Waiting for the Trial lane. Start the host's transport.")]
    ForLane,
    #[error("Trial {0} is answered. Waiting for the next.")]
    ForNextTrial(u32),
    #[error(
        "Waiting for the host to run audio. Some hosts need the transport playing, or the track armed."
    )]
    ForAudio,
    #[error("Waiting for the head tracker, which is not sending.")]
    ForTracker,
    #[error("Face ahead to hear the sound.")]
    ForHead,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    PointAzimuth(f32),
    /// With the half of the side view that was pointed in, if that is clear.
    PointElevation(f32, Option<Hemisphere>),
    /// Moves the pointer by so many degrees.
    NudgeAzimuth(f32),
    NudgeElevation(f32),
    /// Gives the answer that was on the screen, unless the pointer has moved since.
    Answer([f32; 2]),
    /// Answers in the quick test.
    Choose(Hemisphere),
    /// Marks a scale at a share of the way from its low end.
    MarkAt(f32),
    /// Moves the mark by so many presses of a key.
    NudgeMark(i32),
    /// Goes on from a marked scale, from feedback or from a rest.
    Next,
    /// Goes from a scale back to what was asked before it.
    Back,
    Replay,
    /// Drops the answer that was begun, for the trial that has played since.
    Discard,
    /// Presents the trials that the lane went past, one after each answer.
    RunMissed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RunProgress {
    Training {
        done: usize,
        count: usize,
    },
    Planned {
        done: usize,
        count: usize,
    },
    /// The quick test ends as soon as it has a verdict.
    Adaptive {
        done: usize,
        most: usize,
    },
    /// Direct lanes have no plan, and so no end.
    Endless {
        done: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rest {
    Instructions,
    /// A sound repeats, and the listener may change the gain.
    Level,
    /// The listener looks straight ahead, and the tracker is recentred.
    Centring,
    AfterTraining,
    Break,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RunStage {
    Waiting(Wait),
    Asking,
    /// The direction has been given, and now this is asked.
    Marking {
        scale: Scale,
        mark: Option<f32>,
    },
    /// The target of the training sound that has just been answered, with its distance if that was
    /// asked.
    Feedback {
        target: [f32; 2],
        metres: Option<f32>,
    },
    Resting(Rest),
    Saving,
}

/// All that the listener may see. It holds nothing of a trial but its number, except in training.
#[derive(Clone, Debug, PartialEq)]
pub struct Prompt {
    pub progress: RunProgress,
    pub stage: RunStage,
    pub pointer: Pointer,
    pub task: Task,
    /// A sound waits until the listener faces ahead.
    pub awaits_head: bool,
    /// The listener says only "front" or "back".
    pub asks_side: bool,
    /// The listener sets the pace, and can replay. Otherwise the host does.
    pub is_guided: bool,
    /// The trial that the pointer is still for, although the lane has presented another.
    pub overtaken: Option<u32>,
    /// The trials that the lane has gone past without an answer.
    pub missed: Vec<u32>,
}

/// Such as `3, 7 to 9, 12`.
pub fn list_trials(numbers: &[u32]) -> String {
    let name = |run: &[u32]| match run {
        [first, _, .., last] => format!("{first} to {last}"),
        _ => Vec::from_iter(run.iter().map(u32::to_string)).join(", "),
    };
    Vec::from_iter(numbers.chunk_by(|a, b| a + 1 == *b).map(name)).join(", ")
}
