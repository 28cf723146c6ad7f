//! Sets each condition against each other one, on every measure.

use super::figure::with_interval;
use super::name::NameId;
use super::statistics::{
    EffectSize, PairedEvents, SIGNIFICANCE, Spread, StudentEstimate, TestedDifference, holm,
};
use super::summary::{Observation, Summary, Tally};
use super::{ListenerScore, Metric, Score, omnibus};

/// More than this many are no experiment's conditions, and their pairs would take long to go through.
pub const MAX_COMPARED: usize = 100;
/// One listener's conditions are compared trial by trial, so each trial is read once for every other
/// condition.
const MAX_TRIALS_READ: usize = 20_000_000;

/// What a difference is judged against.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Basis {
    PairedListeners,
    /// Each condition was heard by listeners of its own.
    IndependentListeners,
    /// One listener heard the same targets in both conditions.
    PairedTrials,
    IndependentTrials,
}

impl Basis {
    pub fn name(self) -> &'static str {
        match self {
            Self::PairedListeners => "paired listeners",
            Self::IndependentListeners => "independent listeners",
            Self::PairedTrials => "paired trials",
            Self::IndependentTrials => "independent trials",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Comparison {
    pub conditions: [String; 2],
    pub metric: Metric,
    /// The first condition's figure less the second's, over the listeners or trials that count.
    pub difference: f64,
    /// Not widened for the number of pairs.
    pub interval: Option<[f64; 2]>,
    /// With Holm's correction over this measure's pairs of conditions.
    pub p: f64,
    pub p_uncorrected: f64,
    pub effect: Option<EffectSize>,
    pub basis: Basis,
    /// The pairs, or if there are none, the listeners or trials of both conditions.
    pub count: usize,
}

struct Finding {
    evidence: TestedDifference,
    basis: Basis,
    count: usize,
}

/// A sentence, if the `scores` are too many to compare.
pub(super) fn why_not_compared(scores: &[Score]) -> Option<String> {
    let count = scores.len();
    if count > MAX_COMPARED {
        return Some(format!(
            "The {count} conditions are not compared; the limit is {MAX_COMPARED}."
        ));
    }
    let alone = Vec::from_iter(scores.iter().filter(|score| score.listeners.len() == 1));
    let trials: usize = alone.iter().map(|score| score.trials()).sum();
    let limit = MAX_TRIALS_READ.checked_div(alone.len().saturating_sub(1))?;
    (trials > limit).then(|| {
        format!(
            "The conditions are not compared: one listener has {trials} trials in {} of them, and \
             the limit for so many is {limit}.",
            alone.len()
        )
    })
}

/// The indices of each condition and each later one.
fn pairs(scores: &[Score]) -> impl Iterator<Item = [usize; 2]> {
    let count = if why_not_compared(scores).is_some() { 0 } else { scores.len() };
    (0..count).flat_map(move |first| (first + 1..count).map(move |second| [first, second]))
}

/// One for each pair of conditions that has enough listeners or trials for any test.
pub fn compare(scores: &[Score], metric: &Metric) -> Vec<Comparison> {
    let values = Vec::from_iter(scores.iter().map(|score| score.values(metric)));
    let find = |pair: [usize; 2]| match pair.map(|index| &scores[index].listeners[..]) {
        [[one], [other]] if one.id == other.id => over_trials([one, other], metric),
        _ => over_listeners(pair.map(|index| &values[index][..])),
    };
    let findings: Vec<_> = pairs(scores).filter_map(|pair| Some((pair, find(pair)?))).collect();
    let uncorrected: Vec<_> = findings.iter().map(|(_, finding)| finding.evidence.p).collect();
    let comparison = |((pair, finding), p): (([usize; 2], Finding), f64)| Comparison {
        conditions: pair.map(|index| scores[index].condition.clone()),
        metric: metric.clone(),
        difference: finding.evidence.difference,
        interval: finding.evidence.interval,
        p,
        p_uncorrected: finding.evidence.p,
        effect: finding.evidence.effect,
        basis: finding.basis,
        count: finding.count,
    };
    findings.into_iter().zip(holm(&uncorrected)).map(comparison).collect()
}

/// Takes what [`Score::values`] gives for two conditions.
fn over_listeners([first, second]: [&[(NameId, f64)]; 2]) -> Option<Finding> {
    let mut partners = second.iter().peekable();
    let difference = |&(id, value): &(NameId, f64)| {
        while partners.next_if(|&&(other, _)| other < id).is_some() {}
        partners.next_if(|&&(other, _)| other == id).map(|(_, partner)| value - partner)
    };
    let differences: Spread = first.iter().filter_map(difference).collect();
    if let Some(mean) = StudentEstimate::of_mean(differences) {
        let (evidence, count) = (mean.against_zero(), differences.count());
        return Some(Finding { evidence, basis: Basis::PairedListeners, count });
    }
    let [first, second] =
        [first, second].map(|values| Spread::from_iter(values.iter().map(|&(_, value)| value)));
    let evidence = StudentEstimate::of_mean(first)?.against(StudentEstimate::of_mean(second)?);
    let count = first.count() + second.count();
    Some(Finding { evidence, basis: Basis::IndependentListeners, count })
}

/// As [`ListenerScore::matched_rows`], unless that would discard most of the trials. It would where
/// targets were drawn at random, and match only by chance.
pub(super) fn matched_trials(scores: &[&ListenerScore]) -> Option<Vec<u32>> {
    let matched = ListenerScore::matched_rows(scores);
    let fewest = scores.iter().map(|score| score.trials()).min()?;
    (2 * matched.len() >= fewest * scores.len()).then_some(matched)
}

fn over_trials(scores: [&ListenerScore; 2], metric: &Metric) -> Option<Finding> {
    let observe = |&row: &u32| scores[0].observe(metric, row);
    let Some(matched) = matched_trials(&scores) else {
        let observations =
            scores.map(|score| Vec::from_iter(score.rows.iter().filter_map(observe)));
        let count = observations[0].len() + observations[1].len();
        let evidence = independent(metric.summary(), &observations)?;
        return Some(Finding { evidence, basis: Basis::IndependentTrials, count });
    };
    let mut observations = [Vec::new(), Vec::new()];
    for pair in matched.chunks_exact(2) {
        if let (Some(one), Some(other)) = (observe(&pair[0]), observe(&pair[1])) {
            observations[0].push(one);
            observations[1].push(other);
        }
    }
    let evidence = paired(metric.summary(), &observations)?;
    Some(Finding { evidence, basis: Basis::PairedTrials, count: observations[0].len() })
}

fn paired(summary: Summary, observations: &[Vec<Observation>; 2]) -> Option<TestedDifference> {
    let pairs = observations[0].iter().zip(&observations[1]);
    if pairs.len() < 2 {
        return None;
    }
    if summary == Summary::Rate {
        let mut events = PairedEvents::default();
        for (one, other) in pairs {
            events.add(one.has_happened(), other.has_happened());
        }
        return Some(events.evidence());
    }
    // For a mean, this is the paired t test.
    let [first, second] = observations.each_ref().map(|own| Tally::of(summary, own));
    let without_each =
        pairs.map(|(&one, &other)| first.value_without(one) - second.value_without(other));
    let difference = first.value() - second.value();
    Some(StudentEstimate::jackknife(difference, without_each.collect())?.against_zero())
}

fn independent(summary: Summary, observations: &[Vec<Observation>; 2]) -> Option<TestedDifference> {
    if observations.iter().any(|own| own.len() < 2) {
        return None;
    }
    if summary == Summary::Rate {
        let [first, second] = observations.each_ref().map(|own| Tally::of(summary, own).rate());
        return Some(first.against(second));
    }
    let [first, second] = observations.each_ref().map(|own| {
        let tally = Tally::of(summary, own);
        let without_each = own.iter().map(|&observation| tally.value_without(observation));
        StudentEstimate::jackknife(tally.value(), without_each.collect())
    });
    Some(first?.against(second?))
}

pub(super) fn p_text(p: f64) -> String {
    if p < 0.001 { "p < 0.001".into() } else { format!("p = {p:.3}") }
}

impl Comparison {
    pub fn is_significant(&self) -> bool {
        self.p < SIGNIFICANCE
    }

    /// Names the condition with the higher figure first.
    pub fn sentence(&self) -> String {
        let [mut higher, mut lower] = self.conditions.each_ref();
        let mut interval = self.interval;
        if self.difference < 0.0 {
            std::mem::swap(&mut higher, &mut lower);
            interval = interval.map(|[low, high]| [-high, -low]);
        }
        let verdict = match self.metric {
            _ if !self.is_significant() => format!("{higher} and {lower} cannot be told apart"),
            Metric::Correct => format!("{higher} is correct more often than {lower}"),
            _ => format!("It is higher with {higher} than with {lower}"),
        };
        let (unit, decimals) = (self.metric.difference_unit(), self.metric.decimals());
        let difference = with_interval(self.difference.abs(), unit, interval, decimals);
        let effect = self.effect.map_or(String::new(), |effect| format!(", {effect}"));
        format!(
            "{verdict}: the difference is {difference}, {}{effect}, over {} {}.",
            p_text(self.p),
            self.count,
            self.basis.name()
        )
    }
}

/// A sentence for all the conditions together, one for each pair, and one on what is corrected.
pub fn verdicts(scores: &[Score], metric: &Metric) -> Vec<String> {
    let mut comparisons = compare(scores, metric).into_iter().peekable();
    let tested = comparisons.len();
    let sentence = |pair: [usize; 2]| {
        let [first, second] = pair.map(|index| &scores[index].condition);
        match comparisons.next_if(|next| next.conditions.each_ref() == [first, second]) {
            Some(comparison) => comparison.sentence(),
            None => format!("Too few trials to tell {first} from {second}, or too few listeners."),
        }
    };
    let mut sentences = Vec::from_iter(omnibus(scores, metric).map(|test| test.sentence()));
    sentences.extend(pairs(scores).map(sentence));
    if tested > 1 {
        sentences.push(format!(
            "Each pair's p has Holm's correction for {tested} pairs. Its interval is not corrected, \
             and so can exclude 0 where p is above {SIGNIFICANCE}."
        ));
    }
    sentences
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::experiment::{Answer, Factor, Pool, notes, score, score_by};

    fn answer(listener: &str, condition: impl ToString, replays: u32) -> Answer {
        let (listener, condition) = (listener.to_owned(), condition.to_string());
        Answer { listener, condition, replays: Some(replays), ..Answer::default() }
    }

    #[test]
    fn listeners_who_heard_only_one_of_two_conditions_are_no_pair() {
        let first = [("a", 9), ("b", 5), ("d", 7), ("f", 9)].map(|(name, n)| answer(name, "A", n));
        let second = [("b", 4), ("c", 0), ("d", 4), ("e", 0)].map(|(name, n)| answer(name, "B", n));
        let found = &compare(&score(&[first, second].concat(), 20.0), &Metric::Replays)[0];
        assert_eq!((found.difference, found.count), (2.0, 2));
    }

    #[test]
    fn conditions_that_would_take_too_long_are_not_compared_and_a_note_says_so() {
        for (conditions, trials, limit) in [(101, 2, "is 100."), (100, 2021, "is 202020.")] {
            let answers = (0..conditions * trials).map(|index| answer("L", index % conditions, 0));
            let pool = Pool::of(&Vec::from_iter(answers));
            let scores = score_by(&pool, Factor::Condition, 20.0).unwrap();
            assert_eq!(verdicts(&scores, &Metric::Correct), [""; 0]);
            assert!(notes(&pool, &scores)[0].ends_with(limit));
        }
    }
}
