//! One sweep as the two microphones caught it: its gated response, and what is wrong with it.

use std::ops::Range;

use ndarray::{Array2, Array3, ArrayView1, Axis, s};

use super::Cause;
use super::finder::{Arrival, QUIET_SECONDS};
use super::sweep::smooth_step;
use super::transmission::Transmission;
use crate::dsp::{db_to_power, energy, median, peak, power_to_db};
use crate::geometry::Direction;
use crate::hrtf::{BIN_HZ, Responses, Spectra};

/// The gate opens this long before the onset. It closes this long after it, which is before the
/// floor's reflection arrives, and fades over the last part.
const LEAD_SECONDS: f32 = 0.5e-3;
const OPEN_SECONDS: f32 = 3e-3;
const FADE_SECONDS: f32 = 1e-3;

/// The loudest arrival may be a reflection, so the onset is sought from this long before it.
const ONSET_SEARCH_SECONDS: f32 = 0.008;
/// The onset is where the response first comes within 20 dB of its peak, clear of the noise.
const ONSET_SHARE: f32 = 0.1;
const ONSET_NOISE_DEVIATIONS: f32 = 5.0;

/// The edges of the bands in which the sweep must stand clear of the noise, in the better ear.
const BAND_EDGES_HZ: [f32; 5] = [1000.0, 2000.0, 4000.0, 8000.0, 14_000.0];
pub const LEAST_SNR_DB: f32 = 18.0;
/// A sweep shows above the noise by this much in all bands but one, however noisy it is.
const PRESENT_DB: f32 = 6.0;
/// In the lowest band, a head's shadow is never as deep as this.
const DEAD_DB: f32 = 30.0;

/// The envelope runs from the gate's opening for so many steps of this length.
pub const ENVELOPE_STEP_SECONDS: f32 = 0.25e-3;
const ENVELOPE_STEPS: usize = 80;

#[derive(Clone, Debug)]
pub struct Capture {
    /// Ear, tap.
    pub taps: Array2<f32>,
    /// Positive when the left ear leads.
    pub itd_seconds: f32,
    /// In the worst band of the better ear.
    pub snr_db: f32,
    /// When the sweep arrived in the recording.
    pub seconds: f32,
    /// Otherwise it is no sweep, but a short sound such as a consonant, whose bands the inverse
    /// filter has moved apart in time.
    pub is_broadband: bool,
    /// Of both ears together, with its peak at 0 dB.
    pub envelope_db: Vec<f32>,
    pub transmission: Transmission,
    is_clipped: bool,
    dead_ear: Option<usize>,
}

impl Capture {
    pub(super) fn new(arrival: &Arrival) -> Self {
        let rate = arrival.rate as f32;
        let frames = |seconds: f32| (seconds * rate) as usize;
        let response = &arrival.response;
        let quiet = frames(QUIET_SECONDS - ONSET_SEARCH_SECONDS);
        let onset = find_onset(response, quiet..frames(QUIET_SECONDS + OPEN_SECONDS));

        // The first gate holds the response, and the others the noise.
        let gate = gate(rate);
        let noise_starts = (0..quiet - gate.len()).step_by(gate.len());
        let starts: Vec<_> =
            [onset - frames(LEAD_SECONDS)].into_iter().chain(noise_starts).collect();
        let taps = Array3::from_shape_fn((starts.len(), 2, gate.len()), |(index, ear, tap)| {
            response[ear][starts[index] + tap] * gate[tap]
        });
        let gated = Responses::new(rate, vec![Direction::FRONT; starts.len()], taps);
        let spectra = Spectra::measure(&gated);
        let bands: Vec<_> = BAND_EDGES_HZ
            .windows(2)
            .map(|edges| BandLevels::new(&spectra, edges[0]..edges[1]))
            .collect();

        let snrs_db = bands.iter().map(|band| band.snr_db(0).max(band.snr_db(1)));
        let lost_bands = snrs_db.clone().filter(|&snr_db| snr_db < PRESENT_DB).count();
        let transmission = Transmission::new(arrival);

        Self {
            taps: gated.taps.index_axis(Axis(0), 0).to_owned(),
            itd_seconds: spectra.itd_seconds[0],
            snr_db: snrs_db.fold(f32::MAX, f32::min),
            is_broadband: lost_bands <= 1 || transmission.is_stalled,
            envelope_db: envelope_db(response, starts[0], rate),
            transmission,
            seconds: arrival.seconds,
            dead_ear: (0..2).find(|&ear| bands[0].is_dead(ear)),
            is_clipped: arrival.is_clipped(),
        }
    }

    /// What can be told from this sweep alone, whatever its pose.
    pub fn problem(&self) -> Option<Cause> {
        if let Some(ear) = self.dead_ear {
            Some(Cause::DeadMicrophone { ear })
        } else if self.is_clipped {
            Some(Cause::Clipping)
        } else if self.transmission.is_stalled {
            Some(Cause::DropOut)
        } else if self.transmission.is_cut_off() {
            Some(Cause::LowBitRate)
        } else if self.snr_db < LEAST_SNR_DB {
            Some(Cause::Noise { snr_db: self.snr_db })
        } else {
            None
        }
    }
}

/// The levels of the response and of the noise in one band, for each ear.
struct BandLevels {
    signal_db: [f32; 2],
    noise_db: [f32; 2],
}

impl BandLevels {
    fn new(gated: &Spectra, hz: Range<f32>) -> Self {
        let bins = (hz.start / BIN_HZ) as usize..(hz.end / BIN_HZ) as usize;
        let level = |gate: usize, ear: usize| {
            let db: ArrayView1<f32> = gated.db.slice(s![gate, ear, bins.clone()]);
            power_to_db(db.mapv(db_to_power).sum())
        };
        Self {
            signal_db: [0, 1].map(|ear| level(0, ear)),
            noise_db: [0, 1]
                .map(|ear| median((1..gated.directions.len()).map(|at| level(at, ear)))),
        }
    }

    fn snr_db(&self, ear: usize) -> f32 {
        self.signal_db[ear] - self.noise_db[ear]
    }

    /// An open input may hum or hiss louder than a live microphone, but holds no sweep.
    fn is_dead(&self, ear: usize) -> bool {
        let is_silent = self.signal_db[ear] < self.signal_db[1 - ear] - DEAD_DB;
        is_silent || (self.snr_db(ear) < PRESENT_DB && self.snr_db(1 - ear) > DEAD_DB)
    }
}

/// The frame within `search` at which the nearer ear's response begins. Before it lies noise.
fn find_onset(response: &[Vec<f32>; 2], search: Range<usize>) -> usize {
    let loudest = peak(&response[0][search.clone()]).max(peak(&response[1][search.clone()]));
    let onsets = response.iter().filter_map(|ear| {
        let noise = (energy(&ear[..search.start]) / search.start as f32).sqrt();
        let threshold = (ONSET_SHARE * loudest).max(ONSET_NOISE_DEVIATIONS * noise);
        search.clone().find(|&frame| ear[frame].abs() >= threshold)
    });
    onsets.min().unwrap_or(search.end)
}

fn envelope_db(response: &[Vec<f32>; 2], start: usize, rate: f32) -> Vec<f32> {
    let edge = |step: usize| start + (step as f32 * ENVELOPE_STEP_SECONDS * rate) as usize;
    let of_step = |step| response.iter().map(|ear| energy(&ear[edge(step)..edge(step + 1)])).sum();
    let energies: Vec<f32> = (0..ENVELOPE_STEPS).map(of_step).collect();
    let loudest_db = power_to_db(peak(&energies));
    energies.into_iter().map(|energy| power_to_db(energy) - loudest_db).collect()
}

fn gate(rate: f32) -> Vec<f32> {
    let length = (LEAD_SECONDS * rate) as usize + (OPEN_SECONDS * rate) as usize;
    let weight = |tap: usize| {
        let opening = tap as f32 / rate / (LEAD_SECONDS / 2.0);
        let closing = (length - tap) as f32 / rate / FADE_SECONDS;
        smooth_step(opening.min(closing).into()) as f32
    };
    (0..length).map(weight).collect()
}
