//! The bar at the bottom of the window: what needs attention, and what has just happened.

use egui::{Label, RichText, Sense, Ui};

use super::controls::button;
use super::{View, theme};
use crate::instance::advice::{self, Advice};
use crate::instance::command::Command;

#[derive(Default)]
pub struct StatusBar {
    /// The texts of the advice that the user has put away.
    dismissed: Vec<String>,
}

impl StatusBar {
    pub fn show(&mut self, ui: &mut Ui, view: &View) {
        for advice in advice::on_the_project(view) {
            if !self.dismissed.contains(&advice.text) {
                ui.horizontal_wrapped(|ui| self.advise(ui, view, advice));
            }
        }
        notice(ui, view);
    }

    fn advise(&mut self, ui: &mut Ui, view: &View, advice: Advice) {
        ui.colored_label(if advice.is_fault { theme::RED } else { theme::AMBER }, &advice.text);
        for remedy in advice.remedies {
            if button(ui, &remedy.label, remedy.tip) {
                view.send_all(remedy.commands);
            }
        }
        if advice.can_be_dismissed && button(ui, "Dismiss", "Change nothing") {
            self.dismissed.push(advice.text);
        }
    }
}

fn notice(ui: &mut Ui, view: &View) {
    let (text, colour) = match &view.notice {
        Some(Ok(done)) => (done.clone(), theme::TEXT),
        Some(Err(error)) => (error.to_string(), theme::RED),
        None => ("Listen on headphones. Azimuth is positive to the left.".to_owned(), theme::MUTED),
    };
    let line = Label::new(RichText::new(&text).small().color(colour)).wrap().sense(Sense::click());
    let line = ui.add(line);
    if view.notice.is_none() {
        return;
    }
    // A notice can hold a path, or a command that converts a file.
    let line = line.on_hover_text("Click to dismiss, or right-click to copy");
    if line.secondary_clicked() {
        ui.ctx().copy_text(text);
    }
    if line.clicked() {
        view.send(Command::DismissNotice);
    }
}
