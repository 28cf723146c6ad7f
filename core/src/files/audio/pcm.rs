//! The uncompressed samples of a WAV, CAF or QuickTime file.

use std::collections::BTreeSet;
use std::io::{Seek, SeekFrom};

use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::well_known as codec;
use symphonia::core::codecs::audio::{AudioCodecId, AudioCodecParameters, AudioDecoder};
use symphonia::core::packet::Packet;

use super::chunks::{Family, damaged_header};
use super::input::{Input, Watch, conversion};
use super::labels::Content;
use super::{Decoder, Description, cut_short, damaged, joined};
use crate::{Result, refuse};

const PACKET_BYTES: u64 = 1 << 16;
/// A packet is rounded up to whole periods of the renderer at any rate, which it is fastest with.
const FRAME_MULTIPLE: u64 = 1024;
/// Far more than anyone records, and few enough to allocate for a damaged header.
const MAX_CHANNELS: usize = 1024;

/// What a header says about the samples after it.
pub struct Format {
    pub rate: u32,
    pub channels: usize,
    pub codec: AudioCodecId,
    pub sample_bytes: usize,
    pub content: Content,
}

/// The codec for signed integers or floats.
pub fn linear_codec(bytes: usize, is_float: bool, is_little_endian: bool) -> Option<AudioCodecId> {
    let [big, little] = match (is_float, bytes) {
        (false, 1) => [codec::CODEC_ID_PCM_S8; 2],
        (false, 2) => [codec::CODEC_ID_PCM_S16BE, codec::CODEC_ID_PCM_S16LE],
        (false, 3) => [codec::CODEC_ID_PCM_S24BE, codec::CODEC_ID_PCM_S24LE],
        (false, 4) => [codec::CODEC_ID_PCM_S32BE, codec::CODEC_ID_PCM_S32LE],
        (true, 4) => [codec::CODEC_ID_PCM_F32BE, codec::CODEC_ID_PCM_F32LE],
        (true, 8) => [codec::CODEC_ID_PCM_F64BE, codec::CODEC_ID_PCM_F64LE],
        _ => return None,
    };
    Some(if is_little_endian { little } else { big })
}

pub struct Pcm {
    input: Input,
    family: Family,
    codec: Box<dyn AudioDecoder>,
    frame_bytes: u64,
    /// `None` if the audio runs to the end of the input.
    stated_bytes: Option<u64>,
    bytes_read: u64,
    watch: Watch,
    has_ended: bool,
    /// The names of the chunks that followed the audio.
    later_chunks: BTreeSet<[u8; 4]>,
}

impl Pcm {
    /// `input` stands at the first sample.
    pub fn open(
        input: Input,
        family: Family,
        format: Format,
        stated_bytes: Option<u64>,
    ) -> Result<(Description, Box<dyn Decoder>)> {
        let Format { rate, channels, codec, sample_bytes, content } = format;
        if rate == 0 || channels == 0 {
            return Err(damaged_header());
        }
        if channels > MAX_CHANNELS {
            refuse!("it has {channels} channels, and the limit is {MAX_CHANNELS}");
        }
        let frame_bytes = (channels * sample_bytes) as u64;
        let present_bytes = input.length.map(|length| length.saturating_sub(input.position));
        let frames = stated_bytes.or(present_bytes).map(|bytes| bytes / frame_bytes);
        if let (Some(frames), Some(present_bytes)) = (frames, present_bytes)
            && frames > present_bytes / frame_bytes
        {
            return Err(cut_short(frames - present_bytes / frame_bytes, rate));
        }

        let mut parameters = AudioCodecParameters::new();
        parameters
            .for_codec(codec)
            .with_sample_rate(rate)
            .with_channels(Channels::Discrete(channels as u16))
            .with_max_frames_per_packet(packet_frames(frame_bytes));
        let codec = symphonia::default::get_codecs()
            .make_audio_decoder(&parameters, &Default::default())
            .map_err(damaged)?;
        let decoder = Self {
            input,
            family,
            codec,
            frame_bytes,
            stated_bytes,
            bytes_read: 0,
            watch: Watch::default(),
            has_ended: false,
            later_chunks: BTreeSet::new(),
        };
        Ok((
            Description { rate, channels, frames, content, adm: Default::default() },
            Box::new(decoder),
        ))
    }

    /// Makes sure that the audio ended where the samples did. `stray` is what followed the last
    /// whole frame.
    fn check_end(&mut self, stray: &[u8]) -> Result<()> {
        let Some(stated_bytes) = self.stated_bytes else {
            let is_padding = stray == [0] && self.bytes_read.is_multiple_of(2);
            if !stray.is_empty() && !is_padding {
                refuse!("the audio is cut short: it ends within a sample");
            }
            return Ok(());
        };
        self.family.skip_padding(&mut self.input, stated_bytes)?;
        let frame_bytes = self.frame_bytes as usize;
        let could_hold_frame = self.input.peek(frame_bytes)?.len() == frame_bytes;
        if could_hold_frame
            && !self.family.ends_without_audio(&mut self.input, &mut self.later_chunks)?
        {
            let advice = match self.family {
                Family::Wav => {
                    let command = conversion(&self.input.path, "-ignore_length 1 ", "");
                    format!("; if that is audio, rescue it with: {command}")
                }
                _ => String::new(),
            };
            refuse!("the file is damaged: more follows than its header states{advice}");
        }
        Ok(())
    }
}

fn packet_frames(frame_bytes: u64) -> u64 {
    (PACKET_BYTES / frame_bytes).next_multiple_of(FRAME_MULTIPLE)
}

impl Decoder for Pcm {
    fn jump_towards(&mut self, frame: u64) -> Result<u64> {
        let Some(length) = self.input.length.filter(|_| self.input.can_seek()) else {
            return Ok(0);
        };
        let start = self.input.position;
        let all_bytes = self.stated_bytes.unwrap_or(length.saturating_sub(start));
        let frame = frame.min(all_bytes / self.frame_bytes);
        self.bytes_read = frame * self.frame_bytes;
        self.input.seek(SeekFrom::Start(start + self.bytes_read))?;
        Ok(frame)
    }

    fn has_passed_adm(&self) -> bool {
        self.later_chunks.contains(b"chna")
    }

    fn decode(&mut self, packet: &mut Vec<Vec<f32>>) -> Result<()> {
        if self.has_ended {
            return Ok(());
        }
        let full_packet = packet_frames(self.frame_bytes) * self.frame_bytes;
        let left = self.stated_bytes.map_or(u64::MAX, |stated| stated - self.bytes_read);
        let bytes = self.input.up_to(full_packet.min(left))?;
        self.bytes_read += bytes.len() as u64;
        if self.stated_bytes.is_none() {
            self.watch.see(&bytes);
            if self.watch.starts > 0 {
                return Err(joined());
            }
        }
        if (bytes.len() as u64) < full_packet {
            self.has_ended = true;
            let stray = bytes.len() % self.frame_bytes as usize;
            self.check_end(&bytes[bytes.len() - stray..])?;
        }
        let coded = Packet::new(0, Default::default(), Default::default(), bytes);
        self.codec.decode(&coded).map_err(damaged)?.copy_to_vecs_planar(packet);
        Ok(())
    }
}
