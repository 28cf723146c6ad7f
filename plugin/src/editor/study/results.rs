use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};

use earprint_core::experiment::{Answer, Score, comparisons, guide_lines, load_results, score};
use earprint_core::geometry::wrap_degrees;
use egui::{Grid, RichText, ScrollArea, Stroke, Ui, vec2};

use crate::editor::controls::{Setting, button};
use crate::editor::picker::file_name;
use crate::editor::plot::{Axis, ELEVATION, Plot};
use crate::editor::{View, theme};

const PAPERS_TOLERANCE: f32 = 20.0;
const AZIMUTH: Axis =
    Axis { ends: [-180.0, 180.0], ticks: &[(-180.0, "-180°"), (0.0, "0°"), (180.0, "180°")] };

#[derive(Default)]
pub struct Results {
    /// By file, so that none is pooled twice.
    files: BTreeMap<PathBuf, Vec<Answer>>,
    loading: Option<Receiver<(PathBuf, Vec<Answer>)>>,
    tolerance: Option<f32>,
    scores: Vec<Score>,
}

impl Results {
    pub fn replace(&mut self, file: PathBuf, answers: Vec<Answer>) {
        self.files.clear();
        self.add(file, answers);
    }

    fn add(&mut self, file: PathBuf, answers: Vec<Answer>) {
        self.files.insert(file.canonicalize().unwrap_or(file), answers);
        self.rescore();
    }

    fn rescore(&mut self) {
        self.scores = score(
            &Vec::from_iter(self.files.values().flatten().cloned()),
            self.tolerance.unwrap_or(PAPERS_TOLERANCE),
        );
    }

    pub fn open_button(&mut self, ui: &mut Ui, view: &View) {
        if button(
            ui,
            if self.scores.is_empty() { "Open results…" } else { "Pool more results…" },
            "Score a results file, together with any that are open",
        ) {
            let (sender, receiver) = mpsc::channel();
            self.loading = Some(receiver);
            view.picker.open("Open results", &["csv"], move |_, path| {
                let answers = load_results(path)?;
                let notice = format!("{} holds {} answers.", file_name(path), answers.len());
                sender.send((path.to_owned(), answers)).ok();
                Ok(notice)
            });
        }
    }

    /// Returns whether there are any.
    pub fn show(&mut self, ui: &mut Ui) -> bool {
        if let Some((file, answers)) =
            self.loading.as_ref().and_then(|loading| loading.try_recv().ok())
        {
            self.add(file, answers);
        }
        if self.scores.is_empty() {
            return false;
        }
        let mut tolerance = self.tolerance.unwrap_or(PAPERS_TOLERANCE);
        ui.horizontal(|ui| {
            ui.heading("Results");
            if button(ui, "Close", "Back to the scene. The files stay as they are.") {
                *self = Self::default();
            }
            ui.add(
                egui::Label::new(
                    RichText::new(
                        Vec::from_iter(self.files.keys().map(|file| file_name(file))).join(", "),
                    )
                    .small()
                    .weak(),
                )
                .truncate(),
            );
        });
        let tip = "An answer is correct within this angle of its target";
        if (Setting {
            name: "Tolerance",
            range: 1.0..=90.0,
            unit: "°",
            default: PAPERS_TOLERANCE,
            tip,
        })
        .show(ui, &mut tolerance)
        {
            self.tolerance = Some(tolerance);
            self.rescore();
        }
        let height = (ui.available_height() - 215.0 - 20.0 * self.scores.len() as f32) / 2.0;
        ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            let side = ((ui.available_width() - 110.0) / self.scores.len().max(1) as f32 - 14.0).min(height + 33.0).clamp(150.0, 260.0);
            Grid::new("scores").spacing([10.0, 3.0]).min_row_height(16.0).show(ui, |ui| self.table(ui, side, tolerance));
            theme::note(ui, "Brackets hold 95% intervals over trials. The plots show answers (up) against targets (across).");
            comparisons(&self.scores).into_iter().for_each(|sentence| _ = ui.label(sentence));
        });
        true
    }

    fn table(&self, ui: &mut Ui, side: f32, tolerance: f32) {
        let mut row = |name: &str, cell: &dyn Fn(&mut Ui, &Score)| {
            theme::note(ui, name);
            self.scores.iter().for_each(|score| cell(ui, score));
            ui.end_row();
        };
        row("", &|ui, score| _ = ui.colored_label(theme::ACCENT, &score.condition));
        row("Trials", &|ui, score| _ = ui.label(score.answers.len().to_string()));
        for (index, (_, name)) in Score::FIGURES.into_iter().enumerate() {
            row(name, &|ui, score| {
                _ = ui.label(
                    score.figures[index]
                        .map_or("no such targets".into(), |figure| figure.to_string()),
                )
            });
        }
        for (angle, name) in ["Azimuth", "Elevation"].into_iter().enumerate() {
            row(name, &|ui, score| {
                let axes = [0, 1].map(|_| {
                    if angle == 0 {
                        AZIMUTH
                    } else {
                        Axis {
                            ticks: &[(-90.0, "-90°"), (0.0, "0°"), (90.0, "90°")], ..ELEVATION
                        }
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
}
