//! Measuring one's own ears at home, with a microphone in each ear and one loudspeaker.
//!
//! The loudspeaker plays one sweep for each of 16 [`POSES`]. Each sweep gives a [`Capture`], either
//! out of a recording or during a [`Guide`]d session. Captures that pass the checks form a
//! [`Take`], from which the population completes a head. The same guide measures [`headphones`]
//! and a room's loudspeakers, and each ends in an [`Outcome`].

mod capture;
mod checks;
mod comparison;
mod deviation;
mod echo;
mod fault;
mod finder;
mod guide;
pub mod headphones;
mod loudspeaker;
mod microphones;
mod order;
mod outcome;
mod pass;
mod pose;
mod pose_model;
mod preview;
mod recording;
mod resemblance;
mod script;
pub mod simulate;
mod stored;
mod sweep;
mod sweeps_file;
#[cfg(test)]
mod tests;
mod transmission;
mod voice;

pub use comparison::{Curves, MedianPlane, RulerComparison};
pub use fault::{Cause, Fault};
pub use guide::{
    Guide, GuideProgress, GuideStage, Level, Prior, Setback, Step, Subject, Trouble, Wiring,
};
pub use loudspeaker::{LoudspeakerReport, MeasuredLoudspeakers};
pub use outcome::{MeasuredHeadphones, Outcome};
pub use pass::Pass;
pub use pose::{POSE_COUNT, POSES, Pose};
pub use pose_model::PoseModel;
pub use preview::Preview;
pub use recording::{RecordedSweeps, Recording};
pub use stored::Take;
pub use sweep::{RATES, sweep};
pub use sweeps_file::SweepsFile;
