//! Sound effects for the scenes, each drawn anew and at [`WIDE_RATE`].

use std::f32::consts::TAU;

use earprint_core::dsp::{Complex, Fourier, Random, gaussian, white_noise};
use rand::RngExt;

use super::WIDE_RATE;

const RATE: f32 = WIDE_RATE as f32;

/// Noise whose amplitude falls with frequency to the power of `slope`: 0.5 is pink, and 1 brown.
pub fn noise(frames: usize, slope: f32, random: &mut Random) -> Vec<f32> {
    let fourier = Fourier::new(frames);
    let lowest = 20 * frames / WIDE_RATE;
    let spectrum = fourier.forward(&white_noise(frames, random)).into_iter().enumerate();
    let shaped = spectrum.map(|(bin, value)| value * (1e3 / bin.max(lowest) as f32).powf(slope));
    fourier.inverse(shaped.collect())
}

/// Six to twelve unrelated partials, struck again and again.
pub fn chime(frames: usize, random: &mut Random) -> Vec<f32> {
    let partials = (0..random.random_range(6..=12)).map(|_| {
        let hz = 300.0 * random.random_range(0.0..5.4f32).exp2();
        (hz, hz.powf(-0.5))
    });
    let mut sound = sines(frames, &Vec::from_iter(partials), random);
    let beat_seconds = random.random_range(0.3..0.7);
    for (frame, sample) in sound.iter_mut().enumerate() {
        let seconds = frame as f32 / RATE % beat_seconds;
        let edges = (seconds.min(beat_seconds - seconds) / 0.005).min(1.0);
        *sample *= edges * (-3.0 * seconds / beat_seconds).exp();
    }
    sound
}

/// A note or a hum that neither begins nor ends.
pub fn held_note(frames: usize, random: &mut Random) -> Vec<f32> {
    let pitch_hz = random.random_range(80.0..400.0f32).round();
    let slope = random.random_range(0.8..1.4);
    let harmonics = (1..random.random_range(20..40)).map(|number| number as f32);
    let partials = harmonics.map(|number| (number * pitch_hz, number.powf(-slope)));
    sines(frames, &Vec::from_iter(partials), random)
}

/// One burst of a few milliseconds, which begins at the frame `start`.
pub fn knock(frames: usize, start: usize, random: &mut Random) -> Vec<f32> {
    let decay_frames = RATE * random.random_range(0.0008..0.008);
    let dullness = random.random_range(0.0..0.95);
    let mut sound = vec![0.0; frames];
    let mut filtered = 0.0;
    for (age, sample) in sound[start..].iter_mut().take(10 * decay_frames as usize).enumerate() {
        filtered = dullness * filtered + gaussian(random) * (-(age as f32) / decay_frames).exp();
        *sample = filtered;
    }
    sound
}

/// Steady noise, noise that rattles 4 to 15 times a second, or an engine's hum, by turns.
pub fn effect(number: usize, frames: usize, random: &mut Random) -> Vec<f32> {
    match number % 3 {
        0 => noise(frames, random.random_range(0.2..0.8), random),
        1 => {
            let beat = WIDE_RATE / random.random_range(4..=15);
            let envelope = |frame: usize| (-4.0 * (frame % beat) as f32 / beat as f32).exp();
            let steady = noise(frames, 0.5, random).into_iter().enumerate();
            steady.map(|(frame, sample)| sample * envelope(frame)).collect()
        }
        _ => held_note(frames, random),
    }
}

/// Each partial is a frequency and an amplitude. It goes to the nearest bin, so the sound can repeat.
fn sines(frames: usize, partials: &[(f32, f32)], random: &mut Random) -> Vec<f32> {
    let fourier = Fourier::new(frames);
    let mut spectrum = vec![Complex::ZERO; fourier.bins()];
    for &(hz, amplitude) in partials {
        let bin = (hz * frames as f32 / RATE).round() as usize;
        spectrum[bin] =
            Complex::from_polar(amplitude * frames as f32, random.random_range(0.0..TAU));
    }
    fourier.inverse(spectrum)
}
