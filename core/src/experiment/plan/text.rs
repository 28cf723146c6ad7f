//! A plan as TOML.

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::room::RoomEntry;
use super::scale::RatingEntry;
use super::section::ConditionEntry;
use super::values::{Distances, TrackingWord, stimulus, within};
use super::{Attachments, Directions, Order, Plan, Pointing, Stimulus, Task};
use crate::files::{Typed, normalise_name, parse_settings_with};
use crate::{Result, refuse};

const VERSION: u32 = 1;
/// Those of [`PlanFile`], which tell a setting from a title and from a condition's own keys.
#[rustfmt::skip]
pub(super) const KEYS: [&str; 28] = [
    "version", "directions", "count", "repetitions", "distance", "stimulus", "stimuli",
    "level_roving", "interval", "seed", "order", "participant", "training", "training_in_lane",
    "break_every", "conditions", "condition", "distances", "tracking", "room", "instructions",
    "set_level", "face_ahead", "pointing", "head_tolerance", "ask_distance", "ratings", "rating",
];
/// A condition has these too. The plan's hold for each condition that leaves them out.
const SHARED_KEYS: [&str; 2] = ["tracking", "room"];

#[derive(Serialize, Deserialize)]
#[serde(default = "PlanFile::usual", deny_unknown_fields)]
struct PlanFile {
    version: u32,
    directions: Directions,
    count: u32,
    repetitions: u32,
    #[serde(alias = "distances")]
    distance: Distances,
    #[serde(alias = "stimuli")]
    stimulus: Vec<String>,
    level_roving: f32,
    interval: f32,
    seed: u32,
    order: Order,
    participant: u32,
    training: u32,
    training_in_lane: bool,
    break_every: u32,
    tracking: Option<TrackingWord>,
    room: Option<RoomEntry>,
    instructions: Option<String>,
    set_level: Option<bool>,
    face_ahead: Option<bool>,
    pointing: Option<Pointing>,
    head_tolerance: Option<f32>,
    ask_distance: Option<bool>,
    /// A list of names.
    conditions: Option<Vec<ConditionEntry>>,
    /// A section for each.
    condition: Option<Vec<ConditionEntry>>,
    /// The same two forms.
    ratings: Option<Vec<RatingEntry>>,
    rating: Option<Vec<RatingEntry>>,
}

impl Plan {
    /// What is left out keeps its default. The files that it names are not read.
    pub fn parse(text: &str) -> Result<Self> {
        let mut settings = parse_settings_with(text, |key| KEYS.contains(&key))?;
        if settings.is_empty() {
            refuse!("it holds no plan; write each line as name = value");
        }
        hoist_settings(&mut settings)?;
        // Another version's keys would only be called misspelt, so this is read first.
        if let Some(version) = settings.get("version")
            && u32::deserialize(Typed::new("version", version))? != VERSION
        {
            refuse!("it is of version {version}, and this Earprint reads version {VERSION}");
        }
        let plan = PlanFile::deserialize(Typed::new("plan", &settings.into()))?.into_plan()?;
        plan.check()?;
        Ok(plan)
    }

    pub fn to_toml(&self) -> String {
        let settings = toml::to_string(&PlanFile::of(self)).expect("TOML can hold any plan");
        format!(
            "# Earprint listening test: distance in m, level_roving in dB, interval in s.\n{settings}"
        )
    }
}

impl PlanFile {
    /// What stands for the keys that are left out.
    fn usual() -> Self {
        Self { condition: None, ..Self::of(&Plan::default()) }
    }

    fn of(plan: &Plan) -> Self {
        let stimuli = plan.stimuli.iter().map(|stimulus| match stimulus {
            Stimulus::File(path) => path.clone(),
            built_in => built_in.name().to_owned(),
        });
        let (task, usual) = (&plan.task, Task::default());
        let ratings = Vec::from_iter(task.ratings.iter().cloned().map(RatingEntry));
        Self {
            version: VERSION,
            directions: plan.directions.clone(),
            count: plan.count,
            repetitions: plan.repetitions,
            distance: match plan.distances_metres[..] {
                [only] => Distances::One(only),
                _ => Distances::Several(plan.distances_metres.clone()),
            },
            stimulus: stimuli.collect(),
            level_roving: plan.roving_db,
            interval: plan.interval_seconds,
            seed: plan.seed,
            order: plan.order,
            participant: plan.participant,
            training: plan.training,
            training_in_lane: plan.trains_in_lane,
            break_every: plan.break_every,
            tracking: None,
            room: None,
            instructions: unless_usual(task.instructions.clone(), usual.instructions),
            set_level: unless_usual(task.sets_level, usual.sets_level),
            face_ahead: unless_usual(task.faces_ahead, usual.faces_ahead),
            pointing: unless_usual(task.pointing, usual.pointing),
            head_tolerance: unless_usual(task.head_tolerance_degrees, usual.head_tolerance_degrees),
            ask_distance: unless_usual(task.asks_distance, usual.asks_distance),
            conditions: None,
            condition: Some(plan.conditions.iter().cloned().map(ConditionEntry::from).collect()),
            ratings: None,
            rating: (!ratings.is_empty()).then_some(ratings),
        }
    }

    fn into_plan(self) -> Result<Plan> {
        let task = self.task()?;
        let entries: Vec<_> = match [self.conditions, self.condition] {
            [None, None] => Plan::default().conditions.into_iter().map(Into::into).collect(),
            lists => lists.into_iter().flatten().flatten().collect(),
        };
        let conditions_of =
            |entry: ConditionEntry| entry.into_conditions(self.tracking, self.room.as_ref());
        let conditions = entries.into_iter().flat_map(conditions_of).collect();
        // The order of the blocks follows the participant's number, so they need one.
        let participant = self.participant.max(u32::from(self.order == Order::Blocked));
        Ok(Plan {
            conditions,
            stimuli: self.stimulus.into_iter().map(stimulus).collect::<Result<_>>()?,
            directions: self.directions,
            count: within("count", self.count, 1..=Plan::MAX_TRIALS)?,
            repetitions: within("repetitions", self.repetitions, 1..=Plan::MAX_TRIALS)?,
            distances_metres: match self.distance {
                Distances::One(only) => vec![only],
                Distances::Several(list) => list,
            },
            roving_db: within("level_roving", self.level_roving, Plan::ROVINGS_DB)?,
            interval_seconds: within("interval", self.interval, Plan::INTERVALS)?,
            seed: self.seed,
            order: self.order,
            participant: within("participant", participant, 0..=Plan::MAX_PARTICIPANT)?,
            training: within("training", self.training, 0..=Plan::MAX_TRAINING)?,
            trains_in_lane: self.training_in_lane,
            break_every: within("break_every", self.break_every, 0..=Plan::MAX_TRIALS)?,
            task,
            files: Attachments::default(),
        })
    }

    fn task(&self) -> Result<Task> {
        let usual = Task::default();
        let tolerance = self.head_tolerance.unwrap_or(usual.head_tolerance_degrees);
        let ratings = [&self.ratings, &self.rating].into_iter().flatten().flatten();
        Ok(Task {
            instructions: self.instructions.clone().unwrap_or(usual.instructions),
            sets_level: self.set_level.unwrap_or(usual.sets_level),
            faces_ahead: self.face_ahead.unwrap_or(usual.faces_ahead),
            pointing: self.pointing.unwrap_or(usual.pointing),
            head_tolerance_degrees: within("head_tolerance", tolerance, Task::HEAD_TOLERANCES)?,
            asks_distance: self.ask_distance.unwrap_or(usual.asks_distance),
            ratings: ratings.map(|entry| entry.0.clone()).collect(),
        })
    }
}

/// A plan that asks only for a direction is written without the keys for all else.
fn unless_usual<T: PartialEq>(value: T, usual: T) -> Option<T> {
    (value != usual).then_some(value)
}

/// TOML gives a line at the end of a file to the last section, even if it is the plan's. After any
/// other condition, it may have been meant for that one alone.
fn hoist_settings(settings: &mut Table) -> Result<()> {
    let mut hoisted = Vec::new();
    for (name, value) in settings.iter_mut() {
        let own_keys = if name.starts_with("condition") { &SHARED_KEYS[..] } else { &[] };
        let sections = match value {
            Value::Array(list) => &mut list[..],
            single => std::slice::from_mut(single),
        };
        for (from_the_end, section) in sections.iter_mut().rev().enumerate() {
            let strays = take_plan_settings(section, own_keys);
            if let (1.., Some((key, _))) = (from_the_end, strays.first()) {
                refuse!("{key} holds for the whole plan; move it above the first [[{name}]]");
            }
            hoisted.extend(strays);
        }
    }
    for (key, value) in hoisted {
        if settings.insert(key.clone(), value).is_some() {
            refuse!("{key} is given twice; it holds for the whole plan");
        }
    }
    Ok(())
}

/// Takes the plan's keys out of a section and the sections within it, such as a condition's room.
fn take_plan_settings(section: &mut Value, own_keys: &[&str]) -> Vec<(String, Value)> {
    let Some(section) = section.as_table_mut() else { return Vec::new() };
    let mut taken = Vec::new();
    for key in Vec::from_iter(section.keys().cloned()) {
        let name = normalise_name(&key);
        if KEYS.contains(&&*name) && !own_keys.contains(&&*name) {
            taken.extend(section.remove(&key).map(|value| (name, value)));
        } else {
            taken.extend(take_plan_settings(&mut section[&key], own_keys));
        }
    }
    taken
}
