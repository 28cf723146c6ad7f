//! A feedback delay network, after Jot and Chaigne, "Digital delay networks for designing
//! artificial reverberators".
//!
//! A network has one resonance in each hertz for each second of delay. A tail rings unless several
//! fall within what its length can resolve, so the lines add up to five seconds.

use std::f32::consts::TAU;

use pulp::Simd;

use super::frames::Frames;
use crate::dsp::db_to_gain;
use crate::render::lines::Ring;
use crate::render::source::pole_for_loss;
use crate::render::{TICK, Tick};
use crate::simd::{Buffer, multiply_add, vectors, vectors_mut};

pub const LINES: usize = 64;
/// The inputs, each of which goes into every line.
pub const FEEDS: usize = 16;
pub const SHORTEST_LINE_SECONDS: f64 = 0.015;
pub const MEAN_LINE_SECONDS: f64 = 0.08;

/// A bit for each line: whether it is fed upside down. Any signs and any rows of the mix give a
/// tail like noise, whose highest peak is a matter of chance. These were picked for a low one.
const INPUT_SIGNS: u64 = 0x188e_1979_ecc3_10e1;
const OUTPUT_ROWS: Shuffle = Shuffle { first: 55, stride: 47 };
/// If each row went back into its own line, every path would have a twin that runs backwards and
/// arrives in phase with it, and some resonances would stand out.
const FEEDBACK_ROWS: Shuffle = Shuffle { first: 11, stride: 37 };

/// Where the damping is set. Each pass goes through two one-pole low-passes.
const TREBLE_HZ: f32 = 8000.0;
/// No low-pass has its corner below this, or a short decay would lose its middle too.
const LOWEST_CORNER_HZ: f32 = 2000.0;
/// Keeps the low-passes clear of slow denormal numbers.
const TINY_OFFSET: f32 = 1e-20;

/// An order of the mix's rows. With an odd stride it has each of them once.
struct Shuffle {
    first: usize,
    stride: usize,
}

impl Shuffle {
    #[inline(always)]
    fn row(&self, index: usize) -> usize {
        (self.first + self.stride * index) % LINES
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Decay {
    pub seconds: f32,
    /// The time at 8 kHz, as a share of that.
    pub treble_share: f32,
}

impl Decay {
    /// What the bass loses in this time.
    pub fn loss_db(self, seconds: f32) -> f32 {
        60.0 * seconds / self.seconds
    }

    /// What the treble loses beyond that.
    pub fn treble_loss_db(self, seconds: f32) -> f32 {
        self.loss_db(seconds) * (1.0 / self.treble_share - 1.0)
    }
}

/// That of a one-pole low-pass which takes so much off the treble.
pub fn treble_pole(loss_db: f32, rate: f32) -> f32 {
    pole_for_loss(loss_db, TREBLE_HZ.min(0.4 * rate), rate)
}

pub struct DelayNetwork {
    /// With their delays in samples.
    lines: Box<[(Ring, usize); LINES]>,
    /// For each line, what it keeps of the bass in one pass, and the pole of its low-passes.
    gains: [f32; LINES],
    poles: [f32; LINES],
    /// The last results of the first low-passes, and of the second.
    states: [[f32; LINES]; 2],
    frames: Box<Frames<LINES>>,
    /// A tick of each row.
    mix: Buffer,
    rate: f32,
}

impl DelayNetwork {
    pub fn new(rate: f32) -> Self {
        let line = |index| {
            let delay = ((line_seconds(index) * f64::from(rate)).round() as usize).max(TICK);
            (Ring::new(delay, TICK), delay)
        };
        Self {
            lines: Box::new(std::array::from_fn(line)),
            gains: [0.0; LINES],
            poles: [0.0; LINES],
            states: [[0.0; LINES]; 2],
            frames: Frames::silent(),
            mix: Buffer::zeros(LINES * TICK),
            rate,
        }
    }

    pub fn reset(&mut self) {
        self.lines.iter_mut().for_each(|(line, _)| line.clear());
        self.states = [[0.0; LINES]; 2];
    }

    /// Returns the energy that each output then has in the bass, for a unit of energy in the feeds.
    pub fn set_decay(&mut self, decay: Decay) -> f32 {
        let highest_pole = (-TAU * LOWEST_CORNER_HZ / self.rate).exp();
        let mut kept = 0.0;
        for (index, (_, delay)) in self.lines.iter().enumerate() {
            let seconds = *delay as f32 / self.rate;
            let pole = treble_pole(decay.treble_loss_db(seconds) / 2.0, self.rate);
            self.poles[index] = pole.min(highest_pole);
            self.gains[index] = db_to_gain(-decay.loss_db(seconds));
            kept += self.gains[index].powi(2) / LINES as f32;
        }
        kept / (1.0 - kept)
    }

    /// Moves on by a tick, and uses up the `feeds`.
    #[inline(always)]
    pub fn advance<S: Simd>(&mut self, simd: S, feeds: &mut [Tick; FEEDS]) {
        let mut delayed = [&[0.0; TICK]; LINES];
        for (delayed, (line, delay)) in delayed.iter_mut().zip(self.lines.iter()) {
            *delayed = line.read(0, *delay);
        }
        self.frames.gather(simd, &delayed, LINES);
        self.damp(simd);
        let mix = ticks_of::<LINES>(&mut self.mix);
        self.frames.scatter(simd, mix, LINES);
        hadamard::<S, 8, 1>(simd, mix);
        hadamard::<S, 8, 8>(simd, mix);
        hadamard::<S, FEEDS, 1>(simd, feeds);

        for (index, (line, _)) in self.lines.iter_mut().enumerate() {
            let sign = if INPUT_SIGNS >> index & 1 == 0 { 1.0 } else { -1.0 };
            let mut sum = mix[FEEDBACK_ROWS.row(index)];
            for (sum, feed) in sum.iter_mut().zip(&feeds[index % FEEDS]) {
                *sum += sign * feed;
            }
            line.write(simd, 0, &sum);
            line.advance();
        }
    }

    /// The last tick of one of [`LINES`] unrelated channels.
    #[inline(always)]
    pub fn output(&self, channel: usize) -> &[f32] {
        &self.mix[OUTPUT_ROWS.row(channel) * TICK..][..TICK]
    }

    /// Takes each line's loss from the frames. Two vectors of lines take turns, so that one is
    /// worked on while the other waits for its last result.
    #[inline(always)]
    fn damp<S: Simd>(&mut self, simd: S) {
        let offset = simd.splat_f32s(TINY_OFFSET);
        // The Hadamard mix is left unscaled, so its factor is taken out here.
        let scale = simd.splat_f32s((LINES as f32).sqrt().recip());
        let [firsts, seconds] = &mut self.states;
        for pair in 0..LINES / S::F32_LANES / 2 {
            let poles = *pair_of::<S>(&mut self.poles, pair);
            let mut weights = *pair_of::<S>(&mut self.gains, pair);
            let mut rests = poles;
            for part in 0..2 {
                rests[part] = simd.sub_f32s(simd.splat_f32s(1.0), poles[part]);
                weights[part] = simd.mul_f32s(simd.mul_f32s(weights[part], scale), rests[part]);
            }
            let mut first = *pair_of::<S>(firsts, pair);
            let mut second = *pair_of::<S>(seconds, pair);
            for frame in &mut self.frames.0 {
                let samples = pair_of::<S>(frame, pair);
                for part in 0..2 {
                    let input = multiply_add(simd, weights[part], samples[part], offset);
                    first[part] = multiply_add(simd, poles[part], first[part], input);
                    let input = simd.mul_f32s(rests[part], first[part]);
                    second[part] = multiply_add(simd, poles[part], second[part], input);
                }
                *samples = second;
            }
            *pair_of::<S>(firsts, pair) = first;
            *pair_of::<S>(seconds, pair) = second;
        }
    }
}

/// Beyond the shortest, the lengths follow an exponential distribution. Sound then leaves the lines
/// at an even rate from the first pass on, so even a decay that is shorter than the longest line is
/// smooth. Each is moved a little off its quantile, so that neighbours are unevenly spaced.
fn line_seconds(index: usize) -> f64 {
    let shift = ((index * index) as f64 * 0.618_034).fract();
    let quantile = (index as f64 + 0.25 + 0.5 * shift) / LINES as f64;
    SHORTEST_LINE_SECONDS - (MEAN_LINE_SECONDS - SHORTEST_LINE_SECONDS) * (1.0 - quantile).ln()
}

#[inline(always)]
fn pair_of<S: Simd>(frame: &mut [f32; LINES], pair: usize) -> &mut [S::f32s; 2] {
    &mut vectors_mut::<S>(frame).as_chunks_mut().0[pair]
}

/// A buffer as a tick of each of some channels.
#[inline(always)]
pub fn ticks_of<const CHANNELS: usize>(buffer: &mut [f32]) -> &mut [Tick; CHANNELS] {
    buffer.as_chunks_mut().0.first_chunk_mut().expect("the buffer has a tick for each channel")
}

/// Mixes each set of `SIZE` rows that lie `STRIDE` apart, in registers and without scaling.
#[inline(always)]
fn hadamard<S: Simd, const SIZE: usize, const STRIDE: usize>(simd: S, rows: &mut [Tick]) {
    for rows in rows.chunks_exact_mut(SIZE * STRIDE) {
        for first in 0..STRIDE {
            for stretch in 0..TICK / S::F32_LANES {
                let mut set = [simd.splat_f32s(0.0); SIZE];
                for member in 0..SIZE {
                    set[member] = vectors::<S>(&rows[first + member * STRIDE])[stretch];
                }
                butterflies::<S, 1>(simd, &mut set);
                butterflies::<S, 2>(simd, &mut set);
                butterflies::<S, 4>(simd, &mut set);
                butterflies::<S, 8>(simd, &mut set);
                for member in 0..SIZE {
                    vectors_mut::<S>(&mut rows[first + member * STRIDE])[stretch] = set[member];
                }
            }
        }
    }
}

/// The sum and the difference of each two members that lie this far apart, if any do.
#[inline(always)]
fn butterflies<S: Simd, const DISTANCE: usize>(simd: S, set: &mut [S::f32s]) {
    for member in 0..set.len() {
        if member & DISTANCE != 0 {
            let (a, b) = (set[member - DISTANCE], set[member]);
            set[member - DISTANCE] = simd.add_f32s(a, b);
            set[member] = simd.sub_f32s(a, b);
        }
    }
}
