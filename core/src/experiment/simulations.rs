//! Simulated listeners, whose true differences are known, put through the real plans and scores.

use rand::RngExt;

use super::{
    Answer, Comparison, Metric, Mode, Plan, QuickTest, Session, Setup, compare, omnibus, score,
};
use crate::dsp::{Random, gaussian, seeded};
use crate::geometry::Hemisphere;
use crate::heads::HeadChoice;

const RUNS: u64 = 200;

/// How a simulated experiment's listeners differ, as standard deviations of the correct rate.
#[derive(Clone, Copy, Debug)]
struct Cohort {
    listeners: usize,
    /// Some localize better than others with every head.
    skill: f32,
    /// Each head suits some of them better than it suits others.
    suitability: f32,
}

/// The first condition is correct `advantage` more often than the others.
fn experiment(plan: &Plan, people: Cohort, advantage: f32, random: &mut Random) -> Vec<Answer> {
    let mut answers = Vec::new();
    for listener in 0..people.listeners {
        let skill = 0.5 - advantage / 2.0 + people.skill * gaussian(random);
        let mut rates: Vec<_> =
            plan.conditions.iter().map(|_| skill + people.suitability * gaussian(random)).collect();
        rates[0] += advantage;
        for (trial, number) in plan.trials().into_iter().zip(1..) {
            let index = trial.condition;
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

/// Of so many experiments, in per cent.
#[derive(Debug, Default)]
struct Findings {
    /// The omnibus test finds that the correct rates differ.
    together: f32,
    /// A comparison of them is of the kind that was looked for.
    in_a_pair: f32,
}

fn findings(people: Cohort, advantage: f32, is_found: fn(&Comparison) -> bool) -> Findings {
    let plan = Plan::default();
    let mut findings = Findings::default();
    let share = |is_found: bool| f32::from(is_found) * 100.0 / RUNS as f32;
    for seed in 0..RUNS {
        let scores = score(&experiment(&plan, people, advantage, &mut seeded(seed)), 20.0);
        findings.together += share(omnibus(&scores, &Metric::Correct).unwrap().is_significant());
        findings.in_a_pair += share(compare(&scores, &Metric::Correct).iter().any(is_found));
    }
    println!("{people:?}, {advantage} better: {findings:?}");
    findings
}

#[test]
fn experiments_seldom_report_a_difference_that_the_population_does_not_have() {
    for (listeners, suitability) in [(12, 0.05), (12, 0.12), (12, 0.2), (3, 0.12), (1, 0.0)] {
        let people = Cohort { listeners, skill: 0.12, suitability };
        let found = findings(people, 0.0, Comparison::is_significant);
        assert!(found.together <= 8.0 && found.in_a_pair <= 8.0);
    }
}

#[test]
fn twelve_listeners_find_a_true_difference_of_25_points() {
    let people = Cohort { listeners: 12, skill: 0.12, suitability: 0.12 };
    let is_found = |comparison: &Comparison| {
        comparison.conditions == ["head 0", "head 1"]
            && comparison.is_significant()
            && comparison.difference > 0.0
    };
    let found = findings(people, 0.25, is_found);
    assert!(found.together >= 80.0 && found.in_a_pair >= 80.0);
}

/// Of quick tests of Personal against KEMAR, in per cent.
#[derive(Debug, Default)]
struct Picks {
    personal: f32,
    kemar: f32,
    mean_trials: f32,
}

/// `rate` gives the chance of a confusion for the index of a head and a target.
fn quick_tests(rate: impl Fn(usize, [f32; 2]) -> f32) -> Picks {
    const TESTS: u32 = 500;
    let mut picks = Picks::default();
    for seed in 0..TESTS {
        let mut random = seeded(u64::from(seed) + 1000);
        let plan = QuickTest::plan([HeadChoice::Personal.into(), HeadChoice::Kemar.into()], seed);
        let setup = Setup::new("L1", Mode::Quick, &plan, &Default::default());
        let mut session = Session::new(setup, Default::default(), Vec::new());
        while let Some(number) = session.next_trial() {
            let blank = session.blank_answer(number);
            let head = session.trial(number).unwrap().condition;
            let is_confused = random.random::<f32>() < rate(head, blank.target);
            let is_front = (Hemisphere::of(blank.target) == Hemisphere::Front) != is_confused;
            let response =
                if is_front { Hemisphere::Front } else { Hemisphere::Back }.place(blank.target);
            session.answers.push(Answer { response, is_side_only: true, ..blank });
        }
        let count = session.answers.len();
        let in_front =
            session.answers.iter().filter(|it| Hemisphere::of(it.target) == Hemisphere::Front);
        assert!(count <= 240 && 2 * in_front.count() == count);
        picks.mean_trials += count as f32 / TESTS as f32;
        match QuickTest::recognise(&session.answers).unwrap().verdict().unwrap().better_head() {
            Some("Personal") => picks.personal += 100.0 / TESTS as f32,
            Some(_) => picks.kemar += 100.0 / TESTS as f32,
            None => {}
        }
    }
    println!("{picks:?}");
    picks
}

#[test]
fn the_quick_test_picks_the_head_with_half_the_confusions() {
    let picks = quick_tests(|head, _| [0.14, 0.28][head]);
    assert!(picks.personal >= 70.0 && picks.kemar < 1.0, "{picks:?}");
}

#[test]
fn the_quick_test_finds_the_directions_where_the_heads_differ() {
    // The same 14% and 28% on average, but the whole difference lies above the head.
    let picks = quick_tests(|head, [_, up]| if head == 1 && up > 0.0 { 0.56 } else { 0.14 });
    assert!(picks.personal >= 85.0, "{picks:?}");
}

#[test]
fn the_quick_test_seldom_picks_one_of_two_identical_heads() {
    let rates: [fn([f32; 2]) -> f32; 3] = [
        |_| 0.14,
        |_| 0.28,
        |target| if Hemisphere::of(target) == Hemisphere::Front { 0.5 } else { 0.05 },
    ];
    for rate in rates {
        let picks = quick_tests(|_, target| rate(target));
        assert!(picks.personal + picks.kemar <= 8.0, "{picks:?}");
    }
}
