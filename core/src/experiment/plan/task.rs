//! What a listener is told, and what they are asked.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{Scale, require_distinct};
use crate::{Result, refuse};

/// How the listener gives a direction.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pointing {
    /// With the mouse or the keys, in the top and the side view.
    Views,
    /// By turning the nose towards it.
    Head,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    /// Shown at the start of each sitting, unless it is empty.
    pub instructions: String,
    /// Before the first trial a sound repeats, so that the level can be set.
    pub sets_level: bool,
    /// As the plan has it. [`Task::waits_for_head`] says what happens.
    pub faces_ahead: bool,
    pub pointing: Pointing,
    /// A head that is no further off than this faces ahead, and one that turns no further is still.
    pub head_tolerance_degrees: f32,
    pub asks_distance: bool,
    pub ratings: Vec<Scale>,
}

/// A plan file leaves out whatever is as here, so these values never change.
impl Default for Task {
    fn default() -> Self {
        Self {
            instructions: String::new(),
            sets_level: false,
            faces_ahead: false,
            pointing: Pointing::Views,
            head_tolerance_degrees: 5.0,
            asks_distance: false,
            ratings: Vec::new(),
        }
    }
}

impl Task {
    pub const MAX_RATINGS: usize = 8;
    pub const MAX_INSTRUCTIONS: usize = 5000;
    pub const HEAD_TOLERANCES: RangeInclusive<f32> = 1.0..=45.0;

    /// Whether a trial waits until the listener faces ahead. Whoever points with the head would
    /// otherwise hear each sound while still turned towards the last.
    pub fn waits_for_head(&self) -> bool {
        self.faces_ahead || self.pointing == Pointing::Head
    }

    /// What is asked after the direction, in order.
    pub fn scales(&self) -> Vec<Scale> {
        let distance = self.asks_distance.then(Scale::distance);
        distance.into_iter().chain(self.ratings.iter().cloned()).collect()
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.instructions.chars().count() > Self::MAX_INSTRUCTIONS {
            refuse!("the instructions are longer than {} letters", Self::MAX_INSTRUCTIONS);
        }
        if self.ratings.len() > Self::MAX_RATINGS {
            let count = self.ratings.len();
            refuse!("that makes {count} ratings, and the limit is {}", Self::MAX_RATINGS);
        }
        self.ratings.iter().try_for_each(Scale::check)?;
        // A results file is read without regard to where its headings part their words.
        require_distinct("ratings", self.ratings.iter().map(|scale| scale.key().replace('_', "")))
    }
}
