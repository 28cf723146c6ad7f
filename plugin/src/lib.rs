//! The Earprint plugins. [`Instance`] is what the threads of one plugin share; `audio` runs on the
//! audio thread, `supply` and `worker` make its filters, `analysis` listens, and `editor` draws.

mod editor;
mod engine;
mod heads;
mod host;
mod instance;
mod project;
mod services;

use std::sync::Arc;

use nice_plug::prelude::*;

pub use self::editor::{Editor, loop_on_opening};
use self::engine::Engine;
pub use self::instance::Instance;

pub type Earprint = Binaural<false>;
pub type EarprintMulti = Binaural<true>;

pub struct Binaural<const MULTI: bool> {
    instance: Arc<Instance>,
    engine: Option<Engine>,
}

impl<const MULTI: bool> Default for Binaural<MULTI> {
    fn default() -> Self {
        Self { instance: Instance::new(MULTI), engine: None }
    }
}

impl<const MULTI: bool> Drop for Binaural<MULTI> {
    fn drop(&mut self) {
        self.instance.shut_down();
    }
}

const fn channels(inputs: u32, outputs: u32) -> AudioIOLayout {
    AudioIOLayout {
        main_input_channels: NonZeroU32::new(inputs),
        main_output_channels: NonZeroU32::new(outputs),
        ..AudioIOLayout::const_default()
    }
}

/// As many outputs as inputs, since the framework loses the inputs beyond the last output.
const fn through(count: u32) -> AudioIOLayout {
    channels(count, count)
}

impl<const MULTI: bool> Plugin for Binaural<MULTI> {
    const NAME: &'static str = if MULTI { "Earprint Multi" } else { "Earprint" };
    const VENDOR: &'static str = "Earprint";
    const URL: &'static str = "";
    const EMAIL: &'static str = "";
    const VERSION: &'static str = env!("CARGO_PKG_VERSION");
    const AUDIO_IO_LAYOUTS: &'static [AudioIOLayout] = match MULTI {
        true => &[
            through(16),
            through(2),
            through(4),
            through(6),
            through(8),
            through(9),
            through(12),
            through(25),
            through(32),
        ],
        false => &[through(2), channels(1, 2)],
    };
    const SAMPLE_ACCURATE_AUTOMATION: bool = true;
    /// Past this the framework's queue would grow, on the audio thread.
    const INPUT_EVENT_CAPACITY: usize = if MULTI { 16_384 } else { 4096 };

    type Editor = nice_plug_egui::EguiEditor<Editor>;
    type SysExMessage = ();
    type BackgroundTask = ();

    fn params(&self) -> Arc<dyn Params> {
        self.instance.clone()
    }

    fn editor(&mut self, _: AsyncExecutor<Self>) -> Option<Self::Editor> {
        Editor::new(self.instance.clone()).into_window(Self::NAME)
    }

    fn activate(
        &mut self,
        layout: &AudioIOLayout,
        config: &BufferConfig,
        _: &mut impl ActivateContext<Self>,
    ) -> bool {
        let inputs = layout.main_input_channels.map_or(0, NonZeroU32::get) as usize;
        self.engine = self
            .instance
            .guard(|| Engine::new(&self.instance, inputs, config.sample_rate))
            .flatten();
        self.engine.is_some()
    }

    fn reset(&mut self) {
        self.instance.guard(|| self.engine.iter_mut().for_each(Engine::reset));
    }

    fn process(
        &mut self,
        buffer: &mut Buffer,
        _: &mut AuxiliaryBuffers,
        context: &mut impl ProcessContext<Self>,
    ) -> ProcessStatus {
        let transport = context.transport();
        let position = transport.playing.then(|| transport.pos_samples());
        let engine = self.engine.as_mut();
        let tail = self
            .instance
            .guard(|| Some(engine?.process(&self.instance, buffer.as_slice(), position)))
            .flatten();
        if tail.is_none() {
            buffer.as_slice().iter_mut().for_each(|channel| channel.fill(0.0));
            self.reset();
        }
        tail.unwrap_or(ProcessStatus::Normal)
    }

    fn deactivate(&mut self) {
        self.engine = None;
    }
}

impl<const MULTI: bool> ClapPlugin for Binaural<MULTI> {
    const CLAP_ID: &'static str = if MULTI { "earprint.multi" } else { "earprint.earprint" };
    const CLAP_DESCRIPTION: Option<&'static str> =
        Some("Binaural rendering through an HRTF made from your measurements");
    const CLAP_MANUAL_URL: Option<&'static str> = None;
    const CLAP_SUPPORT_URL: Option<&'static str> = None;
    const CLAP_FEATURES: &'static [ClapFeature] = match MULTI {
        true => &[ClapFeature::AudioEffect, ClapFeature::Surround, ClapFeature::Ambisonic],
        false => &[ClapFeature::AudioEffect, ClapFeature::Stereo, ClapFeature::Mono],
    };
}

impl<const MULTI: bool> Vst3Plugin for Binaural<MULTI> {
    const VST3_CLASS_ID: [u8; 16] = if MULTI { *b"EarprintMultiFx1" } else { *b"EarprintBinaural" };
    const VST3_SUBCATEGORIES: &'static [Vst3SubCategory] =
        &[Vst3SubCategory::Fx, Vst3SubCategory::Spatial];
}

nice_export_clap!(Earprint, EarprintMulti);
nice_export_vst3!(Earprint, EarprintMulti);
