//! Corrections from five seatings of real headphones, scored on the five other seatings.

use std::path::Path;

use anyhow::Result;
use earprint_core::dsp::{
    Equaliser, Fourier, db_to_power, erb_number, erb_to_hz, power_to_db, seeded,
};
use earprint_core::files::AudioReader;
use earprint_core::measure::headphones::{HeadphoneFit, SEATINGS, Seating, Target};
use ndarray::Array1;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::{Limits, mean, print_heading};
use crate::train::SEED;

struct Headphones {
    name: &'static str,
    /// How the names of its files begin.
    stem: &'static str,
    most_error_db: f32,
}

const HEADPHONES: [Headphones; 3] = [
    Headphones { name: "Sennheiser HD600", stem: "HD600", most_error_db: 0.8 },
    Headphones { name: "AKG K601", stem: "K601_14539", most_error_db: 0.6 },
    Headphones { name: "AKG K271", stem: "K271", most_error_db: 1.8 },
];
/// So many random ways to split the ten seatings, each used both ways round.
const SPLITS: usize = 10;
const SCORED_HZ: [f32; 2] = [50.0, 16_000.0];
const TRANSFORM_SIZE: usize = 1 << 13;

/// One seating, and the power of each ear at each bin.
struct Measured {
    seating: Seating,
    powers: [Vec<f32>; 2],
}

pub fn run(folder: &Path, limits: &mut Limits) -> Result<()> {
    print_heading(
        "From five seatings, how far the other five lie from the target: dB RMS in ERB bands from \
         50 Hz to 16 kHz",
        &["", "uncorrected", "diffuse target", "flat target", "limit"],
    );
    for Headphones { name, stem, most_error_db } in HEADPHONES {
        let files = (1..=2 * SEATINGS).map(|seat| folder.join(format!("{stem}_seat{seat:02}.wav")));
        let all = files.map(|file| read(&file)).collect::<Result<Vec<_>>>()?;
        let uncorrected = error_db(&Vec::from_iter(&all), &Equaliser::default(), Target::Diffuse);
        let diffuse = held_out_error_db(&all, Target::Diffuse)?;
        let flat = held_out_error_db(&all, Target::Flat)?;
        println!("| {name} | {uncorrected:.2} | {diffuse:.2} | {flat:.2} | {most_error_db} |");
        limits.at_most(&format!("{name}, diffuse target"), diffuse, most_error_db);
        limits.at_most(&format!("{name}, flat target"), flat, most_error_db);
    }
    Ok(())
}

fn read(file: &Path) -> Result<Measured> {
    let ears = AudioReader::open(file)?.read_all(1)?;
    let fourier = Fourier::new(TRANSFORM_SIZE);
    let powers = |ear: usize| fourier.forward(&ears[ear]).iter().map(|at| at.norm_sqr()).collect();
    Ok(Measured { seating: Seating::read_responses(file, [0, 1])?, powers: [0, 1].map(powers) })
}

fn held_out_error_db(all: &[Measured], target: Target) -> Result<f32> {
    let score = |fitted: &[&Measured], scored: &[&Measured]| {
        let seatings = Vec::from_iter(fitted.iter().map(|measured| measured.seating.clone()));
        let correction = HeadphoneFit::new(&seatings, target)?.correction;
        anyhow::Ok(error_db(scored, &correction.equaliser(seatings[0].rate as f32), target))
    };
    let errors_db = (0..SPLITS).into_par_iter().map(|split| {
        let mut order = Vec::from_iter(all);
        order.shuffle(&mut seeded(SEED + split as u64));
        let (some, others) = order.split_at(SEATINGS);
        Ok([score(some, others)?, score(others, some)?])
    });
    Ok(mean(errors_db.collect::<Result<Vec<_>>>()?.concat()))
}

/// The mean over the `seatings` and their ears, each at the level that suits it best.
fn error_db(seatings: &[&Measured], played: &Equaliser, target: Target) -> f32 {
    let bin_hz = seatings[0].seating.rate as f32 / TRANSFORM_SIZE as f32;
    let gains = Vec::from_iter((0..TRANSFORM_SIZE / 2).map(|bin| {
        let hz = bin as f32 * bin_hz;
        played.gains_db(hz.into()).map(|db| db_to_power(db as f32 - target.db_at(hz)))
    }));
    let [lowest, highest] = SCORED_HZ.map(erb_number);
    let edge = |band: usize| (erb_to_hz(lowest + band as f32) / bin_hz).round() as usize;
    let of_ear = |measured: &Measured, ear: usize| {
        let band_db = |band: usize| {
            let bins = edge(band)..edge(band + 1);
            power_to_db(mean(bins.map(|bin| measured.powers[ear][bin] * gains[bin][ear])))
        };
        Array1::from_shape_fn((highest - lowest).round() as usize, band_db).std(0.0)
    };
    mean(seatings.iter().flat_map(|measured| [0, 1].map(|ear| of_ear(measured, ear))))
}
