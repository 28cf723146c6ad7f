//! An embedded window on macOS needs nothing beyond what baseview does for it.

use egui::{Context, Vec2};
use nice_plug::prelude::ParentWindowHandle;
use nice_plug_egui::baseview::WindowContext;

use super::keys::Claim;

pub fn prepare(_: &WindowContext, _is_embedded: bool) {}

/// Hosts count in points here, so the scale does not matter to them.
pub fn main_scale() -> f64 {
    1.0
}

pub fn scale_of(_: ParentWindowHandle) -> Option<f64> {
    None
}

pub fn room() -> Option<Vec2> {
    None
}

/// baseview passes the keys that the editor does not capture up the responder chain.
pub struct Keyboard;

impl Keyboard {
    pub fn of(_: &WindowContext) -> Option<Self> {
        None
    }

    pub fn begin_frame(&mut self, _: &Context) {}

    pub fn set_claim(&mut self, _: Claim) {}
}
