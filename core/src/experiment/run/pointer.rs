//! An answer that is being pointed out. No part of it has a default.

use crate::geometry::{Direction, Hemisphere, wrap_degrees};

/// Within this many degrees of an ear's direction, an azimuth is neither in front nor behind.
const SIDEWAYS_DEGREES: f32 = 15.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pointer {
    pub azimuth: Option<f32>,
    pub elevation: Option<f32>,
    /// The half of the side view that the elevation was given in, if that was clear.
    side: Option<Hemisphere>,
}

/// What keeps it from being an answer.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Lack {
    #[error("Where was the sound? Point in both views.")]
    Both,
    #[error("Now point in the top view: which way was it?")]
    Azimuth,
    #[error("Now point in the side view: how high was it?")]
    Elevation,
    #[error("One view says in front, and the other behind. Point again in the one that is wrong.")]
    Agreement,
}

impl Pointer {
    /// To whole degrees, as the mouse points.
    pub(super) fn at(direction: Direction) -> Self {
        let mut pointer = Self::default();
        pointer.set_azimuth(direction.azimuth().round());
        pointer.set_elevation(direction.elevation().round(), None);
        pointer
    }

    pub(super) fn set_azimuth(&mut self, degrees: f32) {
        // Adding zero turns -0 into 0.
        self.azimuth = Some(wrap_degrees(degrees) + 0.0);
    }

    /// Keys can take the pointer all the way round, whichever half the mouse was in.
    pub(super) fn nudge_azimuth(&mut self, degrees: f32) {
        self.set_azimuth(self.azimuth.unwrap_or(0.0) + degrees);
        self.side = None;
    }

    pub(super) fn set_elevation(&mut self, degrees: f32, side: Option<Hemisphere>) {
        self.elevation = Some(degrees.clamp(-90.0, 90.0) + 0.0);
        self.side = side;
    }

    /// Azimuth and elevation.
    pub fn whole(&self) -> Result<[f32; 2], Lack> {
        let angles = match (self.azimuth, self.elevation) {
            (Some(azimuth), Some(elevation)) => [azimuth, elevation],
            (Some(_), None) => return Err(Lack::Elevation),
            (None, Some(_)) => return Err(Lack::Azimuth),
            (None, None) => return Err(Lack::Both),
        };
        let is_sideways = (angles[0].abs() - 90.0).abs() < SIDEWAYS_DEGREES;
        match self.side {
            Some(side) if side != Hemisphere::of(angles) && !is_sideways => Err(Lack::Agreement),
            _ => Ok(angles),
        }
    }
}
