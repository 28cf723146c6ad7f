use std::sync::Arc;

use super::metric::directions;
use crate::geometry::Direction;

/// One row of a results file. Angles are azimuth and elevation. Text that the file lacks is empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answer {
    pub listener: String,
    /// `None` if the file does not number its trials.
    pub trial: Option<u32>,
    pub condition: String,
    pub stimulus: String,
    pub target: [f32; 2],
    pub response: [f32; 2],
    /// The listener said only "front" or "back". The response is then the target, or its mirror
    /// image, and bears on no error but a front-back confusion.
    pub is_side_only: bool,
    /// From the start of the first presentation to the answer.
    pub response_seconds: Option<f32>,
    pub replays: Option<u32>,
    /// The part of the test that it belongs to, within which a trial's number is unique.
    pub block: String,
    pub answered_at: String,
    pub target_metres: Option<f32>,
    pub response_metres: Option<f32>,
    /// Each with the name of its column, such as `rating_colouration`.
    pub ratings: Vec<(Arc<str>, f32)>,
    /// The head should have stayed still, and did not.
    pub has_moved_head: bool,
}

impl Answer {
    /// The target's and the response's.
    pub fn directions(&self) -> [Direction; 2] {
        directions([self.target, self.response])
    }
}
