/// Seconds between control points. A jump has settled after four at most.
const PERIOD_SECONDS: f32 = 0.008;

/// Carries a set of values, such as a filter's taps, smoothly to each new target.
///
/// The target is sampled once a period, and the values follow the cubic B-spline through those
/// points. That rounds off the kinks of interpolation over triangles, never overshoots, and unlike
/// a recursive smoother arrives exactly.
pub struct Spline {
    /// The oldest first.
    points: [Vec<f32>; 4],
    /// The values at the start and the end of this tick. At rest only `to` counts.
    pub from: Vec<f32>,
    pub to: Vec<f32>,
    pub is_moving: bool,
    period_ticks: usize,
    ticks_done: usize,
    periods_left: usize,
}

impl Spline {
    pub fn new(values: usize, rate: f32) -> Self {
        let (zeros, period_ticks) = (|| vec![0.0; values], super::ticks(PERIOD_SECONDS, rate));
        let points = std::array::from_fn(|_| zeros());
        Self {
            points,
            from: zeros(),
            to: zeros(),
            is_moving: false,
            period_ticks,
            ticks_done: period_ticks,
            periods_left: 0,
        }
    }

    /// Goes to the target at once.
    pub fn snap(&mut self, write_target: impl FnOnce(&mut [f32])) {
        write_target(&mut self.to);
        self.points
            .iter_mut()
            .chain([&mut self.from])
            .for_each(|values| values.copy_from_slice(&self.to));
        (self.is_moving, self.ticks_done, self.periods_left) = (false, self.period_ticks, 0);
    }

    /// Whether a new target can be taken in this tick; at rest it always can.
    #[inline(always)]
    pub fn is_due(&self) -> bool {
        self.ticks_done == self.period_ticks
    }

    /// Starts a period, towards the target that is then written to the returned slice.
    #[inline(always)]
    pub fn retarget(&mut self) -> &mut [f32] {
        self.points.rotate_left(1);
        (self.ticks_done, self.periods_left) = (0, 2);
        &mut self.points[3]
    }

    /// Moves the first `used` values on by one tick.
    #[inline(always)]
    pub fn advance(&mut self, used: usize) {
        if self.is_due() && self.periods_left > 0 {
            self.points.rotate_left(1);
            let [.., newest, repeat] = &mut self.points;
            repeat.copy_from_slice(newest);
            (self.ticks_done, self.periods_left) = (0, self.periods_left - 1);
        }
        self.is_moving = !self.is_due();
        if !self.is_moving {
            return;
        }
        self.ticks_done += 1;
        std::mem::swap(&mut self.from, &mut self.to);
        if self.is_due() && self.periods_left == 0 {
            return self.to.copy_from_slice(&self.points[3]);
        }
        let done = self.ticks_done as f32 / self.period_ticks as f32;
        let (outer, inner) =
            (|t: f32| t * t * t / 6.0, |t: f32| 2.0 / 3.0 - t * t * (1.0 - t / 2.0));
        let weights = [outer(1.0 - done), inner(done), inner(1.0 - done), outer(done)];
        let [a, b, c, d] = &self.points;
        for ((((value, a), b), c), d) in self.to[..used].iter_mut().zip(a).zip(b).zip(c).zip(d) {
            *value = (weights[0] * a + weights[1] * b) + (weights[2] * c + weights[3] * d);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jump_rises_steadily_and_arrives_exactly_in_three_periods() {
        let mut spline = Spline::new(1, 48_000.0);
        spline.retarget()[0] = 0.7;
        for _ in 0..18 {
            spline.advance(1);
            assert!(spline.is_moving && spline.to[0] > spline.from[0]);
        }
        spline.advance(1);
        assert_eq!((spline.is_moving, spline.to[0]), (false, 0.7));
    }
}
