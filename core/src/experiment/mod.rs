//! Localization tests with listeners, after section 4.2 of Qi and Tao: plans, results and scores.

mod answer;
mod columns;
mod compare;
mod condition;
mod export;
mod key;
mod metric;
mod plan;
mod plot;
mod pool;
mod results;
pub mod run;
mod score;
mod session;
#[cfg(test)]
mod simulations;
mod statistics;
mod summary;
mod trials;

pub use answer::{Answer, Side};
pub use columns::{AngleUnit, Columns};
pub use compare::{Basis, Comparison, compare, comparisons, verdicts};
pub use condition::Condition;
pub use export::{is_scores_csv, scores_csv};
pub use key::{automation_csv, key_csv};
pub use metric::{Metric, USUAL_TOLERANCE};
pub use plan::{Directions, Plan, Stimulus};
pub use plot::{guide_lines, plot};
pub use pool::Pool;
pub use results::{holds_results, load_results, parse_results};
pub use score::{Factor, Figure, ListenerScore, Score, score, score_by};
pub use session::{Mode, Session, Setup};
pub use trials::{TRAINING_TRIALS, Trial};
