//! Loudspeaker layouts, at the nominal angles of ITU-R BS.2051.

use super::{Placement, Signal};
use crate::geometry::Direction;
use crate::{Result, refuse};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Speaker {
    pub name: &'static str,
    /// Azimuth and elevation; `None` for the LFE, which goes to both ears.
    pub angles: Option<[f32; 2]>,
}

const fn speaker(name: &'static str, azimuth: f32, elevation: f32) -> Speaker {
    Speaker { name, angles: Some([azimuth, elevation]) }
}

/// In the order of the bits of a WAV channel mask.
const SPEAKERS: [Speaker; 18] = [
    speaker("L", 30.0, 0.0),
    speaker("R", -30.0, 0.0),
    speaker("C", 0.0, 0.0),
    Speaker { name: "LFE", angles: None },
    speaker("Lb", 135.0, 0.0),
    speaker("Rb", -135.0, 0.0),
    speaker("Lc", 15.0, 0.0),
    speaker("Rc", -15.0, 0.0),
    speaker("Cb", 180.0, 0.0),
    speaker("Ls", 90.0, 0.0),
    speaker("Rs", -90.0, 0.0),
    speaker("T", 0.0, 90.0),
    speaker("Ltf", 45.0, 30.0),
    speaker("Ctf", 0.0, 30.0),
    speaker("Rtf", -45.0, 30.0),
    speaker("Ltb", 135.0, 30.0),
    speaker("Ctb", 180.0, 30.0),
    speaker("Rtb", -135.0, 30.0),
];
const BACKS: u64 = 0x30;
const SIDES: u64 = 0x600;

impl Speaker {
    pub fn signal(self, gain: f32) -> Signal {
        self.angles.map_or(Signal::Direct([gain; 2]), |[azimuth, elevation]| {
            Signal::Point(Placement { gain, ..Placement::at(Direction::new(azimuth, elevation)) })
        })
    }
}

/// A set of loudspeakers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bed {
    mask: u64,
    sides_first: bool,
}

impl Bed {
    pub const STEREO: Self = Self { mask: 0x3, sides_first: false };
    pub const SURROUND_5_1: Self = Self { mask: 0x3f, sides_first: false };
    pub const SURROUND_7_1: Self = Self { mask: 0x63f, sides_first: false };
    pub const SURROUND_7_1_4: Self = Self { mask: 0x2_d63f, sides_first: false };

    /// The loudspeakers that a WAV channel mask names.
    pub fn from_mask(mask: u64) -> Result<Self> {
        if mask >> SPEAKERS.len() != 0 {
            refuse!("its channel mask {mask:#x} names loudspeakers that WAV does not define");
        }
        Ok(Self { mask, sides_first: false })
    }

    /// WAV puts the back pair before the side pair; some hosts do the opposite.
    pub fn with_sides_first(self, sides_first: bool) -> Self {
        Self { sides_first, ..self }
    }

    pub fn channels(self) -> usize {
        self.mask.count_ones() as usize
    }

    /// In channel order.
    pub fn speakers(self) -> impl Iterator<Item = Speaker> {
        let has_both_pairs = self.mask & BACKS != 0 && self.mask & SIDES != 0;
        (0..SPEAKERS.len()).filter(move |bit| self.mask >> bit & 1 == 1).map(move |bit| match bit {
            // A single surround pair stands between the two, whichever it is called.
            4 | 9 if !has_both_pairs => speaker("Ls", 110.0, 0.0),
            5 | 10 if !has_both_pairs => speaker("Rs", -110.0, 0.0),
            4 | 5 if self.sides_first => SPEAKERS[bit + 5],
            9 | 10 if self.sides_first => SPEAKERS[bit - 5],
            _ => SPEAKERS[bit],
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn azimuths(bed: Bed) -> Vec<f32> {
        bed.speakers().filter_map(|speaker| Some(speaker.angles?[0])).collect()
    }

    #[test]
    fn beds_stand_where_bs_2051_puts_them() {
        assert_eq!(azimuths(Bed::SURROUND_5_1), [30.0, -30.0, 0.0, 110.0, -110.0]);
        assert_eq!(azimuths(Bed::from_mask(0x60f).unwrap()), azimuths(Bed::SURROUND_5_1));
        assert_eq!(
            azimuths(Bed::SURROUND_7_1_4)[3..],
            [135.0, -135.0, 90.0, -90.0, 45.0, -45.0, 135.0, -135.0]
        );
        assert_eq!(
            azimuths(Bed::SURROUND_7_1.with_sides_first(true))[3..],
            [90.0, -90.0, 135.0, -135.0]
        );
    }
}
