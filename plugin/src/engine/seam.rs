//! Keeps an angle behind while a host takes it from one end of its lane to the other.
//!
//! A move that is recorded across 180° leaves two points close together, such as +179° and -177°.
//! The host joins them with a straight line, which would whip the source round the front. So an
//! angle that leaves the back very fast is held until it is clear where it is going.

use earprint_core::geometry::wrap_degrees;

/// Only an angle this far round can be at the seam.
const BEHIND: f32 = 135.0;
/// The whole lane in a seventh of a second. No hand is as fast.
const DEGREES_PER_SECOND: f32 = 2500.0;
/// After a rest, a step is judged as if it had taken this long.
const LONGEST_STEP_SECONDS: f32 = 0.003;
/// A single step to the other end that is this short, the short way, is simply a move.
const SHORT_WAY: f32 = 20.0;
/// A ramp's next step comes within this, even in blocks of 2048 at 44.1 kHz. If none does, it was
/// a jump.
const PATIENCE_SECONDS: f32 = 0.047;
const LONGEST_HOLD_SECONDS: f32 = 0.2;

#[derive(Clone, Copy, Default)]
pub struct Seam {
    /// The angle to play.
    pub degrees: f32,
    /// The lane's value, and the step that led there.
    lane: f32,
    step: f32,
    seconds_since_step: f32,
    hold: Option<Hold>,
}

#[derive(Clone, Copy)]
struct Hold {
    seconds: f32,
    /// How long to wait for another step.
    patience: f32,
}

impl Seam {
    pub fn snap(&mut self, degrees: f32) {
        *self = Self { degrees, lane: degrees, seconds_since_step: f32::MAX, ..Self::default() };
    }

    /// Takes the `lane`'s value, so many `seconds` after the last.
    pub fn follow(&mut self, lane: f32, seconds: f32) {
        self.seconds_since_step += seconds;
        if lane != self.lane {
            self.take_step(lane, seconds);
        }
        if let Some(hold) = &mut self.hold {
            hold.seconds += seconds;
            if self.seconds_since_step > hold.patience || hold.seconds > LONGEST_HOLD_SECONDS {
                self.hold = None;
            }
        }
        if self.hold.is_none() {
            self.degrees = lane;
        }
    }

    fn take_step(&mut self, lane: f32, seconds: f32) {
        let step = lane - self.lane;
        let interval = std::mem::take(&mut self.seconds_since_step);
        // A ramp seldom begins with a block, so its first step may have been too small to tell.
        let continues = interval < PATIENCE_SECONDS && step * self.step > 0.0;
        let start = match self.hold {
            None if continues && self.step.abs() < SHORT_WAY => self.lane - self.step,
            _ => self.degrees,
        };
        let counted_seconds = if continues { interval } else { interval.min(LONGEST_STEP_SECONDS) };
        let is_fast = step.abs() > DEGREES_PER_SECOND * counted_seconds;
        let is_leaving = start.abs() >= BEHIND && step * start < 0.0;
        let is_plain_move = step.abs() > 180.0 && wrap_degrees(step).abs() <= SHORT_WAY;
        self.lane = lane;
        self.step = if is_plain_move { wrap_degrees(step) } else { step };

        self.hold = match self.hold {
            _ if !is_fast || !is_leaving || is_plain_move => None,
            None => Some(Hold { seconds: 0.0, patience: PATIENCE_SECONDS }),
            Some(hold) => {
                Some(Hold { patience: PATIENCE_SECONDS.min(2.0 * interval + seconds), ..hold })
            }
        };
        self.degrees = start;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PERIOD: f32 = 128.0 / 48_000.0;

    /// What is played in each period of a lane that the host reads once in so many `periods`.
    fn played(periods: usize, lane: impl Fn(f32) -> f32) -> Vec<f32> {
        let mut seam = Seam::default();
        seam.snap(lane(0.0));
        let times = (0..400).map(|period| (period / periods * periods) as f32 * PERIOD);
        times
            .map(|seconds| {
                seam.follow(lane(seconds), PERIOD);
                seam.degrees
            })
            .collect()
    }

    #[test]
    fn a_ramp_across_the_lane_stays_behind_whenever_it_begins() {
        for (periods, duration) in
            [(1, 0.04), (1, 0.1), (2, 0.02), (4, 0.04), (8, 0.04), (16, 0.06)]
        {
            for (offset, sign) in (0..40).zip([1.0, -1.0].into_iter().cycle()) {
                let start = 0.1 + 0.0011 * offset as f32;
                let ramp =
                    |at: f32| sign * (179.0 - 356.0 * ((at - start) / duration).clamp(0.0, 1.0));
                let degrees = played(periods, ramp);
                assert!(degrees.iter().all(|degrees| degrees.abs() > 170.0), "{periods} {start}");
                assert_eq!(degrees[150], sign * -177.0, "{periods} {start}");
            }
        }
    }

    #[test]
    fn a_jump_from_behind_lands_within_50_ms_and_any_other_at_once() {
        for (from, to, late) in
            [(179.0, 0.0, 18), (150.0, -150.0, 18), (90.0, -90.0, 0), (179.0, -177.0, 0)]
        {
            let degrees = played(1, |at| if at < 0.0999 { from } else { to });
            assert!(degrees[38 + late..].iter().all(|&degrees| degrees == to), "{from} to {to}");
        }
    }

    #[test]
    fn an_orbit_is_never_held() {
        // Seventeen periods last about as long as a block of 2048 does at 44.1 kHz.
        for (periods, speed) in [(1, 1440.0), (4, -720.0), (8, 720.0), (17, 360.0)] {
            let orbit = |at: f32| wrap_degrees(speed * at);
            for (period, degrees) in played(periods, orbit).into_iter().enumerate() {
                assert_eq!(degrees, orbit((period / periods * periods) as f32 * PERIOD));
            }
        }
    }
}
