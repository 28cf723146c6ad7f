//! The window's size, and the grip that changes it.

use egui::{Id, Rect, Sense, Ui, Vec2, ViewportCommand, vec2};
use nice_plug_egui::resizable_window::paint_resize_corner;

pub const USUAL: Vec2 = vec2(1200.0, 680.0);
pub const SMALLEST: Vec2 = vec2(940.0, 560.0);
const LARGEST: Vec2 = vec2(4000.0, 3000.0);
pub const ZOOMS: [f32; 6] = [0.85, 1.0, 1.25, 1.5, 1.75, 2.0];
const GRIP: Vec2 = vec2(14.0, 14.0);

/// For hosts whose windows have no edge to drag.
pub fn grip(ui: &mut Ui) {
    let corner = ui.ctx().content_rect().max;
    let area = Rect::from_min_max(corner - GRIP, corner);
    let grip = ui.interact(area, Id::unique("grip"), Sense::drag());
    if let Some(pointer) = grip.interact_pointer_pos().filter(|_| grip.dragged()) {
        request(ui, pointer.to_vec2() + GRIP / 2.0);
    }
    paint_resize_corner(ui, &grip.on_hover_text("Drag to resize"));
}

/// Its index among the [`ZOOMS`]. A stored zoom may be any number.
pub fn nearest_zoom(zoom: f32) -> usize {
    let gap = |index: &usize| (ZOOMS[*index] - zoom).abs();
    (0..ZOOMS.len()).min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(0)
}

pub fn allowed(size: Vec2) -> Vec2 {
    size.clamp(SMALLEST, LARGEST)
}

pub fn request(ui: &Ui, size: Vec2) {
    ui.ctx().send_viewport_cmd(ViewportCommand::InnerSize(allowed(size)));
}
