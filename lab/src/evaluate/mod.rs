//! Held-out scores, as Markdown tables. The run fails if one of them misses its limit.

mod checks;
mod export;
mod headphones;
mod heads;
mod hearing_aid;
mod localizer;
mod measuring;
mod mishaps;
mod paper;
mod real_home;
mod scoring;
mod talkers;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use earprint_core::dsp::seeded;
use earprint_core::swm::{Config, HeadModel, Measurements};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use self::localizer::{Sounds, WIDE_RATE};
use self::talkers::RATE;
use crate::recordings::Recordings;
use crate::scorer::Scorer;
use crate::swm::{Database, HeadPool, PooledHead, fit_model, without_lab_offset};
use crate::train::{SEED, load, step};

const FOLDS: usize = 7;

#[derive(clap::Args)]
pub struct EvaluateOptions {
    /// The folders of CIPIC and HUTUBS
    #[arg(required = true)]
    databases: Vec<PathBuf>,
    /// A folder with train/, test/ and wideband/, of different talkers; the localizer needs it
    #[arg(long, required_if_eq_any = [("only", "localizer"), ("only", "hearing-aid")])]
    speech: Option<PathBuf>,
    /// A folder of music, for the localizer [default: music/ beside the speech folder]
    #[arg(long)]
    music: Option<PathBuf>,
    /// A folder with bbc/ and air/, of measured rooms [default: rooms/ beside the speech folder]
    #[arg(long)]
    rooms: Option<PathBuf>,
    /// A SOFA file of a head that is in neither database
    #[arg(long)]
    dummy_head: Option<PathBuf>,
    /// The folder of Impulcifer's demonstration, with a real loudspeaker and room for the checks
    #[arg(long)]
    real_home: Option<PathBuf>,
    /// A folder with Geier and Erbes's responses of headphones on a KEMAR
    #[arg(long, required_if_eq("only", "headphones"))]
    headphones: Option<PathBuf>,
    /// Where to draw the localizer's confusion matrices, as SVG
    #[arg(long)]
    plot: Option<PathBuf>,
    /// Where to write the held-out heads as SOFA files, for lab/judge.py
    #[arg(long, value_name = "FOLDER")]
    export_heads: Option<PathBuf>,
    /// Run only these parts
    #[arg(long, value_delimiter = ',')]
    only: Vec<Part>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Heads,
    Measuring,
    Headphones,
    Paper,
    HearingAid,
    Localizer,
}

pub fn run(options: &EvaluateOptions) -> Result<()> {
    let databases = load(&options.databases)?;
    let wanted = |part| options.only.is_empty() || options.only.contains(&part);
    let mut limits = Limits::default();
    if wanted(Part::Heads) || wanted(Part::Measuring) {
        score_heads(&databases, options, wanted, &mut limits)?;
    }
    if wanted(Part::Headphones) {
        match &options.headphones {
            Some(folder) => headphones::run(folder, &mut limits)?,
            None => println!("\nThe headphone correction was not scored: give --headphones."),
        }
    }
    if wanted(Part::Paper) {
        paper::run(&databases[0], &mut limits)?;
    }
    if let Some(speech) = &options.speech {
        let training = Recordings::load(&speech.join("train"), RATE)?;
        let test = Recordings::load(&speech.join("test"), RATE)?;
        if wanted(Part::HearingAid) {
            hearing_aid::run(&training, &test, options.plot.as_deref(), &mut limits)?;
        }
        if wanted(Part::Localizer) {
            let music = options.music.clone().unwrap_or(speech.with_file_name("music"));
            let rooms = options.rooms.clone().unwrap_or(speech.with_file_name("rooms"));
            let sounds = Sounds {
                training_talkers: &training,
                talkers: &test,
                wideband: Recordings::load(&speech.join("wideband"), WIDE_RATE)?,
                music: Recordings::load(&music, WIDE_RATE)?,
            };
            localizer::run(
                &databases,
                &sounds,
                &rooms,
                options.dummy_head.as_deref(),
                &mut limits,
            )?;
        }
    } else if options.only.is_empty() {
        println!("\nThe localizer was not scored: give --speech.");
    }
    ensure!(limits.missed.is_empty(), "limits missed:\n{}", limits.missed.join("\n"));
    println!("\nAll {} limits met.", limits.checked);
    Ok(())
}

/// The two parts that need the ruler's model of each fold, which is fitted once for both.
fn score_heads(
    databases: &[Database],
    options: &EvaluateOptions,
    wanted: impl Fn(Part) -> bool,
    limits: &mut Limits,
) -> Result<()> {
    let pool = step("Aligning the ears", || HeadPool::new(databases))?;
    let scorers: Vec<_> = databases
        .iter()
        .map(|database| Scorer::new(&database.subjects[0].spectra.directions))
        .collect();
    let fit = |(training, mut scored): (Vec<usize>, Vec<usize>)| {
        scored.retain(|&head| scoring::is_scored(&pool.heads[head]));
        Ok(Fold { model: fit_model(&pool, &training, Config::Aligned, SEED)?, training, scored })
    };
    let folds = step(&format!("Fitting {FOLDS} folds"), || {
        folds(pool.heads.len()).into_par_iter().map(fit).collect::<Result<Vec<_>>>()
    })?;
    let export = options.export_heads.as_deref();
    if wanted(Part::Heads) {
        heads::run(&pool, &folds, &scorers, export, limits)?;
    }
    if wanted(Part::Measuring) {
        measuring::run(&pool, &folds, &scorers, options.real_home.as_deref(), export, limits)?;
    }
    Ok(())
}

/// Some heads of the pool, the ruler's model of them, and the other heads that it is scored on.
struct Fold {
    training: Vec<usize>,
    model: HeadModel,
    scored: Vec<usize>,
}

impl Fold {
    /// What the owner of `head` would have typed.
    fn typed(&self, head: &PooledHead) -> Measurements {
        without_lab_offset(&self.model, &head.subject.measurements, head.database)
    }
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

/// The mean of one difference for each head.
#[derive(Clone, Copy)]
struct PairedDifference {
    mean: f32,
    standard_error: f32,
}

impl PairedDifference {
    fn of(differences: impl IntoIterator<Item = f32>) -> Self {
        let differences = Vec::from_iter(differences);
        let centre = mean(differences.iter().copied());
        let variance = mean(differences.iter().map(|difference| (difference - centre).powi(2)));
        Self { mean: centre, standard_error: (variance / (differences.len() - 1) as f32).sqrt() }
    }
}

impl std::fmt::Display for PairedDifference {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:+.3} ± {:.3}", self.mean, self.standard_error)
    }
}

fn print_heading(title: &str, columns: &[impl AsRef<str>]) {
    let columns: Vec<_> = columns.iter().map(AsRef::as_ref).collect();
    println!("\n{title}\n\n| {} |\n{}|", columns.join(" | "), "|---".repeat(columns.len()));
}
