//! The system's sound devices, and how each is best opened.

use cpal::traits::{DeviceTrait, HostTrait};
use cpal::{
    BufferSize, SampleFormat, StreamConfig, SupportedBufferSize, SupportedStreamConfigRange,
};
use earprint_core::{Error, Result, refuse};

use crate::services::devices::Device;

/// Short enough for a head tracker, and long enough for a busy computer.
const BLOCK: u32 = 512;
/// The most exact first.
const FORMATS: [SampleFormat; 4] =
    [SampleFormat::F32, SampleFormat::I32, SampleFormat::I24, SampleFormat::I16];

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Output,
    Input,
}

/// A device, and what it is to be opened with.
pub struct Card {
    pub device: cpal::Device,
    pub config: StreamConfig,
    pub format: SampleFormat,
}

impl Side {
    fn name(self) -> &'static str {
        match self {
            Self::Output => "output",
            Self::Input => "input",
        }
    }

    pub fn list(self) -> Vec<Device> {
        let all = cpal::default_host().devices().into_iter().flatten();
        let fitting = all.filter(|device| match self {
            Self::Output => device.supports_output(),
            Self::Input => device.supports_input(),
        });
        let describe = |device: cpal::Device| {
            Some((device.id().ok()?, device.description().ok()?.name().to_owned()))
        };
        let found =
            Vec::from_iter(fitting.filter_map(describe).filter(|(id, _)| id.id() != "null"));
        // ALSA has several ways to one card, all under its name.
        let told_apart = found.iter().map(|(id, name)| {
            let is_shared = found.iter().filter(|(_, other)| other == name).count() > 1;
            let name = if is_shared { format!("{name} ({})", id.id()) } else { name.clone() };
            Device { id: id.to_string(), name }
        });
        told_apart.collect()
    }

    /// By the name that the list shows, or by the system's own.
    pub fn named(self, name: &str) -> Result<Device> {
        let devices = self.list();
        let has_name = |device: &&Device| {
            device.name == name || device.id.split_once(':').is_some_and(|(_, own)| own == name)
        };
        if let Some(device) = devices.iter().find(has_name) {
            return Ok(device.clone());
        }
        let names = String::from_iter(devices.iter().map(|device| format!("\n  {}", device.name)));
        let names = if names.is_empty() { " none" } else { &names };
        refuse!("there is no {} device `{name}`. This computer has:{names}", self.name())
    }

    /// The `chosen` device, or the system's default. It runs at its own rate, unless a `rate` is needed,
    /// and with so many `channels` or else as many as it has.
    pub fn card(self, chosen: Option<&Device>, rate: Option<u32>, channels: usize) -> Result<Card> {
        let host = cpal::default_host();
        let device = match chosen {
            Some(chosen) => chosen.id.parse().ok().and_then(|id| host.device_by_id(&id)),
            None => host.default_output_device(),
        };
        let device = device.ok_or_else(|| Error::new("it is not connected"))?;
        let (usual, ranges) = match self {
            Self::Output => (
                device.default_output_config(),
                device.supported_output_configs().map(Vec::from_iter),
            ),
            Self::Input => (
                device.default_input_config(),
                device.supported_input_configs().map(Vec::from_iter),
            ),
        };
        let rate = rate.unwrap_or(usual.map_err(Error::new)?.sample_rate());
        let mut ranges = ranges.map_err(Error::new)?;
        ranges.retain(|range| range.channels() >= 2);
        if ranges.is_empty() {
            refuse!("it has only one channel, and two ears need two");
        }
        let preference = |range: &SupportedStreamConfigRange| {
            let format = FORMATS.iter().position(|&format| format == range.sample_format())?;
            let count = usize::from(range.channels());
            range.contains_rate(rate).then_some((channels.saturating_sub(count), count, format))
        };
        let ranked = ranges.iter().filter_map(|range| Some((preference(range)?, range)));
        let Some((_, range)) = ranked.min_by_key(|&(rank, _)| rank) else {
            refuse!(
                "it does not run at {rate} Hz; give both devices one rate in the system's settings"
            );
        };
        let buffer_size = match *range.buffer_size() {
            SupportedBufferSize::Range { min, max } if (min..=max).contains(&BLOCK) => {
                BufferSize::Fixed(BLOCK)
            }
            _ => BufferSize::Default,
        };
        let config = StreamConfig { channels: range.channels(), sample_rate: rate, buffer_size };
        Ok(Card { device, config, format: range.sample_format() })
    }
}
