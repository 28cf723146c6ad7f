//! Reads results files, Earprint's and other labs'.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::name::{counted, from_file_name, require_all_letters, some_of};
use super::packed::{PackedAnswers, is_rating};
use super::row::MISSING;
use super::setup::SETUP_EXTENSION;
use super::torn::without_torn_row;
use super::{Answer, Columns, Plan, Session, Setup};
use crate::files::{Table, parse_number, read_text};
use crate::{Error, ErrorKind, Result, refuse};

pub(super) const LIMIT_MB: u64 = 100;
/// As many as a file at its limit holds, if its rows are as short as can be.
const MAX_ANSWERS: usize = 10_000_000;
/// Of listeners, conditions, stimuli and blocks together.
const MAX_NAMES: usize = 600_000;
const MAX_SCALES: usize = 20;
const MAX_SCALE_LETTERS: usize = 80;

/// The answers of one file, ready to be pooled.
#[derive(Clone, Default)]
pub struct ResultsFile {
    pub path: PathBuf,
    pub(super) answers: PackedAnswers,
    /// What was left out, in sentences for the user.
    pub(super) notes: Vec<String>,
    /// In the order of its test's plan, if that is known.
    pub(super) planned_conditions: Vec<String>,
    pub(super) planned_stimuli: Vec<String>,
}

impl ResultsFile {
    pub(super) fn new(path: PathBuf, answers: &[Answer]) -> Self {
        let mut file = Self { path, ..Self::default() };
        answers.iter().for_each(|answer| file.answers.push(answer, 0));
        file
    }

    pub fn of_session(session: &Session) -> Self {
        let mut file = Self::new(session.results.clone(), &session.answers);
        file.follow(&session.setup.plan);
        file
    }

    pub fn count(&self) -> usize {
        self.answers.rows.len()
    }

    fn follow(&mut self, plan: &Plan) {
        self.planned_conditions = plan.conditions.iter().map(|it| it.recorded_name()).collect();
        self.planned_stimuli = plan.stimuli.iter().map(|it| it.name().to_owned()).collect();
    }
}

/// Within these, scoring one file needs under 1 GB. `count` is that of all the files so far.
pub(super) fn require_within_limits(count: usize, answers: &PackedAnswers) -> Result<()> {
    let PackedAnswers { listeners, conditions, stimuli, blocks, columns, .. } = answers;
    let names: usize =
        [listeners, conditions, stimuli, blocks].map(|it| it.all().len()).iter().sum();
    let scales = columns.iter().filter(|column| is_rating(column)).count();
    require_at_most(count, MAX_ANSWERS, "answers")?;
    require_at_most(names, MAX_NAMES, "names of listeners, conditions, stimuli and blocks")?;
    require_at_most(scales, MAX_SCALES, "scales of rating")
}

fn require_at_most(count: usize, limit: usize, things: &str) -> Result<()> {
    if count > limit {
        refuse!("there are more than the limit of {limit} {things}");
    }
    Ok(())
}

pub fn load_results(path: &Path) -> Result<Vec<Answer>> {
    let answers = Columns::default().load(path)?.answers;
    Ok(answers.rows.iter().map(|row| answers.unpack(row)).collect())
}

pub fn parse_results(text: &str) -> Result<Vec<Answer>> {
    Columns::default().parse(text)
}

/// Whether the file has the columns of results, even if a row of it is bad.
pub fn holds_results(path: &Path) -> bool {
    path.is_file() && Columns::default().find_header(path).is_ok()
}

impl Columns {
    fn find_header(&self, path: &Path) -> Result<()> {
        read_text(path, LIMIT_MB, |text| self.table(text, &[]).map(drop))
    }

    /// Whether the file is a table of something else, such as a key or scores.
    pub(super) fn are_missing_from(&self, path: &Path) -> bool {
        self.find_header(path).is_err_and(|error| error.kind() == ErrorKind::MissingColumn)
    }

    /// A file that is said to have no conditions is one condition, named as the file is.
    pub fn load(&self, path: &Path) -> Result<ResultsFile> {
        let mut file = ResultsFile::new(path.to_owned(), &[]);
        let name = from_file_name(path.file_stem().unwrap_or_default());
        let mut keep = |mut answer: Answer| {
            has_all_letters(&answer)?;
            if answer.condition.is_empty() {
                answer.condition.clone_from(&name);
            }
            file.answers.push(&answer, 0);
            require_within_limits(file.count(), &file.answers)
        };
        file.notes = read_text(path, LIMIT_MB, |text| {
            let whole_rows = without_torn_row(text);
            let mut notes = self.read(whole_rows, &mut keep)?;
            if whole_rows.len() < text.len() {
                notes
                    .push("its last row was cut short, as by a full disk, and is left out.".into());
            }
            Ok(notes)
        })?;
        if path.with_extension(SETUP_EXTENSION).exists() {
            match Setup::beside(path) {
                Ok(setup) => file.follow(&setup.plan),
                Err(_) => file.notes.push(
                    "its set-up record cannot be read, so the plan's order is not known.".into(),
                ),
            }
        }
        Ok(file)
    }

    /// Takes the names as they come, so that a test goes on under those that it began with.
    pub fn parse(&self, text: &str) -> Result<Vec<Answer>> {
        let mut answers = Vec::new();
        self.read(text, &mut |answer| {
            answers.push(answer);
            Ok(())
        })?;
        Ok(answers)
    }

    /// Hands each answer to `keep`, and returns notes on what it left out.
    fn read(&self, text: &str, keep: &mut dyn FnMut(Answer) -> Result<()>) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        let mut scales = Vec::from_iter(self.named_scales().map(Arc::from));
        let mut table = self.table(text, &scales)?;
        if table.headings().any(|heading| self.scale_of(heading).is_some()) {
            scales.extend(self.scales_in(&table, &mut notes)?);
            table = self.table(text, &scales)?;
        }
        let mut angles = AngleSizes::default();
        let mut unanswered = 0;
        table.read_rows(|row| {
            let Some(answer) = self.answer(row, &scales)? else {
                unanswered += 1;
                return Ok(());
            };
            angles.add(&answer);
            keep(answer)
        })?;
        if self.unit.is_none() && angles.look_like_radians() {
            refuse!(
                "the angles look like radians; score it with --angles radians, or --angles degrees"
            );
        }
        if unanswered > 0 {
            notes.push(format!("left out {} with no answer.", counted(unanswered, "trial")));
        }
        Ok(notes)
    }

    /// The scales that the headings name. A column of words, such as `rating_remark`, is none.
    fn scales_in(&self, table: &Table, notes: &mut Vec<String>) -> Result<Vec<Arc<str>>> {
        let (mut scales, mut worded) = (Vec::new(), Vec::new());
        for column in table.other_columns() {
            let Some(name) = self.scale_of(&column.heading) else { continue };
            require_at_most(name.chars().count(), MAX_SCALE_LETTERS, "letters in a scale's name")?;
            let first = column.first_value.trim_start_matches('\'');
            if MISSING.contains(&first) || parse_number(first).is_some() {
                require_at_most(scales.len() + 1, MAX_SCALES, "scales of rating")?;
                scales.push(name.into());
            } else {
                worded.push(name);
            }
        }
        if !worded.is_empty() {
            notes.push(format!(
                "left out {}, which does not start with a number.",
                some_of(&worded)
            ));
        }
        Ok(scales)
    }

    fn table<'a>(&self, text: &'a str, scales: &[Arc<str>]) -> Result<Table<'a>> {
        let mut required = Vec::from_iter(self.get("condition"));
        required.extend(self.target()?.columns());
        required.extend(self.response()?.columns());
        let mut optional = Vec::new();
        for name in Self::OPTIONAL.into_iter().chain(scales.iter().map(|scale| &**scale)) {
            let list = if self.is_named(name) { &mut required } else { &mut optional };
            list.extend(self.get(name));
        }
        Table::new(text, &required, &optional).map_err(|error| match error.kind() {
            kind @ ErrorKind::MissingColumn => {
                let advice = "The command's --column option names other headings";
                Error::of_kind(kind, format!("{error}. {advice}"))
            }
            _ => error,
        })
    }
}

fn has_all_letters(answer: &Answer) -> Result<()> {
    let Answer { listener, condition, stimulus, block, .. } = answer;
    [listener, condition, stimulus, block]
        .into_iter()
        .try_for_each(|name| require_all_letters(name))
}

/// What the answers so far say of the unit of their angles.
#[derive(Default)]
struct AngleSizes {
    count: usize,
    has_large_angle: bool,
    has_odd_target: bool,
}

impl AngleSizes {
    fn add(&mut self, answer: &Answer) {
        let is_large = |[azimuth, elevation]: [f32; 2]| {
            azimuth.abs() > TAU + 0.01 || elevation.abs() > FRAC_PI_2 + 0.01
        };
        self.count += 1;
        self.has_large_angle |= is_large(answer.target) || is_large(answer.response);
        self.has_odd_target |= answer.target.iter().any(|angle| (4.0 * angle).fract() != 0.0);
    }

    /// A test within 6° of the front is rare, and would have round targets.
    fn look_like_radians(&self) -> bool {
        self.count >= 10 && !self.has_large_angle && self.has_odd_target
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::experiment::AngleUnit;

    const HEADER: &str = "listener,trial,condition,target_azimuth,target_elevation,response_azimuth,response_elevation";

    #[test]
    fn results_saved_again_by_a_spreadsheet_are_the_same() {
        let clean = parse_results(&format!("{HEADER}\nL1,1,KEMAR,30.5,0,-12.5,40"));
        let saved = "Pilot;;;;;;\n\nCondition;Response Elevation;RESPONSE_AZIMUTH;Trial;Listener;target_azimuth;target_elevation\n;;;;;;\nkemar;40;-12,5;1;L1;30,5;0\n";
        assert!(clean.is_ok() && parse_results(saved) == clean);
    }

    #[test]
    fn a_stray_quote_does_not_swallow_the_rows_below_it() {
        let rows = |note: &str| {
            parse_results(&format!("{HEADER},note\nL1,1,A,0,0,0,0,{note}\nL1,2,A,0,0,0,0,"))
        };
        assert!(rows("\"loud").unwrap_err().to_string().starts_with("line 2: a quotation mark"));
        assert_eq!(rows("\"loud,\nand short\"").unwrap().len(), 2);
    }

    #[test]
    fn a_bad_row_is_named_by_its_line() {
        let message = parse_results(&format!("{HEADER}\nL1,1,KEMAR,0,0,0,0\n\nL1,2,KEMAR,0,0,,0"))
            .unwrap_err()
            .to_string();
        assert_eq!(message, "line 4: response_azimuth is empty");
    }

    #[test]
    fn results_saved_again_by_r_are_the_same() {
        let rows = |empty: &str| {
            parse_results(&format!("{HEADER},response_side,replays\nL,1,A,0,0,0,0,{empty},{empty}"))
        };
        assert_eq!(rows("NA"), Ok(rows("").unwrap()));
    }

    #[test]
    fn ratings_and_distances_are_read_under_any_spelling_or_heading() {
        let read = |columns: Columns, headings: &str| {
            let row = "L,1,A,0,0,0,0,TRUE,2,1.5 m,-3,NA,fine";
            columns.parse(&format!("{HEADER},{headings},rating_remark\n{row}")).unwrap().remove(0)
        };
        let own = "head_moved,target_distance_m,response_distance_m,rating_size,rating_depth";
        let answer = read(Columns::default(), own);
        assert_eq!((answer.target_metres, answer.response_metres), (Some(2.0), Some(1.5)));
        assert!(answer.has_moved_head && answer.ratings == [("rating_size".into(), -3.0)]);
        let typed = "Head moved,Target distance (m),Response distance,Rating: Size,Rating: Depth";
        assert_eq!(read(Columns::default(), typed), answer);
        let named = columns("response_distance=far rating_size=q1");
        assert_eq!(read(named, "head_moved,target_distance,far,Q1,Q2"), answer);
    }

    #[test]
    fn names_that_look_alike_are_one() {
        let read = |name: &str| {
            parse_results(&format!(
                "{HEADER},stimulus,block\n{name},1,{name},0,0,0,0,{name},{name}"
            ))
        };
        for (plain, pasted) in [
            ("Ann Lee", "Ann\u{a0}Lee"),
            ("Ann Lee", "Ann\u{202f} Lee\u{200b}"),
            ("Ann Lee", "\u{feff}Ann\u{3000}Lee"),
            ("SOFA A", "SOFA\u{a0}A"),
            ("P-01", "P\u{2011}01"),
        ] {
            assert_eq!(read(pasted), Ok(read(plain).unwrap()), "{pasted:?}");
        }
        assert_ne!(read("Ann Lee"), read("AnnLee"));
    }

    #[test]
    fn a_name_that_lost_letters_is_refused_and_a_remark_is_not() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let load = |row: &[u8]| {
            let header = format!("{HEADER},stimulus,block,remark\nZoe?,1,A,0,0,0,0\n");
            std::fs::write(&file, [header.as_bytes(), row].concat()).unwrap();
            load_results(file.path())
        };
        for row in [
            &b"M\xfcller,1,A,0,0,0,0"[..],
            b"L,1,f\xfcr,0,0,0,0",
            b"L,1,A,0,0,0,0,Fl\xf6te",
            b"L,1,A,0,0,0,0,,\xdcbung",
            b"??,1,A,0,0,0,0",
            b"?ukasz,1,A,0,0,0,0",
        ] {
            let message = load(row).unwrap_err().to_string();
            assert!(message.contains("line 3: the name") && message.contains("UTF-8"), "{message}");
        }
        assert_eq!(load(b"L,1,A,0,0,0,0,,,m\xfcde").unwrap().len(), 2);
    }

    fn columns(assignments: &str) -> Columns {
        let mut columns = Columns::default();
        for assignment in assignments.split(' ') {
            columns.name(assignment).unwrap();
        }
        columns
    }

    #[test]
    fn interaural_angles_are_turned_into_azimuth_and_elevation() {
        let columns = columns(
            "condition=block target_lateral=lt target_polar=pt response_lateral=lr response_polar=pr",
        );
        let answer = &columns.parse("block,lt,pt,lr,pr\nown,30,180,0,-30").unwrap()[0];
        assert_eq!((answer.target, answer.response), ([150.0, 0.0], [0.0, -30.0]));
        assert_eq!((&*answer.condition, &*answer.block), ("own", ""));
    }

    #[test]
    fn interaural_radians_leave_a_direction_on_the_limit_that_it_lay_on() {
        let mut columns = columns(
            "condition=block target_lateral=l target_polar=p response_lateral=l2 response_polar=p2",
        );
        columns.unit = Some(AngleUnit::Radians);
        let target = crate::geometry::Direction::new(100.0, 10.0);
        let [lateral, polar] = [target.lateral(), target.polar()].map(f32::to_radians);
        let text = format!("block,l,p,l2,p2\nown,{lateral},{polar},0.5236,0");
        let answer = &columns.parse(&text).unwrap()[0];
        assert!((answer.target[1] - 10.0).abs() < 5e-4, "{:?}", answer.target);
        assert_eq!(answer.response, [30.0, 0.0]);
    }

    #[test]
    fn radians_are_not_taken_for_degrees() {
        let text = format!("{HEADER}\n{}", "L1,,A,1.5708,0.5236,-3.1416,0\n".repeat(10));
        let message = parse_results(&text).unwrap_err().to_string();
        assert!(message.contains("look like radians"), "{message}");
        let mut columns = Columns::default();
        columns.unit = Some(AngleUnit::Radians);
        columns.is_clockwise = true;
        let answer = &columns.parse(&text).unwrap()[0];
        assert_eq!((answer.target, answer.response), ([-90.0, 30.0], [180.0, 0.0]));
    }

    #[test]
    fn a_column_that_was_named_must_be_there() {
        let text = format!("{HEADER}\nL1,1,A,0,0,0,0");
        let message = columns("listener=subject").parse(&text).unwrap_err().to_string();
        assert!(message.starts_with("no column named subject"), "{message}");
    }
}
