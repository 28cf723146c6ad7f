//! One reverberation for all sources.
//!
//! ```text
//! send --> tone --> pre-delay --> diffusers -+------------> the onset, among the reflections
//!                                            +-> network -> unrelated channels
//! ```
//!
//! The send is a field, and all its channels are treated alike as far as the network. So the onset
//! still comes from where each source is. It fills the time until the network's first echo.

use std::f32::consts::LN_10;

use pulp::Simd;

use super::network::{
    Decay, DelayNetwork, FEEDS, MEAN_LINE_SECONDS, SHORTEST_LINE_SECONDS, ticks_of, treble_pole,
};
use super::pre_delay::PreDelay;
use super::tone::RoomTone;
use super::{FIELD_CHANNELS, FieldTick, ROOM_ORDER, RoomSound, tick_of};
use crate::dsp::db_to_gain;
use crate::render::lines::Ring;
use crate::render::{RoomSettings, TICK, Tick};
use crate::simd::{Buffer, is_silent};

/// All-passes that thicken the first echoes.
const DIFFUSER_MS: [f32; 3] = [1.7, 2.9, 4.7];
const DIFFUSION: f32 = 0.6;
/// Walls and air take this much off the treble of what goes in.
const INPUT_TREBLE_LOSS_DB: f32 = 4.6;
/// The onset passes through no line, so what goes in is also damped as if for this time. But it
/// loses no more than the limit, or it would lose its middle too.
const INPUT_DAMPING_SECONDS: f32 = 0.018;
const INPUT_DAMPING_LIMIT_DB: f32 = 8.0;
/// The share of the network's energy that comes from each degree of the send. The first alone would
/// be deaf to two sources in opposite phase. The more the others have, the less two that are in
/// phase add up.
const DEGREE_SHARES: [f32; ROOM_ORDER + 1] = [0.73, 0.07, 0.2];
/// The decay and the treble's share move by at most this factor in a tick, which is too little to
/// hear as a step.
const LARGEST_STEP: f32 = 1.01;
/// At the full amount, against the direct sound at 1 m, whatever the decay.
const LEVEL_DB: f32 = -2.9;
/// Once it has fallen by this much since its last input, the network stops.
const INAUDIBLE_DB: f32 = 130.0;

pub struct Reverberation {
    tone: RoomTone,
    pre_delay: PreDelay,
    /// For each channel of the send, with their delays in samples.
    diffusers: Vec<[(Ring, usize); 3]>,
    network: DelayNetwork,
    feeds: Buffer,
    /// What the network and the gains were set for; `None` while it is silent.
    decay: Option<Decay>,
    onset_gain: f32,
    network_gain: f32,
    /// How far the network has fallen since its last input.
    fallen_db: f32,
    rate: f32,
}

impl Reverberation {
    pub fn new(rate: f32) -> Self {
        let diffuser = |ms: f32| {
            let delay = ((ms * rate / 1e3).round() as usize).max(TICK);
            (Ring::new(delay, TICK), delay)
        };
        Self {
            tone: RoomTone::new(rate),
            pre_delay: PreDelay::new(rate),
            diffusers: (0..FIELD_CHANNELS).map(|_| DIFFUSER_MS.map(diffuser)).collect(),
            network: DelayNetwork::new(rate),
            feeds: Buffer::zeros(FEEDS * TICK),
            decay: None,
            onset_gain: 0.0,
            network_gain: 0.0,
            fallen_db: 0.0,
            rate,
        }
    }

    pub fn reset(&mut self) {
        self.tone.reset();
        self.pre_delay.reset();
        self.diffusers.iter_mut().flatten().for_each(|(line, _)| line.clear());
        self.network.reset();
        self.decay = None;
    }

    /// Uses up a `tick` of the send, adds its onset to the early sound, and writes the first
    /// `late_channels` of the late. Returns whether it holds any sound.
    #[inline(always)]
    pub fn render<S: Simd>(
        &mut self,
        simd: S,
        room: &RoomSettings,
        sound: &mut RoomSound,
        tick: usize,
        late_channels: usize,
    ) -> bool {
        let target = Decay { seconds: room.decay_seconds, treble_share: room.treble_share() };
        let damping_db = self.decay.unwrap_or(target).treble_loss_db(INPUT_DAMPING_SECONDS);
        let treble_loss_db = INPUT_TREBLE_LOSS_DB + damping_db.min(INPUT_DAMPING_LIMIT_DB);
        let pole = treble_pole(treble_loss_db, self.rate);
        let mut send = tick_of(&mut sound.send, tick);
        let is_input_busy = self.tone.filter(simd, room.low_cut_hz, pole, &mut send)
            || !self.pre_delay.is_empty()
            || !self.diffusers.iter().flatten().all(|(line, _)| line.is_empty());
        if is_input_busy {
            self.pre_delay.delay(simd, room.pre_delay_ms, &mut send);
            self.diffuse(simd, &mut send);
        }

        if !send.iter().all(|tick| is_silent(*tick)) {
            self.fallen_db = 0.0;
        } else if self.decay.is_none() || self.fallen_db > INAUDIBLE_DB {
            if self.decay.take().is_some() {
                self.network.reset();
            }
            for late in &mut sound.late[..late_channels] {
                late[tick * TICK..][..TICK].fill(0.0);
            }
            return is_input_busy;
        }
        self.follow(target);

        let feeds = ticks_of::<FEEDS>(&mut self.feeds);
        feeds[FIELD_CHANNELS..].fill([0.0; TICK]);
        for (channel, early) in tick_of(&mut sound.early, tick).into_iter().enumerate() {
            let feed_gain = self.network_gain * DEGREE_SHARES[channel.isqrt()].sqrt();
            for ((early, feed), sample) in
                early.iter_mut().zip(&mut feeds[channel]).zip(&*send[channel])
            {
                *early += self.onset_gain * sample;
                *feed = feed_gain * sample;
            }
        }
        self.network.advance(simd, feeds);
        for (channel, late) in sound.late[..late_channels].iter_mut().enumerate() {
            late[tick * TICK..][..TICK].copy_from_slice(self.network.output(channel));
        }
        true
    }

    fn follow(&mut self, target: Decay) {
        let last = self.decay.unwrap_or(target);
        let step = |last: f32, target: f32| target.clamp(last / LARGEST_STEP, last * LARGEST_STEP);
        let decay = Decay {
            seconds: step(last.seconds, target.seconds),
            treble_share: step(last.treble_share, target.treble_share),
        };
        self.fallen_db += decay.loss_db(TICK as f32 / self.rate);
        if self.decay.replace(decay) == Some(decay) {
            return;
        }
        let network_energy = self.network.set_decay(decay);
        let onset_energy = onset_energy(decay.seconds);
        self.network_gain = db_to_gain(LEVEL_DB) / (onset_energy + network_energy).sqrt();
        self.onset_gain = self.network_gain * onset_energy.sqrt();
    }

    #[inline(always)]
    fn diffuse<S: Simd>(&mut self, simd: S, send: &mut FieldTick) {
        for (signal, diffusers) in send.iter_mut().zip(&mut self.diffusers) {
            for (line, delay) in diffusers {
                let mut stored: Tick = *line.read(0, *delay);
                for (sample, stored) in signal.iter_mut().zip(&mut stored) {
                    let fed = *sample + DIFFUSION * *stored;
                    (*sample, *stored) = (*stored - DIFFUSION * fed, fed);
                }
                line.write(simd, 0, &stored);
                line.advance();
            }
        }
    }
}

/// What the network would give before its shortest line ends, if its decay were drawn back to the
/// start. It gives its input's energy once in each mean line's length, less what has decayed.
fn onset_energy(decay_seconds: f32) -> f32 {
    let time_constant = decay_seconds / (6.0 * LN_10);
    let decayed = 1.0 - (-SHORTEST_LINE_SECONDS as f32 / time_constant).exp();
    decayed * time_constant / MEAN_LINE_SECONDS as f32
}
