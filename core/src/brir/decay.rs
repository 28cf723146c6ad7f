//! How fast a measured room dies away, and the same room dying away sooner.

use super::direct::{LONGEST_SECONDS, onset};
use super::{DECAY_SHARES, EarResponses, MeasuredRoom};
use crate::dsp::{Biquad, db_to_gain, db_to_power, energy, power_to_db};

/// The octaves at 500 Hz and 1 kHz, for which a room's decay time is usually given.
const BAND_HZ: [f64; 2] = [354.0, 1414.0];
const BLOCK_SECONDS: f32 = 0.01;
/// The decay is followed this far down, or until it is this near to the recording's noise.
const RANGE_DB: f32 = 35.0;
const ABOVE_NOISE_DB: f32 = 8.0;
/// A shortened response ends where less than this is left of its energy.
const END_DB: f32 = -90.0;

/// A room's reverberation, from its loudest block for as long as it is clear of the noise.
struct Decay {
    levels_db: Vec<f32>,
    /// Responses cannot show a decay that is many times their length.
    least_db_per_second: f32,
}

impl Decay {
    fn of(room: &MeasuredRoom) -> Self {
        let all = room.reverberation_db();
        let loudest = (0..all.len()).max_by(|&a, &b| all[a].total_cmp(&all[b])).unwrap_or(0);
        let noise_db = all.get(all.len() * 9 / 10).copied().unwrap_or(0.0);
        let clear = all[loudest..].iter().take_while(|&&db| db > noise_db + ABOVE_NOISE_DB).count();
        let levels_db = all.into_iter().skip(loudest).take(clear.max(2)).collect();
        Self { levels_db, least_db_per_second: 15.0 / room.seconds() }
    }

    /// How fast it falls under a fade. As with ISO 3382's T30, the start of the range is left out.
    fn db_per_second(&self, fade_db_per_second: f32) -> f32 {
        let least = self.least_db_per_second + fade_db_per_second;
        if self.levels_db.len() < 2 {
            return least;
        }
        let fade =
            |(block, db): (usize, f32)| db - fade_db_per_second * BLOCK_SECONDS * block as f32;
        let faded: Vec<f32> = self.levels_db.iter().copied().enumerate().map(fade).collect();
        let end = faded.iter().take_while(|&&db| db > faded[0] - RANGE_DB).count().max(2);
        (-slope(&faded[end / 7..end]) / BLOCK_SECONDS).max(least)
    }

    /// In dB a second. A real room falls fastest at first, and a fade leaves more of the range to
    /// that part, so the fade is corrected a few times by what it does.
    fn fade_for(&self, share: f32) -> f32 {
        let wanted = self.db_per_second(0.0) / share;
        (0..4).fold(0.0, |fade: f32, _| (fade + wanted - self.db_per_second(fade)).max(0.0))
    }
}

impl MeasuredRoom {
    /// The time in which the reverberation falls by 60 dB, round 700 Hz.
    pub fn decay_seconds(&self) -> f32 {
        60.0 / Decay::of(self).db_per_second(0.0)
    }

    /// The level of each block after the direct sound, over all loudspeakers.
    fn reverberation_db(&self) -> Vec<f32> {
        let rate = self.sample_rate as f32;
        let block = (BLOCK_SECONDS * rate) as usize;
        let mut powers = vec![0.0; self.length() / block];
        for ears in &self.orientations[0].responses {
            let start = after_direct_sound(ears, rate);
            powers.truncate((self.length() - start) / block);
            for ear in ears {
                let mut band = ear[start..].to_vec();
                for _ in 0..2 {
                    Biquad::high_pass(BAND_HZ[0], 0.7, rate.into()).filter(&mut band);
                    Biquad::low_pass(BAND_HZ[1], 0.7, rate.into()).filter(&mut band);
                }
                powers.iter_mut().zip(band.chunks(block)).for_each(|(sum, it)| *sum += energy(it));
            }
        }
        powers.into_iter().map(power_to_db).collect()
    }

    /// With a `share` of its decay time, within [`DECAY_SHARES`]. The direct sound stays as it is,
    /// and the responses end where they have died away.
    pub fn shortened(&self, share: f32) -> Self {
        let mut room = self.clone();
        if share >= *DECAY_SHARES.end() {
            return room;
        }
        let rate = self.sample_rate as f32;
        let db_per_tap = -Decay::of(self).fade_for(share.max(*DECAY_SHARES.start())) / rate;

        let mut length = 0;
        for ears in room.0.orientations.iter_mut().flat_map(|turn| &mut turn.responses) {
            let start = after_direct_sound(ears, rate);
            for ear in ears {
                for (late, tap) in ear[start..].iter_mut().enumerate() {
                    // The floor keeps the taps from turning denormal.
                    *tap *= db_to_gain((db_per_tap * late as f32).max(2.0 * END_DB));
                }
                length = length.max(start).max(audible_length(ear));
            }
        }
        for ears in room.0.orientations.iter_mut().flat_map(|turn| &mut turn.responses) {
            ears.iter_mut().for_each(|ear| ear.truncate(length));
        }
        room
    }
}

fn after_direct_sound(ears: &EarResponses, rate: f32) -> usize {
    (onset(ears) + (LONGEST_SECONDS * rate) as usize).min(ears[0].len())
}

fn audible_length(response: &[f32]) -> usize {
    let negligible = db_to_power(END_DB) * energy(response);
    let mut remaining = 0.0;
    let last = response.iter().rposition(|tap| {
        remaining += tap * tap;
        remaining > negligible
    });
    last.map_or(0, |last| last + 1)
}

/// Of the least-squares line, from one value to the next.
fn slope(values: &[f32]) -> f32 {
    let middle = (values.len() - 1) as f32 / 2.0;
    let offsets = || (0..values.len()).map(|index| index as f32 - middle);
    let spread: f32 = offsets().map(|offset| offset * offset).sum();
    offsets().zip(values).map(|(offset, value)| offset * value).sum::<f32>() / spread
}
