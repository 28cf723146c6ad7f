//! Plays a listening test's trials in place of the track, for a guided test or the `Trial` lane.

use earprint_core::dsp::{NoiseBursts, db_to_gain};
use earprint_core::experiment::run::{Cue, Presentation};
use earprint_core::experiment::{Repertoire, TrialSound};
use earprint_core::render::{Placement, Renderer, TICK};

use super::Block;
use super::mix::Mix;
use super::player::Player;
use super::prepared::Prepared;
use super::transport::TransportWatch;

const BURSTS_PER_TRIAL: u64 = 3;
/// A trial that is over sooner, as when a lane falls back to 0, is not one to answer.
const HEARD_SECONDS: f32 = 0.1;
/// -60 dB. A trial has not begun until its sound passes this, so a silent track is no stimulus.
const ONSET_LEVEL: f32 = 1e-3;

/// Who wants a trial played.
#[derive(Clone, Copy, PartialEq)]
enum Request {
    Guided(Cue),
    /// The `Trial` parameter, which is 0 for none.
    Lane(u32),
}

impl Request {
    const NONE: Self = Self::Lane(0);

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
        let Some((_, head, sound)) = repertoire.get(number) else {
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
            self.frames_played += count;
            input = [&from_file[..frames]; 2];
        }
        self.player.render(&head.bank, gain, input, mix);
        let is_audible = |(left, right): (&f32, &f32)| (left + right).abs() / 2.0 > ONSET_LEVEL;
        self.player.noise.is_some() || input[0].iter().zip(input[1]).any(is_audible)
    }
}

/// The latest trial, until it has sounded for long enough to be answered.
struct Unheard {
    /// Its index among the players.
    player: usize,
    /// `None` until its sound begins.
    onset_seconds: Option<f64>,
    frames_left: usize,
}

pub struct Trials {
    /// One to start, one to fade, and one for the change that comes before that fade is over.
    players: [TrialPlayer; 3],
    request: Request,
    unheard: Option<Unheard>,
    transport: TransportWatch,
    rate: f32,
}

impl Trials {
    pub fn new(rate: f32) -> Self {
        let silent = |_| TrialPlayer {
            player: Player::new(Renderer::new(1, rate).without_room(), rate),
            request: Request::NONE,
            frames_played: 0,
        };
        Self {
            players: std::array::from_fn(silent),
            request: Request::NONE,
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
        self.unheard = None;
        self.transport = TransportWatch::default();
    }

    pub fn replaces_track(&self) -> bool {
        self.request != Request::NONE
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
            self.present(block);
        }
    }

    fn present(&mut self, block: &Block) {
        self.unheard = None;
        for trial in &mut self.players {
            trial.player.fade.aim(false);
        }
        let (repertoire, number) = self.request.source(block);
        // A trial whose slot is empty stays silent. Another head would pass for that condition.
        let Some((trial, _, sound)) = repertoire.get(number) else { return };
        // A host that resets or activates the plugin again must not replay a blind trial.
        let was_heard = self.request == Request::Guided(block.live.trials.guided.load().cue);
        if was_heard && !matches!(sound, TrialSound::Track) {
            return;
        }
        let loudness = |index: &usize| self.players[*index].player.fade.gain();
        let quietest = (0..self.players.len()).min_by(|a, b| loudness(a).total_cmp(&loudness(b)));
        let Some(index) = quietest else { return };

        let has_bursts = matches!(sound, TrialSound::Bursts);
        let noise = has_bursts.then(|| NoiseBursts::new(trial.seed, self.rate));
        let chosen = &mut self.players[index];
        chosen.request = self.request;
        chosen.frames_played = 0;
        chosen.player.start(noise, NoiseBursts::frames(BURSTS_PER_TRIAL, self.rate));
        chosen.player.placement = Placement {
            distance_metres: repertoire.plan.distance_metres,
            gain: db_to_gain(trial.level_db),
            ..Placement::at(trial.direction())
        };
        let frames_left = (HEARD_SECONDS * self.rate) as usize;
        self.unheard = Some(Unheard { player: index, onset_seconds: None, frames_left });
    }

    /// Trials are free of the room and the head's turn, as their key is. Only the gain applies.
    pub fn render(&mut self, block: &Block, track: [&[f32]; 2], mix: &mut Mix) {
        let gain = block.values.panning.gain;
        let are_audible = self.players.each_mut().map(|one| one.render(block, gain, track, mix));
        // Nobody hears a trial that is bypassed.
        if block.values.is_bypassed {
            self.unheard = None;
        }
        let Some(unheard) = &mut self.unheard else { return };
        if unheard.onset_seconds.is_none() && are_audible[unheard.player] {
            unheard.onset_seconds = Some(block.live.clock.now_seconds());
        }
        let Some(onset_seconds) = unheard.onset_seconds else { return };
        unheard.frames_left = unheard.frames_left.saturating_sub(track[0].len());
        if unheard.frames_left == 0 {
            self.unheard = None;
            self.report_heard(block, onset_seconds);
        }
    }

    fn report_heard(&self, block: &Block, onset_seconds: f64) {
        let board = &block.live.trials;
        match self.request {
            Request::Guided(cue) => board.guided.store(Presentation { cue, onset_seconds }),
            Request::Lane(trial) => {
                let serial = board.lane.load().cue.serial.wrapping_add(1);
                board.lane.store(Presentation { cue: Cue { trial, serial }, onset_seconds });
            }
        }
        block.live.repaint.request_repaint();
    }
}
