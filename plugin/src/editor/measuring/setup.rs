//! The panel before a measurement: what to measure, and how to wire it.

use earprint_core::measure::Subject;
use egui::Ui;

use super::{MeasuringPage, Part, exports, loudspeakers, main_button, meter, send, switch};
use crate::editor::controls::{button, choice, label};
use crate::editor::{View, theme};
use crate::instance::command::MeasuringCommand;

const PARTS: [(Part, &str, &str); 3] = [
    (Part::Ears, "Ears", "Sixteen poses give Personal your own HRTF"),
    (Part::Loudspeakers, "Loudspeakers", "Hear your own room and loudspeakers on headphones"),
    (Part::Headphones, "Headphones", "A correction for each of your ears"),
];

impl MeasuringPage {
    pub(super) fn setup(&mut self, ui: &mut Ui, view: &View) {
        ui.horizontal(|ui| {
            label(ui, "Measure your", "All three take a small microphone in each ear");
            for (part, name, tip) in PARTS {
                ui.selectable_value(&mut self.part, part, name).on_hover_text(tip);
            }
        });
        match self.part {
            Part::Ears => {
                switch(ui, view);
                theme::note(
                    ui,
                    "You need a small microphone in each ear, and one loudspeaker at ear height, \
                     1.2 m away. Sit on a chair that turns, a metre clear of any desk or wall.",
                );
            }
            Part::Loudspeakers => describe_loudspeakers(ui, view),
            Part::Headphones => self.describe_headphones(ui, view),
        }
        theme::section(ui, "With an audio interface");
        self.wire(ui, view);
        if self.part != Part::Loudspeakers {
            theme::section(ui, "With a phone and a recorder");
            self.with_a_phone(ui, view);
        }
        exports::show(ui, view, self.part);
    }

    fn describe_headphones(&mut self, ui: &mut Ui, view: &View) {
        theme::note(
            ui,
            "With the microphones in your ears, you put the headphones on six times. Five make the \
             correction, and the last checks it.",
        );
        if let Some(published) = view.state.published_correction() {
            let tip = "If it is for these headphones, your microphones' own colour then drops out";
            let name = format!("Take the broad trend from {}", published.name);
            ui.checkbox(&mut self.follows_trend, name).on_hover_text(tip);
        } else {
            theme::note(
                ui,
                "Unless your microphones are flat, first load AutoEq's correction for your \
                 headphones on the Monitor tab. It then gives the broad trend.",
            );
        }
        if let Some(room) = &view.state.measured_room {
            let mut is_for_room = self.is_for_room(view);
            let tip = "The room then gets a correction of its own, whose target is flat";
            let name = format!("These microphones also measured {}", room.room.name());
            if ui.checkbox(&mut is_for_room, name).on_hover_text(tip).changed() {
                self.is_for_room = Some(is_for_room);
            }
        }
    }

    fn wire(&mut self, ui: &mut Ui, view: &View) {
        ui.horizontal(|ui| {
            ui.label("1.");
            let tip = "Keeps the microphones out of the outputs, where they would howl";
            if view.measuring.is_input_muted {
                ui.label("The input is muted.");
            } else if button(ui, "Mute the input", tip) {
                send(view, MeasuringCommand::MuteInput);
            }
        });
        let wiring = match (view.devices.is_some(), self.part) {
            (false, Part::Ears) => {
                "Feed the microphones to this track, and its left output to the loudspeaker"
            }
            (false, Part::Loudspeakers) => {
                "Feed the microphones to this track, and each of its outputs to its loudspeaker"
            }
            (false, Part::Headphones) => {
                "Feed the microphones to this track, and its output to the headphones alone, \
                 turned well down"
            }
            (true, Part::Ears | Part::Loudspeakers) => {
                "On the Start tab, choose the microphones as Input, and the loudspeakers as Output"
            }
            (true, Part::Headphones) => {
                "On the Start tab, choose the microphones as Input, and the headphones as Output, \
                 turned well down"
            }
        };
        ui.label(format!("2. {wiring}. Turn off the interface's direct monitoring."));
        if view.devices.as_ref().is_some_and(|devices| devices.choice.input.is_none()) {
            theme::caution(ui, "No input is chosen yet, so nothing would be heard.");
        }
        if view.values.inputs < 2 {
            let text = "This track is mono. Put Earprint on a stereo one to measure.";
            return theme::caution(ui, text);
        }
        self.choose_inputs(ui, view);
        let (subject, time) = match self.part {
            Part::Ears => (Subject::Ears, "about four minutes"),
            Part::Loudspeakers => (Subject::Loudspeakers(loudspeakers(view)), "a minute or two"),
            Part::Headphones => {
                (Subject::Headphones { is_for_room: self.is_for_room(view) }, "about two minutes")
            }
        };
        ui.horizontal(|ui| {
            ui.label("3.");
            if main_button(ui, "Start", "Mutes the input, and begins with a quiet level check") {
                self.start(view, subject);
            }
            let tip = "Start begins with this too. Here it stops afterwards, and shows the plots.";
            if self.part == Part::Ears && button(ui, "Only check the microphones and room", tip) {
                self.start(view, Subject::Check);
            }
        });
        theme::note(ui, format!("A voice leads you through, in {time}."));
    }

    fn choose_inputs(&mut self, ui: &mut Ui, view: &View) {
        let channels = view.values.inputs;
        let names: Vec<_> = (1..=channels).map(|number| format!("Input {number}")).collect();
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        for (input, name) in self.inputs.iter_mut().zip(["Left ear", "Right ear"]) {
            *input = (*input).min(channels - 1);
            ui.horizontal(|ui| {
                let tip = "A loudspeaker's level check puts the two right if they are exchanged";
                label(ui, name, tip);
                choice(ui, name, input, &names, tip);
                meter(ui, view.levels.inputs[*input]);
            });
        }
    }
}

fn describe_loudspeakers(ui: &mut Ui, view: &View) {
    let bed = loudspeakers(view);
    let names = Vec::from_iter(bed.speakers().map(|speaker| speaker.name)).join(" ");
    theme::note(
        ui,
        format!(
            "With a microphone in each ear, you sit where you listen while each loudspeaker plays \
             a sweep. The outputs are {names}."
        ),
    );
    if view.devices.is_some() || !view.values.is_multi {
        theme::note(ui, "For more than a stereo pair, use Earprint Multi on a surround track.");
    } else if view.values.bed != Some(bed) {
        theme::caution(
            ui,
            "For more than a stereo pair, choose a bed as the Layout, and give the track an output \
             for each of its channels.",
        );
    }
}
