use std::ops::RangeInclusive;

use crate::geometry::{Direction, HeadPose};

pub const MAX_SOURCES: usize = 128;

/// Where a source is in the scene, and its gain as a factor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    pub direction: Direction,
    pub distance_metres: f32,
    pub gain: f32,
}

impl Placement {
    pub const DISTANCES: RangeInclusive<f32> = 0.15..=50.0;

    /// At 1 m, where an HRTF plays unchanged.
    pub fn at(direction: Direction) -> Self {
        Self { direction, distance_metres: 1.0, gain: 1.0 }
    }
}

/// What becomes of one input channel.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Signal {
    #[default]
    Off,
    Point(Placement),
    /// Unfiltered, with a gain for each ear: an LFE channel, or a finished binaural one.
    Direct([f32; 2]),
}

impl Signal {
    /// `None` while it is off. What goes straight to the ears has no way to travel.
    #[inline(always)]
    pub(super) fn placement(self) -> Option<Placement> {
        match self {
            Self::Off => None,
            Self::Point(placement) => Some(placement),
            Self::Direct(_) => Some(Placement::at(Direction::FRONT)),
        }
    }
}

/// The first inputs as an AmbiX sound field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field {
    pub order: usize,
    pub gain: f32,
}

impl Field {
    pub fn channels(self) -> usize {
        (self.order + 1).pow(2)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RoomSettings {
    /// From 0, which is no room at all, to 1.
    pub amount: f32,
    /// The length of the room.
    pub size_metres: f32,
    /// The time that the reverberation takes to fall by 60 dB.
    pub decay_seconds: f32,
}

impl RoomSettings {
    pub const SIZES: RangeInclusive<f32> = 3.0..=20.0;
    pub const DECAYS: RangeInclusive<f32> = 0.2..=5.0;
}

impl Default for RoomSettings {
    fn default() -> Self {
        Self { amount: 0.0, size_metres: 7.0, decay_seconds: 0.5 }
    }
}

/// Everything that can change while a renderer runs. Its values must lie within their ranges.
#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    pub signals: [Signal; MAX_SOURCES],
    pub field: Option<Field>,
    pub head: HeadPose,
    pub room: RoomSettings,
    pub doppler: bool,
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            signals: [Signal::Off; MAX_SOURCES],
            field: None,
            head: HeadPose::default(),
            room: RoomSettings::default(),
            doppler: false,
        }
    }
}

/// A scene that changes within a block.
///
/// A renderer asks for it where a period begins, and where a silent input begins to sound. So
/// automation costs the same wherever its points fall, and a sound still starts in its place.
pub trait Timeline {
    /// The scene at a `frame` of the inputs. Each frame is no earlier than the last one asked for.
    fn scene_at(&mut self, frame: usize) -> &Scene;
}

impl Timeline for &Scene {
    fn scene_at(&mut self, _: usize) -> &Scene {
        self
    }
}
