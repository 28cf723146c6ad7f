//! Single values of a plan's file, as people type them.

use std::fmt::Display;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use toml::Value;

use super::{Directions, Stimulus};
use crate::files::{Typed, normalise_name, parse_number};
use crate::{Error, Result, refuse};

pub(super) fn within<T: PartialOrd + Display>(
    key: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<T> {
    if !range.contains(&value) {
        refuse!("{key} is {value}; it must be from {} to {}", range.start(), range.end());
    }
    Ok(value)
}

pub(super) fn stimulus(name: String) -> Result<Stimulus> {
    match &*normalise_name(&name) {
        "bursts" | "noise" | "noise_bursts" => Ok(Stimulus::Bursts),
        "track" => Ok(Stimulus::Track),
        _ if name.contains('.') && parse_number(&name).is_none() => Ok(Stimulus::File(name)),
        _ => refuse!("stimulus is {name:?}; it must be \"bursts\", \"track\" or an audio file"),
    }
}

impl TryFrom<Value> for Directions {
    type Error = Error;

    fn try_from(value: Value) -> Result<Self> {
        if let Some(entries) = value.as_array() {
            return entries.iter().map(direction).collect::<Result<_>>().map(Self::List);
        }
        match &*normalise_name(value.as_str().unwrap_or_default()) {
            "ring" | "horizontal" | "horizontal_ring" => Ok(Self::Ring),
            "median" | "median_plane" => Ok(Self::Median),
            "sphere" | "whole_sphere" => Ok(Self::Sphere),
            _ => refuse!(
                "directions is {value}; it must be \"ring\", \"median\", \"sphere\" or a list \
                 such as [[30, 0], [-90, 45]]"
            ),
        }
    }
}

fn direction(entry: &Value) -> Result<[f32; 2]> {
    match Vec::<f32>::deserialize(Typed::new("directions", entry)).as_deref() {
        // Without its brackets, `30,5` could be one angle or two.
        Ok(&[azimuth @ -360.0..=360.0, elevation @ -90.0..=90.0]) if entry.is_array() => {
            Ok([azimuth, elevation])
        }
        _ => refuse!(
            "the direction {entry} must be [azimuth, elevation], within ±360 and ±90, with \
             decimal points"
        ),
    }
}

/// Whether a condition follows the head.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "bool")]
pub(super) enum TrackingWord {
    Is(bool),
    /// It stands for two conditions, which are written apart.
    Both,
}

impl TryFrom<Value> for TrackingWord {
    type Error = Error;

    fn try_from(value: Value) -> Result<Self> {
        match bool::deserialize(Typed::new("tracking", &value)) {
            Ok(is_tracked) => Ok(Self::Is(is_tracked)),
            _ if value.as_str().is_some_and(|word| normalise_name(word) == "both") => {
                Ok(Self::Both)
            }
            _ => refuse!("tracking is {value}; it must be true, false or \"both\""),
        }
    }
}

impl From<TrackingWord> for bool {
    fn from(word: TrackingWord) -> Self {
        word != TrackingWord::Is(false)
    }
}

/// In metres. One alone is written without brackets.
#[derive(Serialize, Deserialize)]
#[serde(untagged, try_from = "Value")]
pub(super) enum Distances {
    One(f32),
    Several(Vec<f32>),
}

impl TryFrom<Value> for Distances {
    type Error = Error;

    fn try_from(value: Value) -> Result<Self> {
        let typed = Typed::new("distance", &value);
        match &value {
            Value::Array(_) => Vec::deserialize(typed).map(Self::Several),
            Value::String(text) => parse_distances(text).map(Self::Several),
            _ => f32::deserialize(typed).map(Self::One),
        }
    }
}

/// Numbers with a space or a semicolon between them. A comma within a number is a decimal comma.
pub fn parse_distances(text: &str) -> Result<Vec<f32>> {
    let words = text.split([' ', '\t', ';']).map(|word| word.trim_end_matches([',', 'm']));
    let distance = |word: &str| match parse_number(word) {
        Some(metres) => Ok(metres as f32),
        None => refuse!("the distance `{word:.20}` is no number; put a space between distances"),
    };
    words.filter(|word| !word.is_empty()).map(distance).collect()
}
