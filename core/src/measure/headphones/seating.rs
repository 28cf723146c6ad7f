//! One seating of the headphones, from its impulse responses or from a recording of its sweeps.

use std::ops::Range;
use std::path::Path;

use super::SeatingCause;
use super::levels::{self, Levels};
use crate::dsp::{energy, peak};
use crate::files::AudioReader;
use crate::measure::Recording;
use crate::measure::finder::{Arrival, QUIET_SECONDS};
use crate::measure::recording::{check_format, find_in_file};
use crate::measure::sweep::{Sweep, smooth_step};
use crate::{Error, Result, refuse};

/// The right side's sweep starts this long after the left's, give or take a player's stalls.
const SIDE_SECONDS: f32 = 1.5;
const SIDE_SLACK_SECONDS: f32 = 0.3;

/// A response is kept for this long before its peak and after it. The bass needs that long.
const BEFORE_SECONDS: f32 = 0.05;
const AFTER_SECONDS: f32 = 0.15;
const FADE_SECONDS: f32 = 0.04;

/// In each octave from 100 Hz to 12.8 kHz.
pub const LEAST_SEATING_SNR_DB: f32 = 20.0;
const NOISE_OCTAVES_HZ: [f32; 7] = [100.0, 200.0, 400.0, 800.0, 1600.0, 3200.0, 6400.0];
/// Even open headphones are far more than this much louder in their own ear than in the other.
const LEAST_SEPARATION_DB: f32 = 10.0;
const SEPARATION_HZ: Range<f32> = 500.0..8000.0;
/// No working side lies this far below the other.
const SILENT_DB: f32 = 20.0;
/// The top of what is corrected, and the least that it has against the middle. A dull headset has
/// -23 dB.
const TOP_HZ: Range<f32> = 14_000.0..16_000.0;
const LEAST_TOP_DB: f32 = -35.0;

const LONGEST_FILE_SECONDS: u32 = 30;
/// Headphones deliver most of their energy within this time of their peak.
const COMPACT_SECONDS: f32 = 0.01;

/// What headphones play for one seating, at full scale: a sweep on the left, then one on the right.
/// Only one side at a time shows whether they are on the right way round.
pub fn seating_sweeps(rate: u32) -> [Vec<f32>; 2] {
    let sweep = Sweep::HEADPHONES.samples(rate.into());
    let side_frames = (SIDE_SECONDS * rate as f32) as usize;
    [0, 1].map(|side| {
        let mut samples = vec![0.0; 2 * side_frames];
        samples[side * side_frames..][..sweep.len()].copy_from_slice(&sweep);
        samples
    })
}

/// What each side of the headphones gives the microphone in its ear.
#[derive(Clone, Debug, PartialEq)]
pub struct Seating {
    pub rate: u32,
    /// The left and the right ear's, from up to 50 ms before its peak to 150 ms after.
    pub responses: [Vec<f32>; 2],
    /// Their levels, with the middle frequencies of each at 0 dB.
    pub(super) ears: [Levels; 2],
    /// How much louder the left ear was there.
    pub(super) balance_db: f32,
    /// In the worst octave of the worse ear. Infinite for responses that were given as such.
    pub snr_db: f32,
}

impl Seating {
    /// From the left and the right ear's impulse response, with any delay and level.
    pub fn from_responses(rate: u32, ears: [&[f32]; 2]) -> Result<Self, SeatingCause> {
        if let Some(ear) = (0..2).find(|&ear| peak(ears[ear]) < 1e-9) {
            return Err(SeatingCause::Silent { ear });
        }
        let ears = ears.map(|taps| unwrapped(taps, rate));
        Self::new(rate, ears.map(|taps| cut_round(&taps, loudest_tap(&taps), rate)))
    }

    /// From a file with those responses in two of its `channels`, which count from 0.
    pub fn read_responses(path: &Path, channels: [usize; 2]) -> Result<Self> {
        let reader = AudioReader::open(path)?;
        let rate = reader.rate;
        check_format(rate, reader.channels, channels).map_err(|error| error.in_file(path))?;
        let all = reader.read_all_finite(LONGEST_FILE_SECONDS)?;
        let ears = channels.map(|channel| &all[channel][..]);
        let seating =
            Self::from_responses(rate, ears).map_err(|cause| Error::new(cause).in_file(path))?;
        if !ears.iter().all(|taps| is_compact(&unwrapped(taps, rate), rate)) {
            refuse!(
                "{}: it is no impulse response of headphones, which would have most of its energy \
                 within {:.0} ms of its peak",
                path.display(),
                1e3 * COMPACT_SECONDS
            );
        }
        Ok(seating)
    }

    /// From a recording of [`seating_sweeps`].
    pub fn hear(recording: &Recording) -> Result<Self, SeatingCause> {
        let sides = recording.find(Sweep::HEADPHONES, Side::new);
        seatings(sides).into_iter().next().unwrap_or(Err(SeatingCause::NoSweep))
    }

    /// Every seating of a file in which [`seating_sweeps`] were recorded several times.
    pub fn read_all(path: &Path, channels: [usize; 2]) -> Result<Vec<Self>> {
        let (_, sides) = find_in_file(path, channels, Sweep::HEADPHONES, Side::new)?;
        let seatings = seatings(sides);
        if seatings.is_empty() {
            return Err(Error::new(SeatingCause::NoSweep).in_file(path));
        }
        let numbered = seatings.into_iter().enumerate().map(|(index, seating)| {
            seating.map_err(|cause| Error::from(cause.at(index)).in_file(path))
        });
        numbered.collect()
    }

    fn new(rate: u32, responses: [Vec<f32>; 2]) -> Result<Self, SeatingCause> {
        let ears = responses.each_ref().map(|taps| levels::of_response(taps, rate));
        let balance_db = levels::middle_db(&ears[0]) - levels::middle_db(&ears[1]);
        if balance_db.abs() > SILENT_DB {
            return Err(SeatingCause::Silent { ear: usize::from(balance_db > 0.0) });
        }
        let ears = ears.map(levels::centred);
        if ears.iter().all(|ear| levels::band_db(ear, TOP_HZ) < LEAST_TOP_DB) {
            return Err(SeatingCause::LowBitRate);
        }
        Ok(Self { rate, responses, ears, balance_db, snr_db: f32::INFINITY })
    }

    fn from_sides(sides: &[Side]) -> Result<Self, SeatingCause> {
        if sides.iter().any(|side| side.is_clipped) {
            return Err(SeatingCause::Clipping);
        }
        let snr_db = sides.iter().map(|side| side.snr_db).fold(f32::MAX, f32::min);
        let is_clear = snr_db >= LEAST_SEATING_SNR_DB;
        if is_clear && sides.iter().all(|side| side.separation_db < LEAST_SEPARATION_DB) {
            return Err(SeatingCause::NotOnTheEars);
        }
        match sides {
            [left, right] if left.ear != right.ear && !is_clear => {
                Err(SeatingCause::Noise { snr_db })
            }
            [left @ Side { ear: 0, .. }, right @ Side { ear: 1, .. }] => {
                let seating =
                    Self::new(left.rate, [left.response.clone(), right.response.clone()])?;
                Ok(Self { snr_db, ..seating })
            }
            [Side { ear: 1, .. }, Side { ear: 0, .. }] => Err(SeatingCause::Swapped),
            // Noise can hide one of the sweeps, and is then the thing to mend.
            _ if sides.iter().all(|side| side.snr_db < LEAST_SEATING_SNR_DB) => {
                Err(SeatingCause::Noise { snr_db })
            }
            _ => Err(SeatingCause::Silent { ear: 1 - sides[0].ear }),
        }
    }
}

/// The sweep of one side of the headphones, in the ear that heard it better.
struct Side {
    seconds: f32,
    rate: u32,
    response: Vec<f32>,
    ear: usize,
    /// How much better.
    separation_db: f32,
    snr_db: f32,
    /// Otherwise it is no sweep, but a word or the rustle of a cushion.
    is_sweep: bool,
    is_clipped: bool,
}

impl Side {
    fn new(arrival: &Arrival) -> Self {
        let frames = |seconds: f32| (seconds * arrival.rate as f32) as usize;
        let cut_at = |ear: usize, seconds: f32| {
            cut_round(&arrival.response[ear], frames(seconds), arrival.rate)
        };
        let levels_at = |ear, seconds| levels::of_response(&cut_at(ear, seconds), arrival.rate);
        let [left_db, right_db] =
            [0, 1].map(|ear| levels::band_db(&levels_at(ear, QUIET_SECONDS), SEPARATION_HZ));
        let ear = usize::from(right_db > left_db);
        let levels = levels_at(ear, QUIET_SECONDS);
        // Before the response lies the headphones' distortion, and after it only noise.
        let noise = levels_at(ear, QUIET_SECONDS + AFTER_SECONDS + BEFORE_SECONDS);
        let snrs_db = NOISE_OCTAVES_HZ.map(|hz| {
            levels::band_db(&levels, hz..2.0 * hz) - levels::band_db(&noise, hz..2.0 * hz)
        });
        Self {
            seconds: arrival.seconds,
            ear,
            rate: arrival.rate,
            response: cut_at(ear, QUIET_SECONDS),
            separation_db: (left_db - right_db).abs(),
            snr_db: snrs_db.into_iter().fold(f32::MAX, f32::min),
            is_sweep: is_compact(&arrival.response[ear][..frames(AFTER_SECONDS)], arrival.rate),
            is_clipped: arrival.is_clipped(),
        }
    }
}

/// Pairs the sweeps by the time between them.
fn seatings(mut sides: Vec<Side>) -> Vec<Result<Seating, SeatingCause>> {
    sides.retain(|side| side.is_sweep);
    let belong_together = |first: &Side, second: &Side| {
        (second.seconds - first.seconds - SIDE_SECONDS).abs() < SIDE_SLACK_SECONDS
    };
    let runs = sides.chunk_by(belong_together);
    runs.flat_map(|run| run.chunks(2)).map(Seating::from_sides).collect()
}

fn loudest_tap(taps: &[f32]) -> usize {
    let largest = peak(taps);
    taps.iter().position(|tap| tap.abs() == largest).unwrap_or(0)
}

fn is_compact(taps: &[f32], rate: u32) -> bool {
    let (centre, reach) = (loudest_tap(taps), (COMPACT_SECONDS * rate as f32) as usize);
    let near = &taps[centre.saturating_sub(reach)..taps.len().min(centre + reach)];
    energy(near) > 0.6 * energy(taps)
}

/// Programs that put a response's peak on the first sample leave what comes before it at the file's
/// end. Such a response is turned round, so that it is in one piece.
fn unwrapped(taps: &[f32], rate: u32) -> Vec<f32> {
    const LOUD_SHARE: f32 = 0.01;
    const RISE: f32 = 4.0;
    let mut taps = taps.to_vec();
    let (quarter, edge) = (taps.len() / 4, (rate as usize / 1000).min(taps.len() / 8));
    let seam = taps.len() - quarter;
    let loud = (LOUD_SHARE * peak(&taps)).max(RISE * peak(&taps[seam - edge..seam]));
    if peak(&taps[..edge]) > loud && peak(&taps[taps.len() - edge..]) > loud {
        taps.rotate_right(quarter);
    }
    taps
}

/// The part that is kept of a response that peaks at the tap `centre`.
fn cut_round(taps: &[f32], centre: usize, rate: u32) -> Vec<f32> {
    let frames = |seconds: f32| (seconds * rate as f32) as usize;
    let first = centre.saturating_sub(frames(BEFORE_SECONDS));
    let faded = (first..taps.len().min(centre + frames(AFTER_SECONDS))).map(|tap| {
        let seconds = (tap as f32 - centre as f32) / rate as f32;
        let to_edge = (BEFORE_SECONDS + seconds).min(AFTER_SECONDS - seconds);
        taps[tap] * smooth_step((to_edge / FADE_SECONDS).into()) as f32
    });
    faded.collect()
}
