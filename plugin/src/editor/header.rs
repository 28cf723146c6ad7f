//! The bar at the top of the window.

use earprint_core::heads::HeadChoice;
use egui::{Align, Button, Key, KeyboardShortcut, Layout, Modifiers, RichText, Ui};

use super::controls::{button, choice, choice_of_width};
use super::size::ZOOMS;
use super::{View, meter, theme};
use crate::instance::command::Command;
use crate::instance::files;
use crate::project::Way;

/// The one with Shift comes first, since the one without would match it too.
const SHORTCUTS: [(Modifiers, Key, Way); 3] = [
    (Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::Z, Way::Redo),
    (Modifiers::COMMAND, Key::Z, Way::Undo),
    (Modifiers::COMMAND, Key::Y, Way::Redo),
];

pub fn show(ui: &mut Ui, view: &View) {
    ui.horizontal(|ui| {
        let name = if view.values.is_multi && view.devices.is_none() {
            "Earprint Multi"
        } else {
            "Earprint"
        };
        ui.heading(RichText::new(name).color(theme::ACCENT));
        ui.add_space(10.0);
        heads(ui, view);
        ui.add_space(10.0);
        history(ui, view);
        zoom(ui, view);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            view.toggle(ui, &view.parameters.bypass, "Bypass", "Fade to the unprocessed input");
            meter::outputs(ui, view);
        });
    });
    let chosen = view.chosen_head();
    let playing = view.state.playing(view.values.head_choice);
    if playing != chosen {
        ui.horizontal(|ui| {
            theme::caution(ui, format!("This slot is empty, so {} is playing.", playing.name()));
            if let Some(slot) = chosen.sofa_slot()
                && button(ui, "Load a SOFA file…", "It is stored in the project")
            {
                view.ask_for_file(files::load_sofa(slot, chosen));
            }
        });
    }
}

/// Whether it undoes or redoes.
pub fn is_history_key(key: Key, modifiers: Modifiers) -> bool {
    let is_shortcut = |&(needed, listed, _): &(Modifiers, Key, Way)| {
        key == listed && modifiers.matches_logically(needed)
    };
    SHORTCUTS.iter().any(is_shortcut)
}

/// The heads that serve only research are chosen on the Listener tab.
fn heads(ui: &mut Ui, view: &View) {
    let chosen = view.chosen_head();
    let is_listed = |head: &HeadChoice| !head.is_for_research() || *head == chosen;
    let listed: Vec<_> = HeadChoice::ALL.into_iter().filter(is_listed).collect();
    let names: Vec<_> = listed.iter().map(|head| head.name()).collect();
    let mut index = listed.iter().position(|&head| head == chosen).unwrap_or(0);
    let tip = "Whose ears you hear through, on every track of the scene. All are equally loud.";
    ui.label("HRTF").on_hover_text(tip);
    if choice(ui, "HRTF", &mut index, &names, tip) {
        view.send_all(Command::choose_head(view, listed[index]));
    }
}

fn history(ui: &mut Ui, view: &View) {
    for (way, name, is_possible, modifiers) in [
        (Way::Undo, "Undo", view.can_undo, Modifiers::COMMAND),
        (Way::Redo, "Redo", view.can_redo, Modifiers::COMMAND | Modifiers::SHIFT),
    ] {
        let keys = ui.ctx().format_shortcut(&KeyboardShortcut::new(modifiers, Key::Z));
        let tip = format!("{keys}, while the pointer is over this window");
        if ui.add_enabled(is_possible, Button::new(name)).on_hover_text(tip).clicked() {
            view.send(Command::Go(way));
        }
    }
    // A field that is being typed in has its own undo.
    if !ui.ctx().text_edit_focused() {
        for (modifiers, key, way) in SHORTCUTS {
            for _ in 0..ui.input_mut(|input| input.count_and_consume_key(modifiers, key)) {
                view.send(Command::Go(way));
            }
        }
    }
}

fn zoom(ui: &mut Ui, view: &View) {
    let names = ZOOMS.map(|zoom| format!("{:.0}%", 100.0 * zoom));
    let mut index = super::size::nearest_zoom(view.zoom);
    let tip = "The size of everything in this window";
    if choice_of_width(ui, 64.0, "Zoom", &mut index, &names.each_ref().map(String::as_str), tip) {
        view.send(Command::Zoom(ZOOMS[index]));
    }
}
