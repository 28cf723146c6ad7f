//! SOFA (AES69) files of free-field responses.

mod checksum;
mod data;
mod geometry;
mod netcdf;
mod read;
mod repair;
mod tail;
#[cfg(test)]
mod tests;
mod variables;
mod write;

pub use read::SofaFile;
pub use write::{encode, export};
