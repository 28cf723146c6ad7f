//! One orientation's responses in as few bytes as a project can afford.
//!
//! A room dies away, and its treble dies first. So the responses are cut into tiles of time and
//! frequency, and all coefficients are rounded to one step, which leaves most tiles with small
//! numbers or none. Tiles of like size are stored side by side, where deflate gives them one code.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::EarResponses;
use crate::dsp::{Mdct, db_to_gain, db_to_power, energy, peak, power_to_db};
use crate::files::planes::{deflate_noise, fold_sign, inflate, unfold_sign};

const HOP: usize = 256;
/// A tile is this many neighbouring coefficients of one frame, in every response.
const TILE: usize = 16;
const WORD_BYTES: usize = 3;
/// With its sign, this many steps fit a word.
const MOST_STEPS: f32 = 8e6;
/// The rounding error against each loudspeaker's energy, where there is space for it.
const FINEST_ERROR_DB: f32 = -96.0;
/// Each further try is at least this much coarser.
const RETRY_DB: f32 = 0.25;

/// How the whole numbers become responses again.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Steps {
    by_speaker: Vec<f32>,
}

pub struct Packed {
    pub bytes: Vec<u8>,
    pub steps: Steps,
    /// What rounding changed, against the responses' energy.
    pub error_db: f32,
}

/// As exactly as `most_bytes` allow.
pub fn pack(responses: &[EarResponses], most_bytes: usize) -> Packed {
    let mdct = Mdct::new(HOP);
    // At equal energy, a quiet loudspeaker is kept as exactly as a loud one.
    let levels = Vec::from_iter(responses.iter().map(|[l, r]| (energy(l) + energy(r)).sqrt()));
    let mut spectra = Vec::new();
    for (ears, level) in responses.iter().zip(&levels) {
        for ear in ears {
            spectra.push(mdct.forward(&Vec::from_iter(ear.iter().map(|tap| tap / level))));
        }
    }
    let powers = tile_powers(&spectra);

    // Rounding adds a twelfth of the step's square to each coefficient of two ears.
    let finest = (12.0 * db_to_power(FINEST_ERROR_DB) / (2 * spectra[0].len()) as f32).sqrt();
    let largest = spectra.iter().map(|spectrum| peak(spectrum)).fold(0.0, f32::max);
    let mut step = finest.max(largest / MOST_STEPS);
    while least_bytes(&powers, spectra.len(), step) > most_bytes {
        step *= db_to_gain(RETRY_DB);
    }
    loop {
        let words = to_words(&spectra, &powers, step);
        let bytes = deflate_noise::<WORD_BYTES>(&words);
        if bytes.len() <= most_bytes {
            let by_speaker = levels.iter().map(|level| level * step).collect();
            let error_db = rounding_error_db(&spectra, step);
            return Packed { bytes, steps: Steps { by_speaker }, error_db };
        }
        // Twice the step saves at most one bit of each word.
        let excess_bits = 8.0 * (bytes.len() - most_bytes) as f32 / words.len() as f32;
        step *= excess_bits.exp2().max(db_to_gain(RETRY_DB));
    }
}

/// Responses of `length` taps. `None` if the bytes are damaged, or are not of so many `speakers`.
pub fn unpack(
    bytes: &[u8],
    steps: &Steps,
    speakers: usize,
    length: usize,
) -> Option<Vec<EarResponses>> {
    if steps.by_speaker.len() != speakers {
        return None;
    }
    let mdct = Mdct::new(HOP);
    let count = mdct.coefficients(length);
    let words = inflate::<WORD_BYTES>(bytes, count / TILE + 2 * speakers * count)?;
    let (sizes, mut values) = words.split_at_checked(count / TILE)?;

    let mut spectra = vec![vec![0.0; count]; 2 * speakers];
    for tile in stored_order(sizes) {
        for (index, spectrum) in spectra.iter_mut().enumerate() {
            let step = steps.by_speaker[index / 2];
            let words = values.split_off(..TILE)?;
            for (coefficient, &word) in spectrum[span(tile)].iter_mut().zip(words) {
                *coefficient = unfold_sign(word) as f32 * step;
            }
        }
    }
    let to_ears = |pair: &[Vec<f32>; 2]| pair.each_ref().map(|ear| mdct.inverse(ear, length));
    values.is_empty().then(|| spectra.as_chunks().0.iter().map(to_ears).collect())
}

fn span(tile: usize) -> Range<usize> {
    tile * TILE..(tile + 1) * TILE
}

/// The mean square of each tile's coefficients.
fn tile_powers(spectra: &[Vec<f32>]) -> Vec<f32> {
    let power = |tile| {
        let total: f32 = spectra.iter().map(|spectrum| energy(&spectrum[span(tile)])).sum();
        total / (TILE * spectra.len()) as f32
    };
    (0..spectra[0].len() / TILE).map(power).collect()
}

/// About the entropy of Gaussian noise of these powers, once it is rounded. No code does much
/// better, so steps that fail by this measure need not be tried.
fn least_bytes(powers: &[f32], responses: usize, step: f32) -> usize {
    const TWO_PI_E: f32 = std::f32::consts::TAU * std::f32::consts::E;
    let bits = |power: &f32| (0.5 * (TWO_PI_E * power / step.powi(2)).log2()).max(0.0);
    (powers.iter().map(bits).sum::<f32>() * (TILE * responses) as f32 / 8.0) as usize
}

/// First each tile's size, in steps of 3 dB or 0 if it is empty, and then the tiles' numbers.
fn to_words(spectra: &[Vec<f32>], powers: &[f32], step: f32) -> Vec<u32> {
    let numbers = |tile| {
        let coefficients = spectra.iter().flat_map(move |spectrum| &spectrum[span(tile)]);
        coefficients.map(|coefficient| fold_sign((coefficient / step).round() as i32))
    };
    let size = |(tile, power): (usize, &f32)| match numbers(tile).all(|number| number == 0) {
        true => 0,
        false => 1 + (64.0 * power / step.powi(2)).log2() as u32,
    };
    let mut words = Vec::from_iter(powers.iter().enumerate().map(size));
    for tile in stored_order(&words) {
        words.extend(numbers(tile));
    }
    words
}

/// The tiles that are not empty, from small to large.
fn stored_order(sizes: &[u32]) -> Vec<usize> {
    let mut tiles = Vec::from_iter((0..sizes.len()).filter(|&tile| sizes[tile] > 0));
    tiles.sort_by_key(|&tile| sizes[tile]);
    tiles
}

fn rounding_error_db(spectra: &[Vec<f32>], step: f32) -> f32 {
    let error = |value: &f32| f64::from(value - (value / step).round() * step).powi(2);
    let total: f64 = spectra.iter().flatten().map(error).sum();
    power_to_db(total as f32 / (spectra.len() / 2) as f32)
}
