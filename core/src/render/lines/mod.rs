//! Delay lines, which are read a vector at a time.

mod delay_lines;
mod interpolator;
mod tiles;

pub use delay_lines::{InputWindow, Ring, copy_sanitised, onset, sanitise};
pub use interpolator::{Interpolator, PHASES, Slide, TAPS};
pub use tiles::{accumulate, tiles, tiles_mut};
