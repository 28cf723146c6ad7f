//! A measure's value with its 95% interval, and how it is written.

use std::fmt;

use super::Metric;
use super::statistics::{Spread, StudentEstimate, root_mean_square_interval};
use super::summary::{Summary, Tally};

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
    pub(super) fn over_trials(metric: &Metric, tally: Tally, without_each: Spread) -> Option<Self> {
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
    pub(super) fn over_listeners(metric: &Metric, values: Spread, trials: u32) -> Option<Self> {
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
