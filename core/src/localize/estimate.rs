//! What the localizer says of one window.

use std::sync::Arc;

use super::Verdict;
use crate::geometry::{Direction, Hemisphere, wrap_degrees};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HeardSource {
    /// The same from window to window, for as long as the source can be followed. The first is 1.
    pub track: u32,
    /// In degrees, positive to the left, in the middle of the window.
    pub lateral: f32,
    /// How fast the lateral angle grows, in degrees a second.
    pub speed: f32,
    /// `None` where the place on the cone of confusion is not known.
    pub direction: Option<Direction>,
    /// The half of the cone, which can be known when the direction is not.
    pub hemisphere: Option<Hemisphere>,
    /// The share of the window that clearly points here. It is not a probability.
    pub strength: f32,
}

impl HeardSource {
    pub(super) fn on_cone(lateral: f32, strength: f32) -> Self {
        Self { track: 0, lateral, speed: 0.0, direction: None, hemisphere: None, strength }
    }

    pub(super) fn is_moving(&self) -> bool {
        self.speed != 0.0
    }

    /// Its cone after so many `seconds` of steady circling. Beyond an ear the lateral angle comes back.
    pub(super) fn after(&self, seconds: f32) -> Self {
        let azimuth = wrap_degrees(self.lateral + self.speed * seconds);
        let (lateral, speed) = if azimuth.abs() > 90.0 {
            (180f32.copysign(azimuth) - azimuth, -self.speed)
        } else {
            (azimuth, self.speed)
        };
        Self { speed, ..Self::on_cone(lateral, self.strength) }
    }

    pub(super) fn place_at(&mut self, direction: Direction) {
        self.lateral = direction.lateral();
        self.direction = Some(direction);
        self.hemisphere = Hemisphere::clearly(direction);
    }
}

/// How likely each direction is.
#[derive(Clone, Debug)]
pub struct Map {
    /// Maps from the same part of a localizer share these.
    pub directions: Arc<[Direction]>,
    /// Each direction stands for its whole cone of confusion.
    pub is_lateral: bool,
    /// From 0 to 1 at the best.
    pub shares: Vec<f32>,
}

#[derive(Clone, Debug, Default)]
pub struct Estimate {
    pub verdict: Verdict,
    /// The strongest first.
    pub sources: Vec<HeardSource>,
    pub map: Option<Map>,
    /// The best guess, however unsure and whatever the verdict. It is for scoring, not for showing.
    pub most_likely: Option<Direction>,
}
