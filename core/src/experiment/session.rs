//! A test in progress. It lives on disk, so it outlasts the editor, the host and an unsaved project.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Answer, Plan, parse_results};
use crate::files::{read_text, spreadsheet_text, write_atomically};
use crate::swm::Profile;
use crate::{Error, Result, refuse};

const HEADER: &str = "listener,trial,condition,target_azimuth,target_elevation,response_azimuth,response_elevation,answered_at\n";
const SETUP_EXTENSION: &str = "setup.toml";

/// Who decides what plays.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    /// The editor steps through the plan.
    Guided,
    /// The host's `Trial` lane does.
    TrialLane,
    /// The host's `Azimuth`, `Elevation` and `HRTF` lanes do, with no plan and so no end.
    DirectLanes,
}

/// All that must stay the same for a test to go on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub version: u32,
    pub listener: String,
    pub mode: Mode,
    pub plan: Plan,
    pub profile: Profile,
    /// The names of the files in the two slots; empty for an empty slot.
    pub sofa_files: [String; 2],
}

#[derive(Clone, Debug)]
pub struct Session {
    pub setup: Setup,
    pub results: PathBuf,
    pub answers: Vec<Answer>,
}

impl Session {
    pub const VERSION: u32 = 1;

    /// Starts a results file under a name that no file in `folder` has.
    pub fn create(folder: &Path, setup: Setup) -> Result<Self> {
        let in_folder = |error: std::io::Error| Error::from(error).in_file(folder);
        fs::create_dir_all(folder).map_err(in_folder)?;
        let name: String = setup
            .listener
            .chars()
            .take(40)
            .map(|letter| if letter.is_alphanumeric() { letter } else { '_' })
            .collect();
        let stem = format!("{name}-{}", jiff::Timestamp::now().strftime("%Y-%m-%d"));
        for results in (1..)
            .map(|number| folder.join(format!("{stem}-{number}.csv")))
            .filter(|file| !file.with_extension(SETUP_EXTENSION).exists())
        {
            match File::create_new(&results).and_then(|mut file| {
                file.write_all(HEADER.as_bytes()).and_then(|()| file.sync_all())
            }) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
                created => created.map_err(in_folder)?,
            }
            write_atomically(
                &results.with_extension(SETUP_EXTENSION),
                toml::to_string(&setup).map_err(Error::new)?,
            )?;
            return Ok(Self { setup, results, answers: Vec::new() });
        }
        unreachable!("the numbers do not run out")
    }

    pub fn open(results: &Path) -> Result<Self> {
        let setup: Setup = read_text(&results.with_extension(SETUP_EXTENSION), 1, |text| {
            toml::from_str(text).map_err(Error::new)
        })?;
        if setup.version != Self::VERSION {
            refuse!("{} was started by a newer Earprint", results.display());
        }
        Ok(Self {
            setup,
            answers: read_text(results, 100, |text| parse_results(without_torn_row(text)))?,
            results: results.to_owned(),
        })
    }

    /// The tests in `folder` that can go on, the latest first, and those that cannot be read.
    pub fn unfinished(folder: &Path) -> Vec<Result<Self>> {
        let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut files: Vec<_> =
            files.filter(|file| file.extension().is_some_and(|ending| ending == "csv")).collect();
        files.sort_by_cached_key(|file| {
            std::cmp::Reverse(file.metadata().and_then(|details| details.modified()).ok())
        });
        let sessions = files
            .iter()
            .filter(|file| file.with_extension(SETUP_EXTENSION).exists())
            .map(|file| Self::open(file));
        sessions
            .filter(|session| !session.as_ref().is_ok_and(|session| session.next_trial().is_none()))
            .collect()
    }

    pub fn is_answered(&self, trial: u32) -> bool {
        self.answers.iter().any(|answer| answer.trial == Some(trial))
    }

    /// The first trial without an answer.
    pub fn next_trial(&self) -> Option<u32> {
        let last = if self.setup.mode == Mode::DirectLanes {
            u32::MAX
        } else {
            self.setup.plan.trial_count() as u32
        };
        let answered: std::collections::HashSet<_> =
            self.answers.iter().filter_map(|answer| answer.trial).collect();
        (1..=last).find(|trial| !answered.contains(trial))
    }

    /// Returns once the answer is on the disk. The file is read again first, in case another
    /// program or instance has changed it.
    pub fn record(
        &mut self,
        trial: u32,
        condition: &str,
        target: [f32; 2],
        response: [f32; 2],
    ) -> Result<()> {
        let whole = read_text(&self.results, 100, |text| Ok(text.to_owned()))?;
        let text = without_torn_row(&whole);
        if !text.starts_with(HEADER) {
            refuse!(
                "{} was saved again in another layout, so answers cannot be added to it",
                self.results.display()
            );
        }
        self.answers = parse_results(text).map_err(|error| error.in_file(&self.results))?;
        if text != whole {
            write_atomically(&self.results, text)?;
        }
        if self.is_answered(trial) {
            return Ok(());
        }
        let mut row =
            csv::Writer::from_writer(if text.ends_with('\n') { Vec::new() } else { vec![b'\n'] });
        let now = jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string();
        let [target, response] = [target, response]
            .map(|angles| angles.map(|angle| (100.0 * angle).round() / 100.0 + 0.0));
        row.serialize((
            spreadsheet_text(&self.setup.listener),
            trial,
            condition,
            target,
            response,
            &now,
        ))
        .map_err(Error::new)?;
        let row = row.into_inner().map_err(Error::new)?;
        let append = |mut file: File| file.write_all(&row).and_then(|()| file.sync_all());
        File::options()
            .append(true)
            .open(&self.results)
            .and_then(append)
            .map_err(|error| Error::from(error).in_file(&self.results))?;
        self.answers.push(Answer {
            listener: self.setup.listener.clone(),
            trial: Some(trial),
            condition: condition.to_owned(),
            target,
            response,
            answered_at: now,
            ..Answer::default()
        });
        Ok(())
    }
}

/// A power cut or a full disk can leave the start of a row, which was never reported as saved.
fn without_torn_row(text: &str) -> &str {
    match text.rsplit_once('\n') {
        Some((rows, last))
            if !last.is_empty() && !last.trim_end().ends_with('Z') && text.starts_with(HEADER) =>
        {
            &text[..=rows.len()]
        }
        _ => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn setup(listener: &str) -> Setup {
        Setup {
            version: 1,
            listener: listener.into(),
            mode: Mode::Guided,
            plan: Plan::default(),
            profile: Profile::default(),
            sofa_files: Default::default(),
        }
    }

    #[test]
    fn a_test_resumes_from_its_files_and_a_second_one_leaves_them_alone() {
        let folder = tempfile::tempdir().unwrap();
        let mut first = Session::create(folder.path(), setup("=SUM(A1), \"../x\"")).unwrap();
        first.record(1, "KEMAR", [-30.0, 0.0], [-40.5, 10.0]).unwrap();
        let written = fs::read_to_string(&first.results).unwrap();
        assert!(written.lines().nth(1).unwrap().starts_with("\"'=SUM"), "{written}");

        let second = Session::create(folder.path(), first.setup.clone()).unwrap();
        assert_eq!(
            (second.results.parent(), fs::read_to_string(&first.results).unwrap()),
            (Some(folder.path()), written)
        );
        let resumed = Session::unfinished(folder.path())
            .into_iter()
            .flatten()
            .find(|session| session.results == first.results)
            .unwrap();
        assert_eq!(
            (resumed.next_trial(), resumed.setup, resumed.answers),
            (Some(2), first.setup, first.answers)
        );
    }

    #[test]
    fn a_torn_last_row_is_asked_again() {
        let folder = tempfile::tempdir().unwrap();
        let mut session = Session::create(folder.path(), setup("L1")).unwrap();
        session.record(1, "KEMAR", [0.0; 2], [1.0; 2]).unwrap();
        File::options()
            .append(true)
            .open(&session.results)
            .unwrap()
            .write_all(b"L1,2,KEMAR,0,0,30,4")
            .unwrap();
        let mut resumed = Session::open(&session.results).unwrap();
        assert_eq!(resumed.next_trial(), Some(2));
        resumed.record(2, "KEMAR", [0.0; 2], [30.0, 45.0]).unwrap();
        assert_eq!(crate::experiment::load_results(&session.results).unwrap(), resumed.answers);
    }

    #[test]
    fn two_editors_on_one_test_do_not_answer_a_trial_twice() {
        let folder = tempfile::tempdir().unwrap();
        let mut one = Session::create(folder.path(), setup("L1")).unwrap();
        let mut other = one.clone();
        one.record(1, "KEMAR", [0.0; 2], [1.0; 2]).unwrap();
        other.record(1, "KEMAR", [0.0; 2], [2.0; 2]).unwrap();
        assert_eq!(Session::open(&one.results).unwrap().answers, one.answers);
    }
}
