//! How the head is turned, by its lanes and by a tracker.

use egui::Ui;

use super::tracker;
use crate::editor::{View, theme};

pub fn show(ui: &mut Ui, view: &View) {
    let parameters = view.parameters;
    theme::section(ui, "Head");
    view.slider(ui, &parameters.yaw, "Positive when the head turns left");
    view.slider(ui, &parameters.pitch, "Positive when the head looks up");
    view.slider(ui, &parameters.roll, "Positive when the head tilts to the right");
    theme::section(ui, "Head tracking by OSC");
    tracker::show(ui, view);
}
