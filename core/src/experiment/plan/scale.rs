//! A line on which the listener marks an answer: a rating, or a distance.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use toml::Value;

use super::values::within;
use crate::experiment::name::as_seen;
use crate::files::{Typed, normalise_name};
use crate::{Error, Result, refuse};

/// The ends of the line for distance. They are the same in every plan, and so give nothing away.
const NEAREST_METRES: f32 = 0.1;
const FARTHEST_METRES: f32 = 50.0;
const LABELLED_METRES: [f32; 9] = [0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0];
/// So many presses of a key lead from one end of a line without points to the other.
const STEPS: f32 = 50.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Scale {
    pub name: String,
    pub question: String,
    /// Spread evenly from the low end to the high one.
    pub labels: Vec<String>,
    pub grading: Grading,
}

/// The answers that a scale takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Grading {
    /// Whole numbers from 0 to 100.
    Line,
    /// Whole numbers from 1 to this.
    Points(u32),
    /// To two digits, on a line where equal ratios are equally long.
    Metres,
}

impl Grading {
    /// The answer that lies nearest to a `share` of the way from the low end.
    pub fn value_at(self, share: f32) -> f32 {
        let share = share.clamp(0.0, 1.0);
        match self {
            Self::Line => (100.0 * share).round(),
            Self::Points(count) => 1.0 + (share * (count - 1) as f32).round(),
            Self::Metres => {
                let metres = NEAREST_METRES * (FARTHEST_METRES / NEAREST_METRES).powf(share);
                let steps_per_metre = match metres {
                    ..1.0 => 100.0,
                    ..10.0 => 10.0,
                    _ => 1.0,
                };
                (metres * steps_per_metre).round() / steps_per_metre
            }
        }
    }

    pub fn share_of(self, value: f32) -> f32 {
        match self {
            Self::Line => value / 100.0,
            Self::Points(count) => (value - 1.0) / (count - 1) as f32,
            Self::Metres => (value / NEAREST_METRES).log(FARTHEST_METRES / NEAREST_METRES),
        }
    }

    /// The answer that lies so many presses of a key from `value`. The first press starts from the
    /// middle.
    pub fn nudged(self, value: Option<f32>, presses: i32) -> f32 {
        let steps = match self {
            Self::Points(count) => (count - 1) as f32,
            Self::Line | Self::Metres => STEPS,
        };
        let start = value.map_or(0.5, |value| self.share_of(value));
        self.value_at(start + presses as f32 / steps)
    }
}

impl Scale {
    pub const POINTS: RangeInclusive<u32> = 2..=11;
    pub const LABELS: RangeInclusive<usize> = 2..=7;
    pub const MAX_NAME: usize = 40;
    pub const MAX_QUESTION: usize = 300;
    pub const MAX_LABEL: usize = 60;

    /// The scales that a plan can ask for by name alone.
    pub fn ready_made() -> [Self; 2] {
        [
            Self::line(
                "Externalisation",
                "How far out of your head did the sound seem to be?",
                &["In the middle of my head", "At my skin", "Out in the room"],
            ),
            Self::line(
                "Colouration",
                "How coloured was its tone: dull, thin, hollow or metallic, for example?",
                &["Not at all: it was natural", "Very strongly"],
            ),
        ]
    }

    pub fn line(name: &str, question: &str, labels: &[&str]) -> Self {
        Self {
            name: name.to_owned(),
            question: question.to_owned(),
            labels: labels.iter().map(|&label| label.to_owned()).collect(),
            grading: Grading::Line,
        }
    }

    pub(super) fn distance() -> Self {
        let question = "How far away was the sound, from the middle of your head?";
        Self { grading: Grading::Metres, ..Self::line("Distance", question, &[]) }
    }

    /// What is written along the line, each with its share of the way from the low end.
    pub fn captions(&self) -> Vec<(f32, String)> {
        if self.grading == Grading::Metres {
            let caption = |metres: f32| (self.grading.share_of(metres), format!("{metres} m"));
            return LABELLED_METRES.map(caption).to_vec();
        }
        let share = |index: usize| index as f32 / (self.labels.len() - 1) as f32;
        self.labels.iter().enumerate().map(|(index, label)| (share(index), label.clone())).collect()
    }

    /// Its name as part of a column's heading.
    pub fn key(&self) -> String {
        normalise_name(&as_seen(&self.name))
    }

    pub(super) fn check(&self) -> Result<()> {
        let Self { name, question, labels, .. } = self;
        let fits = |text: &str, most: usize| (1..=most).contains(&text.trim().chars().count());
        if self.key().is_empty() || !fits(name, Self::MAX_NAME) {
            refuse!("a rating needs a name of up to {} letters", Self::MAX_NAME);
        }
        if !fits(question, Self::MAX_QUESTION) {
            refuse!("the rating {name} needs a question of up to {} letters", Self::MAX_QUESTION);
        }
        let is_each_short = labels.iter().all(|label| fits(label, Self::MAX_LABEL));
        if !Self::LABELS.contains(&labels.len()) || !is_each_short {
            refuse!(
                "the rating {name} needs {} to {} labels of up to {} letters, from the low end to \
                 the high one",
                Self::LABELS.start(),
                Self::LABELS.end(),
                Self::MAX_LABEL
            );
        }
        Ok(())
    }
}

/// A rating in a plan's file. It is read from a name or a section. It is written with all its words,
/// so that a saved plan asks the same in every release.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "RatingSection")]
pub struct RatingEntry(pub Scale);

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RatingSection {
    name: String,
    question: Option<String>,
    labels: Option<Vec<String>>,
    points: Option<u32>,
}

impl TryFrom<Value> for RatingEntry {
    type Error = Error;

    fn try_from(entry: Value) -> Result<Self> {
        let typed = Typed::new("rating", &entry);
        let section = match entry.is_table() {
            true => RatingSection::deserialize(typed)?,
            false => RatingSection { name: String::deserialize(typed)?, ..Default::default() },
        };
        let RatingSection { name, question, labels, points } = section;
        let british =
            normalise_name(&name).replace("ization", "isation").replace("color", "colour");
        let ready_made = Scale::ready_made().into_iter().find(|scale| scale.key() == british);
        let mut scale = match (ready_made, question) {
            (Some(scale), None) => scale,
            (Some(scale), Some(question)) => Scale { name, question, ..scale },
            (None, Some(question)) => Scale::line(&name, &question, &[]),
            (None, None) if name.is_empty() => refuse!("a rating needs a name"),
            (None, None) => refuse!(
                "the rating `{name:.60}` needs a [[rating]] section with a question and labels; \
                 only externalisation and colouration are ready-made"
            ),
        };
        scale.labels = labels.unwrap_or(scale.labels);
        if let Some(count) = points {
            scale.grading = Grading::Points(within("points", count, Scale::POINTS)?);
        }
        Ok(Self(scale))
    }
}

impl From<RatingEntry> for RatingSection {
    fn from(RatingEntry(scale): RatingEntry) -> Self {
        let points = match scale.grading {
            Grading::Points(count) => Some(count),
            Grading::Line | Grading::Metres => None,
        };
        Self {
            name: scale.name,
            question: Some(scale.question),
            labels: Some(scale.labels),
            points,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_lead_from_end_to_end_and_each_press_moves_the_mark() {
        for (grading, ends) in [
            (Grading::Line, [0.0, 100.0]),
            (Grading::Points(2), [1.0, 2.0]),
            (Grading::Points(7), [1.0, 7.0]),
            (Grading::Metres, [0.1, 50.0]),
        ] {
            for (presses, [mut value, end]) in [(1, ends), (-1, [ends[1], ends[0]])] {
                while value != end {
                    let next = grading.nudged(Some(value), presses);
                    assert!((next - value) * presses as f32 > 0.0, "{grading:?} sticks at {value}");
                    value = next;
                }
                assert_eq!(grading.nudged(Some(end), presses), end);
            }
        }
    }

    #[test]
    fn a_click_on_a_distance_s_caption_gives_that_distance() {
        for (share, caption) in Scale::distance().captions() {
            assert_eq!(format!("{} m", Grading::Metres.value_at(share)), caption);
        }
    }
}
