//! Finds sweeps in a signal as it comes. Neither its start, nor its gaps, nor its clock need be
//! known, and only a few seconds of it are held.

use super::sweep::{Deconvolver, Sweep};
use crate::dsp::energy;

/// Sweeps are sought in the response's energy over steps of about this length.
const STEP_SECONDS: f32 = 1e-3;
/// For this long before an arrival, the response holds only the noise that sounded during the
/// sweep. The loudspeaker's distortion lands earlier still.
pub const QUIET_SECONDS: f32 = 0.055;
/// A sweep's response is a spike: it has this many times the energy of any step in the quiet before
/// it, and of the mean step in the room's echo after it. The inverse filter smears all other sound.
const LEAST_RISE: f32 = 5.0;
const LEAST_FALL: f32 = 6.0;
const ECHO_SECONDS: [f32; 2] = [0.02, 0.06];
/// A reflection may be the loudest arrival, this long after the direct sound.
const RISE_SECONDS: f32 = 0.01;
/// Arrivals within this time are the echoes and harmonics of one sweep.
const LEAST_SPACING_SECONDS: f32 = 0.6;
/// What lies 30 dB below the loudest sweep is none.
const LEAST_SHARE: f32 = 1e-3;
/// A recording may end this much before its last sweep does, as nothing of that is used.
const UNUSED_SECONDS: f32 = 0.01;

/// One sweep as it reached the two microphones.
pub struct Arrival<'a> {
    pub rate: u32,
    /// When its loudest part arrived, from the start of the signal.
    pub seconds: f32,
    /// The impulse responses, from [`QUIET_SECONDS`] before that.
    pub response: [Vec<f32>; 2],
    /// The signal itself, for as long as the sweep lasted.
    pub heard: [&'a [f32]; 2],
}

impl Arrival<'_> {
    pub fn is_clipped(&self) -> bool {
        self.heard.into_iter().any(is_clipped)
    }
}

/// Keeps what `analyse` makes of each sweep. Its steps count from a silence that it puts before the
/// signal, so that a sweep at the very start has its quiet.
pub struct Finder<T> {
    rate: u32,
    sweep: Sweep,
    deconvolver: Deconvolver,
    analyse: fn(&Arrival) -> T,
    step_frames: usize,
    /// The signal from the step `first_held` on.
    held: [Vec<f32>; 2],
    first_held: usize,
    /// Of both ears' responses, for every step so far.
    energies: Vec<f32>,
    /// The first step that may yet turn out to be an arrival.
    next_step: usize,
    /// Each with the energy of its spike.
    found: Vec<(f32, T)>,
    loudest: f32,
}

fn steps(seconds: f32) -> usize {
    (seconds / STEP_SECONDS) as usize
}

impl<T> Finder<T> {
    pub fn new(sweep: Sweep, rate: u32, analyse: fn(&Arrival) -> T) -> Self {
        let step_frames = (STEP_SECONDS * rate as f32) as usize;
        Self {
            rate,
            sweep,
            deconvolver: Deconvolver::new(sweep, rate),
            analyse,
            step_frames,
            held: [0, 1].map(|_| vec![0.0; steps(QUIET_SECONDS) * step_frames]),
            first_held: 0,
            energies: Vec::new(),
            next_step: steps(QUIET_SECONDS),
            found: Vec::new(),
            loudest: 0.0,
        }
    }

    /// Takes the next stretch of the left and the right ear's signal.
    pub fn hear(&mut self, ears: [&[f32]; 2]) {
        for (held, ear) in self.held.iter_mut().zip(ears) {
            held.extend_from_slice(ear);
        }
        let reach = self.deconvolver.block + self.frames(1.5 * self.sweep.seconds);
        while self.place_of(self.energies.len()) + reach <= self.held[0].len() {
            self.add_energies();
            let lookahead = steps(LEAST_SPACING_SECONDS + ECHO_SECONDS[1]) + 1;
            self.search_until(self.energies.len().saturating_sub(lookahead));
        }
        self.forget();
    }

    /// Every whole sweep, in the order of time.
    pub fn finish(mut self) -> Vec<T> {
        while self.place_of(self.energies.len()) < self.held[0].len() {
            self.add_energies();
        }
        let needed = self.frames(self.sweep.seconds - UNUSED_SECONDS);
        let last_start = self.held[0].len().saturating_sub(needed);
        self.search_until(self.first_held + last_start / self.step_frames);
        let is_loud = |(energy, _): &(f32, T)| *energy > LEAST_SHARE * self.loudest;
        self.found.into_iter().filter(is_loud).map(|(_, sweep)| sweep).collect()
    }

    #[cfg(test)]
    pub fn held_frames(&self) -> usize {
        self.held[0].len()
    }

    fn frames(&self, seconds: f32) -> usize {
        (seconds * self.rate as f32) as usize
    }

    /// Where a step begins in what is held.
    fn place_of(&self, step: usize) -> usize {
        (step - self.first_held) * self.step_frames
    }

    fn response(&self, start: isize) -> [Vec<f32>; 2] {
        self.held.each_ref().map(|ear| self.deconvolver.response(ear, start))
    }

    fn add_energies(&mut self) {
        let [left, right] = self.response(self.place_of(self.energies.len()) as isize);
        let steps = left.chunks_exact(self.step_frames).zip(right.chunks(self.step_frames));
        self.energies.extend(steps.map(|(left, right)| energy(left) + energy(right)));
    }

    fn search_until(&mut self, end: usize) {
        for step in self.next_step..end {
            let energy = self.energies[step];
            if energy > LEAST_SHARE * self.loudest && self.is_spike(step) && self.stands_out(step) {
                self.loudest = self.loudest.max(energy);
                self.found.push((energy, (self.analyse)(&self.arrival(step))));
            }
        }
        self.next_step = self.next_step.max(end);
    }

    fn is_spike(&self, step: usize) -> bool {
        let [echo_start, echo_end] = ECHO_SECONDS.map(|seconds| step + steps(seconds));
        let Some(after) = self.energies.get(echo_start..echo_end) else { return false };
        let before = &self.energies[step - steps(QUIET_SECONDS)..step - steps(RISE_SECONDS)];
        let energy = self.energies[step];
        before.iter().all(|quiet| energy > LEAST_RISE * quiet)
            && energy > LEAST_FALL * after.iter().sum::<f32>() / after.len() as f32
    }

    /// Whether no spike near this one is louder.
    fn stands_out(&self, step: usize) -> bool {
        let spacing = steps(LEAST_SPACING_SECONDS);
        let first = step.saturating_sub(spacing).max(steps(QUIET_SECONDS));
        let mut near = first..self.energies.len().min(step + spacing + 1);
        let rank = |step: usize| (self.energies[step], step);
        !near.any(|other| rank(other) > rank(step) && self.is_spike(other))
    }

    fn arrival(&self, step: usize) -> Arrival<'_> {
        let start = self.place_of(step);
        let end = self.held[0].len().min(start + self.frames(self.sweep.seconds));
        Arrival {
            rate: self.rate,
            seconds: ((step - steps(QUIET_SECONDS)) * self.step_frames) as f32 / self.rate as f32,
            response: self.response(start as isize - self.frames(QUIET_SECONDS) as isize),
            heard: self.held.each_ref().map(|ear| &ear[start..end]),
        }
    }

    /// Drops the signal that no arrival to come can reach back to.
    fn forget(&mut self) {
        let first_needed = self.next_step.saturating_sub(steps(self.sweep.seconds / 2.0));
        let frames = self.place_of(first_needed);
        self.held.iter_mut().for_each(|ear| drop(ear.drain(..frames)));
        self.first_held = first_needed;
    }
}

/// A clipped wave dwells at its limit, wherever a later gain has put that. A clean sine spends a
/// sixth as long within 0.1% of its peak as in the next 5% below.
pub fn is_clipped(samples: &[f32]) -> bool {
    [1.0, -1.0].into_iter().any(|sign: f32| {
        let limit = samples.iter().fold(0.0f32, |most, sample| most.max(sign * sample));
        let count_above =
            |share: f32| samples.iter().filter(|&sample| sign * sample > share * limit).count();
        let at_limit = count_above(0.999);
        let just_below = count_above(0.95) - at_limit;
        // A recording of a few bits has a flat top too, but is noisy rather than clipped.
        limit > 1e-3 && at_limit >= 12 && 2 * at_limit > just_below
    })
}
