//! Every parameter's value at the track's last sound, which a test with direct lanes records.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use nice_plug::prelude::{AtomicF32, Param, ParamPtr};

use crate::parameters::Parameters;

/// Multi has far more, and offers no direct lanes.
const MOST_LANES: usize = 64;

pub struct HeardLanes {
    pub is_wanted: AtomicBool,
    /// Each is a share of its range, in the order of [`HeardLanes::lanes_of`].
    shares: [AtomicF32; MOST_LANES],
}

impl Default for HeardLanes {
    fn default() -> Self {
        Self { is_wanted: false.into(), shares: std::array::from_fn(|_| AtomicF32::new(0.0)) }
    }
}

impl HeardLanes {
    /// All that can shape the sound. The pointers hold for as long as the `parameters` stay in place.
    pub fn lanes_of(parameters: &Parameters) -> Vec<ParamPtr> {
        let lanes = parameters.list().into_iter().map(|(_, lane, _)| lane);
        lanes.filter(|&lane| !parameters.is_multi && lane != parameters.revision.as_ptr()).collect()
    }

    /// # Safety
    /// The `lanes` must still point at their parameters.
    pub unsafe fn keep(&self, lanes: &[ParamPtr]) {
        if self.is_wanted.load(Relaxed) {
            for (share, lane) in self.shares.iter().zip(lanes) {
                // SAFETY: the caller sees to that.
                share.store(unsafe { lane.modulated_normalized_value() }, Relaxed);
            }
        }
    }

    /// Those that were not at their defaults, each such as `Distance=2.00 m`.
    pub fn in_words(&self, parameters: &Parameters) -> Vec<String> {
        // SAFETY: the pointers are to the `parameters`, which are borrowed throughout.
        let changed = |(lane, share): (ParamPtr, &AtomicF32)| unsafe {
            let [heard, usual] = [share.load(Relaxed), lane.default_normalized_value()]
                .map(|share| lane.normalized_value_to_string(share, true));
            (heard != usual).then(|| format!("{}={heard}", lane.name()))
        };
        Self::lanes_of(parameters).into_iter().zip(&self.shares).filter_map(changed).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_lane_has_a_place() {
        assert!(HeardLanes::lanes_of(&Parameters::new(false)).len() <= MOST_LANES);
    }
}
