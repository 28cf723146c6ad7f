//! Plays sources through a measured room, and follows the head.
//!
//! ```text
//!           +-> delay --> voice, with the direct sound turned --+
//! channel --+                                                   +--> ears
//!           +-> convolver, with the rest of the response -------+
//! ```
//!
//! The rest is whatever the voice does not play while the head faces as it was measured, so then
//! the two add up to the file's response. A *path* is one loudspeaker in one orientation.

mod anchoring;
mod bank;
mod cache;
mod channel;
mod direct;
mod leg;
mod lines;
mod loudness;
mod smooth_gain;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::Arc;

use pulp::{Simd, WithSimd};

pub use self::bank::{Assignment, RoomBank};
use self::channel::Channel;
use self::direct::DirectTools;
use self::lines::Lines;
use super::output::{EarBuffers, Rendered};
use super::scene::GlidingHead;
use super::source::LOW_PASS_TAIL_SECONDS;
use super::voice::{VoiceBus, VoiceTools};
use super::{FilterBank, Kernel, MAX_SOURCES, Scene, TimeGrid, Timeline};
use crate::geometry::HeadPose;
use crate::simd::Buffer;

/// Renders a scene's points and its LFE with no latency, in periods as [`Renderer`](super::Renderer)
/// does. Of a point it heeds the direction, the gain, and what distance does to the direct sound's
/// level. All else is the room's own.
pub struct RoomRenderer {
    channels: Vec<Channel>,
    shared: Shared,
    head: GlidingHead,
    ears: EarBuffers,
    /// The frames of this period that have been rendered.
    frames_done: usize,
    kernel: Kernel,
}

/// What the channels take turns with.
struct Shared {
    room: Arc<RoomBank>,
    head: HeadPose,
    /// The one nearest to the head's, once a period has begun.
    orientation: Option<usize>,
    lines: Lines,
    direct: VoiceBus,
    voice_tools: VoiceTools,
    direct_tools: DirectTools,
    /// A leg's input, and then that input delayed.
    samples: Buffer,
    grid: TimeGrid,
}

impl RoomRenderer {
    /// For up to [`MAX_SOURCES`] input channels.
    pub fn new(room: Arc<RoomBank>, channels: usize) -> Self {
        let channels = channels.min(MAX_SOURCES);
        let grid = room.grid;
        let kernel = room.kernel;
        Self {
            channels: (0..channels).map(|_| Channel::new(&room)).collect(),
            shared: Shared {
                head: HeadPose::default(),
                orientation: None,
                lines: Lines::new(&room, channels),
                direct: VoiceBus::new(grid),
                voice_tools: VoiceTools::new(grid, kernel),
                direct_tools: DirectTools::new(grid),
                samples: Buffer::zeros(grid.period),
                room,
                grid,
            },
            head: GlidingHead::new(grid),
            ears: EarBuffers::zeros(grid.period),
            frames_done: 0,
            kernel,
        }
    }

    /// Forgets all sound and motion.
    pub fn reset(&mut self) {
        self.channels.iter_mut().for_each(Channel::reset);
        self.shared.lines.reset(&self.shared.room);
        self.shared.orientation = None;
        self.head.reset();
        self.frames_done = 0;
    }

    /// After a reset, for inputs that may be in the middle of a sound.
    pub fn fade_in(&mut self) {
        self.channels.iter_mut().for_each(Channel::expect_sound);
    }

    /// The most frames that [`RoomRenderer::render`] can take next.
    pub fn frames_left_in_period(&self) -> usize {
        self.shared.grid.period - self.frames_done
    }

    /// Whether a channel has sound. One that has none goes to a new place at once.
    pub fn is_sounding(&self, channel: usize) -> bool {
        self.channels.get(channel).is_some_and(|channel| !channel.is_asleep())
    }

    /// How long the output goes on after the input has ended.
    pub fn tail_frames(&self) -> usize {
        self.shared.room.tail_frames()
    }

    /// Renders `frames` of the `inputs`. Only a room with the chosen head uses the `bank`.
    pub fn render(
        &mut self,
        bank: &FilterBank,
        timeline: &mut dyn Timeline,
        inputs: &[&[f32]],
        frames: Range<usize>,
    ) -> Rendered<'_> {
        let span = self.frames_done..self.frames_done + frames.len();
        if !span.is_empty() {
            self.kernel.run(RenderJob { renderer: self, bank, timeline, inputs, frames });
        }
        Rendered { ears: self.ears.get(span.clone()), direct: self.shared.direct.ears.get(span) }
    }

    /// Renders a block of any length in which the scene stays the same.
    pub fn process(
        &mut self,
        bank: &FilterBank,
        mut scene: &Scene,
        inputs: &[&[f32]],
        mut outputs: [&mut [f32]; 2],
    ) {
        let frames = outputs[0].len();
        let mut start = 0;
        while start < frames {
            let end = frames.min(start + self.frames_left_in_period());
            let rendered = self.render(bank, &mut scene, inputs, start..end);
            for (output, ear) in outputs.iter_mut().zip(rendered.ears) {
                output[start..end].copy_from_slice(ear);
            }
            start = end;
        }
    }

    fn begin_period(&mut self, scene: &Scene) {
        let shared = &mut self.shared;
        self.head.advance(scene.listener.head);
        shared.head = self.head.pose;
        // A sound that starts from silence takes the very nearest, so that it is the same each time.
        let is_sounding = self.channels.iter().any(|channel| !channel.is_asleep());
        let held = shared.orientation.filter(|_| is_sounding);
        shared.orientation = Some(shared.room.nearest_orientation(shared.head, held));
        for (index, channel) in self.channels.iter_mut().enumerate() {
            channel.begin_period(scene.sources.signals[index], scene.sources.is_bed, shared);
        }
    }

    /// Has each sleeping channel that sounds within `frames` take the scene of its first sample.
    #[inline(always)]
    fn wake(&mut self, timeline: &mut dyn Timeline, inputs: &[&[f32]], frames: Range<usize>) {
        loop {
            let sleeping = self.channels.iter().zip(inputs).enumerate();
            let onsets = sleeping.filter_map(|(index, (channel, input))| {
                Some((channel.onset(&input[frames.clone()])?, index))
            });
            let Some((offset, index)) = onsets.min() else { return };
            let sources = &timeline.scene_at(frames.start + offset).sources;
            self.channels[index].wake(sources.signals[index], sources.is_bed, &mut self.shared);
        }
    }
}

impl RoomBank {
    /// How long a renderer's output goes on after its input has ended.
    pub fn tail_frames(&self) -> usize {
        self.length + self.grid.reach() + (LOW_PASS_TAIL_SECONDS * self.grid.rate) as usize
    }
}

/// Renders some frames, which lie within one period.
struct RenderJob<'a> {
    renderer: &'a mut RoomRenderer,
    bank: &'a FilterBank,
    timeline: &'a mut dyn Timeline,
    inputs: &'a [&'a [f32]],
    frames: Range<usize>,
}

impl WithSimd for RenderJob<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { renderer, bank, timeline, inputs, frames } = self;
        let span = renderer.frames_done..renderer.frames_done + frames.len();
        if span.start == 0 {
            renderer.begin_period(timeline.scene_at(frames.start));
        }
        renderer.wake(timeline, inputs, frames.clone());

        let RoomRenderer { channels, shared, ears, .. } = renderer;
        shared.direct.clear(0);
        for (channel, input) in channels.iter_mut().zip(inputs) {
            channel.play(simd, &input[frames.clone()], span.clone(), bank, shared);
        }
        shared.direct.finish(simd, span.clone(), &mut shared.voice_tools);
        ears.clear();
        ears.add(&shared.direct.ears);
        shared.lines.play(&shared.room, span.clone(), ears);

        renderer.frames_done = span.end % renderer.shared.grid.period;
    }
}
