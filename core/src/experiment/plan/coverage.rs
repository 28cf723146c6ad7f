//! Which of a plan's targets a SOFA file has no measurement for.

use super::{Loaded, Plan};
use crate::Result;
use crate::geometry::{Direction, nearest};
use crate::heads::HeadRecipe;
use crate::hrtf::HrtfSet;

impl Plan {
    /// A sentence for each condition that has such targets. A condition whose slot is empty has
    /// none yet.
    pub fn unmeasured_targets(&self, loaded: Loaded) -> Result<Vec<String>> {
        let mut sentences = Vec::new();
        for (index, condition) in self.conditions.iter().enumerate() {
            let Ok(recipe) = condition.head.recipe(&self.files, loaded) else { continue };
            if let HeadRecipe::Imported(file) | HeadRecipe::Unequalised(file) = &recipe {
                sentences.extend(self.unmeasured_in(index, &recipe, &file.hrtf()?));
            }
        }
        Ok(sentences)
    }

    /// The sentence for one condition, whose `recipe` has made this `hrtf`.
    pub(in crate::experiment) fn unmeasured_in(
        &self,
        condition: usize,
        recipe: &HeadRecipe,
        hrtf: &HrtfSet,
    ) -> Option<String> {
        let (HeadRecipe::Imported(file) | HeadRecipe::Unequalised(file)) = recipe else {
            return None;
        };
        // The directions that were filled in follow those that were measured.
        let directions = &hrtf.spectra().directions;
        let is_filled_in = |&&[azimuth, elevation]: &&[f32; 2]| {
            nearest(directions, Direction::new(azimuth, elevation)) >= file.coverage.kept
        };
        let targets = self.angles();
        let unmeasured = Vec::from_iter(targets.iter().filter(is_filled_in));
        let pair = |[azimuth, elevation]: &&[f32; 2]| format!("[{azimuth}, {elevation}]");
        (!unmeasured.is_empty()).then(|| {
            format!(
                "{}: {} has no measurement near {} of the {} targets, so there the head is filled \
                 in from other people's: {}.",
                self.conditions[condition].name(),
                file.name,
                unmeasured.len(),
                targets.len(),
                Vec::from_iter(unmeasured.iter().map(pair)).join(", ")
            )
        })
    }
}
