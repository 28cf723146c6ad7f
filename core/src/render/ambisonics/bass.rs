//! Puts back the bass that a decoder's filters lose by being cut to length.
//!
//! Where the fit passes from the head's own phases to free ones, its filters ring, and partly before
//! the sound arrives. With no latency that part cannot be played. Leaving it out is an error of
//! several dB in the bass, as large as the true difference between the ears and often opposed to it.
//! So each filter gets the smallest change that makes it right at a few low frequencies.

use std::f32::consts::TAU;

use ndarray::{Array2, aview_mut1, aview1, s};

use crate::dsp::{Complex, Factored};

/// A filter of 4 ms cannot stray between frequencies that lie this close.
pub const BASS_HZ: [f32; 4] = [40.0, 80.0, 120.0, 160.0];
/// What the size of the change counts for, against the error that it leaves at those frequencies.
const RIDGE: f32 = 3e-2;

pub struct BassMatch {
    /// A filter's taps times these rows are its responses: each real part, and then its imaginary.
    waves: Array2<f32>,
    /// For each of those, the change of the taps that adds one to it.
    changes: Array2<f32>,
}

impl BassMatch {
    /// For filters of this `length`.
    pub fn new(length: usize, rate: f32) -> Self {
        let waves = Array2::from_shape_fn((2 * BASS_HZ.len(), length), |(row, tap)| {
            let wave = Complex::cis(-TAU * BASS_HZ[row / 2] * tap as f32 / rate);
            [wave.re, wave.im][row % 2]
        });
        let ridge = Array2::<f32>::eye(waves.nrows()) * RIDGE * length as f32;
        let overlaps = waves.dot(&waves.t()) + ridge;
        let changes = Factored::new(overlaps.view()).solve(waves.view());
        Self { changes: changes.as_standard_layout().into_owned(), waves }
    }

    /// Those of some `taps` at [`BASS_HZ`]. The taps may be fewer than the length.
    pub fn responses(&self, taps: &[f32]) -> [Complex; BASS_HZ.len()] {
        let part = |row: usize| self.waves.slice(s![row, ..taps.len()]).dot(&aview1(taps));
        std::array::from_fn(|index| Complex::new(part(2 * index), part(2 * index + 1)))
    }

    /// Gives the `taps` the `wanted` responses.
    pub fn correct(&self, taps: &mut [f32], wanted: impl Iterator<Item = Complex>) {
        let errors = wanted.zip(self.responses(taps)).map(|(wanted, response)| wanted - response);
        let parts = errors.flat_map(|error| [error.re, error.im]);
        for (error, change) in parts.zip(self.changes.rows()) {
            aview_mut1(taps).scaled_add(error, &change);
        }
    }
}
