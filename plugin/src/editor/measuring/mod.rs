//! The page for measuring one's own ears, loudspeakers and headphones: its panel and its stage.

mod drawings;
mod exports;
mod guided;
mod phone;
mod pose_drawing;
mod results;
mod setup;
mod stage;

use earprint_core::measure::Subject;
use earprint_core::render::Bed;
use egui::{Button, Color32, ProgressBar, RichText, Ui, vec2};

pub use self::exports::{export_correction, export_room};
use super::{View, theme};
use crate::instance::command::{Command, MeasuringCommand, Request};
use crate::project::{Edit, OWN_ROOM};

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Ears,
    Loudspeakers,
    Headphones,
}

pub struct MeasuringPage {
    part: Part,
    /// The channels of the two microphones, from 0.
    inputs: [usize; 2],
    follows_trend: bool,
    /// Whether the headphones are also corrected for the room. `None` until the user says.
    is_for_room: Option<bool>,
    phone: phone::PhoneSettings,
}

impl Default for MeasuringPage {
    fn default() -> Self {
        Self {
            part: Part::Ears,
            inputs: [0, 1],
            follows_trend: true,
            is_for_room: None,
            phone: phone::PhoneSettings::default(),
        }
    }
}

impl MeasuringPage {
    pub fn show_panel(&mut self, ui: &mut Ui, view: &View) {
        match &view.measuring.progress {
            Some(progress) => {
                // What the level check has found holds for the next measurement too.
                self.inputs = progress.inputs;
                self.guided(ui, view, progress);
            }
            None => self.setup(ui, view),
        }
    }

    pub fn show_stage(&self, ui: &mut Ui, view: &View) {
        stage::show(ui, view, self.part);
    }

    fn start(&self, view: &View, subject: Subject) {
        let request = Request { subject, inputs: self.inputs, follows_trend: self.follows_trend };
        send(view, MeasuringCommand::Start(request));
    }

    /// Unless the user says otherwise, it is so for a room of their own.
    fn is_for_room(&self, view: &View) -> bool {
        view.state.measured_room.as_ref().is_some_and(|room| {
            let is_own = room.headphones.is_some() || room.room.name() == OWN_ROOM;
            self.is_for_room.unwrap_or(is_own)
        })
    }
}

/// The track's loudspeakers, if it has an output for each, and otherwise a stereo pair.
fn loudspeakers(view: &View) -> Bed {
    let bed = view.values.bed.filter(|_| view.values.is_multi);
    bed.filter(|bed| (2..=view.outputs).contains(&bed.channels())).unwrap_or(Bed::STEREO)
}

fn send(view: &View, command: MeasuringCommand) {
    view.send(Command::Measuring(command));
}

/// Chooses between the measured ears and the ruler's, if there are both.
pub fn switch(ui: &mut Ui, view: &View) {
    let profile = &view.state.profile;
    if profile.take.is_none() {
        return;
    }
    ui.horizontal(|ui| {
        ui.label("Personal plays").on_hover_text("Both stay in the profile");
        for (prefers_ruler, name) in [(false, "Measured ears"), (true, "The ruler's")] {
            if ui.add(Button::new(name).selected(profile.prefers_ruler == prefers_ruler)).clicked()
            {
                let mut profile = profile.clone();
                profile.prefers_ruler = prefers_ruler;
                view.edit(Edit::Profile(Box::new(profile)));
            }
        }
    });
}

fn main_button(ui: &mut Ui, name: &str, tip: &str) -> bool {
    let button = Button::new(RichText::new(name).color(Color32::BLACK)).fill(theme::ACCENT);
    ui.add(button.min_size(vec2(90.0, 24.0))).on_hover_text(tip).clicked()
}

fn meter(ui: &mut Ui, level: f32) {
    let colour = if level >= 1.0 { theme::RED } else { theme::ACCENT };
    let bar = ProgressBar::new(level).desired_width(100.0).desired_height(7.0).corner_radius(2);
    ui.add(bar.fill(colour)).on_hover_text("Peaks, from -60 to 0 dB");
}
