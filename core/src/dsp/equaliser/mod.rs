//! Parametric filters, curves and impulse responses, made ready for two ears at one sample rate.

mod filter;
mod graphic;
mod response;
mod section;

use std::sync::Arc;

pub use self::filter::{Filter, Shape, Width, amplitude};
pub use self::graphic::{Curve, CurvePoint};
use self::response::ResponseFilter;
pub use self::response::{ImpulseResponse, most_response_taps};
use self::section::{Section, peak_db};
use super::Biquad;

/// For each ear. AutoEq writes 10, REW 20, and Peace 31.
pub const MAX_FILTERS: usize = 64;
/// A correction that ends up louder than this anywhere is a slip of the keyboard.
pub const MAX_BOOST_DB: f64 = 24.0;

/// The biquads run in groups of this many, and the last group is filled up with idle ones.
pub const GROUP: usize = 4;
pub const MAX_STAGES: usize = (MAX_FILTERS + graphic::SECTIONS).next_multiple_of(GROUP);

/// A fit that misses its curve by less than this is not worth a word.
const NOTABLE_ERROR_DB: f64 = 0.5;
/// A response of minimum phase peaks sooner than this.
const NOTABLE_DELAY_SECONDS: f32 = 0.001;

/// What one ear is to hear, at any sample rate.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EarFilters {
    /// `None` if no level is stated.
    pub preamp_db: Option<f64>,
    pub filters: Vec<Filter>,
    pub curves: Vec<Curve>,
    pub response: Option<ImpulseResponse>,
}

impl EarFilters {
    /// Curves and responses state their own level, as AutoEq's do, so they need no preamp.
    fn states_level(&self) -> bool {
        self.preamp_db.is_some() || !self.curves.is_empty() || self.response.is_some()
    }
}

/// A correction at one sample rate, never louder than the limit. The default changes nothing.
#[derive(Clone, Debug, Default)]
pub struct Equaliser {
    rate: f64,
    pub cascade: Cascade,
    responses: [Option<Arc<ResponseFilter>>; 2],
    changes: Adjustments,
}

/// An equaliser's gains and biquads. Each pair is for the left and the right ear.
///
/// It owns no memory, so the audio thread can copy it and drop it.
#[derive(Clone, Copy, Debug)]
pub struct Cascade {
    pub gains: [f64; 2],
    stages: [[Biquad; 2]; MAX_STAGES],
    stage_count: usize,
}

impl Cascade {
    pub fn stages(&self) -> &[[Biquad; 2]] {
        &self.stages[..self.stage_count]
    }
}

impl Default for Cascade {
    fn default() -> Self {
        Self { gains: [1.0; 2], stages: [[Biquad::IDENTITY; 2]; MAX_STAGES], stage_count: 0 }
    }
}

/// Two are equal if they sound the same.
impl PartialEq for Cascade {
    fn eq(&self, other: &Self) -> bool {
        self.gains == other.gains && self.stages() == other.stages()
    }
}

/// How what plays differs from the file.
#[derive(Clone, Copy, Debug, Default)]
struct Adjustments {
    /// By how much it was turned down for want of a `Preamp`.
    headroom_db: f64,
    /// By how much it was turned down to keep the limit.
    excess_db: f64,
    skipped_filters: usize,
    curve_error_db: f64,
    /// What the responses do themselves: their delay, and the frequency at which they end.
    delay_seconds: f32,
    highest_hz: Option<u32>,
}

/// One ear's part, before it is turned down.
#[derive(Clone)]
struct EarDesign {
    gain_db: f64,
    sections: Vec<Section>,
    response: Option<Arc<ResponseFilter>>,
    peak_db: f64,
    skipped_filters: usize,
    curve_error_db: f64,
}

impl EarDesign {
    fn new(ear: &EarFilters, rate: f64) -> Self {
        let mut sections: Vec<_> =
            ear.filters.iter().filter_map(|filter| filter.section(rate)).collect();
        let skipped_filters = ear.filters.len() - sections.len();
        let fit = graphic::fit(&ear.curves, rate);
        sections.extend(fit.sections);
        let gain_db = ear.preamp_db.unwrap_or(0.0) + fit.gain_db;
        let response =
            ear.response.as_ref().map(|it| Arc::new(ResponseFilter::new(it, rate as u32)));
        // The two peaks may lie apart, so their sum errs on the safe side.
        let response_db = response.as_ref().map_or(0.0, |response| response.levels.peak_db());
        let peak_db = gain_db + peak_db(&sections) + f64::from(response_db);
        Self { gain_db, sections, response, peak_db, skipped_filters, curve_error_db: fit.error_db }
    }
}

impl Equaliser {
    /// This allocates, and takes some milliseconds for a curve or a response.
    pub fn new(ears: &[EarFilters; 2], rate: f32) -> Self {
        let rate = f64::from(rate);
        let [left_ear, right_ear] = ears;
        let left = EarDesign::new(left_ear, rate);
        let right =
            if right_ear == left_ear { left.clone() } else { EarDesign::new(right_ear, rate) };

        // Both ears go down together, which keeps their balance.
        let boost_db = left.peak_db.max(right.peak_db).max(0.0);
        let headroom_db = if ears.iter().any(EarFilters::states_level) { 0.0 } else { boost_db };
        let excess_db = boost_db - headroom_db - MAX_BOOST_DB;
        // Rounding must not put a boost of exactly the limit over it.
        let excess_db = if excess_db > 1e-9 { excess_db } else { 0.0 };

        let stage_count = left.sections.len().max(right.sections.len()).next_multiple_of(GROUP);
        let mut cascade = Cascade { stage_count, ..Cascade::default() };
        for (ear, design) in [&left, &right].into_iter().enumerate() {
            cascade.gains[ear] = 10f64.powf((design.gain_db - headroom_db - excess_db) / 20.0);
            for (stage, section) in cascade.stages.iter_mut().zip(&design.sections) {
                stage[ear] = section.biquad(rate);
            }
        }
        let responses = || ears.iter().flat_map(|ear| &ear.response);
        let changes = Adjustments {
            headroom_db,
            excess_db,
            skipped_filters: left.skipped_filters.max(right.skipped_filters),
            curve_error_db: left.curve_error_db.max(right.curve_error_db),
            delay_seconds: responses().map(ImpulseResponse::delay_seconds).fold(0.0, f32::max),
            highest_hz: responses().map(|response| response.rate() / 2).min(),
        };
        Self { rate, cascade, responses: [left.response, right.response], changes }
    }

    /// The left and the right ear's impulse responses.
    pub fn responses(&self) -> [Option<&ResponseFilter>; 2] {
        self.responses.each_ref().map(Option::as_deref)
    }

    /// How long its impulse responses are.
    pub fn response_frames(&self) -> usize {
        self.responses().into_iter().flatten().map(|it| it.filter.length()).max().unwrap_or(0)
    }

    /// How long it goes on after its input has ended.
    pub fn tail_frames(&self) -> usize {
        /// Long enough for a correction's lowest filters to ring out.
        const RINGING_SECONDS: f64 = 0.1;
        (RINGING_SECONDS * self.rate) as usize + self.response_frames()
    }

    /// By how much it was turned down to keep [`MAX_BOOST_DB`].
    pub fn excess_db(&self) -> f64 {
        self.changes.excess_db
    }

    /// The gain of the left and of the right ear, as they play.
    pub fn gains_db(&self, hz: f64) -> [f64; 2] {
        [0, 1].map(|ear| {
            let stages =
                self.cascade.stages().iter().map(|stage| stage[ear].gain_db(hz, self.rate));
            let response = self.responses[ear].as_ref();
            let response_db = response.map_or(0.0, |response| response.levels.db_at(hz as f32));
            20.0 * self.cascade.gains[ear].log10() + stages.sum::<f64>() + f64::from(response_db)
        })
    }

    /// How what plays at this sample rate differs from the file.
    pub fn notes(&self) -> Vec<String> {
        let Adjustments { headroom_db, excess_db, skipped_filters, curve_error_db, .. } =
            self.changes;
        let rate = self.rate;
        let mut notes = Vec::new();
        if headroom_db >= 0.05 {
            notes.push(format!(
                "it has no Preamp, so it is turned down by its peak, {headroom_db:.1} dB"
            ));
        }
        if excess_db > 0.0 {
            notes.push(format!(
                "at {rate} Hz it would boost by more than the limit of {MAX_BOOST_DB} dB, so it is \
                 turned down by {excess_db:.1} dB"
            ));
        }
        if skipped_filters > 0 {
            notes.push(format!(
                "{skipped_filters} filter(s) lie above half of {rate} Hz, and are skipped"
            ));
        }
        if curve_error_db > NOTABLE_ERROR_DB {
            notes.push(format!(
                "the curve's sharpest corner is rounded off by {curve_error_db:.1} dB"
            ));
        }
        if self.changes.delay_seconds > NOTABLE_DELAY_SECONDS {
            let delay_ms = 1e3 * self.changes.delay_seconds;
            notes.push(format!(
                "the response itself delays the sound by {delay_ms:.1} ms; one of minimum phase \
                 would not"
            ));
        }
        if let Some(hz) = self.changes.highest_hz.filter(|&hz| hz < 20_000.min(rate as u32 / 2)) {
            notes.push(format!("the response ends at {hz} Hz, so its last level holds above that"));
        }
        notes
    }
}
