//! Measuring headphones on one's own ears, and correcting them.
//!
//! Each time that the headphones are put on is a [`Seating`]. A [`HeadphoneFit`] brings the mean of
//! several to a [`Target`], and a further seating shows in a [`FitCheck`] how well that holds.

mod check;
mod fault;
mod fit;
mod levels;
mod seating;
#[cfg(test)]
mod tests;

pub use check::FitCheck;
pub use fault::{SeatingCause, SeatingFault};
pub use fit::{DiffuseField, HeadphoneFit, LEAST_SEATINGS, SEATINGS, Target};
pub use levels::frequencies;
pub use seating::{LEAST_SEATING_SNR_DB, Seating, seating_sweeps};
