//! How much a sweep sounds like each of the poses, for any head of the population.

use ndarray::{Array1, Array2, ArrayView2, ArrayView3, Axis};

use super::pose_model::{FEATURE_NOISE_DB2, JUDGED_FEATURES, centred_features};
use super::{POSE_COUNT, pose};
use crate::dsp::Factored;
use crate::hrtf::population::mirrors;
use crate::hrtf::{Population, Spectra};

/// The error of a sweep's level, which the population does not hold.
const LEVEL_NOISE_DB2: f32 = 1.0;
/// The deviation of an ITD from the mean head's: this much, and a share of the ITD itself.
const ITD_DEVIATION_SECONDS: f32 = 60e-6;
const ITD_DEVIATION_SHARE: f32 = 0.1;
/// Student's t with these degrees of freedom lets no one odd ear or ITD decide alone.
const FREEDOM: f32 = 8.0;

pub struct Resemblance {
    left_ears: Vec<UsualEar>,
    itds_seconds: Vec<f32>,
}

/// The features of the population's left ears in one pose.
struct UsualEar {
    mean: Array1<f32>,
    covariance: Factored,
}

impl Resemblance {
    /// The `examples` are the population's: example, pose, feature.
    pub fn new(examples: ArrayView3<f32>, population: &Population) -> Self {
        Self {
            left_ears: examples.axis_iter(Axis(1)).map(UsualEar::new).collect(),
            itds_seconds: population.mean_at(&pose::directions()).itd_seconds,
        }
    }

    /// The negative log-likelihood of each sweep in each pose: sweep, pose. The sweeps should cover
    /// most of the poses, since their mean stands for the loudspeaker and the microphones.
    pub fn costs(&self, sweeps: &Spectra) -> Array2<f32> {
        let [left, right] = [0, 1].map(|ear| centred_features(sweeps.db.index_axis(Axis(1), ear)));
        let mut costs = Array2::zeros((sweeps.directions.len(), POSE_COUNT));
        for (pose, mirrored) in mirrors(&pose::directions()).into_iter().enumerate() {
            let mut costs = costs.column_mut(pose);
            costs += &self.left_ears[pose].costs(&left);
            // A right ear hears what a left one does in the mirrored pose.
            costs += &self.left_ears[mirrored].costs(&right);
            let usual_itd = self.itds_seconds[pose];
            let deviation = ITD_DEVIATION_SECONDS.hypot(ITD_DEVIATION_SHARE * usual_itd);
            for (cost, itd) in costs.iter_mut().zip(&sweeps.itd_seconds) {
                *cost += 2.0 * student(((itd - usual_itd) / deviation).powi(2), 1);
            }
        }
        costs
    }
}

impl UsualEar {
    fn new(examples: ArrayView2<f32>) -> Self {
        let count = examples.nrows() as f32;
        let mean = examples.sum_axis(Axis(0)) / count;
        let deviations = &examples - &mean;
        let noise = FEATURE_NOISE_DB2 * Array2::eye(JUDGED_FEATURES) + LEVEL_NOISE_DB2;
        let covariance = deviations.t().dot(&deviations) / count + noise;
        Self { mean, covariance: Factored::new(covariance.view()) }
    }

    /// For each row of `features`.
    fn costs(&self, features: &Array2<f32>) -> Array1<f32> {
        let errors = (features - &self.mean).reversed_axes();
        let distances2 = (self.covariance.solve(errors.view()) * errors).sum_axis(Axis(0));
        distances2.mapv(|distance2| student(distance2, JUDGED_FEATURES))
            + self.covariance.ln_determinant() / 2.0
    }
}

/// The negative log-density at a squared Mahalanobis distance, less a constant.
fn student(distance2: f32, dimensions: usize) -> f32 {
    (FREEDOM + dimensions as f32) / 2.0 * (distance2 / FREEDOM).ln_1p()
}
