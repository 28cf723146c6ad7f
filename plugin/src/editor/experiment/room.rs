//! The choice of a condition's room.

use earprint_core::experiment::TrialRoom;
use earprint_core::render::RoomSettings;
use egui::Ui;

use crate::editor::View;
use crate::editor::controls::choice_of_width;
use crate::instance::files;

/// For the condition with this `index`.
pub fn choose(ui: &mut Ui, view: &View, index: usize, room: &mut Option<TrialRoom>) {
    let mut choices = vec![("No room".to_owned(), None)];
    for (name, settings) in RoomSettings::PRESETS {
        choices.push((name.to_owned(), Some(TrialRoom::Simulated(settings))));
    }
    for used in view.state.plan.conditions.iter().filter_map(|condition| condition.room.as_ref()) {
        if choices.iter().all(|(_, listed)| listed.as_ref() != Some(used)) {
            choices.push((describe(used), Some(used.clone())));
        }
    }
    if view.room().amount > 0.0 {
        choices.push(("Copy the Room tab's".to_owned(), Some(TrialRoom::Simulated(view.room()))));
    }
    let names = choices.iter().map(|(name, _)| name.as_str());
    let names = Vec::from_iter(names.chain(["A measured room…"]));
    let mut chosen = choices.iter().position(|(_, other)| other == room).unwrap_or(0);
    let tip = "The room that its trials play in. To simulate your own, set it up on the Room tab.";
    choice_of_width(
        ui,
        150.0,
        &format!("Room of condition {}", index + 1),
        &mut chosen,
        &names,
        tip,
    );
    match choices.into_iter().nth(chosen) {
        Some((_, listed)) => *room = listed,
        None => view.ask_for_file(files::experiment::load_room(index)),
    }
    if let Some(TrialRoom::Measured { has_own_ears, .. }) = room {
        let tip = "Play the ears that the room was measured with, and not this condition's head";
        ui.checkbox(has_own_ears, "Its own ears").on_hover_text(tip);
    }
}

fn describe(room: &TrialRoom) -> String {
    match room {
        TrialRoom::Simulated(settings) => {
            format!("Room of {:.1} m, {:.2} s", settings.size_metres, settings.decay_seconds)
        }
        TrialRoom::Measured { has_own_ears: true, .. } => format!("{:.14}, own ears", room.name()),
        TrialRoom::Measured { .. } => format!("{:.22}", room.name()),
    }
}
