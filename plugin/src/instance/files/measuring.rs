//! Measuring with a phone and a recorder, through the editor's buttons.

use earprint_core::Error;
use earprint_core::hrtf::Population;
use earprint_core::measure::{RecordedSweeps, write_sweeps};

use super::{FileJob, file_name};
use crate::project::Edit;

pub fn save_sweeps() -> FileJob {
    FileJob::save("Save the sweeps", "earprint-sweeps.wav", |_, path| {
        write_sweeps(path)?;
        Ok(format!("Saved {}. Play it from a phone, while you record.", path.display()))
    })
}

pub fn load_recording(is_left_second: bool) -> FileJob {
    let endings = &["wav", "flac", "aiff", "aif", "caf", "ogg", "mp3", "m4a"];
    FileJob::open("Load a recording of the sweeps", endings, move |instance, path| {
        let recording = RecordedSweeps::read(path, if is_left_second { [1, 0] } else { [0, 1] })?;
        let ruler = instance.project.state().profile.ruler_head();
        let (take, _) = recording.judge(&ruler, Population::embedded()).map_err(|fault| {
            Error::new(format!("{}: {fault}. Nothing has changed.", file_name(path)))
        })?;
        instance.edit(Edit::Take(take.into()));
        Ok(format!("Personal now plays your ears, as measured in {}.", file_name(path)))
    })
}
