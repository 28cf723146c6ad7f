//! The buttons that take a measured room or correction to other programs.

use earprint_core::files::Correction;
use egui::Ui;

use super::Part;
use crate::editor::controls::{button, label};
use crate::editor::{View, theme};
use crate::instance::files::measuring as files;
use crate::project::RoomInUse;

pub(super) fn show(ui: &mut Ui, view: &View, part: Part) {
    let room = view.state.measured_room.as_ref();
    let correction = view.state.profile.headphones.as_deref();
    if part == Part::Ears || (room.is_none() && correction.is_none()) {
        return;
    }
    theme::section(ui, "Export");
    if let Some(room) = room {
        export_room(ui, view, room.room.name(), room);
    }
    if let Some(correction) = correction {
        ui.horizontal(|ui| {
            label(ui, "Headphones", "The correction for Earprint's heads");
            export_correction(ui, view, correction);
            let tip = "The correction as an impulse response, for HeSuVi or any convolver";
            if button(ui, "As WAV…", tip) {
                view.ask_for_file(files::export_correction_for_hesuvi(
                    correction.clone(),
                    hesuvi_rate(view),
                ));
            }
            if let Some(measured) = &view.measuring.latest.headphones
                && button(ui, "As SOFA…", "The headphones' own response at each seating")
            {
                view.ask_for_file(files::export_seatings(measured.clone()));
            }
        });
    }
}

pub fn export_room(ui: &mut Ui, view: &View, title: &str, room: &RoomInUse) {
    ui.horizontal(|ui| {
        label(ui, title, "The room as it was measured, with its own head and decay");
        let tip = match room.headphones {
            Some(_) => "With the headphones' correction in it, so leave HeSuVi's own off",
            None => "A WAV file of 14 channels",
        };
        if button(ui, "Room for HeSuVi…", tip) {
            let (stored, correction) = (room.room.clone(), room.headphones.clone());
            view.ask_for_file(files::export_room_for_hesuvi(stored, correction, hesuvi_rate(view)));
        }
        if button(ui, "Room as SOFA…", "The room alone, with no correction") {
            view.ask_for_file(files::export_room_as_sofa(room.room.clone()));
        }
    });
}

/// HeSuVi takes only these two.
fn hesuvi_rate(view: &View) -> u32 {
    if view.head.as_ref().is_some_and(|head| head.rate == 44_100.0) { 44_100 } else { 48_000 }
}

pub fn export_correction(ui: &mut Ui, view: &View, correction: &Correction) {
    if button(ui, "As text…", "Export the correction for Equalizer APO, HeSuVi or Peace") {
        view.ask_for_file(files::export_correction(correction.clone()));
    }
}
