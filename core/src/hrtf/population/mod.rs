//! Completes a head from a few measured directions, as a blend of many measured ears.
//!
//! This is eq. 5 of Qi and Tao, "Sparsity-Constrained Weight Mapping for Head-Related Transfer
//! Functions Individualization from Anthropometric Features": weights that are fitted to the
//! listener's own spectra. Here ridge regression finds them, for each ear and frequency band.

mod completion;
mod examples;
mod itd;
mod regression;

use std::sync::{LazyLock, OnceLock};

use ndarray::{Array2, Array3, Axis};
use serde::{Deserialize, Serialize};

pub use self::completion::Completion;
pub use self::examples::{FEATURES, features};
pub use self::itd::ItdNoise;
use super::compact::CompactSpectra;
use super::{BINS, Spectra};
use crate::geometry::{Corners, Direction, Triangulation, nearest};

static EMBEDDED: LazyLock<Population> = embedded_model!("population");

/// Many people's ears and ITDs, on one grid that holds its own mirror image.
#[derive(Serialize, Deserialize)]
pub struct Population {
    directions: Vec<Direction>,
    /// Two for each head. A right ear is mirrored, so that all are left ears.
    ears: CompactSpectra,
    /// Head, direction.
    itd_seconds: Array2<f32>,
    #[serde(skip)]
    mesh: OnceLock<Triangulation>,
}

impl Population {
    /// Goes before the credit of a file whose gaps were filled.
    pub const CREDIT: &str = "The directions that the source lacked were filled in by Earprint, from \
        CIPIC (Algazi, Duda, Thompson and Avendano 2001. Copyright (c) 2001 The Regents of the \
        University of California. All Rights Reserved) and HUTUBS (Brinkmann et al. 2019, TU \
        Berlin, CC BY 4.0).";

    /// The ears of CIPIC and HUTUBS.
    pub fn embedded() -> &'static Self {
        &EMBEDDED
    }

    pub fn new(directions: Vec<Direction>, ears: CompactSpectra, itd_seconds: Array2<f32>) -> Self {
        Self { directions, ears, itd_seconds, mesh: OnceLock::new() }
    }

    pub fn directions(&self) -> &[Direction] {
        &self.directions
    }

    pub fn mesh(&self) -> &Triangulation {
        self.mesh.get_or_init(|| {
            Triangulation::new(&self.directions).expect("the grid was triangulated in training")
        })
    }

    /// Where each of `directions` lies on the grid.
    pub fn locate(&self, directions: impl IntoIterator<Item = Direction>) -> Vec<Corners> {
        self.mesh().locate_all(directions)
    }

    /// The mean head at any directions.
    pub fn mean_at(&self, directions: &[Direction]) -> Spectra {
        let mean = self.ears.mean();
        let itd_seconds = self.itd_examples(&self.directions).mean_axis(Axis(0));
        self.head([mean.clone(), mean.clone()], itd_seconds.expect("there are heads").to_vec())
            .resample(directions, &self.locate(directions.iter().copied()))
    }

    /// A head on the grid, from two left ears.
    fn head(&self, [left, right]: [Array2<f32>; 2], itd_seconds: Vec<f32>) -> Spectra {
        let mut db = Array3::zeros((self.directions.len(), 2, BINS));
        db.index_axis_mut(Axis(1), 0).assign(&left);
        db.index_axis_mut(Axis(1), 1).assign(&right.select(Axis(0), &mirrors(&self.directions)));
        Spectra { directions: self.directions.clone(), db, itd_seconds }
    }
}

/// For each direction, the index of the one nearest to its mirror image.
pub fn mirrors(directions: &[Direction]) -> Vec<usize> {
    directions.iter().map(|direction| nearest(directions, direction.mirrored())).collect()
}

/// The rows of `table`, one for each direction of the grid, interpolated to other directions.
fn interpolate_rows(table: ndarray::ArrayView2<f32>, places: &[Corners]) -> Array2<f32> {
    let mut rows = Array2::zeros((places.len(), table.ncols()));
    for (mut row, corners) in rows.outer_iter_mut().zip(places) {
        for &(corner, weight) in corners {
            row.scaled_add(weight, &table.row(corner));
        }
    }
    rows
}
