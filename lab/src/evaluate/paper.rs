//! Tables 1 and 2 of Qi and Tao, on CIPIC's own grid, with every complete subject held out once.

use anyhow::{Context, Result};
use earprint_core::dsp::db_to_gain;
use earprint_core::hrtf::{BIN_HZ, Spectra};
use earprint_core::swm::mapping::MappingConfig;
use earprint_core::swm::{Config, Measure, lasso};
use nalgebra::{DMatrix, DVector};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, concatenate, s, stack};
use rayon::prelude::*;

use super::{Limits, PairedDifference, folds, mean, print_heading};
use crate::swm::{Database, best_lambda, fit_mapping, fit_regression, min_max, smooth_constant_q};
use crate::train::{SEED, step};

/// 200 Hz to 20 kHz.
const FIRST_BIN: usize = 2;
const BINS: usize = 115;
const BAND_EDGES_KHZ: [f32; 7] = [0.2, 1.0, 2.0, 4.0, 8.0, 15.0, 20.0];

/// Each method with the paper's LSD, RMSE and RRMSE, and its LSD in each band.
const METHODS: [(&str, &[f32], &[f32]); 7] = [
    ("least squares", &[13.29, 0.0809, 0.1695], &[]),
    ("signed sparse weights", &[7.03, 0.1063, 0.2234], &[2.08, 3.82, 4.98, 6.74, 9.48, 10.01]),
    ("Sparse weights", &[5.61, 0.0765, 0.1588], &[3.34, 2.42, 2.80, 3.64, 5.61, 5.85]),
    ("SWM", &[4.30, 0.0715, 0.1488], &[1.07, 1.68, 2.39, 3.21, 4.97, 5.16]),
    ("OptWT", &[3.90, 0.0724, 0.1510], &[0.86, 1.16, 2.25, 2.89, 4.16, 4.55]),
    ("mean of subjects", &[], &[]),
    ("KEMAR", &[], &[]),
];

/// The rows of the methods that are compared.
const LEAST_SQUARES: usize = 0;
const SIGNED: usize = 1;
const SPARSE: usize = 2;
const SWM: usize = 3;
const OPTIMAL: usize = 4;
const MEAN: usize = 5;
const KEMAR: usize = 6;

/// The paper's figures come from one split, with this many test subjects.
const PAPER_TEST_SUBJECTS: usize = 5;
/// A method beats another if its LSD is lower by this much, and by two standard errors more.
const MARGIN_DB: f32 = 0.02;
/// The control's measurements are this many principal components, and it has this many folds.
const CONTROL_COMPONENTS: usize = 5;
const CONTROL_FOLDS: usize = 3;
/// Even there the published mapping gains little, but a constant head gains nothing.
const CONTROL_GAIN_DB: f32 = 0.005;

/// One subject's mean square errors.
struct SquareErrors {
    db_by_bin: Array1<f32>,
    magnitude: f32,
    /// The mean square of the predicted magnitude itself.
    power: f32,
}

pub fn run(cipic: &Database, limits: &mut Limits) -> Result<()> {
    let flat = |spectra: &Spectra| {
        Array1::from_iter(
            smooth_constant_q(&spectra.db)
                .slice(s![.., .., FIRST_BIN..FIRST_BIN + BINS])
                .iter()
                .copied(),
        )
    };
    let table =
        |rows: Vec<Array1<f32>>| stack(Axis(0), &Vec::from_iter(rows.iter().map(|row| row.view())));
    let complete = cipic.subjects.iter().filter(|subject| subject.has(Measure::all()));
    let spectra = table(complete.clone().map(|subject| flat(&subject.spectra)).collect())?;
    let features =
        table(complete.map(|subject| Config::Paper.features(&subject.measurements)).collect())?;
    let kemar = flat(cipic.kemar.as_ref().context("CIPIC lacks its KEMAR")?);
    let errors: Vec<_> = step("Reproducing the paper's tables", || {
        folds(spectra.nrows())
            .into_par_iter()
            .flat_map_iter(|(training, test)| fold(&features, &spectra, &kemar, &training, &test))
            .collect()
    });
    print_tables(&errors);
    print_splits(&errors);
    let control = step("Running the paper's control", || control(&spectra));
    check(&errors, control, limits);
    Ok(())
}

/// On real measurements SWM ties with the mean of the subjects, so no figure of the table tells it
/// from a constant head. Here its measurements do hold the answer, since they are made from each
/// subject's own spectra. Returns its LSD less the mean's.
fn control(spectra: &Array2<f32>) -> PairedDifference {
    let features = principal_components(spectra);
    let score = |(training, test): (Vec<usize>, Vec<usize>)| {
        let known = spectra.select(Axis(0), &training);
        let known_features = features.select(Axis(0), &training);
        let mapping =
            fit_mapping(known_features.view(), known.view(), MappingConfig::Published, SEED);
        let difference = |subject: usize| {
            let lsd = |weights: Array1<f32>| {
                let blend = weights.dot(&known) / weights.sum();
                mean((blend - spectra.row(subject)).pow2()).sqrt()
            };
            lsd(mapping.weights(features.row(subject))) - lsd(mapping.equal_weights())
        };
        Vec::from_iter(test.into_iter().map(difference))
    };
    let folds = folds(spectra.nrows()).into_par_iter().take(CONTROL_FOLDS);
    PairedDifference::of(folds.flat_map_iter(score).collect::<Vec<_>>())
}

/// Each row's place along the first few.
fn principal_components(rows: &Array2<f32>) -> Array2<f32> {
    let count = rows.nrows();
    let centred = rows - rows.sum_axis(Axis(0)) / count as f32;
    let gram = lasso::gram(centred.view());
    let components = DMatrix::from_fn(count, count, |a, b| gram[[a, b]]).svd(true, false);
    let places = components.u.expect("they were asked for");
    Array2::from_shape_fn((count, CONTROL_COMPONENTS), |place| places[place] as f32)
}

fn fold(
    all_features: &Array2<f32>,
    all_spectra: &Array2<f32>,
    kemar: &Array1<f32>,
    training: &[usize],
    test: &[usize],
) -> Vec<[SquareErrors; 7]> {
    let (features, spectra) =
        (all_features.select(Axis(0), training), all_spectra.select(Axis(0), training));
    let mapping = fit_mapping(features.view(), spectra.view(), MappingConfig::Published, SEED);
    let regression = fit_regression(features.view());
    let (scaled_features, least_feature, feature_span) = min_max(features.view());
    let (scaled_spectra, least_db, db_span) = min_max(spectra.view());
    // A signed lasso is a non-negative one over the subjects and their negatives.
    let signed = concatenate![Axis(0), scaled_features, -&scaled_features];
    let lambda = best_lambda(scaled_features.view()) * features.ncols() as f64;
    let predict = |&subject: &usize| {
        let (own, truth) = (all_features.row(subject), all_spectra.row(subject));
        let scaled = (&own - &least_feature) / &feature_span;
        let combine = |weights: Array1<f32>| weights.dot(&scaled_spectra) * &db_span + &least_db;
        let blend = |weights: Array1<f32>| combine(&weights / weights.sum());
        let halves = lasso::solve(
            lasso::gram(signed.view()).view(),
            signed.dot(&scaled).mapv(f64::from).view(),
            lambda,
            &[],
        );
        let predictions = [
            combine(least_squares(scaled_features.view(), scaled.view())),
            combine(&halves.slice(s![..training.len()]) - &halves.slice(s![training.len()..])),
            blend(regression.sparse_weights(own)),
            blend(mapping.weights(own)),
            combine(least_squares(scaled_spectra.view(), ((&truth - &least_db) / &db_span).view())),
            blend(mapping.equal_weights()),
            kemar.clone(),
        ];
        predictions.map(|predicted| {
            let squares = (&predicted - &truth).pow2();
            let [predicted, truth] = [predicted.view(), truth].map(|db| db.mapv(db_to_gain));
            SquareErrors {
                db_by_bin: Array1::from_shape_fn(BINS, |bin| {
                    mean(squares.slice(s![bin..;BINS]).iter().copied())
                }),
                magnitude: mean((&predicted - truth).pow2()),
                power: mean(predicted.pow2()),
            }
        })
    };
    test.iter().map(predict).collect()
}

fn least_squares(rows: ArrayView2<f32>, target: ArrayView1<f32>) -> Array1<f32> {
    let (gram, products) = (lasso::gram(rows), rows.dot(&target));
    let gram = DMatrix::from_fn(rows.nrows(), rows.nrows(), |a, b| gram[[a, b]]);
    let weights = gram.lu().solve(&DVector::from_fn(rows.nrows(), |row, _| products[row].into()));
    weights.expect("the subjects are independent").iter().map(|&weight| weight as f32).collect()
}

fn print_tables(errors: &[[SquareErrors; 7]]) {
    let lsd = |method: usize, khz: &[f32]| {
        let bins = (0..BINS)
            .filter(|bin| (khz[0]..khz[1]).contains(&((FIRST_BIN + bin) as f32 * BIN_HZ / 1e3)));
        mean(bins.flat_map(|bin| errors.iter().map(move |subject| subject[method].db_by_bin[bin])))
            .sqrt()
    };
    let beside = |ours: f32, papers: Option<&f32>, digits: usize| {
        format!("{ours:.digits$}{}", papers.map_or(String::new(), |papers| format!(" ({papers})")))
    };
    let overall: [f32; 7] = std::array::from_fn(|method| lsd(method, &[0.2, 20.0]));
    print_heading(
        &format!("Table 1, on {} subjects, with the paper's figures in brackets", errors.len()),
        &["", "LSD, dB", "RMSE", "RRMSE"],
    );
    for (method, (name, papers, _)) in METHODS.into_iter().enumerate() {
        let magnitude = mean(errors.iter().map(|subject| subject[method].magnitude));
        // With the measured phase, Parseval's theorem gives the error of the impulse responses.
        let rmse = (2.0 * magnitude / 256.0).sqrt();
        let relative =
            (magnitude / mean(errors.iter().map(|subject| subject[method].power))).sqrt();
        println!(
            "| {name} | {} | {} | {} |",
            beside(overall[method], papers.first(), 3),
            beside(rmse, papers.get(1), 4),
            beside(relative, papers.get(2), 4)
        );
    }
    let bands = BAND_EDGES_KHZ.windows(2).map(|edges| format!("{} to {}", edges[0], edges[1]));
    print_heading(
        "Table 2: LSD in dB by band",
        &Vec::from_iter(["kHz".to_owned()].into_iter().chain(bands)),
    );
    for (method, (name, _, papers)) in METHODS.into_iter().enumerate() {
        let cells = BAND_EDGES_KHZ
            .windows(2)
            .enumerate()
            .map(|(band, edges)| beside(lsd(method, edges), papers.get(band), 2));
        println!("| {name} | {} |", Vec::from_iter(cells).join(" | "));
    }
}

/// Each subject's mean square error in dB², with one method.
fn squares(errors: &[[SquareErrors; 7]], method: usize) -> Vec<f32> {
    errors.iter().map(|subject| mean(subject[method].db_by_bin.iter().copied())).collect()
}

/// How much luck the paper's figure would take: every way to pick its test subjects is tried.
fn print_splits(errors: &[[SquareErrors; 7]]) {
    let papers_db = METHODS[SWM].1[0];
    let [swm, constant] = [SWM, MEAN].map(|method| {
        let squares = squares(errors, method);
        let budget = PAPER_TEST_SUBJECTS as f32 * papers_db * papers_db;
        let [within, all] = [budget, f32::INFINITY]
            .map(|budget| selections_within(&squares, PAPER_TEST_SUBJECTS, budget));
        100.0 * within as f32 / all as f32
    });
    println!(
        "\nOf all sets of {PAPER_TEST_SUBJECTS} test subjects, {swm:.1}% reach the paper's \
         {papers_db:.2} dB with SWM, and {constant:.1}% with the mean of the subjects."
    );
}

/// In how many ways `count` of the `values` can be picked so that their sum is within the `budget`.
fn selections_within(values: &[f32], count: usize, budget: f32) -> usize {
    if count == 0 {
        return usize::from(budget >= 0.0);
    }
    let starting_at =
        |first: usize| selections_within(&values[first + 1..], count - 1, budget - values[first]);
    (0..values.len()).map(starting_at).sum()
}

fn check(errors: &[[SquareErrors; 7]], control: PairedDifference, limits: &mut Limits) {
    let less = |method: usize, other: usize| {
        let pairs = squares(errors, method).into_iter().zip(squares(errors, other));
        let difference = PairedDifference::of(pairs.map(|(one, other)| one.sqrt() - other.sqrt()));
        (format!("{} less {}", METHODS[method].0, METHODS[other].0), difference)
    };
    // The paper's order of its methods, and SWM against the usual dummy head.
    let order =
        [(SIGNED, LEAST_SQUARES), (SPARSE, SIGNED), (SWM, SPARSE), (OPTIMAL, SWM), (SWM, KEMAR)];
    print_heading("LSD in dB, paired over the subjects, ± standard error", &["", "difference"]);
    for (name, difference) in order.map(|(better, worse)| less(better, worse)) {
        println!("| {name} | {difference} |");
        limits.at_most(&name, difference.mean + 2.0 * difference.standard_error, -MARGIN_DB);
    }
    let (name, tie) = less(SWM, MEAN);
    println!("| {name} | {tie} |");
    limits.at_most(&name, tie.mean, MARGIN_DB);
    println!("| the same, in the control | {control} |");
    limits.at_most("the control, SWM less mean of subjects", control.mean, -CONTROL_GAIN_DB);
    let optimal = mean(squares(errors, OPTIMAL)).sqrt();
    limits.at_most("OptWT's distance from 3.92 dB", (optimal - 3.92).abs(), 0.1);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_selection_is_counted_once() {
        // Of the six pairs, 1 + 2, 1 + 3, 1 + 4 and 2 + 3 are within 5.
        let within = |budget| selections_within(&[4.0, 1.0, 3.0, 2.0], 2, budget);
        assert_eq!([within(5.0), within(f32::INFINITY)], [4, 6]);
    }
}
