//! A measured room, on the Room tab.

use earprint_core::brir::{DECAY_SHARES, RoomHead, StoredRoom};
use earprint_core::geometry::Direction;
use earprint_core::render::{Channels, RoomBank};
use egui::{Label, RichText, Ui};

use super::speakers::place;
use crate::editor::controls::{SettingRow, button, label, label_of_width};
use crate::editor::{View, measuring, theme};
use crate::instance::files::measured_room as files;
use crate::instance::snapshot::RoomUse;
use crate::project::{Edit, RoomInUse};

pub fn show(ui: &mut Ui, view: &View) {
    theme::section(ui, "Measured room");
    let mut edited = view.state.measured_room.clone();
    ui.horizontal(|ui| choose(ui, view, &mut edited));
    match &mut edited {
        None => theme::note(
            ui,
            "Hear the track through real loudspeakers in a real room. To measure yours, see Your \
             own ears on the Listener tab.",
        ),
        Some(room) => {
            theme::note(ui, summary(&room.room));
            if room.is_on {
                settings(ui, view, room);
                ui.scope(|ui| loudspeakers(ui, view, room.room.speakers()));
            }
            room.room.notes().iter().for_each(|note| theme::note(ui, note));
            measuring::export_room(ui, view, "Export", room);
        }
    }
    if edited != view.state.measured_room {
        view.edit(Edit::MeasuredRoom(edited.map(Box::new)));
    }
}

fn choose(ui: &mut Ui, view: &View, edited: &mut Option<RoomInUse>) {
    let tip =
        "Binaural room responses: SOFA, or a WAV for HeSuVi, from Impulcifer or in true stereo";
    if button(ui, "Load room…", tip) {
        view.ask_for_file(files::load());
    }
    let Some(room) = edited else { return };
    ui.checkbox(&mut room.is_on, "On").on_hover_text("Play the track through it");
    let is_removed = button(ui, "Remove", "Take it out of the project");
    ui.add(Label::new(room.room.name()).truncate());
    if is_removed {
        *edited = None;
    }
}

fn summary(room: &StoredRoom) -> String {
    let speakers = match room.speakers().len() {
        1 => "One loudspeaker".to_owned(),
        count => format!("{count} loudspeakers"),
    };
    let turns = match room.yaws().len() {
        1 => "facing one way".to_owned(),
        count => format!("at {count} turns of the head"),
    };
    format!("{speakers}, measured {turns}, for {:.2} s.", room.seconds())
}

fn settings(ui: &mut Ui, view: &View, room: &mut RoomInUse) {
    ui.horizontal(|ui| {
        label(ui, "Ears", "Whose ears hear the sound that comes straight from the loudspeakers");
        let head = &mut room.treatment.head;
        ui.selectable_value(head, RoomHead::Measured, "As measured")
            .on_hover_text("Those that the room was measured with");
        ui.selectable_value(head, RoomHead::Chosen, "Chosen head")
            .on_hover_text("The HRTF on the Listener tab. The reflections stay as measured.");
    });
    let decay = SettingRow {
        name: "Decay",
        range: 100.0 * DECAY_SHARES.start()..=100.0 * DECAY_SHARES.end(),
        unit: "%",
        default: 100.0,
        tip: "Shortens the room's decay time to this share of what was measured",
    };
    let mut percent = 100.0 * room.treatment.decay_share;
    if decay.show(ui, &mut percent) {
        room.treatment.decay_share =
            (percent / 100.0).clamp(*DECAY_SHARES.start(), *DECAY_SHARES.end());
    }
    ui.horizontal(|ui| {
        label(ui, "It is", "Whether an export holds the room");
        ui.selectable_value(&mut room.is_monitoring, false, "Part of the mix");
        ui.selectable_value(&mut room.is_monitoring, true, "Monitoring");
    });
    if !view.plays_measured_room() {
        return theme::caution(ui, "It is not playing: Ambisonics and binaural input go past it.");
    }
    let is_withheld = room.is_monitoring && !view.state.prints_monitoring;
    let export = match RoomUse::of(&view.values, view.outputs, is_withheld) {
        RoomUse::Played => "An export holds the room.",
        RoomUse::PassedThrough => {
            "An export holds the track as it comes in, for real loudspeakers."
        }
        RoomUse::LeftOut => "An export holds the track for headphones, without this room.",
    };
    theme::note(ui, export);
    if view.state.room_correction().is_some() {
        theme::note(ui, "It uses the headphone correction that was measured with it.");
    }
}

/// Which of the room's `speakers` each channel takes.
fn loudspeakers(ui: &mut Ui, view: &View, speakers: &[Direction]) {
    let sources = view.values.sources().iter().map(|source| source.place.placement().direction);
    let mut channels: Vec<(String, Direction)> = Vec::new();
    match view.values.channels() {
        Channels::Bed(bed) => {
            let placed =
                bed.speakers().filter_map(|it| Some((it.name.to_owned(), it.direction()?)));
            channels.extend(placed);
        }
        Channels::StereoSource => {
            let halves = sources.flat_map(|centre| view.values.panning.halves(centre));
            channels.extend(["L", "R"].map(str::to_owned).into_iter().zip(halves));
        }
        Channels::Objects(count) => {
            channels.extend((1..=count).map(|it| it.to_string()).zip(sources))
        }
        Channels::Field { .. } => {}
    }
    if channels.is_empty() {
        return;
    }
    theme::section(ui, "Each channel's loudspeaker");
    ui.spacing_mut().item_spacing.y = 0.0;
    for (name, direction) in channels {
        let assignment = RoomBank::assign(speakers, direction);
        ui.horizontal(|ui| {
            label_of_width(ui, 30.0, name);
            label_of_width(ui, 130.0, place(speakers[assignment.speaker]));
            if assignment.is_turned {
                ui.label(RichText::new(format!("turned to {}", place(direction))).small().weak());
            }
        });
    }
}
