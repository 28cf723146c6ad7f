//! Scores as a table for R or pandas.

use super::figure::rounded;
use super::{Factor, Metric, Score, listener_rows};
use crate::files::{csv_line, spreadsheet_text};

/// Of a figure that another program is to read.
pub const DECIMALS: u8 = 4;

/// One row for each listener and condition. A figure that no trial bears on is an empty cell.
pub fn scores_csv(scores: &[Score], factor: Factor) -> String {
    let usual = Metric::USUAL;
    let metrics = scores.first().map_or(&usual[..], Score::metrics);
    let keys = metrics.iter().map(|metric| metric.key()).collect();
    let mut text = csv_line(&[vec!["listener"], factor.headings(), vec!["trials"], keys].concat());
    for listener in listener_rows(scores) {
        for (condition, own) in listener.scores {
            let names = [own.listener().to_owned()].into_iter().chain(scores[condition].cells());
            let mut row: Vec<_> = names.map(|name| spreadsheet_text(&name).into_owned()).collect();
            row.push(own.trials().to_string());
            row.extend(metrics.iter().map(|metric| match own.value(metric) {
                Some(value) => rounded(value, DECIMALS).to_string(),
                None => String::new(),
            }));
            text += &csv_line(&row);
        }
    }
    text
}

/// Whether `text` starts as [`scores_csv`] does.
pub fn is_scores_csv(text: &str) -> bool {
    text.starts_with("listener,")
        && text
            .lines()
            .next()
            .is_some_and(|header| header.contains(&format!(",trials,{},", Metric::Correct.key())))
}
