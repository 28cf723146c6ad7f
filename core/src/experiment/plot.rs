use super::Score;
use crate::chart::{Axis, Chart, PALETTE};
use crate::geometry::wrap_degrees;

/// Of azimuth and elevation.
const LIMITS: [f32; 2] = [180.0, 90.0];

/// The ends of the lines in a plot of answers against targets, for azimuth (`angle` 0) or
/// elevation (1). Correct answers lie between the rising ones. Confusions lie between the falling
/// ones, which come with `true`.
pub fn guide_lines(angle: usize, tolerance: f32) -> impl Iterator<Item = ([[f32; 2]; 2], bool)> {
    let (limit, mirrors) = (LIMITS[angle], [&[-180.0, 180.0][..], &[0.0]][angle]);
    let middles = mirrors.iter().map(|&sum| (-1.0, sum)).chain([(1.0, 0.0)]);
    middles.flat_map(move |(slope, middle): (f32, f32)| {
        [middle - tolerance, middle + tolerance].map(|offset| {
            let ends = [-limit, limit].map(|y| ((y - offset) * slope).clamp(-limit, limit));
            (ends.map(|x| [x, slope * x + offset]), slope < 0.0)
        })
    })
}

/// An SVG of answers against targets, as in the paper's Figure 4.
pub fn plot(scores: &[Score], tolerance: f32) -> String {
    let mut chart = Chart::new("Answers against targets", scores.len().clamp(1, 4), [260.0; 2]);
    for row in scores.chunks(4) {
        for (angle, name) in ["azimuth", "elevation"].into_iter().enumerate() {
            for score in row {
                let [target, answer] = ["Target", "Answer"]
                    .map(|which| Axis::degrees(&format!("{which} {name}"), LIMITS[angle]));
                let mut panel = chart.panel(&score.condition, target, answer);
                for (ends, is_confusion) in guide_lines(angle, tolerance) {
                    panel.line(ends, if is_confusion { "#f1b48b" } else { "#74b3bd" });
                }
                for answer in score.answers.iter().filter(|answer| !answer.is_side_only) {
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
