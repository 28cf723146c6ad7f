//! What a researcher should look into before trusting a score. Each is a sentence, if it applies.

use super::compare::why_not_compared;
use super::copies::Place;
use super::metric::directions;
use super::name::{counted, some_of};
use super::packed::{PackedAnswer, PackedAnswers};
use super::{Pool, Score};
use crate::geometry::Direction;

/// A direction this far from the median plane has a side that next to nobody mistakes.
const CLEAR_SIDE_DEGREES: f32 = 15.0;
/// With fewer such trials, a listener who guesses would too often seem to have the sides exchanged.
const FEWEST_SIDED_TRIALS: usize = 5;
const EXCHANGED_SHARE: f32 = 0.8;

/// What was left out or assumed in the `pool`, and what is doubtful in it and in its `scores`.
pub fn notes(pool: &Pool, scores: &[Score]) -> Vec<String> {
    let answers = &pool.answers;
    let doubts = [
        repeated_trials(answers),
        exchanged_sides(answers),
        moved_heads(answers),
        unequal_counts(scores),
        why_not_compared(scores),
    ];
    pool.notes.iter().cloned().chain(doubts.into_iter().flatten()).collect()
}

/// The listeners of the `runs`, which come in their order, for a sentence.
fn listeners_of<'a>(
    answers: &PackedAnswers,
    runs: impl Iterator<Item = &'a [u32]>,
) -> Option<String> {
    let mut names: Vec<_> =
        runs.map(|run| &answers.listeners[answers.row(run[0]).listener]).collect();
    names.dedup();
    (!names.is_empty()).then(|| some_of(&names))
}

fn repeated_trials(answers: &PackedAnswers) -> Option<String> {
    let key = |row: &PackedAnswer| (row.listener, Place::of(row));
    let order = answers.sorted_by(key);
    let is_repeated = |run: &&[u32]| run.len() > 1 && answers.row(run[0]).trial.is_some();
    let names = listeners_of(answers, answers.runs(&order, key).filter(is_repeated))?;
    Some(format!(
        "The same trial numbers come more than once, with other answers, for {names}. All those \
         answers count; if two people gave them, rename one."
    ))
}

/// Headphones are put on once for a sitting, so each of a listener's files is judged by itself.
fn exchanged_sides(answers: &PackedAnswers) -> Option<String> {
    let is_on_other_side = |&index: &u32| {
        let row = answers.row(index);
        let [target, response] = directions([row.target, row.response]).map(Direction::lateral);
        (!row.is_side_only && target.abs() >= CLEAR_SIDE_DEGREES).then_some(target * response < 0.0)
    };
    let is_exchanged = |sitting: &&[u32]| {
        let sided: Vec<bool> = sitting.iter().filter_map(is_on_other_side).collect();
        let wrong = sided.iter().filter(|&&is_wrong| is_wrong).count();
        sided.len() >= FEWEST_SIDED_TRIALS && wrong as f32 >= EXCHANGED_SHARE * sided.len() as f32
    };
    let key = |row: &PackedAnswer| (row.listener, row.file);
    let order = answers.sorted_by(key);
    let names = listeners_of(answers, answers.runs(&order, key).filter(is_exchanged))?;
    Some(format!(
        "Left and right are exchanged in the answers of {names}, as with headphones that are worn \
         the wrong way round. They count as they are, unless --exclude leaves them out."
    ))
}

fn moved_heads(answers: &PackedAnswers) -> Option<String> {
    let count = answers.rows.iter().filter(|row| row.has_moved_head).count();
    (count > 0).then(|| {
        let trials = counted(count, "still trial");
        format!("The head moved in {trials}. They count, unless --exclude-moved leaves them out.")
    })
}

fn unequal_counts(scores: &[Score]) -> Option<String> {
    let mut short = Vec::new();
    for score in scores {
        let mut counts: Vec<_> = score.listeners.iter().map(|own| own.trials()).collect();
        let (_, &mut usual, _) = counts.select_nth_unstable(score.listeners.len() / 2);
        for own in score.listeners.iter().filter(|own| 2 * own.trials() < usual) {
            let (name, condition) = (own.listener(), &score.condition);
            short.push(format!("{name} in {condition} ({} against {usual})", own.trials()));
        }
    }
    (!short.is_empty()).then(|| {
        format!(
            "The counts of trials are unequal, and every listener weighs the same in a mean. Under \
             half of the usual count: {}.",
            some_of(&short)
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::experiment::{Answer, Factor, score_by};

    /// Twelve trials, to the left and the right in turn, that are all right.
    fn sitting(listener: &str) -> Vec<Answer> {
        let answer = |trial: u32| {
            let target = [[40.0, -60.0][trial as usize % 2], 0.0];
            let (listener, condition) = (listener.into(), "A".into());
            let trial = Some(trial);
            Answer { listener, trial, condition, target, response: target, ..Answer::default() }
        };
        (1..=12).map(answer).collect()
    }

    fn notes_after(change: impl FnOnce(&mut Vec<Answer>)) -> Vec<String> {
        let mut kim = sitting("Kim");
        change(&mut kim);
        let pool = Pool::of(&[sitting("Ann"), kim].concat());
        notes(&pool, &score_by(&pool, Factor::Condition, 20.0).unwrap())
    }

    #[test]
    fn each_doubt_names_its_listener_and_a_clean_study_has_none() {
        let mirror =
            |answers: &mut [Answer]| answers.iter_mut().for_each(|it| it.response[0] *= -1.0);
        assert_eq!(notes_after(|kim| mirror(&mut kim[..6])), [""; 0]);
        let again = Answer { response: [41.0, 0.0], ..sitting("Kim").swap_remove(1) };
        for (notes, words) in [
            (notes_after(|kim| mirror(kim)), "exchanged in the answers of Kim,"),
            (notes_after(|kim| kim.push(again)), "with other answers, for Kim."),
            (notes_after(|kim| kim.truncate(1)), ": Kim in A (1 against 12)."),
            (notes_after(|kim| kim[3].has_moved_head = true), "moved in 1 still trial."),
        ] {
            assert!(notes.len() == 1 && notes[0].contains(words), "{notes:?}");
        }
    }
}
