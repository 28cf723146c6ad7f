//! The heads of an experiment's conditions, with their names.

use std::sync::Arc;

use super::{Attachments, file_stem};
use crate::experiment::name::as_seen;
use crate::heads::{HeadChoice, HeadRecipe};
use crate::hrtf::ImportedHrtf;
use crate::swm::{Measure, Method, Profile};
use crate::{Result, refuse};

#[derive(Clone, Debug, PartialEq)]
pub struct NamedHead {
    pub name: String,
    pub source: HeadSource,
}

#[derive(Clone, Debug, PartialEq)]
pub enum HeadSource {
    Synthesised {
        method: Method,
        /// The path of one of the plan's files, or `None` for whoever is loaded.
        profile: Option<String>,
        ears: EarsChoice,
    },
    Sofa {
        file: SofaSource,
        is_equalised: bool,
    },
}

impl HeadSource {
    pub fn synthesised(method: Method, profile: Option<String>) -> Self {
        Self::Synthesised { method, profile, ears: EarsChoice::AsInProfile }
    }
}

/// Which of a profile's two heads Personal plays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EarsChoice {
    AsInProfile,
    /// With the profile's emphasis, unless one is given here.
    Ruler {
        emphasis_pct: Option<f32>,
    },
    Measured,
}

impl EarsChoice {
    fn apply(self, profile: &Profile) -> Result<Profile> {
        let mut profile = profile.clone();
        match self {
            Self::AsInProfile => {}
            Self::Ruler { emphasis_pct } => {
                profile.prefers_ruler = true;
                profile.emphasis_pct = emphasis_pct.unwrap_or(profile.emphasis_pct);
            }
            Self::Measured if profile.take.is_none() => {
                refuse!("these ears have not been measured, so there is only the ruler's head")
            }
            Self::Measured => profile.prefers_ruler = false,
        }
        Ok(profile)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum SofaSource {
    /// Whatever the slot holds, which may be another file for each listener.
    Slot(usize),
    /// The path of one of the plan's files.
    File(String),
}

/// What changes from one listener to the next, and so is no part of a plan.
#[derive(Clone, Copy)]
pub struct Loaded<'a> {
    pub profile: &'a Profile,
    pub slots: &'a [Option<Arc<ImportedHrtf>>; 2],
}

impl From<HeadChoice> for NamedHead {
    fn from(choice: HeadChoice) -> Self {
        let source = match (choice.method(), choice.sofa_slot()) {
            (Some(method), _) => HeadSource::synthesised(method, None),
            (None, slot) => {
                HeadSource::Sofa { file: SofaSource::Slot(slot.unwrap_or(0)), is_equalised: true }
            }
        };
        Self { name: choice.name().to_owned(), source }
    }
}

impl NamedHead {
    pub const MAX_NAME: usize = 40;

    /// Named as the file is.
    pub fn of_file(path: &str, source: HeadSource) -> Self {
        let name: String = file_stem(path).chars().take(Self::MAX_NAME).collect();
        Self { name: name.trim().to_owned(), source }
    }

    /// Its name as it is read back from a results file.
    pub fn recorded_name(&self) -> String {
        HeadChoice::spelling(&as_seen(&self.name)).to_owned()
    }

    pub(super) fn check_name(&self) -> Result<()> {
        let name = &self.name;
        if as_seen(name).is_empty() || name.chars().count() > Self::MAX_NAME {
            refuse!("a condition needs a name of up to {} letters", Self::MAX_NAME);
        }
        if name.trim() != name || name.contains(char::is_control) {
            refuse!("the name {name:?} must be one line, with no space at either end");
        }
        Ok(())
    }

    /// Whether the measurements of whoever is loaded shape it.
    pub fn follows_listener(&self) -> bool {
        match self.source {
            HeadSource::Synthesised { method, profile: None, .. } => is_personalised(method),
            _ => false,
        }
    }

    /// Fails if its slot is empty or its file is not loaded. No other head stands in for it.
    pub fn recipe(&self, files: &Attachments, loaded: Loaded) -> Result<HeadRecipe> {
        match &self.source {
            HeadSource::Synthesised { method, profile, ears } => {
                let profile = ears.apply(resolve_profile(profile, files, loaded)?)?;
                Ok(HeadRecipe::synthesised(*method, &profile))
            }
            HeadSource::Sofa { file, is_equalised } => {
                let file = file.resolve(files, loaded)?.clone();
                Ok(if *is_equalised {
                    HeadRecipe::Imported(file)
                } else {
                    HeadRecipe::Unequalised(file)
                })
            }
        }
    }

    /// What it is made from, for the person who runs the test and for its record.
    pub fn description(&self, files: &Attachments, loaded: Loaded) -> Result<String> {
        match &self.source {
            HeadSource::Synthesised { method, profile: path, ears } => {
                let mut profile = ears.apply(resolve_profile(path, files, loaded)?)?;
                profile.prefers_ruler |= *method != Method::Personal;
                let mut text = method_choice(*method).name().to_owned();
                if is_personalised(*method) {
                    let unnamed = path.as_deref().map_or("the listener", file_stem);
                    text += &format!(" for {}", whose_ears(&profile, unnamed));
                }
                if has_emphasis(*method) && profile.playing_take().is_none() {
                    text += &format!(", emphasis {}%", profile.emphasis_pct);
                }
                Ok(text)
            }
            HeadSource::Sofa { file, is_equalised } => {
                let form = if *is_equalised { "equalised" } else { "as it is" };
                Ok(format!("{}, {form}", file.resolve(files, loaded)?.name))
            }
        }
    }

    /// The path of the file that it needs.
    pub(super) fn path_mut(&mut self) -> Option<&mut String> {
        match &mut self.source {
            HeadSource::Synthesised { profile, .. } => profile.as_mut(),
            HeadSource::Sofa { file: SofaSource::File(path), .. } => Some(path),
            HeadSource::Sofa { .. } => None,
        }
    }
}

impl SofaSource {
    fn resolve<'a>(
        &self,
        files: &'a Attachments,
        loaded: Loaded<'a>,
    ) -> Result<&'a Arc<ImportedHrtf>> {
        match self {
            Self::File(path) => files.sofa(path),
            Self::Slot(slot) => match &loaded.slots[*slot] {
                Some(file) => Ok(file),
                None => {
                    refuse!(
                        "{} is empty. Load a file under Other heads.",
                        slot_choice(*slot).name()
                    )
                }
            },
        }
    }
}

impl Loaded<'_> {
    /// Whose measurements these are, and how many.
    pub fn ears(self) -> String {
        whose_ears(self.profile, "an unnamed listener")
    }
}

fn resolve_profile<'a>(
    path: &Option<String>,
    files: &'a Attachments,
    loaded: Loaded<'a>,
) -> Result<&'a Profile> {
    path.as_ref().map_or(Ok(loaded.profile), |path| files.profile(path))
}

fn whose_ears(profile: &Profile, unnamed: &str) -> String {
    let name = if profile.name.is_empty() { unnamed } else { &profile.name };
    match Measure::all().filter(|&measure| profile.measurements.get(measure).is_some()).count() {
        _ if profile.playing_take().is_some() => format!("{name} (measured in the ears)"),
        0 => format!("{name} (no measurements)"),
        1 => format!("{name} (1 measurement)"),
        count => format!("{name} ({count} measurements)"),
    }
}

fn is_personalised(method: Method) -> bool {
    !matches!(method, Method::Average | Method::Kemar)
}

pub(super) fn has_emphasis(method: Method) -> bool {
    matches!(method, Method::Personal | Method::Average)
}

pub(super) fn method_choice(method: Method) -> HeadChoice {
    let found = HeadChoice::ALL.into_iter().find(|choice| choice.method() == Some(method));
    found.expect("every method is a choice of the HRTF parameter")
}

pub(super) fn slot_choice(slot: usize) -> HeadChoice {
    if slot == 0 { HeadChoice::SofaA } else { HeadChoice::SofaB }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::experiment::Plan;

    #[test]
    fn a_condition_varies_the_listener_s_emphasis_and_never_stands_in_for_measured_ears() {
        let text = "conditions = [{name = 'Plain', emphasis = 0}, 'Personal', \
            {name = 'In-ear', ears = 'measured'}]";
        let plan = Plan::parse(text).unwrap();
        assert_eq!(Plan::parse(&plan.to_toml()).as_ref(), Ok(&plan));
        let profile = Profile::parse("head_width = 16\nemphasis = 60").unwrap();
        let loaded = Loaded { profile: &profile, slots: &[None, None] };
        let recipe = |index: usize| plan.conditions[index].head.recipe(&plan.files, loaded);
        for (index, emphasis_pct) in [(0, 0.0), (1, 60.0)] {
            let varied = Profile { emphasis_pct, ..profile.clone() };
            assert_eq!(recipe(index), Ok(HeadRecipe::synthesised(Method::Personal, &varied)));
        }
        assert!(recipe(2).unwrap_err().to_string().contains("not been measured"));
    }
}
