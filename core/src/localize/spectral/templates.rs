//! A known head: the direction whose colour and ILDs best explain what was heard.

use std::sync::Arc;

use nalgebra::DMatrix;

use super::gaussian::Whitening;
use super::likeness::IldCurve;
use super::prior::{GAIN_VARIANCE, MODEL_VARIANCE};
use super::{DirectSound, EarLevels, FEWEST_BANDS, HeadLevels, SourcePrior, log_sum, near};
use crate::Result;
use crate::geometry::{Direction, Vector};
use crate::hrtf::{HrtfSet, Responses};
use crate::localize::Map;
use crate::localize::bands::Bands;

/// Templates lie on cones this many degrees apart, and this far apart along each cone.
const CONE_STEP: usize = 2;
const ARC_STEP: f32 = 6.0;
/// Templates that the lateral angle and the ILDs put this many nepers behind are not looked at.
const HOPELESS: f32 = 40.0;
/// A source's spectrum may be smoother or rougher than is usual for its kind, by these factors.
const SPREADS: [f32; 3] = [0.25, 1.0, 4.0];
/// Sounds seldom come from below this, and heads are seldom measured there.
const UNDERFOOT_DEGREES: f32 = -45.0;
const UNDERFOOT_NEPERS: f32 = 6.0;
/// A direction is shown if so much of the posterior lies within this many degrees of it.
const SURE_MASS: f32 = 0.9;
const SURE_DEGREES: f32 = 30.0;
/// The bands are less independent than the model takes them to be, so scores count for this much.
const TRUST: f32 = 0.5;
/// Near sources are tried only if nothing at 1 m fits this well, and start some nepers behind.
const GOOD_MISFIT: f32 = 0.1;
const NEAR_NEPERS: f32 = 6.0;
/// If the best direction fits worse than this, the sound came through another head.
const WORST_MISFIT: f32 = 0.4;

/// The levels at each direction.
type Version = Vec<EarLevels>;

pub struct Templates {
    directions: Arc<[Direction]>,
    laterals: Vec<f32>,
    /// The head as Earprint plays it at 1 m, and as it was measured.
    far: Vec<Version>,
    near: Vec<Version>,
    /// Of the far versions, at each direction.
    pub ild_curves: Vec<IldCurve>,
}

pub struct TemplateMatch {
    pub direction: Direction,
    /// False if even the best direction leaves the ILDs unexplained, or they are no head's.
    pub is_this_head: bool,
    pub is_sure: bool,
    pub map: Map,
}

struct Candidate {
    /// `None` stands for a sound that never went through the head.
    cell: Option<usize>,
    levels: EarLevels,
    /// How badly its ILDs fit, for each band that has one.
    misfit: f32,
    score: f32,
}

impl Templates {
    pub fn new(hrtf: &HrtfSet, measured: Option<&Responses>) -> Result<Self> {
        let mut directions = Vec::new();
        for lateral in (-90..=90).step_by(CONE_STEP).map(|lateral| lateral as f32) {
            // A multiple of four, so that each cone has points at the front and the back.
            let quarter = (90.0 * lateral.to_radians().cos() / ARC_STEP).round().max(1.0);
            let polar_angles = (0..4 * quarter as usize).map(|step| 90.0 * step as f32 / quarter);
            directions.extend(polar_angles.map(|polar| Direction::from_interaural(lateral, polar)));
        }
        let played = hrtf.responses(48_000.0);
        let far: Vec<_> = measured.into_iter().chain([&played]).map(HeadLevels::new).collect();
        let near: Vec<_> =
            near::versions(hrtf, &played.directions).iter().map(HeadLevels::new).collect();
        far[0].stage.keep_measured(&mut directions)?;
        let sample = |head: &HeadLevels| directions.iter().map(|&at| head.at(at)).collect();
        Ok(Self {
            far: far.iter().map(sample).collect(),
            near: near.iter().map(sample).collect(),
            ild_curves: far.iter().flat_map(|head| IldCurve::all(head, &directions)).collect(),
            laterals: directions.iter().map(|direction| direction.lateral()).collect(),
            directions: directions.into(),
        })
    }

    /// `lateral` is the source's lateral angle as the onsets gave it. If it `may_be_mono`, a
    /// direction must also fit better than no head at all.
    pub fn fit(
        &self,
        heard: &DirectSound,
        lateral: f32,
        may_be_mono: bool,
        prior: &SourcePrior,
    ) -> Option<TemplateMatch> {
        let mut candidates = self.by_lateral_and_ild(&self.far, heard, lateral);
        if candidates.iter().all(|candidate| candidate.misfit > GOOD_MISFIT) {
            let mut near = self.by_lateral_and_ild(&self.near, heard, lateral);
            near.iter_mut().for_each(|candidate| candidate.score -= NEAR_NEPERS);
            candidates.extend(near);
        }
        let best = candidates.iter().map(|candidate| candidate.score).fold(f32::MIN, f32::max);
        candidates.retain(|candidate| candidate.score > best - HOPELESS);
        if may_be_mono {
            // Mono is as likely beforehand as all the directions together.
            let score = log_sum(candidates.iter().map(|candidate| candidate.score));
            candidates.push(Candidate {
                cell: None,
                levels: EarLevels::default(),
                misfit: 0.0,
                score,
            });
        }
        if heard.level_bands().len() < FEWEST_BANDS || candidates.is_empty() {
            return None;
        }
        if !heard.is_sparse() {
            add_colour(&mut candidates, heard, lateral, prior)?;
        }

        let total = log_sum(candidates.iter().map(|candidate| TRUST * candidate.score));
        let mut masses = vec![0.0; self.directions.len()];
        for candidate in &candidates {
            if let Some(cell) = candidate.cell {
                masses[cell] += (TRUST * candidate.score - total).exp();
            }
        }
        let best = (0..masses.len()).max_by(|&a, &b| masses[a].total_cmp(&masses[b]))?;
        let reach = SURE_DEGREES.to_radians().cos();
        let (mut centroid, mut near_mass) = (Vector::zeros(), 0.0);
        for (direction, &mass) in self.directions.iter().zip(&masses) {
            if direction.dot(self.directions[best]) > reach {
                centroid += direction.vector() * mass;
                near_mass += mass;
            }
        }
        let at_best = candidates.iter().filter(|candidate| candidate.cell == Some(best));
        let closest = at_best.min_by(|a, b| a.misfit.total_cmp(&b.misfit));
        let is_this_head = closest.is_some_and(|closest| {
            // A smooth head's ILDs are nearly flat too, so they must fit worse than flat ones do.
            let is_flat = heard.has_met_no_head(lateral) && !heard.follows(&closest.levels);
            let is_a_mere_delay = is_flat && !may_be_mono;
            closest.misfit < WORST_MISFIT && !is_a_mere_delay
        });
        // The map spans eight nepers, so that the places that came second can be seen.
        let shares = masses.iter().map(|mass| (1.0 + (mass / masses[best]).ln() / 8.0).max(0.0));
        Some(TemplateMatch {
            direction: Direction::from_vector(centroid).unwrap_or(self.directions[best]),
            is_this_head,
            is_sure: near_mass >= SURE_MASS && heard.median_snr_db() > 0.0,
            map: Map {
                directions: self.directions.clone(),
                is_lateral: false,
                shares: shares.collect(),
            },
        })
    }

    fn by_lateral_and_ild(
        &self,
        versions: &[Version],
        heard: &DirectSound,
        lateral: f32,
    ) -> Vec<Candidate> {
        let spread = 5.0 + 0.08 * lateral.abs();
        // Between measured directions, the far ear's level is the less sure.
        let mismatch = (0.15 + lateral.abs() / 90.0).powi(2);
        let mut precisions = Bands::default();
        let usable = heard.ild_bands();
        for &(band, noise) in &usable {
            precisions.0[band] = 1.0 / (mismatch + noise);
        }
        let ild = heard.ears.ild();
        let mut candidates = Vec::new();
        for (cell, &own_lateral) in self.laterals.iter().enumerate() {
            let offset = (own_lateral - lateral) / spread;
            if offset.abs() > 3.0 {
                continue;
            }
            let is_underfoot = self.directions[cell].elevation() < UNDERFOOT_DEGREES;
            let unlikeliness = if is_underfoot { UNDERFOOT_NEPERS } else { 0.0 };
            for version in versions {
                // Student's t with four degrees of freedom, so that no single band decides.
                let residuals = ild - version[cell].ild();
                let misfits = (residuals * residuals * precisions * 0.25 + 1.0).ln();
                let misfit: f32 = misfits.0.iter().sum();
                candidates.push(Candidate {
                    cell: Some(cell),
                    levels: version[cell],
                    misfit: misfit / usable.len().max(1) as f32,
                    score: -0.5 * offset * offset - 2.5 * misfit - unlikeliness,
                });
            }
        }
        candidates
    }
}

/// Adds how likely a source is to have the spectrum that each candidate leaves over.
fn add_colour(
    candidates: &mut [Candidate],
    heard: &DirectSound,
    lateral: f32,
    prior: &SourcePrior,
) -> Option<()> {
    let bands = heard.level_bands();
    let level = heard.ears.level(lateral);
    let left_over: Vec<_> =
        candidates.iter().map(|candidate| level - candidate.levels.level(lateral)).collect();
    let mut likelihoods = Vec::new();
    for kind in [&prior.speech, &prior.effects] {
        let mut residuals = DMatrix::from_fn(bands.len(), candidates.len(), |row, index| {
            let (band, _) = bands[row];
            left_over[index].0[band] - kind.mean[band]
        });
        for mut column in residuals.column_iter_mut() {
            column.add_scalar_mut(-column.mean());
        }
        for spread in SPREADS {
            let covariance = DMatrix::from_fn(bands.len(), bands.len(), |row, column| {
                let ((band, noise), (other, _)) = (bands[row], bands[column]);
                let own = if row == column { MODEL_VARIANCE + noise } else { 0.0 };
                spread * kind.covariance(band, other) + GAIN_VARIANCE + own
            });
            likelihoods.push(Whitening::new(covariance)?.log_likelihoods(&residuals));
        }
    }
    for (index, candidate) in candidates.iter_mut().enumerate() {
        candidate.score += log_sum(likelihoods.iter().map(|component| component[index]));
    }
    Some(())
}
