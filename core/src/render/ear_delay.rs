//! The ITD, as a fractional delay at each ear that glides from sample to sample.

use pulp::Simd;

use super::kernel::{correlate, multiply_add, tiles, tiles_mut};
use super::{RAMP, TICK, Tick, add};
use crate::dsp::windowed_sinc;
use crate::hrtf::MAX_ITD_SECONDS;

const TAPS: usize = 16;
/// Room for the interpolator to slide within a tick, which only a jump needs.
const WIDTH: usize = 2 * TAPS;
const PHASES: usize = 256;
/// The interpolator's look-ahead. With the knee it stays within a quarter of a millisecond.
const LOOK_AHEAD_SECONDS: f32 = 0.17e-3;
/// Below this ITD the ears share the delay, which rounds the corner where one takes over.
const KNEE_SECONDS: f32 = 0.2e-3;

/// A windowed sinc, tabulated.
pub struct Interpolator {
    /// For each phase, [`TAPS`] zeros and then the weights from the oldest sample to the newest.
    table: Vec<f32>,
    rate: f32,
    /// The shortest delay that needs no sample from the future.
    pub look_ahead: usize,
}

impl Interpolator {
    pub fn new(rate: f32) -> Self {
        let look_ahead = ((LOOK_AHEAD_SECONDS * rate) as usize).min(TAPS / 2 - 1);
        let mut table = vec![0.0; (PHASES + 2) * WIDTH];
        for (phase, row) in table.chunks_exact_mut(WIDTH).take(PHASES + 1).enumerate() {
            let delay = look_ahead as f32 + phase as f32 / PHASES as f32;
            for (age, weight) in row.iter_mut().rev().take(TAPS).enumerate() {
                *weight = windowed_sinc(age as f32 - delay, look_ahead as f32 + 1.0);
            }
            let sum: f32 = row.iter().sum();
            row.iter_mut().for_each(|weight| *weight /= sum);
        }
        Self { table, rate, look_ahead }
    }

    /// The samples that a line must keep for any ITD.
    pub fn history(&self) -> usize {
        Self::history_at(self.rate)
    }

    pub fn history_at(rate: f32) -> usize {
        ((MAX_ITD_SECONDS * rate) as usize + WIDTH).next_multiple_of(16)
    }

    /// The delay of each ear in samples, beyond the look-ahead. Past the knee the nearer ear gets none.
    pub fn split(&self, itd_seconds: f32) -> [f32; 2] {
        [-itd_seconds, itd_seconds].map(|lag| {
            let bend = (lag / KNEE_SECONDS).clamp(-1.0, 1.0);
            (KNEE_SECONDS * (bend + 1.0).powi(3) * (3.0 - bend) / 16.0).max(lag) * self.rate
        })
    }

    /// The weights for a `delay` beyond the look-ahead. The first is for the sample whose age is
    /// `oldest`, at most [`TAPS`] more than this delay alone would need.
    #[inline(always)]
    fn weights(&self, delay: f32, oldest: usize) -> [f32; WIDTH] {
        let whole = delay as usize;
        let position = (delay - whole as f32) * PHASES as f32;
        let (phase, zeros) = (position as usize, (oldest + 1 - TAPS - whole).min(TAPS));
        let rows = &self.table[phase * WIDTH + TAPS - zeros..][..2 * WIDTH];
        let mut weights = [0.0; WIDTH];
        for (index, weight) in weights.iter_mut().enumerate() {
            *weight = rows[index] + (position - phase as f32) * (rows[WIDTH + index] - rows[index]);
        }
        weights
    }

    /// One sample, `delay` beyond the look-ahead. `read` gives the samples from a given age on.
    pub fn sample<'a>(&self, delay: f32, read: impl FnOnce(usize) -> &'a Tick) -> f32 {
        let oldest = delay as usize + TAPS - 1;
        self.weights(delay, oldest)[..TAPS]
            .iter()
            .zip(read(oldest))
            .map(|(weight, sample)| weight * sample)
            .sum()
    }

    /// Adds the tick that ends `window` to `output`, with a delay that goes `from` one value `to`
    /// another.
    #[inline(always)]
    pub fn add_delayed<S: Simd>(
        &self,
        simd: S,
        window: &[f32],
        [from, to]: [f32; 2],
        output: &mut Tick,
    ) {
        if [from, to] == [0.0; 2] {
            let delayed = window[..window.len() - self.look_ahead].last_chunk();
            return add(output, delayed.expect("the window holds a tick and more"));
        }
        let (oldest, ramps) = (from.max(to) as usize + TAPS - 1, tiles::<S>(&RAMP));
        let (input, outputs) = (&window[window.len() - TICK - oldest..], tiles_mut::<S>(output));
        if from == to {
            let weights = [self.weights(to, oldest)];
            for (tile, outputs) in outputs.iter_mut().enumerate() {
                for (output, delayed) in
                    outputs.iter_mut().zip(correlate(simd, &weights, TAPS, input, tile)[0])
                {
                    *output = simd.add_f32s(*output, delayed);
                }
            }
            return;
        }
        // A parabola through three delays; a line through two would dull the treble in between.
        let [start, mut slope, mut bend] = [
            self.weights(from, oldest),
            self.weights((from + to) / 2.0, oldest),
            self.weights(to, oldest),
        ];
        for ((start, middle), end) in start.iter().zip(&mut slope).zip(&mut bend) {
            (*middle, *end) =
                (4.0 * *middle - 3.0 * start - *end, 2.0 * (start + *end) - 4.0 * *middle);
        }
        for (tile, (outputs, ramps)) in outputs.iter_mut().zip(ramps).enumerate() {
            let [start, slope, bend] = correlate(
                simd,
                &[start, slope, bend],
                oldest + 1 - from.min(to) as usize,
                input,
                tile,
            );
            for (index, (output, &ramp)) in outputs.iter_mut().zip(ramps).enumerate() {
                let rise = multiply_add(simd, ramp, bend[index], slope[index]);
                *output = multiply_add(simd, ramp, rise, simd.add_f32s(*output, start[index]));
            }
        }
    }
}
