//! Measuring one's own ears at home, with a microphone in each ear and one loudspeaker.
//!
//! The loudspeaker plays one sweep for each of 16 [`POSES`]. Each sweep gives a [`Capture`], either
//! out of a recording or during a [`Guide`]d session. Captures that pass the checks form a
//! [`Take`], from which the population completes a head.

mod capture;
mod checks;
mod comparison;
mod deviation;
mod echo;
mod fault;
mod finder;
mod guide;
pub mod headphones;
mod microphones;
mod order;
mod pass;
mod pose;
mod preview;
mod recording;
mod resemblance;
mod script;
pub mod simulate;
mod stored;
mod sweep;
#[cfg(test)]
mod tests;
mod transmission;
mod voice;

pub use comparison::{Curves, MedianPlane, RulerComparison};
pub use fault::{Cause, Fault};
pub use guide::{Guide, GuideProgress, GuideStage};
pub use pass::Pass;
pub use pose::{POSE_COUNT, POSES, Pose};
pub use preview::Preview;
pub use recording::{RecordedSweeps, Recording};
pub use script::{sweeps_frames, write_sweeps};
pub use stored::Take;
pub use sweep::{RATES, sweep};
