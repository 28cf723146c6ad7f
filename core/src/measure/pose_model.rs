//! What the population's ears give in the sixteen poses, which every take is judged and fitted by.

use ndarray::{Array2, ArrayView2, Axis, s};

use super::deviation::MishapPatterns;
use super::resemblance::Resemblance;
use super::{Take, pose};
use crate::hrtf::population::{Completion, features};
use crate::hrtf::{HrtfSet, Population};

/// A take is judged by the features from 0.7 to 16 kHz.
pub const JUDGED_FEATURES: usize = 30;
/// The error of each feature of a real take, which the population does not hold.
pub const FEATURE_NOISE_DB2: f32 = 2.0;

/// Making it takes longer than judging a take does, so keep it for several.
pub struct PoseModel<'a> {
    pub(super) population: &'a Population,
    pub(super) completion: Completion<'a>,
    pub(super) resemblance: Resemblance,
    pub(super) mishaps: MishapPatterns,
}

impl<'a> PoseModel<'a> {
    pub fn new(population: &'a Population) -> Self {
        let directions = pose::directions();
        let examples = population.examples(&directions).slice_move(s![.., .., ..JUDGED_FEATURES]);
        Self {
            population,
            completion: Completion::new(population, &directions),
            resemblance: Resemblance::new(examples.view(), population),
            mishaps: MishapPatterns::new(examples.view(), population),
        }
    }

    /// What [`Take::head`] gives, but sooner.
    pub fn head(&self, take: &Take) -> HrtfSet {
        take.completed(self.population, &self.completion)
    }
}

/// The judged features of each row of levels, less their mean over the rows. That takes away what
/// the loudspeaker and the microphone add to all.
pub fn centred_features(levels_db: ArrayView2<f32>) -> Array2<f32> {
    let judged = features(levels_db).slice_move(s![.., ..JUDGED_FEATURES]);
    &judged - judged.sum_axis(Axis(0)) / judged.nrows() as f32
}
