//! One way of playing a sound, which a study compares with the others.

use super::{NamedHead, TrialRoom};
use crate::heads::HeadChoice;

#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    /// Its name is the condition's.
    pub head: NamedHead,
    /// The sound keeps its place in the room while the head turns. Otherwise it turns with the head.
    pub is_tracked: bool,
    pub room: Option<TrialRoom>,
}

impl From<NamedHead> for Condition {
    fn from(head: NamedHead) -> Self {
        Self { head, is_tracked: false, room: None }
    }
}

impl From<HeadChoice> for Condition {
    fn from(choice: HeadChoice) -> Self {
        NamedHead::from(choice).into()
    }
}

impl Condition {
    pub fn name(&self) -> &str {
        &self.head.name
    }

    /// Its name as it is read back from a results file.
    pub fn recorded_name(&self) -> String {
        self.head.recorded_name()
    }

    /// As the key and the results give it.
    pub fn room_name(&self) -> &str {
        self.room.as_ref().map_or("none", TrialRoom::name)
    }

    /// Its room plays through the ears that it was measured with, so its head plays no part.
    pub fn has_ears_of_room(&self) -> bool {
        self.room.as_ref().is_some_and(TrialRoom::has_own_ears)
    }

    /// The paths of the files that it needs.
    pub(super) fn paths_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let room = match &mut self.room {
            Some(TrialRoom::Measured { path, .. }) => Some(path),
            _ => None,
        };
        self.head.path_mut().into_iter().chain(room)
    }

    /// The two conditions that differ from each other only in tracking.
    pub(super) fn still_and_tracked(&self) -> [Self; 2] {
        [(" still", false), (" tracked", true)].map(|(ending, is_tracked)| {
            let stem: String =
                self.name().chars().take(NamedHead::MAX_NAME - ending.len()).collect();
            let head = NamedHead { name: stem + ending, ..self.head.clone() };
            Self { head, is_tracked, room: self.room.clone() }
        })
    }
}
