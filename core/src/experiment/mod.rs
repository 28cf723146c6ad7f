//! Localization tests with listeners, after section 4.2 of Qi and Tao: plans, results and scores.

mod condition;
mod key;
mod plan;
mod plot;
mod results;
pub mod run;
mod score;
mod session;
mod trials;

pub use condition::Condition;
pub use key::{automation_csv, key_csv};
pub use plan::{Directions, Plan, Stimulus};
pub use plot::{guide_lines, plot};
pub use results::{Answer, holds_results, load_results, parse_results};
pub use score::{Figure, Score, comparisons, score};
pub use session::{Mode, Session, Setup};
pub use trials::{TRAINING_TRIALS, Trial};
