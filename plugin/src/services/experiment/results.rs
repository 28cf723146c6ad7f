//! The results that are open, and their scores.

use std::path::Path;
use std::sync::Arc;

use earprint_core::Result;
use earprint_core::experiment::{
    Factor, Figure, MAX_COMPARED, Metric, Pool, QuickTest, ResultsFile, Score, USUAL_TOLERANCE,
    listener_rows, notes, score_by, verdicts,
};

/// A window draws every row in every frame.
const MAX_SHOWN_LISTENERS: usize = 200;

/// How the user wants them scored.
#[derive(Clone, PartialEq)]
pub struct Scoring {
    /// An answer is correct within this many degrees of its target.
    pub tolerance: f32,
    pub factor: Factor,
    /// The measure that the verdicts are on.
    pub metric: Metric,
}

impl Default for Scoring {
    fn default() -> Self {
        Self { tolerance: USUAL_TOLERANCE, factor: Factor::Condition, metric: Metric::Correct }
    }
}

#[derive(Default)]
pub struct Results {
    files: Arc<Vec<ResultsFile>>,
    pool: Pool,
    pub scoring: Scoring,
    pub scores: Vec<Score>,
    /// Each listener's name, and their figure in each condition for the measure of the verdicts.
    pub listeners: Vec<(String, Vec<Option<Figure>>)>,
    pub notes: Vec<String>,
    pub verdicts: Vec<String>,
    pub is_quick_test: bool,
    /// Every answer names its stimulus, and there is more than one.
    pub has_stimuli: bool,
}

impl Results {
    pub(super) fn new(mut files: Vec<ResultsFile>, scoring: Scoring) -> Result<Self> {
        for file in &mut files {
            file.path = file.path.canonicalize().unwrap_or(file.path.clone());
        }
        Self::scored(Pool::new(files.clone()), Arc::new(files), scoring)
    }

    /// A file that is open already is replaced.
    pub(super) fn with_file(&self, file: ResultsFile) -> Result<Self> {
        let path = file.path.canonicalize().unwrap_or(file.path.clone());
        let mut files = self.files.to_vec();
        files.retain(|other| other.path != path);
        files.push(file);
        Self::new(files, self.scoring.clone())
    }

    pub(super) fn with_scoring(&self, scoring: Scoring) -> Result<Self> {
        Self::scored(self.pool.clone(), self.files.clone(), scoring)
    }

    fn scored(pool: Pool, files: Arc<Vec<ResultsFile>>, mut scoring: Scoring) -> Result<Self> {
        let has_stimuli = pool.has_stimuli();
        if !has_stimuli {
            scoring.factor = Factor::Condition;
        }
        let scores = score_by(&pool, scoring.factor, scoring.tolerance)?;
        let metrics = Score::measured(&scores);
        if !metrics.contains(&scoring.metric) {
            scoring.metric = metrics.first().cloned().unwrap_or_default();
        }
        let answers = pool.quick_test_answers();
        let quick_test = QuickTest::recognise(&answers);
        let is_quick_test = quick_test.is_some();
        let verdicts = match quick_test {
            Some(test) => vec![test.sentence()],
            None => verdicts(&scores, &scoring.metric),
        };
        let mut notes = notes(&pool, &scores);
        let has_rows = Score::are_of_group(&scores) && scores.len() <= MAX_COMPARED;
        let rows = if has_rows { listener_rows(&scores) } else { Vec::new() };
        if rows.len() > MAX_SHOWN_LISTENERS {
            notes.push(format!(
                "The first {MAX_SHOWN_LISTENERS} listeners are listed. Export… has all."
            ));
        }
        let listeners = (rows.iter().take(MAX_SHOWN_LISTENERS))
            .map(|row| (row.listener.to_owned(), row.figures(scores.len(), &scoring.metric)))
            .collect();
        Ok(Self {
            files,
            pool,
            scoring,
            scores,
            listeners,
            notes,
            verdicts,
            is_quick_test,
            has_stimuli,
        })
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|file| file.path.as_path())
    }
}
