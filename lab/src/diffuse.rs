//! The target of a headphone correction: what the mean ear makes of sound from all round.

use anyhow::Result;
use earprint_core::dsp::{db_to_power, power_to_db};
use earprint_core::geometry::Triangulation;
use earprint_core::hrtf::BINS;
use earprint_core::measure::headphones::DiffuseField;
use ndarray::{Array1, Array2, Axis};

use crate::swm::Database;

/// Each ear's power over the sphere, which Earprint's heads are divided by, averaged in dB.
/// The `database` must have measured the whole sphere, down to the bass.
pub fn fit_diffuse_field(database: &Database) -> Result<DiffuseField> {
    let mesh = Triangulation::new(&database.subjects[0].spectra.directions)?;
    let mut sum_db = Array1::zeros(BINS);
    for subject in &database.subjects {
        let mut power = Array2::zeros((2, BINS));
        for (ears, &area) in subject.spectra.db.outer_iter().zip(mesh.areas()) {
            power.scaled_add(area, &ears.mapv(db_to_power));
        }
        sum_db += &power.mapv(power_to_db).sum_axis(Axis(0));
    }
    Ok(DiffuseField { db: (sum_db / (2 * database.subjects.len()) as f32).to_vec() })
}
