//! Which of a plan's targets a SOFA file, or a room with its own ears, has no measurement for.

use super::{Condition, Loaded, Plan, TrialRoom};
use crate::Result;
use crate::geometry::{Direction, nearest};
use crate::heads::HeadRecipe;
use crate::hrtf::HrtfSet;

/// A target that is no further than this from one of a room's loudspeakers is at it.
const AT_SPEAKER_DEGREES: f32 = 3.0;

impl Plan {
    /// A sentence for each condition that has such targets. A condition whose slot is empty has
    /// none yet.
    pub fn unmeasured_targets(&self, loaded: Loaded) -> Result<Vec<String>> {
        let mut sentences = Vec::new();
        for condition in &self.conditions {
            let recipe = condition.head.recipe(&self.files, loaded).ok();
            let hrtf = match &recipe {
                Some(HeadRecipe::Imported(file) | HeadRecipe::Unequalised(file)) => {
                    Some(file.hrtf()?)
                }
                _ => None,
            };
            sentences.extend(self.unmeasured_in(condition, recipe.as_ref().zip(hrtf.as_ref())));
        }
        Ok(sentences)
    }

    /// The sentence for one condition, given its `head`'s recipe and what that has made.
    pub(in crate::experiment) fn unmeasured_in(
        &self,
        condition: &Condition,
        head: Option<(&HeadRecipe, &HrtfSet)>,
    ) -> Option<String> {
        if let Some(TrialRoom::Measured { path, has_own_ears: true }) = &condition.room {
            let room = self.files.room(path).ok()?;
            return self.name_targets(condition, room.name(), |target| {
                room.speakers().iter().all(|speaker| speaker.angle_to(target) > AT_SPEAKER_DEGREES)
            });
        }
        let (HeadRecipe::Imported(file) | HeadRecipe::Unequalised(file), hrtf) = head? else {
            return None;
        };
        // The directions that were filled in follow those that were measured.
        let is_filled_in =
            |target| nearest(&hrtf.spectra().directions, target) >= file.coverage.kept;
        self.name_targets(condition, &file.name, is_filled_in)
    }

    fn name_targets(
        &self,
        condition: &Condition,
        file: &str,
        is_unmeasured: impl Fn(Direction) -> bool,
    ) -> Option<String> {
        let targets = self.angles();
        let mut unmeasured = Vec::new();
        for &[azimuth, elevation] in &targets {
            if is_unmeasured(Direction::new(azimuth, elevation)) {
                unmeasured.push(format!("[{azimuth}, {elevation}]"));
            }
        }
        (!unmeasured.is_empty()).then(|| {
            format!(
                "{}: {file} has no measurement near {} of the {} targets, so there the head is \
                 filled in from other people's: {}.",
                condition.name(),
                unmeasured.len(),
                targets.len(),
                unmeasured.join(", ")
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hrtf::{sofa, sphere};
    use crate::swm::Profile;

    #[test]
    fn targets_off_a_measured_ring_are_named_and_those_on_it_are_not() {
        let folder = tempfile::tempdir().unwrap();
        let ring = (0..36).map(|step| Direction::new(10.0 * step as f32, 0.0)).collect();
        let file = sofa::encode(&sphere::ears(ring, 16_000.0), "", "").unwrap();
        std::fs::write(folder.path().join("ring.sofa"), file).unwrap();
        let sentences = |directions: &str| {
            let path = folder.path().join("plan.toml");
            let text = format!("conditions = KEMAR, SOFA A, ring.sofa\ndirections = {directions}");
            std::fs::write(&path, text).unwrap();
            let nobody = Loaded { profile: &Profile::default(), slots: &[None, None] };
            Plan::load(&path).unwrap().unmeasured_targets(nobody).unwrap()
        };
        assert_eq!(sentences("ring"), [""; 0]);
        let [sentence] = &sentences("[[35, 0], [35, 40], [-90, -20]]")[..] else { panic!() };
        assert!(sentence.starts_with("ring: ring.sofa has no measurement near 2 of the 3 targets"));
        assert!(sentence.ends_with(": [35, 40], [-90, -20]."), "{sentence}");
    }
}
