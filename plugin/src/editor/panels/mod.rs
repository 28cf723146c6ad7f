//! The tabs of the side panel.

mod compare;
mod headphones;
pub mod listener;
pub mod localizer;
mod measured_room;
mod measurements;
pub mod monitor;
mod objects;
pub mod room;
pub mod scene;
pub mod source;
mod speakers;
pub mod start;
mod tracker;
