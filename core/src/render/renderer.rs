use std::ops::Range;

use pulp::{Simd, WithSimd};

use super::ambisonics::{FieldDecoder, MAX_CHANNELS};
use super::output::{BinauralOutput, Rendered};
use super::room::Room;
use super::scene::GlidingHead;
use super::source::{
    Doppler, LOW_PASS_TAIL_SECONDS, SharedConditions, SourceChain, SourceTools, Spread,
};
use super::voice::{VoiceBus, VoiceTools};
use super::{FilterBank, Kernel, MAX_SOURCES, OutputFormat, Scene, Signal, TimeGrid, Timeline};
use crate::geometry::HeadPose;
use crate::render::lines::onset;

/// Renders a scene with no latency. When a block ends within a period, the period is rendered as
/// far as it is known, and again once more of it has come.
pub struct Renderer {
    sources: Vec<SourceChain>,
    field: FieldDecoder,
    room: Option<Room>,
    /// Whether the room may listen in this period.
    has_room: bool,
    output: BinauralOutput,
    spread: Spread,
    head: GlidingHead,
    source_tools: SourceTools,
    tools: VoiceTools,
    /// The sources and the field.
    direct: VoiceBus,
    /// There is room for one for each channel.
    onsets: Vec<ChannelOnset>,
    /// The frames of this period that have been rendered.
    frames_done: usize,
    last_span: Range<usize>,
    /// Every other period takes the sources from the last to the first. If they do not all fit in
    /// the processor's cache, it then begins with those that are still there.
    is_backwards: bool,
    kernel: Kernel,
    grid: TimeGrid,
}

/// Where a silent input begins to sound.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ChannelOnset {
    frame: usize,
    channel: usize,
}

impl Renderer {
    /// For up to [`MAX_SOURCES`] input channels, and banks made for this `rate`.
    pub fn new(channels: usize, rate: f32) -> Self {
        Self::with_kernel(channels, rate, Kernel::chosen())
    }

    pub fn with_kernel(channels: usize, rate: f32, kernel: Kernel) -> Self {
        let channels = channels.min(MAX_SOURCES);
        let grid = TimeGrid::new(rate);
        Self {
            sources: (0..channels).map(|_| SourceChain::new(grid)).collect(),
            field: FieldDecoder::new(channels.min(MAX_CHANNELS), grid),
            room: Some(Room::new(channels, grid)),
            has_room: false,
            output: BinauralOutput::new(grid),
            spread: Spread::new(grid),
            head: GlidingHead::new(grid),
            source_tools: SourceTools::new(grid, kernel),
            direct: VoiceBus::new(grid),
            tools: VoiceTools::new(grid, kernel),
            onsets: Vec::with_capacity(channels),
            frames_done: 0,
            last_span: 0..0,
            is_backwards: false,
            kernel,
            grid,
        }
    }

    /// For sounds that never have a room, whose delay lines are most of a renderer's memory.
    pub fn without_room(self) -> Self {
        Self { room: None, ..self }
    }

    /// Forgets all sound and motion.
    pub fn reset(&mut self) {
        self.sources.iter_mut().for_each(SourceChain::reset);
        self.field.reset();
        self.room.iter_mut().for_each(Room::reset);
        self.output.reset();
        self.spread.reset();
        self.head.reset();
        self.frames_done = 0;
        self.is_backwards = false;
    }

    pub fn format(&self) -> OutputFormat {
        self.tools.format
    }

    /// To be called as a period begins. Going from the ears to a field, or back, forgets all sound
    /// and motion. Another order only adds or drops channels.
    pub fn set_format(&mut self, format: OutputFormat) {
        if format.is_binaural() != self.format().is_binaural() {
            self.reset();
        }
        self.tools.format = format;
    }

    /// How long the output goes on after the input has ended.
    pub fn tail_frames(&self, scene: &Scene) -> usize {
        tail_frames(scene, self.is_room_heard(scene), self.grid)
    }

    /// A room that has just been turned off still rings.
    #[inline(always)]
    fn is_room_heard(&self, scene: &Scene) -> bool {
        self.room.as_ref().is_some_and(|room| scene.room.amount > 0.0 || room.is_excited())
    }

    /// The same for a renderer that has yet to start.
    pub fn first_tail_frames(scene: &Scene, rate: f32) -> usize {
        tail_frames(scene, scene.room.amount > 0.0, TimeGrid::new(rate))
    }

    /// The most frames that [`Renderer::render`] can take next.
    pub fn frames_left_in_period(&self) -> usize {
        self.grid.period - self.frames_done
    }

    /// Whether the next frame is the first of a period.
    pub fn begins_period(&self) -> bool {
        self.frames_done == 0
    }

    /// Whether a channel is being heard, as a source or in the field. One that is not goes to a
    /// new place at once.
    pub fn is_sounding(&self, channel: usize) -> bool {
        self.sources[channel].is_sounding() || self.field.is_sounding(channel)
    }

    /// How far apart a stereo source's halves are, from 0 while its channels are the same to 1.
    pub fn openness(&self) -> f32 {
        self.spread.openness()
    }

    /// Renders `frames` of the `inputs`, of which there must be one for each channel.
    pub fn render(
        &mut self,
        bank: &FilterBank,
        timeline: &mut dyn Timeline,
        inputs: &[&[f32]],
        frames: Range<usize>,
    ) -> Rendered<'_> {
        let span = self.frames_done..self.frames_done + frames.len();
        self.last_span = span.clone();
        if !span.is_empty() {
            self.kernel.run(RenderJob { renderer: self, bank, timeline, inputs, frames });
        }
        self.output.rendered(&self.direct.ears, span)
    }

    /// Each channel of the format, for the frames that were last rendered.
    pub fn outputs(&self) -> impl Iterator<Item = &[f32]> {
        let ears = self.output.rendered(&self.direct.ears, self.last_span.clone()).ears;
        let field = self.direct.field.channels().map(|channel| &channel[self.last_span.clone()]);
        ears.into_iter().filter(|_| self.format().is_binaural()).chain(field)
    }

    /// Renders a block of any length in which the scene stays the same.
    pub fn process<const CHANNELS: usize>(
        &mut self,
        bank: &FilterBank,
        mut scene: &Scene,
        inputs: &[&[f32]],
        mut outputs: [&mut [f32]; CHANNELS],
    ) {
        let frames = outputs[0].len();
        let mut start = 0;
        while start < frames {
            let end = frames.min(start + self.frames_left_in_period());
            self.render(bank, &mut scene, inputs, start..end);
            for (output, rendered) in outputs.iter_mut().zip(self.outputs()) {
                output[start..end].copy_from_slice(rendered);
            }
            start = end;
        }
    }

    #[inline(always)]
    fn begin_period<S: Simd>(&mut self, simd: S, bank: &FilterBank, scene: &Scene) {
        let has_listener = self.format().is_binaural();
        self.head.advance(if has_listener { scene.listener.head } else { HeadPose::default() });
        let head = self.head.pose;
        for (channel, source) in self.sources.iter_mut().enumerate() {
            source.begin_period(self.spread.signal(&scene.sources, channel), &scene.sources);
        }
        self.has_room = self.is_room_heard(scene);
        self.output.begin_period(&scene.listener);
        self.field.begin_period(simd, scene.sources.field, head, bank, &mut self.tools);
        if let Some(room) = &mut self.room {
            room.begin_period(simd, &scene.room, &self.sources, head, bank, &mut self.tools);
        }
    }

    /// Has each sleeping channel that sounds within `frames` take the scene of its first sample.
    #[inline(always)]
    fn wake<S: Simd>(
        &mut self,
        simd: S,
        bank: &FilterBank,
        timeline: &mut dyn Timeline,
        inputs: &[&[f32]],
        frames: Range<usize>,
    ) {
        self.onsets.clear();
        for (channel, (source, input)) in self.sources.iter().zip(inputs).enumerate() {
            if (source.is_asleep() || self.field.is_asleep(channel))
                && let Some(offset) = onset(&input[frames.clone()])
            {
                self.onsets.push(ChannelOnset { frame: frames.start + offset, channel });
            }
        }
        self.onsets.sort_unstable();
        let head = self.head.pose;
        let filters = &bank.filters;
        for &ChannelOnset { frame, channel } in &self.onsets {
            let settings = &timeline.scene_at(frame).sources;
            if let ([left, right], [first, second]) = (inputs, &self.sources[..])
                && first.is_asleep()
                && second.is_asleep()
            {
                self.spread.begin_sound(left[frame], right[frame]);
            }
            let source = &mut self.sources[channel];
            if source.is_asleep() {
                let mut around = SharedConditions { filters, head, shared: &mut self.source_tools };
                let signal = self.spread.signal(settings, channel);
                source.wake(simd, signal, settings, &mut around, &mut self.tools);
            }
            if self.field.is_asleep(channel) {
                self.field.wake(simd, channel, settings.field, head, bank, &mut self.tools);
            }
        }
    }

    #[inline(always)]
    fn end_period<S: Simd>(&mut self, simd: S) {
        for (index, source) in self.sources.iter_mut().enumerate() {
            if let Some(room) = &mut self.room {
                room.hear(simd, index, source.heard(self.has_room));
            }
            source.end_period();
        }
        self.field.end_period();
        self.spread.end_period();
        self.is_backwards = !self.is_backwards;
    }
}

fn tail_frames(scene: &Scene, has_room: bool, grid: TimeGrid) -> usize {
    let mut longest_way = 0.0;
    for signal in &scene.sources.signals {
        let frames = match signal {
            Signal::Point(source) if scene.sources.doppler => {
                Doppler::delay(source.distance_metres, grid.rate)
            }
            _ if signal.low_pass_hz().is_some() => f64::from(LOW_PASS_TAIL_SECONDS * grid.rate),
            _ => continue,
        };
        longest_way = frames.max(longest_way);
    }
    // A source's filter is followed by the colour's.
    let filters = 2 * grid.reach();
    let room = if has_room { Room::tail_frames(&scene.room, grid.rate) } else { 0 };
    filters + longest_way as usize + room
}

/// Renders some frames, which lie within one period.
struct RenderJob<'a> {
    renderer: &'a mut Renderer,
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
        if renderer.begins_period() {
            renderer.begin_period(simd, bank, timeline.scene_at(frames.start));
        }
        renderer.wake(simd, bank, timeline, inputs, frames.clone());

        if let [left, right] = inputs {
            renderer.spread.hear(&left[frames.clone()], &right[frames.clone()]);
        }

        let is_backwards = renderer.is_backwards;
        let head = renderer.head.pose;
        let Renderer { sources, field, room, output, source_tools, tools, direct, .. } = renderer;
        direct.clear(tools.format.field_channels());
        let mut around = SharedConditions { filters: &bank.filters, head, shared: source_tools };
        let count = sources.len();
        for turn in 0..count {
            let index = if is_backwards { count - 1 - turn } else { turn };
            let input = &inputs[index][frames.clone()];
            sources[index].play(simd, input, span.clone(), &mut around, tools, direct);
        }
        field.play(simd, inputs, frames, span.clone(), tools, direct);
        direct.finish(simd, span.clone(), tools);
        let room = room.as_ref().and_then(Room::output);
        if tools.format.is_binaural() {
            let room = room.map(|room| &room.ears);
            output.mix(simd, &direct.ears, room, span.clone(), bank, tools);
        } else if let Some(room) = room {
            direct.field.add(&room.field);
        }

        renderer.frames_done = span.end % renderer.grid.period;
        if renderer.begins_period() {
            renderer.end_period(simd);
        }
    }
}
