//! The built CLAP in a host.

mod bodies;
#[path = "../common/mod.rs"]
mod common;

mod ambix;
#[cfg(windows)]
mod editor;
mod export;
mod headphones;
mod headroom;
mod limits;
mod measured_room;
mod multi;
mod mute;
mod rendering;
mod scene;
mod state;
mod switching;
mod tracking;
mod trials;
mod vst3;

use earprint_core::dsp::{energy, power_to_db, seeded, white_noise};
use earprint_core::geometry::Direction;
use earprint_core::hrtf::HrtfSet;
use earprint_core::render::{FilterBank, Placement, Renderer, Scene, Signal};
use earprint_core::swm::{Method, Profile};
use earprint_tests::{Audio, Change, Plugin};

const RATE: f32 = 48_000.0;

/// An active instance, with changes that wait for the next block.
struct Rig {
    // Dropped first, so that the plugin can deactivate itself.
    audio: Audio,
    plugin: Plugin,
    changes: Vec<(usize, Change)>,
}

impl Rig {
    fn new(name: &str, inputs: usize) -> Self {
        let mut plugin = Plugin::new(&common::built(), name, inputs).unwrap();
        Self { audio: plugin.activate(RATE.into()).unwrap(), plugin, changes: Vec::new() }
    }

    fn mono() -> Self {
        Self::new("Earprint", 1)
    }

    fn set(&mut self, name: &str, value: impl ToString) -> &mut Self {
        self.set_at(0, name, value)
    }

    fn set_at(&mut self, frame: usize, name: &str, value: impl ToString) -> &mut Self {
        self.changes.push((frame, self.plugin.change(name, value)));
        self
    }

    fn edit(&mut self, change: impl FnOnce(&mut serde_json::Value)) -> &mut Self {
        let state = common::edited(&mut self.plugin, change);
        self.plugin.load(&state).unwrap();
        self
    }

    fn play(&mut self, signals: &[Vec<f32>], block: usize) -> Vec<Vec<f32>> {
        self.changes.sort_by_key(|(frame, _)| *frame);
        self.audio.play(signals, block, &std::mem::take(&mut self.changes))
    }
}

fn noise(frames: usize) -> Vec<f32> {
    white_noise(frames, &mut seeded(0)).iter().map(|sample| 0.1 * sample).collect()
}

fn average_head() -> HrtfSet {
    Method::Average.synthesize(&Profile::default())
}

/// What the core makes of a signal from one direction.
fn expected(bank: &FilterBank, signal: &[f32], azimuth: f32, elevation: f32) -> Vec<Vec<f32>> {
    let (mut scene, mut left, mut right) = (Scene::default(), signal.to_vec(), signal.to_vec());
    scene.sources.signals[0] = Signal::Point(Placement::at(Direction::new(azimuth, elevation)));
    Renderer::new(1, RATE).process(bank, &scene, &[signal], [&mut left, &mut right]);
    vec![left, right]
}

/// How far the first two channels are from `reference`, against its level.
fn difference_db(heard: &[Vec<f32>], reference: &[Vec<f32>]) -> f32 {
    let [heard, reference] = [heard, reference].map(|channels| channels[..2].concat());
    power_to_db(
        energy(&Vec::from_iter(heard.iter().zip(&reference).map(|(a, b)| a - b)))
            / energy(&reference),
    )
}

/// The highest peak above 3 kHz after the first 20 ms, where a low sine has nothing but clicks.
fn loudest_click(signal: &[f32]) -> f32 {
    let mut treble = signal.to_vec();
    (0..4).for_each(|_| {
        earprint_core::dsp::Biquad::high_pass(3000.0, 0.7, RATE.into()).filter(&mut treble)
    });
    treble[960..].iter().fold(0.0, |peak, sample| peak.max(sample.abs()))
}
