//! Held-out scores, as Markdown tables. The run fails if one of them misses its limit.

mod heads;
mod hearing_aid;
mod localizer;
mod paper;
mod talkers;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use earprint_core::dsp::seeded;
use rand::seq::SliceRandom;

use self::talkers::Talkers;
use crate::train::{SEED, load};

const FOLDS: usize = 7;

#[derive(clap::Args)]
pub struct Options {
    /// The folders of CIPIC and HUTUBS
    #[arg(required = true)]
    databases: Vec<PathBuf>,
    /// A folder with train/ and test/, of different talkers at 16 kHz; the localizer needs it
    #[arg(long, required_if_eq_any = [("only", "localizer"), ("only", "hearing-aid")])]
    speech: Option<PathBuf>,
    /// A SOFA file of a head that is in neither database
    #[arg(long)]
    dummy_head: Option<PathBuf>,
    /// Where to draw the localizer's confusion matrices, as SVG
    #[arg(long)]
    plot: Option<PathBuf>,
    /// Run one part only
    #[arg(long)]
    only: Option<Part>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Heads,
    Paper,
    HearingAid,
    Localizer,
}

pub fn run(options: &Options) -> Result<()> {
    let databases = load(&options.databases)?;
    let wanted = |part| options.only.is_none_or(|only| only == part);
    let mut limits = Limits::default();
    if wanted(Part::Heads) {
        heads::run(&databases, &mut limits)?;
    }
    if wanted(Part::Paper) {
        paper::run(&databases[0], &mut limits)?;
    }
    if let Some(speech) = &options.speech {
        let (training, test) =
            (Talkers::load(&speech.join("train"))?, Talkers::load(&speech.join("test"))?);
        if wanted(Part::HearingAid) {
            hearing_aid::run(&training, &test, options.plot.as_deref(), &mut limits)?;
        }
        if wanted(Part::Localizer) {
            localizer::run(&databases, &test, options.dummy_head.as_deref(), &mut limits)?;
        }
    } else if options.only.is_none() {
        println!("\nThe localizer was not scored: give --speech.");
    }
    ensure!(limits.missed.is_empty(), "limits missed:\n{}", limits.missed.join("\n"));
    println!("\nAll {} limits met.", limits.checked);
    Ok(())
}

#[derive(Default)]
struct Limits {
    checked: usize,
    missed: Vec<String>,
}

impl Limits {
    fn at_most(&mut self, what: &str, value: f32, limit: f32) {
        self.check(value <= limit, format!("{what}: {value:.3} is more than {limit:.3}"));
    }

    fn at_least(&mut self, what: &str, value: f32, limit: f32) {
        self.check(value >= limit, format!("{what}: {value:.3} is less than {limit:.3}"));
    }

    fn check(&mut self, is_met: bool, complaint: String) {
        self.checked += 1;
        self.missed.extend((!is_met).then_some(complaint));
    }
}

/// For each fold, the training and the test members of `0..count`.
fn folds(count: usize) -> Vec<(Vec<usize>, Vec<usize>)> {
    let mut places = Vec::from_iter(0..count);
    places.shuffle(&mut seeded(SEED));
    (0..FOLDS).map(|fold| (0..count).partition(|&member| places[member] % FOLDS != fold)).collect()
}

fn mean(values: impl IntoIterator<Item = f32>) -> f32 {
    let (sum, count) = values
        .into_iter()
        .fold((0.0, 0), |(sum, count), value| (sum + f64::from(value), count + 1));
    (sum / f64::from(count)) as f32
}

fn print_heading(title: &str, columns: &[impl AsRef<str>]) {
    let columns: Vec<_> = columns.iter().map(AsRef::as_ref).collect();
    println!("\n{title}\n\n| {} |\n{}|", columns.join(" | "), "|---".repeat(columns.len()));
}
