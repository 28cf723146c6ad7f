use earprint_core::experiment::{Condition, Directions, Plan, Stimulus};
use earprint_core::files::parse_number;
use earprint_core::{Result, refuse};
use egui::{TextEdit, Ui};

use crate::command::Command;
use crate::editor::controls::{Setting, button, choice, count, label};
use crate::editor::{View, theme};
use crate::project::Edit;
use crate::services::study::{files, require_files};

/// A listener needs about this long for a trial.
const SECONDS_PER_TRIAL: f32 = 7.0;

#[derive(Default)]
pub struct PlanEditor {
    /// The list of directions while it is being typed, or is no good.
    draft: Option<String>,
}

impl PlanEditor {
    pub fn show(&mut self, ui: &mut Ui, view: &View) {
        let (mut plan, quick) = (view.state.plan.clone(), Plan::default());
        ui.horizontal_wrapped(|ui| {
            for condition in Condition::ALL {
                let mut is_in = plan.conditions.contains(&condition);
                if ui
                    .checkbox(&mut is_in, condition.name())
                    .on_hover_text("Include this head")
                    .changed()
                {
                    plan.conditions = Condition::ALL
                        .into_iter()
                        .filter(|&other| {
                            if other == condition {
                                is_in
                            } else {
                                plan.conditions.contains(&other)
                            }
                        })
                        .collect();
                }
            }
        });
        self.directions(ui, &mut plan);
        count(
            ui,
            "Repetitions",
            &mut plan.repetitions,
            1..=Plan::MAX_TRIALS,
            quick.repetitions,
            "How often each head plays each direction",
        );
        ui.horizontal(|ui| {
            label(ui, "Stimulus", "What a trial plays");
            ui.selectable_value(&mut plan.stimulus, Stimulus::Bursts, "Noise bursts")
                .on_hover_text("Three bursts, 0.9 s in all");
            ui.selectable_value(&mut plan.stimulus, Stimulus::Track, "The track")
                .on_hover_text("The track's audio in mono, for as long as the trial lasts");
        });
        Setting {
            name: "Distance",
            range: Plan::DISTANCES,
            unit: " m",
            default: quick.distance_metres,
            tip: "Of every trial",
        }
        .show(ui, &mut plan.distance_metres);
        let tip =
            "Each trial's level varies by up to this much, so that loudness gives nothing away";
        Setting {
            name: "Level roving",
            range: Plan::ROVINGS_DB,
            unit: " dB",
            default: quick.roving_db,
            tip,
        }
        .show(ui, &mut plan.roving_db);
        let tip = "From one trial to the next in the exported automation";
        Setting {
            name: "Interval",
            range: Plan::INTERVALS,
            unit: " s",
            default: quick.interval_seconds,
            tip,
        }
        .show(ui, &mut plan.interval_seconds);
        count(
            ui,
            "Seed",
            &mut plan.seed,
            0..=u32::MAX,
            quick.seed,
            "Decides the order, the levels and the noise",
        );
        theme::note(
            ui,
            format!(
                "{} trials, about {:.0} minutes.",
                plan.trial_count(),
                (plan.trial_count() as f32 * SECONDS_PER_TRIAL / 60.0).ceil()
            ),
        );
        if let Err(error) = require_files(&view.state) {
            theme::caution(ui, error.to_string());
        }
        ui.horizontal_wrapped(|ui| {
            if button(ui, "Quick preset", "Three heads over the whole sphere") {
                (plan, self.draft) = (quick, None);
            }
            file_buttons(ui, view);
        });
        match plan.check() {
            Ok(()) if plan != view.state.plan => view.edit(Edit::Plan(Box::new(plan))),
            Ok(()) => {}
            Err(error) => view.send(Command::Refuse(error.at("The plan was not changed"))),
        }
    }

    fn directions(&mut self, ui: &mut Ui, plan: &mut Plan) {
        let kinds = [
            Directions::Ring,
            Directions::Median,
            Directions::Sphere,
            Directions::List(vec![[30.0, 0.0], [-30.0, 0.0]]),
        ];
        ui.horizontal(|ui| {
            let mut index = kinds.iter().position(|kind| *kind == plan.directions).unwrap_or(3);
            let before = index;
            label(ui, "Directions", "Where the targets are");
            choice(
                ui,
                "Directions",
                &mut index,
                &["Horizontal ring", "Median plane", "Whole sphere", "A list"],
                "Where the targets are",
            );
            if index != before {
                (plan.directions, self.draft) = (kinds[index].clone(), None);
            }
        });
        let Directions::List(list) = &mut plan.directions else {
            return count(
                ui,
                "Count",
                &mut plan.count,
                1..=Plan::MAX_TRIALS,
                Plan::default().count,
                "How many directions",
            );
        };
        let mut text = self.draft.take().unwrap_or_else(|| {
            Vec::from_iter(list.iter().map(|[azimuth, elevation]| format!("{azimuth} {elevation}")))
                .join("\n")
        });
        let field = ui
            .add(TextEdit::multiline(&mut text).desired_rows(3).desired_width(f32::INFINITY))
            .on_hover_text("One direction a line: azimuth, a space, elevation");
        ui.ctx().accesskit_node_builder(field.id, |node| node.set_label("List of directions"));
        let parsed = parse_list(&text);
        self.draft = (field.has_focus() || parsed.is_err()).then_some(text);
        match parsed {
            Ok(parsed) => *list = parsed,
            Err(error) => _ = ui.colored_label(theme::RED, error.to_string()),
        }
    }
}

fn parse_list(text: &str) -> Result<Vec<[f32; 2]>> {
    let mut list = Vec::new();
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
        let words = line.split([' ', '\t', ';']).filter(|word| !word.is_empty());
        match words.map(|word| parse_number(word.trim_end_matches([',', '°']))).collect::<Vec<_>>()
            [..]
        {
            [Some(azimuth @ -360.0..=360.0), Some(elevation @ -90.0..=90.0)] => {
                list.push([azimuth as f32, elevation as f32])
            }
            _ => {
                refuse!("Line {number} needs an azimuth, a space, and an elevation from -90 to 90.")
            }
        }
    }
    if list.is_empty() {
        refuse!("The list needs a direction.");
    }
    Ok(list)
}

fn file_buttons(ui: &mut Ui, view: &View) {
    if button(ui, "Load…", "Load a plan from a TOML file") {
        view.ask_for_file(files::load_plan());
    }
    if button(ui, "Save…", "Save the plan as TOML, to share it") {
        view.ask_for_file(files::save_plan());
    }
    if button(ui, "Key…", "Export each trial's head and direction as CSV") {
        view.ask_for_file(files::export_key());
    }
    if button(ui, "Automation…", "Export the points of the Trial lane as CSV") {
        view.ask_for_file(files::export_automation());
    }
}
