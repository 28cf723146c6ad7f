//! A row for each loudspeaker of a bed.

use earprint_core::geometry::Direction;
use earprint_core::render::Bed;
use egui::{RichText, Ui};

use crate::editor::controls::{label, label_of_width, reset};
use crate::editor::{View, meter, theme};

const PLACE_WIDTH: f32 = 100.0;
const METER_WIDTH: f32 = 44.0;

pub fn show(ui: &mut Ui, view: &View, bed: Bed) {
    let parameters = view.parameters;
    theme::section(ui, "Loudspeakers");
    if bed.is_stereo() {
        let tip = "Each ear hears both loudspeakers, which makes a mix louder and hollower. This undoes both.";
        view.switch(ui, &parameters.keep_loudness, tip);
    }
    if bed.speakers().any(|speaker| speaker.angles.is_none()) {
        view.slider(ui, &parameters.lfe_gain, "A cinema plays the LFE 10 dB above the others");
        ui.horizontal(|ui| {
            let tip = "Takes out what a subwoofer would not play, at 24 dB an octave";
            label(ui, "LFE low-pass", tip);
            view.choice(ui, &parameters.lfe_low_pass, tip);
        });
    }
    ui.spacing_mut().item_spacing.y = 3.0;
    for (index, (speaker, strip)) in bed.speakers().zip(&parameters.speakers).enumerate() {
        let place = speaker.direction().map_or("both ears".to_owned(), place);
        ui.horizontal(|ui| {
            label_of_width(ui, 16.0, RichText::new((index + 1).to_string()).small().weak());
            label_of_width(ui, 30.0, speaker.name);
            label_of_width(ui, PLACE_WIDTH, RichText::new(place).small().weak());
            view.toggle(ui, &strip.mute, "M", "Mute");
            view.toggle(ui, &strip.solo, "S", "Solo");
            meter::input(ui, view.levels.inputs[index], METER_WIDTH);
            view.field(ui, &strip.gain, 62.0, "This loudspeaker's trim");
            if reset(ui, view.values.speakers[index].db.abs() > 1e-3) {
                view.set(&strip.gain, 0.0);
            }
        });
    }
}

/// Where it plays from, as in "45° left, 30° up".
pub fn place(direction: Direction) -> String {
    let [azimuth, elevation] = [direction.azimuth(), direction.elevation()].map(f32::round);
    let around = match azimuth {
        _ if elevation == 90.0 => return "overhead".to_owned(),
        0.0 => "front".to_owned(),
        180.0 | -180.0 => "back".to_owned(),
        left if left > 0.0 => format!("{left}° left"),
        right => format!("{}° right", -right),
    };
    match elevation {
        0.0 => around,
        up if up > 0.0 => format!("{around}, {up}° up"),
        down => format!("{around}, {}° down", -down),
    }
}
