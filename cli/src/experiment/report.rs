//! Scores as text, for people.

use std::io::{Result, Write};

use earprint_core::experiment::{
    Figure, ListenerRow, MAX_COMPARED, Metric, Pool, QuickTest, Score, listener_rows, verdicts,
};

/// One very long name is left to stick out, rather than widen every row.
const WIDEST_COLUMN: usize = 60;

pub struct ScoreReport<'a> {
    pub pool: &'a Pool,
    pub scores: &'a [Score],
    pub notes: Vec<String>,
    pub tolerance: f32,
}

impl ScoreReport<'_> {
    /// The group's table, and for each of the `wanted` measures the listeners and the verdicts.
    pub fn write_text(&self, output: &mut impl Write, wanted: &[Metric]) -> Result<()> {
        let measured = Score::measured(self.scores);
        let is_group = Score::are_of_group(self.scores);
        let mut head = vec![self.row("", |score| score.condition.clone())];
        if is_group {
            head.push(self.row("Listeners", |score| score.listeners.len().to_string()));
        }
        head.push(self.row("Trials", |score| score.trials().to_string()));
        let figures =
            |metric: &Metric| self.row(&metric.label(), |score| Figure::cell(score.figure(metric)));
        write_table(output, head.into_iter().chain(measured.iter().map(figures)))?;
        writeln!(output)?;
        if measured.contains(&Metric::Correct) {
            writeln!(output, "Correct means within {}°.", self.tolerance)?;
        }
        writeln!(output, "{}", Score::meaning_of_brackets(self.scores))?;
        write_lines(output, &self.notes)?;

        let mut metrics = wanted.to_vec();
        metrics.retain(|metric| measured.contains(metric));
        if let Some(test) = QuickTest::recognise(&self.pool.quick_test_answers()) {
            // It stops when its answers tell it to, which an ordinary comparison does not allow for.
            metrics.retain(|metric| *metric != Metric::FrontBack);
            write_lines(output, &[String::new(), test.sentence()])?;
        } else if metrics.is_empty() && !measured.contains(&Metric::Correct) {
            metrics.push(Metric::FrontBack);
        }
        for metric in &metrics {
            let verdicts = verdicts(self.scores, metric);
            if is_group && self.scores.len() <= MAX_COMPARED {
                writeln!(output)?;
                self.write_listeners(output, metric)?;
            } else if !verdicts.is_empty() {
                write_lines(output, &[String::new(), metric.label()])?;
            }
            write_lines(output, &verdicts)?;
        }
        Ok(())
    }

    fn write_listeners(&self, output: &mut impl Write, metric: &Metric) -> Result<()> {
        let head = self.row(&metric.label(), |score| score.condition.clone());
        let row = |own: &ListenerRow| {
            let cells = own.figures(self.scores.len(), metric).into_iter().map(Figure::cell);
            [own.listener.to_owned()].into_iter().chain(cells).collect()
        };
        write_table(output, [head].into_iter().chain(listener_rows(self.scores).iter().map(row)))
    }

    fn row(&self, label: &str, cell: impl Fn(&Score) -> String) -> Vec<String> {
        [label.to_owned()].into_iter().chain(self.scores.iter().map(cell)).collect()
    }
}

/// A name from a file must not steer the terminal.
pub fn write_lines(output: &mut impl Write, lines: &[String]) -> Result<()> {
    lines.iter().try_for_each(|line| writeln!(output, "{}", line.replace(char::is_control, " ")))
}

/// The first column to the left, and the others to the right. The rows are made twice, once for
/// their widths, so that they need not be kept.
fn write_table(
    output: &mut impl Write,
    rows: impl Iterator<Item = Vec<String>> + Clone,
) -> Result<()> {
    let mut widths = Vec::new();
    for row in rows.clone() {
        widths.resize(row.len(), 0);
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.chars().count().clamp(*width, WIDEST_COLUMN);
        }
    }
    for row in rows {
        let mut line = format!("{:<1$}", row[0], widths[0]);
        for (cell, width) in row.iter().zip(&widths).skip(1) {
            line += &format!("   {cell:>width$}");
        }
        write_lines(output, &[line])?;
    }
    Ok(())
}
