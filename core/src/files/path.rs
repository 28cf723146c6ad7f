//! The table that says where sources are over time.

use std::path::Path;

use super::table::OtherColumn;
use super::{Column, Row, Table, normalise_name, read_text};
use crate::geometry::Vector;
use crate::render::{Body, MAX_SOURCES, Placement, SourcePaths, StatedBody, Waypoint};
use crate::{Result, refuse};

/// The column of times, in one of its units.
#[derive(Clone, Copy)]
struct TimeColumn {
    column: Column<'static>,
    per_second: f64,
}

const SECONDS: TimeColumn = TimeColumn {
    column: Column { name: "time", units: &["seconds", "second", "secs", "sec", "s"] },
    per_second: 1.0,
};
const MILLISECONDS: TimeColumn = TimeColumn {
    column: Column { name: "time", units: &["milliseconds", "msec", "ms"] },
    per_second: 1000.0,
};
const SOURCE: Column = Column::plain("source");
const AZIMUTH: Column = Column::degrees("azimuth");
const ELEVATION: Column = Column::degrees("elevation");
const DISTANCE: Column =
    Column { name: "distance", units: &["metres", "meters", "metre", "meter", "m"] };
/// SOFA's word for the distance.
const RADIUS: Column = Column { name: "radius", ..DISTANCE };
const X: Column = Column { name: "x", ..DISTANCE };
const Y: Column = Column { name: "y", ..DISTANCE };
const Z: Column = Column { name: "z", ..DISTANCE };
const OCCLUSION: Column = Column::plain("occlusion");
const DIRECTIVITY: Column = Column::plain("directivity");
const FACING: Column = Column::degrees("facing");
const SIZE: Column = Column::degrees("size");
const BODY: [Column; 4] = [OCCLUSION, DIRECTIVITY, FACING, SIZE];

const LONGEST_SECONDS: f64 = 1e6;
/// A whole turn in less time than this may be a seam in the angles, such as 360° followed by 0°.
const QUICKEST_TURN_SECONDS: f64 = 0.5;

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

/// The places are angles, or else coordinates.
fn find_table(text: &str) -> Result<(Table<'_>, TimeColumn)> {
    let with = |places: &[Column], others: &[Column]| -> Result<_> {
        let others = [others, &[ELEVATION, DISTANCE, RADIUS, SOURCE, Z], &BODY].concat();
        let timed_by = |time: TimeColumn| -> Result<_> {
            Ok((Table::new(text, &[&[time.column], places].concat(), &others)?, time))
        };
        timed_by(SECONDS).or_else(|error| timed_by(MILLISECONDS).map_err(|_| error))
    };
    let (table, time) = match with(&[AZIMUTH], &[X, Y]) {
        Err(_) if Table::new(text, &[X], &[]).is_ok() => with(&[X, Y], &[AZIMUTH])?,
        angles => angles?,
    };
    let first_of =
        |columns: &[Column<'static>]| columns.iter().map(|it| it.name).find(|name| table.has(name));
    let polar = first_of(&[AZIMUTH, ELEVATION, DISTANCE, RADIUS]);
    if let (Some(polar), Some(axis)) = (polar, first_of(&[X, Y, Z])) {
        refuse!(
            "it has both {polar} and {axis}; keep azimuth, elevation and distance, or x, y and z"
        );
    }
    if table.has(DISTANCE.name) && table.has(RADIUS.name) {
        refuse!("it has both distance and radius, which mean the same; keep one");
    }
    Ok((table, time))
}

/// Refuses an unknown column that may have been meant as one that the path lacks.
fn check_unused(table: &Table, other: &OtherColumn) -> Result<()> {
    let heading = normalise_name(&other.heading);
    let resembles =
        |name: &str| heading.starts_with(&name[..4]) || strsim::jaro(&heading, name) > 0.85;
    let first_word = heading.split('_').next().unwrap_or_default();
    let means_distance = resembles(DISTANCE.name)
        || resembles(RADIUS.name)
        || ["r", "d", "rho", "range"].contains(&first_word);
    let holds_numbers =
        other.first_value.trim_start_matches(['+', '-', '−', '.']).starts_with(char::is_numeric);
    let has_angles = table.has(AZIMUTH.name);
    let height = if has_angles { ELEVATION } else { Z };
    let of_body = BODY.into_iter().find(|it| resembles(it.name) && !table.has(it.name));
    let meant =
        if has_angles && means_distance && !table.has(DISTANCE.name) && !table.has(RADIUS.name) {
            DISTANCE
        } else if resembles(SOURCE.name) && !table.has(SOURCE.name) {
            SOURCE
        } else if let Some(column) = of_body.filter(|_| holds_numbers) {
            column
        } else if holds_numbers && !table.has(height.name) {
            // Height has too many names to list.
            height
        } else {
            return Ok(());
        };
    let unit = meant.units.first().map(|unit| format!(", in {unit}")).unwrap_or_default();
    refuse!("{} is unknown; did you mean `{}`{unit}? If not, remove it", label(other), meant.name)
}

fn label(column: &OtherColumn) -> String {
    match &*column.heading {
        "" => format!("column {}", column.number),
        heading => format!("column `{heading:.40}`"),
    }
}

fn unused_columns(others: &[OtherColumn]) -> Option<String> {
    let labels: Vec<_> = others.iter().map(label).collect();
    (!labels.is_empty()).then(|| format!("The path plays without its {}.", labels.join(", ")))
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

/// A step in an angle that goes all the way round, as it was typed.
struct Turn {
    name: &'static str,
    from: f64,
    to: f64,
}

impl Turn {
    fn degrees(&self) -> f64 {
        (self.to - self.from).abs()
    }
}

fn turns(from: Waypoint, to: Waypoint) -> impl Iterator<Item = Turn> {
    let azimuth = Turn { name: AZIMUTH.name, from: from.azimuth, to: to.azimuth };
    let facings = from.body.facing_degrees.zip(to.body.facing_degrees);
    let facing =
        facings.map(|(from, to)| Turn { name: FACING.name, from: from.into(), to: to.into() });
    std::iter::once(azimuth).chain(facing)
}

fn check_step(from: Waypoint, to: Waypoint) -> Result<()> {
    let seconds = to.seconds - from.seconds;
    if seconds < 0.0 {
        let (from, to) = (from.seconds, to.seconds);
        refuse!("time goes back from {from} to {to}; put each source's rows in order");
    }
    let whole_turn = turns(from, to).find(|turn| turn.degrees() >= 360.0);
    if let Some(Turn { name, from, to }) = whole_turn
        && seconds > 0.0
        && seconds < QUICKEST_TURN_SECONDS
    {
        refuse!(
            "{name} goes from {from} to {to} in {seconds:.3} s, which could be a whole turn or \
             none; put rows between them for a turn, or write angles less than 360 apart"
        );
    }
    Ok(())
}

/// Points out a step such as 0° to 359° that is slow enough to have been meant the long way.
fn slow_seam(tracks: &[Vec<Waypoint>]) -> Option<String> {
    let mut steps = tracks.iter().flat_map(|track| track.array_windows());
    steps.find_map(|&[from, to]| {
        let start = from.seconds;
        let is_slow = to.seconds - start >= QUICKEST_TURN_SECONDS;
        let is_doubtful = |turn: &Turn| is_slow && turn.degrees() > 180.0 && turn.degrees() < 360.0;
        let Turn { name, from, to } = turns(from, to).find(is_doubtful)?;
        let [from, to] = [from as f32, to as f32];
        Some(format!(
            "From {start} s the {name} goes from {from}° to {to}° the short way. Rows between them \
             make it go the long way."
        ))
    })
}

/// Points out a source that moves only after `audio_seconds`, or mostly so. Its times are then often
/// milliseconds, samples or the time of day.
pub fn path_beyond_audio(paths: &SourcePaths, audio_seconds: f64) -> Option<String> {
    paths.tracks.iter().zip(1..).find_map(|(track, source)| {
        let is_move =
            |&&[from, to]: &&[Waypoint; 2]| Waypoint { seconds: to.seconds, ..from } != to;
        let mut moves = track.array_windows().filter(is_move);
        let [start, first_end] = moves.next().unwrap_or(&[track[0]; 2]).map(|it| it.seconds);
        let end = moves.next_back().map_or(first_end, |[_, to]| to.seconds);
        (start >= audio_seconds || end > 2.0 * audio_seconds).then(|| {
            format!(
                "The path of source {source} runs from {start} to {end} s, but the audio ends at \
                 {audio_seconds:.1} s. A path's time counts seconds from the start of the audio."
            )
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Direction;
    use crate::render::PathWalker;

    fn midway(rows: &str) -> Direction {
        let path = PathFile::parse(&format!("time,azimuth,elevation\n{rows}")).unwrap();
        PathWalker::new(path.paths).at(0, 1.0).0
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
        let clean = PathFile::parse("time,x,y,z\n0,3,20,0\n4,3,-12.5,0").unwrap();
        let saved =
            PathFile::parse("By x, not azimuth;;;\nZ (m);Time;Y [m];X\n0;0;20;3\n;;;\n0;4;-12,5;3");
        assert_eq!(saved.as_ref(), Ok(&clean));
        let (direction, metres) = PathWalker::new(clean.paths).at(0, 4.0 * 16.0 / 32.5);
        assert!(direction.angle_to(Direction::new(53.13, 0.0)) < 0.01);
        assert!((metres.unwrap() - 5.0).abs() < 1e-4);
    }

    #[test]
    fn a_body_changes_steadily_between_rows_and_its_facing_goes_the_short_way() {
        let clean = "time,azimuth,occlusion,facing,size\n0,0,,170,10\n2,0,0.5,-150,\n6,0,,570,90";
        let saved =
            "Time;Size (°);AZIMUTH;Facing [deg];Occlusion\n0;10;0;170;\n2;;0;-150;0,5\n6;90;0;570;";
        assert_eq!(PathFile::parse(saved), PathFile::parse(clean));
        let mut walker = PathWalker::new(PathFile::parse(clean).unwrap().paths);
        let body = Body { directivity: 0.7, ..Body::default() };
        let usual = Placement { body, ..Placement::at(Direction::FRONT) };
        for (seconds, occlusion, facing_degrees, size_degrees) in
            [(1.0, 0.25, 190.0, 10.0), (3.0, 0.5, 30.0, 30.0)]
        {
            let wanted = Body { occlusion, facing_degrees, size_degrees, ..body };
            assert_eq!(walker.placement(0, seconds, usual).body, wanted);
        }
    }

    #[test]
    fn a_doubtful_body_is_refused_with_its_cause() {
        for (text, cause) in [
            ("time,azimuth,elevation,oclusion\n0,0,0,1", "did you mean `occlusion`"),
            ("time,azimuth,size (m)\n0,0,2", "did you mean `size`, in degrees"),
            ("time,azimuth,directivity\n0,0,50", "line 2: directivity is 50"),
            ("time,azimuth,facing\n0,0,360\n0.01,0,0", "facing goes from 360 to 0"),
        ] {
            let message = PathFile::parse(text).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }

    #[test]
    fn a_slow_step_across_the_seam_is_pointed_out() {
        let notes =
            |rows| PathFile::parse(&format!("time,azimuth,elevation\n{rows}")).unwrap().notes;
        assert!(notes("0,0,0\n3,359,0")[0].contains("from 0° to 359° the short way"));
        assert!(notes("0,359,0\n0.01,0,0\n3,360,0").is_empty());
    }

    #[test]
    fn a_spreadsheet_s_path_reads_like_a_clean_one() {
        let clean = PathFile::parse("time,azimuth,elevation,distance\n0,10.5,0,1\n1.5,-20,5,2.5");
        let saved = PathFile::parse(
            "Fly-by;;;;\n\nElevation (°);Time (s);AZIMUTH;Distance [m];Notes\n0;0;10,5;1;start\n;;;;\n5;1,5;-20;2,5;",
        );
        assert_eq!(saved.unwrap().paths, clean.unwrap().paths);
    }

    #[test]
    fn other_words_and_units_read_like_a_clean_path() {
        let clean =
            PathFile::parse("time,azimuth,elevation,distance\n0,0,0,1\n2.5,90,0,5").unwrap();
        for text in [
            "time,azimuth,radius\n0,0,1\n2.5,90,5",
            "Time (ms);azimuth;distance\n0;0;1\n2500 ms;90;5",
        ] {
            assert_eq!(PathFile::parse(text).as_ref(), Ok(&clean), "{text}");
        }
        assert_eq!(
            PathFile::parse("time,x,y\n0,1,2").unwrap(),
            PathFile::parse("time,x,y,z\n0,1,2,0").unwrap()
        );
    }

    #[test]
    fn every_column_that_is_not_played_is_named() {
        let file = PathFile::parse(",time,azimuth,elevation,gain,\n0,0,0,0,-6,").unwrap();
        assert_eq!(file.notes, ["The path plays without its column 1, column `gain`."]);
    }

    #[test]
    fn a_path_beyond_the_audio_is_pointed_out() {
        let note = |rows| {
            let file = PathFile::parse(&format!("source,time,azimuth\n1,0,0\n{rows}")).unwrap();
            path_beyond_audio(&file.paths, 6.0)
        };
        for (rows, span) in [
            ("1,2000,90\n1,4000,180", "source 1 runs from 0 to 4000 s"),
            ("1,7,0\n1,8,90", "from 7 to 8 s"),
            ("2,3600,0\n2,3602,90", "source 2 runs from 3600 to 3602 s"),
            ("2,3600,0", "from 3600 to 3600 s"),
        ] {
            assert!(note(rows).unwrap().contains(span), "{rows}");
        }
        assert_eq!(["", "1,8,90", "1,2,90\n1,900,90"].map(note), [None, None, None]);
    }

    #[test]
    fn a_doubtful_path_is_refused_with_its_cause() {
        for (text, cause) in [
            ("time,azimuth,elevation,distnace\n0,0,0,2", "did you mean `distance`"),
            ("time,azimuth,elevation,distance (cm)\n0,0,0,20", "`distance`, in metres"),
            ("time,azimuth,elevation\n2,0,0\n1,0,0", "line 3: time goes back"),
            ("time,azimuth,elevation,source\n0,0,0,2", "none for source 1"),
            ("time,azimuth,elevation\n0,360,0\n0.01,0,0", "a whole turn or none"),
            ("time,azimuth,elevation,r (m)\n0,0,0,2", "did you mean `distance`"),
            ("time,azimuth,distance,radius\n0,0,2,3", "both distance and radius"),
            ("time,azimuth,pitch\n0,0,\n1,0,-20°", "`pitch` is unknown; did you mean `elevation`"),
            ("time,azimuth,\n0,0,20", "column 3 is unknown"),
            ("time,azimuth,elevation (rad)\n0,0,1", "`elevation`, in degrees"),
            ("time,azimuth,elevation\n0,0,", "elevation is empty"),
            ("time (min),azimuth\n0,0", "time in seconds in place of `time (min)`"),
            ("time,azimuth,elevation,x,y,z\n0,0,0,3,0,0", "both azimuth and x"),
            ("time,x,y,height\n0,1,1,2", "did you mean `z`"),
            ("time,x,z\n0,1,1", "no column named y"),
            ("time,x,y,z\n0,1,51,0", "line 2: y is 51"),
            ("time,x,y,z,distance\n0,1,1,0,3", "both distance and x"),
            ("time,x,y,z\n2,1,1,0\n1,1,1,0", "line 3: time goes back"),
            ("time,azimuth,elevation\n0,0,95", "line 2: elevation is 95"),
        ] {
            let message = PathFile::parse(text).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
