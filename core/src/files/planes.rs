//! Squeezes whole numbers that are mostly small. Their high bytes are nearly all zero, which
//! deflate codes best when they are kept together, so each place of byte gets a plane of its own.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;

/// Keeps the lowest `BYTES` of each word.
pub fn deflate<const BYTES: usize>(words: &[u32]) -> Vec<u8> {
    let mut planes = Vec::with_capacity(BYTES * words.len());
    for place in 0..BYTES {
        planes.extend(words.iter().map(|word| word.to_le_bytes()[place]));
    }
    let mut deflater = ZlibEncoder::new(Vec::new(), Compression::default());
    deflater.write_all(&planes).expect("memory can be written to");
    deflater.finish().expect("memory can be written to")
}

/// `None` if the bytes are damaged, or hold more than the `most` words.
pub fn inflate<const BYTES: usize>(packed: &[u8], most: usize) -> Option<Vec<u32>> {
    let mut planes = Vec::new();
    ZlibDecoder::new(packed).take((most * BYTES + 1) as u64).read_to_end(&mut planes).ok()?;
    if !planes.len().is_multiple_of(BYTES) {
        return None;
    }
    let count = planes.len() / BYTES;
    let word = |index: usize| {
        (0..BYTES).map(|place| u32::from(planes[place * count + index]) << (8 * place)).sum()
    };
    Some((0..count).map(word).collect())
}

/// Counts 0, -1, 1, -2, 2 as 0, 1, 2, 3, 4, so that a small number of either sign has no high byte.
pub fn fold_sign(number: i32) -> u32 {
    ((number << 1) ^ (number >> 31)) as u32
}

pub fn unfold_sign(word: u32) -> i32 {
    (word >> 1) as i32 ^ -((word & 1) as i32)
}
