//! Carries a filter smoothly to each new target, in two stages.
//!
//! The target is sampled once a segment of a few periods, and each period takes a blend of the last
//! three such knots as its filter. The sound then fades through the periods' filters along a
//! B-spline. Together that is close to a cubic B-spline through the knots. It rounds off the
//! kinks of interpolation over triangles, never overshoots, and unlike a recursive smoother
//! arrives exactly.

use super::encoder::{FieldGains, NO_GAINS};
use super::recent::Recent;
use crate::render::TimeGrid;
use crate::simd::Buffer;

/// How many knots a period's filter is blended from.
pub const KNOTS: usize = 3;
/// How many periods' filters are heard at any time.
pub const FILTERS: usize = 3;

/// Seconds between knots. A jump has settled after five at most.
const SEGMENT_SECONDS: f32 = 0.008;

/// For segments of one, two and three periods: the knots' weights in each period, the oldest
/// first. These are the masks by which a cubic B-spline is subdivided.
const MASKS: [&[[f32; KNOTS]]; 3] = [
    &[[0.0, 0.0, 1.0]],
    &[[1.0 / 8.0, 6.0 / 8.0, 1.0 / 8.0], [0.0, 4.0 / 8.0, 4.0 / 8.0]],
    &[
        [10.0 / 27.0, 16.0 / 27.0, 1.0 / 27.0],
        [4.0 / 27.0, 19.0 / 27.0, 4.0 / 27.0],
        [1.0 / 27.0, 16.0 / 27.0, 10.0 / 27.0],
    ],
];

/// The weights of the last periods' filters, the oldest first, when a share of a period is `done`.
#[inline(always)]
pub fn fade(done: f32) -> [f32; FILTERS] {
    // De Boor's recurrence raises the B-spline's degree by one at a time.
    let mut weights = [0.0; FILTERS];
    weights[0] = 1.0;
    for degree in 1..FILTERS {
        let mut carried = 0.0;
        for (filter, weight) in weights[..degree].iter_mut().enumerate() {
            let kept = *weight * (filter as f32 + 1.0 - done) * (degree as f32).recip();
            let passed_on = *weight - kept;
            *weight = carried + kept;
            carried = passed_on;
        }
        weights[degree] = carried;
    }
    weights
}

/// A filter for each ear.
pub struct Knot {
    /// The left ear's and then the right's.
    pub spectra: Buffer,
    /// Each ear's delay, in samples. It is smoothed apart from the filter, since a blend of two
    /// delayed filters would be a comb.
    pub delays: [f32; 2],
    /// From 0 for a voice that has faded out to 1.
    pub presence: f32,
    /// Only a field has these two. If it is not filtered, its spectra are zero.
    pub gains: Box<FieldGains>,
    pub is_filtered: bool,
}

/// Some knots, each with a weight.
pub struct Blend<'a> {
    pub knots: [&'a Knot; KNOTS],
    pub weights: [f32; KNOTS],
}

impl Blend<'_> {
    #[inline(always)]
    pub fn delays(&self) -> [f32; 2] {
        let mut delays = [0.0; 2];
        for (knot, weight) in self.knots.iter().zip(&self.weights) {
            delays[0] += weight * knot.delays[0];
            delays[1] += weight * knot.delays[1];
        }
        delays
    }

    #[inline(always)]
    pub fn presence(&self) -> f32 {
        self.knots.iter().zip(&self.weights).map(|(knot, weight)| weight * knot.presence).sum()
    }

    #[inline(always)]
    pub fn write_gains(&self, sums: &mut FieldGains) {
        *sums = NO_GAINS;
        for (knot, weight) in self.knots.iter().zip(self.weights) {
            for (sum, gain) in sums.as_flattened_mut().iter_mut().zip(knot.gains.as_flattened()) {
                *sum += weight * gain;
            }
        }
    }

    #[inline(always)]
    pub fn is_filtered(&self) -> bool {
        self.knots.iter().any(|knot| knot.is_filtered)
    }
}

pub struct Spline {
    knots: Recent<Knot, KNOTS>,
    mask: &'static [[f32; KNOTS]],
    /// Which period of its segment the present one is.
    phase: usize,
    is_changing: bool,
}

fn mask(grid: TimeGrid) -> &'static [[f32; KNOTS]] {
    MASKS[grid.periods(SEGMENT_SECONDS).min(MASKS.len()) - 1]
}

/// How many frames what is heard trails a steady move.
pub fn lag_of_moves(grid: TimeGrid) -> usize {
    let mask = mask(grid);
    let [oldest, middle, _] = mask[0];
    // A knot is halfway between two designs, and then come the blend and the fade.
    let segments = 0.5 + 2.0 * oldest + middle;
    let periods = segments * mask.len() as f32 + FILTERS as f32 / 2.0;
    (periods * grid.period as f32).round() as usize
}

impl Spline {
    /// Each knot has this many `values`.
    pub fn new(values: usize, grid: TimeGrid) -> Self {
        Self {
            knots: Recent::new(|| Knot {
                spectra: Buffer::zeros(values),
                delays: [0.0; 2],
                presence: 0.0,
                gains: Box::new(NO_GAINS),
                is_filtered: false,
            }),
            mask: mask(grid),
            phase: 0,
            is_changing: false,
        }
    }

    /// Goes at once to the target that is then written to the returned knot.
    pub fn snap(&mut self) -> &mut Knot {
        self.is_changing = false;
        self.knots.replace()
    }

    /// Whether the present period's filter is another than the last one's.
    #[inline(always)]
    pub fn is_changing(&self) -> bool {
        self.is_changing
    }

    /// Whether the next period can begin with a new target; at rest it always can.
    #[inline(always)]
    pub fn is_due(&self) -> bool {
        self.knots.is_settled() || self.phase + 1 == self.mask.len()
    }

    /// Begins a period and a segment, towards the target that is then written to the knot.
    #[inline(always)]
    pub fn retarget(&mut self) -> &mut Knot {
        self.phase = 0;
        self.is_changing = true;
        self.knots.push()
    }

    /// Begins a period with the target as it was.
    #[inline(always)]
    pub fn advance(&mut self) {
        self.is_changing = !self.knots.is_settled();
        if !self.is_due() {
            self.phase += 1;
        } else if self.is_changing {
            self.knots.repeat();
            self.phase = 0;
        }
    }

    /// The present period's filter.
    #[inline(always)]
    pub fn blend(&self) -> Blend<'_> {
        // Rounding must not leave it a hair from its target.
        let weights = if self.knots.is_settled() { MASKS[0][0] } else { self.mask[self.phase] };
        Blend { knots: self.knots.all(), weights }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jump_rises_steadily_and_arrives_exactly() {
        for (rate, periods) in [(48_000.0, 7), (32_000.0, 5)] {
            let mut spline = Spline::new(0, TimeGrid::new(rate));
            spline.retarget().delays[0] = 0.7;
            let mut last = 0.0;
            for _ in 0..periods {
                let [now, _] = spline.blend().delays();
                assert!(spline.is_changing() && now >= last);
                last = now;
                spline.advance();
            }
            assert_eq!((spline.is_changing(), last), (false, 0.7));
        }
    }

    #[test]
    fn every_mask_turns_steady_steps_into_a_steady_move() {
        for mask in MASKS {
            let places = mask.iter().map(|weights| weights[1] + 2.0 * weights[2]);
            let places: Vec<f32> = places.collect();
            let step = 1.0 / mask.len() as f32;
            assert!(places.windows(2).all(|pair| (pair[1] - pair[0] - step).abs() < 1e-6));
        }
    }
}
