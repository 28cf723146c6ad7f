//! Turns the observations of many trials into one number.

use super::statistics::Rate;

#[derive(Clone, Copy, Debug)]
pub(super) struct Observation {
    pub value: f64,
    pub weight: f64,
}

impl Observation {
    pub fn of(value: f32) -> Self {
        Self { value: value.into(), weight: 1.0 }
    }

    pub fn event(has_happened: bool) -> Self {
        Self::of(u8::from(has_happened).into())
    }

    pub fn has_happened(self) -> bool {
        self.value > 0.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Summary {
    /// In per cent.
    Rate,
    Mean,
    RootMeanSquare,
    /// Round the mean, and divided by the count as the Auditory Modeling Toolbox does.
    Deviation,
    CircularMean,
    /// Batschelet's angular deviation, √(2 (1 - r)) for a mean vector of length r.
    CircularDeviation,
}

/// Observations that are added one by one, and need not be kept.
#[derive(Clone, Copy)]
pub(super) struct Tally {
    pub summary: Summary,
    pub count: usize,
    /// With the two below: weighted sums of a value and its square, or for an angle, of its sine
    /// and its cosine.
    weight: f64,
    first: f64,
    second: f64,
}

impl Tally {
    pub fn new(summary: Summary) -> Self {
        Self { summary, count: 0, weight: 0.0, first: 0.0, second: 0.0 }
    }

    pub fn of(summary: Summary, observations: &[Observation]) -> Self {
        let mut tally = Self::new(summary);
        observations.iter().for_each(|&observation| tally.add(observation));
        tally
    }

    pub fn add(&mut self, Observation { value, weight }: Observation) {
        let (first, second) = match self.summary {
            Summary::CircularMean | Summary::CircularDeviation => value.to_radians().sin_cos(),
            _ => (value, value * value),
        };
        self.count += 1;
        self.weight += weight;
        self.first += weight * first;
        self.second += weight * second;
    }

    /// There must be an observation.
    pub fn value(self) -> f64 {
        let first = self.first / self.weight;
        let second = self.second / self.weight;
        // Rounding can take a difference that should be zero just below it.
        let root = |square: f64| square.max(0.0).sqrt();
        match self.summary {
            Summary::Rate => 100.0 * first,
            Summary::Mean => first,
            Summary::RootMeanSquare => root(second),
            Summary::Deviation => root(second - first * first),
            Summary::CircularMean => first.atan2(second).to_degrees(),
            Summary::CircularDeviation => root(2.0 * (1.0 - first.hypot(second))).to_degrees(),
        }
    }

    /// What its value would be without this one of its two or more observations.
    pub fn value_without(mut self, observation: Observation) -> f64 {
        self.add(Observation { weight: -observation.weight, ..observation });
        self.value()
    }

    /// For a tally of events.
    pub fn rate(self) -> Rate {
        Rate { events: self.first as u64, trials: self.count as u64 }
    }
}
