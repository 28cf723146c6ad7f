//! One row of a path.

use crate::files::{Column, Row};
use crate::geometry::Vector;
use crate::render::Placement;
use crate::{Result, refuse};

pub const TIME: Column = Column { name: "time", units: &["seconds", "second", "secs", "sec", "s"] };
pub const AZIMUTH: Column = Column::degrees("azimuth");
pub const ELEVATION: Column = Column::degrees("elevation");
pub const DISTANCE: Column =
    Column { name: "distance", units: &["metres", "meters", "metre", "meter", "m"] };

pub const COORDINATES: [Column; 3] = [
    Column { name: "x", ..DISTANCE },
    Column { name: "y", ..DISTANCE },
    Column { name: "z", ..DISTANCE },
];

const LONGEST_SECONDS: f64 = 1e6;
/// A whole turn in less time than this may be a seam in the angles, such as 360° followed by 0°.
pub const QUICKEST_TURN_SECONDS: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub seconds: f64,
    /// As typed, so it may have wound past 360°.
    pub azimuth: f64,
    pub elevation: f32,
    pub distance_metres: Option<f32>,
    /// Where it is, if it was given so. The angles and the distance then count for nothing.
    pub coordinates: Option<Vector>,
}

impl Point {
    pub fn read(row: &Row, last: Option<&Self>) -> Result<Self> {
        let typed_metres = row.optional_number(DISTANCE)?.map(|metres| metres as f32);
        if let Some(metres) = typed_metres.filter(|metres| !Placement::DISTANCES.contains(metres)) {
            let (nearest, farthest) = Placement::DISTANCES.into_inner();
            refuse!("distance is {metres} m, outside {nearest} to {farthest} m");
        }
        let point = Self {
            seconds: row.number_within(TIME, 0.0, LONGEST_SECONDS)?,
            azimuth: row.number_within(AZIMUTH, -1e9, 1e9)?,
            elevation: row.number_within(ELEVATION, -90.0, 90.0)? as f32,
            distance_metres: typed_metres.or(last.and_then(|last| last.distance_metres)),
            coordinates: None,
        };
        let Some(last) = last else { return Ok(point) };
        let seconds = point.seconds_since(last)?;
        if last.winds_to(point) && seconds > 0.0 && seconds < QUICKEST_TURN_SECONDS {
            refuse!(
                "azimuth goes from {} to {} in {seconds:.3} s, which could be a whole turn or \
                 none; put rows between them for a turn, or write angles less than 360 apart",
                last.azimuth,
                point.azimuth
            );
        }
        Ok(point)
    }

    pub fn read_coordinates(row: &Row, last: Option<&Self>) -> Result<Self> {
        let farthest = f64::from(*Placement::DISTANCES.end());
        let mut metres = Vector::zeros();
        for (metres, column) in metres.iter_mut().zip(COORDINATES) {
            *metres = row.number_within(column, -farthest, farthest)? as f32;
        }
        let point = Self {
            seconds: row.number_within(TIME, 0.0, LONGEST_SECONDS)?,
            azimuth: 0.0,
            elevation: 0.0,
            distance_metres: Some(metres.norm()),
            coordinates: Some(metres),
        };
        last.map(|last| point.seconds_since(last)).transpose()?;
        Ok(point)
    }

    fn seconds_since(self, last: &Self) -> Result<f64> {
        if self.seconds < last.seconds {
            refuse!(
                "time goes back from {} to {}; put each source's rows in order",
                last.seconds,
                self.seconds
            );
        }
        Ok(self.seconds - last.seconds)
    }

    /// Whether the typed azimuths lie a whole turn or more apart.
    pub fn winds_to(self, next: Self) -> bool {
        (next.azimuth - self.azimuth).abs() >= 360.0
    }
}
