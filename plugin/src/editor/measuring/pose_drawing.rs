//! A listener in one pose and the loudspeaker, seen from above and from the side.

use earprint_core::geometry::{Direction, HeadPose, Vector};
use earprint_core::measure::Pose;
use egui::{Align2, Color32, Painter, Pos2, Rect, Shape, Stroke, Vec2, vec2};

use crate::editor::theme;

/// Lengths are in head radii, in a room whose loudspeaker lies along x.
const LOUDSPEAKER_AT: f32 = 4.2;
/// The part of the room that one view shows: its width and height, and where the head is in it.
const SHEET: Vec2 = vec2(8.0, 5.4);
const HEAD_ON_SHEET: Vec2 = vec2(5.4, 2.7);
/// In a smaller view the title would run into the head.
const LEAST_TITLED_RADIUS: f32 = 20.0;

/// Both views have the loudspeaker on their left.
#[derive(Clone, Copy, PartialEq)]
pub enum Viewpoint {
    Above,
    Side,
}

struct Canvas<'a> {
    painter: &'a Painter,
    viewpoint: Viewpoint,
    head: Pos2,
    radius: f32,
}

pub fn draw(painter: &Painter, rect: Rect, pose: &Pose, viewpoint: Viewpoint) {
    let radius = (rect.size() / SHEET).min_elem();
    let head = rect.center() + radius * (HEAD_ON_SHEET - SHEET / 2.0);
    let canvas = Canvas { painter, viewpoint, head, radius };
    let title = if viewpoint == Viewpoint::Above { "From above" } else { "From the side" };
    let title_at = rect.center() - vec2(0.0, radius * SHEET.y / 2.0);
    if radius > LEAST_TITLED_RADIUS {
        painter.text(title_at, Align2::CENTER_TOP, title, theme::small(), theme::MUTED);
    }
    canvas.loudspeaker();
    // The chair turns, and the head alone nods or tilts.
    canvas.shoulders(HeadPose::new(-pose.azimuth, 0.0, 0.0));
    canvas.head(pose.head());
}

impl Canvas<'_> {
    fn place(&self, point: Vector) -> Pos2 {
        let down = if self.viewpoint == Viewpoint::Above { point.y } else { -point.z };
        self.head + self.radius * vec2(-point.x, down)
    }

    /// How far a point lies towards whoever looks at the drawing.
    fn nearness(&self, point: Vector) -> f32 {
        if self.viewpoint == Viewpoint::Above { point.z } else { point.y }
    }

    fn loudspeaker(&self) {
        let front = self.place(Vector::x() * LOUDSPEAKER_AT);
        let corner = |x: f32, y: f32| front + self.radius * vec2(x, y);
        let outline = Stroke::new(1.5, theme::AMBER);
        let cone =
            vec![corner(0.0, -0.6), corner(0.0, 0.6), corner(-0.45, 0.25), corner(-0.45, -0.25)];
        self.painter.add(Shape::convex_polygon(cone, theme::RAISED, outline));
        let magnet = Rect::from_min_max(corner(-0.8, -0.25), corner(-0.45, 0.25));
        self.painter.rect(magnet, 0.0, theme::RAISED, outline, egui::StrokeKind::Middle);
        let path = [corner(0.2, 0.0), self.head];
        self.painter.extend(Shape::dashed_line(&path, Stroke::new(1.0, theme::MUTED), 5.0, 5.0));
    }

    fn shoulders(&self, body: HeadPose) {
        let [left, right] = [90.0, -90.0].map(|azimuth| {
            self.place(
                1.4 * body.to_scene(Direction::new(azimuth, 0.0)).vector() - 1.95 * Vector::z(),
            )
        });
        let thickness = 1.3 * self.radius;
        let neck = [self.head, self.place(-1.6 * Vector::z())];
        self.painter.line_segment(neck, Stroke::new(0.8 * self.radius, theme::RAISED));
        self.painter.line_segment([left, right], Stroke::new(thickness, theme::RAISED));
        for end in [left, right] {
            self.painter.circle_filled(end, thickness / 2.0, theme::RAISED);
        }
    }

    fn head(&self, pose: HeadPose) {
        let at = |azimuth, elevation| pose.to_scene(Direction::new(azimuth, elevation)).vector();
        let outline = Stroke::new(1.5, theme::TEXT);
        let tip = 1.4 * at(0.0, -8.0);
        // Seen from straight ahead or behind, the nose is a dot.
        let nose = || {
            let outwards = (self.place(tip) - self.head) / self.radius;
            if outwards.length() < 1.0 {
                self.painter.circle(self.place(tip), 0.14 * self.radius, theme::LINE, outline);
                return;
            }
            let along = self.radius * outwards.normalized();
            let [left, right] =
                [-0.25, 0.25].map(|side| self.head + 0.9 * along + side * along.rot90());
            let corners = vec![right, self.place(tip), left];
            self.painter.add(Shape::convex_polygon(corners, theme::LINE, outline));
        };
        let ears = [("L", at(90.0, 0.0)), ("R", at(-90.0, 0.0))];
        let is_hidden = |point: Vector| self.nearness(point) < -0.3;

        // What lies behind the head goes first, so that the head covers it.
        for (name, ear) in ears.into_iter().filter(|(_, ear)| is_hidden(*ear)) {
            self.ear(name, ear);
        }
        if self.nearness(tip) < 0.3 {
            nose();
        }
        self.painter.circle(self.head, self.radius, theme::LINE, outline);
        for eye in [at(24.0, 16.0), at(-24.0, 16.0)] {
            if self.nearness(eye) > 0.0 {
                self.painter.circle_filled(self.place(0.92 * eye), 0.08 * self.radius, theme::TEXT);
            }
        }
        if self.nearness(tip) >= 0.3 {
            nose();
        }
        for (name, ear) in ears.into_iter().filter(|(_, ear)| !is_hidden(*ear)) {
            self.ear(name, ear);
        }
    }

    fn ear(&self, name: &str, at: Vector) {
        let centre = self.place(1.08 * at);
        self.painter.circle_filled(centre, 0.25 * self.radius, theme::ACCENT);
        if self.radius > LEAST_TITLED_RADIUS {
            let font = egui::FontId::proportional((0.33 * self.radius).round().max(8.0));
            self.painter.text(centre, Align2::CENTER_CENTER, name, font, Color32::BLACK);
        }
    }
}
