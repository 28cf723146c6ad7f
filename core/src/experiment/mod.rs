//! Localization tests with listeners, after section 4.2 of Qi and Tao: plans, results and scores.

mod answer;
mod columns;
mod compare;
mod copies;
mod doubts;
mod export;
mod factor;
mod figure;
mod gathering;
mod head_path;
mod listener_score;
mod metric;
mod name;
mod omnibus;
mod packed;
mod plan;
mod plot;
mod pool;
mod preset;
mod quick;
mod ranks;
mod repertoire;
mod results;
mod row;
pub mod run;
mod score;
mod session;
mod setup;
#[cfg(test)]
mod simulations;
mod statistics;
mod summary;
mod torn;

pub use answer::Answer;
pub use columns::{AngleUnit, Columns};
pub use compare::{Basis, Comparison, MAX_COMPARED, compare, verdicts};
pub use doubts::notes;
pub use export::{DECIMALS, is_scores_csv, scores_csv};
pub use factor::Factor;
pub use figure::Figure;
pub use head_path::HeadPath;
pub use listener_score::ListenerScore;
pub use metric::{Metric, USUAL_TOLERANCE};
pub use omnibus::{Omnibus, omnibus};
pub use plan::{
    Attachment, Attachments, Condition, Directions, EarsChoice, Grading, HeadSource, Loaded,
    NamedHead, Order, Plan, Pointing, RecordedSound, Scale, SofaSource, Stimulus, Task, Trial,
    TrialRamp, TrialRoom, automation_csv, key_csv, parse_distances,
};
pub use plot::{guide_lines, plot, plot_measure, plot_responses};
pub use pool::Pool;
pub use preset::{StudyPreset, VST3_CLASS_ID};
pub use quick::{QuickTest, QuickVerdict};
pub use repertoire::{Repertoire, TrialSound};
pub use results::{ResultsFile, holds_results, load_results, parse_results};
pub use score::{ListenerRow, Score, listener_rows, score, score_by};
pub use session::Session;
pub use setup::{Material, Mode, Rig, Setup, Sitting};
pub use statistics::EffectSize;
