use rubato::audioadapter_buffers::direct::SequentialSliceOfVecs;
use rubato::{Fft, FixedSync, Resampler};

use crate::{Error, Result};

/// Whole channels at another sample rate.
pub fn resample(channels: &[Vec<f32>], from_hz: u32, to_hz: u32) -> Result<Vec<Vec<f32>>> {
    let (count, frames) = (channels.len(), channels[0].len());
    let mut resampler =
        Fft::<f32>::new(from_hz as usize, to_hz as usize, 1024, count, FixedSync::Both)
            .map_err(Error::new)?;
    let input = SequentialSliceOfVecs::new(channels, count, frames).map_err(Error::new)?;
    let interleaved = resampler.process_all(&input, frames, None).map_err(Error::new)?.take_data();
    Ok((0..count)
        .map(|channel| interleaved.iter().skip(channel).step_by(count).copied().collect())
        .collect())
}
