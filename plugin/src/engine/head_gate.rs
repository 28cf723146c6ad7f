//! Holds a trial back until the tracker is sending, and the listener faces ahead.

use earprint_core::experiment::Task;
use earprint_core::geometry::Direction;

use super::Block;

/// A head that only swings past the front does not face it.
const STEADY_SECONDS: f32 = 0.3;

pub struct HeadGate {
    /// How many poses had come when the trial fell due. A tracker that has died keeps its last.
    poses_before: Option<u32>,
    frames_ahead: usize,
}

impl HeadGate {
    pub fn new(block: &Block) -> Self {
        Self { poses_before: poses_so_far(block), frames_ahead: 0 }
    }

    /// To be asked once for each piece of a block.
    pub fn opens(&mut self, block: &Block, task: &Task) -> bool {
        let Some(head) = block.tracked_head() else { return false };
        let is_ahead = head.nose().angle_to(Direction::FRONT) <= task.head_tolerance_degrees;
        self.frames_ahead = if is_ahead { self.frames_ahead + block.frames } else { 0 };
        let is_steady = self.frames_ahead as f32 >= STEADY_SECONDS * block.prepared.rate;
        poses_so_far(block) != self.poses_before && (is_steady || !task.waits_for_head())
    }
}

fn poses_so_far(block: &Block) -> Option<u32> {
    Some(block.prepared.follower.as_ref()?.tracked.count())
}
