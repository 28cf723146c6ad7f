//! The fields that measurements are typed into.

use earprint_core::swm::{Measure, Method};
use egui::{Color32, RichText, TextEdit, Ui};

use crate::editor::controls::label_of_width;
use crate::editor::drawings::{self, Drawing, short_symbol};
use crate::editor::{View, theme};
use crate::project::Edit;

/// Text that is being typed, or that was refused and is left for the user to mend.
struct TypedText {
    measure: Measure,
    text: String,
    /// The value before the typing began, which plays while the text is no good.
    before: String,
    error: Option<String>,
}

#[derive(Default)]
pub struct MeasureFields {
    drafts: Vec<TypedText>,
    /// The measurement under the mouse or the cursor.
    pub active: Option<Measure>,
}

pub fn usual_range(measure: Measure) -> String {
    format!("{} to {} {}", measure.usual().start(), measure.usual().end(), measure.unit())
}

impl MeasureFields {
    pub fn forget_drafts(&mut self) {
        self.drafts.clear();
    }

    /// Those that matter most, each under its drawing.
    pub fn first_three(&mut self, ui: &mut Ui, view: &View) {
        ui.columns(3, |columns| {
            for (ui, measure) in columns.iter_mut().zip(Measure::SIX) {
                ui.vertical_centered(|ui| {
                    Drawing::of(measure).draw(ui, 100.0, Some(measure), false);
                    ui.label(measure.label()).on_hover_text(measure.guide());
                    self.field(ui, view, measure, 84.0);
                    theme::note(ui, usual_range(measure));
                });
            }
        });
        self.errors(ui, |measure| Measure::SIX[..3].contains(&measure));
    }

    pub fn field(&mut self, ui: &mut Ui, view: &View, measure: Measure, width: f32) {
        let measurements = &view.state.profile.measurements;
        let written = |value: Option<f32>| {
            value.map_or(String::new(), |value| {
                format!("{value} {}", measure.unit()).replace(" °", "°")
            })
        };
        let (stored, position) = (
            written(measurements.get(measure)),
            self.drafts.iter().position(|draft| draft.measure == measure),
        );
        let mut draft = position.map_or_else(
            || TypedText { measure, text: stored.clone(), before: stored, error: None },
            |position| self.drafts.remove(position),
        );
        let hint = measurements
            .either_ear(measure)
            .map_or(measure.unit().to_owned(), |other_ear| written(Some(other_ear)));
        let colour = if draft.error.is_some() { theme::RED } else { theme::TEXT };
        let response = ui.add(
            TextEdit::singleline(&mut draft.text)
                .desired_width(width)
                .char_limit(40)
                .hint_text(hint)
                .text_color(colour),
        );
        ui.ctx().accesskit_node_builder(response.id, |node| {
            node.set_label(format!("{} value", measure.label()))
        });
        if response.changed() {
            let mut profile = view.state.profile.clone();
            let outcome = profile.measurements.set(measure, &draft.text);
            draft.error = outcome
                .err()
                .map(|error| error.to_string().replacen(&measure.key(), &measure.label(), 1));
            if draft.error.is_some() {
                profile.measurements.set(measure, &draft.before).ok();
            }
            view.edit(Edit::Profile(Box::new(profile)));
        }
        if response.hovered() || response.has_focus() {
            self.active = Some(measure);
        }
        if response.has_focus() || draft.error.is_some() {
            self.drafts.push(draft);
        }
        response.on_hover_text(format!(
            "{}\nUsually {}. Any unit will do; leave it empty if you do not know.",
            measure.guide(),
            usual_range(measure)
        ));
    }

    /// The complaints about those of the fields that `are_here`.
    pub fn errors(&self, ui: &mut Ui, are_here: impl Fn(Measure) -> bool) {
        for error in self
            .drafts
            .iter()
            .filter(|draft| are_here(draft.measure))
            .filter_map(|draft| draft.error.as_ref())
        {
            ui.label(RichText::new(error).small().color(theme::RED));
        }
    }

    /// All 37, each group below its drawing. Those that `method` ignores are dimmed.
    pub fn all(&mut self, ui: &mut Ui, view: &View, method: Option<Method>) {
        for figure in drawings::ALL {
            ui.vertical_centered(|ui| figure.draw(ui, 190.0, self.active, true));
            for measure in
                Measure::all().filter(|&measure| figure.shows(measure) && !measure.is_right_ear())
            {
                ui.horizontal(|ui| {
                    let is_used = method.is_some_and(|method| method.uses(measure));
                    let colour =
                        if is_used { theme::TEXT } else { Color32::from_rgb(0x6b, 0x78, 0x8a) };
                    label_of_width(
                        ui,
                        134.0,
                        RichText::new(format!(
                            "{} {}",
                            short_symbol(measure.symbol()),
                            measure.label()
                        ))
                        .size(12.0)
                        .color(colour),
                    );
                    [Some(measure), measure.other_ear()]
                        .into_iter()
                        .flatten()
                        .for_each(|measure| self.field(ui, view, measure, 68.0));
                    theme::note(ui, usual_range(measure));
                });
            }
            self.errors(ui, |measure| figure.shows(measure));
        }
    }
}
