//! Puts several results files together, so that an answer that was copied counts once.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::sync::Arc;

use super::copies::Copies;
use super::gathering::Gathered;
use super::name::{NameId, Names, counted, from_file_name};
use super::packed::PackedAnswers;
use super::results::require_within_limits;
use super::{Answer, Columns, Metric, QuickTest, ResultsFile};
use crate::files::unknown_name;
use crate::{Result, refuse};

#[derive(Clone, Default)]
pub struct Pool {
    pub(super) answers: Arc<PackedAnswers>,
    /// What was left out or assumed, in sentences for the user.
    pub(super) notes: Vec<String>,
    pub excluded_listeners: Vec<String>,
}

impl Pool {
    /// A folder stands for the results of one experiment in it. Refuses a file that is given twice.
    pub fn load(paths: &[PathBuf], columns: &Columns) -> Result<Self> {
        let Gathered { paths, mut notes } = Gathered::new(paths, columns)?;
        let mut files = Vec::<ResultsFile>::new();
        let mut by_responses = HashMap::<_, Vec<usize>>::new();
        let (hasher, mut count) = (RandomState::new(), 0);
        for path in &paths {
            let file = columns.load(path)?;
            let rows = &file.answers.rows;
            count += rows.len();
            require_within_limits(count, &file.answers)?;
            let hash = rows
                .iter()
                .fold(0, |hash: u64, row| hasher.hash_one((hash, row.response.map(f32::to_bits))));
            let alike = by_responses.entry(hash).or_default();
            let mut earlier = alike.iter().map(|&index| &files[index]);
            if let Some(twin) = earlier.find(|it| !rows.is_empty() && it.answers == file.answers) {
                let (twin, path) = (twin.path.display(), path.display());
                refuse!("the same results are given twice, in {twin} and {path}");
            }
            alike.push(files.len());
            files.push(file);
        }
        let mut pool = Self::new(files);
        pool.notes.append(&mut notes);
        require_within_limits(count, &pool.answers)?;
        Ok(pool)
    }

    pub fn new(files: Vec<ResultsFile>) -> Self {
        let mut answers = PackedAnswers::default();
        let (mut paths, mut notes) = (Vec::new(), Vec::new());
        let (mut conditions, mut stimuli) = (Names::default(), Names::default());
        for (file, index) in files.into_iter().zip(0..) {
            notes.extend(file.notes.iter().map(|note| format!("{}: {note}", file.path.display())));
            file.planned_conditions.iter().for_each(|name| _ = conditions.add(name));
            file.planned_stimuli.iter().for_each(|name| _ = stimuli.add(name));
            paths.push(file.path);
            if index == 0 {
                answers = file.answers;
                continue;
            }
            for row in &file.answers.rows {
                answers.push(&file.answers.unpack(row), index);
            }
        }

        let copies = Copies::find(&answers, paths.len());
        let mut repeats = vec![0; paths.len()];
        let mut is_copy = copies.is_copy.into_iter();
        answers.rows.retain(|row| {
            let is_copy = is_copy.next().expect("there is one for each row");
            repeats[row.file as usize] += usize::from(is_copy);
            !is_copy
        });
        for (path, count) in paths.iter().zip(repeats).filter(|(_, count)| *count > 0) {
            let rows = if count == 1 { "row is" } else { "rows are" };
            notes.push(format!("{}: {count} duplicate {rows} counted only once.", path.display()));
        }

        if let Some(nobody) = answers.listeners.find("") {
            let names = names_of_files(&paths);
            for row in answers.rows.iter_mut().filter(|row| row.listener == nobody) {
                let original = copies.originals[row.file as usize];
                row.listener = answers.listeners.add(&names[original as usize]);
            }
            notes.push("A file's rows that name no listener are taken as one listener's.".into());
        }
        answers.order_names(&spellings(&conditions), &spellings(&stimuli));
        Self { answers: Arc::new(answers), notes, excluded_listeners: Vec::new() }
    }

    /// As if the answers were one file.
    pub fn of(answers: &[Answer]) -> Self {
        Self::new(vec![ResultsFile::new("answers".into(), answers)])
    }

    pub fn is_empty(&self) -> bool {
        self.answers.rows.is_empty()
    }

    /// Those of every test, and then those of the distances and ratings that some answer has.
    pub fn metrics(&self) -> Vec<Metric> {
        Metric::for_columns(&self.answers.columns)
    }

    /// Every answer names its stimulus, and there is more than one.
    pub fn has_stimuli(&self) -> bool {
        let stimuli = &self.answers.stimuli;
        stimuli.all().len() > 1 && stimuli.find("").is_none()
    }

    /// The answers, unless they are too many for [`QuickTest::recognise`], which takes them so.
    pub fn quick_test_answers(&self) -> Vec<Answer> {
        let rows = &self.answers.rows;
        if rows.len() > QuickTest::MAX_TRIALS {
            return Vec::new();
        }
        rows.iter().map(|row| self.answers.unpack(row)).collect()
    }

    /// Shows these conditions first, in this order. Each text is a name, or names with commas between.
    pub fn order_conditions(&mut self, texts: &[String]) -> Result<()> {
        let conditions = &self.answers.conditions;
        let named = find_all(conditions, "condition", texts)?;
        let mut order: Vec<_> = named.into_iter().map(|id| conditions[id].to_owned()).collect();
        order.extend(spellings(conditions));
        let stimuli = spellings(&self.answers.stimuli);
        Arc::make_mut(&mut self.answers).order_names(&order, &stimuli);
        Ok(())
    }

    /// Each text is a name, or names with commas between.
    pub fn exclude_listeners(&mut self, texts: &[String]) -> Result<()> {
        let mut ids = find_all(&self.answers.listeners, "listener", texts)?;
        ids.sort_unstable();
        ids.dedup();
        let answers = Arc::make_mut(&mut self.answers);
        answers.rows.retain(|row| ids.binary_search(&row.listener).is_err());
        let names: Vec<_> = ids.iter().map(|&id| answers.listeners[id].to_owned()).collect();
        if !names.is_empty() {
            let listeners = counted(names.len(), "listener");
            self.notes.push(format!("Left out {listeners}: {}.", names.join(", ")));
        }
        self.excluded_listeners.extend(names);
        Ok(())
    }

    /// Leaves out the still trials in which the head moved.
    pub fn exclude_moved(&mut self) {
        let rows = &mut Arc::make_mut(&mut self.answers).rows;
        let before = rows.len();
        rows.retain(|row| !row.has_moved_head);
        let trials = counted(before - rows.len(), "still trial");
        self.notes.push(format!("Left out {trials} in which the head moved."));
    }
}

fn spellings(names: &Names) -> Vec<String> {
    names.all().map(str::to_owned).collect()
}

/// A name may hold a comma, so a text is a list only if it is no name as it stands.
fn find_all(names: &Names, kind: &str, texts: &[String]) -> Result<Vec<NameId>> {
    let mut ids = Vec::new();
    for text in texts {
        let parts =
            if names.find(text).is_some() { vec![&**text] } else { text.split(',').collect() };
        for name in parts {
            let id = names.find(name).filter(|&id| !names[id].is_empty());
            ids.push(id.ok_or_else(|| unknown_name(kind, name.trim(), names.all()))?);
        }
    }
    Ok(ids)
}

/// A listener's name for each file: its own, with its folder if another file has the same.
fn names_of_files(paths: &[PathBuf]) -> Vec<String> {
    let mut namesakes = HashMap::new();
    for path in paths {
        *namesakes.entry(path.file_stem()).or_insert(0) += 1;
    }
    let name = |path: &PathBuf| match path.file_stem() {
        Some(stem) if namesakes[&Some(stem)] == 1 => from_file_name(stem),
        _ => from_file_name(path.with_extension("").as_os_str()),
    };
    paths.iter().map(name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::experiment::parse_results;

    struct Pooled {
        answers: Vec<Answer>,
        notes: Vec<String>,
    }

    fn pooled(files: &[(PathBuf, Vec<Answer>)]) -> Pooled {
        let files = files.iter().map(|(path, answers)| ResultsFile::new(path.clone(), answers));
        let Pool { answers, notes, .. } = Pool::new(files.collect());
        Pooled { answers: answers.rows.iter().map(|row| answers.unpack(row)).collect(), notes }
    }

    /// Each file's rows hold the columns of `header`, and then the answer's azimuth.
    fn pool(header: &str, files: &[&[&str]]) -> Pooled {
        let read = |(rows, number): (&&[&str], u32)| {
            let mut text = format!(
                "condition,target_azimuth,target_elevation,response_elevation,{header}response_azimuth"
            );
            for row in *rows {
                text += &format!("\nA,30,0,0,{row}");
            }
            (PathBuf::from(format!("{number}.csv")), parse_results(&text).unwrap())
        };
        pooled(&Vec::from_iter(files.iter().zip(1..).map(read)))
    }

    #[test]
    fn a_repeated_row_counts_once_and_is_reported() {
        let timed = pool("listener,trial,answered_at,", &[&["Sam,1,10:00,20", "sam,1,10:00,20"]]);
        assert_eq!(timed.answers.len(), 1);
        assert_eq!(timed.notes, ["1.csv: 1 duplicate row is counted only once."]);
        assert_eq!(pool("listener,trial,", &[&["Sam,1,20", "Sam,1,20"]]).answers.len(), 1);
    }

    #[test]
    fn a_partial_backup_adds_nothing_whichever_comes_first() {
        for (header, whole) in [
            ("listener,trial,answered_at,", ["Sam,1,10:00,20", "Sam,2,10:01,30", "Sam,3,10:02,0"]),
            ("listener,trial,", ["Sam,1,20", "Sam,2,30", "Sam,3,0"]),
            ("", ["20", "30", "0"]),
        ] {
            for files in [[&whole[..], &whole[..2]], [&whole[..2], &whole[..]]] {
                let Pooled { answers, notes } = pool(header, &files);
                assert_eq!(answers.len(), 3, "{header}");
                assert!(answers.iter().all(|answer| answer.listener == answers[0].listener));
                assert!(notes[0].contains("2 duplicate rows"), "{notes:?}");
            }
        }
    }

    #[test]
    fn the_same_answer_given_again_is_no_copy() {
        let count = |header, files| pool(header, files).answers.len();
        assert_eq!(count("listener,trial,answered_at,", &[&["S,1,Mon,20"], &["S,1,Tue,20"]]), 2);
        assert_eq!(count("listener,trial,", &[&["S,1,20", "S,2,0"], &["S,1,20", "S,2,90"]]), 4);
        assert_eq!(count("listener,trial,", &[&["S,1,20", "T,1,20"]]), 2);
        assert_eq!(count("listener,block,trial,", &[&["S,1,1,20", "S,2,1,20"]]), 2);
        assert_eq!(count("listener,", &[&["S,20", "S,20"]]), 2);
    }

    #[test]
    fn a_slip_in_a_name_makes_no_new_listener() {
        let answers = pool("listener,", &[&["Sam,0", "Sam.,10", "SAM,20"]]).answers;
        assert!(answers.len() == 3 && answers.iter().all(|answer| answer.listener == "Sam"));
    }

    #[test]
    #[cfg(unix)]
    fn file_names_that_are_not_utf_8_stay_apart() {
        use std::os::unix::ffi::OsStrExt;

        let files = [(b"M\xfcller.csv", 20.0), (b"M\xf6ller.csv", 40.0)].map(|(name, azimuth)| {
            let answer = Answer { response: [azimuth, 0.0], ..Answer::default() };
            (std::ffi::OsStr::from_bytes(name).into(), vec![answer])
        });
        let answers = pooled(&files).answers;
        assert_ne!(answers[0].listener, answers[1].listener);
    }

    #[test]
    fn files_that_name_nobody_are_a_listener_each() {
        let answers = pool("", &[&["20"], &["40"]]).answers;
        assert_eq!([&answers[0].listener, &answers[1].listener], ["1", "2"]);
    }
}
