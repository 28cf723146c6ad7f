//! A sight that helps the listener to face ahead.

use earprint_core::experiment::Task;
use earprint_core::geometry::Direction;
use egui::{Sense, Stroke, Ui, Vec2, vec2};

use crate::editor::{View, theme};

/// The rim stands for this many times the plan's tolerance.
const REACH: f32 = 6.0;
const DOT_RADIUS: f32 = 7.0;

/// The dot is where the nose points, and the ring is what counts as ahead. It is `size` points wide.
pub fn sight(ui: &mut Ui, view: &View, task: &Task, size: f32) {
    let (response, painter) = ui.allocate_painter(Vec2::splat(size), Sense::hover());
    let (centre, radius) = (response.rect.center(), size / 2.0 - 2.0 * DOT_RADIUS);
    painter.circle(centre, radius, theme::PANEL, Stroke::new(1.0, theme::LINE));
    for arm in [vec2(radius, 0.0), vec2(0.0, radius)] {
        painter.line_segment([centre - arm, centre + arm], Stroke::new(1.0, theme::RAISED));
    }
    painter.circle_stroke(centre, radius / REACH, Stroke::new(2.0, theme::TEXT));

    let Some(nose) = view.tracker.pose().map(|head| head.nose()) else { return };
    let tolerances = nose.angle_to(Direction::FRONT) / task.head_tolerance_degrees;
    let way = vec2(-nose.vector().y, -nose.vector().z).normalized();
    let colour = if tolerances <= 1.0 { theme::ACCENT } else { theme::AMBER };
    painter.circle_filled(
        centre + way * radius * (tolerances / REACH).min(1.0),
        DOT_RADIUS,
        colour,
    );
}
