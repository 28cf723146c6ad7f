//! The whole window while a test runs.

use earprint_core::experiment::run::{Action, Progress, Prompt};
use earprint_core::geometry::HeadPose;
use egui::{
    Align, Button, EventFilter, Id, Key, Layout, Modifiers, ProgressBar, RichText, Sense, Stroke,
    Ui, pos2, vec2,
};

use crate::command::Command;
use crate::editor::controls::button;
use crate::editor::dial::{Dial, Side};
use crate::editor::{View, theme};
use crate::services::study::StudyCommand;

const KEY_STEP_DEGREES: f32 = 5.0;
const SHIFT_STEP_DEGREES: f32 = 30.0;

pub fn show(ui: &mut Ui, view: &View, prompt: &Prompt) {
    hold_keyboard(ui);
    heading(ui, view, prompt);
    let tips = ["Point to where the sound was, round your head", "Point to how high the sound was"];
    let dials = Dial::pair(ui, 84.0, tips);
    point(ui, view, &dials);
    for dial in &dials {
        dial.draw_head(HeadPose::default());
        if let Some(angles) = prompt.pointed {
            draw_pointer(dial, angles);
        }
        if let Some(target) = prompt.feedback {
            dial.draw_diamond(dial.place(target, 1.0), 10.0, theme::AMBER);
        }
    }
    instruction(ui, prompt);
    ui.horizontal(|ui| buttons(ui, view, prompt));
}

fn act(view: &View, action: Action) {
    view.send(Command::Study(StudyCommand::Act(action)));
}

/// On macOS a key also goes to the host unless some widget has the focus.
fn hold_keyboard(ui: &Ui) {
    let id = Id::unique("test keys");
    ui.interact(ui.max_rect(), id, Sense::focusable_noninteractive()).request_focus();
    let arrows =
        EventFilter { horizontal_arrows: true, vertical_arrows: true, ..Default::default() };
    ui.memory_mut(|memory| memory.set_focus_lock_filter(id, arrows));
}

fn heading(ui: &mut Ui, view: &View, prompt: &Prompt) {
    let (title, share) = match prompt.progress {
        Progress::Training { done, count } => (format!("Training {} of {count}", done + 1), 0.0),
        Progress::Planned { done, count } => {
            (format!("{done} of {count} answered"), done as f32 / count as f32)
        }
        Progress::Endless { done } => (format!("Answer {}", done + 1), 0.0),
    };
    let (text, tip, command) = match prompt.progress {
        Progress::Endless { .. } => ("Finish", "Show the results", StudyCommand::Finish),
        _ => ("Pause", "Every answer is saved; resume at any time", StudyCommand::Pause),
    };
    ui.horizontal(|ui| {
        ui.heading(title);
        ui.add_enabled_ui(!prompt.is_saving, |ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if button(ui, text, tip) {
                    view.send(Command::Study(command));
                }
            });
        });
    });
    ui.add(ProgressBar::new(share).desired_height(4.0));
}

fn point(ui: &mut Ui, view: &View, [top, side]: &[Dial; 2]) {
    if let Some(angle) = top.pointed_angle(1.0) {
        act(view, Action::PointAzimuth(angle.round()));
    }
    if let Some(angle) = side.pointed_angle(1.0) {
        act(view, Action::PointElevation(angle.round()));
    }
    for (key, left, up) in [
        (Key::ArrowLeft, 1.0, 0.0),
        (Key::ArrowRight, -1.0, 0.0),
        (Key::ArrowUp, 0.0, 1.0),
        (Key::ArrowDown, 0.0, -1.0),
    ] {
        for (modifiers, step) in
            [(Modifiers::SHIFT, SHIFT_STEP_DEGREES), (Modifiers::NONE, KEY_STEP_DEGREES)]
        {
            for _ in 0..ui.input_mut(|input| input.count_and_consume_key(modifiers, key)) {
                act(view, Action::Nudge { azimuth: left * step, elevation: up * step });
            }
        }
    }
}

fn draw_pointer(dial: &Dial, angles: [f32; 2]) {
    let at = dial.place(angles, 1.0);
    let guide = if dial.side == Side::Top {
        [dial.place(angles, 0.25), at]
    } else {
        let reach = angles[1].to_radians().cos() * dial.radius;
        [pos2(dial.centre.x - reach, at.y), pos2(dial.centre.x + reach, at.y)]
    };
    dial.painter.line_segment(guide, Stroke::new(1.5, theme::ACCENT.gamma_multiply(0.6)));
    dial.painter.circle_filled(at, 9.0, theme::ACCENT);
}

fn instruction(ui: &mut Ui, prompt: &Prompt) {
    ui.label(if let Some(wait) = prompt.wait {
        RichText::new(wait.to_string()).color(theme::AMBER)
    } else if prompt.feedback.is_some() {
        RichText::new("The diamond is where it was. Replay it as often as you like.")
    } else if let Some([azimuth, elevation]) = prompt.pointed {
        RichText::new(format!("Azimuth {azimuth}°, elevation {elevation}°"))
    } else {
        RichText::new("Where was the sound? Point in both views.")
    });
}

fn buttons(ui: &mut Ui, view: &View, prompt: &Prompt) {
    let big = |text| Button::new(text).min_size(vec2(120.0, 30.0));
    let is_pressed = |ui: &Ui, key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));

    let text = if prompt.feedback.is_some() { "Next" } else { "Answer" };
    let answer = ui.add_enabled(prompt.can_answer, big(text).selected(prompt.can_answer));
    if answer.on_hover_text("Enter").clicked() || is_pressed(ui, Key::Enter) {
        act(view, Action::Answer);
    }
    if prompt.has_replay {
        let replay = ui.add_enabled(prompt.wait.is_none() && !prompt.is_saving, big("Replay"));
        if replay.on_hover_text("R").clicked() || is_pressed(ui, Key::R) {
            act(view, Action::Replay);
        }
    }
    theme::note(ui, "Arrow keys point, in larger steps with Shift. Enter answers.");
}
