//! Controls. Each has a tooltip, and each number has its unit, typed entry and a reset.

use std::ops::RangeInclusive;

use egui::{Button, ComboBox, DragValue, Response, Slider, Ui, vec2};
use nice_plug::prelude::{BoolParam, Enum, EnumParam, FloatParam, Param};

use super::{View, theme};
use crate::host::parameters::parse_with_unit;

const LABEL_WIDTH: f32 = 78.0;
const FIELD_WIDTH: f32 = 66.0;
const RESET_WIDTH: f32 = 20.0;

/// The controls for parameters.
impl View<'_> {
    /// A row with the parameter's name, a slider, a field and a reset.
    pub fn slider(&self, ui: &mut Ui, parameter: &FloatParam, tip: &str) {
        ui.horizontal(|ui| {
            let name = label(ui, parameter.name(), tip);
            // The slider runs over the host's 0 to 1, shifted so that a signed range is not filled in.
            let shift = if parameter.preview_plain(0.0) < 0.0 { 0.5 } else { 0.0 };
            let mut share = parameter.preview_normalized(self.pending.number(parameter)) - shift;
            if track(ui, &mut share, -shift..=1.0 - shift)
                .labelled_by(name.id)
                .on_hover_text(tip)
                .changed()
            {
                self.set(parameter, parameter.preview_plain(share + shift));
            }
            self.field(ui, parameter, FIELD_WIDTH, tip);
            if reset(ui, self.pending.number(parameter) != parameter.default_plain_value()) {
                self.set(parameter, parameter.default_plain_value());
            }
        });
    }

    /// The field alone. A right click resets it.
    pub fn field(&self, ui: &mut Ui, parameter: &FloatParam, width: f32, tip: &str) {
        let mut value = self.pending.number(parameter);
        let range = parameter.preview_plain(0.0)..=parameter.preview_plain(1.0);
        let response = field(ui, parameter.name(), &mut value, range, parameter.unit(), width)
            .on_hover_text(format!("{tip}\nDrag, or click to type. A right click resets."));
        if response.secondary_clicked() {
            self.set(parameter, parameter.default_plain_value());
        } else if response.changed() {
            self.set(parameter, value);
        }
    }

    pub fn switch(&self, ui: &mut Ui, parameter: &BoolParam, tip: &str) {
        let mut is_on = self.pending.value(parameter);
        if ui.checkbox(&mut is_on, parameter.name()).on_hover_text(tip).changed() {
            self.set(parameter, is_on);
        }
    }

    pub fn toggle(&self, ui: &mut Ui, parameter: &BoolParam, text: &str, tip: &str) {
        if ui
            .add(Button::new(text).selected(self.pending.value(parameter)))
            .on_hover_text(tip)
            .clicked()
        {
            self.set(parameter, !self.pending.value(parameter));
        }
    }

    pub fn choice<T: Enum + PartialEq + 'static>(
        &self,
        ui: &mut Ui,
        parameter: &EnumParam<T>,
        tip: &str,
    ) {
        let mut index = self.pending.value(parameter).to_index();
        if choice(ui, parameter.name(), &mut index, T::variants(), tip) {
            self.set(parameter, T::from_index(index));
        }
    }
}

/// A row for a number that is not a parameter.
pub struct Setting<'a> {
    pub name: &'a str,
    pub range: RangeInclusive<f32>,
    pub unit: &'static str,
    pub default: f32,
    pub tip: &'a str,
}

impl Setting<'_> {
    /// Returns whether the value changed.
    pub fn show(&self, ui: &mut Ui, value: &mut f32) -> bool {
        let before = *value;
        ui.horizontal(|ui| {
            let name = label(ui, self.name, self.tip);
            if track(ui, value, self.range.clone())
                .labelled_by(name.id)
                .on_hover_text(self.tip)
                .changed()
            {
                *value =
                    ((*value * 10.0).round() / 10.0).clamp(*self.range.start(), *self.range.end());
            }
            field(ui, self.name, value, self.range.clone(), self.unit, FIELD_WIDTH)
                .on_hover_text(self.tip);
            if reset(ui, *value != self.default) {
                *value = self.default;
            }
        });
        *value != before
    }
}

/// A row for a whole number.
pub fn count(
    ui: &mut Ui,
    name: &str,
    value: &mut u32,
    range: RangeInclusive<u32>,
    default: u32,
    tip: &str,
) {
    ui.horizontal(|ui| {
        let name = label(ui, name, tip);
        ui.add_sized(
            [FIELD_WIDTH, 21.0],
            DragValue::new(value).range(range).speed(0.1).update_while_editing(false),
        )
        .labelled_by(name.id)
        .on_hover_text(tip);
        if reset(ui, *value != default) {
            *value = default;
        }
    });
}

pub fn choice(ui: &mut Ui, name: &str, index: &mut usize, options: &[&str], tip: &str) -> bool {
    choice_of_width(ui, 150.0, name, index, options, tip)
}

pub fn choice_of_width(
    ui: &mut Ui,
    width: f32,
    name: &str,
    index: &mut usize,
    options: &[&str],
    tip: &str,
) -> bool {
    let list = ComboBox::from_id_salt(name).width(width).height(400.0);
    let response = list.show_index(ui, index, options.len(), |index| options[index]);
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(name));
    response.on_hover_text(tip).changed()
}

/// A name of a fixed width, so that rows line up.
pub fn label(ui: &mut Ui, name: &str, tip: &str) -> Response {
    label_of_width(ui, LABEL_WIDTH, name).on_hover_text(tip)
}

pub fn label_of_width(ui: &mut Ui, width: f32, name: impl Into<egui::WidgetText>) -> Response {
    let cell = ui.allocate_ui_with_layout(
        vec2(width, 21.0),
        egui::Layout::left_to_right(egui::Align::Center),
        |ui| {
            ui.set_min_width(width);
            ui.add(egui::Label::new(name).truncate())
        },
    );
    cell.inner
}

pub fn button(ui: &mut Ui, text: &str, tip: &str) -> bool {
    ui.button(text).on_hover_text(tip).clicked()
}

/// An arrow that turns back on itself.
pub fn reset(ui: &mut Ui, is_changed: bool) -> bool {
    let response =
        ui.add_enabled(is_changed, Button::new("").frame(false).min_size(vec2(RESET_WIDTH, 21.0)));
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_label("Reset"));
    let colour = if !is_changed {
        theme::LINE
    } else if response.hovered() {
        theme::TEXT
    } else {
        theme::MUTED
    };
    let on_arc =
        |step: u8| response.rect.center() + 5.0 * egui::Vec2::angled(3.6 + 0.33 * f32::from(step));
    ui.painter().line((0..=15).map(on_arc).collect(), (1.3, colour));
    ui.painter().line(
        vec![on_arc(0) - vec2(0.5, 4.0), on_arc(0), on_arc(0) + vec2(4.0, 0.0)],
        (1.3, colour),
    );
    response.on_hover_text("Reset").clicked()
}

fn track(ui: &mut Ui, value: &mut f32, range: RangeInclusive<f32>) -> Response {
    ui.spacing_mut().slider_width =
        (ui.available_width() - FIELD_WIDTH - RESET_WIDTH - 16.0).max(30.0);
    let is_an_amount = *range.start() >= 0.0;
    ui.add(
        Slider::new(value, range)
            .show_value(false)
            .smart_aim(false)
            .trailing_fill(is_an_amount)
            .clamping(egui::SliderClamping::Edits),
    )
}

fn field(
    ui: &mut Ui,
    name: &str,
    value: &mut f32,
    range: RangeInclusive<f32>,
    unit: &'static str,
    width: f32,
) -> Response {
    let (span, is_angle) = (range.end() - range.start(), unit == "°");
    let digits = if is_angle || matches!(unit, " dB" | " %") { 1 } else { 2 };
    // An azimuth of 270° is a direction, not a mistake to be clamped.
    let wraps = is_angle && span == 360.0;
    let parse = move |text: &str| {
        parse_with_unit(text, unit).map(|number| {
            if wraps { earprint_core::geometry::wrap_degrees(number as f32).into() } else { number }
        })
    };
    let field = DragValue::new(value)
        .range(range)
        .clamp_existing_to_range(false)
        .speed(span / if is_angle { 600.0 } else { 1000.0 });
    let response = ui.add_sized(
        [width, 21.0],
        field.suffix(unit).fixed_decimals(digits).custom_parser(parse).update_while_editing(false),
    );
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(format!("{name} value")));
    response
}
