//! The parameters as a scene.

use earprint_core::dsp::db_to_gain;
use earprint_core::geometry::Direction;
use earprint_core::render::{Channels, MAX_SOURCES, Placement, RoomSettings, Scene};

use crate::engine::supply::Prepared;
use crate::host::parameters::{Layout, Parameters, checked};

pub struct Arrangement {
    pub scene: Scene,
    /// The main gain, as a factor.
    pub gain: f32,
    /// Each source's parameters and its place, so that a block of one sample does not pay for
    /// the trigonometry of 32 sources that stand still.
    placed: [([f32; 4], Placement); MAX_SOURCES],
    has_one_source: bool,
    inputs: usize,
}

impl Arrangement {
    pub fn new(inputs: usize) -> Self {
        let placed = [([0.0, 0.0, 1.0, 0.0], Placement::at(Direction::FRONT)); MAX_SOURCES];
        Self { scene: Scene::default(), gain: 1.0, placed, has_one_source: false, inputs }
    }

    pub fn update(&mut self, parameters: &Parameters, prepared: &Prepared) {
        for (object, (values, placement)) in
            parameters.objects.iter().zip(&mut self.placed).take(self.inputs)
        {
            let new @ [azimuth, elevation, distance_metres, gain_db] =
                [&object.azimuth, &object.elevation, &object.distance, &object.gain].map(checked);
            if std::mem::replace(values, new) != new {
                *placement = Placement {
                    direction: Direction::new(azimuth, elevation),
                    distance_metres,
                    gain: db_to_gain(gain_db),
                };
            }
        }
        let (layout, gain, scene) =
            (parameters.layout.value(), db_to_gain(checked(&parameters.gain)), &mut self.scene);
        let channels = if !parameters.is_multi && self.inputs == 2 {
            Channels::StereoSource { width: checked(&parameters.width) }
        } else if let Some(bed) = parameters.bed() {
            Channels::Bed(bed)
        } else if let Some(order) = layout.order() {
            Channels::Field { order }
        } else if layout == Layout::Objects {
            Channels::Objects(self.inputs)
        } else {
            Channels::Objects(0)
        };
        let mut objects = parameters.objects.iter().take(self.inputs);
        let has_solo = objects.any(|object| object.solo.value());
        channels.arrange(scene, gain, |index| {
            parameters.objects[index].is_heard(has_solo).then_some(self.placed[index].1)
        });
        scene.head = prepared
            .follower
            .as_ref()
            .and_then(|follower| follower.pose())
            .map_or(parameters.head(), |tracked| parameters.head().then(tracked));
        scene.room = RoomSettings {
            amount: checked(&parameters.room),
            size_metres: checked(&parameters.room_size),
            decay_seconds: checked(&parameters.decay),
        };
        scene.doppler = parameters.doppler.value();
        (self.gain, self.has_one_source) = (
            gain,
            !parameters.is_multi
                && !parameters.binaural_input.value()
                && !parameters.bypass.value(),
        );
    }

    pub fn first_source(&self) -> Placement {
        self.placed[0].1
    }

    /// The azimuth and elevation of the track for the listener, if it has just one.
    pub fn heard(&self) -> Option<[f32; 2]> {
        let direction =
            self.has_one_source.then(|| self.scene.head.to_head(self.placed[0].1.direction))?;
        Some([direction.azimuth(), direction.elevation()])
    }
}
