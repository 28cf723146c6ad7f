//! Many answers in little memory. A file at its limit can hold ten million, so a name is kept once,
//! and a column that the file lacks costs nothing.

use std::ops::Range;
use std::sync::Arc;

use super::Answer;
use super::name::{NameId, Names};

/// The columns of numbers that an answer may have, beside its ratings.
pub(super) const RESPONSE_TIME: &str = "response_time";
pub(super) const REPLAYS: &str = "replays";
pub(super) const TARGET_DISTANCE: &str = "target_distance";
pub(super) const RESPONSE_DISTANCE: &str = "response_distance";
/// The name of every scale's column starts so.
pub(super) const RATING_PREFIX: &str = "rating_";

/// An [`Answer`], whose names and other numbers are with the [`PackedAnswers`].
#[derive(Clone, Copy, PartialEq)]
pub(super) struct PackedAnswer {
    /// Which of a pool's files it is from.
    pub file: u32,
    pub listener: NameId,
    pub condition: NameId,
    pub stimulus: NameId,
    pub block: NameId,
    pub trial: Option<u32>,
    pub target: [f32; 2],
    pub response: [f32; 2],
    pub is_side_only: bool,
    pub has_moved_head: bool,
    /// Its time and its amounts lie between this bound and the one before. With 0 it has neither.
    bound: u32,
}

/// Where one answer's time and amounts end, and the next one's begin.
#[derive(Clone, Copy, Default, PartialEq)]
struct Bound {
    time: usize,
    amount: usize,
}

#[derive(Clone, Copy, PartialEq)]
struct Amount {
    column: u32,
    value: f32,
}

#[derive(Clone, PartialEq)]
pub(super) struct PackedAnswers {
    pub rows: Vec<PackedAnswer>,
    pub listeners: Names,
    pub conditions: Names,
    pub stimuli: Names,
    pub blocks: Names,
    /// Those that some answer has an amount in, in the order in which they first came.
    pub columns: Vec<Arc<str>>,
    bounds: Vec<Bound>,
    times: String,
    amounts: Vec<Amount>,
}

impl Default for PackedAnswers {
    fn default() -> Self {
        Self {
            rows: Vec::new(),
            listeners: Names::default(),
            conditions: Names::default(),
            stimuli: Names::default(),
            blocks: Names::default(),
            columns: Vec::new(),
            bounds: vec![Bound::default()],
            times: String::new(),
            amounts: Vec::new(),
        }
    }
}

impl PackedAnswers {
    pub fn push(&mut self, answer: &Answer, file: u32) {
        let bound = self.push_time_and_amounts(answer);
        self.rows.push(PackedAnswer {
            file,
            listener: self.listeners.add(&answer.listener),
            condition: self.conditions.add(&answer.condition),
            stimulus: self.stimuli.add(&answer.stimulus),
            block: self.blocks.add(&answer.block),
            trial: answer.trial,
            target: answer.target,
            response: answer.response,
            is_side_only: answer.is_side_only,
            has_moved_head: answer.has_moved_head,
            bound,
        });
    }

    /// Returns the answer's bound.
    fn push_time_and_amounts(&mut self, answer: &Answer) -> u32 {
        let usual = [
            (RESPONSE_TIME, answer.response_seconds),
            (REPLAYS, answer.replays.map(|count| count as f32)),
            (TARGET_DISTANCE, answer.target_metres),
            (RESPONSE_DISTANCE, answer.response_metres),
        ];
        let usual = usual.into_iter().filter_map(|(name, value)| Some((name, value?)));
        let ratings = answer.ratings.iter().map(|(name, value)| (&**name, *value));
        let start = self.amounts.len();
        for (name, value) in usual.chain(ratings) {
            let column =
                self.columns.iter().position(|known| **known == *name).unwrap_or_else(|| {
                    self.columns.push(name.into());
                    self.columns.len() - 1
                });
            self.amounts.push(Amount { column: column as u32, value });
        }
        if self.amounts.len() == start && answer.answered_at.is_empty() {
            return 0;
        }
        // A copy of a row must equal it, whatever the order of its file's columns.
        self.amounts[start..].sort_by_key(|amount| amount.column);
        self.times += &answer.answered_at;
        self.bounds.push(Bound { time: self.times.len(), amount: self.amounts.len() });
        self.bounds.len() as u32 - 1
    }

    pub fn unpack(&self, row: &PackedAnswer) -> Answer {
        let ratings = self.amounts(row).filter(|(name, _)| is_rating(name));
        Answer {
            listener: self.listeners[row.listener].to_owned(),
            trial: row.trial,
            condition: self.conditions[row.condition].to_owned(),
            stimulus: self.stimuli[row.stimulus].to_owned(),
            target: row.target,
            response: row.response,
            is_side_only: row.is_side_only,
            response_seconds: self.amount(row, RESPONSE_TIME),
            replays: self.amount(row, REPLAYS).map(|count| count as u32),
            block: self.blocks[row.block].to_owned(),
            answered_at: self.answered_at(row).to_owned(),
            target_metres: self.amount(row, TARGET_DISTANCE),
            response_metres: self.amount(row, RESPONSE_DISTANCE),
            ratings: ratings.map(|(name, value)| (name.clone(), value)).collect(),
            has_moved_head: row.has_moved_head,
        }
    }

    pub fn row(&self, index: u32) -> &PackedAnswer {
        &self.rows[index as usize]
    }

    /// The indices of all the rows, in the order of a key. Rows that tie keep their order.
    pub fn sorted_by<K: Ord>(&self, key: impl Fn(&PackedAnswer) -> K) -> Vec<u32> {
        let mut indices = Vec::from_iter(0..self.rows.len() as u32);
        indices.sort_by_key(|&index| key(self.row(index)));
        indices
    }

    /// The runs of `indices` whose rows have one key.
    pub fn runs<'a, K: PartialEq>(
        &'a self,
        indices: &'a [u32],
        key: impl Fn(&PackedAnswer) -> K + Clone + 'a,
    ) -> impl Iterator<Item = &'a [u32]> + Clone {
        indices.chunk_by(move |&one, &other| key(self.row(one)) == key(self.row(other)))
    }

    fn bounds(&self, row: &PackedAnswer) -> Range<Bound> {
        let end = row.bound as usize;
        self.bounds[end.saturating_sub(1)]..self.bounds[end]
    }

    pub fn answered_at(&self, row: &PackedAnswer) -> &str {
        let Range { start, end } = self.bounds(row);
        &self.times[start.time..end.time]
    }

    /// Each with the name of its column.
    pub fn amounts(&self, row: &PackedAnswer) -> impl Iterator<Item = (&Arc<str>, f32)> {
        let Range { start, end } = self.bounds(row);
        let amounts = self.amounts[start.amount..end.amount].iter();
        amounts.map(|amount| (&self.columns[amount.column as usize], amount.value))
    }

    pub fn amount(&self, row: &PackedAnswer, column: &str) -> Option<f32> {
        self.amounts(row).find(|&(name, _)| **name == *column).map(|(_, value)| value)
    }

    /// Numbers the names anew, in the order in which tables and figures show them: the conditions
    /// and stimuli that are given here, and then the others as a person would sort them.
    pub fn order_names(&mut self, conditions: &[String], stimuli: &[String]) {
        let listeners = self.listeners.sort(&[]);
        let conditions = self.conditions.sort(conditions);
        let stimuli = self.stimuli.sort(stimuli);
        let blocks = self.blocks.sort(&[]);
        for row in &mut self.rows {
            row.listener = listeners[row.listener as usize];
            row.condition = conditions[row.condition as usize];
            row.stimulus = stimuli[row.stimulus as usize];
            row.block = blocks[row.block as usize];
        }
    }
}

pub(super) fn is_rating(column: &str) -> bool {
    column.starts_with(RATING_PREFIX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn answers_come_out_as_they_went_in() {
        let bare = Answer { listener: "Ann".into(), target: [30.0, 5.0], ..Answer::default() };
        let full = Answer {
            trial: Some(7),
            condition: "KEMAR".into(),
            response_seconds: Some(1.5),
            replays: Some(2),
            answered_at: "10:00".into(),
            target_metres: Some(2.0),
            response_metres: Some(3.0),
            ratings: vec![("rating_colouration".into(), 40.0)],
            has_moved_head: true,
            ..bare.clone()
        };
        let timed = Answer { answered_at: "10:01".into(), ..bare.clone() };
        let answers = [bare.clone(), full, bare, timed];
        let mut packed = PackedAnswers::default();
        answers.iter().for_each(|answer| packed.push(answer, 0));
        assert_eq!(Vec::from_iter(packed.rows.iter().map(|row| packed.unpack(row))), answers);
    }
}
