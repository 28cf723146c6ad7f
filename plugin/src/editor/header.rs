//! The bars at the top and the bottom of the window.

use std::sync::atomic::Ordering::Relaxed;

use earprint_core::dsp::power_to_db;
use earprint_core::render::MAX_SOURCES;
use egui::{Align, Label, Layout, Rect, RichText, Sense, Ui, vec2};

use super::controls::button;
use super::{View, theme};
use crate::heads::playing;

const FLOOR_DB: f32 = -60.0;
const FALL_DB_PER_SECOND: f32 = 40.0;

/// Levels as shares of a meter's length.
#[derive(Default)]
pub struct Meters {
    pub inputs: [f32; MAX_SOURCES],
    outputs: [f32; 2],
}

impl Meters {
    fn update(&mut self, ui: &Ui, view: &View) {
        let (live, fall) = (
            &view.instance.live,
            ui.input(|input| input.stable_dt) * FALL_DB_PER_SECOND / -FLOOR_DB,
        );
        let peaks = live.input_peaks.iter().chain(&live.output_peaks);
        for (shown, peak) in self.inputs.iter_mut().chain(&mut self.outputs).zip(peaks) {
            *shown = (1.0 - power_to_db(peak.take().powi(2)) / FLOOR_DB)
                .max(*shown - fall)
                .clamp(0.0, 1.1);
            if *shown > 0.0 {
                ui.ctx().request_repaint_after_secs(0.04);
            }
        }
    }

    fn show(&self, ui: &mut Ui) {
        let (rect, response) = ui.allocate_exact_size(vec2(130.0, 22.0), Sense::hover());
        for (ear, (level, name)) in self.outputs.into_iter().zip(["L", "R"]).enumerate() {
            let bar = Rect::from_min_size(
                rect.min + vec2(12.0, 2.0 + 11.0 * ear as f32),
                vec2(118.0, 7.0),
            );
            ui.painter().text(
                bar.left_center() - vec2(8.0, 0.0),
                egui::Align2::CENTER_CENTER,
                name,
                theme::small(),
                theme::MUTED,
            );
            ui.painter().rect_filled(bar, 2.0, theme::STAGE);
            ui.painter().rect_filled(
                bar.with_max_x(bar.left() + level.min(1.0) * bar.width()),
                2.0,
                if level > 1.0 { theme::RED } else { theme::ACCENT },
            );
        }
        response.on_hover_text("Output peaks, from -60 to 0 dB. Red is above 0 dB.");
    }
}

pub fn show(ui: &mut Ui, view: &View, meters: &mut Meters) {
    let View { parameters, host, state, .. } = view;
    meters.update(ui, view);
    ui.horizontal(|ui| {
        ui.heading(
            RichText::new(if parameters.is_multi { "Earprint Multi" } else { "Earprint" })
                .color(theme::ACCENT),
        );
        ui.add_space(14.0);
        ui.label("HRTF");
        host.choice(ui, &parameters.hrtf, "Whose ears you hear through. All are level-matched.");
        if playing(parameters.condition(), state) != parameters.condition() {
            theme::caution(ui, "This slot is empty, so Personal is playing.");
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            host.toggle(ui, &parameters.bypass, "Bypass", "Fade to the unprocessed input");
            meters.show(ui);
        });
    });
}

/// What has just happened, and whatever would surprise someone who bounces now.
pub fn status(ui: &mut Ui, view: &View) {
    let (instance, state) = (view.instance, &view.state);
    let set_aside = instance.saved.lock().set_aside.last().map(|aside| aside.state.clone());
    if let Some(stored) = set_aside {
        ui.horizontal_wrapped(|ui| {
            let reason = stored.as_ref().map_or_else(|error| error.to_string().chars().take(120).collect(), |_| "an older Earprint set them aside".to_owned());
            ui.colored_label(theme::RED, format!("This project holds Earprint settings that are not in use: {reason}. They stay in the project until you discard them."));
            if stored.is_ok() && button(ui, "Use them", "In place of the settings that you see now") {
                instance.settle_set_aside(true);
            }
            if button(ui, "Discard them", "Keep only the settings that you see now") {
                instance.settle_set_aside(false);
            }
        });
    }
    if instance.live.has_panicked.load(Relaxed) {
        ui.colored_label(theme::RED, "Earprint hit an internal fault and went on. Save your project, and check what it plays.");
    }
    let has_correction = state.headphones.as_ref().is_some_and(|headphones| headphones.is_on);
    let has_audition = instance.live.sound.load() != crate::engine::live::Sound::Track;
    let extras = [
        (has_correction, "the headphone correction"),
        (state.tracking.is_on, "live head tracking"),
        (has_audition, "the audition sound"),
    ];
    if let printed @ [_, ..] =
        &Vec::from_iter(extras.into_iter().filter_map(|(is_on, name)| is_on.then_some(name)))[..]
    {
        theme::caution(
            ui,
            format!("A bounce would now have {} printed into it.", printed.join(" and ")),
        );
    }
    let notice = instance.notice.lock().clone();
    let (text, colour) = match &notice {
        Some(Ok(done)) => (done.clone(), theme::TEXT),
        Some(Err(error)) => (error.to_string(), theme::RED),
        None => ("Listen on headphones. Azimuth is positive to the left.".to_owned(), theme::MUTED),
    };
    let line =
        ui.add(Label::new(RichText::new(text).small().color(colour)).wrap().sense(Sense::click()));
    if notice.is_some() && line.on_hover_text("Click to dismiss").clicked() {
        *instance.notice.lock() = None;
    }
}
