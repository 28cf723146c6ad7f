use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use earprint_core::experiment::Condition;
use earprint_core::files::AudioReader;
use earprint_core::hrtf::{ImportedHrtf, RATES, sofa};
use earprint_core::render::{Audition, Correction, MAX_SOURCES};
use earprint_core::{Result, refuse};
use egui::{Button, Stroke, Ui, vec2};
use parking_lot::Mutex;

use crate::Instance;
use crate::editor::controls::{button, label};
use crate::editor::picker::file_name;
use crate::editor::plot::{Axis, Plot};
use crate::editor::{View, theme};
use crate::engine::live::Sound;
use crate::engine::supply::Clip;
use crate::host::parameters::Hrtf;
use crate::project::state::Headphones;

/// A looped file is held in memory: a stereo one may last half an hour.
const LOOP_CHANNEL_SECONDS: u32 = 3600;

const TIPS: [&str; 7] = [
    "SWM on aligned ears, from your six measurements",
    "SWM exactly as published, from all 37",
    "The sparse weights of your measurements, with no mapping",
    "Personal with no measurements",
    "The KEMAR dummy head",
    "The file in slot A",
    "The file in slot B",
];

static OPENING_LOOP: Mutex<Option<PathBuf>> = Mutex::new(None);

/// Has the next editor that opens loop this audio file.
pub fn loop_on_opening(file: PathBuf) {
    *OPENING_LOOP.lock() = Some(file);
}

pub fn start_opening_loop(instance: &Arc<Instance>) {
    if let Some(file) = OPENING_LOOP.lock().take() {
        instance.worker.run(instance, move |instance| instance.tell(load_loop(instance, &file)));
    }
}

pub fn show(ui: &mut Ui, view: &View) {
    theme::section(ui, "Heads");
    ui.horizontal_wrapped(|ui| {
        for (condition, tip) in Condition::ALL.into_iter().zip(TIPS) {
            if ui
                .add(
                    Button::new(condition.name())
                        .selected(view.parameters.condition() == condition),
                )
                .on_hover_text(tip)
                .clicked()
            {
                view.host.set(&view.parameters.hrtf, Hrtf(condition));
            }
        }
        export(ui, view);
    });
    theme::section(ui, "Audition");
    audition(ui, view);
    theme::section(ui, "SOFA files");
    (0..2).for_each(|slot| sofa_slot(ui, view, slot));
    theme::section(ui, "Headphone correction");
    headphones(ui, view);
}

fn export(ui: &mut Ui, view: &View) {
    if let Some(prepared) = view.prepared.as_ref().filter(|_| {
        button(ui, "Export…", "Save the head that is playing as a SOFA file, with its credits")
    }) {
        let ((condition, head), rate) =
            (prepared.heads[view.parameters.condition() as usize].clone(), prepared.rate as u32);
        view.picker.save("Export as SOFA", "earprint.sofa", move |_, path| {
            sofa::export(
                path,
                &head.hrtf,
                rate,
                &format!("Earprint HRTF: {}", condition.name()),
                head.credit(),
            )?;
            Ok(format!("Exported {} at {rate} Hz to {}.", condition.name(), path.display()))
        });
    }
}

fn audition(ui: &mut Ui, view: &View) {
    let (sound, clip) = (
        &view.instance.live.sound,
        view.prepared.as_ref().and_then(|prepared| prepared.clip.as_ref()),
    );
    let built_in = [
        (Audition::Bursts, "Noise bursts", "From where the source is"),
        (Audition::Orbit, "Orbit", "Round the head"),
        (Audition::Sweep, "Elevation sweep", "Up and down in front"),
    ];
    let sounds = built_in
        .map(|(audition, name, tip)| (Sound::BuiltIn(audition), name, tip))
        .into_iter()
        .chain(clip.map(|clip| (Sound::File, "File", clip.name.as_str())));
    ui.horizontal_wrapped(|ui| {
        for (choice, name, tip) in sounds {
            if ui
                .add(Button::new(name).selected(sound.load() == choice))
                .on_hover_text(tip)
                .clicked()
            {
                sound.store(if sound.load() == choice { Sound::Track } else { choice });
            }
        }
        if button(ui, "Loop a file…", "Play an audio file as if it were the track") {
            view.picker.open(
                "Loop an audio file",
                &["wav", "flac", "aiff", "aif", "ogg", "mp3"],
                load_loop,
            );
        }
    });
    theme::note(
        ui,
        "These play in place of the track, until you click again or close this window.",
    );
}

fn load_loop(instance: &Arc<Instance>, path: &Path) -> Result<String> {
    let (reader, most) =
        (AudioReader::open(path)?, if instance.parameters.is_multi { MAX_SOURCES } else { 2 });
    let (name, rate, count) = (file_name(path), reader.rate, reader.channels);
    if count > most || !RATES.contains(&rate) {
        refuse!(
            "{name} has {count} channels at {rate} Hz; up to {most} channels at {} to {} Hz can be looped",
            RATES.start(),
            RATES.end()
        );
    }
    let channels = reader.read_all(LOOP_CHANNEL_SECONDS / count.max(2) as u32)?;
    if channels[0].len() < rate as usize / 10 {
        refuse!("{name} lasts less than a tenth of a second");
    }
    *instance.supply.clip.lock() = Some(Arc::new(Clip { name: name.clone(), channels, rate }));
    instance.revision.fetch_add(1, SeqCst);
    instance.live.sound.store(Sound::File);
    Ok(format!("Looping {name}. File, under Compare, stops it."))
}

fn sofa_slot(ui: &mut Ui, view: &View, slot: usize) {
    let (file, name) = (&view.state.sofa[slot], [Condition::SofaA, Condition::SofaB][slot].name());
    ui.horizontal(|ui| {
        label(ui, name, "A measured HRTF. It is stored in the project.");
        if button(ui, "Load…", "Import a SOFA file of free-field impulse responses") {
            view.picker.open("Load a SOFA file", &["sofa"], move |instance, path| {
                let imported = Arc::new(ImportedHrtf::load(path)?);
                instance.edit(|state| state.sofa[slot] = Some(imported));
                Ok(format!("Loaded {}. Choose {name} to hear it.", file_name(path)))
            });
        }
        if file.is_some() && button(ui, "Clear", "Remove it from the project") {
            view.instance.edit(|state| state.sofa[slot] = None);
        }
        ui.add(egui::Label::new(file.as_ref().map_or("empty", |file| &file.name)).truncate());
    });
    file.iter().for_each(|file| theme::note(ui, file.coverage.to_string()));
}

fn headphones(ui: &mut Ui, view: &View) {
    ui.horizontal(|ui| {
        if button(ui, "Load correction…", "AutoEq's ParametricEQ.txt for your headphones") {
            view.picker.open("Load a headphone correction", &["txt"], |instance, path| {
                let headphones = Headphones {
                    name: file_name(path),
                    correction: Correction::load(path)?,
                    is_on: true,
                };
                instance.edit(|state| state.headphones = Some(headphones));
                Ok(format!("Loaded {}.", file_name(path)))
            });
        }
        let Some(Headphones { name, is_on, .. }) = &view.state.headphones else {
            return theme::note(ui, "none");
        };
        if ui
            .checkbox(&mut is_on.clone(), "On")
            .on_hover_text("Turn it off before you bounce for other people's headphones")
            .changed()
        {
            view.instance.edit(|state| {
                state.headphones.iter_mut().for_each(|headphones| headphones.is_on = !is_on)
            });
        }
        ui.add(egui::Label::new(name).truncate());
    });
    if let Some(Headphones { correction, is_on, .. }) = &view.state.headphones {
        let rate = f64::from(view.prepared.as_ref().map_or(48_000.0, |prepared| prepared.rate));
        let decades =
            Axis { ends: [1.3, 4.3], ticks: &[(2.0, "100 Hz"), (3.0, "1 kHz"), (4.0, "10 kHz")] };
        let levels =
            Axis { ends: [-24.0, 6.0], ticks: &[(0.0, "0 dB"), (-10.0, "-10"), (-20.0, "-20")] };
        let hertz = (0..=240)
            .map(|step| 20.0 * 10f64.powf(f64::from(step) / 80.0))
            .filter(|&hz| hz < rate / 2.0);
        let stroke = Stroke::new(1.8, if *is_on { theme::ACCENT } else { theme::MUTED });
        Plot::new(
            ui,
            vec2(ui.available_width(), 120.0),
            [decades, levels],
            "The correction, with its preamp",
        )
        .line(hertz.map(|hz| [hz.log10() as f32, correction.gain_db(hz, rate) as f32]), stroke);
    }
    theme::note(ui, "While it is on, the correction is printed into a bounce.");
}
