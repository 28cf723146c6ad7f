//! The responses of a phone and of small microphones.

use std::f32::consts::FRAC_1_SQRT_2;

use rand::RngExt;

use crate::dsp::{Complex, Random, db_to_gain};

/// Butterworth filters: a fourth-order high-pass at 600 Hz and a second-order low-pass at 15 kHz.
pub fn phone_band(hz: f32) -> Complex {
    let poles = |s: Complex, q: f32| s * s + s / q + 1.0;
    let low = Complex::new(0.0, hz / 600.0);
    let high = Complex::new(0.0, hz / 15_000.0);
    low.powi(4) / poles(low, 0.541_196_1) / poles(low, 1.306_563) / poles(high, FRAC_1_SQRT_2)
}

/// Adds peaks and dips of up to `most_db`, between 1 and 14 kHz, with a Q from 1 to 5.
pub fn add_resonances(
    response: &mut [Complex],
    hz: &[f32],
    count: usize,
    most_db: f32,
    random: &mut Random,
) {
    for _ in 0..count {
        let centre_hz = 1000.0 * 14f32.powf(random.random());
        let root_gain = db_to_gain(random.random_range(-most_db..most_db) / 2.0);
        let q = random.random_range(1.0..5.0);
        for (value, hz) in response.iter_mut().zip(hz) {
            let s = Complex::new(0.0, hz / centre_hz);
            *value *= (s * s + s * root_gain / q + 1.0) / (s * s + s / (root_gain * q) + 1.0);
        }
    }
}
