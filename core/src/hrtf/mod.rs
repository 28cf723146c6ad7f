//! Head-related transfer functions: as measured, as played, and as files.

mod coverage;
mod fill;
mod import;
pub mod metrics;
mod onset;
mod responses;
mod set;
pub mod sofa;
mod spectra;
pub mod sphere;

pub use coverage::Coverage;
pub use fill::fill_gaps;
pub use import::ImportedHrtf;
pub use onset::{measure_itd, onset_seconds};
pub use responses::Responses;
pub use set::{HrtfSet, MAX_ITD_SECONDS, MinimumPhasePair, RATES, filter_length};
pub use spectra::{BIN_HZ, BINS, Spectra};
