//! From several seatings to a correction for each ear.

use std::ops::Range;
use std::sync::LazyLock;

use ndarray::Array1;
use serde::{Deserialize, Serialize};

use super::levels::{self, Levels, frequencies, point_at};
use super::{FitCheck, Seating, SeatingCause, SeatingFault};
use crate::dsp::equaliser::{Curve, CurvePoint};
use crate::dsp::{db_to_power, interpolate, median, power_to_db};
use crate::files::Correction;
use crate::hrtf::BIN_HZ;

/// More seatings than this gain little, and fewer than the least cannot outvote a bad one.
pub const SEATINGS: usize = 5;
pub const LEAST_SEATINGS: usize = 3;

/// What is finer than the detail changes from one seating to the next.
const DETAIL_OCTAVES: f32 = 1.0 / 12.0;
const TREND_OCTAVES: f32 = 1.0;
/// A notch in the treble moves with each seating, and its inverse would then ring. So it is filled
/// by this much over the trend at most. The limit fades in between these frequencies.
const MOST_FILL_DB: f32 = 6.0;
const FILL_LIMIT_HZ: [f32; 2] = [4000.0, 5700.0];
const MOST_BOOST_DB: f32 = 15.0;
/// Beyond these, a response tells more of a small microphone than of the headphones, so the
/// correction holds its level.
const CORRECTED_HZ: [f32; 2] = [40.0, 16_000.0];
/// The correction's curve has every other point, which is 24 to an octave.
const CURVE_STRIDE: usize = 2;

/// Seatings are compared where good ones agree. One may lie this far from their median, RMS.
const COMPARED_HZ: Range<f32> = 100.0..6000.0;
const MOST_UNLIKE_DB: f32 = 3.0;
/// A seating is swapped if swapping it back would leave the difference between its ears under this
/// share of its distance from the usual one, and nearer by this much. Where the two ears are more
/// alike, a swap does no harm.
const SWAPPED_SHARE: f32 = 0.7;
const SWAPPED_DB: f32 = 0.5;

/// A loaded correction is read at this sample rate, and a fitted one checked.
const USUAL_RATE: f32 = 48_000.0;

static DIFFUSE_FIELD: LazyLock<DiffuseField> = embedded_model!("diffuse");

/// What the mean ear makes of sound from all round, at the mouth of its blocked canal.
#[derive(Serialize, Deserialize)]
pub struct DiffuseField {
    /// At steps of [`BIN_HZ`].
    pub db: Vec<f32>,
}

/// What the corrected headphones are to give the microphones.
#[derive(Clone, Copy, Debug, Default)]
pub enum Target<'a> {
    /// For Earprint's heads, which have the diffuse field taken out. It trusts the microphones to
    /// be flat.
    #[default]
    Diffuse,
    /// The same in its detail. What is broader than an octave comes from a published correction of
    /// these headphones, so the microphones need only be smooth.
    DiffuseWithTrend(&'a Correction),
    /// Only for a room that was measured with the same microphones, which then cancel.
    Flat,
}

impl Target<'_> {
    /// The level at `hz`, before any trend.
    pub fn db_at(self, hz: f32) -> f32 {
        match self {
            Self::Diffuse | Self::DiffuseWithTrend(_) => {
                interpolate(&DIFFUSE_FIELD.db, hz / BIN_HZ)
            }
            Self::Flat => 0.0,
        }
    }

    /// For each ear, of headphones that gave these `measured` levels.
    fn levels(self, measured: &[Levels; 2]) -> [Levels; 2] {
        let plain = Levels::from_iter(frequencies().map(|hz| self.db_at(hz)));
        let Self::DiffuseWithTrend(published) = self else { return [plain.clone(), plain] };
        let published = gains_db(published);
        [0, 1].map(|ear| {
            let own = &plain - &measured[ear];
            &plain + levels::smoothed(&(&published[ear] - own), TREND_OCTAVES)
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct HeadphoneFit {
    /// A curve for each ear. It is nowhere louder than the headphones were without it.
    pub correction: Correction,
    targets: [Levels; 2],
}

impl HeadphoneFit {
    pub fn new(seatings: &[Seating], target: Target) -> Result<Self, SeatingFault> {
        if seatings.len() < LEAST_SEATINGS {
            let cause = SeatingCause::TooFew { found: seatings.len() };
            return Err(SeatingFault { cause, seating: None });
        }
        check_agreement(seatings)?;
        let measured = [0, 1].map(|ear| mean_levels(seatings, ear));
        let targets = target.levels(&measured).map(levels::centred);
        // Microphones differ in level by more than headphones do, so the balance is corrected only
        // where the same microphones are heard through.
        let balance_db = match target {
            Target::Flat => median(seatings.iter().map(|seating| seating.balance_db)),
            Target::Diffuse | Target::DiffuseWithTrend(_) => 0.0,
        };
        let curves = [0, 1].map(|ear| {
            let gains_db = &targets[ear] + inverse(&measured[ear]);
            curve(limited(gains_db) + [-0.5, 0.5][ear] * balance_db)
        });
        Ok(Self { correction: Correction::from_curves(curves), targets })
    }

    /// If there are more than [`SEATINGS`], the last one is kept out of the fit, and checks it.
    pub fn checked(
        seatings: &[Seating],
        target: Target,
    ) -> Result<(Self, Option<FitCheck>), SeatingFault> {
        let (fitted, last) = match seatings.split_last() {
            Some((last, others)) if others.len() >= SEATINGS => (others, Some(last)),
            _ => (seatings, None),
        };
        let fit = Self::new(fitted, target)?;
        let check = last.map(|seating| fit.check(seating));
        Ok((fit, check))
    }

    /// What the correction, as it plays, makes of a seating that was measured without it.
    pub fn check(&self, seating: &Seating) -> FitCheck {
        let gains_db = gains_db(&self.correction);
        let before = [0, 1].map(|ear| &seating.ears[ear] - &self.targets[ear]);
        let after = [0, 1].map(|ear| levels::centred(&before[ear] + &gains_db[ear]));
        FitCheck::new(before, after)
    }
}

fn gains_db(correction: &Correction) -> [Levels; 2] {
    let equaliser = correction.equaliser(USUAL_RATE);
    let gains = Vec::from_iter(frequencies().map(|hz| equaliser.gains_db(hz.into())));
    [0, 1].map(|ear| gains.iter().map(|ears| ears[ear] as f32).collect())
}

/// The mean is one of power, so that a notch that only some seatings have stays shallow.
fn mean_levels(seatings: &[Seating], ear: usize) -> Levels {
    let powers = seatings.iter().map(|seating| seating.ears[ear].mapv(db_to_power));
    let sum = powers.reduce(|sum, power| sum + power).expect("there are seatings");
    levels::smoothed(&(sum / seatings.len() as f32), DETAIL_OCTAVES).mapv(power_to_db)
}

fn inverse(measured: &Levels) -> Levels {
    let depths_db = levels::smoothed(measured, TREND_OCTAVES) - measured;
    let [from_hz, to_hz] = FILL_LIMIT_HZ;
    let unfilled = frequencies().zip(depths_db).map(|(hz, depth_db)| {
        let share = ((hz / from_hz).ln() / (to_hz / from_hz).ln()).clamp(0.0, 1.0);
        share * (depth_db - MOST_FILL_DB).max(0.0)
    });
    -(measured + Levels::from_iter(unfilled))
}

fn limited(gains_db: Levels) -> Levels {
    let [first, last] = CORRECTED_HZ.map(point_at);
    Levels::from_shape_fn(gains_db.len(), |at| gains_db[at.clamp(first, last)].min(MOST_BOOST_DB))
}

/// Rounded, so that its text is short.
fn curve(gains_db: Levels) -> Curve {
    let points = frequencies().zip(gains_db).step_by(CURVE_STRIDE).map(|(hz, db)| CurvePoint {
        hz: (10.0 * f64::from(hz)).round() / 10.0,
        db: (100.0 * f64::from(db)).round() / 100.0,
    });
    Curve(points.collect())
}

/// Fails for the seating that lies furthest from the median, if it is swapped or too far.
fn check_agreement(seatings: &[Seating]) -> Result<(), SeatingFault> {
    let bands = |seating: &Seating, ear: usize| levels::in_bands(&seating.ears[ear], COMPARED_HZ);
    let difference = |seating: &Seating| bands(seating, 0) - bands(seating, 1) + seating.balance_db;
    let usual_ears = [0, 1].map(|ear| medians(seatings.iter().map(|seating| bands(seating, ear))));
    let usual_difference = medians(seatings.iter().map(difference));
    let rms = |db: Array1<f32>| (db.dot(&db) / db.len() as f32).sqrt();

    let faults = seatings.iter().enumerate().filter_map(|(index, seating)| {
        let straight_db = rms(difference(seating) - &usual_difference);
        let swapped_db = rms(difference(seating) + &usual_difference);
        let errors_db = [0, 1].map(|ear| (bands(seating, ear) - &usual_ears[ear]).std(0.0));
        let ear = usize::from(errors_db[1] > errors_db[0]);
        let cause = if swapped_db < (SWAPPED_SHARE * straight_db).min(straight_db - SWAPPED_DB) {
            SeatingCause::Swapped
        } else if errors_db[ear] > MOST_UNLIKE_DB {
            SeatingCause::Unlike { ear, error_db: errors_db[ear] }
        } else {
            return None;
        };
        Some((errors_db[ear], cause.at(index)))
    });
    faults.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(Ok(()), |(_, fault)| Err(fault))
}

/// Of each band.
fn medians(curves: impl Iterator<Item = Array1<f32>>) -> Array1<f32> {
    let curves = Vec::from_iter(curves);
    Array1::from_shape_fn(curves[0].len(), |band| median(curves.iter().map(|curve| curve[band])))
}
