//! The 14-channel WAV file of HeSuVi, which PipeWire and other convolvers read too.

use std::path::Path;

use super::HrtfSet;
use crate::Result;
use crate::geometry::Direction;

/// Each loudspeaker's azimuth, and the channels of its left and right ear. The second seven
/// channels mirror the first, so they have each loudspeaker's right ear first.
pub const SPEAKERS: [(f32, [usize; 2]); 7] = [
    (30.0, [0, 1]),
    (-30.0, [8, 7]),
    (0.0, [6, 13]),
    (135.0, [4, 5]),
    (-135.0, [12, 11]),
    (90.0, [2, 3]),
    (-90.0, [10, 9]),
];

pub fn directions() -> [Direction; 7] {
    SPEAKERS.map(|(azimuth, _)| Direction::new(azimuth, 0.0))
}

/// Writes the responses of a 7.1 bed's loudspeakers, whole or not at all.
pub fn export(path: &Path, hrtf: &HrtfSet, rate: u32) -> Result<()> {
    super::set::check_rate(rate)?;
    let responses = hrtf.responses_at(&directions(), rate as f32);
    write(path, rate, |speaker, ear| responses.response(speaker, ear))
}

/// `response` gives the taps for one of [`SPEAKERS`] and an ear.
pub fn write<'a>(
    path: &Path,
    rate: u32,
    response: impl Fn(usize, usize) -> &'a [f32],
) -> Result<()> {
    let mut channels: [&[f32]; 14] = Default::default();
    for (speaker, (_, [left, right])) in SPEAKERS.into_iter().enumerate() {
        channels[left] = response(speaker, 0);
        channels[right] = response(speaker, 1);
    }
    crate::files::write_wav(path, rate, &channels)
}
