//! What the localizer hears, beside where the scene's tracks were put.

use earprint_core::geometry::{Direction, HeadPose, Hemisphere};
use earprint_core::localize::HeardSource;
use egui::{Color32, Stroke};

use super::markers::Marker;
use super::pane::Pane;
use super::{Selection, angles};
use crate::editor::{View, theme};
use crate::instance::snapshot::Mark;
use crate::parameters::values::Angles;

/// A sound is taken for a track's if it is heard within this many degrees of it.
const NEAR_DEGREES: f32 = 20.0;
/// The diamond on the rim, and the larger one that goes round a track's source.
const RIM_SIZE: f32 = 8.0;
const BESIDE_SIZE: f32 = 12.0;

/// Where one of another track's sources or loudspeakers was put.
pub struct Placed {
    pub name: String,
    pub colour: Color32,
    /// From the head, as the localizer would hear it.
    pub direction: Direction,
    pub is_sounding: bool,
    in_scene: Angles,
    pose: HeadPose,
}

impl Placed {
    /// None unless this track meters a mix, since only a mix holds the other tracks' sound.
    pub fn all(view: &View) -> Vec<Self> {
        if !view.values.is_input_binaural {
            return Vec::new();
        }
        let placed = |marker: Marker| {
            let Marker { track, channel, angles: in_scene, colour, .. } = marker;
            let pose = track.values.head().then(view.tracker.pose().unwrap_or_default());
            Self {
                name: track.state.names.get(&channel).unwrap_or(&track.name).clone(),
                colour,
                direction: pose.to_head(Direction::new(in_scene.azimuth, in_scene.elevation)),
                is_sounding: marker.level > 0.0,
                in_scene,
                pose,
            }
        };
        let markers = Marker::all(view, &Selection::default()).into_iter();
        markers.filter(|marker| marker.is_heard && marker.has_direction).map(placed).collect()
    }

    /// The nearest that may have made the `mark`'s sound. A held mark's track has fallen silent.
    pub fn behind<'a>(mark: &Mark, all: &'a [Self]) -> Option<&'a Self> {
        let miss = |placed: &Self| placed.miss_degrees(&mark.source);
        let possible = all.iter().filter(|placed| placed.is_sounding || mark.is_held);
        possible
            .filter(|placed| miss(placed) < NEAR_DEGREES)
            .min_by(|a, b| miss(a).total_cmp(&miss(b)))
    }

    pub fn miss_degrees(&self, source: &HeardSource) -> f32 {
        self.nearest_place_of(source).angle_to(self.direction)
    }

    /// The source's direction, or else the point of its cone that is nearest to this one.
    fn nearest_place_of(&self, source: &HeardSource) -> Direction {
        let on_cone = Direction::from_interaural(source.lateral, self.direction.polar());
        let in_half = |half: Hemisphere| {
            let [azimuth, elevation] = half.place([on_cone.azimuth(), on_cone.elevation()]);
            Direction::new(azimuth, elevation)
        };
        source.direction.or(source.hemisphere.map(in_half)).unwrap_or(on_cone)
    }
}

/// A held mark fades, but stays legible to the end.
pub fn colour_of(mark: &Mark) -> Color32 {
    theme::AMBER.gamma_multiply(0.55 + 0.45 * mark.freshness())
}

pub(super) fn draw(pane: &Pane, view: &View, pose: HeadPose) {
    let dial = &pane.dial;
    let all_placed = Placed::all(view);
    for mark in &view.readings.marks {
        let source = &mark.source;
        let colour = colour_of(mark).gamma_multiply(0.6 + 0.4 * source.strength.sqrt());
        let placed = Placed::behind(mark, &all_placed);
        match (source.direction, placed) {
            (None, _) => dial.draw_cone(source, pose, colour),
            (Some(direction), None) => {
                dial.draw_diamond(dial.place(angles(pose, direction), 1.0), RIM_SIZE, colour);
            }
            (Some(_), Some(_)) => {}
        }
        // The localizer hears no distance, so the mark takes the track's.
        if let Some(placed) = placed {
            let [azimuth, elevation] = angles(placed.pose, placed.nearest_place_of(source));
            let at = pane.position(Angles { azimuth, elevation, ..placed.in_scene });
            dial.painter
                .line_segment([at, pane.position(placed.in_scene)], Stroke::new(1.5, colour));
            dial.draw_diamond(at, BESIDE_SIZE, colour);
        }
    }
}
