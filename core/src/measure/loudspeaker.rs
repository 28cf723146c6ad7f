//! One loudspeaker of a room as the two microphones caught it: its whole response, from the bass
//! up and to the end of the decay.

use std::ops::RangeInclusive;

use super::finder::is_clipped;
use super::sweep::{Deconvolver, Sweep, smooth_step};
use super::{Cause, Recording};
use crate::brir::{MeasuredRoom, Orientation, direct};
use crate::dsp::{Fourier, db_to_gain, energy, median, peak, power_to_db};
use crate::render::Speaker;

/// The sweep comes back within this time, through the host, the loudspeaker and the air.
const MOST_DELAY_SECONDS: f32 = 0.6;
/// A response lasts this long at most.
const LONGEST_SECONDS: f32 = 3.0;
/// The microphones are recorded for this long after the sweep.
pub const LISTENING_SECONDS: f32 = MOST_DELAY_SECONDS + LONGEST_SECONDS;
/// A room's responses begin this long before its nearest loudspeaker's direct sound.
const LEAD_SECONDS: f32 = 1e-3;

/// The decay is followed in octave bands. The first and the last also hold all beyond them.
const LOWEST_BAND_HZ: f32 = 62.5;
const BANDS: usize = 9;
/// From 250 Hz to 8 kHz, which any loudspeaker plays.
const JUDGED_BANDS: RangeInclusive<usize> = 2..=7;
/// The level is taken over windows of this length. The last so many hold only noise.
const WINDOW_SECONDS: f32 = 0.05;
const NOISE_WINDOWS: usize = 10;
/// A band's decay has met the noise once it is within this of it.
const MET_DB: f32 = 3.0;
/// A band that hardly shows above the noise fades as if it had fallen by this much.
const LEAST_FALL_DB: f32 = 15.0;
/// A response ends where every band has fallen by this much.
const WHOLE_FALL_DB: f32 = 66.0;

/// Less than this is no sweep, and more than that between the ears is no head's shadow.
const PRESENT_DB: f32 = 8.0;
const DEAD_DB: f32 = 30.0;
pub const LEAST_DECAY_DB: f32 = 30.0;

#[derive(Clone, Debug)]
pub struct LoudspeakerCapture {
    /// From the start of the recording, for a sweep of full scale.
    ears: [Vec<f32>; 2],
    rate: u32,
    onset: usize,
    /// Positive when the left ear leads.
    pub itd_seconds: f32,
    /// How far the decay falls before it meets the loudest noise, in the worst band.
    pub snr_db: f32,
}

impl LoudspeakerCapture {
    /// The `recording` begins just before a sweep that peaks at `sweep_db`.
    pub fn new(recording: &Recording, sweep_db: f32) -> Result<Self, Cause> {
        let rate = recording.rate;
        let frames = |seconds: f32| (seconds * rate as f32) as usize;
        let deconvolver = Deconvolver::new(Sweep::LOUDSPEAKER, rate);
        let gain = db_to_gain(-sweep_db);
        let raw = recording.ears.each_ref().map(|ear| {
            let response = deconvolver.response(ear, 0);
            Vec::from_iter(response[..frames(LISTENING_SECONDS)].iter().map(|tap| gain * tap))
        });
        let early = raw.each_ref().map(|ear| ear[..frames(MOST_DELAY_SECONDS)].to_vec());
        let onset = direct::onset(&early);
        let start = onset.saturating_sub(frames(LEAD_SECONDS));
        let window = frames(WINDOW_SECONDS);

        let mut ears = [0, 1].map(|_| vec![0.0; start + frames(LONGEST_SECONDS)]);
        let mut decays = Vec::new();
        for band in octave_bands(&raw, rate) {
            let decay = Decay::of(band.each_ref().map(|ear| &ear[start..ears[0].len()]), window);
            for (sum, band) in ears.iter_mut().zip(&band) {
                for (frame, (sum, tap)) in sum.iter_mut().zip(band).enumerate() {
                    *sum += tap * decay.gain(frame.saturating_sub(start));
                }
            }
            decays.push(decay);
        }
        let length = start + decays.iter().map(|decay| decay.frames).max().unwrap_or(0);
        for ear in &mut ears {
            ear.truncate(length);
            ear.iter_mut().rev().zip(0..window / 2).for_each(|(tap, left)| {
                *tap *= smooth_step(2.0 * left as f64 / window as f64) as f32;
            });
        }

        let judged = &decays[JUDGED_BANDS];
        let levels_db = raw.each_ref().map(|ear| power_to_db(energy(&ear[start..][..window])));
        if median(judged.iter().map(|decay| decay.fall_db)) < PRESENT_DB {
            return Err(Cause::NoSweep);
        }
        if let Some(ear) = (0..2).find(|&ear| levels_db[ear] < levels_db[1 - ear] - DEAD_DB) {
            return Err(Cause::DeadMicrophone { ear });
        }
        if recording.ears.iter().any(|ear| is_clipped(ear)) {
            return Err(Cause::Clipping);
        }
        Ok(Self {
            itd_seconds: direct::Split::of(&early, rate).itd_seconds,
            snr_db: judged.iter().map(|decay| decay.snr_db).fold(f32::MAX, f32::min),
            ears,
            rate,
            onset,
        })
    }
}

/// The `ears` in each band. The bands add up to them exactly.
fn octave_bands(ears: &[Vec<f32>; 2], rate: u32) -> impl Iterator<Item = [Vec<f32>; 2]> {
    // The spare length keeps the filters' ringing before the onset from wrapping round to the end.
    let fourier = Fourier::new((ears[0].len() + rate as usize / 2).next_power_of_two());
    let spectra = ears.each_ref().map(|ear| fourier.forward(ear));
    let bin_hz = rate as f32 / fourier.size() as f32;
    let octave = |bin: usize| (bin as f32 * bin_hz / LOWEST_BAND_HZ).log2();
    let places: Vec<_> =
        (0..fourier.bins()).map(|bin| octave(bin).clamp(0.0, (BANDS - 1) as f32)).collect();
    (0..BANDS).map(move |band| {
        let weight = |place: &f32| smooth_step((1.0 - (place - band as f32).abs()).into()) as f32;
        spectra.each_ref().map(|spectrum| {
            let weighted = spectrum.iter().zip(&places).map(|(value, place)| value * weight(place));
            fourier.inverse(weighted.collect())
        })
    })
}

/// One band's way down to the noise. From there on the noise itself is faded at the same pace, so
/// that the room neither stops short nor hisses on after every sound.
struct Decay {
    /// From the start to the steady noise, and to the loudest noise, such as a cough.
    fall_db: f32,
    snr_db: f32,
    meets_noise_at: usize,
    db_per_frame: f32,
    /// Until it has fallen by [`WHOLE_FALL_DB`].
    frames: usize,
}

impl Decay {
    fn of([left, right]: [&[f32]; 2], window: usize) -> Self {
        let windows = left.chunks_exact(window).zip(right.chunks_exact(window));
        let levels_db: Vec<_> =
            windows.map(|(left, right)| power_to_db(energy(left) + energy(right))).collect();
        let first_db = levels_db[0];
        let noise_db = median(levels_db.iter().rev().take(NOISE_WINDOWS).copied());
        let lowest_db = (noise_db + MET_DB).max(first_db - WHOLE_FALL_DB);
        let met = 1 + levels_db[1..].iter().take_while(|&&db| db > lowest_db).count();

        // The first window holds the direct sound too, which would make the decay look steeper.
        let from = usize::from(met > 1);
        let fallen_db = (levels_db[from] - lowest_db).max(LEAST_FALL_DB);
        let db_per_frame = fallen_db / ((met - from) * window) as f32;
        let meets_noise_at = met * window;
        let db_to_go = WHOLE_FALL_DB - (first_db - lowest_db);
        Self {
            fall_db: first_db - noise_db,
            snr_db: first_db - levels_db[met..].iter().copied().fold(noise_db, f32::max),
            meets_noise_at,
            db_per_frame,
            frames: meets_noise_at + window + (db_to_go / db_per_frame) as usize,
        }
    }

    fn gain(&self, frame: usize) -> f32 {
        db_to_gain(-self.db_per_frame * frame.saturating_sub(self.meets_noise_at) as f32)
    }
}

/// A room as the guide measured it.
#[derive(Clone, Debug, PartialEq)]
pub struct MeasuredLoudspeakers {
    pub room: MeasuredRoom,
    /// In the room's order.
    pub reports: Vec<LoudspeakerReport>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LoudspeakerReport {
    pub name: &'static str,
    /// Against the earliest loudspeaker, and the loudest.
    pub delay_seconds: f32,
    pub level_db: f32,
    /// So much of the decay was measured. The rest goes on at the same pace.
    pub snr_db: f32,
    /// The level every [`Self::STEP_SECONDS`], against its highest.
    pub decay_db: Vec<f32>,
}

impl LoudspeakerReport {
    pub const STEP_SECONDS: f32 = 0.01;
}

impl MeasuredLoudspeakers {
    /// Takes away the delay that all share, and keeps their differences in delay and level, which
    /// place a sound between two of them.
    pub(super) fn new(captures: &[(Speaker, &LoudspeakerCapture)]) -> Self {
        let all = || captures.iter().map(|&(_, capture)| capture);
        let rate = captures[0].1.rate;
        let earliest = all().map(|capture| capture.onset).min().unwrap_or(0);
        let start = earliest.saturating_sub((LEAD_SECONDS * rate as f32) as usize);
        let highest = all().flat_map(|one| &one.ears).map(|ear| peak(ear)).fold(0.0, f32::max);
        let trimmed = |ear: &Vec<f32>| ear[start..].iter().map(|tap| 0.5 * tap / highest).collect();
        let responses: Vec<[Vec<f32>; 2]> =
            all().map(|capture| capture.ears.each_ref().map(trimmed)).collect();

        let level_db = |[left, right]: &[Vec<f32>; 2]| power_to_db(energy(left) + energy(right));
        let loudest_db = responses.iter().map(level_db).fold(f32::MIN, f32::max);
        let reports =
            captures.iter().zip(&responses).map(|((speaker, capture), ears)| LoudspeakerReport {
                name: speaker.name,
                delay_seconds: (capture.onset - earliest) as f32 / rate as f32,
                level_db: level_db(ears) - loudest_db,
                snr_db: capture.snr_db,
                decay_db: envelope_db(ears, rate),
            });
        let reports = reports.collect();
        let speakers = captures.iter().filter_map(|(speaker, _)| speaker.direction()).collect();
        let room = MeasuredRoom::new(rate, speakers, vec![Orientation { yaw: 0.0, responses }])
            .expect("the guide measures only rooms within the limits");
        Self { room, reports }
    }
}

fn envelope_db([left, right]: &[Vec<f32>; 2], rate: u32) -> Vec<f32> {
    let step = (LoudspeakerReport::STEP_SECONDS * rate as f32) as usize;
    let steps = left.chunks(step).zip(right.chunks(step));
    let energies: Vec<_> = steps.map(|(left, right)| energy(left) + energy(right)).collect();
    let highest = peak(&energies);
    energies.iter().map(|energy| power_to_db(energy / highest)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn through_a_wire(rate: u32, gain: f32) -> Result<LoudspeakerCapture, Cause> {
        let mut heard = vec![0.0; rate as usize / 10];
        heard.extend(Sweep::LOUDSPEAKER.samples(rate.into()).iter().map(|sample| gain * sample));
        heard.extend(vec![0.0; (LISTENING_SECONDS * rate as f32) as usize]);
        LoudspeakerCapture::new(&Recording { rate, ears: [heard.clone(), heard] }, 0.0)
    }

    /// At this rate, two sweeps only just fit into a power of two.
    #[test]
    fn a_loudspeaker_is_measured_at_64_khz() {
        let capture = through_a_wire(64_000, 0.5).unwrap();
        assert!(capture.onset.abs_diff(6400) < 16, "{}", capture.onset);
    }

    #[test]
    fn an_output_that_feeds_nothing_gives_no_sweep() {
        assert_eq!(through_a_wire(44_100, 0.0).unwrap_err(), Cause::NoSweep);
    }
}
