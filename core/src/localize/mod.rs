//! Where sounds come from: Gaussian mixtures over the binaural cues of an auditory front end.
//! "The paper" and its equations are those of docs/localizer.md.

mod bands;
mod cache;
mod classifier;
mod cues;
mod estimate;
mod gammatone;
mod gate;
mod gmm;
mod localizer;
mod model;
mod plot;
mod stage;
#[cfg(test)]
mod tests;
mod training;

pub use cache::train_cached;
pub use classifier::{Classifier, Coordinate};
pub use estimate::{Estimate, Source};
pub use gate::Verdict;
pub use localizer::Localizer;
pub use model::Model;
pub use plot::plot;
pub use stage::Stage;
pub use training::{Progress, Recipe, hearing_aid_on_a_sphere};
