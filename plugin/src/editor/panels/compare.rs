//! The heads to choose from, and sounds to compare them by.

use earprint_core::heads::HeadChoice;
use earprint_core::render::Audition;
use egui::{Button, Label, Ui};

use crate::editor::controls::{button, choice_of_width, label};
use crate::editor::{View, theme};
use crate::instance::command::Command;
use crate::instance::files;
use crate::instance::snapshot::Sound;
use crate::parameters::Hrtf;
use crate::project::Edit;

pub fn show(ui: &mut Ui, view: &View) {
    theme::section(ui, "Heads");
    heads(ui, view);
    if view.state.membership.seat().is_some() {
        ui.horizontal(|ui| overrule(ui, view));
    }
    theme::section(ui, "SOFA files");
    for choice in HeadChoice::ALL {
        if let Some(slot) = choice.sofa_slot() {
            sofa_slot(ui, view, slot, choice);
        }
    }
    theme::section(ui, "Audition");
    audition(ui, view);
    theme::section(ui, "Heads for research");
    ui.horizontal(|ui| choose_among(ui, view, |choice| choice.is_for_research()));
}

fn describe(choice: HeadChoice) -> &'static str {
    match choice {
        HeadChoice::Personal => "Your measured ears, or else a head made from your measurements",
        HeadChoice::PublishedSwm => "SWM exactly as published, from all 37",
        HeadChoice::SparseWeights => "The sparse weights of your measurements, with no mapping",
        HeadChoice::AverageHead => "Personal with no measurements",
        HeadChoice::Kemar => "The KEMAR dummy head",
        HeadChoice::SofaA => "The file in slot A",
        HeadChoice::SofaB => "The file in slot B",
    }
}

fn heads(ui: &mut Ui, view: &View) {
    let chosen = view.values.head_choice;
    ui.horizontal_wrapped(|ui| {
        choose_among(ui, view, |choice| !choice.is_for_research());
        let tip = "Save the head that is playing as a SOFA file, with its credits";
        if button(ui, "Export…", tip)
            && let Some(head) = view.head.clone()
        {
            view.ask_for_file(files::export_sofa(head, view.state.playing(chosen)));
        }
        let tip = "Save the head that is playing as a 14-channel WAV file, for HeSuVi or PipeWire";
        if button(ui, "For HeSuVi…", tip)
            && let Some(head) = view.head.clone()
        {
            view.ask_for_file(files::export_hesuvi(head, view.state.playing(chosen)));
        }
    });
}

/// The `HRTF` lane, on which Personal means the scene's head.
fn overrule(ui: &mut Ui, view: &View) {
    let tip = "Another head for this track alone. It is the HRTF lane, which can be automated.";
    label(ui, "This track", tip);
    let mut names = HeadChoice::NAMES;
    names[HeadChoice::Personal as usize] = "The scene's head";
    let mut index = view.values.head_choice as usize;
    if choice_of_width(ui, 150.0, "This track's head", &mut index, &names, tip) {
        view.set(&view.parameters.hrtf, Hrtf(HeadChoice::ALL[index]));
    }
}

fn choose_among(ui: &mut Ui, view: &View, is_listed: fn(&HeadChoice) -> bool) {
    for choice in HeadChoice::ALL.into_iter().filter(is_listed) {
        let button = Button::new(choice.name()).selected(choice == view.chosen_head());
        if ui.add(button).on_hover_text(describe(choice)).clicked() {
            view.send_all(Command::choose_head(view, choice));
        }
    }
}

fn audition(ui: &mut Ui, view: &View) {
    let mut sounds = vec![
        (Sound::BuiltIn(Audition::Bursts), "Noise bursts", "From where the source is"),
        (Sound::BuiltIn(Audition::Orbit), "Orbit", "Round the head"),
        (Sound::BuiltIn(Audition::Sweep), "Elevation sweep", "Up and down in front"),
    ];
    let name = view.clip.as_ref().map(|status| files::file_name(&status.clip.path));
    if let Some(name) = &name {
        sounds.push((Sound::File, "File", name));
    }
    ui.horizontal_wrapped(|ui| {
        for (sound, name, tip) in sounds {
            let is_playing = view.sound == sound;
            if ui.add(Button::new(name).selected(is_playing)).on_hover_text(tip).clicked() {
                view.send(Command::Play(if is_playing { Sound::Track } else { sound }));
            }
        }
        if button(ui, "Loop a file…", "Play an audio file as if it were the track") {
            view.ask_for_file(files::loop_audio());
        }
    });
    theme::note(
        ui,
        "These play in place of the track, until you click again or close this window.",
    );
}

fn sofa_slot(ui: &mut Ui, view: &View, slot: usize, choice: HeadChoice) {
    let file = &view.state.sofa[slot];
    ui.horizontal(|ui| {
        label(ui, choice.name(), "A measured HRTF. It is stored in the project.");
        if button(ui, "Load…", "Import a SOFA file of free-field impulse responses") {
            view.ask_for_file(files::load_sofa(slot, choice));
        }
        if file.is_some() && button(ui, "Clear", "Remove it from the project") {
            view.edit(Edit::Sofa { slot, file: None });
        }
        ui.add(Label::new(file.as_ref().map_or("empty", |file| &file.name)).truncate());
    });
    if let Some(file) = file {
        theme::note(ui, file.coverage.to_string());
    }
}
