//! The room that the track is in: a measured one, one of the scene's, or else its own lanes'.

use earprint_core::render::RoomSettings;
use egui::{Button, TextEdit, Ui};

use super::measured_room;
use crate::editor::controls::{button, choice_of_width, label, slider_like};
use crate::editor::{View, theme};
use crate::instance::command::Command;
use crate::instance::snapshot::SceneTrack;
use crate::parameters::RoomChoice;
use crate::project::{Edit, NamedRoom};

pub const SEND_TIP: &str = "How much of this track goes into its room. It is the Room lane.";

pub fn show(ui: &mut Ui, view: &View) {
    measured_room::show(ui, view);
    if !view.plays_measured_room() {
        simulated(ui, view);
    }
}

fn simulated(ui: &mut Ui, view: &View) {
    theme::section(ui, "Simulated room");
    presets(ui, view);
    theme::section(ui, "This track");
    let has_scene_rooms = view.state.rooms.iter().any(Option::is_some);
    if has_scene_rooms || view.scene.has_other_tracks() {
        ui.horizontal(|ui| pick_and_share(ui, view));
    }
    view.slider(ui, &view.parameters.room, SEND_TIP);
    match view.scene_room() {
        Some((slot, room)) => scene_room(ui, view, slot, room),
        None => {
            theme::section(ui, "Its own room");
            let mut settings = view.scene.own().values.room;
            edit_settings(ui, view, &mut settings);
            view.send_all(Command::set_own_room(view.scene.own(), settings));
        }
    }
    if view.values.room.amount == 0.0 {
        theme::note(ui, "Choose a preset, or raise the send, to hear the room.");
    }
}

/// The `Scene room` lane of any track, with the rooms' names.
pub fn picker(ui: &mut Ui, view: &View, track: &SceneTrack, width: f32) {
    let rooms = view.state.rooms.iter().enumerate();
    let rooms = rooms.filter_map(|(slot, room)| Some((Some(slot), &*room.as_ref()?.name)));
    let (slots, names): (Vec<_>, Vec<_>) = [(None, "Its own")].into_iter().chain(rooms).unzip();
    let mut index = slots.iter().position(|&slot| slot == track.values.scene_room).unwrap_or(0);
    let tip = "The room that the track is in. It is the Scene room lane, which can be automated.";
    if choice_of_width(ui, width, &format!("Room of {}", track.name), &mut index, &names, tip) {
        let parameters = track.parameters();
        match slots[index].and_then(|slot| Some((slot, view.state.rooms[slot].as_ref()?))) {
            Some((slot, room)) => {
                view.send_all(Command::enter_room(parameters, slot, room.settings.amount));
            }
            None => view.set(&parameters.scene_room, RoomChoice(None)),
        }
    }
}

fn pick_and_share(ui: &mut Ui, view: &View) {
    picker(ui, view, view.scene.own(), 140.0);
    let has_free_slot = view.free_room().is_some();
    let tip = "Add a room like this one to the scene, which holds eight, and put this track in it";
    if ui.add_enabled(has_free_slot, Button::new("New room")).on_hover_text(tip).clicked() {
        view.send_all(Command::copy_room(view));
    }
    let can_share = view.scene.has_other_tracks() && (has_free_slot || view.scene_room().is_some());
    let tip = "Every track of the scene goes into this room, and keeps its send if it has one";
    if ui.add_enabled(can_share, Button::new("Put all tracks here")).on_hover_text(tip).clicked() {
        view.send_all(Command::share_room(view));
    }
}

fn scene_room(ui: &mut Ui, view: &View, slot: usize, room: &NamedRoom) {
    let tracks = view.scene.tracks.iter();
    let title = match tracks.filter(|track| track.values.scene_room == Some(slot)).count() {
        1 => format!("Room {} of the scene", slot + 1),
        count => format!("Room {} of the scene, with {count} tracks", slot + 1),
    };
    theme::section(ui, &title);
    let mut edited = room.clone();
    ui.horizontal(|ui| {
        let name = label(ui, "Name", "What the tracks' lists call this room");
        let field = TextEdit::singleline(&mut edited.name).desired_width(180.0).char_limit(24);
        ui.add(field).labelled_by(name.id);
        if button(ui, "Delete", "Its tracks keep the same room, each as its own") {
            view.send_all(Command::delete_room(view, slot, room));
        }
    });
    edit_settings(ui, view, &mut edited.settings);
    if edited != *room {
        view.edit(Edit::Room { slot, room: Some(edited) });
    }
}

fn edit_settings(ui: &mut Ui, view: &View, room: &mut RoomSettings) {
    let lanes = view.parameters;
    for (lane, value, tip) in [
        (&lanes.room_size, &mut room.size_metres, "The room's length, which sets the reflections"),
        (&lanes.decay, &mut room.decay_seconds, "The time in which its sound falls by 60 dB"),
        (&lanes.damping, &mut room.damping, "How much sooner the treble dies away"),
        (&lanes.reflections, &mut room.reflections, "The level of the first reflections"),
        (&lanes.pre_delay, &mut room.pre_delay_ms, "How much later the reverberation begins"),
        (&lanes.low_cut, &mut room.low_cut_hz, "Keeps the bass out of the room"),
    ] {
        *value = slider_like(ui, lane, *value, tip).unwrap_or(*value);
    }
    let tip = "No walls and no ceiling: only the ground reflects";
    ui.checkbox(&mut room.is_outdoors, "Outdoors").on_hover_text(tip);
}

fn presets(ui: &mut Ui, view: &View) {
    let room = view.room();
    ui.horizontal_wrapped(|ui| {
        for (name, preset) in RoomSettings::PRESETS {
            let button = Button::new(name).selected(is_in(&preset, &room));
            let tip =
                format!("{} m, with a decay of {} s", preset.size_metres, preset.decay_seconds);
            let response = ui.add(button).on_hover_text(tip);
            ui.ctx().accesskit_node_builder(response.id, |node| {
                node.set_label(format!("{name} preset"))
            });
            if response.clicked() {
                view.send_all(Command::choose_preset(view, name, preset));
            }
        }
    });
}

/// It is still the same room with more or less of it. A host rounds the values a little.
fn is_in(preset: &RoomSettings, room: &RoomSettings) -> bool {
    let numbers = |room: &RoomSettings| {
        [
            room.size_metres,
            room.decay_seconds,
            room.damping,
            room.reflections,
            room.pre_delay_ms,
            room.low_cut_hz,
        ]
    };
    let are_close = numbers(preset)
        .into_iter()
        .zip(numbers(room))
        .all(|(a, b)| (a - b).abs() < 1e-3 * a.max(1.0));
    are_close && preset.is_outdoors == room.is_outdoors && room.amount > 0.0
}
