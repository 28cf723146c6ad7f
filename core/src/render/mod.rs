//! Sources to two ears, in real time. Constructors allocate; processing never does.
//!
//! Everything moves on a fixed grid of ticks, so the host's block size never changes a sample.

mod ambisonics;
mod audition;
mod bank;
mod channels;
mod distance;
mod doppler;
mod ear_delay;
mod filters;
mod glide;
mod headphones;
mod kernel;
mod layout;
mod lines;
mod path;
mod renderer;
mod room;
mod scene;
mod source;
mod spline;
#[cfg(test)]
mod tests;
mod voice;

pub use ambisonics::{MAX_ORDER, spherical_harmonics};
pub use audition::Audition;
pub use bank::FilterBank;
pub use channels::Channels;
pub use headphones::{Correction, Equaliser, Headphones};
pub use kernel::Kernel;
pub use layout::{Bed, Speaker};
pub use lines::sanitise;
pub use path::Path;
pub use renderer::{Rendered, Renderer};
pub use scene::{Field, MAX_SOURCES, Placement, RoomSettings, Scene, Signal};

/// Samples between updates: four AVX-512 vectors, which keeps both multipliers busy.
pub const TICK: usize = 64;

pub type Tick = [f32; TICK];

/// Rises to one over a tick.
const RAMP: Tick = {
    let (mut ramp, mut index) = ([0.0; TICK], 0);
    while index < TICK {
        ramp[index] = (index + 1) as f32 / TICK as f32;
        index += 1;
    }
    ramp
};

/// The number of ticks nearest to `seconds`, and at least one.
fn ticks(seconds: f32, rate: f32) -> usize {
    ((seconds * rate / TICK as f32).round() as usize).max(1)
}

#[inline(always)]
fn add(sum: &mut Tick, signal: &Tick) {
    for (sum, sample) in sum.iter_mut().zip(signal) {
        *sum += sample;
    }
}
