//! The take itself: what a profile keeps of a measurement, and the head that it gives.

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use ndarray::{Array3, Axis, s};

use super::recording::check_rate;
use super::{POSE_COUNT, pose};
use crate::hrtf::population::Completion;
use crate::hrtf::{HrtfSet, ItdNoise, Population, Responses, Spectra};
use crate::{Error, Result};

/// From 0.7 to 3 kHz, all heads pass much the same level.
const LEVEL_BINS: std::ops::Range<usize> = 4..18;
/// A stored response lasts this many seconds.
const LENGTHS_SECONDS: std::ops::RangeInclusive<f32> = 0.003..=0.02;

/// The gated responses of both ears in the sixteen poses. They still hold the response of the
/// loudspeaker and the microphones, and nothing that a model has made of them.
#[derive(Clone, Debug, PartialEq)]
pub struct Take {
    rate: u32,
    /// Pose, ear, tap. The highest is 1 or -1.
    taps: Array3<f32>,
}

impl Take {
    pub(super) fn new(rate: u32, taps: Array3<f32>) -> Self {
        let peak = taps.fold(f32::MIN_POSITIVE, |peak, tap| peak.max(tap.abs()));
        Self { rate, taps: taps / peak }
    }

    pub fn rate(&self) -> u32 {
        self.rate
    }

    /// The taps as little-endian 32-bit floats, in base 64.
    pub fn encode(&self) -> String {
        let bytes: Vec<_> = self.taps.iter().flat_map(|tap| tap.to_le_bytes()).collect();
        BASE64_STANDARD_NO_PAD.encode(bytes)
    }

    pub fn decode(rate: u32, text: &str) -> Result<Self> {
        check_rate(rate)?;
        let damaged =
            || Error::new("the measured responses are damaged; measure or copy them again");
        let bytes = BASE64_STANDARD_NO_PAD.decode(text).map_err(|_| damaged())?;
        let (floats, []) = bytes.as_chunks() else { return Err(damaged()) };
        let taps: Vec<_> = floats.iter().map(|&float| f32::from_le_bytes(float)).collect();
        let length = taps.len() / (2 * POSE_COUNT);
        let taps = Array3::from_shape_vec((POSE_COUNT, 2, length), taps).map_err(|_| damaged())?;
        let is_whole = LENGTHS_SECONDS.contains(&(length as f32 / rate as f32))
            && taps.iter().all(|tap| tap.abs() <= 1.0)
            && taps.rows().into_iter().all(|response| response.iter().any(|tap| tap.abs() > 1e-6));
        if is_whole { Ok(Self { rate, taps }) } else { Err(damaged()) }
    }

    /// The listener's whole head, with a different HRTF for each ear.
    pub fn head(&self, population: &Population) -> HrtfSet {
        self.completed(population, &Completion::new(population, &pose::directions()))
    }

    pub(super) fn completed(&self, population: &Population, completion: &Completion) -> HrtfSet {
        HrtfSet::new(completion.complete(&self.spectra(population), ItdNoise::Home))
            .expect("the grid was triangulated in training")
    }

    pub(super) fn spectra(&self, population: &Population) -> Spectra {
        let responses = Responses::new(self.rate as f32, pose::directions(), self.taps.clone());
        with_usual_levels(Spectra::measure(&responses), population)
    }
}

/// Gives each pose the level that the mean head has there. A listener's distance from the
/// loudspeaker changes from pose to pose, and that must not be taken for the shape of the head.
pub(super) fn with_usual_levels(mut spectra: Spectra, population: &Population) -> Spectra {
    let usual = population.mean_at(&spectra.directions);
    let excess = (&spectra.db - &usual.db).slice_move(s![.., .., LEVEL_BINS]);
    for (mut ears, excess) in spectra.db.axis_iter_mut(Axis(0)).zip(excess.outer_iter()) {
        ears -= excess.sum() / excess.len() as f32;
    }
    spectra
}
