//! Plays a source's first reflections, and feeds it to the reverberation.

use pulp::Simd;

use super::pattern::{Echo, LONGEST_SECONDS, Pattern};
use super::{FieldTick, RoomSound, tick_of};
use crate::render::grid::RAMP;
use crate::render::lines::Ring;
use crate::render::{RoomSettings, Signal, TICK, Tick, TimeGrid};
use crate::simd::{multiply_add, vectors, vectors_mut};

/// A moving reflection fades from one whole delay to the next, since a glide would detune it.
const FADE_SECONDS: f32 = 0.04;
/// Vectors of each wall's echo that stay in registers together.
const TILE: usize = 2;

#[derive(Clone, Copy, PartialEq)]
struct ReflectionAim {
    signal: Signal,
    room: RoomSettings,
}

pub struct Reflections {
    line: Ring,
    /// What `to` was made for; `None` while the line is empty.
    aim: Option<ReflectionAim>,
    from: Pattern,
    to: Pattern,
    fade_periods: usize,
    periods_done: usize,
    grid: TimeGrid,
}

impl Reflections {
    pub fn new(grid: TimeGrid) -> Self {
        let fade_periods = grid.periods(FADE_SECONDS);
        Self {
            line: Ring::new((LONGEST_SECONDS * grid.rate) as usize + grid.period, grid.period),
            aim: None,
            from: Pattern::default(),
            to: Pattern::default(),
            fade_periods,
            periods_done: fade_periods,
            grid,
        }
    }

    pub fn reset(&mut self) {
        self.line.clear();
        self.aim = None;
    }

    /// Takes a period, with a gain that goes in a straight line.
    #[inline(always)]
    pub fn hear<S: Simd>(&mut self, simd: S, input: &[f32], [from, to]: [f32; 2]) {
        let rise = (to - from) / self.grid.ticks() as f32;
        for (index, tick) in input.as_chunks::<TICK>().0.iter().enumerate() {
            let mut scaled = *tick;
            for (sample, ramp) in scaled.iter_mut().zip(&RAMP) {
                *sample *= from + rise * (index as f32 + ramp);
            }
            self.line.write(simd, index * TICK, &scaled);
        }
        self.line.advance();
    }

    #[inline(always)]
    pub fn hear_silence<S: Simd>(&mut self, simd: S) {
        if !self.line.is_empty() {
            for start in (0..self.grid.period).step_by(TICK) {
                self.line.write(simd, start, &[0.0; TICK]);
            }
            self.line.advance();
        }
    }

    /// Adds this period to the room's `sound`. Returns whether there was anything to add.
    #[inline(always)]
    pub fn render<S: Simd>(
        &mut self,
        simd: S,
        signal: Signal,
        room: &RoomSettings,
        sound: &mut RoomSound,
    ) -> bool {
        if self.line.is_empty() {
            self.aim = None;
            return false;
        }
        self.follow(ReflectionAim { signal, room: *room });
        let is_fading = self.periods_done < self.fade_periods;
        let fade_frames = (self.fade_periods * self.grid.period) as f32;
        for start in (0..self.grid.period).step_by(TICK) {
            let mut rising = [1.0; TICK];
            if is_fading {
                let frames_done = (self.periods_done * self.grid.period + start) as f32;
                let mut falling = [0.0; TICK];
                for now in 0..TICK {
                    let done = (frames_done + RAMP[now] * TICK as f32) * fade_frames.recip();
                    rising[now] = done * done * (3.0 - 2.0 * done);
                    falling[now] = 1.0 - rising[now];
                }
                self.from.add(simd, &self.line, start, &falling, sound);
            }
            self.to.add(simd, &self.line, start, &rising, sound);
        }
        self.periods_done += usize::from(is_fading);
        true
    }

    /// Begins a fade to a new aim, unless one is under way.
    #[inline(always)]
    fn follow(&mut self, aim: ReflectionAim) {
        match self.aim {
            None => self.periods_done = self.fade_periods,
            Some(last) if self.periods_done == self.fade_periods && last != aim => {
                self.periods_done = 0;
            }
            Some(_) => return,
        }
        self.aim = Some(aim);
        self.from = self.to;
        self.to = match aim.signal {
            Signal::Point(source) => Pattern::new(source, &aim.room, self.grid),
            _ => Pattern::default(),
        };
    }
}

impl Pattern {
    /// Adds the tick that begins at the frame `start` of the period.
    #[inline(always)]
    fn add<S: Simd>(&self, simd: S, line: &Ring, start: usize, fade: &Tick, sound: &mut RoomSound) {
        let mut early = tick_of(&mut sound.early, start / TICK);
        add_echoes(simd, &self.first_order, line, start, fade, &mut early);
        if let Some(second_order) = &self.second_order {
            add_echoes(simd, second_order, line, start, fade, &mut early);
        }
        let mut send = tick_of(&mut sound.send, start / TICK);
        add_echoes(simd, std::array::from_ref(&self.send), line, start, fade, &mut send);
    }
}

#[inline(always)]
fn add_echoes<S: Simd, const COUNT: usize>(
    simd: S,
    echoes: &[Echo; COUNT],
    line: &Ring,
    start: usize,
    fade: &Tick,
    field: &mut FieldTick,
) {
    let mut delayed = [fade; COUNT];
    for (delayed, echo) in delayed.iter_mut().zip(echoes) {
        *delayed = line.read(start, echo.delay);
    }
    let fades = vectors::<S>(fade).as_chunks::<TILE>().0;
    for (tile, fade) in fades.iter().enumerate() {
        let first = tile * TILE;
        let mut faded = [*fade; COUNT];
        for (faded, delayed) in faded.iter_mut().zip(delayed) {
            for (part, faded) in faded.iter_mut().enumerate() {
                *faded = simd.mul_f32s(*faded, vectors::<S>(delayed)[first + part]);
            }
        }
        for (channel, samples) in field.iter_mut().enumerate() {
            let place = &mut vectors_mut::<S>(*samples).as_chunks_mut::<TILE>().0[tile];
            let mut sums = *place;
            for (samples, echo) in faded.iter().zip(echoes) {
                let gain = simd.splat_f32s(echo.gains[channel]);
                for part in 0..TILE {
                    sums[part] = multiply_add(simd, gain, samples[part], sums[part]);
                }
            }
            *place = sums;
        }
    }
}
