//! An unknown head: front or back, from the colour and the ILDs that most heads share.

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::gaussian::{Gaussian, Whitening};
use super::prior::{GAIN_VARIANCE, MODEL_VARIANCE};
use super::{DirectSound, EarLevels, SourcePrior, log_sum};
use crate::geometry::Hemisphere;
use crate::localize::bands::BANDS;

/// Sources on the right are mirrored to the left. Beyond the last cone, front and back are too
/// close together to matter.
pub const CONES: usize = 8;
const CONE_DEGREES: f32 = 10.0;
/// The sectors of a cone run from below the front, over the head, to below the back.
pub const SECTORS: usize = 10;
/// The two channels of a recording may be out of balance by about this many dB.
const IMBALANCE_DB: f32 = 1.5;
const LEAST_SNR_DB: f32 = 6.0;
/// One half must lead by so many nepers, and by twice as many if fewer bands than these hold sound,
/// since the pinna's clearest cues lie above 8 kHz.
const LEAST_LEAD: f32 = 4.5;
const WIDE_BANDS: usize = 28;

/// For each cone and sector, a Gaussian over the levels in the bands and then the ILDs.
#[derive(Serialize, Deserialize)]
pub struct Hemispheres(pub Vec<[Gaussian; SECTORS]>);

pub fn cone_of(lateral: f32) -> usize {
    (lateral.abs() / CONE_DEGREES) as usize
}

/// Of a source that is on the left, or has been mirrored there.
pub fn features(ears: &EarLevels, cone: usize) -> Vec<f32> {
    let level = ears.level((cone as f32 + 0.5) * CONE_DEGREES);
    [level.0, ears.ild().0].concat()
}

impl Hemispheres {
    /// `None` unless the evidence is strong.
    pub fn decide(
        &self,
        heard: &DirectSound,
        lateral: f32,
        prior: &SourcePrior,
    ) -> Option<Hemisphere> {
        let cone = cone_of(lateral);
        let sectors = self.0.get(cone)?;
        let has_the_cue = heard.median_snr_db() >= LEAST_SNR_DB && !heard.is_sparse();
        if !has_the_cue || heard.has_met_no_head(lateral) || heard.lacks_shade(lateral) {
            return None;
        }
        let ears = if lateral < 0.0 { heard.ears.mirrored() } else { heard.ears };
        let features = features(&ears, cone);
        let mut rows = heard.level_bands();
        let levels = rows.len();
        if levels < BANDS / 2 {
            return None;
        }
        rows.extend(heard.ild_bands().into_iter().map(|(band, noise)| (BANDS + band, noise)));

        let mut likelihoods = [[0.0; 2]; SECTORS];
        for (kind, source) in [&prior.speech, &prior.effects].into_iter().enumerate() {
            // What the source, its gain, the balance and the noise add, whatever the sector.
            let added = DMatrix::from_fn(rows.len(), rows.len(), |row, column| {
                let ((a, noise), (b, _)) = (rows[row], rows[column]);
                let shared = match (a < BANDS, b < BANDS) {
                    (true, true) => source.covariance(a, b) + GAIN_VARIANCE,
                    (false, false) => IMBALANCE_DB * IMBALANCE_DB,
                    _ => 0.0,
                };
                shared + if row == column { noise + MODEL_VARIANCE } else { 0.0 }
            });
            for (likelihoods, sector) in likelihoods.iter_mut().zip(sectors) {
                let mut residual = DMatrix::from_fn(rows.len(), 1, |row, _| {
                    let (index, _) = rows[row];
                    features[index] - sector.mean[index] - source.mean.get(index).unwrap_or(&0.0)
                });
                let gain = residual.rows(0, levels).mean();
                residual.rows_mut(0, levels).add_scalar_mut(-gain);
                let covariance = DMatrix::from_fn(rows.len(), rows.len(), |row, column| {
                    // The factoring reads only the lower triangle.
                    if row < column {
                        return 0.0;
                    }
                    sector.covariance(rows[row].0, rows[column].0) + added[(row, column)]
                });
                likelihoods[kind] = Whitening::new(covariance)?.log_likelihoods(&residual)[0];
            }
        }
        let (front, back) = likelihoods.split_at(SECTORS / 2);
        let [front, back] = [front, back].map(|half| log_sum(half.as_flattened().iter().copied()));
        let lead = front - back;
        let least_lead = if levels < WIDE_BANDS { 2.0 * LEAST_LEAD } else { LEAST_LEAD };
        let ahead = if lead > 0.0 { Hemisphere::Front } else { Hemisphere::Back };
        (lead.abs() > least_lead).then_some(ahead)
    }
}
