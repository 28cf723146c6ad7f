//! The sound card's callbacks, which play the instance.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use cpal::traits::{DeviceTrait, StreamTrait};
use cpal::{ErrorKind, FromSample, I24, SampleFormat, SizedSample, Stream};
use earprint_core::{Error, Result};
use rtrb::{Consumer, Producer, RingBuffer};

use super::cards::{Card, Side};
use crate::engine::{Callback, Transport};
use crate::instance::Instance;
use crate::parameters::MAX_INPUTS;
use crate::services::devices::{Device, DeviceChoice, Devices};

/// The most frames that the engine is given at a time.
const PIECE: usize = 512;
/// The input waits this long for the output, so that neither callback has to be on time.
const INPUT_DELAY_SECONDS: f32 = 0.1;

/// All that decides how the streams are opened.
#[derive(Clone, PartialEq)]
pub struct Wiring {
    devices: DeviceChoice,
    /// Those of the track: enough for the file and for the layout.
    channels: usize,
    arrangement: u64,
}

impl Wiring {
    pub fn wanted(instance: &Instance, devices: &Devices) -> Self {
        let of_file = instance.supply.clips.status().map(|status| status.clip.channels);
        let of_layout = instance.audio.values().layout.channels();
        Self {
            devices: devices.status.lock().choice.clone(),
            channels: of_file.into_iter().chain(of_layout).fold(2, usize::max),
            arrangement: instance.audio.bus.input_arrangement.load(Relaxed),
        }
    }

    pub fn has_input(&self) -> bool {
        self.devices.input.is_some()
    }
}

/// What the devices' own threads have reported.
#[derive(Default)]
struct Mishaps {
    has_failed: AtomicBool,
    has_moved: AtomicBool,
}

pub struct Streams {
    _output: Stream,
    _input: Option<Stream>,
    /// The output plays even if the input cannot be opened.
    pub input_fault: Option<Error>,
    mishaps: Arc<Mishaps>,
}

impl Streams {
    pub fn open(instance: &Instance, wiring: &Wiring) -> Result<Self> {
        let DeviceChoice { output, input } = &wiring.devices;
        let name = |device: Option<&Device>| {
            device.map_or("the system's default output".to_owned(), |device| device.name.clone())
        };
        let no_sound = |error: Error| error.at(format!("No sound from {}", name(output.as_ref())));
        let no_input = |error: Error| error.at(format!("No input from {}", name(input.as_ref())));

        instance.audio.bus.outputs.store(2, Relaxed);
        let card = Side::Output.card(output.as_ref(), None, 2).map_err(|error| {
            // The editor still shows the file's channels.
            if instance.audio.bus.inputs.load(Relaxed) != wiring.channels {
                instance.activate(wiring.channels, instance.supply.rate());
            }
            no_sound(error)
        })?;
        let rate = card.config.sample_rate;
        let mishaps = Arc::<Mishaps>::default();
        let (producer, consumer) = RingBuffer::new(rate as usize * wiring.channels);
        let listening = input.as_ref().map(|device| {
            let card = Side::Input.card(Some(device), Some(rate), wiring.channels)?;
            listen(&card, producer, wiring.channels, &mishaps)
        });
        let (input, input_fault) = match listening.transpose() {
            Ok(stream) => (stream, None),
            Err(error) => (None, Some(no_input(error))),
        };
        let player = Player {
            callback: instance.activate(wiring.channels, rate as f32),
            track: vec![vec![0.0; PIECE]; wiring.channels],
            input: consumer,
            input_delay: (INPUT_DELAY_SECONDS * rate as f32) as usize,
            is_input_flowing: false,
        };
        let output = play(&card, player, &mishaps).map_err(no_sound)?;
        Ok(Self { _output: output, _input: input, input_fault, mishaps })
    }

    /// Whether they should be opened again, since a device has gone.
    pub fn has_failed(&self) -> bool {
        self.mishaps.has_failed.load(Relaxed)
    }

    /// Whether the system has moved the sound to another device since the last call.
    pub fn take_has_moved(&self) -> bool {
        self.mishaps.has_moved.swap(false, Relaxed)
    }
}

/// Calls a function that is generic over the type of a sample, with that of a format.
macro_rules! with_sample_type {
    ($format:expr, $function:ident($($argument:expr),*)) => {
        match $format {
            SampleFormat::I16 => $function::<i16>($($argument),*),
            SampleFormat::I24 => $function::<I24>($($argument),*),
            SampleFormat::I32 => $function::<i32>($($argument),*),
            _ => $function::<f32>($($argument),*),
        }
    };
}

fn play(card: &Card, player: Player, mishaps: &Arc<Mishaps>) -> Result<Stream> {
    fn build<T: SizedSample + FromSample<f32>>(
        card: &Card,
        mut player: Player,
        mishaps: &Arc<Mishaps>,
    ) -> Result<Stream, cpal::Error> {
        let channels = card.config.channels.into();
        let fill = move |samples: &mut [T], _: &_| player.fill(samples, channels);
        card.device.build_output_stream(card.config, fill, on_error(mishaps), None)
    }
    started(with_sample_type!(card.format, build(card, player, mishaps)))
}

/// Fills the `ring` with frames of `track_channels`. Those that the card lacks are silent.
fn listen(
    card: &Card,
    ring: Producer<f32>,
    track_channels: usize,
    mishaps: &Arc<Mishaps>,
) -> Result<Stream> {
    fn build<T: SizedSample>(
        card: &Card,
        mut ring: Producer<f32>,
        track_channels: usize,
        mishaps: &Arc<Mishaps>,
    ) -> Result<Stream, cpal::Error>
    where
        f32: FromSample<T>,
    {
        let channels = card.config.channels.into();
        let take = move |samples: &[T], _: &_| {
            for frame in samples.chunks_exact(channels) {
                if let Ok(place) = ring.write_chunk_uninit(track_channels) {
                    place.fill_from_iter(
                        frame.iter().map(|sample| sample.to_sample()).chain(std::iter::repeat(0.0)),
                    );
                }
            }
        };
        card.device.build_input_stream(card.config, take, on_error(mishaps), None)
    }
    started(with_sample_type!(card.format, build(card, ring, track_channels, mishaps)))
}

fn started(built: Result<Stream, cpal::Error>) -> Result<Stream> {
    let stream = built.map_err(Error::new)?;
    stream.play().map_err(Error::new)?;
    Ok(stream)
}

fn on_error(mishaps: &Arc<Mishaps>) -> impl FnMut(cpal::Error) + use<> {
    let mishaps = mishaps.clone();
    move |error| match error.kind() {
        ErrorKind::Xrun | ErrorKind::RealtimeDenied => {}
        ErrorKind::DeviceChanged => mishaps.has_moved.store(true, Relaxed),
        _ => mishaps.has_failed.store(true, Relaxed),
    }
}

struct Player {
    callback: Callback,
    /// A piece of each channel.
    track: Vec<Vec<f32>>,
    input: Consumer<f32>,
    input_delay: usize,
    is_input_flowing: bool,
}

impl Player {
    /// The ears go to the first two of the card's `channels`.
    fn fill<T: SizedSample + FromSample<f32>>(&mut self, samples: &mut [T], channels: usize) {
        samples.fill(T::EQUILIBRIUM);
        for piece in samples.chunks_mut(PIECE * channels) {
            let frames = piece.len() / channels;
            self.take_input(frames);
            let mut track: [&mut [f32]; MAX_INPUTS] = std::array::from_fn(|_| &mut [][..]);
            let count = self.track.len();
            for (place, channel) in track.iter_mut().zip(&mut self.track) {
                *place = &mut channel[..frames];
            }
            self.callback.process(&mut track[..count], Transport::Stopped);
            for (number, frame) in piece.chunks_exact_mut(channels).enumerate() {
                for (sample, ear) in frame.iter_mut().zip(&track[..2]) {
                    // The conversion to whole numbers wraps round at full scale.
                    *sample = T::from_sample(ear[number].clamp(-1.0, 1.0 - f32::EPSILON));
                }
            }
        }
    }

    /// Two devices drift apart. An input that has run dry, or got far ahead, begins again at its
    /// usual delay: one gap is better than a steady crackle.
    fn take_input(&mut self, frames: usize) {
        let channels = self.track.len();
        let waiting = self.input.slots() / channels;
        if !self.is_input_flowing || !(frames..4 * self.input_delay).contains(&waiting) {
            self.is_input_flowing = waiting >= self.input_delay.max(frames);
            if !self.is_input_flowing {
                return self.track.iter_mut().for_each(|channel| channel.fill(0.0));
            }
            if let Ok(stale) = self.input.read_chunk((waiting - self.input_delay) * channels) {
                stale.commit_all();
            }
        }
        for frame in 0..frames {
            for channel in &mut self.track {
                channel[frame] = self.input.pop().unwrap_or(0.0);
            }
        }
    }
}
