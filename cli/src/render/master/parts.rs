//! The strands of a programme, shared out among parts.

use std::borrow::Cow;

use earprint_core::files::adm::{Programme, Strand, StrandRole};
use earprint_core::geometry::Direction;
use earprint_core::render::{
    Field, Lfe, Placement, RoomSettings, Scene, Signal, TimeGrid, Timeline, lag_of_moves,
};

use crate::render::part::{PartRenderer, RenderPart, RenderSetup, sources_per_part};
use crate::render::room::PlayedRoom;

/// `scene` has all but the channels.
pub fn all<'a>(
    programme: &'a Programme,
    scene: &Scene,
    gain: f32,
    lfe: Lfe,
    rate: u32,
    room: Option<&PlayedRoom>,
) -> Vec<Box<dyn RenderPart + 'a>> {
    let mut sources = Vec::new();
    let mut harmonics = Bundle::new(rate);
    let mut ears = Bundle::new(rate);
    for strand in &programme.strands {
        match strand.role {
            StrandRole::Point | StrandRole::Lfe => sources.push(strand),
            StrandRole::Harmonic(acn) => harmonics.add(strand, acn),
            StrandRole::Ear(ear) => ears.add(strand, ear),
        }
    }
    let mut parts: Vec<Box<dyn RenderPart>> = Vec::new();
    for strands in sources.chunks(sources_per_part(sources.len().max(1))) {
        parts.push(Box::new(SourcesPart::new(strands, scene.clone(), gain, lfe, rate, room)));
    }
    if let Some(highest) = harmonics.feeds.iter().map(|&(_, acn)| acn).max() {
        let field = Field { order: highest.isqrt().max(1), gain, is_n3d: false };
        // A field brings its own room.
        let mut scene = Scene { room: RoomSettings::default(), ..scene.clone() };
        scene.sources.field = Some(field);
        let renderer = PartRenderer::new(field.channels(), rate as f32, None);
        parts.push(Box::new(FieldPart { harmonics, channels: field.channels(), scene, renderer }));
    }
    if !ears.feeds.is_empty() {
        parts.push(Box::new(BinauralPart { ears, gain }));
    }
    parts
}

/// Strands, each with the channel that it is added to.
struct Bundle<'a> {
    feeds: Vec<(&'a Strand, usize)>,
    /// Of the next packet.
    first_frame: u64,
    rate: u32,
}

impl<'a> Bundle<'a> {
    fn new(rate: u32) -> Self {
        Self { feeds: Vec::new(), first_frame: 0, rate }
    }

    fn add(&mut self, strand: &'a Strand, channel: usize) {
        self.feeds.push((strand, channel));
    }

    fn sum(&mut self, packet: &[Vec<f32>], channels: &mut [Vec<f32>]) {
        channels.fill(vec![0.0; packet[0].len()]);
        for &(strand, channel) in &self.feeds {
            let sound = strand.sound(&packet[strand.track], self.first_frame, self.rate);
            channels[channel].iter_mut().zip(&*sound).for_each(|(sum, sample)| *sum += sample);
        }
        self.first_frame += packet[0].len() as u64;
    }
}

/// All of a programme's Ambisonics, as one field.
struct FieldPart<'a> {
    harmonics: Bundle<'a>,
    channels: usize,
    scene: Scene,
    renderer: PartRenderer,
}

impl RenderPart for FieldPart<'_> {
    fn tail_frames(&self) -> usize {
        self.renderer.tail_frames(&self.scene)
    }

    fn render(&mut self, setup: &RenderSetup, packet: &[Vec<f32>]) -> Vec<Vec<f32>> {
        let first_frame = self.harmonics.first_frame;
        let mut field = vec![Vec::new(); self.channels];
        self.harmonics.sum(packet, &mut field);
        let inputs = Vec::from_iter(field.iter().map(Vec::as_slice));
        setup.render(&mut self.renderer, &mut &self.scene, &inputs, first_frame)
    }
}

/// What is already binaural goes through no head.
struct BinauralPart<'a> {
    ears: Bundle<'a>,
    gain: f32,
}

impl RenderPart for BinauralPart<'_> {
    fn tail_frames(&self) -> usize {
        0
    }

    fn render(&mut self, _: &RenderSetup, packet: &[Vec<f32>]) -> Vec<Vec<f32>> {
        let mut ears = vec![Vec::new(); 2];
        self.ears.sum(packet, &mut ears);
        ears.iter_mut().flatten().for_each(|sample| *sample *= self.gain);
        ears
    }
}

/// Objects, loudspeakers and LFEs.
struct SourcesPart<'a> {
    timeline: StrandTimeline<'a>,
    renderer: PartRenderer,
}

impl<'a> SourcesPart<'a> {
    fn new(
        strands: &[&'a Strand],
        mut scene: Scene,
        gain: f32,
        lfe: Lfe,
        rate: u32,
        room: Option<&PlayedRoom>,
    ) -> Self {
        for (signal, strand) in scene.sources.signals.iter_mut().zip(strands) {
            *signal = match strand.role {
                StrandRole::Lfe => Signal::Lfe(Lfe { gain: gain * lfe.gain, ..lfe }),
                _ => Signal::Point(Placement { gain, ..Placement::at(Direction::FRONT) }),
            };
        }
        let timeline = StrandTimeline {
            strands: strands.to_vec(),
            hints: vec![0; strands.len()],
            scene,
            first_frame: 0,
            next_period: 0,
            grid: TimeGrid::new(rate as f32),
        };
        Self { timeline, renderer: PartRenderer::new(strands.len(), rate as f32, room) }
    }
}

impl RenderPart for SourcesPart<'_> {
    fn tail_frames(&self) -> usize {
        self.renderer.tail_frames(&self.timeline.scene)
    }

    fn render(&mut self, setup: &RenderSetup, packet: &[Vec<f32>]) -> Vec<Vec<f32>> {
        let Self { timeline, renderer } = self;
        let first_frame = timeline.first_frame;
        let rate = timeline.grid.rate as u32;
        let sound = |strand: &&Strand| strand.sound(&packet[strand.track], first_frame, rate);
        let sounds: Vec<Cow<[f32]>> = timeline.strands.iter().map(sound).collect();
        let inputs = Vec::from_iter(sounds.iter().map(Cow::as_ref));
        let outputs = setup.render(renderer, timeline, &inputs, first_frame);
        timeline.first_frame += packet[0].len() as u64;
        outputs
    }
}

struct StrandTimeline<'a> {
    strands: Vec<&'a Strand>,
    hints: Vec<usize>,
    scene: Scene,
    /// Of the packet that is being rendered.
    first_frame: u64,
    /// The frame at which the renderer's next period begins.
    next_period: u64,
    grid: TimeGrid,
}

impl Timeline for StrandTimeline<'_> {
    fn scene_at(&mut self, frame: usize) -> &Scene {
        let frame = self.first_frame + frame as u64;
        // The renderer smooths a move, and so trails it. A file's future is known, so each period
        // is given the place at which it should arrive. Any other question is for a sound that
        // begins, which starts in its place at once.
        let mut ahead = 1;
        if frame == self.next_period {
            self.next_period += self.grid.period as u64;
            ahead = lag_of_moves(self.grid) as u64;
        }
        let seconds = (frame + ahead) as f64 / f64::from(self.grid.rate);
        let signals = self.scene.sources.signals.iter_mut();
        for ((signal, strand), hint) in signals.zip(&self.strands).zip(&mut self.hints) {
            if let Signal::Point(placement) = signal {
                placement.direction = strand.direction(seconds, hint);
                placement.body.size_degrees = strand.size_degrees(seconds, hint);
            }
        }
        &self.scene
    }
}
