//! Plots as SVG: panels in rows, with dots, lines and shaded cells.

use svg::Node;
use svg::node::element::{Circle, Group, Line, Rectangle, Text};

pub const PALETTE: [&str; 3] = ["#0b7285", "#e8590c", "#862e9c"];
/// Left, top, right and bottom of each panel.
const MARGINS: [f32; 4] = [64.0, 30.0, 20.0, 48.0];
const TITLE_HEIGHT: f32 = 30.0;

#[derive(Clone)]
pub struct Axis {
    pub label: String,
    pub range: [f32; 2],
    pub step: f32,
}

impl Axis {
    /// From `-limit` to `limit`.
    pub fn degrees(label: &str, limit: f32) -> Self {
        Self { label: format!("{label}, °"), range: [-limit, limit], step: limit / 2.0 }
    }

    pub fn from_zero(label: &str, end: f32) -> Self {
        let decade = 10f32.powf((end / 10.0).log10().floor());
        let step = [1.0, 2.0, 5.0, 10.0]
            .map(|factor| factor * decade)
            .into_iter()
            .find(|step| end / step <= 10.0);
        Self { label: label.to_owned(), range: [0.0, end], step: step.unwrap_or(end) }
    }

    fn ticks(&self) -> impl Iterator<Item = f32> {
        let indices =
            (self.range[0] / self.step).ceil() as i32..=(self.range[1] / self.step).floor() as i32;
        indices.map(|index| (index as f32 * self.step * 1e3).round() / 1e3)
    }
}

pub struct Chart {
    title: String,
    columns: usize,
    panel_size: [f32; 2],
    panels: Vec<Group>,
}

pub struct Panel<'a> {
    group: &'a mut Group,
    axes: [Axis; 2],
    size: [f32; 2],
}

impl Chart {
    pub fn new(title: &str, columns: usize, panel_size: [f32; 2]) -> Self {
        Self { title: title.to_owned(), columns, panel_size, panels: Vec::new() }
    }

    fn pitch(&self) -> [f32; 2] {
        [0, 1].map(|axis| MARGINS[axis] + self.panel_size[axis] + MARGINS[axis + 2])
    }

    pub fn panel(&mut self, title: &str, x: Axis, y: Axis) -> Panel<'_> {
        let (index, [width, height]) = (self.panels.len(), self.panel_size);
        let left = (index % self.columns) as f32 * self.pitch()[0] + MARGINS[0];
        let top = (index / self.columns) as f32 * self.pitch()[1] + MARGINS[1] + TITLE_HEIGHT;
        let group = Group::new()
            .set("transform", format!("translate({left} {top})"))
            .add(label(title, [width / 2.0, -10.0], "middle").set("font-weight", "bold"))
            .add(label(&x.label, [width / 2.0, height + 36.0], "middle"))
            .add(label(&y.label, [-height / 2.0, -44.0], "middle").set("transform", "rotate(-90)"));
        self.panels.push(group);
        let mut panel = Panel {
            group: &mut self.panels[index],
            axes: [x.clone(), y.clone()],
            size: self.panel_size,
        };
        for tick in x.ticks() {
            panel.line([[tick, y.range[0]], [tick, y.range[1]]], "#e9ecef");
            panel.group.append(label(
                &tick.to_string(),
                [panel.place([tick, 0.0])[0], height + 17.0],
                "middle",
            ));
        }
        for tick in y.ticks() {
            panel.line([[x.range[0], tick], [x.range[1], tick]], "#e9ecef");
            panel.group.append(label(
                &tick.to_string(),
                [-7.0, panel.place([0.0, tick])[1] + 4.0],
                "end",
            ));
        }
        panel.group.append(
            Rectangle::new()
                .set("width", width)
                .set("height", height)
                .set("fill", "none")
                .set("stroke", "#868e96"),
        );
        panel
    }

    /// Sends the next panel to the start of a row.
    pub fn end_row(&mut self) {
        self.panels.resize(self.panels.len().next_multiple_of(self.columns), Group::new());
    }

    pub fn finish(self) -> String {
        let [width, height] = self.pitch();
        let size = (
            self.columns as f32 * width,
            self.panels.len().div_ceil(self.columns) as f32 * height + TITLE_HEIGHT,
        );
        let document = svg::Document::new()
            .set("width", size.0)
            .set("height", size.1)
            .set("font-family", "sans-serif")
            .set("font-size", 12)
            .add(Rectangle::new().set("width", "100%").set("height", "100%").set("fill", "white"))
            .add(label(&self.title, [MARGINS[0], 24.0], "start").set("font-size", 16));
        self.panels.into_iter().fold(document, svg::Document::add).to_string()
    }
}

impl Panel<'_> {
    fn place(&self, point: [f32; 2]) -> [f32; 2] {
        let [x, y] = [0, 1].map(|axis| {
            (point[axis] - self.axes[axis].range[0])
                / (self.axes[axis].range[1] - self.axes[axis].range[0])
        });
        [x * self.size[0], (1.0 - y) * self.size[1]].map(|pixels| (10.0 * pixels).round() / 10.0)
    }

    pub fn dot(&mut self, point: [f32; 2], radius: f32, colour: &str) {
        let [x, y] = self.place(point);
        self.group.append(
            Circle::new()
                .set("cx", x)
                .set("cy", y)
                .set("r", radius)
                .set("fill", colour)
                .set("opacity", 0.55),
        );
    }

    pub fn line(&mut self, ends: [[f32; 2]; 2], colour: &str) {
        let [[x1, y1], [x2, y2]] = ends.map(|end| self.place(end));
        self.group.append(
            Line::new()
                .set("x1", x1)
                .set("y1", y1)
                .set("x2", x2)
                .set("y2", y2)
                .set("stroke", colour),
        );
    }

    /// A square of side `size` round `centre`, shaded by a `share` from 0 to 1.
    pub fn cell(&mut self, centre: [f32; 2], size: f32, share: f32) {
        let [[left, top], [right, bottom]] =
            [-0.5, 0.5].map(|side| self.place([centre[0] + side * size, centre[1] - side * size]));
        let square = Rectangle::new()
            .set("x", left)
            .set("y", top)
            .set("width", format!("{:.1}", right - left))
            .set("height", format!("{:.1}", bottom - top));
        self.group.append(square.set("fill", PALETTE[0]).set("opacity", format!("{share:.2}")));
    }
}

/// The library escapes markup; XML has no way at all to write control characters.
fn label(text: &str, [x, y]: [f32; 2], anchor: &str) -> Text {
    Text::new(text.replace(char::is_control, " "))
        .set("x", x)
        .set("y", y)
        .set("text-anchor", anchor)
}

#[cfg(test)]
mod tests {
    #[test]
    fn users_text_stays_text() {
        let svg = super::Chart::new("<script>a & b\u{1}</script>", 1, [10.0; 2]).finish();
        assert!(svg.contains("&lt;script&gt;a &amp; b &lt;/script&gt;"), "{svg}");
    }
}
