//! Reads one row of results as an answer.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::columns::AngleColumns;
use super::name::as_seen;
use super::packed::{REPLAYS, RESPONSE_DISTANCE, RESPONSE_TIME, TARGET_DISTANCE};
use super::{AngleUnit, Answer, Columns};
use crate::files::Row;
use crate::geometry::{Direction, Hemisphere};
use crate::heads::HeadChoice;
use crate::{Error, Result, refuse};

const COUNTS: RangeInclusive<f64> = 0.0..=u32::MAX as f64;
const METRES: RangeInclusive<f64> = 0.0..=100_000.0;
const RATINGS: RangeInclusive<f64> = -1e6..=1e6;
/// An empty cell, and how R and pandas write one back.
pub(super) const MISSING: [&str; 4] = ["", "NA", "NaN", "nan"];

impl Columns {
    /// `None` for a trial that went by with no answer.
    pub(super) fn answer(&self, row: &Row, scales: &[Arc<str>]) -> Result<Option<Answer>> {
        let text = |name| self.text(row, name);
        let condition = as_seen(text("condition")?);
        if condition.is_empty() && self.get("condition").is_some() {
            refuse!("condition is empty");
        }
        let target = self.direction(row, self.target()?)?;
        let side = self.side(row)?;
        let is_missing = |&column: &_| row.text(column).is_ok_and(|cell| MISSING.contains(&cell));
        let response = match side {
            Some(side) => side.place(target),
            None if self.response()?.columns().iter().all(is_missing) => return Ok(None),
            None => self.direction(row, self.response()?)?,
        };
        let amount =
            |name: &str, range| Ok::<_, Error>(self.number(row, name, range)?.map(|it| it as f32));
        let count = |name| Ok::<_, Error>(self.number(row, name, COUNTS)?.map(|it| it as u32));
        let mut ratings = Vec::new();
        for scale in scales {
            ratings.extend(amount(scale, RATINGS)?.map(|rating| (scale.clone(), rating)));
        }
        Ok(Some(Answer {
            listener: as_seen(text("listener")?),
            trial: count("trial")?,
            condition: HeadChoice::spelling(&condition).to_owned(),
            stimulus: as_seen(text("stimulus")?),
            target,
            response,
            is_side_only: side.is_some(),
            response_seconds: amount(RESPONSE_TIME, COUNTS)?,
            replays: count(REPLAYS)?,
            block: as_seen(text("block")?),
            answered_at: text("answered_at")?.to_owned(),
            target_metres: amount(TARGET_DISTANCE, METRES)?,
            response_metres: amount(RESPONSE_DISTANCE, METRES)?,
            ratings,
            has_moved_head: self.has_moved_head(row)?,
        }))
    }

    fn text<'a>(&self, row: &'a Row, name: &str) -> Result<&'a str> {
        self.get(name).map_or(Ok(""), |column| row.text(column))
    }

    fn number(&self, row: &Row, name: &str, range: RangeInclusive<f64>) -> Result<Option<f64>> {
        match self.get(name) {
            Some(column) if !MISSING.contains(&row.text(column)?) => {
                row.number_within(column, *range.start(), *range.end()).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn side(&self, row: &Row) -> Result<Option<Hemisphere>> {
        let cell = self.text(row, "response_side")?;
        match &*cell.to_lowercase() {
            _ if MISSING.contains(&cell) => Ok(None),
            "front" => Ok(Some(Hemisphere::Front)),
            "back" => Ok(Some(Hemisphere::Back)),
            other => refuse!("response_side is `{other}`; it must be front, back or empty"),
        }
    }

    fn has_moved_head(&self, row: &Row) -> Result<bool> {
        let cell = self.text(row, "head_moved")?;
        match &*cell.to_lowercase() {
            _ if MISSING.contains(&cell) => Ok(false),
            "true" | "yes" | "1" => Ok(true),
            "false" | "no" | "0" => Ok(false),
            _ => refuse!("head_moved is `{cell}`; it must be true, false or empty"),
        }
    }

    /// As azimuth and elevation, in degrees.
    fn direction(&self, row: &Row, angles: AngleColumns) -> Result<[f32; 2]> {
        let degrees = |column, limit: f64| -> Result<f32> {
            if self.unit != Some(AngleUnit::Radians) {
                return Ok(row.number_within(column, -limit, limit)? as f32);
            }
            // A right angle that was rounded to 1.571 is still a right angle.
            let reach = (100.0 * limit.to_radians()).ceil() / 100.0;
            let radians = row.number_within(column, -reach, reach)?;
            Ok(as_meant(radians.to_degrees().clamp(-limit, limit) as f32))
        };
        let leftwards = if self.is_clockwise { -1.0 } else { 1.0 };
        match angles {
            AngleColumns::Spherical { azimuth, elevation } => {
                let azimuth = leftwards * degrees(azimuth, 360.0)?;
                let elevation = elevation.map_or(Ok(0.0), |column| degrees(column, 90.0))?;
                Ok([azimuth, elevation])
            }
            AngleColumns::Interaural { lateral, polar } => {
                let lateral = leftwards * degrees(lateral, 90.0)?;
                let direction = Direction::from_interaural(lateral, degrees(polar, 360.0)?);
                // Finer rounding than this would move no figure, and coarser could move a
                // direction that lies on one of a measure's limits across it.
                let tidy = |angle: f32| (1e4 * angle).round() / 1e4 + 0.0;
                Ok([tidy(direction.azimuth()), tidy(direction.elevation())])
            }
        }
    }
}

/// A round angle is round again after it was written in radians, to four decimals or more. Any other
/// stays as it is, since it may be one half of a direction that is round in other coordinates.
fn as_meant(degrees: f32) -> f32 {
    const ROUNDING_DEGREES: f32 = 0.005;
    let round = (2.0 * degrees).round() / 2.0 + 0.0;
    if (degrees - round).abs() <= ROUNDING_DEGREES { round } else { degrees }
}

/// Adding zero turns -0 into 0.
pub(super) fn hundredths(value: f32) -> f32 {
    (100.0 * value).round() / 100.0 + 0.0
}
