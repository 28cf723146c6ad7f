//! The two views with the sources to drag, and the main controls below them.

use earprint_core::geometry::{Direction, HeadPose, wrap_degrees};
use earprint_core::localize::Verdict;
use earprint_core::render::Placement;
use egui::{Align2, Color32, Stroke, Ui, vec2};

use super::dial::{Dial, Side};
use super::{View, theme};
use crate::advice;
use crate::command::Command;
use crate::engine::live::Sound;
use crate::host::layout::Layout;

/// The shares of a dial's radius at the nearest and the farthest distance.
const REACH: [f32; 2] = [0.26, 0.95];
/// Bends the logarithm of distance, so that 1 m lies well clear of the head.
const BEND: f32 = 0.55;
/// A drag within this share of the radius from the 1 m ring stays on it.
const DETENT: f32 = 0.07;
const MARKER: f32 = 9.0;

#[derive(Default)]
pub struct Placing {
    pub selected: usize,
    /// Whether the press that is going on moves the selected source.
    is_holding: Option<bool>,
}

struct Marker {
    label: String,
    angles: [f32; 2],
    distance_metres: f32,
    is_heard: bool,
}

impl Placing {
    pub fn show(&mut self, ui: &mut Ui, view: &View) {
        let values = &view.values;
        self.selected = self.selected.min(values.sources().len() - 1);
        let warnings = advice::on_the_input(view);
        let rows_below = warnings.len() + usize::from(values.is_multi);
        let tips =
            ["Drag a source to set its azimuth and distance", "Drag a source to set its elevation"];
        let dials = Dial::pair(ui, 96.0 + 26.0 * rows_below as f32, tips);
        let pose = view.head_pose();
        let markers = markers(view);
        for dial in &dials {
            draw_rings(dial);
            draw_localized(dial, view, pose);
            dial.draw_head(pose);
            self.draw_markers(dial, view, &markers);
            draw_audition(dial, view, pose);
        }
        if values.layout == Layout::Objects {
            self.drag(&dials, view, &markers);
        }
        for warning in warnings {
            theme::caution(ui, warning);
        }
        self.controls(ui, view);
    }

    fn draw_markers(&self, dial: &Dial, view: &View, markers: &[Marker]) {
        let is_movable = view.values.layout == Layout::Objects;
        let others = (0..markers.len()).filter(|&index| index != self.selected);
        for index in others.chain((self.selected < markers.len()).then_some(self.selected)) {
            let (marker, is_selected) = (&markers[index], is_movable && index == self.selected);
            let at = dial.place(marker.angles, share(marker.distance_metres));
            // From the side, sources crowd together, so only the chosen one is drawn in full.
            if dial.side == Side::Right && !is_selected {
                dial.painter.circle_filled(
                    at,
                    3.5,
                    theme::ACCENT.gamma_multiply(if marker.is_heard { 0.6 } else { 0.2 }),
                );
                continue;
            }
            if !view.parameters.is_multi {
                draw_width(dial, marker, view.values.width);
            }
            dial.painter.circle_filled(
                at,
                MARKER + 6.0 * view.levels.inputs[index],
                theme::ACCENT.gamma_multiply(0.25),
            );
            let fill = if is_selected { theme::ACCENT } else { theme::RAISED };
            dial.painter.circle(
                at,
                MARKER + f32::from(!is_movable) * 2.0,
                fill,
                Stroke::new(1.0, if marker.is_heard { theme::ACCENT } else { theme::LINE }),
            );
            let ink = if is_selected {
                theme::STAGE
            } else if marker.is_heard {
                theme::TEXT
            } else {
                theme::MUTED
            };
            dial.painter.text(at, Align2::CENTER_CENTER, &marker.label, theme::small(), ink);
            if let Some(name) = view
                .state
                .names
                .get(&index)
                .filter(|_| is_selected || (is_movable && markers.len() <= 8))
            {
                dial.painter.text(
                    at - vec2(0.0, MARKER + 3.0),
                    Align2::CENTER_BOTTOM,
                    name,
                    theme::small(),
                    Color32::WHITE,
                );
            }
        }
    }

    fn drag(&mut self, dials: &[Dial; 2], view: &View, markers: &[Marker]) {
        let Some((dial, pointer)) = dials.iter().find_map(|dial| Some((dial, dial.pointer()?)))
        else {
            return self.is_holding = None;
        };
        let is_holding = *self.is_holding.get_or_insert_with(|| {
            let press = dial.centre + pointer * dial.radius;
            // The selected source wins a tie, so that it can be pulled out of a heap.
            let gap = |index: usize| {
                dial.place(markers[index].angles, share(markers[index].distance_metres))
                    .distance(press)
                    - 3.0 * f32::from(index == self.selected)
            };
            let hit = (0..markers.len())
                .min_by(|&a, &b| gap(a).total_cmp(&gap(b)))
                .filter(|&index| gap(index) < 1.5 * MARKER);
            self.selected = hit.unwrap_or(self.selected);
            hit.is_some() || markers.len() == 1
        });
        let object = &view.parameters.objects[self.selected];
        let source = view.values.sources()[self.selected];
        let is_moving = is_holding && (dial.response.dragged() || markers.len() == 1);
        let angle = dial.pointed_angle(share(source.distance_metres));
        let Some(angle) = angle.filter(|_| is_moving) else { return };
        if dial.side == Side::Top {
            let is_on_ring = (pointer.length() - share(1.0)).abs() < DETENT;
            view.set(&object.azimuth, angle);
            view.set(&object.distance, if is_on_ring { 1.0 } else { metres(pointer.length()) });
        } else {
            view.set(&object.elevation, angle);
            // Over the top and down the other side.
            if pointer.x * source.azimuth.to_radians().cos() < -0.1 {
                view.set(&object.azimuth, wrap_degrees(180.0 - source.azimuth));
            }
        }
    }

    fn controls(&self, ui: &mut Ui, view: &View) {
        let parameters = view.parameters;
        let object = &parameters.objects[self.selected];
        let layout = view.values.layout;
        if parameters.is_multi {
            ui.horizontal(|ui| {
                super::controls::label(ui, "Layout", "What the input channels are");
                let tip = "What the input channels are. The ears are outputs 1 and 2.";
                let all = Layout::all();
                let names: Vec<_> = all.iter().map(|layout| layout.name()).collect();
                let mut index = all.iter().position(|&listed| listed == layout).unwrap_or(0);
                if super::controls::choice(ui, "Layout", &mut index, &names, tip) {
                    for command in Command::choose_layout(parameters, all[index]) {
                        view.send(command);
                    }
                }
                if layout.has_sides_and_backs() {
                    let tip = "Channels 5 and 6 are the sides. Otherwise they are the backs, as \
                               in a WAV file.";
                    view.switch(ui, &parameters.sides_first, tip);
                }
            });
        }
        ui.add_space(6.0);
        ui.columns_const(|[left, right]| {
            left.add_enabled_ui(layout == Layout::Objects, |ui| {
                view.slider(ui, &object.azimuth, "Round the head: positive to the left");
                view.slider(ui, &object.elevation, "Positive up");
                view.slider(ui, &object.distance, "At 1 m the HRTF plays unchanged");
            });
            if parameters.is_multi {
                right.add_enabled_ui(layout == Layout::Objects, |ui| {
                    view.slider(ui, &object.gain, "This source's level")
                });
            } else {
                view.slider(
                    right,
                    &parameters.width,
                    "The angle between the left and the right input",
                );
            }
            view.slider(right, &parameters.gain, "The level of everything");
            view.slider(right, &parameters.room, "Reflections and reverberation; 0 is none at all");
        });
    }
}

fn markers(view: &View) -> Vec<Marker> {
    let values = &view.values;
    let mut markers = Vec::new();
    if let Some(bed) = values.bed() {
        for speaker in bed.speakers() {
            // The LFE has no direction, so it is drawn close behind the head.
            let (angles, distance_metres) = match speaker.angles {
                None => ([180.0, 0.0], 0.17),
                Some(angles @ [_, elevation]) if elevation > 0.0 => (angles, 0.3),
                Some(angles) => (angles, 1.0),
            };
            let label = speaker.name.to_owned();
            markers.push(Marker { label, angles, distance_metres, is_heard: true });
        }
    } else if values.layout == Layout::Objects {
        for (source, number) in values.sources().iter().zip(1..) {
            markers.push(Marker {
                label: if values.is_multi { number.to_string() } else { String::new() },
                angles: [source.azimuth, source.elevation],
                distance_metres: source.distance_metres,
                is_heard: source.is_heard,
            });
        }
    }
    markers
}

/// What the localizer hears.
fn draw_localized(dial: &Dial, view: &View, pose: HeadPose) {
    let estimate = &view.readings.estimate;
    // Mono is "centre" at most, which is no place in the scene.
    if estimate.verdict != Verdict::Located {
        return;
    }
    for source in &estimate.sources {
        let colour = theme::AMBER.gamma_multiply(0.3 + 0.7 * source.strength.sqrt());
        match source.direction {
            Some(direction) => {
                dial.draw_diamond(dial.place(angles(pose, direction), 1.0), 8.0, colour);
            }
            None => dial.draw_cone(source, pose, colour),
        }
    }
}

fn draw_audition(dial: &Dial, view: &View, pose: HeadPose) {
    if let (Sound::BuiltIn(_), Some(heard)) = (view.sound, view.heard) {
        let [azimuth, elevation] = heard.angles;
        let in_scene = angles(pose, Direction::new(azimuth, elevation));
        let at = dial.place(in_scene, share(view.values.sources()[0].distance_metres));
        dial.painter.circle_filled(at, 5.0, theme::TEXT);
    }
}

fn angles(pose: HeadPose, from_head: Direction) -> [f32; 2] {
    let direction = pose.to_scene(from_head);
    [direction.azimuth(), direction.elevation()]
}

fn share(metres: f32) -> f32 {
    let (nearest, farthest) = Placement::DISTANCES.into_inner();
    egui::lerp(REACH[0]..=REACH[1], (metres / nearest).log(farthest / nearest).powf(BEND))
}

fn metres(share: f32) -> f32 {
    let (nearest, farthest) = Placement::DISTANCES.into_inner();
    nearest
        * (farthest / nearest)
            .powf(egui::remap_clamp(share, REACH[0]..=REACH[1], 0.0..=1.0).powf(1.0 / BEND))
}

fn draw_rings(dial: &Dial) {
    for (metres, name) in [(1.0, "1 m"), (10.0, "10 m")] {
        dial.painter.circle_stroke(
            dial.centre,
            share(metres) * dial.radius,
            Stroke::new(1.0, if metres == 1.0 { theme::LINE } else { theme::RAISED }),
        );
        dial.caption(
            dial.centre + vec2(3.0, share(metres) * dial.radius + 8.0 * f32::from(metres == 1.0)),
            Align2::LEFT_TOP,
            name,
        );
    }
}

/// The two halves of a stereo source.
fn draw_width(dial: &Dial, marker: &Marker, width: f32) {
    let point = |part: f32| {
        dial.place(
            [marker.angles[0] + part * width, marker.angles[1]],
            share(marker.distance_metres),
        )
    };
    dial.painter.line(
        (-12..=12).map(|step| point(step as f32 / 24.0)).collect(),
        Stroke::new(2.0, theme::ACCENT.gamma_multiply(0.5)),
    );
    [-0.5, 0.5]
        .into_iter()
        .for_each(|end| _ = dial.painter.circle_filled(point(end), 4.0, theme::ACCENT));
}
