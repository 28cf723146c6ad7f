//! The audio file that plays in place of the track.

use std::path::Path;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use earprint_core::Result;
use earprint_core::render::Bed;

use super::{FileJob, file_name};
use crate::engine::live::Sound;
use crate::instance::Instance;
use crate::instance::command::Command;
use crate::parameters::MAX_INPUTS;
use crate::parameters::layout::{Layout, OrderChoice};
use crate::parameters::named_layout::NamedLayout;
use crate::services::clip::Clip;

/// Those after `mov` cannot be read. They are listed so that whoever looks for a film finds it, and
/// is told how to convert it.
const ENDINGS: &[&str] = &[
    "wav", "flac", "aiff", "aif", "caf", "amb", "ogg", "mp3", "m4a", "aac", "mp4", "m4v", "mov",
    "mkv", "mka", "webm", "avi", "ac3", "eac3", "dts", "opus",
];

pub fn loop_audio() -> FileJob {
    FileJob::open("Loop an audio file", ENDINGS, |instance, path| {
        let clip = instance.cue_file(path, 0.0)?;
        instance.audio.live.sound.store(Sound::File);
        // The editor may have closed while the file was being read.
        if !instance.audio.live.is_editor_open.load(SeqCst) {
            instance.audio.live.sound.store(Sound::Track);
        }
        if instance.surroundings.app.is_none() {
            return Ok(format!("Looping {}. File, under Other heads, stops it.", file_name(path)));
        }
        Ok(instance.take_layout_of(&clip))
    })
}

impl Instance {
    /// Makes a file ready to play. In the app the file is the track, and so names its channels.
    pub fn cue_file(&self, path: &Path, start_seconds: f64) -> Result<Clip> {
        let most_channels = if self.audio.parameters.is_multi { MAX_INPUTS } else { 2 };
        let clip = Clip::open(path, most_channels)?;
        self.supply.clips.cue(clip.clone(), start_seconds);
        if let Some(devices) = &self.surroundings.app {
            self.audio.bus.input_arrangement.store(unlisted_bed(&clip).unwrap_or(0), Relaxed);
            devices.wake();
        }
        Ok(clip)
    }

    /// Sets the lanes that say what the channels are. Returns what to tell the user.
    fn take_layout_of(&self, clip: &Clip) -> String {
        let parameters = &self.audio.parameters;
        let name = file_name(&clip.path);
        let is_unlisted_bed = unlisted_bed(clip).is_some();
        let stated = match clip.channels {
            ..=2 => Some(Layout::Bed(Bed::STEREO)),
            _ => clip.layout.filter(|layout| is_unlisted_bed || Layout::all().contains(layout)),
        };
        let fits = |layout: &Layout| layout.channels() == Some(clip.channels);
        let layout = stated.or(Layout::all().into_iter().find(fits)).unwrap_or(Layout::Objects);

        let mut commands = if is_unlisted_bed {
            vec![Command::set(&parameters.host_layout, true)]
        } else {
            Command::choose_layout(parameters, layout)
        };
        commands.extend(
            OrderChoice::of(None).map(|usual| Command::set(&parameters.channel_order, usual)),
        );
        commands.push(Command::set(&parameters.sides_first, false));
        commands.push(Command::set(&parameters.n3d, false));
        // They are set past the history, since an undo would not bring the last file back.
        for command in commands {
            if let Command::Set { parameter, share } = command {
                self.gestures.set(parameter, share);
            }
        }
        self.gestures.release();
        if stated.is_none() {
            return format!(
                "{name} does not say what its {} channels are, so it plays as {}. If that is wrong, \
                 choose another Layout.",
                clip.channels,
                layout.name()
            );
        }
        format!("Playing {name} as {}.", layout.name())
    }
}

/// A bed such as 5.0, which the `Layout` lane does not have, as a host would name it.
fn unlisted_bed(clip: &Clip) -> Option<u64> {
    let layout =
        clip.layout.filter(|layout| clip.channels > 2 && !Layout::all().contains(layout))?;
    NamedLayout::arrangement_of(layout.bed()?)
}
