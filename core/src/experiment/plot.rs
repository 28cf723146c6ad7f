//! Scores as figures.

use super::metric::{AngularErrors, CENTRAL_DEGREES, directions};
use super::{Metric, Score, USUAL_TOLERANCE, listener_rows};
use crate::chart::{Axis, Chart, Mark, PALETTE, Panel};
use crate::geometry::{Direction, wrap_degrees};

/// Of azimuth and elevation.
const LIMITS: [f32; 2] = [180.0, 90.0];
const CONDITIONS_PER_ROW: usize = 4;
/// More dots than these would hide each other, and make a file that no program opens.
const MAX_ANSWER_DOTS: usize = 40_000;
const MAX_ANSWER_DOTS_PER_PANEL: usize = 5000;
const MAX_LISTENER_DOTS: usize = 200;
/// With more listeners, the lines that join each one's dots would be a grey mass.
const MAX_JOINED_LISTENERS: usize = 40;

const ANSWER: Mark = Mark::Dot(PALETTE[0]);
const QUADRANT_ERROR: Mark = Mark::Ring(PALETTE[1]);
const LISTENER: Mark = Mark::Dot("#495057");
const GROUP: Mark = Mark::Estimate(PALETTE[0]);
const CORRECT_COLOUR: &str = "#74b3bd";
const CONFUSION_COLOUR: &str = "#f1b48b";
const PERFECT_COLOUR: &str = "#495057";
const JOIN_COLOUR: &str = "#ced4da";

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

/// An SVG of answers against targets, in azimuth and elevation, as in the paper's Figure 4.
pub fn plot(scores: &[Score], tolerance: f32) -> String {
    let axis = |which: &str, angle: usize| {
        Axis::degrees(&format!("{which} {}", ["azimuth", "elevation"][angle]), LIMITS[angle])
    };
    let mut chart = scatter("Answers against targets", scores, axis, |panel, angle, answers| {
        for (ends, is_confusion) in guide_lines(angle, tolerance) {
            panel.line(ends, if is_confusion { CONFUSION_COLOUR } else { CORRECT_COLOUR });
        }
        for answer in answers {
            panel.mark(ANSWER, answer.map(|angles| wrap_degrees(angles[angle])));
        }
    });
    chart.explain(Mark::Line(CORRECT_COLOUR), &format!("{tolerance}° from the target"));
    chart.explain(Mark::Line(CONFUSION_COLOUR), &format!("{tolerance}° from its mirror image"));
    chart.finish()
}

/// An SVG of answers against targets, in lateral and polar angle.
pub fn plot_responses(scores: &[Score]) -> String {
    const RANGES: [[f32; 2]; 2] = [[-90.0, 90.0], [-90.0, 270.0]];
    let axis = |which: &str, angle: usize| Axis {
        label: format!("{which} {} angle, °", ["lateral", "polar"][angle]),
        range: RANGES[angle],
        step: [30.0, 90.0][angle],
    };
    let polar = |direction: Direction| (direction.polar() + 90.0).rem_euclid(360.0) - 90.0;
    let mut chart = scatter("", scores, axis, |panel, angle, answers| {
        panel.line(RANGES[angle].map(|end| [end; 2]), PERFECT_COLOUR);
        for answer in answers.iter().map(|&angles| directions(angles)) {
            let errors = AngularErrors::new(answer, USUAL_TOLERANCE);
            match angle {
                0 => panel.mark(ANSWER, answer.map(Direction::lateral)),
                _ if !errors.is_central() => {}
                _ if errors.is_quadrant_error() => panel.mark(QUADRANT_ERROR, answer.map(polar)),
                _ => panel.mark(ANSWER, answer.map(polar)),
            }
        }
    });
    chart.explain(QUADRANT_ERROR, "A quadrant error: over 90° off in polar angle");
    chart.explain(Mark::Line(PERFECT_COLOUR), "On target");
    chart.remark(
        "Lateral angles are positive to the left. Polar angles are 0° in front, 90° above.",
    );
    chart.remark(&format!(
        "Polar panels show the answers within {CENTRAL_DEGREES}° of the median plane."
    ));
    chart.finish()
}

/// Two panels for each condition, one above the other, for the angles 0 and 1. `draw` is given the
/// target and the response of the answers to show.
fn scatter(
    title: &str,
    scores: &[Score],
    axis: impl Fn(&str, usize) -> Axis,
    draw: impl Fn(&mut Panel, usize, &[[[f32; 2]; 2]]),
) -> Chart {
    let mut chart = Chart::new(title, scores.len().clamp(1, CONDITIONS_PER_ROW), [260.0; 2]);
    chart.make_room_for(scores.iter().map(|score| &*score.condition));
    let most = (MAX_ANSWER_DOTS / scores.len().max(1)).clamp(1, MAX_ANSWER_DOTS_PER_PANEL);
    for row in scores.chunks(CONDITIONS_PER_ROW) {
        for angle in 0..2 {
            for score in row {
                let [target, answer] = ["Target", "Answered"].map(|which| axis(which, angle));
                let mut panel = chart.panel(&score.condition, target, answer);
                draw(&mut panel, angle, &Vec::from_iter(score.pointed(most)));
            }
            chart.end_row();
        }
    }
    if scores.iter().any(|score| score.trials() > most) {
        chart.explain(ANSWER, &format!("An answer, of an even sample of up to {most} a panel"));
    } else {
        chart.explain(ANSWER, "An answer");
    }
    chart
}

/// An SVG of one measure by condition: each listener's figure, and the group's with its interval.
pub fn plot_measure(scores: &[Score], metric: &Metric) -> String {
    const CONDITION_WIDTH: f32 = 110.0;
    /// From the middle of a condition, in its widths: the listeners, and then the group.
    const LISTENERS_SPAN: [f32; 2] = [-0.25, 0.0];
    const GROUP_OFFSET: f32 = 0.17;

    let is_group = Score::are_of_group(scores);
    let everyone = if is_group { listener_rows(scores) } else { Vec::new() };
    let shown: Vec<_> =
        everyone.iter().step_by(everyone.len().div_ceil(MAX_LISTENER_DOTS).max(1)).collect();
    // A listener has one place within every condition, so that equal figures stay apart.
    let mut dots = Vec::new();
    for (index, row) in shown.iter().enumerate() {
        let [left, right] = LISTENERS_SPAN;
        let offset = left + (right - left) * (index as f32 + 0.5) / shown.len() as f32;
        let own = row.scores.iter().filter_map(|&(condition, own)| {
            Some([condition as f32 + offset, own.value(metric)? as f32])
        });
        dots.push(Vec::from_iter(own));
    }
    let mut estimates = Vec::new();
    for (condition, score) in scores.iter().enumerate() {
        let Some(figure) = score.figure(metric) else { continue };
        let x = condition as f32 + if is_group { GROUP_OFFSET } else { 0.0 };
        let ends = figure.interval.unwrap_or([figure.value; 2]).map(|end| end as f32);
        estimates.push(([x, figure.value as f32], ends));
    }

    let heights = dots.iter().flatten().map(|&[_, y]| y);
    let ends = estimates.iter().flat_map(|&(_, ends)| ends);
    let axis = Axis::spanning(&metric.label(), heights.chain(ends));
    let mut chart = Chart::new("", 1, [CONDITION_WIDTH * scores.len().max(2) as f32, 240.0]);
    let names: Vec<_> = scores.iter().map(|score| &*score.condition).collect();
    let mut panel = chart.category_panel(&names, axis);
    let is_joined = shown.len() <= MAX_JOINED_LISTENERS && dots.iter().any(|own| own.len() > 1);
    for pair in dots.iter().filter(|_| is_joined).flat_map(|own| own.windows(2)) {
        panel.line([pair[0], pair[1]], JOIN_COLOUR);
    }
    for &dot in dots.iter().flatten() {
        panel.mark(LISTENER, dot);
    }
    for (point, ends) in estimates {
        panel.mark_between(GROUP, point, ends);
    }

    if !is_group {
        chart.explain(GROUP, "With its 95% interval over trials");
        return chart.finish();
    }
    match (shown.len(), everyone.len()) {
        (shown, all) if shown == all => chart.explain(LISTENER, &format!("One of {all} listeners")),
        (shown, all) => {
            chart.explain(LISTENER, &format!("One of {shown} listeners, of {all} in all"))
        }
    }
    if is_joined {
        chart.explain(Mark::Line(JOIN_COLOUR), "The same listener");
    }
    chart.explain(GROUP, "The listeners' mean, with its 95% interval");
    chart.finish()
}
