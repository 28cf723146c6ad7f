//! The formats that Symphonia reads, with the checks that it leaves to its caller.

use std::io::{ErrorKind, Seek};
use std::path::Path;

use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::well_known as codec;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder};
use symphonia::core::errors::Error as DecodeError;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, SeekMode, SeekTo, Track, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadBytes, ReadOnlySource};
use symphonia::core::packet::Packet;
use symphonia::core::units::Timestamp;

use super::chunks::Family;
use super::input::{Input, SharedWatch, Watched, conversion, needs_converting};
use super::labels::Content;
use super::signature::Container;
use super::vorbis::Vorbis;
use super::{Decoder, Description, damaged, joined, mp4, quicktime, require_one_track};
use crate::{Error, Result, refuse};

/// Some encoders' timestamps are this rough. A page that is lost holds more.
const OGG_JITTER_FRAMES: i64 = 2048;

struct Coded {
    container: Container,
    /// `None` after the end.
    format: Option<Box<dyn FormatReader>>,
    codec: Box<dyn AudioDecoder>,
    track: Track,
    rate: u32,
    channels: usize,
    watch: SharedWatch,
    /// What is left of an encoder's delay that the decoder does not remove.
    frames_to_skip: usize,
    /// Where the next packet should begin, in the track's units of time.
    next_timestamp: Option<i64>,
    /// The last packet's last bytes.
    tail: [u8; 4],
}

pub fn open(mut input: Input, container: Container) -> Result<(Description, Box<dyn Decoder>)> {
    let path = input.path.clone();
    let watch = SharedWatch::default();
    let mut sound = None;
    if container == Container::Flac {
        // Symphonia would take the tag for a part of the last frame, and drop both.
        input.leave_out_closing_tag()?;
    }
    let file = match container {
        // Given a file, Symphonia guesses the length of an MP3 that states none, and stops there.
        Container::Mpeg | Container::Flac => None,
        _ => input.rewound()?,
    };
    let source: Box<dyn MediaSource> = match (file, container) {
        (Some(mut file), Container::Mp4) => {
            sound = mp4::SoundTrack::find(&mut file, &path)?;
            if let Some(sound) = &sound
                && let Some(format) = quicktime::format(&mut file, sound, &path)?
            {
                return quicktime::open(file, sound, format, &path);
            }
            file.rewind()?;
            Box::new(file)
        }
        (Some(file), _) => Box::new(file),
        (None, Container::Mp4) => return Err(input.needs_converting("MP4 in a pipe")),
        (None, Container::Caf) => return Err(input.needs_converting("compressed CAF in a pipe")),
        (None, Container::Flac) => Box::new(Watched { input, watch: watch.clone() }),
        (None, _) => Box::new(ReadOnlySource::new(Watched { input, watch: watch.clone() })),
    };
    let stream = MediaSourceStream::new(source, Default::default());
    let mut format = symphonia::default::get_probe()
        .probe(&Hint::new(), stream, Default::default(), Default::default())
        .map_err(|cause| unreadable(cause, &path))?;

    let (track, parameters) = only_track(&*format, &path)?;
    let codec = make_codec(&parameters, container, &path)?;
    // Most decoders know better than the container, which may hold mere defaults. That of MP3 knows
    // nothing before its first frame.
    let known = codec.last_decoded().spec().clone();
    let (rate, layout) = match known.rate() {
        0 => (parameters.sample_rate.unwrap_or(0), parameters.channels.clone().unwrap_or_default()),
        rate => (rate, known.channels().clone()),
    };
    let channels = layout.count();
    if rate == 0 || channels == 0 {
        refuse!("it states no sample rate or no channels");
    }
    let frames_to_skip = match container {
        Container::Mp4 => mp4_delay(&mut *format, sound, rate),
        Container::Caf => track.delay.unwrap_or(0).into(),
        _ => 0,
    };
    // ffmpeg rounds a CAF file's length up to whole packets. Its table of packets shows any loss.
    let stated_frames =
        track.num_frames.filter(|&frames| frames > 0 && container != Container::Caf);
    let description = Description {
        rate,
        channels,
        frames: stated_frames.map(|frames| frames.saturating_sub(frames_to_skip)),
        content: content(&mut *format, &parameters, &layout),
        adm: Default::default(),
    };
    let decoder = Coded {
        container,
        format: Some(format),
        codec,
        track,
        rate,
        channels,
        watch,
        frames_to_skip: frames_to_skip as usize,
        next_timestamp: None,
        tail: [0; 4],
    };
    Ok((description, Box::new(decoder)))
}

fn unreadable(cause: DecodeError, path: &str) -> Error {
    let command = conversion(path, "", "");
    Error::new(format!(
        "it is damaged, or a form that Earprint does not read ({cause}); try to convert it with: \
         {command}"
    ))
}

fn only_track(format: &dyn FormatReader, path: &str) -> Result<(Track, AudioCodecParameters)> {
    let is_audio = |track: &&Track| track.track_type() == Some(TrackType::Audio);
    let tracks: Vec<_> = format.tracks().iter().filter(is_audio).collect();
    require_one_track(tracks.len(), path)?;
    let found = tracks.first().and_then(|&track| {
        let parameters = track.codec_params.as_ref()?.audio()?;
        Some((track.clone(), parameters.clone()))
    });
    found.ok_or_else(|| {
        let command = conversion(path, "", "");
        Error::new(format!("it holds no audio that Earprint reads; try: {command}"))
    })
}

fn make_codec(
    parameters: &AudioCodecParameters,
    container: Container,
    path: &str,
) -> Result<Box<dyn AudioDecoder>> {
    let refusal = || needs_converting(path, undecodable_form(parameters));
    match (parameters.codec, container) {
        (codec::CODEC_ID_VORBIS, Container::Ogg) => Ok(Box::new(Vorbis::new(parameters)?)),
        // Only the container could say how many channels there are, and these do not.
        (codec::CODEC_ID_MP3, Container::Mp4) => Err(refusal()),
        _ => symphonia::default::get_codecs()
            .make_audio_decoder(parameters, &Default::default())
            .map_err(|_| refusal()),
    }
}

fn undecodable_form(parameters: &AudioCodecParameters) -> &'static str {
    match parameters.codec {
        codec::CODEC_ID_VORBIS => "Vorbis outside an Ogg file",
        codec::CODEC_ID_MP3 => "MP3 in an MP4 file or a movie",
        codec::CODEC_ID_AAC => "multichannel AAC or HE-AAC",
        codec::CODEC_ID_OPUS => "Opus",
        codec::CODEC_ID_AC3 | codec::CODEC_ID_EAC3 => "Dolby Digital (AC-3)",
        codec::CODEC_ID_MP1 | codec::CODEC_ID_MP2 => "MPEG audio of layer 1 or 2",
        _ => "compressed in a rare way",
    }
}

/// Only these codecs define their loudspeakers. For the others Symphonia makes some up.
fn content(
    format: &mut dyn FormatReader,
    parameters: &AudioCodecParameters,
    channels: &Channels,
) -> Content {
    // FLAC keeps a mask that is not its usual one in a tag, and 0 there means no loudspeakers.
    let tagged = tag(format, "WAVEFORMATEXTENSIBLE_CHANNEL_MASK").and_then(|text| {
        u64::from_str_radix(text.to_lowercase().trim_start_matches("0x"), 16).ok()
    });
    let defines_loudspeakers = [codec::CODEC_ID_FLAC, codec::CODEC_ID_VORBIS, codec::CODEC_ID_ALAC]
        .contains(&parameters.codec);
    match (tagged, channels) {
        (Some(0), _) => Content::Unnamed,
        (Some(mask), _) => Content::Mask(mask),
        (None, Channels::Positioned(positions)) if defines_loudspeakers => {
            Content::Mask(positions.bits())
        }
        _ => Content::Unnamed,
    }
}

fn tag(format: &mut dyn FormatReader, name: &str) -> Option<String> {
    let metadata = format.metadata();
    let tags = &metadata.current()?.media.tags;
    let found = tags.iter().find(|tag| tag.raw.key.to_uppercase().ends_with(name))?;
    Some(found.raw.value.to_string())
}

/// The frames before the sound: by the edit list, or else by the tag that iTunes writes.
fn mp4_delay(format: &mut dyn FormatReader, sound: Option<mp4::SoundTrack>, rate: u32) -> u64 {
    let by_edit = sound.map(|sound| sound.start_frame(rate));
    let by_tag = tag(format, "ITUNSMPB")
        .and_then(|text| u64::from_str_radix(text.split_whitespace().nth(1)?, 16).ok());
    by_edit.filter(|&frames| frames > 0).or(by_tag).unwrap_or(0)
}

impl Coded {
    /// `None` at the end.
    fn next_packet(&mut self) -> Result<Option<Packet>> {
        while let Some(format) = &mut self.format {
            let next = format.next_packet();
            let own_starts = usize::from(self.codec.codec_params().codec == codec::CODEC_ID_FLAC);
            if self.watch.get().starts > own_starts {
                return Err(joined());
            }
            match next {
                Ok(Some(packet)) if packet.track_id == self.track.id => return Ok(Some(packet)),
                Ok(Some(_)) => {}
                Ok(None) => self.check_end()?,
                Err(DecodeError::IoError(end)) if end.kind() == ErrorKind::UnexpectedEof => {
                    // An AIFF file from a pipe has no other way to end.
                    if self.container != Container::Aiff {
                        refuse!("the file is cut short or damaged: its end is missing");
                    }
                    self.format = None;
                }
                Err(DecodeError::ResetRequired) => return Err(joined()),
                Err(cause) => return Err(damaged(cause)),
            }
        }
        Ok(None)
    }

    fn check_timestamp(&mut self, packet: &Packet) -> Result<()> {
        let start = packet.pts.get();
        let gap = self.next_timestamp.map_or(0, |expected| start.saturating_sub(expected));
        self.next_timestamp = Some(start.saturating_add(packet.block_dur().get() as i64));
        // These readers pass over a damaged page or frame.
        let has_hole = match self.container {
            Container::Ogg => gap > OGG_JITTER_FRAMES,
            Container::Flac => gap > 0,
            _ => false,
        };
        if has_hole {
            refuse!("the audio is damaged: a part of it is missing");
        }
        // The MP3 decoder drops all that lies beyond the stated length.
        if let (Container::Mpeg, Some(frames)) = (self.container, self.track.num_frames)
            && start > frames as i64 + i64::from(self.track.padding.unwrap_or(0))
        {
            return Err(joined());
        }
        Ok(())
    }

    fn check_end(&mut self) -> Result<()> {
        let Some(format) = self.format.take() else { return Ok(()) };
        match self.container {
            // FLAC from a pipe states no length, and its reader drops half a frame in silence.
            Container::Flac
                if self.track.num_frames.is_none()
                    && !self.watch.get().tail.ends_with(&self.tail) =>
            {
                refuse!("the file is cut short or damaged: its last frame is not whole");
            }
            Container::Aiff => {
                let stream = format.into_inner();
                let position = stream.pos();
                let mut rest = Input::from_stream(stream, Path::new(""));
                Family::Aiff.skip_padding(&mut rest, position)?;
                if !Family::Aiff.ends_without_audio(&mut rest, &mut Default::default())? {
                    refuse!("the file is damaged: more follows than its header states");
                }
            }
            _ => {}
        }
        Ok(())
    }
}

impl Decoder for Coded {
    fn jump_towards(&mut self, frame: u64) -> Result<u64> {
        // Each of FLAC's packets stands alone and states its first frame, unlike the other codecs'.
        let (Some(format), Container::Flac, 1..) = (&mut self.format, self.container, frame) else {
            return Ok(0);
        };
        let to = SeekTo::Timestamp { ts: Timestamp::new(frame as i64), track_id: self.track.id };
        let reached = format.seek(SeekMode::Accurate, to).map_err(damaged)?;
        Ok(reached.actual_ts.get() as u64)
    }

    fn decode(&mut self, packet: &mut Vec<Vec<f32>>) -> Result<()> {
        while let Some(coded) = self.next_packet()? {
            self.check_timestamp(&coded)?;
            self.tail = coded.data.last_chunk().copied().unwrap_or_default();
            let audio = self.codec.decode(&coded).map_err(damaged)?;
            if audio.spec().channels().count() != self.channels || audio.spec().rate() != self.rate
            {
                refuse!("the sample rate or the number of channels changes within the file");
            }
            audio.copy_to_vecs_planar(packet);
            if self.codec.codec_params().codec == codec::CODEC_ID_ALAC && self.channels > 6 {
                // Symphonia gives the surround pair last, though by its own mask it follows the LFE.
                packet[4..].rotate_right(2);
            }
            let skipped = self.frames_to_skip.min(packet[0].len());
            self.frames_to_skip -= skipped;
            for channel in packet.iter_mut() {
                channel.drain(..skipped);
            }
            if !packet[0].is_empty() {
                break;
            }
        }
        Ok(())
    }
}
