//! Where the microphones, the headphones and the loudspeakers go.

use earprint_core::measure::Step;
use earprint_core::render::Bed;
use egui::{Align2, Color32, FontId, Rect, RichText, Sense, Stroke, Ui, Vec2, vec2};

use crate::editor::drawings::{EAR, FRONT, Point, Sheet};
use crate::editor::theme;

/// One way to put a microphone in, on the sheet of the [`EAR`].
struct Placing {
    is_good: bool,
    microphone: Point,
    cable: &'static [Point],
    caption: &'static str,
}

const PLACINGS: [Placing; 3] = [
    Placing {
        is_good: true,
        microphone: [33, 78],
        cable: &[[33, 78], [33, 92], [26, 101], [17, 112], [15, 128]],
        caption: "Good: it plugs the canal's opening, and faces out",
    },
    Placing {
        is_good: false,
        microphone: [49, 68],
        cable: &[[49, 68], [52, 86], [47, 106], [46, 128]],
        caption: "Bad: loose in the bowl of the ear",
    },
    Placing {
        is_good: false,
        microphone: [82, 44],
        cable: &[[82, 44], [82, 70], [72, 98], [70, 128]],
        caption: "Bad: on or behind the ear",
    },
];
const CANAL: Point = [33, 78];
const CAPTION_HEIGHT: f32 = 40.0;

pub fn seating(ui: &mut Ui, height: f32) {
    ui.columns(PLACINGS.len(), |columns| {
        for (ui, placing) in columns.iter_mut().zip(&PLACINGS) {
            let colour = if placing.is_good { theme::ACCENT } else { theme::RED };
            ui.vertical_centered(|ui| {
                let sheet = Sheet::new(EAR.draw(ui, height - CAPTION_HEIGHT, None, false));
                let painter = ui.painter();
                painter.circle_filled(sheet.place(CANAL), 5.0 * sheet.unit(), Color32::BLACK);
                painter.line(sheet.curve(placing.cable), Stroke::new(1.5, colour));
                let centre = sheet.place(placing.microphone);
                painter.circle_filled(centre, 6.5 * sheet.unit(), colour);
                painter.circle_filled(centre, 2.2 * sheet.unit(), theme::STAGE);
                ui.label(RichText::new(placing.caption).small().color(colour));
            });
        }
    });
}

/// On the sheet of the [`FRONT`], for the side on the right of it.
const HEADBAND: &[Point] = &[[50, 5], [66, 9], [76, 20], [79, 30]];
const CUP: [Point; 2] = [[71, 28], [85, 58]];
const MICROPHONE: Point = [72, 44];
const CABLE: &[Point] = &[[72, 44], [71, 62], [70, 76], [72, 100]];

pub fn headphones(ui: &mut Ui) {
    ui.vertical_centered(|ui| {
        let height = (ui.available_height() - CAPTION_HEIGHT).clamp(40.0, 400.0);
        let sheet = Sheet::new(FRONT.draw(ui, height, None, false));
        let painter = ui.painter();
        let outline = Stroke::new(2.5, theme::AMBER);
        for sheet in [sheet, sheet.mirrored()] {
            painter.line(sheet.curve(HEADBAND), outline);
            let cup = Rect::from_two_pos(sheet.place(CUP[0]), sheet.place(CUP[1]));
            painter.rect_stroke(cup, 6.0 * sheet.unit(), outline, egui::StrokeKind::Middle);
            painter.line(sheet.curve(CABLE), Stroke::new(1.5, theme::ACCENT));
            painter.circle_filled(sheet.place(MICROPHONE), 2.2 * sheet.unit(), theme::ACCENT);
        }
        theme::note(
            ui,
            "Lift the cups clear as you take them off, so that the microphones stay put.",
        );
    });
}

/// The `present` one is lit. Those that are raised or lowered lie nearer the middle.
pub fn loudspeakers(ui: &mut Ui, bed: Bed, present: Option<Step>) {
    let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::hover());
    let centre = response.rect.center();
    let radius = (response.rect.size().min_elem() / 2.0 - 24.0).max(24.0);
    painter.circle_stroke(centre, radius, Stroke::new(1.0, theme::LINE));
    let (head, outline) = (0.13 * radius, Stroke::new(1.5, theme::TEXT));
    let nose = [vec2(-0.3, -0.9), vec2(0.0, -1.4), vec2(0.3, -0.9)];
    painter.line(nose.map(|corner| centre + head * corner).into(), outline);
    painter.circle(centre, head, theme::LINE, outline);
    for side in [-1.0, 1.0] {
        painter.circle_filled(centre + side * head * Vec2::X, 0.25 * head, theme::ACCENT);
    }
    for (output, speaker) in bed.speakers().enumerate() {
        let Some([azimuth, elevation]) = speaker.angles else { continue };
        let reach = radius * (1.0 - 0.7 * (elevation.abs() / 60.0).min(1.0));
        let place = centre + reach * Vec2::angled((-90.0 - azimuth).to_radians());
        let is_lit = present == Some(Step::Loudspeaker { output, speaker });
        let (fill, ink) =
            if is_lit { (theme::AMBER, Color32::BLACK) } else { (theme::RAISED, theme::TEXT) };
        painter.circle(place, 16.0, fill, Stroke::new(1.5, theme::AMBER));
        painter.text(place, Align2::CENTER_CENTER, speaker.name, FontId::proportional(13.0), ink);
    }
}
