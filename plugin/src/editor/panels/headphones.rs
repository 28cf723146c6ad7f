//! The headphone correction, on the Compare tab.

use egui::{Label, Stroke, Ui, vec2};

use crate::editor::controls::button;
use crate::editor::plot::{Axis, Plot};
use crate::editor::{View, theme};
use crate::project::{Edit, Headphones};
use crate::services::files;

pub fn show(ui: &mut Ui, view: &View) {
    ui.horizontal(|ui| {
        if button(ui, "Load correction…", "AutoEq's ParametricEQ.txt for your headphones") {
            view.ask_for_file(files::load_correction());
        }
        let Some(headphones) = &view.state.headphones else {
            return theme::note(ui, "none");
        };
        let mut is_on = headphones.is_on;
        if ui.checkbox(&mut is_on, "On").on_hover_text("Correct what you hear").changed() {
            view.edit(Edit::Headphones(Box::new(Headphones { is_on, ..headphones.clone() })));
        }
        ui.add(Label::new(&headphones.name).truncate());
    });
    if let Some(headphones) = &view.state.headphones {
        plot(ui, headphones, view.head.as_ref().map_or(48_000.0, |head| head.rate.into()));
    }
}

fn plot(ui: &mut Ui, headphones: &Headphones, rate: f64) {
    let decades =
        Axis { ends: [1.3, 4.3], ticks: &[(2.0, "100 Hz"), (3.0, "1 kHz"), (4.0, "10 kHz")] };
    let levels =
        Axis { ends: [-24.0, 6.0], ticks: &[(0.0, "0 dB"), (-10.0, "-10"), (-20.0, "-20")] };
    let size = vec2(ui.available_width(), 120.0);
    let plot = Plot::new(ui, size, [decades, levels], "The correction, with its preamp");

    let hertz = (0..=240).map(|step| 20.0 * 10f64.powf(f64::from(step) / 80.0));
    let points = hertz
        .filter(|&hz| hz < rate / 2.0)
        .map(|hz| [hz.log10() as f32, headphones.correction.gain_db(hz, rate) as f32]);
    let colour = if headphones.is_on { theme::ACCENT } else { theme::MUTED };
    plot.line(points, Stroke::new(1.8, colour));
}
