//! Reads audio files and pipes. What cannot be read whole is an error, never a shorter sound.

mod caf;
mod channel_layout;
mod chunks;
mod coded;
mod field;
mod input;
mod labels;
mod mp4;
mod names;
mod order;
mod pcm;
mod quicktime;
mod signature;
#[cfg(test)]
mod tests;
mod vorbis;
mod wav;

use std::path::{Path, PathBuf};

pub use field::FieldFormat;
use input::Input;
use labels::Content;
pub use labels::{ChannelGroup, ChannelLabels, LabelSource};
pub use names::speaker_named;
use order::{Feed, Remap};
use signature::Container;

use super::adm::{AdmChunks, comes_too_late};
use crate::error::contain;
use crate::render::ChannelOrder;
use crate::{Error, Result, refuse};

/// What a container says about its audio.
struct Description {
    rate: u32,
    channels: usize,
    frames: Option<u64>,
    content: Content,
    adm: AdmChunks,
}

/// The audio of one kind of container, after its header.
trait Decoder: Send {
    /// Fills `packet` channel by channel, and leaves it empty at the end.
    fn decode(&mut self, packet: &mut Vec<Vec<f32>>) -> Result<()>;

    /// Before any decoding, goes to `frame` or a little before it without reading what lies between,
    /// if the format allows that. Returns the frame that comes next.
    fn jump_towards(&mut self, _frame: u64) -> Result<u64> {
        Ok(0)
    }

    /// Whether ADM has turned up after the audio.
    fn has_passed_adm(&self) -> bool {
        false
    }
}

/// Streams WAV, CAF, AIFF, FLAC, Ogg Vorbis, MP3, AAC or ALAC.
pub struct AudioReader {
    pub rate: u32,
    pub channels: usize,
    /// What the file says that each channel is.
    pub labels: ChannelLabels,
    /// The length, if the file states it.
    pub frames: Option<u64>,
    /// How many samples so far were infinite or not a number. They are read as silence.
    pub not_finite: u64,
    pub adm: AdmChunks,
    refuses_late_adm: bool,
    name: PathBuf,
    decoder: Box<dyn Decoder>,
    remap: Option<Remap>,
    frames_read: u64,
    packet: Vec<Vec<f32>>,
}

impl AudioReader {
    /// The path `-` means standard input.
    pub fn open(path: &Path) -> Result<Self> {
        let name = if path == "-" { Path::new("standard input") } else { path };
        contain(|| Self::new(Input::open(path)?, name)).map_err(|error| error.in_file(name))
    }

    /// A file that is built into the program.
    pub(crate) fn embedded(bytes: &'static [u8]) -> Result<Self> {
        let name = Path::new("built-in audio");
        Self::new(Input::from_stream(bytes, name), name)
    }

    fn new(mut input: Input, name: &Path) -> Result<Self> {
        let (description, decoder) = match signature::recognise(&mut input)? {
            Container::Wav => wav::open(input)?,
            Container::Caf => caf::open(input)?,
            container => coded::open(input, container)?,
        };
        let Description { rate, channels, frames, content, adm } = description;
        Ok(Self {
            rate,
            channels,
            labels: ChannelLabels::new(content, channels)?,
            frames,
            not_finite: 0,
            adm,
            refuses_late_adm: false,
            name: name.to_owned(),
            decoder,
            remap: None,
            frames_read: 0,
            packet: Vec::new(),
        })
    }

    /// The file's path, or `standard input`.
    pub fn name(&self) -> &Path {
        &self.name
    }

    /// Makes a pipe fail at its end if ADM comes there, too late to be played.
    pub(crate) fn refuse_late_adm(&mut self) {
        self.refuses_late_adm = self.adm.is_pipe;
    }

    /// From here on it gives only these `channels`, in this order.
    pub fn pick(&mut self, channels: &[usize]) {
        self.labels = self.labels.picked(channels);
        let feeds = channels.iter().map(|&channel| Some(Feed { channel, gain: 1.0 }));
        self.add_remap(Remap(feeds.collect()));
    }

    /// Takes the channels for a field of this `format`, and gives them as AmbiX from here on.
    pub fn convert_to_ambix(&mut self, format: FieldFormat) -> Result<()> {
        let feeds = format.feeds(self.channels).map_err(|error| error.in_file(&self.name))?;
        self.add_remap(Remap(feeds));
        self.labels = ChannelLabels::new(Content::Field(FieldFormat::Ambix), self.channels)?;
        Ok(())
    }

    /// A file that is all one field is given as AmbiX from here on, and one that is all one bed in
    /// WAV's order.
    pub fn use_usual_order(&mut self) -> Result<()> {
        let count = self.channels;
        if let Some(field) = self.labels.field().filter(|field| field.channels.len() == count) {
            self.pick(&field.channels);
            self.convert_to_ambix(field.kind)?;
        } else if let Some(bed) = self.labels.bed().filter(|bed| bed.channels.len() == count) {
            let usual = bed.kind.in_order(ChannelOrder::Wav);
            let find = |role| bed.kind.roles().iter().position(|own| own == role);
            self.pick(&Vec::from_iter(usual.roles().iter().filter_map(find)));
        }
        Ok(())
    }

    fn add_remap(&mut self, remap: Remap) {
        // A remap copies every sample, so one that changes nothing is left out.
        if remap.keeps_all(self.channels) {
            return;
        }
        self.channels = remap.0.len();
        self.remap = Some(match &self.remap {
            Some(earlier) => remap.after(earlier),
            None => remap,
        });
    }

    /// Before the first read, passes over as many of the frames before `frame` as it can without
    /// reading them, and returns how many. Only a file of FLAC, or of uncompressed WAV or CAF, has any.
    pub fn jump_towards(&mut self, frame: u64) -> Result<u64> {
        let reached = contain(|| self.decoder.jump_towards(frame));
        self.frames_read = reached.map_err(|error| error.in_file(&self.name))?;
        Ok(self.frames_read)
    }

    /// The next stretch of audio, channel by channel, or `None` at the end.
    pub fn read(&mut self) -> Result<Option<&[Vec<f32>]>> {
        if let Err(error) = contain(|| self.decode()) {
            let seconds = self.frames_read as f64 / f64::from(self.rate);
            return Err(error.at(format!("at {seconds:.1} s")).in_file(&self.name));
        }
        if self.refuses_late_adm && self.decoder.has_passed_adm() {
            return Err(comes_too_late().in_file(&self.name));
        }
        Ok(self.has_packet().then_some(&self.packet[..]))
    }

    fn has_packet(&self) -> bool {
        self.packet.first().is_some_and(|channel| !channel.is_empty())
    }

    fn decode(&mut self) -> Result<()> {
        self.packet.iter_mut().for_each(Vec::clear);
        self.decoder.decode(&mut self.packet)?;
        if !self.has_packet() {
            // Decoders skip damage without a word, so only the count shows it.
            let missing = self.frames.unwrap_or(0).saturating_sub(self.frames_read);
            if missing > 0 {
                return Err(cut_short(missing, self.rate));
            }
            return Ok(());
        }
        self.frames_read += self.packet[0].len() as u64;
        for channel in &mut self.packet {
            // Counting first is vectorised, and nearly always finds nothing.
            let count = channel.iter().filter(|sample| !sample.is_finite()).count();
            if count > 0 {
                self.not_finite += count as u64;
                channel.iter_mut().filter(|sample| !sample.is_finite()).for_each(|bad| *bad = 0.0);
            }
        }
        if let Some(remap) = &self.remap {
            self.packet = remap.apply(&self.packet);
        }
        Ok(())
    }

    /// The whole file, channel by channel, if it lasts at most `limit_seconds`.
    pub fn read_all(mut self, limit_seconds: u32) -> Result<Vec<Vec<f32>>> {
        self.read_rest(limit_seconds)
    }

    /// The same for a filter, which a sample that is no number spoils for good.
    pub fn read_all_finite(mut self, limit_seconds: u32) -> Result<Vec<Vec<f32>>> {
        let channels = self.read_rest(limit_seconds)?;
        if self.not_finite > 0 {
            refuse!("{}: it holds samples that are not finite numbers", self.name.display());
        }
        Ok(channels)
    }

    fn read_rest(&mut self, limit_seconds: u32) -> Result<Vec<Vec<f32>>> {
        let mut channels = vec![Vec::new(); self.channels];
        self.read_each(limit_seconds, |packet| {
            channels.iter_mut().zip(packet).for_each(|(all, part)| all.extend_from_slice(part));
        })?;
        Ok(channels)
    }

    /// Hands each stretch of the file to `receive`, and fails if it lasts over `limit_seconds`.
    pub fn read_each(
        &mut self,
        limit_seconds: u32,
        mut receive: impl FnMut(&[Vec<f32>]),
    ) -> Result<()> {
        let limit = u64::from(limit_seconds) * u64::from(self.rate);
        while self.frames.unwrap_or(0).max(self.frames_read) <= limit {
            let Some(packet) = self.read()? else { return Ok(()) };
            receive(packet);
        }
        refuse!("{}: longer than the limit of {limit_seconds} s", self.name.display())
    }
}

fn cut_short(missing_frames: u64, rate: u32) -> Error {
    let seconds = missing_frames as f64 / f64::from(rate);
    Error::new(format!("the file is cut short or damaged: {seconds:.3} s of it are missing"))
}

fn require_one_track(count: usize, path: &str) -> Result<()> {
    if count > 1 {
        let command = input::conversion(path, "", "-map 0:a:0 ");
        refuse!("it has {count} audio tracks; take the first with: {command}");
    }
    Ok(())
}

fn joined() -> Error {
    Error::new("it is several files joined end to end; give them one at a time")
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("the audio is damaged ({cause})"))
}
