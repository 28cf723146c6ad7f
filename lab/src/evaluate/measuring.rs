//! Heads completed from a simulated home take, and from a ring in a SOFA file. Each head is left
//! out of the population and of the ruler's model alike.

use anyhow::Result;
use earprint_core::geometry::Direction;
use earprint_core::hrtf::sofa::{self, SofaFile};
use earprint_core::hrtf::{HrtfSet, ImportedHrtf, Population, Responses};
use earprint_core::measure::simulate::{Conditions, Home};
use earprint_core::measure::{Fault, RulerComparison};
use earprint_core::swm::{Profile, Weighting};
use rayon::prelude::*;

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

/// Of the takes that have no fault, the checks may refuse this share. Of those with a desk in the
/// way, they must name it in this share.
const MOST_REFUSED: f32 = 0.03;
const LEAST_DESKS_NAMED: f32 = 0.9;
/// A desk is tried on one head in this many, which keeps the run short.
const DESK_STRIDE: usize = 3;

struct TakeScores {
    database: usize,
    /// The ruler's head where the take was refused, since that is what its listener keeps.
    home: Scores,
    verdict: Result<RulerComparison, Fault>,
    ring: Scores,
    measured: Scores,
    is_desk_named: Option<bool>,
}

pub fn run(pool: &HeadPool, folds: &[Fold], scorers: &[Scorer], limits: &mut Limits) -> Result<()> {
    let outcomes = step("Measuring at home, and filling rings", || {
        folds.par_iter().map(|fold| score_fold(pool, fold, scorers)).collect::<Result<Vec<_>>>()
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
    Ok(())
}

fn score_fold(pool: &HeadPool, fold: &Fold, scorers: &[Scorer]) -> Result<Vec<TakeScores>> {
    let population = population(&pool.whole_heads(&fold.training)?);
    let score = |&index: &usize| {
        let head = &pool.heads[index];
        let (measured, scorer) = (&head.subject.spectra, &scorers[head.database]);
        let responses = SofaFile::read(&head.subject.file)?.responses;
        let take = |conditions| {
            Home::new(&responses, conditions, SEED + index as u64)
                .record()
                .sweeps()
                .take(&population)
        };

        let profile = Profile { measurements: fold.typed(head), ..Profile::default() };
        let mut kept = fold.model.synthesize(&profile, Weighting::Mapped, None);
        let verdict = take(Conditions::default()).and_then(|take| {
            let comparison = take.compare(&kept, &population).verdict()?;
            kept = take.head(&population);
            Ok(comparison)
        });
        let is_desk_named = (index % DESK_STRIDE == 0).then(|| {
            // From a low desk to a high one.
            let desk_metres = Some(0.35 + 0.05 * (index % 5) as f32);
            let fault = take(Conditions { desk_metres, ..Conditions::default() }).err();
            fault.is_some_and(|fault| fault.to_string().contains("desk"))
        });
        Ok(TakeScores {
            database: head.database,
            home: Exported::new(kept).score(measured, scorer),
            verdict,
            ring: Exported::new(import_ring(&responses, &population)?).score(measured, scorer),
            measured: scorer.score(measured, measured),
            is_desk_named,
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
        "\nThe checks refused {refused} of {} takes. The others predict their own poses within \
         {:.2} dB, and the ruler's heads within {:.2} dB.",
        outcomes.len(),
        mean(passed().map(|comparison| comparison.error_db)),
        mean(passed().map(|comparison| comparison.ruler_error_db)),
    );
    for fault in outcomes.iter().filter_map(|outcome| outcome.verdict.as_ref().err()) {
        println!("- {fault}");
    }
    limits.at_most("takes refused", refused as f32 / outcomes.len() as f32, MOST_REFUSED);

    let desks: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.is_desk_named).collect();
    let named = desks.iter().filter(|&&is_named| is_named).count();
    println!("With a desk in the way, they named it in {named} of {} takes.", desks.len());
    limits.at_least("desks named", named as f32 / desks.len() as f32, LEAST_DESKS_NAMED);
}
