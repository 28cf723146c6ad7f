//! All that the editor can see, as it stands at the start of a frame.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use earprint_core::Result;
use earprint_core::experiment::run::Played;
use earprint_core::geometry::HeadPose;
use earprint_core::heads::{Head, HeadChoice};
use earprint_core::render::RoomSettings;

use super::Instance;
pub use super::meters::Levels;
pub use super::overview::{SceneOverview, SceneTrack, list_names};
use crate::engine::AudioShared;
pub use crate::engine::RoomUse;
pub use crate::engine::live::Sound;
use crate::parameters::Parameters;
use crate::parameters::values::Values;
use crate::project::{NamedRoom, State, Way};
pub use crate::services::analysis::{
    ESTIMATES_PER_SECOND, HISTORY_SECONDS, Mark, Readings, Training,
};
pub use crate::services::clip::ClipStatus;
pub use crate::services::devices::{Device, DeviceStatus};
pub use crate::services::dialog::{FileQuestion, Listing, Purpose};
pub use crate::services::experiment::{
    ExperimentStatus, FoundSessions, Results, needs_restoring, require_room_in_lane,
};
pub use crate::services::measuring::{MeasuringStatus, Review};
pub use crate::services::tracker::{Stray, TrackerStatus};

pub struct Snapshot<'a> {
    pub parameters: &'a Parameters,
    pub values: Values,
    pub state: Arc<State>,
    pub scene: SceneOverview,
    /// Stored settings that are not in use, or why they cannot be read.
    pub set_aside: Option<Result<Arc<State>>>,
    /// The head that the `HRTF` parameter names, once it has been made.
    pub head: Option<Arc<Head>>,

    pub refused_rate: Option<f32>,
    /// The channels that the host takes.
    pub outputs: usize,
    pub has_panicked: bool,
    /// The host runs audio, but not at the pace of playback.
    pub withholds_monitoring: bool,

    pub can_undo: bool,
    pub can_redo: bool,
    pub zoom: f32,

    pub levels: Levels,
    /// How much of its width a stereo source has now.
    pub openness: f32,
    pub sound: Sound,
    /// Where the audition sound is, or else where the track's last sound was.
    pub heard: Option<Played>,
    /// The file that can be looped.
    pub clip: Option<ClipStatus>,
    /// Only the app has any.
    pub devices: Option<DeviceStatus>,
    pub readings: Readings,
    pub tracker: TrackerStatus,
    pub experiment: ExperimentStatus,
    pub measuring: MeasuringStatus,
    pub file_question: Option<FileQuestion>,
    pub notice: Option<Result<String>>,
    pub last_file: Option<PathBuf>,
}

impl<'a> Snapshot<'a> {
    pub fn of(instance: &'a Instance) -> Self {
        let AudioShared { parameters, bus, live, .. } = &*instance.audio;
        let values = instance.audio.values();
        let head = instance.supply.head(values.head_choice);
        let [can_undo, can_redo] =
            [Way::Undo, Way::Redo].map(|way| instance.project.history.lock().can_go(way));
        let scene = SceneOverview::of(instance);
        Self {
            parameters,
            values,
            state: instance.project.state(),
            set_aside: instance.project.set_aside(),
            head,
            refused_rate: bus.refused_rate(),
            outputs: bus.outputs.load(Relaxed),
            has_panicked: live.has_panicked.load(Relaxed),
            withholds_monitoring: live.withholds_monitoring.load(Relaxed) && !live.is_host_idle(),
            can_undo,
            can_redo,
            zoom: instance.project.zoom(),
            openness: live.openness.load(Relaxed),
            levels: scene.own().levels,
            scene,
            sound: live.sound.load(),
            heard: live.heard.load(),
            clip: instance.supply.clips.status(),
            devices: instance.surroundings.app.as_ref().map(|app| app.status.lock().clone()),
            readings: instance.analysis.readings.lock().clone(),
            tracker: instance.supply.tracker.status(),
            experiment: instance.experiment.status(),
            measuring: instance.measuring.status(),
            file_question: instance.dialog.question(),
            notice: instance.notices.last(),
            last_file: instance.notices.last_file.lock().clone(),
        }
    }

    /// Whether the user has said whose ears these are, by a profile or by another head.
    pub fn has_listener(&self) -> bool {
        !self.state.profile.is_blank() || self.chosen_head() != HeadChoice::Personal
    }

    /// By the scene, or by the `HRTF` lane where that overrules it.
    pub fn chosen_head(&self) -> HeadChoice {
        self.state.chosen(self.values.head_choice)
    }

    /// The room that plays.
    pub fn room(&self) -> RoomSettings {
        self.values.room_among(&self.state.scene_rooms())
    }

    /// The scene's room that the track is in, with its slot.
    pub fn scene_room(&self) -> Option<(usize, &NamedRoom)> {
        let slot = self.values.scene_room?;
        Some((slot, self.state.rooms[slot].as_ref()?))
    }

    /// Whether a listener hears the track through a measured room, and so in no simulated one.
    pub fn plays_measured_room(&self) -> bool {
        self.state.active_room().is_some()
            && RoomUse::of(&self.values, self.outputs, false) == RoomUse::Played
    }

    pub fn free_room(&self) -> Option<usize> {
        self.state.rooms.iter().position(Option::is_none)
    }

    /// The parameters' turn of the head, and the tracker's.
    pub fn head_pose(&self) -> HeadPose {
        self.values.head().then(self.tracker.pose().unwrap_or_default())
    }
}
