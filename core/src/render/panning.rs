//! Turns a layout into a scene, for the plugin and the command alike.

use super::source::level_law;
use super::{Bed, Field, Lfe, MAX_SOURCES, Placement, Scene, Signal, Speaker};
use crate::dsp::db_to_gain;
use crate::geometry::Direction;

/// Each ear hears both loudspeakers of a pair, where headphones would give it one. That adds 3 dB
/// to channels that are unrelated, and up to 6 dB to what they share.
pub const STEREO_GAIN_DB: f32 = -4.5;
/// The energy of a full room's reverberation, against the direct sound at 1 m.
const LATE_ENERGY: f32 = 0.25;

/// What the input channels are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Channels {
    /// This many sources, one a channel.
    Objects(usize),
    /// One source with a left and a right half.
    StereoSource,
    Bed(Bed),
    /// An AmbiX sound field.
    Field {
        order: usize,
    },
}

impl Channels {
    /// How many input channels are played.
    pub fn count(self) -> usize {
        match self {
            Self::Objects(count) => count,
            Self::StereoSource => 2,
            Self::Bed(bed) => bed.channels(),
            Self::Field { order } => (order + 1).pow(2),
        }
    }
}

/// What a user has set for each source and loudspeaker, by its index.
pub trait Faders {
    /// `None` if it is silenced.
    fn source(&mut self, index: usize) -> Option<Placement>;
    /// Its gain as a factor, or `None` if it is silenced.
    fn speaker(&mut self, index: usize) -> Option<f32>;
}

/// The settings that decide what becomes of the channels. Gains are factors.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Panning {
    pub gain: f32,
    /// The angle between the halves of a stereo source.
    pub width: f32,
    /// A stereo source has no width while its channels are the same.
    pub is_mono_a_point: bool,
    /// A stereo bed keeps the loudness and the tone that it would have with no rendering.
    pub keeps_loudness: bool,
    /// A field has N3D levels in the place of AmbiX's SN3D.
    pub is_n3d: bool,
    pub lfe: Lfe,
}

impl Default for Panning {
    fn default() -> Self {
        Self {
            gain: 1.0,
            width: 60.0,
            is_mono_a_point: true,
            keeps_loudness: true,
            is_n3d: false,
            lfe: Lfe { gain: 1.0, low_pass_hz: None },
        }
    }
}

impl Panning {
    /// Sets what becomes of each channel in `scene`, whose room and distance level must be set.
    pub fn arrange(&self, channels: Channels, faders: &mut impl Faders, scene: &mut Scene) {
        scene.sources.signals = [Signal::Off; MAX_SOURCES];
        scene.sources.field = None;
        scene.sources.mono_point = None;
        scene.sources.is_bed = matches!(channels, Channels::Bed(_));
        scene.listener.evens_stereo = false;
        match channels {
            Channels::Objects(count) => {
                for index in 0..count {
                    if let Some(source) = faders.source(index) {
                        scene.sources.signals[index] =
                            Signal::Point(levelled(source, self.gain, scene));
                    }
                }
            }
            Channels::StereoSource => {
                let Some(source) = faders.source(0) else { return };
                let centre = levelled(source, self.gain, scene);
                scene.sources.mono_point = self.is_mono_a_point.then_some(centre.direction);
                // Straight ahead and at its usual width, it is a pair of loudspeakers.
                scene.sources.is_bed =
                    centre.direction == Direction::FRONT && self.width == Self::default().width;
                let halves = self.halves(centre.direction);
                for (signal, direction) in scene.sources.signals.iter_mut().zip(halves) {
                    // Each half has half the gain, so that dual mono at no width equals mono.
                    *signal =
                        Signal::Point(Placement { direction, gain: centre.gain / 2.0, ..centre });
                }
            }
            Channels::Bed(bed) => {
                scene.listener.evens_stereo = self.keeps_loudness && bed.is_stereo();
                let lowering_db = if scene.listener.evens_stereo { STEREO_GAIN_DB } else { 0.0 };
                let gain = self.gain * db_to_gain(lowering_db);
                for (index, speaker) in bed.speakers().enumerate() {
                    if let Some(trim) = faders.speaker(index) {
                        scene.sources.signals[index] = self.speaker_signal(speaker, gain * trim);
                    }
                }
            }
            Channels::Field { order } => {
                scene.sources.field = Some(Field { order, gain: self.gain, is_n3d: self.is_n3d })
            }
        }
    }

    /// Where the left and the right half of a stereo source are.
    pub fn halves(&self, centre: Direction) -> [Direction; 2] {
        [0.5, -0.5].map(|side| centre.swung_left(side * self.width))
    }

    fn speaker_signal(&self, speaker: Speaker, gain: f32) -> Signal {
        match speaker.direction() {
            Some(direction) => Signal::Point(Placement { gain, ..Placement::at(direction) }),
            None => Signal::Lfe(Lfe { gain: gain * self.lfe.gain, ..self.lfe }),
        }
    }
}

/// A source with a further `gain`, and whatever undoes the part of the level law that the `scene`
/// does not want. Its sound in the room is scaled alike, so their balance still tells its distance.
pub fn levelled(source: Placement, gain: f32, scene: &Scene) -> Placement {
    let mut gain = gain * source.gain;
    if scene.sources.distance_level < 1.0 {
        let energy = |metres: f32| {
            let late = scene.room.amount * scene.room.late_gain(source.direction, metres);
            level_law(metres).powi(2) + LATE_ENERGY * late.powi(2)
        };
        let undoing = energy(1.0) / energy(source.distance_metres);
        gain *= undoing.powf((1.0 - scene.sources.distance_level) / 2.0);
    }
    Placement { gain, ..source }
}

/// Every source in one place, and every loudspeaker as it is.
impl Faders for Placement {
    fn source(&mut self, _: usize) -> Option<Placement> {
        Some(*self)
    }

    fn speaker(&mut self, _: usize) -> Option<f32> {
        Some(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stereo_source_keeps_its_width_and_its_sides_at_every_elevation() {
        for elevation in [-90.0, 0.0, 20.0, 89.0, 90.0] {
            let mut scene = Scene::default();
            let mut centre = Placement::at(Direction::new(170.0, elevation));
            Panning::default().arrange(Channels::StereoSource, &mut centre, &mut scene);
            let [Signal::Point(left), Signal::Point(right), ..] = scene.sources.signals else {
                panic!("a half is missing");
            };
            assert!((left.direction.angle_to(right.direction) - 60.0).abs() < 1e-3);
            for (half, side_azimuth) in [(left, 260.0), (right, 80.0)] {
                assert!((half.direction.angle_to(centre.direction) - 30.0).abs() < 1e-3);
                let side = Direction::new(side_azimuth, 0.0);
                assert!((half.direction.angle_to(side) - 60.0).abs() < 1e-3, "{elevation}");
                assert_eq!(half.gain, 0.5);
            }
        }
    }
}
