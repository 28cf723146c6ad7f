use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use earprint_core::experiment::{
    Plan, Score, automation_csv, comparisons, key_csv, load_results, plot, score,
};
use earprint_core::files::write_atomically;
use serde_json::{Map, Value, json};

use crate::arguments::{protect_inputs, require_ending, rounded, within};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Score one listener's results, or several pooled
    Score {
        #[arg(required = true, value_name = "RESULTS.csv")]
        results: Vec<PathBuf>,
        /// An answer is correct within this angle on the sphere
        #[arg(long, value_name = "DEG", default_value = "20", value_parser = within(1.0..=90.0))]
        tolerance: f32,
        /// Print JSON instead of a table
        #[arg(long)]
        json: bool,
        /// Draw the answers against the targets
        #[arg(long, value_name = "FILE.svg")]
        plot: Option<PathBuf>,
    },
    /// Print, as CSV, what each value of the Trial parameter presents
    Key {
        /// [default: the quick preset]
        #[arg(value_name = "PLAN.toml")]
        plan: Option<PathBuf>,
    },
    /// Print, as CSV, the points of a Trial lane that runs a plan
    Automation {
        /// [default: the quick preset]
        #[arg(value_name = "PLAN.toml")]
        plan: Option<PathBuf>,
    },
}

pub fn run(command: &Command) -> Result<()> {
    let load = |plan: &Option<PathBuf>| {
        plan.as_deref().map(Plan::load).transpose().map(Option::unwrap_or_default)
    };
    let text = match command {
        Command::Key { plan } => key_csv(&load(plan)?),
        Command::Automation { plan } => automation_csv(&load(plan)?),
        Command::Score { results, tolerance, json, plot } => {
            let scores = score_files(results, *tolerance, plot.as_deref())?;
            if *json {
                format!("{:#}\n", as_json(&scores, *tolerance))
            } else {
                as_table(&scores, *tolerance)
            }
        }
    };
    Ok(std::io::stdout().write_all(text.as_bytes())?)
}

fn score_files(files: &[PathBuf], tolerance: f32, drawing: Option<&Path>) -> Result<Vec<Score>> {
    let loaded = files.iter().map(|file| load_results(file)).collect::<Result<Vec<_>, _>>()?;
    for (index, answers) in loaded.iter().enumerate().filter(|(_, answers)| !answers.is_empty()) {
        if let Some(twin) = loaded[..index].iter().position(|other| other == answers) {
            bail!(
                "the same results are given twice, in {} and {}",
                files[twin].display(),
                files[index].display()
            );
        }
    }
    let answers = loaded.concat();
    ensure!(!answers.is_empty(), "{} has a header but no answers", files[0].display());
    let scores = score(&answers, tolerance);
    if let Some(drawing) = drawing {
        protect_inputs(drawing, files)?;
        require_ending(drawing, "svg")?;
        write_atomically(drawing, plot(&scores, tolerance))?;
    }
    Ok(scores)
}

fn as_json(scores: &[Score], tolerance: f32) -> Value {
    let conditions = scores.iter().map(|score| {
        let mut figures = Map::from_iter([("trials".to_owned(), json!(score.answers.len()))]);
        for ((key, _), figure) in Score::FIGURES.into_iter().zip(score.figures) {
            figures.insert(key.to_owned(), json!(figure.map(|figure| rounded(figure.value, 4))));
            figures.insert(
                format!("{key}_ci95"),
                json!(figure.map(|figure| figure.interval.map(|end| rounded(end, 4)))),
            );
            figures
                .insert(format!("{key}_trials"), json!(figure.map_or(0, |figure| figure.trials)));
        }
        (score.condition.clone(), Value::from(figures))
    });
    json!({"conditions": Map::from_iter(conditions), "tolerance_deg": tolerance, "comparisons": comparisons(scores)})
}

fn as_table(scores: &[Score], tolerance: f32) -> String {
    let row = |label: &str, cell: &dyn Fn(&Score) -> String| {
        let cells = scores
            .iter()
            .map(|score| format!("  {:>1$}", cell(score), score.condition.chars().count().max(18)));
        format!("{label:<17}{}\n", String::from_iter(cells))
    };
    let mut text = row("", &|score| score.condition.replace(char::is_control, " "))
        + &row("Trials", &|score| score.answers.len().to_string());
    for (index, (_, label)) in Score::FIGURES.into_iter().enumerate() {
        text += &row(label, &|score| {
            score.figures[index].map_or("no such targets".to_owned(), |figure| figure.to_string())
        });
    }
    text +=
        &format!("\nCorrect means within {tolerance}°. Brackets hold 95% intervals over trials.\n");
    text + &String::from_iter(
        comparisons(scores)
            .into_iter()
            .map(|sentence| sentence.replace(char::is_control, " ") + "\n"),
    )
}
