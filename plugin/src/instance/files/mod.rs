//! What the editor's Load and Save buttons do with a file, once it has been chosen.

mod audio;
pub mod experiment;
mod job;
pub mod measured_room;
pub mod measuring;

use std::sync::Arc;

use earprint_core::files::Correction;
use earprint_core::heads::{Head, HeadChoice};
use earprint_core::hrtf::{ImportedHrtf, hesuvi, sofa};
use earprint_core::swm::Profile;
use earprint_core::{Result, refuse};

pub use self::audio::loop_audio;
pub use self::job::FileJob;
use crate::instance::Instance;
use crate::project::{Edit, HeadphoneCorrection};
pub use crate::services::dialog::file_name;

pub fn load_profile() -> FileJob {
    FileJob::open("Load a profile", &["toml"], |instance, path| {
        instance.edit(Edit::Profile(Box::new(Profile::load(path)?)));
        Ok(format!("Loaded {}.", file_name(path)))
    })
}

pub fn save_profile() -> FileJob {
    FileJob::save("Save the profile", "listener.toml", |instance, path| {
        instance.project.state().profile.save(path)?;
        Ok(format!("Saved {}.", path.display()))
    })
}

pub(super) fn make_default(instance: &Instance) -> Result<String> {
    let Some(file) = &instance.surroundings.default_profile else {
        refuse!("this system has no folder for settings");
    };
    if let Some(folder) = file.parent() {
        std::fs::create_dir_all(folder)?;
    }
    instance.project.state().profile.save(file)?;
    Ok(format!("New instances start with this listener, from {}.", file.display()))
}

/// Into the slot that `choice` plays.
pub fn load_sofa(slot: usize, choice: HeadChoice) -> FileJob {
    FileJob::open("Load a SOFA file", &["sofa"], move |instance, path| {
        let file = Some(Arc::new(ImportedHrtf::load(path)?));
        instance.edit(Edit::Sofa { slot, file });
        if instance.project.state().playing(instance.audio.values().head_choice) == choice {
            return Ok(format!("Loaded {}, which is playing.", file_name(path)));
        }
        Ok(format!("Loaded {}. Choose {} to hear it.", file_name(path), choice.name()))
    })
}

pub fn export_sofa(head: Arc<Head>, choice: HeadChoice) -> FileJob {
    FileJob::save("Export as SOFA", "earprint.sofa", move |_, path| {
        let name = choice.name();
        let rate = head.rate as u32;
        let title = format!("Earprint HRTF: {name}");
        sofa::export(path, &head.hrtf, rate, &title, head.recipe.credit())?;
        Ok(format!("Exported {name} at {rate} Hz to {}.", path.display()))
    })
}

pub fn export_hesuvi(head: Arc<Head>, choice: HeadChoice) -> FileJob {
    FileJob::save("Export for HeSuVi", "earprint-hesuvi.wav", move |_, path| {
        let rate = head.rate as u32;
        hesuvi::export(path, &head.hrtf, rate)?;
        Ok(format!("Exported {} at {rate} Hz to {}.", choice.name(), path.display()))
    })
}

pub fn load_correction() -> FileJob {
    // Other programs' presets are offered too, since their refusal says how to convert them.
    let endings = &["txt", "wav", "flac", "irs", "peace", "json"];
    FileJob::open("Load a headphone correction", endings, |instance, path| {
        let name = file_name(path);
        let notice = format!("Loaded {name}.");
        let headphones =
            HeadphoneCorrection { name, correction: Correction::load(path)?.0, is_on: true };
        instance.edit(Edit::Headphones(Box::new(headphones)));
        Ok(notice)
    })
}

pub fn load_hearing_aid() -> FileJob {
    FileJob::open("Load a hearing aid's responses", &["sofa"], |instance, path| {
        let mut settings = instance.project.state().analysis.clone();
        // A project is JSON, which cannot hold a path that is not valid text.
        settings.hearing_aid = Some(path.to_string_lossy().into_owned().into());
        instance.edit(Edit::Analysis(settings));
        Ok(format!("The localizer now learns from {}.", file_name(path)))
    })
}
