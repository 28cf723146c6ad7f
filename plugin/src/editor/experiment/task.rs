//! What a plan tells the listener, and what it asks them.

use earprint_core::experiment::{Grading, Pointing, Scale, Task};
use egui::Ui;

use super::conditions::remove_button;
use super::draft::DraftField;
use crate::editor::controls::{SettingRow, choice, label};

pub fn answers(ui: &mut Ui, task: &mut Task) {
    ui.horizontal(|ui| {
        label(ui, "Pointing", "How the listener gives a direction");
        ui.selectable_value(&mut task.pointing, Pointing::Views, "In the views")
            .on_hover_text("With the mouse or the arrow keys");
        ui.selectable_value(&mut task.pointing, Pointing::Head, "With the head")
            .on_hover_text("The listener turns towards the sound, and presses Enter");
    });
    ui.checkbox(&mut task.asks_distance, "Ask for the distance")
        .on_hover_text("After the direction, on a line from 0.1 to 50 m");
    let mut removed = None;
    for (index, scale) in task.ratings.iter_mut().enumerate() {
        if ui.push_id(("rating", index), |ui| rating(ui, index + 1, scale)).inner {
            removed = Some(index);
        }
    }
    if let Some(index) = removed {
        task.ratings.remove(index);
    }
    ui.add_enabled_ui(task.ratings.len() < Task::MAX_RATINGS, |ui| add_rating(ui, task));
}

/// Returns whether it is to be removed.
fn rating(ui: &mut Ui, number: usize, scale: &mut Scale) -> bool {
    let field =
        |name: &str, tip, limit| DraftField::new(format!("{name} of rating {number}"), tip, limit);
    let row = ui.horizontal(|ui| {
        let is_removed = remove_button(ui, true, &scale.name);
        let name = field("Name", "Its name in the results", Scale::MAX_NAME);
        DraftField { width: 150.0, ..name }.show(ui, &mut scale.name);
        grading(ui, number, &mut scale.grading);
        is_removed
    });
    ui.indent("wording", |ui| {
        let question = field("Question", "What the listener is asked", Scale::MAX_QUESTION);
        question.show(ui, &mut scale.question);
        let tip = "Two to seven, from the low end to the high one, with | between them";
        let mut labels = scale.labels.join(" | ");
        if field("Labels", tip, usize::MAX).show(ui, &mut labels) {
            scale.labels = labels.split('|').map(|label| label.trim().to_owned()).collect();
        }
    });
    row.inner
}

fn grading(ui: &mut Ui, number: usize, grading: &mut Grading) {
    let points = Scale::POINTS.map(|count| (Grading::Points(count), format!("{count} points")));
    let line = (Grading::Line, "A line, 0 to 100".to_owned());
    let (gradings, names): (Vec<_>, Vec<_>) = [line].into_iter().chain(points).unzip();
    let mut index = gradings.iter().position(|other| other == grading).unwrap_or(0);
    let names = Vec::from_iter(names.iter().map(String::as_str));
    choice(ui, &format!("Scale of rating {number}"), &mut index, &names, "The answers it takes");
    *grading = gradings[index];
}

fn add_rating(ui: &mut Ui, task: &mut Task) {
    let is_free = |scale: &Scale| task.ratings.iter().all(|other| other.key() != scale.key());
    let blank = |number| Scale::line(&format!("Rating {number}"), "How was it?", &["Bad", "Good"]);
    let ready_made = Scale::ready_made().into_iter().filter(is_free);
    let mut offers = Vec::from_iter(ready_made.map(|scale| (scale.name.clone(), scale)));
    offers.extend((1..).map(blank).find(is_free).map(|scale| ("Your own".to_owned(), scale)));
    let menu = ui.menu_button("Add a rating", |ui| {
        for (text, scale) in offers {
            if ui.button(text).clicked() {
                task.ratings.push(scale);
            }
        }
    });
    menu.response.on_hover_text("A scale that the listener marks after each direction");
}

pub fn procedure(ui: &mut Ui, task: &mut Task, has_tracker: bool) {
    let tip = "Shown to the listener at the start of each sitting";
    let instructions = DraftField::new("Instructions".to_owned(), tip, Task::MAX_INSTRUCTIONS);
    DraftField { rows: 3, ..instructions }.show(ui, &mut task.instructions);
    ui.checkbox(&mut task.sets_level, "Set the level first")
        .on_hover_text("A sound repeats until the listener has found a comfortable level");

    let mut waits = task.waits_for_head();
    ui.add_enabled_ui(task.pointing != Pointing::Head, |ui| {
        let tip = "Each trial waits until the tracker says so, and always with head pointing";
        if ui
            .checkbox(&mut waits, "Wait until the listener faces ahead")
            .on_hover_text(tip)
            .changed()
        {
            task.faces_ahead = waits;
        }
    });
    if has_tracker {
        let tolerance = SettingRow {
            name: "Tolerance",
            range: Task::HEAD_TOLERANCES,
            unit: "°",
            default: Task::default().head_tolerance_degrees,
            tip: "A head within this faces ahead. A still trial in which it turns further is marked.",
        };
        tolerance.show(ui, &mut task.head_tolerance_degrees);
    }
}
