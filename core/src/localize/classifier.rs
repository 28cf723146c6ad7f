use serde::{Deserialize, Serialize};

use crate::geometry::Direction;

/// How the sphere is split into classes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Classifier {
    /// A class for each point of the grid.
    #[default]
    FullGrid,
    /// Azimuth and elevation, each by itself.
    VerticalPolar,
    /// The lateral and the polar angle, each by itself.
    InterauralPolar,
}

impl Classifier {
    pub const ALL: [Self; 3] = [Self::FullGrid, Self::VerticalPolar, Self::InterauralPolar];

    pub fn name(self) -> &'static str {
        ["full-grid", "vertical-polar", "interaural-polar"][self as usize]
    }

    pub fn coordinates(self) -> &'static [Coordinate] {
        match self {
            Self::FullGrid => &[Coordinate::GridPoint],
            Self::VerticalPolar => &[Coordinate::Azimuth, Coordinate::Elevation],
            Self::InterauralPolar => &[Coordinate::Lateral, Coordinate::Polar],
        }
    }
}

/// What one set of classes tells apart. A class is named by whole degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Coordinate {
    GridPoint,
    Azimuth,
    Elevation,
    Lateral,
    Polar,
    /// In steps of 5°, for a model that knows nothing else.
    FineLateral,
}

impl Coordinate {
    /// The class of a direction: one angle, or for a grid point its azimuth and elevation.
    pub fn class(self, direction: Direction) -> [i32; 2] {
        // From -170 to 180.
        let round = |angle: f32, step: i32| {
            180 - (180 - step * (angle / step as f32).round() as i32).rem_euclid(360)
        };
        match self {
            Self::GridPoint => {
                // Rings near a pole have fewer points, which would otherwise crowd.
                let elevation = round(direction.elevation(), 10);
                let step = [20, 40, 360]
                    .get(((elevation.abs() - 70) / 10) as usize)
                    .copied()
                    .unwrap_or(10);
                [round(direction.azimuth(), step), elevation]
            }
            Self::Azimuth => [round(direction.azimuth(), 10), 0],
            Self::Elevation => [round(direction.elevation(), 10), 0],
            Self::Lateral => [round(direction.lateral(), 10), 0],
            Self::Polar => [round(direction.polar(), 10), 0],
            Self::FineLateral => [round(direction.lateral(), 5), 0],
        }
    }

    /// The direction that a class of this coordinate names, with a class of its partner if any.
    pub(super) fn direction(self, class: [i32; 2], partner: Option<[i32; 2]>) -> Direction {
        let [first, second] =
            [class[0], partner.map_or(class[1], |partner| partner[0])].map(|angle| angle as f32);
        match self {
            Self::GridPoint | Self::Azimuth | Self::Elevation => Direction::new(first, second),
            Self::Lateral | Self::Polar | Self::FineLateral => {
                Direction::from_interaural(first, second)
            }
        }
    }
}
