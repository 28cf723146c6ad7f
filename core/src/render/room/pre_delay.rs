//! Holds back what goes into the reverberation.

use pulp::Simd;

use super::{FIELD_CHANNELS, FieldTick};
use crate::render::grid::RAMP;
use crate::render::lines::Ring;
use crate::render::{RoomSettings, TICK, Tick};

/// A change fades from one whole delay to the next, since a glide would detune the tail.
const FADE_SECONDS: f32 = 0.12;

pub struct PreDelay {
    lines: [Ring; FIELD_CHANNELS],
    /// In samples. They are the same unless a fade is under way.
    from: usize,
    to: usize,
    fade_ticks: usize,
    ticks_done: usize,
    rate: f32,
}

impl PreDelay {
    pub fn new(rate: f32) -> Self {
        let longest = samples(*RoomSettings::PRE_DELAYS_MS.end(), rate);
        Self {
            lines: std::array::from_fn(|_| Ring::new(longest, TICK)),
            from: 0,
            to: 0,
            fade_ticks: (FADE_SECONDS * rate / TICK as f32).ceil() as usize,
            ticks_done: 0,
            rate,
        }
    }

    pub fn reset(&mut self) {
        self.lines.iter_mut().for_each(Ring::clear);
    }

    pub fn is_empty(&self) -> bool {
        self.lines.iter().all(Ring::is_empty)
    }

    /// Delays in place.
    #[inline(always)]
    pub fn delay<S: Simd>(&mut self, simd: S, milliseconds: f32, field: &mut FieldTick) {
        let wanted = samples(milliseconds, self.rate);
        if self.is_empty() {
            self.from = wanted;
        }
        if self.is_empty() || self.from == self.to {
            self.to = wanted;
            self.ticks_done = 0;
        }
        let fade = (self.from != self.to).then(|| self.fade());
        for (line, tick) in self.lines.iter_mut().zip(field) {
            line.write(simd, 0, *tick);
            **tick = *line.read(0, self.from);
            if let Some(fade) = &fade {
                let next: &Tick = line.read(0, self.to);
                for ((sample, next), fade) in tick.iter_mut().zip(next).zip(fade) {
                    *sample += fade * (next - *sample);
                }
            }
            line.advance();
        }
        self.ticks_done += 1;
        if self.ticks_done == self.fade_ticks {
            self.from = self.to;
        }
    }

    /// This tick of a rise whose slope and curvature begin and end at zero.
    #[inline(always)]
    fn fade(&self) -> Tick {
        RAMP.map(|ramp| {
            let done = (self.ticks_done as f32 + ramp) / self.fade_ticks as f32;
            done.powi(3) * (10.0 - 15.0 * done + 6.0 * done * done)
        })
    }
}

fn samples(milliseconds: f32, rate: f32) -> usize {
    (milliseconds * rate / 1e3).round() as usize
}
