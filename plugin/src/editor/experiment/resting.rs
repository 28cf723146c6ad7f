//! The screens between sounds: those that a sitting opens with, and its breaks.

use earprint_core::experiment::run::{Action, Prompt, Rest};
use egui::{Align, Key, Label, Layout, RichText, ScrollArea, Ui, vec2};

use super::aiming;
use super::run::{act, big, is_asked_for};
use crate::editor::{View, theme};
use crate::instance::command::{Command, TrackerCommand};

const TEXT_WIDTH: f32 = 560.0;
/// Below the instructions, for the button.
const FOOT_HEIGHT: f32 = 60.0;

pub fn show(ui: &mut Ui, view: &View, prompt: &Prompt, rest: Rest) {
    let (title, text) = match rest {
        Rest::Instructions => ("Before you begin", &*prompt.task.instructions),
        Rest::Level => (
            "Set the level",
            "Make this sound clear and comfortable, with Gain or with your headphones' volume. \
             Then leave both as they are until the test is over.",
        ),
        Rest::Centring => (
            "Look straight ahead",
            "Sit as you will for the test, and hold your head level. This will be the front.",
        ),
        Rest::AfterTraining => ("The training is over", "From here on there is no feedback."),
        Rest::Break => ("Take a break", "Leave the volume as it is, and go on when you are ready."),
    };
    let is_tall = matches!(rest, Rest::Instructions | Rest::Centring);
    ui.add_space(ui.available_height() / if is_tall { 12.0 } else { 3.0 });
    ui.heading(title);
    let column = vec2(TEXT_WIDTH.min(ui.available_width()), ui.available_height() - FOOT_HEIGHT);
    if rest == Rest::Instructions {
        ui.allocate_ui_with_layout(column, Layout::top_down(Align::Min), |ui| {
            ui.set_min_width(column.x);
            let text = Label::new(RichText::new(text).size(16.0)).wrap();
            ScrollArea::vertical().auto_shrink([false, true]).show(ui, |ui| ui.add(text));
        });
    } else {
        ui.label(text);
    }
    ui.add_space(12.0);

    let has_head = view.tracker.pose().is_some() && !view.tracker.is_stuck();
    match rest {
        Rest::Level => {
            let tip = "It holds for the whole test, and goes into its record";
            ui.allocate_ui(vec2(column.x, 30.0), |ui| view.slider(ui, &view.parameters.gain, tip));
            ui.add_space(12.0);
        }
        Rest::Centring if has_head => aiming::sight(ui, view, &prompt.task, 240.0),
        Rest::Centring => theme::caution(ui, "Waiting for the head tracker, which is not sending."),
        _ => {}
    }
    let can_go_on = rest != Rest::Centring || has_head;
    if is_asked_for(ui, big("Go on").selected(can_go_on), Key::Enter, can_go_on) {
        if rest == Rest::Centring {
            view.send(Command::Tracker(TrackerCommand::Recentre));
        }
        act(view, Action::Next);
    }
}
