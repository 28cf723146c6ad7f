//! The plan's part of the Test tab.

use earprint_core::experiment::{Order, Plan, Stimulus, TrialRamp, parse_distances};
use egui::{Label, Ui};

use super::conditions::{self, remove_button};
use super::directions::DirectionsEditor;
use super::draft::DraftField;
use super::task;
use crate::editor::controls::{SettingRow, button, count, label};
use crate::editor::{View, theme};
use crate::instance::command::Command;
use crate::instance::files;
use crate::instance::snapshot::require_room_in_lane;
use crate::project::Edit;

/// A listener needs about this long for a trial.
const SECONDS_PER_TRIAL: f32 = 7.0;
/// And this much more for each scale.
const SECONDS_PER_SCALE: f32 = 3.0;

#[derive(Default)]
pub struct PlanEditor {
    directions: DirectionsEditor,
}

impl PlanEditor {
    pub fn show(&mut self, ui: &mut Ui, view: &View) {
        let mut plan = view.state.plan.clone();
        theme::section(ui, "Plan");
        ui.horizontal(|ui| {
            file_buttons(ui, view);
            if button(ui, "Usual plan", "Three heads over the whole sphere, in place of this plan")
            {
                plan = Plan::default();
                *self = Self::default();
            }
        });
        let seconds = SECONDS_PER_TRIAL + SECONDS_PER_SCALE * plan.task.scales().len() as f32;
        let minutes = (plan.trial_count() as f32 * seconds / 60.0).ceil();
        theme::note(ui, format!("{} trials, about {minutes:.0} min.", plan.trial_count()));
        theme::section(ui, "Conditions");
        conditions::show(ui, view, &mut plan);
        theme::section(ui, "Stimuli");
        stimuli(ui, view, &mut plan);
        theme::section(ui, "Trials");
        self.directions.show(ui, &mut plan);
        distances(ui, view, &mut plan.distances_metres);
        trials(ui, &mut plan);
        theme::section(ui, "Answers");
        task::answers(ui, &mut plan.task);
        theme::section(ui, "Procedure");
        let has_tracker = plan.needs_tracker() || view.state.tracking.is_on;
        task::procedure(ui, &mut plan.task, has_tracker);
        theme::section(ui, "Trial lane");
        lane(ui, view, &mut plan);
        submit(view, plan);
    }
}

fn submit(view: &View, mut plan: Plan) {
    if plan == view.state.plan {
        return;
    }
    if plan.order == Order::Blocked {
        plan.participant = plan.participant.max(1);
    }
    plan.prune();
    match plan.check() {
        Ok(()) => view.edit(Edit::Plan(Box::new(plan))),
        Err(error) => view.send(Command::Refuse(error.at("The plan was not changed"))),
    }
}

/// It changes with every listener, so it stands beside the start buttons.
pub fn participant(ui: &mut Ui, view: &View) {
    let mut plan = view.state.plan.clone();
    let tip = "Each number from 1 has an order of its own. With 0, everyone gets the same.";
    let least = u32::from(plan.order == Order::Blocked);
    count(ui, "Participant", &mut plan.participant, least..=Plan::MAX_PARTICIPANT, least, tip);
    submit(view, plan);
}

fn stimuli(ui: &mut Ui, view: &View, plan: &mut Plan) {
    ui.horizontal(|ui| {
        for (stimulus, name, tip) in [
            (Stimulus::Bursts, "Noise bursts", "Three bursts, 0.9 s in all"),
            (Stimulus::Track, "The track", "The track in mono, for as long as the trial lasts"),
        ] {
            let mut is_used = plan.stimuli.contains(&stimulus);
            if ui.checkbox(&mut is_used, name).on_hover_text(tip).changed() {
                plan.stimuli.retain(|other| *other != stimulus);
                plan.stimuli.extend(is_used.then_some(stimulus));
            }
        }
        if button(ui, "Add a sound…", "An audio file of up to 10 s, played as loud as the bursts")
        {
            view.ask_for_file(files::experiment::add_stimulus());
        }
    });
    let can_remove = plan.stimuli.len() > 1;
    plan.stimuli.retain(|stimulus| {
        let Stimulus::File(path) = stimulus else { return true };
        let row = ui.horizontal(|ui| {
            let is_removed = remove_button(ui, can_remove, stimulus.name());
            ui.add(Label::new(stimulus.name()).truncate()).on_hover_text(path);
            !is_removed
        });
        row.inner
    });
}

fn distances(ui: &mut Ui, view: &View, list: &mut Vec<f32>) {
    let tip = "In metres, with a space between them. Each direction is played at each.";
    let mut text = Vec::from_iter(list.iter().map(f32::to_string)).join(" ");
    ui.horizontal(|ui| {
        label(ui, "Distances, m", tip);
        if DraftField::new("Distances".to_owned(), tip, 200).show(ui, &mut text) {
            match parse_distances(&text) {
                Ok(typed) => *list = typed,
                Err(error) => view.send(Command::Refuse(error.at("The plan was not changed"))),
            }
        }
    });
}

fn trials(ui: &mut Ui, plan: &mut Plan) {
    let usual = Plan::default();
    let tip = "How often each head plays each stimulus from each direction";
    count(ui, "Repetitions", &mut plan.repetitions, 1..=Plan::MAX_TRIALS, usual.repetitions, tip);
    ui.horizontal(|ui| {
        label(ui, "Order", "How the conditions follow each other");
        ui.selectable_value(&mut plan.order, Order::Interleaved, "Interleaved")
            .on_hover_text("All conditions shuffled together");
        ui.selectable_value(&mut plan.order, Order::Blocked, "Blocked")
            .on_hover_text("One condition after another, counterbalanced by participant number");
    });
    if plan.order == Order::Blocked {
        theme::note(ui, format!("Every {} participants balance the order.", plan.balanced_group()));
    }
    let tip = "How many sounds with feedback come first";
    count(ui, "Training", &mut plan.training, 0..=Plan::MAX_TRAINING, usual.training, tip);
    let tip = "Start test waits after every so many answers; 0 for never";
    count(ui, "Break every", &mut plan.break_every, 0..=Plan::MAX_TRIALS, usual.break_every, tip);
    let roving = SettingRow {
        name: "Level roving",
        range: Plan::ROVINGS_DB,
        unit: " dB",
        default: usual.roving_db,
        tip: "Each trial's level varies by up to this much, so that loudness gives nothing away",
    };
    roving.show(ui, &mut plan.roving_db);
    let tip = "Decides the order, the levels and the noise";
    count(ui, "Seed", &mut plan.seed, 0..=u32::MAX, usual.seed, tip);
}

fn lane(ui: &mut Ui, view: &View, plan: &mut Plan) {
    let interval = SettingRow {
        name: "Interval",
        range: Plan::INTERVALS,
        unit: " s",
        default: Plan::default().interval_seconds,
        tip: "From one trial to the next",
    };
    interval.show(ui, &mut plan.interval_seconds);
    ui.checkbox(&mut plan.trains_in_lane, "Train in the lane too")
        .on_hover_text("The training takes the lane's first values, and the trials follow it");
    ui.label(format!("Draw one straight line in the Trial lane, {}.", TrialRamp::of(plan)));
    if let Err(error) = require_room_in_lane(plan) {
        theme::caution(ui, error.to_string());
    }
    ui.horizontal(|ui| {
        if button(ui, "Key…", "Export what each value presents to this participant, as CSV") {
            view.ask_for_file(files::experiment::export_key());
        }
        if button(ui, "Automation…", "Export the lane as a step for each trial, as CSV") {
            view.ask_for_file(files::experiment::export_automation());
        }
    });
}

fn file_buttons(ui: &mut Ui, view: &View) {
    if button(ui, "Load…", "Load a plan from a TOML file, with the files that it names") {
        view.ask_for_file(files::experiment::load_plan());
    }
    if button(ui, "Save…", "Save the plan as TOML, to share it") {
        view.ask_for_file(files::experiment::save_plan());
    }
}
