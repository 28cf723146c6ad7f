//! A first look at the microphones and the room, from one sweep while facing the loudspeaker.

use ndarray::{Axis, s};

use super::capture::{Capture, ENVELOPE_STEP_SECONDS};
use super::{Cause, MedianPlane, checks, echo, microphones};
use crate::hrtf::BIN_HZ;

/// How far the two ears' resonances may differ. Well-seated microphones can reach the first, with a
/// desk in the way, and most that lie behind an ear pass the second.
const DOUBTFUL_DB: f32 = 5.5;
const UNLIKE_DB: f32 = 7.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Preview {
    /// The left and the right ear's levels at steps of [`BIN_HZ`], with their mean at 0 dB. They
    /// hold the loudspeaker's response too, so it is their likeness that counts.
    pub ears_db: [Vec<f32>; 2],
    /// How the sound dies away, with its peak at 0 dB.
    pub echo_db: Vec<f32>,
    /// What would spoil a take.
    pub problem: Option<Cause>,
    /// What would make it better.
    pub advice: Vec<Cause>,
}

impl Preview {
    /// The time between two levels of the echo.
    pub const ECHO_STEP_MS: f32 = 1e3 * ENVELOPE_STEP_SECONDS;

    pub(super) fn new(capture: &Capture, rate: u32) -> Self {
        let captures = std::slice::from_ref(capture);
        let spectra = checks::spectra(captures, rate);
        let ears = spectra.db.index_axis(Axis(0), 0);
        let shown = ears.slice(s![.., ..=(1e3 * MedianPlane::TOP_KHZ / BIN_HZ) as usize]);
        let mean_db = shown.sum() / shown.len() as f32;
        let problem = capture.problem().or_else(|| microphones::unlike_its_twin(ears, UNLIKE_DB));
        let doubt = microphones::unlike_its_twin(ears, DOUBTFUL_DB).filter(|_| problem.is_none());
        let advice = [doubt, echo::reflection(&spectra), checks::noise(captures)];
        Self {
            ears_db: [0, 1].map(|ear| (&shown.row(ear) - mean_db).to_vec()),
            echo_db: capture.envelope_db.clone(),
            problem,
            advice: advice.into_iter().flatten().collect(),
        }
    }
}
