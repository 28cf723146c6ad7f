//! What a project stores beside the parameters.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use earprint_core::experiment::Plan;
use earprint_core::hrtf::ImportedHrtf;
use earprint_core::localize::Classifier;
use earprint_core::render::Correction;
use earprint_core::swm::Profile;
use earprint_core::{Error, Result, refuse};
use serde::{Deserialize, Serialize};

use crate::services::tracker::Tracking;

const VERSION: u64 = 1;
const STATE_FIELD: &str = "earprint";
/// With a number after it: where states that could not be read are kept, once there is a new one.
const SET_ASIDE_FIELD: &str = "set-aside-";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct State {
    pub profile: Profile,
    pub sofa: [Option<Arc<ImportedHrtf>>; 2],
    pub headphones: Option<Headphones>,
    pub plan: Plan,
    pub analysis: AnalysisSettings,
    pub tracking: Tracking,
    /// Of the sources, by their index.
    pub names: BTreeMap<usize, String>,
    pub window_size: Option<[f32; 2]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Headphones {
    pub name: String,
    pub correction: Correction,
    pub is_on: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AnalysisSettings {
    pub hears_output: bool,
    /// The input was made with the HRTF that is playing.
    pub knows_input_head: bool,
    pub classifier: Classifier,
    pub integration_seconds: f32,
    /// A SOFA file with four receivers.
    pub hearing_aid: Option<PathBuf>,
}

impl AnalysisSettings {
    pub const INTEGRATION_SECONDS: std::ops::RangeInclusive<f32> = 0.2..=3.0;
}

impl Default for AnalysisSettings {
    fn default() -> Self {
        Self {
            hears_output: false,
            knows_input_head: false,
            classifier: Classifier::default(),
            integration_seconds: 0.5,
            hearing_aid: None,
        }
    }
}

impl State {
    fn to_json(&self) -> String {
        serde_json::json!({"version": VERSION, "state": self}).to_string()
    }

    fn from_json(text: &str) -> Result<Self> {
        let damaged = |cause| Error::new(format!("they are damaged ({cause})"));
        let mut stored: serde_json::Value = serde_json::from_str(text).map_err(damaged)?;
        match stored["version"].as_u64() {
            Some(VERSION) => {}
            Some(newer @ VERSION..) => refuse!("a newer Earprint saved them (format {newer})"),
            _ => refuse!("they are damaged (no version)"),
        }
        let state: Self = serde_json::from_value(stored["state"].take()).map_err(damaged)?;
        state.sofa.iter().flatten().try_for_each(|sofa| sofa.hrtf().map(drop))?;
        if !AnalysisSettings::INTEGRATION_SECONDS.contains(&state.analysis.integration_seconds) {
            refuse!("they are damaged (integration time)");
        }
        Ok(state)
    }
}

/// A stored state that is not in use. It goes back into every save until the user discards it.
#[derive(Clone)]
pub struct SetAside {
    text: String,
    /// What it holds, if this version can read it.
    pub state: Result<Arc<State>>,
}

impl SetAside {
    fn new(text: &str) -> Self {
        let state = std::panic::catch_unwind(|| State::from_json(text))
            .unwrap_or_else(|_| Err(Error::new("they are damaged")));
        Self { text: text.to_owned(), state: state.map(Arc::new) }
    }
}

#[derive(Default)]
pub struct Saved {
    pub state: State,
    pub set_aside: Vec<SetAside>,
    /// `state` holds nothing of the user's, and only stands in for the last one set aside.
    pub is_stand_in: bool,
}

impl Saved {
    pub fn from_fields(fields: &BTreeMap<String, String>) -> Self {
        let earlier = fields.iter().filter(|(name, _)| name.starts_with(SET_ASIDE_FIELD));
        let mut saved = Self {
            set_aside: earlier.map(|(_, text)| SetAside::new(text)).collect(),
            ..Self::default()
        };
        match fields.get(STATE_FIELD).map(|text| SetAside::new(text)) {
            Some(SetAside { state: Ok(state), .. }) => saved.state = Arc::unwrap_or_clone(state),
            Some(unreadable) => {
                saved.set_aside.push(unreadable);
                saved.is_stand_in = true;
            }
            None => {}
        }
        saved
    }

    pub fn to_fields(&self) -> BTreeMap<String, String> {
        let mut texts: Vec<_> = self.set_aside.iter().map(|aside| aside.text.clone()).collect();
        let main = texts.pop_if(|_| self.is_stand_in).unwrap_or_else(|| self.state.to_json());
        let others = texts
            .into_iter()
            .zip(1..)
            .map(|(text, number)| (format!("{SET_ASIDE_FIELD}{number}"), text));
        others.chain([(STATE_FIELD.to_owned(), main)]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_beside_an_unreadable_state_lose_neither() {
        let newer = BTreeMap::from([(STATE_FIELD.to_owned(), r#"{"version": 7}"#.to_owned())]);
        let mut saved = Saved::from_fields(&newer);
        assert!(
            saved.set_aside[0].state.as_ref().unwrap_err().to_string().contains("newer Earprint")
        );
        assert_eq!(saved.to_fields(), newer);

        (saved.state.profile.name, saved.is_stand_in) = ("L1".into(), false);
        let mut fields = saved.to_fields();
        let reopened = Saved::from_fields(&fields);
        assert_eq!(
            (&*reopened.state.profile.name, &reopened.set_aside[0].text),
            ("L1", &newer[STATE_FIELD])
        );

        fields.insert(STATE_FIELD.into(), "damaged".into());
        assert_eq!(Saved::from_fields(&fields).to_fields(), fields);
    }
}
