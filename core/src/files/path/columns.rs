//! The columns of a path, and what an unknown one may have been meant as.

use crate::files::table::OtherColumn;
use crate::files::{Column, Table, normalise_name};
use crate::{Result, refuse};

/// The column of times, in one of its units.
#[derive(Clone, Copy)]
pub struct TimeColumn {
    pub column: Column<'static>,
    pub per_second: f64,
}

const SECONDS: TimeColumn = TimeColumn {
    column: Column { name: "time", units: &["seconds", "second", "secs", "sec", "s"] },
    per_second: 1.0,
};
const MILLISECONDS: TimeColumn = TimeColumn {
    column: Column { name: "time", units: &["milliseconds", "msec", "ms"] },
    per_second: 1000.0,
};
pub const SOURCE: Column = Column::plain("source");
pub const AZIMUTH: Column = Column::degrees("azimuth");
pub const ELEVATION: Column = Column::degrees("elevation");
pub const DISTANCE: Column =
    Column { name: "distance", units: &["metres", "meters", "metre", "meter", "m"] };
/// SOFA's word for the distance.
pub const RADIUS: Column = Column { name: "radius", ..DISTANCE };
pub const X: Column = Column { name: "x", ..DISTANCE };
pub const Y: Column = Column { name: "y", ..DISTANCE };
pub const Z: Column = Column { name: "z", ..DISTANCE };
pub const OCCLUSION: Column = Column::plain("occlusion");
pub const DIRECTIVITY: Column = Column::plain("directivity");
pub const FACING: Column = Column::degrees("facing");
pub const SIZE: Column = Column::degrees("size");
const BODY: [Column; 4] = [OCCLUSION, DIRECTIVITY, FACING, SIZE];

/// The places are angles, or else coordinates.
pub fn find_table(text: &str) -> Result<(Table<'_>, TimeColumn)> {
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
pub fn check_unused(table: &Table, other: &OtherColumn) -> Result<()> {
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

pub fn unused_columns(others: &[OtherColumn]) -> Option<String> {
    let labels: Vec<_> = others.iter().map(label).collect();
    (!labels.is_empty()).then(|| format!("The path plays without its {}.", labels.join(", ")))
}
