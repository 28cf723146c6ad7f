//! What the recording of each kind of step holds, and what is wrong with it.

use super::{Step, Subject, Trouble};
use crate::geometry::Direction;
use crate::measure::capture::{Capture, LEAST_SNR_DB};
use crate::measure::headphones::{LEAST_SEATING_SNR_DB, Seating};
use crate::measure::loudspeaker::{LEAST_DECAY_DB, LoudspeakerCapture};
use crate::measure::{Cause, POSES, Recording, checks};

/// An ITD beyond this tells which ear faces the loudspeaker.
const CLEAR_ITD_SECONDS: f32 = 300e-6;
/// The ITD of an ear that faces the loudspeaker, and how far any direction's may be from its share
/// of that before the step is asked for again.
const SIDE_ITD_SECONDS: f32 = 650e-6;
const MOST_ITD_ERROR_SECONDS: f32 = 450e-6;
/// A room's loudspeaker that stands this far to one side reaches that ear first by at least so
/// much. A signal that a monitor controller sends to both sides does not.
const ASIDE: f32 = 0.4;
const ASIDE_ITD_SECONDS: f32 = 60e-6;

/// A level check wants the sweep this far above what it needs. A loudspeaker's must leave enough
/// for the ear in the head's shadow, and a room's for its decay.
const SPARE_SNR_DB: f32 = 24.0;
const SPARE_ROOM_SNR_DB: f32 = 36.0;
const SPARE_SEATING_SNR_DB: f32 = 12.0;

/// A sweep with nothing wrong.
pub enum Heard {
    Pose(Capture),
    Loudspeaker(LoudspeakerCapture),
    Seating(Seating),
}

impl Heard {
    pub fn new(step: Step, recording: &Recording, sweep_db: f32) -> Result<Self, Trouble> {
        match step {
            Step::Levels => Ok(Self::Pose(with_one_ear_ahead(recording)?)),
            Step::Check | Step::Pose(_) => {
                let pose = step.pose().unwrap_or(&POSES[0]);
                let capture = short_sweep(recording)?;
                if !is_near(pose.direction(), capture.itd_seconds) {
                    return Err(Cause::WrongPose { resembles: None }.into());
                }
                Ok(Self::Pose(capture))
            }
            Step::Loudspeaker { speaker, .. } => {
                let capture = LoudspeakerCapture::new(recording, sweep_db)?;
                if capture.snr_db < LEAST_DECAY_DB {
                    return Err(Trouble::FaintDecay { snr_db: capture.snr_db });
                }
                let direction = speaker.direction().unwrap_or(Direction::FRONT);
                let itd_seconds = capture.itd_seconds;
                if !is_near(direction, itd_seconds) || !is_on_its_side(direction, itd_seconds) {
                    return Err(Trouble::Elsewhere);
                }
                Ok(Self::Loudspeaker(capture))
            }
            Step::HeadphoneLevels | Step::Seating(_) => {
                Ok(Self::Seating(Seating::hear(recording)?))
            }
        }
    }

    /// How far the sweep was above the noise.
    pub fn snr_db(&self) -> f32 {
        match self {
            Self::Pose(capture) => capture.snr_db,
            Self::Loudspeaker(capture) => capture.snr_db,
            Self::Seating(seating) => seating.snr_db,
        }
    }

    /// Whether a level check can end with it.
    pub fn has_level_to_spare(&self, subject: Subject) -> bool {
        let wanted_db = match subject {
            Subject::Check | Subject::Ears => LEAST_SNR_DB + SPARE_SNR_DB,
            Subject::Loudspeakers(_) => LEAST_SNR_DB + SPARE_ROOM_SNR_DB,
            Subject::Headphones { .. } => LEAST_SEATING_SNR_DB + SPARE_SEATING_SNR_DB,
        };
        self.snr_db() >= wanted_db
    }
}

fn short_sweep(recording: &Recording) -> Result<Capture, Cause> {
    let capture = recording.captures().into_iter().next().ok_or(Cause::NoSweep)?;
    capture.problem().map_or(Ok(capture), Err)
}

/// Which ear is ahead is not known yet, since the microphones may be exchanged.
fn with_one_ear_ahead(recording: &Recording) -> Result<Capture, Cause> {
    let capture = short_sweep(recording)?;
    if checks::is_one_signal(&capture) {
        Err(Cause::OneMicrophone)
    } else if capture.itd_seconds.abs() < CLEAR_ITD_SECONDS {
        Err(Cause::WrongPose { resembles: None })
    } else {
        Ok(capture)
    }
}

fn is_near(direction: Direction, itd_seconds: f32) -> bool {
    (itd_seconds - SIDE_ITD_SECONDS * direction.vector().y).abs() <= MOST_ITD_ERROR_SECONDS
}

fn is_on_its_side(direction: Direction, itd_seconds: f32) -> bool {
    let leftwards = direction.vector().y;
    leftwards.abs() < ASIDE || itd_seconds * leftwards.signum() > ASIDE_ITD_SECONDS
}
