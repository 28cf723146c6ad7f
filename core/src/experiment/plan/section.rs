//! A condition in a plan's file: a name in a list, or a section of its own.

use serde::{Deserialize, Serialize};
use toml::Value;

use super::head::{has_emphasis, method_choice, slot_choice};
use super::room::RoomEntry;
use super::values::{TrackingWord, within};
use super::{Condition, EarsChoice, HeadSource, NamedHead, SofaSource};
use crate::files::{Typed, normalise_name, unknown_name};
use crate::heads::HeadChoice;
use crate::swm::{Method, Profile};
use crate::{Error, Result, refuse};

/// It is read from either form, and written as a section.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "ConditionSection")]
pub struct ConditionEntry {
    head: NamedHead,
    /// These two are `None` where the plan's own hold.
    tracking: Option<TrackingWord>,
    room: Option<RoomEntry>,
}

impl From<Condition> for ConditionEntry {
    fn from(Condition { head, is_tracked, room }: Condition) -> Self {
        Self {
            head,
            tracking: is_tracked.then_some(TrackingWord::Is(true)),
            room: room.is_some().then_some(RoomEntry(room)),
        }
    }
}

impl ConditionEntry {
    /// With the plan's `tracking` and `room`, unless it has its own.
    pub(super) fn into_conditions(
        self,
        tracking: Option<TrackingWord>,
        room: Option<&RoomEntry>,
    ) -> Vec<Condition> {
        let room = self.room.as_ref().or(room).and_then(|entry| entry.0.clone());
        let still = Condition { head: self.head, is_tracked: false, room };
        match self.tracking.or(tracking) {
            None => vec![still],
            Some(TrackingWord::Is(is_tracked)) => vec![Condition { is_tracked, ..still }],
            Some(TrackingWord::Both) => still.still_and_tracked().into(),
        }
    }
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ConditionSection {
    name: Option<String>,
    method: Option<String>,
    profile: Option<String>,
    ears: Option<EarsWord>,
    emphasis: Option<f32>,
    sofa: Option<String>,
    #[serde(alias = "equalized")]
    equalised: Option<bool>,
    tracking: Option<TrackingWord>,
    room: Option<RoomEntry>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum EarsWord {
    Ruler,
    Measured,
}

impl TryFrom<Value> for ConditionEntry {
    type Error = Error;

    fn try_from(entry: Value) -> Result<Self> {
        let typed = Typed::new("condition", &entry);
        if entry.is_table() {
            let mut section = ConditionSection::deserialize(typed)?;
            let (tracking, room) = (section.tracking.take(), section.room.take());
            // A room with its own ears leaves the head nothing to do, so it need not be named.
            let measured = room.as_ref().and_then(|entry| entry.0.as_ref());
            if let Some(measured) = measured.filter(|room| room.has_own_ears())
                && section.has_only_a_name()
            {
                section.name.get_or_insert_with(|| measured.name().to_owned());
                section.method = Some(HeadChoice::AverageHead.name().to_owned());
            }
            return Ok(Self { head: section.into_head()?, tracking, room });
        }
        let name = String::deserialize(typed)?;
        let head = match HeadChoice::from_name(&name) {
            Some(choice) => choice.into(),
            None if name.to_lowercase().ends_with(".sofa") => sofa_condition(&name),
            None => return Err(unknown_name("condition", &name, HeadChoice::NAMES)),
        };
        Ok(Self { head, tracking: None, room: None })
    }
}

impl From<ConditionEntry> for ConditionSection {
    fn from(ConditionEntry { head, tracking, room }: ConditionEntry) -> Self {
        let mut section = Self { name: Some(head.name), tracking, room, ..Self::default() };
        match head.source {
            HeadSource::Synthesised { method, profile, ears } => {
                section.method = Some(method_choice(method).name().to_owned());
                section.profile = profile;
                match ears {
                    EarsChoice::AsInProfile => {}
                    EarsChoice::Measured => section.ears = Some(EarsWord::Measured),
                    EarsChoice::Ruler { emphasis_pct: None } => {
                        section.ears = Some(EarsWord::Ruler)
                    }
                    EarsChoice::Ruler { emphasis_pct } => section.emphasis = emphasis_pct,
                }
            }
            HeadSource::Sofa { file, is_equalised } => {
                section.equalised = Some(is_equalised);
                section.sofa = Some(match file {
                    SofaSource::Slot(slot) => slot_choice(slot).name().to_owned(),
                    SofaSource::File(path) => path,
                });
            }
        }
        section
    }
}

impl ConditionSection {
    fn into_head(self) -> Result<NamedHead> {
        let NamedHead { name, mut source } = self.plain_head()?;
        let name = self.name.unwrap_or(name);
        let misplaced = |key| refuse!("{key} does not apply to the condition {name}");
        match (&mut source, self.equalised) {
            (_, None) => {}
            (HeadSource::Sofa { is_equalised, .. }, Some(wanted)) => *is_equalised = wanted,
            _ => return misplaced("equalised"),
        }
        match (&mut source, self.ears) {
            (_, None) => {}
            (HeadSource::Synthesised { method: Method::Personal, ears, .. }, Some(word)) => {
                *ears = match word {
                    EarsWord::Ruler => EarsChoice::Ruler { emphasis_pct: None },
                    EarsWord::Measured => EarsChoice::Measured,
                }
            }
            _ => return misplaced("ears"),
        }
        match (&mut source, self.emphasis) {
            (_, None) => {}
            (HeadSource::Synthesised { ears: EarsChoice::Measured, .. }, _) => {
                refuse!("{name} has measured ears, which take no emphasis")
            }
            (HeadSource::Synthesised { method, ears, .. }, Some(pct)) if has_emphasis(*method) => {
                let pct = within("emphasis", pct, 0.0..=Profile::FULL_EMPHASIS_PCT)?;
                *ears = EarsChoice::Ruler { emphasis_pct: Some(pct) };
            }
            _ => return misplaced("emphasis"),
        }
        Ok(NamedHead { name, source })
    }

    fn has_only_a_name(&self) -> bool {
        *self == Self { name: self.name.clone(), ..Self::default() }
    }

    /// What the head is made from, before it is varied.
    fn plain_head(&self) -> Result<NamedHead> {
        if let Some(file) = &self.sofa {
            if self.method.is_some() || self.profile.is_some() {
                refuse!("a condition is either a SOFA file, or a method and a profile");
            }
            return Ok(sofa_condition(file));
        }
        let name = self.name.as_deref().unwrap_or("a condition");
        let method = match (&self.method, HeadChoice::from_name(name)) {
            (Some(method), _) => parse_method(method)?,
            (None, Some(choice)) if self.profile.is_none() => return Ok(choice.into()),
            // Personal would be a guess that runs under another head's name.
            _ if self.has_only_a_name() => refuse!("{name} needs a method, a profile or a sofa"),
            _ => Method::Personal,
        };
        Ok(match &self.profile {
            Some(path) => {
                NamedHead::of_file(path, HeadSource::synthesised(method, Some(path.clone())))
            }
            None => method_choice(method).into(),
        })
    }
}

fn sofa_condition(path_or_slot: &str) -> NamedHead {
    match HeadChoice::from_name(path_or_slot).filter(|choice| choice.sofa_slot().is_some()) {
        Some(slot) => slot.into(),
        None => {
            let file = SofaSource::File(path_or_slot.to_owned());
            NamedHead::of_file(path_or_slot, HeadSource::Sofa { file, is_equalised: true })
        }
    }
}

/// By its name in the editor or in the command.
fn parse_method(name: &str) -> Result<Method> {
    match &*normalise_name(name) {
        "swm" => Ok(Method::Personal),
        "paper" => Ok(Method::Published),
        "sparse" => Ok(Method::Sparse),
        "average" => Ok(Method::Average),
        _ => HeadChoice::from_name(name).and_then(HeadChoice::method).ok_or_else(|| {
            let methods = HeadChoice::ALL.into_iter().filter(|choice| choice.method().is_some());
            unknown_name("method", name, methods.map(HeadChoice::name))
        }),
    }
}
