//! What the user has done in the editor, so that it can be undone.

use std::collections::VecDeque;
use std::sync::Arc;

use nice_plug::prelude::ParamPtr;

use super::State;

const MOST_STEPS: usize = 200;

/// How to put back all that one gesture changed.
#[derive(Default)]
pub struct Step {
    /// With shares of their ranges.
    pub parameters: Vec<(ParamPtr, f32)>,
    pub state: Option<Arc<State>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Undo,
    Redo,
}

#[derive(Default)]
pub struct History {
    /// The latest last.
    undos: VecDeque<Step>,
    redos: VecDeque<Step>,
    /// The latest step's gesture is still going on.
    is_open: bool,
}

impl History {
    /// Takes the `share` that a parameter has before the user changes it.
    pub fn note_parameter(&mut self, parameter: ParamPtr, share: f32) {
        let noted = &mut self.open_step().parameters;
        if noted.iter().all(|&(known, _)| known != parameter) {
            noted.push((parameter, share));
        }
    }

    /// Takes the state as it was before an edit.
    pub fn note_state(&mut self, state: Arc<State>) {
        self.open_step().state.get_or_insert(state);
    }

    pub fn end_step(&mut self) {
        self.is_open = false;
    }

    pub fn can_go(&self, way: Way) -> bool {
        match way {
            Way::Undo => !self.undos.is_empty(),
            Way::Redo => !self.redos.is_empty(),
        }
    }

    /// Has `restore` carry out the next step, and keeps the one that it returns for the way back.
    pub fn go(&mut self, way: Way, restore: impl FnOnce(Step) -> Step) {
        self.is_open = false;
        let (from, to) = match way {
            Way::Undo => (&mut self.undos, &mut self.redos),
            Way::Redo => (&mut self.redos, &mut self.undos),
        };
        to.extend(from.pop_back().map(restore));
    }

    fn open_step(&mut self) -> &mut Step {
        if !std::mem::replace(&mut self.is_open, true) {
            self.redos.clear();
            if self.undos.len() == MOST_STEPS {
                self.undos.pop_front();
            }
            self.undos.push_back(Step::default());
        }
        self.undos.back_mut().expect("an open step is the latest")
    }
}
