//! One listener's measures in one condition, and which of their trials pair with another condition's.

use std::sync::Arc;

use super::factor::Level;
use super::metric::Outcome;
use super::name::NameId;
use super::packed::{PackedAnswer, PackedAnswers};
use super::statistics::Spread;
use super::summary::{Observation, Tally};
use super::{Factor, Figure, Metric};

/// The answers, and how they are scored. All the scores of one table share it.
pub(super) struct Scorebook {
    pub answers: Arc<PackedAnswers>,
    pub factor: Factor,
    pub tolerance: f32,
    pub metrics: Vec<Metric>,
}

impl Scorebook {
    fn outcome(&self, index: u32) -> Outcome<'_> {
        Outcome::new(&self.answers, self.answers.row(index), self.tolerance)
    }

    /// One listener's trials in two conditions can be a pair if this is the same for both.
    fn pairing(&self, row: &PackedAnswer) -> ([i32; 2], Level) {
        let [azimuth, elevation] = row.target.map(|angle| (100.0 * angle).round() as i32);
        ([azimuth.rem_euclid(36_000), elevation], self.factor.other_level(&self.answers, row))
    }

    /// One listener's `rows` in the order of their pairing, and then in that in which they were given.
    /// A file that was sorted in a spreadsheet must give the same pairs.
    fn in_pairing_order(&self, rows: &[u32]) -> Vec<u32> {
        let mut rows = rows.to_vec();
        rows.sort_by_key(|&index| {
            let row = self.answers.row(index);
            (self.pairing(row), self.answers.answered_at(row), row.block, row.trial)
        });
        rows
    }

    pub fn index_of(&self, metric: &Metric) -> Option<usize> {
        self.metrics.iter().position(|known| known == metric)
    }

    /// Hands each observation to `take`, with the index of its metric. None is kept, since there may
    /// be millions.
    fn observe(&self, rows: &[u32], metrics: &[Metric], mut take: impl FnMut(usize, Observation)) {
        for outcome in rows.iter().map(|&row| self.outcome(row)) {
            for (index, metric) in metrics.iter().enumerate() {
                if let Some(observation) = metric.observe(&outcome) {
                    take(index, observation);
                }
            }
        }
    }

    /// One for each of the `metrics`.
    fn tallies(&self, rows: &[u32], metrics: &[Metric]) -> Vec<Tally> {
        let mut tallies: Vec<_> = metrics.iter().map(|it| Tally::new(it.summary())).collect();
        self.observe(rows, metrics, |index, observation| tallies[index].add(observation));
        tallies
    }
}

/// One listener in one condition. It keeps only its values, since intervals would take five times
/// the memory, and most are never shown.
pub struct ListenerScore {
    book: Arc<Scorebook>,
    pub(super) id: NameId,
    /// In the order of their pairing.
    pub(super) rows: Vec<u32>,
    /// One for each metric, which is not a number if no trial bears on it.
    values: Box<[f64]>,
}

impl ListenerScore {
    /// With the tally of each metric, which the group needs and the listener does not keep.
    pub(super) fn new(book: &Arc<Scorebook>, rows: &[u32]) -> (Self, Vec<Tally>) {
        let id = book.answers.row(rows[0]).listener;
        let rows = book.in_pairing_order(rows);
        let tallies = book.tallies(&rows, &book.metrics);
        let value = |tally: &Tally| if tally.count > 0 { tally.value() } else { f64::NAN };
        let values = tallies.iter().map(value).collect();
        (Self { book: book.clone(), id, rows, values }, tallies)
    }

    pub fn listener(&self) -> &str {
        &self.book.answers.listeners[self.id]
    }

    pub fn trials(&self) -> usize {
        self.rows.len()
    }

    /// `None` if no trial bears on it.
    pub fn value(&self, metric: &Metric) -> Option<f64> {
        self.value_at(self.book.index_of(metric)?)
    }

    pub(super) fn value_at(&self, index: usize) -> Option<f64> {
        Some(self.values[index]).filter(|value| !value.is_nan())
    }

    /// Works out each metric's figure, with its interval over trials.
    pub fn figures(&self, metrics: &[Metric]) -> Vec<Option<Figure>> {
        let tallies = self.book.tallies(&self.rows, metrics);
        let mut spreads = vec![Spread::default(); metrics.len()];
        self.book.observe(&self.rows, metrics, |index, observation| {
            spreads[index].add(tallies[index].value_without(observation))
        });
        let figure =
            |index: usize| Figure::over_trials(&metrics[index], tallies[index], spreads[index]);
        (0..metrics.len()).map(figure).collect()
    }

    pub(super) fn observe(&self, metric: &Metric, row: u32) -> Option<Observation> {
        metric.observe(&self.book.outcome(row))
    }

    /// The rows of the trials that one listener heard in all these conditions: as many at a time as
    /// there are conditions. The first of a target's repetitions go together, and so on.
    pub(super) fn matched_rows(scores: &[&Self]) -> Vec<u32> {
        let book = &scores[0].book;
        let pairing = |index: u32| book.pairing(book.answers.row(index));
        let mut rests: Vec<&[u32]> = scores.iter().map(|score| &score.rows[..]).collect();
        let mut matched = Vec::new();
        while rests.iter().all(|rest| !rest.is_empty()) {
            let furthest = rests.iter().map(|rest| pairing(rest[0])).max();
            let is_level = |rest: &[u32]| Some(pairing(rest[0])) == furthest;
            let is_match = rests.iter().all(|rest| is_level(rest));
            for rest in rests.iter_mut().filter(|rest| is_match || !is_level(rest)) {
                matched.extend(is_match.then_some(rest[0]));
                *rest = &rest[1..];
            }
        }
        matched
    }
}
