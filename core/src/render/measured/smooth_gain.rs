//! A gain that follows its target with no corner in its value, its slope or its curvature.

/// The time constant of each lag. They follow each other, and the last one gives the gain.
const LAG_SECONDS: f32 = 0.005;
/// A crossfade goes through all of these. Two reverberations can differ wholly at any frequency, so
/// it must be smoother than a change of level, and it may be later, since it delays no direct sound.
const LAGS: usize = 6;
/// A change of level goes through only so many, at the end.
const LEVEL_LAGS: usize = 3;
/// What is left of a step by then is 120 dB down.
const ARRIVED: f32 = 1e-6;

pub struct SmoothGain {
    target: f32,
    /// How far each lag is from the target.
    shortfalls: [f32; LAGS],
    step: f32,
}

impl SmoothGain {
    pub fn silent(rate: f32) -> Self {
        Self { target: 0.0, shortfalls: [0.0; LAGS], step: 1.0 / (LAG_SECONDS * rate) }
    }

    pub fn aim(&mut self, target: f32) {
        self.step_to(target, LEVEL_LAGS);
    }

    /// For a leg that takes another's place, or gives up its own.
    pub fn cross_to(&mut self, target: f32) {
        self.step_to(target, LAGS);
    }

    fn step_to(&mut self, target: f32, lags: usize) {
        for shortfall in &mut self.shortfalls[LAGS - lags..] {
            *shortfall += target - self.target;
        }
        self.target = target;
    }

    pub fn arrive(&mut self) {
        self.shortfalls = [0.0; LAGS];
    }

    /// To be called once a period, so that the host's blocks do not decide when it arrives.
    pub fn arrive_if_near(&mut self) {
        if self.shortfalls.iter().all(|shortfall| shortfall.abs() < ARRIVED) {
            self.arrive();
        }
    }

    pub fn target(&self) -> f32 {
        self.target
    }

    pub fn is_silent(&self) -> bool {
        self.target == 0.0 && self.shortfalls == [0.0; LAGS]
    }

    #[inline(always)]
    pub fn apply(&mut self, samples: &mut [f32]) {
        if self.shortfalls == [0.0; LAGS] {
            return samples.iter_mut().for_each(|sample| *sample *= self.target);
        }
        let mut shortfalls = self.shortfalls;
        for sample in samples {
            for lag in (1..LAGS).rev() {
                shortfalls[lag] += self.step * (shortfalls[lag - 1] - shortfalls[lag]);
            }
            shortfalls[0] -= self.step * shortfalls[0];
            *sample *= self.target - shortfalls[LAGS - 1];
        }
        self.shortfalls = shortfalls;
    }
}
