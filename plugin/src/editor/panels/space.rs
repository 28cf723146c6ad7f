use egui::Ui;

use crate::editor::controls::{button, choice, count, label};
use crate::editor::{View, theme};
use crate::services::tracker::Preset;

pub fn show(ui: &mut Ui, view: &View) {
    let (parameters, host) = (view.parameters, view.host);
    theme::section(ui, "Room");
    host.slider(
        ui,
        &parameters.room_size,
        "The length of the room, which sets the early reflections",
    );
    host.slider(ui, &parameters.decay, "The time in which the reverberation falls by 60 dB");
    if parameters.room.value() == 0.0 {
        theme::note(ui, "Raise Room, below the views, to hear these.");
    }
    host.switch(
        ui,
        &parameters.doppler,
        "Delay sources beyond 1 m by their travel time, so that motion shifts their pitch",
    );
    theme::section(ui, "Head");
    host.slider(ui, &parameters.yaw, "Positive when the head turns left");
    host.slider(ui, &parameters.pitch, "Positive when the head looks up");
    host.slider(ui, &parameters.roll, "Positive when the head tilts to the right");
    theme::section(ui, "Head tracking by OSC");
    tracking(ui, view);
}

fn tracking(ui: &mut Ui, view: &View) {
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
        view.instance.edit(|state| state.tracking = tracking);
    }
    let failure = view
        .instance
        .supply
        .receiver
        .lock()
        .as_ref()
        .and_then(|receiver| receiver.as_ref().err().cloned());
    if let Some(error) = failure {
        ui.colored_label(theme::RED, error.to_string());
        if button(ui, "Try again", "Open the port again") {
            view.instance
                .worker
                .run(view.instance, |instance| drop(instance.supply.prepare(instance, None)));
        }
    } else if let Some(follower) =
        view.prepared.as_ref().and_then(|prepared| prepared.follower.as_ref())
    {
        match follower.pose().map(|pose| pose.angles()) {
            None => theme::note(
                ui,
                format!("Waiting for {} on port {}.", tracking.preset.address(), tracking.port),
            ),
            Some([yaw, pitch, roll]) => {
                _ = ui.horizontal(|ui| {
                    if button(ui, "Recentre", "Look straight ahead, then click") {
                        follower.recentre();
                    }
                    theme::note(ui, format!("yaw {yaw:.0}°, pitch {pitch:.0}°, roll {roll:.0}°"));
                })
            }
        }
    }
    theme::note(ui, "While it is on, tracking is printed into a bounce.");
}
