//! A test in progress. It lives on disk, so it outlasts the editor, the host and an unsaved project.

mod sheet;
#[cfg(test)]
pub(super) mod tests;

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

pub use self::sheet::Report;
use self::sheet::{PATH_HEADER, Sheet};
use super::name::require_all_letters;
use super::results::LIMIT_MB;
use super::setup::{SETUP_EXTENSION, Sitting, recorded_db};
use super::torn::without_torn_row;
use super::{Answer, Condition, Mode, Plan, QuickTest, Rig, Setup, Trial, parse_results};
use crate::files::{read_text, write_atomically};
use crate::{Error, Result, refuse};

/// The heads' paths lie apart, so that every CSV file in the folder of a study holds results.
const PATH_FOLDER: &str = "head-paths";

#[derive(Clone, Debug)]
pub struct Session {
    pub setup: Setup,
    pub results: PathBuf,
    pub answers: Vec<Answer>,
    /// The plan's, in the order of their numbers.
    trials: Vec<Trial>,
}

fn now() -> String {
    jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}

impl Session {
    pub(super) fn new(setup: Setup, results: PathBuf, answers: Vec<Answer>) -> Self {
        Self { trials: setup.plan.numbered(), setup, results, answers }
    }

    /// Starts a results file under a name that no file in `folder` has.
    pub fn create(folder: &Path, setup: Setup, rig: Rig) -> Result<Self> {
        // Scoring would refuse such a name, and by then the listener has gone.
        let conditions = setup.plan.conditions.iter().map(Condition::name);
        conditions.chain([&*setup.listener]).try_for_each(require_all_letters)?;
        let in_folder = |error: std::io::Error| Error::from(error).in_file(folder);
        fs::create_dir_all(folder).map_err(in_folder)?;
        let safe = |letter: char| if letter.is_alphanumeric() { letter } else { '_' };
        let name: String = setup.listener.chars().take(40).map(safe).collect();
        let stem = format!("{name}-{}", jiff::Timestamp::now().strftime("%Y-%m-%d"));
        for number in 1.. {
            let results = folder.join(format!("{stem}-{number}.csv"));
            if results.with_extension(SETUP_EXTENSION).exists() || path_file(&results).exists() {
                continue;
            }
            match File::create_new(&results) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
                file => append(file, &Sheet::of(&setup).header()).map_err(in_folder)?,
            }
            let mut session = Self::new(setup, results, Vec::new());
            session.begin_sitting(rig)?;
            return Ok(session);
        }
        unreachable!("the numbers do not run out")
    }

    pub fn open(results: &Path) -> Result<Self> {
        let setup = Setup::beside(results)?;
        let answers = read_text(results, LIMIT_MB, |text| parse_results(without_torn_row(text)))?;
        Ok(Self::new(setup, results.to_owned(), answers))
    }

    /// The tests in `folder`, the latest first, and those that cannot be read.
    pub fn all_in(folder: &Path) -> Vec<Result<Self>> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
        files.retain(|file| {
            file.extension().is_some_and(|ending| ending == "csv")
                && file.with_extension(SETUP_EXTENSION).exists()
        });
        files.sort_by_cached_key(|file| {
            Reverse(file.metadata().and_then(|details| details.modified()).ok())
        });
        files.iter().map(|file| Self::open(file)).collect()
    }

    /// Fails with the first thing that would sound different from when the test began.
    pub fn require_same(&self, rig: &Rig) -> Result<()> {
        // Direct lanes could play any head, but only those that they have played must stay.
        let is_used = |name: &str| {
            self.setup.mode != Mode::DirectLanes
                || self.answers.iter().any(|answer| answer.condition == name)
        };
        self.setup.require_same(rig, is_used)
    }

    /// Adds to the record that the test goes on from here with this `rig`.
    pub fn begin_sitting(&mut self, rig: Rig) -> Result<()> {
        let sitting = Sitting { began_at: now(), answers_before: self.answers.len(), rig };
        self.setup.sittings.push(sitting);
        self.setup.version = Setup::VERSION;
        self.save_setup()
    }

    /// The gain that the listener has chosen before their first answer holds from here on.
    pub(super) fn settle_gain(&mut self, gain_db: f32) -> Result<()> {
        if let Some(sitting) = self.setup.sittings.last_mut() {
            sitting.rig.gain_db = recorded_db(gain_db);
        }
        self.save_setup()
    }

    fn save_setup(&self) -> Result<()> {
        let text = toml::to_string(&self.setup).map_err(Error::new)?;
        write_atomically(&self.results.with_extension(SETUP_EXTENSION), text)
    }

    /// Whether it ran this plan, for any participant and wherever the plan's files were.
    pub fn is_of_experiment(&self, plan: &Plan) -> bool {
        self.setup.mode.uses_project_plan() && self.setup.plan.design() == plan.design()
    }

    pub fn trial(&self, number: u32) -> Option<&Trial> {
        self.trials.get((number as usize).checked_sub(1)?)
    }

    /// The numbers of the training sounds.
    pub(super) fn training(&self) -> impl Iterator<Item = u32> {
        (1..).zip(&self.trials).filter(|(_, trial)| trial.is_training).map(|(number, _)| number)
    }

    pub fn is_answered(&self, trial: u32) -> bool {
        self.answers.iter().any(|answer| answer.trial == Some(trial))
    }

    /// The numbers of the plan's trials that have no answer, in order.
    pub(super) fn unanswered(&self) -> impl Iterator<Item = u32> {
        let answered: HashSet<_> = self.answers.iter().filter_map(|answer| answer.trial).collect();
        let is_open =
            move |(number, trial): &(u32, &Trial)| !trial.is_training && !answered.contains(number);
        (1..).zip(&self.trials).filter(is_open).map(|(number, _)| number)
    }

    /// The trial that is due; `None` once the test is over.
    pub fn next_trial(&self) -> Option<u32> {
        match self.setup.mode {
            Mode::Guided | Mode::TrialLane => self.unanswered().next(),
            Mode::DirectLanes => {
                let last = self.answers.iter().filter_map(|answer| answer.trial).max();
                Some(last.unwrap_or(0).saturating_add(1))
            }
            Mode::Quick => QuickTest::next_trial(self),
        }
    }

    /// The row for the plan's trial `number`, which must exist, before it has a response.
    pub fn blank_answer(&self, number: u32) -> Answer {
        let plan = &self.setup.plan;
        let trial = &self.trials[number as usize - 1];
        Answer {
            trial: Some(number),
            condition: plan.conditions[trial.condition].recorded_name(),
            stimulus: plan.stimuli[trial.stimulus].name().to_owned(),
            target: [trial.azimuth, trial.elevation],
            ..Answer::default()
        }
    }

    /// Adds the listener and the time, and returns once the answer is on the disk. The file is
    /// read again first, in case another program or instance has changed it.
    pub fn record(&mut self, mut report: Report) -> Result<()> {
        let in_file = |error: Error| error.in_file(&self.results);
        let whole = read_text(&self.results, LIMIT_MB, |text| Ok(text.to_owned()))?;
        let sheet = Sheet::of(&self.setup);
        let Some(mut text) = sheet.brought_up_to_date(without_torn_row(&whole)) else {
            refuse!(
                "{} was saved again in another layout, so answers cannot be added to it",
                self.results.display()
            );
        };
        let answers = parse_results(&text).map_err(in_file)?;
        if answers.iter().any(|other| other.trial == report.answer.trial) {
            self.answers = answers;
            return Ok(());
        }
        if text != whole {
            write_atomically(&self.results, &text)?;
        }
        let line_end = if text.ends_with('\n') { "" } else { "\n" };
        // Trials pair up only if they have the same stimulus, so all of them name it, or none.
        if answers.iter().any(|earlier| earlier.stimulus.is_empty()) {
            report.answer.stimulus.clear();
        }
        let trial = report.answer.trial.and_then(|number| self.trial(number));
        let row = line_end.to_owned() + &sheet.row(&report, trial);
        text += &row;
        // Reading the row back first means that nothing is written which could not be resumed.
        let answers = parse_results(&text).map_err(in_file)?;
        if self.setup.logs_head {
            let file = path_file(&self.results);
            add_path(&file, &report).map_err(|error| Error::from(error).in_file(&file))?;
        }
        let file = File::options().append(true).open(&self.results);
        append(file, &row).map_err(|error| in_file(error.into()))?;
        self.answers = answers;
        Ok(())
    }
}

fn path_file(results: &Path) -> PathBuf {
    results.with_file_name(PATH_FOLDER).join(results.file_name().unwrap_or_default())
}

/// A path is written before its answer. If that was never saved, the trial is asked again, and what
/// the file holds of it so far gives way, as does a torn last row.
fn add_path(file: &Path, report: &Report) -> std::io::Result<()> {
    fs::create_dir_all(file.parent().unwrap_or(file))?;
    let mut file =
        File::options().read(true).write(true).create(true).truncate(false).open(file)?;
    let earlier = std::io::read_to_string(&file)?;
    let own_start = format!("{},", report.answer.trial.unwrap_or_default());
    let rows = earlier.split_inclusive('\n').rev();
    let stale = rows.take_while(|row| row.starts_with(&own_start) || !row.ends_with('\n'));
    let kept = earlier.len() - stale.map(str::len).sum::<usize>();
    let header = if kept == 0 { PATH_HEADER } else { "" };
    file.set_len(kept as u64)?;
    file.seek(SeekFrom::End(0))?;
    append(Ok(file), &(header.to_owned() + &report.path_rows()))
}

fn append(file: std::io::Result<File>, text: &str) -> std::io::Result<()> {
    let mut file = file?;
    file.write_all(text.as_bytes())?;
    file.sync_all()
}
