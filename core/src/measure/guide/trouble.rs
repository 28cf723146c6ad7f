//! Why a step has failed, as the screen shows it and as the voice says it.

use std::fmt;

use crate::measure::Cause;
use crate::measure::headphones::SeatingCause;
use crate::measure::loudspeaker::LEAST_DECAY_DB;
use crate::measure::voice::{self, Phrase};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trouble {
    /// With a sweep from a loudspeaker, or with a whole take.
    Sweep(Cause),
    Seating(SeatingCause),
    /// A room's decay sinks into the noise after falling by this much.
    FaintDecay {
        snr_db: f32,
    },
    /// A room's loudspeaker is not on the side where its layout has it.
    Elsewhere,
}

/// What a trouble tells of the level.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Loudness {
    Unheard,
    TooQuiet,
    TooLoud,
}

impl Trouble {
    pub(super) fn loudness(self) -> Option<Loudness> {
        match self {
            Self::Sweep(Cause::NoSweep)
            | Self::Seating(SeatingCause::NoSweep | SeatingCause::Silent { .. }) => {
                Some(Loudness::Unheard)
            }
            Self::Sweep(Cause::Noise { .. })
            | Self::Seating(SeatingCause::Noise { .. })
            | Self::FaintDecay { .. } => Some(Loudness::TooQuiet),
            Self::Sweep(Cause::Clipping) | Self::Seating(SeatingCause::Clipping) => {
                Some(Loudness::TooLoud)
            }
            _ => None,
        }
    }

    /// Whether the listener has to see to a microphone before the next try.
    pub(super) fn needs_hands(self) -> bool {
        matches!(
            self,
            Self::Sweep(
                Cause::BadlySeated { .. } | Cause::FellOut { .. } | Cause::DeadMicrophone { .. }
            )
        )
    }

    /// `None` for what only the screen can explain.
    pub(super) fn phrase(self) -> Option<Phrase> {
        Some(match self {
            Self::Sweep(cause) => match cause {
                Cause::NoSweep => voice::UNHEARD,
                Cause::Clipping => voice::CLIPPING,
                Cause::Noise { .. } => voice::NOISE,
                Cause::DropOut => voice::DROP_OUT,
                Cause::DeadMicrophone { ear } => voice::SILENT[ear],
                Cause::BadlySeated { ear } | Cause::FellOut { ear } => voice::LOOSE[ear],
                Cause::OneMicrophone => voice::MONO,
                Cause::ExchangedMicrophones => voice::SWAPPED,
                Cause::WrongPose { .. } => voice::TURNED,
                Cause::Reflection { .. } => voice::ECHO,
                Cause::LoudspeakerHeight { .. } => voice::HEIGHT,
                _ => return None,
            },
            Self::Seating(cause) => match cause {
                SeatingCause::NoSweep => voice::UNHEARD,
                SeatingCause::Silent { ear } => voice::SILENT[ear],
                SeatingCause::Clipping => voice::CLIPPING,
                SeatingCause::Noise { .. } => voice::NOISE,
                SeatingCause::Swapped => voice::SWAPPED,
                SeatingCause::NotOnTheEars => voice::UNWORN,
                SeatingCause::Unlike { .. } => voice::UNLIKE,
                SeatingCause::LowBitRate | SeatingCause::TooFew { .. } => return None,
            },
            Self::FaintDecay { .. } => voice::NOISE,
            Self::Elsewhere => voice::ELSEWHERE,
        })
    }
}

impl From<Cause> for Trouble {
    fn from(cause: Cause) -> Self {
        Self::Sweep(cause)
    }
}

impl From<SeatingCause> for Trouble {
    fn from(cause: SeatingCause) -> Self {
        Self::Seating(cause)
    }
}

impl fmt::Display for Trouble {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Sweep(cause) => cause.fmt(f),
            Self::Seating(cause) => cause.fmt(f),
            Self::FaintDecay { snr_db } => write!(
                f,
                "there is too much noise: the room's decay sinks into it after {:.0} dB, and needs \
                 {LEAST_DECAY_DB:.0}; keep quiet between the sweeps too, or raise the volume",
                snr_db.floor()
            ),
            Self::Elsewhere => write!(
                f,
                "the sound came from another direction than the layout gives this output; face \
                 straight ahead, and check which loudspeaker the output feeds"
            ),
        }
    }
}
