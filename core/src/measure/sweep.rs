//! The exponential sweep, and the way back from its recording to an impulse response.

use std::f64::consts::{FRAC_PI_2, TAU};
use std::ops::RangeInclusive;

use crate::dsp::{Complex, Fourier};

/// The sample rates that can hold the sweep.
pub const RATES: RangeInclusive<u32> = 44_100..=768_000;

pub const SWEEP_SECONDS: f32 = Sweep::POSE.seconds;
const HIGHEST_HZ: f64 = 21_000.0;
const FADE_IN_SECONDS: f64 = 0.02;
const FADE_OUT_SECONDS: f64 = 0.003;

/// The inverse filter has rung out within this share of the sweep's length, before and after it.
const MARGIN_SHARE: f32 = 0.1;

/// An exponential sweep up to 21 kHz. What it measures is true from twice its lowest frequency.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sweep {
    pub seconds: f32,
    pub lowest_hz: f64,
}

impl Sweep {
    /// Short enough to hold still for.
    pub const POSE: Self = Self { seconds: 0.5, lowest_hz: 100.0 };
    pub const HEADPHONES: Self = Self { seconds: 1.0, lowest_hz: 10.0 };
    /// Long, to lift a room's decay above the noise. Lower than this, a woofer would only strain.
    pub const LOUDSPEAKER: Self = Self { seconds: 4.0, lowest_hz: 15.0 };

    /// At full scale.
    pub fn samples(self, rate: f64) -> Vec<f32> {
        let length = f64::from(self.seconds);
        let growth_seconds = length / (HIGHEST_HZ / self.lowest_hz).ln();
        let sample = |frame: usize| {
            let seconds = frame as f64 / rate;
            let phase = TAU * self.lowest_hz * growth_seconds * (seconds / growth_seconds).exp_m1();
            let edge = (seconds / FADE_IN_SECONDS).min((length - seconds) / FADE_OUT_SECONDS);
            (phase.sin() * smooth_step(edge)) as f32
        };
        (0..(length * rate) as usize).map(sample).collect()
    }
}

/// The sweep of a pose at full scale.
pub fn sweep(rate: f64) -> Vec<f32> {
    Sweep::POSE.samples(rate)
}

/// Rises from 0 to 1 as `position` does, with no corner at either end.
pub(super) fn smooth_step(position: f64) -> f64 {
    (FRAC_PI_2 * position.clamp(0.0, 1.0)).sin().powi(2)
}

/// Turns each sweep in a signal into an impulse response, at the frame where the sweep began.
pub(super) struct Deconvolver {
    fourier: Fourier,
    inverse: Vec<Complex>,
    margin: usize,
    /// How many frames one transform yields: at least as many as the sweep has.
    pub block: usize,
}

impl Deconvolver {
    pub fn new(kind: Sweep, rate: u32) -> Self {
        let sweep = kind.samples(rate.into());
        let margin = (MARGIN_SHARE * sweep.len() as f32) as usize;
        let fourier = Fourier::new((2 * (sweep.len() + margin)).next_power_of_two());
        let spectrum = fourier.forward(&sweep);
        let floor = 1e-5 * spectrum.iter().map(Complex::norm_sqr).fold(0.0, f32::max);
        let invert = |(bin, value): (usize, &Complex)| {
            let hz = bin as f64 * f64::from(rate) / fourier.size() as f64;
            // The band is faded where the sweep fades, so that no noise is raised there.
            let edge = (hz / (2.0 * kind.lowest_hz)).min((HIGHEST_HZ - 500.0 - hz) / 2000.0);
            value.conj() * smooth_step(edge) as f32 / (value.norm_sqr() + floor)
        };
        let inverse = spectrum.iter().enumerate().map(invert).collect();
        Self { block: fourier.size() - sweep.len() - 2 * margin, fourier, inverse, margin }
    }

    /// One block of the response from the frame `start` on. Beyond its ends the signal is silent.
    pub fn response(&self, signal: &[f32], start: isize) -> Vec<f32> {
        let first = start - self.margin as isize;
        let sample = |offset| {
            first
                .checked_add_unsigned(offset)
                .and_then(|frame| signal.get(usize::try_from(frame).ok()?))
        };
        let excerpt: Vec<_> =
            (0..self.fourier.size()).map(|offset| sample(offset).map_or(0.0, |&at| at)).collect();
        let mut spectrum = self.fourier.forward(&excerpt);
        for (value, inverse) in spectrum.iter_mut().zip(&self.inverse) {
            *value *= inverse;
        }
        self.fourier.inverse(spectrum)[self.margin..][..self.block].to_vec()
    }
}
