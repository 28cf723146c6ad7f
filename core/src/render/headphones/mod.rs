//! Headphone correction, from the text files of Equalizer APO and the programs that write them.
//!
//! A [`Correction`] is what a file says, an [`Equaliser`] is that at one sample rate, and
//! [`Headphones`] plays it.

mod correction;
mod equaliser;
mod filter;
mod graphic;
mod parse;
mod player;
mod row;
mod section;
#[cfg(test)]
mod tests;
mod words;

pub use correction::Correction;
pub use equaliser::Equaliser;
pub use player::Headphones;

/// For each ear. AutoEq writes 10, REW 20, and Peace 31.
const MAX_FILTERS: usize = 64;

/// A correction that ends up louder than this anywhere is a slip of the keyboard.
const MAX_BOOST_DB: f64 = 24.0;
