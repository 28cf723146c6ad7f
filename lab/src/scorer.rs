//! How close a predicted HRTF is to a listener's measured one.
//!
//! Localization errors come from a model after Baumgartner, Majdak and Laback, "Modeling
//! sound-source localization in sagittal planes for human listeners". It ranks HRTFs, and does not
//! predict a person's error rate. It also rewards exaggeration, so read it beside the contrast.

use std::ops::Range;

use earprint_core::dsp::{erb_number, erb_to_hz, erb_width};
use earprint_core::geometry::{Direction, Vector, fibonacci_sphere, nearest, wrap_degrees};
use earprint_core::hrtf::metrics::{BAND_RANGE_HZ, PLANES, ScoringGrid, band_position};
use earprint_core::hrtf::{BIN_HZ, BINS, Spectra};
use ndarray::{Array2, Array3, ArrayView1, ArrayView2, Axis, s};

/// Most databases stop here.
const LOWEST_ELEVATION: f32 = -30.0;
/// 200 Hz to 16 kHz.
const LSD_BINS: Range<usize> = 2..93;
/// Polar angles from -30° to 210° in steps of 5°.
const POLAR_STEPS: usize = 49;
/// How sharply the modelled listener tells slopes apart, for each dB of their mean difference.
pub const SLOPE_SELECTIVITY: f32 = 6.0;
/// What the independent observer hears.
const OBSERVER_HZ: [f32; 2] = [4000.0, 16_000.0];

#[derive(Clone, Copy, Debug, Default)]
pub struct Scores {
    /// RMS difference of the directional spectra.
    pub lsd_db: f32,
    /// The modelled share of answers 90° or more off in polar angle.
    pub quadrant_error_pct: f32,
    /// The same share for an observer that nothing in Earprint is trained on.
    pub observer_error_pct: f32,
    /// How much the band levels vary with the polar angle.
    pub contrast_db: f32,
    pub itd_error_us: f32,
}

/// Scores heads that share a grid of directions, as those of one database do.
pub struct Scorer {
    pub grid: ScoringGrid,
}

impl Scorer {
    pub fn new(directions: &[Direction]) -> Self {
        let scored: Vec<_> = (0..directions.len())
            .filter(|&i| directions[i].elevation() >= LOWEST_ELEVATION - 0.01)
            .collect();
        let zone: Vec<_> = scored.iter().map(|&index| directions[index]).collect();
        let mut areas = vec![0.0; directions.len()];
        for point in fibonacci_sphere(100_000).filter(|point| point.elevation() >= LOWEST_ELEVATION)
        {
            let index = nearest(&zone, point);
            // A gap in the grid counts for 15° at most.
            if (zone[index].vector() - point.vector()).norm() < 15f32.to_radians() {
                areas[scored[index]] += 1.0;
            }
        }
        let total: f32 = areas.iter().sum();
        areas.iter_mut().for_each(|area| *area /= total);
        let planes = PLANES.map(|lateral| {
            let nodes = (0..POLAR_STEPS)
                .map(|step| Direction::from_interaural(lateral, 5.0 * step as f32 - 30.0));
            // The nudge settles ties the same way on every grid.
            let nudged = nodes.filter_map(|node| {
                Direction::from_vector(node.vector() + Vector::new(0.0, 1e-5, 2e-5))
            });
            nudged.map(|node| scored[nearest(&zone, node)]).collect()
        });
        let polar_angles = directions.iter().map(|direction| direction.polar()).collect();
        Self { grid: ScoringGrid { areas, planes, polar_angles, gammatones: gammatone_weights() } }
    }

    /// Both must be on this grid.
    pub fn score(&self, predicted: &Spectra, measured: &Spectra) -> Scores {
        let [predicted, measured] =
            [predicted, measured].map(|spectra| self.grid.directional(spectra));
        let (mut spectral, mut temporal) = (0.0, 0.0);
        for (index, area) in self.grid.areas.iter().enumerate() {
            let band = s![index, .., LSD_BINS];
            spectral += area
                * (&predicted.db.slice(band) - &measured.db.slice(band))
                    .pow2()
                    .mean()
                    .unwrap_or(0.0);
            temporal += area * (predicted.itd_seconds[index] - measured.itd_seconds[index]).powi(2);
        }
        let mean_pct = |error: fn(&Self, usize, &Array3<f32>, &Array3<f32>) -> f32| {
            let errors =
                (0..PLANES.len()).map(|plane| error(self, plane, &predicted.db, &measured.db));
            100.0 * errors.sum::<f32>() / PLANES.len() as f32
        };
        Scores {
            lsd_db: spectral.sqrt(),
            quadrant_error_pct: mean_pct(Self::quadrant_error),
            observer_error_pct: mean_pct(Self::observer_error),
            contrast_db: self.grid.contrast_db(&predicted),
            itd_error_us: 1e6 * temporal.sqrt(),
        }
    }

    /// The listener compares what is heard with the rising slopes of their own spectra, trusts the
    /// nearer ear more, and points with some scatter.
    fn quadrant_error(&self, plane: usize, heard: &Array3<f32>, known: &Array3<f32>) -> f32 {
        let left_share = left_ear_share(PLANES[plane]);
        let mut similarity = Array2::zeros((POLAR_STEPS, POLAR_STEPS));
        for (ear, share) in [left_share, 1.0 - left_share].into_iter().enumerate() {
            let [heard, known] = [heard, known].map(|db| {
                let levels = self.grid.band_levels(db.index_axis(Axis(1), ear), plane);
                levels.diff(1, Axis(1)).mapv(|slope| slope.max(0.0))
            });
            for ((target, answer), sum) in similarity.indexed_iter_mut() {
                let distance = mean_distance(heard.row(target), known.row(answer));
                *sum += share * slope_similarity(distance);
            }
        }
        let errors = self.polar_errors(plane);
        let answers =
            rows_summing_to_one(similarity.dot(&pointing_scatter(&errors, PLANES[plane])));
        (answers * errors.mapv(quadrant_errors)).sum() / POLAR_STEPS as f32
    }

    /// The observer answers where its own band levels correlate best with the heard ones, after
    /// Middlebrooks, "Narrow-band sound localization related to external ear acoustics". A
    /// correlation does not grow with contrast, so exaggeration cannot fool it.
    fn observer_error(&self, plane: usize, heard: &Array3<f32>, known: &Array3<f32>) -> f32 {
        let [lowest, highest] = OBSERVER_HZ.map(|hz| band_position(erb_number(hz)));
        let bands = s![.., lowest.ceil() as usize..=highest as usize];
        let left_share = left_ear_share(PLANES[plane]);
        let mut correlations = Array2::<f32>::zeros((POLAR_STEPS, POLAR_STEPS));
        for (ear, share) in [left_share, 1.0 - left_share].into_iter().enumerate() {
            let [heard, known] = [heard, known].map(|db| {
                standardised_rows(
                    self.grid.band_levels(db.index_axis(Axis(1), ear), plane).slice(bands),
                )
            });
            correlations += &(share * heard.dot(&known.t()));
        }
        let errors = self.polar_errors(plane);
        let misses = correlations.outer_iter().zip(errors.outer_iter()).map(|(row, errors)| {
            let answer = (0..POLAR_STEPS).max_by(|&a, &b| row[a].total_cmp(&row[b]));
            answer.map_or(0.0, |answer| quadrant_errors(errors[answer]))
        });
        misses.sum::<f32>() / POLAR_STEPS as f32
    }

    /// In degrees: target, answer.
    fn polar_errors(&self, plane: usize) -> Array2<f32> {
        let polar = |step: usize| self.grid.polar_angles[self.grid.planes[plane][step]];
        Array2::from_shape_fn((POLAR_STEPS, POLAR_STEPS), |(target, answer)| {
            wrap_degrees(polar(target) - polar(answer)).abs()
        })
    }
}

/// One for an answer that is 90° or more off, and otherwise zero.
fn quadrant_errors(error_degrees: f32) -> f32 {
    f32::from(error_degrees > 89.9995)
}

/// How far the listener trusts the left ear in the plane at `lateral` degrees.
pub fn left_ear_share(lateral: f32) -> f32 {
    1.0 / (1.0 + (-lateral / 13.0).exp())
}

/// From 1 to 0, as the mean difference of two spectra's rising slopes grows.
pub fn slope_similarity(distance_db: f32) -> f32 {
    1.0 / (1.0 + (SLOPE_SELECTIVITY * (distance_db - 0.7)).min(80.0).exp())
}

/// How often each intended answer (row) ends as each other one, with 17° of scatter.
pub fn pointing_scatter(polar_errors: &Array2<f32>, lateral: f32) -> Array2<f32> {
    let sharpness = (lateral.to_radians().cos() / 17f32.to_radians()).powi(2);
    rows_summing_to_one(
        polar_errors.mapv(|error| ((error.to_radians().cos() - 1.0) * sharpness).exp()),
    )
}

/// Each row with no mean and unit length, so that the product of two is their correlation.
fn standardised_rows(rows: ArrayView2<f32>) -> Array2<f32> {
    let centred = &rows - rows.sum_axis(Axis(1)).insert_axis(Axis(1)) / rows.ncols() as f32;
    let lengths = centred.pow2().sum_axis(Axis(1)).sqrt().insert_axis(Axis(1));
    centred / (lengths + f32::MIN_POSITIVE)
}

fn mean_distance(a: ArrayView1<f32>, b: ArrayView1<f32>) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum::<f32>() / a.len() as f32
}

fn rows_summing_to_one(matrix: Array2<f32>) -> Array2<f32> {
    let sums = matrix.sum_axis(Axis(1)).insert_axis(Axis(1));
    matrix / sums
}

/// The share of each bin in the power of each auditory band: bin, band.
pub fn gammatone_weights() -> Array2<f32> {
    const FINE_STEPS: usize = 4 * BINS;
    let [lowest, highest] = BAND_RANGE_HZ.map(erb_number);
    let span = highest - lowest;
    let mut weights = Array2::zeros((span as usize + 1, BINS));
    for (band, mut row) in weights.outer_iter_mut().enumerate() {
        let centre = erb_to_hz(lowest + span.fract() / 2.0 + band as f32);
        for step in 0..FINE_STEPS {
            let position = (step * (BINS - 1)) as f32 / (FINE_STEPS - 1) as f32;
            let power = (1.0
                + ((position * BIN_HZ - centre) / (1.019 * erb_width(centre))).powi(2))
            .powi(-4);
            let bin = (position as usize).min(BINS - 2);
            row[bin] += power * (1.0 - (position - bin as f32));
            row[bin + 1] += power * (position - bin as f32);
        }
    }
    rows_summing_to_one(weights).reversed_axes()
}

#[cfg(test)]
mod tests {
    use earprint_core::hrtf::Population;
    use earprint_core::measure::PoseModel;
    use earprint_core::measure::simulate::{Conditions, Home};
    use earprint_core::swm::{Method, Profile};

    use super::*;

    #[test]
    fn emphasis_moves_the_cues_a_little_at_the_same_contrast_and_none_changes_nothing() {
        let [none, half, full] = [0.0, 50.0, 100.0].map(|emphasis_pct| {
            Method::Personal.synthesize(&Profile { emphasis_pct, ..Profile::default() })
        });
        assert_eq!(none.spectra(), Profile::default().ruler_head().spectra());
        let scorer = Scorer::new(&none.spectra().directions);
        let [none, half, full] =
            [&none, &half, &full].map(|head| scorer.score(head.spectra(), none.spectra()));
        assert!((0.5..1.5).contains(&full.lsd_db), "{full:?}");
        assert!((0.4..0.6).contains(&(half.lsd_db / full.lsd_db)), "{half:?}");
        assert!((full.contrast_db - none.contrast_db).abs() < 0.02, "{full:?}");
    }

    /// KEMAR is not among the population's heads.
    #[test]
    fn a_take_brings_the_head_closer_than_the_ruler_s_and_knows_it() {
        let kemar = Method::Kemar.synthesize(&Profile::default());
        let ruler = Profile::default().ruler_head();
        let population = Population::embedded();
        let recording = Home::new(&kemar.responses(44_100.0), Conditions::default(), 1).record();
        let (take, comparison) =
            recording.sweeps().judge(&ruler, &PoseModel::new(population)).unwrap();
        assert!(comparison.poses_won > 10);

        let truth = kemar.spectra();
        let scorer = Scorer::new(&truth.directions);
        let [own, ruler] = [take.head(population), ruler]
            .map(|head| scorer.score(&head.at(&truth.directions), truth));
        assert!(own.lsd_db < ruler.lsd_db - 0.5, "{own:?} {ruler:?}");
        assert!(own.quadrant_error_pct < ruler.quadrant_error_pct, "{own:?} {ruler:?}");
    }
}
