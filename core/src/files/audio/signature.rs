//! Tells a file's format from its first bytes.

use super::chunks::id3_tag_bytes;
use super::input::{Input, conversion};
use crate::{Result, refuse};

#[derive(Clone, Copy, PartialEq)]
pub enum Container {
    Wav,
    Caf,
    Aiff,
    Flac,
    Ogg,
    Mp4,
    /// MP3 or AAC as a bare run of frames.
    Mpeg,
}

/// Formats that Earprint only names: where their mark lies, the mark, and the name.
const FOREIGN: [(usize, &[u8], &str); 14] = [
    (28, b"OpusHead", "Opus"),
    (28, b"Speex", "Speex"),
    (0, b"riff", "Wave64 (W64)"),
    (0, b"RIFX", "big-endian WAV (RIFX)"),
    (8, b"AVI ", "AVI"),
    (0, b"\x1a\x45\xdf\xa3", "Matroska or WebM"),
    (0, b"\x30\x26\xb2\x75", "Windows Media (WMA)"),
    (0, b"wvpk", "WavPack"),
    (0, b"MAC ", "Monkey's Audio (APE)"),
    (0, b".snd", "Sun audio (AU)"),
    (0, b"DSD ", "DSD (DSF)"),
    (0, b"FRM8", "DSD (DSDIFF)"),
    (0, b"\x0b\x77", "Dolby Digital (AC-3)"),
    (0, b"\x7f\xfe\x80\x01", "DTS"),
];

/// Leaves the input at the start of the container.
pub fn recognise(input: &mut Input) -> Result<Container> {
    // Taggers put their tag before any kind of file.
    let mut has_tag = false;
    while let Some(bytes) = id3_tag_bytes(input.peek(10)?) {
        input.skip(bytes)?;
        has_tag = true;
    }
    let start = input.peek(36)?.to_vec();
    let has = |offset: usize, mark: &[u8]| start.get(offset..offset + mark.len()) == Some(mark);
    if let Some((_, _, form)) = FOREIGN.iter().find(|(offset, mark, _)| has(*offset, mark)) {
        return Err(input.needs_converting(form));
    }
    Ok(match start[..] {
        [] => refuse!("it is empty"),
        _ if has(8, b"WAVE") => Container::Wav,
        _ if has(0, b"caff") => Container::Caf,
        _ if has(0, b"FORM") => Container::Aiff,
        _ if has(0, b"fLaC") => Container::Flac,
        _ if has(0, b"OggS") => Container::Ogg,
        _ if has(4, b"ftyp") => Container::Mp4,
        [0xff, 0xe0..=0xfd, ..] => Container::Mpeg,
        // A recording of a stream can begin in the middle of a frame.
        _ if has_tag || input.path.to_lowercase().ends_with(".mp3") => Container::Mpeg,
        _ => refuse!(
            "not readable as WAV, CAF, AIFF, FLAC, Ogg Vorbis, MP3 or AAC; if it is audio, convert \
             it with: {}",
            conversion(&input.path, "", "")
        ),
    })
}
