use super::Source;
use crate::chart::{Axis, Chart, PALETTE};

/// An SVG of the sources' directions over time, with stronger ones drawn larger.
pub fn plot(title: &str, blocks: &[(f64, Vec<Source>)]) -> String {
    type Angle = fn(&Source) -> Option<f32>;
    let angles: [(Axis, Angle); 3] = [
        (Axis::degrees("Lateral angle (left is positive)", 90.0), |source| Some(source.lateral)),
        (Axis::degrees("Azimuth", 180.0), |source| Some(source.direction?.azimuth())),
        (Axis::degrees("Elevation", 90.0), |source| Some(source.direction?.elevation())),
    ];
    let sources = || {
        blocks.iter().flat_map(|(seconds, sources)| {
            sources.iter().enumerate().map(move |(rank, source)| (*seconds as f32, rank, source))
        })
    };
    let panels = if sources().any(|(_, _, source)| source.direction.is_some()) { 3 } else { 1 };
    let time =
        Axis::from_zero("Time, s", blocks.last().map_or(1.0, |(seconds, _)| *seconds as f32 + 0.5));
    let mut chart = Chart::new(title, 1, [760.0, 220.0]);
    for (axis, angle) in angles.into_iter().take(panels) {
        let mut panel = chart.panel("", time.clone(), axis);
        for (seconds, rank, source) in sources() {
            if let Some(angle) = angle(source) {
                panel.dot([seconds, angle], 2.0 + 4.0 * source.strength.sqrt(), PALETTE[rank]);
            }
        }
    }
    chart.finish()
}
