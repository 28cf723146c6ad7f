//! The audio thread, and the hand-over to it. Once an [`Engine`] is made, nothing that it does
//! allocates, frees, locks, logs or waits.

pub mod allocator;
mod arrangement;
mod auditions;
pub mod bus;
mod callback;
mod chain;
mod delivery;
mod fade;
pub mod file_stream;
mod head_gate;
pub mod heard_lanes;
pub mod live;
mod measured_room;
pub mod measuring;
mod mix;
mod monitoring;
mod pace;
pub mod peaks;
mod player;
pub mod prepared;
mod seam;
mod shared;
pub mod tap;
mod timeline;
pub mod tracking;
mod transport;
pub mod trial_rooms;
mod trials;

use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use earprint_core::geometry::{Direction, HeadPose};
use earprint_core::heads::Head;
use earprint_core::render::{Renderer, RoomSettings};
use nice_plug::prelude::{ParamPtr, ProcessStatus};

use self::arrangement::Arrangement;
pub use self::callback::Callback;
use self::chain::Chain;
use self::heard_lanes::HeardLanes;
use self::live::Live;
pub use self::measured_room::RoomUse;
use self::measuring::Sequencer;
use self::monitoring::{Audience, Monitoring};
use self::prepared::Prepared;
pub use self::shared::AudioShared;
use self::tap::Tap;
pub use self::transport::Transport;
use crate::parameters::named_layout::NamedLayout;
use crate::parameters::values::Values;
use crate::parameters::{MAX_INPUTS, Parameters};

const CROSSFADE_SECONDS: f32 = 0.01;
/// Below -80 dB the meters show nothing, so the editor can rest.
const AUDIBLE: f32 = 1e-4;
/// Covers a headphone correction's ringing.
const EXTRA_TAIL_SECONDS: f32 = 0.1;

/// What holds for one piece of a host's block. It lies within one of the renderer's periods.
struct Block<'a> {
    values: &'a Values,
    /// Whether the values were read at its first frame.
    is_fresh: bool,
    parameters: &'a Parameters,
    /// Those of the parameters that a test with direct lanes records.
    lanes: &'a [ParamPtr],
    prepared: &'a Arc<Prepared>,
    live: &'a Live,
    transport: Transport,
    frames: usize,
    /// The channels that reach the host.
    outputs: usize,
    /// Whether it holds what is meant only for the person listening now.
    monitors: bool,
    /// The host has announced an export, which can hold monitoring too.
    is_offline: bool,
}

impl Block<'_> {
    fn head(&self) -> &Arc<Head> {
        self.prepared.head(self.values.head_choice)
    }

    fn room_use(&self) -> RoomUse {
        match &self.prepared.room {
            Some(room) => {
                RoomUse::of(self.values, self.outputs, room.is_monitoring && !self.monitors)
            }
            None => RoomUse::LeftOut,
        }
    }

    /// The tracker's pose, which is meant only for the person listening now.
    fn tracked_head(&self) -> Option<HeadPose> {
        self.prepared.follower.as_ref().filter(|_| self.monitors)?.pose()
    }

    /// Tells the editor where a sound is for the listener.
    fn report_heard(&self, direction: Direction) {
        // SAFETY: the lanes point into the parameters, which the block borrows.
        unsafe { self.live.trials.heard_lanes.keep(self.lanes) };
        self.live
            .heard
            .store(self.prepared.choices.playing[self.values.head_choice as usize], direction);
    }
}

pub struct Engine {
    shared: Arc<AudioShared>,
    prepared: Arc<Prepared>,
    lanes: Vec<ParamPtr>,
    inputs: usize,
    named_layout: Option<NamedLayout>,
    /// As they were when the period began, or at the last cue.
    values: Option<Values>,
    monitoring: Monitoring,
    /// Whether the last block was part of an export that the host had announced.
    was_export: bool,
    /// Whether the last block's input was kept from the output.
    was_muted: bool,
    sequencer: Sequencer,
    chain: Chain,
}

impl Engine {
    pub fn new(shared: Arc<AudioShared>, prepared: Arc<Prepared>, tap: Tap) -> Self {
        let inputs = shared.bus.inputs.load(Relaxed);
        Self {
            lanes: HeardLanes::lanes_of(&shared.parameters),
            inputs,
            named_layout: shared.bus.named_layout(),
            values: None,
            monitoring: Monitoring::new(prepared.rate),
            was_export: false,
            was_muted: false,
            sequencer: Sequencer::new(shared.exchange.clone(), prepared.rate),
            chain: Chain::new(inputs, tap, prepared.rate),
            shared,
            prepared,
        }
    }

    pub fn reset(&mut self) {
        self.monitoring.reset();
        self.chain.reset();
    }

    /// Works in place, on at least two channels.
    pub fn process(&mut self, channels: &mut [&mut [f32]], transport: Transport) -> ProcessStatus {
        let frames = channels.first().map_or(0, |channel| channel.len());
        if frames == 0 || channels.len() < self.inputs.max(2) {
            return ProcessStatus::Normal;
        }
        if let Some(update) = self.shared.inbox.take() {
            self.prepared = update;
        }
        let is_printed = self.prepared.choices.prints_monitoring;
        let audience = self.monitoring.audience(&self.shared, is_printed, transport, frames);
        let monitors = audience == Audience::Listener;
        // A host can begin an export between two blocks, and nothing may fade or ring into it.
        let is_export = audience == Audience::Export;
        if std::mem::replace(&mut self.was_export, is_export) != is_export {
            self.chain.reset();
        }
        if self.guard_microphones(channels, monitors) {
            return ProcessStatus::KeepAlive;
        }
        let mut start = 0;
        while start < frames {
            let mut rest: [&mut [f32]; MAX_INPUTS] = std::array::from_fn(|_| &mut [][..]);
            let count = channels.len().min(MAX_INPUTS);
            for (rest, channel) in rest.iter_mut().zip(&mut *channels) {
                *rest = &mut channel[start..];
            }
            start += self.play_piece(&mut rest[..count], transport.after(start), monitors);
        }
        // A host must not let the plugin sleep just before a measurement begins.
        match self.chain.tail_frames() {
            Some(tail) if !self.was_muted => {
                let tail = tail + self.prepared.response_frames();
                ProcessStatus::Tail(with_ringing(tail, self.prepared.rate))
            }
            _ => ProcessStatus::KeepAlive,
        }
    }

    /// Plays the start of the `channels`, up to the renderer's next period or the host's next cue.
    /// Returns how many frames that is.
    fn play_piece(
        &mut self,
        channels: &mut [&mut [f32]],
        transport: Transport,
        monitors: bool,
    ) -> usize {
        let parameters = &self.shared.parameters;
        let mut changes = self.shared.automation.borrow();
        changes.apply_until(0);
        let longest = channels[0].len().min(self.chain.renderer.frames_left_in_period());
        let frames = changes.next_cue().map_or(longest, |cue| cue.min(longest));
        for channel in &mut *channels {
            *channel = &mut std::mem::take(channel)[..frames];
        }

        // Where a block happens to begin must not decide when a change is noticed.
        let is_fresh = self.chain.renderer.begins_period()
            || self.values.as_ref().is_none_or(|values| !values.has_cues_of(parameters));
        if is_fresh {
            self.values = None;
        }
        let read = || Values::read(parameters, self.inputs, self.named_layout);
        let block = Block {
            values: self.values.get_or_insert_with(read),
            is_fresh,
            parameters,
            lanes: &self.lanes,
            prepared: &self.prepared,
            live: &self.shared.live,
            transport,
            frames,
            outputs: self.shared.bus.outputs.load(Relaxed).min(channels.len()),
            monitors,
            is_offline: self.shared.bus.is_offline.load(Relaxed),
        };
        self.chain.process(&block, &mut changes, channels);
        changes.pass(frames);
        frames
    }

    /// Takes the input out of `channels` while it is muted for measuring. Returns whether a
    /// measurement has filled them. Its sounds are monitoring, so it waits during an export.
    fn guard_microphones(&mut self, channels: &mut [&mut [f32]], monitors: bool) -> bool {
        let is_muted = self.shared.is_input_muted.load(SeqCst);
        // Not even the room's tail may hold any of the input.
        if !std::mem::replace(&mut self.was_muted, is_muted) && is_muted {
            self.chain.reset();
        }
        if !is_muted {
            return false;
        }
        let live = &self.shared.live;
        let loudest = peaks::measure(&channels[..self.inputs], &live.peaks.inputs);
        live.repaint.request_repaint_with(loudest > AUDIBLE);
        if monitors && self.sequencer.process(channels) {
            peaks::measure(&channels[..2], &live.peaks.outputs);
            return true;
        }
        channels.iter_mut().for_each(|channel| channel.fill(0.0));
        false
    }
}

/// Leaves the audio as it is, except that a mono input goes to both ears.
fn pass_through(channels: &mut [&mut [f32]], inputs: usize) {
    if let ([left, right, ..], 1) = (channels, inputs) {
        right.copy_from_slice(left);
    }
}

/// The tail that there would be now, for a host that asks before it has played a block.
pub fn first_tail_frames(shared: &AudioShared, rate: f32) -> u32 {
    let mut arrangement = Arrangement::new(rate);
    let longest = RoomSettings {
        decay_seconds: shared.longest_decay_seconds.load(Relaxed),
        size_metres: *RoomSettings::SIZES.end(),
        pre_delay_ms: *RoomSettings::PRE_DELAYS_MS.end(),
        ..RoomSettings::default()
    };
    arrangement.rooms.fill((longest.decay_seconds > 0.0).then_some(longest));
    arrangement.update(&shared.values(), None);
    let tail = Renderer::first_tail_frames(&arrangement.scene, rate);
    with_ringing(tail + shared.response_frames.load(Relaxed), rate)
}

fn with_ringing(tail_frames: usize, rate: f32) -> u32 {
    (tail_frames as f32 + EXTRA_TAIL_SECONDS * rate) as u32
}
