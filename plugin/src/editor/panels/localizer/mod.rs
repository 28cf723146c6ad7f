//! The Localizer tab.

mod history;
mod map;

use earprint_core::geometry::Hemisphere;
use earprint_core::localize::Classifier;
use egui::{Label, ProgressBar, RichText, Ui, vec2};

use self::map::MapView;
use crate::editor::controls::{SettingRow, button, choice, label};
use crate::editor::stage::heard::{Placed, colour_of};
use crate::editor::{View, theme};
use crate::instance::command::Command;
use crate::instance::files::{self, file_name};
use crate::instance::snapshot::{Mark, Readings, Training};
use crate::parameters::layout::Layout;
use crate::project::{AnalysisSettings, Edit};

/// There is room for so many marks. Those that are only held come last.
const MOST_LINES: usize = 3;

#[derive(Default)]
pub struct LocalizerPanel {
    map: MapView,
}

impl LocalizerPanel {
    pub fn show(&mut self, ui: &mut Ui, view: &View) {
        let readings = &view.readings;
        let mut settings = view.state.analysis.clone();
        let is_aid = view.values.layout == Layout::HearingAid;
        ui.horizontal(|ui| {
            label(ui, "Listen to", "What the localizer analyses");
            ui.selectable_value(&mut settings.hears_output, false, "Input")
                .on_hover_text("The first two channels, as a binaural recording");
            ui.selectable_value(&mut settings.hears_output, true, "Output").on_hover_text(
                "What Earprint renders, before the room and the headphone correction",
            );
            view.switch(
                ui,
                &view.parameters.binaural_input,
                "The track is already binaural: pass it through untouched, and only show it",
            );
        });
        let all_placed = Placed::all(view);
        self.map.show(ui, readings, &all_placed);
        history::show(ui, readings);
        ui.allocate_ui(vec2(ui.available_width(), 62.0), |ui| {
            ui.set_min_height(62.0);
            if readings.marks.is_empty() {
                verdict(ui, readings, &mut settings);
            } else {
                list_marks(ui, readings, &all_placed);
            }
        });
        let tip = "Longer is steadier, and shorter follows motion sooner";
        let default = AnalysisSettings::default().integration_seconds;
        SettingRow {
            name: "Integration",
            range: AnalysisSettings::INTEGRATION_SECONDS,
            unit: " s",
            default,
            tip,
        }
        .show(ui, &mut settings.integration_seconds);
        ui.add_enabled_ui(readings.training != Training::NotNeeded, |ui| {
            ui.horizontal(|ui| {
                let mut index = settings.classifier as usize;
                let tip = "How the sphere is split into classes, for several sources or a hearing aid. The full grid is the most exact.";
                label(ui, "Classifier", tip);
                choice(ui, "Classifier", &mut index, &Classifier::ALL.map(Classifier::name), tip);
                settings.classifier = Classifier::ALL[index];
            })
        });
        if is_aid {
            hearing_aid(ui, view, &mut settings);
        } else if !settings.hears_output || view.values.is_input_binaural {
            let tip = "Tick this if the input was made with the HRTF that is chosen. Sound that came through another head stays on its cone.";
            ui.checkbox(&mut settings.knows_input_head, "The input was made with this HRTF")
                .on_hover_text(tip);
        }
        training(ui, view, &readings.training, is_aid);
        if settings != view.state.analysis {
            view.edit(Edit::Analysis(settings));
        }
    }
}

fn list_marks(ui: &mut Ui, readings: &Readings, all_placed: &[Placed]) {
    ui.spacing_mut().item_spacing.y = 2.0;
    ui.spacing_mut().interact_size.y = 0.0;
    for mark in readings.marks.iter().take(MOST_LINES) {
        ui.horizontal(|ui| {
            ui.colored_label(colour_of(mark), describe(mark));
            if let Some(placed) = Placed::behind(mark, all_placed) {
                let text =
                    format!("{:.0}° from {}", placed.miss_degrees(&mark.source), placed.name);
                ui.add(Label::new(RichText::new(text).color(placed.colour)).truncate());
            }
        });
    }
}

fn verdict(ui: &mut Ui, readings: &Readings, settings: &mut AnalysisSettings) {
    theme::note(ui, readings.verdict.explanation());
    if !settings.hears_output
        && button(ui, "Analyse the output instead", "Show where the rendered sound is heard")
    {
        settings.hears_output = true;
    }
}

fn describe(mark: &Mark) -> String {
    let source = &mark.source;
    let place = match source.direction {
        Some(direction) => format!(
            "Azimuth {:.0}°, elevation {:.0}°",
            direction.azimuth().round() + 0.0,
            direction.elevation().round() + 0.0
        ),
        None => {
            let side = if source.lateral < 0.0 { "right" } else { "left" };
            let half = match source.hemisphere {
                Some(Hemisphere::Front) => "in front",
                Some(Hemisphere::Back) => "behind",
                None => "on a cone",
            };
            format!("{:.0}° to the {side}, {half}", source.lateral.abs())
        }
    };
    if mark.is_held {
        return format!("{place}; just now");
    }
    format!("{place}; strength {:.2}", source.strength)
}

fn hearing_aid(ui: &mut Ui, view: &View, settings: &mut AnalysisSettings) {
    ui.horizontal(|ui| {
        if button(
            ui,
            "Hearing aid…",
            "A SOFA file with four receivers. The project stores its path.",
        ) {
            view.ask_for_file(files::load_hearing_aid());
        }
        if settings.hearing_aid.is_some() && button(ui, "Clear", "Go back to the simulation") {
            settings.hearing_aid = None;
        }
        theme::note(
            ui,
            settings.hearing_aid.as_deref().map_or("simulated on a rigid sphere".into(), file_name),
        );
    });
}

fn training(ui: &mut Ui, view: &View, training: &Training, is_aid: bool) {
    let gain = if is_aid { "front, back and height" } else { "several sources at once" };
    match training {
        Training::NotNeeded => theme::note(
            ui,
            "The head is unknown: left and right can be told, front and back at times, height never.",
        ),
        Training::Done => theme::note(
            ui,
            "The head is known. Where front, back or height stays in doubt, the cone is drawn.",
        ),
        Training::Failed(cause) => {
            ui.colored_label(
                theme::RED,
                format!("Only left and right are shown, because {cause}."),
            );
        }
        Training::Running(percent) => {
            ui.horizontal(|ui| {
                if button(ui, "Cancel", &format!("Stop learning to place {gain}")) {
                    view.send(Command::AllowTraining(false));
                }
                let bar = ProgressBar::new(f32::from(*percent) / 100.0);
                ui.add(bar.text(format!("Learning to place {gain}")));
            });
        }
        Training::Declined => {
            if button(ui, "Learn this head", &format!("It takes some seconds, and places {gain}")) {
                view.send(Command::AllowTraining(true));
            }
        }
    }
}
