use std::sync::Arc;

use super::ears::EarAnalysis;
use super::tracks::Tracks;
use super::voting::Voting;
use super::{Estimate, FRAMES_PER_SECOND, Knowledge, KnownHead, Model};
use crate::dsp::RateConverter;
use crate::hrtf::RATES;
use crate::{Result, refuse};

/// Listens to a stream, and every so often estimates the directions in its last stretch.
pub struct Localizer {
    /// One for each rate that the analysis needs.
    streams: Vec<RateConverter>,
    analysis: Analyser,
    tracks: Tracks,
    window_frames: usize,
    hop_frames: usize,
    frames_done: usize,
    samples_heard: u64,
    rate: u32,
}

enum Analyser {
    Ears(Box<EarAnalysis>),
    Classifier(Arc<Model>, Box<Voting>),
}

impl Localizer {
    /// Estimates come every `hop_seconds`, once `window_seconds` have been heard.
    pub fn new(
        knowledge: impl Into<Knowledge>,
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
        let frames = |seconds: f32| ((seconds * FRAMES_PER_SECOND).round() as usize).max(1);
        let window_frames = frames(window_seconds);
        let knowledge = knowledge.into();
        let channels = knowledge.microphones();
        let (rates, analysis) = match knowledge {
            Knowledge::Ears { any_head, known } => {
                let ears = EarAnalysis::new(any_head, known, window_frames, rate);
                (EarAnalysis::RATES.to_vec(), Analyser::Ears(Box::new(ears)))
            }
            Knowledge::Classifier(model) => {
                let voting = Box::new(Voting::new(window_frames));
                (vec![model.hearing.rate], Analyser::Classifier(model, voting))
            }
        };
        let streams = rates.into_iter().map(|wanted| {
            RateConverter::new(rate, wanted, channels, wanted / FRAMES_PER_SECOND as usize)
        });
        Ok(Self {
            streams: streams.collect::<Result<_>>()?,
            analysis,
            tracks: Tracks::default(),
            window_frames,
            hop_frames: frames(hop_seconds),
            frames_done: 0,
            samples_heard: 0,
            rate,
        })
    }

    /// Goes on with another head, or with none, and keeps its tracks. It does nothing for a
    /// classifier by itself.
    pub fn change_head(&mut self, known: Option<Arc<KnownHead>>) {
        if let Analyser::Ears(ears) = &mut self.analysis {
            ears.change_head(known);
        }
    }

    /// Takes a channel for each microphone. Returns the estimates that became due, each with the
    /// time of the middle of its window.
    pub fn listen(&mut self, channels: &[impl AsRef<[f32]>]) -> Vec<(f64, Estimate)> {
        self.samples_heard += channels[0].as_ref().len() as u64;
        for stream in &mut self.streams {
            stream.push(channels);
        }
        self.analyse()
    }

    /// The estimates that the end of the stream leaves. A stream shorter than a window gives one.
    pub fn finish(mut self) -> Vec<(f64, Estimate)> {
        self.streams.iter_mut().for_each(RateConverter::flush);
        let mut estimates = self.analyse();
        if (1..self.window_frames).contains(&self.frames_done) {
            estimates.push(self.estimate());
        }
        estimates
    }

    fn analyse(&mut self) -> Vec<(f64, Estimate)> {
        let frames_heard = self.samples_heard * FRAMES_PER_SECOND as u64 / u64::from(self.rate);
        let mut estimates = Vec::new();
        while (self.frames_done as u64) < frames_heard
            && self.streams.iter().all(RateConverter::has_hop)
        {
            let first = self.streams[0].take_hop();
            match &mut self.analysis {
                Analyser::Ears(ears) => ears.push([first, self.streams[1].take_hop()]),
                Analyser::Classifier(_, voting) => voting.push(first),
            }
            self.frames_done += 1;
            let beyond = self.frames_done.checked_sub(self.window_frames);
            if beyond.is_some_and(|beyond| beyond % self.hop_frames == 0) {
                estimates.push(self.estimate());
            }
        }
        estimates
    }

    fn estimate(&mut self) -> (f64, Estimate) {
        let mut estimate = match &mut self.analysis {
            Analyser::Ears(ears) => ears.estimate(),
            Analyser::Classifier(model, voting) => {
                let (evidence, verdict) = voting.evidence(model);
                evidence.estimate(verdict)
            }
        };
        let window = self.frames_done.min(self.window_frames);
        let seconds =
            (self.frames_done as f64 - window as f64 / 2.0) / f64::from(FRAMES_PER_SECOND);
        self.tracks.follow(&mut estimate.sources, seconds);
        (seconds, estimate)
    }
}
