//! What a running test asks of the player, and what it learns from it.

use super::Wait;
use crate::geometry::HeadPose;
use crate::heads::HeadChoice;

/// A trial's number, or 0 for none. Each presentation has a new serial, so that a trial can follow
/// itself. It fits one atomic word.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(8))]
pub struct Cue {
    pub trial: u32,
    pub serial: u32,
}

impl Cue {
    /// No plan has this trial, so nothing plays, yet the track stays silent.
    pub const SILENCE: u32 = u32::MAX;
    /// Repeats a sound by which to set the level.
    pub const LEVEL: u32 = u32::MAX - 1;
}

/// A trial that sounded for long enough to be heard.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Presentation {
    pub cue: Cue,
    /// When its sound began, on the clock of [`Playback::now_seconds`].
    pub onset_seconds: f64,
    /// How long its sound lasts, without a room's tail. The track has no end.
    pub seconds: f64,
    /// The tracker's pose at the onset.
    pub head: Option<HeadPose>,
}

/// What a sound was played through, and its azimuth and elevation for the listener.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Played {
    pub condition: HeadChoice,
    pub angles: [f32; 2],
}

/// What the player has done.
#[derive(Clone, Debug, Default)]
pub struct Playback {
    /// The last of the run's own cues.
    pub guided: Presentation,
    /// The last of the host's `Trial` lane.
    pub lane: Presentation,
    /// The last sound on the track.
    pub direct: Option<Played>,
    /// How the plugin was set for that sound, in words.
    pub direct_settings: String,
    pub now_seconds: f64,
    /// The tracker's pose now, unless it is silent.
    pub head: Option<HeadPose>,
    /// A trial is held back until the listener faces ahead.
    pub awaits_head: bool,
    pub gain_db: f32,
    /// Why the player cannot present this test as it was meant.
    pub obstacle: Option<Wait>,
}
