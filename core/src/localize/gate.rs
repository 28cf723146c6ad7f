//! A classifier always has a favourite. These checks say when it means nothing.

use super::bands::{BANDS, Bands};
use super::cues::Frame;

/// A head gives every source with a level difference this large an ITD of more than the next,
/// in the bands where the ITD is unambiguous.
const PANNED_ILD_DB: f32 = 1.5;
const PANNED_ITD: f32 = 0.25;
/// In a mix of several panned sources only some units are clean, but those stand out further.
const CLEARLY_PANNED_ILD_DB: f32 = 3.0;
const CLEARLY_PANNED_SHARE: f32 = 0.07;
const UNAMBIGUOUS_HZ: f32 = 1500.0;
/// Two real ears never agree as closely as this in every band.
const IDENTICAL_ILD_DB: f32 = 0.3;
const IDENTICAL_DELAY: f32 = 0.05;

/// What kind of sound a window held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Verdict {
    #[default]
    Silence,
    Diffuse,
    Panned,
    Centre,
    Narrow,
    Located,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Silence => "silence",
            Self::Diffuse => "diffuse",
            Self::Panned => "panned",
            Self::Centre => "centre",
            Self::Narrow => "narrow",
            Self::Located => "located",
        }
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Self::Silence => "Silence.",
            Self::Diffuse => {
                "No direction stands out: the sound is diffuse, or the channels are unrelated."
            }
            Self::Panned => {
                "The channels differ in level or polarity, not in time: this is panned stereo, not binaural sound."
            }
            Self::Centre => {
                "Both channels are the same: this is mono, or a source somewhere in the median plane."
            }
            Self::Narrow => {
                "The sound is too narrow to place: a single tone fits several directions alike."
            }
            Self::Located => "",
        }
    }
}

/// What the cues alone show, and how many units hold sound. `Located` leaves it to the classifier.
pub fn inspect<'a>(
    frames: impl Iterator<Item = &'a Frame> + Clone,
    centres_hz: Bands,
) -> (Verdict, usize) {
    let (mut sounding, mut one_sided) = (0, 0);
    let (mut low, mut off_centre, mut panned, mut clearly_panned) = (0, 0, 0, 0);
    // For each band: the reliable units, and the sum of each cue where it is near zero.
    let (mut near_centre, mut sums, mut reliable) = (Bands::default(), [Bands::default(); 3], 0.0);
    for (frame, band) in frames.flat_map(|frame| (0..BANDS).map(move |band| (frame, band))) {
        let ([left, right], [itd, ild, tdoa]) =
            (frame.levels.map(|level| level.0[band]), frame.cues.map(|cue| cue.0[band]));
        sounding += usize::from(left + right > 0.0);
        one_sided += usize::from(
            left.min(right) < 1e-3 * left.max(right) || (frame.is_inverted && left > 0.0),
        );
        if frame.reliable.0[band] == 0.0 {
            continue;
        }
        reliable += 1.0;
        if centres_hz.0[band] < UNAMBIGUOUS_HZ {
            low += 1;
            off_centre += usize::from(ild.abs() > PANNED_ILD_DB);
            panned += usize::from(ild.abs() > PANNED_ILD_DB && itd.abs() < PANNED_ITD);
            clearly_panned +=
                usize::from(ild.abs() > CLEARLY_PANNED_ILD_DB && itd.abs() < PANNED_ITD);
        }
        if itd.abs() < 0.6 && ild.abs() < 4.0 {
            near_centre.0[band] += 1.0;
            sums.iter_mut().zip([itd, ild, tdoa / 4.0]).for_each(|(sum, cue)| sum.0[band] += cue);
        }
    }
    let central: f32 = near_centre.0.iter().sum();
    // A slight pan is one level difference in every band, which no head gives.
    sums[1] = sums[1] - near_centre * (sums[1].0.iter().sum::<f32>() / central);
    let offsets = sums.map(|sums| sums.0.iter().map(|sum| sum.abs()).sum::<f32>() / central);
    let is_panned = (4 * panned > low && 2 * panned > off_centre)
        || (clearly_panned > 20 && clearly_panned as f32 > CLEARLY_PANNED_SHARE * low as f32);
    let verdict = if sounding == 0 {
        Verdict::Silence
    } else if 2 * one_sided > sounding || is_panned {
        Verdict::Panned
    } else if central > 0.6 * reliable
        && offsets[1] < IDENTICAL_ILD_DB
        && offsets[0].max(offsets[2]) < IDENTICAL_DELAY
    {
        Verdict::Centre
    } else {
        Verdict::Located
    };
    (verdict, sounding)
}
