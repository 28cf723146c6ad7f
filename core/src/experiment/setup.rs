//! The record of how a test was run, and whether it can go on as things are now.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::figure::rounded;
use super::{Plan, Repertoire};
use crate::files::{Correction, read_text};
use crate::geometry::Direction;
use crate::heads::{Fingerprint, Head, HeadChoice};
use crate::swm::Profile;
use crate::{Error, Result, refuse};

/// The record is named as its results are, but for this ending.
pub(super) const SETUP_EXTENSION: &str = "setup.toml";

/// Who decides what plays.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    /// The editor steps through the plan.
    Guided,
    /// The editor picks the trials that tell two heads apart.
    Quick,
    /// The host's `Trial` lane steps through the plan.
    TrialLane,
    /// The host's `Azimuth`, `Elevation` and `HRTF` lanes do, with no plan and so no end.
    DirectLanes,
}

impl Mode {
    /// The other modes bring a plan of their own, and leave the project's alone.
    pub fn uses_project_plan(self) -> bool {
        matches!(self, Self::Guided | Self::TrialLane)
    }

    /// Each answer brings the next trial. In the other modes the host sets the pace.
    pub fn is_self_paced(self) -> bool {
        matches!(self, Self::Guided | Self::Quick)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub version: u32,
    pub listener: String,
    pub mode: Mode,
    /// Without its files, for which the sittings hold fingerprints.
    pub plan: Plan,
    pub profile: Profile,
    /// The results say how the head moved.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub logs_head: bool,
    /// Version 1 has no sittings, and only the names of the files in the two slots.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sofa_files: Option<[String; 2]>,
    /// One for the start, and one for each time that the test was resumed.
    #[serde(default, rename = "sitting")]
    pub sittings: Vec<Sitting>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sitting {
    pub began_at: String,
    pub answers_before: usize,
    #[serde(flatten)]
    pub rig: Rig,
}

/// All that shapes what the listener hears, beside the plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rig {
    pub release: String,
    pub rate: u32,
    pub gain_db: f64,
    pub correction: Option<Material>,
    pub heads: Vec<Material>,
    pub stimuli: Vec<Material>,
    /// The measured ones. The plan holds all of a simulated one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rooms: Vec<Material>,
}

/// A head, a stimulus, a measured room or a headphone correction.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Material {
    pub name: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub fingerprint: String,
    /// A few points of a head's spectrum. They show whether another release makes the same head
    /// from the same recipe, which a hash could not: systems round differently.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub levels_db: Vec<f64>,
}

/// As the record holds a level.
pub(super) fn recorded_db(level_db: f32) -> f64 {
    rounded(level_db.into(), 2)
}

impl Material {
    pub(super) fn of_head(name: &str, description: String, head: &Head) -> Self {
        let spectra = head.hrtf.at(&[Direction::new(30.0, 10.0)]);
        let level = |(ear, bin): (usize, usize)| recorded_db(spectra.db[[0, ear, bin]]);
        Self {
            name: name.to_owned(),
            description,
            fingerprint: head.fingerprint.to_string(),
            levels_db: [(0, 20), (0, 40), (0, 60), (1, 20), (1, 40), (1, 60)].map(level).to_vec(),
        }
    }

    pub fn of_correction(name: &str, correction: &Correction) -> Self {
        let fingerprint = Fingerprint::of(&String::from(correction.clone())).to_string();
        Self { name: name.to_owned(), fingerprint, ..Self::default() }
    }

    fn has_levels_of(&self, other: &Self) -> bool {
        self.levels_db.iter().zip(&other.levels_db).all(|(one, other)| (one - other).abs() < 0.1)
    }

    /// A synthesised head is known by its levels alone once the release has changed, since a new
    /// release may spell the same recipe differently.
    fn sounds_like(&self, other: &Self, is_same_release: bool) -> bool {
        let is_known_by_levels = !is_same_release && !self.levels_db.is_empty();
        self.has_levels_of(other) && (is_known_by_levels || self.fingerprint == other.fingerprint)
    }
}

impl Rig {
    /// Fails if a head, a stimulus or a room cannot be played.
    pub fn new(
        repertoire: &Repertoire,
        gain_db: f32,
        correction: Option<Material>,
    ) -> Result<Self> {
        Ok(Self {
            release: env!("CARGO_PKG_VERSION").to_owned(),
            rate: repertoire.rate as u32,
            gain_db: recorded_db(gain_db),
            correction,
            heads: repertoire.head_records()?,
            stimuli: repertoire.stimulus_records()?,
            rooms: repertoire.room_records()?,
        })
    }
}

impl Setup {
    pub const VERSION: u32 = 2;

    pub fn new(listener: &str, mode: Mode, plan: &Plan, profile: &Profile) -> Self {
        Self {
            version: Self::VERSION,
            listener: listener.to_owned(),
            mode,
            plan: plan.without_files(),
            profile: profile.clone(),
            logs_head: plan.needs_tracker(),
            sofa_files: None,
            sittings: Vec::new(),
        }
    }

    /// Reads the record of the test whose results file this is.
    pub fn beside(results: &Path) -> Result<Self> {
        read_text(&results.with_extension(SETUP_EXTENSION), 10, |text| {
            let table: toml::Table = text.parse().map_err(Error::new)?;
            let version = table.get("version").and_then(toml::Value::as_integer);
            if version > Some(Self::VERSION.into()) {
                refuse!("a newer Earprint started that test");
            }
            table.try_into().map_err(Error::new)
        })
    }

    /// Fails with the first thing that would sound different `now`. Only the heads that `is_used`
    /// accepts by name count.
    pub(super) fn require_same(&self, now: &Rig, is_used: impl Fn(&str) -> bool) -> Result<()> {
        let Some(Sitting { rig: then, .. }) = self.sittings.last() else {
            return self.require_same_file_names(now, is_used);
        };
        let is_same_release = then.release == now.release;
        for (parts, present) in
            [(&then.heads, &now.heads), (&then.stimuli, &now.stimuli), (&then.rooms, &now.rooms)]
        {
            for part in parts.iter().filter(|part| is_used(&part.name)) {
                let Material { name, description, .. } = part;
                match present.iter().find(|other| other.name == *name) {
                    Some(other) if part.sounds_like(other, is_same_release) => {}
                    Some(other) if other.description != *description => {
                        refuse!("{name} was {description}, and is now {}.", other.description)
                    }
                    _ if is_same_release => refuse!(
                        "{name} is not what it was ({description}). Load what the test began with."
                    ),
                    _ => refuse!(
                        "{name} is not what it was in Earprint {} ({description}).",
                        then.release
                    ),
                }
            }
        }
        if then.rate != now.rate {
            refuse!("The sample rate was {} Hz, and is now {} Hz.", then.rate, now.rate);
        }
        // With direct lanes the host may well automate the gain, to rove the level.
        if self.mode != Mode::DirectLanes && (then.gain_db - now.gain_db).abs() > 0.05 {
            refuse!("Gain was {:.1} dB, and is now {:.1} dB.", then.gain_db, now.gain_db);
        }
        let [before, after] = [then, now].map(|rig| rig.correction.as_ref());
        if before.map(|part| &part.fingerprint) != after.map(|part| &part.fingerprint) {
            let [before, after] = [before, after].map(|part| part.map_or("off", |part| &part.name));
            let after = if after == before { "another file of that name" } else { after };
            refuse!("The headphone correction was {before}, and is now {after}.");
        }
        Ok(())
    }

    fn require_same_file_names(&self, now: &Rig, is_used: impl Fn(&str) -> bool) -> Result<()> {
        let slots = [HeadChoice::SofaA, HeadChoice::SofaB].map(HeadChoice::name);
        for (slot, file) in slots.into_iter().zip(self.sofa_files.iter().flatten()) {
            let is_planned = self.mode == Mode::DirectLanes
                || self.plan.conditions.iter().any(|condition| condition.name() == slot);
            let is_there = |head: &Material| {
                head.name == slot && head.description.starts_with(&format!("{file},"))
            };
            if is_planned && is_used(slot) && !now.heads.iter().any(is_there) {
                refuse!("{slot} was {file}. Load that under Other heads.");
            }
        }
        Ok(())
    }
}
