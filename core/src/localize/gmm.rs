//! One full-covariance Gaussian mixture for each band, fitted by expectation-maximisation.

use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use super::bands::{BANDS, Bands, vectorised};
use super::cues::Frame;
use crate::dsp::Random;

/// Added to the variances of the cues: 2 µs, 0.1 dB and 0.2 µs of standard deviation.
const VARIANCE_FLOORS: [f32; 3] = [4e-4, 0.01, 4e-4];
/// The entries of a lower triangle, row by row.
const TRIANGLE: [(usize, usize); 6] = [(0, 0), (1, 0), (1, 1), (2, 0), (2, 1), (2, 2)];

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Component {
    mean: [Bands; 3],
    /// The inverse of the covariance's Cholesky factor.
    whitener: [Bands; 6],
    /// Of the weight over the volume.
    log_scale: Bands,
}

impl Component {
    #[inline(always)]
    fn new(mean: [Bands; 3], covariance: &[Bands; 6], weight: Bands) -> Self {
        let root = |variance: Bands, cue: usize| {
            Bands::splat(1.0) / (variance.at_least(0.0) + VARIANCE_FLOORS[cue]).sqrt()
        };
        let a = root(covariance[0], 0);
        let (ba, ca) = (covariance[1] * a, covariance[3] * a);
        let b = root(covariance[2] - ba * ba, 1);
        let cb = (covariance[4] - ca * ba) * b;
        let c = root(covariance[5] - ca * ca - cb * cb, 2);
        let whitener = [a, ba * a * b * -1.0, b, (cb * ba * b - ca) * a * c, cb * b * c * -1.0, c];
        let log_scale = (weight.at_least(1e-9) * a * b * c).ln() - 1.5 * std::f32::consts::TAU.ln();
        Self { mean, whitener, log_scale }
    }

    #[inline(always)]
    fn density(&self, cues: &[Bands; 3]) -> Bands {
        let (x, y, z, w) = (
            cues[0] - self.mean[0],
            cues[1] - self.mean[1],
            cues[2] - self.mean[2],
            &self.whitener,
        );
        let (a, b, c) = (w[0] * x, w[1] * x + w[2] * y, w[3] * x + w[4] * y + w[5] * z);
        (self.log_scale - (a * a + b * b + c * c) * 0.5).exp()
    }
}

/// Weighted sums of cues and of their products, about a centre that keeps them small.
#[derive(Clone, Copy, Default)]
struct Moments {
    centre: [Bands; 3],
    weight: Bands,
    sums: [Bands; 3],
    products: [Bands; 6],
}

impl Moments {
    #[inline(always)]
    fn add(&mut self, cues: &[Bands; 3], weight: Bands) {
        let offsets =
            [cues[0] - self.centre[0], cues[1] - self.centre[1], cues[2] - self.centre[2]];
        let weighted = [offsets[0] * weight, offsets[1] * weight, offsets[2] * weight];
        self.weight = self.weight + weight;
        for (sum, weighted) in self.sums.iter_mut().zip(weighted) {
            *sum = *sum + weighted;
        }
        for (product, (row, column)) in self.products.iter_mut().zip(TRIANGLE) {
            *product = *product + weighted[row] * offsets[column];
        }
    }

    /// `total` is the weight of all components together.
    fn component(&self, total: Bands) -> Component {
        let weight = self.weight.at_least(1e-3);
        let shifts = self.sums.map(|sum| sum / weight);
        let covariance = std::array::from_fn(|entry| {
            self.products[entry] / weight - shifts[TRIANGLE[entry].0] * shifts[TRIANGLE[entry].1]
        });
        Component::new(
            [0, 1, 2].map(|cue| self.centre[cue] + shifts[cue]),
            &covariance,
            self.weight / total.at_least(1.0),
        )
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Mixture(Vec<Component>);

impl Mixture {
    /// Each band is fitted to its own reliable units.
    pub fn fit(
        frames: &[Frame],
        components: usize,
        iterations: usize,
        random: &mut Random,
    ) -> Self {
        let mut all = Moments::default();
        frames.iter().for_each(|frame| all.add(&frame.cues, frame.reliable));
        // Each component starts as wide as all the data, on a unit drawn at random.
        let mut mixture = Self(vec![all.component(all.weight * components as f32); components]);
        for band in 0..BANDS {
            let reliable: Vec<_> =
                frames.iter().filter(|frame| frame.reliable.0[band] > 0.0).collect();
            for (component, frame) in mixture.0.iter_mut().zip(reliable.sample(random, components))
            {
                (0..3).for_each(|cue| component.mean[cue].0[band] = frame.cues[cue].0[band]);
            }
        }
        for _ in 0..iterations {
            mixture = mixture.improved(frames, all.weight);
        }
        mixture
    }

    /// One step of expectation and one of maximisation.
    fn improved(&self, frames: &[Frame], total: Bands) -> Self {
        let mut moments: Vec<_> = self
            .0
            .iter()
            .map(|component| Moments { centre: component.mean, ..Moments::default() })
            .collect();
        let mut densities = vec![Bands::default(); self.0.len()];
        vectorised(
            #[inline(always)]
            || {
                for frame in frames {
                    let mut sum = Bands::default();
                    for (density, component) in densities.iter_mut().zip(&self.0) {
                        *density = component.density(&frame.cues);
                        sum = sum + *density;
                    }
                    let scale = frame.reliable / sum;
                    for (moments, &density) in moments.iter_mut().zip(&densities) {
                        moments.add(&frame.cues, density * scale);
                    }
                }
            },
        );
        Self(moments.iter().map(|moments| moments.component(total)).collect())
    }

    /// Eq. 1.
    #[inline(always)]
    pub fn likelihood(&self, cues: &[Bands; 3]) -> Bands {
        let mut sum = Bands::default();
        for component in &self.0 {
            sum = sum + component.density(cues);
        }
        sum
    }

    pub fn gaussians(&self) -> usize {
        BANDS * self.0.len()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.0[..])
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::dsp::{gaussian, seeded};

    fn frames(count: usize, mut draw: impl FnMut(usize) -> [f32; 3]) -> Vec<Frame> {
        (0..count)
            .map(|index| Frame {
                cues: draw(index).map(Bands::splat),
                reliable: Bands::splat(1.0),
                ..Frame::default()
            })
            .collect()
    }

    #[test]
    fn a_tilted_gaussian_is_recovered_and_masked_units_are_ignored() {
        let mut random = seeded(0);
        let mut data = frames(20_000, |_| {
            let [a, b, c] = [0; 3].map(|_| gaussian(&mut random));
            [5.0 + 2.0 * a, 3.0 * a + 4.0 * b, a - 2.0 * b + 2.0 * c]
        });
        data.extend(vec![Frame { cues: [Bands::splat(90.0); 3], ..Frame::default() }; 5000]);
        let mixture = Mixture::fit(&data, 1, 15, &mut random);
        // The mixing matrix has the determinant 16, and this point is a = b = c = 1.
        let expected = (-1.5f32).exp() / (16.0 * std::f32::consts::TAU.powf(1.5));
        assert!(
            (mixture.likelihood(&[7.0, 7.0, 1.0].map(Bands::splat)).0[0] / expected - 1.0).abs()
                < 0.05
        );
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(16))]
        #[test]
        fn more_steps_never_make_the_data_less_likely(seed: u64, gap in 0f32..30.0, components in 1usize..6) {
            let mut random = seeded(seed);
            let data = frames(300, |index| [0; 3].map(|_| gap * (index % 3) as f32 + 3.0 * gaussian(&mut random)));
            let score = |mixture: &Mixture| data.iter().map(|frame| mixture.likelihood(&frame.cues).0[0].ln()).sum::<f32>() / 300.0;
            let mixture = Mixture::fit(&data, components, 5, &mut random);
            // The floors on the variances cost a little.
            prop_assert!(score(&mixture.improved(&data, Bands::splat(300.0))) > score(&mixture) - 5e-3);
        }
    }
}
