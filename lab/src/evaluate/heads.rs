//! The ruler's heads, with and without emphasis, on heads that were left out of their training.

use std::path::Path;

use anyhow::Result;
use earprint_core::swm::emphasis::Emphasis;
use earprint_core::swm::{Measure, Measurements, Profile, Weighting};
use rayon::prelude::*;

use super::export::ListenerFolder;
use super::scoring::{Ceiling, Exported, ScoresOfEars, USUAL_FIGURES, is_scored, usual_figures};
use super::{Fold, Limits, PairedDifference, print_heading};
use crate::scorer::{Scorer, Scores};
use crate::swm::{HeadPool, fit_emphasis};
use crate::train::{SEED, step};

#[derive(Clone, Copy, PartialEq)]
enum Contender {
    Kemar,
    Mean,
    Stranger,
    Blank,
    EqualWeights,
    Three,
    Uncorrected,
    Own,
    Emphasised,
    Measured,
}

impl Contender {
    const ALL: [Self; 10] = [
        Self::Kemar,
        Self::Mean,
        Self::Stranger,
        Self::Blank,
        Self::EqualWeights,
        Self::Three,
        Self::Uncorrected,
        Self::Own,
        Self::Emphasised,
        Self::Measured,
    ];

    fn name(self) -> &'static str {
        match self {
            Self::Kemar => "KEMAR",
            Self::Mean => "plain mean of the heads",
            Self::Stranger => "another person's measurements",
            Self::Blank => "no measurements (Average head)",
            Self::EqualWeights => "own six, equal weights",
            Self::Three => "own first three",
            Self::Uncorrected => "own six, without the lab's offset removed",
            Self::Own => "**own six (Personal)**",
            Self::Emphasised => "own six, emphasis 100",
            Self::Measured => "own measured HRTF",
        }
    }
}

/// For CIPIC and HUTUBS, with no emphasis.
const CEILINGS: [Ceiling; 2] = [
    Ceiling { lsd_db: 4.29, quadrant_error_pct: 25.2, itd_error_us: 31.0 },
    Ceiling { lsd_db: 4.10, quadrant_error_pct: 22.6, itd_error_us: 20.0 },
];

/// Emphasis must leave at most this share of the independent observer's errors. It may add this
/// much LSD, and change the contrast by this much.
const MOST_OBSERVER_SHARE: f32 = 0.8;
const MOST_EXTRA_LSD_DB: f32 = 0.13;
const MOST_CONTRAST_CHANGE_DB: f32 = 0.02;

struct HeadScores {
    database: usize,
    scores: [Scores; Contender::ALL.len()],
}

struct Standings([ScoresOfEars; Contender::ALL.len()]);

impl std::ops::Index<Contender> for Standings {
    type Output = ScoresOfEars;

    fn index(&self, row: Contender) -> &ScoresOfEars {
        &self.0[row as usize]
    }
}

pub fn run(
    pool: &HeadPool,
    folds: &[Fold],
    scorers: &[Scorer],
    export: Option<&Path>,
    limits: &mut Limits,
) -> Result<()> {
    let outcomes = step("Scoring the ruler's heads", || {
        let score = |fold: &Fold| {
            let emphasis = fit_emphasis(pool, &fold.training, &fold.model, SEED)?;
            if let Some(folder) = export {
                export_fold(pool, fold, &emphasis, folder)?;
            }
            score_fold(pool, fold, &emphasis, scorers)
        };
        folds.par_iter().map(score).collect::<Result<Vec<_>>>()
    })?;
    let mut table = Standings(Default::default());
    for outcome in outcomes.iter().flatten() {
        for (results, &scores) in table.0.iter_mut().zip(&outcome.scores) {
            results.add(outcome.database, scores);
        }
    }
    print(pool, &table);
    for (index, database) in pool.databases.iter().enumerate() {
        check(database.name, |row| table[row].mean(index), &CEILINGS[index], limits);
    }
    Ok(())
}

fn export_fold(pool: &HeadPool, fold: &Fold, emphasis: &Emphasis, parent: &Path) -> Result<()> {
    let synthesize = |measurements, emphasis_pct| {
        let profile = Profile { measurements, emphasis_pct, ..Profile::default() };
        fold.model.synthesize(&profile, Weighting::Mapped, Some(emphasis))
    };
    let (kemar, average) = (fold.model.kemar(), synthesize(Measurements::default(), 0.0));
    for head in fold.scored.iter().map(|&index| &pool.heads[index]) {
        let folder = ListenerFolder::new(parent, pool, head)?;
        folder.add("kemar", &kemar)?;
        folder.add("average", &average)?;
        folder.add("personal", &synthesize(fold.typed(head), 0.0))?;
        folder.add("emphasised", &synthesize(fold.typed(head), Profile::FULL_EMPHASIS_PCT))?;
    }
    Ok(())
}

fn score_fold(
    pool: &HeadPool,
    fold: &Fold,
    emphasis: &Emphasis,
    scorers: &[Scorer],
) -> Result<Vec<HeadScores>> {
    let model = &fold.model;
    let kemar = Exported::new(model.kemar());
    let plain = Exported::new(pool.mean(&fold.training)?);
    let blank = Exported::new(model.synthesize(&Profile::default(), Weighting::Mapped, None));

    let score = |&index: &usize| {
        let head = &pool.heads[index];
        let (measured, scorer) = (&head.subject.spectra, &scorers[head.database]);
        let from = |measurements, weighting, emphasis| {
            let emphasis_pct = Profile::FULL_EMPHASIS_PCT;
            let profile = Profile { measurements, emphasis_pct, ..Profile::default() };
            Exported::new(model.synthesize(&profile, weighting, emphasis)).score(measured, scorer)
        };
        let own = fold.typed(head);
        let first_three = Measurements::from_fn(|measure| {
            own.get(measure).filter(|_| Measure::SIX[..3].contains(&measure))
        });
        let mut later = pool.heads.iter().cycle().skip(index + 1);
        let stranger = later.find(|other| other.database == head.database && is_scored(other));
        let scores = Contender::ALL.map(|row| match row {
            Contender::Kemar => kemar.score(measured, scorer),
            Contender::Mean => plain.score(measured, scorer),
            Contender::Stranger => {
                from(fold.typed(stranger.unwrap_or(head)), Weighting::Mapped, None)
            }
            Contender::Blank => blank.score(measured, scorer),
            Contender::EqualWeights => from(own.clone(), Weighting::Equal, None),
            Contender::Three => from(first_three.clone(), Weighting::Mapped, None),
            Contender::Uncorrected => {
                from(head.subject.measurements.clone(), Weighting::Mapped, None)
            }
            Contender::Own => from(own.clone(), Weighting::Mapped, None),
            Contender::Emphasised => from(own.clone(), Weighting::Mapped, Some(emphasis)),
            Contender::Measured => scorer.score(measured, measured),
        });
        HeadScores { database: head.database, scores }
    };
    Ok(fold.scored.par_iter().map(score).collect())
}

fn print(pool: &HeadPool, table: &Standings) {
    table[Contender::Own].print_heading(USUAL_FIGURES, pool.databases);
    for row in Contender::ALL {
        table[row].print_row(row.name(), usual_figures);
    }

    print_heading(
        "Personal less each baseline, paired over all heads, ± standard error",
        &["", "LSD, dB", "quadrant error, points", "ITD error, µs"],
    );
    let figures: [fn(&Scores) -> f32; 3] =
        [|scores| scores.lsd_db, |scores| scores.quadrant_error_pct, |scores| scores.itd_error_us];
    for row in [Contender::EqualWeights, Contender::Blank, Contender::Stranger] {
        let cells =
            figures.map(|figure| paired_difference(&table[Contender::Own], &table[row], figure));
        println!("| {} | {} |", row.name(), cells.join(" | "));
    }

    table[Contender::Own]
        .print_heading("The independent observer's quadrant errors, %", pool.databases);
    for row in [Contender::Kemar, Contender::Own, Contender::Emphasised] {
        table[row].print_row(row.name(), |scores| format!("{:.1}", scores.observer_error_pct));
    }
    let gain = paired_difference(&table[Contender::Emphasised], &table[Contender::Own], |scores| {
        scores.observer_error_pct
    });
    println!("\nEmphasis changes them by {gain} points, paired over all heads.");
}

fn paired_difference(a: &ScoresOfEars, b: &ScoresOfEars, figure: fn(&Scores) -> f32) -> String {
    PairedDifference::of(a.all().zip(b.all()).map(|(a, b)| figure(a) - figure(b))).to_string()
}

fn check(
    database: &str,
    means: impl Fn(Contender) -> Scores,
    ceiling: &Ceiling,
    limits: &mut Limits,
) {
    let own = means(Contender::Own);
    ceiling.check(database, own, means(Contender::Measured), limits);
    let mut at_most =
        |what, value, limit| limits.at_most(&format!("{database}, {what}"), value, limit);
    for baseline in [Contender::Blank, Contender::Stranger].map(&means) {
        at_most("LSD against a baseline", own.lsd_db, baseline.lsd_db);
        at_most("ITD error against a baseline", own.itd_error_us, baseline.itd_error_us);
    }
    let emphasised = means(Contender::Emphasised);
    let share = emphasised.observer_error_pct / own.observer_error_pct;
    at_most("the share of the observer's errors that emphasis leaves", share, MOST_OBSERVER_SHARE);
    at_most("the LSD that emphasis adds", emphasised.lsd_db - own.lsd_db, MOST_EXTRA_LSD_DB);
    let contrast_change = (emphasised.contrast_db - own.contrast_db).abs();
    at_most("emphasis's change of contrast", contrast_change, MOST_CONTRAST_CHANGE_DB);
    at_most(
        "contrast with emphasis",
        emphasised.contrast_db,
        means(Contender::Measured).contrast_db,
    );
}
