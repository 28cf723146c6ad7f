//! The two plugins, as the framework sees them.

use std::cell::Cell;
use std::sync::{Arc, LazyLock, Weak};

use earprint_core::experiment::{StudyPreset, VST3_CLASS_ID};
use earprint_core::render::{MAX_ORDER, OutputFormat};
use earprint_core::swm::Profile;
use nice_plug::prelude::*;

use super::window::Window;
use crate::engine::{Callback, Transport};
use crate::instance::{Instance, Surroundings};
use crate::parameters::{MAX_INPUTS, Parameters};

pub type Earprint = Binaural<false>;
pub type EarprintMulti = Binaural<true>;

pub struct Binaural<const MULTI: bool> {
    instance: Arc<Instance>,
    /// All that the audio thread works with. It is `None` while the plugin is not active.
    callback: Option<Callback>,
}

/// Has the host's thread deliver the gestures that are waiting.
pub struct DeliverGestures;

/// Those of all the instances that share this copy of the library.
static SURROUNDINGS: LazyLock<Arc<Surroundings>> =
    LazyLock::new(|| Arc::new(Surroundings::new(Profile::default_path(), None)));

thread_local!(static LAST_MADE: Cell<Weak<Instance>> = const { Cell::new(Weak::new()) });

/// The instance of the plugin that this thread has just made. The framework's wrappers make their
/// plugin themselves, and do not show it to anyone.
pub fn take_last_made() -> Option<Arc<Instance>> {
    LAST_MADE.take().upgrade()
}

impl<const MULTI: bool> Default for Binaural<MULTI> {
    fn default() -> Self {
        let instance = Instance::new(MULTI, SURROUNDINGS.clone());
        LAST_MADE.set(Arc::downgrade(&instance));
        Self { instance, callback: None }
    }
}

impl<const MULTI: bool> Drop for Binaural<MULTI> {
    fn drop(&mut self) {
        self.instance.shut_down();
    }
}

/// Ardour activates a plugin on its audio thread whenever a track's wiring changes, and that
/// thread's stack is too small for building an engine.
fn on_own_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let outcome = std::thread::scope(|scope| scope.spawn(work).join());
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

const fn channels(inputs: u32, outputs: u32) -> AudioIOLayout {
    AudioIOLayout {
        main_input_channels: NonZeroU32::new(inputs),
        main_output_channels: NonZeroU32::new(outputs),
        ..AudioIOLayout::const_default()
    }
}

/// As many outputs as inputs, since the framework loses the inputs beyond the last output. The
/// adapters offer each with a stereo output too.
const fn through(count: u32) -> AudioIOLayout {
    channels(count, count)
}

/// The `usual` layouts, and after them each of the `inputs` with a field of each order.
const fn with_fields<const COUNT: usize>(
    usual: &[AudioIOLayout],
    inputs: &[u32],
) -> [AudioIOLayout; COUNT] {
    let mut layouts = [AudioIOLayout::const_default(); COUNT];
    let (first, fields) = layouts.split_at_mut(usual.len());
    first.copy_from_slice(usual);
    let mut place = 0;
    while place < fields.len() {
        let field = OutputFormat::Ambix { order: place % MAX_ORDER + 1 };
        fields[place] = channels(inputs[place / MAX_ORDER], field.channels() as u32);
        place += 1;
    }
    layouts
}

/// Every count from two up. CLAP hosts store a layout by its place, so those of the first release
/// come first.
const MULTI_LAYOUTS: [AudioIOLayout; MAX_INPUTS - 1] = {
    let first = [16, 2, 4, 6, 8, 9, 12, 25, 32];
    let mut layouts = [AudioIOLayout::const_default(); MAX_INPUTS - 1];
    let mut is_listed = [false; MAX_INPUTS + 1];
    let mut lowest_missing = 2;
    let mut place = 0;
    while place < layouts.len() {
        while is_listed[lowest_missing] {
            lowest_missing += 1;
        }
        let count = if place < first.len() { first[place] } else { lowest_missing };
        layouts[place] = through(count as u32);
        is_listed[count] = true;
        place += 1;
    }
    layouts
};

impl<const MULTI: bool> Plugin for Binaural<MULTI> {
    const NAME: &'static str = if MULTI { "Earprint Multi" } else { "Earprint" };
    const VENDOR: &'static str = "Earprint";
    const URL: &'static str = "";
    const EMAIL: &'static str = "";
    const VERSION: &'static str = env!("CARGO_PKG_VERSION");
    const AUDIO_IO_LAYOUTS: &'static [AudioIOLayout] = match MULTI {
        true => &with_fields::<{ MULTI_LAYOUTS.len() + MAX_ORDER }>(&MULTI_LAYOUTS, &[2]),
        false => &with_fields::<{ 2 + 2 * MAX_ORDER }>(&[through(2), channels(1, 2)], &[2, 1]),
    };
    /// The adapters keep automation from the framework. This has it place the pieces of a block
    /// that a change of transport has cut.
    const SAMPLE_ACCURATE_AUTOMATION: bool = true;

    type Editor = Window;
    type SysExMessage = ();
    type BackgroundTask = DeliverGestures;

    fn params(&self) -> Arc<dyn Params> {
        self.instance.clone()
    }

    fn task_executor(&mut self) -> TaskExecutor<Self> {
        let instance = self.instance.clone();
        Box::new(move |DeliverGestures| {
            instance.guard(|| instance.deliver_gestures());
        })
    }

    fn editor(&mut self, executor: AsyncExecutor<Self>) -> Option<Window> {
        let wake_host = move || executor.execute_gui(DeliverGestures);
        Window::new(self.instance.clone(), Self::NAME, Box::new(wake_host))
    }

    fn filter_state(state: &mut PluginState) {
        // A study's preset leaves every parameter as it is.
        if !StudyPreset::is_in(&state.fields) {
            Parameters::new(MULTI).mend_stored(&mut state.params);
        }
    }

    /// It never fails: some hosts drop a plugin that does, and its settings with it.
    fn activate(
        &mut self,
        layout: &AudioIOLayout,
        config: &BufferConfig,
        _: &mut impl ActivateContext<Self>,
    ) -> bool {
        let instance = &self.instance;
        let inputs = layout.main_input_channels.map_or(0, NonZeroU32::get) as usize;
        self.callback =
            instance.guard(|| on_own_stack(|| instance.activate(inputs, config.sample_rate)));
        true
    }

    fn reset(&mut self) {
        if let Some(callback) = &mut self.callback {
            callback.reset();
        }
    }

    fn process(
        &mut self,
        buffer: &mut Buffer,
        _: &mut AuxiliaryBuffers,
        context: &mut impl ProcessContext<Self>,
    ) -> ProcessStatus {
        let Some(callback) = &mut self.callback else { return ProcessStatus::Normal };
        let transport = match context.transport() {
            transport if transport.playing => Transport::Playing { frame: transport.pos_samples() },
            _ => Transport::Stopped,
        };
        callback.process(buffer.as_slice(), transport)
    }

    fn deactivate(&mut self) {
        self.callback = None;
    }
}

impl<const MULTI: bool> ClapPlugin for Binaural<MULTI> {
    const CLAP_ID: &'static str = if MULTI { "earprint.multi" } else { "earprint.earprint" };
    const CLAP_DESCRIPTION: Option<&'static str> =
        Some("Binaural rendering through an HRTF made from your measurements");
    const CLAP_MANUAL_URL: Option<&'static str> = None;
    const CLAP_SUPPORT_URL: Option<&'static str> = None;
    /// Multi claims neither surround nor Ambisonics, since those promise CLAP's extensions for
    /// naming such ports, which the framework lacks.
    const CLAP_FEATURES: &'static [ClapFeature] = match MULTI {
        true => &[ClapFeature::AudioEffect],
        false => &[ClapFeature::AudioEffect, ClapFeature::Stereo, ClapFeature::Mono],
    };
}

impl<const MULTI: bool> Vst3Plugin for Binaural<MULTI> {
    const VST3_CLASS_ID: [u8; 16] = if MULTI { *b"EarprintMultiFx1" } else { VST3_CLASS_ID };
    const VST3_SUBCATEGORIES: &'static [Vst3SubCategory] =
        &[Vst3SubCategory::Fx, Vst3SubCategory::Spatial];
}
