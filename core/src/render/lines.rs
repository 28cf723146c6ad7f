//! Delay lines that work a tick at a time.

use super::{TICK, Tick};

/// Zero for a sample that is not finite, or so small that it would turn denormal, or so large
/// that it would overflow.
#[inline(always)]
pub fn sanitise(sample: f32) -> f32 {
    if sample.abs() > 1e-10 && sample.abs() < 1e10 { sample } else { 0.0 }
}

/// A short line, whose past and present are one slice.
pub struct History {
    samples: Vec<f32>,
    past: usize,
    start: usize,
}

impl History {
    /// The past is moved back to the front once in this many ticks.
    const SLOTS: usize = 6;

    pub fn new(past: usize) -> Self {
        Self { samples: vec![0.0; past + Self::SLOTS * TICK], past, start: 0 }
    }

    #[inline(always)]
    pub fn window(&self) -> &[f32] {
        &self.samples[self.start..][..self.past + TICK]
    }

    #[inline(always)]
    pub fn present(&mut self) -> &mut Tick {
        self.samples[self.start + self.past..].first_chunk_mut().expect("a slot is always left")
    }

    #[inline(always)]
    pub fn advance(&mut self) {
        self.start += TICK;
        if self.start == Self::SLOTS * TICK {
            self.samples.copy_within(self.start.., 0);
            self.start = 0;
        }
    }

    pub fn clear(&mut self) {
        self.samples.fill(0.0);
    }
}

/// A long line. Any stretch of up to a tick is one slice.
pub struct Ring {
    /// The first tick is repeated after the end.
    samples: Vec<f32>,
    now: usize,
    /// Ticks since anything but silence was written.
    quiet_ticks: usize,
}

impl Ring {
    pub fn new(longest_delay: usize) -> Self {
        let size = (longest_delay + 2 * TICK).next_multiple_of(TICK);
        Self { samples: vec![0.0; size + TICK], now: 0, quiet_ticks: usize::MAX }
    }

    fn size(&self) -> usize {
        self.samples.len() - TICK
    }

    /// Writes the present tick. It may be written again until [`Ring::advance`].
    #[inline(always)]
    pub fn write(&mut self, tick: &Tick) {
        self.samples[self.now..][..TICK].copy_from_slice(tick);
        if self.now == 0 {
            let size = self.size();
            self.samples[size..].copy_from_slice(tick);
        }
    }

    #[inline(always)]
    pub fn advance(&mut self) {
        self.quiet_ticks =
            if is_silent(self.read(0)) { self.quiet_ticks.saturating_add(1) } else { 0 };
        self.now = if self.now + TICK == self.size() { 0 } else { self.now + TICK };
    }

    /// The tick that began `delay` samples before the present one.
    #[inline(always)]
    pub fn read(&self, delay: usize) -> &Tick {
        self.read_from(0, delay)
    }

    /// The tick that began `delay` samples before the sample `offset` of the present one.
    #[inline(always)]
    pub fn read_from(&self, offset: usize, delay: usize) -> &Tick {
        let start = self.now + offset;
        let start = if delay > start { start + self.size() - delay } else { start - delay };
        self.samples[start..].first_chunk().expect("the end is padded")
    }

    /// Whether the whole past is silence.
    pub fn is_empty(&self) -> bool {
        self.quiet_ticks >= self.size() / TICK
    }

    pub fn clear(&mut self) {
        if !self.is_empty() || !is_silent(self.read(0)) {
            self.samples.fill(0.0);
        }
        self.quiet_ticks = usize::MAX;
    }
}

/// Without an early exit, so that it is vectorised.
#[inline(always)]
pub fn is_silent(samples: &[f32]) -> bool {
    samples.iter().fold(0, |bits, sample| bits | sample.to_bits()) << 1 == 0
}
