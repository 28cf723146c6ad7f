//! Directions, head poses and meshes on the sphere.

mod direction;
mod grid;
mod hemisphere;
mod pose;
mod triangulation;

pub use direction::{Direction, Vector, wrap_degrees};
pub use grid::{fibonacci_sphere, nearest, thin};
pub use hemisphere::Hemisphere;
pub use pose::HeadPose;
pub use triangulation::{Corners, Triangulation};
