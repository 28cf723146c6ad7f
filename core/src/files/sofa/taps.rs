//! Impulse responses that are read a few at a time. A room that was measured at every degree of a
//! turn fills gigabytes, of which little is played.

use hdf5_pure::File;
use ndarray::{Array2, Axis};

use super::data::{Sizes, read_delays, read_rate};
use super::geometry::{self, Placement};
use super::variables::Variable;
use crate::{Result, refuse};

/// No more values than this are read at once, unless one measurement has more.
const BATCH_VALUES: usize = 32_000_000;

/// Each emitter of each measurement has an index, with the emitters running fastest.
pub struct SofaTaps<'a> {
    pub rate: f32,
    /// The file places its first receiver on the right of its second.
    pub names_right_ear_first: bool,
    file: &'a File,
    variable: Variable,
    sizes: Sizes,
}

impl<'a> SofaTaps<'a> {
    /// `is_fire` says that the emitters come before the taps, as in SOFA 1.0.
    pub fn open(file: &'a File, is_fire: bool) -> Result<Self> {
        let variable = Variable::required(file, "Data.IR")?;
        let sizes = Sizes::of(&variable, is_fire)?;
        let names_right_ear_first = geometry::names_right_ear_first(file, sizes);
        Ok(Self { rate: read_rate(file)?, names_right_ear_first, file, variable, sizes })
    }

    pub fn receivers(&self) -> usize {
        self.sizes.receivers
    }

    pub fn length(&self) -> usize {
        self.sizes.length
    }

    /// How far apart the file says that its first two receivers are.
    pub fn receivers_apart_metres(&self) -> f32 {
        geometry::between_receivers(self.file, self.sizes).norm()
    }

    pub fn placements(&self) -> Result<Vec<Placement>> {
        geometry::placements(self.file, self.sizes)
    }

    /// In samples, by index and receiver.
    pub fn delays(&self) -> Result<Array2<f32>> {
        read_delays(self.file, self.sizes)
    }

    /// Each receiver's taps, for each of the `wanted` indices.
    pub fn read(&self, wanted: &[usize]) -> Result<Vec<Vec<Vec<f32>>>> {
        let Sizes { receivers, length, emitters, .. } = self.sizes;
        // A chunk is inflated whole, so the measurements that share one are read together.
        let affordable = BATCH_VALUES / (receivers * length * emitters);
        let batch_size = self.variable.rows_per_chunk()?.min(affordable).max(1);
        let measurement = |slot: usize| wanted[slot] / emitters;
        let mut slots = Vec::from_iter(0..wanted.len());
        slots.sort_by_key(|&slot| wanted[slot]);

        let mut responses = vec![Vec::new(); wanted.len()];
        for batch in
            slots.chunk_by(|&a, &b| measurement(a) / batch_size == measurement(b) / batch_size)
        {
            let rows = measurement(batch[0])..measurement(batch[batch.len() - 1]) + 1;
            let values = self.variable.rows(rows.clone())?;
            let taps = Sizes { measurements: rows.len(), ..self.sizes }.arrange(values)?;
            for &slot in batch {
                let receivers = taps.index_axis(Axis(0), wanted[slot] - rows.start * emitters);
                if receivers.iter().any(|tap| !tap.is_finite()) {
                    refuse!("Data.IR holds values that are not finite numbers");
                }
                responses[slot] = receivers.outer_iter().map(|taps| taps.to_vec()).collect();
            }
        }
        Ok(responses)
    }
}
