//! A loudspeaker's direct sound, heard from another direction than it was measured in.
//!
//! The head's filter for the measured direction is divided out once, which leaves a *residue*: the
//! loudspeaker, the microphones, and all that the head's model misses. To turn the sound, the residue
//! is delayed by the change of ITD and goes through the head's filter for the new direction.

use crate::brir::direct::Split;
use crate::dsp::{Fourier, peak};
use crate::geometry::Direction;
use crate::hrtf::filter_length;
use crate::render::bank::Filters;
use crate::render::lines::{Interpolator, TAPS};
use crate::render::{TICK, Tick, TimeGrid};

/// Where a head's filter is this share of its highest power or less, it is not divided out.
const LEAST_POWER: f32 = 1e-5;

/// The head's filter for the direction that is wanted, and room to work in.
pub struct DirectTools {
    head: Vec<[f32; 2]>,
    head_length: usize,
    head_delay_seconds: f32,
    /// A voice's reach of zeros, and then a delayed residue.
    delayed: Vec<f32>,
    grid: TimeGrid,
}

impl DirectTools {
    pub fn new(grid: TimeGrid) -> Self {
        Self {
            head: vec![[0.0; 2]; filter_length(grid.rate)],
            head_length: 0,
            head_delay_seconds: 0.0,
            delayed: vec![0.0; 2 * grid.reach()],
            grid,
        }
    }

    /// The `direction` is relative to the head.
    #[inline(always)]
    pub fn look_up(
        &mut self,
        filters: &Filters,
        direction: Direction,
        gain: f32,
        hint: &mut usize,
    ) {
        self.head_length = filters.length;
        let taps = &mut self.head[..filters.length];
        self.head_delay_seconds = filters.interpolate(direction, gain, hint, taps);
    }

    pub fn ear(&self, ear: usize) -> Vec<f32> {
        self.head[..self.head_length].iter().map(|tap| tap[ear]).collect()
    }

    pub fn delay_seconds(&self) -> f32 {
        self.head_delay_seconds
    }
}

pub struct DirectSound {
    /// The frames before its taps begin.
    pub delay: usize,
    /// For each ear, a voice's reach of taps with as many zeros on either side.
    residues: [Vec<f32>; 2],
    /// The tap at which it reaches each ear, and so the most that it can be brought forward.
    onsets: [f32; 2],
    /// The head's delay between the ears, in the measured direction.
    measured_delay_seconds: f32,
}

impl DirectSound {
    /// The `tools` have looked up the direction in which it was measured.
    pub fn new(split: &Split, tools: &DirectTools, fourier: &Fourier) -> Self {
        let reach = tools.grid.reach();
        let residues = [0, 1].map(|ear| {
            let head = fourier.forward(&tools.ear(ear));
            let powers = Vec::from_iter(head.iter().map(|bin| bin.norm_sqr()));
            let floor = LEAST_POWER * peak(&powers);
            let mut spectrum = fourier.forward(&split.direct[ear]);
            for ((bin, head), power) in spectrum.iter_mut().zip(&head).zip(powers) {
                *bin *= head.conj() / power.max(floor);
            }
            let mut residue = vec![0.0; 3 * reach];
            residue[reach..2 * reach].copy_from_slice(&fourier.inverse(spectrum)[..reach]);
            residue
        });
        let nearer = (split.onset - split.start) as f32;
        let lag = split.itd_seconds * tools.grid.rate;
        Self {
            delay: split.start,
            residues,
            onsets: [nearer + (-lag).max(0.0), nearer + lag.max(0.0)],
            measured_delay_seconds: tools.head_delay_seconds,
        }
    }

    /// The tap at which it reaches the nearer ear.
    pub fn onset(&self) -> usize {
        self.onsets[0].min(self.onsets[1]) as usize
    }

    /// Writes a voice's reach of `taps`, for the direction that the `tools` have looked up.
    #[inline(always)]
    pub fn write(&self, tools: &mut DirectTools, sinc: &Interpolator, taps: &mut [[f32; 2]]) {
        let reach = tools.grid.reach();
        // The head turns about its centre, so the ears share the change. Only if the file leaves no
        // time before the sound for that must both wait.
        let change = (tools.head_delay_seconds - self.measured_delay_seconds) * tools.grid.rate;
        let shifts = [-0.5 * change, 0.5 * change];
        let earliest = (self.onsets[0] + shifts[0]).min(self.onsets[1] + shifts[1]);
        let wait = (-earliest).max(0.0);

        for (ear, residue) in self.residues.iter().enumerate() {
            let longest = (reach - TAPS) as f32;
            let shift = (shifts[ear] + wait).clamp(-longest, longest);
            let weights = sinc.weights(shift - shift.floor());
            let first = (reach + sinc.look_ahead).saturating_add_signed(-shift.floor() as isize);
            for start in (0..reach).step_by(TICK) {
                let tick = filtered(weights.into_iter().rev(), residue, first + start);
                tools.delayed[reach + start..][..TICK].copy_from_slice(&tick);
            }
            for start in (0..reach).step_by(TICK) {
                // The head's later taps would meet only zeros.
                let head = &tools.head[..tools.head_length.min(start + TICK)];
                let tick = filtered(head.iter().map(|tap| tap[ear]), &tools.delayed, reach + start);
                for (tap, value) in taps[start..].iter_mut().zip(tick) {
                    tap[ear] = value;
                }
            }
        }
    }
}

/// A tick of a `signal` through a `filter`, from the sample `first` on.
#[inline(always)]
fn filtered(filter: impl Iterator<Item = f32>, signal: &[f32], first: usize) -> Tick {
    let mut sums = [0.0; TICK];
    for (age, weight) in filter.enumerate() {
        let window = &signal[first - age..][..TICK];
        for (sum, sample) in sums.iter_mut().zip(window) {
            *sum += weight * sample;
        }
    }
    sums
}
