//! What a guide can measure, and the steps that each subject takes.

use std::fmt;

use crate::measure::headphones::SEATINGS;
use crate::measure::pose::{FACING_POSE, LEFT_EAR_POSE};
use crate::measure::{POSE_COUNT, POSES, Pose};
use crate::render::{Bed, Speaker};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    /// Only the first steps of the ears, which check the microphones' seating and the room.
    Check,
    Ears,
    /// The outputs feed the loudspeakers of this bed, in its order.
    Loudspeakers(Bed),
    /// A room that the same microphones have measured needs a correction of its own.
    Headphones {
        is_for_room: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// Finds the loudspeaker's level, and which microphone is the left one.
    Levels,
    /// Checks the microphones' seating and the room.
    Check,
    /// An index into [`POSES`].
    Pose(usize),
    Loudspeaker {
        output: usize,
        speaker: Speaker,
    },
    HeadphoneLevels,
    /// They count from 0. The one after the first [`SEATINGS`] checks the result.
    Seating(usize),
}

impl Subject {
    pub fn steps(self) -> Vec<Step> {
        let mut steps = vec![Step::Levels, Step::Check];
        match self {
            Self::Check => {}
            Self::Ears => steps.extend((0..POSE_COUNT).map(Step::Pose)),
            Self::Loudspeakers(bed) => {
                // An LFE has no direction, and is played to both ears alike.
                let placed = bed.speakers().enumerate().filter(|(_, one)| one.angles.is_some());
                steps.extend(placed.map(|(output, speaker)| Step::Loudspeaker { output, speaker }));
            }
            Self::Headphones { .. } => {
                steps = vec![Step::HeadphoneLevels];
                steps.extend((0..=SEATINGS).map(Step::Seating));
            }
        }
        steps
    }

    /// How many outputs it plays on.
    pub fn outputs(self) -> usize {
        match self {
            Self::Check | Self::Ears => 1,
            Self::Loudspeakers(bed) => bed.channels(),
            Self::Headphones { .. } => 2,
        }
    }
}

impl Step {
    /// Whether its sweep goes into the result. The others only prepare for those.
    pub fn is_measured(self) -> bool {
        !matches!(self, Self::Levels | Self::Check | Self::HeadphoneLevels)
    }

    /// How the listener sits towards the one loudspeaker that plays, in the steps that have one.
    pub fn pose(self) -> Option<&'static Pose> {
        match self {
            Self::Levels => Some(&POSES[LEFT_EAR_POSE]),
            Self::Check => Some(&POSES[FACING_POSE]),
            Self::Pose(pose) => Some(&POSES[pose]),
            Self::Loudspeaker { .. } | Self::HeadphoneLevels | Self::Seating(_) => None,
        }
    }

    /// What to do.
    pub fn instruction(self) -> &'static str {
        match (self.pose(), self) {
            (Some(pose), _) => pose.instruction,
            (_, Self::Loudspeaker { .. }) => "sit where you listen, face ahead, and hold still",
            (_, Self::HeadphoneLevels) => "put the headphones on, as you usually wear them",
            (_, Self::Seating(0)) => "wear the headphones as usual, and hold still",
            _ => "take the headphones off, and put them on again",
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Levels | Self::HeadphoneLevels => write!(f, "Level check"),
            Self::Check => write!(f, "Microphones and room"),
            Self::Pose(pose) => write!(f, "Pose {} of {POSE_COUNT}", pose + 1),
            Self::Loudspeaker { output, speaker } => {
                write!(f, "Loudspeaker {}, on output {}", speaker.name, output + 1)
            }
            Self::Seating(SEATINGS) => write!(f, "Checking the result"),
            Self::Seating(seating) => write!(f, "Seating {} of {SEATINGS}", seating + 1),
        }
    }
}
