//! The examples that a listener's ear is blended from: every measured ear, at several sizes and
//! leaning forward or back. A few hundred real ears alone would cover too little of what exists.

use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, Array3, ArrayView2, Axis, s};

use super::regression::{BANDS, band_share};
use super::{Population, interpolate_rows};
use crate::dsp::{Random, gaussian, seeded};
use crate::geometry::{Direction, HeadPose, Vector};
use crate::hrtf::{BINS, warp};

/// A feature is the mean level of three bins, from 0.7 to 18 kHz. A response of 3 ms holds little
/// finer detail, and a loudspeaker little beyond that range.
pub const FEATURES: usize = 34;
const FIRST_BIN: usize = 4;
const BINS_PER_FEATURE: usize = 3;

/// The examples are sampled this far off the nominal directions, RMS, and with this much error in
/// their level, so that the regression learns not to rely on what a real take gets wrong.
const JITTER_DEGREES: f32 = 6.0;
const LEVEL_NOISE_DB: f32 = 0.4;

struct Variant {
    /// How far the ear's notches are slid up.
    octaves: f32,
    pitch_degrees: f32,
}

const VARIANTS: [Variant; 9] = [
    Variant { octaves: -0.16, pitch_degrees: 4.0 },
    Variant { octaves: -0.12, pitch_degrees: -9.0 },
    Variant { octaves: -0.08, pitch_degrees: 9.0 },
    Variant { octaves: -0.04, pitch_degrees: -4.0 },
    Variant { octaves: 0.0, pitch_degrees: 0.0 },
    Variant { octaves: 0.04, pitch_degrees: 4.0 },
    Variant { octaves: 0.08, pitch_degrees: -9.0 },
    Variant { octaves: 0.12, pitch_degrees: 9.0 },
    Variant { octaves: 0.16, pitch_degrees: -4.0 },
];

impl Variant {
    /// Where the real ear was measured that the variant hears from `direction`.
    fn source(&self, direction: Direction) -> Direction {
        HeadPose::new(0.0, -self.pitch_degrees, 0.0).to_scene(direction)
    }
}

/// The features of each row, a spectrum.
pub fn features(spectra: ArrayView2<f32>) -> Array2<f32> {
    Array2::from_shape_fn((spectra.nrows(), FEATURES), |(row, feature)| {
        let first = FIRST_BIN + BINS_PER_FEATURE * feature;
        let sum: f32 = (first..first + BINS_PER_FEATURE).map(|bin| spectra[[row, bin]]).sum();
        sum / BINS_PER_FEATURE as f32
    })
}

/// The bin in the middle of a feature.
pub(super) fn feature_bin(feature: usize) -> f32 {
    (FIRST_BIN + BINS_PER_FEATURE * feature + BINS_PER_FEATURE / 2) as f32
}

impl Population {
    /// What a measurement at `directions` would give for each example, less its mean over them:
    /// example, direction, feature. The examples are left ears, ordered by variant.
    pub fn examples(&self, directions: &[Direction]) -> Array3<f32> {
        let ears = self.ears.heads();
        let mut random = seeded(0);
        let mut examples = Array3::zeros((VARIANTS.len() * ears, directions.len(), FEATURES));
        for (variant, mut block) in
            VARIANTS.iter().zip(examples.axis_chunks_iter_mut(Axis(0), ears))
        {
            let mean = features(warp(self.ears.mean().view(), variant.octaves).view());
            let components = features(warp(self.ears.components().view(), variant.octaves).view());
            for (mut levels, &direction) in block.axis_iter_mut(Axis(1)).zip(directions) {
                let source = variant.source(direction);
                let places = self.locate((0..ears).map(|_| jittered(source, &mut random)));
                let weights = self.ears.component_weights_at(&places);
                levels.assign(&(weights.dot(&components) + interpolate_rows(mean.view(), &places)));
                for mut ear in levels.outer_iter_mut() {
                    ear += LEVEL_NOISE_DB * gaussian(&mut random);
                }
            }
        }
        for mut example in examples.outer_iter_mut() {
            example -= &(example.sum_axis(Axis(0)) / directions.len() as f32);
        }
        examples
    }

    /// For each ear's weights (band, example), the blend of the examples on the whole grid.
    pub(super) fn blend(&self, weights: &[Array2<f32>; 2]) -> [Array2<f32>; 2] {
        let ears = self.ears.heads();
        // One large product is far quicker than one for each ear, band and variant.
        let both = ndarray::concatenate![Axis(0), weights[0], weights[1]];
        let rows = both.to_shape((2 * BANDS * VARIANTS.len(), ears)).expect("a weight for each");
        let blended = self.ears.blend_component_weights(rows.view());
        let totals = rows.sum_axis(Axis(1));

        let mut sums = [0, 1].map(|_| Array2::zeros((self.directions.len(), BINS)));
        for (index, variant) in VARIANTS.iter().enumerate() {
            let mean = warp(self.ears.mean().view(), variant.octaves);
            let components = warp(self.ears.components().view(), variant.octaves);
            let places = self.locate(self.directions.iter().map(|&at| variant.source(at)));
            for (ear, sum) in sums.iter_mut().enumerate() {
                let mut levels = Array2::zeros(mean.dim());
                let mut mean_shares = ndarray::Array1::zeros(BINS);
                for band in 0..BANDS {
                    let row = (ear * BANDS + band) * VARIANTS.len() + index;
                    let shares =
                        ndarray::Array1::from_shape_fn(BINS, |bin| band_share(band, bin as f32));
                    let first = shares.iter().take_while(|&&share| share == 0.0).count();
                    let count = shares.iter().filter(|&&share| share > 0.0).count();
                    let bins = s![.., first..first + count];
                    general_mat_mul(
                        1.0,
                        &blended.index_axis(Axis(0), row),
                        &(&components * &shares).slice(bins),
                        1.0,
                        &mut levels.slice_mut(bins),
                    );
                    mean_shares.scaled_add(totals[row], &shares);
                }
                levels += &(&mean * &mean_shares);
                *sum += &interpolate_rows(levels.view(), &places);
            }
        }
        sums
    }
}

fn jittered(direction: Direction, random: &mut Random) -> Direction {
    // Only the two axes across the direction move it.
    let deviation = JITTER_DEGREES.to_radians() / std::f32::consts::SQRT_2;
    let error = Vector::from_fn(|_, _| deviation * gaussian(random));
    Direction::from_vector(direction.vector() + error).unwrap_or(direction)
}
