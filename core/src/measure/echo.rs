//! Finds a reflection that comes too soon after the sound to be gated out.

use std::f32::consts::{PI, TAU};
use std::ops::Range;

use ndarray::{Array1, ArrayView1, s};

use super::{Cause, POSES};
use crate::dsp::{Complex, db_to_gain, median};
use crate::hrtf::{BIN_HZ, Spectra};

/// Ripple is measured from 0.5 to 6 kHz. Above that, the pinna's notches look just like it.
const RIPPLE_BINS: Range<usize> = 3..36;
/// A reflection is worth a word from this strength against the direct sound, over its delay in ms.
/// The earlier it is, the more of it can be the shoulders' or the loudspeaker's own.
const MOST_ECHO_AT_1_MS: f32 = 0.21;
const MOST_LATE_ECHO: f32 = 0.12;

/// Finds a reflection within the gate, by the ripple that it leaves in the nearer ear's spectrum
/// at most of the poses. `spectra` holds the first of the poses, or all.
pub fn reflection(spectra: &Spectra) -> Option<Cause> {
    let ripples = spectra.db.outer_iter().zip(&POSES).map(|(ears, pose)| {
        let near_ears: &[usize] = match pose.direction().vector().y {
            0.1.. => &[0],
            ..-0.1 => &[1],
            _ => &[0, 1],
        };
        Vec::from_iter(near_ears.iter().map(|&ear| ripple(ears.slice(s![ear, RIPPLE_BINS]))))
    });
    let ripples: Vec<_> = ripples.collect();
    // For each pose, the echo's strength over the strength that is allowed.
    let excesses = |delay_seconds: f32| {
        let allowed = (MOST_ECHO_AT_1_MS * 1e-3 / delay_seconds).max(MOST_LATE_ECHO);
        ripples.iter().map(move |ears| {
            let sum: f32 = ears.iter().map(|ripple| echo_strength(ripple, delay_seconds)).sum();
            sum / ears.len() as f32 / allowed
        })
    };
    let delays = (6..=56).map(|step| step as f32 * 0.05e-3);
    let (delay_seconds, excess) = delays
        .map(|delay_seconds| (delay_seconds, median(excesses(delay_seconds))))
        .max_by(|a, b| a.1.total_cmp(&b.1))?;
    (excess > 1.0).then_some(Cause::Reflection { delay_seconds })
}

/// The levels less the parabola that fits them best, in nepers, under a window of unit area.
fn ripple(db: ArrayView1<f32>) -> Array1<f32> {
    let count = db.len();
    let line = Array1::linspace(-1.0, 1.0, count);
    let bow = line.pow2() - line.pow2().sum() / count as f32;
    let mut rest = db.mapv(|db| db_to_gain(db).ln());
    // The three shapes are orthogonal, so each can be taken out by itself.
    for shape in [Array1::ones(count), line, bow] {
        let share = rest.dot(&shape) / shape.dot(&shape);
        rest.scaled_add(-share, &shape);
    }
    let window = Array1::from_shape_fn(count, |at| {
        (PI * (at + 1) as f32 / (count + 1) as f32).sin().powi(2)
    });
    rest * &window / window.sum()
}

/// An echo of strength a and delay t adds a ripple of a cos(2π f t) nepers.
fn echo_strength(ripple: &Array1<f32>, delay_seconds: f32) -> f32 {
    let phase = |bin: usize| TAU * bin as f32 * BIN_HZ * delay_seconds;
    let terms =
        ripple.iter().enumerate().map(|(bin, &level)| Complex::from_polar(level, phase(bin)));
    2.0 * terms.sum::<Complex>().norm()
}
