//! The plots of what has been measured.

use earprint_core::hrtf::BIN_HZ;
use earprint_core::measure::headphones::{FitCheck, frequencies};
use earprint_core::measure::{
    Curves, LoudspeakerReport, MeasuredHeadphones, MeasuredLoudspeakers, MedianPlane, Preview,
};
use egui::{Color32, Grid, Stroke, Ui, vec2};

use crate::editor::plot::{DECADES, Plot, PlotAxis};
use crate::editor::{sentence, theme};
use crate::instance::snapshot::Review;

const EARS: [(Color32, &str); 2] = [(theme::ACCENT, "left ear"), (theme::AMBER, "right ear")];
const KILOHERTZ: PlotAxis = PlotAxis {
    ends: [0.0, MedianPlane::TOP_KHZ],
    ticks: &[(0.0, "0"), (4.0, "4"), (8.0, "8 kHz"), (12.0, "12"), (16.0, "16")],
};
const LEVELS: PlotAxis = PlotAxis {
    ends: MedianPlane::RANGE_DB,
    ticks: &[(-20.0, "-20"), (-10.0, "-10"), (0.0, "0 dB"), (10.0, "10")],
};

fn legend<'a>(ui: &mut Ui, entries: impl IntoIterator<Item = (Color32, &'a str)>) {
    ui.horizontal_wrapped(|ui| {
        for (colour, name) in entries {
            ui.colored_label(colour, format!("— {name}"));
        }
    });
}

/// Draws levels that lie `step` apart, from 0 on.
fn curve(plot: &Plot, levels_db: &[f32], step: f32, colour: Color32) {
    let points = levels_db.iter().enumerate().map(|(index, &db)| [index as f32 * step, db]);
    plot.line(points, Stroke::new(1.5, colour));
}

pub fn preview(ui: &mut Ui, preview: &Preview, height: f32) {
    theme::section(ui, "Microphones and room");
    for cause in preview.problem.iter().chain(&preview.advice) {
        theme::caution(ui, sentence(cause));
    }
    let height = height.min(ui.available_height() - 30.0).max(60.0);
    ui.columns(2, |columns| {
        let size = vec2(columns[0].available_width(), height);
        legend(&mut columns[0], EARS);
        let tip = "Facing the loudspeaker, well seated microphones give curves that are much alike";
        let plot = Plot::new(&mut columns[0], size, [KILOHERTZ, LEVELS], tip);
        for (levels_db, (colour, _)) in preview.ears_db.iter().zip(EARS) {
            curve(&plot, levels_db, BIN_HZ / 1e3, colour);
        }

        legend(&mut columns[1], [(theme::TEXT, "echoes")]);
        // The sound arrives half a millisecond in.
        let time = PlotAxis {
            ends: [0.0, preview.echo_db.len() as f32 * Preview::ECHO_STEP_MS],
            ticks: &[(0.5, "0"), (5.5, "5"), (10.5, "10 ms"), (15.5, "15")],
        };
        let level = PlotAxis {
            ends: [-40.0, 3.0],
            ticks: &[(0.0, "0 dB"), (-15.0, "-15"), (-30.0, "-30")],
        };
        let tip =
            "A second peak within 3 ms of the first comes from a desk, a wall or a chair back";
        let plot = Plot::new(&mut columns[1], size, [time, level], tip);
        curve(&plot, &preview.echo_db, Preview::ECHO_STEP_MS, theme::TEXT);
    });
}

pub fn ears(ui: &mut Ui, review: &Review) {
    theme::section(ui, "Your ears beside the ruler's");
    ui.label(review.comparison.to_string());
    legend(ui, EARS.into_iter().chain([(theme::MUTED, "the ruler's")]));
    let rows = review.median_plane.0.chunks(2);
    let height = ui.available_height() / rows.len() as f32 - 34.0;
    for row in rows {
        ui.columns(2, |columns| {
            columns.iter_mut().zip(row).for_each(|(ui, curves)| direction(ui, curves, height));
        });
    }
}

fn direction(ui: &mut Ui, curves: &Curves, height: f32) {
    ui.label(curves.name);
    let tip = "The notches above 5 kHz tell you a sound's elevation, and differ from ear to ear";
    let plot = Plot::new(ui, vec2(ui.available_width(), height), [KILOHERTZ, LEVELS], tip);
    curve(&plot, &curves.ruler, BIN_HZ / 1e3, theme::MUTED);
    for (levels_db, (colour, _)) in [&curves.left, &curves.right].into_iter().zip(EARS) {
        curve(&plot, levels_db, BIN_HZ / 1e3, colour);
    }
}

pub fn loudspeakers(ui: &mut Ui, measured: &MeasuredLoudspeakers) {
    theme::section(ui, "Your loudspeakers");
    let colour = |index: usize| theme::TRACKS[index % theme::TRACKS.len()];
    unchecked(
        ui,
        "where each loudspeaker stands, beyond its side: it is taken to be where its layout says. \
         An LFE is not measured, and head turns are worked out from this one position.",
    );
    ui.columns(2, |columns| {
        let [table, decays] = columns else { return };
        Grid::new("loudspeakers").striped(true).show(table, |ui| {
            for title in ["", "Delay", "Level", "Above the noise"] {
                theme::note(ui, title);
            }
            ui.end_row();
            for (index, report) in measured.reports.iter().enumerate() {
                ui.colored_label(colour(index), report.name);
                ui.label(format!("{:.1} ms", 1e3 * report.delay_seconds));
                ui.label(format!("{:.1} dB", report.level_db));
                ui.label(format!("{:.0} dB", report.snr_db));
                ui.end_row();
            }
        });
        let seconds = measured.room.seconds();
        let mut ticks = vec![(0.25, "0.25 s"), (0.5, "0.5"), (1.0, "1"), (2.0, "2"), (3.0, "3")];
        ticks.retain(|&(tick, _)| tick <= seconds.max(0.5));
        let time = PlotAxis { ends: [0.0, seconds.max(0.5)], ticks: &ticks };
        let level = PlotAxis {
            ends: [-80.0, 3.0],
            ticks: &[(0.0, "0 dB"), (-20.0, "-20"), (-40.0, "-40"), (-60.0, "-60")],
        };
        let tip = "The room's decay. Where it met the noise, it goes on at the pace that it had.";
        let size = vec2(decays.available_width(), decays.available_height().min(340.0));
        let plot = Plot::new(decays, size, [time, level], tip);
        for (index, report) in measured.reports.iter().enumerate() {
            curve(&plot, &report.decay_db, LoudspeakerReport::STEP_SECONDS, colour(index));
        }
    });
}

pub fn headphones(ui: &mut Ui, measured: &MeasuredHeadphones) {
    let (title, not_known) = match measured.room_correction {
        Some(_) => (
            "Your headphones, against a flat target",
            "that the microphones sat just as they did for the loudspeakers, and that your \
             eardrums get what they got. Above 6 kHz the sound changes with each seating.",
        ),
        None => (
            "Your headphones, against the target for Earprint's heads",
            "the microphones' own colour, and your own ears' response to a diffuse field: the \
             target is the average ear's. Above 6 kHz the sound changes with each seating.",
        ),
    };
    theme::section(ui, title);
    let Some(check) = &measured.check else {
        return unchecked(ui, "the result, since the recording has no sixth seating.");
    };
    ui.colored_label(if check.is_good() { theme::TEXT } else { theme::AMBER }, check.to_string());
    unchecked(ui, not_known);
    let height = ui.available_height() / 2.0 - 34.0;
    for (ear, (colour, name)) in EARS.into_iter().enumerate() {
        legend(ui, [(colour, name), (theme::MUTED, "uncorrected")]);
        let levels = PlotAxis { ends: FitCheck::RANGE_DB, ..LEVELS };
        let tip = "How far the last seating lies from the target";
        let plot = Plot::new(ui, vec2(ui.available_width(), height), [DECADES, levels], tip);
        for (levels_db, colour) in [(&check.before_db, theme::MUTED), (&check.after_db, colour)] {
            let points = frequencies().zip(&levels_db[ear]).map(|(hz, &db)| [hz.log10(), db]);
            plot.line(points, Stroke::new(1.5, colour));
        }
    }
}

fn unchecked(ui: &mut Ui, text: &str) {
    theme::note(ui, format!("Not checked: {text}"));
}
