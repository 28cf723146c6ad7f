use std::collections::HashMap;
use std::ffi::CString;
use std::sync::Mutex;

use anyhow::{Context, Result};
use clack_extensions::audio_ports::{AudioPortInfoBuffer, PluginAudioPorts};
use clack_extensions::audio_ports_config::{AudioPortsConfigBuffer, PluginAudioPortsConfig};
use clack_extensions::gui::{GuiSize, HostGui, HostGuiImpl, PluginGui};
use clack_extensions::params::{ParamInfoBuffer, PluginParams};
use clack_extensions::render::{PluginRender, RenderMode};
use clack_extensions::state::PluginState;
use clack_extensions::tail::{HostTail, HostTailImpl};
use clack_host::prelude::*;

use crate::Audio;

pub struct Handlers;

impl HostHandlers for Handlers {
    type Shared<'a> = FrameRequests;
    type MainThread<'a> = ();
    type AudioProcessor<'a> = TailChanges;

    fn declare_extensions(extensions: &mut HostExtensions<Self>, requests: &FrameRequests) {
        extensions.register::<HostTail>();
        if requests.has_frame {
            extensions.register::<HostGui>();
        }
    }
}

/// What the editor has asked of its frame, in a host that has one.
pub struct FrameRequests {
    has_frame: bool,
    size: Mutex<Option<GuiSize>>,
}

impl SharedHandler<'_> for FrameRequests {
    fn request_restart(&self) {}
    fn request_process(&self) {}
    fn request_callback(&self) {}
}

impl HostGuiImpl for FrameRequests {
    fn request_resize(&self, size: GuiSize) -> Result<(), HostError> {
        *self.size.lock().expect("nothing panics with the lock") = Some(size);
        Ok(())
    }

    fn request_show(&self) -> Result<(), HostError> {
        Ok(())
    }

    fn request_hide(&self) -> Result<(), HostError> {
        Ok(())
    }

    fn resize_hints_changed(&self) {}
    fn closed(&self, _: bool) {}
}

/// How often the plugin has said that its tail has changed.
pub struct TailChanges(pub usize);

impl AudioProcessorHandler<'_> for TailChanges {}

impl HostTailImpl for TailChanges {
    fn changed(&mut self) {
        self.0 += 1;
    }
}

/// A parameter and its new value, as the host stores it.
#[derive(Clone, Copy)]
pub struct Change(pub ClapId, pub f64);

/// The main thread's side of an instance.
pub struct Plugin {
    instance: PluginInstance<Handlers>,
    params: PluginParams,
    /// By name: each parameter's ID and highest value.
    pub parameters: HashMap<String, Change>,
    channels: [usize; 2],
}

impl Plugin {
    /// The plugin of this `name`, set to this many `inputs`.
    pub fn new(entry: &PluginEntry, name: &str, inputs: usize) -> Result<Self> {
        Self::in_host(entry, name, inputs, false)
    }

    /// The same, in a host that can show its editor.
    pub fn with_frame(entry: &PluginEntry, name: &str, inputs: usize) -> Result<Self> {
        Self::in_host(entry, name, inputs, true)
    }

    fn in_host(entry: &PluginEntry, name: &str, inputs: usize, has_frame: bool) -> Result<Self> {
        let factory = entry.get_plugin_factory().context("the library has no plugins")?;
        let descriptor = factory.plugin_descriptors().find(|descriptor| {
            descriptor.name().is_some_and(|found| found.to_bytes() == name.as_bytes())
        });
        let id = descriptor
            .and_then(|descriptor| descriptor.id())
            .with_context(|| format!("there is no {name}"))?;
        let mut instance = PluginInstance::<Handlers>::new(
            |_| FrameRequests { has_frame, size: Mutex::default() },
            |_| (),
            entry,
            id,
            &HostInfo::new("Earprint's test host", "Earprint", "", "1")?,
        )?;
        let handle = instance.plugin_handle();
        let ports: PluginAudioPortsConfig =
            handle.get_extension().context("it has no port configurations")?;
        let layout = (0..ports.count(&handle)).find_map(|index| {
            let mut buffer = AudioPortsConfigBuffer::new();
            let config = ports.get(&handle, index, &mut buffer)?;
            (config.main_input?.channel_count as usize == inputs)
                .then_some((config.id, config.main_output?.channel_count as usize))
        });
        let (layout, outputs) =
            layout.with_context(|| format!("{name} does not take {inputs} channels"))?;
        ports.select(&handle, layout)?;
        let params: PluginParams = handle.get_extension().context("it has no parameters")?;
        let parameters = (0..params.count(&handle)).filter_map(|index| {
            let mut buffer = ParamInfoBuffer::new();
            params.get_info(&handle, index, &mut buffer).map(|info| {
                (String::from_utf8_lossy(info.name).into_owned(), Change(info.id, info.max_value))
            })
        });
        Ok(Self { parameters: parameters.collect(), instance, params, channels: [inputs, outputs] })
    }

    /// Chooses the configuration with the same inputs and so many `outputs`.
    pub fn choose_outputs(&mut self, outputs: usize) -> Result<()> {
        let handle = self.instance.plugin_handle();
        let wanted = [self.channels[0], outputs];
        let listing: PluginAudioPortsConfig = handle.get_extension().context("it has none")?;
        let found = (0..listing.count(&handle)).find_map(|index| {
            let mut buffer = AudioPortsConfigBuffer::new();
            let config = listing.get(&handle, index, &mut buffer)?;
            let counts = [config.main_input?.channel_count, config.main_output?.channel_count];
            (counts.map(|count| count as usize) == wanted).then_some(config.id)
        });
        listing.select(&handle, found.context("it has no such configuration")?)?;
        let ports: PluginAudioPorts = handle.get_extension().context("it has no ports")?;
        self.channels = [true, false].map(|is_input| {
            let mut buffer = AudioPortInfoBuffer::new();
            let port = ports.get(&handle, 0, is_input, &mut buffer);
            port.map_or(0, |port| port.channel_count as usize)
        });
        Ok(())
    }

    /// What typing `value` into the parameter would set.
    pub fn change(&mut self, name: &str, value: impl ToString) -> Change {
        let (id, text) =
            (self.parameters[name].0, CString::new(value.to_string()).expect("values hold no NUL"));
        Change(
            id,
            self.params
                .text_to_value(&self.instance.plugin_handle(), id, &text)
                .expect("the plugin reads its own values"),
        )
    }

    pub fn handle(&mut self) -> PluginMainThreadHandle<'_> {
        self.instance.plugin_handle()
    }

    /// The size that the editor has asked its frame to take, since the last call.
    pub fn take_asked_size(&self) -> Option<GuiSize> {
        self.instance.access_shared_handler(|requests| requests.size.lock().ok()?.take())
    }

    pub fn offers_editor(&mut self) -> bool {
        self.instance.plugin_handle().get_extension::<PluginGui>().is_some()
    }

    pub fn save(&mut self) -> Result<Vec<u8>> {
        let (handle, mut bytes) = (self.instance.plugin_handle(), Vec::new());
        handle
            .get_extension::<PluginState>()
            .context("it has no state")?
            .save(&handle, &mut bytes)?;
        Ok(bytes)
    }

    pub fn load(&mut self, mut bytes: &[u8]) -> Result<()> {
        let handle = self.instance.plugin_handle();
        handle
            .get_extension::<PluginState>()
            .context("it has no state")?
            .load(&handle, &mut bytes)?;
        self.instance.call_on_main_thread_callback();
        Ok(())
    }

    /// Announces the start or the end of an export.
    pub fn set_offline(&mut self, is_offline: bool) -> Result<()> {
        let handle = self.instance.plugin_handle();
        let render: PluginRender = handle.get_extension().context("it has no render modes")?;
        let mode = if is_offline { RenderMode::Offline } else { RenderMode::Realtime };
        Ok(render.set(&handle, mode)?)
    }

    pub fn activate(&mut self, rate: f64) -> Result<Audio> {
        let configuration = PluginAudioConfiguration {
            sample_rate: rate,
            min_frames_count: 1,
            max_frames_count: Audio::MAX_BLOCK as u32,
        };
        let processor = self
            .instance
            .activate(|_, _| TailChanges(0), configuration)?
            .start_processing()
            .map_err(|error| anyhow::anyhow!("{error}"))?;
        Ok(Audio::new(processor, self.channels, rate))
    }

    pub fn deactivate(&mut self, audio: Audio) {
        self.instance.deactivate(audio.stop());
    }

    /// Does what the plugin has put off until the main thread is free.
    pub fn idle(&mut self) {
        self.instance.call_on_main_thread_callback();
    }
}
