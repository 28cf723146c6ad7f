//! What a measurement plays: cues, time to move, and sweeps.

use super::headphones::seating_sweeps;
use super::loudspeaker::LISTENING_SECONDS;
use super::sweep::Sweep;
use super::voice::{self, Phrase};
use crate::dsp::db_to_gain;

/// From the start of a cue until "Hold still", and until the sweep. The longest cue leaves two
/// seconds to finish moving, and the room has a second to fall silent.
const HOLD_AT_SECONDS: f32 = 8.5;
const SWEEP_AT_SECONDS: f32 = 11.0;
/// Left after a short sweep, for the room's echo and for the delay of a wireless loudspeaker.
const AFTER_SWEEP_SECONDS: f32 = 1.0;

/// The outputs that feed one loudspeaker, and headphones. A second loudspeaker would spoil a take.
pub const LOUDSPEAKER: &[usize] = &[0];
pub const HEADPHONES: &[usize] = &[0, 1];

/// Sounds for any outputs, one after the other.
pub struct Script {
    pub rate: u32,
    /// Its length so far.
    pub frames: usize,
    pub voice_peak_db: f32,
    voice_outputs: &'static [usize],
    sounds: Vec<Sound>,
}

struct Sound {
    output: usize,
    start: usize,
    samples: Vec<f32>,
}

impl Script {
    pub fn new(rate: u32, voice_outputs: &'static [usize], voice_peak_db: f32) -> Self {
        Self { rate, frames: 0, voice_peak_db, voice_outputs, sounds: Vec::new() }
    }

    pub fn say(&mut self, phrase: Phrase) {
        let samples = phrase.samples(self.rate, 1.0);
        let parts = self.voice_outputs.iter().map(|&output| (output, samples.clone()));
        self.play(parts, self.voice_peak_db);
    }

    pub fn wait(&mut self, seconds: f32) {
        self.wait_until(self.frames, seconds);
    }

    fn wait_until(&mut self, start: usize, seconds_later: f32) {
        self.frames = self.frames.max(start + (seconds_later * self.rate as f32) as usize);
    }

    /// Asks the listener to move, and leaves time for it. All cues take equally long.
    pub fn cue(&mut self, phrase: Phrase) {
        let start = self.frames;
        self.say(phrase);
        self.wait_until(start, HOLD_AT_SECONDS);
        self.say(voice::HOLD_STILL);
        self.wait_until(start, SWEEP_AT_SECONDS);
    }

    pub fn sweep_pose(&mut self, peak_db: f32) {
        self.play([(LOUDSPEAKER[0], Sweep::POSE.samples(self.rate.into()))], peak_db);
        self.wait(AFTER_SWEEP_SECONDS);
    }

    pub fn sweep_headphones(&mut self, peak_db: f32) {
        self.play(HEADPHONES.iter().copied().zip(seating_sweeps(self.rate)), peak_db);
        self.wait(AFTER_SWEEP_SECONDS);
    }

    pub fn sweep_loudspeaker(&mut self, output: usize, peak_db: f32) {
        self.play([(output, Sweep::LOUDSPEAKER.samples(self.rate.into()))], peak_db);
        self.wait(LISTENING_SECONDS);
    }

    /// Plays samples of full scale on each of some outputs at once.
    pub fn play(&mut self, parts: impl IntoIterator<Item = (usize, Vec<f32>)>, peak_db: f32) {
        let (start, gain) = (self.frames, db_to_gain(peak_db));
        for (output, mut samples) in parts {
            samples.iter_mut().for_each(|sample| *sample *= gain);
            self.frames = self.frames.max(start + samples.len());
            self.sounds.push(Sound { output, start, samples });
        }
    }

    /// Overwrites all the `channels` with what sounds from the frame `first` on. It does not
    /// allocate, so the audio thread can call it.
    pub fn write(&self, first: usize, channels: &mut [&mut [f32]]) {
        for channel in channels.iter_mut() {
            channel.fill(0.0);
        }
        for Sound { output, start, samples } in &self.sounds {
            let Some(channel) = channels.get_mut(*output) else { continue };
            let from = first.max(*start);
            let until = (first + channel.len()).min(start + samples.len());
            if from < until {
                channel[from - first..until - first]
                    .copy_from_slice(&samples[from - start..until - start]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_cue_leaves_two_seconds_to_move_and_one_of_silence() {
        let seconds = |phrase: Phrase| phrase.samples(16_000, 1.0).len() as f32 / 16_000.0;
        for phrase in voice::POSES.into_iter().chain([voice::LEVELS, voice::CHECK]) {
            assert!(seconds(phrase) + 2.0 <= HOLD_AT_SECONDS, "{}", seconds(phrase));
        }
        assert!(HOLD_AT_SECONDS + seconds(voice::HOLD_STILL) + 1.0 <= SWEEP_AT_SECONDS);
    }
}
