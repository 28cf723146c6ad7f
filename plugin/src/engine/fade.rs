use earprint_core::render::{TICK, Tick};

/// A gain that moves between 0 and 1 in a straight line. After a reset it starts where it is
/// first aimed, so that a bounce is right from its first sample.
pub struct Fade {
    /// Counted in whole frames, so that the blocks do not change how it is rounded.
    frames_up: Option<usize>,
    length: usize,
    is_on: bool,
}

impl Fade {
    pub fn new(seconds: f32, rate: f32) -> Self {
        Self { frames_up: None, length: (seconds * rate) as usize, is_on: false }
    }

    pub fn reset(&mut self) {
        (self.frames_up, self.is_on) = (None, false);
    }

    pub fn aim(&mut self, is_on: bool) {
        self.frames_up.get_or_insert(if is_on { self.length } else { 0 });
        self.is_on = is_on;
    }

    pub fn is_on(&self) -> bool {
        self.is_on
    }

    /// Whether it is on, or has yet to fade out.
    pub fn is_heard(&self) -> bool {
        self.is_on || self.gain() > 0.0
    }

    pub fn gain(&self) -> f32 {
        self.frames_up.unwrap_or(0) as f32 / self.length as f32
    }

    /// The gains of the next `frames`.
    pub fn next(&mut self, frames: usize) -> Tick {
        let mut gains = [self.gain(); TICK];
        if gains[0] != f32::from(self.is_on) {
            for gain in &mut gains[..frames] {
                self.frames_up = self.frames_up.map(|up| {
                    if self.is_on { self.length.min(up + 1) } else { up.saturating_sub(1) }
                });
                *gain = self.gain();
            }
        }
        gains
    }
}

/// Bends a fade so that its slope has no corner either, which a pure tone would show.
pub fn ease(share: f32) -> f32 {
    share.powi(3) * (10.0 - 15.0 * share + 6.0 * share * share)
}
