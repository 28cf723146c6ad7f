//! The choices of Multi's `Layout` parameter. Projects store their positions in this list.

use earprint_core::render::Bed;
use nice_plug::prelude::Enum;

#[derive(Clone, Copy, Debug, PartialEq, Enum)]
pub enum Layout {
    Objects,
    Stereo,
    #[name = "5.1"]
    Surround51,
    #[name = "7.1"]
    Surround71,
    #[name = "7.1.4"]
    Surround714,
    #[name = "Ambisonics, 1st order"]
    Ambisonics1,
    #[name = "Ambisonics, 2nd order"]
    Ambisonics2,
    #[name = "Ambisonics, 3rd order"]
    Ambisonics3,
    #[name = "Ambisonics, 4th order"]
    Ambisonics4,
    #[name = "Hearing aid"]
    HearingAid,
}

impl Layout {
    pub fn name(self) -> &'static str {
        Self::variants()[self.to_index()]
    }

    pub fn bed(self) -> Option<Bed> {
        match self {
            Self::Stereo => Some(Bed::STEREO),
            Self::Surround51 => Some(Bed::SURROUND_5_1),
            Self::Surround71 => Some(Bed::SURROUND_7_1),
            Self::Surround714 => Some(Bed::SURROUND_7_1_4),
            _ => None,
        }
    }

    pub fn order(self) -> Option<usize> {
        match self {
            Self::Ambisonics1 => Some(1),
            Self::Ambisonics2 => Some(2),
            Self::Ambisonics3 => Some(3),
            Self::Ambisonics4 => Some(4),
            _ => None,
        }
    }

    /// Whether `Sides first` has anything to exchange.
    pub fn has_sides_and_backs(self) -> bool {
        matches!(self, Self::Surround71 | Self::Surround714)
    }

    /// `None` for objects, which take whatever there is.
    pub fn channels(self) -> Option<usize> {
        if let Some(bed) = self.bed() {
            Some(bed.channels())
        } else if let Some(order) = self.order() {
            Some((order + 1).pow(2))
        } else {
            (self == Self::HearingAid).then_some(4)
        }
    }
}
