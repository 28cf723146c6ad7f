use nalgebra::DMatrix;
use ndarray::{Array1, Array2, Array3, ArrayView1, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use super::BINS;
use crate::geometry::Corners;

/// Many heads in little space: their mean, and for each spectrum of each head the weights of a
/// few principal components, in 8 bits.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CompactSpectra {
    /// Spectrum by bin.
    mean: Array2<f32>,
    /// Component by bin, in dB for each step of a weight.
    components: Array2<f32>,
    /// For each head, spectrum by component.
    heads: Vec<Array2<i8>>,
}

impl CompactSpectra {
    /// Each head has a row for each of its spectra.
    pub fn new(heads: &[Array2<f32>], components: usize) -> Self {
        let mean = heads.iter().fold(Array2::zeros(heads[0].dim()), |sum, head| sum + head)
            / heads.len() as f32;
        let deviations: Vec<_> = heads.iter().map(|head| head - &mean).collect();
        let scatter = deviations
            .iter()
            .fold(Array2::<f32>::zeros((BINS, BINS)), |sum, head| sum + head.t().dot(head));
        let eigen =
            DMatrix::from_fn(BINS, BINS, |a, b| f64::from(scatter[[a, b]])).symmetric_eigen();
        let mut order = Vec::from_iter(0..BINS);
        order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
        let axes = Array2::from_shape_fn((BINS, components), |(bin, rank)| {
            eigen.eigenvectors[(bin, order[rank])] as f32
        });
        let weights: Vec<_> = deviations.iter().map(|head| head.dot(&axes)).collect();
        let mut steps = Array1::from_elem(components, 1e-6f32);
        for row in weights.iter().flat_map(|head| head.outer_iter()) {
            steps.zip_mut_with(&row, |step, weight| {
                *step = step.max(weight.abs() / f32::from(i8::MAX))
            });
        }
        let heads = weights
            .iter()
            .map(|head| (head / &steps).mapv(|weight| weight.round() as i8))
            .collect();
        Self { mean, components: axes.reversed_axes() * steps.insert_axis(Axis(1)), heads }
    }

    pub fn heads(&self) -> usize {
        self.heads.len()
    }

    /// Spectrum, bin.
    pub fn mean(&self) -> &Array2<f32> {
        &self.mean
    }

    /// Component, bin. A spectrum is the mean plus its component weights times these.
    pub fn components(&self) -> &Array2<f32> {
        &self.components
    }

    /// The component weights of each head, between three of its spectra: head, component.
    pub fn component_weights_at(&self, places: &[Corners]) -> Array2<f32> {
        let mut sums = Array2::zeros((self.heads.len(), self.components.nrows()));
        for ((mut sum, head), corners) in sums.outer_iter_mut().zip(&self.heads).zip(places) {
            for &(corner, share) in corners {
                sum.zip_mut_with(&head.row(corner), |sum, &step| *sum += share * f32::from(step));
            }
        }
        sums
    }

    /// For each row of `weights`, which may be negative, the weighted sum of the heads' component
    /// weights: row, spectrum, component.
    pub fn blend_component_weights(&self, weights: ArrayView2<f32>) -> Array3<f32> {
        let (spectra, components) = self.heads[0].dim();
        let mut heads = Array3::zeros((self.heads.len(), spectra, components));
        for (mut floats, head) in heads.outer_iter_mut().zip(&self.heads) {
            floats.zip_mut_with(head, |float, &step| *float = f32::from(step));
        }
        let flat = heads.to_shape((self.heads.len(), spectra * components)).expect("same size");
        weights
            .dot(&flat)
            .into_shape_clone((weights.nrows(), spectra, components))
            .expect("same size")
    }

    /// Blends the first heads, one for each weight (eq. 7).
    pub fn blend(&self, weights: ArrayView1<f32>) -> Array2<f32> {
        let mut sum = Array2::<f32>::zeros(self.heads[0].dim());
        for (head, &weight) in self.heads.iter().zip(weights).filter(|(_, weight)| **weight > 0.0) {
            sum.zip_mut_with(head, |sum, &step| *sum += weight * f32::from(step));
        }
        sum.dot(&self.components) / weights.sum() + &self.mean
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blend_is_the_weighted_mean() {
        let head = |depth: f32| {
            Array2::from_shape_fn((5, BINS), |(row, bin)| {
                depth * (0.1 * (bin + 9 * row) as f32).sin()
            })
        };
        let store = CompactSpectra::new(&[head(2.0), head(10.0), head(-4.0)], 4);
        let errors = store.blend(ndarray::aview1(&[1.0, 3.0])) - head(8.0);
        assert!(errors.iter().all(|error| error.abs() < 0.1));
    }
}
