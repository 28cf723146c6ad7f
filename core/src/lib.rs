//! Earprint's science and signal processing, free of plugin APIs, GUIs and networks.
//!
//! Axes and angles are SOFA's throughout: x front, y left, z up, azimuth positive to the left.
//! Channel 0 is the left ear.

/// One of the models in `assets/`, which is decoded when it is first used.
macro_rules! embedded_model {
    ($name:literal) => {
        std::sync::LazyLock::new(|| {
            let bytes =
                include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/../assets/", $name, ".model"));
            postcard::from_bytes(bytes).expect("`cargo xtask train` wrote the model")
        })
    };
}

pub mod brir;
pub mod chart;
pub mod dsp;
mod error;
pub mod experiment;
pub mod files;
#[cfg(test)]
mod fuzz;
pub mod geometry;
pub mod heads;
pub mod hrtf;
pub mod localize;
pub mod measure;
pub mod render;
mod simd;
pub mod swm;

pub use error::{Error, ErrorKind, Result};

/// Metres per second, in air at 20 °C.
pub const SPEED_OF_SOUND: f32 = 343.0;

/// Property tests draw the same cases on every run. `EARPRINT_SOAK=100` draws 100 times as many.
#[cfg(test)]
fn seeded_cases(cases: u32) -> proptest::test_runner::Config {
    let factor = std::env::var("EARPRINT_SOAK").map_or(1, |factor| factor.parse().unwrap());
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases: cases * factor,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
