//! The headphone correction, on the Monitor tab.

use std::sync::Arc;

use earprint_core::files::Correction;
use egui::{Label, Stroke, Ui, vec2};

use crate::editor::controls::button;
use crate::editor::plot::{DECADES, Plot, PlotAxis};
use crate::editor::{View, measuring, sentence, theme};
use crate::instance::files;
use crate::project::{Edit, HeadphoneCorrection};

pub fn show(ui: &mut Ui, view: &View) {
    ui.horizontal(|ui| {
        let tip = "A text file from AutoEq, squig.link, REW or Equalizer APO, or a response as WAV";
        if button(ui, "Load correction…", tip) {
            view.ask_for_file(files::load_correction());
        }
        let Some(headphones) = &view.state.headphones else {
            return theme::note(ui, "none");
        };
        let mut is_on = headphones.is_on;
        if ui.checkbox(&mut is_on, "On").on_hover_text("Correct what you hear").changed() {
            view.edit(Edit::Headphones(Box::new(HeadphoneCorrection {
                is_on,
                ..headphones.clone()
            })));
        }
        ui.add(Label::new(&headphones.name).truncate());
    });
    own(ui, view);
    if let Some(headphones) = &view.state.headphones {
        let rate = view.head.as_ref().map_or(48_000.0, |head| head.rate);
        let response = Response::remembered(ui, &headphones.correction, rate);
        plot(ui, &response, headphones.is_on);
        for note in &response.notes {
            theme::caution(ui, note);
        }
    }
}

fn own(ui: &mut Ui, view: &View) {
    let Some(correction) = &view.state.profile.headphones else {
        return theme::note(ui, "To measure your own, see Your own ears on the Listener tab.");
    };
    ui.horizontal(|ui| {
        ui.label("Your measured correction");
        let tip = "In place of the one that is loaded";
        if !view.state.has_own_correction() && button(ui, "Use it", tip) {
            view.edit(Edit::Headphones(Box::new(HeadphoneCorrection::own(correction))));
        }
        measuring::export_correction(ui, view, correction);
    });
}

/// A correction as it plays at one rate.
struct Response {
    correction: Correction,
    rate: f32,
    /// For each ear, the logarithm of the frequency and the gain in decibels.
    curves: [Vec<[f32; 2]>; 2],
    notes: Vec<String>,
}

impl Response {
    fn new(correction: &Correction, rate: f32) -> Self {
        let equaliser = correction.equaliser(rate);
        let mut curves = [Vec::new(), Vec::new()];
        let hertz = (0..=480).map(|step| 20.0 * 10f64.powf(f64::from(step) / 160.0));
        for hz in hertz.filter(|&hz| hz < f64::from(rate) / 2.0) {
            for (curve, db) in curves.iter_mut().zip(equaliser.gains_db(hz)) {
                // The middle of a notch is infinitely deep.
                curve.push([hz.log10() as f32, db.max(-100.0) as f32]);
            }
        }
        let notes = correction.notes().iter().cloned().chain(equaliser.notes());
        Self { correction: correction.clone(), rate, curves, notes: notes.map(sentence).collect() }
    }

    /// Making one takes too long for every frame.
    fn remembered(ui: &Ui, correction: &Correction, rate: f32) -> Arc<Self> {
        let id = egui::Id::unique("headphone response");
        let last = ui.data(|data| data.get_temp::<Arc<Self>>(id));
        last.filter(|last| last.correction == *correction && last.rate == rate).unwrap_or_else(
            || {
                let response = Arc::new(Self::new(correction, rate));
                ui.data_mut(|data| data.insert_temp(id, response.clone()));
                response
            },
        )
    }
}

fn plot(ui: &mut Ui, response: &Response, is_on: bool) {
    let levels =
        PlotAxis { ends: [-24.0, 6.0], ticks: &[(0.0, "0 dB"), (-10.0, "-10"), (-20.0, "-20")] };
    let size = vec2(ui.available_width(), 120.0);
    let plot = Plot::new(ui, size, [DECADES, levels], "The correction, with its preamp");

    let [left, right] = &response.curves;
    let stroke = |colour| Stroke::new(1.8, if is_on { colour } else { theme::MUTED });
    if left != right {
        plot.line(right.iter().copied(), stroke(theme::RED));
        theme::note(ui, "The ears differ. The right ear's curve is red.");
    }
    plot.line(left.iter().copied(), stroke(theme::ACCENT));
}
