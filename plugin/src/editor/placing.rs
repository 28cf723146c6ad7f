//! The two views with the sources to drag, and the main controls below them.

use std::sync::atomic::Ordering::Relaxed;

use earprint_core::geometry::{Direction, HeadPose, wrap_degrees};
use earprint_core::localize::{Estimate, Verdict};
use earprint_core::render::Placement;
use egui::{Align2, Color32, Stroke, Ui, vec2};

use super::dial::{Dial, Side};
use super::header::Meters;
use super::{View, theme};
use crate::engine::live::Sound;
use crate::host::parameters::{Layout, Object, checked};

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
    pub fn show(&mut self, ui: &mut Ui, view: &View, meters: &Meters) {
        let (parameters, live) = (view.parameters, &view.instance.live);
        self.selected = self.selected.min(channels(view) - 1).min(parameters.objects.len() - 1);
        let warnings = warnings(view, meters);
        let tips =
            ["Drag a source to set its azimuth and distance", "Drag a source to set its elevation"];
        let dials = Dial::pair(
            ui,
            96.0 + 26.0 * (warnings.len() + usize::from(parameters.is_multi)) as f32,
            tips,
        );
        let tracked = view
            .prepared
            .as_ref()
            .and_then(|prepared| prepared.follower.as_ref())
            .map(|follower| follower.pose().unwrap_or_default());
        if tracked.is_some() {
            ui.ctx().request_repaint_after_secs(0.04);
        }
        let (pose, markers) = (parameters.head().then(tracked.unwrap_or_default()), markers(view));
        let Estimate { sources, verdict, .. } =
            view.instance.analysis.readings.lock().estimate.clone();
        for dial in &dials {
            draw_rings(dial);
            // Mono is "centre" at most, which is no place in the scene.
            for source in sources.iter().filter(|_| verdict == Verdict::Located) {
                let colour = theme::AMBER.gamma_multiply(0.3 + 0.7 * source.strength.sqrt());
                match source.direction {
                    Some(direction) => {
                        dial.draw_diamond(dial.place(angles(pose, direction), 1.0), 8.0, colour)
                    }
                    None => dial.draw_cone(source.lateral, pose, colour),
                }
            }
            dial.draw_head(pose);
            self.draw_markers(dial, view, &markers, meters);
            if let (Sound::BuiltIn(_), Some((_, [azimuth, elevation]))) =
                (live.sound.load(), live.heard.load())
            {
                let share = share(checked(&parameters.objects[0].distance));
                dial.painter.circle_filled(
                    dial.place(angles(pose, Direction::new(azimuth, elevation)), share),
                    5.0,
                    theme::TEXT,
                );
            }
        }
        if parameters.layout.value() == Layout::Objects {
            self.drag(&dials, view, &markers);
        }
        warnings.into_iter().for_each(|warning| theme::caution(ui, warning));
        self.controls(ui, view);
    }

    fn draw_markers(&self, dial: &Dial, view: &View, markers: &[Marker], meters: &Meters) {
        let is_movable = view.parameters.layout.value() == Layout::Objects;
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
                draw_width(dial, marker, checked(&view.parameters.width));
            }
            dial.painter.circle_filled(
                at,
                MARKER + 6.0 * meters.inputs[index],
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
        let (Object { azimuth, elevation, distance, .. }, host) =
            (&view.parameters.objects[self.selected], view.host);
        let is_moving = is_holding && (dial.response.dragged() || markers.len() == 1);
        let Some(angle) = dial.pointed_angle(share(checked(distance))).filter(|_| is_moving) else {
            return;
        };
        if dial.side == Side::Top {
            host.set(azimuth, angle);
            host.set(
                distance,
                if (pointer.length() - share(1.0)).abs() < DETENT {
                    1.0
                } else {
                    metres(pointer.length())
                },
            );
        } else {
            host.set(elevation, angle);
            // Over the top and down the other side.
            if pointer.x * checked(azimuth).to_radians().cos() < -0.1 {
                host.set(azimuth, wrap_degrees(180.0 - checked(azimuth)));
            }
        }
    }

    fn controls(&self, ui: &mut Ui, view: &View) {
        let (parameters, host) = (view.parameters, view.host);
        let (object, layout) = (&parameters.objects[self.selected], parameters.layout.value());
        if parameters.is_multi {
            ui.horizontal(|ui| {
                super::controls::label(ui, "Layout", "What the input channels are");
                host.choice(ui, &parameters.layout, "What the input channels are. The ears are outputs 1 and 2.");
                if matches!(layout, Layout::Surround71 | Layout::Surround714) {
                    host.switch(ui, &parameters.sides_first, "Channels 5 and 6 are the sides. Otherwise they are the backs, as in a WAV file.");
                }
            });
        }
        ui.add_space(6.0);
        ui.columns_const(|[left, right]| {
            left.add_enabled_ui(layout == Layout::Objects, |ui| {
                host.slider(ui, &object.azimuth, "Round the head: positive to the left");
                host.slider(ui, &object.elevation, "Positive up");
                host.slider(ui, &object.distance, "At 1 m the HRTF plays unchanged");
            });
            if parameters.is_multi {
                right.add_enabled_ui(layout == Layout::Objects, |ui| {
                    host.slider(ui, &object.gain, "This source's level")
                });
            } else {
                host.slider(
                    right,
                    &parameters.width,
                    "The angle between the left and the right input",
                );
            }
            host.slider(right, &parameters.gain, "The level of everything");
            host.slider(right, &parameters.room, "Reflections and reverberation; 0 is none at all");
        });
    }
}

/// The host's channels, or Multi's default until it has said.
pub fn channels(view: &View) -> usize {
    Some(view.instance.live.inputs.load(Relaxed)).filter(|&count| count > 0).unwrap_or(16)
}

fn warnings(view: &View, meters: &Meters) -> Vec<String> {
    let (parameters, channels) = (view.parameters, channels(view));
    let needed = parameters.layout.value().channels().unwrap_or(channels);
    let unused: Vec<_> = (needed..channels)
        .filter(|&channel| meters.inputs[channel] > 0.0)
        .map(|channel| (channel + 1).to_string())
        .collect();
    let warnings = [
        (needed > channels).then(|| format!("This layout needs {needed} channels, and the track has {channels}. The rest are silent.")),
        (!unused.is_empty()).then(|| format!("This layout plays {needed} channels. There is sound, which is not played, on {}.", unused.join(", "))),
        (parameters.trial() > 0).then(|| format!("Trial {} plays in place of the track. The meters and the localizer are blind to it.", parameters.trial())),
        parameters.binaural_input.value().then(|| "Binaural input is on: the track passes through untouched.".to_owned()),
    ];
    warnings.into_iter().flatten().collect()
}

fn markers(view: &View) -> Vec<Marker> {
    let parameters = view.parameters;
    if let Some(bed) = parameters.bed() {
        // The LFE has no direction, so it is drawn close behind the head.
        let marker = |name: &str, angles: Option<[f32; 2]>| {
            let distance_metres =
                angles.map_or(0.17, |[_, elevation]| if elevation > 0.0 { 0.3 } else { 1.0 });
            Marker {
                label: name.to_owned(),
                angles: angles.unwrap_or([180.0, 0.0]),
                distance_metres,
                is_heard: true,
            }
        };
        return bed.speakers().map(|speaker| marker(speaker.name, speaker.angles)).collect();
    }
    let objects = parameters.objects.iter().take(if parameters.layout.value() == Layout::Objects {
        channels(view)
    } else {
        0
    });
    let has_solo = objects.clone().any(|object| object.solo.value());
    let markers = objects.zip(1..).map(|(object, number)| Marker {
        label: if parameters.is_multi { number.to_string() } else { String::new() },
        angles: [&object.azimuth, &object.elevation].map(checked),
        distance_metres: checked(&object.distance),
        is_heard: object.is_heard(has_solo),
    });
    markers.collect()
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
