//! Finds the answers that were copied: rows that stand twice, and backups of a part of a file.

use std::cmp::Ordering;

use super::name::NameId;
use super::packed::{PackedAnswer, PackedAnswers};

/// One listener's rows in one file, in the order of their places.
struct OwnRows<'a> {
    answers: &'a PackedAnswers,
    rows: &'a [u32],
}

/// Where a numbered row stands in its file. A copy of it stands in the same place.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    trial: u32,
    block: NameId,
    condition: NameId,
    stimulus: NameId,
}

impl Place {
    pub fn of(row: &PackedAnswer) -> Option<Self> {
        let PackedAnswer { block, condition, stimulus, .. } = *row;
        Some(Self { trial: row.trial?, block, condition, stimulus })
    }
}

pub(super) struct Copies {
    /// For each row.
    pub is_copy: Vec<bool>,
    /// For each file: the one whose nameless listener its own is, which is itself unless it is a
    /// copy of an earlier one.
    pub originals: Vec<u32>,
}

impl Copies {
    pub fn find(answers: &PackedAnswers, files: usize) -> Self {
        let mut copies = Self {
            is_copy: vec![false; answers.rows.len()],
            originals: (0..files as u32).collect(),
        };
        let order = answers.sorted_by(|row| (row.listener, row.file, Place::of(row)));
        for rows in answers.runs(&order, |row| row.listener) {
            let by_file = answers.runs(rows, |row| row.file).map(|rows| OwnRows { answers, rows });
            copies.mark_backups(&Vec::from_iter(by_file));
            copies.mark_repeats(answers, rows);
        }
        copies
    }

    /// Takes one listener's rows `by_file`.
    fn mark_backups(&mut self, by_file: &[OwnRows]) {
        for (index, later) in by_file.iter().enumerate() {
            for original in by_file[..index].iter().filter(|earlier| later.is_copy_of(earlier)) {
                for [row, _] in later.shared_with(original) {
                    self.is_copy[row as usize] = true;
                }
                if later.answers.listeners[later.first().listener].is_empty() {
                    let file = self.originals[original.first().file as usize];
                    let own = &mut self.originals[later.first().file as usize];
                    *own = file.min(*own);
                }
            }
        }
    }

    /// Of one listener's `rows`. One with neither a number nor a time is never a repeat: a listener
    /// may well give one answer to one target twice.
    fn mark_repeats(&mut self, answers: &PackedAnswers, rows: &[u32]) {
        let mut rows = rows.to_vec();
        rows.retain(|&index| {
            let row = answers.row(index);
            row.trial.is_some() || !answers.answered_at(row).is_empty()
        });
        let compare = |&one: &u32, &other: &u32| compare(answers, [one, other]);
        rows.sort_by(compare);
        for alike in rows.chunk_by(|one, other| compare(one, other).is_eq()) {
            for &repeat in &alike[1..] {
                self.is_copy[repeat as usize] = true;
            }
        }
    }
}

/// Two rows are equal only if one repeats the other. A number without a time identifies a row only
/// within its file.
fn compare(answers: &PackedAnswers, indices: [u32; 2]) -> Ordering {
    let rows = indices.map(|index| answers.row(index));
    let [one, other] = rows.map(|row| {
        let time = answers.answered_at(row);
        let scope = time.is_empty().then_some(row.file);
        let names = [row.block, row.condition, row.stimulus];
        let angles = [row.target, row.response].map(|angles| angles.map(f32::to_bits));
        (scope, row.trial, time, names, angles, row.is_side_only)
    });
    one.cmp(&other).then_with(|| {
        let [one, other] =
            rows.map(|row| answers.amounts(row).map(|(name, value)| (name, value.to_bits())));
        one.cmp(other)
    })
}

impl OwnRows<'_> {
    fn first(&self) -> &PackedAnswer {
        self.answers.row(self.rows[0])
    }

    /// Each of its rows that has a partner in the same place of the `other`, with that partner. Rows
    /// with no number come first, in the order of their file, which then gives their place.
    fn shared_with(&self, other: &Self) -> impl Iterator<Item = [u32; 2]> {
        let place = |&index: &u32| Place::of(self.answers.row(index));
        self.rows.iter().enumerate().filter_map(move |(position, row)| {
            let own = place(row);
            let position = match own {
                Some(_) => other.rows.binary_search_by_key(&own, place).ok()?,
                None => position,
            };
            let partner = other.rows.get(position).filter(|partner| place(partner) == own)?;
            Some([*row, *partner])
        })
    }

    /// Two files of one listener may agree on a trial by chance, but not on every one they share.
    fn is_copy_of(&self, other: &Self) -> bool {
        let agree = |indices: [u32; 2]| {
            let [one, other] = indices.map(|index| self.answers.row(index));
            let times = [one, other].map(|row| self.answers.answered_at(row));
            one.target == other.target
                && one.response == other.response
                && one.condition == other.condition
                && (times.contains(&"") || times[0] == times[1])
        };
        let mut shared = self.shared_with(other).peekable();
        shared.peek().is_some() && shared.all(agree)
    }
}
