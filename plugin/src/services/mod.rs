//! What runs on threads other than the host's and the window's, and what those threads keep. Each
//! service is handed the few things that it needs.

pub mod analysis;
pub mod clip;
mod clip_reader;
pub mod devices;
pub mod dialog;
pub mod experiment;
pub mod measuring;
pub mod notices;
pub mod supply;
pub mod tracker;
pub mod worker;

/// How a service changes the state for the user, as an editor would.
pub type Editing = Box<dyn Fn(crate::project::Edit) + Send + Sync>;
