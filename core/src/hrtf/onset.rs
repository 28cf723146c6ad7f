use crate::dsp::{Biquad, BiquadState};

/// When a response arrives: where it first comes within 10 dB of its peak, below 3 kHz.
pub fn onset_seconds(response: &[f32], rate: f32) -> f32 {
    // A fourth-order Butterworth low-pass, given a millisecond to ring out.
    let mut sections = [0.541_196_1, 1.306_563]
        .map(|q| (Biquad::low_pass(3000.0, q, rate.into()), BiquadState::default()));
    let padded = response.iter().copied().chain(std::iter::repeat_n(0.0, (rate * 1e-3) as usize));
    let levels: Vec<f64> = padded
        .map(|tap| {
            sections
                .iter_mut()
                .fold(tap.into(), |x, (filter, state)| filter.process(state, x))
                .abs()
        })
        .collect();
    let threshold = levels.iter().copied().fold(0.0, f64::max) / 10f64.sqrt();
    let crossing = levels.iter().position(|&level| level >= threshold).unwrap_or(0);
    let before = crossing.checked_sub(1).map_or(0.0, |index| levels[index]);
    let overshoot = (levels[crossing] - threshold) / (levels[crossing] - before).max(1e-300);
    (crossing as f64 - overshoot) as f32 / rate
}

/// The interaural time difference in seconds: positive when the left ear leads.
pub fn measure_itd(left: &[f32], right: &[f32], rate: f32) -> f32 {
    onset_seconds(right, rate) - onset_seconds(left, rate)
}
