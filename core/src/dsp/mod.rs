//! Small pieces of signal processing that several parts of Earprint share.

mod artefacts;
mod biquad;
mod bursts;
mod convolver;
pub mod equaliser;
mod fourier;
mod linear;
mod mdct;
mod noise;
mod rate_converter;
mod resample;
mod sinc;

pub use artefacts::{artefacts_db, sine};
pub use biquad::{Biquad, BiquadState};
pub use bursts::NoiseBursts;
pub use convolver::{Convolver, Feed, PartitionedFilter};
pub use equaliser::Equaliser;
pub use fourier::{Complex, Fourier, convolve, frequency_response};
pub use linear::{Factored, median};
pub use mdct::Mdct;
pub use noise::{Random, gaussian, seeded, white_noise};
pub use rate_converter::{Hop, RateConverter};
pub use resample::resample;
pub use sinc::{delayed, windowed_sinc};

const NEPERS_PER_DB: f32 = std::f32::consts::LN_10 / 20.0;

pub fn db_to_gain(db: f32) -> f32 {
    (db * NEPERS_PER_DB).exp()
}

pub fn db_to_power(db: f32) -> f32 {
    db_to_gain(2.0 * db)
}

/// Silence comes out as -300 dB, so that levels stay finite.
pub fn power_to_db(power: f32) -> f32 {
    10.0 * power.max(1e-30).log10()
}

/// The sum of the squares.
pub fn energy(samples: &[f32]) -> f32 {
    samples.iter().map(|&sample| f64::from(sample).powi(2)).sum::<f64>() as f32
}

/// The largest size of any sample.
#[inline]
pub fn peak(samples: &[f32]) -> f32 {
    // The bits of positive numbers are ordered as the numbers are, and integers vectorise.
    let bits = samples.iter().fold(0, |most, sample| most.max(sample.abs().to_bits() as i32));
    f32::from_bits(bits as u32)
}

/// Reads between the entries of `table`, and holds its ends.
pub fn interpolate(table: &[f32], position: f32) -> f32 {
    let position = position.clamp(0.0, (table.len() - 1) as f32);
    let index = (position as usize).min(table.len() - 2);
    table[index] + (position - index as f32) * (table[index + 1] - table[index])
}

/// Glasberg and Moore's equivalent rectangular bandwidth of hearing at `hz`.
pub fn erb_width(hz: f32) -> f32 {
    24.7 + hz / 9.265
}

/// How many such bandwidths lie below `hz`.
pub fn erb_number(hz: f32) -> f32 {
    9.2645 * (0.00437 * hz).ln_1p()
}

pub fn erb_to_hz(number: f32) -> f32 {
    (number / 9.2645).exp_m1() / 0.00437
}
