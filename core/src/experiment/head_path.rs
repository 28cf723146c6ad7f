//! How the listener's head moved during a trial.

use std::ops::Range;

use crate::geometry::HeadPose;

/// Trackers send many times a second. Across a longer gap nobody knows what the head did.
const LONGEST_GAP_SECONDS: f64 = 0.5;

/// Poses as a tracker sent them, each with its time in seconds, the earliest first.
#[derive(Clone, Debug, Default)]
pub struct HeadPath(pub Vec<(f64, HeadPose)>);

impl HeadPath {
    /// The pose that held as the `span` began, and those that came within it.
    pub(super) fn during(&self, span: &Range<f64>) -> &[(f64, HeadPose)] {
        let count_until = |seconds: f64| self.0.partition_point(|&(time, _)| time <= seconds);
        let first = count_until(span.start).saturating_sub(1);
        &self.0[first..count_until(span.end).max(first)]
    }

    /// How far the head got from where it was as the `span` began, in degrees. `None` if the tracker
    /// was silent for part of it.
    pub(super) fn largest_turn(&self, span: &Range<f64>) -> Option<f32> {
        let poses = self.during(span);
        let &(first_time, first) = poses.first()?;
        let times = Vec::from_iter(poses.iter().map(|&(time, _)| time).chain([span.end]));
        let has_gap = times.windows(2).any(|pair| pair[1] - pair[0] > LONGEST_GAP_SECONDS);
        let turns = poses.iter().map(|&(_, pose)| first.angle_to(pose));
        (first_time <= span.start && !has_gap).then(|| turns.fold(0.0, f32::max))
    }
}
