//! Linear algebra on symmetric, positive definite matrices, such as covariances.

use nalgebra::{Cholesky, DMatrix, Dyn};
use ndarray::{Array2, ArrayView2, ShapeBuilder};

/// A covariance, factored so that equations in it are quick to solve.
pub struct Factored(Cholesky<f32, Dyn>);

impl Factored {
    /// The caller makes `covariance` positive definite, by adding noise to its diagonal.
    pub fn new(covariance: ArrayView2<f32>) -> Self {
        Self(Cholesky::new_unchecked(to_matrix(covariance)))
    }

    /// The inverse times each of `columns`.
    pub fn solve(&self, columns: ArrayView2<f32>) -> Array2<f32> {
        to_array(self.0.solve(&to_matrix(columns)))
    }

    pub fn inverse(&self) -> Array2<f32> {
        to_array(self.0.inverse())
    }

    pub fn ln_determinant(&self) -> f32 {
        self.0.ln_determinant()
    }
}

fn to_matrix(array: ArrayView2<f32>) -> DMatrix<f32> {
    DMatrix::from_fn(array.nrows(), array.ncols(), |row, column| array[[row, column]])
}

fn to_array(matrix: DMatrix<f32>) -> Array2<f32> {
    Array2::from_shape_vec(matrix.shape().f(), matrix.data.into()).expect("the shape is its own")
}

/// The middle one of `values`, which must not be empty; the upper of two.
pub fn median(values: impl IntoIterator<Item = f32>) -> f32 {
    let mut values = Vec::from_iter(values);
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f32::total_cmp).1
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn a_small_system_is_solved_as_by_hand() {
        let factored = Factored::new(array![[4.0, 2.0], [2.0, 3.0]].view());
        let solution = factored.solve(array![[8.0, 2.0, 4.0], [8.0, 3.0, 2.0]].view());
        let errors = solution - array![[1.0, 0.0, 1.0], [2.0, 1.0, 0.0]];
        assert!(errors.iter().all(|error| error.abs() < 1e-5));
        assert!((factored.ln_determinant() - 8f32.ln()).abs() < 1e-5);
    }
}
