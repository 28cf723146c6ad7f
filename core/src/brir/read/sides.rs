//! Whether responses sound from the side on which their file says that they stand. Files get this
//! wrong in a few known ways, and each of those can be tried against the sound.

use crate::brir::direct::Split;
use crate::brir::{EarResponses, Orientation};
use crate::dsp::{energy, power_to_db};
use crate::geometry::{Direction, HeadPose};

/// A loudspeaker this far to the side gives any head about this ITD and ILD, or more.
const CLEAR_DEGREES: f32 = 30.0;
const CLEAR_ITD_SECONDS: f32 = 250e-6;
const CLEAR_ILD_DB: f32 = 5.0;
/// Another reading must lessen the mismatch by this much to be taken in place of the file's own.
pub const CLEAR_GAIN: f32 = 0.2;
/// Real direct sounds, rightly read, leave a mismatch of under 0.1. A room whose direct sound was cut
/// off begins with reflections, and no reading of those comes near to that but by chance.
const MOST_MISMATCH: f32 = 0.3;

/// From 1 for a direct sound that is clearly from the left, to -1 for one from the right.
pub fn leftness(ears: &EarResponses, rate: u32) -> f32 {
    let Split { itd_seconds, direct: [left, right], .. } = Split::of(ears, rate);
    let ild_db = power_to_db(energy(&left)) - power_to_db(energy(&right));
    let by_time = (itd_seconds / CLEAR_ITD_SECONDS).clamp(-1.0, 1.0);
    let by_level = (ild_db / CLEAR_ILD_DB).clamp(-1.0, 1.0);
    (by_time + by_level) / 2.0
}

/// From 0 if a sound of this `leftness` can come from `direction`, to 2 if it is on the other side.
pub fn mismatch(leftness: f32, direction: Direction) -> f32 {
    (leftness - (direction.lateral() / CLEAR_DEGREES).clamp(-1.0, 1.0)).abs()
}

/// Which of a file's angles run clockwise, against SOFA's rule.
#[derive(Clone, Copy, Default, PartialEq)]
struct Clockwise {
    speakers: bool,
    turns: bool,
}

/// Mends angles that run clockwise, or ears that are exchanged, and returns a note if it did.
/// Those two faults sound alike, so it takes the file's word on which ear comes first.
pub fn settle(
    speakers: &mut [Direction],
    orientations: &mut [Orientation],
    rate: u32,
    names_right_ear_first: bool,
) -> Option<String> {
    let clockwise = find_clockwise(speakers, orientations, rate);
    let is_all_reversed = clockwise.speakers && (clockwise.turns || orientations.len() == 1);
    if is_all_reversed && names_right_ear_first {
        let pairs = orientations.iter_mut().flat_map(|orientation| &mut orientation.responses);
        pairs.for_each(|ears| ears.reverse());
        return Some("Its first receiver is the right ear, so the ears were exchanged.".into());
    }
    if clockwise.speakers {
        speakers.iter_mut().for_each(|speaker| *speaker = speaker.mirrored());
    }
    if clockwise.turns {
        orientations.iter_mut().for_each(|orientation| orientation.yaw = 0.0 - orientation.yaw);
    }
    let angles = match (clockwise.speakers, clockwise.turns) {
        (false, false) => return None,
        (true, false) => "azimuths",
        (false, true) => "turns of the head",
        (true, true) => "azimuths and turns of the head",
    };
    Some(format!("By their sound, its {angles} run clockwise, so they were mirrored."))
}

fn find_clockwise(speakers: &[Direction], orientations: &[Orientation], rate: u32) -> Clockwise {
    let mut heard = Vec::new();
    for orientation in orientations {
        for (&speaker, ears) in speakers.iter().zip(&orientation.responses) {
            heard.push((speaker, orientation.yaw, leftness(ears, rate)));
        }
    }
    let mean_mismatch = |clockwise: Clockwise| {
        let each = heard.iter().map(|&(speaker, yaw, leftness)| {
            let speaker = if clockwise.speakers { speaker.mirrored() } else { speaker };
            let yaw = if clockwise.turns { -yaw } else { yaw };
            mismatch(leftness, HeadPose::new(yaw, 0.0, 0.0).to_head(speaker))
        });
        each.sum::<f32>() / heard.len() as f32
    };
    let mut best = Clockwise::default();
    for (speakers, turns) in [(true, false), (false, true), (true, true)] {
        let other = Clockwise { speakers, turns };
        if mean_mismatch(other) < MOST_MISMATCH.min(mean_mismatch(best) - CLEAR_GAIN) {
            best = other;
        }
    }
    best
}
