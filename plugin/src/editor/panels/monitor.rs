//! What is meant only for the person listening: their headphones' correction and their tracker.

use egui::Ui;

use super::{headphones, tracker};
use crate::editor::controls::button;
use crate::editor::{View, theme};
use crate::instance::command::{Command, SceneCommand};
use crate::project::Edit;

pub fn show(ui: &mut Ui, view: &View) {
    theme::section(ui, "Headphone correction");
    headphones::show(ui, view);
    whole_mix(ui, view);
    theme::section(ui, "Head tracking by OSC");
    tracker::show(ui, view);
    // The app only ever plays.
    if view.devices.is_none() {
        theme::section(ui, "Exports");
        exports(ui, view);
    }
}

fn whole_mix(ui: &mut Ui, view: &View) {
    let state = &view.state;
    let mut is_master = state.corrects_whole_mix();
    if state.membership.seat().is_some() {
        let tip = "For an Earprint on the master. It passes the mix through and corrects all of it, \
                   tracks without Earprint too. The scene's other tracks then leave it out.";
        if ui.checkbox(&mut is_master, "Correct the whole mix here").on_hover_text(tip).changed() {
            view.send(Command::Scene(SceneCommand::CorrectWholeMix(is_master)));
        }
    }
    if state.corrector.is_some() && !state.corrects_whole_mix() {
        ui.horizontal(|ui| {
            let master = view.scene.corrector().map_or("a master", |track| &track.name);
            theme::note(ui, format!("The correction is left to {master}."));
            if button(ui, "Take it back", "Each track corrects what it renders") {
                view.edit(Edit::Corrector(None));
            }
        });
    }
}

fn exports(ui: &mut Ui, view: &View) {
    let mut prints = view.state.prints_monitoring;
    let tip = "Monitoring is the headphone correction, the tracker's pose, audition sounds, and a \
               measured room that is set to it";
    if ui.checkbox(&mut prints, "Print monitoring").on_hover_text(tip).changed() {
        view.edit(Edit::PrintsMonitoring(prints));
    }
    if !prints {
        theme::note(
            ui,
            "Exports, freezes and bounces leave out the correction, head tracking and audition \
             sounds. A recording of the output while it plays holds what you hear.",
        );
    }
}
