//! SOFA (AES69) files as they are stored, whether they hold a head, a room or anything else.

mod data;
mod geometry;
pub mod netcdf;
mod sections;
mod taps;
mod variables;
pub mod write;

use std::io::Read;
use std::path::Path;

use hdf5_pure::File;

pub use self::data::{DataType, SofaData};
pub use self::geometry::Placement;
pub use self::taps::SofaTaps;
pub use self::variables::Attributes;
use self::variables::damaged;
use crate::error::contain;
use crate::{Result, refuse};

/// Whether the file begins as a SOFA file does.
pub fn is_sofa(path: &Path) -> Result<bool> {
    let mut signature = Vec::new();
    std::fs::File::open(path)?.take(4).read_to_end(&mut signature)?;
    Ok(signature == b"\x89HDF")
}

/// Opens a file, and hands `read` its global attributes and the file. Errors name the file.
pub fn read_sofa<T>(path: &Path, read: impl FnOnce(&Attributes, &File) -> Result<T>) -> Result<T> {
    let open = || {
        if !is_sofa(path)? {
            refuse!("not a SOFA file: it does not begin like one");
        }
        let file = File::open_streaming(path).map_err(damaged)?;
        read(&Attributes::of_file(&file)?, &file)
    };
    contain(open).map_err(|error| error.in_file(path))
}
