//! Whether three or more conditions differ at all on a measure.

use super::compare::{matched_trials, p_text, why_not_compared};
use super::export::DECIMALS;
use super::figure::rounded;
use super::name::NameId;
use super::ranks::{RankTest, friedman, kruskal_wallis};
use super::statistics::SIGNIFICANCE;
use super::summary::{Observation, Summary};
use super::{Basis, ListenerScore, Metric, Score};

#[derive(Clone, Debug)]
pub struct Omnibus {
    pub metric: Metric,
    pub outcome: RankTest,
    pub basis: Basis,
    /// The listeners or trials that are in every condition, or if none is, those of all conditions.
    pub count: usize,
}

/// `None` for fewer than three conditions, or if there is too little to test.
pub fn omnibus(scores: &[Score], metric: &Metric) -> Option<Omnibus> {
    if scores.len() < 3 || why_not_compared(scores).is_some() {
        return None;
    }
    let first = scores[0].listeners[0].id;
    let is_one_listener = scores.iter().flat_map(|it| &it.listeners).all(|own| own.id == first);
    if is_one_listener {
        over_trials(&Vec::from_iter(scores.iter().map(|score| &score.listeners[0])), metric)
    } else {
        over_listeners(scores, metric)
    }
}

fn over_listeners(scores: &[Score], metric: &Metric) -> Option<Omnibus> {
    let groups = Vec::from_iter(scores.iter().map(|score| score.values(metric)));
    // Figures are ranked as the table of scores has them, so that rounding errors part no ties.
    let ranked = |&(_, value): &(NameId, f64)| rounded(value, DECIMALS);
    let mut ids: Vec<_> = scores.iter().flat_map(|it| &it.listeners).map(|own| own.id).collect();
    ids.sort_unstable();
    let has_each_heard_one = ids.is_sorted_by(|one, next| one < next);
    if has_each_heard_one {
        let groups = groups.iter().map(|group| group.iter().map(ranked));
        return independent(groups, metric, Basis::IndependentListeners);
    }
    let in_all = |&(id, _): &(NameId, f64)| -> Option<Vec<f64>> {
        let own = |group: &Vec<_>| {
            let index = group.binary_search_by_key(&id, |&(other, _)| other).ok()?;
            Some(ranked(&group[index]))
        };
        groups.iter().map(own).collect()
    };
    let blocks: Vec<_> = groups[0].iter().filter_map(in_all).flatten().collect();
    paired(&blocks, scores.len(), metric, Basis::PairedListeners)
}

fn over_trials(scores: &[&ListenerScore], metric: &Metric) -> Option<Omnibus> {
    let size: fn(f64) -> f64 = match metric.summary() {
        Summary::Rate | Summary::Mean => |value| value,
        Summary::RootMeanSquare => f64::abs,
        // One trial has no spread, and angles round a circle have no order.
        Summary::Deviation | Summary::CircularMean | Summary::CircularDeviation => return None,
    };
    let value = |&row: &u32| {
        let Observation { value, .. } = scores[0].observe(metric, row)?;
        Some(rounded(size(value), DECIMALS))
    };
    let Some(matched) = matched_trials(scores) else {
        let groups = scores.iter().map(|score| score.rows.iter().filter_map(value));
        return independent(groups, metric, Basis::IndependentTrials);
    };
    let in_all = |rows: &[u32]| rows.iter().map(value).collect::<Option<Vec<_>>>();
    let blocks: Vec<_> = matched.chunks_exact(scores.len()).filter_map(in_all).flatten().collect();
    paired(&blocks, scores.len(), metric, Basis::PairedTrials)
}

fn paired(blocks: &[f64], conditions: usize, metric: &Metric, basis: Basis) -> Option<Omnibus> {
    let count = blocks.len() / conditions;
    (count >= 2).then(|| Omnibus {
        metric: metric.clone(),
        outcome: friedman(blocks, conditions),
        basis,
        count,
    })
}

fn independent(
    groups: impl ExactSizeIterator<Item = impl Iterator<Item = f64>>,
    metric: &Metric,
    basis: Basis,
) -> Option<Omnibus> {
    let conditions = groups.len();
    let mut values = Vec::new();
    for (condition, group) in groups.enumerate() {
        let before = values.len();
        values.extend(group.map(|value| (value, condition)));
        if values.len() < before + 2 {
            return None;
        }
    }
    let count = values.len();
    Some(Omnibus {
        metric: metric.clone(),
        outcome: kruskal_wallis(values, conditions),
        basis,
        count,
    })
}

impl Omnibus {
    pub fn is_significant(&self) -> bool {
        self.outcome.p < SIGNIFICANCE
    }

    fn is_paired(&self) -> bool {
        matches!(self.basis, Basis::PairedListeners | Basis::PairedTrials)
    }

    /// The test's name in JSON.
    pub fn key(&self) -> &'static str {
        if self.is_paired() { "friedman" } else { "kruskal_wallis" }
    }

    pub fn sentence(&self) -> String {
        let RankTest { statistic, freedom, p, effect } = self.outcome;
        let verdict = if self.is_significant() { "they differ" } else { "no difference shows" };
        let test = if self.is_paired() { "Friedman's χ²" } else { "Kruskal and Wallis's H" };
        format!(
            "Taking all {} together, {verdict}: {test}({freedom}) = {statistic:.2}, {}, {effect}, \
             over {} {}.",
            freedom + 1,
            p_text(p),
            self.count,
            self.basis.name()
        )
    }
}
