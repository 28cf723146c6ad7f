//! Judges a take by what it would make of the listener's head: from the plainest fault to the
//! subtlest. What does little harm is only advice.

use std::mem::discriminant;

use ndarray::{Array2, Axis};

use super::capture::{Capture, LEAST_SNR_DB};
use super::deviation::MishapPatterns;
use super::pose::LEFT_EAR_POSE;
use super::{Cause, Fault, POSE_COUNT, POSES, PoseModel, RulerComparison, Take};
use super::{echo, microphones, transmission};
use crate::dsp::median;
use crate::geometry::Direction;
use crate::hrtf::{HrtfSet, Responses, Spectra};

/// In standard deviations. Microphones that stayed in reach 5, and those that fell out start at 8.
const FALL_EVIDENCE: f32 = 6.5;
/// A loudspeaker that seems this far above or below the ears is worth a word, and from the second
/// angle on it costs what measuring gains.
const NOTABLE_HEIGHT_DEGREES: f32 = 8.0;
const MOST_HEIGHT_DEGREES: f32 = 11.0;
/// Less than this above what a sweep needs is worth a word.
const SPARE_SNR_DB: f32 = 6.0;

/// An ear's poses must predict each other within this. Good ones do so within 5.8 dB.
const MOST_EAR_ERROR_DB: f32 = 6.2;
/// An ear that is worse than the other by this much has its microphone to blame.
const ONE_SIDED_DB: f32 = 1.5;
/// The comparison with the ruler's head is rough, so a take is dropped only if it loses by this.
const MOST_LOSS_DB: f32 = 0.3;

/// A sweep is from a wrong pose if another one explains it better by this log-likelihood. Poses
/// that lie close need more, since ears differ in how they lean, and the nearest are not compared.
const FAR_DEGREES: f32 = 55.0;
const FAR_EVIDENCE: f32 = 12.0;
const NEAR_DEGREES: f32 = 35.0;
const NEAR_EVIDENCE: f32 = 25.0;

/// The take of sixteen `captures` and how it compares, unless the `ruler`'s head is the better one.
pub fn judge(
    captures: &[Capture],
    rate: u32,
    ruler: &HrtfSet,
    model: &PoseModel,
) -> Result<(Take, RulerComparison), Fault> {
    if let Some(fault) = first_problem(captures).or_else(|| wiring(captures)) {
        return Err(fault);
    }
    let take = Take::new(rate, responses(captures, rate).taps);
    let spectra = take.spectra(model.population);
    if let Some(cause) = microphones::without_pinna(&spectra) {
        return Err(cause.at([]));
    }
    let degrees = model.mishaps.loudspeaker_degrees(&spectra);
    let height = Cause::LoudspeakerHeight { is_low: degrees < 0.0 };
    let sweeps = Vec::from_iter(captures.iter().map(|capture| &capture.transmission));
    let drop_outs = transmission::with_drop_outs(&sweeps);
    let reflection = echo::reflection(&spectra);
    let mut comparison = take.compare(ruler, model);

    let fault = fallen_microphone(&spectra, &model.mishaps)
        .or_else(|| (degrees.abs() > MOST_HEIGHT_DEGREES).then(|| height.at([])))
        .or_else(|| wrong_poses(&model.resemblance.costs(&self::spectra(captures, rate))))
        .or_else(|| poor_result(&comparison, reflection));
    if let Some(fault) = fault {
        return Err(blame_drop_outs(fault, drop_outs));
    }
    if !drop_outs.is_empty() {
        comparison.advice.push(Cause::DropOut.at(drop_outs));
    }
    let height = (degrees.abs() > NOTABLE_HEIGHT_DEGREES).then_some(height);
    let causes = [height, reflection, noise(captures)].into_iter().flatten();
    comparison.advice.extend(causes.map(|cause| cause.at([])));
    Ok((take, comparison))
}

fn fallen_microphone(spectra: &Spectra, mishaps: &MishapPatterns) -> Option<Fault> {
    let (fall, evidence) = mishaps.likeliest_fall(spectra);
    let fault = Cause::FellOut { ear: fall.ear }.at(fall.first_pose..POSE_COUNT);
    (evidence > FALL_EVIDENCE).then_some(fault)
}

/// Whether the poses predict each other too poorly, with the likeliest cause.
fn poor_result(comparison: &RulerComparison, reflection: Option<Cause>) -> Option<Fault> {
    let RulerComparison { error_db, ruler_error_db, ear_errors_db, .. } = *comparison;
    let ear = usize::from(ear_errors_db[1] > ear_errors_db[0]);
    let is_poor = ear_errors_db[ear] > MOST_EAR_ERROR_DB;
    let cause = if is_poor && ear_errors_db[ear] > ear_errors_db[1 - ear] + ONE_SIDED_DB {
        Cause::BadlySeated { ear }
    } else if is_poor || error_db > ruler_error_db + MOST_LOSS_DB {
        reflection.unwrap_or(Cause::NoBetterThanRuler { error_db, ruler_error_db })
    } else {
        return None;
    };
    Some(cause.at([]))
}

/// A hole in a sweep makes it sound like another pose, or like no ear at all.
fn blame_drop_outs(fault: Fault, drop_outs: Vec<usize>) -> Fault {
    let is_explained = match fault.cause {
        Cause::WrongPose { .. } => fault.poses.iter().any(|pose| drop_outs.contains(pose)),
        Cause::NoBetterThanRuler { .. } | Cause::Reflection { .. } => !drop_outs.is_empty(),
        _ => false,
    };
    if is_explained { Cause::DropOut.at(drop_outs) } else { fault }
}

/// As advice, if most of the `captures` are only just clear of the noise.
pub fn noise(captures: &[Capture]) -> Option<Cause> {
    let snr_db = median(captures.iter().map(|capture| capture.snr_db));
    (LEAST_SNR_DB..LEAST_SNR_DB + SPARE_SNR_DB).contains(&snr_db).then_some(Cause::Noise { snr_db })
}

fn responses(captures: &[Capture], rate: u32) -> Responses {
    let taps: Vec<_> = captures.iter().map(|capture| capture.taps.view()).collect();
    let taps = ndarray::stack(Axis(0), &taps).expect("one rate gives one length");
    Responses::new(rate as f32, vec![Direction::FRONT; captures.len()], taps)
}

/// The spectra of the captures. Their directions mean nothing.
pub fn spectra(captures: &[Capture], rate: u32) -> Spectra {
    Spectra::measure(&responses(captures, rate))
}

/// The problem of the first capture that has one, with every capture that shares it.
pub fn first_problem(captures: &[Capture]) -> Option<Fault> {
    let cause = captures.iter().find_map(Capture::problem)?;
    let shares_it = |&index: &usize| {
        captures[index].problem().is_some_and(|own| discriminant(&own) == discriminant(&cause))
    };
    Some(cause.at((0..captures.len()).filter(shares_it)))
}

/// Tells the wiring from the ITDs: a head gives about 700 µs for a loudspeaker at its left.
fn wiring(captures: &[Capture]) -> Option<Fault> {
    let at_the_side = POSES.iter().zip(captures).filter(|(pose, _)| pose.azimuth % 180.0 != 0.0);
    let itds = at_the_side.map(|(pose, capture)| capture.itd_seconds / pose.direction().vector().y);
    match median(itds) {
        ..-200e-6 => Some(Cause::ExchangedMicrophones.at([LEFT_EAR_POSE])),
        _ if captures.iter().all(is_one_signal) => Some(Cause::OneMicrophone.at([])),
        _ => None,
    }
}

/// Whether one ear's response is just a multiple of the other's.
pub fn is_one_signal(capture: &Capture) -> bool {
    let [left, right] = [0, 1].map(|ear| capture.taps.row(ear).mapv(f64::from));
    left.dot(&right).powi(2) > 0.99 * left.dot(&left) * right.dot(&right)
}

/// From the `costs` of taking each sweep for each pose.
fn wrong_poses(costs: &Array2<f32>) -> Option<Fault> {
    let likelier_pose = |pose: usize| {
        let is_likelier = |&other: &usize| {
            let needed = match POSES[pose].direction().angle_to(POSES[other].direction()) {
                FAR_DEGREES.. => FAR_EVIDENCE,
                NEAR_DEGREES.. => NEAR_EVIDENCE,
                _ => f32::INFINITY,
            };
            costs[[pose, pose]] - costs[[pose, other]] > needed
        };
        let others = (0..POSE_COUNT).filter(is_likelier);
        others.min_by(|&a, &b| costs[[pose, a]].total_cmp(&costs[[pose, b]]))
    };
    let wrong: Vec<_> = (0..POSE_COUNT).filter(|&pose| likelier_pose(pose).is_some()).collect();
    let resembles = match wrong[..] {
        [] => return None,
        [only] => likelier_pose(only),
        _ => None,
    };
    Some(Cause::WrongPose { resembles }.at(wrong))
}
