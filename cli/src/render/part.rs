//! Some of the channels, with a renderer of their own. Parts run side by side, and their sum is the
//! whole.

use std::num::NonZero;
use std::ops::Range;

use earprint_core::render::{
    Channels, Faders, FilterBank, OutputFormat, PathWalker, Placement, Renderer, RoomRenderer,
    Scene, Timeline,
};

use super::mix::MixPlan;
use super::room::PlayedRoom;

/// With fewer sources, a part would spend much of its time on what every renderer must do.
const FEWEST_SOURCES: usize = 16;

pub trait RenderPart: Send {
    fn tail_frames(&self) -> usize;
    /// Each channel of the output, for the next `packet`.
    fn render(&mut self, setup: &RenderSetup, packet: &[Vec<f32>]) -> Vec<Vec<f32>>;
}

/// So that `count` sources make as many parts as the processor can run at once.
pub fn sources_per_part(count: usize) -> usize {
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    count.div_ceil((count / FEWEST_SOURCES).clamp(1, cores))
}

pub enum PartRenderer {
    Simulated(Box<Renderer>),
    Measured { renderer: Box<RoomRenderer>, gain: f32 },
}

impl PartRenderer {
    pub fn new(channels: usize, rate: f32, room: Option<&PlayedRoom>) -> Self {
        let Some(PlayedRoom { bank, gain, .. }) = room else {
            return Self::Simulated(Box::new(Renderer::new(channels, rate)));
        };
        Self::Measured {
            renderer: Box::new(RoomRenderer::new(bank.clone(), channels)),
            gain: *gain,
        }
    }

    pub fn tail_frames(&self, scene: &Scene) -> usize {
        match self {
            Self::Simulated(renderer) => renderer.tail_frames(scene),
            Self::Measured { renderer, .. } => renderer.tail_frames(),
        }
    }

    fn frames_left_in_period(&self) -> usize {
        match self {
            Self::Simulated(renderer) => renderer.frames_left_in_period(),
            Self::Measured { renderer, .. } => renderer.frames_left_in_period(),
        }
    }
}

/// How every part is rendered.
pub struct RenderSetup {
    pub bank: FilterBank,
    pub format: OutputFormat,
    /// A packet is cut where a host's block of so many frames would end.
    pub block: u64,
}

impl RenderSetup {
    /// The `inputs` begin at `first_frame` of the file.
    pub fn render(
        &self,
        renderer: &mut PartRenderer,
        timeline: &mut dyn Timeline,
        inputs: &[&[f32]],
        first_frame: u64,
    ) -> Vec<Vec<f32>> {
        if let PartRenderer::Simulated(renderer) = renderer {
            renderer.set_format(self.format);
        }
        let length = inputs[0].len();
        let empty = |_| Vec::with_capacity(length);
        let mut outputs = Vec::from_iter((0..self.format.channels()).map(empty));
        let mut start = 0;
        while start < length {
            let left_in_block = self.block - (first_frame + start as u64) % self.block;
            let frames = renderer.frames_left_in_period().min(left_in_block as usize);
            let end = length.min(start + frames);
            match renderer {
                PartRenderer::Simulated(renderer) => {
                    renderer.render(&self.bank, timeline, inputs, start..end);
                    for (output, rendered) in outputs.iter_mut().zip(renderer.outputs()) {
                        output.extend(rendered);
                    }
                }
                PartRenderer::Measured { renderer, gain } => {
                    let rendered = renderer.render(&self.bank, timeline, inputs, start..end);
                    for (output, ear) in outputs.iter_mut().zip(rendered.ears) {
                        output.extend(ear.iter().map(|sample| sample * *gain));
                    }
                }
            }
            start = end;
        }
        outputs
    }
}

pub struct MixPart<'a> {
    timeline: PartTimeline<'a>,
    renderer: PartRenderer,
    inputs: Range<usize>,
}

impl<'a> MixPart<'a> {
    /// `scene` has all but the channels.
    pub fn all(
        mix: &'a MixPlan,
        scene: &Scene,
        rate: f32,
        room: Option<&PlayedRoom>,
    ) -> Vec<Box<dyn RenderPart + 'a>> {
        let part = |channels, first| -> Box<dyn RenderPart> {
            Box::new(Self::new(mix, channels, first, scene, rate, room))
        };
        let Channels::Objects(count) = mix.channels else { return vec![part(mix.channels, 0)] };
        let size = sources_per_part(count);
        let objects = |first: usize| part(Channels::Objects(size.min(count - first)), first);
        (0..count).step_by(size).map(objects).collect()
    }

    fn new(
        mix: &'a MixPlan,
        channels: Channels,
        first: usize,
        scene: &Scene,
        rate: f32,
        room: Option<&PlayedRoom>,
    ) -> Self {
        let walker = mix.path.clone().map(PathWalker::new);
        let places = Places { mix, walker, first, seconds: 0.0 };
        let mut timeline =
            PartTimeline { places, channels, scene: scene.clone(), first_frame: 0, rate };
        timeline.arrange();
        let inputs = first..first + channels.count();
        Self { timeline, renderer: PartRenderer::new(inputs.len(), rate, room), inputs }
    }
}

impl RenderPart for MixPart<'_> {
    fn tail_frames(&self) -> usize {
        self.renderer.tail_frames(&self.timeline.scene)
    }

    fn render(&mut self, setup: &RenderSetup, packet: &[Vec<f32>]) -> Vec<Vec<f32>> {
        let Self { timeline, renderer, inputs } = self;
        let inputs: Vec<_> = packet[inputs.clone()].iter().map(Vec::as_slice).collect();
        let first_frame = timeline.first_frame;
        let outputs = setup.render(renderer, timeline, &inputs, first_frame);
        timeline.first_frame += packet[0].len() as u64;
        outputs
    }
}

/// The scene over time.
struct PartTimeline<'a> {
    places: Places<'a>,
    channels: Channels,
    scene: Scene,
    /// Of the packet that is being rendered.
    first_frame: u64,
    rate: f32,
}

impl PartTimeline<'_> {
    fn arrange(&mut self) {
        self.places.mix.panning.arrange(self.channels, &mut self.places, &mut self.scene);
    }
}

impl Timeline for PartTimeline<'_> {
    fn scene_at(&mut self, frame: usize) -> &Scene {
        if self.places.walker.is_some() {
            // A sound that starts on a row's time starts at that row's place, however the time was
            // rounded to a sample.
            let end_of_frame = self.first_frame + frame as u64 + 1;
            self.places.seconds = end_of_frame as f64 / f64::from(self.rate);
            self.arrange();
        }
        &self.scene
    }
}

/// Where a part's sources are at one time.
struct Places<'a> {
    mix: &'a MixPlan,
    walker: Option<PathWalker>,
    /// The part's first source, among all.
    first: usize,
    seconds: f64,
}

impl Faders for Places<'_> {
    fn source(&mut self, index: usize) -> Option<Placement> {
        let fixed = self.mix.place;
        let Some(walker) = &mut self.walker else { return Some(fixed) };
        Some(walker.placement(self.first + index, self.seconds, fixed))
    }

    fn speaker(&mut self, index: usize) -> Option<f32> {
        self.mix.speaker_gains[index]
    }
}
