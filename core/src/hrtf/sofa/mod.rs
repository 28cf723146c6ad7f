//! SOFA (AES69) files of free-field impulse responses.

mod checksum;
mod netcdf;
mod read;
mod repair;
#[cfg(test)]
mod tests;
mod write;

pub use read::SofaFile;
pub use write::{encode, export};
