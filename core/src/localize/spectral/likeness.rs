//! A known head with several sources: did they come through this head?
//!
//! Wherever one source drowns the others, a bin's ILD is the head's own for that source's direction.
//! So for some place on each source's cone, the head's ILDs must run along those that were heard.
//! Any head's do that roughly. The right one's do it clearly better than those of the same head made
//! larger or smaller, which stand in for other people's.

use super::spectrogram::BinIld;
use super::{BIN_HZ, HeadLevels, Spectrogram};
use crate::dsp::{interpolate, power_to_db};
use crate::geometry::Direction;
use crate::localize::HeardSource;
use crate::localize::bands::fast_exp;

/// The ILDs are compared at this many frequencies, from 0.5 to 7.4 kHz.
const POINTS: usize = 56;
const LOWEST_HZ: f32 = 500.0;
const POINT_HZ: f32 = 125.0;
/// ILDs are counted in this many steps of this many dB, with no difference in the middle.
const STEPS: usize = 256;
const STEP_DB: f32 = 0.3;
/// An ILD is used if its diffuse share is below this.
const MOST_DIFFUSE: f32 = 0.3;
/// Its variance in dB² is the first of these, and the second times its diffuse share.
const LEAST_VARIANCE: f32 = 0.09;
const DIFFUSE_VARIANCE: f32 = 6.0;
/// The odds that an ILD which fits exactly is the source's, if it is known to within 1 dB.
const ODDS: f32 = 2.0;
/// A source's lateral angle is trusted to this many degrees.
const LATERAL_DOUBT_DEGREES: f32 = 9.0;
/// Nearer to the median plane than this, all heads have the same ILDs: none.
const LEAST_LATERAL: f32 = 8.0;
/// The sizes of the other heads, against the named one.
const OTHER_SIZES: [f32; 6] = [0.8, 0.88, 0.94, 1.06, 1.13, 1.25];
/// The named head must fit so many times as well as they do on average. Noise blurs what sets heads
/// apart, so this rises from the first to the second as the share of usable ILDs reaches the third.
const ADVANTAGE_IN_NOISE: f32 = 1.03;
const ADVANTAGE_WHEN_CLEAN: f32 = 1.15;
const CLEAN_SHARE: f32 = 0.35;
/// The evidence is weighed anew after so many frames, and the older then keeps this share.
const FRAMES_BETWEEN: usize = 50;
const OLDER_SHARE: f32 = 0.8;

/// For each step of ILD, the nepers by which one bin speaks for a source with that ILD.
type Support = [f32; STEPS];

fn hz_of(point: usize) -> f32 {
    LOWEST_HZ + point as f32 * POINT_HZ
}

fn step_of(ild_db: f32) -> u8 {
    (ild_db / STEP_DB + STEPS as f32 / 2.0).round() as u8
}

fn ild_of(step: u8) -> f32 {
    (f32::from(step) - STEPS as f32 / 2.0) * STEP_DB
}

/// One direction's ILD at each frequency.
pub struct IldCurve {
    lateral: f32,
    steps: [u8; POINTS],
}

impl IldCurve {
    pub fn all(head: &HeadLevels, directions: &[Direction]) -> Vec<Self> {
        let stage = &head.stage;
        let ilds_at = |index: usize| -> [f32; POINTS] {
            let ears: Vec<_> = stage.levels(index).collect();
            std::array::from_fn(|point| {
                let bin = hz_of(point) / stage.bin_hz();
                let [left, right] = [0, 1].map(|ear| interpolate(&ears[ear], bin));
                power_to_db(left * left) - power_to_db(right * right)
            })
        };
        let measured: Vec<_> = (0..stage.directions.len()).map(ilds_at).collect();
        let curve = |&direction: &Direction| {
            let neighbours = stage.neighbours(direction);
            let steps = std::array::from_fn(|point| {
                let part = |&(weight, index): &(f32, usize)| weight * measured[index][point];
                step_of(neighbours.iter().map(part).sum())
            });
            Self { lateral: direction.lateral(), steps }
        };
        directions.iter().map(curve).collect()
    }
}

/// What the last seconds have said for the named head, and for the others.
#[derive(Default)]
pub struct Likeness {
    own_fit: f32,
    /// The others' fit, times the advantage.
    needed_fit: f32,
    /// `None` until the first window has been weighed.
    frames_since: Option<usize>,
}

impl Likeness {
    pub fn count_frame(&mut self) {
        self.frames_since = self.frames_since.map(|frames| frames + 1);
    }

    pub fn is_the_named_head(&self) -> bool {
        self.own_fit > self.needed_fit
    }

    /// Weighs the window, unless it has just weighed one.
    pub fn take_in(&mut self, curves: &[IldCurve], heard: &Spectrogram, sources: &[HeardSource]) {
        let frames = match self.frames_since {
            None => usize::MAX,
            Some(..FRAMES_BETWEEN) => return,
            // These overlap the last by half. The rest of a long window has been weighed, or will be.
            Some(frames) => 2 * frames,
        };
        self.frames_since = Some(0);
        let bins = 0..=bin_of(POINTS - 1, OTHER_SIZES[0]);
        let ilds: Vec<_> = bins.map(|bin| heard.ilds(bin, frames)).collect();
        let supports: Vec<_> = ilds.iter().map(|ilds| support(ilds)).collect();
        let advantage = needed_advantage(&ilds[bin_of(0, 1.0)..=bin_of(POINTS - 1, 1.0)]);
        self.own_fit *= OLDER_SHARE;
        self.needed_fit *= OLDER_SHARE;
        for source in sources.iter().filter(|source| source.lateral.abs() > LEAST_LATERAL) {
            let is_on_cone =
                |curve: &&IldCurve| (curve.lateral - source.lateral).abs() < LATERAL_DOUBT_DEGREES;
            let fit = |size: f32| best_fit(curves.iter().filter(is_on_cone), &supports, size);
            self.own_fit += fit(1.0);
            let others_fit = OTHER_SIZES.map(fit).iter().sum::<f32>() / OTHER_SIZES.len() as f32;
            self.needed_fit += advantage * others_fit;
        }
    }
}

/// A larger head has the same ILDs at lower frequencies.
fn bin_of(point: usize, size: f32) -> usize {
    (hz_of(point) / size / BIN_HZ).round() as usize
}

fn is_usable(ild: &&BinIld) -> bool {
    ild.diffuse_share < MOST_DIFFUSE
}

fn needed_advantage(ilds_by_bin: &[Vec<BinIld>]) -> f32 {
    let all = ilds_by_bin.iter().flatten();
    let usable_share = all.clone().filter(is_usable).count() as f32 / all.count().max(1) as f32;
    interpolate(&[ADVANTAGE_IN_NOISE, ADVANTAGE_WHEN_CLEAN], usable_share / CLEAN_SHARE)
}

fn support(ilds: &[BinIld]) -> Support {
    let mut support = [0.0; STEPS];
    for heard in ilds.iter().filter(is_usable) {
        let deviation = (LEAST_VARIANCE + DIFFUSE_VARIANCE * heard.diffuse_share).sqrt();
        for step in step_of(heard.db - 3.0 * deviation)..=step_of(heard.db + 3.0 * deviation) {
            let offset = (ild_of(step) - heard.db) / deviation;
            let odds = ODDS / deviation * fast_exp(-0.5 * offset * offset);
            // An ILD that does not fit may be another source's, so it costs nothing.
            support[usize::from(step)] += (1.0 + odds).ln();
        }
    }
    support
}

fn best_fit<'a>(
    curves: impl Iterator<Item = &'a IldCurve>,
    supports: &[Support],
    size: f32,
) -> f32 {
    let supports: [_; POINTS] = std::array::from_fn(|point| &supports[bin_of(point, size)]);
    let fit = |curve: &IldCurve| -> f32 {
        supports.iter().zip(curve.steps).map(|(support, step)| support[usize::from(step)]).sum()
    };
    curves.map(fit).fold(0.0, f32::max)
}
