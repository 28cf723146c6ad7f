//! The quick test: which of two heads a listener confuses front and back with less often.
//!
//! A *cone* is a direction in front with its mirror image behind. A round plays a few cones, each
//! from both sides through both heads, in a shuffled order. So front and back are always equally
//! likely, and every trial has a partner that differs only in its head. Only pairs with one
//! confusion say which head is better, so later rounds favour the cones that have given such pairs.
//! They are chosen without regard to which head won there, so between equal heads each such pair
//! remains the toss of a fair coin, and McNemar's test holds.

use rand::RngExt;

use super::statistics::{PairedEvents, SIGNIFICANCE};
use super::{Answer, Condition, Directions, NamedHead, Plan, Session, Trial};
use crate::dsp::seeded;
use crate::geometry::Hemisphere;

/// The front of each. None is straight ahead, where sound is often heard inside the head.
const CONES: [[f32; 2]; 12] = [
    [15.0, 0.0],
    [-45.0, 30.0],
    [45.0, -30.0],
    [-15.0, 30.0],
    [-15.0, 0.0],
    [45.0, 30.0],
    [-45.0, -30.0],
    [15.0, -30.0],
    [45.0, 0.0],
    [-45.0, 0.0],
    [15.0, 30.0],
    [-15.0, -30.0],
];
const CONES_PER_ROUND: usize = 4;
const TRIALS_PER_ROUND: usize = 4 * CONES_PER_ROUND;
const ROUNDS: usize = 15;

/// Stopping early takes far stronger evidence than the end does (Haybittle and Peto's rule), so
/// that looking after every round adds next to no false verdicts.
const EARLY_SIGNIFICANCE: f64 = 0.002;
/// From this round on, heads that are as level as this have next to no chance of a verdict.
const FUTILE_FROM_ROUND: usize = 10;
const FUTILE_P: f64 = 0.6;

/// The answers of one quick test.
pub struct QuickTest<'a> {
    /// In the order in which they were given.
    answers: Vec<&'a Answer>,
    heads: [String; 2],
}

fn both_sides(fronts: impl IntoIterator<Item = [f32; 2]>) -> Vec<[f32; 2]> {
    fronts.into_iter().flat_map(|front| [front, Hemisphere::Back.place(front)]).collect()
}

impl<'a> QuickTest<'a> {
    pub const MAX_TRIALS: usize = ROUNDS * TRIALS_PER_ROUND;

    /// Every trial that a quick test could ask for: a repetition for each round.
    pub fn plan(heads: [NamedHead; 2], seed: u32) -> Plan {
        Plan {
            conditions: heads.map(Condition::from).into(),
            directions: Directions::List(both_sides(CONES)),
            repetitions: ROUNDS as u32,
            training: 0,
            break_every: 5 * TRIALS_PER_ROUND as u32,
            seed,
            ..Plan::default()
        }
    }

    /// `None` unless the answers are those of one quick test.
    pub fn recognise(answers: &'a [Answer]) -> Option<Self> {
        let first = answers.first().filter(|_| answers.len() <= Self::MAX_TRIALS)?;
        let other = answers.iter().find(|answer| answer.condition != first.condition)?;
        let heads = [first.condition.clone(), other.condition.clone()];
        let belongs = |answer: &&Answer| {
            answer.is_side_only
                && answer.listener == first.listener
                && heads.contains(&answer.condition)
                && CONES.contains(&front_of(answer.target))
        };
        let mut answers = Vec::from_iter(answers);
        answers.sort_by_key(|answer| answer.trial);
        let has_each_once = answers.is_sorted_by(|a, b| a.trial < b.trial);
        (has_each_once && answers.iter().all(belongs)).then_some(Self { answers, heads })
    }

    /// `None` once there is a verdict.
    pub(super) fn next_trial(session: &'a Session) -> Option<u32> {
        let plan = &session.setup.plan;
        let name = |index: usize| plan.conditions.get(index).map(Condition::recorded_name);
        let test = Self { answers: session.answers.iter().collect(), heads: [name(0)?, name(1)?] };
        if test.verdict().is_some() {
            return None;
        }
        let targets = test.targets(plan.seed);
        session.unanswered().find(|&number| {
            let repetition = (number as usize - 1) / plan.trials_per_repetition();
            let is_chosen = |trial: &Trial| targets.contains(&[trial.azimuth, trial.elevation]);
            repetition == test.round() && session.trial(number).is_some_and(is_chosen)
        })
    }

    /// The rounds that are complete.
    fn round(&self) -> usize {
        self.answers.len() / TRIALS_PER_ROUND
    }

    /// The complete rounds' trials: the first head's, and its partner through the second.
    fn pairs(&self) -> Vec<[&Answer; 2]> {
        let mut pairs = Vec::new();
        for round in self.answers.chunks_exact(TRIALS_PER_ROUND) {
            for &first in round.iter().filter(|answer| answer.condition == self.heads[0]) {
                let partner = round.iter().find(|answer| {
                    answer.target == first.target && answer.condition == self.heads[1]
                });
                pairs.extend(partner.map(|&second| [first, second]));
            }
        }
        pairs
    }

    /// The targets of the round in progress. The first rounds go through every cone once.
    fn targets(&self, seed: u32) -> Vec<[f32; 2]> {
        both_sides(match CONES.chunks(CONES_PER_ROUND).nth(self.round()) {
            Some(fronts) => fronts.to_vec(),
            None => self.telling_cones(seed),
        })
    }

    /// Drawn by how often each has parted the heads. None is ever ruled out, since two pairs are
    /// little to judge a cone by.
    fn telling_cones(&self, seed: u32) -> Vec<[f32; 2]> {
        let mut random = seeded(u64::from(seed) << 8 | self.round() as u64);
        let mut lots = Vec::new();
        let pairs = self.pairs();
        for front in CONES {
            let events =
                confusions(pairs.iter().filter(|[first, _]| front_of(first.target) == front));
            let share = (events.discordant() as f64 + 1.0) / (events.pairs() as f64 + 3.0);
            // The shortest exponential waiting times are a weighted draw without replacement.
            let wait = -(1.0 - random.random::<f64>()).ln() / share.powi(3);
            lots.push((wait, front));
        }
        lots.sort_by(|a, b| a.0.total_cmp(&b.0));
        lots[..CONES_PER_ROUND].iter().map(|&(_, front)| front).collect()
    }

    /// `None` while the test goes on.
    pub fn verdict(&self) -> Option<QuickVerdict> {
        let events = confusions(&self.pairs());
        let is_last = self.round() >= ROUNDS;
        let limit = if is_last { SIGNIFICANCE } else { EARLY_SIGNIFICANCE };
        let is_decided = events.p() < limit;
        let is_futile = self.round() >= FUTILE_FROM_ROUND && events.p() > FUTILE_P;
        if !is_decided && !is_last && !is_futile {
            return None;
        }
        let mut heads = self.heads.clone();
        let mut counts = [events.first_only, events.second_only].map(|own| own + events.both);
        if counts[1] < counts[0] {
            heads.reverse();
            counts.reverse();
        }
        Some(QuickVerdict { heads, confusions: counts, trials_each: events.pairs(), is_decided })
    }

    /// The verdict, or that there is none yet.
    pub fn sentence(&self) -> String {
        match self.verdict() {
            Some(verdict) => verdict.sentence(),
            None => "This quick test is not finished, so it has no verdict.".to_owned(),
        }
    }
}

fn front_of(target: [f32; 2]) -> [f32; 2] {
    Hemisphere::Front.place(target)
}

fn confusions<'a>(pairs: impl IntoIterator<Item = &'a [&'a Answer; 2]>) -> PairedEvents {
    let is_confused =
        |answer: &Answer| Hemisphere::of(answer.target) != Hemisphere::of(answer.response);
    let mut events = PairedEvents::default();
    for [first, second] in pairs {
        events.add(is_confused(first), is_confused(second));
    }
    events
}

#[derive(Clone, Debug, PartialEq)]
pub struct QuickVerdict {
    /// The one with fewer confusions first.
    heads: [String; 2],
    confusions: [u64; 2],
    trials_each: u64,
    is_decided: bool,
}

impl QuickVerdict {
    /// `None` if the test cannot tell.
    pub fn better_head(&self) -> Option<&str> {
        self.is_decided.then_some(&self.heads[0])
    }

    fn sentence(&self) -> String {
        let Self { heads: [better, worse], confusions: [fewer, more], trials_each, .. } = self;
        let counts = format!(
            "You confused front and back in {fewer} of {trials_each} trials with {better}, \
             and in {more} with {worse}"
        );
        if self.is_decided {
            format!("{better} suits you better. {counts}, which is unlikely to be chance.")
        } else {
            format!(
                "This test cannot tell the two heads apart for you. {counts}, which may well be \
                 chance. Choose the one whose sound you prefer."
            )
        }
    }
}
