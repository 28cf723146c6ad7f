//! The take's check on itself, and its result beside the ruler's head.

use std::fmt;

use ndarray::{ArrayView3, Axis, s};

use super::pose_model::JUDGED_FEATURES;
use super::stored::with_usual_levels;
use super::{Fault, POSE_COUNT, PoseModel, Take};
use crate::chart::{self, Chart, PALETTE};
use crate::geometry::Direction;
use crate::hrtf::population::features;
use crate::hrtf::{BIN_HZ, HrtfSet};

/// How well each pose is predicted: by the other fifteen, and by the ruler's head. Both are RMS
/// errors of the two ears' spectra, with the loudspeaker's response taken from the other poses.
#[derive(Clone, Debug, PartialEq)]
pub struct RulerComparison {
    pub error_db: f32,
    pub ruler_error_db: f32,
    /// At how many of the poses the take does better.
    pub poses_won: usize,
    /// The take's error in the left and the right ear.
    pub ear_errors_db: [f32; 2],
    /// What would make another take better.
    pub advice: Vec<Fault>,
}

impl Take {
    /// With no advice, which is for the checks to give.
    pub fn compare(&self, ruler: &HrtfSet, model: &PoseModel) -> RulerComparison {
        let measured = self.spectra(model.population);
        let errors = model.completion.cross_validate(&measured);
        let own = mean_squares(errors.view());
        let of_ear = |ear: usize| mean_squares(errors.slice(s![.., ear..=ear, ..]));

        let predicted = with_usual_levels(ruler.at(&measured.directions), model.population);
        let misses = measured.db - predicted.db;
        let [left, right] = [0, 1].map(|ear| features(misses.index_axis(Axis(1), ear)));
        let misses = ndarray::stack![Axis(1), left, right];
        let mean_of_others = (misses.sum_axis(Axis(0)) - &misses) / (POSE_COUNT - 1) as f32;
        let rulers = mean_squares((misses - mean_of_others).view());

        let rms = |squares: &[f32]| (squares.iter().sum::<f32>() / POSE_COUNT as f32).sqrt();
        RulerComparison {
            error_db: rms(&own),
            ruler_error_db: rms(&rulers),
            poses_won: own.iter().zip(&rulers).filter(|(own, rulers)| own < rulers).count(),
            ear_errors_db: [0, 1].map(|ear| rms(&of_ear(ear))),
            advice: Vec::new(),
        }
    }
}

/// For each pose of `errors`: pose, ear, feature.
fn mean_squares(errors: ArrayView3<f32>) -> Vec<f32> {
    let scored = errors.slice(s![.., .., ..JUDGED_FEATURES]);
    scored.outer_iter().map(|pose| pose.pow2().sum() / pose.len() as f32).collect()
}

impl fmt::Display for RulerComparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let gain_db = self.ruler_error_db - self.error_db;
        write!(
            f,
            "Predicted from the other poses, each pose is off by {:.2} dB. The ruler's head is off \
             by {:.2} dB, so the measurement is {:.2} dB {}, and wins at {} of {POSE_COUNT} poses.",
            self.error_db,
            self.ruler_error_db,
            gain_db.abs(),
            if gain_db > 0.0 { "better" } else { "worse" },
            self.poses_won
        )?;
        if gain_db <= 0.0 {
            write!(f, " So small a loss is within this check's own error.")?;
        }
        for advice in &self.advice {
            write!(f, "\nIt could be better: {advice}.")?;
        }
        Ok(())
    }
}

/// The measured head beside the ruler's in the median plane, where the ITD tells nothing and the
/// pinna everything.
#[derive(Clone, Debug, PartialEq)]
pub struct MedianPlane(pub Vec<Curves>);

/// Levels in dB at each bin, for one direction.
#[derive(Clone, Debug, PartialEq)]
pub struct Curves {
    pub name: &'static str,
    pub left: Vec<f32>,
    pub right: Vec<f32>,
    /// Its two ears are alike.
    pub ruler: Vec<f32>,
}

impl MedianPlane {
    pub const TOP_KHZ: f32 = 16.0;
    pub const RANGE_DB: [f32; 2] = [-25.0, 15.0];

    pub fn new(measured: &HrtfSet, ruler: &HrtfSet) -> Self {
        let bins = (1e3 * Self::TOP_KHZ / BIN_HZ) as usize + 1;
        let curves = |(name, polar)| {
            let direction = [Direction::from_interaural(0.0, polar)];
            let levels = |head: &HrtfSet, ear: usize| {
                let [lowest, highest] = Self::RANGE_DB;
                head.at(&direction).db.slice(s![0, ear, ..bins]).clamp(lowest, highest).to_vec()
            };
            Curves {
                name,
                left: levels(measured, 0),
                right: levels(measured, 1),
                ruler: levels(ruler, 0),
            }
        };
        let places = [
            ("Ahead, 30° down", -30.0),
            ("Ahead", 0.0),
            ("Ahead, 45° up", 45.0),
            ("Behind", 180.0),
        ];
        Self(places.map(curves).into())
    }

    pub fn svg(&self) -> String {
        const GREY: &str = "#868e96";
        let title = "Your left ear (blue) and right ear (orange), beside the ruler's (grey)";
        let mut chart = Chart::new(title, 2, [340.0, 200.0]);
        for curves in &self.0 {
            let level = chart::Axis { label: "dB".into(), range: Self::RANGE_DB, step: 10.0 };
            let mut panel =
                chart.panel(curves.name, chart::Axis::from_zero("kHz", Self::TOP_KHZ), level);
            let lines =
                [(&curves.ruler, GREY), (&curves.left, PALETTE[0]), (&curves.right, PALETTE[1])];
            for (levels, colour) in lines {
                let point = |bin: usize| [bin as f32 * BIN_HZ / 1e3, levels[bin]];
                for bin in 1..levels.len() {
                    panel.line([point(bin - 1), point(bin)], colour);
                }
            }
        }
        chart.finish()
    }
}
