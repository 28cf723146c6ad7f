use crate::geometry::HeadPose;

/// A turn of the head whose quaternions' product is below this, 15°, is a jump.
const SMALL_TURN: f32 = 0.9914;
/// Changes further apart than this are separate moves, not points of one.
const LONGEST_INTERVAL_SECONDS: f32 = 0.05;

/// Joins the dots of automation or tracking that arrives once a block or once a packet: each small
/// step is spread over the time since the one before.
pub struct Glide<const N: usize> {
    pub value: [f32; N],
    target: [f32; N],
    ticks_left: usize,
    ticks_since_change: usize,
    longest_interval: usize,
}

impl<const N: usize> Glide<N> {
    pub fn new(rate: f32) -> Self {
        let longest_interval = super::ticks(LONGEST_INTERVAL_SECONDS, rate);
        Self {
            value: [0.0; N],
            target: [0.0; N],
            ticks_left: 0,
            ticks_since_change: usize::MAX,
            longest_interval,
        }
    }

    pub fn snap(&mut self, target: [f32; N]) {
        (self.value, self.target, self.ticks_left, self.ticks_since_change) =
            (target, target, 0, usize::MAX);
    }

    /// Moves on by one tick. A step that `is_small` denies is a jump, and is not slowed down.
    #[inline(always)]
    pub fn advance(&mut self, target: [f32; N], is_small: impl FnOnce([f32; N]) -> bool) {
        self.ticks_since_change = self.ticks_since_change.saturating_add(1);
        if target != self.target {
            let is_part_of_a_move =
                self.ticks_since_change <= self.longest_interval && is_small(self.target);
            self.ticks_left = if is_part_of_a_move { self.ticks_since_change } else { 1 };
            (self.target, self.ticks_since_change) = (target, 0);
        }
        match self.ticks_left {
            0 => return,
            1 => self.value = target,
            left => {
                self.value = std::array::from_fn(|index| {
                    self.value[index] + (target[index] - self.value[index]) / left as f32
                })
            }
        }
        self.ticks_left -= 1;
    }
}

/// A head that glides from pose to pose, the short way.
pub struct GlidingHead {
    pub pose: HeadPose,
    /// `None` before the first tick.
    target: Option<HeadPose>,
    quaternion: Glide<4>,
}

impl GlidingHead {
    pub fn new(rate: f32) -> Self {
        Self { pose: HeadPose::default(), target: None, quaternion: Glide::new(rate) }
    }

    pub fn reset(&mut self) {
        self.target = None;
    }

    #[inline(always)]
    pub fn advance(&mut self, target: HeadPose) {
        if self.target == Some(target) && self.quaternion.ticks_left == 0 {
            self.quaternion.ticks_since_change =
                self.quaternion.ticks_since_change.saturating_add(1);
            return;
        }
        let product =
            |a: [f32; 4], b: [f32; 4]| (0..4).map(|index| a[index] * b[index]).sum::<f32>();
        // A quaternion and its negative are one pose; the nearer of them is the short way.
        let sign = 1f32.copysign(product(self.quaternion.value, target.quaternion()));
        let nearer = target.quaternion().map(|part| sign * part);
        match self.target.replace(target) {
            None => self.quaternion.snap(target.quaternion()),
            Some(_) => self.quaternion.advance(nearer, |last| product(last, nearer) > SMALL_TURN),
        }
        self.pose = HeadPose::from_quaternion(self.quaternion.value).unwrap_or(target);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_staircase_becomes_a_line() {
        let mut glide = Glide::new(48_000.0);
        let values: Vec<_> = (0..64)
            .map(|tick| {
                glide.advance([(tick / 16 * 16) as f32], |_| true);
                glide.value[0]
            })
            .collect();
        assert!(values[32..].windows(2).all(|pair| pair[1] - pair[0] == 1.0), "{values:?}");
    }
}
