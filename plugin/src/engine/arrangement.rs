//! The parameters as a scene.

use earprint_core::dsp::db_to_gain;
use earprint_core::geometry::{Direction, HeadPose};
use earprint_core::render::{Faders, Placement, Scene, TimeGrid};

use super::seam::Seam;
use crate::parameters::MAX_INPUTS;
use crate::parameters::values::{SceneRooms, SourcePlace, SourceValues, Values};

pub struct Arrangement {
    pub scene: Scene,
    pub rooms: SceneRooms,
    sources: [Source; MAX_INPUTS],
    yaw: Seam,
    roll: Seam,
    is_any_sounding: bool,
    period_seconds: f32,
}

#[derive(Clone, Copy)]
struct Source {
    /// A silent source has no move to keep smooth, and must start its next sound in its place.
    is_sounding: bool,
    azimuth: Seam,
    facing: Seam,
    /// What the placement was made from, so that a still source pays for no trigonometry.
    values: Option<SourceValues>,
    placement: Placement,
}

impl Arrangement {
    pub fn new(rate: f32) -> Self {
        let unplaced = Source {
            is_sounding: false,
            azimuth: Seam::default(),
            facing: Seam::default(),
            values: None,
            placement: Placement::at(Direction::FRONT),
        };
        Self {
            scene: Scene::default(),
            rooms: SceneRooms::default(),
            sources: [unplaced; MAX_INPUTS],
            yaw: Seam::default(),
            roll: Seam::default(),
            is_any_sounding: false,
            period_seconds: TimeGrid::new(rate).period_seconds(),
        }
    }

    /// Follows the angles that have a seam, as a period begins. `is_sounding` tells of a channel.
    pub fn begin_period(&mut self, values: &Values, is_sounding: impl Fn(usize) -> bool) {
        self.is_any_sounding = (0..values.inputs).any(&is_sounding);
        for (index, (source, wanted)) in self.sources.iter_mut().zip(values.sources()).enumerate() {
            source.is_sounding =
                if values.is_multi { is_sounding(index) } else { self.is_any_sounding };
            if let SourcePlace::Angles(angles) = wanted.place {
                source.azimuth.follow(angles.azimuth, self.period_seconds);
            }
            source.facing.follow(wanted.body.facing_degrees, self.period_seconds);
        }
        self.yaw.follow(values.yaw, self.period_seconds);
        self.roll.follow(values.roll, self.period_seconds);
    }

    /// `tracked` is the turn of the head that comes on top of the parameters'.
    pub fn update(&mut self, values: &Values, tracked: Option<HeadPose>) {
        for (source, &wanted) in self.sources.iter_mut().zip(values.sources()) {
            source.update(wanted);
        }
        if !self.is_any_sounding {
            self.yaw.snap(values.yaw);
            self.roll.snap(values.roll);
        }
        let head = HeadPose::new(self.yaw.degrees, values.pitch, self.roll.degrees);
        let scene = &mut self.scene;
        scene.listener.head = tracked.map_or(head, |tracked| head.then(tracked));
        scene.room = values.room_among(&self.rooms);
        scene.sources.doppler = values.doppler;
        scene.sources.distance_level = values.distance_level;
        scene.listener.colour = values.colour;
        values.panning.arrange(
            values.channels(),
            &mut Desk { sources: &self.sources, values },
            scene,
        );
    }

    pub fn first_source(&self) -> Placement {
        self.sources[0].placement
    }
}

impl Source {
    fn update(&mut self, mut values: SourceValues) {
        if let SourcePlace::Angles(angles) = &mut values.place {
            // While X, Y and Z place the source, the seam is left at an azimuth of long ago.
            let had_angles =
                self.values.is_some_and(|last| matches!(last.place, SourcePlace::Angles(_)));
            if !self.is_sounding || !had_angles {
                self.azimuth.snap(angles.azimuth);
            }
            angles.azimuth = self.azimuth.degrees;
        }
        if !self.is_sounding {
            self.facing.snap(values.body.facing_degrees);
        }
        values.body.facing_degrees = self.facing.degrees;
        if self.values.replace(values) != Some(values) {
            self.placement = Placement {
                gain: db_to_gain(values.level.db),
                body: values.body,
                ..values.place.placement()
            };
        }
    }
}

struct Desk<'a> {
    sources: &'a [Source],
    values: &'a Values,
}

impl Faders for Desk<'_> {
    fn source(&mut self, index: usize) -> Option<Placement> {
        self.values.sources()[index].level.is_heard.then_some(self.sources[index].placement)
    }

    fn speaker(&mut self, index: usize) -> Option<f32> {
        let level = self.values.speakers[index];
        level.is_heard.then(|| db_to_gain(level.db))
    }
}
