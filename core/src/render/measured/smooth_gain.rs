//! A gain that follows its target with no corner in its value, its slope or its curvature.

/// The time constant of each of its three lags.
const LAG_SECONDS: f32 = 0.005;
/// What is left of a step by then is 120 dB down.
const ARRIVED: f32 = 1e-6;

pub struct SmoothGain {
    target: f32,
    /// How far each lag is from the target. The last one gives the gain.
    shortfalls: [f32; 3],
    step: f32,
}

impl SmoothGain {
    pub fn silent(rate: f32) -> Self {
        Self { target: 0.0, shortfalls: [0.0; 3], step: 1.0 / (LAG_SECONDS * rate) }
    }

    pub fn aim(&mut self, target: f32) {
        self.shortfalls.iter_mut().for_each(|shortfall| *shortfall += target - self.target);
        self.target = target;
    }

    pub fn arrive(&mut self) {
        self.shortfalls = [0.0; 3];
    }

    /// To be called once a period, so that the host's blocks do not decide when it arrives.
    pub fn arrive_if_near(&mut self) {
        if self.shortfalls.iter().all(|shortfall| shortfall.abs() < ARRIVED) {
            self.arrive();
        }
    }

    pub fn is_silent(&self) -> bool {
        self.target == 0.0 && self.shortfalls == [0.0; 3]
    }

    #[inline(always)]
    pub fn apply(&mut self, samples: &mut [f32]) {
        if self.shortfalls == [0.0; 3] {
            return samples.iter_mut().for_each(|sample| *sample *= self.target);
        }
        let [mut first, mut second, mut third] = self.shortfalls;
        for sample in samples {
            third += self.step * (second - third);
            second += self.step * (first - second);
            first -= self.step * first;
            *sample *= self.target - third;
        }
        self.shortfalls = [first, second, third];
    }
}
