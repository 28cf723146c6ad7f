//! The app's first tab, which leads from three measurements to hearing what they do.

use earprint_core::heads::HeadChoice;
use earprint_core::render::Audition;
use egui::{Button, ComboBox, Label, Slider, Ui, vec2};

use super::measurements::MeasureFields;
use crate::editor::controls::{button, label};
use crate::editor::{FRAME_SECONDS, View, measuring, theme};
use crate::instance::command::Command;
use crate::instance::files::{self, file_name};
use crate::instance::snapshot::{ClipStatus, Device, DeviceStatus, Sound};

#[derive(Default)]
pub struct StartPanel {
    fields: MeasureFields,
    /// Where the position is being dragged to.
    dragged_seconds: Option<f64>,
}

impl StartPanel {
    pub fn show(&mut self, ui: &mut Ui, view: &View) {
        let Some(devices) = &view.devices else { return };
        theme::section(ui, "1. Put on headphones");
        choose_devices(ui, view, devices);
        theme::section(ui, "2. Type three measurements");
        self.fields.first_three(ui, view);
        theme::section(ui, "3. Play something");
        self.play(ui, view);
        theme::section(ui, "4. Compare");
        compare(ui, view);
    }

    fn play(&mut self, ui: &mut Ui, view: &View) {
        ui.horizontal(|ui| {
            if button(ui, "Open a file…", "Music in stereo, a film's surround sound, or Ambisonics")
            {
                view.ask_for_file(files::loop_audio());
            }
            let orbit = Sound::BuiltIn(Audition::Orbit);
            let is_orbiting = view.sound == orbit;
            let response = ui.add(Button::new("Noise round the head").selected(is_orbiting));
            if response.on_hover_text("Heads differ most on a sound that moves").clicked() {
                view.send(Command::Play(if is_orbiting { Sound::Track } else { orbit }));
            }
        });
        if let Some(status) = &view.clip {
            ui.add(Label::new(file_name(&status.clip.path)).truncate());
            ui.horizontal(|ui| self.transport(ui, view, status));
        }
    }

    fn transport(&mut self, ui: &mut Ui, view: &View, status: &ClipStatus) {
        let is_playing = view.sound == Sound::File;
        let (name, next) = if is_playing { ("Pause", Sound::Track) } else { ("Play", Sound::File) };
        if ui.add(Button::new(name).min_size(vec2(60.0, 0.0))).clicked() {
            view.send(Command::Play(next));
        }
        if is_playing {
            ui.ctx().request_repaint_after_secs(5.0 * FRAME_SECONDS);
        }
        let mut seconds = self.dragged_seconds.unwrap_or(status.position_seconds);
        // A file that does not state its length can be wound back, and no further on.
        let length = status.clip.seconds.unwrap_or(status.position_seconds);
        ui.spacing_mut().slider_width = ui.available_width() - 70.0;
        let slider =
            ui.add(Slider::new(&mut seconds, 0.0..=length).show_value(false).smart_aim(false));
        ui.ctx().accesskit_node_builder(slider.id, |node| node.set_label("Position"));
        if slider.changed() {
            self.dragged_seconds = Some(seconds);
        }
        if !slider.is_pointer_button_down_on()
            && let Some(seconds) = self.dragged_seconds.take()
        {
            view.send(Command::Seek { seconds });
        }
        let whole = seconds as u64;
        ui.label(format!("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60));
    }
}

fn choose_devices(ui: &mut Ui, view: &View, status: &DeviceStatus) {
    let mut choice = status.choice.clone();
    let output = DeviceRow {
        name: "Output",
        tip: "Where your headphones are plugged in",
        none: "The system's default",
    };
    output.show(ui, view, &status.outputs, &mut choice.output);
    let input = DeviceRow {
        name: "Input",
        tip: "Microphones for measuring your ears, or another program's sound. It starts muted.",
        none: "None",
    };
    input.show(ui, view, &status.inputs, &mut choice.input);
    if choice != status.choice {
        view.send(Command::ChooseDevices(choice));
    }
}

struct DeviceRow {
    name: &'static str,
    tip: &'static str,
    /// What it means to choose no device.
    none: &'static str,
}

impl DeviceRow {
    fn show(&self, ui: &mut Ui, view: &View, devices: &[Device], chosen: &mut Option<Device>) {
        ui.horizontal(|ui| {
            label(ui, self.name, self.tip);
            let shown = chosen.as_ref().map_or(self.none, |device| &device.name).to_owned();
            let list = ComboBox::from_id_salt(self.name).width(ui.available_width()).truncate();
            let list = list.height(400.0).selected_text(shown).show_ui(ui, |ui| {
                ui.selectable_value(chosen, None, self.none);
                for device in devices {
                    ui.selectable_value(chosen, Some(device.clone()), &device.name);
                }
            });
            ui.ctx().accesskit_node_builder(list.response.id, |node| node.set_label(self.name));
            if list.response.on_hover_text(self.tip).clicked() {
                view.send(Command::ListDevices);
            }
        });
    }
}

fn compare(ui: &mut Ui, view: &View) {
    let heads = [
        (HeadChoice::Personal, "The head that is made from your measurements"),
        (HeadChoice::Kemar, "The dummy head that most binaural sound is made with"),
    ];
    ui.columns(2, |columns| {
        for (ui, (head, tip)) in columns.iter_mut().zip(heads) {
            let choice = Button::new(head.name()).selected(head == view.chosen_head());
            if ui.add_sized([ui.available_width(), 34.0], choice).on_hover_text(tip).clicked() {
                view.send_all(Command::choose_head(view, head));
            }
        }
    });
    measuring::switch(ui, view);
    theme::note(
        ui,
        "Both are equally loud. Listen for whether the front stays in front, and at eye level. \
         The Test tab compares them blind.",
    );
}
