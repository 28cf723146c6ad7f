//! Sources to two ears or to a sound field, in real time. Constructors allocate; processing never
//! does.
//!
//! ```text
//! inputs -+-> source -+-> voice --------------+-> output
//!         |           +-> room --> voices ----+
//!         +-> ambisonics --------> voices ----+
//! ```
//!
//! Only voices know the [`OutputFormat`], so all that comes before them serves both.
//!
//! A `scene` says what each stage is to do, and a `bank` holds the head's filters. Everything moves
//! on a fixed [`TimeGrid`], so the size of a host's blocks changes only how the samples are rounded.

mod ambisonics;
mod bank;
mod grid;
mod layout;
mod lines;
mod measured;
mod output;
mod panning;
mod renderer;
mod room;
mod scene;
mod source;
#[cfg(test)]
mod tests;
mod voice;

pub use ambisonics::{MAX_ORDER, spherical_harmonics};
pub use bank::FilterBank;
pub use grid::{TICK, Tick, TimeGrid};
pub use layout::{Bed, ChannelOrder, Role, Speaker};
pub use lines::sanitise;
pub use measured::{Assignment, RoomBank, RoomRenderer};
pub use output::{Headphones, OutputFormat, Rendered};
pub use panning::{Channels, Faders, Panning, levelled};
pub use renderer::Renderer;
pub use scene::{
    Audition, Body, Field, Lfe, ListenerSettings, MAX_SOURCES, PathWalker, Placement, RoomSettings,
    Scene, Signal, SourcePaths, SourceSettings, StatedBody, Timeline, Wall, Waypoint,
};
pub use voice::lag_of_moves;

pub use crate::simd::Kernel;
