//! The user's settings, as the newest format stores them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use earprint_core::experiment::{Loaded, Plan};
use earprint_core::files::Correction;
use earprint_core::heads::{HeadChoice, HeadRecipe};
use earprint_core::hrtf::ImportedHrtf;
use earprint_core::localize::Classifier;
use earprint_core::render::RoomSettings;
use earprint_core::swm::{Method, Profile};
use earprint_core::{Result, refuse};
use serde::{Deserialize, Serialize};

use super::{Membership, RandomId, RoomInUse, Tracking};
use crate::parameters::MAX_ROOMS;
use crate::parameters::values::SceneRooms;

/// A track renders from its own state alone. In a scene, the first group of fields is its copy of
/// what all the tracks share.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct State {
    pub profile: Profile,
    pub sofa: [Option<Arc<ImportedHrtf>>; 2],
    /// What plays while the `HRTF` lane is on Personal.
    pub head: HeadChoice,
    /// A lane picks one by its slot, so the others stay in place when one is deleted.
    pub rooms: [Option<NamedRoom>; MAX_ROOMS],
    pub headphones: Option<HeadphoneCorrection>,
    /// The track that corrects the whole mix, if one does.
    pub corrector: Option<RandomId>,
    pub tracking: Tracking,
    /// An export holds the headphone correction, the tracker's pose and audition sounds.
    pub prints_monitoring: bool,

    pub membership: Membership,
    pub measured_room: Option<RoomInUse>,
    pub plan: Plan,
    pub analysis: AnalysisSettings,
    /// Of the sources, by their index.
    pub names: BTreeMap<usize, String>,
    /// The input holds microphones in the listener's ears, and must not reach a loudspeaker.
    pub is_input_muted: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NamedRoom {
    pub name: String,
    /// Each track has a send of its own. The amount here is for a track that enters with none.
    pub settings: RoomSettings,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HeadphoneCorrection {
    pub name: String,
    pub correction: Correction,
    pub is_on: bool,
}

impl HeadphoneCorrection {
    pub fn own(correction: &Correction) -> Self {
        Self { name: "Measured on your ears".into(), correction: correction.clone(), is_on: true }
    }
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
    /// A listener's own correction comes and goes with them.
    pub fn set_profile(&mut self, profile: Profile) {
        if profile.headphones != self.profile.headphones {
            if self.has_own_correction() {
                self.headphones = None;
            }
            if let Some(correction) = &profile.headphones {
                self.headphones = Some(HeadphoneCorrection::own(correction));
            }
        }
        self.profile = profile;
    }

    /// Whether the loaded correction is the one that was measured on the listener.
    pub fn has_own_correction(&self) -> bool {
        let loaded = self.headphones.as_ref().map(|headphones| &headphones.correction);
        loaded.is_some() && loaded == self.profile.headphones.as_deref()
    }

    /// A correction from elsewhere, such as AutoEq's, whose broad trend a measured one can follow.
    pub fn published_correction(&self) -> Option<&HeadphoneCorrection> {
        self.headphones.as_ref().filter(|_| !self.has_own_correction())
    }

    /// The head that plays when the `HRTF` lane is on this choice. Personal means the scene's head,
    /// which also stands in for an empty slot.
    pub fn playing(&self, choice: HeadChoice) -> HeadChoice {
        let is_there =
            |choice: HeadChoice| choice.sofa_slot().is_none_or(|slot| self.sofa[slot].is_some());
        match choice {
            _ if choice != HeadChoice::Personal && is_there(choice) => choice,
            _ if is_there(self.head) => self.head,
            _ => HeadChoice::Personal,
        }
    }

    /// The head that the user has asked for, while the `HRTF` lane is on this choice.
    pub fn chosen(&self, choice: HeadChoice) -> HeadChoice {
        if choice == HeadChoice::Personal { self.head } else { choice }
    }

    pub fn scene_rooms(&self) -> SceneRooms {
        self.rooms.each_ref().map(|slot| slot.as_ref().map(|room| room.settings))
    }

    pub fn corrects_whole_mix(&self) -> bool {
        self.membership.seat().is_some_and(|seat| Some(seat.track) == self.corrector)
    }

    /// Whether its copy of the scene is the same as the `other`'s.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.profile == other.profile
            && self.sofa == other.sofa
            && self.head == other.head
            && self.rooms == other.rooms
            && self.headphones == other.headphones
            && self.corrector == other.corrector
            && self.tracking == other.tracking
            && self.prints_monitoring == other.prints_monitoring
    }

    /// What a choice of the `HRTF` parameter names.
    pub fn recipe(&self, choice: HeadChoice) -> HeadRecipe {
        match choice.sofa_slot().and_then(|slot| self.sofa[slot].clone()) {
            Some(file) => HeadRecipe::Imported(file),
            None => {
                let method = choice.method().unwrap_or(Method::Personal);
                HeadRecipe::synthesised(method, &self.profile)
            }
        }
    }

    /// The heads that a plan can name without bringing a file of its own.
    pub fn loaded(&self) -> Loaded<'_> {
        Loaded { profile: &self.profile, slots: &self.sofa }
    }

    pub fn active_correction(&self) -> Option<&Correction> {
        let headphones = self.headphones.as_ref()?;
        headphones.is_on.then_some(&headphones.correction)
    }

    pub fn active_room(&self) -> Option<&RoomInUse> {
        self.measured_room.as_ref().filter(|room| room.is_on)
    }

    /// What takes the place of the usual correction while the measured room plays. One switch
    /// turns both off.
    pub fn room_correction(&self) -> Option<&Correction> {
        let is_on = self.headphones.as_ref().is_none_or(|headphones| headphones.is_on);
        self.active_room()?.own_correction().filter(|_| is_on)
    }

    /// Refuses what has the right form and still cannot be played.
    pub(super) fn check(&self) -> Result<()> {
        for file in self.sofa.iter().flatten() {
            file.hrtf()?;
        }
        if !self.rooms.iter().flatten().all(|room| room.settings.is_in_range()) {
            refuse!("they are damaged (a room is out of range)");
        }
        if let Some(room) = &self.measured_room {
            room.check()?;
        }
        if !AnalysisSettings::INTEGRATION_SECONDS.contains(&self.analysis.integration_seconds) {
            refuse!("they are damaged (integration time)");
        }
        Ok(())
    }
}
