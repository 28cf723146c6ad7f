//! Moving sources: the steady circling that gathers the most chance over a window.

use super::peaks::{mean, with_neighbours};
use super::{CLASSES, Chances, STEP_DEGREES, lateral_of};
use crate::localize::bands::vectorised;
use crate::localize::{FRAMES_PER_SECOND, HeardSource};

/// Paths are tried at every multiple of this many degrees a second, up to the next. A window
/// shorter than a second tells speeds apart less well, and tries fewer.
const SPEED_STEP: f32 = 10.0;
const FASTEST: f32 = 180.0;
/// A path that goes on from the last window's is chosen over one that is this much stronger.
const GOING_ON_FACTOR: f32 = 1.2;
/// A path is followed in steps of this many frames.
const STRIDE: usize = 2;
/// From one ear to the other there is a point at each class, and one between each two.
const POINTS: usize = 2 * CLASSES - 1;
const POINTS_IN_A_CIRCLE: usize = 2 * (POINTS - 1);

/// The seconds from the middle of a window of `count` frames to the frame with this `index`.
pub fn from_middle(index: f32, count: usize) -> f32 {
    (index - (count - 1) as f32 / 2.0) / FRAMES_PER_SECOND
}

/// A few frames' scores, laid out round the head once and a half. So the scores that the paths of
/// one speed meet at this moment lie side by side, and are added all at once.
struct Step {
    seconds: f32,
    scores: [f32; POINTS_IN_A_CIRCLE + POINTS],
}

impl Step {
    fn new(frames: &[Chances], first: usize) -> Self {
        let own = &frames[first..frames.len().min(first + STRIDE)];
        let share = own.len() as f32 / frames.len() as f32;
        let by_class = with_neighbours(&mean(own));
        let mut scores = [0.0; POINTS_IN_A_CIRCLE + POINTS];
        for point in 0..POINTS {
            let score = share * (by_class[point / 2] + by_class[point.div_ceil(2)]) / 2.0;
            let [in_front, behind] = [point, POINTS_IN_A_CIRCLE - point];
            for place in [in_front, behind, POINTS_IN_A_CIRCLE + in_front] {
                scores[place] = score;
            }
        }
        let middle = first as f32 + (own.len() - 1) as f32 / 2.0;
        Self { seconds: from_middle(middle, frames.len()), scores }
    }
}

/// For each point, what the path gathers that passes it at this `speed` in the window's middle.
fn strengths(steps: &[Step], speed: f32) -> [f32; POINTS] {
    vectorised(
        #[inline(always)]
        || {
            let mut strengths = [0.0; POINTS];
            for step in steps {
                let points = (speed * step.seconds / (STEP_DEGREES / 2.0)).round() as i32;
                let start = points.rem_euclid(POINTS_IN_A_CIRCLE as i32) as usize;
                for (strength, score) in strengths.iter_mut().zip(&step.scores[start..][..POINTS]) {
                    *strength += score;
                }
            }
            strengths
        },
    )
}

pub fn best_path(
    frames: &[Chances],
    goes_on: impl Fn(&HeardSource) -> bool,
) -> Option<HeardSource> {
    let firsts = (0..frames.len()).step_by(STRIDE);
    let steps: Vec<_> = firsts.map(|first| Step::new(frames, first)).collect();
    let speed_step = SPEED_STEP / (frames.len() as f32 / FRAMES_PER_SECOND).min(1.0);
    let count = (FASTEST / speed_step).round() as i32;
    let speeds = (-count..=count).filter(|&step| step != 0).map(|step| step as f32 * speed_step);

    let by_speed: Vec<_> = speeds.map(|speed| (speed, strengths(&steps, speed))).collect();

    let strongest = by_speed.iter().flat_map(|(_, strengths)| *strengths).fold(0.0, f32::max);
    let mut contenders = Vec::new();
    for &(speed, ref strengths) in &by_speed {
        for point in (0..POINTS).filter(|&point| GOING_ON_FACTOR * strengths[point] > strongest) {
            let lateral = lateral_of(summit_near(point, strengths) / 2.0);
            let path = HeardSource { speed, ..HeardSource::on_cone(lateral, strengths[point]) };
            let factor = if goes_on(&path) { GOING_ON_FACTOR } else { 1.0 };
            contenders.push((factor * path.strength, path));
        }
    }
    contenders.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, path)| path)
}

/// The top of the parabola through a `point` and its neighbours, at most half a step from it.
fn summit_near(point: usize, strengths: &[f32; POINTS]) -> f32 {
    let Some(&[before, here, after]) = strengths.get(point.wrapping_sub(1)..point + 2) else {
        return point as f32;
    };
    let curvature = (2.0 * here - before - after).max(f32::MIN_POSITIVE);
    point as f32 + (0.5 * (after - before) / curvature).clamp(-0.5, 0.5)
}
