//! Finds in a take the mark of a mishap that shifts many poses at once.
//!
//! The population's takes are taken for a Gaussian with the covariance C. If a mishap adds the
//! pattern t to the deviation y from their mean, its size is tᵀC⁻¹y / tᵀC⁻¹t, and that is
//! tᵀC⁻¹y / √(tᵀC⁻¹t) standard deviations more than real ears would show.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use super::headphones::Target;
use super::{POSE_COUNT, POSES, pose};
use crate::dsp::Factored;
use crate::geometry::Direction;
use crate::hrtf::population::{features, mirrors};
use crate::hrtf::{BIN_HZ, BINS, Population, Spectra};

/// The features up to 16 kHz.
const USED_FEATURES: usize = 30;
/// What the population does not hold: an error of each feature, and of each pose's level and tilt.
const FEATURE_NOISE_DB2: f32 = 2.0;
const BROAD_NOISE_DB2: f32 = 20.0;
/// The pattern of a wrong height is that between loudspeakers this far below and above the ears.
const PROBE_DEGREES: f32 = 20.0;

/// Patterns and deviations are those of a left ear, with a row for each pose. The right ear is
/// mirrored.
pub struct Deviation<'a> {
    population: &'a Population,
    covariance: Factored,
    ears: [Array1<f32>; 2],
    /// For each ear, the pose in which it hears what a left ear does in each row.
    poses: [Vec<usize>; 2],
}

/// The likeliest time at which a microphone left its ear.
pub struct Fall {
    pub ear: usize,
    pub first_pose: usize,
    /// In standard deviations.
    pub evidence: f32,
}

impl<'a> Deviation<'a> {
    /// Of the `spectra` of the sixteen poses.
    pub fn new(spectra: &Spectra, population: &'a Population) -> Self {
        let directions = pose::directions();
        let examples = population.examples(&directions).slice_move(s![.., .., ..USED_FEATURES]);
        let count = examples.dim().0;
        let examples = examples.to_shape((count, POSE_COUNT * USED_FEATURES)).expect("sizes agree");
        let mean = examples.sum_axis(Axis(0)) / count as f32;
        let deviations = &examples - &mean;
        let covariance = deviations.t().dot(&deviations) / count as f32 + noise();

        let poses = [Vec::from_iter(0..POSE_COUNT), mirrors(&directions)];
        let ears = [0, 1].map(|ear| {
            pattern(spectra.db.index_axis(Axis(1), ear).select(Axis(0), &poses[ear]).view()) - &mean
        });
        Self { population, covariance: Factored::new(covariance.view()), ears, poses }
    }

    /// How far above the ears the loudspeaker seems to stand. Ears that lean do not look like that,
    /// since they put it higher in front and lower behind.
    pub fn loudspeaker_degrees(&self) -> f32 {
        let [low, high] = [-PROBE_DEGREES, PROBE_DEGREES].map(|degrees| {
            let loudspeaker = Direction::new(0.0, degrees);
            self.mean_ear(&POSES.map(|pose| pose.head().to_head(loudspeaker)))
        });
        let per_degree = pattern((high - low).view()) / (2.0 * PROBE_DEGREES);
        let weights = self.weights(&per_degree);
        weights.dot(&(&self.ears[0] + &self.ears[1])) / 2.0 / weights.dot(&per_degree)
    }

    /// Out of the ear, a microphone loses both the ear's resonances and its sense of direction.
    pub fn likeliest_fall(&self) -> Fall {
        let resonances =
            Array1::from_shape_fn(BINS, |bin| Target::Diffuse.db_at(bin as f32 * BIN_HZ));
        let whole_ear = self.mean_ear(&pose::directions()) + resonances;
        let fall = |ear: usize, first_pose: usize| {
            let is_out = |row: usize| self.poses[ear][row] >= first_pose;
            let loss = Array2::from_shape_fn(whole_ear.dim(), |(row, bin)| {
                if is_out(row) { -whole_ear[[row, bin]] } else { 0.0 }
            });
            let loss = pattern(loss.view());
            let weights = self.weights(&loss);
            Fall {
                ear,
                first_pose,
                evidence: weights.dot(&self.ears[ear]) / weights.dot(&loss).sqrt(),
            }
        };
        let falls = (1..POSE_COUNT - 1).flat_map(|pose| [fall(0, pose), fall(1, pose)]);
        falls.max_by(|a, b| a.evidence.total_cmp(&b.evidence)).expect("there are poses")
    }

    /// Direction, bin.
    fn mean_ear(&self, directions: &[Direction]) -> Array2<f32> {
        self.population.mean_at(directions).db.index_axis_move(Axis(1), 0)
    }

    /// C⁻¹t.
    fn weights(&self, pattern: &Array1<f32>) -> Array1<f32> {
        self.covariance.solve(pattern.view().insert_axis(Axis(1))).remove_axis(Axis(1))
    }
}

/// The features of each pose's levels in one row, less their mean over the poses.
fn pattern(levels_db: ArrayView2<f32>) -> Array1<f32> {
    let used = features(levels_db).slice_move(s![.., ..USED_FEATURES]);
    let centred = &used - used.sum_axis(Axis(0)) / POSE_COUNT as f32;
    centred.iter().copied().collect()
}

fn noise() -> Array2<f32> {
    let tilt = Array1::linspace(-1.0, 1.0, USED_FEATURES);
    let size = POSE_COUNT * USED_FEATURES;
    let broad = Array2::from_shape_fn((size, size), |(a, b)| {
        let is_one_pose = a / USED_FEATURES == b / USED_FEATURES;
        if is_one_pose { 1.0 + tilt[a % USED_FEATURES] * tilt[b % USED_FEATURES] } else { 0.0 }
    });
    BROAD_NOISE_DB2 * broad + FEATURE_NOISE_DB2 * Array2::eye(size)
}
