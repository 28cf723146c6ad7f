//! What Symphonia leaves unread in an MP4 file: where the sound begins, and what follows the file.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use super::chunks::{Fields, damaged_header};
use super::joined;
use crate::{Result, refuse};

/// Where the body of a box lies in the file.
type Body = Range<u64>;

/// Where the edit list of the sound track begins, in the track's own units of time. An encoder
/// puts its delay before that point.
pub fn start_of_sound(file: &mut File) -> Result<Option<u64>> {
    let whole = 0..file.metadata()?.len();
    if children(file, &whole, b"ftyp")?.len() > 1 {
        return Err(joined());
    }
    let Some(movie) = descend(file, whole, &[b"moov"])? else { return Ok(None) };
    for track in children(file, &movie, b"trak")? {
        let is_sound = descend(file, track.clone(), &[b"mdia", b"minf", b"smhd"])?.is_some();
        if is_sound && let Some(edits) = descend(file, track, &[b"edts", b"elst"])? {
            return first_edit(&read(file, edits)?);
        }
    }
    Ok(None)
}

fn first_edit(list: &[u8]) -> Result<Option<u64>> {
    let mut fields = Fields(list);
    let [version, ..]: [u8; 4] = fields.take()?;
    for _ in 0..u32::from_be_bytes(fields.take()?) {
        let start = if version == 0 {
            let _duration: [u8; 4] = fields.take()?;
            i32::from_be_bytes(fields.take()?).into()
        } else {
            let _duration: [u8; 8] = fields.take()?;
            i64::from_be_bytes(fields.take()?)
        };
        let _speed: [u8; 4] = fields.take()?;
        // An edit that starts at -1 is a pause.
        if let Ok(start) = u64::try_from(start) {
            return Ok(Some(start));
        }
    }
    Ok(None)
}

fn descend(file: &mut File, mut body: Body, names: &[&[u8; 4]]) -> Result<Option<Body>> {
    for name in names {
        let Some(child) = children(file, &body, name)?.into_iter().next() else { return Ok(None) };
        body = child;
    }
    Ok(Some(body))
}

fn children(file: &mut File, parent: &Body, name: &[u8; 4]) -> Result<Vec<Body>> {
    let mut found = Vec::new();
    let mut start = parent.start;
    while start.saturating_add(8) <= parent.end {
        let header = read(file, start..start + 16)?;
        let mut fields = Fields(&header);
        let short_size = u32::from_be_bytes(fields.take()?);
        let is_wanted = fields.take()? == *name;
        let (header_bytes, size) = match short_size {
            0 => (8, parent.end - start),
            1 => (16, u64::from_be_bytes(fields.take()?)),
            size => (8, size.into()),
        };
        if size < header_bytes {
            return Err(damaged_header());
        }
        let end = start.saturating_add(size);
        if end > parent.end {
            refuse!("the file is cut short or damaged, or another is joined to it");
        }
        if is_wanted {
            found.push(start + header_bytes..end);
        }
        start = end;
    }
    Ok(found)
}

/// The start of a body, which is all that is needed of any.
fn read(file: &mut File, body: Body) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(body.start))?;
    file.take(body.end.saturating_sub(body.start).min(1 << 16)).read_to_end(&mut bytes)?;
    Ok(bytes)
}
