//! An unknown head in diffuse noise: one talker, several, and none.

use earprint_core::dsp::{Fourier, Random, seeded};
use earprint_core::geometry::Direction;
use earprint_core::hrtf::Responses;
use earprint_core::localize::{Estimate, HeardSource, Knowledge, Soundstage};
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use super::scores::{ScoredSecond, are_apart, measured_in_zone, percent, play};
use super::stages;
use crate::evaluate::talkers::{FRAMES, NoisyStage, RATE, listen};
use crate::evaluate::{Limits, mean};
use crate::recordings::Recordings;

/// A source counts as found within this many degrees of lateral angle.
const TOLERANCE: f32 = 10.0;
pub const NOISE_SCENES: usize = 100;

/// How many talkers there are, and the least recall and precision.
const CROWDS: [(usize, &str, [f32; 2]); 2] =
    [(2, "two talkers", [0.903, 0.93]), (3, "three talkers", [0.87, 0.925])];

pub fn run(
    unknown: &Knowledge,
    heads: &[Responses],
    dummy: Option<&Responses>,
    talkers: &Recordings,
    limits: &mut Limits,
) {
    let stages = stages(heads, RATE);
    let noisy: Vec<_> = stages.par_iter().map(NoisyStage::new).collect();
    let name = format!("unknown head: {} heads left out of training", heads.len());
    lateral_error(&name, &one_talker(unknown, &noisy, talkers, 400), limits);
    if let Some(dummy) = dummy {
        let stage = Soundstage::new(dummy, RATE);
        let blocks = one_talker(unknown, &[NoisyStage::new(&stage)], talkers, 400);
        lateral_error("unknown head: a dummy head from another lab", &blocks, limits);
    }
    for (count, name, [least_recall, least_precision]) in CROWDS {
        let blocks = crowd(unknown, &noisy, talkers, count, 300);
        let [recall, precision] = recall_and_precision(&blocks);
        let name = format!("unknown head: {name}");
        println!("| {name} | {} | recall {recall:.3}, precision {precision:.3} |", blocks.len());
        limits.at_least(&format!("{name}, recall"), recall, least_recall);
        limits.at_least(&format!("{name}, precision"), precision, least_precision);
    }

    let in_noise = shown_in_noise_pct(unknown, &stages);
    let in_silence = shown_pct(&listen(unknown, &[vec![0.0; FRAMES], vec![0.0; FRAMES]], RATE));
    let result =
        format!("a direction in {in_noise:.1}% of diffuse noise, {in_silence:.1}% of silence");
    println!("| unknown head: no source | {} | {result} |", 3 * NOISE_SCENES);
    limits.at_most("unknown head, directions without a source", in_noise.max(in_silence), 0.5);
}

pub fn one_talker(
    knowledge: &Knowledge,
    stages: &[NoisyStage],
    talkers: &Recordings,
    scenes: usize,
) -> Vec<ScoredSecond> {
    play(scenes, |index, random| {
        let noisy = &stages[index % stages.len()];
        let truth = measured_in_zone(noisy.stage, random);
        ScoredSecond::all(truth, noisy.estimates(knowledge, talkers, &[truth], index as u64))
    })
}

fn lateral_error(name: &str, blocks: &[ScoredSecond], limits: &mut Limits) {
    let error = mean(blocks.iter().map(ScoredSecond::lateral_error));
    let missed = percent(blocks, |block| block.estimate.sources.is_empty());
    let result = format!("mean lateral error {error:.1}°; no source in {missed:.1}%");
    println!("| {name} | {} | {result} |", blocks.len());
    limits.at_most(name, error, 5.0);
}

/// Talkers stand on the horizon, at least 30° apart in lateral angle. Their number is estimated.
pub fn crowd(
    knowledge: &Knowledge,
    stages: &[NoisyStage],
    talkers: &Recordings,
    count: usize,
    scenes: usize,
) -> Vec<(Vec<Direction>, Estimate)> {
    play(scenes, |index, _| {
        let noisy = &stages[index % stages.len()];
        let truth = apart_on_the_horizon(noisy.stage, count, &mut seeded(index as u64));
        let estimates = noisy.estimates(knowledge, talkers, &truth, index as u64);
        estimates.into_iter().map(|estimate| (truth.clone(), estimate)).collect()
    })
}

pub fn apart_on_the_horizon(
    stage: &Soundstage,
    count: usize,
    random: &mut Random,
) -> Vec<Direction> {
    let mut horizon = stage.directions.clone();
    horizon.retain(|direction| direction.elevation().abs() < 0.5);
    loop {
        let draw: Vec<_> = horizon.sample(random, count).copied().collect();
        if are_apart(&draw) {
            return draw;
        }
    }
}

/// The source that was found for a talker.
pub fn found(truth: Direction, estimate: &Estimate) -> Option<&HeardSource> {
    estimate.sources.iter().find(|source| (source.lateral - truth.lateral()).abs() <= TOLERANCE)
}

fn recall_and_precision(blocks: &[(Vec<Direction>, Estimate)]) -> [f32; 2] {
    let (mut talkers, mut hits, mut reported) = (0, 0, 0);
    for (truth, estimate) in blocks {
        talkers += truth.len();
        hits += truth.iter().filter_map(|&truth| found(truth, estimate)).count();
        reported += estimate.sources.len();
    }
    [hits as f32 / talkers as f32, hits as f32 / reported as f32]
}

fn shown_pct(blocks: &[Estimate]) -> f32 {
    percent(blocks, |estimate| !estimate.sources.is_empty())
}

pub fn shown_in_noise_pct(knowledge: &Knowledge, stages: &[Soundstage]) -> f32 {
    let fourier = Fourier::new(FRAMES);
    shown_pct(&play(NOISE_SCENES, |index, random| {
        listen(knowledge, &stages[index % stages.len()].diffuse_noise(&fourier, random), RATE)
    }))
}
