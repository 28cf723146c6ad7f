//! A real loudspeaker and room, as a microphone heard them with no head in the way.

use crate::dsp::peak;
use crate::geometry::Direction;
use crate::measure::sweep::smooth_step;

/// Times from the direct sound's peak, at which one part fades into the next.
const EDGES_SECONDS: [f32; 4] = [-1e-3, 0.6e-3, 4e-3, 0.2];
const FADE_SECONDS: f32 = 0.2e-3;

/// A microphone does not tell where a reflection came from. The first ones are taken to come from a
/// desk, which is the harder case: from the loudspeaker's own direction they would cancel in the fit.
pub struct RealRoom {
    parts: [Part; 3],
}

pub(super) struct Part {
    pub direction: Direction,
    /// For each ear.
    pub responses: [Vec<f32>; 2],
}

impl RealRoom {
    /// The direct sound and the first reflections are those of the first of two `responses`. Each
    /// ear gets the reverberation of one.
    pub fn new(responses: [&[f32]; 2], rate: f32) -> Self {
        let part = |index: usize, direction, sources: [usize; 2]| Part {
            direction,
            responses: sources.map(|source| cut(responses[source], index, rate)),
        };
        let parts = [
            part(0, Direction::FRONT, [0, 0]),
            part(1, Direction::new(0.0, -35.0), [0, 0]),
            part(2, Direction::new(0.0, 70.0), [0, 1]),
        ];
        Self { parts }
    }

    pub(super) fn parts(&self) -> &[Part] {
        &self.parts
    }
}

/// One part of a response. All parts start at the same time.
fn cut(response: &[f32], part: usize, rate: f32) -> Vec<f32> {
    let largest = peak(response);
    let centre = response.iter().position(|tap| tap.abs() == largest).unwrap_or(0);
    let [start, end] = [EDGES_SECONDS[part], EDGES_SECONDS[part + 1]];
    let first = centre.saturating_sub((-EDGES_SECONDS[0] * rate) as usize);
    let last = response.len().min(centre + ((end + FADE_SECONDS) * rate) as usize);
    let weighted = (first..last).map(|tap| {
        let seconds = (tap as f32 - centre as f32) / rate;
        let after = |edge: f32| smooth_step(((seconds - edge) / FADE_SECONDS).into()) as f32;
        response[tap] / largest * (after(start) - after(end))
    });
    weighted.collect()
}
