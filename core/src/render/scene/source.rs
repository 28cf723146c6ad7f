//! What the input channels are, and where.

use std::ops::RangeInclusive;

use super::Body;
use crate::geometry::{Direction, Vector};

pub const MAX_SOURCES: usize = 128;

/// Where a source is in the scene, its gain as a factor, and its body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    pub direction: Direction,
    pub distance_metres: f32,
    pub gain: f32,
    pub body: Body,
}

impl Placement {
    pub const DISTANCES: RangeInclusive<f32> = 0.15..=50.0;

    /// At 1 m, where an HRTF plays unchanged.
    pub fn at(direction: Direction) -> Self {
        Self { direction, distance_metres: 1.0, gain: 1.0, body: Body::default() }
    }

    /// From metres to the front, to the left and up. A point that is too near or too far is taken
    /// as the closest one in its direction that is not.
    pub fn from_coordinates(metres: Vector) -> Self {
        let (nearest, farthest) = Self::DISTANCES.into_inner();
        let direction = Direction::from_vector(metres).unwrap_or(Direction::FRONT);
        Self { distance_metres: metres.norm().clamp(nearest, farthest), ..Self::at(direction) }
    }

    /// The factor for a reflection that leaves the source in a direction of the scene. Its mean
    /// square over all directions is one, so the reverberation needs no factor: all that a body does
    /// to the sound as a whole is in the signal that the source hands to the room.
    pub fn radiation(self, leaving: Direction) -> f32 {
        if self.body.directivity == 0.0 {
            return 1.0;
        }
        // A blend of a sphere and a cardioid, as a talker is in the middle of the spectrum.
        let lobe = 0.33 * self.body.directivity;
        let mean_square = (1.0 - lobe).powi(2) + lobe * lobe / 3.0;
        (1.0 - lobe + lobe * self.faces().dot(leaving)) / mean_square.sqrt()
    }

    /// The direction of the scene in which the source's front points.
    pub fn faces(self) -> Direction {
        self.direction.swung_left(180.0 + self.body.facing_degrees)
    }
}

/// What becomes of one input channel.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Signal {
    #[default]
    Off,
    Point(Placement),
    Lfe(Lfe),
}

/// A channel that goes to both ears alike, through no HRTF.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lfe {
    pub gain: f32,
    pub low_pass_hz: Option<f32>,
}

impl Lfe {
    pub const LOW_PASS_HZ: RangeInclusive<f32> = 80.0..=250.0;
}

impl Signal {
    /// `None` while it is off. What goes straight to the ears has no way to travel.
    #[inline(always)]
    pub(in crate::render) fn placement(self) -> Option<Placement> {
        match self {
            Self::Off => None,
            Self::Point(placement) => Some(placement),
            Self::Lfe(_) => Some(Placement::at(Direction::FRONT)),
        }
    }

    #[inline(always)]
    pub(in crate::render) fn low_pass_hz(self) -> Option<f32> {
        match self {
            Self::Lfe(lfe) => lfe.low_pass_hz,
            _ => None,
        }
    }
}

/// The first inputs as an AmbiX sound field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field {
    pub order: usize,
    pub gain: f32,
    /// It has N3D levels in the place of AmbiX's SN3D.
    pub is_n3d: bool,
}

impl Field {
    pub fn channels(self) -> usize {
        (self.order + 1).pow(2)
    }

    /// The factor that gives one channel the field's gain and SN3D's level.
    pub fn channel_gain(self, acn: usize) -> f32 {
        if self.is_n3d { self.gain * Self::n3d_to_sn3d(acn) } else { self.gain }
    }

    pub fn n3d_to_sn3d(acn: usize) -> f32 {
        ((2 * acn.isqrt() + 1) as f32).sqrt().recip()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct SourceSettings {
    /// One for each input channel.
    pub signals: [Signal; MAX_SOURCES],
    /// Where the first two channels both play while they are the same, if they are one source.
    pub mono_point: Option<Direction>,
    /// The points are the loudspeakers of a bed.
    pub is_bed: bool,
    pub field: Option<Field>,
    pub doppler: bool,
    /// How much of the law applies by which distance sets the level, from 0 to 1. The gains of the
    /// signals must already undo the rest of it, as [`Panning`](crate::render::Panning) has them do.
    pub distance_level: f32,
}

impl Default for SourceSettings {
    fn default() -> Self {
        Self {
            signals: [Signal::Off; MAX_SOURCES],
            mono_point: None,
            is_bed: false,
            field: None,
            doppler: false,
            distance_level: 1.0,
        }
    }
}
