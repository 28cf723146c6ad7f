//! What the hot loops are built from: the instruction sets, aligned buffers and an FFT.

mod buffer;
mod butterfly;
mod complex;
mod fft;
mod kernel;
mod shuffle;

pub use buffer::{Buffer, add, is_silent};
pub use butterfly::{FOLDED, halved, join, split};
pub use complex::{Bins, add_product, product, product_with_conjugate, rows, rows_mut, splat};
pub use fft::{ALL_PASSES, Fft};
pub use kernel::{
    Kernel, is_portable, multiply_add, multiply_subtract, out_of_line, vectors, vectors_mut,
};
pub use shuffle::{pair_halves, unpair_halves, unzip};
