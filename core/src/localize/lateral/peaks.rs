//! Still sources: the peaks of a window's mean chances.

use super::{CLASSES, Chances, lateral_of};
use crate::dsp::median;
use crate::localize::{HeardSource, SOURCE_WIDTH};

/// A peak's centroid takes in the classes within this many degrees, and those whose sine is within
/// the next. The cues follow the sine, so towards the sides a source spreads over more classes.
const REACH_DEGREES: f32 = 10.5;
const REACH_IN_SINE: f32 = 0.15;

pub struct LateralPeaks {
    /// What any direction scores, which is no source.
    pub chance: f32,
    /// The score above that of a still source in each class.
    pub scores: Chances,
    /// The local maxima that stand apart, the highest first.
    pub sources: Vec<HeardSource>,
}

impl LateralPeaks {
    pub fn of(frames: &[Chances]) -> Self {
        let average = mean(frames);
        let scores = with_neighbours(&average);
        let chance = median(scores.iter().copied());
        let scores = scores.map(|score| score - chance);
        let is_peak = |&class: &usize| {
            scores[class] > 0.0 && scores[near(class)].iter().all(|&near| near <= scores[class])
        };
        let mut classes: Vec<_> = (0..CLASSES).filter(is_peak).collect();
        classes.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        let mut sources = Vec::new();
        for class in classes {
            let source = HeardSource::on_cone(centroid(&average, class), scores[class]);
            if stands_apart(&source, &sources) {
                sources.push(source);
            }
        }
        Self { chance, scores, sources }
    }
}

fn stands_apart(source: &HeardSource, others: &[HeardSource]) -> bool {
    others.iter().all(|other| (other.lateral - source.lateral).abs() > SOURCE_WIDTH)
}

pub fn mean(frames: &[Chances]) -> Chances {
    let share = 1.0 / frames.len().max(1) as f32;
    std::array::from_fn(|class| share * frames.iter().map(|frame| frame[class]).sum::<f32>())
}

/// A source between two classes, or on a head of another size, spreads over three.
pub fn with_neighbours(chances: &Chances) -> Chances {
    std::array::from_fn(|class| chances[near(class)].iter().sum())
}

fn near(class: usize) -> std::ops::Range<usize> {
    class.saturating_sub(1)..CLASSES.min(class + 2)
}

fn centroid(average: &Chances, class: usize) -> f32 {
    let centre = lateral_of(class as f32);
    let (mut moment, mut total) = (0.0, 0.0);
    for (other, &chance) in average.iter().enumerate() {
        let lateral = lateral_of(other as f32);
        let gap_in_sine = lateral.to_radians().sin() - centre.to_radians().sin();
        if (lateral - centre).abs() < REACH_DEGREES || gap_in_sine.abs() < REACH_IN_SINE {
            moment += chance * lateral;
            total += chance;
        }
    }
    moment / total
}
