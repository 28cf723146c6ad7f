//! How the track is placed: for Earprint all of it, and for Multi what its layout has.

use earprint_core::render::{Channels, OutputFormat};
use egui::Ui;

use super::{objects, speakers};
use crate::editor::controls::label;
use crate::editor::{View, theme};
use crate::instance::command::Command;
use crate::parameters::Coordinates;
use crate::parameters::layout::Layout;

pub fn show(ui: &mut Ui, view: &View, selected: &mut usize) {
    let parameters = view.parameters;
    let values = &view.values;
    theme::section(ui, "Sound");
    // The app has two outputs, and no field fits in those.
    if view.devices.is_none() {
        let tip = "Two ears, or Ambisonics with no head in it, for a track that is wide enough";
        ui.horizontal(|ui| {
            label(ui, "Output", tip);
            view.choice(ui, &parameters.output, tip);
        });
    }
    let tip = "At 0% a sound in front keeps its own tone. Directions differ as much as ever.";
    let has_ears = values.output_on(view.outputs) == Some(OutputFormat::Binaural);
    ui.add_enabled_ui(has_ears, |ui| view.slider(ui, &parameters.colour, tip));
    if values.layout == Layout::Objects {
        let tip = "How much distance changes the level. At 0% every other cue of it remains.";
        view.slider(ui, &parameters.distance_level, tip);
        let tip =
            "Delay sources beyond 1 m by their travel time, so that motion shifts their pitch";
        view.switch(ui, &parameters.doppler, tip);
        body(ui, view, (*selected).min(values.sources().len() - 1));
    }
    theme::section(ui, "The listener's head");
    ui.add_enabled_ui(has_ears, |ui| {
        view.slider(ui, &parameters.yaw, "Positive when the head turns left");
        view.slider(ui, &parameters.pitch, "Positive when the head looks up");
        view.slider(ui, &parameters.roll, "Positive when the head tilts to the right");
    });
    match values.layout {
        Layout::Objects => {
            theme::section(ui, "Position");
            coordinates(ui, view);
            if values.is_multi {
                objects::show(ui, view, selected);
            } else if values.channels() == Channels::StereoSource {
                stereo(ui, view);
            }
        }
        Layout::Bed(bed) => speakers::show(ui, view, values.bed.unwrap_or(bed)),
        Layout::Ambisonics { .. } if values.panning.is_n3d => {
            theme::note(ui, "The channels are in ACN order, with N3D levels.");
        }
        Layout::Ambisonics { .. } => theme::note(ui, "The channels are AmbiX: ACN order, SN3D."),
        Layout::HearingAid => {
            theme::note(ui, "The channels are left front, right front, left rear and right rear.");
        }
    }
}

fn body(ui: &mut Ui, view: &View, source: usize) {
    let object = &view.parameters.objects[source];
    let title =
        if view.values.is_multi { &format!("Body of source {}", source + 1) } else { "Body" };
    theme::section(ui, title);
    for (lane, tip) in [
        (&object.occlusion, "From the open, through a door at 50%, to a wall"),
        (
            &object.directivity,
            "From alike in every direction to a talker, who is duller from behind",
        ),
        (
            &object.facing,
            "How far it has turned to its left from you. Or drag its handle on the stage.",
        ),
        (&object.size, "The angle that it fills, for a river or a crowd"),
    ] {
        view.slider(ui, lane, tip);
    }
}

fn coordinates(ui: &mut Ui, view: &View) {
    let chosen = view.values.coordinates;
    ui.horizontal(|ui| {
        label(ui, "Coordinates", "Which lanes place a source, and which a drag records");
        for (coordinates, name, tip) in [
            (Coordinates::Angles, "Angles", "Azimuth, Elevation and Distance: best for circling"),
            (Coordinates::Xyz, "XYZ", "X, Y and Z in metres: a fly-by is two points"),
        ] {
            let response = ui.selectable_label(coordinates == chosen, name).on_hover_text(tip);
            if response.clicked() && coordinates != chosen {
                view.send_all(Command::choose_coordinates(
                    view.parameters,
                    &view.values,
                    coordinates,
                ));
            }
        }
    });
}

fn stereo(ui: &mut Ui, view: &View) {
    theme::section(ui, "Stereo");
    let tip = "While the two channels are the same, play them as one point, whatever Width is";
    view.switch(ui, &view.parameters.mono_as_point, tip);
    let panning = view.values.panning;
    let is_sounding = view.levels.inputs[..2].iter().any(|&level| level > 0.0);
    if panning.width == 0.0 {
        theme::note(ui, "Width is 0, so the two channels are mixed to one point.");
    } else if panning.is_mono_a_point && is_sounding && view.openness == 0.0 {
        theme::note(ui, "The two channels are the same now, so they play as one point.");
    }
}
