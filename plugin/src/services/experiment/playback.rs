//! What a running test is told of the player and the tracker.

use std::sync::atomic::Ordering::Relaxed;

use earprint_core::Error;
use earprint_core::brir::RoomHead;
use earprint_core::experiment::run::{Playback, Wait};
use earprint_core::experiment::{HeadPath, Material, Mode, Session};

use super::Experiments;
use crate::engine::RoomUse;
use crate::engine::live::Sound;
use crate::project::RoomInUse;
use crate::services::supply::Handover;

impl Experiments {
    pub(super) fn playback(&self, session: &Session) -> Playback {
        let live = &self.audio.live;
        let tracker = self.supply.tracker.status();
        let is_direct = session.setup.mode == Mode::DirectLanes;
        Playback {
            guided: live.trials.guided.load(),
            lane: live.trials.lane.load(),
            direct: live.heard.load(),
            direct_settings: if is_direct { self.direct_settings() } else { String::new() },
            now_seconds: live.clock.now_seconds(),
            head: tracker.pose().filter(|_| !tracker.is_stuck()),
            awaits_head: live.trials.awaits_head.load(Relaxed) && !live.is_host_idle(),
            gain_db: self.audio.values().gain_db,
            obstacle: self.require_playable(session).err(),
        }
    }

    pub(super) fn head_path(&self) -> HeadPath {
        let clock = &self.audio.live.clock;
        let poses = self.supply.tracker.recent_poses().into_iter();
        HeadPath(poses.map(|(instant, pose)| (clock.seconds_at(instant), pose)).collect())
    }

    /// All that shaped the track's last sound, but for the heads and the headphone correction. Those
    /// may not change within a test, and are in its record.
    fn direct_settings(&self) -> String {
        let (live, state) = (&self.audio.live, self.project.state());
        let mut settings = live.trials.heard_lanes.in_words(&self.audio.parameters);
        // The Scene room lane may have moved on since, so each room that it could have named is given.
        if settings.iter().any(|setting| setting.starts_with("Scene room=")) {
            for (number, room) in (1..).zip(state.scene_rooms()) {
                let Some(room) = room else { continue };
                settings.push(format!(
                    "Room {number}=size {} m, decay {} s, damping {}, reflections {}, pre-delay {} \
                     ms, low cut {} Hz, outdoors {}",
                    room.size_metres,
                    room.decay_seconds,
                    room.damping,
                    room.reflections,
                    room.pre_delay_ms,
                    room.low_cut_hz,
                    room.is_outdoors
                ));
            }
        }
        let outputs = self.audio.bus.outputs.load(Relaxed);
        if let Some(in_use) = state.active_room()
            && RoomUse::of(&self.audio.values(), outputs, false) == RoomUse::Played
        {
            let RoomInUse { room, treatment, .. } = in_use;
            let ears = if treatment.head == RoomHead::Measured { "its own" } else { "the HRTF's" };
            let (name, fingerprint, share) =
                (room.name(), room.fingerprint(), treatment.decay_share);
            settings.push(format!(
                "Measured room={name} ({fingerprint}), {ears} ears, {share} of its decay"
            ));
            if let Some(correction) = state.room_correction() {
                let fingerprint = Material::of_correction(name, correction).fingerprint;
                settings.push(format!("Correction=the room's own ({fingerprint})"));
            }
        }
        if self.supply.tracker.status().pose().is_some() {
            settings.push("Tracker=On".to_owned());
        }
        if live.sound.load() == Sound::File {
            settings.extend(self.supply.clips.name().map(|name| format!("Looped file={name}")));
        }
        settings.join("; ")
    }

    fn require_playable(&self, session: &Session) -> Result<(), Wait> {
        let Handover { state, prepared } = self.supply.current().ok_or(Wait::Preparing)?;
        let repertoire = &prepared.running_trials;
        if session.setup.mode != Mode::DirectLanes && repertoire.plan != session.setup.plan {
            let advice = "The plan has changed. Pause, then restore and resume.";
            return Err(Wait::SetupChanged(Error::new(advice)));
        }
        let rig = self.rig(repertoire, &state).map_err(Wait::SetupChanged)?;
        session.require_same(&rig).map_err(Wait::SetupChanged)?;
        if self.audio.values().is_bypassed { Err(Wait::Bypassed) } else { Ok(()) }
    }
}
