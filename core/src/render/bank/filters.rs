//! An HRTF's filters for point sources.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::dsp::energy;
use crate::geometry::{Direction, Triangulation};
use crate::hrtf::{HrtfSet, MinimumPhasePair};
use crate::render::TimeGrid;
use crate::render::lines::TAPS;

/// The share of its energy that the average filter may lose by being cut short: -35 dB.
const NEGLIGIBLE: f32 = 3e-4;

/// Differs between any two sets of filters, even if one takes the other's place in memory. The
/// default belongs to none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FiltersId(u64);

impl FiltersId {
    fn next() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// A minimum-phase pair for each direction of a mesh, and the delay between its ears.
pub struct Filters {
    pub id: FiltersId,
    mesh: Triangulation,
    pub length: usize,
    /// How long they may grow when more is folded into them.
    pub longest: usize,
    taps: Box<[[f32; 2]]>,
    /// For each direction of the mesh.
    pub delays_seconds: Vec<f32>,
}

impl Filters {
    pub fn new(hrtf: &HrtfSet, rate: f32) -> Self {
        let pairs: Vec<_> = hrtf.minimum_phase(rate).collect();
        let longest = longest_that_fits(&pairs, rate);
        let length = needed_length(&pairs).min(longest);
        let taps = pairs.iter().flat_map(|MinimumPhasePair { ears, .. }| {
            (0..length).map(|tap| [ears[0][tap], ears[1][tap]])
        });
        Self {
            id: FiltersId::next(),
            mesh: hrtf.mesh().clone(),
            length,
            longest,
            taps: taps.collect(),
            delays_seconds: pairs.iter().map(|pair| pair.delay_seconds).collect(),
        }
    }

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

/// The taps that stay within a voice's reach after the longest delay. At 48 kHz only a head with an
/// ITD over 1 ms loses any, and no person has one.
fn longest_that_fits(pairs: &[MinimumPhasePair], rate: f32) -> usize {
    let longest_seconds = pairs.iter().map(|pair| pair.delay_seconds.abs()).fold(0.0, f32::max);
    let delay = (longest_seconds * rate) as usize + TAPS - 1;
    (TimeGrid::new(rate).reach() + 1 - delay) / 16 * 16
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
