//! What answers are grouped by, and so what is compared.

use super::name::NameId;
use super::packed::{PackedAnswer, PackedAnswers, TARGET_DISTANCE};
use crate::{Result, refuse};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Factor {
    #[default]
    Condition,
    Stimulus,
    /// Each condition with each stimulus.
    Both,
    Distance,
    ConditionAndDistance,
}

/// Some of what a trial presents beside its direction. Levels sort as tables show them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Level {
    condition: Option<NameId>,
    stimulus: Option<NameId>,
    millimetres: Option<u32>,
}

impl Factor {
    /// Whether it goes by the condition, the stimulus and the distance.
    fn parts(self) -> [bool; 3] {
        match self {
            Self::Condition => [true, false, false],
            Self::Stimulus => [false, true, false],
            Self::Both => [true, true, false],
            Self::Distance => [false, false, true],
            Self::ConditionAndDistance => [true, false, true],
        }
    }

    /// The columns that name a level in a table.
    pub(super) fn headings(self) -> Vec<&'static str> {
        let all = ["condition", "stimulus", "target_distance_m"].into_iter().zip(self.parts());
        all.filter_map(|(heading, is_part)| is_part.then_some(heading)).collect()
    }

    pub(super) fn level(self, answers: &PackedAnswers, row: &PackedAnswer) -> Level {
        Level::new(self.parts(), answers, row)
    }

    /// What else two trials must share to be a pair.
    pub(super) fn other_level(self, answers: &PackedAnswers, row: &PackedAnswer) -> Level {
        Level::new(self.parts().map(|is_part| !is_part), answers, row)
    }

    pub(super) fn require_in(self, answers: &PackedAnswers) -> Result<()> {
        let [_, by_stimulus, by_distance] = self.parts();
        for row in &answers.rows {
            if by_stimulus && answers.stimuli[row.stimulus].is_empty() {
                refuse!("not every answer names its stimulus");
            }
            if by_distance && answers.amount(row, TARGET_DISTANCE).is_none() {
                refuse!("not every answer has a target_distance_m");
            }
        }
        Ok(())
    }
}

impl Level {
    fn new(parts: [bool; 3], answers: &PackedAnswers, row: &PackedAnswer) -> Self {
        let [by_condition, by_stimulus, by_distance] = parts;
        let metres = by_distance.then(|| answers.amount(row, TARGET_DISTANCE)).flatten();
        Self {
            condition: by_condition.then_some(row.condition),
            stimulus: by_stimulus.then_some(row.stimulus),
            millimetres: metres.map(|metres| (1000.0 * metres).round() as u32),
        }
    }

    /// One for each of its factor's headings.
    pub fn cells(self, answers: &PackedAnswers) -> Vec<String> {
        let cells = [
            self.condition.map(|id| answers.conditions[id].to_owned()),
            self.stimulus.map(|id| answers.stimuli[id].to_owned()),
            self.millimetres.map(|length| (f64::from(length) / 1000.0).to_string()),
        ];
        cells.into_iter().flatten().collect()
    }

    pub fn name(self, answers: &PackedAnswers) -> String {
        self.cells(answers).join(" / ") + if self.millimetres.is_some() { " m" } else { "" }
    }
}
