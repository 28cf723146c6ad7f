//! A sound that has been heard, and what the listener has done about it so far.

use super::{Action, Playback, Pointer, Presentation, RunStage};
use crate::experiment::session::Report;
use crate::experiment::{Answer, Pointing, Task};
use crate::geometry::HeadPose;

#[derive(Clone)]
pub(super) struct Question {
    pub number: u32,
    /// All but the response.
    row: Answer,
    /// With direct lanes, how the plugin was set.
    pub settings: String,
    /// Each time that it was heard. Direct lanes have no such moments.
    pub presentations: Vec<Presentation>,
    pub is_training: bool,
    pub is_tracked: bool,
    /// `None` if the host presents it, and so the listener cannot replay.
    pub replays: Option<u32>,
    pointer: Pointer,
    /// When the direction was given.
    pointed_seconds: Option<f64>,
    /// On the scales that have been answered.
    marks: Vec<f32>,
    /// On the scale that is being asked.
    mark: Option<f32>,
    pub shows_feedback: bool,
}

impl Question {
    pub fn new(number: u32, row: Answer) -> Self {
        Self {
            number,
            row,
            settings: String::new(),
            presentations: Vec::new(),
            is_training: false,
            is_tracked: false,
            replays: None,
            pointer: Pointer::default(),
            pointed_seconds: None,
            marks: Vec::new(),
            mark: None,
            shows_feedback: false,
        }
    }

    pub fn target(&self) -> [f32; 2] {
        self.row.target
    }

    /// Until the direction is given, the stage is to point. Then come the scales, one at a time.
    pub fn stage(&self, task: &Task) -> RunStage {
        match task.scales().into_iter().nth(self.marks.len()) {
            Some(scale) if self.pointed_seconds.is_some() => {
                RunStage::Marking { scale, mark: self.mark }
            }
            _ => RunStage::Asking,
        }
    }

    /// What has been pointed out, or else where the head points now if that is how to answer.
    pub fn pointer(&self, task: &Task, playback: &Playback) -> Pointer {
        let follows_head = task.pointing == Pointing::Head && self.pointed_seconds.is_none();
        match playback.head.filter(|_| follows_head) {
            Some(head) => Pointer::at(self.straight_ahead().to_head(head.nose())),
            None => self.pointer,
        }
    }

    /// The pose that the target's angles count from. A sound that is not tracked is placed round the
    /// head as it was at the time, which may have been a few degrees off.
    fn straight_ahead(&self) -> HeadPose {
        let heard = self.presentations.last().filter(|_| !self.is_tracked);
        heard.and_then(|heard| heard.head).unwrap_or_default()
    }

    /// Takes a part of the answer. `None` if the action does not apply now, and otherwise whether
    /// the answer is whole.
    pub fn take(&mut self, action: Action, task: &Task, playback: &Playback) -> Option<bool> {
        match self.stage(task) {
            RunStage::Marking { scale, mark } => match action {
                Action::MarkAt(share) => self.mark = Some(scale.grading.value_at(share)),
                Action::NudgeMark(presses) => self.mark = Some(scale.grading.nudged(mark, presses)),
                Action::Next => self.marks.push(self.mark.take()?),
                Action::Back => self.step_back(),
                _ => return None,
            },
            _ => self.point(action, task, playback)?,
        }
        Some(self.pointed_seconds.is_some() && self.marks.len() == task.scales().len())
    }

    fn point(&mut self, action: Action, task: &Task, playback: &Playback) -> Option<()> {
        let pointer = &mut self.pointer;
        match (action, task.pointing) {
            // The head never quite rests, so the answer is where it points now.
            (Action::Answer(_), Pointing::Head) if playback.head.is_some() => {
                self.pointer = self.pointer(task, playback);
                self.pointed_seconds = Some(playback.now_seconds);
            }
            (_, Pointing::Head) => return None,
            (Action::PointAzimuth(degrees), _) => pointer.set_azimuth(degrees),
            (Action::PointElevation(degrees, side), _) => pointer.set_elevation(degrees, side),
            (Action::NudgeAzimuth(step), _) => pointer.nudge_azimuth(step),
            (Action::NudgeElevation(step), _) => {
                pointer.set_elevation(pointer.elevation.unwrap_or(0.0) + step, None);
            }
            (Action::Answer(shown), _) if pointer.whole() == Ok(shown) => {
                self.pointed_seconds = Some(playback.now_seconds);
            }
            _ => return None,
        }
        Some(())
    }

    /// Opens the last part of the answer again, as it was given.
    pub fn step_back(&mut self) {
        self.mark = self.marks.pop();
        if self.mark.is_none() {
            self.pointed_seconds = None;
        }
    }

    /// The response is the `side` of the quick test, or else what was pointed out.
    pub fn report(&self, side: Option<[f32; 2]>, now_seconds: f64) -> Option<Report> {
        let pointed_seconds = self.pointed_seconds.unwrap_or(now_seconds);
        let since = |heard: &Presentation| (pointed_seconds - heard.onset_seconds).max(0.0) as f32;
        let sounding = |heard: &Presentation| {
            heard.onset_seconds..now_seconds.min(heard.onset_seconds + heard.seconds)
        };
        Some(Report {
            answer: Answer {
                response: side.or(self.pointer.whole().ok())?,
                is_side_only: side.is_some(),
                response_seconds: self.presentations.first().map(since),
                replays: self.replays,
                ..self.row.clone()
            },
            marks: self.marks.clone(),
            settings: self.settings.clone(),
            soundings: self.presentations.iter().map(sounding).collect(),
            answered_seconds: now_seconds,
            head_path: Default::default(),
        })
    }
}
