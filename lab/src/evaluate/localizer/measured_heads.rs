//! Measured heads that the localizer knows, with talkers in diffuse noise.

use std::sync::Arc;

use anyhow::Result;
use earprint_core::dsp::Fourier;
use earprint_core::geometry::Direction;
use earprint_core::hrtf::sofa::SofaFile;
use earprint_core::hrtf::{ImportedHrtf, Responses};
use earprint_core::localize::{AnyHead, Classifier, Estimate, Knowledge, KnownHead, Soundstage};
use rayon::prelude::*;

use super::in_noise::{
    NOISE_SCENES, apart_on_the_horizon, crowd, found, one_talker, shown_in_noise_pct,
};
use super::rooms::in_rooms;
use super::scores::{ScoredSecond, percent, play, reversed_pct};
use super::stages;
use crate::evaluate::talkers::{FRAMES, NoisyStage, RATE, dry_mix, listen};
use crate::evaluate::{Limits, mean};
use crate::localize::train_as_plugin;
use crate::recordings::Recordings;
use crate::swm::Subject;
use crate::train::step;

const SCENES: usize = 200;
/// Of two talkers, and of one in a room.
const HARD_SCENES: usize = 60;
/// Of two dry talkers, and of two in noise who come through another head.
const FEW_SCENES: usize = 30;

struct KnownHeadScores {
    alone: Vec<ScoredSecond>,
    in_rooms: Vec<ScoredSecond>,
    /// For each of two talkers that was found: the error of its direction, if it was given one.
    in_pairs: Vec<Option<f32>>,
    in_dry_pairs: Vec<Option<f32>>,
    /// For each block of two talkers who came through another head: whether it shows a wrong direction.
    on_other_heads: Vec<bool>,
    on_noisy_other_heads: Vec<bool>,
    invented_pct: f32,
}

pub fn run(
    any_head: &Arc<AnyHead>,
    subjects: &[&Subject],
    test_heads: &[Responses],
    talkers: &Recordings,
    limits: &mut Limits,
) -> Result<()> {
    // The subjects are the first of the test's heads.
    let others = stages(&test_heads[subjects.len()..], RATE);
    let scores = step("Fitting and scoring known heads", || {
        let scores = subjects.par_iter().map(|subject| score(any_head, subject, &others, talkers));
        scores.collect::<Result<Vec<_>>>()
    })?;
    let count = scores.len();
    let errors = scores.iter().map(|head| mean(head.alone.iter().map(ScoredSecond::error)));
    let (error, worst) = (mean(errors.clone()), errors.fold(0.0, f32::max));
    let reversed = mean(scores.iter().map(|head| reversed_pct(&head.alone)));
    let shown_error = |block: &ScoredSecond| block.shown().map(|_| block.error());
    let alone: Vec<_> = scores.iter().flat_map(|head| &head.alone).map(shown_error).collect();
    println!(
        "| known head: {count} measured heads | {} | mean error {error:.1}° (worst head {worst:.1}°); front/back errors {reversed:.1}%; {} |",
        alone.len(),
        shown_and_wrong(&alone)
    );
    limits.at_most("known head, mean error", error, 14.0);
    limits.at_most("known head, front/back errors", reversed, 7.0);

    let in_rooms: Vec<_> = scores.iter().flat_map(|head| &head.in_rooms).map(shown_error).collect();
    println!("| known head: in rooms | {} | {} |", in_rooms.len(), shown_and_wrong(&in_rooms));
    let in_pairs: Vec<_> = scores.iter().flat_map(|head| &head.in_pairs).copied().collect();
    let dry: Vec<_> = scores.iter().flat_map(|head| &head.in_dry_pairs).copied().collect();
    for (name, errors, scenes, least_shown) in [
        ("known head: two talkers", in_pairs, HARD_SCENES, 50.0),
        ("known head: two dry talkers", dry, FEW_SCENES, 70.0),
    ] {
        println!("| {name} | {} | {} |", count * 3 * scenes, shown_and_wrong(&errors));
        limits.at_least(&format!("{name}, shown"), percent(&errors, Option::is_some), least_shown);
    }

    let dry: Vec<_> = scores.iter().flat_map(|head| &head.on_other_heads).collect();
    let noisy: Vec<_> = scores.iter().flat_map(|head| &head.on_noisy_other_heads).collect();
    for (name, misled) in [
        ("known head: two talkers through another head", noisy),
        ("known head: two dry talkers through another head", dry),
    ] {
        let wrong = percent(&misled, |&&is_wrong| is_wrong);
        println!("| {name} | {} | a direction over 30° off in {wrong:.1}% |", misled.len());
        limits.at_most(name, wrong, 3.0);
    }

    let invented = mean(scores.iter().map(|head| head.invented_pct));
    let blocks = count * 3 * NOISE_SCENES;
    println!(
        "| known head: no source | {blocks} | a direction in {invented:.1}% of diffuse noise |"
    );
    limits.at_most("known head, directions without a source", invented, 5.0);
    Ok(())
}

fn shown_and_wrong(errors: &[Option<f32>]) -> String {
    let shown = percent(errors, Option::is_some);
    let wrong = percent(errors.iter().flatten(), |&error| error > 30.0);
    format!("a whole direction for {shown:.0}%, and {wrong:.1}% of those over 30° off")
}

fn score(
    any_head: &Arc<AnyHead>,
    subject: &Subject,
    others: &[Soundstage],
    talkers: &Recordings,
) -> Result<KnownHeadScores> {
    let file = SofaFile::read(&subject.file)?;
    let measured = file.responses.clone();
    let hrtf = ImportedHrtf::new("", file)?.hrtf()?;
    let versions = [measured, hrtf.responses(48_000.0)];
    let mixtures = train_as_plugin(Classifier::FullGrid, &versions)?;
    let head = KnownHead::new(&hrtf, Some(&versions[0]), move || Some(mixtures.clone()))?;
    let knowledge = Knowledge::Ears { any_head: any_head.clone(), known: Some(Arc::new(head)) };
    let stages = [Soundstage::new(&versions[0], RATE)];
    let noisy = [NoisyStage::new(&stages[0])];

    let through_others = dry_pairs(&knowledge, others, talkers, HARD_SCENES);
    let noisy_others: Vec<_> = others.iter().map(NoisyStage::new).collect();
    let through_noisy_others = crowd(&knowledge, &noisy_others, talkers, 2, FEW_SCENES);
    Ok(KnownHeadScores {
        alone: one_talker(&knowledge, &noisy, talkers, SCENES),
        in_rooms: in_rooms(&knowledge, &stages, talkers, HARD_SCENES),
        in_pairs: errors_of_found(&crowd(&knowledge, &noisy, talkers, 2, HARD_SCENES)),
        in_dry_pairs: errors_of_found(&dry_pairs(&knowledge, &stages, talkers, FEW_SCENES)),
        on_other_heads: through_others.iter().map(shows_a_wrong_direction).collect(),
        on_noisy_other_heads: through_noisy_others.iter().map(shows_a_wrong_direction).collect(),
        invented_pct: shown_in_noise_pct(&knowledge, &stages),
    })
}

fn dry_pairs(
    knowledge: &Knowledge,
    stages: &[Soundstage],
    talkers: &Recordings,
    scenes: usize,
) -> Vec<(Vec<Direction>, Estimate)> {
    let fourier = Fourier::new(FRAMES);
    play(scenes, |index, random| {
        let stage = &stages[index % stages.len()];
        let truths = apart_on_the_horizon(stage, 2, random);
        let ears = dry_mix(stage, &fourier, talkers, &truths, random);
        let estimates = listen(knowledge, &ears, RATE);
        estimates.into_iter().map(|estimate| (truths.clone(), estimate)).collect()
    })
}

fn errors_of_found(blocks: &[(Vec<Direction>, Estimate)]) -> Vec<Option<f32>> {
    let mut errors = Vec::new();
    for (truths, estimate) in blocks {
        for &truth in truths {
            let direction = found(truth, estimate).map(|source| source.direction);
            errors.extend(direction.map(|shown| shown.map(|shown| shown.angle_to(truth))));
        }
    }
    errors
}

fn shows_a_wrong_direction((truths, estimate): &(Vec<Direction>, Estimate)) -> bool {
    let mut shown = estimate.sources.iter().filter_map(|source| source.direction);
    shown.any(|shown| truths.iter().all(|&truth| shown.angle_to(truth) > 30.0))
}
