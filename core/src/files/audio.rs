use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::well_known::CODEC_ID_MP3;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder};
use symphonia::core::errors::Error as DecodeError;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;

use crate::error::contain;
use crate::{Error, Result, refuse};

/// `symphonia` wants a loudspeaker for every channel of a WAV file, and WAV names this many.
const MOST_NAMED_CHANNELS: u16 = 18;
const WIDE_PACKET_FRAMES: usize = 1024;
/// Timestamps run ahead of the audio by no more than an encoder's delay.
const MOST_PADDING_FRAMES: i64 = 8192;
const JOINED: &str = "it is several files joined end to end; convert it to one WAV or FLAC file";

enum Decoder {
    Any { format: Box<dyn FormatReader>, codec: Box<dyn AudioDecoder>, track: u32 },
    WideWav(hound::WavReader<BufReader<File>>),
}

/// Streams a WAV, FLAC, AIFF, Ogg Vorbis or MP3 file.
pub struct AudioReader {
    pub rate: u32,
    pub channels: usize,
    /// The loudspeakers that the channels feed, as a WAV channel mask, if the file names them.
    pub channel_mask: Option<u64>,
    /// The file says that it is B-format, whose channels are not AmbiX's.
    pub is_furse_malham: bool,
    /// The length, if the file states it.
    pub frames: Option<u64>,
    path: PathBuf,
    decoder: Decoder,
    frames_read: u64,
    first_timestamp: Option<i64>,
    packet: Vec<Vec<f32>>,
}

impl AudioReader {
    pub fn open(path: &Path) -> Result<Self> {
        contain(|| Self::probe(path)).map_err(|error| error.in_file(path))
    }

    fn new(path: &Path, rate: u32, channels: usize, frames: Option<u64>, decoder: Decoder) -> Self {
        let (path, packet) = (path.to_owned(), vec![Vec::new(); channels]);
        Self {
            rate,
            channels,
            channel_mask: None,
            is_furse_malham: false,
            frames,
            path,
            decoder,
            frames_read: 0,
            first_timestamp: None,
            packet,
        }
    }

    fn probe(path: &Path) -> Result<Self> {
        // A pipe can be opened only once.
        let wav = path.is_file().then(|| hound::WavReader::open(path).ok()).flatten();
        if let Some(wav) = wav.filter(|wav| wav.spec().channels > MOST_NAMED_CHANNELS) {
            let (spec, frames) = (wav.spec(), wav.duration().into());
            return Ok(Self::new(
                path,
                spec.sample_rate,
                spec.channels.into(),
                Some(frames),
                Decoder::WideWav(wav),
            ));
        }
        let unreadable = |cause| {
            Error::new(format!("not readable as WAV, FLAC, AIFF, Ogg Vorbis or MP3 ({cause})"))
        };
        let stream = MediaSourceStream::new(Box::new(File::open(path)?), Default::default());
        let mut format = symphonia::default::get_probe()
            .probe(&Hint::new(), stream, Default::default(), Default::default())
            .map_err(unreadable)?;
        let track = format.default_track(TrackType::Audio);
        let audio = track.and_then(|track| {
            Some((
                track.id,
                (track.num_frames, track.delay),
                track.codec_params.as_ref()?.audio()?.clone(),
            ))
        });
        let Some((track, (frames, delay), parameters)) = audio else {
            refuse!("the file holds no audio")
        };
        let (Some(rate @ 1..), Some(layout)) = (parameters.sample_rate, &parameters.channels)
        else {
            refuse!("its sample rate or its channel layout cannot be read; convert it to WAV");
        };
        let codec = symphonia::default::get_codecs()
            .make_audio_decoder(&parameters, &Default::default())
            .map_err(unreadable)?;
        // Without an encoder's header, an MP3's length is only a guess.
        let is_guess = parameters.codec == CODEC_ID_MP3 && delay.is_none();
        let frames = frames
            .filter(|&frames| frames > 0 && !is_guess && !claims_all_space(frames, &parameters));
        let usual = if let Channels::Positioned(positions) = layout {
            Some(positions.bits())
        } else {
            None
        };
        Ok(Self {
            channel_mask: tagged_mask(&mut *format).or(usual),
            is_furse_malham: matches!(layout, Channels::Custom(_)),
            ..Self::new(path, rate, layout.count(), frames, Decoder::Any { format, codec, track })
        })
    }

    /// The next stretch of audio, channel by channel, or `None` at the end.
    pub fn read(&mut self) -> Result<Option<&[Vec<f32>]>> {
        match contain(|| self.decode()) {
            Ok(()) => {
                self.frames_read += self.packet[0].len() as u64;
                Ok((!self.packet[0].is_empty()).then_some(&self.packet[..]))
            }
            Err(error) => {
                let seconds = self.frames_read as f64 / f64::from(self.rate);
                Err(error.at(format!("at {seconds:.1} s")).in_file(&self.path))
            }
        }
    }

    /// Leaves the packet empty at the end.
    fn decode(&mut self) -> Result<()> {
        self.packet.iter_mut().for_each(Vec::clear);
        let (format, codec, track) = match &mut self.decoder {
            Decoder::Any { format, codec, track } => (format, codec, *track),
            Decoder::WideWav(wav) => return read_wide(wav, &mut self.packet).map_err(damaged),
        };
        let mut dropped = 0;
        while self.packet[0].is_empty() {
            let packet = match format.next_packet() {
                Ok(Some(packet)) if packet.track_id == track => packet,
                Ok(Some(_)) => continue,
                Ok(None) => break,
                Err(DecodeError::IoError(end))
                    if end.kind() == std::io::ErrorKind::UnexpectedEof =>
                {
                    break;
                }
                Err(DecodeError::ResetRequired) => refuse!("{JOINED}"),
                Err(cause) => return Err(damaged(cause)),
            };
            let elapsed = packet
                .pts
                .get()
                .saturating_sub(*self.first_timestamp.get_or_insert(packet.pts.get()));
            if elapsed > self.frames_read as i64 + MOST_PADDING_FRAMES && self.frames.is_none() {
                refuse!("the audio is damaged: a part of it is missing");
            }
            let audio = codec.decode(&packet).map_err(damaged)?;
            if audio.spec().channels().count() != self.channels || audio.spec().rate() != self.rate
            {
                refuse!("the sample rate or the number of channels changes within the file");
            }
            audio.copy_to_vecs_planar(&mut self.packet);
            // The decoder drops all that lies beyond the stated length, of which padding is little.
            dropped += 1;
            if dropped > 8 && self.frames == Some(self.frames_read) {
                refuse!("{JOINED}");
            }
        }
        // The readers skip damage without a word, so only the count shows it.
        match self.frames.and_then(|frames| frames.checked_sub(self.frames_read)) {
            Some(missing @ 1..) if self.packet[0].is_empty() => {
                refuse!(
                    "the file is cut short or damaged: {:.3} s of it are missing",
                    missing as f64 / f64::from(self.rate)
                )
            }
            _ => Ok(()),
        }
    }

    /// The whole file, channel by channel, if it lasts at most `limit_seconds`.
    pub fn read_all(mut self, limit_seconds: u32) -> Result<Vec<Vec<f32>>> {
        let limit = u64::from(limit_seconds) * u64::from(self.rate);
        let mut channels = vec![Vec::new(); self.channels];
        while self.frames.unwrap_or(0).max(self.frames_read) <= limit {
            let Some(packet) = self.read()? else { return Ok(channels) };
            channels.iter_mut().zip(packet).for_each(|(all, part)| all.extend_from_slice(part));
        }
        Err(Error::new(format!("longer than the limit of {limit_seconds} s")).in_file(&self.path))
    }
}

/// FLAC keeps a mask that is not its usual one in a tag.
fn tagged_mask(format: &mut dyn FormatReader) -> Option<u64> {
    let metadata = format.metadata();
    let tag = metadata
        .current()?
        .media
        .tags
        .iter()
        .find(|tag| tag.raw.key.eq_ignore_ascii_case("WAVEFORMATEXTENSIBLE_CHANNEL_MASK"))?;
    u64::from_str_radix(tag.raw.value.to_string().to_lowercase().trim_start_matches("0x"), 16).ok()
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("the audio is damaged ({cause})"))
}

fn read_wide(
    wav: &mut hound::WavReader<BufReader<File>>,
    packet: &mut [Vec<f32>],
) -> hound::Result<()> {
    let (spec, count) = (wav.spec(), WIDE_PACKET_FRAMES * packet.len());
    let step = (1.0 - f32::from(spec.bits_per_sample)).exp2();
    let samples: hound::Result<Vec<f32>> = match spec.sample_format {
        hound::SampleFormat::Float => wav.samples().take(count).collect(),
        hound::SampleFormat::Int => {
            wav.samples::<i32>().take(count).map(|sample| Ok(sample? as f32 * step)).collect()
        }
    };
    for frame in samples?.chunks_exact(packet.len()) {
        packet.iter_mut().zip(frame).for_each(|(channel, &sample)| channel.push(sample));
    }
    Ok(())
}

/// A WAV file that was written to a pipe claims the largest size there is.
fn claims_all_space(frames: u64, parameters: &AudioCodecParameters) -> bool {
    let channels = parameters.channels.as_ref().map_or(1, Channels::count) as u64;
    let frame_bytes = channels * u64::from(parameters.bits_per_sample.unwrap_or(0)) / 8;
    let bytes = frames.saturating_mul(frame_bytes);
    [u32::MAX, u32::MAX / 2].into_iter().any(|limit| bytes.abs_diff(limit.into()) < 8192)
}
