//! Where sounds come from.
//!
//! With two ears, Gaussian mixtures over the cues of onsets and held sounds find the sources' lateral
//! angles (`lateral`), and the spectrum tells where on its cone a single source lies (`spectral`).
//! A [`Model`] is one of the paper's classifiers: it serves a hearing aid, and a known head when
//! there are several sources. "The paper" and its equations are those of docs/localizer.md.
//!
//! The `lab` crate fits what carries over between heads, and the public modules are those that it
//! needs for that.

pub mod bands;
mod cache;
mod classifier;
pub mod cues;
mod ears;
mod estimate;
mod evidence;
pub mod gammatone;
mod gate;
pub mod gmm;
mod knowledge;
pub mod lateral;
mod localizer;
mod model;
mod plot;
pub mod spectral;
mod stage;
#[cfg(test)]
mod tests;
mod tracks;
mod training;
mod verdict;
mod voting;

pub use cache::train_cached;
pub use classifier::{Classifier, Coordinate};
pub use estimate::{Estimate, HeardSource, Map};
pub use knowledge::{AnyHead, Knowledge, KnownHead};
pub use localizer::Localizer;
pub use model::{Cell, Model};
pub use plot::plot;
pub use stage::{Soundstage, with_unit_power};
pub use training::{Excerpt, OnProgress, Recipe, hearing_aid_on_a_sphere, rings};
pub use verdict::Verdict;

/// Every cue is measured once in 10 ms.
pub const FRAMES_PER_SECOND: f32 = 100.0;
const MAX_SOURCES: usize = 3;
/// Directions within this many degrees are taken for one source.
const SOURCE_WIDTH: f32 = 17.0;
