use ndarray::{Array2, Array3, Axis, s};

use crate::dsp::energy;
use crate::geometry::Direction;

/// Raw impulse responses for any number of microphones: what a SOFA file holds.
#[derive(Clone, Debug)]
pub struct Responses {
    pub rate: f32,
    pub directions: Vec<Direction>,
    /// Direction, microphone, tap.
    pub taps: Array3<f32>,
    /// Direction, microphone: a delay that is not in the taps.
    pub delays_seconds: Array2<f32>,
}

impl Responses {
    /// Responses whose delays are all in the taps.
    pub fn new(rate: f32, directions: Vec<Direction>, taps: Array3<f32>) -> Self {
        let delays_seconds = Array2::zeros((taps.dim().0, taps.dim().1));
        Self { rate, directions, taps, delays_seconds }
    }

    pub fn microphones(&self) -> usize {
        self.taps.dim().1
    }

    pub fn length(&self) -> usize {
        self.taps.dim().2
    }

    pub fn response(&self, direction: usize, microphone: usize) -> &[f32] {
        self.taps.slice(s![direction, microphone, ..]).to_slice().expect("taps are contiguous")
    }

    /// Only the directions at `indices`.
    pub fn select(&self, indices: &[usize]) -> Self {
        Self {
            rate: self.rate,
            directions: indices.iter().map(|&index| self.directions[index]).collect(),
            taps: self.taps.select(Axis(0), indices).as_standard_layout().into_owned(),
            delays_seconds: self.delays_seconds.select(Axis(0), indices),
        }
    }

    /// The interaural time difference between the first two microphones, in seconds.
    pub fn itd(&self, direction: usize) -> f32 {
        let delays = self.delays_seconds.row(direction);
        let [left, right] = [0, 1].map(|ear| self.response(direction, ear));
        super::measure_itd(left, right, self.rate) + delays[1] - delays[0]
    }

    /// Makes each left microphone the right one of its pair, and the other way round.
    pub fn exchange_ears(&mut self) {
        let last = self.microphones() - 1;
        let partners: Vec<_> = (0..=last).map(|microphone| (microphone ^ 1).min(last)).collect();
        self.taps = self.taps.select(Axis(1), &partners).as_standard_layout().into_owned();
        self.delays_seconds = self.delays_seconds.select(Axis(1), &partners);
    }

    /// Whether sound from the left reaches the second microphone first and louder, as it does in
    /// files whose azimuth runs clockwise or whose ears are exchanged.
    pub fn has_sides_reversed(&self) -> bool {
        let Votes { by_time, by_level } = self.votes_for_the_nearer_ear();
        by_time < 0.0 && by_level < 0.0
    }

    /// Whether sound from the side reaches its louder ear last, which no head can do.
    pub fn is_later_where_louder(&self) -> bool {
        let Votes { by_time, by_level } = self.votes_for_the_nearer_ear();
        by_time * by_level < 0.0
    }

    fn votes_for_the_nearer_ear(&self) -> Votes {
        let stride = self.directions.len().div_ceil(200);
        let sides = self
            .directions
            .iter()
            .enumerate()
            .step_by(stride)
            .filter(|(_, d)| d.lateral().abs() > 20.0);
        let (mut by_time, mut by_level) = (0.0, 0.0);
        for (index, direction) in sides {
            let [left, right] = [0, 1].map(|ear| energy(self.response(index, ear)));
            by_time +=
                (self.itd(index) / 100e-6).trunc().clamp(-1.0, 1.0) * direction.lateral().signum();
            by_level += (left - right).signum() * direction.lateral().signum();
        }
        Votes { by_time, by_level }
    }
}

/// At how many more lateral directions the nearer ear is the earlier, and the louder, than not.
struct Votes {
    by_time: f32,
    by_level: f32,
}
