//! What each microphone gets from a direction: the listener's own ear, or a bare head where it has
//! left the ear.

use std::f32::consts::TAU;

use crate::dsp::{Complex, Fourier, frequency_response};
use crate::geometry::{Direction, nearest};
use crate::hrtf::sphere::Scattering;
use crate::hrtf::{Responses, onset_seconds};

/// A microphone that is not in its ear.
#[derive(Clone, Copy, Debug)]
pub struct StrayMicrophone {
    ear: usize,
    /// From which sweep of a recording on.
    from_sweep: usize,
    /// Where it lies on the head, if it is the left one.
    place: Direction,
}

impl StrayMicrophone {
    pub fn behind(ear: usize) -> Self {
        Self { ear, from_sweep: 0, place: Direction::new(105.0, 10.0) }
    }

    /// It then hangs beside the neck.
    pub fn fallen(ear: usize, from_sweep: usize) -> Self {
        Self { ear, from_sweep, place: Direction::new(85.0, -45.0) }
    }
}

pub struct Listener<'a> {
    head: &'a Responses,
    fourier: Fourier,
    stray: Option<(StrayMicrophone, Vec<BareHead>)>,
    /// How many sweeps have been heard.
    pub sweeps: usize,
}

/// A rigid sphere at one frequency, with the level and the delay of the listener's laboratory.
struct BareHead {
    scattering: Scattering,
    laboratory: Complex,
}

impl<'a> Listener<'a> {
    pub fn new(head: &'a Responses, stray: Option<StrayMicrophone>, fourier: Fourier) -> Self {
        let front = nearest(&head.directions, Direction::FRONT);
        let taps = head.response(front, 0);
        let gain = frequency_response(taps, 700.0, head.rate).norm();
        let seconds = onset_seconds(taps, head.rate) + head.delays_seconds[[front, 0]];
        let bare_head = |bin: usize| {
            let hz = bin as f32 * head.rate / fourier.size() as f32;
            let laboratory = Complex::from_polar(gain, -TAU * hz * seconds);
            BareHead { scattering: Scattering::new(hz, super::DISTANCE_METRES), laboratory }
        };
        let stray = stray.map(|stray| (stray, (0..fourier.bins()).map(bare_head).collect()));
        Self { head, fourier, stray, sweeps: 0 }
    }

    /// An ear takes the nearest of the head's directions.
    pub fn spectrum(&self, ear: usize, direction: Direction) -> Vec<Complex> {
        if let Some((stray, bins)) = &self.stray
            && stray.ear == ear
            && self.sweeps >= stray.from_sweep
        {
            let cosine = direction.dot([stray.place, stray.place.mirrored()][ear]);
            return bins
                .iter()
                .map(|bin| bin.laboratory * bin.scattering.pressure(cosine))
                .collect();
        }
        let measured = nearest(&self.head.directions, direction);
        let delay = self.head.delays_seconds[[measured, ear]] * self.head.rate;
        let radians_per_bin = -TAU * delay / self.fourier.size() as f32;
        let bins = self.fourier.forward(self.head.response(measured, ear)).into_iter().enumerate();
        bins.map(|(bin, value)| value * Complex::cis(radians_per_bin * bin as f32)).collect()
    }
}
