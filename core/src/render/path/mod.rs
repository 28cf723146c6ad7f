mod leg;
mod point;

use std::sync::Arc;

use self::leg::Leg;
use self::point::{AZIMUTH, COORDINATES, DISTANCE, ELEVATION, Point, QUICKEST_TURN_SECONDS, TIME};
use super::MAX_SOURCES;
use crate::files::{Column, Table, normalise_name, read_text};
use crate::geometry::Direction;
use crate::{Result, refuse};

const SOURCE: Column = Column::plain("source");

/// Where sources are over time, from a CSV file.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// For each source, in the order of time.
    tracks: Vec<Vec<Point>>,
}

impl Path {
    pub fn load(file: &std::path::Path) -> Result<Self> {
        read_text(file, 200, Self::parse)
    }

    pub fn parse(text: &str) -> Result<Self> {
        let table = find_table(text)?;
        let has_angles = table.has(AZIMUTH.name) && table.has(ELEVATION.name);
        let read = if has_angles { Point::read } else { Point::read_coordinates };
        // Other columns are the user's notes, unless they were meant to be one of ours.
        for heading in table.other_headings().map(normalise_name) {
            let is_meant = |name: &&str| {
                heading.starts_with(&name[..4]) || strsim::jaro(&heading, name) > 0.85
            };
            if let Some(meant) = [DISTANCE.name, SOURCE.name]
                .into_iter()
                .find(|name| !table.has(name) && is_meant(name))
            {
                let unit = if meant == DISTANCE.name { ", in metres" } else { "" };
                refuse!("unknown column `{heading}`; did you mean `{meant}`{unit}?");
            }
        }
        let mut tracks: Vec<Vec<Point>> = Vec::new();
        table.read_rows(|row| {
            let source = if table.has(SOURCE.name) {
                row.number_within(SOURCE, 1.0, MAX_SOURCES as f64)?
            } else {
                1.0
            };
            if source.fract() != 0.0 {
                refuse!("source is {source}, which is not a whole number");
            }
            tracks.resize(tracks.len().max(source as usize), Vec::new());
            let track = &mut tracks[source as usize - 1];
            track.push(read(row, track.last())?);
            Ok(())
        })?;
        match tracks.iter().position(Vec::is_empty) {
            _ if tracks.is_empty() => refuse!("it has a header but no rows"),
            Some(missing) => refuse!(
                "it has rows for source {} but none for source {}",
                tracks.len(),
                missing + 1
            ),
            None => Ok(Self { tracks }),
        }
    }

    pub fn sources(&self) -> usize {
        self.tracks.len()
    }

    pub fn has_every_distance(&self) -> bool {
        self.tracks.iter().flatten().all(|point| point.distance_metres.is_some())
    }

    /// Points out a step such as 0° to 359° that is slow enough to have been meant the long way.
    pub fn note(&self) -> Option<String> {
        let mut steps = self.tracks.iter().flat_map(|track| track.array_windows());
        let [from, to] = steps.find(|&&[from, to]| {
            let is_slow = to.seconds - from.seconds >= QUICKEST_TURN_SECONDS;
            is_slow && !from.winds_to(to) && (to.azimuth - from.azimuth).abs() > 180.0
        })?;
        Some(format!(
            "From {} s the path goes from {}° to {}° the short way. Rows between them make it go \
             the long way.",
            from.seconds, from.azimuth, to.azimuth
        ))
    }
}

/// The columns are angles, or else coordinates.
fn find_table(text: &str) -> Result<Table<'_>> {
    let [x, y, z] = COORDINATES;
    let without_angles = match Table::new(text, &[TIME, AZIMUTH, ELEVATION], &[DISTANCE, SOURCE]) {
        Ok(table) => return Ok(table),
        Err(error) => error,
    };
    if Table::new(text, &[x], &[]).is_err() {
        return Err(without_angles);
    }
    let others = [AZIMUTH, ELEVATION, DISTANCE];
    let table = Table::new(text, &[TIME, x, y, z], &[others[0], others[1], others[2], SOURCE])?;
    if let Some(other) = others.iter().find(|column| table.has(column.name)) {
        refuse!("it has x, y and z, which leave nothing for the column {} to say", other.name);
    }
    Ok(table)
}

/// Follows a path forwards in time.
pub struct PathWalker {
    pub path: Arc<Path>,
    /// For each source: how many of its rows have passed, and the leg after those.
    places: Vec<(usize, Leg)>,
}

impl PathWalker {
    pub fn new(path: impl Into<Arc<Path>>) -> Self {
        let path = path.into();
        let places = path.tracks.iter().map(|track| (0, Leg::new(track[0], track[0]))).collect();
        Self { path, places }
    }

    /// The direction of a source, counted from 0, and its distance if the path gives one. It moves
    /// steadily along the great circle between two rows, or round the head if their azimuths lie
    /// a whole turn or more apart, or in a straight line if they hold coordinates. It rests
    /// before the first row and after the last.
    pub fn at(&mut self, source: usize, seconds: f64) -> (Direction, Option<f32>) {
        let track = &self.path.tracks[source];
        let (passed, leg) = &mut self.places[source];
        let newly_passed = track[*passed..].iter().take_while(|row| row.seconds <= seconds).count();
        if newly_passed > 0 {
            *passed += newly_passed;
            *leg = Leg::new(track[*passed - 1], track[(*passed).min(track.len() - 1)]);
        }
        leg.at(seconds)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn midway(rows: &str) -> Direction {
        let path = Path::parse(&format!("time,azimuth,elevation\n{rows}")).unwrap();
        PathWalker::new(path).at(0, 1.0).0
    }

    #[test]
    fn a_source_goes_the_short_way() {
        assert!(midway("0,170,0\n2,-170,0").angle_to(Direction::new(180.0, 0.0)) < 0.01);
        assert!(midway("0,0,80\n2,180,80").angle_to(Direction::UP) < 0.01);
        assert!(midway("0,0,0\n4,120,0").angle_to(Direction::new(30.0, 0.0)) < 0.01);
        assert!(midway("0,0,0\n2,-180,0").angle_to(Direction::new(-90.0, 0.0)) < 0.01);
        assert!(midway("0,0,0\n1,0,0\n1,90,0").angle_to(Direction::LEFT) < 0.01);
    }

    #[test]
    fn azimuths_a_whole_turn_apart_make_an_orbit() {
        for (rows, azimuth, elevation) in [
            ("0,0,0\n4,360,0", 90.0, 0.0),
            ("0,180,20\n4,-180,20", 90.0, 20.0),
            ("0,0,0\n8,-720,80", -90.0, 10.0),
            ("0,0,0\n5,450,0", 90.0, 0.0),
            ("0,360,0\n0,0,0\n2,20,0", 10.0, 0.0),
        ] {
            assert!(midway(rows).angle_to(Direction::new(azimuth, elevation)) < 0.01, "{rows}");
        }
    }

    #[test]
    fn between_coordinates_a_source_flies_straight() {
        let clean = Path::parse("time,x,y,z\n0,3,20,0\n4,3,-12.5,0").unwrap();
        let saved = Path::parse("Fly-by;;;\nZ (m);Time;Y [m];X\n0;0;20;3\n;;;\n0;4;-12,5;3");
        assert_eq!(saved.as_ref(), Ok(&clean));
        let (direction, metres) = PathWalker::new(clean).at(0, 4.0 * 16.0 / 32.5);
        assert!(direction.angle_to(Direction::new(53.13, 0.0)) < 0.01);
        assert!((metres.unwrap() - 5.0).abs() < 1e-4);
    }

    #[test]
    fn a_slow_step_across_the_seam_is_pointed_out() {
        let note = |rows| Path::parse(&format!("time,azimuth,elevation\n{rows}")).unwrap().note();
        assert!(note("0,0,0\n3,359,0").unwrap().contains("from 0° to 359° the short way"));
        assert_eq!(note("0,359,0\n0.01,0,0\n3,360,0"), None);
    }

    #[test]
    fn a_spreadsheet_s_path_reads_like_a_clean_one() {
        let clean = Path::parse("time,azimuth,elevation,distance\n0,10.5,0,1\n1.5,-20,5,2.5");
        let saved = Path::parse(
            "Fly-by;;;;\n\nElevation (°);Time (s);AZIMUTH;Distance [m];Notes\n0;0;10,5;1;start\n;;;;\n5;1,5;-20;2,5;",
        );
        assert!(clean.is_ok() && clean == saved, "{saved:?}");
    }

    #[test]
    fn a_doubtful_path_is_refused_with_its_cause() {
        for (text, cause) in [
            ("time,azimuth,elevation,distnace\n0,0,0,2", "did you mean `distance`"),
            ("time,azimuth,elevation,distance (cm)\n0,0,0,20", "distance_cm"),
            ("time,azimuth,elevation\n2,0,0\n1,0,0", "line 3: time goes back"),
            ("time,azimuth,elevation,source\n0,0,0,2", "none for source 1"),
            ("time,azimuth,elevation\n0,360,0\n0.01,0,0", "a whole turn or none"),
            ("time,x,y\n0,1,1", "no column named z"),
            ("time,x,y,z\n0,1,51,0", "line 2: y is 51"),
            ("time,x,y,z,distance\n0,1,1,0,3", "nothing for the column distance"),
            ("time,x,y,z\n2,1,1,0\n1,1,1,0", "line 3: time goes back"),
            ("time,azimuth,elevation\n0,0,95", "line 2: elevation is 95"),
        ] {
            let message = Path::parse(text).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
