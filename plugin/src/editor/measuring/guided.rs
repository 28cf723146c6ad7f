//! The panel during a guided measurement, and after it until it is closed.

use earprint_core::measure::headphones::SEATINGS;
use earprint_core::measure::{GuideProgress, GuideStage, Outcome, Setback, Step, Subject};
use egui::{Button, RichText, Ui, vec2};

use super::{MeasuringPage, Part, exports, main_button, meter, results, send, switch};
use crate::editor::controls::{button, label};
use crate::editor::{View, sentence, theme};
use crate::instance::command::MeasuringCommand;

const STEPS_IN_A_ROW: usize = 8;

impl MeasuringPage {
    pub(super) fn guided(&mut self, ui: &mut Ui, view: &View, progress: &GuideProgress) {
        theme::section(ui, "Guided measurement");
        levels(ui, view, progress);
        match &progress.stage {
            GuideStage::At(Step::Levels | Step::HeadphoneLevels) => {
                let remedy = match view.devices {
                    Some(_) => "check the Output on the Start tab",
                    None => "the host may not be running this track: arm or monitor it",
                };
                theme::note(ui, format!("If you hear no voice, {remedy}."));
            }
            GuideStage::At(_) => {}
            GuideStage::Checked => {
                ui.label("The check has passed.");
                if main_button(ui, "Measure the ears", "Checks once more, and goes on") {
                    self.start(view, Subject::Ears);
                }
            }
            GuideStage::Finished(outcome) => self.finished(ui, view, outcome),
            GuideStage::Failed(setback) => self.failed(ui, view, progress, setback),
        }
        steps(ui, view, progress);
        ui.add_space(6.0);
        let (name, tip) = match progress.step() {
            Some(_) => ("Stop", "Give up this measurement. The input stays muted."),
            None => ("Close", "Its steps can then no longer be repeated. The input stays muted."),
        };
        if button(ui, name, tip) {
            send(view, MeasuringCommand::Stop);
        }
        if let (Some(_), Some(preview)) = (progress.step(), &progress.preview) {
            results::preview(ui, preview, 90.0);
        }
    }

    /// The stage says why.
    fn failed(&self, ui: &mut Ui, view: &View, progress: &GuideProgress, setback: &Setback) {
        ui.colored_label(theme::RED, "The measurement has stopped. Nothing has changed.");
        // What spoils the whole take leaves no step undone, and no one step can mend it.
        let undone = setback.steps.iter().find(|step| !progress.done.contains(step));
        if let Some(&step) = undone.filter(|step| step.is_measured()) {
            if main_button(ui, "Try again", "Goes on from there, and keeps the good sweeps") {
                send(view, MeasuringCommand::Repeat(step));
            }
        } else if main_button(ui, "Start again", "Begins with a quiet level check") {
            self.start(view, progress.subject);
        }
    }

    fn finished(&mut self, ui: &mut Ui, view: &View, outcome: &Outcome) {
        if matches!(outcome, Outcome::Headphones(_)) {
            ui.label("You can take the microphones out.");
            return exports::show(ui, view, Part::Headphones);
        }
        let is_room = matches!(outcome, Outcome::Loudspeakers(_));
        if !is_room {
            ui.label("The take has passed its checks.");
            if outcome.has_advice() {
                theme::caution(ui, "It could be better still: see the advice above the plots.");
            }
            switch(ui, view);
        }
        ui.label("Leave the microphones as they are, and correct your headphones with them.");
        if main_button(ui, "Go on to the headphones", "Shows how to wire them. Nothing plays yet.")
        {
            self.part = Part::Headphones;
            self.is_for_room = is_room.then_some(true);
            send(view, MeasuringCommand::Stop);
        }
    }
}

fn levels(ui: &mut Ui, view: &View, progress: &GuideProgress) {
    for (input, name) in progress.inputs.into_iter().zip(["Left ear", "Right ear"]) {
        ui.horizontal(|ui| {
            label(ui, name, "As the level check found it");
            ui.label(format!("Input {}", input + 1));
            meter(ui, view.levels.inputs[input]);
        });
    }
    let heard = progress.snr_db.map_or(String::new(), |snr_db| {
        format!(" The last one was {snr_db:.0} dB above the noise.")
    });
    theme::note(ui, format!("The sweeps play at {:.0} dBFS.{heard}", progress.level.sweep_db()));
}

fn steps(ui: &mut Ui, view: &View, progress: &GuideProgress) {
    let title = match progress.subject {
        Subject::Check => return,
        Subject::Ears => "Poses",
        Subject::Loudspeakers(_) => "Loudspeakers",
        Subject::Headphones { .. } => "Seatings",
    };
    theme::section(ui, title);
    if progress.can_repeat() {
        theme::note(ui, "Click one to repeat it.");
    }
    let mut steps = progress.subject.steps();
    steps.retain(|step| step.is_measured());
    ui.add_enabled_ui(progress.can_repeat(), |ui| {
        for row in steps.chunks(STEPS_IN_A_ROW) {
            ui.horizontal(|ui| row.iter().for_each(|&step| step_button(ui, view, progress, step)));
        }
    });
}

fn step_button(ui: &mut Ui, view: &View, progress: &GuideProgress, step: Step) {
    let colour = match &progress.stage {
        GuideStage::Failed(setback) if setback.steps.contains(&step) => theme::RED,
        GuideStage::At(present) if *present == step => theme::AMBER,
        _ => theme::TEXT,
    };
    let name = match step {
        Step::Seating(SEATINGS) => "Check".to_owned(),
        Step::Pose(index) | Step::Seating(index) => (index + 1).to_string(),
        Step::Loudspeaker { speaker, .. } => speaker.name.to_owned(),
        other => other.to_string(),
    };
    let button = Button::new(RichText::new(name).color(colour)).min_size(vec2(40.0, 26.0));
    let response = ui.add(button.selected(progress.done.contains(&step)));
    if response.on_hover_text(sentence(step.instruction())).clicked() {
        send(view, MeasuringCommand::Repeat(step));
    }
}
