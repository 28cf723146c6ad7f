//! The two ears' covariance in each frequency bin, frame by frame.

use std::collections::VecDeque;
use std::f32::consts::PI;

use super::{BAND_BINS, BIN_HZ, DirectSound, EarLevels, TRANSFORM, pool};
use crate::dsp::{Complex, Fourier, Hop, db_to_power, erb_width, power_to_db};
use crate::localize::bands::{BANDS, Bands};

const BINS: usize = TRANSFORM / 2;
/// In fewer frames than this, diffuse sound cannot be told from a source.
const FEWEST_FRAMES: usize = 8;
/// A band this far below the loudest holds only what leaks from others.
const FLOOR_DB: f32 = -70.0;
/// A fall of this much that never recovers is a recording's low-pass, not an ear's notch.
const CLIFF_DB: f32 = 32.0;
/// A frame is weighted by its power to minus this, down to a share of the mean power, and down to
/// a multiple of the diffuse power.
const EVENING: f32 = 0.9;
const QUIETEST_SHARE: f32 = 0.03;
const OVER_DIFFUSE: f32 = 20.0;
/// Above this a period is shorter than twice the longest ITD, so a tone's phase is ambiguous.
const AMBIGUOUS_HZ: f32 = 700.0;
/// An offset or a rumble too low to hear fills these first bins, and can outweigh all the rest.
const RUMBLE_BINS: usize = 2;
/// One bin's ILD is measured over this many frames.
const STRETCH_FRAMES: usize = 6;

#[derive(Clone, Copy, Default)]
struct Covariance {
    left: f32,
    right: f32,
    cross: Complex,
}

impl Covariance {
    fn add(&mut self, other: &Self, weight: f32) {
        self.left += weight * other.left;
        self.right += weight * other.right;
        self.cross += weight * other.cross;
    }

    /// The smaller eigenvalue. One source fills only the larger, and diffuse sound both.
    fn diffuse(&self) -> f32 {
        let half_gap = (self.left - self.right) / 2.0;
        let spread = (half_gap * half_gap + self.cross.norm_sqr()).sqrt();
        ((self.left + self.right) / 2.0 - spread).max(0.0)
    }

    fn ild(&self) -> BinIld {
        let diffuse = self.diffuse().max(1e-30);
        let [left, right] = [self.left, self.right].map(|power| (power - diffuse).max(1e-30));
        BinIld { db: power_to_db(left / right), diffuse_share: diffuse / left + diffuse / right }
    }
}

pub(super) struct BinIld {
    /// With the diffuse part taken out.
    pub db: f32,
    /// The diffuse power over the direct, summed over the ears.
    pub diffuse_share: f32,
}

pub struct Spectrogram {
    fourier: Fourier,
    hann: Vec<f32>,
    /// The latest samples of each ear.
    samples: [Vec<f32>; 2],
    frames: VecDeque<Vec<Covariance>>,
    window_frames: usize,
    /// The input holds nothing above this.
    highest_hz: f32,
}

impl Spectrogram {
    pub fn new(window_frames: usize, input_rate: u32) -> Self {
        let hann = |index: usize| (PI * (index as f32 + 0.5) / TRANSFORM as f32).sin().powi(2);
        Self {
            fourier: Fourier::new(TRANSFORM),
            hann: (0..TRANSFORM).map(hann).collect(),
            samples: [vec![0.0; TRANSFORM], vec![0.0; TRANSFORM]],
            frames: VecDeque::new(),
            window_frames,
            highest_hz: 0.47 * input_rate as f32,
        }
    }

    pub fn clear(&mut self) {
        self.frames.clear();
    }

    pub fn push(&mut self, hop: &Hop) {
        let [left, right] = [0, 1].map(|ear| {
            let samples = &mut self.samples[ear];
            samples.drain(..hop[ear].len());
            samples.extend(&hop[ear]);
            let windowed: Vec<_> = samples.iter().zip(&self.hann).map(|(a, b)| a * b).collect();
            self.fourier.forward(&windowed)
        });
        let covariance = |(left, right): (&Complex, &Complex)| Covariance {
            left: left.norm_sqr(),
            right: right.norm_sqr(),
            cross: left * right.conj(),
        };
        self.frames.push_back(left.iter().zip(&right).take(BINS).map(covariance).collect());
        if self.frames.len() > self.window_frames {
            self.frames.pop_front();
        }
    }

    /// At most `count` frames in the middle of the window.
    fn in_the_middle(&self, count: usize) -> impl ExactSizeIterator<Item = &Vec<Covariance>> {
        self.frames.iter().skip(self.frames.len().saturating_sub(count) / 2).take(count)
    }

    fn sum(&self, count: usize) -> Vec<Covariance> {
        let mut sums = vec![Covariance::default(); BINS];
        for frame in self.in_the_middle(count) {
            sums.iter_mut().zip(frame).for_each(|(sum, bin)| sum.add(bin, 1.0));
        }
        sums
    }

    /// A sum in which a band's loud frames count for little more than its quiet ones. Otherwise one
    /// hiss of a voice would lend its own peaks and dips to the whole window.
    fn evened(&self, count: usize) -> Vec<Covariance> {
        let power = |bins: &[Covariance]| pool(|bin| bins[bin].left + bins[bin].right);
        let plain = self.sum(count);
        let total = power(&plain).at_least(1e-30);
        let mean = total / self.in_the_middle(count).len() as f32;
        // Frames that hold little but noise must not be raised.
        let floor = pool(|bin| plain[bin].diffuse()) / total * OVER_DIFFUSE + QUIETEST_SHARE;
        let mut sums = vec![Covariance::default(); BINS];
        for frame in self.in_the_middle(count) {
            let loudness = (power(frame) / mean + floor) / (floor + 1.0);
            for (bins, loudness) in BAND_BINS.iter().zip(loudness.0) {
                let weight = loudness.powf(-EVENING);
                bins.clone().for_each(|bin| sums[bin].add(&frame[bin], weight));
            }
        }
        sums
    }

    /// What at most `count` frames in the middle of the window hold.
    pub fn middle(&self, count: usize) -> DirectSound {
        let bins = self.evened(count);
        let diffuse_bins: Vec<_> = bins.iter().map(Covariance::diffuse).collect();
        let diffuse = pool(|bin| diffuse_bins[bin]);
        let left = (pool(|bin| bins[bin].left) - diffuse).at_least(1e-30);
        let right = (pool(|bin| bins[bin].right) - diffuse).at_least(1e-30);

        let total_db = (left + right + diffuse).map(power_to_db);
        let loudest_db = total_db.0.into_iter().fold(f32::MIN, f32::max);
        let noise = diffuse + db_to_power(loudest_db + FLOOR_DB);
        let is_enough = self.in_the_middle(count).len() >= FEWEST_FRAMES;
        let count = if is_enough { self.bands_with_sound(&total_db) } else { 0 };
        let snr = |pick: fn(f32, f32) -> f32| {
            let ratios = Bands::from_fn(|band| pick(left.0[band], right.0[band])) / noise;
            Bands::from_fn(|band| if band < count { ratios.0[band] } else { 0.0 })
        };
        DirectSound {
            ears: EarLevels { left: left.map(power_to_db), right: right.map(power_to_db) },
            snr: snr(f32::max),
            weaker_snr: snr(f32::min),
        }
    }

    /// One bin's ILD in overlapping stretches of at most `count` frames in the middle of the window.
    pub(super) fn ilds(&self, bin: usize, count: usize) -> Vec<BinIld> {
        let frames: Vec<_> = self.in_the_middle(count).map(|frame| frame[bin]).collect();
        let ild = |stretch: &[Covariance]| {
            let mut sum = Covariance::default();
            stretch.iter().for_each(|frame| sum.add(frame, 1.0));
            sum.ild()
        };
        frames.windows(STRETCH_FRAMES).step_by(2).map(ild).collect()
    }

    /// How many bands lie below the recording's upper edge.
    fn bands_with_sound(&self, levels_db: &Bands) -> usize {
        let is_sampled = |band: &usize| (BAND_BINS[*band].end as f32) * BIN_HZ <= self.highest_hz;
        let sampled = (0..BANDS).take_while(is_sampled).count();
        let is_cliff = |&band: &usize| {
            let top = levels_db.0[band - 2].max(levels_db.0[band - 3]);
            levels_db.0[band..].iter().all(|&level| level < top - CLIFF_DB)
        };
        // The band before the cliff may be half on it.
        let below_cliff = (BANDS / 2..BANDS).find(is_cliff).map_or(BANDS, |band| band - 1);
        sampled.min(below_cliff)
    }

    /// Whether nearly all of the window's power lies within one auditory band.
    pub fn is_narrow(&self) -> bool {
        let mut powers: Vec<_> =
            self.sum(usize::MAX).iter().map(|bin| bin.left + bin.right).collect();
        powers[..RUMBLE_BINS].fill(0.0);
        let peak = (0..BINS).max_by(|&a, &b| powers[a].total_cmp(&powers[b])).unwrap_or(0);
        let peak_hz = peak as f32 * BIN_HZ;
        // The window alone spreads a tone over two bins on either side.
        let reach = 2 + (erb_width(peak_hz) / 2.0 / BIN_HZ) as usize;
        let outside = (0..BINS).filter(|bin| bin.abs_diff(peak) > reach).map(|bin| powers[bin]);
        let outside_db = power_to_db(outside.sum::<f32>() / powers.iter().sum::<f32>());
        // A voice or a bass line has most of its power in one low band, and can still be placed.
        outside_db < if peak_hz > AMBIGUOUS_HZ { -15.0 } else { -32.0 }
    }
}
