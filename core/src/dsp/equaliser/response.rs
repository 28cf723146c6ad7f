//! A correction that is given as an impulse response.

use std::f32::consts::TAU;
use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;

use crate::dsp::{Complex, Fourier, PartitionedFilter, interpolate, peak, power_to_db};
use crate::simd::Kernel;
use crate::{Result, refuse};

/// Enough for 65,536 taps at 44.1 kHz.
const MAX_SECONDS: f32 = 1.5;
/// Resampling makes a response ring for this much longer.
const RINGING_SECONDS: f32 = 0.02;

/// The longest that a response can be when it plays at this `rate`.
pub fn most_response_taps(rate: f32) -> usize {
    ((MAX_SECONDS + RINGING_SECONDS) * rate) as usize
}

#[derive(Clone, Debug, PartialEq)]
pub struct ImpulseResponse {
    rate: u32,
    taps: Arc<[f32]>,
}

impl ImpulseResponse {
    pub const RATES: std::ops::RangeInclusive<u32> = 8000..=768_000;

    pub fn new(rate: u32, taps: &[f32]) -> Result<Self> {
        let seconds = taps.len() as f32 / rate as f32;
        if !Self::RATES.contains(&rate) {
            refuse!("its sample rate is {rate} Hz, which no response has");
        }
        if seconds > MAX_SECONDS {
            refuse!(
                "it sounds for {seconds:.2} s, and the limit for a response is {MAX_SECONDS} s"
            );
        }
        match peak(taps) {
            0.0..1e-9 => refuse!("its response is silent"),
            1e-9..1e6 => Ok(Self { rate, taps: taps.into() }),
            _ => refuse!("its samples are too large to be a response"),
        }
    }

    pub fn rate(&self) -> u32 {
        self.rate
    }

    pub fn taps(&self) -> &[f32] {
        &self.taps
    }

    /// When its largest tap comes.
    pub fn delay_seconds(&self) -> f32 {
        let largest = peak(&self.taps);
        self.taps.iter().position(|tap| tap.abs() == largest).unwrap_or(0) as f32 / self.rate as f32
    }

    /// The same filter at another rate.
    ///
    /// A resampler spreads each tap both ways in time. What would come before the first tap cannot
    /// be played without latency, and without it a response that starts at once is off by decibels.
    /// So the response is split into its part of minimum phase, which has all of the level and
    /// nothing before its start, and an all-pass. Only the all-pass is cut, and is then made flat
    /// again. That leaves a small error in the phase, and none in the level.
    fn resampled(&self, rate: u32) -> Vec<f32> {
        let seconds = self.taps.len() as f32 / self.rate as f32;
        // Transforms of the same whole number of seconds have the same bins at both rates.
        let window_seconds = 2 * (2.0 * seconds).ceil() as usize;
        let fourier = Fourier::new(window_seconds * rate as usize);
        let wanted = self.spectrum(rate, window_seconds);

        let minimum = minimum_phase_part(&fourier, &wanted);
        let excess = wanted.iter().zip(&minimum).map(|(whole, part)| whole / part);
        let cut = fourier.forward(&fourier.inverse(excess.collect())[..fourier.size() / 2]);
        let ripple = minimum_phase_part(&fourier, &cut);
        let spectrum = (0..fourier.bins()).map(|bin| minimum[bin] * cut[bin] / ripple[bin]);

        let mut taps = fourier.inverse(spectrum.collect());
        taps.truncate(((seconds + RINGING_SECONDS) * rate as f32) as usize);
        taps
    }

    /// Up to half of `rate`. Where the lower of the two rates runs out, the level and the delay stay.
    fn spectrum(&self, rate: u32, window_seconds: usize) -> Vec<Complex> {
        let own = Fourier::new(window_seconds * self.rate as usize).forward(&self.taps);
        let edge = window_seconds * rate.min(self.rate) as usize * 46 / 100;
        let turns_per_bin = f64::from(self.delay_seconds()) / window_seconds as f64;
        let at = |bin: usize| {
            let turns = bin.saturating_sub(edge) as f64 * turns_per_bin;
            own[bin.min(edge)] * Complex::cis(-TAU * turns.fract() as f32)
        };
        (0..=window_seconds * rate as usize / 2).map(at).collect()
    }
}

/// The levels of a spectrum, down to 100 dB below its peak. What lies lower is mostly rounding.
fn levels_db(spectrum: &[Complex]) -> Vec<f32> {
    let powers: Vec<f32> = spectrum.iter().map(Complex::norm_sqr).collect();
    let floor = 1e-10 * peak(&powers);
    powers.iter().map(|power| power_to_db(power.max(floor))).collect()
}

fn minimum_phase_part(fourier: &Fourier, spectrum: &[Complex]) -> Vec<Complex> {
    let db = levels_db(spectrum);
    fourier.minimum_phase_spectrum(|bin| db[bin])
}

/// A response at the rate that plays.
#[derive(Debug)]
pub struct ResponseFilter {
    pub filter: PartitionedFilter<1>,
    /// The same for the same taps, so that the audio thread need not compare them.
    pub fingerprint: u64,
    pub levels: LevelCurve,
}

impl ResponseFilter {
    pub fn new(response: &ImpulseResponse, rate: u32) -> Self {
        let mut taps =
            if rate == response.rate { response.taps.to_vec() } else { response.resampled(rate) };
        taps.truncate(most_response_taps(rate as f32));
        let mut hasher = DefaultHasher::new();
        taps.iter().for_each(|tap| hasher.write_u32(tap.to_bits()));
        Self {
            filter: PartitionedFilter::new([&taps], Kernel::chosen()),
            fingerprint: hasher.finish(),
            levels: LevelCurve::of(&taps, rate),
        }
    }
}

/// A filter's gain, at frequencies so close that straight lines join them.
#[derive(Debug)]
pub struct LevelCurve {
    db: Vec<f32>,
    bin_hz: f32,
}

impl LevelCurve {
    fn of(taps: &[f32], rate: u32) -> Self {
        let fourier = Fourier::new((4 * taps.len()).next_power_of_two().max(16_384));
        let db = levels_db(&fourier.forward(taps));
        Self { db, bin_hz: rate as f32 / fourier.size() as f32 }
    }

    pub fn db_at(&self, hz: f32) -> f32 {
        interpolate(&self.db, hz / self.bin_hz)
    }

    pub fn peak_db(&self) -> f32 {
        self.db.iter().copied().fold(f32::MIN, f32::max)
    }
}
