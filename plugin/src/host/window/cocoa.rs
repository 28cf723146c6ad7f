//! An embedded window on macOS needs nothing beyond what baseview does for it.

use nice_plug_egui::baseview::WindowContext;

use super::app::HostKey;

pub fn prepare(_: &WindowContext, _is_embedded: bool) {}

/// baseview has already passed the key up the responder chain, since the editor ignored it.
pub fn send_to_host(_: &WindowContext, _: &HostKey) {}
