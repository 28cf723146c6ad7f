//! Blocks whose truth is known, and the figures that are taken from them.

use earprint_core::dsp::{Random, seeded};
use earprint_core::geometry::{Direction, Hemisphere};
use earprint_core::localize::{Estimate, Soundstage};
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use crate::evaluate::mean;

/// A source that is further than this many degrees of lateral angle from the truth is a phantom.
const PHANTOM_DEGREES: f32 = 20.0;

/// One source, and what the localizer made of a second of it.
pub struct ScoredSecond {
    pub truth: Direction,
    pub estimate: Estimate,
}

impl ScoredSecond {
    pub fn all(truth: Direction, estimates: Vec<Estimate>) -> Vec<Self> {
        estimates.into_iter().map(|estimate| Self { truth, estimate }).collect()
    }

    /// The whole direction of the strongest source, if it is shown with one.
    pub fn shown(&self) -> Option<Direction> {
        self.estimate.sources.first()?.direction
    }

    /// Where nothing is shown, as in a pause, the localizer's best guess counts.
    pub fn answer(&self) -> Direction {
        self.shown().or(self.estimate.most_likely).unwrap_or(Direction::FRONT)
    }

    pub fn error(&self) -> f32 {
        self.answer().angle_to(self.truth)
    }

    pub fn lateral_error(&self) -> f32 {
        let strongest = self.estimate.sources.first();
        let lateral = strongest.map_or(self.answer().lateral(), |source| source.lateral);
        (lateral - self.truth.lateral()).abs()
    }

    pub fn phantoms(&self) -> usize {
        Block::new(&self.estimate, &[self.truth]).phantoms()
    }
}

/// The lateral angles of any number of sources in one second, and those that were shown.
pub struct Block {
    pub truths: Vec<f32>,
    pub shown: Vec<f32>,
}

impl Block {
    fn new(estimate: &Estimate, truths: &[Direction]) -> Self {
        Self {
            truths: truths.iter().map(|truth| truth.lateral()).collect(),
            shown: estimate.sources.iter().map(|source| source.lateral).collect(),
        }
    }

    /// The `truths` are asked for at the middle of each block.
    pub fn all(estimates: &[Estimate], truths: impl Fn(f32) -> Vec<Direction>) -> Vec<Self> {
        let middles = (1..).map(|halves| halves as f32 / 2.0);
        estimates
            .iter()
            .zip(middles)
            .map(|(estimate, now)| Self::new(estimate, &truths(now)))
            .collect()
    }

    fn miss(&self, truth: f32) -> f32 {
        self.shown.iter().map(|shown| (shown - truth).abs()).fold(f32::MAX, f32::min)
    }

    /// `None` unless the source is found: within 10°, or beyond 60° to the side within 20°, since
    /// there the cues hardly change with the angle.
    pub fn error(&self, source: usize) -> Option<f32> {
        let truth = self.truths[source];
        let tolerance = if truth.abs() > 60.0 { 20.0 } else { 10.0 };
        Some(self.miss(truth)).filter(|&miss| miss <= tolerance)
    }

    pub fn errors(&self) -> impl Iterator<Item = Option<f32>> {
        (0..self.truths.len()).map(|source| self.error(source))
    }

    /// Every source is found, and nothing else.
    pub fn is_exact(&self) -> bool {
        self.shown.len() == self.truths.len() && self.errors().all(|error| error.is_some())
    }

    /// Each source accounts for one of those shown, unless all are far off.
    pub fn phantoms(&self) -> usize {
        let near = self.truths.iter().filter(|&&truth| self.miss(truth) <= PHANTOM_DEGREES);
        self.shown.len().saturating_sub(near.count())
    }
}

/// Whether all are at least 30° apart in lateral angle.
pub fn are_apart(directions: &[Direction]) -> bool {
    let gap = |a: usize, b: usize| (directions[a].lateral() - directions[b].lateral()).abs();
    (0..directions.len()).all(|a| (0..a).all(|b| gap(a, b) > 29.9))
}

/// Plays `scenes`, each with its number and its own random numbers.
pub fn play<T: Send>(scenes: usize, scene: impl Fn(usize, &mut Random) -> Vec<T> + Sync) -> Vec<T> {
    // Training counts its seeds up from zero, so that tests must draw theirs elsewhere.
    let random = |index: usize| seeded((1 << 32) + index as u64);
    (0..scenes).into_par_iter().flat_map_iter(|index| scene(index, &mut random(index))).collect()
}

pub fn percent<T>(all: impl IntoIterator<Item = T>, counts: impl Fn(T) -> bool) -> f32 {
    100.0 * mean(all.into_iter().map(|one| f32::from(counts(one))))
}

/// Among the directions that are clearly in front or behind.
pub fn reversed_pct(blocks: &[ScoredSecond]) -> f32 {
    let clear = blocks.iter().filter(|block| Hemisphere::clearly(block.truth).is_some());
    percent(clear, |block| block.answer().vector().x * block.truth.vector().x < 0.0)
}

/// The paper's range of elevation.
pub fn is_in_zone(direction: &Direction) -> bool {
    (-30.5..60.5).contains(&direction.elevation())
}

pub fn measured_in_zone(stage: &Soundstage, random: &mut Random) -> Direction {
    let zone: Vec<_> = stage.directions.iter().copied().filter(is_in_zone).collect();
    *zone.choose(random).expect("heads are measured near the horizon")
}
