use std::ops::Range;

use pulp::{Simd, WithSimd};

use super::ambisonics::{Bus, FieldDecoder, MAX_CHANNELS};
use super::distance::Distance;
use super::doppler::Doppler;
use super::ear_delay::Interpolator;
use super::glide::GlidingHead;
use super::room::Room;
use super::source::{Shared, Source};
use super::{FilterBank, Kernel, MAX_SOURCES, Scene, Signal, TICK, Tick, add};

use crate::hrtf::filter_length;

/// Renders a scene with no latency. When a block ends within a tick, the tick is rendered as far
/// as it is known, and again once more of it has come.
pub struct Renderer {
    sources: Vec<Source>,
    field: FieldDecoder,
    room: Room,
    interpolator: Interpolator,
    distance: Distance,
    head: GlidingHead,
    direct: [Tick; 2],
    with_room: [Tick; 2],
    /// The frames of this tick that have been rendered.
    frames_done: usize,
    kernel: Kernel,
    rate: f32,
}

pub struct Rendered<'a> {
    pub ears: [&'a [f32]; 2],
    /// Without the room.
    pub direct: [&'a [f32]; 2],
}

impl Renderer {
    /// For up to [`MAX_SOURCES`] input channels, and banks made for this `rate`.
    pub fn new(channels: usize, rate: f32) -> Self {
        Self::with_kernel(channels, rate, Kernel::fastest())
    }

    pub fn with_kernel(channels: usize, rate: f32, kernel: Kernel) -> Self {
        let (channels, length, interpolator) =
            (channels.min(MAX_SOURCES), filter_length(rate), Interpolator::new(rate));
        Self {
            sources: (0..channels).map(|_| Source::new(length, &interpolator, rate)).collect(),
            field: FieldDecoder::new(channels.min(MAX_CHANNELS), rate),
            room: Room::new(channels, rate),
            distance: Distance::new(length, rate),
            interpolator,
            head: GlidingHead::new(rate),
            direct: [[0.0; TICK]; 2],
            with_room: [[0.0; TICK]; 2],
            frames_done: 0,
            kernel,
            rate,
        }
    }

    /// Forgets all sound and motion.
    pub fn reset(&mut self) {
        self.sources.iter_mut().for_each(Source::reset);
        self.field.reset();
        self.room.reset();
        self.head.reset();
        self.frames_done = 0;
    }

    /// How long the output goes on after the input has ended.
    pub fn tail_frames(&self, scene: &Scene) -> usize {
        // A room that has just been turned off still rings.
        let has_room = scene.room.amount > 0.0 || self.room.is_excited();
        tail_frames(scene, has_room, self.rate)
    }

    /// The same for a renderer that has yet to start.
    pub fn first_tail_frames(scene: &Scene, rate: f32) -> usize {
        tail_frames(scene, scene.room.amount > 0.0, rate)
    }

    /// The most frames that [`Renderer::render`] can take next.
    pub fn frames_left_in_tick(&self) -> usize {
        TICK - self.frames_done
    }

    /// Renders `frames` of the `inputs`, of which there must be one for each channel.
    pub fn render(
        &mut self,
        bank: &FilterBank,
        scene: &Scene,
        inputs: &[&[f32]],
        frames: Range<usize>,
    ) -> Rendered<'_> {
        let span = self.frames_done..self.frames_done + frames.len();
        let mut has_room = false;
        if !span.is_empty() {
            has_room = self.kernel.run(Span {
                renderer: self,
                bank,
                scene,
                inputs,
                offset: frames.start,
                span: span.clone(),
            });
        }
        let ears = if has_room { &self.with_room } else { &self.direct };
        Rendered {
            ears: ears.each_ref().map(|ear| &ear[span.clone()]),
            direct: self.direct.each_ref().map(|ear| &ear[span.clone()]),
        }
    }

    /// Renders a block of any length in which the scene stays the same.
    pub fn process(
        &mut self,
        bank: &FilterBank,
        scene: &Scene,
        inputs: &[&[f32]],
        [left, right]: [&mut [f32]; 2],
    ) {
        let mut start = 0;
        while start < left.len() {
            let end = left.len().min(start + self.frames_left_in_tick());
            let ears = self.render(bank, scene, inputs, start..end).ears;
            left[start..end].copy_from_slice(ears[0]);
            right[start..end].copy_from_slice(ears[1]);
            start = end;
        }
    }
}

fn tail_frames(scene: &Scene, has_room: bool, rate: f32) -> usize {
    let travel = scene.signals.iter().map(|signal| match signal {
        Signal::Point(source) if scene.doppler => {
            Doppler::delay(source.distance_metres, rate) as usize
        }
        _ => 0,
    });
    let filters = 2 * filter_length(rate) + Interpolator::history_at(rate);
    let room = if has_room { Room::tail_frames(&scene.room, rate) } else { 0 };
    filters + travel.max().unwrap_or(0) + room
}

struct Span<'a> {
    renderer: &'a mut Renderer,
    bank: &'a FilterBank,
    scene: &'a Scene,
    inputs: &'a [&'a [f32]],
    offset: usize,
    span: Range<usize>,
}

impl WithSimd for Span<'_> {
    /// Whether the room is sounding.
    type Output = bool;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> bool {
        let Self { renderer, bank, scene, inputs, offset, span } = self;
        let (begins, ends) = (span.start == 0, span.end == TICK);
        if begins {
            renderer.head.advance(scene.head);
        }
        let head = renderer.head.pose;
        let Renderer { sources, field, room, interpolator, distance, direct, with_room, .. } =
            renderer;

        if begins {
            room.begin_tick(simd, bank, scene, head);
        }
        let mut shared = Shared { bank, head, interpolator, distance };
        for ((source, &signal), input) in sources.iter_mut().zip(&scene.signals).zip(inputs) {
            if begins {
                source.begin_tick(signal, scene.doppler, &mut shared);
            }
            source.filter(simd, signal, &input[offset..][..span.len()], span.clone(), &mut shared);
        }
        // A pass of its own, since reading samples that have only just been written stalls.
        *direct = [[0.0; TICK]; 2];
        for (index, source) in sources.iter_mut().enumerate() {
            source.add_to(simd, interpolator, direct);
            if ends {
                room.hear(index, source.heard());
                source.end_tick();
            }
        }
        let bus = scene.field.map_or(Bus::Off, Bus::Field);
        if let Some(ears) =
            field.render(simd, (bus, head), &bank.decoders, inputs, offset, span.clone())
        {
            add(&mut direct[0], &ears[0]);
            add(&mut direct[1], &ears[1]);
        }
        if let Some(ears) = &room.output {
            *with_room = *ears;
            add(&mut with_room[0], &direct[0]);
            add(&mut with_room[1], &direct[1]);
        }
        renderer.frames_done = span.end % TICK;
        room.output.is_some()
    }
}
