//! A plan's conditions: a name, a head, tracking and a room for each.

use earprint_core::experiment::{Condition, EarsChoice, HeadSource, NamedHead, Plan};
use earprint_core::heads::HeadChoice;
use earprint_core::swm::{Method, Profile};
use egui::{Button, Label, RichText, Ui};

use super::draft::DraftField;
use super::room;
use crate::editor::controls::{button, choice_of_width};
use crate::editor::{View, theme};
use crate::instance::files;

pub fn show(ui: &mut Ui, view: &View, plan: &mut Plan) {
    let can_remove = plan.conditions.len() > 1;
    let mut removed = None;
    for (index, condition) in plan.conditions.iter_mut().enumerate() {
        if ui.push_id(index, |ui| show_one(ui, view, index, condition, can_remove)).inner {
            removed = Some(index);
        }
    }
    if let Some(index) = removed {
        plan.conditions.remove(index);
    }
    warn_of_twins(ui, view, &plan.conditions);
    for sentence in &view.experiment.unmeasured_targets {
        theme::caution(ui, sentence);
    }
    let can_add = plan.conditions.len() < Plan::MAX_CONDITIONS;
    ui.add_enabled_ui(can_add, |ui| ui.horizontal(|ui| add_buttons(ui, view, plan)));
}

/// Returns whether it is to be removed.
fn show_one(
    ui: &mut Ui,
    view: &View,
    index: usize,
    condition: &mut Condition,
    can_remove: bool,
) -> bool {
    let has_ears_of_room = condition.has_ears_of_room();
    let Condition { head, is_tracked, room } = condition;
    let row = ui.horizontal(|ui| {
        let is_removed = remove_button(ui, can_remove, &head.name);
        let label = format!("Name of condition {}", index + 1);
        let name = DraftField::new(label, "Its name in the results", NamedHead::MAX_NAME);
        DraftField { width: 115.0, ..name }.show(ui, &mut head.name);
        if has_ears_of_room {
            theme::note(ui, "The ears that its room was measured with");
        } else {
            description(ui, view, head);
        }
        is_removed
    });
    ui.indent("options", |ui| {
        if !has_ears_of_room {
            options(ui, head);
        }
        ui.horizontal_wrapped(|ui| {
            room::choose(ui, view, index, room);
            let tip = "The sound keeps its place in the room while the listener's head turns";
            ui.checkbox(is_tracked, "Tracked").on_hover_text(tip);
        });
    });
    row.inner
}

pub fn remove_button(ui: &mut Ui, is_enabled: bool, name: &str) -> bool {
    let tip = format!("Remove {name}");
    let response = ui.add_enabled(is_enabled, Button::new("×"));
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(&*tip));
    response.on_hover_text(tip).clicked()
}

fn description(ui: &mut Ui, view: &View, head: &NamedHead) {
    let text = match head.description(&view.state.plan.files, view.state.loaded()) {
        Ok(description) => RichText::new(description).color(theme::MUTED),
        Err(error) => RichText::new(error.to_string()).color(theme::AMBER),
    };
    ui.add(Label::new(text.small()).wrap());
}

fn options(ui: &mut Ui, head: &mut NamedHead) {
    match &mut head.source {
        HeadSource::Sofa { is_equalised, .. } => {
            let tip = "Remove what all its directions share, as for every other head. Off, it \
                       plays with the frequency response that the file has.";
            ui.checkbox(is_equalised, "Equalised").on_hover_text(tip);
        }
        HeadSource::Synthesised { method, profile, ears } => {
            if profile.is_some() || *method == Method::Personal {
                ui.horizontal(|ui| {
                    if profile.is_some() {
                        choose_method(ui, method, ears);
                    }
                    if *method == Method::Personal {
                        choose_ears(ui, ears);
                    }
                });
            }
        }
    }
}

fn choose_method(ui: &mut Ui, method: &mut Method, ears: &mut EarsChoice) {
    let choices = [HeadChoice::Personal, HeadChoice::PublishedSwm, HeadChoice::SparseWeights];
    let Some(mut index) = choices.iter().position(|it| it.method() == Some(*method)) else {
        return;
    };
    let tip = "How the head is made from the profile";
    if choice_of_width(ui, 120.0, "Method", &mut index, &choices.map(HeadChoice::name), tip) {
        *method = choices[index].method().unwrap_or(*method);
        *ears = EarsChoice::AsInProfile;
    }
}

fn choose_ears(ui: &mut Ui, ears: &mut EarsChoice) {
    let ruler = |pct| EarsChoice::Ruler { emphasis_pct: Some(pct) };
    let mut choices = vec![
        (EarsChoice::AsInProfile, "As in the profile"),
        (ruler(Profile::FULL_EMPHASIS_PCT), "Ruler, with emphasis"),
        (ruler(0.0), "Ruler, without emphasis"),
        (EarsChoice::Measured, "Measured in the ears"),
    ];
    // A plan's file can ask for any emphasis.
    if choices.iter().all(|(other, _)| other != ears) {
        choices.push((*ears, "Ruler, as in the plan's file"));
    }
    let names: Vec<_> = choices.iter().map(|(_, name)| *name).collect();
    let mut index = choices.iter().position(|(other, _)| other == ears).unwrap_or(0);
    choice_of_width(ui, 170.0, "Ears", &mut index, &names, "Which of the profile's heads plays");
    *ears = choices[index].0;
}

fn add_buttons(ui: &mut Ui, view: &View, plan: &mut Plan) {
    let menu = ui.menu_button("Add a head", |ui| {
        for choice in HeadChoice::ALL {
            if ui.button(choice.name()).clicked() {
                plan.add_condition(choice.into());
            }
        }
    });
    menu.response
        .on_hover_text("A head that follows the loaded listener or a slot, or a fixed one");
    if button(ui, "Add a SOFA file…", "The same measured head for every listener") {
        view.ask_for_file(files::experiment::add_sofa());
    }
    if button(ui, "Add a profile…", "One person's head for every listener") {
        view.ask_for_file(files::experiment::add_profile());
    }
}

/// Most often this means that nobody's measurements have been loaded.
pub fn warn_of_twins(ui: &mut Ui, view: &View, conditions: &[Condition]) {
    let recipe = |condition: &Condition| {
        let head = condition.head.recipe(&view.state.plan.files, view.state.loaded()).ok()?;
        let head = (!condition.has_ears_of_room()).then_some(head);
        Some((head, condition.is_tracked, condition.room.clone()))
    };
    let recipes: Vec<_> = conditions.iter().map(recipe).collect();
    for (index, recipe) in recipes.iter().enumerate().filter(|(_, recipe)| recipe.is_some()) {
        if let Some(twin) = recipes[..index].iter().position(|other| other == recipe) {
            let [first, second] = [twin, index].map(|index| conditions[index].name());
            theme::caution(ui, format!("{first} and {second} are the same head."));
        }
    }
}
