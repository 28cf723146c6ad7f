//! The buttons for measuring with a phone and a recorder.

use earprint_core::measure::{POSE_COUNT, SweepsFile};
use egui::{DragValue, Ui};

use super::{MeasuringPage, Part};
use crate::editor::View;
use crate::editor::controls::button;
use crate::instance::files::measuring as files;

#[derive(Default)]
pub struct PhoneSettings {
    has_right_ear_first: bool,
    /// The one to do again, from 0.
    pose: usize,
}

impl MeasuringPage {
    pub(super) fn with_a_phone(&mut self, ui: &mut Ui, view: &View) {
        let channels = if self.phone.has_right_ear_first { [1, 0] } else { [0, 1] };
        let is_for_ears = self.part == Part::Ears;
        ui.horizontal(|ui| {
            let tip = "A WAV file to play from the phone, with spoken cues";
            if button(ui, "Save the sweeps…", tip) {
                let kind = if is_for_ears { SweepsFile::Ears } else { SweepsFile::Headphones };
                view.ask_for_file(files::save_sweeps(kind));
            }
            if button(ui, "Load a recording…", "What the microphones caught while it played") {
                view.ask_for_file(if is_for_ears {
                    files::load_recording(channels)
                } else {
                    let published = view.state.published_correction();
                    let trend = published.filter(|_| self.follows_trend);
                    let trend = trend.map(|published| published.correction.clone());
                    files::load_seatings(channels, trend, self.is_for_room(view))
                });
            }
        });
        ui.checkbox(&mut self.phone.has_right_ear_first, "The recording has the right ear first");
        let Some(earlier) = view.measuring.latest.recording.as_ref().filter(|_| is_for_ears) else {
            return;
        };
        ui.horizontal(|ui| {
            let name = ui.label("Pose to do again");
            let mut number = self.phone.pose + 1;
            let field = DragValue::new(&mut number).range(1..=POSE_COUNT).speed(0.1);
            ui.add(field).labelled_by(name.id).on_hover_text("Of the recording that you loaded");
            let pose = number - 1;
            self.phone.pose = pose;
            if button(ui, "Save its sweep…", "A short file to play from the phone") {
                view.ask_for_file(files::save_sweeps(SweepsFile::Pose(pose)));
            }
            if button(ui, "Load it…", "Its recording takes that pose's place") {
                view.ask_for_file(files::load_pose(earlier.clone(), pose, channels));
            }
        });
    }
}
