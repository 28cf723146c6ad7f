//! Each measure for each listener and for the group, with 95% intervals.

use std::fmt;
use std::sync::Arc;

use super::factor::Level;
use super::metric::Outcome;
use super::name::NameId;
use super::packed::{PackedAnswer, PackedAnswers};
use super::statistics::{Spread, StudentEstimate, root_mean_square_interval};
use super::summary::{Observation, Summary, Tally};
use super::{Answer, Factor, Metric, Pool};
use crate::{Result, refuse};

/// With every measure, a condition takes 2 kB, and a listener in a condition 400 bytes.
const MAX_CONDITIONS: usize = 20_000;
const MAX_LISTENER_SCORES: usize = 500_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Figure {
    pub value: f64,
    /// `None` if there is too little to tell its spread from.
    pub interval: Option<[f64; 2]>,
    /// The trials that it rests on.
    pub trials: u32,
    decimals: u8,
}

impl Figure {
    fn new(metric: &Metric, value: f64, interval: Option<[f64; 2]>, trials: u32) -> Self {
        let [least, most] = metric.limits();
        let interval = interval.map(|ends| ends.map(|end| end.clamp(least, most)));
        Self { value, interval, trials, decimals: metric.decimals() }
    }

    /// As a table shows it.
    pub fn cell(figure: Option<Self>) -> String {
        figure.map_or("no such trials".to_owned(), |figure| figure.to_string())
    }

    /// `without_each` is the spread of what the `tally` gives without each of its trials in turn.
    fn over_trials(metric: &Metric, tally: Tally, without_each: Spread) -> Option<Self> {
        let value = (tally.count > 0).then(|| tally.value())?;
        let interval = match tally.summary {
            Summary::Rate => Some(tally.rate().interval()),
            Summary::RootMeanSquare => Some(root_mean_square_interval(value, tally.count)),
            _ => {
                StudentEstimate::jackknife(value, without_each).and_then(StudentEstimate::interval)
            }
        };
        Some(Self::new(metric, value, interval, tally.count as u32))
    }

    /// Each listener counts the same, however many trials they gave.
    fn over_listeners(metric: &Metric, values: Spread, trials: u32) -> Option<Self> {
        let interval = StudentEstimate::of_mean(values).and_then(StudentEstimate::interval);
        (trials > 0).then(|| Self::new(metric, values.mean, interval, trials))
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&with_interval(self.value, "", self.interval, self.decimals))
    }
}

/// Adding zero keeps a small negative number from printing as -0.
pub(super) fn rounded(value: f64, decimals: u8) -> f64 {
    let scale = 10f64.powi(decimals.into());
    (scale * value).round() / scale + 0.0
}

/// Such as `14.2 points (3.9 to 24.6)`.
pub(super) fn with_interval(
    value: f64,
    unit: &str,
    ends: Option<[f64; 2]>,
    decimals: u8,
) -> String {
    let shown = |value| format!("{:.1$}", rounded(value, decimals), usize::from(decimals));
    match ends {
        Some([low, high]) => format!("{}{unit} ({} to {})", shown(value), shown(low), shown(high)),
        None => shown(value) + unit,
    }
}

/// The answers, and how they are scored. All the scores of one table share it.
struct Scorebook {
    answers: Arc<PackedAnswers>,
    factor: Factor,
    tolerance: f32,
    metrics: Vec<Metric>,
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

    fn index_of(&self, metric: &Metric) -> Option<usize> {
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

    fn value_at(&self, index: usize) -> Option<f64> {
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

/// One condition: the mean of its listeners with an interval over them, or one listener's figures.
pub struct Score {
    book: Arc<Scorebook>,
    level: Level,
    /// Or whatever else the answers were grouped by.
    pub condition: String,
    /// In the order of their names.
    pub listeners: Vec<ListenerScore>,
    figures: Vec<Option<Figure>>,
}

impl Score {
    /// The `rows` are in the order of their listeners.
    fn new(book: &Arc<Scorebook>, rows: &[u32]) -> Self {
        let Scorebook { answers, metrics, .. } = &**book;
        let mut listeners = Vec::new();
        let mut totals = vec![(Spread::default(), 0); metrics.len()];
        for own in answers.runs(rows, |row| row.listener) {
            let rows = book.in_pairing_order(own);
            let mut values = Box::from_iter(metrics.iter().map(|_| f64::NAN));
            for (index, tally) in book.tallies(&rows, metrics).into_iter().enumerate() {
                if tally.count > 0 {
                    values[index] = tally.value();
                    let (spread, trials) = &mut totals[index];
                    spread.add(values[index]);
                    *trials += tally.count as u32;
                }
            }
            let id = answers.row(own[0]).listener;
            listeners.push(ListenerScore { book: book.clone(), id, rows, values });
        }
        let of_group = |(metric, (spread, trials))| Figure::over_listeners(metric, spread, trials);
        let figures = match &listeners[..] {
            [only] => only.figures(metrics),
            _ => metrics.iter().zip(totals).map(of_group).collect(),
        };
        let level = book.factor.level(answers, answers.row(rows[0]));
        Self { book: book.clone(), level, condition: level.name(answers), listeners, figures }
    }

    /// `None` if no trial bears on it.
    pub fn figure(&self, metric: &Metric) -> Option<Figure> {
        self.figures[self.book.index_of(metric)?]
    }

    /// As [`Pool::metrics`] gives them.
    pub fn metrics(&self) -> &[Metric] {
        &self.book.metrics
    }

    pub fn trials(&self) -> usize {
        self.listeners.iter().map(ListenerScore::trials).sum()
    }

    /// The target and the response of the trials in which the listener pointed. If the trials are
    /// more than `most`, they are thinned out evenly.
    pub fn pointed(&self, most: usize) -> impl Iterator<Item = [[f32; 2]; 2]> {
        let rows = self.listeners.iter().flat_map(|own| &own.rows);
        rows.step_by(self.trials().div_ceil(most))
            .map(|&index| self.book.answers.row(index))
            .filter(|row| !row.is_side_only)
            .map(|row| [row.target, row.response])
    }

    /// Of the listeners who have one, in their order.
    pub(super) fn values(&self, metric: &Metric) -> Vec<(NameId, f64)> {
        let index = self.book.index_of(metric);
        self.listeners.iter().filter_map(|own| Some((own.id, own.value_at(index?)?))).collect()
    }

    /// What names it in a table, under each of its factor's headings.
    pub(super) fn cells(&self) -> Vec<String> {
        self.level.cells(&self.book.answers)
    }

    /// The measures that some trial of the `scores` bears on.
    pub fn measured(scores: &[Self]) -> Vec<Metric> {
        let mut metrics = scores.first().map_or(&[][..], Self::metrics).to_vec();
        metrics.retain(|metric| scores.iter().any(|score| score.figure(metric).is_some()));
        metrics
    }

    /// Whether some condition was heard by more than one listener.
    pub fn are_of_group(scores: &[Self]) -> bool {
        scores.iter().any(|score| score.listeners.len() > 1)
    }

    /// A sentence to go below a table of these scores.
    pub fn meaning_of_brackets(scores: &[Self]) -> &'static str {
        match scores.iter().filter(|score| score.listeners.len() > 1).count() {
            0 => "Brackets hold 95% intervals over trials.",
            groups if groups == scores.len() => {
                "Figures are means of listeners. Brackets hold 95% intervals over listeners."
            }
            _ => "Brackets hold 95% intervals over listeners, or over trials where there is one.",
        }
    }
}

/// One listener's scores, each with the index of its condition.
pub struct ListenerRow<'a> {
    pub listener: &'a str,
    pub scores: Vec<(usize, &'a ListenerScore)>,
}

impl ListenerRow<'_> {
    /// One for each of so many conditions.
    pub fn figures(&self, conditions: usize, metric: &Metric) -> Vec<Option<Figure>> {
        let mut figures = vec![None; conditions];
        for &(condition, own) in &self.scores {
            figures[condition] = own.figures(std::slice::from_ref(metric))[0];
        }
        figures
    }
}

/// In the order of the listeners' names.
pub fn listener_rows(scores: &[Score]) -> Vec<ListenerRow<'_>> {
    let mut all = Vec::new();
    for (condition, score) in scores.iter().enumerate() {
        all.extend(score.listeners.iter().map(|own| (condition, own)));
    }
    all.sort_by_key(|(_, own)| own.id);
    let by_listener = all.chunk_by(|(_, one), (_, other)| one.id == other.id);
    by_listener
        .map(|own| ListenerRow { listener: own[0].1.listener(), scores: own.to_vec() })
        .collect()
}

/// A score for each condition, of answers that are too few to pass any limit.
pub fn score(answers: &[Answer], tolerance: f32) -> Vec<Score> {
    score_by(&Pool::of(answers), Factor::Condition, tolerance).expect("the answers are few")
}

/// A score for each level of the `factor`. An answer is correct within `tolerance` degrees on the
/// sphere.
pub fn score_by(pool: &Pool, factor: Factor, tolerance: f32) -> Result<Vec<Score>> {
    let answers = &pool.answers;
    factor.require_in(answers)?;
    let level = |row: &PackedAnswer| factor.level(answers, row);
    let level_and_listener = |row: &PackedAnswer| (level(row), row.listener);
    let order = answers.sorted_by(level_and_listener);
    let count = answers.runs(&order, level).count();
    if count > MAX_CONDITIONS {
        refuse!("that would be {count} conditions; the limit is {MAX_CONDITIONS}");
    }
    let count = answers.runs(&order, level_and_listener).count();
    if count > MAX_LISTENER_SCORES {
        refuse!(
            "that would be {count} scores of a listener in a condition; the limit is \
             {MAX_LISTENER_SCORES}"
        );
    }
    let book = Arc::new(Scorebook {
        answers: answers.clone(),
        factor,
        tolerance,
        metrics: pool.metrics(),
    });
    Ok(answers.runs(&order, level).map(|rows| Score::new(&book, rows)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answers(listener: &str, rows: &[[f32; 4]]) -> Vec<Answer> {
        let answer = |row: &[f32; 4]| Answer {
            listener: listener.into(),
            target: [row[0], row[1]],
            response: [row[2], row[3]],
            ..Answer::default()
        };
        rows.iter().map(answer).collect()
    }

    fn figure(metric: Metric, rows: &[[f32; 4]]) -> Option<Figure> {
        score(&answers("L1", rows), 20.0)[0].figure(&metric)
    }

    /// The events and the trials of a rate.
    fn counted(metric: Metric, rows: &[[f32; 4]]) -> (usize, usize) {
        let Figure { value, trials, .. } = figure(metric, rows).unwrap();
        ((value * trials as f64 / 100.0).round() as usize, trials as usize)
    }

    #[test]
    fn confusions_count_only_the_targets_that_have_a_side() {
        let rows = [
            [170.0, 0.0, -170.0, 0.0],
            [0.0, 30.0, 180.0, 30.0],
            [80.0, 0.0, 105.0, 0.0],
            [0.0, 10.0, 0.0, -40.0],
            [30.0, -20.0, 90.0, 20.0],
            [0.0, 90.0, 180.0, 75.0],
        ];
        assert_eq!(counted(Metric::Correct, &rows), (2, 6));
        assert_eq!(counted(Metric::FrontBack, &rows), (1, 4));
        assert_eq!(counted(Metric::UpDown, &rows), (1, 3));
        assert_eq!(figure(Metric::UpDown, &rows[..1]), None);
    }

    #[test]
    fn quadrant_errors_are_counted_by_where_the_response_lies() {
        let rows = [[0, 0], [10, 170], [20, 120], [40, 20], [-40, -20]]
            .map(|[target, response]| [target as f32, 0.0, response as f32, 0.0]);
        assert_eq!(counted(Metric::QuadrantError, &rows), (1, 4));
        assert_eq!(figure(Metric::PolarError, &rows).unwrap().trials, 3);
    }

    #[test]
    fn majdak_s_limit_widens_towards_the_ears() {
        let row = |lateral: f32, polar: f32| {
            let response = crate::geometry::Direction::from_interaural(lateral, polar);
            [lateral, 0.0, response.azimuth(), response.elevation()]
        };
        // The weight is 1 in the median plane and a half at 45°, and 60° is left out.
        let rows =
            [row(0.0, 45.0), row(0.0, 46.0), row(45.0, 89.0), row(45.0, 91.0), row(60.0, 9.0)];
        assert_eq!(counted(Metric::WeightedQuadrantError, &rows), (2, 4));
    }

    #[test]
    fn bias_and_precision_part_a_steady_offset_from_scatter() {
        let rows = [[0.0, 0.0, 7.0, 0.0], [0.0, 0.0, 1.0, 0.0]];
        let values = [Metric::LateralBias, Metric::LateralPrecision, Metric::LateralError]
            .map(|metric| figure(metric, &rows).unwrap().value.round());
        assert_eq!(values, [4.0, 3.0, 5.0]);
    }

    #[test]
    fn an_answer_at_twice_the_distance_and_one_at_half_of_it_cancel() {
        let answer = |metres| Answer {
            target_metres: Some(2.0),
            response_metres: Some(metres),
            ..Answer::default()
        };
        let score = &score(&[answer(4.0), answer(1.0)], 20.0)[0];
        let values = Metric::DISTANCES.map(|metric| score.figure(&metric).unwrap().value);
        assert_eq!(values, [2.5, 0.0, 1.0]);
    }

    #[test]
    fn trials_pair_by_their_distance_too() {
        let answer = |(condition, metres, replays): (&str, f32, u32)| Answer {
            condition: condition.into(),
            target_metres: Some(metres),
            replays: Some(replays),
            ..Answer::default()
        };
        let rows = [("A", 1.0, 0), ("A", 4.0, 1), ("A", 2.0, 2), ("B", 4.0, 3), ("B", 1.0, 4)];
        let scores = score(&rows.map(answer), 20.0);
        let pair = [&scores[0].listeners[0], &scores[1].listeners[0]];
        assert_eq!(ListenerScore::matched_rows(&pair), [0, 4, 1, 3]);
    }

    #[test]
    fn each_listener_counts_the_same_in_the_group() {
        let (hit, miss) = ([0.0; 4], [0.0, 0.0, 90.0, 0.0]);
        let all = [answers("many", &[hit; 9]), answers("few", &[miss])].concat();
        assert_eq!(score(&all, 20.0)[0].figure(&Metric::Correct).unwrap().value, 50.0);
    }
}
