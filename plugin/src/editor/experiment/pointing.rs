//! The two views in which a listener points.

use earprint_core::experiment::Pointing;
use earprint_core::experiment::run::{Action, Prompt, RunStage};
use earprint_core::geometry::{HeadPose, Hemisphere};
use egui::{Key, Modifiers, Stroke, Ui, pos2};

use super::run::act;
use crate::editor::dial::Dial;
use crate::editor::{View, theme};

const KEY_STEP_DEGREES: f32 = 5.0;
const SHIFT_STEP_DEGREES: f32 = 30.0;
/// A click within this share of the radius from the side view's middle is neither front nor back.
const MIDDLE: f32 = 0.25;
const DOT_RADIUS: f32 = 9.0;

pub fn show(ui: &mut Ui, view: &View, prompt: &Prompt, reserved: f32) {
    let tips = ["Point to where the sound was, round your head", "Point to how high the sound was"];
    let dials = Dial::pair(ui, reserved, tips);
    if prompt.stage == RunStage::Asking && prompt.task.pointing == Pointing::Views {
        follow_mouse(view, &dials);
        follow_keys(ui, view);
    }
    for dial in &dials {
        dial.draw_head(HeadPose::default());
    }
    draw_pointer(&dials, prompt);
    if let RunStage::Feedback { target, .. } = prompt.stage {
        for dial in &dials {
            dial.draw_diamond(dial.place(target, 1.0), 10.0, theme::AMBER);
        }
    }
}

fn follow_mouse(view: &View, [top, side]: &[Dial; 2]) {
    if let Some(angle) = top.pointed_angle() {
        act(view, Action::PointAzimuth(angle.round()));
    }
    if let Some((angle, offset)) = side.pointed_angle().zip(side.pointer()) {
        let half = if offset.x > 0.0 { Hemisphere::Front } else { Hemisphere::Back };
        act(view, Action::PointElevation(angle.round(), (offset.x.abs() > MIDDLE).then_some(half)));
    }
}

fn follow_keys(ui: &mut Ui, view: &View) {
    for (modifiers, step) in
        [(Modifiers::SHIFT, SHIFT_STEP_DEGREES), (Modifiers::NONE, KEY_STEP_DEGREES)]
    {
        for (key, action) in [
            (Key::ArrowLeft, Action::NudgeAzimuth(step)),
            (Key::ArrowRight, Action::NudgeAzimuth(-step)),
            (Key::ArrowUp, Action::NudgeElevation(step)),
            (Key::ArrowDown, Action::NudgeElevation(-step)),
        ] {
            for _ in 0..ui.input_mut(|input| input.count_and_consume_key(modifiers, key)) {
                act(view, action);
            }
        }
    }
}

/// Each view shows only what has been given. The side view's dot needs both angles.
fn draw_pointer([top, side]: &[Dial; 2], prompt: &Prompt) {
    let guide = Stroke::new(1.5, theme::ACCENT.gamma_multiply(0.6));
    if let Some(azimuth) = prompt.pointer.azimuth {
        let [inner, outer] = [0.25, 1.0].map(|share| top.place([azimuth, 0.0], share));
        top.painter.line_segment([inner, outer], guide);
        top.painter.circle_filled(outer, DOT_RADIUS, theme::ACCENT);
    }
    if let Some(elevation) = prompt.pointer.elevation {
        let front = side.place([0.0, elevation], 1.0);
        side.painter.line_segment([pos2(2.0 * side.centre.x - front.x, front.y), front], guide);
    }
    if let Ok(angles) = prompt.pointer.whole() {
        side.painter.circle_filled(side.place(angles, 1.0), DOT_RADIUS, theme::ACCENT);
    }
}
