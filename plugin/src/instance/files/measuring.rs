//! The files of measuring: those for a phone, a recorder's, and the exports of the results.

use std::path::Path;
use std::sync::Arc;

use earprint_core::brir::{StoredRoom, export};
use earprint_core::files::{Correction, write_atomically};
use earprint_core::hrtf::Population;
use earprint_core::measure::headphones::Seating;
use earprint_core::measure::{MeasuredHeadphones, Outcome, PoseModel, RecordedSweeps, SweepsFile};
use earprint_core::{Error, Result};

use super::{FileJob, file_name};
use crate::instance::Instance;

const RECORDINGS: &[&str] = &["wav", "flac", "aiff", "aif", "caf", "ogg", "mp3", "m4a"];

pub fn save_sweeps(kind: SweepsFile) -> FileJob {
    let name = match kind {
        SweepsFile::Ears => "earprint-sweeps.wav",
        SweepsFile::Pose(_) => "earprint-one-pose.wav",
        SweepsFile::Headphones => "earprint-headphone-sweeps.wav",
    };
    FileJob::save("Save the sweeps", name, move |_, path| {
        kind.write(path)?;
        Ok(format!("Saved {}. Play it from a phone, while you record.", path.display()))
    })
}

/// Here and below, `channels` are those of the left and the right ear.
pub fn load_recording(channels: [usize; 2]) -> FileJob {
    FileJob::open("Load a recording of the sweeps", RECORDINGS, move |instance, path| {
        judge(instance, RecordedSweeps::read(path, channels)?, path)
    })
}

/// Puts a new recording of one `pose` into an `earlier` one of them all.
pub fn load_pose(earlier: Arc<RecordedSweeps>, pose: usize, channels: [usize; 2]) -> FileJob {
    FileJob::open("Load a recording of one pose", RECORDINGS, move |instance, path| {
        let mut sweeps = RecordedSweeps::clone(&earlier);
        sweeps
            .redo(pose, RecordedSweeps::read(path, channels)?)
            .map_err(|why| refusal(path, why))?;
        judge(instance, sweeps, path)
    })
}

fn judge(instance: &Instance, sweeps: RecordedSweeps, path: &Path) -> Result<String> {
    let ruler = instance.project.state().profile.ruler_head();
    let verdict = sweeps.judge(&ruler, &PoseModel::new(Population::embedded()));
    instance.measuring.latest.lock().recording = Some(Arc::new(sweeps));
    let (take, comparison) = verdict.map_err(|fault| refusal(path, fault))?;
    instance.measuring.conclude(&Outcome::Ears { take: Arc::new(take), comparison })
}

pub fn load_seatings(
    channels: [usize; 2],
    trend: Option<Correction>,
    is_for_room: bool,
) -> FileJob {
    FileJob::open("Load a recording of the sweeps", RECORDINGS, move |instance, path| {
        let seatings = Seating::read_all(path, channels)?;
        let measured = MeasuredHeadphones::new(seatings, trend.as_ref(), is_for_room)
            .map_err(|fault| refusal(path, fault))?;
        instance.measuring.conclude(&Outcome::Headphones(Arc::new(measured)))
    })
}

fn refusal(path: &Path, reason: impl std::fmt::Display) -> Error {
    Error::new(format!("{}: {reason}. Nothing has changed.", file_name(path)))
}

pub fn export_correction(correction: Correction) -> FileJob {
    FileJob::save("Export for Equalizer APO", "my-headphones.txt", move |_, path| {
        write_atomically(path, String::from(correction.clone()))?;
        Ok(exported(path))
    })
}

pub fn export_correction_for_hesuvi(correction: Correction, rate: u32) -> FileJob {
    FileJob::save("Export for HeSuVi", "my-headphones.wav", move |_, path| {
        export::correction_wav(path, &correction, rate)?;
        Ok(exported(path))
    })
}

pub fn export_seatings(measured: Arc<MeasuredHeadphones>) -> FileJob {
    FileJob::save("Export as SOFA", "my-headphones.sofa", move |_, path| {
        measured.export_sofa(path)?;
        Ok(exported(path))
    })
}

pub fn export_room_for_hesuvi(
    room: StoredRoom,
    correction: Option<Correction>,
    rate: u32,
) -> FileJob {
    FileJob::save("Export for HeSuVi", "my-room-hesuvi.wav", move |_, path| {
        let mut room = room.decode()?;
        if let Some(correction) = &correction {
            room = room.corrected(correction)?;
        }
        export::hesuvi(path, &room, rate)?;
        Ok(exported(path))
    })
}

pub fn export_room_as_sofa(room: StoredRoom) -> FileJob {
    FileJob::save("Export as SOFA", "my-room.sofa", move |_, path| {
        export::sofa(path, &room.decode()?, room.name())?;
        Ok(exported(path))
    })
}

fn exported(path: &Path) -> String {
    format!("Exported {}.", path.display())
}
