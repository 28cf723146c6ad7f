//! The stage: how to prepare, the step that is due, or the result.

use earprint_core::measure::{
    GuideProgress, GuideStage, POSE_COUNT, POSES, Setback, Step, Subject,
};
use egui::{Align2, Rect, RichText, Sense, Ui, Vec2, vec2};

use super::pose_drawing::{self, Viewpoint};
use super::{Part, drawings, loudspeakers, results, send};
use crate::editor::{View, sentence, theme};
use crate::instance::command::MeasuringCommand;

/// The share of the stage that shows how to seat a microphone, while that is the thing to do.
const SEATING_SHARE: f32 = 0.42;

pub fn show(ui: &mut Ui, view: &View, part: Part) {
    let status = &view.measuring;
    if let Some(progress) = &status.progress {
        match &progress.stage {
            GuideStage::At(step) => return present(ui, progress, *step),
            GuideStage::Failed(setback) => return stopped(ui, progress, setback),
            GuideStage::Checked => return microphones(ui, progress),
            GuideStage::Finished(_) => {}
        }
    }
    match (part, &status.latest.loudspeakers, &status.latest.headphones) {
        (Part::Ears, ..) if view.state.profile.take.is_some() => ears(ui, view),
        (Part::Ears, ..) => {
            seating(ui);
            all_poses(ui);
        }
        (Part::Loudspeakers, Some(measured), _) => results::loudspeakers(ui, measured),
        (Part::Loudspeakers, None, _) => {
            seating(ui);
            theme::section(ui, "The loudspeakers, from above");
            drawings::loudspeakers(ui, loudspeakers(view), None);
        }
        (Part::Headphones, _, Some(measured)) => results::headphones(ui, measured),
        (Part::Headphones, _, None) => {
            seating(ui);
            theme::section(ui, "Headphones over the microphones");
            drawings::headphones(ui);
        }
    }
}

fn seating(ui: &mut Ui) {
    theme::section(ui, "Seating a microphone");
    drawings::seating(ui, SEATING_SHARE * ui.available_height());
}

fn microphones(ui: &mut Ui, progress: &GuideProgress) {
    seating(ui);
    if let Some(preview) = &progress.preview {
        results::preview(ui, preview, 0.6 * ui.available_height());
    }
}

/// The voice has sent the listener to the screen, so the reason is as large as an instruction.
fn stopped(ui: &mut Ui, progress: &GuideProgress, setback: &Setback) {
    let only_step = setback.steps.first().filter(|_| setback.steps.len() == 1);
    ui.vertical_centered(|ui| {
        let title = only_step.map_or("Stopped".to_owned(), |step| format!("{step}: stopped"));
        ui.label(RichText::new(title).size(22.0).color(theme::RED));
        ui.label(RichText::new(sentence(setback.trouble)).size(20.0));
        if let Some(step) = only_step {
            ui.label(format!("The step is to {}.", step.instruction()));
        }
    });
    match only_step {
        Some(&step) if step != Step::Check => draw_step(ui, progress, step),
        _ => microphones(ui, progress),
    }
}

fn ears(ui: &mut Ui, view: &View) {
    let (status, profile) = (&view.measuring, &view.state.profile);
    let is_stale = status.review.as_ref().is_none_or(|review| review.profile != *profile);
    if is_stale && !status.is_reviewing {
        send(view, MeasuringCommand::Review);
    }
    match status.review.as_ref().filter(|review| review.profile.take == profile.take) {
        Some(review) => results::ears(ui, review),
        None => theme::note(ui, "Comparing your ears with the ruler's…"),
    }
}

/// Large, since the listener sits at some distance from the screen.
fn present(ui: &mut Ui, progress: &GuideProgress, step: Step) {
    ui.vertical_centered(|ui| {
        ui.label(RichText::new(step.to_string()).size(22.0).color(theme::ACCENT));
        ui.label(RichText::new(sentence(step.instruction())).size(28.0));
        if matches!(progress.subject, Subject::Loudspeakers(_)) && !step.is_measured() {
            ui.label("That is the one on output 1, which speaks.");
        }
        if let Some(trouble) = progress.retry {
            ui.colored_label(theme::AMBER, format!("Once more: {trouble}."));
        }
    });
    draw_step(ui, progress, step);
}

fn draw_step(ui: &mut Ui, progress: &GuideProgress, step: Step) {
    match (step.pose(), progress.subject) {
        (Some(pose), _) => {
            if !step.is_measured() {
                seating(ui);
            }
            let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::hover());
            let (above, side) = response.rect.split_left_right_at_fraction(0.5);
            pose_drawing::draw(&painter, above, pose, Viewpoint::Above);
            pose_drawing::draw(&painter, side, pose, Viewpoint::Side);
        }
        (None, Subject::Loudspeakers(bed)) => drawings::loudspeakers(ui, bed, Some(step)),
        (None, _) => drawings::headphones(ui),
    }
}

fn all_poses(ui: &mut Ui) {
    const COLUMNS: usize = 4;
    theme::section(ui, "The sixteen poses");
    let (whole, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
    let size = whole.size() / vec2(COLUMNS as f32, (POSE_COUNT / COLUMNS) as f32);
    for (index, pose) in POSES.iter().enumerate() {
        let place = vec2((index % COLUMNS) as f32, (index / COLUMNS) as f32);
        let cell = Rect::from_min_size(whole.min + size * place, size).shrink(3.0);
        ui.painter().rect_filled(cell, 4.0, theme::PANEL);
        // A turn shows best from above, and a nod or a tilt from the side.
        let viewpoint = if pose.elevation == 0.0 { Viewpoint::Above } else { Viewpoint::Side };
        pose_drawing::draw(ui.painter(), cell.shrink(4.0), pose, viewpoint);
        let number_at = cell.min + Vec2::splat(6.0);
        let font = egui::FontId::proportional(15.0);
        ui.painter().text(number_at, Align2::LEFT_TOP, index + 1, font, theme::TEXT);
        ui.interact(cell, ui.scope_id().with(index), Sense::hover())
            .on_hover_text(sentence(pose.instruction));
    }
}
