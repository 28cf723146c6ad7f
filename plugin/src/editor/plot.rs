//! Small plots with fixed axes.

use egui::{Align2, Color32, Mesh, Painter, Pos2, Rect, Sense, Stroke, Ui, pos2, remap, vec2};

use super::theme;

/// Positions on it, from its first end to its second, and the names of its ticks.
pub struct PlotAxis<'a> {
    pub ends: [f32; 2],
    pub ticks: &'a [(f32, &'a str)],
}

/// Left on the left.
pub const AZIMUTH: PlotAxis = PlotAxis {
    ends: [180.0, -180.0],
    ticks: &[(180.0, "Back"), (90.0, "Left"), (0.0, "Front"), (-90.0, "Right"), (-180.0, "Back")],
};
pub const ELEVATION: PlotAxis = PlotAxis {
    ends: [-90.0, 90.0],
    ticks: &[(-60.0, "-60°"), (-30.0, "-30°"), (0.0, "0°"), (30.0, "30°"), (60.0, "60°")],
};
/// The logarithm of the frequency, from 20 Hz to 20 kHz.
pub const DECADES: PlotAxis =
    PlotAxis { ends: [1.3, 4.3], ticks: &[(2.0, "100 Hz"), (3.0, "1 kHz"), (4.0, "10 kHz")] };

pub struct Plot {
    pub painter: Painter,
    rect: Rect,
    ends: [[f32; 2]; 2],
    grid: Vec<[Pos2; 2]>,
}

impl Plot {
    pub fn new(ui: &mut Ui, size: egui::Vec2, [x, y]: [PlotAxis; 2], tip: &str) -> Self {
        let (response, painter) = ui.allocate_painter(size, Sense::hover());
        let rect = Rect::from_min_max(
            response.rect.min + vec2(42.0, 6.0),
            response.rect.max - vec2(15.0, 18.0),
        );
        response.on_hover_text(tip);
        let mut plot = Self {
            painter: painter.with_clip_rect(rect.expand(1.0)),
            rect,
            ends: [x.ends, y.ends],
            grid: Vec::new(),
        };
        for &(value, name) in x.ticks {
            let line = y.ends.map(|end| plot.place([value, end]));
            painter.text(
                line[0] + vec2(0.0, 3.0),
                Align2::CENTER_TOP,
                name,
                theme::small(),
                theme::MUTED,
            );
            plot.grid.push(line);
        }
        for &(value, name) in y.ticks {
            let line = x.ends.map(|end| plot.place([end, value]));
            painter.text(
                line[0] - vec2(5.0, 0.0),
                Align2::RIGHT_CENTER,
                name,
                theme::small(),
                theme::MUTED,
            );
            plot.grid.push(line);
        }
        painter.rect(
            rect,
            0.0,
            theme::STAGE,
            Stroke::new(1.0, theme::LINE),
            egui::StrokeKind::Outside,
        );
        plot.draw_grid();
        plot
    }

    fn draw_grid(&self) {
        self.grid.iter().for_each(|&line| {
            _ = self.painter.line_segment(line, Stroke::new(1.0, Color32::from_white_alpha(14)))
        });
    }

    pub fn place(&self, [x, y]: [f32; 2]) -> Pos2 {
        let [across, up] = self.ends;
        pos2(
            remap(x, across[0]..=across[1], self.rect.x_range()),
            remap(y, up[0]..=up[1], self.rect.bottom()..=self.rect.top()),
        )
    }

    pub fn line(&self, points: impl IntoIterator<Item = [f32; 2]>, stroke: Stroke) {
        self.painter.line(points.into_iter().map(|point| self.place(point)).collect(), stroke);
    }

    pub fn dot(&self, point: [f32; 2], radius: f32, colour: Color32) {
        self.painter.circle_filled(self.place(point), radius, colour);
    }

    /// Fills the plot with `shares` from 0 to 1, in rows of `columns` from the bottom up.
    pub fn heat(&self, shares: &[f32], columns: usize) {
        let (mut mesh, rows) = (Mesh::default(), shares.len() / columns);
        for (index, &share) in shares.iter().enumerate() {
            let (row, column) = (index / columns, index % columns);
            mesh.colored_vertex(
                self.rect.lerp_inside(vec2(
                    column as f32 / (columns - 1) as f32,
                    1.0 - row as f32 / (rows - 1) as f32,
                )),
                theme::heat(share),
            );
            if row > 0 && column > 0 {
                let [here, below] = [index, index - columns].map(|index| index as u32);
                mesh.add_triangle(here, here - 1, below);
                mesh.add_triangle(here - 1, below - 1, below);
            }
        }
        self.painter.add(mesh);
        self.draw_grid();
    }
}
