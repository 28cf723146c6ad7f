//! Which column of a results file holds what: Earprint's own names, or another lab's.

use super::packed::{REPLAYS, RESPONSE_DISTANCE, RESPONSE_TIME, TARGET_DISTANCE, is_rating};
use crate::files::{Column, normalise_name, unknown_name};
use crate::{Result, refuse};

/// A pair of columns that give a direction.
#[derive(Clone, Copy)]
pub(super) enum AngleColumns<'a> {
    /// With no elevation, the direction is at ear level.
    Spherical {
        azimuth: Column<'a>,
        elevation: Option<Column<'a>>,
    },
    Interaural {
        lateral: Column<'a>,
        polar: Column<'a>,
    },
}

impl<'a> AngleColumns<'a> {
    pub fn columns(self) -> Vec<Column<'a>> {
        match self {
            Self::Spherical { azimuth, elevation } => {
                [azimuth].into_iter().chain(elevation).collect()
            }
            Self::Interaural { lateral, polar } => vec![lateral, polar],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AngleUnit {
    Degrees,
    Radians,
}

/// How to read a results file. The default reads Earprint's.
#[derive(Clone, Default)]
pub struct Columns {
    /// A column's own name, with the file's heading for it, or `None` if it has none.
    named: Vec<(String, Option<String>)>,
    /// `None` means degrees, unless the numbers look like radians.
    pub unit: Option<AngleUnit>,
    /// The file's azimuths or lateral angles are positive to the right.
    pub is_clockwise: bool,
}

impl Columns {
    /// A file has the condition, and each direction in one of its two forms.
    const NEEDED: [&str; 9] = [
        "condition",
        "target_azimuth",
        "target_elevation",
        "response_azimuth",
        "response_elevation",
        "target_lateral",
        "target_polar",
        "response_lateral",
        "response_polar",
    ];
    pub(super) const OPTIONAL: [&str; 11] = [
        "listener",
        "trial",
        "stimulus",
        "response_side",
        RESPONSE_TIME,
        REPLAYS,
        "block",
        "answered_at",
        TARGET_DISTANCE,
        RESPONSE_DISTANCE,
        "head_moved",
    ];

    /// Takes `NAME=HEADING`, where the heading `none` says that the file has no such column.
    pub fn name(&mut self, assignment: &str) -> Result<()> {
        let Some((name, heading)) = assignment.split_once('=') else {
            refuse!("`{assignment}` must be NAME=HEADING, such as listener=subject");
        };
        let name = normalise_name(name);
        let known = || Self::NEEDED.into_iter().chain(Self::OPTIONAL);
        if !known().any(|known| known == name) && !is_rating(&name) {
            return Err(unknown_name("column", &name, known()));
        }
        if self.is_named(&name) {
            refuse!("the column {name} is named twice");
        }
        let heading = normalise_name(heading);
        let may_be_absent =
            is_rating(&name) || (!name.ends_with("azimuth") && !is_interaural(&name));
        if heading.is_empty() || (heading == "none" && !may_be_absent) {
            refuse!("{name} needs the heading of a column");
        }
        if let Some(other) = self.name_of(&heading) {
            refuse!("{other} and {name} cannot both be the column {heading}");
        }
        self.named.push((name, (heading != "none").then_some(heading)));
        Ok(())
    }

    pub(super) fn is_named(&self, name: &str) -> bool {
        self.named.iter().any(|(known, _)| known == name)
    }

    /// The name that has been given to a file's `heading`.
    fn name_of(&self, heading: &str) -> Option<&str> {
        let (name, _) = self.named.iter().find(|(_, taken)| taken.as_deref() == Some(heading))?;
        Some(name)
    }

    /// The scales that were named, whether or not they have a column.
    pub(super) fn named_scales(&self) -> impl Iterator<Item = &str> {
        self.named.iter().map(|(name, _)| name.as_str()).filter(|name| is_rating(name))
    }

    /// The name of the scale that a heading stands for by itself, such as `Rating (colouration)`.
    pub(super) fn scale_of(&self, heading: &str) -> Option<String> {
        let name = normalise_name(heading);
        let is_free = !self.is_named(&name) && self.name_of(&name).is_none();
        (is_free && is_rating(&name)).then_some(name)
    }

    /// The column that holds `name`; `None` if the file has none.
    pub(super) fn get<'a>(&'a self, name: &'a str) -> Option<Column<'a>> {
        let heading = match self.named.iter().find(|(known, _)| known == name) {
            Some((_, heading)) => heading.as_deref()?,
            // Another lab's `block` may hold its conditions, and is then no block.
            None if self.name_of(name).is_some() => return None,
            None => name,
        };
        let is_angle = name.ends_with("azimuth") || name.ends_with("elevation");
        Some(match name {
            RESPONSE_TIME => Column { name: heading, units: &["seconds", "sec", "s"] },
            TARGET_DISTANCE | RESPONSE_DISTANCE => {
                Column { name: heading, units: &["metres", "meters", "m"] }
            }
            _ if is_rating(name) => Column::plain(heading),
            _ if !is_angle && !is_interaural(name) => Column::plain(heading),
            _ if self.unit == Some(AngleUnit::Radians) => {
                Column { name: heading, units: &["radians", "rad"] }
            }
            _ => Column::degrees(heading),
        })
    }

    pub(super) fn target(&self) -> Result<AngleColumns<'_>> {
        self.angles(["target_azimuth", "target_elevation"], ["target_lateral", "target_polar"])
    }

    pub(super) fn response(&self) -> Result<AngleColumns<'_>> {
        let spherical = ["response_azimuth", "response_elevation"];
        self.angles(spherical, ["response_lateral", "response_polar"])
    }

    fn angles(
        &self,
        [azimuth, elevation]: [&'static str; 2],
        [lateral, polar]: [&'static str; 2],
    ) -> Result<AngleColumns<'_>> {
        let needed = |name| match self.get(name) {
            Some(column) => Ok(column),
            None => refuse!("the heading {name} is given to another column; name its own too"),
        };
        if !self.is_named(lateral) && !self.is_named(polar) {
            let elevation = self.get(elevation);
            return Ok(AngleColumns::Spherical { azimuth: needed(azimuth)?, elevation });
        }
        if self.is_named(azimuth) || self.is_named(elevation) {
            refuse!("name either {azimuth} and {elevation}, or {lateral} and {polar}");
        }
        Ok(AngleColumns::Interaural { lateral: needed(lateral)?, polar: needed(polar)? })
    }
}

fn is_interaural(name: &str) -> bool {
    name.ends_with("lateral") || name.ends_with("polar")
}
