//! The trials of a plan. A saved plan must give the same ones in every release.

use rand::Rng;

use super::{Condition, Directions, Plan};
use crate::dsp::seeded;
use crate::geometry::{Direction, fibonacci_sphere, wrap_degrees};

const TRAINING: [[f32; 2]; 5] =
    [[0.0, 0.0], [90.0, 0.0], [-135.0, 0.0], [-30.0, 50.0], [150.0, -30.0]];
pub const TRAINING_TRIALS: usize = TRAINING.len();

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trial {
    pub condition: Condition,
    pub azimuth: f32,
    pub elevation: f32,
    pub level_db: f32,
    /// For its noise.
    pub seed: u64,
}

impl Trial {
    pub fn direction(&self) -> Direction {
        Direction::new(self.azimuth, self.elevation)
    }
}

impl Plan {
    /// Each repetition holds every condition at every direction once, in an order of its own.
    pub fn trials(&self) -> Vec<Trial> {
        let (mut random, angles) = (seeded(self.seed.into()), self.angles());
        let mut trials = Vec::new();
        for _ in 0..self.repetitions {
            let mut block = Vec::new();
            for (&condition, &[azimuth, elevation]) in self
                .conditions
                .iter()
                .flat_map(|condition| angles.iter().map(move |angles| (condition, angles)))
            {
                let level_db = tenths(
                    self.roving_db * (2.0 * random.next_u32() as f32 / u32::MAX as f32 - 1.0),
                );
                block.push(Trial {
                    condition,
                    azimuth,
                    elevation,
                    level_db,
                    seed: random.next_u64(),
                });
            }
            // Sorting by the random seeds shuffles, without leaning on a library's way of doing so.
            block.sort_by_key(|trial| trial.seed);
            trials.append(&mut block);
        }
        trials
    }

    /// The conditions take turns, so that none is learnt at the others' cost.
    pub fn training(&self) -> Vec<Trial> {
        let turns = TRAINING.into_iter().zip(self.conditions.iter().cycle()).zip(0..);
        turns
            .map(|(([azimuth, elevation], &condition), seed)| Trial {
                condition,
                azimuth,
                elevation,
                level_db: 0.0,
                seed,
            })
            .collect()
    }

    fn angles(&self) -> Vec<[f32; 2]> {
        let steps = (0..self.count).map(|step| step as f32);
        let rounded =
            |direction: Direction| [direction.azimuth().round(), direction.elevation().round()];
        let angles: Vec<_> =
            match &self.directions {
                Directions::Ring => {
                    steps.map(|step| [tenths(360.0 * step / self.count as f32), 0.0]).collect()
                }
                Directions::Median => {
                    let polar_angles = steps
                        .map(|step| tenths(240.0 * step / (self.count - 1).max(1) as f32 - 30.0));
                    polar_angles
                        .map(|polar| {
                            if polar <= 90.0 {
                                [0.0, polar]
                            } else {
                                [180.0, tenths(180.0 - polar)]
                            }
                        })
                        .collect()
                }
                Directions::Sphere => fibonacci_sphere(self.count as usize).map(rounded).collect(),
                Directions::List(list) => list.clone(),
            };
        angles
            .into_iter()
            .map(|[azimuth, elevation]| {
                [(100.0 * wrap_degrees(azimuth)).round() / 100.0 + 0.0, elevation + 0.0]
            })
            .collect()
    }
}

/// Adding zero turns -0 into 0.
fn tenths(value: f32) -> f32 {
    (10.0 * value).round() / 10.0 + 0.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_repetition_is_balanced_and_has_its_own_order() {
        let plan =
            Plan { directions: Directions::Ring, count: 8, repetitions: 2, ..Plan::default() };
        let cells: Vec<_> = plan
            .trials()
            .iter()
            .map(|trial| (trial.condition as usize, trial.azimuth as i32))
            .collect();
        assert_ne!(cells[..24], cells[24..]);
        for block in cells.chunks(24) {
            assert_eq!(std::collections::BTreeSet::from_iter(block).len(), 24);
        }
        assert!(
            plan.trials()
                .iter()
                .all(|trial| trial.level_db.abs() <= 3.0 && trial.azimuth % 45.0 == 0.0)
        );
        assert_ne!(plan.trials(), Plan { seed: 2, ..plan }.trials());
    }
}
