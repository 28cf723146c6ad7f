//! What one frame says about the lateral angle.

use std::ops::RangeInclusive;

use super::units::ChosenUnits;
use super::{CLASSES, Chances};
use crate::localize::bands::{BANDS, fast_exp};
use crate::localize::model::{BandVotes, NEUTRAL_VOTE, STEPS_PER_NEPER};

/// Neighbouring bands overlap, so their votes count for this much each.
const TRUST: f32 = 0.35;
/// What is left beside a known source is little, and counts for more.
const TRUST_IN_THE_REST: f32 = 0.7;
/// A unit that belongs to a known source speaks against another by no more than this, in nepers.
const MOST_AGAINST: f32 = 1.0;
/// The logit of "nothing is heard from anywhere", which wins unless the bands agree.
const NOTHING: f32 = 4.0;
/// A room gives each partial of a held note a direction of its own, and keeps it coherent. So held
/// units count only if they favour one class by so many nepers each, and so many in all.
const HELD_NEPERS_EACH: f32 = 0.9;
const HELD_NEPERS_IN_ALL: f32 = 17.0;
/// A unit of another source costs the frame's own no more than this many nepers.
const MOST_MISFIT: f32 = 2.5;

/// For each class, a log-likelihood ratio in nepers.
type Ratios = [f32; CLASSES];

/// One band of one frame.
struct Unit {
    weight: f32,
    ratios: Ratios,
}

pub struct Ballot {
    units: Vec<Unit>,
    /// What each class gains from the frame, if the frame is its own.
    gains: Ratios,
    pub weight: f32,
    pub power: f32,
    pub chances: Chances,
}

impl Ballot {
    pub fn new(votes: &[BandVotes], chosen: &ChosenUnits) -> Self {
        let in_nepers = |vote: u8| (f32::from(vote) - f32::from(NEUTRAL_VOTE)) / STEPS_PER_NEPER;
        let unit = |band: usize, weight: f32| {
            let ratios = std::array::from_fn(|class| in_nepers(votes[class][band]));
            (weight > 0.0).then_some(Unit { weight, ratios })
        };
        let held = |band: usize| f32::from(chosen.is_held[band]);
        let held_units: Vec<_> = (0..BANDS).filter_map(|band| unit(band, held(band))).collect();
        let held_weight = f32::from(do_agree(&held_units));
        let weight = |band: usize| chosen.onsets.0[band].max(held_weight * held(band));
        let units: Vec<_> = (0..BANDS).filter_map(|band| unit(band, weight(band))).collect();
        Self {
            gains: weighted_sum(&units, |_| 0.0, -MOST_MISFIT),
            weight: units.iter().map(|unit| unit.weight).sum(),
            power: chosen.power,
            chances: softmax(plain_sum(&units), TRUST),
            units,
        }
    }

    /// The chances of a further source, from the units that fit it better than the `known` classes.
    #[inline(always)]
    pub fn chances_beside(&self, known: &[RangeInclusive<usize>]) -> Chances {
        if known.is_empty() || self.units.is_empty() {
            return self.chances;
        }
        let explained = |ratios: &Ratios| {
            let known_ratios = known.iter().flat_map(|classes| &ratios[classes.clone()]);
            known_ratios.copied().fold(0.0, f32::max)
        };
        softmax(weighted_sum(&self.units, explained, -MOST_AGAINST), TRUST_IN_THE_REST)
    }

    /// The nepers that the frame gains by coming from the best of these `classes`.
    pub fn gain(&self, classes: impl Iterator<Item = usize>) -> f32 {
        classes.map(|class| self.gains[class]).fold(0.0, f32::max)
    }
}

fn do_agree(held: &[Unit]) -> bool {
    let least = HELD_NEPERS_IN_ALL.max(HELD_NEPERS_EACH * held.len() as f32);
    plain_sum(held).into_iter().any(|nepers| nepers >= least)
}

fn plain_sum(units: &[Unit]) -> Ratios {
    weighted_sum(units, |_| 0.0, f32::MIN)
}

/// Each unit adds by how much its ratios pass what is already `explained`, or at least the `floor`.
#[inline(always)]
fn weighted_sum(units: &[Unit], explained: impl Fn(&Ratios) -> f32, floor: f32) -> Ratios {
    let mut sums = [0.0; CLASSES];
    for unit in units {
        let explained = explained(&unit.ratios);
        for (sum, ratio) in sums.iter_mut().zip(&unit.ratios) {
            *sum += unit.weight * (ratio - explained).max(floor);
        }
    }
    sums
}

#[inline(always)]
fn softmax(nepers: Ratios, trust: f32) -> Chances {
    let highest = nepers.iter().map(|nepers| trust * nepers).fold(NOTHING, f32::max);
    let mut odds = nepers;
    odds.iter_mut().for_each(|value| *value = fast_exp(trust * *value - highest));
    let total = odds.iter().sum::<f32>() + fast_exp(NOTHING - highest);
    odds.iter_mut().for_each(|value| *value /= total);
    odds
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::localize::bands::Bands;
    use crate::localize::cues::Frame;

    /// How many units count, of so many that are held and favour one class by these `nepers` each.
    fn units_counted(held: usize, nepers: f32) -> f32 {
        let mut votes = [[0; BANDS]; CLASSES];
        votes[0] = [NEUTRAL_VOTE + (nepers * STEPS_PER_NEPER) as u8; BANDS];
        let is_held = std::array::from_fn(|band| band < held);
        let chosen =
            ChosenUnits { frame: Frame::default(), onsets: Bands::default(), is_held, power: 1.0 };
        Ballot::new(&votes, &chosen).weight
    }

    #[test]
    fn a_few_held_units_must_agree_more_clearly_than_many() {
        assert_eq!([units_counted(10, 1.0), units_counted(10, 2.0)], [0.0, 10.0]);
        assert_eq!([units_counted(30, 0.7), units_counted(30, 1.0)], [0.0, 30.0]);
    }
}
