//! Simulated listeners, whose true differences are known, put through the real plans and scores.

use rand::RngExt;

use super::{Answer, Comparison, Metric, Plan, compare, score};
use crate::dsp::{Random, gaussian, seeded};

const RUNS: u64 = 200;

/// How a simulated study's listeners differ, as standard deviations of the correct rate.
#[derive(Clone, Copy, Debug)]
struct Population {
    listeners: usize,
    /// Some localize better than others with every head.
    skill: f32,
    /// Each head suits some of them better than it suits others.
    suitability: f32,
}

/// The first condition is correct `advantage` more often than the others.
fn study(plan: &Plan, people: Population, advantage: f32, random: &mut Random) -> Vec<Answer> {
    let mut answers = Vec::new();
    for listener in 0..people.listeners {
        let skill = 0.5 - advantage / 2.0 + people.skill * gaussian(random);
        let mut rates: Vec<_> =
            plan.conditions.iter().map(|_| skill + people.suitability * gaussian(random)).collect();
        rates[0] += advantage;
        for (trial, number) in plan.trials().into_iter().zip(1..) {
            let index = plan.conditions.iter().position(|&other| other == trial.condition).unwrap();
            let target = [trial.azimuth, trial.elevation];
            let opposite = [trial.azimuth - 180.0, -trial.elevation];
            answers.push(Answer {
                listener: format!("L{listener}"),
                trial: Some(number),
                condition: format!("head {index}"),
                target,
                response: if random.random::<f32>() < rates[index] { target } else { opposite },
                ..Answer::default()
            });
        }
    }
    answers
}

/// The percentage of studies in which `is_found` holds for a comparison of the correct rate.
fn studies_that_find(people: Population, advantage: f32, is_found: fn(&Comparison) -> bool) -> f32 {
    let plan = Plan::default();
    let finds = |seed: &u64| {
        let answers = study(&plan, people, advantage, &mut seeded(*seed));
        compare(&score(&answers, 20.0), Metric::Correct).iter().any(is_found)
    };
    let percent = 100.0 * (0..RUNS).filter(finds).count() as f32 / RUNS as f32;
    println!("{people:?}, {advantage} better: found in {percent}%");
    percent
}

#[test]
fn studies_seldom_report_a_difference_that_the_population_does_not_have() {
    for (listeners, suitability) in [(12, 0.05), (12, 0.12), (12, 0.2), (3, 0.12), (1, 0.0)] {
        let people = Population { listeners, skill: 0.12, suitability };
        assert!(studies_that_find(people, 0.0, Comparison::is_significant) <= 8.0);
    }
}

#[test]
fn twelve_listeners_find_a_true_difference_of_25_points() {
    let people = Population { listeners: 12, skill: 0.12, suitability: 0.12 };
    let is_found = |comparison: &Comparison| {
        comparison.conditions == ["head 0", "head 1"]
            && comparison.is_significant()
            && comparison.difference > 0.0
    };
    assert!(studies_that_find(people, 0.25, is_found) >= 80.0);
}
