//! All that faces the host: the two plugins, their parameters, and the window.

pub mod automation;
pub mod bus;
pub mod clap;
pub mod gestures;
pub mod layout;
pub mod parameters;
mod plugins;
pub mod values;
pub mod vst3;
pub mod window;

pub use plugins::{Earprint, EarprintMulti};
pub use window::loop_on_opening;
