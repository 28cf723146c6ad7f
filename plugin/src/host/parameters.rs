//! What the host can automate. Projects hold these IDs, and automation as shares of these ranges,
//! so neither may change.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use earprint_core::experiment::{Condition, Plan};
use earprint_core::files::parse_number;
use earprint_core::render::{Placement, RoomSettings};
use nice_plug::plugin::ParamValue;
use nice_plug::prelude::*;

use super::layout::{LargeLayout, Layout, UsualLayout};
use super::values::Pending;

/// The most channels that Multi takes. A VST3 bus can have no more.
pub const MAX_INPUTS: usize = 64;
/// The sources that the first release had.
const FIRST_SOURCES: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub struct Hrtf(pub Condition);

impl Enum for Hrtf {
    fn variants() -> &'static [&'static str] {
        &Condition::NAMES
    }

    fn ids() -> Option<&'static [&'static str]> {
        Some(&["personal", "published", "sparse", "average", "kemar", "sofa-a", "sofa-b"])
    }

    fn to_index(self) -> usize {
        self.0 as usize
    }

    fn from_index(index: usize) -> Self {
        Self(Condition::ALL.get(index).copied().unwrap_or_default())
    }
}

/// One source. Earprint has one, and shows the host only its position.
pub struct Object {
    pub azimuth: FloatParam,
    pub elevation: FloatParam,
    pub distance: FloatParam,
    pub gain: FloatParam,
    pub mute: BoolParam,
    pub solo: BoolParam,
}

pub struct Parameters {
    pub is_multi: bool,
    pub objects: Vec<Object>,
    pub width: FloatParam,
    pub layout: EnumParam<UsualLayout>,
    pub large_layout: EnumParam<LargeLayout>,
    pub sides_first: BoolParam,
    pub gain: FloatParam,
    pub room: FloatParam,
    pub room_size: FloatParam,
    pub decay: FloatParam,
    pub doppler: BoolParam,
    pub yaw: FloatParam,
    pub pitch: FloatParam,
    pub roll: FloatParam,
    pub hrtf: EnumParam<Hrtf>,
    pub trial: IntParam,
    pub binaural_input: BoolParam,
    pub bypass: BoolParam,
    /// Stepped after an edit of the state, since only a parameter marks a project as modified.
    pub revision: IntParam,
}

impl Parameters {
    pub fn new(is_multi: bool) -> Self {
        let suffixes = if is_multi {
            (1..=MAX_INPUTS).map(|number| format!(" {number}")).collect()
        } else {
            vec![String::new()]
        };
        let objects = suffixes.iter().map(|suffix| Object {
            azimuth: angle(&format!("Azimuth{suffix}"), -180.0..=180.0),
            elevation: angle(&format!("Elevation{suffix}"), -90.0..=90.0),
            distance: number(
                &format!("Distance{suffix}"),
                1.0,
                Placement::DISTANCES,
                0.25,
                " m",
                2,
            ),
            gain: gain(&format!("Gain{suffix}")),
            mute: BoolParam::new(format!("Mute{suffix}"), false),
            solo: BoolParam::new(format!("Solo{suffix}"), false),
        });
        let room = RoomSettings::default();
        Self {
            is_multi,
            objects: objects.collect(),
            width: angle("Width", 0.0..=180.0),
            layout: EnumParam::new("Layout", UsualLayout::from_index(0)),
            large_layout: EnumParam::new("Large layout", LargeLayout::from_index(0)),
            sides_first: BoolParam::new("Sides first", false),
            gain: gain("Gain"),
            room: number("Room", room.amount, 0.0..=1.0, 1.0, "", 2),
            room_size: number("Room size", room.size_metres, RoomSettings::SIZES, 1.0, " m", 1),
            decay: number("Decay", room.decay_seconds, RoomSettings::DECAYS, 0.5, " s", 2),
            doppler: BoolParam::new("Doppler", false),
            yaw: angle("Yaw", -180.0..=180.0),
            pitch: angle("Pitch", -90.0..=90.0),
            roll: angle("Roll", -180.0..=180.0),
            hrtf: EnumParam::new("HRTF", Hrtf(Condition::Personal)),
            trial: IntParam::new(
                "Trial",
                0,
                IntRange::Linear { min: 0, max: Plan::MAX_TRIALS as i32 },
            ),
            binaural_input: BoolParam::new("Binaural input", false),
            bypass: BoolParam::new("Bypass", false).make_bypass(),
            revision: IntParam::new("Revision", 0, IntRange::Linear { min: 0, max: 999 })
                .non_automatable()
                .hide_in_generic_ui(),
        }
    }

    pub fn chosen_layout(&self, pending: &Pending) -> Layout {
        pending.value(&self.large_layout).value().unwrap_or(pending.value(&self.layout).value())
    }

    /// Whether its points take effect on their very samples. The others are smoothed anyway.
    pub fn is_cue(&self, parameter: ParamPtr) -> bool {
        let cues = [
            self.hrtf.as_ptr(),
            self.trial.as_ptr(),
            self.bypass.as_ptr(),
            self.binaural_input.as_ptr(),
            self.layout.as_ptr(),
            self.large_layout.as_ptr(),
        ];
        cues.contains(&parameter)
    }

    /// Each parameter's ID, the parameter and its group. Ardour knows a lane by its place in this
    /// list, so new parameters go at the end.
    pub fn list(&self) -> Vec<(String, ParamPtr, String)> {
        let ungrouped =
            |(id, parameter): (&str, ParamPtr)| (id.to_owned(), parameter, String::new());
        let first = &self.objects[0];
        let own = match self.is_multi {
            true => {
                vec![("layout", self.layout.as_ptr()), ("sides_first", self.sides_first.as_ptr())]
            }
            false => vec![
                ("azimuth", first.azimuth.as_ptr()),
                ("elevation", first.elevation.as_ptr()),
                ("distance", first.distance.as_ptr()),
                ("width", self.width.as_ptr()),
            ],
        };
        let shared = [
            ("gain", self.gain.as_ptr()),
            ("room", self.room.as_ptr()),
            ("room_size", self.room_size.as_ptr()),
            ("decay", self.decay.as_ptr()),
            ("doppler", self.doppler.as_ptr()),
            ("yaw", self.yaw.as_ptr()),
            ("pitch", self.pitch.as_ptr()),
            ("roll", self.roll.as_ptr()),
            ("hrtf", self.hrtf.as_ptr()),
            ("trial", self.trial.as_ptr()),
            ("binaural_input", self.binaural_input.as_ptr()),
            ("bypass", self.bypass.as_ptr()),
        ];
        let mut objects =
            self.objects.iter().filter(|_| self.is_multi).zip(1..).flat_map(|(object, number)| {
                let Object { azimuth, elevation, distance, gain, mute, solo } = object;
                let all = [
                    ("azimuth", azimuth.as_ptr()),
                    ("elevation", elevation.as_ptr()),
                    ("distance", distance.as_ptr()),
                    ("gain", gain.as_ptr()),
                    ("mute", mute.as_ptr()),
                    ("solo", solo.as_ptr()),
                ];
                all.map(|(id, parameter)| {
                    (format!("{id}_{number}"), parameter, format!("Source {number}"))
                })
            });
        let mut list: Vec<_> = own.into_iter().chain(shared).map(ungrouped).collect();
        list.extend(objects.by_ref().take(6 * FIRST_SOURCES));
        list.push(ungrouped(("revision", self.revision.as_ptr())));
        if self.is_multi {
            list.push(ungrouped(("large_layout", self.large_layout.as_ptr())));
        }
        list.extend(objects);
        list
    }

    /// Brings a stored project's values into their ranges. The framework takes them as they are,
    /// and a choice that does not exist would abort the next save.
    pub fn clamp_stored(&self, stored: &mut BTreeMap<String, ParamValue>) {
        for (id, parameter, _) in self.list() {
            // SAFETY: the pointer is to one of this struct's own fields.
            let [lowest, highest] = [0.0, 1.0].map(|end| unsafe { parameter.preview_plain(end) });
            match stored.get_mut(&id) {
                Some(ParamValue::F32(value)) => *value = value.max(lowest).min(highest),
                Some(ParamValue::I32(value)) => {
                    *value = (*value).clamp(lowest as i32, highest as i32);
                }
                _ => {}
            }
        }
    }
}

fn angle(name: &str, range: RangeInclusive<f32>) -> FloatParam {
    number(name, 0.0, range, 1.0, "°", 1)
}

fn gain(name: &str) -> FloatParam {
    number(name, 0.0, -60.0..=12.0, 1.0, " dB", 1)
}

/// A `skew` below one gives more of the travel to small values.
fn number(
    name: &str,
    default: f32,
    range: RangeInclusive<f32>,
    skew: f32,
    unit: &'static str,
    digits: usize,
) -> FloatParam {
    let (min, max) = range.into_inner();
    let range = if skew == 1.0 {
        FloatRange::Linear { min, max }
    } else {
        FloatRange::Skewed { min, max, factor: skew }
    };
    FloatParam::new(name, default, range)
        .with_unit(unit)
        .with_value_to_string(formatters::v2s_f32_rounded(digits))
        .with_string_to_value(Arc::new(move |text| {
            parse_with_unit(text, unit).map(|value| value as f32)
        }))
}

/// A typed number, with or without its own unit. Any other unit is refused.
pub fn parse_with_unit(text: &str, unit: &str) -> Option<f64> {
    parse_number(text.trim().to_lowercase().trim_end_matches(&unit.trim().to_lowercase()))
}
