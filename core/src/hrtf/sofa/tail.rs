//! Parts a head's response from what the measuring rig or a room adds after it.

use ndarray::{Array3, ArrayView2, Axis, s};

use super::read::room_as_head;
use crate::Result;

/// Ear, head and torso have all answered within this time of the first loud tap.
const FREE_FIELD_SECONDS: f32 = 0.012;
/// A rig's loudspeakers and frame reflect no more than this share of the energy...
const MOST_REFLECTED: f64 = 0.1;
/// ...and do so in a few echoes, which fill no more than this many milliseconds.
const ECHO_MILLISECONDS: usize = 8;
/// What is late and no such echo is reverberation, and more than this share makes a room.
const MOST_REVERBERANT: f64 = 0.01;
/// Less than this is a recording's noise, and not worth a word.
const LEAST_NOTABLE: f64 = 0.001;

/// Cuts off what comes late, or refuses responses that have too much of it. Returns the level
/// of what was cut against the whole, if it was more than noise.
pub fn cut_off(taps: &mut Array3<f32>, rate: f32) -> Result<Option<f32>> {
    let length = taps.dim().2;
    let millisecond = (rate / 1000.0).round() as usize;
    let total = taps.fold(0.0, |sum, &tap| sum + f64::from(tap).powi(2));
    let mut late = 0.0;
    let mut reverberant = 0.0;
    let mut longest = 0;
    for mut ears in taps.outer_iter_mut() {
        let end = (arrival(ears.view()) + (FREE_FIELD_SECONDS * rate) as usize).min(length);
        let mut tail = ears.slice_mut(s![.., end..]);
        let mut energies: Vec<f64> = tail
            .axis_chunks_iter(Axis(1), millisecond)
            .map(|block| block.fold(0.0, |sum, &tap| sum + f64::from(tap).powi(2)))
            .collect();
        energies.sort_by(|a, b| b.total_cmp(a));
        late += energies.iter().sum::<f64>();
        reverberant += energies.iter().skip(ECHO_MILLISECONDS).sum::<f64>();
        tail.fill(0.0);
        longest = longest.max(end);
    }
    if late > MOST_REFLECTED * total || reverberant > MOST_REVERBERANT * total {
        return Err(room_as_head(format!(
            "{:.0}% of its energy comes over 12 ms after the direct sound",
            100.0 * late / total
        )));
    }
    if longest < length {
        *taps = taps.slice(s![.., .., ..longest]).as_standard_layout().into_owned();
    }
    Ok((late > LEAST_NOTABLE * total).then(|| 10.0 * (late / total).log10() as f32))
}

/// The first loud tap at any receiver. In the head's shadow an echo can be louder than the direct
/// sound, so one ear alone cannot tell.
fn arrival(ears: ArrayView2<f32>) -> usize {
    let peak = ears.fold(0.0f32, |peak, tap| peak.max(tap.abs()));
    let is_loud = |tap: &f32| tap.abs() >= 0.5 * peak;
    ears.outer_iter().filter_map(|ear| ear.iter().position(is_loud)).min().unwrap_or(0)
}
