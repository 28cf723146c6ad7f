//! A classifier always has a favourite. These checks say when it means nothing.

use super::Verdict;
use super::bands::{BANDS, Bands};
use super::cues::Frame;

/// Below this a period is longer than the longest ITD, so a delay cannot pass for none.
const UNAMBIGUOUS_HZ: f32 = 1500.0;
/// A head gives every source with a level difference this large an ITD of more than the next.
/// ITDs are in 100 µs, as in a [`Frame`].
const PANNED_ILD_DB: f32 = 1.5;
const PANNED_ITD: f32 = 0.25;
/// One panned source leaves this share of the units panned, and most of those off the centre.
const PANNED_SHARE: f32 = 0.25;
/// In a mix of several panned sources only some units are clean, but those stand out further.
const CLEARLY_PANNED_ILD_DB: f32 = 3.0;
const CLEARLY_PANNED_SHARE: f32 = 0.07;
/// A share of fewer units than this says nothing.
const FEWEST_UNITS: usize = 20;
/// A unit is rising if its level is this many times that of 20 ms before.
const RISE: f32 = 1.4;
/// No head makes one ear's level this small a share of the other's.
const ONE_SIDED_RATIO: f32 = 1e-3;
/// A unit with a smaller ITD and ILD than these lies near the median plane. Of the reliable units,
/// this share must lie there for the channels to count as the same.
const CENTRAL_ITD: f32 = 0.6;
const CENTRAL_ILD_DB: f32 = 4.0;
const CENTRAL_SHARE: f32 = 0.6;
/// Two real ears never agree as closely as this in every band.
const IDENTICAL_ILD_DB: f32 = 0.3;
const IDENTICAL_ITD: f32 = 0.05;
const IDENTICAL_TDOA: f32 = 0.2;

pub struct Inspection {
    /// What the cues alone show. `Located` leaves it to the classifier.
    pub verdict: Verdict,
    pub sounding_units: usize,
}

/// The cues of one band in one frame.
#[derive(Clone, Copy)]
struct Cues {
    itd: f32,
    ild: f32,
    tdoa: f32,
}

pub fn inspect<'a>(frames: impl Iterator<Item = &'a Frame>, centres_hz: Bands) -> Inspection {
    let mut levels = LevelCounts::default();
    let mut panning = PanningCounts::default();
    let mut panning_while_rising = PanningCounts::default();
    let mut centre = CentreSums::default();
    let [mut last_level, mut level_before] = [Bands::splat(f32::MAX); 2];
    for frame in frames {
        let [left, right] = frame.levels;
        let rise = (left + right) / level_before;
        (level_before, last_level) = (last_level, left + right);
        for band in 0..BANDS {
            levels.add([left.0[band], right.0[band]], frame.is_inverted);
            if frame.reliable.0[band] == 0.0 {
                continue;
            }
            let [itd, ild, tdoa] = &frame.cues;
            let cues = Cues { itd: itd.0[band], ild: ild.0[band], tdoa: tdoa.0[band] };
            centre.add(band, cues);
            if centres_hz.0[band] < UNAMBIGUOUS_HZ {
                panning.add(cues);
                if rise.0[band] > RISE {
                    panning_while_rising.add(cues);
                }
            }
        }
    }
    // A room's reflections can make one ear the louder too, but not before they have arrived.
    let is_panned = panning.is_panned() && !panning_while_rising.rules_out_panning();
    let verdict = if levels.sounding == 0 {
        Verdict::Silence
    } else if levels.are_mostly_one_sided() || is_panned {
        Verdict::Panned
    } else if centre.are_channels_the_same() {
        Verdict::Centre
    } else {
        Verdict::Located
    };
    Inspection { verdict, sounding_units: levels.sounding }
}

/// Of all the units in a window.
#[derive(Default)]
struct LevelCounts {
    sounding: usize,
    /// In one channel alone, or in both with opposite polarity.
    one_sided: usize,
}

impl LevelCounts {
    fn add(&mut self, [left, right]: [f32; 2], is_inverted: bool) {
        let is_in_one_channel = left.min(right) < ONE_SIDED_RATIO * left.max(right);
        self.sounding += usize::from(left + right > 0.0);
        self.one_sided += usize::from(is_in_one_channel || (is_inverted && left > 0.0));
    }

    fn are_mostly_one_sided(&self) -> bool {
        2 * self.one_sided > self.sounding
    }
}

/// Of the reliable units in the bands where the ITD is unambiguous.
#[derive(Default)]
struct PanningCounts {
    all: usize,
    /// With a level difference.
    off_centre: usize,
    /// With a level difference, but not the delay that a head would add.
    panned: usize,
    clearly_panned: usize,
}

impl PanningCounts {
    fn add(&mut self, Cues { itd, ild, .. }: Cues) {
        let lacks_delay = itd.abs() < PANNED_ITD;
        self.all += 1;
        self.off_centre += usize::from(ild.abs() > PANNED_ILD_DB);
        self.panned += usize::from(ild.abs() > PANNED_ILD_DB && lacks_delay);
        self.clearly_panned += usize::from(ild.abs() > CLEARLY_PANNED_ILD_DB && lacks_delay);
    }

    fn is_panned(&self) -> bool {
        let is_a_panned_mix = self.clearly_panned > FEWEST_UNITS && self.has_clearly_panned_share();
        self.is_one_panned_source() || is_a_panned_mix
    }

    fn rules_out_panning(&self) -> bool {
        self.all > FEWEST_UNITS && !self.is_one_panned_source() && !self.has_clearly_panned_share()
    }

    fn is_one_panned_source(&self) -> bool {
        self.panned as f32 > PANNED_SHARE * self.all as f32 && 2 * self.panned > self.off_centre
    }

    fn has_clearly_panned_share(&self) -> bool {
        self.clearly_panned as f32 > CLEARLY_PANNED_SHARE * self.all as f32
    }
}

/// For each band, the reliable units near the median plane and the sums of their cues.
#[derive(Default)]
struct CentreSums {
    /// Anywhere, and in all the bands together.
    reliable: usize,
    units: Bands,
    itd: Bands,
    ild: Bands,
    tdoa: Bands,
}

impl CentreSums {
    fn add(&mut self, band: usize, Cues { itd, ild, tdoa }: Cues) {
        self.reliable += 1;
        if itd.abs() < CENTRAL_ITD && ild.abs() < CENTRAL_ILD_DB {
            self.units.0[band] += 1.0;
            self.itd.0[band] += itd;
            self.ild.0[band] += ild;
            self.tdoa.0[band] += tdoa;
        }
    }

    fn are_channels_the_same(&self) -> bool {
        let total = |bands: Bands| bands.0.iter().sum::<f32>();
        let central = total(self.units);
        // Noise averages out within a band, and an ear's own cue does not.
        let mean_offset = |sums: Bands| total(sums.map(f32::abs)) / central;
        // A slight pan is one level difference in every band, which no head gives.
        let ild_without_pan = self.ild - self.units * (total(self.ild) / central);
        central > CENTRAL_SHARE * self.reliable as f32
            && mean_offset(ild_without_pan) < IDENTICAL_ILD_DB
            && mean_offset(self.itd) < IDENTICAL_ITD
            && mean_offset(self.tdoa) < IDENTICAL_TDOA
    }
}
