//! The results that are open, and their scores.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use earprint_core::experiment::{Answer, Score, score};

#[derive(Clone)]
pub struct Results {
    /// By file, so that none is pooled twice.
    files: BTreeMap<PathBuf, Vec<Answer>>,
    /// An answer is correct within this many degrees of its target.
    pub tolerance: f32,
    pub scores: Vec<Score>,
}

impl Default for Results {
    fn default() -> Self {
        Self { files: BTreeMap::new(), tolerance: Self::PAPERS_TOLERANCE, scores: Vec::new() }
    }
}

impl Results {
    pub const PAPERS_TOLERANCE: f32 = 20.0;

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.keys().map(PathBuf::as_path)
    }

    /// This file alone, at the same tolerance.
    pub(super) fn replaced(&self, file: PathBuf, answers: Vec<Answer>) -> Self {
        let mut results = Self { tolerance: self.tolerance, ..Self::default() };
        results.add(file, answers);
        results
    }

    pub(super) fn add(&mut self, file: PathBuf, answers: Vec<Answer>) {
        self.files.insert(file.canonicalize().unwrap_or(file), answers);
        self.rescore();
    }

    pub(super) fn set_tolerance(&mut self, degrees: f32) {
        self.tolerance = degrees;
        self.rescore();
    }

    fn rescore(&mut self) {
        let answers: Vec<_> = self.files.values().flatten().cloned().collect();
        self.scores = score(&answers, self.tolerance);
    }
}
