//! What a test presents: its conditions, sounds and directions, and their order.

mod condition;
mod coverage;
mod files;
mod head;
mod key;
mod recording;
mod room;
mod scale;
mod section;
mod task;
#[cfg(test)]
mod tests;
mod text;
mod trials;
mod values;

use std::ops::RangeInclusive;
use std::path::Path;

use serde::{Deserialize, Serialize};

pub use self::condition::Condition;
pub use self::files::{Attachment, Attachments};
pub use self::head::{EarsChoice, HeadSource, Loaded, NamedHead, SofaSource};
pub use self::key::{TrialRamp, automation_csv, key_csv};
pub use self::recording::RecordedSound;
pub use self::room::TrialRoom;
pub use self::scale::{Grading, Scale};
pub use self::task::{Pointing, Task};
pub use self::trials::Trial;
pub use self::values::parse_distances;
use self::values::within;
use super::name::as_seen;
use crate::heads::HeadChoice;
use crate::{Result, refuse};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", try_from = "toml::Value")]
pub enum Directions {
    /// Evenly round the horizon, starting in front.
    Ring,
    /// Evenly from 30° below the front, over the head, to 30° below the back.
    Median,
    /// Evenly over the whole sphere.
    Sphere,
    /// Azimuths and elevations.
    #[serde(untagged)]
    List(Vec<[f32; 2]>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Stimulus {
    Bursts,
    Track,
    /// The path of one of the plan's files.
    File(String),
}

impl Stimulus {
    /// As the key and the results give it.
    pub fn name(&self) -> &str {
        match self {
            Self::Bursts => "bursts",
            Self::Track => "track",
            Self::File(path) => file_stem(path),
        }
    }
}

/// Without its folders and its ending. A project may come from a system with the other slash.
pub fn file_stem(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    Path::new(name).file_stem().and_then(|stem| stem.to_str()).unwrap_or(name)
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    /// Each repetition holds every condition, shuffled together.
    Interleaved,
    /// One condition after another, in an order that the participant number decides.
    Blocked,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "files::StoredPlan", into = "files::StoredPlan")]
pub struct Plan {
    pub conditions: Vec<Condition>,
    pub stimuli: Vec<Stimulus>,
    pub directions: Directions,
    /// How many directions, unless they are listed.
    pub count: u32,
    pub repetitions: u32,
    /// Each direction is played at each of them.
    pub distances_metres: Vec<f32>,
    /// Each trial's level is drawn from within this many dB of the nominal one.
    pub roving_db: f32,
    /// From one trial to the next in the `Trial` lane.
    pub interval_seconds: f32,
    pub seed: u32,
    pub order: Order,
    /// Each number from 1 has an order of its own. With 0, everyone gets the same.
    pub participant: u32,
    /// How many sounds with feedback come first.
    pub training: u32,
    /// The training takes the first values of the `Trial` lane.
    pub trains_in_lane: bool,
    /// A guided test waits after every so many answers; 0 for never.
    pub break_every: u32,
    pub task: Task,
    /// What the paths among the conditions and the stimuli held when they were loaded.
    pub files: Attachments,
}

/// A plan file leaves out whatever is as here, so these values never change.
impl Default for Plan {
    fn default() -> Self {
        let choices = [HeadChoice::Personal, HeadChoice::PublishedSwm, HeadChoice::Kemar];
        Self {
            conditions: choices.map(Condition::from).to_vec(),
            stimuli: vec![Stimulus::Bursts],
            directions: Directions::Sphere,
            count: 24,
            repetitions: 1,
            distances_metres: vec![1.2],
            roving_db: 3.0,
            interval_seconds: 6.0,
            seed: 1,
            order: Order::Interleaved,
            participant: 0,
            training: 5,
            trains_in_lane: false,
            break_every: 0,
            task: Task::default(),
            files: Attachments::default(),
        }
    }
}

impl Plan {
    /// The range of the `Trial` parameter.
    pub const MAX_TRIALS: u32 = 999;
    pub const MAX_CONDITIONS: usize = 12;
    pub const MAX_STIMULI: usize = 8;
    pub const MAX_DISTANCES: usize = 16;
    pub const MAX_TRAINING: u32 = 200;
    pub const MAX_PARTICIPANT: u32 = 9999;
    pub const DISTANCES: RangeInclusive<f32> = 0.15..=50.0;
    pub const ROVINGS_DB: RangeInclusive<f32> = 0.0..=10.0;
    pub const INTERVALS: RangeInclusive<f32> = 1.0..=120.0;

    /// Without the training.
    pub fn trial_count(&self) -> usize {
        self.trials_per_repetition() * self.repetitions as usize
    }

    pub(super) fn trials_per_repetition(&self) -> usize {
        let directions = match &self.directions {
            Directions::List(list) => list.len(),
            _ => self.count as usize,
        };
        self.conditions.len() * self.stimuli.len() * directions * self.distances_metres.len()
    }

    /// Whether it cannot be run without a head tracker.
    pub fn needs_tracker(&self) -> bool {
        self.has_tracking() || self.task.waits_for_head()
    }

    pub fn has_tracking(&self) -> bool {
        self.conditions.iter().any(|condition| condition.is_tracked)
    }

    pub fn has_rooms(&self) -> bool {
        self.conditions.iter().any(|condition| condition.room.is_some())
    }

    /// The highest value of the `Trial` lane that presents anything.
    pub fn lane_count(&self) -> usize {
        self.trial_count() + if self.trains_in_lane { self.training as usize } else { 0 }
    }

    pub fn check(&self) -> Result<()> {
        if self.trial_count() == 0 {
            refuse!(
                "a plan needs at least one condition, one stimulus, one direction and one distance"
            );
        }
        for (kind, count, limit) in [
            ("conditions", self.conditions.len(), Self::MAX_CONDITIONS),
            ("stimuli", self.stimuli.len(), Self::MAX_STIMULI),
            ("distances", self.distances_metres.len(), Self::MAX_DISTANCES),
            ("trials", self.lane_count(), Self::MAX_TRIALS as usize),
        ] {
            if count > limit {
                refuse!("that makes {count} {kind}, and the limit is {limit}");
            }
        }
        for condition in &self.conditions {
            condition.head.check_name()?;
        }
        for &metres in &self.distances_metres {
            within("distance", metres, Self::DISTANCES)?;
        }
        self.task.check()?;
        let distances = self.distances_metres.iter().map(|metres| format!("{metres} m"));
        require_distinct("distances", distances)?;
        require_distinct("conditions", self.conditions.iter().map(Condition::recorded_name))?;
        require_distinct("stimuli", self.stimuli.iter().map(|stimulus| as_seen(stimulus.name())))
    }

    /// Adds a condition, with a number after its name if another has that name.
    pub fn add_condition(&mut self, mut head: NamedHead) {
        let stem: String = head.name.chars().take(NamedHead::MAX_NAME - 3).collect();
        let mut number = 1;
        let spelling = |head: &NamedHead| head.recorded_name().to_lowercase();
        while self.conditions.iter().any(|other| spelling(&other.head) == spelling(&head)) {
            number += 1;
            head.name = format!("{stem} {number}");
        }
        self.conditions.push(head.into());
    }
}

/// Results are grouped by name, in any letter case.
fn require_distinct(kind: &str, names: impl Iterator<Item = String>) -> Result<()> {
    let mut seen = std::collections::HashSet::new();
    for name in names {
        if !seen.insert(name.to_lowercase()) {
            refuse!("{name} is among the {kind} twice");
        }
    }
    Ok(())
}
