//! The time that sound takes to travel from beyond 1 m, whose change is the Doppler shift.

use std::ops::Range;

use pulp::Simd;

use crate::SPEED_OF_SOUND;
use crate::render::grid::RAMP;
use crate::render::lines::{Interpolator, Ring, Slide, TAPS, sanitise};
use crate::render::{Placement, TICK, Tick, TimeGrid};

/// A source that jumps is heard to travel no faster than this share of the speed of sound.
const TOP_SPEED: f64 = 0.3;
const SMOOTHING_SECONDS: f32 = 0.012;
/// Switching fades between the prompt sound and the delayed one. A glide from one to the other
/// would sweep the pitch, through whatever peaks the HRTF has.
const FADE_SECONDS: f32 = 0.03;

pub struct Doppler {
    line: Ring,
    /// The stages of a smoother, in samples. The last is the delay at the end of this period.
    stages: [f64; 3],
    /// The delay at the start of this period, and at the end of each of its ticks.
    delays: Vec<f64>,
    /// The delayed sound's share at the start and the end of this period. `None` while it is off.
    shares: Option<[f32; 2]>,
    /// How far back the line holds all that was played.
    frames_held: f64,
    grid: TimeGrid,
}

impl Doppler {
    pub fn new(grid: TimeGrid) -> Self {
        let longest = Self::delay(*Placement::DISTANCES.end(), grid.rate) as usize;
        Self {
            line: Ring::new(longest + 2 * TAPS, grid.period),
            stages: [0.0; 3],
            delays: vec![0.0; grid.ticks() + 1],
            shares: None,
            frames_held: 0.0,
            grid,
        }
    }

    /// In samples.
    pub fn delay(distance_metres: f32, rate: f32) -> f64 {
        f64::from((distance_metres - 1.0).max(0.0)) / f64::from(SPEED_OF_SOUND) * f64::from(rate)
    }

    pub fn reset(&mut self) {
        self.line.clear();
        self.shares = None;
    }

    #[inline(always)]
    pub fn is_in_use(&self) -> bool {
        self.shares.is_some()
    }

    /// Whether sound may be on its way.
    #[inline(always)]
    pub fn holds_sound(&self) -> bool {
        self.is_in_use() && !self.line.is_empty()
    }

    /// Goes to a distance at once, for a source that is not being heard. `None` turns it off.
    pub fn snap(&mut self, distance_metres: Option<f32>) {
        let Some(metres) = distance_metres else { return self.reset() };
        self.place(Self::delay(metres, self.grid.rate));
        self.shares = Some([1.0; 2]);
        self.frames_held = f64::INFINITY;
    }

    #[inline(always)]
    pub fn begin_period(&mut self, is_on: bool, distance_metres: f32) {
        if !is_on && self.shares.is_none_or(|[_, share]| share == 0.0) {
            if self.is_in_use() {
                self.reset();
            }
            return;
        }
        let target = Self::delay(distance_metres, self.grid.rate);
        if !self.is_in_use() {
            self.place(target);
            self.frames_held = 0.0;
        }
        self.follow(target);

        // A sound that was already playing has to reach the far end before it can fade in.
        let has_arrived = self.frames_held > self.stages[2] + TAPS as f64;
        self.frames_held += self.grid.period as f64;
        let start = self.shares.map_or(0.0, |[_, share]| share);
        let step = self.grid.period_seconds() / FADE_SECONDS;
        let is_wanted = is_on && (has_arrived || start > 0.0);
        let end = if is_wanted { start + step } else { start - step };
        self.shares = Some([start, end.clamp(0.0, 1.0)]);
    }

    fn place(&mut self, delay: f64) {
        self.stages = [delay; 3];
        self.delays.fill(delay);
    }

    #[inline(always)]
    fn follow(&mut self, target: f64) {
        if self.stages.iter().all(|stage| (stage - target).abs() < 1e-4) {
            return self.place(target);
        }
        let share = f64::from(TICK as f32 / self.grid.rate / SMOOTHING_SECONDS);
        let limit = TOP_SPEED * TICK as f64;
        self.delays[0] = self.stages[2];
        for delay in &mut self.delays[1..] {
            *delay = target;
            for stage in &mut self.stages {
                *stage += (share * (*delay - *stage)).clamp(-limit, limit);
                *delay = *stage;
            }
        }
    }

    /// Delays `input`, which fills a `span` of the period, into that span of `output`.
    #[inline(always)]
    pub fn process<S: Simd>(
        &mut self,
        simd: S,
        interpolator: &Interpolator,
        input: &[f32],
        span: Range<usize>,
        output: &mut [f32],
    ) {
        self.line.write(simd, span.start, input);
        let ticks = output.as_chunks_mut::<TICK>().0.iter_mut().enumerate();
        for (tick, delayed) in ticks.take(span.end.div_ceil(TICK)).skip(span.start / TICK) {
            let start = tick * TICK;
            let within = span.start.max(start) - start..span.end.min(start + TICK) - start;
            self.read(simd, interpolator, tick, within, delayed);
        }
        if let Some([start, end]) = self.shares.filter(|&shares| shares != [1.0; 2]) {
            for (frame, &prompt) in span.zip(input) {
                let share = start + (end - start) * (frame + 1) as f32 / self.grid.period as f32;
                output[frame] = share * output[frame] + (1.0 - share) * sanitise(prompt);
            }
        }
    }

    #[inline(always)]
    pub fn end_period(&mut self) {
        if self.is_in_use() {
            self.line.advance();
        }
    }

    /// Writes at least a `span` of one `tick` of the period.
    #[inline(always)]
    fn read<S: Simd>(
        &self,
        simd: S,
        interpolator: &Interpolator,
        tick: usize,
        span: Range<usize>,
        output: &mut Tick,
    ) {
        let start = tick * TICK;
        let from = self.delays[tick];
        let to = self.delays[tick + 1];
        if from.max(to) == 0.0 {
            *output = *self.line.read(start, 0);
            return;
        }
        let look_ahead = interpolator.look_ahead as f64;
        let slide = Slide::new((from - look_ahead).max(0.0), (to - look_ahead).max(0.0));
        interpolator.read(simd, slide, self.line.read(start, slide.oldest()), span.clone(), output);

        // The sinc reads ahead, so the shortest delays fall back on a straight line.
        if from.min(to) < 2.0 * look_ahead {
            let is_sinc_valid = from.min(to) >= look_ahead;
            for now in span {
                let delay = from + (to - from) * f64::from(RAMP[now]);
                let [older, newer] = *self.line.read(start + now, delay as usize + 1);
                let straight = newer + (delay - (delay as usize) as f64) as f32 * (older - newer);
                let trust = if is_sinc_valid { (delay / look_ahead - 1.0).min(1.0) } else { 0.0 };
                output[now] = straight + trust as f32 * (output[now] - straight);
            }
        }
    }
}
