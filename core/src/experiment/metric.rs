//! The measures of a localization test. Those with a name in backticks follow `localizationerror`
//! of the Auditory Modeling Toolbox, which keeps a trial by where its *response* lies.

use std::sync::Arc;

use super::packed::{
    PackedAnswer, PackedAnswers, RATING_PREFIX, REPLAYS, RESPONSE_DISTANCE, RESPONSE_TIME,
    TARGET_DISTANCE, is_rating,
};
use super::summary::{Observation, Summary};
use crate::Result;
use crate::files::{normalise_name, unknown_name};
use crate::geometry::{Direction, wrap_degrees};

/// An answer is correct within this angle of its target, as in Qi and Tao's test.
pub const USUAL_TOLERANCE: f32 = 20.0;
/// A target this close to a plane has no side to be confused with.
const PLANE_MARGIN: f32 = 10.0;
/// The lateral angle within which a response counts for the polar and the quadrant error.
pub(super) const CENTRAL_DEGREES: f32 = 30.0;
/// Keeps rounding from moving an angle that lies exactly on a limit across it.
const SLACK: f32 = 1e-3;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Metric {
    #[default]
    Correct,
    FrontBack,
    UpDown,
    GreatCircleError,
    LateralError,
    /// `accL`
    LateralBias,
    /// `precL`
    LateralPrecision,
    /// `rmsPmedianlocal`
    PolarError,
    /// `accPnoquerr`
    PolarBias,
    /// `precPnoquerr`
    PolarPrecision,
    /// `querrMiddlebrooks`
    QuadrantError,
    /// `querr`, Majdak's rate.
    WeightedQuadrantError,
    ResponseTime,
    Replays,
    /// The distance that was answered.
    Distance,
    /// Distance is heard by ratios, so its errors are counted in doublings.
    DistanceBias,
    DistanceError,
    /// With the name of its column.
    Rating(Arc<str>),
}

impl Metric {
    /// Every table of scores has these, even where no trial bears on them.
    pub const USUAL: [Self; 14] = [
        Self::Correct,
        Self::FrontBack,
        Self::UpDown,
        Self::GreatCircleError,
        Self::LateralError,
        Self::LateralBias,
        Self::LateralPrecision,
        Self::PolarError,
        Self::PolarBias,
        Self::PolarPrecision,
        Self::QuadrantError,
        Self::WeightedQuadrantError,
        Self::ResponseTime,
        Self::Replays,
    ];

    pub(super) const DISTANCES: [Self; 3] =
        [Self::Distance, Self::DistanceBias, Self::DistanceError];

    /// The usual ones, and those of the distances and ratings among these columns.
    pub(super) fn for_columns(columns: &[Arc<str>]) -> Vec<Self> {
        let mut metrics = Self::USUAL.to_vec();
        if columns.iter().any(|column| **column == *RESPONSE_DISTANCE) {
            metrics.extend(Self::DISTANCES);
        }
        metrics.extend(columns.iter().filter(|it| is_rating(it)).cloned().map(Self::Rating));
        metrics
    }

    /// Its name in JSON and CSV.
    pub fn key(&self) -> &str {
        match self {
            Self::Correct => "correct_pct",
            Self::FrontBack => "front_back_pct",
            Self::UpDown => "up_down_pct",
            Self::GreatCircleError => "great_circle_error_deg",
            Self::LateralError => "lateral_error_deg",
            Self::LateralBias => "lateral_bias_deg",
            Self::LateralPrecision => "lateral_precision_deg",
            Self::PolarError => "polar_error_deg",
            Self::PolarBias => "polar_bias_deg",
            Self::PolarPrecision => "polar_precision_deg",
            Self::QuadrantError => "quadrant_error_pct",
            Self::WeightedQuadrantError => "weighted_quadrant_error_pct",
            Self::ResponseTime => "response_time_s",
            Self::Replays => "replays",
            Self::Distance => "distance_m",
            Self::DistanceBias => "distance_bias_log2",
            Self::DistanceError => "distance_error_log2",
            Self::Rating(column) => column,
        }
    }

    /// One of the `known`. A key's unit may be left out, and so may the `rating_` before a scale.
    pub fn from_key(key: &str, known: &[Self]) -> Result<Self> {
        let key = normalise_name(key);
        let is_meant = |metric: &&Self| {
            let unit = metric.key().strip_prefix(&key);
            matches!(unit, Some("" | "_pct" | "_deg" | "_s" | "_m" | "_log2"))
                || metric.key().strip_prefix(RATING_PREFIX) == Some(&key)
        };
        let keys = known.iter().map(|metric| metric.key());
        known.iter().find(is_meant).cloned().ok_or_else(|| unknown_name("measure", &key, keys))
    }

    pub fn label(&self) -> String {
        let label = match self {
            Self::Correct => "Correct, %",
            Self::FrontBack => "Front-back, %",
            Self::UpDown => "Up-down, %",
            Self::GreatCircleError => "Great-circle error, °",
            Self::LateralError => "Lateral error, °",
            Self::LateralBias => "Lateral bias, °",
            Self::LateralPrecision => "Lateral precision, °",
            Self::PolarError => "Polar error, °",
            Self::PolarBias => "Polar bias, °",
            Self::PolarPrecision => "Polar precision, °",
            Self::QuadrantError => "Quadrant error, %",
            Self::WeightedQuadrantError => "Weighted quadrant, %",
            Self::ResponseTime => "Response time, s",
            Self::Replays => "Replays",
            Self::Distance => "Distance, m",
            Self::DistanceBias => "Distance bias, doublings",
            Self::DistanceError => "Distance error, doublings",
            Self::Rating(column) => {
                return format!("Rating of {}", column[RATING_PREFIX.len()..].replace('_', " "));
            }
        };
        label.to_owned()
    }

    /// As many as a table shows.
    pub(super) fn decimals(&self) -> u8 {
        if Self::DISTANCES.contains(self) { 2 } else { 1 }
    }

    /// What follows a difference between two of its values.
    pub(super) fn difference_unit(&self) -> &'static str {
        match self {
            Self::ResponseTime => " s",
            Self::Replays | Self::Rating(_) => "",
            Self::Distance => " m",
            Self::DistanceBias | Self::DistanceError => " doublings",
            _ if self.summary() == Summary::Rate => " points",
            _ => "°",
        }
    }

    pub(super) fn summary(&self) -> Summary {
        match self {
            Self::Correct
            | Self::FrontBack
            | Self::UpDown
            | Self::QuadrantError
            | Self::WeightedQuadrantError => Summary::Rate,
            Self::GreatCircleError
            | Self::LateralBias
            | Self::ResponseTime
            | Self::Replays
            | Self::Distance
            | Self::DistanceBias
            | Self::Rating(_) => Summary::Mean,
            Self::LateralError | Self::PolarError | Self::DistanceError => Summary::RootMeanSquare,
            Self::LateralPrecision => Summary::Deviation,
            Self::PolarBias => Summary::CircularMean,
            Self::PolarPrecision => Summary::CircularDeviation,
        }
    }

    /// The least and the most that it can be.
    pub(super) fn limits(&self) -> [f64; 2] {
        match self {
            Self::LateralBias | Self::PolarBias => [-180.0, 180.0],
            Self::ResponseTime | Self::Replays | Self::Distance | Self::DistanceError => {
                [0.0, f64::INFINITY]
            }
            Self::DistanceBias | Self::Rating(_) => [f64::NEG_INFINITY, f64::INFINITY],
            _ if self.summary() == Summary::Rate => [0.0, 100.0],
            _ => [0.0, 180.0],
        }
    }

    /// What a trial adds to this measure; `None` if it does not bear on it.
    pub(super) fn observe(&self, outcome: &Outcome) -> Option<Observation> {
        let amount = |column: &str| outcome.answers.amount(outcome.row, column);
        match self {
            Self::FrontBack => outcome.is_front_back.map(Observation::event),
            Self::ResponseTime => amount(RESPONSE_TIME).map(Observation::of),
            Self::Replays => amount(REPLAYS).map(Observation::of),
            Self::Rating(column) => amount(column).map(Observation::of),
            Self::Distance => amount(RESPONSE_DISTANCE).map(Observation::of),
            Self::DistanceBias | Self::DistanceError => {
                // Some labs write 0 m for a sound inside the head, which has no ratio.
                let doublings = (amount(RESPONSE_DISTANCE)? / amount(TARGET_DISTANCE)?).log2();
                doublings.is_finite().then(|| Observation::of(doublings))
            }
            _ => self.observe_angles(outcome.errors.as_ref()?),
        }
    }

    fn observe_angles(&self, errors: &AngularErrors) -> Option<Observation> {
        let polar = errors.polar;
        let off_centre = errors.response_lateral.abs();
        let is_central = errors.is_central();
        // Majdak weights it instead by how little a degree of it moves a sound near the ears.
        let weight = 0.5 * (2.0 * off_centre).to_radians().cos() + 0.5;
        let is_weighted_local = weight * polar.abs() <= 45.0 + SLACK;
        match self {
            Self::Correct => Some(Observation::event(errors.is_correct)),
            Self::UpDown => errors.is_up_down.map(Observation::event),
            Self::GreatCircleError => Some(Observation::of(errors.great_circle)),
            Self::LateralError | Self::LateralBias | Self::LateralPrecision => {
                Some(Observation::of(errors.lateral))
            }
            Self::PolarError => {
                (is_central && polar.abs() < 90.0 - SLACK).then(|| Observation::of(polar))
            }
            Self::QuadrantError => {
                is_central.then(|| Observation::event(errors.is_quadrant_error()))
            }
            Self::PolarBias => {
                (off_centre < 45.0 - SLACK && is_weighted_local).then(|| Observation::of(polar))
            }
            // Beyond 60° the weight is so small that no error could pass the limit.
            Self::PolarPrecision => (off_centre < 60.0 - SLACK && is_weighted_local)
                .then(|| Observation { value: polar.into(), weight: weight.into() }),
            Self::WeightedQuadrantError => {
                (off_centre < 60.0 - SLACK).then(|| Observation::event(!is_weighted_local))
            }
            _ => None,
        }
    }
}

/// What one answer got wrong.
pub(super) struct Outcome<'a> {
    answers: &'a PackedAnswers,
    row: &'a PackedAnswer,
    /// `None` for a target near the plane between front and back.
    is_front_back: Option<bool>,
    /// `None` if the listener gave only a side.
    errors: Option<AngularErrors>,
}

impl<'a> Outcome<'a> {
    pub fn new(answers: &'a PackedAnswers, row: &'a PackedAnswer, tolerance: f32) -> Self {
        let directions = directions([row.target, row.response]);
        let errors = (!row.is_side_only).then(|| AngularErrors::new(directions, tolerance));
        Self { answers, row, is_front_back: is_across(Direction::FRONT, directions), errors }
    }
}

/// In degrees; signed ones are the response less the target.
pub(super) struct AngularErrors {
    is_correct: bool,
    is_up_down: Option<bool>,
    great_circle: f32,
    lateral: f32,
    polar: f32,
    response_lateral: f32,
}

impl AngularErrors {
    pub fn new([target, response]: [Direction; 2], tolerance: f32) -> Self {
        let great_circle = target.angle_to(response);
        Self {
            is_correct: great_circle <= tolerance + SLACK,
            is_up_down: is_across(Direction::UP, [target, response]),
            great_circle,
            lateral: response.lateral() - target.lateral(),
            polar: wrap_degrees(polar_angle(response) - polar_angle(target)),
            response_lateral: response.lateral(),
        }
    }

    /// Middlebrooks keeps to responses near the median plane, where the polar angle means most.
    pub fn is_central(&self) -> bool {
        self.response_lateral.abs() <= CENTRAL_DEGREES + SLACK
    }

    pub fn is_quadrant_error(&self) -> bool {
        self.polar.abs() > 90.0 + SLACK
    }
}

/// From the azimuth and the elevation of a target and a response.
pub(super) fn directions(angles: [[f32; 2]; 2]) -> [Direction; 2] {
    angles.map(|[azimuth, elevation]| Direction::new(azimuth, elevation))
}

/// Whether the response lies across the plane that has this `normal`. `None` for a target near it.
fn is_across(normal: Direction, [target, response]: [Direction; 2]) -> Option<bool> {
    let target_height = 90.0 - target.angle_to(normal);
    let response_height = 90.0 - response.angle_to(normal);
    (target_height.abs() > PLANE_MARGIN + SLACK)
        .then(|| response_height * target_height.signum() < -SLACK)
}

/// On the axis through the ears it is 0, where rounding alone would otherwise decide it.
fn polar_angle(direction: Direction) -> f32 {
    if direction.lateral().abs() > 90.0 - SLACK { 0.0 } else { direction.polar() }
}
