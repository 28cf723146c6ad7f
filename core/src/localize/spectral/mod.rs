//! The spectral cue: where on its cone of confusion a single source lies.
//!
//! The pinna colours each direction differently, but the source's own colour is unknown. So what is
//! left of the heard levels, once a direction's colour is taken out, is weighed by how likely a
//! source is to have that spectrum.

pub mod gaussian;
pub mod hemispheres;
mod likeness;
mod near;
mod prior;
mod spectrogram;
mod templates;

use std::ops::Range;
use std::sync::LazyLock;

pub use self::hemispheres::Hemispheres;
pub use self::likeness::Likeness;
pub use self::prior::SourcePrior;
pub use self::spectrogram::Spectrogram;
pub use self::templates::Templates;
use super::Soundstage;
use super::bands::{BANDS, Bands};
use super::gammatone::Hearing;
use crate::dsp::{erb_number, erb_to_hz, interpolate, median, power_to_db};
use crate::geometry::Direction;
use crate::hrtf::Responses;

pub const RATE: usize = Hearing::WIDE.rate;
const TRANSFORM: usize = 512;
pub const BIN_HZ: f32 = RATE as f32 / TRANSFORM as f32;
const RANGE_HZ: [f32; 2] = [500.0, 15_000.0];
/// From this lateral angle on, the nearer ear alone gives the level.
const ONE_EAR_DEGREES: f32 = 40.0;
/// With fewer bands than this, anything can be made to fit.
const FEWEST_BANDS: usize = 8;
/// However little noise there is, an ILD is no surer than this, in dB².
const CLEAN_ILD_VARIANCE: f32 = 0.1;
/// Up to 7.6 kHz, neighbouring bands of a few partials differ by more than this on average.
const SPARSE_BANDS: usize = 25;
const SPARSE_STEP_DB: f32 = 10.0;
/// A head's ILDs differ from band to band by more than this many dB for each degree to the side,
/// within these bounds.
const SPREAD_DB_PER_DEGREE: f32 = 0.06;
const SPREAD_DB: [f32; 2] = [0.2, 0.75];
/// A head's ILDs are followed if they leave less than this share of that spread.
const FOLLOWED_SHARE: f32 = 0.9;
/// Beyond so many degrees, a head makes the further ear this much quieter in these bands, from 2.5 to 7.6 kHz.
const SHADED_DEGREES: f32 = 20.0;
const LEAST_SHADE_DB: f32 = 1.0;
const SHADED_BANDS: Range<usize> = 14..25;

/// The bins of each band. The bands are evenly spaced on the ERB scale.
pub static BAND_BINS: LazyLock<[Range<usize>; BANDS]> = LazyLock::new(|| {
    let [lowest, highest] = RANGE_HZ.map(erb_number);
    let edge = |band: usize| {
        let hz = erb_to_hz(lowest + (highest - lowest) * band as f32 / BANDS as f32);
        (hz / BIN_HZ).round() as usize
    };
    std::array::from_fn(|band| edge(band)..edge(band + 1))
});

/// The mean of each band's bins.
fn pool(power: impl Fn(usize) -> f32) -> Bands {
    Bands::from_fn(|band| {
        let bins = BAND_BINS[band].clone();
        bins.clone().map(&power).sum::<f32>() / bins.len() as f32
    })
}

/// The level in each band at the two ears, in dB.
#[derive(Clone, Copy, Default)]
pub struct EarLevels {
    pub left: Bands,
    pub right: Bands,
}

impl EarLevels {
    /// The ears' mean for a source in the median plane, fading to the nearer ear's.
    pub fn level(&self, lateral: f32) -> Bands {
        let left_share = 0.5 + 0.5 * (lateral / ONE_EAR_DEGREES).clamp(-1.0, 1.0);
        self.left * left_share + self.right * (1.0 - left_share)
    }

    fn ild(&self) -> Bands {
        self.left - self.right
    }

    pub fn mirrored(&self) -> Self {
        Self { left: self.right, right: self.left }
    }
}

/// What was heard in a window, with its diffuse part taken out.
pub struct DirectSound {
    pub ears: EarLevels,
    /// The stronger ear's power over that of the diffuse part; zero in a band that holds nothing.
    pub snr: Bands,
    /// The same for the weaker ear.
    weaker_snr: Bands,
}

impl DirectSound {
    /// The bands whose level can be used, each with the variance that noise adds to it.
    fn level_bands(&self) -> Vec<(usize, f32)> {
        let usable = (0..BANDS).filter(|&band| self.snr.0[band] > 0.3);
        usable.map(|band| (band, 2.0 / self.snr.0[band])).collect()
    }

    /// Over the bands that hold anything.
    pub fn median_snr_db(&self) -> f32 {
        let ratios: Vec<_> = self.snr.0.into_iter().filter(|&snr| snr > 0.0).collect();
        power_to_db(if ratios.is_empty() { 0.0 } else { median(ratios) })
    }

    /// The bands whose ILD can be used, each with the variance that noise adds to it.
    fn ild_bands(&self) -> Vec<(usize, f32)> {
        let usable = (0..BANDS).filter(|&band| self.weaker_snr.0[band] > 1.0);
        usable.map(|band| (band, 2.0 / self.weaker_snr.0[band])).collect()
    }

    /// Whether it is only a few partials, as a chime is. The gaps between them are the sound's own,
    /// and hide the ear's notches.
    fn is_sparse(&self) -> bool {
        let louder_db = |band: usize| self.ears.left.0[band].max(self.ears.right.0[band]);
        let heard = (0..SPARSE_BANDS).take_while(|&band| self.snr.0[band] > 0.0);
        let levels: Vec<_> = heard.map(louder_db).collect();
        let steps = levels.windows(2).map(|pair| (pair[1] - pair[0]).abs());
        steps.clone().sum::<f32>() > SPARSE_STEP_DB * steps.len() as f32
    }

    /// Whether its ILD is the same in every band. A delay and a pan give a lateral angle too, but
    /// only a head in the sound's way makes the ILD change with frequency.
    fn has_met_no_head(&self, lateral: f32) -> bool {
        let spread = self.spread(self.ears.ild());
        let least = (SPREAD_DB_PER_DEGREE * lateral.abs()).clamp(SPREAD_DB[0], SPREAD_DB[1]);
        self.ild_bands().len() >= FEWEST_BANDS && spread.is_some_and(|spread| spread < least)
    }

    /// Whether the treble at the further ear is as loud as at the nearer, as between spaced microphones.
    fn lacks_shade(&self, lateral: f32) -> bool {
        let shade = self.weighted_mean(self.ears.ild() * lateral.signum(), SHADED_BANDS);
        lateral.abs() > SHADED_DEGREES && shade.is_some_and(|shade| shade < LEAST_SHADE_DB)
    }

    /// Whether the ILDs of these `ears` fit its own better than flat ones do.
    fn follows(&self, ears: &EarLevels) -> bool {
        let ild = self.ears.ild();
        let spreads = self.spread(ild - ears.ild()).zip(self.spread(ild));
        spreads.is_some_and(|(left_over, whole)| left_over < FOLLOWED_SHARE * whole)
    }

    /// The standard deviation of the `values`, over the bands that have an ILD.
    fn spread(&self, values: Bands) -> Option<f32> {
        let offsets = values - self.weighted_mean(values, 0..BANDS)?;
        self.weighted_mean(offsets * offsets, 0..BANDS).map(f32::sqrt)
    }

    /// The mean of the `values` in some `bands`, each of which counts by how sure its ILD is.
    fn weighted_mean(&self, values: Bands, bands: Range<usize>) -> Option<f32> {
        let (mut sum, mut total) = (0.0, 0.0);
        for (band, noise) in self.ild_bands().into_iter().filter(|(band, _)| bands.contains(band)) {
            let weight = 1.0 / (CLEAN_ILD_VARIANCE + noise);
            sum += weight * values.0[band];
            total += weight;
        }
        (total > 0.0).then(|| sum / total)
    }
}

/// A head's levels in the bands, for any direction.
pub struct HeadLevels {
    pub stage: Soundstage,
    measured: Vec<EarLevels>,
}

impl HeadLevels {
    pub fn new(responses: &Responses) -> Self {
        let stage = Soundstage::new(responses, RATE);
        let step = BIN_HZ / stage.bin_hz();
        let in_bands = |magnitudes: Vec<f32>| {
            pool(|bin| interpolate(&magnitudes, bin as f32 * step).powi(2)).map(power_to_db)
        };
        let mut measured = Vec::new();
        for index in 0..stage.directions.len() {
            let ears: Vec<_> = stage.levels(index).map(in_bands).collect();
            measured.push(EarLevels { left: ears[0], right: ears[1] });
        }
        Self { stage, measured }
    }

    pub fn at(&self, direction: Direction) -> EarLevels {
        let mut sum = EarLevels::default();
        for (weight, index) in self.stage.neighbours(direction) {
            sum.left = sum.left + self.measured[index].left * weight;
            sum.right = sum.right + self.measured[index].right * weight;
        }
        sum
    }
}

/// The logarithm of the sum of the exponentials.
fn log_sum(logarithms: impl Iterator<Item = f32> + Clone) -> f32 {
    let highest = logarithms.clone().fold(f32::MIN, f32::max);
    highest + logarithms.map(|logarithm| (logarithm - highest).exp()).sum::<f32>().ln()
}
