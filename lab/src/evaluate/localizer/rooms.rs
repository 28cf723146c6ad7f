//! An unknown head in rooms, and with a talker who walks round it.

use std::f32::consts::PI;

use earprint_core::dsp::{Fourier, Random, seeded};
use earprint_core::geometry::Direction;
use earprint_core::hrtf::Responses;
use earprint_core::localize::{Knowledge, Soundstage, with_unit_power};
use rand::RngExt;
use rayon::prelude::*;

use super::scores::{ScoredSecond, measured_in_zone, percent, play};
use super::{Sounds, WIDE_RATE, stages};
use crate::evaluate::talkers::{FRAMES, NoisyStage, RATE, SNR_DB, add_to, listen};
use crate::evaluate::{Limits, mean};
use crate::localize::Rooms;
use crate::recordings::Recordings;

const SCENES: usize = 300;
const ROOM_SNR_DB: f32 = 30.0;
const DEGREES_A_SECOND: f32 = 90.0;
/// A moving sound is made of overlapping grains that are this many samples apart.
const GRAIN_STEP: usize = 256;

pub fn run(unknown: &Knowledge, heads: &[Responses], sounds: &Sounds, limits: &mut Limits) {
    let rows = [
        ("one talker in rooms", sounds.talkers, RATE, 5.0, 95.0),
        ("music in rooms", &sounds.music, WIDE_RATE, 6.0, 80.0),
    ];
    for (name, recordings, rate, most_error, least_shown) in rows {
        let blocks = in_rooms(unknown, &stages(heads, rate), recordings, SCENES);
        let is_shown = |block: &&ScoredSecond| !block.estimate.sources.is_empty();
        let error = mean(blocks.iter().filter(is_shown).map(ScoredSecond::lateral_error));
        let phantoms = mean(blocks.iter().map(|block| block.phantoms() as f32));
        let shown = percent(&blocks, |block| is_shown(&block));
        println!(
            "| {name} | {} | mean lateral error {error:.1}°; {phantoms:.3} phantoms a block; a direction in {shown:.1}% |",
            blocks.len()
        );
        limits.at_most(&format!("{name}, lateral error"), error, most_error);
        limits.at_most(&format!("{name}, phantoms"), phantoms, 0.1);
        limits.at_least(&format!("{name}, blocks with a direction"), shown, least_shown);
    }

    let blocks = circling(unknown, &stages(heads, RATE), sounds.talkers);
    let error = mean(blocks.iter().map(ScoredSecond::lateral_error));
    let single = percent(&blocks, |block| block.estimate.sources.len() == 1);
    let name = "a talker circling at 90°/s, at 10 dB SNR";
    let result = format!("mean lateral error {error:.1}°; exactly one source in {single:.1}%");
    println!("| {name} | {} | {result} |", blocks.len());
    limits.at_most(&format!("{name}, lateral error"), error, 7.0);
    limits.at_least(&format!("{name}, blocks with one source"), single, 90.0);
}

/// A sound of unit power, and its reverberation in a new room. The `sound` fills the `fourier`.
pub fn in_a_room(
    stage: &Soundstage,
    fourier: &Fourier,
    sound: &[f32],
    direction: Direction,
    random: &mut Random,
) -> Vec<Vec<f32>> {
    let mut ears = stage.place(fourier, &fourier.forward(sound), direction);
    let room = Rooms::new(stage, random).reverberate(fourier, sound, random);
    add_to(&mut ears, &room, 1.0);
    ears
}

pub fn in_rooms(
    knowledge: &Knowledge,
    stages: &[Soundstage],
    recordings: &Recordings,
    scenes: usize,
) -> Vec<ScoredSecond> {
    let rate = stages[0].rate() as usize;
    let fourier = Fourier::new(2 * rate);
    let noise = |stage: &Soundstage| stage.diffuse_noise(&fourier, &mut seeded(u64::MAX));
    let noises: Vec<_> = stages.par_iter().map(noise).collect();
    play(scenes, |index, random| {
        let (stage, noise) = (&stages[index % stages.len()], &noises[index % stages.len()]);
        let truth = measured_in_zone(stage, random);
        let sound = recordings.excerpt(fourier.size(), random);
        let mut ears = in_a_room(stage, &fourier, &sound, truth, random);
        Soundstage::add_noise(&mut ears, noise, ROOM_SNR_DB, random);
        ScoredSecond::all(truth, listen(knowledge, &ears, rate))
    })
}

fn circling(unknown: &Knowledge, stages: &[Soundstage], talkers: &Recordings) -> Vec<ScoredSecond> {
    let noisy: Vec<_> = stages.par_iter().map(NoisyStage::new).collect();
    play(SCENES, |index, random| {
        let noisy = &noisy[index % noisy.len()];
        let start = random.random_range(-180.0..180.0);
        let speed = if random.random() { DEGREES_A_SECOND } else { -DEGREES_A_SECOND };
        let place = |seconds: f32| Direction::new(start + speed * seconds, 0.0);
        let mut ears = moving(noisy.stage, &talkers.excerpt(FRAMES, random), place);
        noisy.add_noise(&mut ears, SNR_DB, random);
        let blocks = listen(unknown, &ears, RATE).into_iter().zip([0.5, 1.0, 1.5]);
        blocks.map(|(estimate, middle)| ScoredSecond { truth: place(middle), estimate }).collect()
    })
}

/// The `sound` on its way, at unit power.
pub fn moving(
    stage: &Soundstage,
    sound: &[f32],
    place: impl Fn(f32) -> Direction,
) -> Vec<Vec<f32>> {
    let fourier = Fourier::new(4 * GRAIN_STEP);
    let hann = |index: usize| (PI * index as f32 / (2 * GRAIN_STEP) as f32).sin().powi(2);
    let mut ears = vec![vec![0.0; sound.len()]; 2];
    for start in (0..sound.len()).step_by(GRAIN_STEP) {
        let grain = sound[start..].iter().take(2 * GRAIN_STEP).enumerate();
        let grain: Vec<_> = grain.map(|(index, sample)| sample * hann(index)).collect();
        let spectrum = fourier.forward(&grain);
        let responses = stage.responses(place((start + GRAIN_STEP) as f32 / stage.rate()));
        for (ear, response) in ears.iter_mut().zip(responses) {
            let heard = fourier.filtered(&spectrum, &response);
            ear[start..].iter_mut().zip(heard).for_each(|(sum, sample)| *sum += sample);
        }
    }
    with_unit_power(ears)
}
