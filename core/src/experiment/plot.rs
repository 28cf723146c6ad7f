use super::Score;
use crate::chart::{Axis, Chart, PALETTE};
use crate::geometry::wrap_degrees;

/// An SVG of answers against targets, as in the paper's Figure 4. Correct answers lie between the
/// rising lines, and front-back or up-down confusions between the falling ones.
pub fn plot(scores: &[Score], tolerance: f32) -> String {
    let mut chart = Chart::new("Answers against targets", scores.len().clamp(1, 4), [260.0; 2]);
    for row in scores.chunks(4) {
        for (angle, name, limit, mirrors) in
            [(0, "azimuth", 180.0, &[-180.0, 180.0][..]), (1, "elevation", 90.0, &[0.0])]
        {
            for score in row {
                let [target, answer] = ["Target", "Answer"]
                    .map(|which| Axis::degrees(&format!("{which} {name}"), limit));
                let mut panel = chart.panel(&score.condition, target, answer);
                let guides = mirrors
                    .iter()
                    .map(|&sum| (-1.0, sum, "#f1b48b"))
                    .chain([(1.0, 0.0, "#74b3bd")]);
                for ((slope, middle, colour), side) in
                    guides.flat_map(|guide| [(guide, -tolerance), (guide, tolerance)])
                {
                    let offset: f32 = middle + side;
                    let ends =
                        [-limit, limit].map(|y: f32| ((y - offset) * slope).clamp(-limit, limit));
                    panel.line(ends.map(|x| [x, slope * x + offset]), colour);
                }
                for answer in &score.answers {
                    panel.dot(
                        [answer.target[angle], answer.response[angle]].map(wrap_degrees),
                        3.0,
                        PALETTE[0],
                    );
                }
            }
            chart.end_row();
        }
    }
    chart.finish()
}
