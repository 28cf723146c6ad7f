//! Schörkhuber, Zaunschirm and Höldrich, "Binaural rendering of Ambisonic signals via magnitude
//! least squares".

use std::f32::consts::TAU;

use ndarray::{Array2, Array3, Axis};

use super::harmonics::{MAX_ORDER, sampled};
use crate::dsp::{Complex, Fourier, power_to_db};
use crate::geometry::fibonacci_sphere;
use crate::hrtf::filter_length;
use crate::render::ear_delay::Interpolator;
use crate::render::filters::{Filters, FiltersId};

const DIRECTIONS: usize = 240;
/// Each order describes the head's phase up to this much higher; above, only levels are fitted.
const HZ_PER_ORDER: f32 = 600.0;
/// When the treble arrives. It is in the middle of the ITD's range, and leaves the filters room
/// to ring before it.
const TREBLE_DELAY_SECONDS: f32 = 0.55e-3;

/// The filters that turn a field into two ears, channel after channel.
pub struct Decoders {
    /// That of the filters that they were fitted to.
    pub id: FiltersId,
    pub orders: [Vec<[f32; 2]>; MAX_ORDER],
    /// Gives two unrelated channels the interaural coherence that diffuse sound has at this head.
    pub diffuse: Vec<[f32; 2]>,
}

impl Decoders {
    /// Longer than a source's filters, since these hold the ITD too.
    pub fn length(rate: f32) -> usize {
        (3 * filter_length(rate) / 2).next_multiple_of(16)
    }

    pub fn new(filters: &Filters, interpolator: &Interpolator, rate: f32) -> Self {
        let (fourier, length) = (Fourier::new(2 * filter_length(rate)), Self::length(rate));
        let directions: Vec<_> = fibonacci_sphere(DIRECTIONS).collect();
        // Bin, ear, direction.
        let mut heard = Array3::<Complex>::zeros((fourier.bins(), 2, DIRECTIONS));
        let (mut taps, mut hint) = (vec![[0.0; 2]; filters.length], 0);
        for (index, &direction) in directions.iter().enumerate() {
            let delays =
                interpolator.split(filters.interpolate(direction, 1.0, &mut hint, &mut taps));
            for (ear, delay) in delays.into_iter().enumerate() {
                let step = Complex::cis(
                    -TAU * (delay + interpolator.look_ahead as f32) / fourier.size() as f32,
                );
                let mut turn = Complex::ONE;
                for (bin, value) in fourier
                    .forward(&Vec::from_iter(taps.iter().map(|tap| tap[ear])))
                    .into_iter()
                    .enumerate()
                {
                    heard[[bin, ear, index]] = value * turn;
                    turn *= step;
                }
            }
        }
        let orders = std::array::from_fn(|index| {
            let (harmonics, inverse) = sampled(&directions, (index + 2).pow(2));
            let spectra = fit(
                &heard,
                &harmonics,
                &inverse,
                (index + 1) as f32 * HZ_PER_ORDER,
                rate / fourier.size() as f32,
            );
            let channels = spectra.axis_iter(Axis(2)).flat_map(|channel| {
                let [left, right] = [0, 1].map(|ear| fourier.inverse(channel.column(ear).to_vec()));
                (0..length).map(move |tap| {
                    [left[tap], right[tap]]
                        .map(|value| value * (8.0 * (length - tap) as f32 / length as f32).min(1.0))
                })
            });
            channels.collect()
        });
        Self { id: filters.id, orders, diffuse: diffuse(&heard, &fourier, length) }
    }
}

/// Bin, ear, channel. Above `cut_off_hz` each bin keeps the phase that the one below it reached.
fn fit(
    heard: &Array3<Complex>,
    harmonics: &Array2<f32>,
    inverse: &Array2<f32>,
    cut_off_hz: f32,
    bin_hz: f32,
) -> Array3<Complex> {
    let turn = Complex::cis(-TAU * bin_hz * TREBLE_DELAY_SECONDS);
    let mut spectra = Array3::zeros((heard.dim().0, 2, inverse.nrows()));
    let by_channel = harmonics.t().as_standard_layout().into_owned();
    for ear in 0..2 {
        let mut reached = [0, 1].map(|_| ndarray::Array1::<f32>::zeros(DIRECTIONS));
        for (bin, heard) in heard.index_axis(Axis(1), ear).outer_iter().enumerate() {
            let [real, imaginary] = &mut reached;
            ndarray::Zip::from(&mut *real).and(&mut *imaginary).and(heard).for_each(
                |real, imaginary, &heard| {
                    let last = Complex::new(*real, *imaginary);
                    let target = if bin as f32 * bin_hz <= cut_off_hz {
                        heard
                    } else {
                        last * turn * (heard.norm_sqr() / last.norm_sqr().max(1e-20)).sqrt()
                    };
                    (*real, *imaginary) = (target.re, target.im);
                },
            );
            let weights = reached.each_ref().map(|part| inverse.dot(part));
            for (part, weights) in reached.iter_mut().zip(&weights) {
                part.fill(0.0);
                by_channel
                    .outer_iter()
                    .zip(weights)
                    .for_each(|(harmonic, &weight)| part.scaled_add(weight, &harmonic));
            }
            // A low order cannot hold all the energy, which would leave the treble dull.
            let fitted: f32 = reached.iter().map(|part| part.dot(part)).sum();
            let gain =
                (heard.iter().map(Complex::norm_sqr).sum::<f32>() / fitted.max(1e-20)).sqrt();
            for channel in 0..inverse.nrows() {
                spectra[[bin, ear, channel]] =
                    Complex::new(weights[0][channel], weights[1][channel]) * gain;
            }
        }
    }
    spectra
}

/// One channel goes to both ears alike, and one in opposite phase; their balance is the coherence.
fn diffuse(heard: &Array3<Complex>, fourier: &Fourier, length: usize) -> Vec<[f32; 2]> {
    let coherence = heard.map_axis(Axis(1), |ears| (ears[0] * ears[1].conj()).re).sum_axis(Axis(1))
        / DIRECTIONS as f32;
    let channels = [1.0, -1.0].into_iter().flat_map(|sign: f32| {
        let filter = fourier.minimum_phase(length, |bin| {
            power_to_db(((1.0 + sign * coherence[bin]) / 2.0).max(2e-3))
        });
        filter.into_iter().map(move |tap| [tap, sign * tap])
    });
    channels.collect()
}
