//! Plays a voice into a sound field.
//!
//! ```text
//! input --> filter -+-> middle --> a gain for each channel -+-> field
//!                   +-> side ----> a gain for each channel -+
//! ```
//!
//! The pair of filters that would make two ears makes a middle and a side instead, and only a wide
//! source has a side. The first filter holds just what it adds to the input, so for most voices both
//! are zero and are left out. The gains follow the same spline as the taps, and so are as smooth.

use std::ops::Range;

use pulp::Simd;

use super::recent::Recent;
use super::spectral::{Extent, PeriodFilters, SpectralSums, SpectralTools};
use super::spline::{FILTERS, Spline, fade};
use crate::render::ambisonics::MAX_CHANNELS;
use crate::render::lines::{InputWindow, accumulate, tiles, tiles_mut};
use crate::render::output::{EarBuffers, FieldBuffers};
use crate::render::{TICK, Tick, TimeGrid};
use crate::simd::{Buffer, add, out_of_line};

/// For the middle and the side, into each channel. Those beyond the output's order are left out.
pub type FieldGains = [[f32; MAX_CHANNELS]; 2];

pub const NO_GAINS: FieldGains = [[0.0; MAX_CHANNELS]; 2];

/// How a voice goes into a field.
pub struct Encoding {
    pub gains: FieldGains,
    /// How many taps the design has written: a multiple of 16. With none, the middle is the input.
    pub length: usize,
}

impl Encoding {
    pub const SILENT: Self = Self { gains: NO_GAINS, length: 0 };

    /// The input as it is, with these `gains`.
    #[inline(always)]
    pub fn unfiltered(gains: [f32; MAX_CHANNELS]) -> Self {
        Self { gains: [gains, [0.0; MAX_CHANNELS]], length: 0 }
    }

    pub fn one_channel(channel: usize, gain: f32) -> Self {
        let mut encoding = Self::SILENT;
        encoding.gains[0][channel] = gain;
        encoding
    }
}

/// What the encoders of one renderer take turns with.
pub struct EncoderTools {
    /// The weight of each of the last periods' gains, at each sample of the present period.
    fades: [Buffer; FILTERS],
    sums: SpectralSums,
    /// A voice's middle and side.
    filtered: EarBuffers,
    grid: TimeGrid,
}

impl EncoderTools {
    pub fn new(grid: TimeGrid) -> Self {
        let mut fades = std::array::from_fn(|_| Buffer::zeros(grid.period));
        for now in 0..grid.period {
            let weights = fade((now + 1) as f32 / grid.period as f32);
            for (fade, weight) in fades.iter_mut().zip(weights) {
                fade[now] = weight;
            }
        }
        let filtered = EarBuffers::zeros(grid.period);
        Self { fades, sums: SpectralSums::new(grid), filtered, grid }
    }

    /// Makes the middle and the side of an `input`, for a `span` of the period.
    #[inline(always)]
    pub fn filter<S: Simd>(
        &mut self,
        simd: S,
        filters: &PeriodFilters,
        input: &InputWindow,
        span: &Range<usize>,
        spectral: &mut SpectralTools,
    ) {
        let extent = Extent::of(span, self.grid);
        self.filtered.clear();
        filters.render(simd, input, extent, spectral, &mut self.sums);
        spectral.synthesise(simd, &mut self.sums, extent, &mut self.filtered);
        add(&mut self.filtered.0[0], input.present());
    }
}

pub struct Encoder {
    /// Those of the last periods.
    gains: Recent<FieldGains, FILTERS>,
    /// For how many more periods a filter that is not zero may be heard.
    filtered_periods: usize,
}

impl Encoder {
    pub fn new() -> Self {
        Self { gains: Recent::new(|| NO_GAINS), filtered_periods: 0 }
    }

    /// Takes up a spline that has just been snapped.
    pub fn restart(&mut self, spline: &Spline) {
        spline.blend().write_gains(self.gains.replace());
        self.filtered_periods = if spline.blend().is_filtered() { FILTERS } else { 0 };
    }

    /// Ends any move, for a voice that will restart before it is heard.
    pub fn stop(&mut self) {
        self.gains.replace();
    }

    pub fn is_moving(&self) -> bool {
        !self.gains.is_settled()
    }

    #[inline(always)]
    pub fn is_filtered(&self) -> bool {
        self.filtered_periods > 0
    }

    /// Keeps the voice's `filters` up to date too, but only while they are needed.
    #[inline(always)]
    pub fn begin_period<S: Simd>(
        &mut self,
        simd: S,
        spline: &Spline,
        filters: &mut PeriodFilters,
        spectral: &SpectralTools,
    ) {
        if spline.is_changing() {
            let gains = self.gains.push();
            out_of_line(
                simd,
                #[inline(always)]
                move || spline.blend().write_gains(gains),
            );
        } else {
            self.gains.repeat();
        }
        if spline.blend().is_filtered() {
            if !self.is_filtered() {
                filters.silence();
            }
            self.filtered_periods = FILTERS + 1;
        }
        self.filtered_periods = self.filtered_periods.saturating_sub(1);
        if self.is_filtered() {
            filters.begin_period(simd, spline, spectral);
        } else {
            filters.stop();
        }
    }

    /// Adds a `span` of the period's `input` to the `field`. If it is filtered, the `tools` must
    /// have done that.
    #[inline(always)]
    pub fn render<S: Simd>(
        &self,
        simd: S,
        input: &[f32],
        span: Range<usize>,
        tools: &EncoderTools,
        field: &mut FieldBuffers,
    ) {
        let [middle, side] = &tools.filtered.0;
        let signals = if self.is_filtered() { &[&middle[..], side][..] } else { &[input] };
        out_of_line(
            simd,
            #[inline(always)]
            move || {
                for (part, signal) in signals.iter().enumerate() {
                    for tick in span.start / TICK..span.end.div_ceil(TICK) {
                        self.add_tick(simd, part, &signal.as_chunks().0[tick], tick, tools, field);
                    }
                }
            },
        );
    }

    /// The `part` is 0 for the middle and 1 for the side.
    #[inline(always)]
    fn add_tick<S: Simd>(
        &self,
        simd: S,
        part: usize,
        signal: &Tick,
        tick: usize,
        tools: &EncoderTools,
        field: &mut FieldBuffers,
    ) {
        if !self.is_moving() {
            return add_weighted(simd, &[*signal], [&self.gains.newest()[part]], tick, field);
        }
        let mut faded = [*signal; FILTERS];
        for (samples, fade) in faded.iter_mut().zip(&tools.fades) {
            for (sample, weight) in samples.iter_mut().zip(&fade.as_chunks::<TICK>().0[tick]) {
                *sample *= weight;
            }
        }
        add_weighted(simd, &faded, self.gains.all().map(|gains| &gains[part]), tick, field);
    }
}

/// Adds each of the `signals` to a `tick` of the `field`, with its own `gains`.
#[inline(always)]
fn add_weighted<S: Simd, const COUNT: usize>(
    simd: S,
    signals: &[Tick; COUNT],
    gains: [&[f32; MAX_CHANNELS]; COUNT],
    tick: usize,
    field: &mut FieldBuffers,
) {
    for (channel, samples) in (0..MAX_CHANNELS).zip(field.channels_mut()) {
        // A channel of another field goes into only one of this one.
        if gains.iter().all(|gains| gains[channel] == 0.0) {
            continue;
        }
        let samples = &mut samples.as_chunks_mut().0[tick];
        for (tile, place) in tiles_mut::<S>(samples).iter_mut().enumerate() {
            let mut sums = *place;
            for (signal, gains) in signals.iter().zip(gains) {
                accumulate(simd, &mut sums, gains[channel], &tiles::<S>(signal)[tile]);
            }
            *place = sums;
        }
    }
}
