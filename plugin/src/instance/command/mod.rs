//! All that the editor can ask for, and what comes of it.

mod rooms;
mod settings;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use earprint_core::Error;
use nice_plug::prelude::{Param, ParamPtr};

use super::Instance;
use super::files::{self, FileJob};
pub use super::joining::SceneCommand;
use crate::engine::live::Sound;
use crate::project::{Edit, Way};
use crate::services::devices::DeviceChoice;
pub use crate::services::dialog::DialogCommand;
pub use crate::services::experiment::{ExperimentCommand, Start};
pub use crate::services::measuring::{MeasuringCommand, Request};

#[derive(Clone)]
pub enum Command {
    /// Sets a parameter of any of the scene's tracks to a share of its range, within a gesture that lasts until `Release`.
    Set {
        parameter: ParamPtr,
        share: f32,
    },
    /// No mouse button is down, and the wheel is at rest.
    Release,
    /// Nor is anything being typed, so whatever comes next is undone by itself.
    EndStep,
    Go(Way),
    Edit(Edit),
    /// Takes up the settings that were set aside, or discards them.
    SettleSetAside {
        is_wanted: bool,
    },
    Play(Sound),
    /// Goes to another place in the looped file.
    Seek {
        seconds: f64,
    },
    ChooseDevices(DeviceChoice),
    /// Looks for devices that have been plugged in.
    ListDevices,
    MakeProfileDefault,
    Scene(SceneCommand),
    /// Lets the localizer learn the head, or stops it.
    AllowTraining(bool),
    AskForFile(FileJob),
    UseFile(FileJob, PathBuf),
    Dialog(DialogCommand),
    Tracker(TrackerCommand),
    Experiment(ExperimentCommand),
    Measuring(MeasuringCommand),
    /// Says why something that the user tried was not done.
    Refuse(Error),
    DismissNotice,
    ClearOvers,
    Zoom(f32),
}

#[derive(Clone, Copy)]
pub enum TrackerCommand {
    /// Makes the present pose straight ahead.
    Recentre,
    /// Forgets the last pose, until the tracker sends another.
    FaceStraightAhead,
    /// Tries to open the port again.
    Reconnect,
}

impl Command {
    pub fn set<P: Param>(parameter: &P, value: P::Plain) -> Self {
        Self::Set { parameter: parameter.as_ptr(), share: parameter.preview_normalized(value) }
    }

    /// Whatever takes long goes to the worker, so this returns at once.
    pub fn carry_out(self, instance: &Arc<Instance>) {
        match self {
            Self::Set { parameter, share } => instance.set(parameter, share),
            Self::Release => instance.release(),
            Self::EndStep => instance.project.history.lock().end_step(),
            Self::Go(way) => instance.go(way),
            Self::Edit(edit) => instance.edit(edit),
            Self::SettleSetAside { is_wanted } => {
                instance.project.settle_set_aside(is_wanted);
                instance.worker.refresh();
            }
            Self::Play(sound) => instance.audio.live.sound.store(sound),
            Self::Seek { seconds } => {
                let supply = instance.supply.clone();
                instance.worker.run(move || {
                    if let Some(status) = supply.clips.status() {
                        supply.clips.cue(status.clip, seconds);
                    }
                });
            }
            Self::ChooseDevices(choice) => choose_devices(instance, choice),
            Self::ListDevices => {
                instance.surroundings.app.iter().for_each(|devices| devices.wake())
            }
            Self::MakeProfileDefault => {
                let owner = instance.clone();
                instance.worker.run(move || owner.notices.tell(files::make_default(&owner)));
            }
            Self::Scene(command) => instance.steer_scene(command),
            Self::AllowTraining(is_allowed) => {
                instance.analysis.is_declined.store(!is_allowed, Relaxed);
            }
            Self::AskForFile(job) => job.ask(instance),
            Self::UseFile(job, path) => job.start(instance, path),
            Self::Dialog(command) => instance.dialog.carry_out(command),
            Self::Tracker(command) => steer_tracker(instance, command),
            Self::Experiment(command) => instance.experiment.carry_out(command),
            Self::Measuring(command) => instance.measuring.carry_out(command),
            Self::Refuse(reason) => instance.notices.tell(Err(reason)),
            Self::DismissNotice => instance.notices.dismiss(),
            Self::ClearOvers => instance.meters.lock().clear_overs(),
            Self::Zoom(zoom) => instance.project.keep_zoom(zoom),
        }
    }
}

/// Microphones and a loudspeaker would howl, so with an input every change of devices mutes it.
fn choose_devices(instance: &Instance, choice: DeviceChoice) {
    let Some(devices) = &instance.surroundings.app else { return };
    if choice.input.is_some() {
        instance.edit(Edit::InputMuted(true));
    }
    devices.choose(choice);
}

fn steer_tracker(instance: &Instance, command: TrackerCommand) {
    match (command, instance.supply.tracker.tracked()) {
        (TrackerCommand::Recentre, Some(tracked)) => tracked.recentre(),
        (TrackerCommand::FaceStraightAhead, Some(tracked)) => tracked.forget(),
        (TrackerCommand::Reconnect, _) => {
            let supply = instance.supply.clone();
            instance.worker.run(move || drop(supply.prepare(None)));
        }
        (_, None) => {}
    }
}
