//! Heads completed from a simulated home take, and from a ring in a SOFA file. Each head is left
//! out of the population and of the ruler's model alike.

use std::path::Path;

use anyhow::Result;
use earprint_core::geometry::Direction;
use earprint_core::hrtf::sofa::{self, SofaFile};
use earprint_core::hrtf::{HrtfSet, ImportedHrtf, Population, Responses};
use earprint_core::measure::simulate::{Conditions, Home, RealRoom};
use earprint_core::measure::{Fault, PoseModel, RulerComparison};
use earprint_core::swm::{Profile, Weighting};
use rayon::prelude::*;

use super::checks::{self, Candidate, JudgedTake};
use super::export::ListenerFolder;
use super::real_home::RealHome;
use super::scoring::{Ceiling, Exported, ScoresOfEars, USUAL_FIGURES, usual_figures};
use super::{Fold, Limits, mean};
use crate::compact::population;
use crate::scorer::{Scorer, Scores};
use crate::swm::HeadPool;
use crate::train::{SEED, step};

/// For CIPIC and HUTUBS.
const HOME_CEILINGS: [Ceiling; 2] = [
    Ceiling { lsd_db: 3.50, quadrant_error_pct: 18.2, itd_error_us: 27.0 },
    Ceiling { lsd_db: 3.22, quadrant_error_pct: 17.0, itd_error_us: 19.0 },
];
const RING_CEILINGS: [Ceiling; 2] = [
    Ceiling { lsd_db: 3.70, quadrant_error_pct: 19.3, itd_error_us: 20.0 },
    Ceiling { lsd_db: 3.42, quadrant_error_pct: 17.8, itd_error_us: 14.0 },
];

/// Of the takes that have no fault, the checks may refuse this share.
const MOST_REFUSED: f32 = 0.03;

struct TakeScores {
    database: usize,
    /// The ruler's head where the take was refused, since that is what its listener keeps.
    home: Scores,
    verdict: Result<RulerComparison, Fault>,
    ring: Scores,
    measured: Scores,
    mishaps: Vec<JudgedTake>,
}

/// The checks are tried on mishaps only if the folder of a `real_home` is given.
pub fn run(
    pool: &HeadPool,
    folds: &[Fold],
    scorers: &[Scorer],
    real_home: Option<&Path>,
    export: Option<&Path>,
    limits: &mut Limits,
) -> Result<()> {
    let real_home = real_home.map(RealHome::read).transpose()?;
    let rooms = real_home.as_ref().map(RealHome::rooms);
    let score = |fold| score_fold(pool, fold, scorers, rooms.as_ref(), export);
    let outcomes = step("Measuring at home, and filling rings", || {
        folds.par_iter().map(score).collect::<Result<Vec<_>>>()
    })?;
    let outcomes: Vec<_> = outcomes.into_iter().flatten().collect();
    let results = |scores: fn(&TakeScores) -> Scores| {
        let mut results = ScoresOfEars::default();
        outcomes.iter().for_each(|outcome| results.add(outcome.database, scores(outcome)));
        results
    };
    let home = results(|outcome| outcome.home);
    let ring = results(|outcome| outcome.ring);
    let measured = results(|outcome| outcome.measured);
    home.print_heading(USUAL_FIGURES, pool.databases);
    home.print_row("simulated home take, 5° of pose error, from the recording on", usual_figures);
    ring.print_row("a ring of 36 through the SOFA import", usual_figures);
    measured.print_row("own measured HRTF", usual_figures);
    for (index, database) in pool.databases.iter().enumerate() {
        let (name, real) = (database.name, measured.mean(index));
        HOME_CEILINGS[index].check(&format!("{name} at home"), home.mean(index), real, limits);
        RING_CEILINGS[index].check(&format!("{name} ring"), ring.mean(index), real, limits);
    }
    report_checks(&outcomes, limits);
    if let Some(real_home) = real_home {
        checks::report(&Vec::from_iter(outcomes.iter().flat_map(|it| &it.mishaps)), limits);
        real_home.check_first_sweep(limits);
    } else {
        println!("\nThe checks were not tried on mishaps: give --real-home.");
    }
    Ok(())
}

fn score_fold(
    pool: &HeadPool,
    fold: &Fold,
    scorers: &[Scorer],
    rooms: Option<&[RealRoom; 2]>,
    export: Option<&Path>,
) -> Result<Vec<TakeScores>> {
    let population = population(&pool.whole_heads(&fold.training)?);
    let model = PoseModel::new(&population);
    let score = |&index: &usize| {
        let head = &pool.heads[index];
        let (measured, scorer) = (&head.subject.spectra, &scorers[head.database]);
        let responses = SofaFile::read(&head.subject.file)?.responses;
        let profile = Profile { measurements: fold.typed(head), ..Profile::default() };
        let ruler = fold.model.synthesize(&profile, Weighting::Mapped, None);
        let candidate = Candidate {
            index,
            responses: &responses,
            ruler: &ruler,
            model: &model,
            lsd_db: &|made| Exported::new(made).score(measured, scorer).lsd_db,
        };
        let mishaps = rooms.map(|rooms| candidate.judge_mishaps(rooms)).transpose()?;

        let recording = Home::new(&responses, Conditions::default(), SEED + index as u64).record();
        let (kept, verdict) = match recording.sweeps().judge(&ruler, &model) {
            Ok((take, comparison)) => (model.head(&take), Ok(comparison)),
            Err(fault) => (ruler, Err(fault)),
        };
        if let Some(parent) = export {
            ListenerFolder::new(parent, pool, head)?.add("home-take", &kept)?;
        }
        Ok(TakeScores {
            database: head.database,
            home: Exported::new(kept).score(measured, scorer),
            verdict,
            ring: Exported::new(import_ring(&responses, &population)?).score(measured, scorer),
            measured: scorer.score(measured, measured),
            mishaps: mishaps.unwrap_or_default(),
        })
    };
    fold.scored.par_iter().map(score).collect()
}

/// Writes the measured directions nearest to every 10° of the horizon to a file, and imports it.
fn import_ring(head: &Responses, population: &Population) -> Result<HrtfSet> {
    let mut ring = Vec::new();
    for step in 0..36 {
        // CIPIC has gaps of 20° at the sides, where two steps would share one direction.
        let wanted = Direction::new(10.0 * step as f32, 0.0);
        let unused = (0..head.directions.len()).filter(|index| !ring.contains(index));
        let distance = |index: usize| head.directions[index].angle_to(wanted);
        ring.extend(unused.min_by(|&a, &b| distance(a).total_cmp(&distance(b))));
    }
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, sofa::encode(&head.select(&ring), "", "")?)?;
    Ok(ImportedHrtf::filled_from("", SofaFile::read(file.path())?, population)?.hrtf()?)
}

fn report_checks(outcomes: &[TakeScores], limits: &mut Limits) {
    let passed = || outcomes.iter().filter_map(|outcome| outcome.verdict.as_ref().ok());
    let refused = outcomes.len() - passed().count();
    println!(
        "\nThe checks refused {refused} of {} takes, and had advice for {}. Those that passed predict \
         their own poses within {:.2} dB, and the ruler's heads within {:.2} dB.",
        outcomes.len(),
        passed().filter(|comparison| !comparison.advice.is_empty()).count(),
        mean(passed().map(|comparison| comparison.error_db)),
        mean(passed().map(|comparison| comparison.ruler_error_db)),
    );
    for fault in outcomes.iter().filter_map(|outcome| outcome.verdict.as_ref().err()) {
        println!("- {fault}");
    }
    limits.at_most("takes refused", refused as f32 / outcomes.len() as f32, MOST_REFUSED);
}
