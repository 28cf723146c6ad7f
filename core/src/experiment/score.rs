//! Each condition's measures, for the group of its listeners.

use std::sync::Arc;

use super::factor::Level;
use super::listener_score::Scorebook;
use super::name::NameId;
use super::packed::PackedAnswer;
use super::statistics::Spread;
use super::{Answer, Factor, Figure, ListenerScore, Metric, Pool};
use crate::{Result, refuse};

/// With every measure, a condition takes 2 kB, and a listener in a condition 400 bytes.
const MAX_CONDITIONS: usize = 20_000;
const MAX_LISTENER_SCORES: usize = 500_000;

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
            let (listener, tallies) = ListenerScore::new(book, own);
            listeners.push(listener);
            for (tally, (spread, trials)) in tallies.into_iter().zip(&mut totals) {
                if tally.count > 0 {
                    spread.add(tally.value());
                    *trials += tally.count as u32;
                }
            }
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
