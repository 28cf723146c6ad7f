//! The thread that keeps the audio thread supplied with a looped file.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use earprint_core::dsp::RateConverter;
use earprint_core::{Error, Result, refuse};
use rtrb::{Producer, RingBuffer};

use super::clip::Clip;
use super::dialog::file_name;
use crate::engine::file_stream::FileStream;

/// How far it reads ahead.
const RESERVE_SECONDS: f32 = 2.0;
/// How long it rests once it is that far.
const REST: Duration = Duration::from_millis(100);
/// It hands over this much at a time, and fades in over the first.
const HOP_SECONDS: f32 = 0.01;

/// What the thread learns as it reads.
#[derive(Default)]
pub struct Findings {
    pub seconds: OnceLock<f64>,
    pub fault: OnceLock<Error>,
    is_unwanted: AtomicBool,
}

/// Dropping it ends the thread, and waits for that.
pub struct ClipReader {
    pub stream: Arc<FileStream>,
    pub findings: Arc<Findings>,
    thread: Option<JoinHandle<()>>,
}

impl ClipReader {
    pub fn start(clip: &Clip, start_seconds: f64, rate: f32) -> Result<Self> {
        let (producer, consumer) =
            RingBuffer::new((RESERVE_SECONDS * rate) as usize * clip.channels);
        let findings = Arc::<Findings>::default();
        let mut reading =
            Reading { clip: clip.clone(), producer, findings: findings.clone(), has_begun: false };
        let thread = thread::Builder::new().name("earprint-file".into()).spawn(move || {
            if let Err(error) = reading.run(start_seconds, rate) {
                reading.findings.fault.set(error).ok();
            }
        })?;
        let stream = Arc::new(FileStream::new(consumer, clip.channels, rate));
        Ok(Self { stream, findings, thread: Some(thread) })
    }
}

impl Drop for ClipReader {
    fn drop(&mut self) {
        self.findings.is_unwanted.store(true, Relaxed);
        if let Some(thread) = self.thread.take() {
            thread.thread().unpark();
            thread.join().ok();
        }
    }
}

struct Reading {
    clip: Clip,
    producer: Producer<f32>,
    findings: Arc<Findings>,
    has_begun: bool,
}

impl Reading {
    fn is_wanted(&self) -> bool {
        !self.findings.is_unwanted.load(Relaxed)
    }

    /// Reads the file again and again.
    fn run(&mut self, start_seconds: f64, rate: f32) -> Result<()> {
        let mut reader = Clip::reader(&self.clip.path)?;
        let file_rate = reader.rate;
        let hop = (HOP_SECONDS * rate) as usize;
        let mut converter = RateConverter::new(file_rate, rate as usize, self.clip.channels, hop)?;
        let start = (start_seconds * f64::from(file_rate)).round() as usize;
        let mut frames_read = match reader.jump_towards(start as u64) {
            Ok(frame) => frame as usize,
            // The search in a FLAC file can run into its end.
            Err(_) => {
                reader = Clip::reader(&self.clip.path)?;
                0
            }
        };
        let mut frames_to_drop = start.saturating_sub(frames_read);
        while self.is_wanted() {
            if (reader.rate, reader.channels) != (file_rate, self.clip.channels) {
                return self.changed();
            }
            match reader.read()? {
                Some(packet) => {
                    let dropped = frames_to_drop.min(packet[0].len());
                    frames_to_drop -= dropped;
                    frames_read += packet[0].len();
                    converter
                        .push(&Vec::from_iter(packet.iter().map(|channel| &channel[dropped..])));
                }
                None if frames_read == 0 => return self.changed(),
                None => {
                    self.findings.seconds.set(frames_read as f64 / f64::from(file_rate)).ok();
                    frames_read = 0;
                    frames_to_drop = 0;
                    reader = Clip::reader(&self.clip.path)?;
                }
            }
            while converter.has_hop() {
                self.hand_over(&converter.take_hop());
            }
        }
        Ok(())
    }

    fn changed(&self) -> Result<()> {
        refuse!("{} has changed; open it again", file_name(&self.clip.path))
    }

    fn hand_over(&mut self, channels: &[Vec<f32>]) {
        let frames = channels[0].len();
        let count = frames * channels.len();
        while self.producer.slots() < count && self.is_wanted() {
            thread::park_timeout(REST);
        }
        let has_begun = std::mem::replace(&mut self.has_begun, true);
        let samples = (0..frames).flat_map(|frame| {
            let gain = if has_begun { 1.0 } else { frame as f32 / frames as f32 };
            channels.iter().map(move |channel| gain * channel[frame])
        });
        if let Ok(chunk) = self.producer.write_chunk_uninit(count) {
            chunk.fill_from_iter(samples);
        }
    }
}
