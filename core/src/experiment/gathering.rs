//! Which results files belong together. Every test saves into one folder, whatever its plan, so the
//! set-up records beside them are asked.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::name::counted;
use super::{Columns, Mode, Plan, Scale, Setup};
use crate::{Error, Result, refuse};

pub struct Gathered {
    pub paths: Vec<PathBuf>,
    /// What was left out or mixed, in sentences for the user.
    pub notes: Vec<String>,
}

impl Gathered {
    /// The files that the `paths` stand for. Whoever names files of several plans means to pool
    /// them, as for two groups. A folder may hold them by chance, and is refused.
    pub fn new(paths: &[PathBuf], columns: &Columns) -> Result<Self> {
        let (mut tests, mut notes) = (Vec::new(), Vec::new());
        for path in paths {
            match path.is_dir() {
                true => tests.append(&mut tests_in(path, columns, &mut notes)?),
                false => tests.push(Test::of(path.clone())),
            }
        }
        require_same_scales(&tests)?;
        if let Some(names) = of_different_plans(&tests) {
            notes.push(format!("Tests of different plans are scored together, such as {names}."));
        }
        Ok(Self { paths: tests.into_iter().map(|test| test.path).collect(), notes })
    }
}

struct Test {
    path: PathBuf,
    /// `None` without a set-up record, as for another lab's file.
    design: Option<Design>,
    scales: Vec<Scale>,
}

#[derive(PartialEq)]
enum Design {
    Planned(Box<Plan>),
    Quick,
    DirectLanes,
}

impl Test {
    fn of(path: PathBuf) -> Self {
        let Ok(Setup { mode, plan, .. }) = Setup::beside(&path) else {
            return Self { path, design: None, scales: Vec::new() };
        };
        let design = match mode {
            Mode::Guided | Mode::TrialLane => Design::Planned(Box::new(plan.design())),
            Mode::Quick => Design::Quick,
            Mode::DirectLanes => Design::DirectLanes,
        };
        Self { path, design: Some(design), scales: plan.task.ratings }
    }

    fn is_quick(&self) -> bool {
        self.design == Some(Design::Quick)
    }
}

fn tests_in(folder: &Path, columns: &Columns, notes: &mut Vec<String>) -> Result<Vec<Test>> {
    let name = folder.display();
    let mut files = csv_files_in(folder).map_err(|error| Error::from(error).in_file(folder))?;
    for other in files.extract_if(.., |file| columns.are_missing_from(file)) {
        notes.push(format!("{}: left out, as it lacks the columns of results.", other.display()));
    }
    if files.is_empty() {
        refuse!("{name} has no CSV file with the columns of results");
    }
    let mut tests = Vec::from_iter(files.into_iter().map(Test::of));
    let quick = tests.iter().filter(|test| test.is_quick()).count();
    if 0 < quick && quick < tests.len() {
        tests.retain(|test| !test.is_quick());
        notes.push(format!("{name}: left out {}.", counted(quick, "quick test")));
    }
    if let Some(names) = of_different_plans(&tests) {
        refuse!(
            "{name} holds tests of different plans, such as {names}; give each plan a folder of its \
             own, or name the files to score together"
        );
    }
    Ok(tests)
}

/// By name. Hidden ones are left out, such as those that macOS puts beside files on a shared disk.
fn csv_files_in(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if name.ends_with(".csv") && !name.starts_with('.') {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}

/// The names of the first two that differ, for a sentence.
fn of_different_plans(tests: &[Test]) -> Option<String> {
    let mut known = tests.iter().filter(|test| test.design.is_some());
    let first = known.next()?;
    let other = known.find(|test| test.design != first.design)?;
    Some(format!("{} and {}", first.path.display(), other.path.display()))
}

/// A mean of ratings from 1 to 7 and from 0 to 100 would mean nothing.
fn require_same_scales(tests: &[Test]) -> Result<()> {
    let mut first_uses = HashMap::new();
    for Test { path, scales, .. } in tests {
        for Scale { name, grading, .. } in scales {
            let (first, first_grading) = *first_uses.entry(name).or_insert((path, grading));
            if grading != first_grading {
                let (first, path) = (first.display(), path.display());
                refuse!("{first} and {path} rate {name} on different scales; score them apart");
            }
        }
    }
    Ok(())
}
