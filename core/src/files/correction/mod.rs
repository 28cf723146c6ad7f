//! Headphone corrections: the text files of Equalizer APO and the programs that write them, and
//! impulse responses.

mod folder;
mod parse;
mod remark;
mod response;
mod row;
mod stored;
#[cfg(test)]
mod tests;
mod words;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use self::folder::OwnFolder;
use self::parse::TextOrigin;
use super::read_text;
use crate::dsp::Equaliser;
use crate::dsp::equaliser::{Curve, EarFilters, MAX_BOOST_DB};
use crate::{Result, refuse};

/// For each text file.
const LIMIT_MB: u64 = 1;
/// The rate at which a file is judged as it is loaded.
const USUAL_RATE: f32 = 48_000.0;

/// What a correction's file says. It is stored as such a file, and checked again when it is read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Correction {
    /// Left and right.
    ears: [EarFilters; 2],
    notes: Vec<String>,
}

impl Correction {
    /// The correction, and the other files that it was read from.
    pub fn load(path: &Path) -> Result<(Self, Vec<PathBuf>)> {
        if response::is_audio(path) {
            let responses = response::read_responses(path)?;
            let ears = [responses.first(), responses.last()].map(|response| EarFilters {
                response: response.cloned(),
                ..EarFilters::default()
            });
            let correction = Self { ears, notes: Vec::new() }.judged();
            return Ok((correction.map_err(|error| error.in_file(path))?, Vec::new()));
        }
        read_text(path, LIMIT_MB, |text| {
            let mut folder = OwnFolder::of(path)?;
            let correction = parse::parse(text, TextOrigin::File(&mut folder))?.judged()?;
            Ok((correction, folder.named))
        })
    }

    /// Reads a text that names no other file.
    pub fn parse(text: &str) -> Result<Self> {
        parse::parse(text, TextOrigin::Alone)?.judged()
    }

    /// A curve for the left and the right ear, turned down so that neither boosts any of the
    /// curves' frequencies, be it in Equalizer APO or in the filters that play them here. Those
    /// filters stray by a few dB below 14 Hz, which is no reason to turn the music down.
    pub fn from_curves(curves: [Curve; 2]) -> Self {
        let points = || curves.iter().flat_map(|curve| &curve.0);
        let with_preamp = |peak_db: f64| {
            let preamp_db = Some(-(10.0 * peak_db).ceil() / 10.0);
            let ear = |curve| EarFilters { preamp_db, curves: vec![curve], ..Default::default() };
            Self { ears: curves.clone().map(ear), notes: Vec::new() }
        };
        let unlevelled = with_preamp(0.0).equaliser(USUAL_RATE);
        let played_db = points().flat_map(|point| unlevelled.gains_db(point.hz));
        let played_db = played_db.map(|db| db + unlevelled.excess_db());
        with_preamp(points().map(|point| point.db).chain(played_db).fold(f64::MIN, f64::max))
    }

    fn judged(mut self) -> Result<Self> {
        let excess_db = self.equaliser(USUAL_RATE).excess_db();
        if excess_db > 0.0 {
            let boost_db = MAX_BOOST_DB + excess_db;
            refuse!("it boosts by {boost_db:.1} dB, and the limit is {MAX_BOOST_DB} dB");
        }
        let is_flat = |ear: &EarFilters| {
            ear.filters.is_empty() && ear.curves.is_empty() && ear.response.is_none()
        };
        if self.ears.iter().all(is_flat) {
            self.notes.push("none of its filters is in use".to_owned());
        }
        Ok(self)
    }

    /// This allocates, and may take some milliseconds.
    pub fn equaliser(&self, rate: f32) -> Equaliser {
        Equaliser::new(&self.ears, rate)
    }

    /// What was done with the rows that could not be played as they stand, or could mean two things.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}
