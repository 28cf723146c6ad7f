//! A test in progress. It lives on disk, so it outlasts the editor, the host and an unsaved project.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::name::require_all_letters;
use super::results::{LIMIT_MB, hundredths};
use super::setup::{SETUP_EXTENSION, Sitting};
use super::torn::without_torn_row;
use super::{Answer, Mode, Plan, QuickTest, Rig, Setup, Trial, parse_results};
use crate::files::{csv_line, read_text, spreadsheet_text, write_atomically};
use crate::geometry::Hemisphere;
use crate::{Error, Result, refuse};

const COLUMNS: [&str; 12] = [
    "listener",
    "trial",
    "condition",
    "target_azimuth",
    "target_elevation",
    "response_azimuth",
    "response_elevation",
    "answered_at",
    "stimulus",
    "response_side",
    "replays",
    "response_time_s",
];
/// A file that version 0.1.0 began has only these first columns.
const FIRST_COLUMNS: usize = 8;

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
        let conditions = setup.plan.conditions.iter().map(|condition| &condition.name);
        conditions.chain([&setup.listener]).try_for_each(|name| require_all_letters(name))?;
        let in_folder = |error: std::io::Error| Error::from(error).in_file(folder);
        fs::create_dir_all(folder).map_err(in_folder)?;
        let safe = |letter: char| if letter.is_alphanumeric() { letter } else { '_' };
        let name: String = setup.listener.chars().take(40).map(safe).collect();
        let stem = format!("{name}-{}", jiff::Timestamp::now().strftime("%Y-%m-%d"));
        for number in 1.. {
            let results = folder.join(format!("{stem}-{number}.csv"));
            if results.with_extension(SETUP_EXTENSION).exists() {
                continue;
            }
            match File::create_new(&results) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
                file => append(file, &csv_line(&COLUMNS)).map_err(in_folder)?,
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
        self.setup.profile = self.setup.played_profile();
        self.setup.version = Setup::VERSION;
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
    pub fn record(&mut self, answer: &Answer) -> Result<()> {
        let in_file = |error: Error| error.in_file(&self.results);
        let whole = read_text(&self.results, LIMIT_MB, |text| Ok(text.to_owned()))?;
        let Some(mut text) = with_all_columns(without_torn_row(&whole)) else {
            refuse!(
                "{} was saved again in another layout, so answers cannot be added to it",
                self.results.display()
            );
        };
        let answers = parse_results(&text).map_err(in_file)?;
        if answers.iter().any(|other| other.trial == answer.trial) {
            self.answers = answers;
            return Ok(());
        }
        if text != whole {
            write_atomically(&self.results, &text)?;
        }
        let line_end = if text.ends_with('\n') { "" } else { "\n" };
        let mut answer = answer.clone();
        // Trials pair up only if they have the same stimulus, so all of them name it, or none.
        if answers.iter().any(|earlier| earlier.stimulus.is_empty()) {
            answer.stimulus.clear();
        }
        let row = line_end.to_owned() + &csv_line(&self.cells(&answer));
        text += &row;
        // Reading the row back first means that nothing is written which could not be resumed.
        let answers = parse_results(&text).map_err(in_file)?;
        let file = File::options().append(true).open(&self.results);
        append(file, &row).map_err(|error| in_file(error.into()))?;
        self.answers = answers;
        Ok(())
    }

    fn cells(&self, answer: &Answer) -> [String; COLUMNS.len()] {
        let text = |text: &str| spreadsheet_text(text).into_owned();
        let angle = |angle: f32| format!("{:?}", hundredths(angle));
        let response = |angle: String| if answer.is_side_only { String::new() } else { angle };
        let side = if answer.is_side_only { Hemisphere::of(answer.response).name() } else { "" };
        [
            text(&self.setup.listener),
            answer.trial.map(|number| number.to_string()).unwrap_or_default(),
            text(&answer.condition),
            angle(answer.target[0]),
            angle(answer.target[1]),
            response(angle(answer.response[0])),
            response(angle(answer.response[1])),
            now(),
            text(&answer.stimulus),
            side.to_owned(),
            answer.replays.map(|count| count.to_string()).unwrap_or_default(),
            answer.response_seconds.map(|seconds| format!("{seconds:.2}")).unwrap_or_default(),
        ]
    }
}

fn append(file: std::io::Result<File>, text: &str) -> std::io::Result<()> {
    let mut file = file?;
    file.write_all(text.as_bytes())?;
    file.sync_all()
}

/// How many columns a file has whose header is as Earprint wrote it.
fn own_columns(text: &str) -> Option<usize> {
    let fits = |&count: &usize| text.lines().next() == Some(&COLUMNS[..count].join(","));
    [COLUMNS.len(), FIRST_COLUMNS].into_iter().find(fits)
}

/// The file with empty cells for any columns that it lacks. `None` if its header is not Earprint's.
fn with_all_columns(text: &str) -> Option<String> {
    let empty_cells = ",".repeat(COLUMNS.len() - own_columns(text)?);
    if empty_cells.is_empty() {
        return Some(text.to_owned());
    }
    let rows = text.lines().skip(1).map(|row| format!("{row}{empty_cells}\n"));
    Some(csv_line(&COLUMNS) + &String::from_iter(rows))
}

#[cfg(test)]
pub(super) mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::experiment::{Loaded, Material, Repertoire, load_results};
    use crate::files::Correction;
    use crate::geometry::fibonacci_sphere;
    use crate::hrtf::{ImportedHrtf, sofa, sphere};
    use crate::swm::Profile;

    /// For tests that play nothing.
    pub fn start(folder: &Path, listener: &str, mode: Mode, plan: &Plan) -> Session {
        let rig = Rig {
            release: String::new(),
            rate: 48_000,
            gain_db: 0.0,
            correction: None,
            heads: Vec::new(),
            stimuli: Vec::new(),
        };
        Session::create(folder, Setup::new(listener, mode, plan, &Profile::default()), rig).unwrap()
    }

    fn answer(session: &mut Session, number: u32, azimuth: f32) {
        let blank = session.blank_answer(number);
        let answer = Answer { response: [azimuth, 0.0], response_seconds: Some(12.5), ..blank };
        session.record(&answer).unwrap();
    }

    #[test]
    fn a_test_resumes_from_its_files_and_a_second_one_leaves_them_alone() {
        let folder = tempfile::tempdir().unwrap();
        let begin = || start(folder.path(), "=SUM(A1), \"../x\"", Mode::Guided, &Plan::default());
        let mut first = begin();
        answer(&mut first, 1, -40.5);
        let written = fs::read_to_string(&first.results).unwrap();
        assert!(written.lines().nth(1).unwrap().starts_with("\"'=SUM"), "{written}");

        assert_eq!(begin().results.parent(), Some(folder.path()));
        assert_eq!(fs::read_to_string(&first.results).unwrap(), written);
        let mut found = Session::all_in(folder.path()).into_iter().flatten();
        let resumed = found.find(|session| session.results == first.results).unwrap();
        assert_eq!(resumed.next_trial(), Some(2));
        assert_eq!((resumed.setup, resumed.answers), (first.setup, first.answers));
    }

    #[test]
    fn a_row_that_was_torn_anywhere_is_asked_again() {
        let folder = tempfile::tempdir().unwrap();
        let mut session = start(folder.path(), "L1", Mode::Guided, &Plan::default());
        answer(&mut session, 1, 1.0);
        let first_row_end = fs::read(&session.results).unwrap().len();
        answer(&mut session, 2, 30.0);
        let whole = fs::read_to_string(&session.results).unwrap();
        for end in first_row_end..whole.len() {
            fs::write(&session.results, &whole[..end]).unwrap();
            let mut resumed = Session::open(&session.results).unwrap();
            let is_kept = ["", "\n"].contains(&&whole[end..]);
            assert_eq!(
                resumed.next_trial(),
                Some(if is_kept { 3 } else { 2 }),
                "{}",
                &whole[..end]
            );
            if end % 16 == 0 {
                answer(&mut resumed, 3, 60.0);
                assert_eq!(load_results(&session.results).unwrap(), resumed.answers);
            }
        }
    }

    #[test]
    fn a_file_of_the_first_release_keeps_its_answers_and_gains_the_new_columns() {
        let folder = tempfile::tempdir().unwrap();
        let mut session = start(folder.path(), "L1", Mode::Guided, &Plan::default());
        let header = COLUMNS[..FIRST_COLUMNS].join(",");
        let whole_row = "L1,1,KEMAR,0,0,30,4,2026-12-31T12:53:10Z";
        fs::write(&session.results, format!("{header}\n{whole_row}\nL1,2,KEMAR,0,0,30,4")).unwrap();
        answer(&mut session, 2, 60.0);

        let text = fs::read_to_string(&session.results).unwrap();
        let [header, old, new] = Vec::from_iter(text.lines())[..] else { panic!("{text}") };
        assert_eq!([header, old], [COLUMNS.join(","), format!("{whole_row},,,,")]);
        assert!(new.starts_with("L1,2,") && new.ends_with("Z,,,,12.50"), "{new}");
        assert_eq!(Session::open(&session.results).unwrap().next_trial(), Some(3));
    }

    #[test]
    fn two_editors_on_one_test_do_not_answer_a_trial_twice() {
        let folder = tempfile::tempdir().unwrap();
        let mut one = start(folder.path(), "L1", Mode::Guided, &Plan::default());
        let mut other = one.clone();
        answer(&mut one, 1, 1.0);
        answer(&mut other, 1, 2.0);
        assert_eq!(Session::open(&one.results).unwrap().answers, one.answers);
    }

    #[test]
    fn a_test_goes_on_only_if_what_it_plays_sounds_the_same() {
        let folder = tempfile::tempdir().unwrap();
        let own_sofa = |directions| {
            let file = folder.path().join("own.sofa");
            let ears = sphere::ears(fibonacci_sphere(directions).collect(), 16_000.0);
            fs::write(&file, sofa::encode(&ears, "", "").unwrap()).unwrap();
            Some(Arc::new(ImportedHrtf::load(&file).unwrap()))
        };
        let (own, namesake) = (own_sofa(200), own_sofa(210));
        let plan = Plan::parse("conditions = SOFA A").unwrap();
        let profile = Profile::default();
        let rig = |slots, rate, gain_db, correction: &str| {
            let repertoire =
                Repertoire::new(&plan, Loaded { profile: &profile, slots: &slots }, rate);
            let correction = Correction::parse(correction).ok();
            Rig::new(
                &repertoire,
                gain_db,
                correction.map(|it| Material::of_correction("hd.txt", &it)),
            )
        };
        let bass = "Filter 1: ON PK Fc 100 Hz Gain -3 dB Q 1";
        let usual = [own.clone(), None];
        let first = rig(usual.clone(), 16_000.0, -3.0, bass).unwrap();
        let setup = Setup::new("L1", Mode::Guided, &plan, &profile);
        let results = Session::create(folder.path(), setup, first.clone()).unwrap().results;
        let session = Session::open(&results).unwrap();

        let with_unused_slot = rig([own, namesake.clone()], 16_000.0, -3.0, bass).unwrap();
        assert_eq!(session.require_same(&with_unused_slot), Ok(()));
        let mut upgraded = Rig { release: "9.0.0".into(), ..first };
        assert_eq!(session.require_same(&upgraded), Ok(()));
        upgraded.heads[0].levels_db[0] += 1.0;
        for (changed, cause) in [
            (Ok(upgraded), "what it was in Earprint"),
            (rig([namesake, None], 16_000.0, -3.0, bass), "SOFA A is not what it was (own.sofa"),
            (rig([None, None], 16_000.0, -3.0, bass), "SOFA A is empty"),
            (rig(usual.clone(), 8000.0, -3.0, bass), "was 16000 Hz"),
            (rig(usual.clone(), 16_000.0, 0.0, bass), "Gain was -3.0 dB"),
            (rig(usual.clone(), 16_000.0, -3.0, ""), "is now off"),
            (rig(usual, 16_000.0, -3.0, &bass.replace("-3", "-4")), "another file of that name"),
        ] {
            let error = changed.and_then(|rig| session.require_same(&rig)).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
        }
    }
}
