//! How distance lies along a dial's radius, and what is drawn to that scale.

use earprint_core::geometry::Direction;
use earprint_core::render::{Placement, RoomSettings};
use egui::{Align2, Stroke, vec2};

use crate::editor::dial::{Dial, Side};
use crate::editor::theme;

/// The shares of a dial's radius at the nearest and the farthest distance.
const REACH: [f32; 2] = [0.26, 0.95];
/// Bends the logarithm of distance, so that 1 m lies well clear of the head.
const BEND: f32 = 0.55;

pub fn share(metres: f32) -> f32 {
    let (nearest, farthest) = Placement::DISTANCES.into_inner();
    let logarithm = (metres / nearest).log(farthest / nearest).max(0.0);
    egui::lerp(REACH[0]..=REACH[1], logarithm.powf(BEND))
}

pub fn metres(share: f32) -> f32 {
    let (nearest, farthest) = Placement::DISTANCES.into_inner();
    let bent = egui::remap_clamp(share, REACH[0]..=REACH[1], 0.0..=1.0);
    nearest * (farthest / nearest).powf(bent.powf(1.0 / BEND))
}

pub fn draw_rings(dial: &Dial) {
    for (metres, name, colour, drop) in
        [(1.0, "1 m", theme::LINE, 8.0), (10.0, "10 m", theme::RAISED, 0.0)]
    {
        let radius = share(metres) * dial.radius;
        dial.painter.circle_stroke(dial.centre, radius, Stroke::new(1.0, colour));
        dial.caption(dial.centre + vec2(3.0, radius + drop), Align2::LEFT_TOP, name);
    }
}

/// Where the room cuts the dial's plane. The scale bends a straight wall outwards.
pub fn draw_walls(dial: &Dial, room: &RoomSettings) {
    if room.amount == 0.0 {
        return;
    }
    let on_a_wall = (90..=450).filter_map(|degrees| {
        let angles = match dial.side {
            Side::Top => [degrees as f32, 0.0],
            Side::Right => [0.0, degrees as f32],
        };
        let toward = Direction::new(angles[0], angles[1]).vector();
        let reaches = room.walls().map(|wall| wall.metres / toward[wall.axis]);
        let nearest = reaches.filter(|&metres| metres > 0.0).reduce(f32::min)?;
        Placement::DISTANCES.contains(&nearest).then(|| dial.place(angles, share(nearest)))
    });
    dial.painter.line(on_a_wall.collect(), Stroke::new(2.0, theme::WALL));
}
