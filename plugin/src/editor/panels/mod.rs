//! The tabs of the side panel.

pub mod compare;
mod ears;
mod headphones;
pub mod listener;
pub mod localizer;
mod measurements;
pub mod sources;
pub mod space;
mod tracker;
