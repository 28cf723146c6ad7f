//! Turns a layout into a scene, for the plugin and the command alike.

use super::{Bed, Field, MAX_SOURCES, Placement, Scene, Signal};

/// What the input channels are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Channels {
    /// This many sources, one a channel.
    Objects(usize),
    /// One source whose left and right halves stand `width` degrees of azimuth apart.
    StereoSource {
        width: f32,
    },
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
            Self::StereoSource { .. } => 2,
            Self::Bed(bed) => bed.channels(),
            Self::Field { order } => (order + 1).pow(2),
        }
    }

    /// Sets what becomes of each channel in `scene`, and leaves its head and its room alone.
    ///
    /// `place` gives the placement of the source with an index, or `None` if it is silenced.
    /// `gain` applies to every channel, as a factor.
    pub fn arrange(
        self,
        scene: &mut Scene,
        gain: f32,
        mut place: impl FnMut(usize) -> Option<Placement>,
    ) {
        scene.signals = [Signal::Off; MAX_SOURCES];
        scene.field = None;
        match self {
            Self::Objects(count) => {
                for (index, signal) in scene.signals.iter_mut().enumerate().take(count) {
                    if let Some(source) = place(index) {
                        *signal = Signal::Point(Placement { gain: gain * source.gain, ..source });
                    }
                }
            }
            Self::StereoSource { width } => {
                let Some(centre) = place(0) else { return };
                for (signal, side) in scene.signals.iter_mut().zip([0.5, -0.5]) {
                    // Each half has half the gain, so that dual mono at no width equals mono.
                    *signal = Signal::Point(Placement {
                        direction: centre.direction.turned_left(side * width),
                        distance_metres: centre.distance_metres,
                        gain: gain * centre.gain / 2.0,
                    });
                }
            }
            Self::Bed(bed) => {
                for (signal, speaker) in scene.signals.iter_mut().zip(bed.speakers()) {
                    *signal = speaker.signal(gain);
                }
            }
            Self::Field { order } => scene.field = Some(Field { order, gain }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Direction;

    #[test]
    fn a_stereo_source_s_first_channel_is_on_its_left() {
        let mut scene = Scene::default();
        let centre = Placement::at(Direction::new(170.0, 20.0));
        Channels::StereoSource { width: 60.0 }.arrange(&mut scene, 1.0, |_| Some(centre));
        for (signal, azimuth) in scene.signals.into_iter().zip([-160.0, 140.0]) {
            let Signal::Point(half) = signal else { panic!("{signal:?}") };
            assert!(half.direction.angle_to(Direction::new(azimuth, 20.0)) < 1e-3);
            assert_eq!(half.gain, 0.5);
        }
    }
}
