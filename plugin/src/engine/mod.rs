//! The audio thread, and the hand-over to it. Once an [`Engine`] is made, nothing that it does
//! allocates, frees, locks, logs or waits.

mod arrangement;
mod auditions;
mod fade;
pub mod live;
pub mod measuring;
pub mod meters;
mod mix;
mod player;
pub mod prepared;
pub mod supply;
mod transport;
mod trials;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use earprint_core::geometry::Direction;
use earprint_core::heads::Head;
use earprint_core::render::{Headphones, MAX_SOURCES, Renderer, TICK, Tick};
use nice_plug::prelude::ProcessStatus;

use self::arrangement::Arrangement;
use self::auditions::Auditions;
use self::fade::Fade;
use self::live::Live;
use self::measuring::Sequencer;
use self::mix::Mix;
use self::prepared::Prepared;
pub use self::transport::Transport;
use self::trials::Trials;
use crate::host::values::{Pending, Values};
use crate::instance::Instance;
use crate::services::analysis::Tap;

const CROSSFADE_SECONDS: f32 = 0.01;
/// Below -80 dB the meters show nothing, so the editor can rest.
const AUDIBLE: f32 = 1e-4;
/// Covers a headphone correction's ringing.
const EXTRA_TAIL_SECONDS: f32 = 0.1;

/// What holds for the whole of one of the host's blocks.
struct Block<'a> {
    values: Values,
    prepared: &'a Prepared,
    live: &'a Live,
    transport: Transport,
    frames: usize,
    /// Whether it holds what is meant only for the person listening now: their headphones'
    /// correction, their head's turn, and the editor's sounds. An export leaves those out.
    monitors: bool,
}

impl Block<'_> {
    fn head(&self) -> &Arc<Head> {
        self.prepared.head(self.values.condition)
    }

    /// Tells the editor where a sound is for the listener.
    fn report_heard(&self, direction: Direction) {
        self.live.heard.store(self.prepared.state.playing(self.values.condition), direction);
    }
}

pub struct Engine {
    prepared: Arc<Prepared>,
    inputs: usize,
    /// Whether the last block held monitoring.
    monitored: bool,
    /// Whether the last block's input was kept from the output.
    was_muted: bool,
    sequencer: Sequencer,
    chain: Chain,
}

/// The way from the inputs to the ears.
struct Chain {
    arrangement: Arrangement,
    renderer: Renderer,
    trials: Trials,
    auditions: Auditions,
    headphones: Headphones,
    tap: Tap,
    /// The rendered track, the unprocessed first two channels, and the unprocessed others.
    track: Fade,
    dry: Fade,
    others: Fade,
}

impl Engine {
    pub fn new(prepared: Arc<Prepared>, inputs: usize, tap: Tap, sequencer: Sequencer) -> Self {
        let rate = prepared.rate;
        let chain = Chain {
            arrangement: Arrangement::new(),
            renderer: Renderer::new(inputs, rate),
            trials: Trials::new(rate),
            auditions: Auditions::new(rate),
            headphones: Headphones::new(rate),
            tap,
            track: Fade::new(CROSSFADE_SECONDS, rate),
            dry: Fade::new(CROSSFADE_SECONDS, rate),
            others: Fade::new(CROSSFADE_SECONDS, rate),
        };
        Self { prepared, inputs, monitored: true, was_muted: false, sequencer, chain }
    }

    pub fn reset(&mut self) {
        self.chain.reset();
    }

    /// Works in place, on at least two channels.
    pub fn process(
        &mut self,
        instance: &Instance,
        channels: &mut [&mut [f32]],
        transport: Transport,
    ) -> ProcessStatus {
        let frames = channels.first().map_or(0, |channel| channel.len());
        if frames == 0 || channels.len() < self.inputs.max(2) {
            return ProcessStatus::Normal;
        }
        if let Some(update) = instance.supply.take_update() {
            self.prepared = update;
        }
        let is_offline = instance.bus.is_offline.load(Relaxed);
        let monitors = !is_offline || self.prepared.state.prints_monitoring;
        // A host can begin an export between two blocks, and nothing may fade or ring into it.
        if std::mem::replace(&mut self.monitored, monitors) != monitors {
            self.chain.reset();
        }
        instance.live.frames_played.fetch_add(frames as u64, Relaxed);
        if self.guard_microphones(&instance.live, channels, monitors) {
            return ProcessStatus::KeepAlive;
        }
        let block = Block {
            values: Values::read(&instance.parameters, self.inputs, &Pending::default()),
            prepared: &self.prepared,
            live: &instance.live,
            transport,
            frames,
            monitors,
        };
        let status = self.chain.process(&block, channels);
        // A host must not let the plugin sleep just before a measurement begins.
        if self.was_muted { ProcessStatus::KeepAlive } else { status }
    }

    /// Takes the input out of `channels` while it is muted for measuring. Returns whether a
    /// measurement has filled them. Its sounds are monitoring, so it waits during an export.
    fn guard_microphones(
        &mut self,
        live: &Live,
        channels: &mut [&mut [f32]],
        monitors: bool,
    ) -> bool {
        let is_muted = self.sequencer.is_input_muted() || self.prepared.state.is_input_muted;
        // Not even the room's tail may hold any of the input.
        if !std::mem::replace(&mut self.was_muted, is_muted) && is_muted {
            self.chain.reset();
        }
        if !is_muted {
            return false;
        }
        let loudest = meters::measure(&channels[..self.inputs], &live.meters.inputs);
        live.repaint.request_repaint_with(loudest > AUDIBLE);
        if monitors && self.sequencer.process(channels) {
            meters::measure(&channels[..2], &live.meters.outputs);
            return true;
        }
        channels.iter_mut().for_each(|channel| channel.fill(0.0));
        false
    }
}

impl Chain {
    fn reset(&mut self) {
        self.renderer.reset();
        self.trials.reset();
        self.auditions.reset();
        self.headphones.reset();
        self.track.reset();
        self.dry.reset();
        self.others.reset();
    }

    fn process(&mut self, block: &Block, channels: &mut [&mut [f32]]) -> ProcessStatus {
        let Block { values, prepared, live, .. } = block;
        let follower = prepared.follower.as_ref().filter(|_| block.monitors);
        self.arrangement.update(values, follower.and_then(|follower| follower.pose()));
        self.trials.update(block);
        self.auditions.update(block, self.trials.replaces_track());
        self.auditions.loop_file(block, &mut channels[..values.inputs]);
        pass_through(channels, values.inputs);

        let is_replaced = self.trials.replaces_track() || self.auditions.replaces_track();
        self.track.aim(!is_replaced);
        self.dry.aim(values.is_bypassed || (values.passes_track() && !is_replaced));
        self.others.aim(values.is_bypassed);

        // The meters stay still while they could give a trial away.
        let has_meters = !self.trials.is_blind();
        let mut loudest = 0.0;
        if has_meters {
            loudest = meters::measure(&channels[..values.inputs], &live.meters.inputs);
        }
        if loudest > AUDIBLE && !is_replaced && !values.is_multi && !self.dry.is_on() {
            let direction = self.arrangement.first_source().direction;
            block.report_heard(self.arrangement.scene.head.to_head(direction));
        }
        let mut start = 0;
        while start < block.frames {
            let end = block.frames.min(start + self.renderer.frames_left_in_tick());
            self.render(block, channels, start..end);
            start = end;
        }
        if has_meters {
            loudest = loudest.max(meters::measure(&channels[..2], &live.meters.outputs));
        }
        live.repaint.request_repaint_with(loudest > AUDIBLE);

        if is_replaced || self.auditions.is_playing() {
            return ProcessStatus::KeepAlive;
        }
        let tail = self.renderer.tail_frames(&self.arrangement.scene);
        ProcessStatus::Tail(with_ringing(tail, prepared.rate))
    }

    /// `span` lies within one tick.
    fn render(&mut self, block: &Block, channels: &mut [&mut [f32]], span: Range<usize>) {
        let frames = span.len();
        let mut inputs = [&[][..]; MAX_SOURCES];
        for (input, channel) in inputs.iter_mut().zip(&*channels) {
            *input = &channel[span.clone()];
        }
        let track = [inputs[0], inputs[1]];
        let rendered = self.renderer.render(
            &block.head().bank,
            &self.arrangement.scene,
            &inputs[..block.values.inputs],
            0..frames,
        );
        let mut mix = Mix::SILENT;
        mix.add(&rendered, &self.track.next(frames), 0);
        self.auditions.render(block, &self.arrangement, track, &mut mix);

        // A trial keeps its correction in an export too, since it is made for one listener.
        let mut uncorrected = [[0.0; TICK]; 2];
        if !block.monitors {
            std::mem::swap(&mut uncorrected, &mut mix.ears);
        }
        self.trials.render(block, self.arrangement.gain, track, &mut mix);
        let [left, right] = &mut mix.ears;
        let ears = [&mut left[..frames], &mut right[..frames]];
        self.headphones.process(&block.prepared.equaliser, ears);
        if !block.monitors {
            let sums = mix.ears.as_flattened_mut();
            for (sum, sample) in sums.iter_mut().zip(uncorrected.as_flattened()) {
                *sum += sample;
            }
        }

        if self.trials.is_blind() {
            self.tap.write(&[], frames);
        } else if block.prepared.state.analysis.hears_output && !self.dry.is_on() {
            self.tap.write(&[&mix.direct[0], &mix.direct[1]], frames);
        } else {
            self.tap.write(&inputs[..channels.len().min(4)], frames);
        }
        self.write_outputs(&mix, channels, span);
    }

    fn write_outputs(&mut self, mix: &Mix, channels: &mut [&mut [f32]], span: Range<usize>) {
        let frames = span.len();
        let dry = self.dry.next(frames);
        let others = self.others.next(frames);
        for (index, channel) in channels.iter_mut().enumerate() {
            let samples = &mut channel[span.clone()];
            match mix.ears.get(index) {
                Some(wet) => crossfade(samples, wet, &dry),
                None if others[0] == 0.0 && others[frames - 1] == 0.0 => samples.fill(0.0),
                None => crossfade(samples, &[0.0; TICK], &others),
            }
        }
    }
}

/// Leaves the audio as it is, except that a mono input goes to both ears.
pub fn pass_through(channels: &mut [&mut [f32]], inputs: usize) {
    if let ([left, right, ..], 1) = (channels, inputs) {
        right.copy_from_slice(left);
    }
}

/// The tail that these values would give, for a host that asks before it has played a block.
pub fn first_tail_frames(values: &Values, rate: f32) -> u32 {
    let mut arrangement = Arrangement::new();
    arrangement.update(values, None);
    with_ringing(Renderer::first_tail_frames(&arrangement.scene, rate), rate)
}

fn with_ringing(tail_frames: usize, rate: f32) -> u32 {
    (tail_frames as f32 + EXTRA_TAIL_SECONDS * rate) as u32
}

/// At a share of 1 the input stays exactly as it is, unless it is not a number.
fn crossfade(input: &mut [f32], wet: &Tick, input_shares: &Tick) {
    for ((sample, wet), share) in input.iter_mut().zip(wet).zip(input_shares) {
        *sample = (1.0 - share) * wet + share * if sample.is_finite() { *sample } else { 0.0 };
    }
}
