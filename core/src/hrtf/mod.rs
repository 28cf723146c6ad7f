//! Head-related transfer functions: as measured, as played, and as files.

mod compact;
mod coverage;
mod fill;
pub mod hesuvi;
mod import;
pub mod metrics;
mod onset;
mod packing;
pub mod population;
mod responses;
mod set;
pub mod sofa;
mod spectra;
pub mod sphere;

pub use compact::CompactSpectra;
pub use coverage::Coverage;
pub use import::ImportedHrtf;
pub use onset::{measure_itd, onset_seconds};
pub use population::{ItdNoise, Population};
pub use responses::Responses;
pub(crate) use set::check_rate;
pub use set::{HrtfSet, MAX_ITD_SECONDS, MinimumPhasePair, RATES, filter_length};
pub use spectra::{BIN_HZ, BINS, Spectra, sample_bins, warp};
