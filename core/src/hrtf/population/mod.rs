//! Completes a head from a few measured directions, as a blend of many measured ears.
//!
//! This is eq. 5 of Qi and Tao, "Sparsity-Constrained Weight Mapping for Head-Related Transfer
//! Functions Individualization from Anthropometric Features": weights that are fitted to the
//! listener's own spectra. Here ridge regression finds them, for each ear and frequency band.

mod examples;
mod itd;
mod regression;

use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

use ndarray::{Array2, Array3, Axis, s};
use serde::{Deserialize, Serialize};

pub use self::examples::{FEATURES, features};
pub use self::itd::ItdNoise;
use self::regression::Regression;
use super::compact::CompactSpectra;
use super::{BINS, Spectra};
use crate::geometry::{Corners, Direction, Triangulation, nearest};

/// Blending blurs the notches, which lie a little differently in each ear. So detail that is finer
/// than a Gaussian of this many bins is raised by this share, which leaves the contrast below that
/// of real heads.
const DETAIL_BINS: f32 = 3.0;
const DETAIL_GAIN: f32 = 0.3;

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
    /// A take is judged by several fits at the same directions, and then completed by another.
    #[serde(skip)]
    last_regression: Mutex<Option<Arc<Regression>>>,
}

/// What was measured of one ear, as if it were a left ear.
struct MeasuredEar {
    directions: Vec<Direction>,
    /// Direction, feature.
    features: Array2<f32>,
    /// For each direction, its index among those of the measured head.
    sources: Vec<usize>,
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
        Self {
            directions,
            ears,
            itd_seconds,
            mesh: OnceLock::new(),
            last_regression: Mutex::new(None),
        }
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

    /// The whole head that best explains the `measured` directions, of which there should be a few
    /// dozen at most. Whatever they all share, such as a loudspeaker's response, is ignored.
    pub fn complete(&self, measured: &Spectra, noise: ItdNoise) -> Spectra {
        let weights =
            self.for_each_ear(measured, |regression, ear| regression.weights(ear.features.view()));
        self.head(self.blend(&weights).map(sharpened), self.complete_itd(measured, noise))
    }

    /// By how many dB each direction of `measured` differs from what the others predict for it:
    /// direction, ear, feature.
    pub fn cross_validate(&self, measured: &Spectra) -> Array3<f32> {
        let ears = self.for_each_ear(measured, |regression, ear| {
            let errors = regression.left_out_errors(ear.features.view());
            let mut in_order = errors.clone();
            for (row, &source) in errors.outer_iter().zip(&ear.sources) {
                in_order.row_mut(source).assign(&row);
            }
            in_order
        });
        ndarray::stack![Axis(1), ears[0], ears[1]]
    }

    /// Nearly all the cost lies in making the regression, so the two ears share one if the
    /// directions are their own mirror images.
    fn for_each_ear<T>(
        &self,
        measured: &Spectra,
        work: impl Fn(&Regression, &MeasuredEar) -> T,
    ) -> [T; 2] {
        let directions = &measured.directions;
        let levels = |ear| features(measured.db.slice(s![.., ear, ..]));
        let in_order = Vec::from_iter(0..directions.len());
        let left =
            MeasuredEar { directions: directions.clone(), features: levels(0), sources: in_order };
        let regression = self.regression(&left.directions);
        let left_result = work(&regression, &left);

        let mirrors = mirrors(directions);
        let is_symmetric = directions.iter().enumerate().all(|(index, direction)| {
            mirrors[mirrors[index]] == index
                && direction.mirrored().angle_to(directions[mirrors[index]]) < 1.0
        });
        if is_symmetric {
            let features = levels(1).select(Axis(0), &mirrors);
            let right = MeasuredEar { features, sources: mirrors, ..left };
            return [left_result, work(&regression, &right)];
        }
        let directions = directions.iter().map(|direction| direction.mirrored()).collect();
        let right = MeasuredEar { directions, features: levels(1), ..left };
        [left_result, work(&self.regression(&right.directions), &right)]
    }

    fn regression(&self, directions: &[Direction]) -> Arc<Regression> {
        let mut last = self.last_regression.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|regression| regression.directions != directions);
        last.get_or_insert_with(|| Arc::new(Regression::new(self, directions))).clone()
    }

    /// A head on the grid, from two left ears.
    fn head(&self, [left, right]: [Array2<f32>; 2], itd_seconds: Vec<f32>) -> Spectra {
        let mut db = Array3::zeros((self.directions.len(), 2, BINS));
        db.index_axis_mut(Axis(1), 0).assign(&left);
        db.index_axis_mut(Axis(1), 1).assign(&right.select(Axis(0), &mirrors(&self.directions)));
        Spectra { directions: self.directions.clone(), db, itd_seconds }
    }
}

/// Each row, a spectrum, with its notches and peaks made sharper.
fn sharpened(spectra: Array2<f32>) -> Array2<f32> {
    let mut blur = Array2::from_shape_fn((BINS, BINS), |(from, to)| {
        let distance = from.abs_diff(to) as f32 / DETAIL_BINS;
        if distance < 4.0 { (-0.5 * distance * distance).exp() } else { 0.0 }
    });
    blur /= &blur.sum_axis(Axis(0));
    DETAIL_GAIN * (&spectra - spectra.dot(&blur)) + spectra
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
