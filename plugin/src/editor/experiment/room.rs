//! The choice of a condition's room.

use earprint_core::experiment::TrialRoom;
use earprint_core::render::RoomSettings;
use egui::Ui;

use crate::editor::View;
use crate::editor::controls::choice_of_width;

pub fn choose(ui: &mut Ui, view: &View, number: usize, room: &mut Option<TrialRoom>) {
    let mut choices = vec![("No room".to_owned(), None)];
    for (name, settings) in RoomSettings::PRESETS {
        choices.push((name.to_owned(), Some(TrialRoom::Simulated(settings))));
    }
    if let Some(TrialRoom::Simulated(own)) = room
        && choices.iter().all(|(_, other)| *other != Some(TrialRoom::Simulated(*own)))
    {
        let name = format!("Room of {:.1} m, {:.2} s", own.size_metres, own.decay_seconds);
        choices.push((name, room.clone()));
    }
    if view.room().amount > 0.0 {
        choices.push(("Copy the Room tab's".to_owned(), Some(TrialRoom::Simulated(view.room()))));
    }
    let names = Vec::from_iter(choices.iter().map(|(name, _)| name.as_str()));
    let mut index = choices.iter().position(|(_, other)| other == room).unwrap_or(0);
    let tip = "The room that its trials play in. For one of your own, set it up on the Room tab.";
    choice_of_width(ui, 170.0, &format!("Room of condition {number}"), &mut index, &names, tip);
    *room = choices.swap_remove(index).1;
}
