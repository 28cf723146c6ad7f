//! Loudspeaker layouts, at the nominal angles of ITU-R BS.2051.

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

/// In the order of the bits of a WAV channel mask. WAV has no bits for the last pair, above the
/// sides, so programs put its channels after all the others.
const SPEAKERS: [Speaker; 20] = [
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
    speaker("Lts", 90.0, 30.0),
    speaker("Rts", -90.0, 30.0),
];
const WAV_SPEAKERS: usize = 18;

const FRONTS: u64 = 0x3;
const CENTRE: u64 = 0x4;
const LFE: u64 = 0x8;
const BACKS: u64 = 0x30;
/// The pair that WAV puts beside the centre. For 9.1.6, VST3 and ffmpeg use it as the wide pair.
const INNER_FRONTS: u64 = 0xc0;
const SIDES: u64 = 0x600;
const TOP_FRONTS: u64 = 0x5000;
const TOP_BACKS: u64 = 0x2_8000;
const TOP_SIDES: u64 = 0xc_0000;

impl Speaker {
    /// `None` for the LFE.
    pub fn direction(self) -> Option<Direction> {
        self.angles.map(|[azimuth, elevation]| Direction::new(azimuth, elevation))
    }
}

/// A set of loudspeakers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bed {
    mask: u64,
    sides_first: bool,
    has_wides: bool,
}

impl Bed {
    pub const STEREO: Self = Self { mask: FRONTS, sides_first: false, has_wides: false };
    pub const QUAD: Self = Self::STEREO.and(BACKS);
    pub const SURROUND_5_0: Self = Self::QUAD.and(CENTRE);
    pub const SURROUND_5_1: Self = Self::SURROUND_5_0.and(LFE);
    pub const SURROUND_5_1_2: Self = Self::SURROUND_5_1.and(TOP_SIDES);
    pub const SURROUND_5_1_4: Self = Self::SURROUND_5_1.and(TOP_FRONTS | TOP_BACKS);
    pub const SURROUND_7_1: Self = Self::SURROUND_5_1.and(SIDES);
    pub const SURROUND_7_1_2: Self = Self::SURROUND_7_1.and(TOP_SIDES);
    pub const SURROUND_7_1_4: Self = Self::SURROUND_7_1.and(TOP_FRONTS | TOP_BACKS);
    pub const SURROUND_7_1_6: Self = Self::SURROUND_7_1_4.and(TOP_SIDES);
    pub const SURROUND_9_1_6: Self =
        Self { has_wides: true, ..Self::SURROUND_7_1_6.and(INNER_FRONTS) };

    const fn and(self, speakers: u64) -> Self {
        Self { mask: self.mask | speakers, ..self }
    }

    /// The loudspeakers that a WAV channel mask names.
    pub fn from_mask(mask: u64) -> Result<Self> {
        if mask >> WAV_SPEAKERS != 0 {
            refuse!("its channel mask {mask:#x} names loudspeakers that WAV does not define");
        }
        Ok(Self { mask, ..Self::STEREO })
    }

    /// WAV puts the back pair before the side pair; some hosts do the opposite.
    pub fn with_sides_first(self, sides_first: bool) -> Self {
        Self { sides_first, ..self }
    }

    pub fn channels(self) -> usize {
        self.mask.count_ones() as usize
    }

    pub fn is_stereo(self) -> bool {
        self.mask == FRONTS
    }

    pub fn has_sides_and_backs(self) -> bool {
        self.mask & (BACKS | SIDES) == BACKS | SIDES
    }

    /// In channel order.
    pub fn speakers(self) -> impl Iterator<Item = Speaker> {
        let has_both_pairs = self.mask & BACKS != 0 && self.mask & SIDES != 0;
        let is_square = [FRONTS | BACKS, FRONTS | SIDES].contains(&self.mask);
        (0..SPEAKERS.len()).filter(move |bit| self.mask >> bit & 1 == 1).map(move |bit| match bit {
            0 if is_square => speaker("L", 45.0, 0.0),
            1 if is_square => speaker("R", -45.0, 0.0),
            4 | 9 if is_square => SPEAKERS[4],
            5 | 10 if is_square => SPEAKERS[5],
            // A single surround pair stands between the two, whichever it is called.
            4 | 9 if !has_both_pairs => speaker("Ls", 110.0, 0.0),
            5 | 10 if !has_both_pairs => speaker("Rs", -110.0, 0.0),
            4 | 5 if self.sides_first => SPEAKERS[bit + 5],
            9 | 10 if self.sides_first => SPEAKERS[bit - 5],
            6 if self.has_wides => speaker("Lw", 60.0, 0.0),
            7 if self.has_wides => speaker("Rw", -60.0, 0.0),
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
    fn quad_is_a_square_and_the_top_sides_come_last() {
        assert_eq!(azimuths(Bed::QUAD), [45.0, -45.0, 135.0, -135.0]);
        for (bed, channels) in [(Bed::SURROUND_7_1_2, 10), (Bed::SURROUND_7_1_6, 14)] {
            assert_eq!(bed.channels(), channels);
            assert_eq!(bed.speakers().last().unwrap().angles, Some([-90.0, 30.0]));
        }
        assert!(Bed::from_mask(0xc_063f).is_err());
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
