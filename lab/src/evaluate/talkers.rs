//! Test scenes of talkers in noise.

use earprint_core::dsp::{Fourier, Random, seeded};
use earprint_core::geometry::Direction;
use earprint_core::localize::{Estimate, Knowledge, Localizer, Soundstage};

use crate::recordings::Recordings;

pub const RATE: usize = 16_000;
/// Three blocks of a second, overlapping by half.
pub const FRAMES: usize = 2 * RATE;
pub const SNR_DB: f32 = 10.0;

/// A head in diffuse noise.
pub struct NoisyStage<'a> {
    pub stage: &'a Soundstage,
    noise: Vec<Vec<f32>>,
    fourier: Fourier,
}

impl<'a> NoisyStage<'a> {
    pub fn new(stage: &'a Soundstage) -> Self {
        Self {
            noise: stage.diffuse_noise(&Fourier::new(2 * FRAMES), &mut seeded(u64::MAX)),
            stage,
            fourier: Fourier::new(FRAMES),
        }
    }

    /// A different talker at each direction, each [`SNR_DB`] above the noise.
    pub fn mix(&self, talkers: &Recordings, directions: &[Direction], seed: u64) -> Vec<Vec<f32>> {
        let mut random = seeded(!seed);
        let mut mix = dry_mix(self.stage, &self.fourier, talkers, directions, &mut random);
        self.add_noise(&mut mix, SNR_DB, &mut random);
        mix
    }

    pub fn add_noise(&self, mix: &mut [Vec<f32>], snr_db: f32, random: &mut Random) {
        Soundstage::add_noise(mix, &self.noise, snr_db, random);
    }

    pub fn estimates(
        &self,
        knowledge: &Knowledge,
        talkers: &Recordings,
        directions: &[Direction],
        seed: u64,
    ) -> Vec<Estimate> {
        listen(knowledge, &self.mix(talkers, directions, seed), RATE)
    }
}

/// A different talker at each direction, each at unit power.
pub fn dry_mix(
    stage: &Soundstage,
    fourier: &Fourier,
    talkers: &Recordings,
    directions: &[Direction],
    random: &mut Random,
) -> Vec<Vec<f32>> {
    let mut mix = vec![vec![0.0; FRAMES]; stage.microphones()];
    let excerpts = talkers.excerpts(directions.len(), FRAMES, random);
    for (speech, &direction) in excerpts.into_iter().zip(directions) {
        add_to(&mut mix, &stage.place(fourier, &fourier.forward(speech), direction), 1.0);
    }
    mix
}

pub fn add_to(mix: &mut [Vec<f32>], channels: &[Vec<f32>], gain: f32) {
    for (sum, sample) in mix.iter_mut().flatten().zip(channels.iter().flatten()) {
        *sum += gain * sample;
    }
}

/// As `earprint localize` does.
pub fn listen(knowledge: &Knowledge, channels: &[Vec<f32>], rate: usize) -> Vec<Estimate> {
    let mut localizer =
        Localizer::new(knowledge.clone(), rate as u32, 1.0, 0.5).expect("the rate is supported");
    let estimates = localizer.listen(channels);
    estimates.into_iter().chain(localizer.finish()).map(|(_, estimate)| estimate).collect()
}
