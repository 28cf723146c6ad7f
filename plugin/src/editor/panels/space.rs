use egui::Ui;

use super::tracker;
use crate::editor::{View, theme};

pub fn show(ui: &mut Ui, view: &View) {
    let parameters = view.parameters;
    theme::section(ui, "Room");
    view.slider(
        ui,
        &parameters.room_size,
        "The length of the room, which sets the early reflections",
    );
    view.slider(ui, &parameters.decay, "The time in which the reverberation falls by 60 dB");
    if view.values.room.amount == 0.0 {
        theme::note(ui, "Raise Room, below the views, to hear these.");
    }
    view.switch(
        ui,
        &parameters.doppler,
        "Delay sources beyond 1 m by their travel time, so that motion shifts their pitch",
    );
    theme::section(ui, "Head");
    view.slider(ui, &parameters.yaw, "Positive when the head turns left");
    view.slider(ui, &parameters.pitch, "Positive when the head looks up");
    view.slider(ui, &parameters.roll, "Positive when the head tilts to the right");
    theme::section(ui, "Head tracking by OSC");
    tracker::show(ui, view);
}
