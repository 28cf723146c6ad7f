use rand::RngExt;

use super::{Random, seeded};

/// Each burst, its fade in and out, and the time from one to the next.
const BURST_SECONDS: f32 = 0.2;
const EDGE_SECONDS: f32 = 0.01;
const PERIOD_SECONDS: f32 = 0.3;
/// The RMS within a burst: -26 dB, which leaves room for any HRTF's peaks.
const LEVEL: f32 = 0.05;
/// Low-passes two octaves apart, each with the same power, sum to nearly pink noise.
const CORNERS_HZ: [f32; 4] = [200.0, 800.0, 3200.0, 12_800.0];

/// Bursts of broadband noise, made sample by sample without allocating.
pub struct NoiseBursts {
    random: Random,
    frame: u64,
    poles: [f32; 4],
    states: [f32; 4],
    rate: f32,
}

impl NoiseBursts {
    pub fn new(seed: u64, rate: f32) -> Self {
        let poles = CORNERS_HZ.map(|hz| (-std::f32::consts::TAU * hz / rate).exp());
        Self { random: seeded(seed), frame: 0, poles, states: [0.0; 4], rate }
    }

    /// The frames that `count` bursts take.
    pub fn frames(count: u64, rate: f32) -> u64 {
        count * (PERIOD_SECONDS * rate) as u64
    }

    pub fn seconds_played(&self) -> f64 {
        self.frame as f64 / f64::from(self.rate)
    }

    pub fn next_sample(&mut self) -> f32 {
        self.frame += 1;
        let seconds = (self.frame % Self::frames(1, self.rate)) as f32 / self.rate;
        let edge = (seconds.min(BURST_SECONDS - seconds) / EDGE_SECONDS).clamp(0.0, 1.0);
        for (state, pole) in self.states.iter_mut().zip(self.poles) {
            *state = pole * *state
                + (3.0 * (1.0 - pole * pole)).sqrt() * self.random.random_range(-1.0..1.0);
        }
        LEVEL / 2.0 * self.states.iter().sum::<f32>() * edge * edge * (3.0 - 2.0 * edge)
    }
}
