//! The bytes of a file or a pipe.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use symphonia::core::io::MediaSource;

use super::chunks::ID3_V1_BYTES;
use crate::{Error, Result};

/// Reads forwards, and can look ahead, so that files and pipes take one path. Only a file can seek.
pub struct Input {
    bytes: Box<dyn Read + Send + Sync>,
    /// What was looked at and is still to be read.
    ahead: Vec<u8>,
    pub position: u64,
    /// `None` for a pipe.
    pub length: Option<u64>,
    /// The same file once more, for the formats that need to seek.
    file: Option<File>,
    /// As the user gave it.
    pub path: String,
}

impl Input {
    pub fn open(path: &Path) -> Result<Self> {
        if path == "-" {
            return Ok(Self::from_stream(io::stdin(), path));
        }
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        let mut input = Self::from_stream(io::BufReader::new(file.try_clone()?), path);
        if metadata.is_file() {
            input.length = Some(metadata.len());
            input.file = Some(file);
        }
        Ok(input)
    }

    pub fn from_stream(bytes: impl Read + Send + Sync + 'static, path: &Path) -> Self {
        Self {
            bytes: Box::new(bytes),
            ahead: Vec::new(),
            position: 0,
            length: None,
            file: None,
            path: path.display().to_string(),
        }
    }

    /// The file from its start, unless it is a pipe. The input must not be read after this.
    pub fn rewound(&mut self) -> Result<Option<File>> {
        let Some(mut file) = self.file.take() else { return Ok(None) };
        file.rewind()?;
        Ok(Some(file))
    }

    /// Lets `look` read a file from `position` on, and then goes on where it was. In a pipe
    /// nothing can be looked at before its turn.
    pub fn look_from(
        &mut self,
        position: u64,
        look: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let Some(file) = &mut self.file else { return Ok(()) };
        // All handles on the file share one position.
        let resume = file.stream_position()?;
        file.seek(SeekFrom::Start(position))?;
        let bytes = io::BufReader::new(file.try_clone()?);
        look(&mut Self { position, ..Self::from_stream(bytes, Path::new(&self.path)) })?;
        file.seek(SeekFrom::Start(resume))?;
        Ok(())
    }

    /// Makes a file end before its ID3v1 tag, if it has one.
    pub fn leave_out_closing_tag(&mut self) -> Result<()> {
        let Some(tag_start) = self.length.and_then(|length| length.checked_sub(ID3_V1_BYTES))
        else {
            return Ok(());
        };
        let resume = self.position;
        self.seek(SeekFrom::Start(tag_start))?;
        if self.peek(3)? == b"TAG" {
            self.length = Some(tag_start);
        }
        self.seek(SeekFrom::Start(resume))?;
        Ok(())
    }

    pub fn can_seek(&self) -> bool {
        self.file.is_some()
    }

    /// The next `count` bytes, or fewer at the end. They stay to be read.
    pub fn peek(&mut self, count: usize) -> Result<&[u8]> {
        let lacking = count.saturating_sub(self.ahead.len());
        self.bytes.by_ref().take(lacking as u64).read_to_end(&mut self.ahead)?;
        Ok(&self.ahead[..count.min(self.ahead.len())])
    }

    /// The next `count` bytes, or fewer at the end.
    pub fn up_to(&mut self, count: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(count.min(1 << 20) as usize);
        self.take(count).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Returns whether there were that many bytes.
    pub fn skip(&mut self, count: u64) -> Result<bool> {
        Ok(io::copy(&mut self.take(count), &mut io::sink())? == count)
    }

    /// The refusal of a `form` of audio that Earprint does not read.
    pub fn needs_converting(&self, form: &str) -> Error {
        needs_converting(&self.path, form)
    }
}

pub fn needs_converting(path: &str, form: &str) -> Error {
    Error::new(format!(
        "it is {form}, which Earprint does not read; convert it with: {}",
        conversion(path, "", "")
    ))
}

/// The command that makes a WAV file of any audio, and keeps its channels and their precision.
pub fn conversion(path: &str, input_options: &str, output_options: &str) -> String {
    format!(
        "ffmpeg {input_options}-i \"{path}\" {output_options}-c:a pcm_f32le -rf64 auto converted.wav"
    )
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = if self.ahead.is_empty() {
            self.bytes.read(buffer)?
        } else {
            let count = self.ahead.as_slice().read(buffer)?;
            self.ahead.drain(..count);
            count
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Input {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let (Some(file), Some(length)) = (&mut self.file, self.length) else {
            return Err(io::ErrorKind::NotSeekable.into());
        };
        let position = match to {
            SeekFrom::Start(position) => position,
            SeekFrom::Current(offset) => self.position.saturating_add_signed(offset),
            SeekFrom::End(offset) => length.saturating_add_signed(offset),
        };
        // All handles on the file share one position.
        file.seek(SeekFrom::Start(position))?;
        let rest = io::BufReader::new(file.try_clone()?).take(length.saturating_sub(position));
        self.bytes = Box::new(rest);
        self.ahead.clear();
        self.position = position;
        Ok(position)
    }
}

/// As many bytes as it takes to know the start of a file for certain.
pub const SIGNATURE_BYTES: usize = 12;

/// Watches the bytes on their way to a decoder that would not notice where a second file begins.
#[derive(Default)]
pub struct Watch {
    /// How many times a file has begun.
    pub starts: usize,
    /// The last few bytes.
    pub tail: Vec<u8>,
}

impl Watch {
    pub fn see(&mut self, bytes: &[u8]) {
        self.tail.extend_from_slice(bytes);
        self.starts +=
            self.tail.windows(SIGNATURE_BYTES).filter(|bytes| begins_file(bytes)).count();
        let seen = self.tail.len().saturating_sub(SIGNATURE_BYTES - 1);
        self.tail.drain(..seen);
    }
}

fn begins_file(bytes: &[u8]) -> bool {
    matches!(
        bytes,
        [b'R', b'I', b'F', b'F', .., b'W', b'A', b'V', b'E']
            | [b'R', b'F', b'6', b'4', .., b'W', b'A', b'V', b'E']
            | [b'c', b'a', b'f', b'f', .., b'd', b'e', b's', b'c']
            // FLAC's first block is always 34 bytes long.
            | [b'f', b'L', b'a', b'C', 0 | 0x80, 0, 0, 34, ..]
    )
}

/// A [`Watch`] that stays in reach while a decoder owns the input.
#[derive(Clone, Default)]
pub struct SharedWatch(Arc<Mutex<Watch>>);

impl SharedWatch {
    pub fn get(&self) -> MutexGuard<'_, Watch> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Watched {
    pub input: Input,
    pub watch: SharedWatch,
}

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        self.watch.get().see(&buffer[..count]);
        Ok(count)
    }
}

impl Seek for Watched {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.watch.get().tail.clear();
        self.input.seek(to)
    }
}

impl MediaSource for Watched {
    fn is_seekable(&self) -> bool {
        self.input.can_seek()
    }

    /// Given a length, Symphonia would look for tags at the end, and the watch would see bytes twice.
    fn byte_len(&self) -> Option<u64> {
        None
    }
}
