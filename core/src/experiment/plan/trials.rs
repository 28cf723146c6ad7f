//! The trials of a plan. A saved plan must give the same ones in every release.

use rand::Rng;

use super::{Directions, Order, Plan};
use crate::dsp::seeded;
use crate::experiment::row::hundredths;
use crate::geometry::{Direction, fibonacci_sphere, wrap_degrees};

const FIRST_TRAINING: [[f32; 2]; 5] =
    [[0.0, 0.0], [90.0, 0.0], [-135.0, 0.0], [-30.0, 50.0], [150.0, -30.0]];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trial {
    /// Indices into the plan's conditions and stimuli.
    pub condition: usize,
    pub stimulus: usize,
    pub azimuth: f32,
    pub elevation: f32,
    pub distance_metres: f32,
    pub level_db: f32,
    /// For its noise.
    pub seed: u64,
    /// Its target is shown once it is answered, and the answer is not kept.
    pub is_training: bool,
}

impl Trial {
    pub fn direction(&self) -> Direction {
        Direction::new(self.azimuth, self.elevation)
    }
}

impl Plan {
    /// Trials and training in the order of their numbers, which count from 1. Training that the
    /// lane does not present comes last, beyond its reach.
    pub fn numbered(&self) -> Vec<Trial> {
        if self.trains_in_lane {
            [self.training_trials(), self.trials()].concat()
        } else {
            [self.trials(), self.training_trials()].concat()
        }
    }

    /// Each repetition holds every condition with every stimulus at every place once, in an
    /// order of its own. A blocked plan then gathers each condition's trials.
    pub fn trials(&self) -> Vec<Trial> {
        let mut random = seeded(u64::from(self.participant) << 32 | u64::from(self.seed));
        let mut places = Vec::new();
        for angles in self.angles() {
            places.extend(self.distances_metres.iter().map(|&metres| (angles, metres)));
        }
        let mut trials = Vec::new();
        for _ in 0..self.repetitions {
            let mut repetition = Vec::new();
            for condition in 0..self.conditions.len() {
                for stimulus in 0..self.stimuli.len() {
                    for &([azimuth, elevation], distance_metres) in &places {
                        let roving = 2.0 * random.next_u32() as f32 / u32::MAX as f32 - 1.0;
                        repetition.push(Trial {
                            condition,
                            stimulus,
                            azimuth,
                            elevation,
                            distance_metres,
                            level_db: tenths(self.roving_db * roving),
                            seed: random.next_u64(),
                            is_training: false,
                        });
                    }
                }
            }
            // Sorting by the random seeds shuffles, without leaning on a library's way of doing so.
            repetition.sort_by_key(|trial| trial.seed);
            trials.append(&mut repetition);
        }
        if self.order == Order::Blocked {
            let order = self.condition_order();
            trials.sort_by_key(|trial| order.iter().position(|&other| other == trial.condition));
        }
        trials
    }

    /// How many participants it takes for every condition to come at every place, and after every
    /// other one, equally often.
    pub fn balanced_group(&self) -> usize {
        let count = self.conditions.len();
        if count.is_multiple_of(2) || count == 1 { count } else { 2 * count }
    }

    /// The participant's row of Williams's Latin square. The first row runs 0, 1, n - 1, 2, ...,
    /// each other one adds 1 to it, and an odd number of conditions needs each row backwards too.
    pub fn condition_order(&self) -> Vec<usize> {
        let count = self.conditions.len();
        let row = self.participant.saturating_sub(1) as usize % self.balanced_group();
        let first_row =
            |place: usize| if place % 2 == 1 { place.div_ceil(2) } else { count - place / 2 };
        let mut order: Vec<_> = (0..count).map(|place| (first_row(place) + row) % count).collect();
        if row >= count {
            order.reverse();
        }
        order
    }

    /// The conditions take turns, so that none is learnt at the others' cost.
    fn training_trials(&self) -> Vec<Trial> {
        let first_condition = self.participant.saturating_sub(1) as usize;
        let trial = |index: usize| {
            // Steps of the golden angle, and of another irrational share of the way from 30°
            // below to overhead, spread any number of directions evenly.
            let height = 1.5 * (index as f32 * 0.754_878).fract() - 0.5;
            let spread = [wrap_degrees(137.508 * index as f32), height.asin().to_degrees()];
            let [azimuth, elevation] = FIRST_TRAINING
                .get(index)
                .copied()
                .unwrap_or(spread.map(|angle| angle.round() + 0.0));
            // Each round of the conditions starts one further on, so that none keeps to one distance.
            let distance = index % self.conditions.len() + index / self.conditions.len();
            Trial {
                condition: (first_condition + index) % self.conditions.len(),
                stimulus: index % self.stimuli.len(),
                azimuth,
                elevation,
                distance_metres: self.distances_metres[distance % self.distances_metres.len()],
                level_db: 0.0,
                seed: index as u64,
                is_training: true,
            }
        };
        (0..self.training as usize).map(trial).collect()
    }

    /// What repeats while the level is set: the first condition and stimulus, from the front, at
    /// the nearest distance.
    pub(in crate::experiment) fn level_trial(&self) -> Trial {
        Trial {
            condition: 0,
            stimulus: 0,
            azimuth: 0.0,
            elevation: 0.0,
            distance_metres: self.distances_metres.iter().copied().fold(f32::MAX, f32::min),
            level_db: 0.0,
            seed: 0,
            is_training: true,
        }
    }

    pub(super) fn angles(&self) -> Vec<[f32; 2]> {
        let steps = (0..self.count).map(|step| step as f32);
        let on_ring = |step: f32| [tenths(360.0 * step / self.count as f32), 0.0];
        let in_median_plane = |step: f32| {
            let polar = tenths(240.0 * step / (self.count - 1).max(1) as f32 - 30.0);
            if polar <= 90.0 { [0.0, polar] } else { [180.0, tenths(180.0 - polar)] }
        };
        let rounded =
            |direction: Direction| [direction.azimuth().round(), direction.elevation().round()];
        let angles: Vec<_> = match &self.directions {
            Directions::Ring => steps.map(on_ring).collect(),
            Directions::Median => steps.map(in_median_plane).collect(),
            Directions::Sphere => fibonacci_sphere(self.count as usize).map(rounded).collect(),
            Directions::List(list) => list.clone(),
        };
        let tidy =
            |[azimuth, elevation]: [f32; 2]| [hundredths(wrap_degrees(azimuth)), elevation + 0.0];
        angles.into_iter().map(tidy).collect()
    }
}

/// Adding zero turns -0 into 0.
fn tenths(value: f32) -> f32 {
    (10.0 * value).round() / 10.0 + 0.0
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;
    use crate::heads::HeadChoice;

    #[test]
    fn every_repetition_is_balanced_and_has_its_own_order() {
        let text = "directions = ring\ncount = 4\nrepetitions = 2\nstimuli = bursts, a.wav";
        let plan = Plan::parse(text).unwrap();
        let trials = plan.trials();
        let cell = |trial: &Trial| (trial.condition, trial.stimulus, trial.azimuth as i32);
        let cells: Vec<_> = trials.iter().map(cell).collect();
        assert_ne!(cells[..24], cells[24..]);
        for repetition in cells.chunks(24) {
            assert_eq!(BTreeSet::from_iter(repetition).len(), 24);
        }
        assert!(
            trials.iter().all(|trial| trial.level_db.abs() <= 3.0 && trial.azimuth % 90.0 == 0.0)
        );
        assert_ne!(trials, Plan { seed: 2, ..plan.clone() }.trials());
        assert_ne!(trials, Plan { participant: 1, ..plan }.trials());
    }

    #[test]
    fn blocks_put_every_condition_at_every_place_and_after_every_other_equally_often() {
        for count in 2..=Plan::MAX_CONDITIONS {
            let mut plan = Plan::parse("order = blocked\ncount = 2\nrepetitions = 2").unwrap();
            plan.conditions = vec![HeadChoice::Kemar.into(); count];
            let mut places = BTreeMap::new();
            let mut successions = BTreeMap::new();
            for participant in 1..=plan.balanced_group() as u32 {
                let trials = Plan { participant, ..plan.clone() }.trials();
                let mut blocks: Vec<_> = trials.iter().map(|trial| trial.condition).collect();
                blocks.dedup();
                assert_eq!(blocks.len(), count);
                for (place, &condition) in blocks.iter().enumerate() {
                    *places.entry([place, condition]).or_insert(0) += 1;
                }
                for pair in blocks.windows(2) {
                    *successions.entry([pair[0], pair[1]]).or_insert(0) += 1;
                }
            }
            let times = plan.balanced_group() / count;
            assert_eq!((places.len(), successions.len()), (count * count, count * (count - 1)));
            assert!(places.values().chain(successions.values()).all(|&seen| seen == times));
        }
    }
}
