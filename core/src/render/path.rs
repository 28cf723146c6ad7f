use super::{MAX_SOURCES, Placement};
use crate::files::{Column, Row, Table, normalise_name, read_text};
use crate::geometry::{Direction, wrap_degrees};
use crate::{Result, refuse};

const TIME: Column = Column { name: "time", units: &["seconds", "second", "secs", "sec", "s"] };
const AZIMUTH: Column = Column::degrees("azimuth");
const ELEVATION: Column = Column::degrees("elevation");
const DISTANCE: Column =
    Column { name: "distance", units: &["metres", "meters", "metre", "meter", "m"] };
const SOURCE: Column = Column::plain("source");

/// A whole turn in less time than this may be a seam in the angles, such as 360° followed by 0°.
const QUICKEST_TURN_SECONDS: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Point {
    seconds: f64,
    /// As typed, so it may have wound past 360°.
    azimuth: f64,
    elevation: f32,
    distance_metres: Option<f32>,
}

impl Point {
    fn read(row: &Row, last: Option<&Self>) -> Result<Self> {
        let typed_metres = row.optional_number(DISTANCE)?.map(|metres| metres as f32);
        if let Some(metres) = typed_metres.filter(|metres| !Placement::DISTANCES.contains(metres)) {
            let (nearest, farthest) = Placement::DISTANCES.into_inner();
            refuse!("distance is {metres} m, outside {nearest} to {farthest} m");
        }
        let point = Self {
            seconds: row.number_within(TIME, 0.0, 1e6)?,
            azimuth: row.number_within(AZIMUTH, -1e9, 1e9)?,
            elevation: row.number_within(ELEVATION, -90.0, 90.0)? as f32,
            distance_metres: typed_metres.or(last.and_then(|last| last.distance_metres)),
        };
        let Some(last) = last else { return Ok(point) };
        let seconds = point.seconds - last.seconds;
        if seconds < 0.0 {
            refuse!(
                "time goes back from {} to {}; put each source's rows in order",
                last.seconds,
                point.seconds
            );
        }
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

    /// Whether the typed azimuths lie a whole turn or more apart.
    fn winds_to(self, next: Self) -> bool {
        (next.azimuth - self.azimuth).abs() >= 360.0
    }

    /// The direction after a share of the way to the `next` point.
    fn towards(self, next: Self, done: f32) -> Direction {
        let turned_by = |turn: f64, done: f32| {
            let azimuth = (self.azimuth + f64::from(done) * turn) % 360.0;
            Direction::new(
                azimuth as f32,
                self.elevation + done * (next.elevation - self.elevation),
            )
        };
        let typed_turn = next.azimuth - self.azimuth;
        if self.winds_to(next) {
            return turned_by(typed_turn, done);
        }
        let start = turned_by(0.0, 0.0);
        let end = Direction::new((next.azimuth % 360.0) as f32, next.elevation);
        let angle = start.angle_to(end);
        if angle > 179.9 {
            // Between opposite points every way is as short, so the typed angles choose.
            let is_long_way = typed_turn.abs() > 180.0;
            let turn =
                if is_long_way { wrap_degrees(typed_turn as f32).into() } else { typed_turn };
            return turned_by(turn, done);
        }
        let [before, after] = [1.0 - done, done].map(|share| (share * angle.to_radians()).sin());
        Direction::from_vector(start.vector() * before + end.vector() * after)
            .filter(|_| done > 0.0)
            .unwrap_or(start)
    }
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
            track.push(Point::read(row, track.last())?);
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

    /// The direction of a source, counted from 0, and its distance if the path gives one. It moves
    /// steadily along the great circle between two rows, or round the head if their azimuths lie
    /// a whole turn or more apart. It rests before the first row and after the last.
    pub fn at(&self, source: usize, seconds: f64) -> (Direction, Option<f32>) {
        let track = &self.tracks[source];
        let next = track.partition_point(|point| point.seconds <= seconds);
        let (from, to) = (track[next.saturating_sub(1)], track[next.min(track.len() - 1)]);
        let done = if to.seconds > from.seconds {
            ((seconds - from.seconds) / (to.seconds - from.seconds)) as f32
        } else {
            0.0
        };
        let distance = from
            .distance_metres
            .zip(to.distance_metres)
            .map(|(from, to)| from + done * (to - from));
        (from.towards(to, done), distance)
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
            ("time,azimuth,elevation\n0,0,95", "line 2: elevation is 95"),
        ] {
            let message = Path::parse(text).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
