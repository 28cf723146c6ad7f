//! The table that says where sources are over time.

mod columns;
mod steps;
#[cfg(test)]
mod tests;

use std::path::Path;

pub use steps::path_beyond_audio;

use self::columns::{
    AZIMUTH, DIRECTIVITY, DISTANCE, ELEVATION, FACING, OCCLUSION, RADIUS, SIZE, SOURCE, TimeColumn,
    X, Y, Z, check_unused, find_table, unused_columns,
};
use self::steps::{check_step, slow_seam};
use super::{Column, Row, Table, read_text};
use crate::geometry::Vector;
use crate::render::{Body, MAX_SOURCES, Placement, SourcePaths, StatedBody, Waypoint};
use crate::{Result, refuse};

const LONGEST_SECONDS: f64 = 1e6;

#[derive(Debug, PartialEq)]
pub struct PathFile {
    pub paths: SourcePaths,
    /// What may not play as it was meant.
    pub notes: Vec<String>,
}

impl PathFile {
    pub fn load(file: &Path) -> Result<Self> {
        read_text(file, 200, Self::parse)
    }

    pub fn parse(text: &str) -> Result<Self> {
        let (table, time) = find_table(text)?;
        let others = table.other_columns();
        others.iter().try_for_each(|other| check_unused(&table, other))?;
        let tracks = read_tracks(&table, time)?;
        let notes = unused_columns(&others).into_iter().chain(slow_seam(&tracks)).collect();
        Ok(Self { paths: SourcePaths { tracks }, notes })
    }
}

fn read_tracks(table: &Table, time: TimeColumn) -> Result<Vec<Vec<Waypoint>>> {
    let read_place = if table.has(AZIMUTH.name) { read_angles } else { read_coordinates };
    let mut tracks: Vec<Vec<Waypoint>> = Vec::new();
    table.read_rows(|row| {
        let source = match table.has(SOURCE.name) {
            true => row.number_within(SOURCE, 1.0, MAX_SOURCES as f64)?,
            false => 1.0,
        };
        if source.fract() != 0.0 {
            refuse!("source is {source}, which is not a whole number");
        }
        tracks.resize(tracks.len().max(source as usize), Vec::new());
        let track = &mut tracks[source as usize - 1];
        let seconds = row.number_within(time.column, 0.0, LONGEST_SECONDS * time.per_second)?
            / time.per_second;
        let mut point = Waypoint { seconds, body: read_body(row)?, ..read_place(table, row)? };
        if let Some(&last) = track.last() {
            point.distance_metres = point.distance_metres.or(last.distance_metres);
            point.body = point.body.or(last.body);
            check_step(last, point)?;
        }
        track.push(point);
        Ok(())
    })?;
    match tracks.iter().position(Vec::is_empty).map(|index| index + 1) {
        _ if tracks.is_empty() => refuse!("it has a header but no rows"),
        Some(gap) => refuse!("it has rows for source {} but none for source {gap}", tracks.len()),
        None => Ok(tracks),
    }
}

fn read_angles(table: &Table, row: &Row) -> Result<Waypoint> {
    let distance = if table.has(RADIUS.name) { RADIUS } else { DISTANCE };
    let distance_metres = row.optional_number(distance)?.map(|metres| metres as f32);
    if let Some(metres) = distance_metres.filter(|metres| !Placement::DISTANCES.contains(metres)) {
        let (nearest, farthest) = Placement::DISTANCES.into_inner();
        refuse!("{} is {metres} m, outside {nearest} to {farthest} m", distance.name);
    }
    let azimuth = row.number_within(AZIMUTH, -1e9, 1e9)?;
    let elevation = number_or_zero(table, row, ELEVATION, 90.0)?;
    Ok(Waypoint { azimuth, elevation, distance_metres, ..Waypoint::default() })
}

fn read_coordinates(table: &Table, row: &Row) -> Result<Waypoint> {
    let farthest = f64::from(*Placement::DISTANCES.end());
    let [x, y, z] = [X, Y, Z].map(|column| number_or_zero(table, row, column, farthest));
    let metres = Vector::new(x?, y?, z?);
    let distance_metres = Some(metres.norm());
    Ok(Waypoint { distance_metres, coordinates: Some(metres), ..Waypoint::default() })
}

fn read_body(row: &Row) -> Result<StatedBody> {
    let read = |column, low: f32, high: f32| -> Result<_> {
        let within = |_| row.number_within(column, low.into(), high.into());
        Ok(row.optional_number(column)?.map(within).transpose()?.map(|number| number as f32))
    };
    Ok(StatedBody {
        occlusion: read(OCCLUSION, 0.0, 1.0)?,
        directivity: read(DIRECTIVITY, 0.0, 1.0)?,
        facing_degrees: read(FACING, -1e6, 1e6)?,
        size_degrees: read(SIZE, 0.0, *Body::SIZES.end())?,
    })
}

/// A path with no column for its height lies level with the ears.
fn number_or_zero(table: &Table, row: &Row, column: Column, most: f64) -> Result<f32> {
    Ok(if table.has(column.name) { row.number_within(column, -most, most)? as f32 } else { 0.0 })
}
