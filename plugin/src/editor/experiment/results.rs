//! The scores of the results that are open: verdicts, a table, the listeners, and plots.

use earprint_core::experiment::{Factor, Figure, Metric, Score, USUAL_TOLERANCE, guide_lines};
use earprint_core::geometry::wrap_degrees;
use egui::{Grid, Label, RichText, ScrollArea, Stroke, Ui, vec2};

use crate::editor::controls::{SettingRow, button, choice, label};
use crate::editor::plot::{Plot, PlotAxis};
use crate::editor::{View, theme};
use crate::instance::command::{Command, ExperimentCommand};
use crate::instance::files;
use crate::instance::files::file_name;
use crate::instance::snapshot::Results;

const AZIMUTH: PlotAxis = PlotAxis {
    ends: [-180.0, 180.0],
    ticks: &[(-180.0, "-180°"), (0.0, "0°"), (180.0, "180°")],
};
const ELEVATION: PlotAxis =
    PlotAxis { ends: [-90.0, 90.0], ticks: &[(-90.0, "-90°"), (0.0, "0°"), (90.0, "90°")] };
const NAMES_WIDTH: f32 = 130.0;
/// More than this would only fill a small plot, and slow every frame.
const MAX_DOTS: usize = 2000;

pub fn show(ui: &mut Ui, view: &View) {
    let results = &view.experiment.results;
    heading(ui, view);
    if !results.is_quick_test {
        settings(ui, view);
    }
    let width = ui.available_width() - 12.0;
    ScrollArea::both().auto_shrink(false).show(ui, |ui| {
        ui.scope(|ui| {
            ui.set_max_width(width);
            for note in &results.notes {
                theme::caution(ui, note);
            }
            for verdict in &results.verdicts {
                let text = RichText::new(verdict);
                ui.add(
                    Label::new(if results.is_quick_test { text.size(16.0) } else { text }).wrap(),
                );
            }
            theme::note(ui, Score::meaning_of_brackets(&results.scores));
        });
        let side = ((width - NAMES_WIDTH) / results.scores.len() as f32 - 12.0).clamp(130.0, 260.0);
        let grid = Grid::new("scores").spacing([10.0, 3.0]).min_row_height(16.0);
        grid.show(ui, |ui| table(ui, results, side));
    });
}

fn heading(ui: &mut Ui, view: &View) {
    ui.horizontal(|ui| {
        ui.heading("Results");
        if button(ui, "Close", "Back to the scene. The files stay as they are.") {
            view.send(Command::Experiment(ExperimentCommand::CloseResults));
        }
        if button(ui, "Export…", "One row for each listener and condition, as CSV") {
            view.ask_for_file(files::experiment::export_scores());
        }
        let names: Vec<_> = view.experiment.results.files().map(file_name).collect();
        ui.add(Label::new(RichText::new(names.join(", ")).small().weak()).truncate());
    });
}

fn settings(ui: &mut Ui, view: &View) {
    let results = &view.experiment.results;
    let mut scoring = results.scoring.clone();
    let tolerance = SettingRow {
        name: "Tolerance",
        range: 1.0..=90.0,
        unit: "°",
        default: USUAL_TOLERANCE,
        tip: "An answer is correct within this angle of its target",
    };
    tolerance.show(ui, &mut scoring.tolerance);
    ui.horizontal(|ui| {
        let tip = "The measure to compare on. Choose it before the experiment: among many measures, \
                   one may well differ by chance.";
        label(ui, "Verdict on", tip);
        let metrics = Score::measured(&results.scores);
        if let Some(mut index) = metrics.iter().position(|metric| *metric == scoring.metric) {
            let labels: Vec<_> = metrics.iter().map(|metric| metric.label()).collect();
            let names: Vec<_> = labels.iter().map(String::as_str).collect();
            choice(ui, "Measure", &mut index, &names, tip);
            scoring.metric = metrics[index].clone();
        }
        if results.has_stimuli {
            for (factor, name, tip) in [
                (Factor::Condition, "Conditions", "Compare the heads, over all stimuli"),
                (Factor::Stimulus, "Stimuli", "Compare the stimuli, over all heads"),
                (Factor::Both, "Both", "Compare each head with each stimulus"),
            ] {
                ui.selectable_value(&mut scoring.factor, factor, name).on_hover_text(tip);
            }
        }
    });
    if scoring != results.scoring {
        view.send(Command::Experiment(ExperimentCommand::SetScoring(scoring)));
    }
}

fn row(ui: &mut Ui, name: &str, cells: impl IntoIterator<Item = impl Into<RichText>>) {
    theme::note(ui, name);
    for cell in cells {
        ui.label(cell.into());
    }
    ui.end_row();
}

fn table(ui: &mut Ui, results: &Results, plot_side: f32) {
    let scores = &results.scores;
    let names = || scores.iter().map(|score| RichText::new(&score.condition).color(theme::ACCENT));
    row(ui, "", names());
    if Score::are_of_group(scores) {
        row(ui, "Listeners", scores.iter().map(|score| score.listeners.len().to_string()));
    }
    row(ui, "Trials", scores.iter().map(|score| score.trials().to_string()));
    let metrics = Score::measured(&results.scores);
    for metric in &metrics {
        row(ui, &metric.label(), scores.iter().map(|score| Figure::cell(score.figure(metric))));
    }
    if metrics.contains(&Metric::Correct) {
        for (angle, name) in ["Azimuth", "Elevation"].into_iter().enumerate() {
            theme::note(ui, format!("{name}:\nanswer (up)\nagainst target"));
            for score in scores {
                plot(ui, score, angle, plot_side, results.scoring.tolerance);
            }
            ui.end_row();
        }
    }
    if !results.listeners.is_empty() {
        row(ui, &results.scoring.metric.label(), names());
    }
    for (listener, figures) in &results.listeners {
        row(ui, listener, figures.iter().copied().map(Figure::cell));
    }
}

fn plot(ui: &mut Ui, score: &Score, angle: usize, side: f32, tolerance: f32) {
    let axes = [0, 1].map(|_| if angle == 0 { AZIMUTH } else { ELEVATION });
    let tip =
        "Correct answers lie between the rising lines, and confusions between the falling ones";
    let plot = Plot::new(ui, vec2(side, side - 33.0), axes, tip);
    for (ends, is_confusion) in guide_lines(angle, tolerance) {
        let colour = if is_confusion { theme::AMBER } else { theme::ACCENT };
        plot.line(ends, Stroke::new(1.0, colour.gamma_multiply(0.4)));
    }
    for answer in score.pointed(MAX_DOTS) {
        let point = answer.map(|angles| wrap_degrees(angles[angle]));
        plot.dot(point, 2.2, theme::TEXT.gamma_multiply(0.6));
    }
}
