use std::collections::VecDeque;
use std::sync::Arc;

use rubato::audioadapter_buffers::direct::SequentialSliceOfVecs;
use rubato::{Fft, FixedSync, Resampler};

use super::cues::{Frame, FrontEnd};
use super::estimate::Evidence;
use super::gate::inspect;
use super::model::Votes;
use super::{Estimate, Model};
use crate::hrtf::RATES;
use crate::{Error, Result, refuse};

const FRAMES_PER_SECOND: f32 = 100.0;
/// Frames wait until this many can go through the model together.
const BATCH: usize = 10;

/// Listens to a stream, and every so often estimates the directions in its last stretch.
pub struct Localizer {
    model: Arc<Model>,
    /// `None` if the input has the model's rate.
    resampler: Option<Fft<f32>>,
    input: Vec<Vec<f32>>,
    resampled: Vec<Vec<f32>>,
    /// The resampler's delay that has yet to be dropped.
    samples_to_drop: usize,
    front_end: FrontEnd,
    waiting: Vec<Frame>,
    /// Frames with no reliable unit have no votes.
    window: VecDeque<(Frame, Vec<Votes>)>,
    window_frames: usize,
    hop_frames: usize,
    frames_done: usize,
    samples_heard: u64,
    rate: u32,
}

impl Localizer {
    /// Estimates come every `hop_seconds`, once `window_seconds` have been heard.
    pub fn new(
        model: Arc<Model>,
        rate: u32,
        window_seconds: f32,
        hop_seconds: f32,
    ) -> Result<Self> {
        if !RATES.contains(&rate) {
            refuse!(
                "the sample rate is {rate} Hz, outside {} to {} Hz",
                RATES.start(),
                RATES.end()
            );
        }
        let (hearing, channels) = (model.hearing, model.microphones);
        let resampler = (rate as usize != hearing.rate).then(|| {
            Fft::new(rate as usize, hearing.rate, rate as usize / 100, channels, FixedSync::Both)
        });
        let resampler = resampler.transpose().map_err(Error::new)?;
        let frames = |seconds: f32| ((seconds * FRAMES_PER_SECOND).round() as usize).max(1);
        Ok(Self {
            samples_to_drop: resampler.as_ref().map_or(0, Resampler::output_delay),
            resampler,
            input: vec![Vec::new(); channels],
            resampled: vec![Vec::new(); channels],
            front_end: FrontEnd::new(hearing, channels),
            waiting: Vec::new(),
            window: VecDeque::new(),
            window_frames: frames(window_seconds),
            hop_frames: frames(hop_seconds),
            frames_done: 0,
            samples_heard: 0,
            model,
            rate,
        })
    }

    /// Takes a channel for each microphone. Returns the estimates that became due, each with the
    /// time of the middle of its window.
    pub fn listen(&mut self, channels: &[impl AsRef<[f32]>]) -> Vec<(f64, Estimate)> {
        self.samples_heard += channels[0].as_ref().len() as u64;
        for (input, channel) in self.input.iter_mut().zip(channels) {
            input.extend(
                channel
                    .as_ref()
                    .iter()
                    .map(|&sample| if sample.abs() < 1e6 { sample } else { 0.0 }),
            );
        }
        self.analyse()
    }

    /// The estimates that the end of the stream leaves. A stream shorter than a window gives one.
    pub fn finish(mut self) -> Vec<(f64, Estimate)> {
        let padding =
            self.resampler.as_ref().map_or(0, |resampler| 3 * resampler.input_frames_max());
        self.input.iter_mut().for_each(|input| input.resize(input.len() + padding, 0.0));
        let mut estimates = self.analyse();
        if (1..self.window_frames).contains(&self.frames_done) {
            estimates.push(self.estimate());
        }
        estimates
    }

    fn analyse(&mut self) -> Vec<(f64, Estimate)> {
        self.resample();
        let hop = self.model.hearing.hop();
        let frames_heard =
            (self.samples_heard * FRAMES_PER_SECOND as u64 / u64::from(self.rate)) as usize;
        let count = (self.resampled[0].len() / hop).min(frames_heard - self.frames_done);
        let mut estimates = Vec::new();
        for start in (0..count * hop).step_by(hop) {
            self.waiting.push(self.front_end.process(&self.resampled, start));
            self.frames_done += 1;
            if self
                .frames_done
                .checked_sub(self.window_frames)
                .is_some_and(|beyond| beyond % self.hop_frames == 0)
            {
                estimates.push(self.estimate());
            } else if self.waiting.len() == BATCH {
                self.vote();
            }
        }
        self.resampled.iter_mut().for_each(|channel| drop(channel.drain(..count * hop)));
        estimates
    }

    fn resample(&mut self) {
        let Some(resampler) = &mut self.resampler else {
            return self
                .resampled
                .iter_mut()
                .zip(&mut self.input)
                .for_each(|(resampled, input)| resampled.append(input));
        };
        let (channels, taken, given) =
            (self.input.len(), resampler.input_frames_next(), resampler.output_frames_next());
        let (chunks, mut output) = (self.input[0].len() / taken, vec![vec![0.0; given]; channels]);
        for chunk in 0..chunks {
            let indexing = rubato::Indexing { input_offset: chunk * taken, ..Default::default() };
            let from = SequentialSliceOfVecs::new(&self.input, channels, chunks * taken)
                .expect("the channels are equally long");
            let mut to = SequentialSliceOfVecs::new_mut(&mut output, channels, given)
                .expect("it was made to size");
            resampler
                .process_into_buffer(&from, &mut to, Some(&indexing))
                .expect("the resampler named the sizes");
            let dropped = self.samples_to_drop.min(given);
            self.samples_to_drop -= dropped;
            self.resampled
                .iter_mut()
                .zip(&output)
                .for_each(|(resampled, output)| resampled.extend(&output[dropped..]));
        }
        self.input.iter_mut().for_each(|input| drop(input.drain(..chunks * taken)));
    }

    fn vote(&mut self) {
        let has_a_say = |frame: &Frame| frame.reliable.0.contains(&1.0);
        let mut votes = self
            .model
            .vote(&Vec::from_iter(self.waiting.iter().copied().filter(has_a_say)))
            .into_iter();
        self.window.extend(self.waiting.drain(..).map(|frame| {
            (frame, has_a_say(&frame).then(|| votes.next()).flatten().unwrap_or_default())
        }));
        self.window.drain(..self.window.len().saturating_sub(self.window_frames));
    }

    fn estimate(&mut self) -> (f64, Estimate) {
        self.vote();
        let (verdict, sounding_units) =
            inspect(self.window.iter().map(|(frame, _)| frame), self.model.hearing.centres_hz());
        let frames = self
            .window
            .iter()
            .map(|(_, votes)| &votes[..])
            .filter(|votes| !votes.is_empty())
            .collect();
        let seconds = (self.frames_done as f64 - self.window.len() as f64 / 2.0)
            / f64::from(FRAMES_PER_SECOND);
        (seconds, Evidence { model: &self.model, frames, sounding_units }.estimate(verdict))
    }
}
