use std::ops::Range;

use super::ear_delay::Interpolator;
use super::lines::{Ring, is_silent, sanitise};
use super::{Placement, RAMP, TICK, Tick};
use crate::SPEED_OF_SOUND;

/// A source that jumps is heard to travel no faster than this share of the speed of sound.
const TOP_SPEED: f32 = 0.3;
const SMOOTHING_SECONDS: f32 = 0.012;

/// The time that sound takes to travel from beyond 1 m, whose change is the Doppler shift.
pub struct Doppler {
    line: Ring,
    input: Tick,
    /// The stages of a smoother, in samples. The last is the delay at the end of this tick.
    stages: [f64; 3],
    previous: f64,
    is_in_use: bool,
    rate: f32,
}

impl Doppler {
    pub fn new(rate: f32) -> Self {
        let line = Ring::new(Self::delay(*Placement::DISTANCES.end(), rate) as usize + TICK);
        Self { line, input: [0.0; TICK], stages: [0.0; 3], previous: 0.0, is_in_use: false, rate }
    }

    pub fn delay(distance_metres: f32, rate: f32) -> f32 {
        (distance_metres - 1.0).max(0.0) / SPEED_OF_SOUND * rate
    }

    pub fn reset(&mut self) {
        self.line.clear();
        (self.stages, self.previous, self.is_in_use) = ([0.0; 3], 0.0, false);
    }

    #[inline(always)]
    pub fn is_in_use(&self) -> bool {
        self.is_in_use
    }

    /// Whether no sound is on its way.
    pub fn is_empty(&self) -> bool {
        self.line.is_empty() && is_silent(self.line.read(0))
    }

    /// `distance_metres` is `None` when the effect is off.
    pub fn begin_tick(&mut self, distance_metres: Option<f32>, may_jump: bool) {
        if self.is_in_use {
            self.line.advance();
        }
        let target =
            f64::from(distance_metres.map_or(0.0, |metres| Self::delay(metres, self.rate)));
        if distance_metres.is_none() && self.stages[2] == 0.0 {
            return self.reset();
        }
        self.is_in_use = true;
        self.previous = self.stages[2];
        if may_jump || self.stages.iter().all(|stage| (stage - target).abs() < 1e-4) {
            (self.stages, self.previous) = ([target; 3], target);
        }
        let (step, limit) = (
            f64::from(TICK as f32 / self.rate / SMOOTHING_SECONDS),
            f64::from(TOP_SPEED * TICK as f32),
        );
        let mut input = target;
        for stage in &mut self.stages {
            *stage += (step * (input - *stage)).clamp(-limit, limit);
            input = *stage;
        }
    }

    /// Delays the samples of `span` within this tick.
    pub fn process(
        &mut self,
        interpolator: &Interpolator,
        input: &[f32],
        span: Range<usize>,
    ) -> Tick {
        self.input[span.end..].fill(0.0);
        self.input[span.clone()]
            .iter_mut()
            .zip(input)
            .for_each(|(sample, &new)| *sample = sanitise(new));
        self.line.write(&self.input);
        let look_ahead = interpolator.look_ahead as f64;
        let mut output = [0.0; TICK];
        if self.is_empty() {
            return output;
        }
        for now in span {
            let delay = self.previous + (self.stages[2] - self.previous) * f64::from(RAMP[now]);
            // The sinc reads ahead, so the shortest delays fall back on a straight line.
            let trust = (delay / look_ahead - 1.0).clamp(0.0, 1.0) as f32;
            let [newer, older] = [0, 1].map(|age| self.line.read(delay as usize + age)[now]);
            output[now] = newer + delay.fract() as f32 * (older - newer);
            if trust > 0.0 {
                let whole = (delay - look_ahead) as usize;
                let exact = interpolator.sample((delay - look_ahead).fract() as f32, |age| {
                    self.line.read_from(now, age + whole)
                });
                output[now] += trust * (exact - output[now]);
            }
        }
        output
    }
}
