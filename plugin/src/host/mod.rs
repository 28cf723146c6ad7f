//! All that faces the host: the two plugins, an adapter for each format, the window and the app.

pub mod clap;
mod plugins;
mod spare;
#[cfg(feature = "standalone")]
pub mod standalone;
pub mod unhosted;
pub mod vst3;
pub mod window;

pub use plugins::{Earprint, EarprintMulti};
