//! The sources and the loudspeakers of every track, as the stage shows them.

use earprint_core::geometry::Direction;
use earprint_core::render::{Body, Channels, Speaker};
use egui::{Align2, Color32, Pos2, Rect, Stroke, Vec2, vec2};

use super::pane::Pane;
use super::{Selection, body};
use crate::editor::dial::Side;
use crate::editor::{View, theme};
use crate::instance::snapshot::SceneTrack;
use crate::parameters::layout::Layout;
use crate::parameters::values::Angles;
use crate::project::TrackKey;

pub const RADIUS: f32 = 9.0;
const OTHERS_RADIUS: f32 = 6.5;
const DOT_RADIUS: f32 = 3.5;
/// With more sources than this on a track, only the selected one shows its name.
const MOST_NAMES: usize = 8;

/// A track, and one of its channels.
pub type MarkerId = (TrackKey, usize);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    OtherTrack,
    OwnTrack,
    Selected,
    /// Of another track, which the user has brought to the front.
    Picked,
}

pub struct Marker<'a> {
    pub track: &'a SceneTrack,
    pub channel: usize,
    pub angles: Angles,
    pub body: Body,
    pub standing: Standing,
    /// A loudspeaker stays where its layout has it.
    pub can_move: bool,
    pub colour: Color32,
    /// What is written in it, and beside it.
    label: String,
    name: Option<String>,
    pub is_heard: bool,
    pub level: f32,
    /// False for the LFE.
    pub has_direction: bool,
}

impl<'a> Marker<'a> {
    /// The foremost last.
    pub fn all(view: &'a View, selection: &Selection) -> Vec<Self> {
        let mut markers = Vec::new();
        for track in &view.scene.tracks {
            let is_own = track.key == view.scene.own().key;
            let values = &track.values;
            let blank = |channel: usize, angles, is_heard| Self {
                track,
                channel,
                angles,
                body: Body::default(),
                standing: if is_own { Standing::OwnTrack } else { Standing::OtherTrack },
                can_move: false,
                colour: view.colour_of(track),
                label: String::new(),
                name: None,
                is_heard,
                level: track.levels.inputs[channel],
                has_direction: true,
            };
            if let Some(bed) = values.bed {
                for ((channel, speaker), level) in bed.speakers().enumerate().zip(values.speakers) {
                    let label = if is_own { speaker.name.to_owned() } else { String::new() };
                    let name = (!is_own && channel == 0).then(|| track.name.clone());
                    let marker = blank(channel, place_of(speaker), level.is_heard);
                    let has_direction = speaker.angles.is_some();
                    markers.push(Self { label, name, has_direction, ..marker });
                }
            } else if values.layout == Layout::Objects && !values.passes_track() {
                for (channel, source) in values.sources().iter().enumerate() {
                    let mut marker = blank(channel, source.place.angles(), source.level.is_heard);
                    marker.make_source(view, selection);
                    markers.push(marker);
                }
            }
        }
        markers.sort_by_key(|marker| marker.standing);
        markers
    }

    fn make_source(&mut self, view: &View, selection: &Selection) {
        let SceneTrack { key, name, values, state, levels, .. } = self.track;
        self.can_move = true;
        self.body = values.sources()[self.channel].body;
        if self.standing == Standing::OwnTrack && self.channel == selection.source {
            self.standing = Standing::Selected;
        } else if self.standing == Standing::OtherTrack && selection.track == Some(*key) {
            self.standing = Standing::Picked;
        }
        let is_named = self.standing == Standing::Selected || values.sources().len() <= MOST_NAMES;
        let track_name = (view.scene.has_other_tracks() && self.channel == 0).then_some(name);
        self.name = state.names.get(&self.channel).filter(|_| is_named).or(track_name).cloned();
        if values.is_multi {
            self.label = (self.channel + 1).to_string();
        } else {
            self.level = levels.inputs[0].max(levels.inputs[1]);
        }
    }

    pub fn id(&self) -> MarkerId {
        (self.track.key, self.channel)
    }

    fn is_own(&self) -> bool {
        matches!(self.standing, Standing::OwnTrack | Standing::Selected)
    }

    /// So many `degrees` round the listener, with the source in the middle.
    pub fn arc(&self, pane: &Pane, degrees: f32) -> Vec<Pos2> {
        let middle = Direction::new(self.angles.azimuth, self.angles.elevation);
        let point = |step: i32| {
            let swung = middle.swung_left(degrees * step as f32 / 48.0);
            pane.position(Angles {
                azimuth: swung.azimuth(),
                elevation: swung.elevation(),
                ..self.angles
            })
        };
        (-24..=24).map(point).collect()
    }

    /// The two halves of a stereo source, so many `degrees` apart.
    fn draw_width(&self, pane: &Pane, degrees: f32, strength: f32) {
        let painter = &pane.dial.painter;
        let colour = self.colour.gamma_multiply(strength);
        let arc = self.arc(pane, degrees);
        let ends = [arc[0], arc[arc.len() - 1]];
        painter.line(arc, Stroke::new(2.0, colour.gamma_multiply(0.5)));
        for end in ends {
            painter.circle_filled(end, 4.0, colour);
        }
    }

    /// Returns its radius.
    fn draw(&self, pane: &Pane) -> f32 {
        let painter = &pane.dial.painter;
        let at = pane.position(self.angles);
        let is_foremost = self.standing >= Standing::Selected;
        // From the side, sources crowd together, so only the chosen ones are drawn in full.
        let is_dot =
            (pane.dial.side == Side::Right && !is_foremost) || !(self.can_move || self.is_own());
        let radius = match self.standing {
            _ if is_dot => DOT_RADIUS,
            _ if !self.can_move => RADIUS + 2.0,
            Standing::OtherTrack => OTHERS_RADIUS,
            _ => RADIUS,
        };
        painter.circle_filled(
            at,
            radius * (1.0 + 0.8 * self.level),
            self.colour.gamma_multiply(0.25),
        );
        let colour = self.colour.gamma_multiply(if self.is_heard { 1.0 } else { 0.3 });
        if is_dot {
            painter.circle_filled(at, radius, colour.gamma_multiply(0.7));
            return radius;
        }
        let (fill, ink) = match self.standing {
            Standing::OwnTrack if self.is_heard => (theme::RAISED, theme::TEXT),
            Standing::OwnTrack => (theme::RAISED, theme::MUTED),
            Standing::Selected => (self.colour, theme::STAGE),
            _ => (colour, theme::STAGE),
        };
        painter.circle(at, radius, fill, Stroke::new(1.0, colour));
        let font = if radius < RADIUS { theme::tiny() } else { theme::small() };
        painter.text(at, Align2::CENTER_CENTER, &self.label, font, ink);
        radius
    }
}

fn place_of(speaker: Speaker) -> Angles {
    // The LFE has no direction, so it is drawn close behind the head.
    let ([azimuth, elevation], distance_metres) = match speaker.angles {
        None => ([180.0, 0.0], 0.17),
        Some(angles @ [_, elevation]) if elevation > 0.0 => (angles, 0.3),
        Some(angles @ [_, elevation]) if elevation < 0.0 => (angles, 3.0),
        Some(angles) => (angles, 1.0),
    };
    Angles { azimuth, elevation, distance_metres }
}

/// A stereo source has two ends only while its channels differ, so a mono sound is one dot. While
/// the user `sets_width`, they show faintly where they would be.
pub fn draw_all(pane: &Pane, view: &View, markers: &[Marker], sets_width: bool) {
    let mut named = Vec::new();
    let mut taken = Vec::new();
    for marker in markers {
        if marker.is_own() && view.values.channels() == Channels::StereoSource {
            let panning = view.values.panning;
            let openness = if panning.is_mono_a_point { view.openness } else { 1.0 };
            if sets_width {
                marker.draw_width(pane, panning.width, 0.35);
            }
            if openness > 0.0 {
                marker.draw_width(pane, openness * panning.width, 1.0);
            }
        }
        body::draw(pane, marker);
        let radius = marker.draw(pane);
        taken.push(Rect::from_center_size(pane.position(marker.angles), Vec2::splat(1.4 * radius)));
        let is_worth_naming = pane.dial.side == Side::Top || marker.standing >= Standing::Selected;
        named.extend(
            marker.name.as_ref().filter(|_| is_worth_naming).map(|name| (marker, name, radius)),
        );
    }
    for (marker, name, radius) in named.into_iter().rev() {
        // A host's colours are chosen for large patches, and many are too dark to read.
        let whiteness = if marker.is_own() { 1.0 } else { 0.45 };
        let colour = marker.colour.lerp_to_gamma(Color32::WHITE, whiteness);
        draw_name(pane, name, colour, pane.position(marker.angles), radius, &mut taken);
    }
}

/// Writes it on the first side of a marker where no other name or marker is, or else not at all.
fn draw_name(
    pane: &Pane,
    name: &str,
    colour: Color32,
    at: Pos2,
    radius: f32,
    taken: &mut Vec<Rect>,
) {
    let painter = &pane.dial.painter;
    let text = painter.layout_no_wrap(name.to_owned(), theme::small(), colour);
    let gap = radius + 3.0;
    let sides = [
        (Align2::CENTER_BOTTOM, vec2(0.0, -gap)),
        (Align2::LEFT_CENTER, vec2(gap, 0.0)),
        (Align2::RIGHT_CENTER, vec2(-gap, 0.0)),
        (Align2::CENTER_TOP, vec2(0.0, gap)),
    ];
    let is_free = |rect: &Rect| {
        pane.dial.response.rect.contains_rect(*rect)
            && !taken.iter().any(|it| it.intersects(rect.shrink(1.0)))
    };
    let mut places =
        sides.into_iter().map(|(anchor, step)| anchor.anchor_size(at + step, text.size()));
    if let Some(rect) = places.find(is_free) {
        painter.galley(rect.min, text, colour);
        taken.push(rect);
    }
}
