//! What plays in place of the track: trials, and the editor's audition sounds.

use std::sync::atomic::Ordering::Relaxed;

use earprint_core::dsp::{NoiseBursts, db_to_gain};
use earprint_core::experiment::Stimulus;
use earprint_core::render::{Audition, Placement, Signal};

use super::Mix;
use super::arrangement::Arrangement;
use super::player::Player;
use crate::Instance;
use crate::live::{Cue, Live, Sound};
use crate::supply::Prepared;

/// `None` while the transport stands still; within that, its sample position if the host gives one.
pub type Position = Option<Option<i64>>;

const BURSTS_PER_TRIAL: u64 = 3;
/// After this long without a frame, the editor is taken to be closed.
const EDITOR_TIMEOUT_SECONDS: f32 = 1.0;
/// A position that is further off than this is a seek, not rounding or varispeed.
const SEEK_SECONDS: f32 = 0.02;

pub struct Stimuli {
    /// One to start, one to fade, and one for the change that comes before that fade is over.
    trials: [Player; 3],
    cue: Cue,
    is_testing: bool,
    audition: Player,
    sound: Sound,
    file_frame: usize,
    heartbeat: u32,
    frames_since_heartbeat: usize,
    /// The position and the length of the last block.
    last_block: (Position, usize),
    rate: f32,
}

impl Stimuli {
    pub fn new(live: &Live, rate: f32) -> Self {
        Self {
            trials: std::array::from_fn(|_| Player::new(rate)),
            cue: Cue::default(),
            is_testing: false,
            audition: Player::new(rate),
            sound: Sound::Track,
            file_frame: 0,
            heartbeat: live.heartbeat.load(Relaxed),
            frames_since_heartbeat: usize::MAX,
            last_block: (None, 0),
            rate,
        }
    }

    pub fn reset(&mut self) {
        self.trials.iter_mut().chain([&mut self.audition]).for_each(|player| player.fade.reset());
        (self.cue, self.sound, self.last_block) = (Cue::default(), Sound::Track, (None, 0));
    }

    pub fn replaces_track(&self) -> bool {
        self.is_testing || matches!(self.sound, Sound::BuiltIn(_))
    }

    pub fn is_blind(&self) -> bool {
        self.is_testing || self.trials.iter().any(Player::is_sounding)
    }

    /// Starts and stops sounds at the first of a block's `frames`.
    pub fn update(
        &mut self,
        instance: &Instance,
        prepared: &Prepared,
        position: Position,
        frames: usize,
    ) {
        let live = &instance.live;
        let has_painted =
            std::mem::replace(&mut self.heartbeat, live.heartbeat.load(Relaxed)) != self.heartbeat;
        self.frames_since_heartbeat =
            if has_painted { 0 } else { self.frames_since_heartbeat.saturating_add(frames) };
        let has_editor = (self.frames_since_heartbeat as f32) < EDITOR_TIMEOUT_SECONDS * self.rate;
        let is_guided = has_editor && live.is_guiding.load(Relaxed);

        let cue = if is_guided {
            live.guided_cue.load()
        } else {
            Cue { trial: instance.parameters.trial(), serial: 0 }
        };
        if (self.has_started_or_jumped(position, frames) && !is_guided) || cue != self.cue {
            self.present(live, prepared, cue, is_guided);
        }
        self.is_testing = is_guided || cue.trial > 0;

        let sound = if has_editor && !self.is_testing { live.sound.load() } else { Sound::Track };
        match (std::mem::replace(&mut self.sound, sound), sound) {
            (Sound::Track | Sound::File, Sound::BuiltIn(_)) => {
                self.audition.start(Some(NoiseBursts::new(0, self.rate)), u64::MAX)
            }
            (_, Sound::Track | Sound::File) => self.audition.fade.aim(false),
            _ => {}
        }
    }

    fn has_started_or_jumped(&mut self, position: Position, frames: usize) -> bool {
        match (std::mem::replace(&mut self.last_block, (position, frames)), position) {
            ((None, _), Some(_)) => true,
            // Some hosts give one position for a whole block, however it is split, or never move it.
            ((Some(Some(before)), length), Some(Some(now))) if now != before => {
                now < before
                    || now.abs_diff(before) as f32 > 2.0 * length as f32 + SEEK_SECONDS * self.rate
            }
            _ => false,
        }
    }

    fn present(&mut self, live: &Live, prepared: &Prepared, cue: Cue, may_train: bool) {
        self.cue = cue;
        self.trials.iter_mut().for_each(|player| player.fade.aim(false));
        let available = if may_train { prepared.trials.len() } else { prepared.plan.trial_count() };
        let Some(trial) = (cue.trial as usize)
            .checked_sub(1)
            .and_then(|index| prepared.trials[..available].get(index))
        else {
            return;
        };
        let Some(player) =
            self.trials.iter_mut().min_by(|a, b| a.fade.gain().total_cmp(&b.fade.gain()))
        else {
            return;
        };
        let noise = (prepared.plan.stimulus == Stimulus::Bursts)
            .then(|| NoiseBursts::new(trial.seed, self.rate));
        player.start(noise, NoiseBursts::frames(BURSTS_PER_TRIAL, self.rate));
        player.condition = trial.condition;
        player.scene.signals[0] = Signal::Point(Placement {
            direction: trial.direction(),
            distance_metres: prepared.plan.distance_metres,
            gain: db_to_gain(trial.level_db),
        });
        live.presented
            .store(Cue { trial: cue.trial, serial: live.presented.load().serial.wrapping_add(1) });
        live.repaint.request_repaint();
    }

    /// Puts the editor's file on the first of the `inputs`, in place of the track.
    pub fn loop_file(&mut self, prepared: &Prepared, inputs: &mut [&mut [f32]]) {
        let Some(clip) = prepared.clip.as_ref().filter(|_| self.sound == Sound::File) else {
            return self.file_frame = 0;
        };
        for (index, input) in inputs.iter_mut().enumerate() {
            let channel = &clip.channels[index.min(clip.channels.len() - 1)];
            let samples = channel.iter().skip(self.file_frame).chain(channel.iter().cycle());
            input.iter_mut().zip(samples).for_each(|(sample, &new)| {
                *sample = if index < clip.channels.len().max(2) { new } else { 0.0 }
            });
        }
        self.file_frame = (self.file_frame + inputs[0].len()) % clip.channels[0].len();
    }

    pub fn render(
        &mut self,
        instance: &Instance,
        prepared: &Prepared,
        arrangement: &Arrangement,
        track: [&[f32]; 2],
        mix: &mut Mix,
    ) {
        // Trials are free of the room and the head's turn, as their key is. Only the gain applies.
        if self.trials.iter().any(Player::is_sounding) {
            let mut trials = Mix { ears: [[0.0; _]; 2], direct: [[0.0; _]; 2] };
            self.trials.iter_mut().for_each(|player| player.render(prepared, track, &mut trials));
            for (sum, sample) in
                mix.ears.as_flattened_mut().iter_mut().zip(trials.ears.as_flattened())
            {
                *sum += arrangement.gain * sample;
            }
        }
        if let Sound::BuiltIn(audition) = self.sound {
            self.steer(audition, instance, prepared, arrangement);
        }
        self.audition.render(prepared, track, mix);
    }

    fn steer(
        &mut self,
        audition: Audition,
        instance: &Instance,
        prepared: &Prepared,
        arrangement: &Arrangement,
    ) {
        let (placed, player) = (arrangement.first_source(), &mut self.audition);
        let direction = audition.direction(
            player.noise.as_ref().map_or(0.0, NoiseBursts::seconds_played),
            placed.direction,
        );
        player.scene.signals[0] = Signal::Point(Placement { direction, ..placed });
        (player.scene.head, player.scene.room) = (arrangement.scene.head, arrangement.scene.room);
        player.condition = prepared.heads[instance.parameters.condition() as usize].0;
        let heard = player.scene.head.to_head(direction);
        instance.live.heard.store(player.condition, [heard.azimuth(), heard.elevation()]);
    }
}
