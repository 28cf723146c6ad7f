//! Brings a stream to another sample rate, and cuts it into hops of one length.

use rubato::audioadapter_buffers::direct::SequentialSliceOfVecs;
use rubato::{Fft, FixedSync, Indexing, Resampler};

use crate::{Error, Result};

/// One hop of each channel.
pub type Hop = Vec<Vec<f32>>;

pub struct RateConverter {
    /// `None` if the input has the wanted rate.
    resampler: Option<Fft<f32>>,
    input: Vec<Vec<f32>>,
    output: Vec<Vec<f32>>,
    /// The output that has been handed out, or that is only the resampler's delay.
    taken: usize,
    hop: usize,
}

impl RateConverter {
    pub fn new(from_hz: u32, to_hz: usize, channels: usize, hop: usize) -> Result<Self> {
        let from_hz = from_hz as usize;
        let mut resampler = None;
        if from_hz != to_hz {
            let made = Fft::new(from_hz, to_hz, from_hz / 100, channels, FixedSync::Both);
            resampler = Some(made.map_err(Error::new)?);
        }
        Ok(Self {
            taken: resampler.as_ref().map_or(0, Resampler::output_delay),
            resampler,
            input: vec![Vec::new(); channels],
            output: vec![Vec::new(); channels],
            hop,
        })
    }

    /// What is not a number, or absurdly loud, counts as silence.
    pub fn push(&mut self, channels: &[impl AsRef<[f32]>]) {
        for (input, channel) in self.input.iter_mut().zip(channels) {
            let samples = channel.as_ref().iter();
            input.extend(samples.map(|&sample| if sample.abs() < 1e6 { sample } else { 0.0 }));
        }
        self.convert();
    }

    /// Brings out what the resampler still holds, followed by silence.
    pub fn flush(&mut self) {
        let padding = self.resampler.as_ref().map_or(0, |resampler| resampler.input_frames_max());
        self.push(&vec![vec![0.0; 3 * padding]; self.input.len()]);
    }

    pub fn has_hop(&self) -> bool {
        self.output[0].len() >= self.taken + self.hop
    }

    pub fn take_hop(&mut self) -> Hop {
        let start = self.taken;
        self.taken += self.hop;
        self.output.iter().map(|channel| channel[start..self.taken].to_vec()).collect()
    }

    fn convert(&mut self) {
        let spent = self.taken.min(self.output[0].len());
        self.taken -= spent;
        for output in &mut self.output {
            output.drain(..spent);
        }
        let Some(resampler) = &mut self.resampler else {
            for (output, input) in self.output.iter_mut().zip(&mut self.input) {
                output.append(input);
            }
            return;
        };
        let channels = self.input.len();
        let chunk_in = resampler.input_frames_next();
        let chunk_out = resampler.output_frames_next();
        let chunks = self.input[0].len() / chunk_in;
        let start = self.output[0].len();
        let end = start + chunks * chunk_out;
        for output in &mut self.output {
            output.resize(end, 0.0);
        }
        let from = SequentialSliceOfVecs::new(&self.input, channels, chunks * chunk_in)
            .expect("the channels are equally long");
        let mut to = SequentialSliceOfVecs::new_mut(&mut self.output, channels, end)
            .expect("it was made to size");
        for chunk in 0..chunks {
            let indexing = Indexing {
                input_offset: chunk * chunk_in,
                output_offset: start + chunk * chunk_out,
                ..Indexing::default()
            };
            resampler
                .process_into_buffer(&from, &mut to, Some(&indexing))
                .expect("the resampler named the sizes");
        }
        for input in &mut self.input {
            input.drain(..chunks * chunk_in);
        }
    }
}
