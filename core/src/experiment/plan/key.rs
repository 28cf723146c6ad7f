//! What a researcher needs to run a plan from a host's automation.

use std::fmt;

use super::{Plan, Stimulus};
use crate::experiment::name::as_seen;
use crate::files::{csv_line, spreadsheet_text};

const LANE_HEADER: &str = "time,trial,normalised\n";

/// What each value of the `Trial` parameter presents. The columns after `level_db` are there only
/// if the plan has a use for them.
pub fn key_csv(plan: &Plan) -> String {
    let names_stimuli = !matches!(plan.stimuli[..], [Stimulus::Bursts | Stimulus::Track]);
    let mut header =
        vec!["trial", "condition", "target_azimuth", "target_elevation", "distance", "level_db"];
    header.extend(names_stimuli.then_some("stimulus"));
    header.extend(plan.trains_in_lane.then_some("training"));
    header.extend(plan.has_tracking().then_some("tracking"));
    header.extend(plan.has_rooms().then_some("room"));
    let mut text = csv_line(&header);
    for (trial, number) in plan.numbered().into_iter().zip(1..=plan.lane_count()) {
        let cell = |name: &str| spreadsheet_text(&as_seen(name)).into_owned();
        let condition = &plan.conditions[trial.condition];
        let mut row = vec![number.to_string(), cell(condition.name())];
        let numbers = [trial.azimuth, trial.elevation, trial.distance_metres, trial.level_db];
        row.extend(numbers.map(|number| number.to_string()));
        if names_stimuli {
            row.push(cell(plan.stimuli[trial.stimulus].name()));
        }
        if plan.trains_in_lane {
            row.push(trial.is_training.to_string());
        }
        row.extend(plan.has_tracking().then(|| condition.is_tracked.to_string()));
        row.extend(plan.has_rooms().then(|| cell(condition.room_name())));
        text += &csv_line(&row);
    }
    text
}

/// The points of a stepped `Trial` lane.
pub fn automation_csv(plan: &Plan) -> String {
    let count = plan.lane_count();
    let point = |step: usize| {
        let seconds = step as f64 * f64::from(plan.interval_seconds);
        lane_point(seconds, if step > count { 0 } else { step })
    };
    LANE_HEADER.to_owned() + &String::from_iter((0..=count + 1).map(point))
}

fn lane_point(seconds: f64, trial: usize) -> String {
    format!("{seconds:.3},{trial},{:.6}\n", normalised(trial))
}

/// As a host stores the value, from 0 to 1.
fn normalised(trial: usize) -> f64 {
    trial as f64 / f64::from(Plan::MAX_TRIALS)
}

/// The end of a straight line in the `Trial` lane that starts at 0. The parameter rounds to whole
/// numbers, so each trial begins an interval after the last, and the first after half of one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrialRamp {
    pub seconds: f64,
    /// One past the last trial, which ends that, unless the parameter's range stops short of it.
    pub trial: usize,
}

impl TrialRamp {
    pub fn of(plan: &Plan) -> Self {
        let trial = (plan.lane_count() + 1).min(Plan::MAX_TRIALS as usize);
        Self { seconds: trial as f64 * f64::from(plan.interval_seconds), trial }
    }

    pub fn to_csv(self) -> String {
        LANE_HEADER.to_owned() + &lane_point(0.0, 0) + &lane_point(self.seconds, self.trial)
    }
}

impl fmt::Display for TrialRamp {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let tenths = (10.0 * self.seconds).round() as u64;
        let (minutes, seconds) = (tenths / 600, (tenths % 600) as f64 / 10.0);
        write!(
            f,
            "from 0 at 0:00 to {} ({:.4} of its range) at {minutes}:{seconds:04.1}",
            self.trial,
            normalised(self.trial)
        )
    }
}
