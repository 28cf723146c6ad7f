//! The tabs of the side panel.

pub mod compare;
mod ears;
pub mod head;
mod headphones;
pub mod listener;
pub mod localizer;
mod measurements;
mod objects;
pub mod room;
pub mod source;
mod speakers;
mod tracker;
