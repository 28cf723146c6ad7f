//! Speech, and test scenes made from it.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use earprint_core::dsp::{Fourier, energy, seeded};
use earprint_core::files::AudioReader;
use earprint_core::geometry::Direction;
use earprint_core::localize::{Estimate, Localizer, Model, Stage};
use rand::RngExt;
use rand::seq::IndexedRandom;

pub const RATE: usize = 16_000;
/// Three blocks of a second, overlapping by half.
const FRAMES: usize = 2 * RATE;
const SNR_DB: f32 = 10.0;

/// One recording for each file, at unit power.
pub struct Talkers(pub Vec<Vec<f32>>);

impl Talkers {
    pub fn load(folder: &Path) -> Result<Self> {
        let entries = std::fs::read_dir(folder)
            .with_context(|| format!("cannot read {}", folder.display()))?;
        let mut files: Vec<_> = entries
            .flatten()
            .map(|entry| entry.path())
            .filter(|file| {
                file.extension().is_some_and(|ending| ending == "flac" || ending == "wav")
            })
            .collect();
        files.sort();
        let talkers = files.iter().map(|file| {
            let reader = AudioReader::open(file)?;
            ensure!(reader.rate as usize == RATE, "{} is not at 16 kHz", file.display());
            let speech = reader.read_all(600)?.swap_remove(0);
            ensure!(speech.len() > FRAMES, "{} is shorter than 2 s", file.display());
            let level = (energy(&speech) / speech.len() as f32).sqrt();
            Ok(speech.into_iter().map(|sample| sample / level).collect())
        });
        let talkers = talkers.collect::<Result<Vec<_>>>()?;
        ensure!(
            talkers.len() >= 3,
            "{} holds fewer than three WAV or FLAC files",
            folder.display()
        );
        Ok(Self(talkers))
    }
}

/// A head in diffuse noise.
pub struct NoisyStage<'a> {
    pub stage: &'a Stage,
    noise: Vec<Vec<f32>>,
    fourier: Fourier,
}

impl<'a> NoisyStage<'a> {
    pub fn new(stage: &'a Stage) -> Self {
        Self {
            noise: stage.diffuse_noise(&Fourier::new(2 * FRAMES), &mut seeded(u64::MAX)),
            stage,
            fourier: Fourier::new(FRAMES),
        }
    }

    /// A different talker at each direction, each [`SNR_DB`] above the noise.
    pub fn mix(&self, talkers: &Talkers, directions: &[Direction], seed: u64) -> Vec<Vec<f32>> {
        let mut random = seeded(!seed);
        let mut mix = vec![vec![0.0; FRAMES]; self.stage.microphones()];
        for (talker, &direction) in talkers.0.sample(&mut random, directions.len()).zip(directions)
        {
            let spectrum =
                self.fourier.forward(&talker[random.random_range(0..talker.len() - FRAMES)..]);
            let placed = self.stage.place(&self.fourier, &spectrum, direction);
            mix.iter_mut()
                .flatten()
                .zip(placed.iter().flatten())
                .for_each(|(sum, sample)| *sum += sample);
        }
        Stage::add_noise(&mut mix, &self.noise, SNR_DB, &mut random);
        mix
    }

    pub fn estimates(
        &self,
        model: &Arc<Model>,
        talkers: &Talkers,
        directions: &[Direction],
        seed: u64,
    ) -> Vec<Estimate> {
        listen(model, &self.mix(talkers, directions, seed))
    }

    pub fn noise_alone(stage: &Stage, model: &Arc<Model>, seed: u64) -> Vec<Estimate> {
        listen(model, &stage.diffuse_noise(&Fourier::new(FRAMES), &mut seeded(!seed)))
    }
}

pub fn listen(model: &Arc<Model>, channels: &[Vec<f32>]) -> Vec<Estimate> {
    let mut localizer =
        Localizer::new(Arc::clone(model), RATE as u32, 1.0, 0.5).expect("the rate is supported");
    let estimates = localizer.listen(channels);
    estimates.into_iter().chain(localizer.finish()).map(|(_, estimate)| estimate).collect()
}
