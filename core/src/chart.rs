//! Plots as SVG: panels in rows, with dots, lines and shaded cells, and a legend below.

use svg::Node;
use svg::node::element::{Circle, Group, Line, Rectangle, Text};

pub const PALETTE: [&str; 3] = ["#0b7285", "#e8590c", "#862e9c"];
/// Left, top, right and bottom of each panel.
const MARGINS: [f32; 4] = [64.0, 30.0, 20.0, 48.0];
const TITLE_HEIGHT: f32 = 30.0;
const LINE_HEIGHT: f32 = 14.0;
const LEGEND_LINE_HEIGHT: f32 = 18.0;
/// Between the names of two panels or categories.
const NAME_GAP: f32 = 12.0;
/// How much wider bold letters are.
const BOLD_FACTOR: f32 = 1.15;
const GRID_COLOUR: &str = "#e9ecef";

/// What stands for something in a panel, and in the legend.
#[derive(Clone, Copy)]
pub enum Mark {
    Dot(&'static str),
    /// It differs from a dot in print without colour too.
    Ring(&'static str),
    Line(&'static str),
    /// An opaque dot on a bar.
    Estimate(&'static str),
}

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
        Self { label: label.to_owned(), range: [0.0, end], step: Self::round_step(end) }
    }

    /// From one round number to another, with zero and all the `values` between them.
    pub fn spanning(label: &str, values: impl IntoIterator<Item = f32>) -> Self {
        let [low, high] = (values.into_iter())
            .fold([0.0f32; 2], |[low, high], value| [low.min(value), high.max(value)]);
        // Ticks have three decimals at most.
        let high = if high - low < 0.01 { 1.0 } else { high };
        let step = Self::round_step(high - low);
        let range = [(low / step).floor() * step, (high / step).ceil() * step];
        Self { label: label.to_owned(), range, step }
    }

    /// The least that gives ten steps or fewer.
    fn round_step(span: f32) -> f32 {
        let decade = 10f32.powf((span / 10.0).log10().floor());
        let mut steps = [1.0, 2.0, 5.0, 10.0].into_iter().map(|factor| factor * decade);
        steps.find(|step| span / step <= 10.0).unwrap_or(span)
    }

    fn ticks(&self) -> impl Iterator<Item = f32> {
        // An end that is a whole number of steps must keep its tick through rounding.
        let [first, last] = self.range.map(|end| end / self.step);
        let indices = (first - 1e-3).ceil() as i32..=(last + 1e-3).floor() as i32;
        indices.map(|index| (index as f32 * self.step * 1e3).round() / 1e3)
    }
}

pub struct Chart {
    title: String,
    columns: usize,
    panel_size: [f32; 2],
    panels: Vec<Group>,
    legend: Vec<(Option<Mark>, String)>,
    /// What long titles need above each panel.
    headroom: f32,
    /// What long names of categories need below the last row.
    overhang: f32,
}

pub struct Panel<'a> {
    group: &'a mut Group,
    axes: [Axis; 2],
    size: [f32; 2],
}

impl Chart {
    /// A figure for a paper has a caption, and so an empty `title`.
    pub fn new(title: &str, columns: usize, panel_size: [f32; 2]) -> Self {
        let title = title.to_owned();
        Self {
            title,
            columns,
            panel_size,
            panels: Vec::new(),
            legend: Vec::new(),
            headroom: 0.0,
            overhang: 0.0,
        }
    }

    fn pitch(&self) -> [f32; 2] {
        let [x, y] = [0, 1].map(|axis| MARGINS[axis] + self.panel_size[axis] + MARGINS[axis + 2]);
        [x, y + self.headroom]
    }

    /// Before the first panel, for titles that may take several lines.
    pub fn make_room_for<'a>(&mut self, titles: impl Iterator<Item = &'a str>) {
        let most_lines = titles.map(|title| self.title_lines(title).len()).fold(1, usize::max);
        self.headroom = (most_lines - 1) as f32 * LINE_HEIGHT;
    }

    fn title_lines(&self, title: &str) -> Vec<String> {
        wrapped(title, (self.panel_size[0] + 2.0 * MARGINS[2] - NAME_GAP) / BOLD_FACTOR)
    }

    fn title_height(&self) -> f32 {
        if self.title.is_empty() { 0.0 } else { TITLE_HEIGHT }
    }

    pub fn panel(&mut self, title: &str, x: Axis, y: Axis) -> Panel<'_> {
        let height = self.panel_size[1];
        let mut panel = self.panel_without_x_ticks(title, x.clone(), y.clone());
        for tick in x.ticks() {
            panel.line([[tick, y.range[0]], [tick, y.range[1]]], GRID_COLOUR);
            let place = [panel.place([tick, 0.0])[0], height + 17.0];
            panel.group.append(label(&tick.to_string(), place, "middle"));
        }
        panel.frame();
        panel
    }

    /// The `names` stand at 0, 1 and so on. They may take several lines, so it must be in the last
    /// row.
    pub fn category_panel(&mut self, names: &[&str], y: Axis) -> Panel<'_> {
        let [width, height] = self.panel_size;
        let room = width / names.len() as f32 - NAME_GAP;
        let wrapped: Vec<_> = names.iter().map(|name| wrapped(name, room)).collect();
        let most_lines = wrapped.iter().map(Vec::len).max().unwrap_or(1);
        self.overhang = (most_lines as f32 - 2.0) * LINE_HEIGHT;
        let x = Axis { label: String::new(), range: [-0.5, names.len() as f32 - 0.5], step: 1.0 };
        let mut panel = self.panel_without_x_ticks("", x, y);
        for (category, lines) in wrapped.iter().enumerate() {
            let x = panel.place([category as f32, 0.0])[0];
            for (index, line) in lines.iter().enumerate() {
                let y = height + 17.0 + index as f32 * LINE_HEIGHT;
                panel.group.append(label(line, [x, y], "middle"));
            }
        }
        panel.frame();
        panel
    }

    fn panel_without_x_ticks(&mut self, title: &str, x: Axis, y: Axis) -> Panel<'_> {
        let (index, [width, height]) = (self.panels.len(), self.panel_size);
        let left = (index % self.columns) as f32 * self.pitch()[0] + MARGINS[0];
        let first_top = self.title_height() + self.headroom + MARGINS[1];
        let top = (index / self.columns) as f32 * self.pitch()[1] + first_top;
        let mut group = Group::new().set("transform", format!("translate({left} {top})"));
        let lines = self.title_lines(title);
        for (line, above) in lines.iter().zip((0..lines.len()).rev()) {
            let place = [width / 2.0, -10.0 - above as f32 * LINE_HEIGHT];
            group.append(label(line, place, "middle").set("font-weight", "bold"));
        }
        let group = group
            .add(label(&x.label, [width / 2.0, height + 36.0], "middle"))
            .add(label(&y.label, [-height / 2.0, -44.0], "middle").set("transform", "rotate(-90)"));
        self.panels.push(group);
        let ends = x.range;
        let mut panel =
            Panel { group: &mut self.panels[index], axes: [x, y.clone()], size: self.panel_size };
        for tick in y.ticks() {
            panel.line(ends.map(|end| [end, tick]), GRID_COLOUR);
            let place = [-7.0, panel.place([0.0, tick])[1] + 4.0];
            panel.group.append(label(&tick.to_string(), place, "end"));
        }
        panel
    }

    /// Sends the next panel to the start of a row.
    pub fn end_row(&mut self) {
        self.panels.resize(self.panels.len().next_multiple_of(self.columns), Group::new());
    }

    /// Adds a line to the legend.
    pub fn explain(&mut self, mark: Mark, meaning: &str) {
        self.legend.push((Some(mark), meaning.to_owned()));
    }

    /// Adds a line with no mark to the legend.
    pub fn remark(&mut self, text: &str) {
        self.legend.push((None, text.to_owned()));
    }

    pub fn finish(self) -> String {
        const LEGEND_TEXT_X: f32 = MARGINS[0] + 24.0;
        let [pitch_x, pitch_y] = self.pitch();
        let rows = self.panels.len().div_ceil(self.columns);
        let legend_top = self.title_height() + rows as f32 * pitch_y + self.overhang;
        let widest = self.legend.iter().map(|(_, text)| width_of(text)).fold(0.0, f32::max);
        let width = (self.columns as f32 * pitch_x).max(LEGEND_TEXT_X + widest);
        let height = legend_top + self.legend.len() as f32 * LEGEND_LINE_HEIGHT;
        let mut document = svg::Document::new()
            .set("width", width)
            .set("height", height)
            .set("viewBox", (0, 0, width, height))
            .set("font-family", "sans-serif")
            .set("font-size", 12)
            .add(Rectangle::new().set("width", "100%").set("height", "100%").set("fill", "white"))
            .add(label(&self.title, [MARGINS[0], 24.0], "start").set("font-size", 16));
        for (index, (mark, meaning)) in self.legend.iter().enumerate() {
            let y = legend_top + index as f32 * LEGEND_LINE_HEIGHT + 6.0;
            let mut entry = Group::new();
            if let Some(mark) = mark {
                mark.draw(
                    &mut entry,
                    [MARGINS[0] + 8.0, y],
                    [[MARGINS[0], y], [MARGINS[0] + 16.0, y]],
                );
            }
            document.append(entry.add(label(meaning, [LEGEND_TEXT_X, y + 4.0], "start")));
        }
        self.panels.into_iter().fold(document, svg::Document::add).to_string()
    }
}

impl Mark {
    /// In pixels. A line or a bar goes between the `ends`.
    fn draw(self, group: &mut Group, centre: [f32; 2], ends: [[f32; 2]; 2]) {
        match self {
            Self::Dot(colour) => group.append(dot(centre, 2.5, colour)),
            Self::Ring(colour) => {
                group.append(dot(centre, 2.5, "none").set("stroke", colour).set("opacity", 0.8))
            }
            Self::Line(colour) => group.append(line(ends, colour)),
            Self::Estimate(colour) => {
                group.append(line(ends, colour).set("stroke-width", 2));
                group.append(dot(centre, 4.5, colour).set("opacity", 1));
            }
        }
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

    fn frame(&mut self) {
        let frame = Rectangle::new().set("width", self.size[0]).set("height", self.size[1]);
        self.group.append(frame.set("fill", "none").set("stroke", "#868e96"));
    }

    pub fn dot(&mut self, point: [f32; 2], radius: f32, colour: &str) {
        self.group.append(dot(self.place(point), radius, colour));
    }

    pub fn line(&mut self, ends: [[f32; 2]; 2], colour: &str) {
        self.group.append(line(ends.map(|end| self.place(end)), colour));
    }

    pub fn mark(&mut self, mark: Mark, point: [f32; 2]) {
        self.mark_between(mark, point, [point[1]; 2]);
    }

    /// With its bar upright, between two heights.
    pub fn mark_between(&mut self, mark: Mark, point: [f32; 2], heights: [f32; 2]) {
        let (centre, ends) = (self.place(point), heights.map(|y| self.place([point[0], y])));
        mark.draw(self.group, centre, ends);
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

fn dot([x, y]: [f32; 2], radius: f32, colour: &str) -> Circle {
    Circle::new()
        .set("cx", x)
        .set("cy", y)
        .set("r", radius)
        .set("fill", colour)
        .set("opacity", 0.55)
}

fn line([[x1, y1], [x2, y2]]: [[f32; 2]; 2], colour: &str) -> Line {
    Line::new().set("x1", x1).set("y1", y1).set("x2", x2).set("y2", y2).set("stroke", colour)
}

/// SVG cannot say how wide a text is, so room is made for letters of these widths.
fn width_of(text: &str) -> f32 {
    let width = |letter: char| match letter {
        'm' | 'w' | 'M' | 'W' => 12.0,
        // From here on come the square scripts of East Asia.
        '\u{2e80}'.. => 12.0,
        _ if letter.is_uppercase() => 9.0,
        _ => 7.0,
    };
    text.chars().map(width).sum()
}

/// In lines of at most this `width`, broken between words where those are short enough.
fn wrapped(text: &str, width: f32) -> Vec<String> {
    let (mut lines, mut line) = (Vec::new(), String::new());
    for word in text.split_inclusive([' ', '_', '-']) {
        if width_of(&line) + width_of(word.trim_end()) > width {
            lines.push(std::mem::take(&mut line));
        }
        for letter in word.split_inclusive(|_| true) {
            if width_of(&line) + width_of(letter.trim_end()) > width {
                lines.push(std::mem::take(&mut line));
            }
            line += letter;
        }
    }
    lines.push(line);
    lines.iter().map(|line| line.trim().to_owned()).filter(|line| !line.is_empty()).collect()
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
    fn a_long_name_is_broken_between_its_words_or_else_within_one() {
        let lines = super::wrapped("Own, with tracking supercalifragilistic", 75.0);
        assert_eq!(lines, ["Own, with", "tracking", "supercalif", "ragilistic"]);
        assert_eq!(super::wrapped("HUTUBS_pp12_DFE_v1", 75.0), ["HUTUBS_", "pp12_DFE_", "v1"]);
    }

    #[test]
    fn users_text_stays_text() {
        let svg = super::Chart::new("<script>a & b\u{1}</script>", 1, [10.0; 2]).finish();
        assert!(svg.contains("&lt;script&gt;a &amp; b &lt;/script&gt;"), "{svg}");
    }
}
