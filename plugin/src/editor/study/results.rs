use earprint_core::experiment::{Score, comparisons, guide_lines};
use earprint_core::geometry::wrap_degrees;
use egui::{Grid, Label, RichText, ScrollArea, Stroke, Ui, vec2};

use crate::command::Command;
use crate::editor::controls::{Setting, button};
use crate::editor::plot::{Axis, ELEVATION, Plot};
use crate::editor::{View, theme};
use crate::services::files::file_name;
use crate::services::study::{Results, StudyCommand};

const AZIMUTH: Axis =
    Axis { ends: [-180.0, 180.0], ticks: &[(-180.0, "-180°"), (0.0, "0°"), (180.0, "180°")] };

pub fn show(ui: &mut Ui, view: &View) {
    let results = &view.study.results;
    let scores = &results.scores;
    ui.horizontal(|ui| {
        ui.heading("Results");
        if button(ui, "Close", "Back to the scene. The files stay as they are.") {
            view.send(Command::Study(StudyCommand::CloseResults));
        }
        let names: Vec<_> = results.files().map(file_name).collect();
        ui.add(Label::new(RichText::new(names.join(", ")).small().weak()).truncate());
    });
    let mut tolerance = results.tolerance;
    let setting = Setting {
        name: "Tolerance",
        range: 1.0..=90.0,
        unit: "°",
        default: Results::PAPERS_TOLERANCE,
        tip: "An answer is correct within this angle of its target",
    };
    if setting.show(ui, &mut tolerance) {
        view.send(Command::Study(StudyCommand::SetTolerance(tolerance)));
    }
    let height = (ui.available_height() - 215.0 - 20.0 * scores.len() as f32) / 2.0;
    ScrollArea::both().auto_shrink(false).show(ui, |ui| {
        let width = (ui.available_width() - 110.0) / scores.len() as f32 - 14.0;
        let side = width.min(height + 33.0).clamp(150.0, 260.0);
        let grid = Grid::new("scores").spacing([10.0, 3.0]).min_row_height(16.0);
        grid.show(ui, |ui| table(ui, scores, side, results.tolerance));
        theme::note(
            ui,
            "Brackets hold 95% intervals over trials. The plots show answers (up) against targets \
             (across).",
        );
        for sentence in comparisons(scores) {
            ui.label(sentence);
        }
    });
}

fn table(ui: &mut Ui, scores: &[Score], side: f32, tolerance: f32) {
    let mut row = |name: &str, cell: &dyn Fn(&mut Ui, &Score)| {
        theme::note(ui, name);
        scores.iter().for_each(|score| cell(ui, score));
        ui.end_row();
    };
    row("", &|ui, score| _ = ui.colored_label(theme::ACCENT, &score.condition));
    row("Trials", &|ui, score| _ = ui.label(score.answers.len().to_string()));
    for (index, (_, name)) in Score::FIGURES.into_iter().enumerate() {
        row(name, &|ui, score| {
            _ = ui.label(
                score.figures[index].map_or("no such targets".into(), |figure| figure.to_string()),
            )
        });
    }
    for (angle, name) in ["Azimuth", "Elevation"].into_iter().enumerate() {
        row(name, &|ui, score| {
            let axes = [0, 1].map(|_| {
                if angle == 0 {
                    AZIMUTH
                } else {
                    Axis { ticks: &[(-90.0, "-90°"), (0.0, "0°"), (90.0, "90°")], ..ELEVATION }
                }
            });
            let plot = Plot::new(
                ui,
                vec2(side, side - 33.0),
                axes,
                "Correct answers lie between the rising lines, and confusions between the falling ones",
            );
            for (ends, is_confusion) in guide_lines(angle, tolerance) {
                let colour = if is_confusion { theme::AMBER } else { theme::ACCENT };
                plot.line(ends, Stroke::new(1.0, colour.gamma_multiply(0.4)));
            }
            score.answers.iter().for_each(|answer| {
                plot.dot(
                    [answer.target[angle], answer.response[angle]].map(wrap_degrees),
                    2.2,
                    theme::TEXT,
                )
            });
        });
    }
}
