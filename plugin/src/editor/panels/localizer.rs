use std::sync::{Arc, Weak};

use earprint_core::geometry::{Direction, nearest};
use earprint_core::localize::{Classifier, Model, Source, Verdict};
use egui::{ProgressBar, Ui, vec2};

use crate::command::Command;
use crate::editor::controls::{Setting, button, choice, label};
use crate::editor::plot::{AZIMUTH, Axis, ELEVATION, Plot};
use crate::editor::{View, theme};
use crate::host::layout::Layout;
use crate::project::{AnalysisSettings, Edit};
use crate::services::analysis::{ESTIMATES_PER_SECOND, HISTORY_SECONDS, Readings, Training};
use crate::services::files::{self, file_name};

/// The map has a point every 5°.
const COLUMNS: usize = 73;
const ROWS: usize = 37;

#[derive(Default)]
pub struct LocalizerPanel {
    /// For each point of the map, the nearest of this model's directions, if any is near.
    lookup: (Weak<Model>, Vec<Option<usize>>),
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
        self.map(ui, readings);
        history(ui, readings);
        ui.allocate_ui(vec2(ui.available_width(), 62.0), |ui| {
            ui.set_min_height(62.0);
            verdict(ui, readings, &mut settings);
        });
        let tip = "Longer is steadier, and shorter follows motion sooner";
        let default = AnalysisSettings::default().integration_seconds;
        Setting {
            name: "Integration",
            range: AnalysisSettings::INTEGRATION_SECONDS,
            unit: " s",
            default,
            tip,
        }
        .show(ui, &mut settings.integration_seconds);
        ui.add_enabled_ui(readings.training != Training::NotNeeded, |ui| {
            ui.horizontal(|ui| {
                let (mut index, tip) = (settings.classifier as usize, "How a known head's sphere is split into classes. The full grid is the most exact.");
                label(ui, "Classifier", tip);
                choice(ui, "Classifier", &mut index, &Classifier::ALL.map(Classifier::name), tip);
                settings.classifier = Classifier::ALL[index];
            })
        });
        if is_aid {
            hearing_aid(ui, view, &mut settings);
        } else if !settings.hears_output || view.values.is_input_binaural {
            let tip = "Tick this only if the input was made with the HRTF that is chosen. With another head, front and back would be guesses.";
            ui.checkbox(&mut settings.knows_input_head, "The input was made with this HRTF")
                .on_hover_text(tip);
        }
        training(ui, view, &readings.training);
        if settings != view.state.analysis {
            view.edit(Edit::Analysis(settings));
        }
    }

    fn map(&mut self, ui: &mut Ui, readings: &Readings) {
        let tip = "How likely each direction is, from the average (dark) to the best (light). A ring or a band is a cone of confusion.";
        let plot = Plot::new(ui, vec2(ui.available_width(), 180.0), [AZIMUTH, ELEVATION], tip);
        let Some(model) = readings.model.as_ref().filter(|_| !readings.estimate.map.is_empty())
        else {
            return;
        };
        if self.lookup.0.as_ptr() != Arc::as_ptr(model) {
            let cells: Vec<_> = model.directions().collect();
            let points = (0..ROWS * COLUMNS).map(|index| {
                Direction::new(
                    180.0 - 5.0 * (index % COLUMNS) as f32,
                    5.0 * (index / COLUMNS) as f32 - 90.0,
                )
            });
            let points = points.map(|point| {
                if model.knows_polar() {
                    point
                } else {
                    Direction::from_interaural(point.lateral(), 0.0)
                }
            });
            self.lookup = (
                Arc::downgrade(model),
                points
                    .map(|point| {
                        Some(nearest(&cells, point))
                            .filter(|&cell| cells[cell].angle_to(point) < 12.0)
                    })
                    .collect(),
            );
        }
        plot.heat(
            &Vec::from_iter(
                self.lookup
                    .1
                    .iter()
                    .map(|cell| cell.map_or(0.0, |cell| readings.estimate.map[cell].powi(3))),
            ),
            COLUMNS,
        );
        for direction in readings.estimate.sources.iter().filter_map(|source| source.direction) {
            plot.painter.circle_stroke(
                plot.place([direction.azimuth(), direction.elevation()]),
                7.0,
                (2.0, theme::AMBER),
            );
        }
    }
}

fn history(ui: &mut Ui, readings: &Readings) {
    let knows_polar = readings.model.as_ref().is_some_and(|model| model.knows_polar());
    let lateral = Axis {
        ends: [100.0, -100.0],
        ticks: &[(90.0, "Left"), (45.0, "45°"), (0.0, "Centre"), (-45.0, "-45°"), (-90.0, "Right")],
    };
    let time = Axis {
        ends: [-HISTORY_SECONDS, 0.0],
        ticks: &[(0.0, "Now"), (-4.0, "-4 s"), (-8.0, "-8 s")],
    };
    let (across, tip) = if knows_polar {
        (AZIMUTH, "Azimuth over time")
    } else {
        (lateral, "The lateral angle over time")
    };
    let plot = Plot::new(ui, vec2(ui.available_width(), 130.0), [across, time], tip);
    for (age, source) in readings
        .history
        .iter()
        .rev()
        .enumerate()
        .flat_map(|(age, sources)| sources.iter().map(move |source| (age, source)))
    {
        if let Some(angle) = if knows_polar {
            source.direction.map(Direction::azimuth)
        } else {
            Some(source.lateral)
        } {
            plot.dot(
                [angle, -(age as f32) / ESTIMATES_PER_SECOND],
                1.2 + 1.5 * source.strength,
                theme::AMBER,
            );
        }
    }
}

fn verdict(ui: &mut Ui, readings: &Readings, settings: &mut AnalysisSettings) {
    if readings.estimate.verdict == Verdict::Located {
        ui.spacing_mut().item_spacing.y = 2.0;
        return readings
            .estimate
            .sources
            .iter()
            .for_each(|source| _ = ui.colored_label(theme::AMBER, describe(source)));
    }
    theme::note(ui, readings.estimate.verdict.explanation());
    if !settings.hears_output
        && button(ui, "Analyse the output instead", "Show where the rendered sound is heard")
    {
        settings.hears_output = true;
    }
}

fn describe(source: &Source) -> String {
    let place = match source.direction {
        Some(direction) => format!(
            "Azimuth {:.0}°, elevation {:.0}°",
            direction.azimuth().round() + 0.0,
            direction.elevation().round() + 0.0
        ),
        None => format!(
            "{:.0}° to the {}, on a cone",
            source.lateral.abs(),
            if source.lateral < 0.0 { "right" } else { "left" }
        ),
    };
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

fn training(ui: &mut Ui, view: &View, training: &Training) {
    match training {
        Training::NotNeeded => theme::note(
            ui,
            "The head is unknown, so only left and right can be told: not front, back or height.",
        ),
        Training::Done => theme::note(
            ui,
            "The head is known. Front, back and height are least sure near the median plane.",
        ),
        Training::Failed(cause) => {
            _ = ui.colored_label(
                theme::RED,
                format!("Only left and right are shown, because {cause}."),
            )
        }
        Training::Running(percent) => {
            ui.horizontal(|ui| {
                if button(ui, "Cancel", "Stop learning, and show left and right alone") {
                    view.send(Command::AllowTraining(false));
                }
                ui.add(
                    ProgressBar::new(f32::from(*percent) / 100.0)
                        .text("Learning this head; left and right until then"),
                );
            });
        }
        Training::Declined => {
            if button(
                ui,
                "Learn this head",
                "It takes some seconds, and adds front, back and height",
            ) {
                view.send(Command::AllowTraining(true));
            }
        }
    }
}
