//! The 14-channel WAV file of HeSuVi, which PipeWire and other convolvers read too.

use std::path::Path;

use super::HrtfSet;
use crate::Result;
use crate::geometry::Direction;

/// The azimuth of each channel's loudspeaker, and its ear. The right half mirrors the left half,
/// so it lists each loudspeaker's right ear first.
#[rustfmt::skip]
const CHANNELS: [(f32, usize); 14] = [
    (30.0, 0), (30.0, 1), (90.0, 0), (90.0, 1), (135.0, 0), (135.0, 1), (0.0, 0),
    (-30.0, 1), (-30.0, 0), (-90.0, 1), (-90.0, 0), (-135.0, 1), (-135.0, 0), (0.0, 1),
];

/// Writes the responses of a 7.1 bed's loudspeakers, whole or not at all.
pub fn export(path: &Path, hrtf: &HrtfSet, rate: u32) -> Result<()> {
    super::set::check_rate(rate)?;
    let directions = CHANNELS.map(|(azimuth, _)| Direction::new(azimuth, 0.0));
    let responses = hrtf.responses_at(&directions, rate as f32);
    let channels: Vec<_> = CHANNELS
        .iter()
        .enumerate()
        .map(|(index, &(_, ear))| responses.response(index, ear))
        .collect();
    crate::files::write_wav(path, rate, &channels)
}
