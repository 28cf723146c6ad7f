//! Finds in a take the mark of a mishap that shifts many poses at once.
//!
//! The population's takes are taken for a Gaussian with the covariance C. If a mishap adds the
//! pattern t to the deviation y from their mean, its size is tᵀC⁻¹y / tᵀC⁻¹t, and that is
//! tᵀC⁻¹y / √(tᵀC⁻¹t) standard deviations more than real ears would show.

use ndarray::{Array1, Array2, ArrayView2, ArrayView3, Axis, s};

use super::headphones::Target;
use super::pose_model::{FEATURE_NOISE_DB2, JUDGED_FEATURES, centred_features};
use super::{POSE_COUNT, POSES, pose};
use crate::dsp::Factored;
use crate::geometry::Direction;
use crate::hrtf::population::mirrors;
use crate::hrtf::{BIN_HZ, BINS, Population, Spectra};

/// The error of each pose's level and tilt, which the population does not hold.
const BROAD_NOISE_DB2: f32 = 20.0;
/// The pattern of a wrong height is that between loudspeakers this far below and above the ears.
const PROBE_DEGREES: f32 = 20.0;

/// Patterns and deviations are those of a left ear, with all its poses in one row. The right ear
/// is mirrored.
pub struct MishapPatterns {
    mean: Array1<f32>,
    /// For each ear, the poses in which it hears what a left ear does in the usual order.
    poses: [Vec<usize>; 2],
    /// Of a loudspeaker that stands one degree too high.
    height: Pattern,
    falls: Vec<(Fall, Pattern)>,
}

/// A time at which a microphone may have left its ear.
#[derive(Clone, Copy)]
pub struct Fall {
    pub ear: usize,
    pub first_pose: usize,
}

struct Pattern {
    /// C⁻¹t.
    weights: Array1<f32>,
    /// tᵀC⁻¹t.
    norm2: f32,
}

impl Pattern {
    fn new(levels_db: Array2<f32>, covariance: &Factored) -> Self {
        let pattern = in_one_row(levels_db.view());
        let weights = covariance.solve(pattern.view().insert_axis(Axis(1))).remove_axis(Axis(1));
        Self { norm2: weights.dot(&pattern), weights }
    }

    fn size_in(&self, deviation: &Array1<f32>) -> f32 {
        self.weights.dot(deviation) / self.norm2
    }

    fn evidence_in(&self, deviation: &Array1<f32>) -> f32 {
        self.weights.dot(deviation) / self.norm2.sqrt()
    }
}

impl MishapPatterns {
    /// The `examples` are the population's: example, pose, feature.
    pub fn new(examples: ArrayView3<f32>, population: &Population) -> Self {
        let count = examples.dim().0;
        let rows = examples.to_shape((count, POSE_COUNT * JUDGED_FEATURES)).expect("sizes agree");
        let mean = rows.sum_axis(Axis(0)) / count as f32;
        let deviations = &rows - &mean;
        let covariance = deviations.t().dot(&deviations) / count as f32 + noise();
        let covariance = Factored::new(covariance.view());

        let poses = [Vec::from_iter(0..POSE_COUNT), mirrors(&pose::directions())];
        let whole_ear = whole_ear_db(population);
        let fall = |ear: usize, first_pose: usize| {
            let loss_db = Array2::from_shape_fn(whole_ear.dim(), |(row, bin)| {
                if poses[ear][row] >= first_pose { -whole_ear[[row, bin]] } else { 0.0 }
            });
            (Fall { ear, first_pose }, Pattern::new(loss_db, &covariance))
        };
        let falls = (1..POSE_COUNT - 1).flat_map(|pose| [fall(0, pose), fall(1, pose)]).collect();
        Self { mean, poses, height: Pattern::new(db_per_degree(population), &covariance), falls }
    }

    /// How far above the ears the loudspeaker seems to stand, by the spectra of a `take`. Ears that
    /// lean do not look like that, since they put it higher in front and lower behind.
    pub fn loudspeaker_degrees(&self, take: &Spectra) -> f32 {
        let [left, right] = self.deviations(take).map(|ear| self.height.size_in(&ear));
        (left + right) / 2.0
    }

    /// With the evidence for it, in standard deviations.
    pub fn likeliest_fall(&self, take: &Spectra) -> (Fall, f32) {
        let ears = self.deviations(take);
        let falls =
            self.falls.iter().map(|(fall, loss)| (*fall, loss.evidence_in(&ears[fall.ear])));
        falls.max_by(|a, b| a.1.total_cmp(&b.1)).expect("there are poses")
    }

    /// y, for each ear.
    fn deviations(&self, take: &Spectra) -> [Array1<f32>; 2] {
        [0, 1].map(|ear| {
            let levels_db = take.db.slice(s![.., ear, ..]).select(Axis(0), &self.poses[ear]);
            in_one_row(levels_db.view()) - &self.mean
        })
    }
}

/// Pose, bin: what raising the loudspeaker adds.
fn db_per_degree(population: &Population) -> Array2<f32> {
    let [low, high] = [-PROBE_DEGREES, PROBE_DEGREES].map(|degrees| {
        let loudspeaker = Direction::new(0.0, degrees);
        mean_ear_db(population, &POSES.map(|pose| pose.head().to_head(loudspeaker)))
    });
    (high - low) / (2.0 * PROBE_DEGREES)
}

/// Pose, bin: what a microphone loses out of the ear, which is both the ear's resonances and its
/// sense of direction.
fn whole_ear_db(population: &Population) -> Array2<f32> {
    let resonances = Array1::from_shape_fn(BINS, |bin| Target::Diffuse.db_at(bin as f32 * BIN_HZ));
    mean_ear_db(population, &pose::directions()) + resonances
}

fn mean_ear_db(population: &Population, directions: &[Direction]) -> Array2<f32> {
    population.mean_at(directions).db.index_axis_move(Axis(1), 0)
}

fn in_one_row(levels_db: ArrayView2<f32>) -> Array1<f32> {
    centred_features(levels_db).iter().copied().collect()
}

fn noise() -> Array2<f32> {
    let tilt = Array1::linspace(-1.0, 1.0, JUDGED_FEATURES);
    let size = POSE_COUNT * JUDGED_FEATURES;
    let broad = Array2::from_shape_fn((size, size), |(a, b)| {
        let is_one_pose = a / JUDGED_FEATURES == b / JUDGED_FEATURES;
        if is_one_pose { 1.0 + tilt[a % JUDGED_FEATURES] * tilt[b % JUDGED_FEATURES] } else { 0.0 }
    });
    BROAD_NOISE_DB2 * broad + FEATURE_NOISE_DB2 * Array2::eye(size)
}
