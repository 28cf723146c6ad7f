//! The gain that makes every room as loud as any other, and as a stereo mix is with none.

use crate::dsp::{Fourier, db_to_gain};
use crate::render::panning::STEREO_GAIN_DB;

/// Between the channels of a usual mix.
const CORRELATION: f32 = 0.5;

/// For the responses of the `left` and the `right` loudspeaker of a stereo pair.
pub fn matching_gain(left: &[Vec<f32>; 2], right: &[Vec<f32>; 2], rate: f32) -> f32 {
    let fourier = Fourier::new(left[0].len().max(rate as usize / 8).next_power_of_two());
    let mut power = 0.0;
    let mut unchanged = 0.0;
    for ear in 0..2 {
        let bins = fourier.forward(&left[ear]).into_iter().zip(fourier.forward(&right[ear]));
        for (bin, (from_left, from_right)) in bins.enumerate().skip(1) {
            let weight = pink_loudness(bin as f32 * rate / fourier.size() as f32);
            let shared = 2.0 * CORRELATION * (from_left * from_right.conj()).re;
            power += f64::from(weight * (from_left.norm_sqr() + from_right.norm_sqr() + shared));
            unchanged += f64::from(weight);
        }
    }
    (unchanged / power).sqrt() as f32 / db_to_gain(STEREO_GAIN_DB)
}

/// The power of pink noise at a frequency, weighted much as ITU-R BS.1770 does: with a high-pass at
/// 38 Hz, and a shelf of 4 dB from 1.7 kHz. Mixes hold little above 10 kHz.
fn pink_loudness(hz: f32) -> f32 {
    let high_pass = (1.0 + (38.0 / hz).powi(2)).powi(-2);
    let treble = (hz / 1680.0).powi(4);
    let shelf = (1.0 + 2.5 * treble) / (1.0 + treble);
    let top = 1.0 / (1.0 + (hz / 10_000.0).powi(4));
    high_pass * shelf * top / hz
}
