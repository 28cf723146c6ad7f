//! What a test writes for each answer: a row of its results file, and the path of the head.

use std::ops::Range;

use super::now;
use crate::experiment::row::hundredths;
use crate::experiment::{Answer, Grading, HeadPath, Mode, Scale, Setup, Trial};
use crate::files::{csv_line, spreadsheet_text};
use crate::geometry::Hemisphere;

/// Every test has these. The columns that only some have stand before the last, so that the same
/// cell ends every row, and shows whether it is whole.
pub(super) const COLUMNS: [&str; 12] = [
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
pub(super) const FIRST_COLUMNS: usize = 8;
pub(super) const PATH_HEADER: &str = "trial,time_s,yaw,pitch,roll,sounding\n";

/// An answer, with all else that is kept of its trial.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub answer: Answer,
    /// One for each of the plan's scales.
    pub marks: Vec<f32>,
    /// With direct lanes, how the plugin was set.
    pub settings: String,
    /// When the sound played, on the clock of the `head_path`. Each replay adds one.
    pub soundings: Vec<Range<f64>>,
    pub answered_seconds: f64,
    /// It may reach further back than the trial, and further on.
    pub head_path: HeadPath,
}

impl Report {
    /// The furthest that the head turned while the sound played, to a tenth of a degree.
    fn head_turn(&self) -> Option<f32> {
        let turns = self.soundings.iter().map(|sounding| self.head_path.largest_turn(sounding));
        let largest = turns.collect::<Option<Vec<_>>>()?.into_iter().reduce(f32::max)?;
        Some((10.0 * largest).round() / 10.0)
    }

    /// The rows of the head's path, from the start of the sound to the answer.
    pub(super) fn path_rows(&self) -> String {
        let (Some(first), Some(trial)) = (self.soundings.first(), self.answer.trial) else {
            return String::new();
        };
        let mut rows = String::new();
        for (time, pose) in self.head_path.during(&(first.start..self.answered_seconds)) {
            let [yaw, pitch, roll] = pose.angles().map(hundredths);
            let is_sounding = self.soundings.iter().any(|sounding| sounding.contains(time));
            let seconds = time - first.start;
            rows += &format!("{trial},{seconds:.3},{yaw},{pitch},{roll},{is_sounding}\n");
        }
        rows
    }
}

/// A column that a test has only if it has a use for it.
enum Extra {
    Tracking,
    Room,
    TargetDistance,
    /// With the scale's place among those that are asked.
    Mark(usize, Scale),
    HeadTurn,
    HeadMoved,
    Settings,
}

impl Extra {
    fn heading(&self) -> String {
        let fixed = match self {
            Self::Tracking => "tracking",
            Self::Room => "room",
            Self::TargetDistance => "target_distance_m",
            Self::Mark(_, scale) if scale.grading == Grading::Metres => "response_distance_m",
            Self::Mark(_, scale) => return format!("rating_{}", scale.key()),
            Self::HeadTurn => "head_turn_deg",
            Self::HeadMoved => "head_moved",
            Self::Settings => "settings",
        };
        fixed.to_owned()
    }
}

/// The columns of one test's results.
pub(super) struct Sheet<'a> {
    setup: &'a Setup,
    extras: Vec<Extra>,
}

impl<'a> Sheet<'a> {
    pub fn of(setup: &'a Setup) -> Self {
        let plan = &setup.plan;
        let has_distances = plan.distances_metres.len() > 1 || plan.task.asks_distance;
        let scales = plan.task.scales().into_iter().enumerate();
        let mut extras = Vec::new();
        extras.extend(plan.has_tracking().then_some(Extra::Tracking));
        extras.extend(plan.has_rooms().then_some(Extra::Room));
        extras.extend(has_distances.then_some(Extra::TargetDistance));
        extras.extend(scales.map(|(index, scale)| Extra::Mark(index, scale)));
        if setup.logs_head {
            extras.extend([Extra::HeadTurn, Extra::HeadMoved]);
        }
        extras.extend((setup.mode == Mode::DirectLanes).then_some(Extra::Settings));
        Self { setup, extras }
    }

    pub fn header(&self) -> String {
        line(COLUMNS.map(str::to_owned), self.extras.iter().map(Extra::heading))
    }

    /// The `text` of a results file with this header. A file that an earlier release began gets empty
    /// cells for the columns that it lacks. `None` if its header is another.
    pub fn brought_up_to_date(&self, text: &str) -> Option<String> {
        let (header, mut lines) = (self.header(), text.lines());
        let found = lines.next()?;
        if found == header.trim_end() {
            return Some(text.to_owned());
        }
        // Of the tests that those releases ran, only direct lanes have gained a column before the
        // last. Their last cell is always empty, so the new one can be added after it.
        let has_old_rows = matches!(self.extras[..], [] | [Extra::Settings]);
        let fits = |&count: &usize| has_old_rows && found == COLUMNS[..count].join(",");
        let count = [COLUMNS.len(), FIRST_COLUMNS].into_iter().find(fits)?;
        let empty_cells = ",".repeat(COLUMNS.len() + self.extras.len() - count);
        Some(header + &String::from_iter(lines.map(|row| format!("{row}{empty_cells}\n"))))
    }

    /// The `trial` is `None` with direct lanes.
    pub fn row(&self, report: &Report, trial: Option<&Trial>) -> String {
        let answer = &report.answer;
        let text = |text: &str| spreadsheet_text(text).into_owned();
        let angle = |angle: f32| format!("{:?}", hundredths(angle));
        let response = |angle: String| if answer.is_side_only { String::new() } else { angle };
        let side = if answer.is_side_only { Hemisphere::of(answer.response).name() } else { "" };
        let usual = [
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
        ];
        let cell = |extra| self.cell(extra, report, trial).unwrap_or_default();
        line(usual, self.extras.iter().map(cell))
    }

    fn cell(&self, extra: &Extra, report: &Report, trial: Option<&Trial>) -> Option<String> {
        let plan = &self.setup.plan;
        let condition = trial.map(|trial| &plan.conditions[trial.condition]);
        Some(match extra {
            Extra::Tracking => condition?.is_tracked.to_string(),
            Extra::Room => spreadsheet_text(condition?.room_name()).into_owned(),
            Extra::TargetDistance => trial?.distance_metres.to_string(),
            Extra::Mark(index, _) => report.marks.get(*index)?.to_string(),
            Extra::HeadTurn => report.head_turn()?.to_string(),
            Extra::HeadMoved if condition?.is_tracked => return None,
            Extra::HeadMoved => {
                (report.head_turn()? > plan.task.head_tolerance_degrees).to_string()
            }
            Extra::Settings => report.settings.clone(),
        })
    }
}

fn line(usual: [String; COLUMNS.len()], extras: impl Iterator<Item = String>) -> String {
    let [first @ .., last] = usual;
    csv_line(&Vec::from_iter(first.into_iter().chain(extras).chain([last])))
}
