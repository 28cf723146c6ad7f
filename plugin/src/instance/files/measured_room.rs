//! Loading and exporting a measured room.

use earprint_core::brir::{EXTENSIONS, StoredRoom};

use super::{FileJob, file_name};
use crate::project::{Edit, RoomInUse};

pub fn load() -> FileJob {
    FileJob::open("Load a measured room", &EXTENSIONS, |instance, path| {
        let mut room = RoomInUse::new(StoredRoom::load(path)?);
        // Whoever compares rooms wants each used as the last was.
        if let Some(last) = &instance.project.state().measured_room {
            room.is_monitoring = last.is_monitoring;
        }
        let purpose = if room.is_monitoring { "monitoring" } else { "part of the mix" };
        instance.edit(Edit::MeasuredRoom(Some(Box::new(room))));
        Ok(format!("Loaded {}, which plays as {purpose}.", file_name(path)))
    })
}
