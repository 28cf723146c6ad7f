use std::ops::RangeInclusive;
use std::path::Path;

use serde::{Deserialize, Serialize};
use toml::Value;

use super::Condition;
use crate::files::{
    normalise_name, parse_number, parse_settings_with, read_text, unknown_name, write_atomically,
};
use crate::{Error, Result, refuse};

const VERSION: u32 = 1;
const KEYS: [&str; 10] = [
    "version",
    "conditions",
    "directions",
    "count",
    "repetitions",
    "distance",
    "stimulus",
    "level_roving",
    "interval",
    "seed",
];

#[derive(Clone, Debug, PartialEq)]
pub enum Directions {
    /// Evenly round the horizon, starting in front.
    Ring,
    /// Evenly from 30° below the front, over the head, to 30° below the back.
    Median,
    /// Evenly over the whole sphere.
    Sphere,
    /// Azimuths and elevations.
    List(Vec<[f32; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stimulus {
    Bursts,
    Track,
}

/// What a test presents. The default is the quick preset.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Plan {
    pub conditions: Vec<Condition>,
    pub directions: Directions,
    /// How many directions, unless they are listed.
    pub count: u32,
    pub repetitions: u32,
    pub distance_metres: f32,
    pub stimulus: Stimulus,
    /// Each trial's level is drawn from within this many dB of the nominal one.
    pub roving_db: f32,
    /// From one trial to the next in the exported automation.
    pub interval_seconds: f32,
    pub seed: u32,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            conditions: vec![Condition::Personal, Condition::PublishedSwm, Condition::Kemar],
            directions: Directions::Sphere,
            count: 24,
            repetitions: 1,
            distance_metres: 1.2,
            stimulus: Stimulus::Bursts,
            roving_db: 3.0,
            interval_seconds: 6.0,
            seed: 1,
        }
    }
}

impl Plan {
    /// The range of the `Trial` parameter.
    pub const MAX_TRIALS: u32 = 999;
    pub const DISTANCES: RangeInclusive<f32> = 0.15..=50.0;
    pub const ROVINGS_DB: RangeInclusive<f32> = 0.0..=10.0;
    pub const INTERVALS: RangeInclusive<f32> = 1.0..=120.0;

    pub fn load(path: &Path) -> Result<Self> {
        read_text(path, 1, Self::parse)
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        write_atomically(path, self.to_toml())
    }

    pub fn trial_count(&self) -> usize {
        let directions = if let Directions::List(list) = &self.directions {
            list.len()
        } else {
            self.count as usize
        };
        self.conditions.len() * directions * self.repetitions as usize
    }

    pub fn check(&self) -> Result<()> {
        match self.trial_count() {
            0 => refuse!("a plan needs at least one condition and one direction"),
            count if count > Self::MAX_TRIALS as usize => {
                refuse!("that makes {count} trials, and the limit is {}", Self::MAX_TRIALS)
            }
            _ => Ok(()),
        }
    }

    /// What is left out comes from the quick preset.
    pub fn parse(text: &str) -> Result<Self> {
        let mut plan = Self::default();
        let settings = parse_settings_with(text, |key| KEYS.contains(&key))?;
        if settings.is_empty() {
            refuse!("it holds no plan; write each line as name = value");
        }
        if let Some(version) =
            settings.get("version").filter(|version| number(version) != Some(VERSION.into()))
        {
            refuse!("it is of version {version}, and this Earprint reads version {VERSION}");
        }
        for (key, value) in &settings {
            let within =
                |range: RangeInclusive<f32>| match number(value).map(|number| number as f32) {
                    Some(number) if range.contains(&number) => Ok(number),
                    _ => refuse!(
                        "{key} is {value}; it must be a number from {} to {}",
                        range.start(),
                        range.end()
                    ),
                };
            let whole = |least: u32, most: u32| match number(value) {
                Some(number)
                    if number.fract() == 0.0 && (least.into()..=most.into()).contains(&number) =>
                {
                    Ok(number as u32)
                }
                _ => refuse!("{key} is {value}; it must be a whole number from {least} to {most}"),
            };
            match (key.as_str(), value.as_str().map(normalise_name).as_deref()) {
                ("version", _) => {}
                ("conditions", _) => plan.conditions = conditions(value)?,
                ("directions", Some("ring" | "horizontal" | "horizontal_ring")) => {
                    plan.directions = Directions::Ring
                }
                ("directions", Some("median" | "median_plane")) => {
                    plan.directions = Directions::Median
                }
                ("directions", Some("sphere" | "whole_sphere")) => {
                    plan.directions = Directions::Sphere
                }
                ("directions", _) => plan.directions = Directions::List(list(value)?),
                ("stimulus", Some("bursts" | "noise" | "noise_bursts")) => {
                    plan.stimulus = Stimulus::Bursts
                }
                ("stimulus", Some("track")) => plan.stimulus = Stimulus::Track,
                ("stimulus", _) => {
                    refuse!("stimulus is {value}; it must be \"bursts\" or \"track\"")
                }
                ("count", _) => plan.count = whole(1, Self::MAX_TRIALS)?,
                ("repetitions", _) => plan.repetitions = whole(1, Self::MAX_TRIALS)?,
                ("seed", _) => plan.seed = whole(0, u32::MAX)?,
                ("distance", _) => plan.distance_metres = within(Self::DISTANCES)?,
                ("level_roving", _) => plan.roving_db = within(Self::ROVINGS_DB)?,
                ("interval", _) => plan.interval_seconds = within(Self::INTERVALS)?,
                _ => return Err(unknown_name("key", key, KEYS)),
            }
        }
        plan.check().map(|()| plan)
    }

    pub fn to_toml(&self) -> String {
        let Self { count, repetitions, distance_metres, roving_db, interval_seconds, seed, .. } =
            self;
        let conditions =
            Value::from(Vec::from_iter(self.conditions.iter().map(|condition| condition.name())));
        let directions = match &self.directions {
            Directions::List(list) => format!("{list:?}"),
            named => format!("\"{named:?}\"").to_lowercase(),
        };
        let stimulus = format!("{:?}", self.stimulus).to_lowercase();
        format!(
            "# Earprint listening test\nversion = {VERSION}\nconditions = {conditions}\ndirections = {directions}\ncount = {count}\n\
             repetitions = {repetitions}\ndistance = {distance_metres} # m\nstimulus = \"{stimulus}\"\nlevel_roving = {roving_db} # dB, up and down\n\
             interval = {interval_seconds} # s\nseed = {seed}\n"
        )
    }
}

fn number(value: &Value) -> Option<f64> {
    parse_number(&value.as_str().map_or_else(|| value.to_string(), str::to_owned))
}

fn conditions(value: &Value) -> Result<Vec<Condition>> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let names: Vec<_> = value.as_array().map_or_else(
        || text(value).split([',', ';']).map(str::to_owned).collect(),
        |names| names.iter().map(text).collect(),
    );
    let mut conditions = Vec::new();
    for name in names {
        let condition = Condition::from_name(&name)
            .ok_or_else(|| unknown_name("condition", name.trim(), Condition::NAMES))?;
        if conditions.contains(&condition) {
            refuse!("{} is among the conditions twice", condition.name());
        }
        conditions.push(condition);
    }
    Ok(conditions)
}

fn list(value: &Value) -> Result<Vec<[f32; 2]>> {
    let pair =
        |entry: &Value| match entry.as_array()?.iter().map(number).collect::<Option<Vec<_>>>()?[..]
        {
            [azimuth @ -360.0..=360.0, elevation @ -90.0..=90.0] => {
                Some([azimuth as f32, elevation as f32])
            }
            _ => None,
        };
    let Some(entries) = value.as_array() else {
        refuse!(
            "directions is {value}; it must be \"ring\", \"median\", \"sphere\" or a list such as [[30, 0], [-90, 45]]"
        );
    };
    let read = |entry| {
        pair(entry).ok_or_else(|| Error::new(format!("the direction {entry} must be [azimuth, elevation], within ±360 and ±90, with decimal points")))
    };
    entries.iter().map(read).collect()
}

impl TryFrom<String> for Plan {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        Self::parse(&text)
    }
}

impl From<Plan> for String {
    fn from(plan: Plan) -> Self {
        plan.to_toml()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_typed_plan_reads_like_a_clean_one() {
        let clean = Plan::parse(
            "conditions = [\"KEMAR\", \"SOFA A\"]\ndirections = \"median\"\ndistance = 1.5",
        );
        assert!(clean.is_ok());
        assert_eq!(
            Plan::parse(
                "My study\n\nConditions = kemar, sofa a\nDIRECTIONS = Median plane\ndistance = 1,5"
            ),
            clean
        );
    }

    #[test]
    fn a_plan_that_cannot_run_is_refused_with_its_cause() {
        for (text, cause) in [
            ("repetitions = 20", "1440 trials"),
            ("repetition = 2", "`repetitions`"),
            ("conditions = [\"Persnal\"]", "`Personal`"),
            ("directions = [[0, 100]]", "[0, 100]"),
            ("version = 2\nnew = 1", "version 2"),
        ] {
            let message = Plan::parse(text).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(64))]
        #[test]
        fn a_saved_plan_loads_whole(list in prop::collection::vec((-360f32..360.0, -90f32..90.0), 0..9), distance_metres in Plan::DISTANCES, seed: u32) {
            let directions = if list.is_empty() { Directions::Ring } else { Directions::List(list.into_iter().map(Into::into).collect()) };
            let plan = Plan { directions, distance_metres, seed, stimulus: Stimulus::Track, ..Plan::default() };
            prop_assert_eq!(Plan::parse(&plan.to_toml()), Ok(plan));
        }
    }
}
