//! Completes any head that was measured at one set of directions.

use ndarray::{Array2, Array3, Axis, s};

use super::regression::Regression;
use super::{ItdNoise, Population, features, mirrors};
use crate::geometry::Direction;
use crate::hrtf::{BINS, Spectra};

/// Blending blurs the notches, which lie a little differently in each ear. So detail that is finer
/// than a Gaussian of this many bins is raised by this share, which leaves the contrast below that
/// of real heads.
const DETAIL_BINS: f32 = 3.0;
const DETAIL_GAIN: f32 = 0.3;

/// Nearly all the cost lies in making it, so keep it to complete several heads. The spectra that it
/// is given must be those of its own directions.
pub struct Completion<'a> {
    population: &'a Population,
    left: Regression,
    /// A right ear is taken for a left one that hears the mirrored directions. `None` if those are
    /// the same directions in another order.
    right: Option<Regression>,
    /// For each ear, which of the directions each row of its regression stands for.
    rows: [Vec<usize>; 2],
}

impl<'a> Completion<'a> {
    /// There should be a few dozen `directions` at most.
    pub fn new(population: &'a Population, directions: &[Direction]) -> Self {
        let mirrored = Vec::from_iter(directions.iter().map(|direction| direction.mirrored()));
        let mirrors = mirrors(directions);
        let is_symmetric = mirrors.iter().enumerate().all(|(index, &mirror)| {
            mirrors[mirror] == index && mirrored[index].angle_to(directions[mirror]) < 1.0
        });
        let in_order = Vec::from_iter(0..directions.len());
        Self {
            population,
            left: Regression::new(population, directions),
            right: (!is_symmetric).then(|| Regression::new(population, &mirrored)),
            rows: [in_order.clone(), if is_symmetric { mirrors } else { in_order }],
        }
    }

    /// The whole head that best explains the `measured` directions. Whatever they all share, such
    /// as a loudspeaker's response, is ignored.
    pub fn complete(&self, measured: &Spectra, noise: ItdNoise) -> Spectra {
        let weights =
            [0, 1].map(|ear| self.regression(ear).weights(self.features(measured, ear).view()));
        let ears = self.population.blend(&weights).map(sharpened);
        self.population.head(ears, self.population.complete_itd(measured, noise))
    }

    /// By how many dB each direction of `measured` differs from what the others predict for it:
    /// direction, ear, feature.
    pub fn cross_validate(&self, measured: &Spectra) -> Array3<f32> {
        let [left, right] = [0, 1].map(|ear| {
            let errors = self.regression(ear).left_out_errors(self.features(measured, ear).view());
            // Mirroring twice restores the order.
            errors.select(Axis(0), &self.rows[ear])
        });
        ndarray::stack![Axis(1), left, right]
    }

    fn regression(&self, ear: usize) -> &Regression {
        match (ear, &self.right) {
            (1, Some(right)) => right,
            _ => &self.left,
        }
    }

    /// Row, feature.
    fn features(&self, measured: &Spectra, ear: usize) -> Array2<f32> {
        features(measured.db.slice(s![.., ear, ..])).select(Axis(0), &self.rows[ear])
    }
}

/// Each row, a spectrum, with its notches and peaks made sharper.
fn sharpened(spectra: Array2<f32>) -> Array2<f32> {
    let mut blur = Array2::from_shape_fn((BINS, BINS), |(from, to)| {
        let distance = from.abs_diff(to) as f32 / DETAIL_BINS;
        if distance < 4.0 { (-0.5 * distance * distance).exp() } else { 0.0 }
    });
    blur /= &blur.sum_axis(Axis(0));
    DETAIL_GAIN * (&spectra - spectra.dot(&blur)) + spectra
}
