use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use earprint_core::files::write_atomically;
use earprint_core::hrtf::Responses;
use earprint_core::hrtf::sofa::SofaFile;
use earprint_core::localize::gammatone::Hearing;
use earprint_core::localize::spectral;
use earprint_core::swm::Config;
use rayon::prelude::*;

use crate::compact::population;
use crate::diffuse::fit_diffuse_field;
use crate::localize::{fit_any_head, fit_prior};
use crate::recordings::Recordings;
use crate::swm::{Database, HeadPool, fit_emphasis, fit_model};

/// The one seed of every fit and every split.
pub const SEED: u64 = 0;

#[derive(clap::Args)]
pub struct TrainOptions {
    /// The folders of CIPIC and HUTUBS
    #[arg(required = true)]
    databases: Vec<PathBuf>,
    /// A folder with train/, of talkers; without it the localizer's model stays as it is
    #[arg(long)]
    speech: Option<PathBuf>,
    /// A folder of sound effects, from which the localizer learns what spectra sources have
    #[arg(long, default_value = "/usr/share/sonic-pi/samples")]
    effects: PathBuf,
}

pub fn run(options: &TrainOptions) -> Result<()> {
    let databases = load(&options.databases)?;
    save("diffuse", &fit_diffuse_field(&databases[1])?, 1)?;
    let pool = step("Aligning the ears", || HeadPool::new(&databases))?;
    let heads = Vec::from_iter(0..pool.heads.len());
    let whole_heads = pool.whole_heads(&heads)?;
    let population = step("Fitting population", || population(&whole_heads));
    save("population", &population, 5)?;
    let aligned = step("Fitting swm", || fit_model(&pool, &heads, Config::Aligned, SEED))?;
    save("swm", &aligned, 3)?;
    let emphasis = step("Fitting emphasis", || fit_emphasis(&pool, &heads, &aligned, SEED))?;
    save("emphasis", &emphasis, 1)?;
    let paper = step("Fitting paper", || fit_model(&pool, &heads, Config::Paper, SEED))?;
    save("paper", &paper, 2)?;
    match &options.speech {
        Some(speech) => fit_localizer(&databases, &speech.join("train"), &options.effects)?,
        None => eprintln!("The localizer was not fitted: give --speech."),
    }
    Ok(())
}

fn fit_localizer(databases: &[Database], speech: &Path, effects: &Path) -> Result<()> {
    let speech = Recordings::load(speech, Hearing::SPEECH.rate)?;
    let effects = Recordings::load(effects, spectral::RATE)?;
    let prior = fit_prior(&speech.0, &effects.0)?;
    let heads = read_heads(databases)?;
    let model = step("Fitting localizer", || fit_any_head(&heads, &speech.0, prior));
    save("localizer", &model, 2)
}

/// The raw responses of every head, in the order of a pool.
pub fn read_heads(databases: &[Database]) -> Result<Vec<Responses>> {
    let subjects = databases.par_iter().flat_map(|database| &database.subjects);
    subjects.map(|subject| Ok(SofaFile::read(&subject.file)?.responses)).collect()
}

/// In the order of their names, so that the order of the arguments changes nothing.
pub fn load(folders: &[PathBuf]) -> Result<Vec<Database>> {
    let read = |folder: &PathBuf| {
        step(&format!("Reading {}", folder.display()), || Database::load(folder))
    };
    let mut databases = folders.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    databases.sort_by_key(|database| database.name);
    let names: Vec<_> = databases.iter().map(|database| database.name).collect();
    ensure!(names == ["CIPIC", "HUTUBS"], "give CIPIC and HUTUBS, once each; found {names:?}");
    Ok(databases)
}

/// Shows what is going on, and then how long it took.
pub fn step<T>(name: &str, work: impl FnOnce() -> T) -> T {
    let spinner = indicatif::ProgressBar::new_spinner().with_message(name.to_owned());
    spinner.enable_steady_tick(std::time::Duration::from_millis(100));
    let start = Instant::now();
    let result = work();
    spinner.finish_and_clear();
    eprintln!("{name}: {:.1} s", start.elapsed().as_secs_f32());
    result
}

fn save(name: &str, model: &impl serde::Serialize, limit_mb: usize) -> Result<()> {
    let bytes = postcard::to_stdvec(model)?;
    let megabytes = bytes.len() as f32 / 1e6;
    ensure!(bytes.len() <= limit_mb * 1_000_000, "{name} takes {megabytes:.2} MB, over {limit_mb}");
    let assets = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("assets");
    write_atomically(&assets.join(format!("{name}.model")), bytes)?;
    eprintln!("Wrote assets/{name}.model: {megabytes:.2} MB");
    Ok(())
}
