//! The default method on heads that were left out of its training.

use anyhow::Result;
use earprint_core::hrtf::metrics::{Scores, ScoringGrid};
use earprint_core::hrtf::{HrtfSet, Spectra};
use earprint_core::swm::{
    Config, Database, Measure, Measurements, Model, Pool, PooledHead, Profile, Weighting,
};
use rayon::prelude::*;

use super::{FOLDS, Limits, folds, mean, print_heading};
use crate::train::{SEED, step};

#[derive(Clone, Copy, PartialEq)]
enum Row {
    Kemar,
    Mean,
    Stranger,
    Blank,
    EqualWeights,
    Three,
    Uncorrected,
    Own,
    Measured,
}

const ROWS: [(Row, &str); 9] = [
    (Row::Kemar, "KEMAR"),
    (Row::Mean, "plain mean of the heads"),
    (Row::Stranger, "another person's measurements"),
    (Row::Blank, "no measurements (Average head)"),
    (Row::EqualWeights, "own six, equal weights"),
    (Row::Three, "own first three"),
    (Row::Uncorrected, "own six, without the lab's offset removed"),
    (Row::Own, "**own six (Personal)**"),
    (Row::Measured, "own measured HRTF"),
];

/// LSD in dB, quadrant error in per cent and ITD error in µs, for CIPIC and HUTUBS.
const LIMITS: [[f32; 3]; 2] = [[4.29, 25.2, 31.0], [4.10, 22.6, 20.0]];

struct Outcome {
    database: usize,
    scores: [Scores; ROWS.len()],
}

pub fn run(databases: &[Database], limits: &mut Limits) -> Result<()> {
    let pool = step("Aligning the ears", || Pool::new(databases))?;
    let grids: Vec<_> = databases
        .iter()
        .map(|database| ScoringGrid::new(&database.subjects[0].spectra.directions))
        .collect();
    let fit_and_score = |(training, test): (Vec<usize>, Vec<usize>)| -> Result<Vec<Outcome>> {
        let model = Model::fit(&pool, &training, Config::Aligned, SEED)?;
        let fixed = [
            model.kemar(),
            pool.mean(&training)?,
            model.synthesize(&Profile::default(), Weighting::Mapped),
        ]
        .map(|hrtf| as_exported(&hrtf));
        let scored = test.into_iter().filter(|&head| is_scored(&pool.heads[head]));
        Ok(scored
            .map(|head| score(&pool, head, &model, &fixed, &grids[pool.heads[head].database]))
            .collect())
    };
    let outcomes = step(&format!("Fitting and scoring {FOLDS} folds"), || {
        folds(pool.heads.len()).into_par_iter().map(fit_and_score).collect::<Result<Vec<_>>>()
    })?;
    report(databases, &outcomes.into_iter().flatten().collect::<Vec<_>>(), limits);
    Ok(())
}

/// CIPIC's complete subjects, and those of HUTUBS who were measured.
fn is_scored(head: &PooledHead) -> bool {
    if head.database == 0 {
        head.subject.has(Measure::all())
    } else {
        head.subject.has(Measure::SIX)
    }
}

/// Scores pass through the filters that users get, not just the model's spectra.
fn as_exported(hrtf: &HrtfSet) -> (HrtfSet, Spectra) {
    (hrtf.clone(), Spectra::measure(&hrtf.responses(44_100.0)))
}

fn score(
    pool: &Pool,
    index: usize,
    model: &Model,
    [kemar, plain, blank]: &[(HrtfSet, Spectra); 3],
    grid: &ScoringGrid,
) -> Outcome {
    let head = &pool.heads[index];
    let measured = &head.subject.spectra;
    let against = |(hrtf, exported): &(HrtfSet, Spectra)| {
        let mut hint = 0;
        let corners: Vec<_> = measured
            .directions
            .iter()
            .map(|&direction| hrtf.mesh().locate(direction, &mut hint))
            .collect();
        grid.score(&exported.resample(&measured.directions, &corners), measured)
    };
    let from = |measurements, weighting| {
        against(&as_exported(
            &model.synthesize(&Profile { measurements, ..Profile::default() }, weighting),
        ))
    };
    let typed =
        |head: &PooledHead| model.without_lab_offset(&head.subject.measurements, head.database);
    let own = typed(head);
    let mut later = pool.heads.iter().cycle().skip(index + 1);
    let stranger =
        later.find(|other| other.database == head.database && is_scored(other)).unwrap_or(head);
    let scores = ROWS.map(|(row, _)| match row {
        Row::Kemar => against(kemar),
        Row::Mean => against(plain),
        Row::Stranger => from(typed(stranger), Weighting::Mapped),
        Row::Blank => against(blank),
        Row::EqualWeights => from(own.clone(), Weighting::Equal),
        Row::Three => from(
            Measurements::from_fn(|measure| {
                own.get(measure).filter(|_| Measure::SIX[..3].contains(&measure))
            }),
            Weighting::Mapped,
        ),
        Row::Uncorrected => from(head.subject.measurements.clone(), Weighting::Mapped),
        Row::Own => from(own.clone(), Weighting::Mapped),
        Row::Measured => grid.score(measured, measured),
    });
    Outcome { database: head.database, scores }
}

fn report(databases: &[Database], outcomes: &[Outcome], limits: &mut Limits) {
    let of = |database| outcomes.iter().filter(move |outcome| outcome.database == database);
    let figures = |scores: Scores| {
        [scores.lsd_db, scores.quadrant_error_pct, scores.itd_error_us, scores.contrast_db]
    };
    let means = |database, row: Row| {
        [0, 1, 2, 3].map(|figure| {
            mean(of(database).map(|outcome| figures(outcome.scores[row as usize])[figure]))
        })
    };
    let names = databases
        .iter()
        .enumerate()
        .map(|(index, database)| format!("{} ({} heads)", database.name, of(index).count()));
    print_heading(
        "Directional LSD, dB / modelled quadrant error, % / ITD error, µs / contrast, dB",
        &Vec::from_iter([String::new()].into_iter().chain(names)),
    );
    for (row, name) in ROWS {
        let cells =
            [0, 1].map(|database| means(database, row)).map(|[lsd, quadrant, itd, contrast]| {
                format!("{lsd:.2} / {quadrant:.1} / {itd:.1} / {contrast:.2}")
            });
        println!("| {name} | {} |", cells.join(" | "));
    }

    print_heading(
        "Personal less each baseline, paired over all heads, ± standard error",
        &["", "LSD, dB", "quadrant error, points", "ITD error, µs"],
    );
    for row in [Row::EqualWeights, Row::Blank, Row::Stranger] {
        let cells = [0, 1, 2].map(|figure| {
            let differences = outcomes.iter().map(|outcome| {
                figures(outcome.scores[Row::Own as usize])[figure]
                    - figures(outcome.scores[row as usize])[figure]
            });
            let centre = mean(differences.clone());
            let variance = mean(differences.map(|difference| (difference - centre).powi(2)));
            format!("{centre:+.3} ± {:.3}", (variance / (outcomes.len() - 1) as f32).sqrt())
        });
        println!("| {} | {} |", ROWS[row as usize].1, cells.join(" | "));
    }

    for (index, database) in databases.iter().enumerate() {
        let own = means(index, Row::Own);
        let mut check = |figure: usize, limit| {
            limits.at_most(
                &format!(
                    "{} {}",
                    database.name,
                    ["LSD", "quadrant error", "ITD error", "contrast"][figure]
                ),
                own[figure],
                limit,
            )
        };
        LIMITS[index].into_iter().enumerate().for_each(|(figure, limit)| check(figure, limit));
        check(3, means(index, Row::Measured)[3]);
        for baseline in [Row::Blank, Row::Stranger].map(|row| means(index, row)) {
            check(0, baseline[0]);
            check(2, baseline[2]);
        }
    }
}
