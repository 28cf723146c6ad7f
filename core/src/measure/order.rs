//! Works out which sweeps are missing or doubled, when a recording does not hold sixteen.

use ndarray::Array2;

use super::capture::Capture;
use super::{Cause, Fault, POSE_COUNT, PoseModel, checks};
use crate::dsp::median;

/// What it costs to explain the sweeps by one more missed or doubled pose.
const SLIP_COST: f32 = 60.0;
/// A missed pose costs this much less where the rhythm of the sweeps has a hole for it.
const HOLE_CREDIT: f32 = 40.0;
/// With fewer or more sweeps than this, there is no telling which they are.
const TRACEABLE: std::ops::RangeInclusive<usize> = 10..=22;

/// One capture for each pose: the one that was `redone`, or else the recording's own.
pub fn by_pose(
    captures: &[Capture],
    redone: &[Option<Capture>; POSE_COUNT],
    rate: u32,
    model: &PoseModel,
) -> Result<Vec<Capture>, Fault> {
    let found = captures.len();
    let miscount = match found {
        0 => Cause::NoSweep,
        1..POSE_COUNT => Cause::MissedSweep { found },
        _ => Cause::DoubledSweep { found },
    };
    let poses = if found == POSE_COUNT {
        Vec::from_iter(0..POSE_COUNT)
    } else if let Some(fault) = checks::first_problem(captures)
        && 2 * fault.poses.len() >= found
    {
        // Noise can hide sweeps, and is then the thing to mend.
        return Err(fault.cause.at([]));
    } else if TRACEABLE.contains(&found) {
        align(&model.resemblance.costs(&checks::spectra(captures, rate)), &holes(captures))
    } else {
        return Err(miscount.at([]));
    };

    let count = |pose: usize| poses.iter().filter(|&&own| own == pose).count();
    let unsettled = || (0..POSE_COUNT).filter(|&pose| redone[pose].is_none() && count(pose) != 1);
    if unsettled().next().is_some() {
        return Err(
            miscount.at(unsettled().filter(|&pose| (count(pose) == 0) == (found < POSE_COUNT)))
        );
    }
    let own = |pose: usize| Some(&captures[poses.iter().position(|&own| own == pose)?]);
    Ok((0..POSE_COUNT).filter_map(|pose| redone[pose].as_ref().or(own(pose))).cloned().collect())
}

/// For each sweep, how many more would fit before it if the sweeps keep a steady rhythm.
fn holes(captures: &[Capture]) -> Vec<usize> {
    let gaps: Vec<_> = captures.windows(2).map(|pair| pair[1].seconds - pair[0].seconds).collect();
    let period = median(gaps.iter().copied());
    let beats: Vec<_> = gaps.iter().map(|gap| gap / period).collect();
    let is_steady = beats.iter().all(|beats| (beats - beats.round()).abs() < 0.05);
    let holes = beats.iter().map(|beats| if is_steady { (beats - 0.5) as usize } else { 0 });
    [0].into_iter().chain(holes).collect()
}

/// The pose of each sweep, in the order of the poses, at the least cost (sweep, pose).
fn align(costs: &Array2<f32>, holes: &[usize]) -> Vec<usize> {
    #[derive(Clone)]
    struct Alignment {
        cost: f32,
        poses: Vec<usize>,
    }
    let cheaper = |a: &Alignment, b: &Alignment| a.cost.total_cmp(&b.cost);

    let mut paths = vec![Alignment { cost: 0.0, poses: Vec::new() }];
    for (sweep, &holes) in costs.outer_iter().zip(holes) {
        let extend = |path: &Alignment, pose: usize| {
            let slips = match path.poses.last() {
                Some(&last) if last > pose => return None,
                Some(&last) if last == pose => SLIP_COST,
                last => {
                    let missed = pose - last.map_or(0, |last| last + 1);
                    SLIP_COST * missed as f32 - HOLE_CREDIT * missed.min(holes) as f32
                }
            };
            let poses = path.poses.iter().copied().chain([pose]).collect();
            Some(Alignment { cost: path.cost + slips + sweep[pose], poses })
        };
        let best_to = |pose| paths.iter().filter_map(|path| extend(path, pose)).min_by(cheaper);
        paths = (0..POSE_COUNT).filter_map(best_to).collect();
    }
    for (last, path) in paths.iter_mut().enumerate() {
        path.cost += SLIP_COST * (POSE_COUNT - 1 - last) as f32;
    }
    paths.into_iter().min_by(cheaper).map_or(Vec::new(), |path| path.poses)
}
