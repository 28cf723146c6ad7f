//! Whether each microphone sits in its ear.

use std::ops::Range;

use ndarray::{ArrayView2, Axis, s};

use super::{Cause, POSE_COUNT, POSES};
use crate::hrtf::Spectra;

/// From 4 to 14 kHz, the pinna makes the directions of the median plane sound different, by 4 dB
/// RMS or more. An ear has at least this contrast, and this share of the other ear's.
const PINNA_BINS: Range<usize> = 23..82;
const LEAST_CONTRAST_DB: f32 = 3.0;
const LEAST_CONTRAST_SHARE: f32 = 0.6;

/// The concha's resonance, from 2.9 to 5.6 kHz, and the level that it rises from.
const RESONANCE_BINS: Range<usize> = 17..33;
const BASE_BINS: Range<usize> = 4..10;

/// The microphone that hears too little of a pinna, in the `spectra` of the sixteen poses.
pub fn without_pinna(spectra: &Spectra) -> Option<Cause> {
    let is_median = |pose: &usize| POSES[*pose].azimuth % 180.0 == 0.0;
    let median_plane =
        spectra.db.select(Axis(0), &Vec::from_iter((0..POSE_COUNT).filter(is_median)));
    let contrasts_db = [0, 1].map(|ear| {
        let variances = median_plane.slice(s![.., ear, PINNA_BINS]).var_axis(Axis(0), 0.0);
        (variances.sum() / variances.len() as f32).sqrt()
    });
    let ear = usize::from(contrasts_db[1] < contrasts_db[0]);
    let least_db = LEAST_CONTRAST_DB.max(LEAST_CONTRAST_SHARE * contrasts_db[1 - ear]);
    (contrasts_db[ear] < least_db).then_some(Cause::BadlySeated { ear })
}

/// The microphone that has less of the concha's resonance than the other by over `most_db`, in the
/// levels (ear, bin) of a sweep from the front. The loudspeaker's own response cancels.
pub fn unlike_its_twin(ears: ArrayView2<f32>, most_db: f32) -> Option<Cause> {
    let difference = &ears.row(0) - &ears.row(1);
    let mean = |bins: Range<usize>| difference.slice(s![bins.clone()]).sum() / bins.len() as f32;
    let excess_db = mean(RESONANCE_BINS) - mean(BASE_BINS);
    (excess_db.abs() > most_db).then_some(Cause::BadlySeated { ear: usize::from(excess_db > 0.0) })
}
