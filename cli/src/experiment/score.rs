//! `earprint experiment score`: its options and its files.

use std::fs;
use std::io::{BufWriter, Write, stderr, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use earprint_core::experiment::{
    AngleUnit, Columns, Factor, MAX_COMPARED, Metric, Pool, Score, notes, plot, plot_measure,
    plot_responses, score_by, scores_csv,
};
use earprint_core::files::write_atomically;

use super::report::{ScoreReport, write_lines};
use crate::arguments::within;
use crate::output::Product;

#[derive(clap::Args)]
pub struct ScoreOptions {
    /// Files of results, or folders that hold them
    #[arg(value_name = "RESULTS.csv", required = true)]
    results: Vec<PathBuf>,
    /// An answer is correct within this angle on the sphere
    #[arg(long, value_name = "DEG", default_value = "20", value_parser = within(1.0..=90.0))]
    tolerance: f32,
    /// What to compare
    #[arg(long, default_value = "condition", ignore_case = true)]
    by: FactorName,
    /// The measures whose comparisons are printed, such as quadrant_error, or all
    #[arg(long, value_name = "KEY", default_value = "correct", value_delimiter = ',')]
    measure: Vec<String>,
    /// Leave out these listeners
    #[arg(long, value_name = "NAME,...")]
    exclude: Vec<String>,
    /// Leave out the still trials in which the head moved
    #[arg(long)]
    exclude_moved: bool,
    /// The order of the conditions [default: the plan's, or else by name]
    #[arg(long, value_name = "NAME,...")]
    order: Vec<String>,
    /// Print JSON, with every listener and every comparison, instead of a table
    #[arg(long)]
    json: bool,
    /// Write one row for each listener and condition, to a file or else instead of the table
    #[arg(long, value_name = "FILE.csv")]
    csv: Option<Option<PathBuf>>,
    /// Draw figures for a paper into this folder: responses.svg, and one for each measure
    #[arg(long, value_name = "FOLDER")]
    figures: Option<PathBuf>,
    /// Draw the answers against the targets, in azimuth and elevation
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,

    /// The files' own heading for a column, such as listener=subject; `none` if they lack it
    #[arg(long, alias = "columns", value_name = "NAME=HEADING", value_delimiter = ',')]
    #[arg(help_heading = "Other labs' files")]
    column: Vec<String>,
    /// The unit of the files' angles [default: degrees]
    #[arg(long, ignore_case = true, help_heading = "Other labs' files")]
    angles: Option<UnitName>,
    /// The files' azimuths or lateral angles are positive to the right
    #[arg(long, help_heading = "Other labs' files")]
    clockwise: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FactorName {
    Condition,
    Stimulus,
    /// Each condition with each stimulus
    Both,
    /// The target's distance
    Distance,
    /// Each condition at each distance
    ConditionDistance,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum UnitName {
    Degrees,
    Radians,
}

impl ScoreOptions {
    fn factor(&self) -> Factor {
        match self.by {
            FactorName::Condition => Factor::Condition,
            FactorName::Stimulus => Factor::Stimulus,
            FactorName::Both => Factor::Both,
            FactorName::Distance => Factor::Distance,
            FactorName::ConditionDistance => Factor::ConditionAndDistance,
        }
    }

    fn wants_all(&self) -> bool {
        self.measure.iter().any(|key| key.eq_ignore_ascii_case("all"))
    }

    fn metrics(&self, known: Vec<Metric>) -> Result<Vec<Metric>> {
        if self.wants_all() {
            return Ok(known);
        }
        self.measure.iter().map(|key| Ok(Metric::from_key(key, &known)?)).collect()
    }

    fn columns(&self) -> Result<Columns> {
        let mut columns = Columns::default();
        for assignment in &self.column {
            columns.name(assignment)?;
        }
        columns.unit = self.angles.map(|unit| match unit {
            UnitName::Degrees => AngleUnit::Degrees,
            UnitName::Radians => AngleUnit::Radians,
        });
        columns.is_clockwise = self.clockwise;
        Ok(columns)
    }

    fn pool(&self) -> Result<Pool> {
        let mut pool = Pool::load(&self.results, &self.columns()?)?;
        ensure!(!pool.is_empty(), "{} has a header but no answers", self.results[0].display());
        pool.order_conditions(&self.order).context("--order")?;
        pool.exclude_listeners(&self.exclude).context("--exclude")?;
        if self.exclude_moved {
            pool.exclude_moved();
        }
        ensure!(!pool.is_empty(), "every answer is left out, so there is nothing to score");
        Ok(pool)
    }
}

pub fn run(options: &ScoreOptions) -> Result<()> {
    let table_file = options.csv.clone().flatten();
    let prints_csv = options.csv == Some(None);
    ensure!(!(prints_csv && options.json), "with --json, --csv needs the name of a new file");
    if let Some(file) = &table_file {
        Product::Scores.check(file, &options.results)?;
    }
    if let Some(file) = &options.plot {
        Product::Plot.check(file, options.results.iter().chain(&table_file))?;
    }

    let pool = options.pool()?;
    let metrics = options.metrics(pool.metrics())?;
    let factor = options.factor();
    let scores = score_by(&pool, factor, options.tolerance)?;
    ensure!(
        scores.len() <= MAX_COMPARED || (options.plot.is_none() && options.figures.is_none()),
        "{} conditions cannot be drawn; the limit is {MAX_COMPARED}",
        scores.len()
    );
    if let Some(folder) = &options.figures {
        draw_figures(folder, &scores)?;
    }
    if let Some(file) = &options.plot {
        write_atomically(file, plot(&scores, options.tolerance))?;
    }
    if let Some(file) = &table_file {
        write_atomically(file, scores_csv(&scores, factor))?;
    }

    let mut notes = notes(&pool, &scores);
    if !options.wants_all() {
        notes.extend(unmeasured(&metrics, &scores));
    }
    let report = ScoreReport { pool: &pool, scores: &scores, notes, tolerance: options.tolerance };
    if prints_csv || options.json {
        write_lines(&mut stderr(), &report.notes)?;
    }
    let mut output = BufWriter::new(stdout().lock());
    if prints_csv {
        output.write_all(scores_csv(&scores, factor).as_bytes())?;
    } else if options.json {
        report.write_json(&mut output)?;
    } else {
        report.write_text(&mut output, &metrics)?;
    }
    Ok(output.flush()?)
}

/// A note on each of the `wanted` measures that has no figure. The correct rate is wanted by
/// default, and another measure takes its place.
fn unmeasured(wanted: &[Metric], scores: &[Score]) -> Vec<String> {
    let measured = Score::measured(scores);
    let is_missing = |metric: &&Metric| **metric != Metric::Correct && !measured.contains(metric);
    let note = |metric: &Metric| format!("No trial bears on {}.", metric.key());
    wanted.iter().filter(is_missing).map(note).collect()
}

/// Draws none unless each would replace at most an earlier plot.
fn draw_figures(folder: &Path, scores: &[Score]) -> Result<()> {
    let metrics = Score::measured(scores);
    let mut figures = Vec::new();
    if metrics.contains(&Metric::LateralError) {
        figures.push(("responses", plot_responses(scores)));
    }
    figures.extend(metrics.iter().map(|metric| (metric.key(), plot_measure(scores, metric))));
    let file = |name: &str| folder.join(format!("{name}.svg"));
    for (name, _) in &figures {
        Product::Plot.check(&file(name), [])?;
    }
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    for (name, svg) in figures {
        write_atomically(&file(name), svg)?;
    }
    Ok(())
}
