//! The Earprint plugins.
//!
//! `host` faces the DAW, `project` holds what is stored, `engine` runs on the audio thread, and
//! `services` on the others. An `Instance` owns one of each. The `editor` sees none of them: it
//! draws a `Snapshot` and emits `Command`s.

mod advice;
mod command;
mod editor;
mod engine;
mod host;
mod instance;
mod project;
mod services;
mod snapshot;
#[cfg(test)]
mod tests;

use nice_plug::prelude::*;

pub use self::host::{Earprint, EarprintMulti, loop_on_opening};

nice_export_clap!(Earprint, EarprintMulti);
nice_export_vst3!(Earprint, EarprintMulti);
