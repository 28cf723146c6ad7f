use std::fmt;

use super::capture::LEAST_SNR_DB;
use super::{POSE_COUNT, POSES};

pub(super) const SIDES: [&str; 2] = ["left", "right"];

/// Why a take cannot be used or could be better, and at which poses.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub cause: Cause,
    /// Indices into [`POSES`]. Empty if the cause belongs to no pose.
    pub poses: Vec<usize>,
}

/// An `ear` of 0 is the left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    NoSweep,
    Clipping,
    Noise {
        snr_db: f32,
    },
    /// A piece of the sweep is missing, or came late.
    DropOut,
    /// Compression has taken the treble away.
    LowBitRate,
    DeadMicrophone {
        ear: usize,
    },
    /// What it hears is not what an ear gives.
    BadlySeated {
        ear: usize,
    },
    /// It was in the ear for the first poses.
    FellOut {
        ear: usize,
    },
    /// Both channels carry one signal.
    OneMicrophone,
    ExchangedMicrophones,
    MissedSweep {
        found: usize,
    },
    DoubledSweep {
        found: usize,
    },
    /// With the pose that it resembles, if there is one such.
    WrongPose {
        resembles: Option<usize>,
    },
    Reflection {
        delay_seconds: f32,
    },
    LoudspeakerHeight {
        is_low: bool,
    },
    NoBetterThanRuler {
        error_db: f32,
        ruler_error_db: f32,
    },
}

impl Cause {
    pub fn at(self, poses: impl IntoIterator<Item = usize>) -> Fault {
        Fault { cause: self, poses: poses.into_iter().collect() }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let numbers: Vec<_> = self.poses.iter().map(|pose| (pose + 1).to_string()).collect();
        let is_run = self.poses.array_windows().all(|[pose, next]| pose + 1 == *next);
        match numbers.as_slice() {
            [] => {}
            [only] => write!(f, "pose {only} ({}): ", POSES[self.poses[0]].instruction)?,
            [first, _, .., last] if is_run => write!(f, "poses {first} to {last}: ")?,
            [others @ .., last] => write!(f, "poses {} and {last}: ", others.join(", "))?,
        }
        self.cause.fmt(f)
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::NoSweep => write!(
                f,
                "no sweep can be heard above the noise; check that the loudspeaker plays, and \
                 that the microphones are the input and have power"
            ),
            Self::Clipping => {
                write!(f, "the recording is clipping; lower the microphones' gain or the volume")
            }
            Self::Noise { snr_db } if snr_db >= LEAST_SNR_DB => write!(
                f,
                "the sweep is only {:.0} dB above the noise; raise the volume, or make the room \
                 quieter",
                snr_db.floor()
            ),
            Self::Noise { snr_db } => write!(
                f,
                "there is too much noise: the sweep is {:.0} dB above it, and needs {:.0}; \
                 raise the volume, or make the room quieter",
                snr_db.floor(),
                LEAST_SNR_DB
            ),
            Self::DeadMicrophone { ear } => {
                write!(f, "the {} microphone is dead; check its plug and its power", SIDES[ear])
            }
            Self::DropOut => write!(
                f,
                "the sweep has a drop-out; play and record by cable rather than by Bluetooth, close \
                 other programs, or choose a larger buffer"
            ),
            Self::LowBitRate => write!(
                f,
                "the treble is cut off, as a low bit rate does; record as WAV or at 128 kb/s or \
                 more, and play by cable rather than by Bluetooth"
            ),
            Self::BadlySeated { ear } => write!(
                f,
                "the {} microphone does not sound as if it were in an ear; seat it at the mouth of \
                 the ear canal, facing out",
                SIDES[ear]
            ),
            Self::FellOut { ear } => write!(
                f,
                "the {} microphone seems to have fallen out; seat it again, and tape its cable to \
                 your neck",
                SIDES[ear]
            ),
            Self::OneMicrophone => write!(
                f,
                "both channels carry the same signal; record in stereo, one channel for each ear"
            ),
            Self::ExchangedMicrophones => write!(
                f,
                "the right channel hears the loudspeaker first, so the left and right microphones \
                 are exchanged; swap the channels, unless you turned the other way in every pose"
            ),
            Self::MissedSweep { found } => write!(
                f,
                "the sweep seems to have been missed, as the recording holds {found} of \
                 {POSE_COUNT}; record from before the first sweep until after the last"
            ),
            Self::DoubledSweep { found } => write!(
                f,
                "the sweep seems to be doubled, as the recording holds {found} and not \
                 {POSE_COUNT}; cut out the extra, or record again"
            ),
            Self::WrongPose { resembles } => {
                write!(f, "the head was in a wrong pose")?;
                resembles.map_or(Ok(()), |pose| {
                    write!(f, "; it sounds like \"{}\"", POSES[pose].instruction)
                })
            }
            Self::Reflection { delay_seconds } => write!(
                f,
                "a strong reflection follows the sound by {:.1} ms, as from a desk; keep the \
                 loudspeaker and your head a metre clear of any desk, wall or chair back",
                1e3 * delay_seconds
            ),
            Self::LoudspeakerHeight { is_low } => write!(
                f,
                "the loudspeaker seems to stand too {}; put it at the height of your ears, and hold \
                 your head level",
                if is_low { "low" } else { "high" }
            ),
            Self::NoBetterThanRuler { error_db, ruler_error_db } => write!(
                f,
                "the poses do not fit one pair of ears: they predict each other only within \
                 {error_db:.2} dB, and the ruler's head does within {ruler_error_db:.2} dB, so the \
                 ruler's head is kept"
            ),
        }
    }
}

impl std::error::Error for Fault {}

impl From<Fault> for crate::Error {
    fn from(fault: Fault) -> Self {
        Self::new(fault)
    }
}
