//! The localizer on talkers, heads and directions that it was not trained on.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use earprint_core::dsp::seeded;
use earprint_core::geometry::{Direction, fibonacci_sphere};
use earprint_core::hrtf::sofa::SofaFile;
use earprint_core::hrtf::{ImportedHrtf, Responses};
use earprint_core::localize::{Classifier, Estimate, Model, Recipe, Source, Stage};
use earprint_core::swm::{Database, Profile, Subject};
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use super::talkers::{NoisyStage, RATE, Talkers, listen};
use super::{Limits, folds, mean, print_heading};
use crate::train::{read_heads, step, train};

/// A source counts as found within this many degrees of lateral angle.
const TOLERANCE: f32 = 10.0;
const KNOWN_SCENES: usize = 300;
const NOISE_SCENES: usize = 100;

pub fn run(
    databases: &[Database],
    talkers: &Talkers,
    dummy_head: Option<&Path>,
    limits: &mut Limits,
) -> Result<()> {
    let heads = read_heads(databases)?;
    let (training_members, test_members) = folds(heads.len()).swap_remove(0);
    let pick = |members: &[usize]| Vec::from_iter(members.iter().map(|&head| heads[head].clone()));
    let (training, test) = (pick(&training_members), pick(&test_members));
    let model = step("Fitting the unknown head without the test heads", || {
        train(&Recipe::unknown_head(), &training)
    })?;
    let stages: Vec<_> = test.par_iter().map(|head| Stage::new(head, RATE)).collect();

    print_heading(
        "The localizer at 10 dB SNR, in blocks of 1 s",
        &["condition", "blocks", "result"],
    );
    let unseen = format!("unknown head: {} heads left out of training", stages.len());
    lateral_error(&unseen, &model, &stages, talkers, limits);
    if let Some(file) = dummy_head {
        lateral_error(
            "unknown head: a dummy head from another lab",
            &model,
            &[Stage::new(&SofaFile::read(file)?.responses, RATE)],
            talkers,
            limits,
        );
    }
    for (count, least_recall) in [(1, None), (2, Some(0.9)), (3, Some(0.8))] {
        several_talkers(count, least_recall, &model, &stages, talkers, limits);
    }
    no_source(&model, &stages, limits);

    let measured = test_members.iter().filter_map(|&head| databases[0].subjects.get(head));
    known_heads(&Vec::from_iter(measured), talkers, limits)
}

/// Few of CIPIC's directions are the classifier's, and none of a spiral's.
fn known_heads(subjects: &[&Subject], talkers: &Talkers, limits: &mut Limits) -> Result<()> {
    let measured = subjects.par_iter().map(|subject| {
        let versions = ImportedHrtf::versions(SofaFile::read(&subject.file)?)?;
        known_head(&versions, &subject.spectra.directions, talkers)
    });
    let average = || {
        let head = Profile::default().ruler_head().responses(48_000.0);
        known_head(&[head], &Vec::from_iter(fibonacci_sphere(500)), talkers)
    };
    let (scores, average) = step("Fitting and scoring known heads", || {
        let (scores, average) = rayon::join(|| measured.collect::<Result<Vec<_>>>(), average);
        anyhow::Ok((scores?, average?))
    })?;
    let [error, reversed, invented] =
        [0, 1, 2].map(|figure| mean(scores.iter().map(|score| score[figure])));
    let [worst_error, worst_reversed] =
        [0, 1].map(|figure| scores.iter().map(|score| score[figure]).fold(0.0, f32::max));
    let (count, blocks) = (scores.len(), 3 * KNOWN_SCENES);
    println!(
        "| known head: {count} measured heads, between grid points | {} | mean error {error:.1}° (worst head {worst_error:.1}°); front/back errors {reversed:.1}% ({worst_reversed:.1}%) |",
        count * blocks
    );
    println!(
        "| known head: no source | {} | a direction in {invented:.1}% of diffuse noise |",
        count * 3 * NOISE_SCENES
    );
    limits.at_most("known head, mean error", error, 14.0);
    limits.at_most("known head, front/back errors", reversed, 7.0);
    limits.at_most("known head, directions without a source", invented, 5.0);

    // Its two ears are alike, so near the median plane they hold no cue, and it misses both limits.
    let [error, reversed, _] = average;
    println!(
        "| known head: the average head with no emphasis, between grid points | {blocks} | mean error {error:.1}°; front/back errors {reversed:.1}% |"
    );
    Ok(())
}

/// Every block is scored. Where no source is shown, as in a pause, the classifier's favourite
/// counts; a source on its cone alone counts as level and in front.
fn answer(estimate: &Estimate) -> Direction {
    let shown = estimate
        .sources
        .first()
        .map(|source| source.direction.unwrap_or(Direction::new(source.lateral, 0.0)));
    shown.or(estimate.most_likely).unwrap_or(Direction::FRONT)
}

/// Measured directions within the paper's range of elevation.
fn zone(directions: &[Direction]) -> Vec<Direction> {
    directions
        .iter()
        .copied()
        .filter(|direction| (-30.5..60.5).contains(&direction.elevation()))
        .collect()
}

/// Plays `scenes` in all, shared among the `stages`. `place` chooses each one's directions.
fn play(
    model: &Arc<Model>,
    stages: &[Stage],
    talkers: &Talkers,
    scenes: usize,
    place: impl Fn(&Stage, u64) -> Vec<Direction> + Sync,
) -> Vec<(Vec<Direction>, Estimate)> {
    let rooms: Vec<_> = stages.par_iter().map(NoisyStage::new).collect();
    let blocks = (0..scenes).into_par_iter().flat_map_iter(|index| {
        let (scene, seed) = (&rooms[index % rooms.len()], index as u64);
        let directions = place(scene.stage, seed);
        scene
            .estimates(model, talkers, &directions, seed)
            .into_iter()
            .map(move |estimate| (directions.clone(), estimate))
    });
    blocks.collect()
}

fn lateral_error(
    name: &str,
    model: &Arc<Model>,
    stages: &[Stage],
    talkers: &Talkers,
    limits: &mut Limits,
) {
    let blocks = play(model, stages, talkers, 400, |stage, seed| {
        zone(&stage.directions).sample(&mut seeded(seed), 1).copied().collect()
    });
    let error = mean(
        blocks
            .iter()
            .map(|(truth, estimate)| (answer(estimate).lateral() - truth[0].lateral()).abs()),
    );
    let missed = mean(blocks.iter().map(|(_, estimate)| f32::from(estimate.sources.is_empty())));
    println!(
        "| {name} | {} | mean lateral error {error:.1}°; no source in {:.1}% |",
        blocks.len(),
        100.0 * missed
    );
    limits.at_most(name, error, 5.0);
}

/// Talkers stand on the horizon, at least 30° apart in lateral angle. Their number is estimated.
fn several_talkers(
    count: usize,
    least_recall: Option<f32>,
    model: &Arc<Model>,
    stages: &[Stage],
    talkers: &Talkers,
    limits: &mut Limits,
) {
    let blocks = play(model, stages, talkers, 300, |stage, seed| {
        let (horizon, mut random) = (
            Vec::from_iter(
                stage
                    .directions
                    .iter()
                    .copied()
                    .filter(|direction| direction.elevation().abs() < 0.5),
            ),
            seeded(seed),
        );
        let are_apart = |draw: &Vec<Direction>| {
            (0..count).all(|a| (0..a).all(|b| (draw[a].lateral() - draw[b].lateral()).abs() > 29.9))
        };
        std::iter::repeat_with(|| horizon.sample(&mut random, count).copied().collect())
            .find(are_apart)
            .unwrap_or_default()
    });
    let is_found = |truth: &Direction, sources: &[Source]| {
        sources.iter().any(|source| (source.lateral - truth.lateral()).abs() <= TOLERANCE)
    };
    let found: usize = blocks
        .iter()
        .map(|(truth, estimate)| {
            truth.iter().filter(|truth| is_found(truth, &estimate.sources)).count()
        })
        .sum();
    let reported: usize = blocks.iter().map(|(_, estimate)| estimate.sources.len()).sum();
    let (recall, precision) =
        (found as f32 / (count * blocks.len()) as f32, found as f32 / reported as f32);
    let name =
        format!("unknown head: {}", ["one talker", "two talkers", "three talkers"][count - 1]);
    println!("| {name} | {} | recall {recall:.3}, precision {precision:.2} |", blocks.len());
    if let Some(least) = least_recall {
        limits.at_least(&format!("{name}, recall"), recall, least);
        limits.at_least(&format!("{name}, precision"), precision, 0.85);
    }
}

/// The percentage of blocks that show a direction.
fn shown_pct(blocks: &[Estimate]) -> f32 {
    100.0 * mean(blocks.iter().map(|estimate| f32::from(!estimate.sources.is_empty())))
}

fn shown_in_noise_pct(model: &Arc<Model>, stages: &[Stage]) -> f32 {
    let scenes = (0..NOISE_SCENES).into_par_iter();
    shown_pct(
        &scenes
            .flat_map_iter(|seed| {
                NoisyStage::noise_alone(&stages[seed % stages.len()], model, seed as u64)
            })
            .collect::<Vec<_>>(),
    )
}

fn no_source(model: &Arc<Model>, stages: &[Stage], limits: &mut Limits) {
    let in_noise = shown_in_noise_pct(model, stages);
    let in_silence = shown_pct(&listen(model, &[vec![0.0; 3 * RATE], vec![0.0; 3 * RATE]]));
    println!(
        "| unknown head: no source | {} | a direction in {in_noise:.1}% of diffuse noise, {in_silence:.1}% of silence |",
        3 * NOISE_SCENES
    );
    limits.at_most("unknown head, directions without a source", in_noise.max(in_silence), 5.0);
}

/// The mean error in degrees; the percentage of front/back errors, among directions more than 10°
/// from that plane; and the percentage of diffuse noise that shows a direction.
fn known_head(
    versions: &[Responses],
    directions: &[Direction],
    talkers: &Talkers,
) -> Result<[f32; 3]> {
    let model = train(&Recipe::known(2, Classifier::FullGrid), versions)?;
    let (stages, directions) = ([Stage::new(&versions[0], RATE)], zone(directions));
    let blocks = play(&model, &stages, talkers, KNOWN_SCENES, |_, seed| {
        directions.sample(&mut seeded(seed), 1).copied().collect()
    });
    let error = mean(blocks.iter().map(|(truth, estimate)| answer(estimate).angle_to(truth[0])));
    let clear =
        blocks.iter().filter(|(truth, _)| truth[0].vector().x.abs() > 10f32.to_radians().sin());
    let reversed = mean(clear.map(|(truth, estimate)| {
        f32::from(answer(estimate).vector().x * truth[0].vector().x < 0.0)
    }));
    Ok([error, 100.0 * reversed, shown_in_noise_pct(&model, &stages)])
}
