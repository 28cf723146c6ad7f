//! Completes the ITD by conditioning a Gaussian, whose covariance is that of the real heads.

use ndarray::{Array1, Array2, Axis, concatenate};

use super::{Population, interpolate_rows};
use crate::dsp::Factored;
use crate::geometry::Direction;
use crate::hrtf::Spectra;

/// What the real heads do not span: a smooth deviation of this size and width.
const SMOOTH_US: f32 = 8.0;
const SMOOTH_DEGREES: f32 = 40.0;
/// Two microphones never have quite the same delay.
const BIAS_US: f32 = 10.0;
/// An ITD that lies more than this many deviations off the fit is trusted that much less.
const OUTLIER_DEVIATIONS: f32 = 2.0;

/// How far measured ITDs can be trusted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ItdNoise {
    /// The directions are exact, as in a laboratory's file.
    Laboratory,
    /// The listener held each pose unaided, in a room.
    Home,
}

impl ItdNoise {
    fn variance_us2(self, direction: Direction) -> f32 {
        let sine2 = direction.vector().y.powi(2);
        // A wrong angle matters most in front. At the side, the far ear's onset is unclear.
        let [floor, by_angle, at_side] = match self {
            Self::Laboratory => [12.0f32, 0.0, 30.0],
            Self::Home => [25.0, 36.0, 80.0],
        };
        floor.powi(2) + by_angle.powi(2) * (1.0 - sine2) + (at_side * sine2 * sine2).powi(2)
    }
}

impl Population {
    /// The ITDs of every head and of its mirror image: example, direction.
    pub(super) fn itd_examples(&self, directions: &[Direction]) -> Array2<f32> {
        let at = |places: Vec<_>| interpolate_rows(self.itd_seconds.t(), &places).reversed_axes();
        let own = at(self.locate(directions.iter().copied()));
        let mirrored = at(self.locate(directions.iter().map(|direction| direction.mirrored())));
        concatenate![Axis(0), own, -mirrored]
    }

    /// The ITD at each direction of the grid.
    pub(super) fn complete_itd(&self, measured: &Spectra, noise: ItdNoise) -> Vec<f32> {
        let known = Prior::new(self, &measured.directions);
        let wanted = Prior::new(self, &self.directions);
        let covariance = known.covariance_with(&known) + BIAS_US.powi(2);
        let surprises = 1e6 * &ndarray::aview1(&measured.itd_seconds) - &known.mean_us;
        let solve = |variances: &Array1<f32>| {
            let factored = Factored::new((&covariance + Array2::from_diag(variances)).view());
            factored.solve(surprises.view().insert_axis(Axis(1))).remove_axis(Axis(1))
        };

        let usual: Array1<f32> =
            measured.directions.iter().map(|&direction| noise.variance_us2(direction)).collect();
        let mut solution = solve(&usual);
        // An onset now and then jumps by a whole cycle, and would drag its neighbours along.
        for _ in 0..3 {
            let squares = (&surprises - covariance.dot(&solution)).pow2();
            let mut variances = squares / OUTLIER_DEVIATIONS.powi(2);
            variances.zip_mut_with(&usual, |variance, &usual| *variance = variance.max(usual));
            solution = solve(&variances);
        }
        let itds_us = wanted.covariance_with(&known).dot(&solution) + &wanted.mean_us;
        itds_us.iter().map(|itd_us| 1e-6 * itd_us).collect()
    }
}

/// What the population says of the ITDs at some directions.
struct Prior<'a> {
    directions: &'a [Direction],
    mean_us: Array1<f32>,
    /// Example, direction.
    deviations_us: Array2<f32>,
}

impl<'a> Prior<'a> {
    fn new(population: &Population, directions: &'a [Direction]) -> Self {
        let examples_us = 1e6 * population.itd_examples(directions);
        let mean_us = examples_us.sum_axis(Axis(0)) / examples_us.nrows() as f32;
        Self { directions, deviations_us: examples_us - &mean_us, mean_us }
    }

    fn covariance_with(&self, other: &Self) -> Array2<f32> {
        let examples = self.deviations_us.nrows() as f32;
        let mut covariance = self.deviations_us.t().dot(&other.deviations_us) / examples;
        for ((own, others), entry) in covariance.indexed_iter_mut() {
            let cosine = self.directions[own].dot(other.directions[others]);
            let nearness = ((cosine - 1.0) / SMOOTH_DEGREES.to_radians().powi(2)).exp();
            *entry += SMOOTH_US.powi(2) * nearness;
        }
        covariance
    }
}
