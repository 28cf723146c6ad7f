//! A model of the head that a room was measured on, by which its direct sounds are turned.
//!
//! It is the average head, smoothed so that it has no notch to divide by. Each direct sound in the
//! room then shows how the measured head differs from that in one direction. Those differences are
//! interpolated between the directions, and die away far from any.

use std::f32::consts::TAU;

use ndarray::{Array1, Array2, Array3, ArrayView2, Axis, s};

use super::direct::DirectTools;
use crate::dsp::{Complex, Factored, db_to_power, frequency_response, power_to_db};
use crate::geometry::Direction;
use crate::hrtf::{BIN_HZ, BINS, HrtfSet, Responses, Spectra};
use crate::render::TimeGrid;
use crate::render::bank::Filters;

const SMOOTHING_OCTAVES: f32 = 1.0 / 3.0;
/// Over this angle, what one direction says about another falls to 1/e. Between two directions
/// that is close to a straight line.
const REACH_DEGREES: f32 = 60.0;
/// The share of a difference's variance that is taken as noise. It lets two in one direction differ.
const NOISE: f32 = 0.02;
/// Larger differences come from noise or from a loudspeaker, and not from a head.
const MOST_DB: f32 = 12.0;
const MOST_SECONDS: f32 = 100e-6;
/// The measured head's ITDs, against the average's.
const SIZES: [f32; 2] = [0.7, 1.4];

/// A direct sound, and where it came from relative to the head.
pub struct Anchor<'a> {
    pub direction: Direction,
    pub ears: &'a [Vec<f32>; 2],
}

pub fn anchored(average: &HrtfSet, anchors: &[Anchor], grid: TimeGrid) -> Filters {
    let directions = Vec::from_iter(anchors.iter().map(|anchor| anchor.direction));
    let everywhere = &average.spectra().directions;
    let weights = interpolation(&directions, everywhere);

    let measured = Spectra::measure(&responses(anchors, directions.clone(), grid.rate));
    let differences = smoothed(&measured.db) - smoothed(&average.at(&directions).db);
    let differences = owed_to_the_head(differences);
    let mut db = smoothed(&average.spectra().db);
    for ear in 0..2 {
        let mut levels = db.index_axis_mut(Axis(1), ear);
        levels += &weights.dot(&differences.index_axis(Axis(1), ear));
    }
    let mut filters = Filters::new(&average.with_levels(db), grid.rate);
    anchor_delays(&mut filters, anchors, weights.view(), grid);
    filters
}

fn responses(anchors: &[Anchor], directions: Vec<Direction>, rate: f32) -> Responses {
    let length = anchors.iter().map(|anchor| anchor.ears[0].len()).max().unwrap_or(0);
    let taps = Array3::from_shape_fn((anchors.len(), 2, length), |(anchor, ear, tap)| {
        anchors[anchor].ears[ear].get(tap).copied().unwrap_or(0.0)
    });
    Responses::new(rate, directions, taps)
}

/// For each of the `targets`, the weight of each of the `known` directions.
fn interpolation(known: &[Direction], targets: &[Direction]) -> Array2<f32> {
    let likeness = |others: &[Direction]| {
        Array2::from_shape_fn((known.len(), others.len()), |(row, column)| {
            (-known[row].angle_to(others[column]) / REACH_DEGREES).exp()
        })
    };
    let covariance = likeness(known) + NOISE * Array2::eye(known.len());
    Factored::new(covariance.view()).solve(likeness(targets).view()).reversed_axes()
}

/// Each bin becomes the mean power of those round it. The axes are direction, ear and bin.
fn smoothed(db: &Array3<f32>) -> Array3<f32> {
    let ratio = (SMOOTHING_OCTAVES / 2.0).exp2();
    let power = db.mapv(db_to_power);
    Array3::from_shape_fn(db.dim(), |(direction, ear, bin)| {
        let lowest = (bin as f32 / ratio).round() as usize;
        let highest = ((bin as f32 * ratio).round() as usize).min(BINS - 1);
        let band = power.slice(s![direction, ear, lowest..=highest]);
        power_to_db(band.sum() / band.len() as f32)
    })
}

/// Takes out what all directions share, which is the loudspeakers' and the microphones' colour, and
/// what both ears share at all frequencies, which is one loudspeaker's level.
fn owed_to_the_head(mut differences: Array3<f32>) -> Array3<f32> {
    differences -= &differences.mean_axis(Axis(0)).expect("a room has a loudspeaker");
    // Each octave from 350 Hz to 8 kHz counts alike.
    let bins = 2..(8000.0 / BIN_HZ) as usize;
    let weights = Array1::from_iter(bins.clone().map(|bin| 1.0 / bin as f32));
    for mut ears in differences.outer_iter_mut() {
        let level = ears.slice(s![.., bins.clone()]).dot(&weights).sum() / (2.0 * weights.sum());
        ears.mapv_inplace(|db| (db - level).clamp(-MOST_DB, MOST_DB));
    }
    differences
}

/// Scales the delays to the measured head's size, and then adds what is left at each anchor.
fn anchor_delays(
    filters: &mut Filters,
    anchors: &[Anchor],
    weights: ArrayView2<f32>,
    grid: TimeGrid,
) {
    let mut tools = DirectTools::new(grid);
    let mut modelled = Array1::zeros(anchors.len());
    let mut needed = Array1::zeros(anchors.len());
    for (index, anchor) in anchors.iter().enumerate() {
        tools.look_up(filters, anchor.direction, 1.0, &mut 0);
        modelled[index] = tools.delay_seconds();
        let in_the_taps = bass_itd_seconds(&[tools.ear(0), tools.ear(1)], grid.rate);
        needed[index] = bass_itd_seconds(anchor.ears, grid.rate) - in_the_taps;
    }
    modelled -= modelled.sum() / anchors.len() as f32;
    needed -= needed.sum() / anchors.len() as f32;

    // Loudspeakers close to one cone say little about the size, and then it stays near one.
    let prior = MOST_SECONDS.powi(2);
    let size = (needed.dot(&modelled) + prior) / (modelled.dot(&modelled) + prior);
    let size = size.clamp(SIZES[0], SIZES[1]);
    let left =
        (needed - size * modelled).mapv(|seconds| seconds.clamp(-MOST_SECONDS, MOST_SECONDS));
    for (delay, added) in filters.delays_seconds.iter_mut().zip(weights.dot(&left)) {
        *delay = size * *delay + added;
    }
}

/// The lag at which the ears agree best from 200 Hz to 1.5 kHz, where hearing follows the phase.
fn bass_itd_seconds(ears: &[Vec<f32>; 2], rate: f32) -> f32 {
    let cross_spectrum = Vec::from_iter((2..=15).map(|step| {
        let hz = 100.0 * step as f32;
        let [left, right] = ears.each_ref().map(|ear| frequency_response(ear, hz, rate));
        (hz, right * left.conj())
    }));
    let agreement = |seconds: f32| -> f32 {
        let turned = |&(hz, product): &(f32, Complex)| product * Complex::cis(TAU * hz * seconds);
        cross_spectrum.iter().map(|bin| turned(bin).re).sum()
    };
    let lags = (-250..=250).map(|step| step as f32 * 4e-6).map(|lag| (lag, agreement(lag)));
    lags.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0.0, |(lag, _)| lag)
}
