//! The variables and attributes of a SOFA file, with the checks that reading them safely needs.

use std::collections::HashMap;
use std::ops::Range;

use hdf5_pure::{AttrValue, Dataset, File};

use crate::{Error, Result, refuse};

/// 60,000 directions of 1,024 taps come to 123 million.
pub const MAX_VALUES: u64 = 250_000_000;

pub fn damaged(cause: hdf5_pure::Error) -> Error {
    Error::new(format!("the file is truncated or damaged ({cause})"))
}

pub struct Attributes(HashMap<String, AttrValue>);

impl Attributes {
    pub fn of_file(file: &File) -> Result<Self> {
        file.root().attrs().map(Self).map_err(damaged)
    }

    /// Empty if there is no such text.
    pub fn text(&self, name: &str) -> &str {
        let strings = self.0.get(name).and_then(AttrValue::as_strings);
        strings.and_then(<[_]>::first).map_or("", |text| text.trim_end_matches('\0').trim())
    }

    /// A file's title, authors and licence.
    pub fn credit(&self) -> String {
        let parts =
            ["Title", "AuthorContact", "Organization", "License"].map(|name| self.text(name));
        let credit = Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(". ");
        credit[..credit.floor_char_boundary(3000)].to_owned()
    }
}

pub struct Variable {
    pub name: &'static str,
    pub shape: Vec<usize>,
    dataset: Dataset,
}

impl Variable {
    pub fn optional(file: &File, name: &'static str) -> Result<Option<Self>> {
        if !file.root().datasets().map_err(damaged)?.iter().any(|found| found == name) {
            return Ok(None);
        }
        let dataset = file.dataset(name).map_err(damaged)?;
        let shape = dataset.shape().map_err(damaged)?;
        // A large variable can be read by rows, but a row or a chunk is always read whole.
        check_count(name, shape.iter().skip(1).copied())?;
        check_count(name, shape.first().copied())?;
        check_count(name, dataset.chunk_shape().map_err(damaged)?.into_iter().flatten())?;
        Ok(Some(Self { name, shape: shape.iter().map(|&size| size as usize).collect(), dataset }))
    }

    pub fn required(file: &File, name: &'static str) -> Result<Self> {
        Self::optional(file, name)?.ok_or_else(|| Error::new(format!("it has no {name}")))
    }

    pub fn size(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn attributes(&self) -> Result<Attributes> {
        self.dataset.attrs().map(Attributes).map_err(damaged)
    }

    /// With the last axis running fastest.
    pub fn values(&self) -> Result<Vec<f32>> {
        check_count(self.name, [self.size() as u64])?;
        self.complete(self.dataset.read_f32().map_err(damaged)?, self.size())
    }

    /// The values at some places along the first axis.
    pub fn rows(&self, rows: Range<usize>) -> Result<Vec<f32>> {
        let values = self.dataset.read_f32_rows(rows.start as u64, rows.len() as u64);
        self.complete(values.map_err(damaged)?, self.size() / self.shape[0] * rows.len())
    }

    pub fn rows_per_chunk(&self) -> Result<usize> {
        let chunk = self.dataset.chunk_shape().map_err(damaged)?;
        Ok(chunk.and_then(|shape| shape.first().copied()).unwrap_or(1) as usize)
    }

    fn complete(&self, values: Vec<f32>, count: usize) -> Result<Vec<f32>> {
        if values.len() != count {
            refuse!("the file is damaged: {} lacks some of its values", self.name);
        }
        Ok(values)
    }

    pub fn finite_values(&self) -> Result<Vec<f32>> {
        let values = self.values()?;
        if values.iter().any(|value| !value.is_finite()) {
            refuse!("{} holds values that are not finite numbers", self.name);
        }
        Ok(values)
    }

    pub fn wrong_shape(&self, needed: impl std::fmt::Display) -> Error {
        Error::new(format!(
            "{} has the shape {:?}, where {needed} is needed",
            self.name, self.shape
        ))
    }
}

fn check_count(name: &str, extent: impl IntoIterator<Item = u64>) -> Result<()> {
    let values = extent.into_iter().fold(1u64, |product, size| product.saturating_mul(size.max(1)));
    if values > MAX_VALUES {
        refuse!("{name} has {values} values, and the limit is {MAX_VALUES}");
    }
    Ok(())
}

/// netCDF fills what was never written with 9.97e36, and MATLAB's users write NaN.
pub fn is_unset(value: f32) -> bool {
    value.is_nan() || value.abs() > 1e30
}
