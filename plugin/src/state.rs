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

use crate::tracker::Tracking;

const VERSION: u64 = 1;
const STATE_FIELD: &str = "earprint";
/// Where a state that could not be read is kept once there is a new one.
const UNREADABLE_FIELD: &str = "unreadable";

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

/// A stored state that this version cannot read. It goes back into every save until the user
/// discards it.
#[derive(Clone)]
pub struct Unreadable {
    text: String,
    pub reason: String,
}

#[derive(Default)]
pub struct Saved {
    pub state: State,
    pub unreadable: Option<Unreadable>,
    /// Whether `state` holds anything of the user's, rather than standing in for `unreadable`.
    pub is_own: bool,
}

impl Saved {
    pub fn from_fields(fields: &BTreeMap<String, String>) -> Self {
        let kept = |text: &String, reason: String| Some(Unreadable { text: text.clone(), reason });
        let earlier = fields
            .get(UNREADABLE_FIELD)
            .and_then(|text| kept(text, "they were set aside earlier".into()));
        let Some(text) = fields.get(STATE_FIELD) else {
            return Self { unreadable: earlier, ..Self::default() };
        };
        let parsed = std::panic::catch_unwind(|| State::from_json(text))
            .unwrap_or_else(|_| Err(Error::new("they are damaged")));
        match parsed {
            Ok(state) => Self { state, unreadable: earlier, is_own: true },
            Err(error) => Self { unreadable: kept(text, error.to_string()), ..Self::default() },
        }
    }

    pub fn to_fields(&self) -> BTreeMap<String, String> {
        let fields = match &self.unreadable {
            None => vec![(STATE_FIELD, self.state.to_json())],
            Some(unreadable) if self.is_own => vec![
                (STATE_FIELD, self.state.to_json()),
                (UNREADABLE_FIELD, unreadable.text.clone()),
            ],
            Some(unreadable) => vec![(STATE_FIELD, unreadable.text.clone())],
        };
        fields.into_iter().map(|(name, text)| (name.to_owned(), text)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_beside_an_unreadable_state_lose_neither() {
        let newer = BTreeMap::from([(STATE_FIELD.to_owned(), r#"{"version": 7}"#.to_owned())]);
        let mut saved = Saved::from_fields(&newer);
        assert!(saved.unreadable.as_ref().unwrap().reason.contains("newer Earprint"));
        assert_eq!(saved.to_fields(), newer);

        (saved.state.profile.name, saved.is_own) = ("L1".into(), true);
        let reopened = Saved::from_fields(&saved.to_fields());
        assert_eq!(
            (&*reopened.state.profile.name, &reopened.unreadable.unwrap().text),
            ("L1", &newer[STATE_FIELD])
        );
    }
}
