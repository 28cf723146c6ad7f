//! Folders of recordings, to train and to test the localizer with.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use earprint_core::dsp::{Random, energy, resample};
use earprint_core::files::AudioReader;
use rand::RngExt;
use rand::seq::IndexedRandom;

const ENDINGS: [&str; 3] = ["flac", "ogg", "wav"];

/// The first channel of each file, at unit power.
pub struct Recordings(pub Vec<Vec<f32>>);

impl Recordings {
    pub fn load(folder: &Path, rate: usize) -> Result<Self> {
        let files = audio_files(folder)?;
        ensure!(files.len() >= 3, "{} holds fewer than three audio files", folder.display());
        Ok(Self(files.iter().map(|file| read(file, rate)).collect::<Result<_>>()?))
    }

    /// From anywhere in any recording. One that is too short repeats.
    pub fn excerpt(&self, frames: usize, random: &mut Random) -> Vec<f32> {
        let recording = self.0.choose(random).expect("there are recordings");
        let start = random.random_range(0..=recording.len().saturating_sub(frames));
        recording.iter().cycle().skip(start).take(frames).copied().collect()
    }

    /// From each of `count` different recordings, which must be long enough.
    pub fn excerpts(&self, count: usize, frames: usize, random: &mut Random) -> Vec<&[f32]> {
        let mut excerpts = Vec::new();
        for recording in self.0.sample(random, count) {
            excerpts.push(&recording[random.random_range(0..recording.len() - frames)..][..frames]);
        }
        excerpts
    }
}

/// In the order of their names.
pub fn audio_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries =
        std::fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut files: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    files.retain(|file| ENDINGS.iter().any(|&ending| file.extension() == Some(ending.as_ref())));
    files.sort();
    Ok(files)
}

fn read(file: &Path, rate: usize) -> Result<Vec<f32>> {
    let reader = AudioReader::open(file)?;
    let own_rate = reader.rate;
    let mut sound = reader.read_all(600)?;
    sound.truncate(1);
    if own_rate as usize != rate {
        sound = resample(&sound, own_rate, rate as u32)?;
    }
    let sound = sound.swap_remove(0);
    let level = (energy(&sound) / sound.len() as f32).sqrt();
    ensure!(level > 0.0, "{} is silent", file.display());
    Ok(sound.into_iter().map(|sample| sample / level).collect())
}
