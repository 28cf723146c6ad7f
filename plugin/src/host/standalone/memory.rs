//! What the app keeps from one start to the next, as a DAW keeps a project.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use earprint_core::files::{config_folder, write_atomically};
use earprint_core::{Error, Result};
use nice_plug::prelude::Params;
use serde::{Deserialize, Serialize};

use crate::instance::Instance;
use crate::project::State;
use crate::services::devices::{DeviceChoice, Devices};

/// The file. What a later release adds to it is passed over.
#[derive(Serialize, Deserialize)]
struct Remembered {
    #[serde(flatten)]
    setup: Setup,
    position_seconds: f64,
    /// As a DAW is given them, with their own format and migrations.
    fields: BTreeMap<String, String>,
}

/// The part that is small, and so is quick to compare.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Setup {
    devices: DeviceChoice,
    audio_file: Option<PathBuf>,
    /// Each as a share of its range.
    parameters: BTreeMap<String, f32>,
}

impl Setup {
    fn of(instance: &Instance, devices: &Devices) -> Self {
        let parameters = instance.param_map().into_iter().map(|(id, parameter, _)| {
            // SAFETY: the instance owns the parameter.
            (id, unsafe { parameter.unmodulated_normalized_value() })
        });
        let audio_file = instance.supply.clips.status().map(|status| status.clip.path);
        Self {
            devices: devices.status.lock().choice.clone(),
            // JSON cannot hold a path that is not valid text.
            audio_file: audio_file.and_then(|path| std::path::absolute(path.to_str()?).ok()),
            parameters: parameters.collect(),
        }
    }
}

pub struct Memory {
    /// `None` if nothing may be written.
    path: Option<PathBuf>,
    written: Option<(Setup, Arc<State>)>,
}

impl Memory {
    /// A file that cannot be read is put aside under another name, and the user is told.
    pub fn recall(instance: &Instance, devices: &Devices) -> Self {
        let mut path = config_folder().map(|folder| folder.join("app.json"));
        if let Some(file) = path.clone().filter(|file| file.exists()) {
            match read(&file) {
                Ok(remembered) => restore(remembered, instance, devices),
                Err(error) => {
                    let kept = put_aside(&file);
                    let fate = match &kept {
                        Ok(kept) => format!("They are kept in {}", kept.display()),
                        Err(_) => "Nothing will be saved over them".to_owned(),
                    };
                    path.take_if(|_| kept.is_err());
                    let news = format!("The last settings could not be read ({error}). {fate}.");
                    instance.notices.tell(Err(Error::new(news)));
                }
            }
        }
        Self { path, written: None }
    }

    /// Writes the file if anything has changed, so that not even a crash loses it.
    pub fn keep(&mut self, instance: &Instance, devices: &Devices) {
        let setup = Setup::of(instance, devices);
        let state = instance.project.state();
        let is_same = |(written, written_state): &(Setup, Arc<State>)| {
            *written == setup && Arc::ptr_eq(written_state, &state)
        };
        if self.written.as_ref().is_some_and(is_same) {
            return;
        }
        self.written = Some((setup.clone(), state));
        let Some(path) = &self.path else { return };
        let remembered = Remembered {
            setup,
            position_seconds: instance.supply.clips.status().map_or(0.0, |it| it.position_seconds),
            fields: instance.serialize_fields(),
        };
        if let Err(error) = write(path, &remembered) {
            instance.notices.tell(Err(error.at("The settings could not be saved")));
        }
    }

    /// The place in the file and the window's size are not worth a write until the app closes.
    pub fn keep_last(mut self, instance: &Instance, devices: &Devices) {
        self.written = None;
        self.keep(instance, devices);
    }
}

fn read(path: &Path) -> Result<Remembered> {
    serde_json::from_slice(&std::fs::read(path)?).map_err(Error::new)
}

fn write(path: &Path, remembered: &Remembered) -> Result<()> {
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder)?;
    }
    write_atomically(path, serde_json::to_vec_pretty(remembered).map_err(Error::new)?)
}

fn put_aside(file: &Path) -> Result<PathBuf> {
    let mut names =
        (1..).map(|number| file.with_file_name(format!("app-unreadable-{number}.json")));
    let free = names.find(|name| !name.exists()).expect("there is no last number");
    std::fs::rename(file, &free)?;
    Ok(free)
}

fn restore(remembered: Remembered, instance: &Instance, devices: &Devices) {
    let Remembered { setup, position_seconds, fields } = remembered;
    instance.deserialize_fields(&fields);
    for (id, parameter, _) in instance.param_map() {
        if let Some(share) = setup.parameters.get(&id) {
            instance.gestures.set(parameter, share.clamp(0.0, 1.0));
        }
    }
    devices.status.lock().choice = setup.devices;
    if let Some(file) = setup.audio_file
        && let Err(error) = instance.cue_file(&file, position_seconds.max(0.0))
    {
        instance.notices.tell(Err(error.at("The last file could not be opened")));
    }
}
