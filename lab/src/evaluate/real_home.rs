//! The demonstration that comes with Impulcifer: one loudspeaker in a real home, as a person's ears
//! heard it, and as a reference microphone did at each ear's place.

use std::path::Path;

use anyhow::Result;
use earprint_core::dsp::{Fourier, convolve, peak, resample};
use earprint_core::files::AudioReader;
use earprint_core::measure::simulate::RealRoom;
use earprint_core::measure::{Cause, Recording, sweep};

use super::Limits;
use super::mishaps::RATE;

const SWEEP_FILE: &str = "sweep-6.15s-48000Hz-32bit-2.93Hz-24000Hz.wav";
const FILE_RATE: u32 = 48_000;
/// Every response lies within these frames.
const KEPT: std::ops::Range<usize> = 110_000..160_000;

pub struct RealHome {
    /// The impulse responses of the left and the right ear, and of the microphone at their places.
    in_ears: [Vec<f32>; 2],
    in_the_open: [Vec<f32>; 2],
}

impl RealHome {
    pub fn read(folder: &Path) -> Result<Self> {
        let read = |name: &str| AudioReader::open(&folder.join(name))?.read_all(60);
        let fourier = Fourier::new(1 << 20);
        let played = fourier.forward(&read(SWEEP_FILE)?[0]);
        let floor = 1e-8 * peak(&Vec::from_iter(played.iter().map(|value| value.norm_sqr())));
        let response = |name: &str, channel: usize| {
            let bins = fourier.forward(&read(name)?[channel]).into_iter().zip(&played);
            let spectrum =
                bins.map(|(heard, sent)| heard * sent.conj() / (sent.norm_sqr() + floor));
            let taps = fourier.inverse(spectrum.collect())[KEPT].to_vec();
            anyhow::Ok(resample(&[taps], FILE_RATE, RATE)?.remove(0))
        };
        Ok(Self {
            in_ears: [response("FC.wav", 0)?, response("FC.wav", 1)?],
            in_the_open: [response("room-FC-left.wav", 0)?, response("room-FC-right.wav", 0)?],
        })
    }

    /// Each has the first reflections of one of the microphone's places.
    pub fn rooms(&self) -> [RealRoom; 2] {
        let [left, right] = &self.in_the_open;
        [[&left[..], right], [&right[..], left]].map(|ears| RealRoom::new(ears, RATE as f32))
    }

    /// The first step's check must pass the real ears, and notice a microphone with no ear round it.
    pub fn check_first_sweep(&self, limits: &mut Limits) {
        println!("\nThe first sweep's check, on a real person in that room:");
        for stray in [None, Some(0), Some(1)] {
            let ears = [0, 1].map(|ear| self.heard(ear, stray == Some(ear)));
            let preview = Recording { rate: RATE, ears }.preview();
            let problem = preview.as_ref().map_or(Some(Cause::NoSweep), |preview| preview.problem);
            let advice = preview.map(|preview| preview.advice).unwrap_or_default();
            let what = match stray {
                None => "as recorded".to_owned(),
                Some(ear) => {
                    format!("with the open microphone as the {} ear", ["left", "right"][ear])
                }
            };
            let verdict =
                problem.map_or("accepted".to_owned(), |cause| format!("refused: {cause}"));
            println!("- {what}, {verdict}");
            advice.iter().for_each(|cause| println!("  - advice: {cause}"));
            let wanted = stray.map(|ear| Cause::BadlySeated { ear });
            limits.check(problem == wanted, format!("the real first sweep, {what}, is {verdict}"));
        }
    }

    /// Earprint's sweep through one response, which is moved to a fixed time and level.
    fn heard(&self, ear: usize, is_in_the_open: bool) -> Vec<f32> {
        let response = if is_in_the_open { &self.in_the_open[ear] } else { &self.in_ears[ear] };
        let largest = peak(response);
        let onset = response.iter().position(|tap| tap.abs() > 0.2 * largest).unwrap_or(0);
        let kept = &response[onset - RATE as usize / 10..][..RATE as usize / 2];
        convolve(&sweep(RATE.into()), kept).iter().map(|sample| sample * 0.01 / largest).collect()
    }
}
