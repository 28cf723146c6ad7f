//! Finds the weights of the examples whose blend matches a measured ear, one band at a time.
//!
//! With the examples' standardised features as the rows of Z and the listener's as y, the weights
//! are 1/N + Z (ZᵀZ + D)⁻¹ y. The diagonal D grows with a feature's distance from the band.

use std::sync::OnceLock;

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use super::Population;
use super::examples::{FEATURES, feature_bin};
use crate::dsp::Factored;
use crate::geometry::Direction;

/// The weights are found at every twelfth bin, and interpolated in between.
pub const BANDS: usize = 10;
const BAND_SPACING_BINS: f32 = 12.0;
/// A band trusts the features round it by a Gaussian of this width, down to this share.
const TAPER_BINS: f32 = 6.0;
const LEAST_TAPER: f32 = 0.03;

/// Every band also sees the outline of the whole spectrum, as means of four features each. The
/// outline tells of the ear's size and lean, which all bands share.
const OUTLINE: usize = 8;
const FEATURES_PER_OUTLINE: usize = 4;
const OUTLINE_TAPER: f32 = 0.25;

/// The ridge, as a share of a band's whole variance for each real ear.
const RIDGE: f32 = 0.3;
/// A faulty measurement must not ask for an ear that lies further from the mean than this.
const MAX_SCORE: f32 = 4.0;

/// How much of a `bin` the weights of one `band` decide. The shares of the bands sum to one.
pub fn band_share(band: usize, bin: f32) -> f32 {
    let position = (bin / BAND_SPACING_BINS).min((BANDS - 1) as f32);
    (1.0 - (position - band as f32).abs()).max(0.0)
}

pub struct Regression {
    /// The examples' mean (direction, feature), and each feature's spread about it.
    mean_db: Array2<f32>,
    spread_db: Array1<f32>,
    /// Z. The columns are ordered by feature, the outline's last, and then by direction.
    examples: Array2<f32>,
    bands: Vec<Band>,
}

struct Band {
    features: Vec<usize>,
    /// The columns of Z that hold those features.
    columns: Vec<usize>,
    /// The entry of D for each feature.
    noise: Vec<f32>,
    covariance: Factored,
    /// Only a take needs it, for its check on itself.
    precision: OnceLock<Array2<f32>>,
}

impl Regression {
    pub fn new(population: &Population, directions: &[Direction]) -> Self {
        let mut levels = population.examples(directions);
        let count = levels.dim().0;
        let mean_db = levels.sum_axis(Axis(0)) / count as f32;
        levels -= &mean_db;
        let squares = levels.pow2().sum_axis(Axis(0)).sum_axis(Axis(0));
        // One more dB² keeps a feature that hardly varies from counting as much as the others.
        let spread_db = (squares / (count * directions.len()) as f32 + 1.0).sqrt();
        levels /= &spread_db;

        let mut examples = Array2::zeros((count, (FEATURES + OUTLINE) * directions.len()));
        for (mut row, scores) in examples.outer_iter_mut().zip(levels.outer_iter()) {
            row.assign(&with_outline(scores));
        }
        let gram = lower_gram(&examples, directions.len());
        let ridge = RIDGE / population.ears.heads() as f32;
        let bands =
            (0..BANDS).map(|band| Band::new(band, &gram, directions.len(), ridge)).collect();
        Self { mean_db, spread_db, examples, bands }
    }

    /// y, from the features of each direction.
    fn scores(&self, features: ArrayView2<f32>) -> Array1<f32> {
        let centred = &features - features.sum_axis(Axis(0)) / features.nrows() as f32;
        with_outline(((centred - &self.mean_db) / &self.spread_db).view())
    }

    /// Band, example.
    pub fn weights(&self, features: ArrayView2<f32>) -> Array2<f32> {
        let scores = self.scores(features).clamp(-MAX_SCORE, MAX_SCORE);
        let mut solutions = Array2::zeros((BANDS, scores.len()));
        for (mut row, band) in solutions.outer_iter_mut().zip(&self.bands) {
            let seen = scores.select(Axis(0), &band.columns).insert_axis(Axis(1));
            for (&column, value) in band.columns.iter().zip(band.covariance.solve(seen.view())) {
                row[column] = value;
            }
        }
        solutions.dot(&self.examples.t()) + 1.0 / self.examples.nrows() as f32
    }

    /// For each direction and feature, the measured level less what the other directions predict.
    ///
    /// For a Gaussian with the precision P, that error is (Pᵢᵢ)⁻¹ (P y)ᵢ over the block i of the
    /// direction, so nothing has to be fitted again.
    pub fn left_out_errors(&self, features: ArrayView2<f32>) -> Array2<f32> {
        let count = features.nrows();
        let scores = self.scores(features);
        let mut errors = Array2::zeros(features.dim());
        for (index, band) in self.bands.iter().enumerate() {
            let precision = band.precision.get_or_init(|| band.precision_without_mean(count));
            let pulls = precision.dot(&scores.select(Axis(0), &band.columns));
            for direction in 0..count {
                let block =
                    Factored::new(precision.slice(s![direction..;count, direction..;count]));
                let error = block.solve(pulls.slice(s![direction..;count]).insert_axis(Axis(1)));
                for (&feature, error) in band.features.iter().zip(error) {
                    if feature < FEATURES {
                        let share = band_share(index, feature_bin(feature));
                        errors[[direction, feature]] += share * error * self.spread_db[feature];
                    }
                }
            }
        }
        errors
    }
}

impl Band {
    fn new(band: usize, gram: &Array2<f32>, directions: usize, ridge: f32) -> Self {
        let centre =
            (band as f32 * BAND_SPACING_BINS).clamp(feature_bin(0), feature_bin(FEATURES - 1));
        let taper = |feature: usize| match feature {
            ..FEATURES => (-0.5 * ((feature_bin(feature) - centre) / TAPER_BINS).powi(2)).exp(),
            _ => OUTLINE_TAPER,
        };
        let features: Vec<_> =
            (0..FEATURES + OUTLINE).filter(|&feature| taper(feature) > LEAST_TAPER).collect();
        let columns: Vec<_> = features
            .iter()
            .flat_map(|feature| feature * directions..(feature + 1) * directions)
            .collect();

        let variance: f32 =
            columns.iter().map(|&column| taper(column / directions) * gram[[column, column]]).sum();
        // A single direction has no variance, since its own mean has been taken from it.
        let penalty = (ridge * variance).max(1.0);
        let noise: Vec<_> = features.iter().map(|&feature| penalty / taper(feature)).collect();
        let mut covariance = Array2::from_shape_fn((columns.len(), columns.len()), |(a, b)| {
            gram[[columns[a.max(b)], columns[a.min(b)]]]
        });
        for (place, entry) in covariance.diag_mut().iter_mut().enumerate() {
            *entry += noise[place / directions];
        }
        let covariance = Factored::new(covariance.view());
        Self { covariance, precision: OnceLock::new(), features, columns, noise }
    }

    /// The inverse of the covariance, for levels whose mean over the directions is unknown rather
    /// than zero. Otherwise the other directions would give a left-out one away by their sum.
    fn precision_without_mean(&self, directions: usize) -> Array2<f32> {
        let mut precision = self.covariance.inverse();
        for (place, noise) in self.noise.iter().enumerate() {
            let block = place * directions..(place + 1) * directions;
            let mut block = precision.slice_mut(s![block.clone(), block]);
            block -= 1.0 / (noise * directions as f32);
        }
        precision
    }
}

/// One row of Z, from the scores of each direction and feature.
fn with_outline(scores: ArrayView2<f32>) -> Array1<f32> {
    let directions = scores.nrows();
    let mut row = Array1::zeros((FEATURES + OUTLINE) * directions);
    for ((direction, feature), &score) in scores.indexed_iter() {
        row[feature * directions + direction] = score;
        let outline = feature / FEATURES_PER_OUTLINE;
        if outline < OUTLINE {
            row[(FEATURES + outline) * directions + direction] +=
                score / FEATURES_PER_OUTLINE as f32;
        }
    }
    row
}

/// ZᵀZ on and below its diagonal, which takes half as long as all of it.
fn lower_gram(examples: &Array2<f32>, directions: usize) -> Array2<f32> {
    let (size, step) = (examples.ncols(), 6 * directions);
    let mut gram = Array2::zeros((size, size));
    for start in (0..size).step_by(step) {
        let end = size.min(start + step);
        let product = examples.slice(s![.., start..end]).t().dot(&examples.slice(s![.., ..end]));
        gram.slice_mut(s![start..end, ..end]).assign(&product);
    }
    gram
}
