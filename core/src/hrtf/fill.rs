//! Fills the parts of the sphere that a file lacks.

use ndarray::{Array2, ArrayView2, Axis, s};

use super::population::Completion;
use super::{BIN_HZ, ItdNoise, Population, Spectra};
use crate::dsp::Factored;
use crate::geometry::{Direction, nearest, thin};

/// At most this many directions are added: those of the population's grid.
pub(super) const FILL_DIRECTIONS: usize = 440;

/// A direction this far from every measured one lies in a gap. A grid with steps of 15° has none.
const GAP_DEGREES: f32 = 14.0;
/// A gap is filled up to this far from its measured rim.
const RIM_DEGREES: f32 = 8.0;

/// The population is fitted to this many of the measured directions, evenly spread.
const FITTED_DIRECTIONS: usize = 36;
/// What the fit misses at this many of them is carried over into the gaps.
const CORRECTED_DIRECTIONS: usize = 150;
/// The ear's own detail carries this far in any direction.
const DETAIL_DEGREES: f32 = 8.0;
/// The head's shadow and the ITD carry all round a cone of confusion of this width.
const CONE_DEGREES: f32 = 20.0;
/// Below this frequency the head shapes the sound, and the pinna does not.
const SHADOW_HZ: f32 = 1500.0;

impl Population {
    /// Adds directions wherever the sphere has none nearby, and returns the share of it that they
    /// cover. The measured directions stay as they are.
    pub fn fill_gaps(&self, spectra: &mut Spectra) -> f32 {
        let gaps = find_gaps(self.directions(), &spectra.directions);
        if gaps.is_empty() {
            return 0.0;
        }
        let fitted = spectra.select(&thin(&spectra.directions, FITTED_DIRECTIONS));
        let whole =
            Completion::new(self, &fitted.directions).complete(&fitted, ItdNoise::Laboratory);
        let mut filling = whole.select(&gaps);

        let mut misses = spectra.select(&thin(&spectra.directions, CORRECTED_DIRECTIONS));
        let places = self.locate(misses.directions.iter().copied());
        let predicted = whole.resample(&misses.directions, &places);
        misses.db -= &predicted.db;
        for (miss, itd) in misses.itd_seconds.iter_mut().zip(predicted.itd_seconds) {
            *miss -= itd;
        }
        carry_over(misses, &mut filling);

        spectra.db.append(Axis(0), filling.db.view()).expect("every direction has two ears");
        spectra.itd_seconds.extend(filling.itd_seconds);
        spectra.directions.extend(filling.directions);
        gaps.iter().map(|&gap| self.mesh().areas()[gap]).sum()
    }
}

/// The indices of the directions of `grid` that have to be filled.
fn find_gaps(grid: &[Direction], measured: &[Direction]) -> Vec<usize> {
    let distances: Vec<_> =
        grid.iter().map(|&at| at.angle_to(measured[nearest(measured, at)])).collect();
    let deep: Vec<_> = (0..grid.len()).filter(|&index| distances[index] > GAP_DEGREES).collect();
    let is_by_a_gap =
        |index: usize| deep.iter().any(|&gap| grid[gap].angle_to(grid[index]) < GAP_DEGREES);
    (0..grid.len()).filter(|&index| distances[index] > RIM_DEGREES && is_by_a_gap(index)).collect()
}

/// Adds what the fit misses at the measured directions to the `filling`, so that the two meet
/// without a seam and share the file's own level and colour.
fn carry_over(mut misses: Spectra, filling: &mut Spectra) {
    let common = misses.db.sum_axis(Axis(0)) / misses.directions.len() as f32;
    misses.db -= &common;
    filling.db += &common;

    let nearby = |a: Direction, b: Direction| (-a.angle_to(b) / DETAIL_DEGREES).exp();
    let on_cone = |a: Direction, b: Direction| {
        (-0.5 * ((a.lateral() - b.lateral()) / CONE_DEGREES).powi(2)).exp() + nearby(a, b)
    };
    let detail = kriging_weights(&misses.directions, &filling.directions, nearby);
    let shadow = kriging_weights(&misses.directions, &filling.directions, on_cone);
    let split = (SHADOW_HZ / BIN_HZ) as usize;
    for ear in 0..2 {
        for (weights, bins) in [(&shadow, s![.., ear, ..split]), (&detail, s![.., ear, split..])] {
            let known: ArrayView2<f32> = misses.db.slice(bins);
            let carried = weights.dot(&known);
            filling.db.slice_mut(bins).scaled_add(1.0, &carried);
        }
    }
    let itd_misses = shadow.dot(&ndarray::aview1(&misses.itd_seconds));
    for (itd, miss) in filling.itd_seconds.iter_mut().zip(itd_misses) {
        *itd += miss;
    }
}

/// The best linear interpolation (`to` by `from`) of a field with this covariance.
fn kriging_weights(
    from: &[Direction],
    to: &[Direction],
    covariance: impl Fn(Direction, Direction) -> f32,
) -> Array2<f32> {
    const NOISE: f32 = 0.02;
    let between = |others: &[Direction]| {
        Array2::from_shape_fn((from.len(), others.len()), |(a, b)| covariance(from[a], others[b]))
    };
    let known = between(from) + NOISE * Array2::eye(from.len());
    Factored::new(known.view()).solve(between(to).view()).reversed_axes()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::fibonacci_sphere;
    use crate::hrtf::sphere;
    use crate::swm::{Method, Profile};

    fn ring() -> Vec<Direction> {
        (0..36).map(|step| Direction::new(10.0 * step as f32, 0.0)).collect()
    }

    #[test]
    fn a_ring_keeps_what_was_measured_and_gains_the_cues_of_elevation() {
        // KEMAR is not among the population's heads.
        let kemar = Method::Kemar.synthesize(&Profile::default());
        let measured = kemar.at(&ring());
        let mut filled = measured.clone();
        assert!((0.85..0.95).contains(&Population::embedded().fill_gaps(&mut filled)));
        assert_eq!(filled.select(&Vec::from_iter(0..36)), measured);
        assert!(Population::embedded().directions().len() <= FILL_DIRECTIONS);

        let above = Vec::from_iter(
            (36..filled.directions.len()).filter(|&at| filled.directions[at].elevation() > 25.0),
        );
        let filled = filled.select(&above);
        let truth = kemar.at(&filled.directions);
        let on_the_ring = filled.directions.iter().map(|at| {
            Direction::from_interaural(at.lateral(), if at.polar() < 90.0 { 0.0 } else { 180.0 })
        });
        let borrowed = kemar.at(&Vec::from_iter(on_the_ring));
        let error = |spectra: &Spectra| {
            (&spectra.db - &truth.db).slice(s![.., .., 2..93]).pow2().mean().unwrap().sqrt()
        };
        assert!(error(&filled) < 0.7 * error(&borrowed), "{} {}", error(&filled), error(&borrowed));
    }

    #[test]
    fn a_head_unlike_any_real_one_keeps_its_own_itd_above_the_ring() {
        let measure = |directions| {
            let mut spectra = Spectra::measure(&sphere::ears(directions, 44_100.0));
            spectra.itd_seconds.iter_mut().for_each(|itd| *itd *= 0.6);
            spectra
        };
        let mut filled = measure(ring());
        Population::embedded().fill_gaps(&mut filled);
        let truth = measure(filled.directions.clone());
        let errors = &ndarray::aview1(&filled.itd_seconds) - &ndarray::aview1(&truth.itd_seconds);
        let error = errors.pow2().mean().unwrap().sqrt();
        // A usual head's ITDs would be over 150 µs off.
        assert!(error < 50e-6, "{error}");
    }

    #[test]
    fn a_whole_sphere_is_left_alone_and_one_direction_is_enough() {
        let measure = |directions| Spectra::measure(&sphere::ears(directions, 16_000.0));
        assert_eq!(
            Population::embedded().fill_gaps(&mut measure(fibonacci_sphere(200).collect())),
            0.0
        );
        let mut single = measure(vec![Direction::FRONT]);
        assert!(
            Population::embedded().fill_gaps(&mut single) > 0.98
                && single.db.iter().all(|db| db.is_finite())
        );
    }
}
