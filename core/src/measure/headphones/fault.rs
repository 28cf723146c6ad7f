use std::fmt;

use super::{LEAST_SEATING_SNR_DB, LEAST_SEATINGS};
use crate::measure::Cause;
use crate::measure::fault::SIDES;

/// Why seatings give no correction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SeatingFault {
    pub cause: SeatingCause,
    /// Which one is to blame, from 0.
    pub seating: Option<usize>,
}

/// An `ear` of 0 is the left one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SeatingCause {
    NoSweep,
    Silent {
        ear: usize,
    },
    Clipping,
    /// Something between the player and the file has cut the treble off.
    LowBitRate,
    Noise {
        snr_db: f32,
    },
    Swapped,
    /// Both microphones hear each side of the headphones.
    NotOnTheEars,
    /// Far from the other seatings.
    Unlike {
        ear: usize,
        error_db: f32,
    },
    TooFew {
        found: usize,
    },
}

impl SeatingCause {
    pub fn at(self, seating: usize) -> SeatingFault {
        SeatingFault { cause: self, seating: Some(seating) }
    }
}

impl fmt::Display for SeatingFault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(seating) = self.seating {
            write!(f, "seating {}: ", seating + 1)?;
        }
        self.cause.fmt(f)
    }
}

impl fmt::Display for SeatingCause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::NoSweep => write!(
                f,
                "no sweep for headphones can be heard; check that the headphones play, and that \
                 the microphones are the input and have power"
            ),
            Self::Silent { ear } => write!(
                f,
                "the {} side is silent; check the plugs of that microphone and of the headphones",
                SIDES[ear]
            ),
            Self::Clipping => Cause::Clipping.fmt(f),
            Self::LowBitRate => Cause::LowBitRate.fmt(f),
            Self::Noise { snr_db } => write!(
                f,
                "there is too much noise: the sweep is {:.0} dB above it, and needs \
                 {LEAST_SEATING_SNR_DB:.0}; keep still, or raise the volume a little",
                snr_db.floor()
            ),
            Self::Swapped => write!(
                f,
                "left and right are swapped; turn the headphones round, or if they were on the \
                 right way, swap the microphones' channels"
            ),
            Self::NotOnTheEars => write!(
                f,
                "both microphones hear each side; put the headphones on, turn off the loudspeaker, \
                 and play and record in stereo, with no crossfeed or spatial audio"
            ),
            Self::Unlike { ear, error_db } => write!(
                f,
                "the {} side is {error_db:.1} dB from the other seatings; check that the cushion \
                 seals, and that the microphone has not moved",
                SIDES[ear]
            ),
            Self::TooFew { found } => write!(
                f,
                "a correction needs at least {LEAST_SEATINGS} seatings, not {found}; take the \
                 headphones off and put them on again for each"
            ),
        }
    }
}

impl std::error::Error for SeatingFault {}

impl From<SeatingFault> for crate::Error {
    fn from(fault: SeatingFault) -> Self {
        Self::new(fault)
    }
}
