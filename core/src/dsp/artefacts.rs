//! How cleanly a moving sine is rendered.

use std::f64::consts::TAU;

use super::Fourier;

/// Motion itself spreads a sine by less than this.
const GUARD_HZ: f32 = 100.0;

pub fn sine(hz: f32, frames: usize, rate: f32) -> Vec<f32> {
    (0..frames)
        .map(|frame| (TAU * f64::from(hz) * frame as f64 / f64::from(rate)).sin() as f32)
        .collect()
}

/// The energy of both `ears` more than 100 Hz from `hz`, in dB against the energy within.
pub fn artefacts_db(ears: [&[f32]; 2], hz: f32, rate: f32) -> f32 {
    let fourier = Fourier::new(ears[0].len() & !1);
    let mut energies = [0.0f64; 2];
    for ear in ears {
        // A Hann window squared, whose skirts are far below anything of interest.
        let window =
            |frame: usize| (TAU / 2.0 * frame as f64 / fourier.size() as f64).sin().powi(4) as f32;
        let spectrum = fourier.forward(&Vec::from_iter(
            ear.iter().enumerate().map(|(frame, sample)| sample * window(frame)),
        ));
        for (bin, value) in spectrum.iter().enumerate() {
            energies
                [usize::from((bin as f32 * rate / fourier.size() as f32 - hz).abs() > GUARD_HZ)] +=
                f64::from(value.norm_sqr());
        }
    }
    10.0 * (energies[1] / energies[0]).log10() as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_sine_100_db_down_is_measured_as_such() {
        let both: Vec<_> = sine(1000.0, 96_000, 48e3)
            .iter()
            .zip(sine(1150.0, 96_000, 48e3))
            .map(|(a, b)| a + 1e-5 * b)
            .collect();
        assert!((artefacts_db([&both, &both], 1000.0, 48e3) + 100.0).abs() < 0.1);
    }
}
