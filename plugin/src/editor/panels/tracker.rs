//! Head tracking, on the Space tab.

use egui::Ui;

use crate::command::Command;
use crate::editor::controls::{button, choice, count, label};
use crate::editor::{View, theme};
use crate::project::Edit;
use crate::services::tracker::{Preset, TrackerCommand, TrackerStatus};

pub fn show(ui: &mut Ui, view: &View) {
    let mut tracking = view.state.tracking;
    ui.checkbox(&mut tracking.is_on, "Follow a tracker")
        .on_hover_text("Listen for OSC over UDP, and add the tracker's pose to the one above");
    ui.horizontal(|ui| {
        let (mut index, tip) =
            (tracking.preset as usize, "The program whose messages your tracker sends");
        label(ui, "Preset", tip);
        if choice(ui, "Preset", &mut index, &Preset::ALL.map(Preset::name), tip) {
            (tracking.preset, tracking.port) = (Preset::ALL[index], Preset::ALL[index].port());
        }
    });
    let mut port = u32::from(tracking.port);
    count(
        ui,
        "Port",
        &mut port,
        1024..=65_535,
        tracking.preset.port().into(),
        "The UDP port that the tracker sends to",
    );
    tracking.port = port as u16;
    ui.horizontal(|ui| {
        label(ui, "Flip", "If the head in the views moves the wrong way");
        for (flip, axis) in tracking.flips.iter_mut().zip(["yaw", "pitch", "roll"]) {
            ui.checkbox(flip, axis).on_hover_text(format!("Reverse the tracker's {axis}"));
        }
    });
    ui.checkbox(&mut tracking.uses_network, "Accept other computers").on_hover_text(
        "Listen on the network, as a phone needs. Anyone on it can then turn the head.",
    );
    if tracking != view.state.tracking {
        view.edit(Edit::Tracking(tracking));
    }
    status(ui, view);
}

fn status(ui: &mut Ui, view: &View) {
    let tracking = &view.state.tracking;
    match &view.tracker {
        TrackerStatus::Off => {}
        TrackerStatus::Failed(error) => {
            ui.colored_label(theme::RED, error.to_string());
            if button(ui, "Try again", "Open the port again") {
                view.send(Command::Tracker(TrackerCommand::Reconnect));
            }
        }
        TrackerStatus::Waiting => {
            let address = tracking.preset.address();
            theme::note(ui, format!("Waiting for {address} on port {}.", tracking.port));
        }
        TrackerStatus::Following { pose, .. } => {
            let [yaw, pitch, roll] = pose.angles();
            ui.horizontal(|ui| {
                if button(ui, "Recentre", "Look straight ahead, then click") {
                    view.send(Command::Tracker(TrackerCommand::Recentre));
                }
                theme::note(ui, format!("yaw {yaw:.0}°, pitch {pitch:.0}°, roll {roll:.0}°"));
            });
        }
    }
}
