//! What plays in place of the track: trials, and the editor's audition sounds.

use std::sync::atomic::Ordering::Relaxed;

use earprint_core::dsp::{NoiseBursts, db_to_gain};
use earprint_core::experiment::Stimulus;
use earprint_core::render::{Audition, Placement, TICK, sanitise};

use super::Mix;
use super::arrangement::Arrangement;
use super::fade::Fade;
use super::player::Player;
use crate::Instance;
use crate::engine::live::{Cue, Sound};
use crate::engine::supply::{Clip, Prepared};

/// `None` while the transport stands still; within that, its sample position if the host gives one.
pub type Position = Option<Option<i64>>;

const BURSTS_PER_TRIAL: u64 = 3;
/// A trial that is over sooner, as on a ramp, is not one to answer.
const HEARD_SECONDS: f32 = 0.1;
/// A position that is further off than this is a seek, not rounding or varispeed.
const SEEK_SECONDS: f32 = 0.02;

pub struct Stimuli {
    /// One to start, one to fade, and one for the change that comes before that fade is over.
    trials: [Player; 3],
    cue: Cue,
    /// The frames until the present trial counts as heard; `None` once it has, or if there is none.
    frames_until_heard: Option<usize>,
    is_testing: bool,
    audition: Player,
    sound: Sound,
    file: Fade,
    file_frame: usize,
    /// The position and the length of the last block.
    last_block: (Position, usize),
    rate: f32,
}

impl Stimuli {
    pub fn new(rate: f32) -> Self {
        Self {
            trials: std::array::from_fn(|_| Player::new(rate)),
            cue: Cue::default(),
            is_testing: false,
            audition: Player::new(rate),
            sound: Sound::Track,
            file: Fade::new(super::CROSSFADE_SECONDS, rate),
            file_frame: 0,
            frames_until_heard: None,
            last_block: (None, 0),
            rate,
        }
    }

    pub fn reset(&mut self) {
        self.trials.iter_mut().chain([&mut self.audition]).for_each(|player| player.fade.reset());
        self.frames_until_heard = None;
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
        let (is_guided, sound) = (live.is_guiding.load(Relaxed), live.sound.load());
        let has_editor = (is_guided || sound != Sound::Track) && live.heartbeat.is_alive();
        let is_guided = is_guided && has_editor;

        let cue = if is_guided {
            live.guided_cue.load()
        } else {
            Cue { trial: instance.parameters.trial(), serial: 0 }
        };
        if (self.has_started_or_jumped(position, frames) && !is_guided) || cue != self.cue {
            self.present(prepared, cue, is_guided);
        }
        self.frames_until_heard = self.frames_until_heard.map(|left| left.saturating_sub(frames));
        if self.frames_until_heard.take_if(|left| *left == 0).is_some() {
            live.presented.store(Cue {
                trial: cue.trial,
                serial: live.presented.load().serial.wrapping_add(1),
            });
            live.repaint.request_repaint();
        }
        self.is_testing = is_guided || cue.trial > 0;

        // A file stands in for the track, which a trial may want to play.
        let sound = if has_editor && (sound == Sound::File || !self.is_testing) {
            sound
        } else {
            Sound::Track
        };
        self.file.aim(sound == Sound::File);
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

    fn present(&mut self, prepared: &Prepared, cue: Cue, may_train: bool) {
        (self.cue, self.frames_until_heard) = (cue, None);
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
        player.placement = Placement {
            direction: trial.direction(),
            distance_metres: prepared.plan.distance_metres,
            gain: db_to_gain(trial.level_db),
        };
        self.frames_until_heard = Some((HEARD_SECONDS * self.rate) as usize);
    }

    /// Puts the editor's file on the first of the `inputs`, in place of the track.
    pub fn loop_file(&mut self, prepared: &Prepared, inputs: &mut [&mut [f32]]) {
        let is_heard = self.file.is_on() || self.file.gain() > 0.0;
        let Some(Clip { channels, .. }) = prepared.clip.as_deref().filter(|_| is_heard) else {
            return self.file_frame = 0;
        };
        for start in (0..inputs[0].len()).step_by(TICK) {
            let frames = TICK.min(inputs[0].len() - start);
            let shares = self.file.next(frames);
            for (index, input) in inputs.iter_mut().enumerate() {
                // A mono file goes to both sides.
                let channel = channels.get(index).or(channels.first().filter(|_| index == 1));
                for (offset, (sample, share)) in
                    input[start..][..frames].iter_mut().zip(shares).enumerate()
                {
                    let looped = channel
                        .map_or(0.0, |channel| channel[(self.file_frame + offset) % channel.len()]);
                    *sample = share * looped + (1.0 - share) * sanitise(*sample);
                }
            }
            self.file_frame = (self.file_frame + frames) % channels[0].len();
        }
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
        self.trials
            .iter_mut()
            .for_each(|player| player.render(prepared, arrangement.gain, track, mix));
        if let Sound::BuiltIn(audition) = self.sound {
            self.steer(audition, instance, prepared, arrangement);
        }
        self.audition.render(prepared, arrangement.gain, track, mix);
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
        player.placement = Placement { direction, gain: 1.0, ..placed };
        (player.scene.head, player.scene.room) = (arrangement.scene.head, arrangement.scene.room);
        player.condition = prepared.heads[instance.parameters.condition() as usize].0;
        let heard = player.scene.head.to_head(direction);
        instance.live.heard.store(player.condition, [heard.azimuth(), heard.elevation()]);
    }
}
