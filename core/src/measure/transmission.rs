//! What a faulty player, link or recorder does to a sweep: drop-outs, stalls and lost treble.

use ndarray::{Array1, s};

use super::finder::{Arrival, QUIET_SECONDS};
use super::sweep::smooth_step;
use crate::dsp::{Complex, Fourier, energy, median, peak, power_to_db};

/// The response is looked at until this long after its loudest arrival.
const AFTER_SECONDS: f32 = 0.1;

/// Levels are taken in twelfths of an octave, from 1 to 16 kHz.
const LOWEST_HZ: f32 = 1000.0;
const BANDS_PER_OCTAVE: f32 = 12.0;
const BANDS: usize = 48;
/// A sweep's time is its frequency, so a drop-out leaves a hole in the spectrum. The room's echo
/// fills a pinna's notch, but not that. A hole lies this far below the highest of so many bands on
/// either side.
const HOLE_DB: f32 = 13.0;
const HOLE_REACH: usize = 5;
/// An encoder that is short of bits drops all above some frequency. No loudspeaker falls by this
/// much within two bands.
const CLIFF_DB: f32 = 25.0;

/// A recorder's drop-out is digital silence of this length, while the sweep is in this stretch.
const SILENCE_SECONDS: f32 = 0.002;
const USED_SECONDS: [f32; 2] = [0.18, 0.44];

/// After a stall, the higher frequencies arrive at another time than the lower ones. The time is
/// found round each of these, in steps of a millisecond, and may differ by so many.
const TIMED_HZ: [f32; 5] = [1000.0, 2000.0, 4000.0, 8000.0, 13_000.0];
const TIMED_OCTAVES: f32 = 0.6;
const STEP_SECONDS: f32 = 1e-3;
const MOST_SPREAD_STEPS: usize = 5;
/// A band arrives with this share of its highest energy, and with this many times that of the
/// noise before it and of the echo after it.
const ONSET_SHARE: f32 = 0.05;
const ONSET_RISE: f32 = 15.0;
const ONSET_FALL: f32 = 6.0;

#[derive(Clone, Debug)]
pub struct Transmission {
    /// Of both ears together, with the room's echo.
    levels_db: Array1<f32>,
    has_silence: bool,
    pub is_stalled: bool,
}

impl Transmission {
    pub fn new(arrival: &Arrival) -> Self {
        let rate = arrival.rate as f32;
        let frames = ((QUIET_SECONDS + AFTER_SECONDS) * rate) as usize;
        let fourier = Fourier::new(frames.next_power_of_two());
        let spectra = arrival.response.each_ref().map(|ear| fourier.forward(&ear[..frames]));
        let ears = EarSpectra { spectra, fourier, rate };
        let onsets = Vec::from_iter(TIMED_HZ.into_iter().filter_map(|hz| ears.onset_step(hz)));
        let is_late = |onset: &usize| onsets.iter().any(|other| *onset > other + MOST_SPREAD_STEPS);
        Self {
            levels_db: Array1::from_shape_fn(BANDS, |band| ears.level_db(band)),
            has_silence: has_silence(arrival),
            is_stalled: 2 * onsets.len() > TIMED_HZ.len() && onsets.iter().any(is_late),
        }
    }

    pub fn is_cut_off(&self) -> bool {
        let highest_from = |band: usize| highest(self.levels_db.slice(s![band..]));
        let is_edge = |band: usize| self.levels_db[band] - highest_from(band + 2) > CLIFF_DB;
        (BANDS / 2..BANDS - 2).any(is_edge)
    }
}

/// Which of a take's `sweeps` lack a piece. What all of them lack is the loudspeaker's own.
pub fn with_drop_outs(sweeps: &[&Transmission]) -> Vec<usize> {
    let usual_db =
        Array1::from_shape_fn(BANDS, |band| median(sweeps.iter().map(|it| it.levels_db[band])));
    let has_hole = |sweep: &Transmission| {
        let db = &sweep.levels_db - &usual_db;
        (1..BANDS - 2).any(|band| {
            let below = highest(db.slice(s![band.saturating_sub(HOLE_REACH)..band]));
            let above = highest(db.slice(s![band + 1..BANDS.min(band + 1 + HOLE_REACH)]));
            below.min(above) - db[band] > HOLE_DB
        })
    };
    (0..sweeps.len()).filter(|&at| sweeps[at].has_silence || has_hole(sweeps[at])).collect()
}

fn highest<'a>(levels_db: impl IntoIterator<Item = &'a f32>) -> f32 {
    levels_db.into_iter().copied().fold(f32::MIN, f32::max)
}

fn has_silence(arrival: &Arrival) -> bool {
    let frames = |seconds: f32| (seconds * arrival.rate as f32) as usize;
    let [start, end] = USED_SECONDS.map(frames);
    let [left, right] =
        arrival.heard.map(|ear| ear[start..end].chunks_exact(frames(SILENCE_SECONDS)));
    left.zip(right).any(|(left, right)| peak(left) == 0.0 && peak(right) == 0.0)
}

struct EarSpectra {
    spectra: [Vec<Complex>; 2],
    fourier: Fourier,
    rate: f32,
}

impl EarSpectra {
    fn bin_hz(&self) -> f32 {
        self.rate / self.fourier.size() as f32
    }

    fn level_db(&self, band: usize) -> f32 {
        let edge = |band| LOWEST_HZ * (band as f32 / BANDS_PER_OCTAVE).exp2() / self.bin_hz();
        let bins = edge(band) as usize..edge(band + 1) as usize;
        let powers = self.spectra.iter().flat_map(|ear| &ear[bins.clone()]).map(Complex::norm_sqr);
        power_to_db(powers.sum::<f32>() / bins.len() as f32)
    }

    /// When the frequencies round `hz` arrive, if they do so as a clear spike.
    fn onset_step(&self, hz: f32) -> Option<usize> {
        let gain = |bin: usize| {
            let octaves = (bin as f32 * self.bin_hz() / hz).log2().abs();
            if octaves < TIMED_OCTAVES {
                smooth_step((1.0 - octaves / TIMED_OCTAVES).into())
            } else {
                0.0
            }
        };
        let [left, right] = self.spectra.each_ref().map(|ear| {
            let band = ear.iter().enumerate().map(|(bin, value)| value * gain(bin) as f32);
            self.fourier.inverse(band.collect())
        });
        let step = (STEP_SECONDS * self.rate) as usize;
        let steps = left.chunks(step).zip(right.chunks(step));
        let energies = Vec::from_iter(steps.map(|(left, right)| energy(left) + energy(right)));

        let quiet = (QUIET_SECONDS / STEP_SECONDS) as usize;
        let searched = &energies[..2 * quiet];
        let threshold = ONSET_SHARE * peak(searched);
        let noise = median(energies[..quiet].iter().copied());
        let onset = searched.iter().position(|&energy| energy >= threshold)?;
        let spike = peak(&energies[onset..onset + MOST_SPREAD_STEPS]);
        let echo = median(energies[onset..].iter().take(quiet / 2).copied());
        (threshold > ONSET_RISE * noise && spike > ONSET_FALL * echo).then_some(onset)
    }
}
