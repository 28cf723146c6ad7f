//! What is predicted straight from standardised measurements. NaN marks a blank one.

use nalgebra::{DMatrix, DVector};
use ndarray::{Array1, Array2, ArrayView1, Axis};
use serde::{Deserialize, Serialize};

use super::lasso;

/// No one is taken to lie further than this many standard deviations from the mean.
const MAX_SCORE: f32 = 3.0;
const RIDGE_PENALTY: f32 = 10.0;

/// The mean of the values that are not NaN; zero if all are.
pub fn known_mean(values: ArrayView1<f32>) -> f32 {
    let (sum, count) = values
        .iter()
        .filter(|value| !value.is_nan())
        .fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    sum / count.max(1) as f32
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Standardiser {
    pub mean: Array1<f32>,
    pub deviation: Array1<f32>,
}

impl Standardiser {
    pub fn scores(&self, row: ArrayView1<f32>) -> Array1<f32> {
        ((&row - &self.mean) / &self.deviation).mapv(|score| score.clamp(-MAX_SCORE, MAX_SCORE))
    }
}

/// The training subjects' standard scores. Each prediction is fitted afresh on the measurements
/// that the listener gave, which is exact for every subset and takes microseconds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BodyRegression {
    pub standardiser: Standardiser,
    pub scores: Array2<f32>,
    pub lambda: f64,
}

impl BodyRegression {
    /// The listener's scores and the subjects', for the measurements that the listener gave.
    fn given(&self, measurements: ArrayView1<f32>) -> (Array1<f32>, Array2<f32>) {
        let given: Vec<_> =
            (0..measurements.len()).filter(|&index| !measurements[index].is_nan()).collect();
        let listener = self.standardiser.scores(measurements).select(Axis(0), &given);
        (listener, self.scores.select(Axis(1), &given).mapv(blank_as_mean))
    }

    /// Ridge regression of `targets`, which hold a value for each subject.
    pub fn predict(&self, measurements: ArrayView1<f32>, targets: &[f32]) -> f32 {
        let (listener, subjects) = self.given(measurements);
        let mean = known_mean(targets.into());
        let (size, products) = (listener.len(), subjects.t().dot(&subjects));
        let moments = subjects.t().dot(&(&ndarray::aview1(targets) - mean));
        let normal = DMatrix::from_fn(size, size, |a, b| {
            products[[a, b]] + if a == b { RIDGE_PENALTY } else { 0.0 }
        });
        let slopes =
            normal.cholesky().map(|factors| factors.solve(&DVector::from_vec(moments.to_vec())));
        mean + slopes.map_or(0.0, |slopes| {
            slopes.iter().zip(listener).map(|(slope, score)| slope * score).sum()
        })
    }

    /// The paper's sparse baseline: the non-negative lasso's weights, to be used as they are.
    pub fn sparse_weights(&self, measurements: ArrayView1<f32>) -> Array1<f32> {
        let (listener, subjects) = self.given(measurements);
        let (products, lambda) =
            (subjects.dot(&listener).mapv(f64::from), self.lambda * listener.len() as f64);
        let weights =
            lasso::solve(lasso::gram(subjects.view()).view(), products.view(), lambda, &[]);
        if weights.sum() > 0.0 { weights } else { Array1::ones(weights.len()) }
    }
}

pub fn blank_as_mean(score: f32) -> f32 {
    if score.is_nan() { 0.0 } else { score }
}
