//! An unknown head and a sound designer's material: chimes, knocks, held notes and several movers.

use std::ops::Range;

use earprint_core::dsp::{Fourier, Random, db_to_gain, seeded, white_noise};
use earprint_core::geometry::{Direction, Hemisphere, fibonacci_sphere};
use earprint_core::localize::{Estimate, Knowledge, Soundstage, with_unit_power};
use rand::RngExt;
use rayon::prelude::*;

use super::effects::{chime, effect, held_note, knock, noise};
use super::rooms::moving;
use super::scores::{Block, measured_in_zone, percent, play};
use super::{Sounds, WIDE_RATE};
use crate::evaluate::Limits;
use crate::evaluate::talkers::{add_to, listen};

const SCENES: usize = 100;
const FRAMES: usize = 2 * WIDE_RATE;
/// Sources that move get more time, so that they cross and part.
const MOVING_SCENES: usize = 60;
const MOVING_FRAMES: usize = 4 * WIDE_RATE;
/// Two sources are scored while their lateral angles are this far apart.
const APART_DEGREES: f32 = 30.0;
/// A knock lies in the second block, and in a half of one of its neighbours.
const KNOCK_FRAMES: Range<usize> = 6 * WIDE_RATE / 10..14 * WIDE_RATE / 10;
/// Against the dialogue.
const EFFECT_DB: f32 = -4.0;
const MUSIC_DB: f32 = -10.0;

struct Scenes<'a> {
    unknown: &'a Knowledge,
    stages: &'a [Soundstage],
    sounds: &'a Sounds<'a>,
    fourier: Fourier,
    /// For each head, white noise from all round.
    diffuse: Vec<Vec<Vec<f32>>>,
}

/// A steady circling on the horizon.
#[derive(Clone, Copy)]
struct Way {
    first_azimuth: f32,
    degrees_a_second: f32,
}

impl Way {
    fn new(speeds: Range<f32>, random: &mut Random) -> Self {
        let side = if random.random() { 1.0 } else { -1.0 };
        let first_azimuth = random.random_range(-180.0..180.0);
        Self { first_azimuth, degrees_a_second: side * random.random_range(speeds) }
    }

    fn at(self, seconds: f32) -> Direction {
        Direction::new(self.first_azimuth + self.degrees_a_second * seconds, 0.0)
    }

    fn play(self, stage: &Soundstage, sound: &[f32]) -> Vec<Vec<f32>> {
        moving(stage, sound, |seconds| self.at(seconds))
    }
}

pub fn run(unknown: &Knowledge, stages: &[Soundstage], sounds: &Sounds, limits: &mut Limits) {
    let fourier = Fourier::new(FRAMES);
    let surround = |stage: &Soundstage| {
        let random = &mut seeded(u64::MAX);
        let white = || fourier.forward(&white_noise(FRAMES, random));
        stage.surround(fibonacci_sphere(24), &fourier, white)
    };
    let diffuse = stages.par_iter().map(surround).collect();
    let scenes = Scenes { unknown, stages, sounds, fourier, diffuse };

    let (wrong_half, any_half) = ("the wrong hemisphere", "a hemisphere");
    let (not_the_one, any) = ("not the one source", "a direction");
    for (name, failure, failed, most) in [
        ("chimes", wrong_half, scenes.chimes(), 2.0),
        ("a delay, and no head", any_half, scenes.delays(), 1.0),
        ("one knock", not_the_one, scenes.knocks(), 10.0),
        ("a held note", not_the_one, scenes.held_notes(), 15.0),
        ("steady noise circling", not_the_one, scenes.circling_noises(), 15.0),
        ("two talkers moving", "not the two sources", scenes.two_movers(), 25.0),
        ("a diffuse knock", any, scenes.diffuse_knocks(), 0.5),
        ("a diffuse hum", any, scenes.diffuse_hums(), 0.5),
    ] {
        let share = percent(&failed, |&has_failed| has_failed);
        println!("| {name} | {} | {failure} in {share:.1}% |", failed.len());
        limits.at_most(&format!("{name}, {failure}"), share, most);
    }

    let name = "an effect that moves 4 dB under dialogue, over music";
    let blocks = scenes.effects_under_dialogue();
    let [dialogue, found] =
        [0, 1].map(|source| percent(&blocks, |block| block.error(source).is_some()));
    println!(
        "| {name} | {} | found in {found:.1}%; the dialogue in {dialogue:.1}% |",
        blocks.len()
    );
    limits.at_least(&format!("{name}, found"), found, 55.0);
}

impl Scenes<'_> {
    fn chimes(&self) -> Vec<bool> {
        play(SCENES, |index, random| {
            let (truth, ears) = self.anywhere(index, &chime(FRAMES, random), random);
            let own_half = Hemisphere::of([truth.azimuth(), 0.0]);
            self.each_block(&ears, |estimate| halves(estimate).any(|half| half != own_half))
        })
    }

    /// Half of them are panned towards the earlier channel as well.
    fn delays(&self) -> Vec<bool> {
        play(SCENES, |index, random| {
            let recordings = if index % 4 < 2 { &self.sounds.wideband } else { &self.sounds.music };
            let early = recordings.excerpt(FRAMES, random);
            let gain = if index % 2 == 0 { 1.0 } else { random.random_range(0.4..1.0) };
            let mut late: Vec<_> = early.iter().map(|sample| gain * sample).collect();
            late.rotate_right(random.random_range(2..36));
            self.each_block(&[early, late], |estimate| halves(estimate).next().is_some())
        })
    }

    fn knocks(&self) -> Vec<bool> {
        play(SCENES, |index, random| {
            let sound = knock(FRAMES, random.random_range(KNOCK_FRAMES), random);
            let (truth, mut ears) = self.anywhere(index, &sound, random);
            self.add_noise(index, &mut ears, 10.0..30.0, random);
            vec![!self.blocks(&ears, |_| vec![truth])[1].is_exact()]
        })
    }

    fn held_notes(&self) -> Vec<bool> {
        play(SCENES, |index, random| {
            let (truth, mut ears) = self.anywhere(index, &held_note(FRAMES, random), random);
            self.add_noise(index, &mut ears, 40.0..70.0, random);
            failures(self.blocks(&ears, |_| vec![truth]))
        })
    }

    /// From white to brown, and every other one on an offset that is ten times as strong.
    fn circling_noises(&self) -> Vec<bool> {
        play(MOVING_SCENES, |index, random| {
            let way = Way::new(30.0..150.0, random);
            let sound = noise(MOVING_FRAMES, random.random_range(0.0..1.0), random);
            let mut ears = way.play(self.stage(index), &sound);
            ears.iter_mut().flatten().for_each(|sample| *sample += 10.0 * (index % 2) as f32);
            failures(self.blocks(&ears, |seconds| vec![way.at(seconds)]))
        })
    }

    fn two_movers(&self) -> Vec<bool> {
        failures(play(MOVING_SCENES, |index, random| {
            let ways = [0; 2].map(|_| Way::new(30.0..90.0, random));
            let [mut ears, other] = ways.map(|way| {
                way.play(self.stage(index), &self.sounds.wideband.excerpt(MOVING_FRAMES, random))
            });
            add_to(&mut ears, &other, 1.0);
            self.blocks_apart(&ears, |seconds| ways.map(|way| way.at(seconds)))
        }))
    }

    /// The dialogue is in front, and the music comes from two loudspeakers at ±30°.
    fn effects_under_dialogue(&self) -> Vec<Block> {
        let fourier = Fourier::new(MOVING_FRAMES);
        play(MOVING_SCENES, |index, random| {
            let stage = self.stage(index);
            let dialogue = self.sounds.wideband.excerpt(MOVING_FRAMES, random);
            let mut ears = stage.place(&fourier, &fourier.forward(&dialogue), Direction::FRONT);
            let way = Way::new(30.0..90.0, random);
            let passing = way.play(stage, &effect(index, MOVING_FRAMES, random));
            add_to(&mut ears, &passing, db_to_gain(EFFECT_DB));
            let speakers = [30.0, -30.0].map(|azimuth| Direction::new(azimuth, 0.0));
            let channel = || fourier.forward(&self.sounds.music.excerpt(MOVING_FRAMES, random));
            let music = stage.surround(speakers.into_iter(), &fourier, channel);
            add_to(&mut ears, &music, db_to_gain(MUSIC_DB));
            self.blocks_apart(&ears, |seconds| [Direction::FRONT, way.at(seconds)])
        })
    }

    fn diffuse_knocks(&self) -> Vec<bool> {
        play(SCENES, |index, random| {
            let sound = knock(FRAMES, random.random_range(KNOCK_FRAMES), random);
            let ears = self.reverberation(index, &sound, 0.05..0.5, random);
            vec![!listen(self.unknown, &ears, WIDE_RATE)[1].sources.is_empty()]
        })
    }

    fn diffuse_hums(&self) -> Vec<bool> {
        play(SCENES, |index, random| {
            let ears = self.reverberation(index, &held_note(FRAMES, random), 0.3..1.0, random);
            self.each_block(&ears, |estimate| !estimate.sources.is_empty())
        })
    }

    fn stage(&self, index: usize) -> &Soundstage {
        &self.stages[index % self.stages.len()]
    }

    fn anywhere(
        &self,
        index: usize,
        sound: &[f32],
        random: &mut Random,
    ) -> (Direction, Vec<Vec<f32>>) {
        let stage = self.stage(index);
        let direction = measured_in_zone(stage, random);
        (direction, stage.place(&self.fourier, &self.fourier.forward(sound), direction))
    }

    /// A room's tail with no direct sound.
    fn reverberation(
        &self,
        index: usize,
        sound: &[f32],
        decays_seconds: Range<f32>,
        random: &mut Random,
    ) -> Vec<Vec<f32>> {
        let length = (random.random_range(decays_seconds) * WIDE_RATE as f32) as usize;
        let start = random.random_range(0..FRAMES - length);
        let spectrum = self.fourier.forward(sound);
        let heard = |noise: &Vec<f32>| {
            let fade = |age: usize| db_to_gain(-60.0 * age as f32 / length as f32);
            let tail: Vec<_> = (0..length).map(|age| noise[start + age] * fade(age)).collect();
            self.fourier.filtered(&spectrum, &tail)
        };
        let mut ears =
            with_unit_power(self.diffuse[index % self.stages.len()].iter().map(heard).collect());
        self.add_noise(index, &mut ears, 30.0..60.0, random);
        ears
    }

    fn add_noise(
        &self,
        index: usize,
        ears: &mut [Vec<f32>],
        snrs_db: Range<f32>,
        random: &mut Random,
    ) {
        let noise = &self.diffuse[index % self.stages.len()];
        Soundstage::add_noise(ears, noise, random.random_range(snrs_db), random);
    }

    fn each_block(&self, ears: &[Vec<f32>], has_failed: impl Fn(&Estimate) -> bool) -> Vec<bool> {
        listen(self.unknown, ears, WIDE_RATE).iter().map(has_failed).collect()
    }

    fn blocks(&self, ears: &[Vec<f32>], truths: impl Fn(f32) -> Vec<Direction>) -> Vec<Block> {
        Block::all(&listen(self.unknown, ears, WIDE_RATE), truths)
    }

    fn blocks_apart(
        &self,
        ears: &[Vec<f32>],
        truths: impl Fn(f32) -> [Direction; 2],
    ) -> Vec<Block> {
        let mut blocks = self.blocks(ears, |seconds| truths(seconds).into());
        blocks.retain(|block| (block.truths[0] - block.truths[1]).abs() >= APART_DEGREES);
        blocks
    }
}

fn halves(estimate: &Estimate) -> impl Iterator<Item = Hemisphere> {
    estimate.sources.iter().filter_map(|source| source.hemisphere)
}

fn failures(blocks: Vec<Block>) -> Vec<bool> {
    blocks.iter().map(|block| !block.is_exact()).collect()
}
