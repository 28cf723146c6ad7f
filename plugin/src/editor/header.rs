//! The bar at the top of the window.

use egui::{Align, Align2, Layout, Rect, RichText, Sense, Ui, vec2};

use super::{View, theme};

pub fn show(ui: &mut Ui, view: &View) {
    let parameters = view.parameters;
    let condition = view.values.condition;
    ui.horizontal(|ui| {
        let name = if view.values.is_multi { "Earprint Multi" } else { "Earprint" };
        ui.heading(RichText::new(name).color(theme::ACCENT));
        ui.add_space(14.0);
        ui.label("HRTF");
        view.choice(ui, &parameters.hrtf, "Whose ears you hear through. All are level-matched.");
        if view.state.playing(condition) != condition {
            theme::caution(ui, "This slot is empty, so Personal is playing.");
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            view.toggle(ui, &parameters.bypass, "Bypass", "Fade to the unprocessed input");
            meters(ui, view.levels.outputs);
        });
    });
}

fn meters(ui: &mut Ui, levels: [f32; 2]) {
    let (rect, response) = ui.allocate_exact_size(vec2(130.0, 22.0), Sense::hover());
    let painter = ui.painter();
    for (ear, (level, name)) in levels.into_iter().zip(["L", "R"]).enumerate() {
        let corner = rect.min + vec2(12.0, 2.0 + 11.0 * ear as f32);
        let bar = Rect::from_min_size(corner, vec2(118.0, 7.0));
        let filled = bar.with_max_x(bar.left() + level.min(1.0) * bar.width());
        let label_at = bar.left_center() - vec2(8.0, 0.0);
        painter.text(label_at, Align2::CENTER_CENTER, name, theme::small(), theme::MUTED);
        painter.rect_filled(bar, 2.0, theme::STAGE);
        painter.rect_filled(filled, 2.0, if level > 1.0 { theme::RED } else { theme::ACCENT });
    }
    response.on_hover_text("Output peaks, from -60 to 0 dB. Red is above 0 dB.");
}
