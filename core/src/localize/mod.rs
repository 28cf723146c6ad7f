//! Where sounds come from: Gaussian mixtures over the binaural cues of an auditory front end,
//! with the three classifiers of the paper on localizing in azimuth and elevation with hearing
//! aids, and the front end of May, van de Par and Kohlrausch, "A probabilistic model for robust
//! localization based on a binaural auditory front-end".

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
