use super::{MAX_SOURCES, Placement};
use crate::files::{Column, Table, normalise_name, read_text};
use crate::geometry::{Direction, wrap_degrees};
use crate::{Result, refuse};

const TIME: Column = Column { name: "time", units: &["seconds", "second", "secs", "sec", "s"] };
const AZIMUTH: Column = Column::degrees("azimuth");
const ELEVATION: Column = Column::degrees("elevation");
const DISTANCE: Column =
    Column { name: "distance", units: &["metres", "meters", "metre", "meter", "m"] };
const SOURCE: Column = Column::plain("source");

#[derive(Clone, Copy, Debug, PartialEq)]
struct Point {
    seconds: f64,
    azimuth: f32,
    elevation: f32,
    distance_metres: Option<f32>,
}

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
        let table = Table::new(text, &[TIME, AZIMUTH, ELEVATION], &[DISTANCE, SOURCE])?;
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
            let distance_metres = row
                .optional_number(DISTANCE)?
                .map(|metres| metres as f32)
                .or(track.last().and_then(|last| last.distance_metres));
            if let Some(metres) =
                distance_metres.filter(|metres| !Placement::DISTANCES.contains(metres))
            {
                refuse!(
                    "distance is {metres} m, outside {} to {} m",
                    Placement::DISTANCES.start(),
                    Placement::DISTANCES.end()
                );
            }
            let seconds = row.number_within(TIME, 0.0, 1e6)?;
            if let Some(last) = track.last().filter(|last| last.seconds > seconds) {
                refuse!(
                    "time goes back from {} to {seconds}; put each source's rows in order",
                    last.seconds
                );
            }
            let azimuth = (row.number_within(AZIMUTH, -1e9, 1e9)? % 360.0) as f32;
            track.push(Point {
                seconds,
                azimuth,
                elevation: row.number_within(ELEVATION, -90.0, 90.0)? as f32,
                distance_metres,
            });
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

    /// The direction of a source, counted from 0, and its distance if the path gives one. It moves
    /// steadily along the great circle between two rows, and rests before the first and after
    /// the last.
    pub fn at(&self, source: usize, seconds: f64) -> (Direction, Option<f32>) {
        let track = &self.tracks[source];
        let next = track.partition_point(|point| point.seconds <= seconds);
        let (from, to) = (track[next.saturating_sub(1)], track[next.min(track.len() - 1)]);
        let done = if to.seconds > from.seconds {
            ((seconds - from.seconds) / (to.seconds - from.seconds)) as f32
        } else {
            0.0
        };
        let [start, end] = [from, to].map(|point| Direction::new(point.azimuth, point.elevation));
        let angle = start.angle_to(end);
        let direction = if angle > 179.9 {
            // Between opposite points every way is as short, so the typed angles choose.
            let turn = to.azimuth - from.azimuth;
            let turn = if turn.abs() > 180.0 { wrap_degrees(turn) } else { turn };
            Direction::new(
                from.azimuth + done * turn,
                from.elevation + done * (to.elevation - from.elevation),
            )
        } else {
            let [before, after] =
                [1.0 - done, done].map(|share| (share * angle.to_radians()).sin());
            Direction::from_vector(start.vector() * before + end.vector() * after)
                .filter(|_| done > 0.0)
                .unwrap_or(start)
        };
        let distance = from
            .distance_metres
            .zip(to.distance_metres)
            .map(|(from, to)| from + done * (to - from));
        (direction, distance)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn midway(rows: &str) -> Direction {
        Path::parse(&format!("time,azimuth,elevation\n{rows}")).unwrap().at(0, 1.0).0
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
            ("time,azimuth,elevation\n0,0,95", "line 2: elevation is 95"),
        ] {
            let message = Path::parse(text).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
