//! The line on which a listener marks a rating or a distance.

use earprint_core::experiment::run::Action;
use earprint_core::experiment::{Grading, Scale};
use egui::text::LayoutJob;
use egui::{
    Align, Align2, FontId, Key, Modifiers, Painter, Pos2, Rect, RichText, Sense, Stroke, Ui,
    WidgetInfo, pos2, vec2,
};

use super::run::act;
use crate::editor::{View, theme};

const LONGEST_LINE: f32 = 720.0;
/// At each end of the line, for half of a caption.
const MARGIN: f32 = 80.0;
const HEIGHT: f32 = 170.0;
const DOT_RADIUS: f32 = 11.0;
const SHIFT_PRESSES: i32 = 5;
#[rustfmt::skip]
const DIGITS: [Key; 9] =
    [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7, Key::Num8, Key::Num9];

/// Fills the window but for `reserved` points below.
pub fn show(ui: &mut Ui, view: &View, scale: &Scale, mark: Option<f32>, reserved: f32) {
    let size = ui.available_size() - vec2(0.0, reserved);
    ui.allocate_ui(size, |ui| {
        ui.set_min_size(size);
        ui.vertical_centered(|ui| {
            ui.add_space((size.y - HEIGHT).max(0.0) / 3.0);
            ui.label(RichText::new(&scale.question).heading());
            line(ui, view, scale, mark);
        });
    });
    follow_keys(ui, view, scale.grading);
}

fn line(ui: &mut Ui, view: &View, scale: &Scale, mark: Option<f32>) {
    let width = ui.available_width().min(LONGEST_LINE + 2.0 * MARGIN);
    let (response, painter) = ui.allocate_painter(vec2(width, HEIGHT), Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::labeled(egui::accesskit::Role::Canvas, true, "Scale"));
    let line = Rect::from_center_size(response.rect.center(), vec2(width - 2.0 * MARGIN, 0.0));
    let place = |share: f32| pos2(line.left() + share * line.width(), line.center().y);
    if let Some(pointer) = response.interact_pointer_pos() {
        act(view, Action::MarkAt((pointer.x - line.left()) / line.width()));
    }

    let stroke = Stroke::new(2.0, theme::MUTED);
    painter.line_segment([place(0.0), place(1.0)], stroke);
    let captions = scale.captions();
    let caption_width = (line.width() / (captions.len() - 1) as f32 - 10.0).min(2.0 * MARGIN);
    for (share, text) in captions {
        let at = place(share);
        painter.line_segment([at - vec2(0.0, 8.0), at + vec2(0.0, 8.0)], stroke);
        caption(&painter, at + vec2(0.0, 20.0), text, caption_width);
    }
    if let Grading::Points(count) = scale.grading {
        for point in 1..=count {
            let at = place(scale.grading.share_of(point as f32));
            painter.circle(at, DOT_RADIUS - 2.0, theme::STAGE, stroke);
            let font = FontId::proportional(13.5);
            painter.text(at - vec2(0.0, 18.0), Align2::CENTER_BOTTOM, point, font, theme::MUTED);
        }
    }
    if let Some(value) = mark {
        painter.circle_filled(place(scale.grading.share_of(value)), DOT_RADIUS, theme::ACCENT);
    }
}

/// Centred below its `top`, on as many lines as it needs.
fn caption(painter: &Painter, top: Pos2, text: String, width: f32) {
    let mut job = LayoutJob::simple(text, FontId::proportional(13.5), theme::TEXT, width);
    job.halign = Align::Center;
    painter.galley(top, painter.layout_job(job), theme::TEXT);
}

fn follow_keys(ui: &mut Ui, view: &View, grading: Grading) {
    let presses =
        |modifiers, key| ui.input_mut(|input| input.count_and_consume_key(modifiers, key));
    for (modifiers, step) in [(Modifiers::SHIFT, SHIFT_PRESSES), (Modifiers::NONE, 1)] {
        for (key, step) in [(Key::ArrowLeft, -step), (Key::ArrowRight, step)] {
            for _ in 0..presses(modifiers, key) {
                act(view, Action::NudgeMark(step));
            }
        }
    }
    if let Grading::Points(count) = grading {
        for (point, key) in (1..=count).zip(DIGITS) {
            if presses(Modifiers::NONE, key) > 0 {
                act(view, Action::MarkAt(grading.share_of(point as f32)));
            }
        }
    }
}

/// The mark in words, or what to do if there is none.
pub fn instruction(scale: &Scale, mark: Option<f32>) -> String {
    match (mark, scale.grading) {
        (None, _) => "Mark your answer on the line.".to_owned(),
        (Some(metres), Grading::Metres) => format!("Marked at {metres} m"),
        (Some(point), Grading::Points(count)) => format!("Marked at {point} of {count}"),
        (Some(value), Grading::Line) => format!("Marked at {value} of 100"),
    }
}
