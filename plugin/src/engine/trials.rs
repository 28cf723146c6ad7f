//! Plays a listening test's trials in place of the track, for a guided test or the `Trial` lane.

use std::sync::atomic::Ordering::Relaxed;

use earprint_core::dsp::{NoiseBursts, db_to_gain};
use earprint_core::experiment::run::{Cue, Presentation};
use earprint_core::experiment::{Repertoire, TrialRoom, TrialSound};
use earprint_core::render::{Placement, Renderer, RoomSettings, TICK};

use super::Block;
use super::head_gate::HeadGate;
use super::mix::Mix;
use super::player::Player;
use super::prepared::Prepared;
use super::transport::{Transport, TransportWatch};
use super::trial_rooms::TRIAL_PLAYERS;

const BURSTS_PER_TRIAL: u64 = 3;
/// A trial that is over sooner, as when a lane falls back to 0, is not one to answer.
const HEARD_SECONDS: f32 = 0.1;
/// -60 dB. A trial has not begun until its sound passes this, so a silent track is no stimulus.
const ONSET_LEVEL: f32 = 1e-3;
/// Between the repeats of a stimulus file, while the level is set.
const REPEAT_GAP_SECONDS: f32 = 0.5;

/// Who wants a trial played.
#[derive(Clone, Copy, PartialEq)]
enum Request {
    Guided(Cue),
    /// The `Trial` parameter, which is 0 for none.
    Lane(u32),
}

impl Request {
    const NONE: Self = Self::Lane(0);

    /// Its sound repeats, and is no trial to answer.
    fn sets_level(self) -> bool {
        matches!(self, Self::Guided(Cue { trial: Cue::LEVEL, .. }))
    }

    /// Where to find its trial, and under which number.
    fn source<'a>(self, block: &Block<'a>) -> (&'a Repertoire, u32) {
        let Prepared { planned_trials, running_trials, .. } = &**block.prepared;
        match self {
            Self::Guided(cue) => (running_trials, cue.trial),
            // Training that is not meant for the lane lies beyond its last trial.
            Self::Lane(number) if number as usize > planned_trials.plan.lane_count() => {
                (planned_trials, 0)
            }
            Self::Lane(number) => (planned_trials, number),
        }
    }
}

struct TrialPlayer {
    /// Its place among the players.
    index: usize,
    player: Player,
    request: Request,
    /// Of a stimulus file.
    frames_played: usize,
}

impl TrialPlayer {
    /// Returns whether there was anything to hear.
    fn render(&mut self, block: &Block, gain: f32, track: [&[f32]; 2], mix: &mut Mix) -> bool {
        if !self.player.is_sounding() {
            return false;
        }
        let (repertoire, number) = self.request.source(block);
        // The plan, or a slot, may have changed since this trial began.
        let Some((trial, head, sound)) = repertoire.get(number) else {
            self.player.fade.reset();
            return false;
        };
        let frames = track[0].len();
        let mut from_file = [0.0; TICK];
        let mut input = track;
        if let TrialSound::Samples(samples) = sound {
            let rest = samples.get(self.frames_played..).unwrap_or_default();
            let count = frames.min(rest.len());
            from_file[..count].copy_from_slice(&rest[..count]);
            self.frames_played += frames;
            let gap_frames = (REPEAT_GAP_SECONDS * repertoire.rate) as usize;
            if self.request.sets_level() && self.frames_played >= samples.len() + gap_frames {
                self.frames_played = 0;
            }
            input = [&from_file[..frames]; 2];
        }
        let condition = &repertoire.plan.conditions[trial.condition];
        let scene = &mut self.player.scene;
        scene.listener.head =
            condition.is_tracked.then(|| block.tracked_head()).flatten().unwrap_or_default();
        scene.room = match condition.room {
            Some(TrialRoom::Simulated(settings)) => settings,
            _ => RoomSettings::default(),
        };
        let rooms = condition.room.is_some().then_some(&block.prepared.trial_rooms);
        let mut lent = rooms.and_then(|rooms| rooms.lend(trial.condition, self.index));
        self.player.render(lent.as_deref_mut(), &head.bank, gain, input, mix);
        let is_audible = |(left, right): (&f32, &f32)| (left + right).abs() / 2.0 > ONSET_LEVEL;
        self.player.noise.is_some() || input[0].iter().zip(input[1]).any(is_audible)
    }
}

/// The latest trial, until it has sounded for long enough to be answered.
struct Unheard {
    /// Its index among the players.
    player: usize,
    /// How long its sound lasts.
    seconds: f64,
    /// `None` until its sound begins.
    begun: Option<Presentation>,
    frames_left: usize,
}

pub struct Trials {
    players: [TrialPlayer; TRIAL_PLAYERS],
    request: Request,
    /// What the request waits for, if it is not yet presented.
    gate: Option<HeadGate>,
    unheard: Option<Unheard>,
    transport: TransportWatch,
    rate: f32,
}

impl Trials {
    pub fn new(rate: f32) -> Self {
        let silent = |index| TrialPlayer {
            index,
            player: Player::new(Renderer::new(1, rate).without_room(), rate),
            request: Request::NONE,
            frames_played: 0,
        };
        Self {
            players: std::array::from_fn(silent),
            request: Request::NONE,
            gate: None,
            unheard: None,
            transport: TransportWatch::default(),
            rate,
        }
    }

    pub fn reset(&mut self) {
        for trial in &mut self.players {
            trial.player.fade.reset();
        }
        self.request = Request::NONE;
        self.gate = None;
        self.unheard = None;
        self.transport = TransportWatch::default();
    }

    pub fn replaces_track(&self) -> bool {
        self.request != Request::NONE
    }

    /// Whether a guided test has left the track muted. Only an export that the host announces holds
    /// the track all the same: a render that says nothing begins just as playback does after an
    /// activation, and half a second of the track could hurt the listener.
    pub fn mutes_track(block: &Block) -> bool {
        !block.is_offline && block.live.trials.mutes_track.load(Relaxed)
    }

    /// Whether the meters or the localizer could give a trial away.
    pub fn is_blind(&self) -> bool {
        self.replaces_track() || self.players.iter().any(|trial| trial.player.is_sounding())
    }

    /// Starts and stops trials at a block's first frame.
    pub fn update(&mut self, block: &Block) {
        let cue = block.live.trials.cue.load();
        // A guided test is for whoever sits at the editor, so an export holds the track instead.
        // Under Bypass no one would hear its trial, so that waits.
        let request = if cue.trial > 0 && block.monitors && !block.values.is_bypassed {
            Request::Guided(cue)
        } else {
            Request::Lane(block.values.trial)
        };
        let has_moved =
            self.transport.has_started_or_jumped(block.transport, block.frames, self.rate);
        if request != self.request || (has_moved && matches!(request, Request::Lane(_))) {
            self.request = request;
            self.take_up(block);
        }
        let task = &request.source(block).0.plan.task;
        if self.gate.take_if(|gate| gate.opens(block, task)).is_some() {
            self.present(block);
        }
        block.live.trials.awaits_head.store(self.gate.is_some() && task.waits_for_head(), Relaxed);
        Self::unmute_for_playback(block);
    }

    /// With the window closed nothing says why the track is muted, so starting the transport ends it.
    fn unmute_for_playback(block: &Block) {
        let is_stopped = matches!(block.transport, Transport::Stopped);
        let has_started = block.live.trials.was_stopped.swap(is_stopped, Relaxed) && !is_stopped;
        if has_started && !block.live.is_editor_open.load(Relaxed) {
            block.live.trials.mutes_track.store(false, Relaxed);
        }
    }

    /// Ends the last request's sound, and presents the new one unless that must wait for the head.
    fn take_up(&mut self, block: &Block) {
        self.unheard = None;
        self.gate = None;
        for trial in &mut self.players {
            trial.player.fade.aim(false);
        }
        let (repertoire, number) = self.request.source(block);
        // A trial whose slot is empty stays silent. Another head would pass for that condition.
        let Some((_, _, sound)) = repertoire.get(number) else { return };
        // A host that resets or activates the plugin again must not replay a blind trial.
        let was_heard = self.request == Request::Guided(block.live.trials.guided.load().cue);
        if was_heard && !matches!(sound, TrialSound::Track) {
            return;
        }
        let plan = &repertoire.plan;
        let waits = match self.request {
            Request::Guided(_) => plan.needs_tracker() && !was_heard && !self.request.sets_level(),
            // With no tracker to wait for, as in an export, the lane keeps its time.
            Request::Lane(_) => plan.task.waits_for_head() && block.tracked_head().is_some(),
        };
        if waits {
            self.gate = Some(HeadGate::new(block));
        } else {
            self.present(block);
        }
    }

    fn present(&mut self, block: &Block) {
        let (repertoire, number) = self.request.source(block);
        let Some((trial, _, sound)) = repertoire.get(number) else { return };
        let loudness = |index: &usize| self.players[*index].player.fade.gain();
        let quietest = (0..self.players.len()).min_by(|a, b| loudness(a).total_cmp(&loudness(b)));
        let Some(index) = quietest else { return };

        let has_bursts = matches!(sound, TrialSound::Bursts);
        let noise = has_bursts.then(|| NoiseBursts::new(trial.seed, self.rate));
        let chosen = &mut self.players[index];
        chosen.request = self.request;
        chosen.frames_played = 0;
        let burst_frames = NoiseBursts::frames(BURSTS_PER_TRIAL, self.rate);
        let sets_level = self.request.sets_level();
        chosen.player.start(noise, if sets_level { u64::MAX } else { burst_frames });
        if let Some(mut renderer) = block.prepared.trial_rooms.lend(trial.condition, index) {
            renderer.reset();
        }
        chosen.player.placement = Placement {
            distance_metres: trial.distance_metres,
            gain: db_to_gain(trial.level_db),
            ..Placement::at(trial.direction())
        };
        let frames_left = (HEARD_SECONDS * self.rate) as usize;
        let seconds = match sound {
            TrialSound::Bursts => burst_frames as f64 / f64::from(self.rate),
            TrialSound::Samples(samples) => samples.len() as f64 / f64::from(self.rate),
            TrialSound::Track => f64::INFINITY,
        };
        self.unheard =
            (!sets_level).then_some(Unheard { player: index, seconds, begun: None, frames_left });
    }

    /// A trial's room and tracking are its condition's. Of the parameters, only the gain applies.
    pub fn render(&mut self, block: &Block, track: [&[f32]; 2], mix: &mut Mix) {
        let gain = block.values.panning.gain;
        let are_audible = self.players.each_mut().map(|one| one.render(block, gain, track, mix));
        // Nobody hears a trial that is bypassed.
        if block.values.is_bypassed {
            self.unheard = None;
        }
        let Some(unheard) = &mut self.unheard else { return };
        if unheard.begun.is_none() && are_audible[unheard.player] {
            unheard.begun = Some(Presentation {
                cue: Cue::default(),
                onset_seconds: block.live.clock.now_seconds(),
                seconds: unheard.seconds,
                head: block.tracked_head(),
            });
        }
        let Some(begun) = unheard.begun else { return };
        unheard.frames_left = unheard.frames_left.saturating_sub(track[0].len());
        if unheard.frames_left == 0 {
            self.unheard = None;
            self.report_heard(block, begun);
        }
    }

    fn report_heard(&self, block: &Block, heard: Presentation) {
        let board = &block.live.trials;
        match self.request {
            Request::Guided(cue) => board.guided.store(Presentation { cue, ..heard }),
            Request::Lane(trial) => {
                let serial = board.lane.load().cue.serial.wrapping_add(1);
                board.lane.store(Presentation { cue: Cue { trial, serial }, ..heard });
            }
        }
        block.live.repaint.request_repaint();
    }
}
