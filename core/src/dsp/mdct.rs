//! The modified discrete cosine transform (Princen and Bradley), with a sine window. It is
//! orthonormal, so an error in the coefficients is an error of the same energy in the signal.

use std::f64::consts::PI;
use std::sync::Arc;

use rustfft::{Fft, FftPlanner};

use super::Complex;

/// Frames are two hops long, and each gives one hop of coefficients, from low to high frequency.
pub struct Mdct {
    hop: usize,
    fft: Arc<dyn Fft<f32>>,
    /// For each sample of a frame: the window, and a shift by half a bin.
    by_sample: Vec<Complex>,
    /// For each coefficient: the phase that makes neighbouring frames' aliases cancel.
    by_bin: Vec<Complex>,
}

impl Mdct {
    pub fn new(hop: usize) -> Self {
        let size = hop as f64;
        let polar = |gain: f64, phase: f64| {
            Complex::new((gain * phase.cos()) as f32, (gain * phase.sin()) as f32)
        };
        let by_sample = (0..2 * hop).map(|sample| {
            let window = (PI * (sample as f64 + 0.5) / (2.0 * size)).sin();
            polar(window, -PI * sample as f64 / (2.0 * size))
        });
        let by_bin = (0..hop).map(|bin| {
            polar((2.0 / size).sqrt(), -PI * (0.5 + size / 2.0) * (bin as f64 + 0.5) / size)
        });
        let fft = FftPlanner::new().plan_fft_forward(2 * hop);
        Self { hop, fft, by_sample: by_sample.collect(), by_bin: by_bin.collect() }
    }

    /// How many coefficients a signal of `length` samples has.
    pub fn coefficients(&self, length: usize) -> usize {
        (length.div_ceil(self.hop) + 1) * self.hop
    }

    /// Frame after frame. The first begins one hop before the signal.
    pub fn forward(&self, signal: &[f32]) -> Vec<f32> {
        let count = self.coefficients(signal.len());
        let mut padded = vec![0.0; count + self.hop];
        padded[self.hop..][..signal.len()].copy_from_slice(signal);
        let mut frames = Vec::with_capacity(2 * count);
        for frame in padded.windows(2 * self.hop).step_by(self.hop) {
            frames.extend(frame.iter().zip(&self.by_sample).map(|(sample, turn)| turn * sample));
        }
        self.fft.process(&mut frames);
        let mut coefficients = Vec::with_capacity(count);
        for frame in frames.chunks(2 * self.hop) {
            coefficients.extend(frame.iter().zip(&self.by_bin).map(|(bin, turn)| (bin * turn).re));
        }
        coefficients
    }

    /// The signal of `length` samples that has these coefficients.
    pub fn inverse(&self, coefficients: &[f32], length: usize) -> Vec<f32> {
        // An orthonormal transform is undone by its transpose: the same steps in reverse order.
        let mut frames = Vec::with_capacity(2 * coefficients.len());
        for frame in coefficients.chunks(self.hop) {
            frames.extend(frame.iter().zip(&self.by_bin).map(|(value, turn)| turn * value));
            frames.resize(frames.len() + self.hop, Complex::default());
        }
        self.fft.process(&mut frames);
        let mut padded = vec![0.0; coefficients.len() + self.hop];
        for (index, frame) in frames.chunks(2 * self.hop).enumerate() {
            let samples = frame.iter().zip(&self.by_sample).map(|(value, turn)| (value * turn).re);
            padded[index * self.hop..].iter_mut().zip(samples).for_each(|(sum, new)| *sum += new);
        }
        padded[self.hop..][..length].to_vec()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dsp::{energy, seeded, white_noise};

    #[test]
    fn a_signal_of_any_length_keeps_its_energy_and_comes_back() {
        let mdct = Mdct::new(32);
        for length in [1, 31, 32, 33, 500] {
            let signal = white_noise(length, &mut seeded(1));
            let coefficients = mdct.forward(&signal);
            assert!((energy(&coefficients) / energy(&signal) - 1.0).abs() < 1e-5);
            let back = mdct.inverse(&coefficients, length);
            assert!(signal.iter().zip(back).all(|(a, b)| (a - b).abs() < 1e-5));
        }
    }
}
