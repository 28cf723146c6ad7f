//! How near the target a correction brings a seating that it was not made from.

use std::fmt;
use std::ops::Range;

use super::levels::{self, Levels, frequencies};
use crate::chart::{Axis, Chart, PALETTE};
use crate::dsp::{db_to_power, power_to_db};

/// Above this range, even good seatings differ widely.
const CHECKED_HZ: Range<f32> = 200.0..6000.0;
/// Nineteen of twenty good seatings lie within this.
const GOOD_DB: f32 = 1.2;
/// Headphones that lie this far below the target here may not be to blame for it.
const DEEP_BASS_HZ: f32 = 40.0;
const WEAK_BASS_DB: f32 = -10.0;
const SHOWN_OCTAVES: f32 = 1.0 / 6.0;

/// Each pair is for the left and the right ear.
#[derive(Clone, Debug, PartialEq)]
pub struct FitCheck {
    /// RMS, in the bands of hearing from 0.2 to 6 kHz: with the correction, and without it.
    pub error_db: [f32; 2],
    pub uncorrected_db: [f32; 2],
    /// How far the seating lies above the target at each of the [`frequencies`].
    pub before_db: [Vec<f32>; 2],
    pub after_db: [Vec<f32>; 2],
}

impl FitCheck {
    pub const RANGE_DB: [f32; 2] = [-20.0, 15.0];

    pub(super) fn new(before: [Levels; 2], after: [Levels; 2]) -> Self {
        let error_db = |ear: &Levels| levels::in_bands(ear, CHECKED_HZ).std(0.0);
        let shown = |ear: Levels| {
            levels::smoothed(&ear.mapv(db_to_power), SHOWN_OCTAVES).mapv(power_to_db).to_vec()
        };
        Self {
            error_db: after.each_ref().map(error_db),
            uncorrected_db: before.each_ref().map(error_db),
            before_db: before.map(shown),
            after_db: after.map(shown),
        }
    }

    pub fn is_good(&self) -> bool {
        self.error_db.iter().all(|&error_db| error_db <= GOOD_DB)
    }

    fn lacks_bass(&self) -> bool {
        self.before_db.iter().any(|ear| ear[levels::point_at(DEEP_BASS_HZ)] < WEAK_BASS_DB)
    }

    pub fn svg(&self) -> String {
        const GREY: &str = "#868e96";
        let title =
            "The last seating against the target, without the correction (grey) and with it";
        let mut chart = Chart::new(title, 2, [420.0, 220.0]);
        let [lowest, highest] = Self::RANGE_DB;
        for (ear, name) in ["Left ear", "Right ear"].into_iter().enumerate() {
            let octaves =
                Axis { label: "octaves from 1 kHz".into(), range: [-5.7, 4.4], step: 1.0 };
            let level = Axis { label: "dB".into(), range: Self::RANGE_DB, step: 5.0 };
            let mut panel = chart.panel(name, octaves, level);
            for (curve, colour) in [(&self.before_db, GREY), (&self.after_db, PALETTE[ear])] {
                let point = |(hz, db): (f32, &f32)| [(hz / 1e3).log2(), db.clamp(lowest, highest)];
                let points = Vec::from_iter(frequencies().zip(&curve[ear]).map(point));
                points.array_windows().for_each(|&ends| panel.line(ends, colour));
            }
        }
        chart.finish()
    }
}

impl fmt::Display for FitCheck {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let ([left, right], [left_before, right_before]) = (self.error_db, self.uncorrected_db);
        write!(
            f,
            "From 0.2 to 6 kHz, the last seating is {left:.1} dB from the target on the left and \
             {right:.1} dB on the right. Uncorrected it is {left_before:.1} and {right_before:.1} dB."
        )?;
        if !self.is_good() {
            write!(
                f,
                " A good one is within {GOOD_DB} dB, so these headphones sit differently each \
                 time, or a microphone moved; keep hair and cables from under the cushions, and \
                 measure again."
            )?;
        }
        if self.lacks_bass() {
            write!(
                f,
                " The correction raises the deep bass a great deal. If the recorder had a low cut \
                 on, or a cable held a cushion open, mend that and measure again."
            )?;
        }
        Ok(())
    }
}
