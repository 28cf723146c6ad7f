//! The two views with every track's sources to drag, and this track's main controls below them.

mod body;
mod controls;
mod dragging;
pub mod heard;
mod markers;
mod pane;
mod plan;
mod round;
mod trails;

use earprint_core::geometry::{Direction, HeadPose};
use earprint_core::render::RoomSettings;
use egui::{Button, Event, Frame, Panel, Ui};

use self::dragging::Dragging;
use self::markers::Marker;
use self::pane::Pane;
use self::plan::Zoom;
use self::trails::Trails;
use super::controls::button;
use super::dial::Dial;
use super::{FRAME_SECONDS, View, theme};
use crate::instance::snapshot::Sound;
use crate::parameters::values::Angles;
use crate::project::TrackKey;

const TIPS: [&str; 2] = [
    "Drag a source round the head, nearer or further. Shift is finer. A double click resets it.",
    "Drag a source up or down. Shift is finer.",
];
/// A plan shows at least this far, so that there is somewhere to drag a source to.
const LEAST_METRES: f32 = 2.5;
/// After a change of `Width`, a stereo source's ends show for this long.
const WIDTH_SECONDS: f64 = 1.5;

#[derive(Default)]
pub struct Selection {
    /// Among this track's sources.
    pub source: usize,
    /// Another track, whose source lies in front of this one's.
    pub track: Option<TrackKey>,
}

impl Selection {
    fn take(&mut self, view: &View, marker: &Marker) {
        self.track = Some(marker.track.key).filter(|&key| key != view.scene.own().key);
        if self.track.is_none() {
            self.source = marker.channel;
        }
    }
}

#[derive(Default)]
pub struct Stage {
    pub selection: Selection,
    /// `None` until the user chooses. A scene of several tracks is then shown as a plan.
    is_plan: Option<bool>,
    zoom: Zoom,
    dragging: Dragging,
    trails: Trails,
    /// The stereo width, and when it last changed.
    width: Option<(f32, f64)>,
}

impl Stage {
    pub fn show(&mut self, ui: &mut Ui, view: &View, shows_localizer: bool) {
        let selected = &mut self.selection.source;
        *selected = (*selected).min(view.values.sources().len() - 1);
        // The controls take what they need first, so that a warning shrinks only the views.
        let below = Panel::bottom("controls").frame(Frame::NONE).show_separator_line(false);
        below.resizable(false).show(ui, |ui| controls::show(ui, view, *selected));
        let is_plan = ui.horizontal(|ui| self.choose_view(ui, view)).inner;

        let now = ui.input(|input| input.time);
        let markers = Marker::all(view, &self.selection);
        let room = Some(view.room()).filter(|room| room.amount > 0.0 && !markers.is_empty());
        self.trails.follow(&markers, now);
        let sets_width = self.is_width_changing(view.values.panning.width, now);
        if self.trails.is_any_moving() || sets_width {
            ui.ctx().request_repaint_after_secs(FRAME_SECONDS);
        }

        let dials = Dial::blank_pair(ui, 4.0, TIPS);
        if is_plan {
            self.follow_zoom(ui, &dials, &markers, room.as_ref());
        }
        let pose = view.head_pose();
        for dial in dials {
            let points_per_metre = is_plan.then(|| self.zoom.points_per_metre(&dial));
            let pane = Pane { dial, points_per_metre };
            self.dragging.follow(ui, view, &pane, &markers, &mut self.selection);
            pane.draw_ground(room.as_ref());
            if shows_localizer {
                heard::draw(&pane, view, pose);
            }
            pane.draw_head(pose);
            self.trails.draw(&pane, &markers, now);
            markers::draw_all(&pane, view, &markers, sets_width);
            draw_audition(&pane, view, pose);
        }
    }

    /// Returns whether it is the plan.
    fn choose_view(&mut self, ui: &mut Ui, view: &View) -> bool {
        let is_plan = self.is_plan.unwrap_or(view.scene.has_other_tracks());
        for (choice, name, tip) in [
            (false, "Round", "By direction, with the first metre large"),
            (true, "Plan", "A floor plan and a side view, to scale"),
        ] {
            if ui.selectable_label(choice == is_plan, name).on_hover_text(tip).clicked() {
                self.is_plan = Some(choice);
            }
        }
        if is_plan {
            ui.separator();
            for (name, steps) in [("Zoom out", -1), ("Zoom in", 1)] {
                if button(ui, name, "Or turn the wheel over a view") {
                    self.zoom.change(steps);
                }
            }
            let fit = Button::new("Fit").selected(!self.zoom.is_chosen);
            if ui.add(fit).on_hover_text("Show the whole room and every source").clicked() {
                self.zoom.is_chosen = false;
            }
        }
        is_plan
    }

    fn follow_zoom(
        &mut self,
        ui: &Ui,
        dials: &[Dial],
        markers: &[Marker],
        room: Option<&RoomSettings>,
    ) {
        // A change of scale would move a source from under the pointer.
        if dials.iter().any(|dial| dial.response.is_pointer_button_down_on()) {
            return;
        }
        if dials.iter().any(|dial| dial.response.hovered()) {
            let turn = |event: &Event| match event {
                Event::MouseWheel { unit: egui::MouseWheelUnit::Point, delta, .. } => {
                    delta.y / 60.0
                }
                Event::MouseWheel { delta, .. } => delta.y,
                _ => 0.0,
            };
            self.zoom.turn(ui.input(|input| input.events.iter().map(turn).sum()));
        }
        let walls = room.into_iter().flat_map(RoomSettings::walls).map(|wall| wall.metres.abs());
        let sources = markers.iter().map(|marker| marker.angles.coordinates().amax());
        self.zoom
            .fit(walls.chain(sources).fold(LEAST_METRES, f32::max), !self.trails.is_any_moving());
    }

    fn is_width_changing(&mut self, degrees: f32, now: f64) -> bool {
        let (last, changed_at) = self.width.get_or_insert((degrees, f64::MIN));
        if std::mem::replace(last, degrees) != degrees {
            *changed_at = now;
        }
        now - *changed_at < WIDTH_SECONDS
    }
}

fn draw_audition(pane: &Pane, view: &View, pose: HeadPose) {
    if let (Sound::BuiltIn(_), Some(heard)) = (view.sound, view.heard) {
        let [azimuth, elevation] = angles(pose, Direction::new(heard.angles[0], heard.angles[1]));
        let source = view.values.sources()[0].place.angles();
        let at = pane.position(Angles { azimuth, elevation, ..source });
        pane.dial.painter.circle_filled(at, 5.0, theme::TEXT);
    }
}

fn angles(pose: HeadPose, from_head: Direction) -> [f32; 2] {
    let direction = pose.to_scene(from_head);
    [direction.azimuth(), direction.elevation()]
}
