//! The parameters as a scene.

use earprint_core::dsp::db_to_gain;
use earprint_core::geometry::{Direction, HeadPose};
use earprint_core::render::{Placement, Scene};

use crate::host::parameters::MAX_INPUTS;
use crate::host::values::{SourceValues, Values};

pub struct Arrangement {
    pub scene: Scene,
    /// The main gain, as a factor.
    pub gain: f32,
    placed: [Placed; MAX_INPUTS],
}

/// Kept so that a block of one sample does not pay for the trigonometry of 32 still sources.
#[derive(Clone, Copy)]
struct Placed {
    from: Option<SourceValues>,
    placement: Placement,
}

impl Arrangement {
    pub fn new() -> Self {
        let unplaced = Placed { from: None, placement: Placement::at(Direction::FRONT) };
        Self { scene: Scene::default(), gain: 1.0, placed: [unplaced; MAX_INPUTS] }
    }

    /// `tracked` is the turn of the head that comes on top of the parameters'.
    pub fn update(&mut self, values: &Values, tracked: Option<HeadPose>) {
        let sources = values.sources();
        for (placed, &source) in self.placed.iter_mut().zip(sources) {
            if placed.from.replace(source) != Some(source) {
                placed.placement = Placement {
                    direction: Direction::new(source.azimuth, source.elevation),
                    distance_metres: source.distance_metres,
                    gain: db_to_gain(source.gain_db),
                };
            }
        }
        self.gain = db_to_gain(values.gain_db);
        values.channels().arrange(&mut self.scene, self.gain, |index| {
            sources[index].is_heard.then_some(self.placed[index].placement)
        });
        self.scene.head = tracked.map_or(values.head, |tracked| values.head.then(tracked));
        self.scene.room = values.room;
        self.scene.doppler = values.doppler;
    }

    pub fn first_source(&self) -> Placement {
        self.placed[0].placement
    }
}
