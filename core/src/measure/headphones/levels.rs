//! A response's levels in dB, on a logarithmic grid from 20 Hz to 20 kHz.

use std::ops::Range;

use ndarray::{Array1, s};

use crate::dsp::{Complex, Fourier, db_to_power, erb_number, erb_to_hz, interpolate, power_to_db};

pub type Levels = Array1<f32>;

const LOWEST_HZ: f32 = 20.0;
const POINTS_PER_OCTAVE: f32 = 48.0;
const POINTS: usize = 479;
/// Here headphones depend least on the ear and on the seal, so their level is taken here.
const MIDDLE_HZ: Range<f32> = 250.0..1000.0;

/// The frequencies in Hz of every curve of a headphone measurement.
pub fn frequencies() -> impl Iterator<Item = f32> {
    (0..POINTS).map(|point| hz_at(point as f32))
}

fn hz_at(point: f32) -> f32 {
    LOWEST_HZ * (point / POINTS_PER_OCTAVE).exp2()
}

/// The point nearest to `hz`.
pub fn point_at(hz: f32) -> usize {
    ((hz / LOWEST_HZ).log2() * POINTS_PER_OCTAVE).round() as usize
}

/// Each point has the mean power of the frequencies that lie nearest to it.
pub fn of_response(taps: &[f32], rate: u32) -> Levels {
    let fourier = Fourier::new((rate as usize / 2).next_power_of_two());
    let powers = Vec::from_iter(fourier.forward(taps).iter().map(Complex::norm_sqr));
    let bin_at = |point: f32| hz_at(point) * fourier.size() as f32 / rate as f32;
    Levels::from_shape_fn(POINTS, |point| {
        let [first, end] = [-0.5, 0.5].map(|side| bin_at(point as f32 + side).ceil() as usize);
        power_to_db(match &powers[first..end] {
            [] | [_] => interpolate(&powers, bin_at(point as f32)),
            bins => bins.iter().sum::<f32>() / bins.len() as f32,
        })
    })
}

/// The mean of `values` over so many `octaves` round each point.
pub fn smoothed(values: &Array1<f32>, octaves: f32) -> Array1<f32> {
    let reach = octaves * POINTS_PER_OCTAVE / 2.0;
    Array1::from_shape_fn(POINTS, |centre| {
        let weight = |point: usize| (reach + 0.5 - point.abs_diff(centre) as f32).clamp(0.0, 1.0);
        let weights = Array1::from_shape_fn(POINTS, weight);
        weights.dot(values) / weights.sum()
    })
}

/// The level of the mean power between two frequencies.
pub fn band_db(levels: &Levels, hz: Range<f32>) -> f32 {
    let band = levels.slice(s![point_at(hz.start)..=point_at(hz.end)]);
    power_to_db(band.mapv(db_to_power).sum() / band.len() as f32)
}

pub fn middle_db(levels: &Levels) -> f32 {
    band_db(levels, MIDDLE_HZ)
}

/// With the middle frequencies at 0 dB.
pub fn centred(levels: Levels) -> Levels {
    let middle_db = middle_db(&levels);
    levels - middle_db
}

/// The levels in bands as wide as those of hearing.
pub fn in_bands(levels: &Levels, hz: Range<f32>) -> Array1<f32> {
    let [lowest, highest] = [hz.start, hz.end].map(erb_number);
    let edge = |band: usize| erb_to_hz(lowest + band as f32);
    Array1::from_shape_fn((highest - lowest) as usize, |band| {
        band_db(levels, edge(band)..edge(band + 1))
    })
}
