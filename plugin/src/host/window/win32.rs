//! What an embedded window needs on Windows, beyond what baseview does for it.

use nice_plug_egui::baseview::WindowContext;
use raw_window_handle::{HasWindowHandle, RawWindowHandle};
use windows_sys::Win32::Foundation::HWND;
use windows_sys::Win32::UI::Input::KeyboardAndMouse::{MAPVK_VK_TO_VSC, MapVirtualKeyW};
use windows_sys::Win32::UI::WindowsAndMessaging::{GetParent, PostMessageW, WM_KEYDOWN, WM_KEYUP};

use super::app::HostKey;

/// The bits of a key message's `lParam` that say that the key was down and is being released.
const RELEASED: u32 = 0b11 << 30;

pub fn prepare(_: &WindowContext, _is_embedded: bool) {}

/// A click gives this window the focus, and baseview drops the keys that the editor ignores.
/// The message is posted, so that it passes through the host's loop, where shortcuts are found.
pub fn send_to_host(window: &WindowContext, key: &HostKey) {
    let Ok(RawWindowHandle::Win32(handle)) = window.window_handle().map(|handle| handle.as_raw())
    else {
        return;
    };
    let (message, state) = if key.is_pressed { (WM_KEYDOWN, 0) } else { (WM_KEYUP, RELEASED) };
    // The virtual key of a space, a digit or a letter is its capital's ASCII code.
    let virtual_key = u32::from(key.character);
    // SAFETY: these calls take no pointer, and the window exists while it is being painted.
    unsafe {
        let parent = GetParent(handle.hwnd.get() as HWND);
        let details = state | MapVirtualKeyW(virtual_key, MAPVK_VK_TO_VSC) << 16 | 1;
        PostMessageW(parent, message, virtual_key as usize, details as isize);
    }
}
