use std::f64::consts::TAU;

use ndarray::{Array2, Array3, ArrayView2, Axis, s};

use super::Responses;
use crate::dsp::{interpolate, power_to_db};
use crate::geometry::{Corners, Direction};

/// Every spectrum has the bins of a 256-point transform at 44.1 kHz, whatever its source's rate.
pub const BINS: usize = 129;
pub const BIN_HZ: f32 = 44_100.0 / 256.0;

/// Two ears' levels and their time difference, on any grid, not equalised.
#[derive(Clone, Debug, PartialEq)]
pub struct Spectra {
    pub directions: Vec<Direction>,
    /// Direction, ear, bin.
    pub db: Array3<f32>,
    /// Positive when the left ear leads.
    pub itd_seconds: Vec<f32>,
}

impl Spectra {
    /// Analyses the first two microphones. Bins above their Nyquist frequency hold the level
    /// just below it.
    pub fn measure(responses: &Responses) -> Self {
        let cycles = f64::from(BIN_HZ) / f64::from(responses.rate);
        let basis = |wave: fn(f64) -> f64| {
            let entry = |(tap, bin)| wave(TAU * cycles * (tap * bin) as f64) as f32;
            Array2::from_shape_fn((responses.length(), BINS), entry)
        };
        let (cosines, sines) = (basis(f64::cos), basis(f64::sin));
        let count = responses.directions.len();
        let peak = responses.taps.fold(f32::MIN_POSITIVE, |peak, tap| peak.max(tap.abs()));
        let mut power = Array3::zeros((count, 2, BINS));
        for ear in 0..2 {
            // Scaled, so that the squares neither overflow nor vanish.
            let taps = &responses.taps.index_axis(Axis(1), ear) / peak;
            power
                .index_axis_mut(Axis(1), ear)
                .assign(&(taps.dot(&cosines).pow2() + taps.dot(&sines).pow2()));
        }
        let floor = power.fold(0.0f32, |most, &power| most.max(power)) * 1e-12;
        let mut spectra = Self {
            directions: responses.directions.clone(),
            db: power.mapv(|power: f32| power_to_db(power.max(floor)) + 20.0 * peak.log10()),
            itd_seconds: (0..count).map(|direction| responses.itd(direction)).collect(),
        };
        spectra.hold_above(responses.rate / 2.0);
        spectra
    }

    /// Replaces what lies above `hz` with the mean of the last few bins below it.
    pub fn hold_above(&mut self, hz: f32) {
        let end = ((hz / BIN_HZ) as usize + 1).min(BINS);
        for mut spectrum in self.db.rows_mut() {
            let level = spectrum.slice(s![end - 6..end]).sum() / 6.0;
            spectrum.slice_mut(s![end..]).fill(level);
        }
    }

    /// Only the directions at `indices`.
    pub fn select(&self, indices: &[usize]) -> Self {
        Self {
            directions: indices.iter().map(|&index| self.directions[index]).collect(),
            db: self.db.select(Axis(0), indices),
            itd_seconds: indices.iter().map(|&index| self.itd_seconds[index]).collect(),
        }
    }

    /// The spectra at other directions, each a weighted mean in dB of three of these.
    pub fn resample(&self, directions: &[Direction], corners: &[Corners]) -> Self {
        let mut db = Array3::zeros((directions.len(), 2, BINS));
        let mut itd_seconds = vec![0.0; directions.len()];
        for ((mut ears, itd), corners) in db.outer_iter_mut().zip(&mut itd_seconds).zip(corners) {
            for &(corner, weight) in corners {
                ears.scaled_add(weight, &self.db.index_axis(Axis(0), corner));
                *itd += weight * self.itd_seconds[corner];
            }
        }
        Self { directions: directions.to_vec(), db, itd_seconds }
    }

    /// Removes what all directions share: each ear's mean in dB, weighted by `areas`.
    pub fn remove_mean(&mut self, areas: &[f32]) {
        let mut mean = Array2::zeros((2, BINS));
        for (ears, &area) in self.db.outer_iter().zip(areas) {
            mean.scaled_add(area, &ears);
        }
        self.db -= &mean;
    }
}

/// Moves the features of each row, a spectrum, up by `octaves`.
pub fn warp(spectra: ArrayView2<f32>, octaves: f32) -> Array2<f32> {
    let ratio = (-octaves).exp2();
    sample_bins(spectra, &Vec::from_iter((0..BINS).map(|bin| bin as f32 * ratio)))
}

/// Reads each row, a spectrum, at `bins` that need not be whole.
pub fn sample_bins(spectra: ArrayView2<f32>, bins: &[f32]) -> Array2<f32> {
    let mut sampled = Array2::zeros((spectra.nrows(), bins.len()));
    for (mut output, spectrum) in sampled.outer_iter_mut().zip(spectra.outer_iter()) {
        let spectrum = spectrum.to_vec();
        output.iter_mut().zip(bins).for_each(|(level, &bin)| *level = interpolate(&spectrum, bin));
    }
    sampled
}
