//! The whole window while a test runs.

use earprint_core::experiment::Pointing;
use earprint_core::experiment::run::{
    Action, Lack, Prompt, RunProgress, RunStage, Wait, list_trials,
};
use earprint_core::geometry::Hemisphere;
use egui::{
    Align, Button, Event, EventFilter, Id, Key, Label, Layout, ProgressBar, RichText, Sense, Ui,
    Vec2, vec2,
};

use super::{aiming, marking, pointing, resting};
use crate::editor::controls::button;
use crate::editor::{View, theme};
use crate::instance::command::{Command, ExperimentCommand, TrackerCommand};

/// Below the views, for the instruction and the buttons.
const FOOT_HEIGHT: f32 = 84.0;
const BUTTON_SIZE: Vec2 = vec2(120.0, 30.0);
/// Every trial waits a moment for its sound. Only a longer wait is worth a word.
const PATIENCE_SECONDS: f64 = 1.0;

pub fn show(ui: &mut Ui, view: &View, prompt: &Prompt) {
    hold_keyboard(ui);
    heading(ui, view, prompt);
    if let RunStage::Resting(rest) = prompt.stage {
        ui.vertical_centered(|ui| resting::show(ui, view, prompt, rest));
    } else if prompt.asks_side {
        ui.vertical_centered(|ui| front_or_back(ui, view, prompt));
    } else {
        match &prompt.stage {
            _ if shows_sight(prompt) => sight(ui, view, prompt),
            RunStage::Marking { scale, mark } => {
                marking::show(ui, view, scale, *mark, FOOT_HEIGHT);
            }
            _ => pointing::show(ui, view, prompt, FOOT_HEIGHT),
        }
        instruction(ui, prompt);
        ui.horizontal(|ui| buttons(ui, view, prompt));
    }
}

/// A replay waits for the head too. But the lane's next trial may be waiting while the last is still
/// being answered.
fn shows_sight(prompt: &Prompt) -> bool {
    match &prompt.stage {
        RunStage::Waiting(wait) => *wait == Wait::ForHead,
        _ => prompt.awaits_head && prompt.is_guided,
    }
}

fn sight(ui: &mut Ui, view: &View, prompt: &Prompt) {
    let size = (ui.available_height() - FOOT_HEIGHT).max(100.0);
    ui.vertical_centered(|ui| aiming::sight(ui, view, &prompt.task, size));
}

pub(super) fn act(view: &View, action: Action) {
    view.send(Command::Experiment(ExperimentCommand::Act(action)));
}

/// On macOS a key also goes to the host unless some widget has the focus.
fn hold_keyboard(ui: &Ui) {
    let id = Id::unique("test keys");
    ui.interact(ui.max_rect(), id, Sense::focusable_noninteractive()).request_focus();
    let keys = EventFilter {
        horizontal_arrows: true,
        vertical_arrows: true,
        escape: true,
        ..Default::default()
    };
    ui.memory_mut(|memory| memory.set_focus_lock_filter(id, keys));
}

/// A key that is held down must not answer the next trial too.
fn is_struck(ui: &Ui, wanted: Key) -> bool {
    let is_stroke = |event: &Event| matches!(event, Event::Key { key, pressed: true, repeat: false, .. } if *key == wanted);
    ui.input(|input| input.events.iter().any(is_stroke))
}

/// A button with a key. It is disabled without an action.
fn offer(ui: &mut Ui, view: &View, button: Button, key: Key, action: Option<Action>) {
    if let (true, Some(action)) = (is_asked_for(ui, button, key, action.is_some()), action) {
        act(view, action);
    }
}

/// Shows a button, and returns whether it was clicked or its key struck.
pub(super) fn is_asked_for(ui: &mut Ui, button: Button, key: Key, is_enabled: bool) -> bool {
    let response = ui.add_enabled(is_enabled, button).on_hover_text(key.name());
    is_enabled && (response.clicked() || is_struck(ui, key))
}

pub(super) fn big(text: &str) -> Button<'_> {
    Button::new(text).min_size(BUTTON_SIZE)
}

fn heading(ui: &mut Ui, view: &View, prompt: &Prompt) {
    let (title, share) = match prompt.progress {
        RunProgress::Training { done, count } => (format!("Training {} of {count}", done + 1), 0.0),
        RunProgress::Planned { done, count } => {
            (format!("{done} of {count} answered"), done as f32 / count as f32)
        }
        RunProgress::Adaptive { done, most } => {
            (format!("{done} answered, of at most {most}"), done as f32 / most as f32)
        }
        RunProgress::Endless { done } => (format!("Answer {}", done + 1), 0.0),
    };
    let (text, tip, command) = match prompt.progress {
        RunProgress::Endless { .. } => ("Finish", "Show the results", ExperimentCommand::Finish),
        _ => ("Pause", "Every answer is saved; resume at any time", ExperimentCommand::Pause),
    };
    ui.horizontal(|ui| {
        ui.heading(title);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if button(ui, text, tip) && prompt.stage != RunStage::Saving {
                view.send(Command::Experiment(command));
            }
            if !prompt.missed.is_empty() {
                let tip = "Play them now, one after each answer. Stop the host's transport first.";
                if button(ui, "Run missed trials", tip) {
                    act(view, Action::RunMissed);
                }
                let missed = format!("Missed: {}", list_trials(&prompt.missed));
                ui.add(Label::new(RichText::new(missed).color(theme::AMBER)).truncate());
            }
        });
    });
    ui.add(ProgressBar::new(share).desired_height(4.0));
}

fn front_or_back(ui: &mut Ui, view: &View, prompt: &Prompt) {
    let when_asked = |action| (prompt.stage == RunStage::Asking).then_some(action);
    ui.add_space((ui.available_height() - 340.0).max(0.0) / 2.0);
    instruction(ui, prompt);
    ui.add_space(8.0);
    for (text, key, side) in [
        ("In front", Key::ArrowUp, Hemisphere::Front),
        ("Behind", Key::ArrowDown, Hemisphere::Back),
    ] {
        let button = Button::new(RichText::new(text).heading()).min_size(vec2(320.0, 100.0));
        offer(ui, view, button, key, when_asked(Action::Choose(side)));
    }
    ui.add_space(8.0);
    offer(ui, view, big("Replay"), Key::R, when_asked(Action::Replay));
    theme::note(ui, "The up and down arrows answer, and R replays. If you are unsure, guess.");
}

fn instruction(ui: &mut Ui, prompt: &Prompt) {
    let caution = |text: String| RichText::new(text).color(theme::AMBER);
    let is_brief = matches!(prompt.stage, RunStage::Waiting(Wait::ForAudio | Wait::Preparing));
    let has_lasted = has_lasted(ui, is_brief);
    let text = match (&prompt.stage, prompt.pointer.whole()) {
        _ if shows_sight(prompt) => RichText::new(Wait::ForHead.to_string()),
        (RunStage::Waiting(_), _) if is_brief && !has_lasted => RichText::new("Listen."),
        (RunStage::Waiting(wait), _) => caution(wait.to_string()),
        (RunStage::Feedback { metres: Some(metres), .. }, _) => {
            RichText::new(format!("The diamond is where it was, {metres} m away."))
        }
        (RunStage::Feedback { .. }, _) => RichText::new("The diamond is where it was."),
        (RunStage::Marking { scale, mark }, _) => RichText::new(marking::instruction(scale, *mark)),
        (RunStage::Saving, _) if prompt.asks_side => RichText::new("Listen."),
        _ if prompt.asks_side => RichText::new("Was the sound in front of you, or behind?"),
        _ if prompt.task.pointing == Pointing::Head => {
            RichText::new("Point your nose at where the sound was, and press Enter.")
        }
        (_, Ok([azimuth, elevation])) => {
            RichText::new(format!("Azimuth {azimuth}°, elevation {elevation}°"))
        }
        (_, Err(lack @ Lack::Agreement)) => caution(lack.to_string()),
        (_, Err(lack)) => RichText::new(lack.to_string()),
    };
    ui.label(text);
}

/// Whether `is_waiting` has held for longer than a trial usually takes to start.
fn has_lasted(ui: &Ui, is_waiting: bool) -> bool {
    let id = Id::unique("waiting since");
    if !is_waiting {
        ui.data_mut(|data| data.remove::<f64>(id));
        return false;
    }
    let now = ui.input(|input| input.time);
    let since = ui.data_mut(|data| *data.get_temp_mut_or(id, now));
    let has_lasted = now - since >= PATIENCE_SECONDS;
    if !has_lasted {
        ui.ctx().request_repaint_after_secs(PATIENCE_SECONDS as f32);
    }
    has_lasted
}

fn buttons(ui: &mut Ui, view: &View, prompt: &Prompt) {
    if shows_sight(prompt) {
        if is_asked_for(ui, big("Recentre"), Key::C, true) {
            view.send(Command::Tracker(TrackerCommand::Recentre));
        }
        let text = "Bring the dot into the ring. If you do face ahead and it is outside, press C.";
        return theme::note(ui, text);
    }
    let is_marking = matches!(prompt.stage, RunStage::Marking { .. });
    let (text, action) = match prompt.stage {
        RunStage::Marking { mark, .. } => ("Answer", mark.map(|_| Action::Next)),
        RunStage::Feedback { .. } if prompt.is_guided => ("Next", Some(Action::Next)),
        RunStage::Asking => ("Answer", prompt.pointer.whole().ok().map(Action::Answer)),
        _ => ("Answer", None),
    };
    offer(ui, view, big(text).selected(action.is_some()), Key::Enter, action);
    if prompt.is_guided {
        let has_sound =
            is_marking || matches!(prompt.stage, RunStage::Asking | RunStage::Feedback { .. });
        offer(ui, view, big("Replay"), Key::R, has_sound.then_some(Action::Replay));
    } else {
        let has_pointed =
            prompt.task.pointing == Pointing::Views && prompt.pointer != Default::default();
        let is_begun = is_marking || (prompt.stage == RunStage::Asking && has_pointed);
        offer(ui, view, big("Discard"), Key::Escape, is_begun.then_some(Action::Discard));
    }
    if is_marking {
        offer(ui, view, big("Back"), Key::Backspace, Some(Action::Back));
    }
    if let Some(number) = prompt.overtaken {
        let text = format!(
            "Another sound has played, but this answer is still for trial {number}. Finish it, or \
             discard it."
        );
        ui.add(Label::new(RichText::new(text).color(theme::AMBER)).wrap());
    } else if is_marking {
        theme::note(ui, "The left and right arrows move the mark. Enter answers.");
    } else if prompt.task.pointing == Pointing::Views {
        theme::note(ui, "Arrow keys point, in larger steps with Shift. Enter answers.");
    }
}
