//! Where to hold the ruler. Figures are smooth curves through points on a sheet of 100 by 130.

use earprint_core::swm::Measure;
use egui::{Align2, Color32, Pos2, Rect, Sense, Stroke, Ui, Vec2, vec2};

use super::theme;

pub type Point = [i16; 2];

/// Where a figure's sheet lies on the screen.
#[derive(Clone, Copy)]
pub struct Sheet {
    rect: Rect,
    is_mirrored: bool,
}

impl Sheet {
    pub fn new(rect: Rect) -> Self {
        Self { rect, is_mirrored: false }
    }

    /// About its middle.
    pub fn mirrored(self) -> Self {
        Self { is_mirrored: !self.is_mirrored, ..self }
    }

    /// The length on the screen of one step on the sheet.
    pub fn unit(self) -> f32 {
        self.rect.height() / 130.0
    }

    pub fn place(self, [x, y]: Point) -> Pos2 {
        let x = if self.is_mirrored { 100 - x } else { x };
        self.rect.min + vec2(x.into(), y.into()) * self.unit()
    }

    pub fn curve(self, points: &[Point]) -> Vec<Pos2> {
        smooth(&Vec::from_iter(points.iter().map(|&point| self.place(point))))
    }
}

pub struct Drawing {
    curves: &'static [&'static [Point]],
    /// Each curve is drawn again, mirrored about the middle of the sheet.
    is_symmetric: bool,
    /// A measurement's symbol, the two ends of its ruler, and where its label goes.
    rulers: &'static [(&'static str, Point, Point, Point)],
}

#[rustfmt::skip]
pub const STANDING: Drawing = Drawing {
    curves: &[
        &[[50, 4], [55, 6], [57, 12], [55, 19], [53, 21], [54, 24], [63, 27], [67, 34], [69, 52], [70, 68], [67, 71], [65, 66], [63, 50], [61, 38]],
        &[[61, 38], [60, 52], [62, 68], [60, 94], [58, 118], [61, 124], [54, 125], [53, 118], [52, 94], [50, 72]],
        &[[50, 125], [60, 125], [78, 125]],
    ],
    is_symmetric: true,
    rulers: &[("x14", [82, 4], [82, 125], [93, 64]), ("x15", [20, 4], [20, 72], [8, 38])],
};

#[rustfmt::skip]
pub const FRONT: Drawing = Drawing {
    curves: &[
        &[[50, 10], [63, 14], [70, 26], [70, 44], [66, 58], [58, 68], [50, 70]],
        &[[70, 36], [74, 34], [75, 42], [72, 51], [68, 53]],
        &[[62, 64], [62, 76], [68, 83], [88, 89], [96, 102], [97, 126]],
        &[[82, 106], [81, 116], [80, 126]],
        &[[56, 37], [60, 35], [64, 37]],
        &[[50, 52], [53, 51], [54, 49]],
        &[[50, 60], [54, 60], [57, 58]],
    ],
    is_symmetric: true,
    rulers: &[
        ("x1", [30, 43], [70, 43], [50, 38]), ("x2", [18, 10], [18, 70], [10, 40]), ("x4", [82, 39], [82, 47], [91, 43]),
        ("x6", [38, 75], [62, 75], [50, 81]), ("x7", [73, 70], [73, 84], [82, 75]), ("x9", [19, 114], [81, 114], [50, 120]),
        ("x10", [28, 85], [28, 106], [38, 91]), ("x12", [5, 99], [95, 99], [58, 94]), ("x16", [30, 27], [70, 27], [50, 22]),
        ("x17", [4, 107], [96, 107], [60, 107]),
    ],
};

#[rustfmt::skip]
pub const SIDE: Drawing = Drawing {
    curves: &[
        &[[28, 126], [29, 106], [38, 88], [41, 76], [36, 70], [27, 68], [24, 62], [23, 55], [23, 51], [18, 48], [23, 38], [23, 28], [32, 14], [50, 10], [68, 16], [76, 33], [72, 51], [65, 62], [66, 76], [78, 92], [84, 110], [84, 126]],
        &[[50, 40], [53, 35], [58, 37], [58, 45], [53, 52], [50, 50]],
        &[[27, 37], [30, 36], [33, 37]],
    ],
    is_symmetric: false,
    rulers: &[
        ("x3", [23, 28], [75, 28], [49, 22]), ("x5", [47, 58], [54, 58], [50, 64]), ("x8", [41, 76], [66, 76], [53, 82]),
        ("x11", [28, 114], [84, 114], [56, 120]), ("x13", [48, 98], [57, 98], [66, 98]),
    ],
};

#[rustfmt::skip]
pub const EAR: Drawing = Drawing {
    curves: &[
        &[[23, 46], [26, 26], [41, 13], [60, 14], [74, 29], [77, 52], [71, 75], [59, 94], [51, 111], [39, 122], [27, 118], [22, 105], [22, 95]],
        &[[40, 59], [31, 47], [34, 31], [45, 22], [59, 24], [68, 36], [69, 54], [64, 72]],
        &[[28, 66], [39, 63], [50, 64], [54, 74], [48, 85], [40, 88], [35, 96], [30, 94], [30, 85], [26, 76], [28, 66]],
        &[[36, 53], [44, 48], [53, 52], [54, 59], [45, 59]],
        &[[40, 38], [51, 42], [60, 55], [60, 71], [53, 87]],
    ],
    is_symmetric: false,
    rulers: &[
        ("d1", [43, 63], [43, 87], [50, 93]), ("d2", [46, 48], [46, 59], [56, 47]), ("d3", [26, 75], [54, 75], [16, 75]),
        ("d4", [46, 22], [46, 46], [55, 32]), ("d5", [84, 12], [84, 122], [93, 67]), ("d6", [24, 7], [77, 7], [14, 7]),
        ("d7", [29, 101], [37, 101], [34, 108]),
    ],
};

#[rustfmt::skip]
pub const EAR_ANGLES: Drawing = Drawing {
    curves: &[
        // From the side, leaning back from the vertical.
        &[[38, 26], [42, 13], [54, 8], [65, 15], [65, 30], [55, 44], [46, 55], [38, 54], [36, 46]],
        &[[42, 60], [42, 30], [42, 2]],
        &[[42, 56], [53, 30], [64, 4]],
        // From above, standing out from the head.
        &[[8, 112], [22, 111], [31, 112], [35, 122], [44, 122], [48, 112], [70, 111], [94, 113]],
        &[[48, 111], [60, 97], [76, 86], [82, 88], [72, 99], [62, 110]],
        &[[31, 111], [55, 98], [86, 81]],
    ],
    is_symmetric: false,
    rulers: &[("theta1", [42, 6], [62, 9], [76, 6]), ("theta2", [85, 83], [91, 111], [82, 120]), ("d8", [39, 107], [39, 123], [24, 121])],
};

pub const ALL: [&Drawing; 5] = [&STANDING, &FRONT, &SIDE, &EAR, &EAR_ANGLES];

impl Drawing {
    pub fn of(measure: Measure) -> &'static Self {
        ALL.into_iter().find(|figure| figure.shows(measure)).unwrap_or(&STANDING)
    }

    pub fn shows(&self, measure: Measure) -> bool {
        self.rulers.iter().any(|ruler| ruler.0 == measure.symbol())
    }

    /// Draws the ruler of the `active` measurement, and if `is_annotated` all with their symbols.
    pub fn draw(
        &self,
        ui: &mut Ui,
        height: f32,
        active: Option<Measure>,
        is_annotated: bool,
    ) -> Rect {
        let (response, painter) = ui.allocate_painter(vec2(height / 1.3, height), Sense::hover());
        let (rect, painter) = (response.rect, painter.with_clip_rect(ui.clip_rect()));
        let sheet = Sheet::new(rect);
        for side in [Some(sheet), self.is_symmetric.then(|| sheet.mirrored())].iter().flatten() {
            for curve in self.curves {
                painter.line(side.curve(curve), Stroke::new(1.3, theme::MUTED));
            }
        }
        for &(symbol, from, to, label) in self.rulers {
            let is_active = active.is_some_and(|measure| measure.symbol() == symbol);
            let colour = if is_active {
                theme::AMBER
            } else if is_annotated {
                theme::ACCENT.gamma_multiply(0.7)
            } else {
                Color32::TRANSPARENT
            };
            let (ends, stroke) = (
                [from, to].map(|end| sheet.place(end)),
                Stroke::new(if is_active { 2.0 } else { 1.0 }, colour),
            );
            let tick: Vec2 = (ends[1] - ends[0]).normalized().rot90() * 3.5;
            [ends, [ends[0] - tick, ends[0] + tick], [ends[1] - tick, ends[1] + tick]]
                .into_iter()
                .for_each(|line| _ = painter.line_segment(line, stroke));
            if is_annotated {
                painter.text(
                    sheet.place(label),
                    Align2::CENTER_CENTER,
                    short_symbol(symbol),
                    theme::small(),
                    if is_active { theme::AMBER } else { theme::TEXT },
                );
            }
        }
        rect
    }
}

pub fn short_symbol(symbol: &str) -> String {
    symbol.replace("theta", "θ")
}

/// A Catmull-Rom spline.
fn smooth(points: &[Pos2]) -> Vec<Pos2> {
    let at = |index: usize| points[index.min(points.len() - 1)].to_vec2();
    let curve = (0..=6 * (points.len() - 1)).map(|step| {
        let (index, t) = (step / 6, (step % 6) as f32 / 6.0);
        let [a, b, c, d] = [at(index.saturating_sub(1)), at(index), at(index + 1), at(index + 2)];
        (b + 0.5
            * t
            * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a))))
            .to_pos2()
    });
    curve.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_measurement_is_drawn_once() {
        assert!(
            Measure::all()
                .all(|measure| ALL.iter().filter(|figure| figure.shows(measure)).count() == 1)
        );
    }
}
