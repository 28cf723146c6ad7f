use std::sync::atomic::{AtomicU64, Ordering};

use super::ambisonics::Decoders;
use super::ear_delay::Interpolator;
use crate::dsp::energy;
use crate::geometry::{Direction, Triangulation};
use crate::hrtf::{HrtfSet, MinimumPhasePair};

/// The share of its energy that the average filter may lose by being cut short: -35 dB.
const NEGLIGIBLE: f32 = 3e-4;

/// An HRTF as filters for one sample rate. It never changes, so renderers can share it.
pub struct FilterBank {
    pub(super) filters: Filters,
    pub(super) decoders: Decoders,
    /// Differs between any two banks, even if one takes the other's place in memory.
    pub(super) id: u64,
}

impl FilterBank {
    pub fn new(hrtf: &HrtfSet, rate: f32) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let pairs: Vec<_> = hrtf.minimum_phase(rate).collect();
        let length = needed_length(&pairs);
        let taps = pairs.iter().flat_map(|MinimumPhasePair { ears, .. }| {
            (0..length).map(|tap| [ears[0][tap], ears[1][tap]])
        });
        let (taps, delays_seconds) =
            (taps.collect(), pairs.iter().map(|pair| pair.delay_seconds).collect());
        let filters = Filters { mesh: hrtf.mesh().clone(), length, taps, delays_seconds };
        Self {
            decoders: Decoders::new(&filters, &Interpolator::new(rate), rate),
            filters,
            id: COUNT.fetch_add(1, Ordering::Relaxed),
        }
    }

    /// The taps of each filter.
    pub fn length(&self) -> usize {
        self.filters.length
    }
}

/// Smooth HRTFs, such as the synthesised ones, die away sooner than measured ones.
fn needed_length(pairs: &[MinimumPhasePair]) -> usize {
    let (filters, full) = (pairs.iter().flat_map(|pair| &pair.ears), pairs[0].ears[0].len());
    let totals: Vec<_> = filters.clone().map(|filter| energy(filter)).collect();
    let lost = |length: usize| {
        filters
            .clone()
            .zip(&totals)
            .map(|(filter, total)| energy(&filter[length..]) / total)
            .sum::<f32>()
    };
    let shorter = (full / 2..full).rev().filter(|length| length % 16 == 0);
    shorter
        .take_while(|&length| lost(length) <= NEGLIGIBLE * totals.len() as f32)
        .last()
        .unwrap_or(full)
}

/// A minimum-phase pair for each direction of a mesh, and the delay between its ears.
pub struct Filters {
    mesh: Triangulation,
    pub length: usize,
    taps: Box<[[f32; 2]]>,
    delays_seconds: Vec<f32>,
}

impl Filters {
    /// Writes the pair for any direction, times `gain`, and returns its delay in seconds.
    #[inline(always)]
    pub fn interpolate(
        &self,
        direction: Direction,
        gain: f32,
        hint: &mut usize,
        taps: &mut [[f32; 2]],
    ) -> f32 {
        let corners = self.mesh.locate(direction, hint);
        let [a, b, c] = corners
            .map(|(corner, _)| self.taps[corner * self.length..][..self.length].as_flattened());
        let weights = corners.map(|(_, weight)| weight * gain);
        for (((tap, a), b), c) in taps.as_flattened_mut().iter_mut().zip(a).zip(b).zip(c) {
            *tap = weights[0] * a + weights[1] * b + weights[2] * c;
        }
        corners.iter().map(|&(corner, weight)| weight * self.delays_seconds[corner]).sum()
    }
}
