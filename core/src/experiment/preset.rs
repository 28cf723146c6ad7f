//! A study as a `.vstpreset` file, which sets the plugin up from any VST3 host.
//!
//! It holds no state of the plugin's, only what to change in it. So the format of a state stays the
//! plugin's own, and a gain or a headphone correction outlasts the next participant's preset.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Plan;
use crate::hrtf::ImportedHrtf;
use crate::swm::Profile;
use crate::{Error, Result};

/// Of the plugin for one source. A host loads a preset only into the plugin that it names.
pub const VST3_CLASS_ID: [u8; 16] = *b"EarprintBinaural";
/// Among the fields that the plugin's framework hands over when a host loads a state.
const FIELD: &str = "study";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StudyPreset {
    pub plan: Plan,
    /// `None` leaves the listener who is loaded.
    pub profile: Option<Profile>,
    /// `None` leaves that slot as it is.
    pub sofa: [Option<Arc<ImportedHrtf>>; 2],
}

impl StudyPreset {
    /// Whether these fields of a state are a preset's, rather than a project's.
    pub fn is_in(fields: &BTreeMap<String, String>) -> bool {
        fields.contains_key(FIELD)
    }

    /// `None` if the fields are a project's.
    pub fn from_fields(fields: &BTreeMap<String, String>) -> Option<Result<Self>> {
        fields.get(FIELD).map(|text| Self::parse(text))
    }

    fn parse(text: &str) -> Result<Self> {
        let preset: Self = serde_json::from_str(text).map_err(Error::new)?;
        for file in preset.sofa.iter().flatten() {
            file.hrtf()?;
        }
        Ok(preset)
    }

    /// What a host hands to the plugin: the framework's envelope, with no parameter in it.
    pub fn component_state(&self) -> Vec<u8> {
        let fields = BTreeMap::from([(FIELD, serde_json::json!(self).to_string())]);
        let version = env!("CARGO_PKG_VERSION");
        serde_json::json!({"version": version, "params": {}, "fields": fields}).to_string().into()
    }

    /// In Steinberg's "Preset Format": a header, the chunks, and a list of them. The one chunk is
    /// the component's state.
    pub fn to_file(&self) -> Vec<u8> {
        const HEADER_BYTES: u64 = 48;
        const FORMAT_VERSION: u32 = 1;
        const CHUNKS: u32 = 1;
        let state = self.component_state();
        let state_bytes = state.len() as u64;
        let class: String = VST3_CLASS_ID.iter().map(|byte| format!("{byte:02X}")).collect();
        let list_offset = HEADER_BYTES + state_bytes;
        let header: [&[u8]; 4] =
            [b"VST3", &FORMAT_VERSION.to_le_bytes(), class.as_bytes(), &list_offset.to_le_bytes()];
        let entry: [&[u8]; 3] = [b"Comp", &HEADER_BYTES.to_le_bytes(), &state_bytes.to_le_bytes()];
        let list: [&[u8]; 3] = [b"List", &CHUNKS.to_le_bytes(), &entry.concat()];
        [header.concat(), state, list.concat()].concat()
    }

    /// Whether a file that starts so is one that [`Self::to_file`] made, and none that a host saved.
    pub fn is_start_of_file(start: &str) -> bool {
        start.starts_with("VST3")
            && start.contains(&format!(r#""params":{{}},"fields":{{"{FIELD}""#))
    }
}
