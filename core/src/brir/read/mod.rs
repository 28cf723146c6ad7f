//! Rooms from the files in which labs and listeners keep them.

mod folder;
mod seat;
mod sides;
mod sofa;
mod subwoofers;
mod tracks;

use std::path::Path;

use super::{MAX_SECONDS, MeasuredRoom};
use crate::Result;
use crate::files::AudioReader;
use crate::files::sofa::is_sofa;
use crate::hrtf::check_rate;

/// What a file dialog should offer. The contents decide how a file is read, and never its name.
pub const EXTENSIONS: [&str; 4] = ["sofa", "wav", "flac", "irs"];

impl MeasuredRoom {
    /// From a SOFA file, an audio file with a channel for each loudspeaker and ear, or a folder
    /// with a stereo file for each loudspeaker. One of that folder's files stands for all.
    /// Impulcifer's folder stands for its `hrir.wav`.
    pub fn read(path: &Path) -> Result<Self> {
        if path.is_dir() {
            let impulcifer_s = path.join("hrir.wav");
            return if impulcifer_s.is_file() {
                Self::read(&impulcifer_s)
            } else {
                folder::read(path)
            };
        }
        if is_sofa(path).map_err(|error| error.in_file(path))? {
            return sofa::read(path);
        }
        let reader = AudioReader::open(path)?;
        if reader.channels == 2 { folder::read_beside(path) } else { tracks::read(reader) }
    }
}

/// All the channels of a file of responses.
fn read_channels(reader: AudioReader) -> Result<Vec<Vec<f32>>> {
    let name = reader.name().to_owned();
    check_rate(reader.rate).map_err(|error| error.in_file(&name))?;
    reader.read_all_finite(MAX_SECONDS as u32)
}
