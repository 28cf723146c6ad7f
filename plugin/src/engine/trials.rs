//! Plays a listening test's trials in place of the track, for a guided test or the `Trial` lane.

use std::sync::Arc;

use earprint_core::dsp::{NoiseBursts, db_to_gain};
use earprint_core::experiment::run::Cue;
use earprint_core::experiment::{Stimulus, Trial};
use earprint_core::heads::{Head, HeadRecipe};
use earprint_core::render::Placement;

use super::Block;
use super::mix::Mix;
use super::player::Player;
use super::transport::TransportWatch;
use crate::project::State;

const BURSTS_PER_TRIAL: u64 = 3;
/// A trial that is over sooner, as on a ramp, is not one to answer.
const HEARD_SECONDS: f32 = 0.1;

/// The plan's trials and then those of its training, each with its head.
#[derive(Clone)]
pub struct PreparedTrials(Vec<(Trial, Arc<Head>)>);

impl PreparedTrials {
    /// `make` gives the head for a recipe.
    pub fn new(state: &State, make: impl Fn(HeadRecipe) -> Arc<Head>) -> Self {
        let mut trials = Vec::new();
        let conditions = &state.plan.conditions;
        let heads: Vec<_> = conditions.iter().map(|&one| make(state.recipe(one))).collect();
        for trial in state.plan.trials().into_iter().chain(state.plan.training()) {
            let index = conditions.iter().position(|&one| one == trial.condition);
            trials
                .push((trial, heads[index.expect("trials are of the plan's conditions")].clone()));
        }
        Self(trials)
    }
}

/// Who wants a trial played.
#[derive(Clone, Copy, PartialEq)]
enum Request {
    Guided(Cue),
    /// The `Trial` parameter, which is 0 for none.
    Lane(u32),
}

struct TrialPlayer {
    player: Player,
    /// Into the prepared trials.
    index: usize,
}

pub struct Trials {
    /// One to start, one to fade, and one for the change that comes before that fade is over.
    players: [TrialPlayer; 3],
    request: Request,
    /// The frames until the present trial counts as heard; `None` once it has, or if there is none.
    frames_until_heard: Option<usize>,
    transport: TransportWatch,
    rate: f32,
}

impl Trials {
    pub fn new(rate: f32) -> Self {
        Self {
            players: std::array::from_fn(|_| TrialPlayer { player: Player::new(rate), index: 0 }),
            request: Request::Lane(0),
            frames_until_heard: None,
            transport: TransportWatch::default(),
            rate,
        }
    }

    pub fn reset(&mut self) {
        for trial in &mut self.players {
            trial.player.fade.reset();
        }
        self.request = Request::Lane(0);
        self.frames_until_heard = None;
        self.transport = TransportWatch::default();
    }

    pub fn replaces_track(&self) -> bool {
        self.request != Request::Lane(0)
    }

    /// Whether the meters or the localizer could give a trial away.
    pub fn is_blind(&self) -> bool {
        self.replaces_track() || self.players.iter().any(|trial| trial.player.is_sounding())
    }

    /// Starts and stops trials at a block's first frame.
    pub fn update(&mut self, block: &Block) {
        let cue = block.live.guided_cue.load();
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
        if let Some(left) = &mut self.frames_until_heard {
            *left = left.saturating_sub(block.frames);
            if *left == 0 {
                self.frames_until_heard = None;
                self.report_heard(block);
            }
        }
    }

    fn present(&mut self, block: &Block) {
        self.frames_until_heard = None;
        for trial in &mut self.players {
            trial.player.fade.aim(false);
        }
        let plan = &block.prepared.state.plan;
        let has_bursts = plan.stimulus == Stimulus::Bursts;
        let number = match self.request {
            // A host that resets or activates the plugin again must not replay a blind trial.
            Request::Guided(cue) if has_bursts && cue == block.live.guided_heard.load() => return,
            Request::Guided(cue) => cue.trial as usize,
            // The lane cannot reach the training.
            Request::Lane(number) if number as usize > plan.trial_count() => return,
            Request::Lane(number) => number as usize,
        };
        let Some(index) = number.checked_sub(1) else { return };
        let Some((trial, _)) = block.prepared.trials.0.get(index) else { return };
        let loudness = |trial: &TrialPlayer| trial.player.fade.gain();
        let quietest = self.players.iter_mut().min_by(|a, b| loudness(a).total_cmp(&loudness(b)));
        let Some(quietest) = quietest else { return };

        let noise = has_bursts.then(|| NoiseBursts::new(trial.seed, self.rate));
        quietest.index = index;
        quietest.player.start(noise, NoiseBursts::frames(BURSTS_PER_TRIAL, self.rate));
        quietest.player.placement = Placement {
            direction: trial.direction(),
            distance_metres: plan.distance_metres,
            gain: db_to_gain(trial.level_db),
        };
        self.frames_until_heard = Some((HEARD_SECONDS * self.rate) as usize);
    }

    fn report_heard(&self, block: &Block) {
        let live = block.live;
        match self.request {
            Request::Guided(cue) => live.guided_heard.store(cue),
            Request::Lane(trial) => {
                let serial = live.lane_heard.load().serial.wrapping_add(1);
                live.lane_heard.store(Cue { trial, serial });
            }
        }
        live.repaint.request_repaint();
    }

    /// Trials are free of the room and the head's turn, as their key is. Only the gain applies.
    pub fn render(&mut self, block: &Block, gain: f32, track: [&[f32]; 2], mix: &mut Mix) {
        for TrialPlayer { player, index } in &mut self.players {
            // A new plan may have fewer trials than the one that this player started on.
            let head = block.prepared.trials.0.get(*index).map_or(block.head(), |(_, head)| head);
            player.render(&head.bank, gain, track, mix);
        }
    }
}
