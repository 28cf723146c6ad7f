use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use ndarray::{Array3, s};
use serde::{Deserialize, Serialize};

use super::fill::FILL_DIRECTIONS;
use super::sofa::SofaFile;
use super::{BINS, Coverage, HrtfSet, MAX_ITD_SECONDS, Population, Spectra};
use crate::geometry::{Direction, nearest, thin};
use crate::{Error, Result, refuse};

/// As many as fit in 2 MB of a project beside the filled gaps; they lie 4° apart.
const MAX_DIRECTIONS: usize = 2400;

/// A direction is stored as azimuth, elevation, ITD and two spectra, in 16-bit steps.
const RECORD: usize = 3 + 2 * BINS;
const STEPS_PER_DEGREE: f32 = 100.0;
const STEPS_PER_SECOND: f32 = 1e7;
const STEPS_PER_DB: f32 = 64.0;

/// A user's HRTF in the form that a project stores. What plays is made from this form alone, so
/// it sounds the same with or without the file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ImportedHrtf {
    pub name: String,
    /// The file's authors and licence, which go into an export.
    pub credit: String,
    pub coverage: Coverage,
    /// Little-endian records in base 64.
    data: String,
    /// What equalisation took from the left ear and then the right, in steps for each bin.
    /// Empty in what version 0.1.0 stored.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    removed: Vec<i16>,
}

impl ImportedHrtf {
    pub fn load(path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Self::new(&name, SofaFile::read(path)?).map_err(|error| error.in_file(path))
    }

    pub fn new(name: &str, file: SofaFile) -> Result<Self> {
        Self::filled_from(name, file, Population::embedded())
    }

    /// With the file's gaps filled from another population than the embedded one.
    pub fn filled_from(name: &str, file: SofaFile, population: &Population) -> Result<Self> {
        let all = file.responses;
        if all.microphones() != 2 {
            refuse!("it has {} receivers, and an HRTF has the two ears", all.microphones());
        }
        // Rounded first, so that one grid gives one mesh however its file wrote the positions.
        let rounded: Vec<_> = all.directions.iter().map(|&d| from_steps(to_steps(d))).collect();
        let kept = thin(&rounded, MAX_DIRECTIONS);
        let mut spectra = Spectra::measure(&all.select(&kept));
        spectra.directions = kept.iter().map(|&index| rounded[index]).collect();
        // Beyond this lies the recording's anti-alias filter, not the ear.
        spectra.hold_above((0.46 * all.rate).min(20_000.0));
        let elevations = || rounded.iter().map(|direction| direction.elevation());
        let coverage = Coverage {
            directions: rounded.len(),
            kept: kept.len(),
            lowest_elevation: elevations().fold(90.0, f32::min),
            highest_elevation: elevations().fold(-90.0, f32::max),
            rate: all.rate,
            distance_metres: file.distance_metres,
            elsewhere: file.elsewhere,
            faulty: file.faulty,
            lacks_itd: spectra.itd_seconds[nearest(&spectra.directions, Direction::LEFT)]
                - spectra.itd_seconds[nearest(&spectra.directions, Direction::LEFT.mirrored())]
                < 400e-6,
            filled: population.fill_gaps(&mut spectra),
            mirrored: file.mirrored,
            ears_exchanged: file.ears_exchanged,
            reflections_db: file.reflections_db,
        };
        let mut credit = file.credit;
        if coverage.filled > 0.0 {
            credit = format!("{} {credit}", Population::CREDIT);
        }
        let measured_db = spectra.db.clone();
        let equalised = HrtfSet::new(spectra)?;
        let data = encode(equalised.spectra());
        let removed = encode_removed(measured_db - &equalised.spectra().db);
        let imported = Self { name: name.to_owned(), credit, coverage, data, removed };
        imported.hrtf().map(|_| imported)
    }

    /// The directions, spectra and ITDs as they are stored, which alone decide what plays.
    pub fn stored_form(&self) -> &str {
        &self.data
    }

    /// Fails if the stored form has been damaged.
    pub fn hrtf(&self) -> Result<HrtfSet> {
        let damaged = || Error::new(format!("the stored copy of {} is damaged", self.name));
        let bytes = BASE64_STANDARD.decode(&self.data).map_err(|_| damaged())?;
        let steps: Vec<i16> =
            bytes.as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair)).collect();
        let (records @ [_, ..], []) = steps.as_chunks::<RECORD>() else { return Err(damaged()) };
        if records.len() > MAX_DIRECTIONS + FILL_DIRECTIONS {
            return Err(damaged());
        }
        let level = |(row, ear, bin): (usize, usize, usize)| {
            f32::from(records[row][3 + ear * BINS + bin]) / STEPS_PER_DB
        };
        HrtfSet::new(Spectra {
            directions: records.iter().map(|record| from_steps([record[0], record[1]])).collect(),
            db: Array3::from_shape_fn((records.len(), 2, BINS), level),
            itd_seconds: records
                .iter()
                .map(|record| f32::from(record[2]) / STEPS_PER_SECOND)
                .collect(),
        })
        .map_err(|_| damaged())
    }

    /// With the file's own frequency response, which [`Self::hrtf`] equalises away.
    pub fn unequalised(&self) -> Result<HrtfSet> {
        let levels = self.removed.iter().map(|&steps| f32::from(steps) / STEPS_PER_DB).collect();
        let Ok(removed_db) = ndarray::Array2::from_shape_vec((2, BINS), levels) else {
            refuse!("only the equalised form of {} is stored; load the file again", self.name);
        };
        Ok(self.hrtf()?.coloured(&removed_db))
    }
}

fn encode(spectra: &Spectra) -> String {
    const _: () = assert!(MAX_ITD_SECONDS * STEPS_PER_SECOND < i16::MAX as f32);
    let mut steps = Vec::new();
    for (index, &direction) in spectra.directions.iter().enumerate() {
        steps.extend(to_steps(direction));
        steps.push((spectra.itd_seconds[index] * STEPS_PER_SECOND).round() as i16);
        steps.extend(
            spectra.db.slice(s![index, .., ..]).iter().map(|db| (db * STEPS_PER_DB).round() as i16),
        );
    }
    BASE64_STANDARD.encode(steps.into_iter().flat_map(i16::to_le_bytes).collect::<Vec<_>>())
}

/// Equalisation takes the same from every direction. Its overall gain is left out.
fn encode_removed(removed_db: Array3<f32>) -> Vec<i16> {
    let common = removed_db.sum_axis(ndarray::Axis(0)) / removed_db.dim().0 as f32;
    let gain_db = common.sum() / common.len() as f32;
    common.iter().map(|db| ((db - gain_db) * STEPS_PER_DB).round() as i16).collect()
}

fn to_steps(direction: Direction) -> [i16; 2] {
    match [direction.azimuth(), direction.elevation()]
        .map(|angle| (angle * STEPS_PER_DEGREE).round() as i16)
    {
        [_, pole @ (9000 | -9000)] => [0, pole],
        [-18_000, elevation] => [18_000, elevation],
        steps => steps,
    }
}

fn from_steps(steps: [i16; 2]) -> Direction {
    let [azimuth, elevation] = steps.map(|step| f32::from(step) / STEPS_PER_DEGREE);
    Direction::new(azimuth, elevation)
}
