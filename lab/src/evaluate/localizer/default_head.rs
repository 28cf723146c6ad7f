//! The head that the plugin starts with. Its ears are alike, so in the median plane only the
//! spectrum tells front from back.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use earprint_core::dsp::Random;
use earprint_core::geometry::Direction;
use earprint_core::localize::{AnyHead, Knowledge, KnownHead};
use earprint_core::render::{FilterBank, Placement, Renderer, Scene, Signal};
use earprint_core::swm::{Method, Profile};
use rand::RngExt;

use super::effects::noise;
use super::scores::{ScoredSecond, is_in_zone, percent, play, reversed_pct};
use super::{Sounds, WIDE_RATE};
use crate::evaluate::talkers::listen;
use crate::evaluate::{Limits, mean};

const SCENES: usize = 120;
const FRAMES: usize = 2 * WIDE_RATE;
/// Lateral angles, to either side.
const OFF_THE_PLANE: Range<f32> = 10.0..90.0;
const IN_THE_PLANE: Range<f32> = 0.0..1e-6;
const NEAR_THE_PLANE: Range<f32> = 0.0..25.0;

type SoundMaker<'a> = &'a (dyn Fn(&mut Random) -> Vec<f32> + Sync);

pub fn run(any_head: &Arc<AnyHead>, sounds: &Sounds, limits: &mut Limits) -> Result<()> {
    let hrtf = Method::Personal.synthesize(&Profile::default());
    let bank = FilterBank::new(&hrtf, WIDE_RATE as f32);
    let head = KnownHead::new(&hrtf, None, || None)?;
    let knowledge = Knowledge::Ears { any_head: any_head.clone(), known: Some(Arc::new(head)) };
    let score = |laterals: Range<f32>, sound: SoundMaker| {
        play(SCENES, |_, random| {
            let truth = on_a_cone(laterals.clone(), random);
            let ears = render(&bank, &sound(random), truth);
            ScoredSecond::all(truth, listen(&knowledge, &ears, WIDE_RATE))
        })
    };
    let speech: SoundMaker = &|random| sounds.wideband.excerpt(FRAMES, random);
    let music: SoundMaker = &|random| sounds.music.excerpt(FRAMES, random);
    let pink_noise: SoundMaker = &|random| noise(FRAMES, 0.5, random);
    let kinds = [("pink noise", pink_noise), ("speech", speech), ("music", music)];

    for (kind, sound) in kinds {
        let name = format!("{kind}, 10° or more off the median plane");
        let [error, reversed] = report_errors(&name, &score(OFF_THE_PLANE, sound));
        limits.at_most(&format!("{name}, mean error"), error, 4.0);
        limits.at_most(&format!("{name}, front/back errors"), reversed, 2.0);
    }
    let name = "speech in the median plane";
    let [error, _] = report_errors(name, &score(IN_THE_PLANE, speech));
    limits.at_most(&format!("{name}, mean error"), error, 15.0);

    for (kind, sound) in kinds {
        let name = format!("{kind} within 25° of the median plane");
        let [shown, wrong] = report_shown(&name, &score(NEAR_THE_PLANE, sound));
        limits.at_most(&format!("{name}, directions over 30° off"), wrong, 5.0);
        if kind == "pink noise" {
            limits.at_least(&format!("{name}, blocks with a direction"), shown, 50.0);
        }
    }
    report_shown("music in the median plane", &score(IN_THE_PLANE, music));
    Ok(())
}

/// The mean error, and the percentage of front/back errors.
fn report_errors(name: &str, blocks: &[ScoredSecond]) -> [f32; 2] {
    let (error, reversed) = (mean(blocks.iter().map(ScoredSecond::error)), reversed_pct(blocks));
    let shown = percent(blocks, |block| block.shown().is_some());
    println!(
        "| {name} | {} | mean error {error:.1}°; front/back errors {reversed:.1}%; a whole direction in {shown:.0}% |",
        blocks.len()
    );
    [error, reversed]
}

/// The percentages of blocks that show a whole direction, and of those that are over 30° off.
fn report_shown(name: &str, blocks: &[ScoredSecond]) -> [f32; 2] {
    let shown = percent(blocks, |block| block.shown().is_some());
    let with_direction = blocks.iter().filter(|block| block.shown().is_some());
    let wrong =
        if shown > 0.0 { percent(with_direction, |block| block.error() > 30.0) } else { 0.0 };
    let result = format!("a whole direction in {shown:.0}%, and {wrong:.1}% of those over 30° off");
    println!("| {name} | {} | {result} |", blocks.len());
    [shown, wrong]
}

/// Even over that part of the sphere's surface.
fn on_a_cone(laterals: Range<f32>, random: &mut Random) -> Direction {
    let sines = laterals.start.to_radians().sin()..laterals.end.to_radians().sin();
    loop {
        let side = if random.random() { 1.0 } else { -1.0 };
        let lateral = side * random.random_range(sines.clone()).asin().to_degrees();
        let direction = Direction::from_interaural(lateral, random.random_range(-180.0..180.0));
        if is_in_zone(&direction) {
            return direction;
        }
    }
}

fn render(bank: &FilterBank, sound: &[f32], direction: Direction) -> Vec<Vec<f32>> {
    let mut scene = Scene::default();
    scene.sources.signals[0] = Signal::Point(Placement { gain: 0.05, ..Placement::at(direction) });
    let [mut left, mut right] = [vec![0.0; sound.len()], vec![0.0; sound.len()]];
    Renderer::new(1, WIDE_RATE as f32).process(bank, &scene, &[sound], [&mut left, &mut right]);
    vec![left, right]
}
