//! The usual baseline: steered response power with the phase transform (DiBiase, "A High-Accuracy,
//! Low-Latency Technique for Talker Localization in Reverberant Environments Using Microphone
//! Arrays"). It is steered by the mean interaural phase of the heads that the localizer was fitted
//! to, and is told how many talkers there are.

use std::f32::consts::PI;
use std::ops::Range;

use earprint_core::dsp::{Complex, Fourier};
use earprint_core::geometry::Direction;
use earprint_core::localize::Soundstage;
use rayon::prelude::*;

const TRANSFORM: usize = 512;
/// From 125 Hz to 5 kHz, the localizer's own top band, at 16 kHz.
const BINS: Range<usize> = 4..160;
/// A peak this close to a higher one is the same talker.
const TALKER_WIDTH_DEGREES: f32 = 17.0;

pub struct SrpPhat {
    fourier: Fourier,
    /// For each whole lateral angle, the interaural phase in each bin.
    steering: Vec<(f32, Vec<Complex>)>,
}

impl SrpPhat {
    pub fn new(heads: &[Soundstage]) -> Self {
        let fourier = Fourier::new(TRANSFORM);
        let steer = |lateral: i32| {
            let mut sums = vec![Complex::ZERO; BINS.len()];
            for polar in [0.0, 180.0] {
                for head in heads {
                    let direction = Direction::from_interaural(lateral as f32, polar);
                    add_phases(&fourier, &Vec::from_iter(head.responses(direction)), &mut sums);
                }
            }
            (lateral as f32, sums.into_iter().map(phase_of).collect())
        };
        let steering = (-90..=90).into_par_iter().map(steer).collect();
        Self { fourier, steering }
    }

    /// The lateral angles of the `count` highest peaks.
    pub fn laterals(&self, ears: [&[f32]; 2], count: usize) -> Vec<f32> {
        let hann = |index: usize| (PI * index as f32 / TRANSFORM as f32).sin().powi(2);
        let mut heard = vec![Complex::ZERO; BINS.len()];
        for start in (0..=ears[0].len() - TRANSFORM).step_by(TRANSFORM / 2) {
            let frame =
                ears.map(|ear| (0..TRANSFORM).map(|at| ear[start + at] * hann(at)).collect());
            add_phases(&self.fourier, &frame, &mut heard);
        }
        let power = |(_, phases): &(f32, Vec<Complex>)| -> f32 {
            heard.iter().zip(phases).map(|(heard, phase)| (heard * phase.conj()).re).sum()
        };
        let powers: Vec<_> = self.steering.iter().map(power).collect();
        let is_peak = |&at: &usize| {
            let near = at.saturating_sub(1)..powers.len().min(at + 2);
            powers[near].iter().all(|&power| power <= powers[at])
        };
        let mut peaks: Vec<_> = (0..powers.len()).filter(is_peak).collect();
        peaks.sort_by(|&a, &b| powers[b].total_cmp(&powers[a]));
        let mut laterals: Vec<f32> = Vec::new();
        for lateral in peaks.into_iter().map(|at| self.steering[at].0) {
            if laterals.iter().all(|other| (other - lateral).abs() > TALKER_WIDTH_DEGREES) {
                laterals.push(lateral);
            }
        }
        laterals.truncate(count);
        laterals
    }
}

fn add_phases(fourier: &Fourier, ears: &[Vec<f32>], sums: &mut [Complex]) {
    let [left, right] = [0, 1].map(|ear| fourier.forward(&ears[ear]));
    for (sum, bin) in sums.iter_mut().zip(BINS) {
        *sum += phase_of(left[bin] * right[bin].conj());
    }
}

fn phase_of(value: Complex) -> Complex {
    value / value.norm().max(1e-20)
}
