//! The app: a host of one Earprint Multi, with a sound card in the place of a DAW.

mod cards;
mod keeper;
mod memory;
mod streams;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use earprint_core::render::Bed;
use earprint_core::swm::Profile;
use earprint_core::{Error, Result};
use nice_plug::context::gui::{GuiContext, GuiContextInner};
use nice_plug::editor::EditorHandle;
use nice_plug::prelude::{Editor, ParamPtr, PluginApi, PluginState};

use self::cards::Side;
use self::keeper::StreamKeeper;
use self::memory::Memory;
use super::window::{Handle, Window};
use crate::instance::command::Command;
use crate::instance::{Instance, Surroundings, files};
use crate::parameters::layout::Layout;
use crate::services::devices::Devices;

/// Ears raise some frequencies, and each hears every loudspeaker. A DAW has room for that above full
/// scale, but a sound card would clip.
const FIRST_GAIN_DB: f32 = -12.0;
/// How often the devices are looked after, and the state is saved if it has changed.
const ROUND: Duration = Duration::from_millis(500);

/// Earprint with no DAW. All of this can also be chosen in its window.
#[derive(clap::Parser)]
#[command(name = "earprint-app", version)]
pub struct AppOptions {
    /// An audio file to play in a loop
    audio_file: Option<PathBuf>,
    /// Where the sound goes. An empty name lists the devices
    #[arg(long, value_name = "NAME")]
    output_device: Option<String>,
    /// Microphones or live sound, which start muted. An empty name lists the devices
    #[arg(long, value_name = "NAME")]
    input_device: Option<String>,
}

/// Returns once the window has been closed.
pub fn run_app(options: AppOptions) -> Result<()> {
    let devices = Arc::<Devices>::default();
    let surroundings = Surroundings::new(Profile::default_path(), Some(devices.clone()));
    let instance = Instance::new(true, Arc::new(surroundings));
    let parameters = &instance.audio.parameters;
    let stereo = Command::choose_layout(parameters, Layout::Bed(Bed::STEREO));
    for command in stereo.into_iter().chain([Command::set(&parameters.gain, FIRST_GAIN_DB)]) {
        command.carry_out(&instance);
    }
    let mut memory = Memory::recall(&instance, &devices);

    let mut choice = devices.status.lock().choice.clone();
    if let Some(name) = &options.output_device {
        choice.output = Some(Side::Output.named(name)?);
    }
    if let Some(name) = &options.input_device {
        choice.input = Some(Side::Input.named(name)?);
    }
    Command::ChooseDevices(choice).carry_out(&instance);
    // None of that is the user's doing, to be undone.
    Command::Release.carry_out(&instance);
    *instance.project.history.lock() = Default::default();

    let is_closing = AtomicBool::new(false);
    let outcome = std::thread::scope(|scope| {
        scope.spawn(|| {
            let mut keeper = StreamKeeper::new(&instance, &devices);
            let mut was_woken = true;
            while !is_closing.load(SeqCst) {
                instance.guard(|| keeper.look_after(was_woken));
                instance.guard(|| memory.keep(&instance, &devices));
                was_woken = devices.wait(ROUND);
            }
        });
        let outcome = show_window(&instance, options.audio_file);
        is_closing.store(true, SeqCst);
        devices.wake();
        outcome
    });
    instance.finish_work();
    memory.keep_last(&instance, &devices);
    instance.shut_down();
    outcome
}

fn show_window(instance: &Arc<Instance>, audio_file: Option<PathBuf>) -> Result<()> {
    let no_window = |cause: &dyn std::fmt::Display| Error::new(cause).at("cannot open a window");
    let window = Window::new(instance.clone(), "Earprint", Box::new(|| ()));
    let window = window.ok_or_else(|| no_window(&"it has no editor"))?;
    // SAFETY: this is a program of its own, with no other window and no plugin in it.
    unsafe { window.assume_standalone_in_process() };
    let opened = window.spawn(None, false, None, GuiContext::new(Arc::new(NoDaw)), None);
    let opened = opened.map_err(|error| no_window(&error))?;
    if let Some(file) = audio_file {
        files::loop_audio().start(instance, file);
    }
    Handle::run_until_closed(opened.window).map_err(|error| no_window(&error))
}

/// The framework's window wants a host to call. The instance keeps its parameters itself.
struct NoDaw;

impl GuiContextInner for NoDaw {
    fn plugin_api(&self) -> PluginApi {
        PluginApi::Standalone
    }

    unsafe fn raw_begin_set_parameter(&self, _: ParamPtr) {}

    unsafe fn raw_set_parameter_normalized(&self, _: ParamPtr, _: f32) {}

    unsafe fn raw_end_set_parameter(&self, _: ParamPtr) {}

    fn get_state(&self) -> PluginState {
        let (version, params, fields) = Default::default();
        PluginState { version, params, fields }
    }

    fn set_state(&self, _: PluginState) {}

    fn request_restart(&self) {}
}
