use std::fmt::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::filter::Filter;
use super::graphic::Curve;
use super::{Equaliser, MAX_BOOST_DB, parse};
use crate::files::read_text;
use crate::{Error, Result, refuse};

/// The rate at which a file is judged as it is loaded.
const USUAL_RATE: f32 = 48_000.0;

/// How a note begins in the stored text.
const NOTE: &str = "# ";

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Ear {
    /// `None` without a `Preamp` line.
    pub preamp_db: Option<f64>,
    pub filters: Vec<Filter>,
    pub curves: Vec<Curve>,
}

/// What a correction's file says. It is stored as such a file, and checked again when it is read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Correction {
    /// Left and right.
    pub(super) ears: [Ear; 2],
    pub(super) notes: Vec<String>,
}

impl Correction {
    pub fn load(path: &Path) -> Result<Self> {
        read_text(path, 1, Self::parse)
    }

    pub fn parse(text: &str) -> Result<Self> {
        if text.starts_with("RIFF") {
            refuse!("it is an impulse response; choose ParametricEQ.txt or GraphicEQ.txt");
        }
        let mut correction = parse::parse(text, parse::groups_thousands(text))?;
        let excess_db = Equaliser::new(&correction, USUAL_RATE).excess_db();
        if excess_db > 0.0 {
            let boost_db = MAX_BOOST_DB + excess_db;
            refuse!("it boosts by {boost_db:.1} dB, and the limit is {MAX_BOOST_DB} dB");
        }
        if correction.ears.iter().all(|ear| ear.filters.is_empty() && ear.curves.is_empty()) {
            correction.notes.push("none of its filters is in use".to_owned());
        }
        Ok(correction)
    }

    /// What was done with the rows that could not be played as they stand, or could mean two things.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

impl Ear {
    fn write(&self, text: &mut String) -> std::fmt::Result {
        if let Some(preamp_db) = self.preamp_db {
            writeln!(text, "Preamp: {preamp_db} dB")?;
        }
        for (filter, number) in self.filters.iter().zip(1..) {
            writeln!(text, "Filter {number}: ON {filter}")?;
        }
        self.curves.iter().try_for_each(|curve| writeln!(text, "GraphicEQ: {curve}"))
    }
}

/// The stored text never groups thousands. Its boost is not judged again, as the equaliser holds
/// the limit whatever it is given.
impl TryFrom<String> for Correction {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let notes = text.lines().filter_map(|line| line.strip_prefix(NOTE)).map(str::to_owned);
        Ok(Self { notes: notes.collect(), ..parse::parse(&text, false)? })
    }
}

impl From<Correction> for String {
    fn from(correction: Correction) -> Self {
        let mut text: String =
            correction.notes.iter().map(|note| format!("{NOTE}{note}\n")).collect();
        let [left, right] = &correction.ears;
        let sections = match left == right {
            true if *left == Ear::default() => vec![("Filter 1: ON None\n", left)],
            true => vec![("", left)],
            false => vec![("Channel: L\n", left), ("Channel: R\n", right)],
        };
        for (heading, ear) in sections {
            text += heading;
            ear.write(&mut text).expect("a string takes any text");
        }
        text
    }
}
