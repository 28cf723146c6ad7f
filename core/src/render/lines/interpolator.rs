//! Reads between samples, for the ITD and for the Doppler shift.

use std::ops::Range;

use pulp::Simd;

use super::delay_lines::Ring;
use super::tiles::{TILE, accumulate, tiles, tiles_mut};
use crate::dsp::windowed_sinc;
use crate::render::grid::RAMP;
use crate::render::{TICK, Tick};
use crate::simd::{Buffer, multiply_add, vectors};

pub const TAPS: usize = 16;
pub const PHASES: usize = 128;
/// The interpolator's look-ahead. With the knee it stays within a quarter of a millisecond.
const LOOK_AHEAD_SECONDS: f32 = 0.17e-3;
/// Below this ITD the ears share the delay, which rounds the corner where one takes over.
const KNEE_SECONDS: f32 = 0.2e-3;

/// A delay that changes by less than this in a tick, in samples, is read more quickly.
const SLOW_SLIDE: f32 = 0.2;

/// What a tick is read from. It leaves room for the delay to change by a tick.
pub type Stretch = [f32; Ring::LONGEST_READ];

/// A delay that changes steadily over a tick, in samples beyond the look-ahead.
#[derive(Clone, Copy)]
pub struct Slide {
    /// The whole samples that both ends have in common. The rest is small, and so precise.
    shared: usize,
    from: f32,
    to: f32,
}

impl Slide {
    /// The two ends lie less than a tick apart.
    #[inline(always)]
    pub fn new(from: f64, to: f64) -> Self {
        let shared = from.min(to) as usize;
        Self { shared, from: (from - shared as f64) as f32, to: (to - shared as f64) as f32 }
    }

    /// How long before the tick its [`Stretch`] must begin.
    #[inline(always)]
    pub fn oldest(self) -> usize {
        self.shared + self.whole_change() + TAPS - 1
    }

    #[inline(always)]
    fn whole_change(self) -> usize {
        self.from.max(self.to) as usize
    }
}

/// A windowed sinc, tabulated.
pub struct Interpolator {
    /// For each phase, the weights from the oldest sample to the newest, and then how they differ
    /// in the next phase.
    table: Buffer,
    rate: f32,
    /// The shortest delay that needs no sample from the future.
    pub look_ahead: usize,
}

impl Interpolator {
    pub fn new(rate: f32) -> Self {
        let look_ahead = ((LOOK_AHEAD_SECONDS * rate) as usize).min(TAPS / 2 - 1);
        let weights_of = |phase: usize| {
            let delay = look_ahead as f32 + phase as f32 / PHASES as f32;
            let weights: [f32; TAPS] = std::array::from_fn(|tap| {
                let age = TAPS - 1 - tap;
                windowed_sinc(age as f32 - delay, look_ahead as f32 + 1.0)
            });
            let sum: f32 = weights.iter().sum();
            weights.map(|weight| weight / sum)
        };
        let mut table = Buffer::zeros(PHASES * 2 * TAPS);
        let mut weights = weights_of(0);
        for (phase, row) in table.chunks_exact_mut(2 * TAPS).enumerate() {
            let next = weights_of(phase + 1);
            for tap in 0..TAPS {
                row[tap] = weights[tap];
                row[TAPS + tap] = next[tap] - weights[tap];
            }
            weights = next;
        }
        Self { table, rate, look_ahead }
    }

    /// The delay of each ear in samples, beyond the look-ahead. Past the knee the nearer ear gets
    /// none.
    #[inline(always)]
    pub fn split(&self, itd_seconds: f32) -> [f32; 2] {
        let delay = |lag: f32| {
            let bend = (lag / KNEE_SECONDS).clamp(-1.0, 1.0);
            (KNEE_SECONDS * (bend + 1.0).powi(3) * (3.0 - bend) / 16.0).max(lag) * self.rate
        };
        [delay(-itd_seconds), delay(itd_seconds)]
    }

    /// The weights for a `fraction` of a sample, from 0 to 1, the oldest sample's first.
    #[inline(always)]
    pub fn weights(&self, fraction: f32) -> [f32; TAPS] {
        let position = fraction * PHASES as f32;
        let phase = (position as usize).min(PHASES - 1);
        let row = &self.rows()[phase];
        let mut weights = [0.0; TAPS];
        for (tap, weight) in weights.iter_mut().enumerate() {
            *weight = row[tap] + (position - phase as f32) * row[TAPS + tap];
        }
        weights
    }

    /// Writes at least a `span` of a delayed tick.
    #[inline(always)]
    pub fn read<S: Simd>(
        &self,
        simd: S,
        slide: Slide,
        input: &Stretch,
        span: Range<usize>,
        output: &mut Tick,
    ) {
        let Slide { from, to, .. } = slide;
        if from == 0.0 && to == 0.0 {
            output.copy_from_slice(&input[TAPS - 1 - self.look_ahead..][..TICK]);
        } else if from == to {
            read_polynomial(simd, [self.weights(from)], input, output);
        } else if (to - from).abs() < SLOW_SLIDE && slide.whole_change() == 0 {
            read_polynomial(simd, self.parabola(from, to), input, output);
        } else {
            self.read_sliding(simd, slide, input, span, output);
        }
    }

    /// The weights as a parabola in time, through three delays; a line through two would dull the
    /// treble in between.
    #[inline(always)]
    fn parabola(&self, from: f32, to: f32) -> [[f32; TAPS]; 3] {
        let start = self.weights(from);
        let middle = self.weights((from + to) / 2.0);
        let end = self.weights(to);
        let mut slope = [0.0; TAPS];
        let mut bend = [0.0; TAPS];
        for tap in 0..TAPS {
            slope[tap] = 4.0 * middle[tap] - 3.0 * start[tap] - end[tap];
            bend[tap] = 2.0 * (start[tap] + end[tap]) - 4.0 * middle[tap];
        }
        [start, slope, bend]
    }

    /// Each sample has its own weights, so each lane is one tap.
    #[inline(always)]
    fn read_sliding<S: Simd>(
        &self,
        simd: S,
        slide: Slide,
        input: &Stretch,
        span: Range<usize>,
        output: &mut Tick,
    ) {
        // Adding this to a small number leaves the number, rounded, in the lowest bits. Unlike a
        // cast, that vectorises.
        const ROUNDER: f32 = (3 << 22) as f32;
        let mut steps = [0; TICK];
        let mut remainders = [0.0; TICK];
        for now in 0..TICK {
            let position = (slide.from + RAMP[now] * (slide.to - slide.from)) * PHASES as f32;
            let below = (position - 0.5).max(0.0) + ROUNDER;
            steps[now] = below.to_bits() & 0xffff;
            remainders[now] = position - (below - ROUNDER);
        }

        let rows = self.rows();
        let whole_change = slide.whole_change();
        for now in span.start..span.end.min(TICK) {
            let step = steps[now] as usize;
            let (weights, slopes) = rows[step % PHASES].split_at(TAPS);
            let start = (now + whole_change).wrapping_sub(step / PHASES) % (2 * TICK);
            let samples = vectors::<S>(&input[start..][..TAPS]);
            let remainder = simd.splat_f32s(remainders[now]);
            let mut sum = simd.splat_f32s(0.0);
            for (part, &samples) in samples.iter().enumerate() {
                let slopes = vectors::<S>(slopes)[part];
                let weights = multiply_add(simd, remainder, slopes, vectors::<S>(weights)[part]);
                sum = multiply_add(simd, weights, samples, sum);
            }
            output[now] = simd.reduce_sum_f32s(sum);
        }
    }

    #[inline(always)]
    fn rows(&self) -> &[[f32; 2 * TAPS]; PHASES] {
        self.table.as_chunks().0.first_chunk().expect("there is a row for each phase")
    }
}

/// Filters with weights that are a polynomial in the share of the tick that has passed. Its `terms`
/// begin with the constant one. Each lane is one sample.
#[inline(always)]
fn read_polynomial<S: Simd, const N: usize>(
    simd: S,
    terms: [[f32; TAPS]; N],
    input: &Stretch,
    output: &mut Tick,
) {
    let width = TILE * S::F32_LANES;
    let ramps = tiles::<S>(&RAMP);
    for (tile, output) in tiles_mut::<S>(output).iter_mut().enumerate() {
        let mut sums = [[simd.splat_f32s(0.0); TILE]; N];
        // Hiding the count keeps this loop rolled; unrolled, it runs out of registers.
        for tap in 0..std::hint::black_box(TAPS).min(TAPS) {
            let window = vectors::<S>(&input[tile * width + tap..][..width]);
            for (sums, weights) in sums.iter_mut().zip(&terms) {
                accumulate(simd, sums, weights[tap], window);
            }
        }
        *output = sums[N - 1];
        for sums in sums[..N - 1].iter().rev() {
            for (index, output) in output.iter_mut().enumerate() {
                *output = multiply_add(simd, ramps[tile][index], *output, sums[index]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use pulp::WithSimd;

    use super::*;
    use crate::render::Kernel;

    struct SlidingRead<'a> {
        interpolator: &'a Interpolator,
        slide: Slide,
        input: &'a Stretch,
    }

    impl WithSimd for SlidingRead<'_> {
        type Output = Tick;

        fn with_simd<S: Simd>(self, simd: S) -> Tick {
            let mut output = [0.0; TICK];
            self.interpolator.read(simd, self.slide, self.input, 0..TICK, &mut output);
            output
        }
    }

    #[test]
    fn every_kernel_reads_a_sine_between_its_samples() {
        let interpolator = Interpolator::new(48_000.0);
        let wave = |time: f64| (0.5 * time).sin() as f32;
        for kernel in Kernel::available() {
            for (from, to) in
                [(3.0, 3.0), (40.3, 40.3), (0.0, 0.4), (5.3, 5.15), (7019.9, 7000.2), (2.5, 61.0)]
            {
                let slide = Slide::new(from, to);
                let input = std::array::from_fn(|at| wave(at as f64 - slide.oldest() as f64));
                let read =
                    kernel.run(SlidingRead { interpolator: &interpolator, slide, input: &input });
                for (now, sample) in read.into_iter().enumerate() {
                    let delay = from + (to - from) * f64::from(RAMP[now]);
                    let exact = wave(now as f64 - delay - interpolator.look_ahead as f64);
                    assert!((sample - exact).abs() < 3e-4, "{} from {from}", kernel.name());
                }
            }
        }
    }
}
