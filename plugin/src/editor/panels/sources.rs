use earprint_core::geometry::wrap_degrees;
use egui::{Button, TextEdit, Ui, vec2};

use crate::editor::controls::button;
use crate::editor::{View, theme};
use crate::host::layout::Layout;
use crate::project::Edit;

const FIELD: f32 = 52.0;

pub fn show(ui: &mut Ui, view: &View, selected: &mut usize) {
    let parameters = view.parameters;
    let count = view.values.inputs;
    if view.values.layout != Layout::Objects {
        let speakers = view
            .values
            .bed()
            .map(|bed| Vec::from_iter(bed.speakers().map(|speaker| speaker.name)).join(", "));
        let others = if view.values.layout == Layout::HearingAid {
            "left front, right front, left rear, right rear"
        } else {
            "AmbiX: ACN order, SN3D"
        };
        ui.label(format!("Channels: {}.", speakers.as_deref().unwrap_or(others)));
        return theme::note(ui, "With the layout Objects, each channel can be placed by itself.");
    }
    if button(ui, "Spread evenly", "Set the azimuths so that the sources surround the head") {
        for (index, object) in parameters.objects.iter().take(count).enumerate() {
            view.set(&object.azimuth, wrap_degrees(-360.0 * index as f32 / count as f32));
        }
    }
    (ui.spacing_mut().item_spacing, ui.spacing_mut().button_padding.x) = (vec2(3.0, 4.0), 3.0);
    ui.style_mut().drag_value_text_style = egui::TextStyle::Small;
    ui.horizontal(|ui| {
        for (heading, width) in [
            ("", 143.0),
            ("Azimuth", FIELD),
            ("Elevation", FIELD),
            ("Distance", FIELD),
            ("Gain", FIELD),
        ] {
            ui.add_sized(
                [width, 14.0],
                egui::Label::new(egui::RichText::new(heading).small().weak()),
            );
        }
    });
    for (index, object) in parameters.objects.iter().take(count).enumerate() {
        ui.horizontal(|ui| {
            let number = Button::new((index + 1).to_string())
                .selected(*selected == index)
                .min_size(vec2(23.0, 0.0));
            if ui.add(number).on_hover_text("Select this source").clicked() {
                *selected = index;
            }
            let mut name = view.state.names.get(&index).cloned().unwrap_or_default();
            let field = ui
                .add(
                    TextEdit::singleline(&mut name)
                        .desired_width(78.0)
                        .char_limit(40)
                        .hint_text("Name"),
                )
                .on_hover_text("Shown beside its marker");
            ui.ctx().accesskit_node_builder(field.id, |node| {
                node.set_label(format!("Name {}", index + 1))
            });
            if field.changed() {
                view.edit(Edit::SourceName { source: index, name });
            }
            view.toggle(ui, &object.mute, "M", "Mute");
            view.toggle(ui, &object.solo, "S", "Solo");
            for (parameter, tip) in [
                (&object.azimuth, "Azimuth"),
                (&object.elevation, "Elevation"),
                (&object.distance, "Distance"),
                (&object.gain, "Gain"),
            ] {
                view.field(ui, parameter, FIELD, tip);
            }
        });
    }
}
