//! A file does not say which of its loudspeakers is a subwoofer. Left among the others, one would be
//! given the channels near to it, and would spoil the model of the head.

use std::f32::consts::TAU;

use crate::brir::{EarResponses, Orientation};
use crate::dsp::energy;
use crate::geometry::Direction;

/// A subwoofer's power centres near 100 Hz, and that of the dullest other loudspeaker above 1 kHz.
const HIGHEST_CENTRE_HZ: f32 = 400.0;

/// Returns a note if there were any. A room that has nothing else keeps them.
pub fn leave_out(
    speakers: &mut Vec<Direction>,
    orientations: &mut [Orientation],
    rate: u32,
) -> Option<String> {
    let is_subwoofer =
        |&index: &usize| centre_hz(&orientations[0].responses[index], rate) < HIGHEST_CENTRE_HZ;
    let subwoofers = Vec::from_iter((0..speakers.len()).filter(is_subwoofer));
    if subwoofers.is_empty() || subwoofers.len() == speakers.len() {
        return None;
    }
    for &index in subwoofers.iter().rev() {
        speakers.remove(index);
        for orientation in orientations.iter_mut() {
            orientation.responses.remove(index);
        }
    }
    Some("Its subwoofers are left out, and the LFE goes straight to both ears.".into())
}

/// The RMS of the frequencies, weighted by their power. A sound's slope grows with its frequency.
fn centre_hz(ears: &EarResponses, rate: u32) -> f32 {
    let slopes = ears.iter().flat_map(|ear| ear.array_windows().map(|[before, now]| now - before));
    let slope_energy: f32 = slopes.map(|slope| slope * slope).sum();
    (slope_energy / (energy(&ears[0]) + energy(&ears[1]))).sqrt() * rate as f32 / TAU
}
