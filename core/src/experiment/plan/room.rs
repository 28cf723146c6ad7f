//! The room that a condition plays in, and how a plan's file gives it.

use serde::{Deserialize, Serialize};
use toml::Value;

use super::file_stem;
use super::values::within;
use crate::files::{Typed, normalise_name, parse_number, unknown_name};
use crate::render::RoomSettings;
use crate::{Error, Result, refuse};

#[derive(Clone, Debug, PartialEq)]
pub enum TrialRoom {
    Simulated(RoomSettings),
    Measured {
        /// Of one of the plan's files.
        path: String,
        /// It plays through the ears that it was measured with, and not the condition's head.
        has_own_ears: bool,
    },
}

impl TrialRoom {
    pub fn name(&self) -> &str {
        match self {
            Self::Simulated(settings) => {
                let preset = RoomSettings::PRESETS.iter().find(|(_, preset)| preset == settings);
                preset.map_or("simulated", |(name, _)| name)
            }
            Self::Measured { path, .. } => file_stem(path),
        }
    }

    pub fn has_own_ears(&self) -> bool {
        matches!(self, Self::Measured { has_own_ears: true, .. })
    }
}

/// It is read from a preset's name, an amount, a path, a section or `none`. It is written with every
/// number, so that a saved plan keeps its sound whatever becomes of the presets.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "Written")]
pub struct RoomEntry(pub Option<TrialRoom>);

#[derive(Serialize)]
#[serde(untagged)]
enum Written {
    Word(String),
    Section(RoomSection),
}

/// A simulated room's keys are the names of the plugin's parameters.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct RoomSection {
    file: Option<String>,
    own_ears: Option<bool>,
    preset: Option<String>,
    amount: Option<f32>,
    size: Option<f32>,
    decay: Option<f32>,
    damping: Option<f32>,
    reflections: Option<f32>,
    outdoors: Option<bool>,
    pre_delay: Option<f32>,
    low_cut: Option<f32>,
}

impl TryFrom<Value> for RoomEntry {
    type Error = Error;

    fn try_from(entry: Value) -> Result<Self> {
        let typed = Typed::new("room", &entry);
        let section = if entry.is_table() {
            RoomSection::deserialize(typed)?
        } else {
            let word = String::deserialize(typed)?;
            match parse_number(&word) {
                Some(amount) => RoomSection { amount: Some(amount as f32), ..Default::default() },
                None if ["none", "off", "no", "false"].contains(&&*normalise_name(&word)) => {
                    return Ok(Self(None));
                }
                None if word.contains(['.', '/', '\\']) => {
                    RoomSection { file: Some(word), ..Default::default() }
                }
                None => RoomSection { preset: Some(word), ..Default::default() },
            }
        };
        section.into_room().map(Self)
    }
}

impl From<RoomEntry> for Written {
    fn from(RoomEntry(room): RoomEntry) -> Self {
        match room {
            None => Self::Word("none".to_owned()),
            Some(TrialRoom::Measured { path, has_own_ears }) => Self::Section(RoomSection {
                file: Some(path),
                own_ears: Some(has_own_ears),
                ..RoomSection::default()
            }),
            Some(TrialRoom::Simulated(settings)) => Self::Section(RoomSection {
                amount: Some(settings.amount),
                size: Some(settings.size_metres),
                decay: Some(settings.decay_seconds),
                damping: Some(settings.damping),
                reflections: Some(settings.reflections),
                outdoors: Some(settings.is_outdoors),
                pre_delay: Some(settings.pre_delay_ms),
                low_cut: Some(settings.low_cut_hz),
                ..RoomSection::default()
            }),
        }
    }
}

impl RoomSection {
    /// The plugin's room is off until it is turned up. Whoever describes one here wants to hear it.
    const USUAL_AMOUNT: f32 = 0.3;

    fn into_room(mut self) -> Result<Option<TrialRoom>> {
        match (self.file.take(), self.own_ears.take()) {
            (Some(_), _) if self != Self::default() => {
                refuse!("a measured room takes only file and own_ears; the other keys simulate one")
            }
            (Some(path), own_ears) => {
                Ok(Some(TrialRoom::Measured { path, has_own_ears: own_ears.unwrap_or(false) }))
            }
            (None, Some(_)) => refuse!("own_ears needs the file of a measured room"),
            (None, None) => {
                let settings = self.into_settings()?;
                Ok((settings.amount > 0.0).then_some(TrialRoom::Simulated(settings)))
            }
        }
    }

    fn into_settings(self) -> Result<RoomSettings> {
        let usual = match &self.preset {
            Some(name) => preset(name)?,
            None => RoomSettings { amount: Self::USUAL_AMOUNT, ..RoomSettings::default() },
        };
        let number = |key: &str, given: Option<f32>, usual: f32, range| {
            within(&format!("the room's {key}"), given.unwrap_or(usual), range)
        };
        Ok(RoomSettings {
            amount: number("amount", self.amount, usual.amount, 0.0..=1.0)?,
            size_metres: number("size", self.size, usual.size_metres, RoomSettings::SIZES)?,
            decay_seconds: number("decay", self.decay, usual.decay_seconds, RoomSettings::DECAYS)?,
            damping: number("damping", self.damping, usual.damping, 0.0..=1.0)?,
            reflections: number("reflections", self.reflections, usual.reflections, 0.0..=1.0)?,
            is_outdoors: self.outdoors.unwrap_or(usual.is_outdoors),
            pre_delay_ms: number(
                "pre_delay",
                self.pre_delay,
                usual.pre_delay_ms,
                RoomSettings::PRE_DELAYS_MS,
            )?,
            low_cut_hz: number(
                "low_cut",
                self.low_cut,
                usual.low_cut_hz,
                RoomSettings::LOW_CUTS_HZ,
            )?,
        })
    }
}

fn preset(name: &str) -> Result<RoomSettings> {
    let presets = RoomSettings::PRESETS;
    match presets.iter().find(|(known, _)| normalise_name(known) == normalise_name(name)) {
        Some(&(_, settings)) => Ok(settings),
        None => Err(unknown_name("room", name, presets.map(|(known, _)| known))),
    }
}
