use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use super::AtomicFile;
use crate::{Error, Result};

/// Streams two ears to a 32-bit float WAV file, which appears only when it is finished.
pub struct WavWriter {
    writer: hound::WavWriter<BufWriter<File>>,
    output: AtomicFile,
    path: PathBuf,
}

impl WavWriter {
    /// A WAV file counts its bytes in 32 bits.
    const MAX_FRAMES: u64 = (u32::MAX as u64 - 1024) / 8;

    /// Refuses at once if `expected_frames` would not fit.
    pub fn create(path: &Path, rate: u32, expected_frames: u64) -> Result<Self> {
        check_length(expected_frames, rate).map_err(|error| error.in_file(path))?;
        let output = AtomicFile::create(path)?;
        let sample_format = hound::SampleFormat::Float;
        let spec =
            hound::WavSpec { channels: 2, sample_rate: rate, bits_per_sample: 32, sample_format };
        let writer = hound::WavWriter::new(BufWriter::new(output.file().try_clone()?), spec);
        Ok(Self { writer: writer.map_err(Error::new)?, output, path: path.to_owned() })
    }

    pub fn write(&mut self, left: &[f32], right: &[f32]) -> Result<()> {
        let frames = u64::from(self.writer.duration()) + left.len() as u64;
        let mut samples = left.iter().zip(right).flat_map(|(&left, &right)| [left, right]);
        check_length(frames, self.writer.spec().sample_rate)
            .and_then(|()| {
                samples.try_for_each(|sample| self.writer.write_sample(sample)).map_err(Error::new)
            })
            .map_err(|error| error.in_file(&self.path))
    }

    pub fn finish(self) -> Result<()> {
        self.writer.finalize().map_err(|error| Error::new(error).in_file(&self.path))?;
        self.output.commit()
    }
}

fn check_length(frames: u64, rate: u32) -> Result<()> {
    if frames > WavWriter::MAX_FRAMES {
        let minutes = WavWriter::MAX_FRAMES / u64::from(rate) / 60;
        crate::refuse!(
            "a WAV file holds 4 GB, which is {minutes} minutes at {rate} Hz; split the input"
        );
    }
    Ok(())
}
