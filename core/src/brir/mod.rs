//! Measured rooms: what real loudspeakers gave a pair of ears, as binaural room impulse responses.

mod decay;
pub mod direct;
pub mod export;
mod own_ears;
mod packing;
mod read;
mod stored;
#[cfg(test)]
pub(crate) mod tests;
mod treatment;

use std::fmt;
use std::ops::Deref;

pub use self::read::EXTENSIONS;
pub use self::stored::StoredRoom;
pub use self::treatment::{DECAY_SHARES, RoomHead, RoomTreatment};
use crate::dsp::peak;
use crate::geometry::{Direction, wrap_degrees};
use crate::hrtf::check_rate;
use crate::{Result, refuse};

/// As many as a track has channels.
pub const MAX_SPEAKERS: usize = 64;
/// A whole turn of the head, in steps of 30°.
pub const MAX_ORIENTATIONS: usize = 12;
pub const MAX_SECONDS: f32 = 10.0;
/// In all of a room's responses. A whole turn among 12 loudspeakers, of 3 s at 96 kHz, has 83 million.
pub const MAX_SAMPLES: usize = 100_000_000;
/// Beyond these peaks, a response's energy does not fit the numbers that are used to play it.
const PEAKS: std::ops::RangeInclusive<f32> = 1e-12..=1e12;

/// The left ear's response and the right's.
pub type EarResponses = [Vec<f32>; 2];

/// A room that can be played. Its fields are those of [`RoomResponses`], and can only be read.
#[derive(Clone, Debug, PartialEq)]
pub struct MeasuredRoom(RoomResponses);

/// A room's responses, at the rate and the level at which they were measured.
#[derive(Clone, Debug, PartialEq)]
pub struct RoomResponses {
    pub sample_rate: u32,
    /// Where the loudspeakers stand, for a listener who faces ahead. There is at least one.
    pub speakers: Vec<Direction>,
    /// There is at least one, and the first is the nearest to facing ahead.
    pub orientations: Vec<Orientation>,
    /// The file's authors and licence, which go into an export.
    pub credit: String,
    /// Sentences for the user, on what was assumed or left out when the file was read.
    pub notes: Vec<String>,
}

/// What the ears got with the head turned one way.
#[derive(Clone, Debug, PartialEq)]
pub struct Orientation {
    /// Degrees to the left.
    pub yaw: f32,
    /// For each loudspeaker. All in a room have one length, and no pair is silent.
    pub responses: Vec<EarResponses>,
}

impl Deref for MeasuredRoom {
    type Target = RoomResponses;

    fn deref(&self) -> &RoomResponses {
        &self.0
    }
}

impl MeasuredRoom {
    /// Pads the responses to one length, and sorts the orientations by how far they are turned.
    pub fn new(
        sample_rate: u32,
        speakers: Vec<Direction>,
        mut orientations: Vec<Orientation>,
    ) -> Result<Self> {
        let pairs = orientations.iter().flat_map(|orientation| &orientation.responses);
        let length = pairs.flatten().map(Vec::len).max().unwrap_or(0);
        check_size(sample_rate, speakers.len(), orientations.len(), length)?;
        check_directions(&speakers)?;
        for orientation in &mut orientations {
            orientation.check(speakers.len())?;
            orientation.yaw = wrap_degrees(orientation.yaw);
            for response in orientation.responses.as_flattened_mut() {
                response.resize(length, 0.0);
            }
        }
        orientations.sort_by(|a, b| a.yaw.abs().total_cmp(&b.yaw.abs()));
        let (credit, notes) = Default::default();
        Ok(Self(RoomResponses { sample_rate, speakers, orientations, credit, notes }))
    }

    pub fn described(self, credit: String, notes: Vec<String>) -> Self {
        Self(RoomResponses { credit, notes, ..self.0 })
    }

    /// The taps of each response.
    pub fn length(&self) -> usize {
        self.orientations[0].responses[0][0].len()
    }

    pub fn seconds(&self) -> f32 {
        self.length() as f32 / self.sample_rate as f32
    }
}

impl fmt::Display for MeasuredRoom {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.speakers.len() {
            1 => write!(f, "1 loudspeaker")?,
            count => write!(f, "{count} loudspeakers")?,
        }
        if self.orientations.len() > 1 {
            write!(f, " at {} turns of the head", self.orientations.len())?;
        }
        write!(f, ", {:.2} s at {} Hz.", self.seconds(), self.sample_rate)
    }
}

impl Orientation {
    fn check(&self, speakers: usize) -> Result<()> {
        let Self { yaw, responses } = self;
        if !yaw.is_finite() {
            refuse!("a turn of the head is not a finite number");
        }
        if responses.len() != speakers {
            refuse!("it has {speakers} loudspeakers, but responses to {}", responses.len());
        }
        for ([left, right], number) in responses.iter().zip(1..) {
            if left.iter().chain(right).any(|tap| !tap.is_finite()) {
                refuse!("loudspeaker {number} has samples that are not finite numbers");
            }
            let peak = peak(left).max(peak(right));
            if !PEAKS.contains(&peak) {
                let fault = if peak < 1.0 { "silent" } else { "far too loud to be a response" };
                refuse!("loudspeaker {number} is {fault}");
            }
        }
        Ok(())
    }
}

/// The limits, which a reader can check before it reads any response.
fn check_size(rate: u32, speakers: usize, orientations: usize, length: usize) -> Result<()> {
    check_rate(rate)?;
    if !(1..=MAX_SPEAKERS).contains(&speakers) {
        refuse!("it has {speakers} loudspeakers, and a room has 1 to {MAX_SPEAKERS}");
    }
    if !(1..=MAX_ORIENTATIONS).contains(&orientations) {
        refuse!("it has {orientations} turns of the head, and a room has 1 to {MAX_ORIENTATIONS}");
    }
    let seconds = length as f32 / rate as f32;
    if seconds > MAX_SECONDS {
        refuse!("its responses last {seconds:.2} s, and the limit is {MAX_SECONDS} s");
    }
    let samples = 2 * speakers * orientations * length;
    if samples > MAX_SAMPLES {
        refuse!(
            "its {speakers} loudspeakers at {orientations} turns of the head come to {} million \
             samples, and the limit is {} million; shorten the responses or leave some out",
            samples.div_ceil(1_000_000),
            MAX_SAMPLES / 1_000_000
        );
    }
    Ok(())
}

fn check_directions(speakers: &[Direction]) -> Result<()> {
    if !speakers.iter().all(|speaker| (speaker.vector().norm() - 1.0).abs() < 1e-3) {
        refuse!("a loudspeaker has no direction");
    }
    Ok(())
}
