use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};

use super::bands::{BANDS, Bands};
use crate::dsp::{erb_number, erb_to_hz, erb_width};

const LOWEST_HZ: f32 = 80.0;

/// The sample rate and the range of a front end.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hearing {
    pub rate: usize,
    pub highest_hz: f32,
    /// A time-frequency unit counts if its two sides correlate at least this well.
    pub coherence: f32,
}

impl Hearing {
    /// For the lateral angle.
    pub const SPEECH: Self = Self { rate: 16_000, highest_hz: 5000.0, coherence: 0.75 };
    /// Delays across a hearing aid are tiny, and need high bands and clean units.
    pub const AID: Self = Self { rate: 16_000, highest_hz: 7600.0, coherence: 0.85 };
    /// Takes in the pinna's cues, which two ears need for front and back.
    pub const WIDE: Self = Self { rate: 32_000, highest_hz: 13_000.0, coherence: 0.8 };

    /// The samples in 10 ms.
    pub fn hop(self) -> usize {
        self.rate / 100
    }

    /// Evenly spaced on the ERB scale.
    pub fn centres_hz(self) -> Bands {
        let (lowest, highest) = (erb_number(LOWEST_HZ), erb_number(self.highest_hz));
        Bands::from_fn(|band| {
            erb_to_hz(lowest + (highest - lowest) * band as f32 / (BANDS - 1) as f32)
        })
    }
}

/// Fourth-order gammatone filters, then half-wave rectification and square-root compression.
pub struct Cochlea {
    pole: [Bands; 2],
    gain: Bands,
    /// Four complex one-pole filters in a row.
    stages: [[Bands; 2]; 4],
}

impl Cochlea {
    pub fn new(hearing: Hearing) -> Self {
        let (centres, step) = (hearing.centres_hz(), TAU / hearing.rate as f32);
        let radius = centres.map(|hz| (-1.019 * erb_width(hz) * step).exp());
        let pole = [f32::cos, f32::sin].map(|wave| radius * (centres * step).map(wave));
        Self {
            pole,
            gain: radius.map(|radius| 2.0 * (1.0 - radius).powi(4)),
            stages: Default::default(),
        }
    }

    #[inline(always)]
    pub fn process(&mut self, samples: &[f32], activity: &mut [Bands]) {
        let ([cosine, sine], mut stages) = (self.pole, self.stages);
        for (&sample, activity) in samples.iter().zip(activity) {
            // The offset keeps silence from turning denormal.
            let mut input = [self.gain * sample + 1e-25, Bands::splat(0.0)];
            for stage in &mut stages {
                let [real, imaginary] = *stage;
                input = [
                    input[0] + real * cosine - imaginary * sine,
                    input[1] + real * sine + imaginary * cosine,
                ];
                *stage = input;
            }
            *activity = input[0].at_least(0.0).sqrt();
        }
        self.stages = stages;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_band_passes_its_centre_and_is_one_erb_wide() {
        let mut activity = vec![Bands::default(); 8000];
        let mut peak = |hz: f32| {
            let sine: Vec<_> = (0..8000).map(|now| (TAU * hz * now as f32 / 16e3).sin()).collect();
            Cochlea::new(Hearing::SPEECH).process(&sine, &mut activity);
            activity[4000..].iter().map(|bands| bands.0[16].powi(2)).fold(0.0, f32::max)
        };
        let centre = Hearing::SPEECH.centres_hz().0[16];
        assert!((peak(centre) - 1.0).abs() < 0.02);
        // A fourth-order gammatone is 3 dB down at 0.887 ERB of width.
        assert!((peak(centre + 0.4435 * erb_width(centre)) - 0.5f32.sqrt()).abs() < 0.02);
    }
}
