//! An unknown head in measured rooms, beside SRP-PHAT.

use std::path::Path;

use anyhow::{Context, Result};
use earprint_core::dsp::{Fourier, Random, resample};
use earprint_core::files::AudioReader;
use earprint_core::geometry::Direction;
use earprint_core::localize::{Knowledge, Verdict, with_unit_power};
use rand::seq::IndexedRandom;

use super::scores::{Block, are_apart, percent, play};
use super::srp_phat::SrpPhat;
use crate::evaluate::talkers::{FRAMES, RATE, add_to, listen};
use crate::evaluate::{Limits, mean, print_heading};
use crate::recordings::{Recordings, audio_files};

const SCENES: usize = 130;

/// A loudspeaker's responses at the two ears.
struct Speaker {
    direction: Direction,
    responses: Vec<Vec<f32>>,
}

/// What the two methods made of one second.
struct Contest {
    own: Block,
    baseline: Block,
    is_panned: bool,
}

pub fn run(
    unknown: &Knowledge,
    baseline: &SrpPhat,
    folder: &Path,
    talkers: &Recordings,
    limits: &mut Limits,
) -> Result<()> {
    let columns = [
        "room",
        "talkers",
        "found",
        "error",
        "phantoms",
        "\"panned\"",
        "SRP-PHAT finds",
        "its error",
    ];
    print_heading("An unknown head in real rooms", &columns);
    for (room, place) in [("BBC listening room", "bbc/wav"), ("Aachen stairway", "air")] {
        let speakers = read_speakers(&folder.join(place))?;
        for count in 1..=3 {
            let contests = play(SCENES, |_, random| {
                contest(unknown, baseline, &draw_apart(&speakers, count, random), talkers, random)
            });
            let own: Vec<_> = contests.iter().map(|contest| &contest.own).collect();
            let theirs: Vec<_> = contests.iter().map(|contest| &contest.baseline).collect();
            let [(found, error), (their_found, their_error)] = [&own, &theirs].map(|it| score(it));
            let phantoms = mean(own.iter().map(|block| block.phantoms() as f32));
            let panned = percent(&contests, |contest| contest.is_panned);
            println!(
                "| {room} | {count} | {found:.1}% | {error:.1}° | {phantoms:.2} | {panned:.1}% | {their_found:.1}% | {their_error:.1}° |"
            );
            let name = format!("{room}, {count} talkers");
            limits.at_least(&format!("{name}, found"), found, 80.0);
            limits.at_most(&format!("{name}, lateral error"), error, 5.5);
            limits.at_most(&format!("{name}, called panned"), panned, 1.0);
        }
    }
    Ok(())
}

/// The percentage of the talkers that are found, and their mean error.
fn score(blocks: &[&Block]) -> (f32, f32) {
    let errors: Vec<_> = blocks.iter().flat_map(|block| block.errors()).collect();
    (percent(&errors, Option::is_some), mean(errors.iter().flatten().copied()))
}

fn draw_apart<'a>(speakers: &'a [Speaker], count: usize, random: &mut Random) -> Vec<&'a Speaker> {
    loop {
        let draw: Vec<_> = speakers.sample(random, count).collect();
        if are_apart(&Vec::from_iter(draw.iter().map(|speaker| speaker.direction))) {
            return draw;
        }
    }
}

fn contest(
    unknown: &Knowledge,
    baseline: &SrpPhat,
    speakers: &[&Speaker],
    talkers: &Recordings,
    random: &mut Random,
) -> Vec<Contest> {
    let fourier = Fourier::new(FRAMES);
    let mut ears = vec![vec![0.0; FRAMES]; 2];
    for (speaker, speech) in speakers.iter().zip(talkers.excerpts(speakers.len(), FRAMES, random)) {
        let spectrum = fourier.forward(speech);
        let heard = speaker.responses.iter().map(|response| fourier.filtered(&spectrum, response));
        add_to(&mut ears, &with_unit_power(heard.collect()), 1.0);
    }
    let estimates = listen(unknown, &ears, RATE);
    let blocks = Block::all(&estimates, |_| speakers.iter().map(|one| one.direction).collect());
    let mut contests = Vec::new();
    for (index, own) in blocks.into_iter().enumerate() {
        let second = [0, 1].map(|ear| &ears[ear][index * RATE / 2..][..RATE]);
        let shown = baseline.laterals(second, speakers.len());
        contests.push(Contest {
            baseline: Block { truths: own.truths.clone(), shown },
            own,
            is_panned: estimates[index].verdict == Verdict::Panned,
        });
    }
    contests
}

fn read_speakers(folder: &Path) -> Result<Vec<Speaker>> {
    let mut speakers = Vec::new();
    for file in audio_files(folder)? {
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        let direction =
            direction_in(&name).with_context(|| format!("{} names no azimuth", file.display()))?;
        let reader = AudioReader::open(&file)?;
        let rate = reader.rate;
        let responses = resample(&reader.read_all(10)?, rate, RATE as u32)?;
        speakers.push(Speaker { direction, responses });
    }
    Ok(speakers)
}

/// A name ends in its azimuth, such as `+030`. In the BBC's, a letter before that is the layer.
fn direction_in(name: &str) -> Option<Direction> {
    let (start, azimuth) = name.split_at(name.rfind(['+', '-'])?);
    let elevation = match start.chars().last()? {
        'T' => 90.0,
        'U' => 40.0,
        'B' => -24.0,
        _ => 0.0,
    };
    Some(Direction::new(azimuth.parse().ok()?, elevation))
}
