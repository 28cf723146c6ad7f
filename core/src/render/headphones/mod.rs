//! Headphone correction from AutoEq's `ParametricEQ.txt`.

mod correction;
mod equaliser;

pub use correction::Correction;
pub use equaliser::{Equaliser, Headphones};

/// AutoEq writes ten.
const MAX_FILTERS: usize = 32;
