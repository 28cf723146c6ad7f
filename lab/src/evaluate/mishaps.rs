//! What befalls a take at home.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use earprint_core::dsp::{seeded, white_noise};
use earprint_core::files::write_wav;
use earprint_core::hrtf::Responses;
use earprint_core::measure::simulate::{Conditions, Home, RealRoom, StrayMicrophone};
use earprint_core::measure::{Cause, POSE_COUNT, POSES, RecordedSweeps, Recording};
use rand::RngExt;

/// That of both databases.
pub const RATE: u32 = 44_100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mishap {
    RealRoom,
    Desk { gain: f32 },
    BehindTheEar,
    FallsOut,
    Height { degrees: f32 },
    Movement,
    Distortion,
    Sneeze,
    AutomaticGain,
    Coded { format: &'static str, kilobits: u32 },
    DropOuts,
    Stall,
}

impl Mishap {
    pub fn name(self) -> String {
        match self {
            Self::RealRoom => "a real loudspeaker and room".into(),
            Self::Desk { gain } => format!("a desk's echo of gain {gain}"),
            Self::BehindTheEar => "a microphone behind the ear".into(),
            Self::FallsOut => "a microphone falls out".into(),
            Self::Height { degrees } if degrees < 0.0 => {
                format!("the loudspeaker {}° too low", -degrees)
            }
            Self::Height { degrees } => format!("the loudspeaker {degrees}° too high"),
            Self::Movement => "turning 5° during each sweep".into(),
            Self::Distortion => "an overdriven loudspeaker".into(),
            Self::Sneeze => "a sneeze".into(),
            Self::AutomaticGain => "automatic gain".into(),
            Self::Coded { format, kilobits } => {
                format!("{} at {kilobits} kb/s", format.to_uppercase())
            }
            Self::DropOuts => "four drop-outs of 20 ms".into(),
            Self::Stall => "a stall of 10 ms".into(),
        }
    }

    /// With the right microphone, for the take of this `seed`.
    pub fn is_named_by(self, cause: Cause, seed: u64) -> bool {
        match (self, cause) {
            (
                Self::BehindTheEar | Self::FallsOut,
                Cause::BadlySeated { ear } | Cause::FellOut { ear },
            ) => ear == unlucky_ear(seed),
            (Self::Height { degrees }, Cause::LoudspeakerHeight { is_low }) => {
                is_low == (degrees < 0.0)
            }
            (Self::RealRoom | Self::Desk { .. }, Cause::Reflection { .. })
            | (Self::Sneeze, Cause::Noise { .. })
            | (Self::Coded { .. }, Cause::LowBitRate)
            | (Self::DropOuts | Self::Stall, Cause::DropOut) => true,
            _ => false,
        }
    }

    /// The `seed` also decides which ear or pose it befalls.
    pub fn record(self, head: &Responses, rooms: &[RealRoom], seed: u64) -> Result<RecordedSweeps> {
        let mut random = seeded(seed);
        let ear = unlucky_ear(seed);
        let mut conditions = Conditions::default();
        match self {
            Self::Desk { gain } => {
                conditions.desk_metres = Some(random.random_range(0.35..0.55));
                conditions.desk_gain = gain;
            }
            Self::BehindTheEar => conditions.stray = Some(StrayMicrophone::behind(ear)),
            Self::FallsOut => {
                conditions.stray = Some(StrayMicrophone::fallen(ear, random.random_range(4..=12)));
            }
            Self::Height { degrees } => conditions.loudspeaker_degrees = degrees,
            Self::Movement => conditions.movement_degrees = 5.0,
            _ => {}
        }
        let mut home = Home::new(head, conditions, seed);
        if self == Self::RealRoom {
            home.move_to(&rooms[ear]);
        }
        let unlucky_pose = random.random_range(0..POSE_COUNT);
        let mut recording = home.record_altered(&POSES, |pose, played| {
            // Where the sweep passes from 1.2 to 10 kHz.
            let start = frames(random.random_range(0.23..0.43));
            match self {
                Self::Distortion => played.iter_mut().for_each(|at| *at = (2.0 * *at).tanh()),
                Self::DropOuts if pose % 4 == unlucky_pose % 4 => {
                    played[start..][..frames(0.02)].fill(0.0);
                }
                Self::Stall if pose == unlucky_pose => {
                    played.splice(start..start, vec![0.0; frames(0.01)]);
                }
                _ => {}
            }
        });
        match self {
            Self::Sneeze => add_sneeze(&mut recording, seed),
            Self::AutomaticGain => ride_the_gain(&mut recording),
            Self::Coded { format, kilobits } => return coded(&recording, format, kilobits),
            _ => {}
        }
        Ok(recording.sweeps())
    }
}

fn unlucky_ear(seed: u64) -> usize {
    seeded(!seed).random_range(0..2)
}

fn frames(seconds: f32) -> usize {
    (seconds * RATE as f32) as usize
}

/// A burst of noise as loud as the sweeps, at any moment.
fn add_sneeze(recording: &mut Recording, seed: u64) {
    let mut random = seeded(seed);
    let start = frames(random.random_range(1.0..11.0));
    for ear in &mut recording.ears {
        for (frame, noise) in white_noise(frames(0.3), &mut random).into_iter().enumerate() {
            ear[start + frame] += 0.15 * noise * (-(frame as f32) / frames(0.06) as f32).exp();
        }
    }
}

/// One gain for both ears, which falls within 5 ms and recovers within a second.
fn ride_the_gain(recording: &mut Recording) {
    const THRESHOLD: f32 = 0.1;
    let [left, right] = &mut recording.ears;
    let mut level = THRESHOLD;
    for (left, right) in left.iter_mut().zip(right) {
        let wanted = left.abs().max(right.abs()).max(THRESHOLD);
        level += (wanted - level) / frames(if wanted > level { 0.005 } else { 1.0 }) as f32;
        *left *= THRESHOLD / level;
        *right *= THRESHOLD / level;
    }
}

/// Through ffmpeg's encoder of this `format`.
fn coded(recording: &Recording, format: &str, kilobits: u32) -> Result<RecordedSweeps> {
    let folder = tempfile::tempdir()?;
    let [plain, coded] = ["wav", format].map(|ending| folder.path().join(format!("take.{ending}")));
    write_wav(&plain, recording.rate, &recording.ears)?;
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(["-nostdin", "-v", "error", "-i"]).arg(&plain);
    ffmpeg.args(["-b:a", &format!("{kilobits}k")]).arg(&coded);
    ensure!(ffmpeg.status().context("the mishaps need ffmpeg")?.success(), "ffmpeg failed");
    Ok(RecordedSweeps::read(&coded, [0, 1])?)
}
