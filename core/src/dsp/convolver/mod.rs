//! Convolution of several inputs with long filters, in real time, on one thread and with no latency.
//!
//! A filter is cut into partitions, and each is applied to spectra by overlap-save. Short partitions
//! serve the early taps, and long ones, which cost less, serve the rest.
//!
//! ```text
//! taps   0       512       2048       8192       32768
//! block  | 64    | 256     | 1024     | 4096     | 16384 ...
//! ```
//!
//! The first level works as the samples come. Each later one begins two of its blocks into the
//! filter, so a whole block's time passes between having an input and needing its output. Its work
//! is spread evenly over that time.

mod filter;
mod input;
mod level;
mod prompt;
mod spread;
#[cfg(test)]
mod tests;
mod transform;

use std::ops::Range;

use pulp::{Simd, WithSimd};

pub use self::filter::PartitionedFilter;
use self::input::Input;
use self::level::Level;
use self::prompt::PromptLevel;
use self::spread::SpreadLevel;
use crate::simd::{Kernel, add};

/// Of each level. The first is called a step.
const BLOCKS: [usize; 5] = [64, 256, 1024, 4096, 16_384];
const STEP: usize = BLOCKS[0];

/// The taps that a level serves, of a filter with this `length`.
fn taps_of_level(level: usize, length: usize) -> Range<usize> {
    let start = if level == 0 { 0 } else { 2 * BLOCKS[level] };
    let end = BLOCKS.get(level + 1).map_or(length, |next| 2 * next);
    start.min(length)..end.min(length)
}

fn partitions_of_level(level: usize, length: usize) -> usize {
    taps_of_level(level, length).len().div_ceil(BLOCKS[level])
}

/// Plays each input through a filter for each of the `OUTPUTS`, and adds them up. A silent input
/// costs nothing. Only `new` allocates.
pub struct Convolver<const OUTPUTS: usize> {
    inputs: Vec<Input>,
    first: PromptLevel<OUTPUTS>,
    later: Vec<SpreadLevel<OUTPUTS>>,
    /// Frames since the start. It wraps round.
    now: usize,
    kernel: Kernel,
}

impl<const OUTPUTS: usize> Convolver<OUTPUTS> {
    /// Memory is only reserved, which costs nothing until it is started.
    pub fn new(inputs: usize, most_taps: usize, kernel: Kernel) -> Self {
        let later = (1..BLOCKS.len()).filter(|&level| partitions_of_level(level, most_taps) > 0);
        Self {
            inputs: (0..inputs).map(|_| Input::new(most_taps)).collect(),
            first: PromptLevel::new(Level::new(0, inputs, most_taps, kernel)),
            later: later
                .map(|level| SpreadLevel::new(Level::new(level, inputs, most_taps, kernel), inputs))
                .collect(),
            now: 0,
            kernel,
        }
    }

    /// Begins from silence, for filters of this `length`.
    pub fn start(&mut self, length: usize) {
        self.inputs.iter_mut().for_each(|input| input.start(length));
        self.first.start(length);
        self.later.iter_mut().for_each(|level| level.start(length));
        self.now = 0;
    }

    /// Whether an input has sound that is yet to be heard. If not, it can be given another filter.
    pub fn is_ringing(&self, input: usize) -> bool {
        self.inputs[input].is_ringing()
    }

    /// Adds the next frames to the `outputs`. `feed` is asked about each input, by its index.
    pub fn play<'a>(
        &mut self,
        feed: impl Fn(usize) -> Feed<'a, OUTPUTS>,
        outputs: [&mut [f32]; OUTPUTS],
    ) {
        self.kernel.run(Playing { convolver: self, feed, outputs });
    }
}

/// What one input plays next.
pub struct Feed<'a, const OUTPUTS: usize> {
    /// It has the convolver's kernel, and the length that the convolver was started for.
    pub filter: &'a PartitionedFilter<OUTPUTS>,
    /// As many as each output takes, or `None` for silence.
    pub samples: Option<&'a [f32]>,
}

struct Playing<'a, 'b, Feeder, const OUTPUTS: usize> {
    convolver: &'a mut Convolver<OUTPUTS>,
    feed: Feeder,
    outputs: [&'b mut [f32]; OUTPUTS],
}

impl<'a, Feeder, const OUTPUTS: usize> WithSimd for Playing<'_, '_, Feeder, OUTPUTS>
where
    Feeder: Fn(usize) -> Feed<'a, OUTPUTS>,
{
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { convolver, feed, mut outputs } = self;
        let Convolver { inputs, first, later, now, .. } = convolver;
        let filter_of = |input| feed(input).filter;
        let mut done = 0;
        while done < outputs[0].len() {
            let offset = *now % STEP;
            let frames = (STEP - offset).min(outputs[0].len() - done);
            for (index, input) in inputs.iter_mut().enumerate() {
                if let Some(samples) = feed(index).samples {
                    input.write(*now, &samples[done..][..frames]);
                }
            }

            let step_start = *now - offset;
            let span = offset..offset + frames;
            let mut step = [[0.0; STEP]; OUTPUTS];
            first.add_output(simd, inputs, filter_of, step_start, span.clone(), &mut step);
            for level in later.iter() {
                level.add_output(simd, step_start, &mut step);
            }
            for (output, samples) in outputs.iter_mut().zip(&step) {
                add(&mut output[done..], &samples[span.clone()]);
            }

            done += frames;
            *now = now.wrapping_add(frames);
            if span.end == STEP {
                for input in inputs.iter_mut() {
                    input.end_step(*now);
                }
                for level in later.iter_mut() {
                    level.end_step(simd, inputs, filter_of, *now);
                }
            }
        }
    }
}
