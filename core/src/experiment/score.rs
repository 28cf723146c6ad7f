//! Rates and errors for each condition, with 95% intervals that take trials to be independent.

use std::collections::HashMap;

use super::Answer;
use crate::geometry::{Direction, wrap_degrees};

const Z_95: f64 = 1.959_964;
/// A target this close to a plane has no side to be confused with.
const PLANE_MARGIN: f32 = 10.0;
/// The polar angle means little beyond this lateral angle (Middlebrooks, "Virtual localization
/// improved by scaling nonindividualized external-ear transfer functions in frequency").
const POLAR_ZONE: f32 = 30.0;
/// Keeps rounding from moving an angle that lies exactly on a limit across it.
const SLACK: f32 = 1e-3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Figure {
    pub value: f64,
    pub interval: [f64; 2],
    /// The trials that it rests on.
    pub trials: usize,
}

impl Figure {
    /// A percentage with Wilson's interval.
    fn rate(outcomes: impl Iterator<Item = bool>) -> Option<Self> {
        let (hits, trials) = outcomes
            .fold((0.0, 0), |(hits, trials), hit| (hits + f64::from(u8::from(hit)), trials + 1));
        let (count, z2) = (trials as f64, Z_95 * Z_95);
        let reach = Z_95 * (hits * (count - hits) / count + z2 / 4.0).sqrt();
        let interval = [-reach, reach]
            .map(|reach| (100.0 * (hits + z2 / 2.0 + reach) / (count + z2)).clamp(0.0, 100.0));
        (trials > 0).then_some(Self { value: 100.0 * hits / count, interval, trials })
    }

    /// A root mean square, with the chi-squared interval in Wilson and Hilferty's approximation.
    fn rms(errors: impl Iterator<Item = f32>) -> Option<Self> {
        let (sum, trials) = errors
            .fold((0.0, 0), |(sum, trials), error| (sum + f64::from(error).powi(2), trials + 1));
        let (value, spread) = ((sum / trials as f64).sqrt(), 2.0 / (9.0 * trials as f64));
        let interval = [Z_95, -Z_95]
            .map(|z| (value / (1.0 - spread + z * spread.sqrt()).max(1e-3).powf(1.5)).min(180.0));
        (trials > 0).then_some(Self { value, interval, trials })
    }
}

impl std::fmt::Display for Figure {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:.1} ({:.0} to {:.0})", self.value, self.interval[0], self.interval[1])
    }
}

/// One condition. A figure is `None` if no trial bears on it.
#[derive(Clone, Debug)]
pub struct Score {
    pub condition: String,
    pub answers: Vec<Answer>,
    /// In the order of [`Score::FIGURES`].
    pub figures: [Option<Figure>; 6],
}

impl Score {
    /// Each figure's key and its label.
    pub const FIGURES: [(&str, &str); 6] = [
        ("correct_pct", "Correct, %"),
        ("front_back_pct", "Front-back, %"),
        ("up_down_pct", "Up-down, %"),
        ("lateral_error_deg", "Lateral error, °"),
        ("polar_error_deg", "Polar error, °"),
        ("quadrant_error_pct", "Quadrant error, %"),
    ];

    fn new(answers: Vec<Answer>, tolerance: f32) -> Self {
        let pairs = || answers.iter().map(Answer::directions);
        let across = |normal: Direction| {
            let sides = pairs().map(|pair| pair.map(|direction| 90.0 - direction.angle_to(normal)));
            Figure::rate(
                sides
                    .filter(|[target, _]| target.abs() > PLANE_MARGIN + SLACK)
                    .map(|[target, response]| response * target.signum() < -SLACK),
            )
        };
        let polar_errors = || {
            let central =
                pairs().filter(|[target, _]| target.lateral().abs() <= POLAR_ZONE + SLACK);
            central.map(|[target, response]| wrap_degrees(response.polar() - target.polar()).abs())
        };
        let figures = [
            Figure::rate(
                pairs().map(|[target, response]| target.angle_to(response) <= tolerance + SLACK),
            ),
            across(Direction::FRONT),
            across(Direction::UP),
            Figure::rms(pairs().map(|[target, response]| response.lateral() - target.lateral())),
            Figure::rms(polar_errors().filter(|&error| error <= 90.0 + SLACK)),
            Figure::rate(polar_errors().map(|error| error > 90.0 + SLACK)),
        ];
        Self { condition: answers[0].condition.clone(), answers, figures }
    }
}

/// Conditions in the order of their names, whose letter case does not matter. An answer is correct
/// within `tolerance` degrees on the sphere.
pub fn score(answers: &[Answer], tolerance: f32) -> Vec<Score> {
    let mut groups = HashMap::<_, Vec<_>>::new();
    answers.iter().for_each(|answer| {
        groups.entry(answer.condition.to_lowercase()).or_default().push(answer.clone())
    });
    let mut scores: Vec<_> =
        groups.into_values().map(|answers| Score::new(answers, tolerance)).collect();
    scores.sort_by_cached_key(|score| score.condition.to_lowercase());
    scores
}

/// A sentence for the condition with the highest correct rate against each other one, from
/// Newcombe's interval for a difference of rates.
pub fn comparisons(scores: &[Score]) -> Vec<String> {
    let rates = scores.iter().filter_map(|score| Some((&score.condition, score.figures[0]?)));
    let Some((best, high)) = rates.clone().max_by(|a, b| a.1.value.total_cmp(&b.1.value)) else {
        return Vec::new();
    };
    let sentences = rates.filter(|(other, _)| *other != best).map(|(other, low)| {
        let difference = high.value - low.value;
        let least = difference - (high.value - high.interval[0]).hypot(low.interval[1] - low.value);
        let most = difference + (high.interval[1] - high.value).hypot(low.value - low.interval[0]);
        let verdict = if least > 0.0 {
            format!("{best} is correct more often than {other}")
        } else {
            format!("Too few trials to tell {best} from {other}")
        };
        format!("{verdict}: the difference is {difference:.0} points ({least:.0} to {most:.0}).")
    });
    sentences.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answers(condition: &str, rows: &[[f32; 4]]) -> Vec<Answer> {
        let answer = |row: &[f32; 4]| Answer {
            listener: "L1".into(),
            trial: None,
            condition: condition.into(),
            target: [row[0], row[1]],
            response: [row[2], row[3]],
        };
        rows.iter().map(answer).collect()
    }

    #[test]
    fn rates_count_only_the_targets_that_bear_on_them() {
        let rows = [
            [170.0, 0.0, -170.0, 0.0],
            [0.0, 30.0, 180.0, 30.0],
            [80.0, 0.0, 105.0, 0.0],
            [0.0, 10.0, 0.0, -40.0],
            [30.0, -20.0, 90.0, 20.0],
            [0.0, 90.0, 180.0, 75.0],
        ];
        let figures = score(&answers("A", &rows), 20.0)[0].figures.map(Option::unwrap);
        let counted = [0, 1, 2, 5].map(|index| {
            (
                (figures[index].value * figures[index].trials as f64 / 100.0).round(),
                figures[index].trials,
            )
        });
        assert_eq!(counted, [(2.0, 6), (1.0, 4), (1.0, 3), (2.0, 5)]);
        assert_eq!(score(&answers("A", &rows[..1]), 20.0)[0].figures[2], None);
    }

    #[test]
    fn intervals_match_published_values() {
        // Newcombe, "Two-sided confidence intervals for the single proportion": 81 of 263.
        let rate = Figure::rate((0..263).map(|trial| trial < 81)).unwrap();
        assert!((rate.interval[0] - 25.53).abs() < 0.01 && (rate.interval[1] - 36.62).abs() < 0.01);
        // Chi-squared with 20 degrees of freedom has 95% between 9.591 and 34.170.
        let rms = Figure::rms([1.0; 20].into_iter()).unwrap();
        assert!(
            (rms.interval[0] - (20.0f64 / 34.17).sqrt()).abs() < 0.01
                && (rms.interval[1] - (20.0f64 / 9.591).sqrt()).abs() < 0.01
        );
    }

    #[test]
    fn the_same_rates_are_told_apart_only_with_enough_trials() {
        let (hit, miss) = ([0.0; 4], [0.0, 0.0, 90.0, 0.0]);
        let verdict = |times| {
            comparisons(&score(
                &[
                    answers("A", &[hit, hit, miss].repeat(times)),
                    answers("B", &[hit, miss, miss].repeat(times)),
                ]
                .concat(),
                20.0,
            ))
            .remove(0)
        };
        assert!(verdict(2).starts_with("Too few trials to tell A from B"));
        assert!(verdict(20).starts_with("A is correct more often than B"));
    }
}
