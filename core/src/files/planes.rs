//! Squeezes whole numbers that are mostly small. Their high bytes are nearly all zero, which
//! deflate codes best when they are kept together, so each place of byte gets a plane of its own.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use miniz_oxide::DataFormat;
use miniz_oxide::deflate::core::{
    CompressionStrategy, CompressorOxide, TDEFLFlush, compress_to_output,
};

/// Keeps the lowest `BYTES` of each word.
pub fn deflate<const BYTES: usize>(words: &[u32]) -> Vec<u8> {
    let mut deflater = ZlibEncoder::new(Vec::new(), Compression::default());
    deflater.write_all(&planes::<BYTES>(words)).expect("memory can be written to");
    deflater.finish().expect("memory can be written to")
}

/// The same for words that are noise. There a repeat is chance, and costs more to point to than to
/// spell out, so only runs of one byte are looked for. `flate2` has no way to ask for that.
pub fn deflate_noise<const BYTES: usize>(words: &[u32]) -> Vec<u8> {
    const LEVEL: u8 = 6;
    const WINDOW_BITS: u8 = 15;
    let mut deflater = CompressorOxide::with_params(
        DataFormat::Zlib,
        LEVEL,
        CompressionStrategy::RLE,
        WINDOW_BITS,
    );
    let mut packed = Vec::new();
    compress_to_output(&mut deflater, &planes::<BYTES>(words), TDEFLFlush::Finish, |bytes| {
        packed.write_all(bytes).is_ok()
    });
    packed
}

fn planes<const BYTES: usize>(words: &[u32]) -> Vec<u8> {
    let mut planes = Vec::with_capacity(BYTES * words.len());
    for place in 0..BYTES {
        planes.extend(words.iter().map(|word| word.to_le_bytes()[place]));
    }
    planes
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
