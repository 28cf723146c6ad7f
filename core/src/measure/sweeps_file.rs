//! The files that a phone plays while a recorder takes the microphones.

use std::path::Path;

use super::headphones::SEATINGS;
use super::script::{HEADPHONES, LOUDSPEAKER, Script};
use super::{POSE_COUNT, voice};
use crate::Result;
use crate::files::write_wav;

const RATE: u32 = 48_000;
/// The voice is as loud as a phone usually speaks. The sweeps are about as loud as the voice, so
/// whoever sets the volume by the voice gets no shock.
const VOICE_PEAK_DB: f32 = -3.0;
const SWEEP_DB: f32 = -14.0;
/// The phone's volume may be anywhere, so the voice begins far down and comes up by these steps.
const QUIET_VOICE_PEAK_DB: f32 = -35.0;
const RISING_VOICE_PEAKS_DB: [f32; 3] = [-27.0, -19.0, -11.0];
const TURNING_DOWN_SECONDS: f32 = 1.5;
/// For starting the recorder and sitting down.
const SETTLING_SECONDS: f32 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SweepsFile {
    Ears,
    /// One pose of a take, to do it again. It counts from 0.
    Pose(usize),
    Headphones,
}

impl SweepsFile {
    /// Whether one of these files has this length.
    pub fn any_has(frames: u64) -> bool {
        // All poses take equally long.
        let kinds = [Self::Ears, Self::Pose(0), Self::Headphones];
        kinds.into_iter().any(|kind| kind.script().frames as u64 == frames)
    }

    /// Writes a stereo WAV file. For the ears only its left channel sounds, since many phones have
    /// two loudspeakers, and the second would act as a reflection.
    pub fn write(self, path: &Path) -> Result<()> {
        write_wav(path, RATE, &self.channels())
    }

    fn channels(self) -> [Vec<f32>; 2] {
        let script = self.script();
        let [mut left, mut right] = [0, 1].map(|_| vec![0.0; script.frames]);
        script.write(0, &mut [&mut left, &mut right]);
        [left, right]
    }

    fn script(self) -> Script {
        let outputs = if self == Self::Headphones { HEADPHONES } else { LOUDSPEAKER };
        let mut script = Script::new(RATE, outputs, QUIET_VOICE_PEAK_DB);
        set_the_volume(&mut script);
        script.say(voice::RECORD);
        script.wait(SETTLING_SECONDS);
        match self {
            Self::Ears => (0..POSE_COUNT).for_each(|pose| take_pose(&mut script, pose)),
            Self::Pose(pose) => take_pose(&mut script, pose),
            Self::Headphones => {
                for seating in 0..=SEATINGS {
                    if seating == SEATINGS {
                        script.say(voice::LAST);
                    }
                    script.cue(voice::RESEAT);
                    script.sweep_headphones(SWEEP_DB);
                }
            }
        }
        script.say(voice::RECORDED);
        script
    }
}

fn set_the_volume(script: &mut Script) {
    script.say(voice::QUIET);
    for peak_db in RISING_VOICE_PEAKS_DB {
        script.wait(TURNING_DOWN_SECONDS);
        script.voice_peak_db = peak_db;
        script.say(voice::LOUDER);
    }
    script.voice_peak_db = VOICE_PEAK_DB;
    // Twice, so that there is something to set it by once the listener knows what to do.
    for _ in 0..2 {
        script.wait(TURNING_DOWN_SECONDS);
        script.say(voice::VOLUME);
    }
    script.wait(TURNING_DOWN_SECONDS);
}

fn take_pose(script: &mut Script, pose: usize) {
    script.cue(voice::POSES[pose]);
    script.sweep_pose(SWEEP_DB);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dsp::{db_to_gain, peak};
    use crate::measure::Recording;

    #[test]
    fn each_file_begins_quietly_and_rises_by_no_more_than_8_db_at_once() {
        for kind in [SweepsFile::Pose(3), SweepsFile::Headphones] {
            let [left, _] = kind.channels();
            let (beginning, rest) = left.split_at(5 * RATE as usize);
            let mut loudest = peak(beginning);
            assert!(loudest < db_to_gain(-34.0));
            for second in rest.chunks(RATE as usize) {
                assert!(peak(second) < loudest * db_to_gain(8.1));
                loudest = loudest.max(peak(second));
            }
            assert!(loudest > db_to_gain(-4.0));
        }
    }

    #[test]
    fn the_file_for_one_pose_holds_one_sweep_and_is_as_long_as_any_other_pose_s() {
        let [left, right] = SweepsFile::Pose(14).channels();
        assert!(peak(&right) == 0.0 && SweepsFile::any_has(left.len() as u64));
        assert_eq!(Recording { rate: RATE, ears: [left.clone(), left] }.captures().len(), 1);
    }
}
