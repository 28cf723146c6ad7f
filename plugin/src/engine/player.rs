use std::ops::Range;

use earprint_core::dsp::NoiseBursts;
use earprint_core::geometry::Direction;
use earprint_core::render::{
    FilterBank, Placement, Rendered, Renderer, RoomRenderer, Scene, Signal, TICK, sanitise,
};

use super::fade::Fade;
use super::mix::Mix;

const FADE_SECONDS: f32 = 0.005;

/// One sound that stands in for the track. It has a renderer of its own, so that it can start in
/// a new place, through a new head, on any sample, while the sound before it fades.
pub struct Player {
    pub placement: Placement,
    /// All but the sound itself.
    pub scene: Scene,
    pub fade: Fade,
    /// `None` plays the track's own audio.
    pub noise: Option<NoiseBursts>,
    noise_frames_left: u64,
    renderer: PlayerRenderer,
}

/// It has one channel.
pub enum PlayerRenderer {
    Usual(Box<Renderer>),
    Measured(Box<RoomRenderer>),
}

impl PlayerRenderer {
    pub fn reset(&mut self) {
        match self {
            Self::Usual(renderer) => renderer.reset(),
            Self::Measured(renderer) => renderer.reset(),
        }
    }

    fn frames_left_in_period(&self) -> usize {
        match self {
            Self::Usual(renderer) => renderer.frames_left_in_period(),
            Self::Measured(renderer) => renderer.frames_left_in_period(),
        }
    }

    fn render(
        &mut self,
        bank: &FilterBank,
        mut scene: &Scene,
        input: &[f32],
        frames: Range<usize>,
    ) -> Rendered<'_> {
        match self {
            Self::Usual(renderer) => renderer.render(bank, &mut scene, &[input], frames),
            Self::Measured(renderer) => renderer.render(bank, &mut scene, &[input], frames),
        }
    }
}

impl Player {
    /// The `renderer` has one channel.
    pub fn new(renderer: Renderer, rate: f32) -> Self {
        Self {
            placement: Placement::at(Direction::FRONT),
            scene: Scene::default(),
            fade: Fade::new(FADE_SECONDS, rate),
            noise: None,
            noise_frames_left: 0,
            renderer: PlayerRenderer::Usual(Box::new(renderer)),
        }
    }

    pub fn start(&mut self, noise: Option<NoiseBursts>, noise_frames: u64) {
        self.renderer.reset();
        self.noise = noise;
        self.noise_frames_left = noise_frames;
        self.fade.reset();
        self.fade.aim(false);
        self.fade.aim(true);
    }

    pub fn is_sounding(&self) -> bool {
        self.fade.is_heard()
    }

    /// It plays through the `lent` renderer, if there is one, in place of its own.
    pub fn render(
        &mut self,
        lent: Option<&mut PlayerRenderer>,
        bank: &FilterBank,
        gain: f32,
        track: [&[f32]; 2],
        mix: &mut Mix,
    ) {
        if !self.is_sounding() {
            return;
        }
        let frames = track[0].len();
        let mut input = [0.0; TICK];
        for ((sample, &left), &right) in input.iter_mut().zip(track[0]).zip(track[1]) {
            *sample = match &mut self.noise {
                None => (sanitise(left) + sanitise(right)) / 2.0,
                Some(_) if self.noise_frames_left == 0 => 0.0,
                Some(noise) => noise.next_sample(),
            };
            self.noise_frames_left = self.noise_frames_left.saturating_sub(1);
        }
        self.scene.sources.signals[0] =
            Signal::Point(Placement { gain: gain * self.placement.gain, ..self.placement });
        let gains = self.fade.next(frames);
        let renderer = lent.unwrap_or(&mut self.renderer);
        // Its periods begin where it started, so the span can straddle two of them.
        let split = frames.min(renderer.frames_left_in_period());
        for part in [0..split, split..frames] {
            let start = part.start;
            let rendered = renderer.render(bank, &self.scene, &input, part);
            mix.add(&rendered, &gains, start);
        }
    }
}
