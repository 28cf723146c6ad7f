//! What the user should know before trusting what they hear, and what would put it right.

mod scene;

use earprint_core::ErrorKind;
use earprint_core::heads::HeadChoice;
use earprint_core::hrtf::RATES;
use earprint_core::render::Bed;
use earprint_core::render::OutputFormat;

use super::command::{Command, ExperimentCommand, MeasuringCommand, TrackerCommand};
use super::files;
use super::snapshot::{Snapshot, Sound, list_names};
use crate::parameters::layout::{Layout, OrderChoice};
use crate::parameters::output::OutputChoice;
use crate::project::Edit;

pub struct Advice {
    pub text: String,
    /// Something is wrong, and not merely worth knowing.
    pub is_fault: bool,
    pub remedies: Vec<Remedy>,
    /// It may well not apply, so the user can put it away.
    pub can_be_dismissed: bool,
}

pub struct Remedy {
    pub label: String,
    pub tip: &'static str,
    pub commands: Vec<Command>,
}

impl Advice {
    fn caution(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_fault: false, remedies: Vec::new(), can_be_dismissed: false }
    }

    fn fault(text: impl Into<String>) -> Self {
        Self { is_fault: true, ..Self::caution(text) }
    }

    fn dismissible(self) -> Self {
        Self { can_be_dismissed: true, ..self }
    }

    fn offer(mut self, label: &str, tip: &'static str, commands: Vec<Command>) -> Self {
        self.remedies.push(Remedy { label: label.to_owned(), tip, commands });
        self
    }
}

/// About the host, the project and monitoring. It is shown whatever the editor is doing.
pub fn on_the_project(snapshot: &Snapshot) -> Vec<Advice> {
    let checks = [
        set_aside,
        panic,
        refused_rate,
        silent_device,
        stopped_file,
        muted_input,
        muted_track,
        one_output,
        ambisonic_output,
        named_layout,
        stereo_track,
        scene::copy_of_a_project,
        scene::differing_copies,
        scene::outsiders,
        scene::missing_corrector,
        scene::corrected_twice,
        silent_tracker,
        printed_monitoring,
        withheld_monitoring,
        misplaced_file,
    ];
    checks.iter().filter_map(|check| check(snapshot)).collect()
}

/// About what becomes of the input. It is shown below the sources.
pub fn on_the_input(snapshot: &Snapshot) -> Vec<String> {
    let values = &snapshot.values;
    let channels = values.inputs;
    let needed = values.layout.channels().unwrap_or(channels);
    let mut advice = Vec::new();
    if needed > channels {
        advice.push(format!(
            "This layout needs {needed} channels, and the track has {channels}. The rest are silent."
        ));
    }
    let unplayed: Vec<_> = (needed..channels)
        .filter(|&channel| snapshot.levels.inputs[channel] > 0.0)
        .map(|channel| (channel + 1).to_string())
        .collect();
    if !unplayed.is_empty() {
        advice.push(format!(
            "This layout plays {needed} channels. There is sound, which is not played, on {}.",
            unplayed.join(", ")
        ));
    }
    if values.trial > 0 && values.output_on(snapshot.outputs) == Some(OutputFormat::Binaural) {
        advice.push(format!(
            "Trial {} plays in place of the track. The meters and the localizer are blind to it.",
            values.trial
        ));
    }
    if values.is_input_binaural && snapshot.state.corrects_whole_mix() {
        advice.push("The mix passes through, and gets only the headphone correction.".to_owned());
    } else if values.is_input_binaural {
        advice.push("Binaural input is on: the track passes through untouched.".to_owned());
    }
    advice
}

fn set_aside(snapshot: &Snapshot) -> Option<Advice> {
    let stored = snapshot.set_aside.as_ref()?;
    let reason = match stored {
        Ok(_) => "an older Earprint set them aside".to_owned(),
        Err(error) => error.to_string().chars().take(120).collect(),
    };
    let mut advice = Advice::fault(format!(
        "This project holds Earprint settings that are not in use: {reason}. They stay in the \
         project until you discard them."
    ));
    let settle = |is_wanted| vec![Command::SettleSetAside { is_wanted }];
    if stored.is_ok() {
        advice =
            advice.offer("Use them", "In place of the settings that you see now", settle(true));
    }
    Some(advice.offer("Discard them", "Keep only the settings that you see now", settle(false)))
}

fn panic(snapshot: &Snapshot) -> Option<Advice> {
    let text =
        "Earprint hit an internal fault and went on. Save your project, and check what it plays.";
    snapshot.has_panicked.then(|| Advice::fault(text))
}

fn refused_rate(snapshot: &Snapshot) -> Option<Advice> {
    Some(Advice::fault(format!(
        "The audio passes through untouched: the host runs at {} Hz, and Earprint renders from {} \
         to {} Hz.",
        snapshot.refused_rate?,
        RATES.start(),
        RATES.end()
    )))
}

fn silent_device(snapshot: &Snapshot) -> Option<Advice> {
    let fault = snapshot.devices.as_ref()?.fault.as_ref()?.trim_end_matches('.');
    Some(Advice::fault(format!("{fault}. Choose another device on the Start tab.")))
}

fn stopped_file(snapshot: &Snapshot) -> Option<Advice> {
    let fault = snapshot.clip.as_ref()?.fault.as_ref()?;
    Some(Advice::fault(format!("The file stops here: {fault}")))
}

fn muted_input(snapshot: &Snapshot) -> Option<Advice> {
    if snapshot.devices.as_ref().is_some_and(|devices| devices.choice.input.is_none()) {
        return None;
    }
    let status = &snapshot.measuring;
    (status.is_input_muted && !status.is_running).then(|| {
        let text = if snapshot.devices.is_some() {
            "The input is muted. Before you unmute it, make sure that no microphone can hear a \
             loudspeaker or headphones."
        } else {
            "The input is muted for measuring, in exports too. Before you unmute it, make sure \
             that no microphone on this track can hear a loudspeaker or headphones."
        };
        let commands = vec![Command::Measuring(MeasuringCommand::UnmuteInput)];
        Advice::caution(text).offer("Unmute the input", "Play what comes in again", commands)
    })
}

fn muted_track(snapshot: &Snapshot) -> Option<Advice> {
    let status = &snapshot.experiment;
    let is_guiding = status.prompt.as_ref().is_some_and(|prompt| prompt.is_guided);
    (status.mutes_track && !is_guiding).then(|| {
        let text = "The test has muted the track, which may be far louder than its sounds. Turn \
                    the volume down before you unmute it.";
        let commands = vec![Command::Experiment(ExperimentCommand::UnmuteTrack)];
        Advice::caution(text).offer("Unmute the track", "Play the track again", commands)
    })
}

/// It names the scene's other tracks too, whose own editors may never be opened.
fn one_output(snapshot: &Snapshot) -> Option<Advice> {
    let narrow = Vec::from_iter(snapshot.scene.tracks.iter().filter(|it| it.has_one_output()));
    let tracks = match narrow[..] {
        [] => return None,
        [only] if only.key == snapshot.scene.own().key => "this track".to_owned(),
        _ => list_names(narrow.iter().map(|track| &track.name)),
    };
    Some(Advice::fault(format!(
        "You hear only the left ear of {tracks}: a track must take two of Earprint's outputs. In \
         Ardour, click the track's name in the mixer and turn off Strict I/O."
    )))
}

fn ambisonic_output(snapshot: &Snapshot) -> Option<Advice> {
    let Snapshot { parameters, values, outputs, .. } = snapshot;
    let OutputFormat::Ambix { order } = values.output else { return None };
    let needed = values.output.channels();
    let too_narrow = format!("AmbiX {order} needs {needed} outputs, and the track takes {outputs}");
    let wants_ears = values.trial > 0
        || snapshot.experiment.prompt.is_some()
        || matches!(snapshot.sound, Sound::BuiltIn(_));
    let text = match values.output_on(*outputs) {
        None => format!("{too_narrow}, so it is silent. Make the track wider."),
        Some(OutputFormat::Binaural) => "The track passes through, so it is not AmbiX.".to_owned(),
        Some(OutputFormat::Ambix { order: played }) if played < order => {
            format!("{too_narrow}, so it gets only AmbiX {played}.")
        }
        Some(_) if wants_ears => "AmbiX output leaves out trials and audition sounds.".to_owned(),
        Some(_) => return None,
    };
    let commands = vec![Command::set(&parameters.output, OutputChoice(OutputFormat::Binaural))];
    Some(Advice::fault(text).offer("Use Binaural", "Set Output to two ears", commands))
}

fn named_layout(snapshot: &Snapshot) -> Option<Advice> {
    let Snapshot { parameters, values, .. } = snapshot;
    let named = values.named_layout.filter(|named| !named.is_doubtful)?.layout;
    let mut commands = Vec::new();
    // A named arrangement always has its back pair before its side pair.
    let has_both_pairs = named.bed().is_some_and(Bed::has_sides_and_backs);
    if has_both_pairs && parameters.sides_first.value() {
        commands.push(Command::set(&parameters.sides_first, false));
    }
    let contradiction = if !named.is_like(values.layout) {
        // A layout from the list stays what it is in a host that names none.
        match Layout::all().into_iter().find(|listed| listed.is_like(named)) {
            Some(listed) => commands.extend(Command::choose_layout(parameters, listed)),
            None => commands.push(Command::set(&parameters.host_layout, true)),
        }
        if let Some(automatic) =
            OrderChoice::of(None).filter(|&one| one != parameters.channel_order.value())
        {
            commands.push(Command::set(&parameters.channel_order, automatic));
        }
        format!("Layout is {}", values.layout.name())
    } else if !commands.is_empty() && parameters.heeds_sides_first() {
        "Sides first exchanges its sides and backs".to_owned()
    } else {
        return None;
    };
    // A hearing aid's four microphones have no arrangement of their own, so any bus may hold them.
    (values.layout != Layout::HearingAid).then(|| {
        let name = named.name();
        Advice::caution(format!("The host says that this track is {name}, but {contradiction}."))
            .offer(&format!("Use {name}"), "Play the channels as the host names them", commands)
    })
}

fn stereo_track(snapshot: &Snapshot) -> Option<Advice> {
    let Snapshot { parameters, values, .. } = snapshot;
    let [left, right] = values.sources() else { return None };
    let fault = match values.layout {
        _ if values.passes_track() => return None,
        // Whoever has parted the two sources wants them as sources.
        Layout::Objects if left.place == right.place => {
            "both channels play from one place".to_owned()
        }
        layout if layout.channels() > Some(2) => format!("Layout is {}", layout.name()),
        _ => return None,
    };
    let commands = Command::choose_layout(parameters, Layout::Bed(Bed::STEREO));
    let advice = Advice::caution(format!("This track is stereo, but {fault}."));
    Some(advice.offer("Use Stereo", "Play it from two loudspeakers in front", commands))
}

fn silent_tracker(snapshot: &Snapshot) -> Option<Advice> {
    snapshot.tracker.is_stuck().then(|| {
        let commands = vec![Command::Tracker(TrackerCommand::FaceStraightAhead)];
        Advice::caution("The tracker has gone silent, and the head stays as it last was.").offer(
            "Face straight ahead",
            "Until the tracker sends again",
            commands,
        )
    })
}

/// What is in use of all that is meant only for the listener, in words.
fn monitoring(snapshot: &Snapshot) -> Option<String> {
    let state = &snapshot.state;
    let kinds = [
        (state.active_room().is_some_and(|room| room.is_monitoring), "the measured room"),
        (
            state.active_correction().or(state.room_correction()).is_some(),
            "the headphone correction",
        ),
        (state.tracking.is_on, "live head tracking"),
        (snapshot.sound != Sound::Track, "the audition sound"),
    ];
    let in_use: Vec<_> = kinds.iter().filter(|(is_on, _)| *is_on).map(|&(_, name)| name).collect();
    (!in_use.is_empty()).then(|| in_use.join(" and "))
}

fn printed_monitoring(snapshot: &Snapshot) -> Option<Advice> {
    let printed = monitoring(snapshot).filter(|_| snapshot.state.prints_monitoring)?;
    let text = format!("An export would now have {printed} printed into it.");
    let commands = vec![Command::Edit(Edit::PrintsMonitoring(false))];
    Some(Advice::caution(text).offer("Leave out", "Keep monitoring out of exports", commands))
}

fn withheld_monitoring(snapshot: &Snapshot) -> Option<Advice> {
    let is_guiding = snapshot.measuring.is_running || snapshot.experiment.prompt.is_some();
    let withheld = monitoring(snapshot).or(is_guiding.then(|| "its own sounds".to_owned()))?;
    snapshot.withholds_monitoring.then(|| {
        let text = format!(
            "The host is not playing in real time, so Earprint takes this for a render, and \
             leaves out {withheld}."
        );
        let commands = vec![Command::Edit(Edit::PrintsMonitoring(true))];
        Advice::caution(text).offer("Put it in", "Turn on Print monitoring", commands)
    })
}

/// A room that was just loaded as a head, or a head as a room.
fn misplaced_file(snapshot: &Snapshot) -> Option<Advice> {
    let path = snapshot.last_file.clone()?;
    let (text, label, job) = match snapshot.notice.as_ref()?.as_ref().err()?.kind() {
        ErrorKind::RoomAsHead => ("a room", "Load it as a room", files::measured_room::load()),
        ErrorKind::HeadAsRoom => {
            let slot = snapshot.state.sofa.iter().position(Option::is_none).unwrap_or(0);
            let choice = HeadChoice::ALL.into_iter().find(|it| it.sofa_slot() == Some(slot))?;
            ("a head", "Load it as a head", files::load_sofa(slot, choice))
        }
        _ => return None,
    };
    let advice = Advice::caution(format!("{} holds {text}.", files::file_name(&path)));
    Some(advice.offer(label, "Put it where it belongs", vec![Command::UseFile(job, path)]))
}
