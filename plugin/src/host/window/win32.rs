//! What a window needs on Windows, beyond what baseview does for it.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ptr::null_mut;

use egui::{Context, Key, Modifiers, Vec2, vec2};
use nice_plug::prelude::ParentWindowHandle;
use nice_plug_egui::baseview::WindowContext;
use raw_window_handle::{HasWindowHandle, RawWindowHandle};
use windows_sys::Win32::Foundation::{HWND, LPARAM, LRESULT, RECT, WPARAM};
use windows_sys::Win32::System::Threading::GetCurrentThreadId;
use windows_sys::Win32::UI::HiDpi::{GetDpiForSystem, GetDpiForWindow};
use windows_sys::Win32::UI::Input::KeyboardAndMouse::*;
use windows_sys::Win32::UI::WindowsAndMessaging::*;

use super::keys::{Claim, Sorter, Stroke};

/// What a host's window adds to the editor, in points: its borders, its title and a toolbar.
const HOSTS_TRIM: Vec2 = vec2(16.0, 72.0);

pub fn prepare(_: &WindowContext, _is_embedded: bool) {}

/// That of the main screen. It is 1 in a host that leaves all scaling to Windows.
pub fn main_scale() -> f64 {
    // SAFETY: it has no requirements.
    scale(unsafe { GetDpiForSystem() })
}

/// In some hosts baseview heeds only the scale that it is told, and the framework loses one that
/// the host names before the window is open.
pub fn scale_of(parent: ParentWindowHandle) -> Option<f64> {
    let ParentWindowHandle::Win32Hwnd(parent) = parent else { return None };
    // SAFETY: it answers 0 for a handle that is no window's.
    let dots_per_inch = unsafe { GetDpiForWindow(parent.get() as HWND) };
    (dots_per_inch > 0).then(|| scale(dots_per_inch))
}

fn scale(dots_per_inch: u32) -> f64 {
    f64::from(dots_per_inch) / f64::from(USER_DEFAULT_SCREEN_DPI)
}

/// The most points that the editor can have on the main screen, beside the task bar.
pub fn room() -> Option<Vec2> {
    let mut area = RECT::default();
    // SAFETY: this question is answered with a rectangle.
    let is_known = unsafe { SystemParametersInfoW(SPI_GETWORKAREA, 0, (&raw mut area).cast(), 0) };
    let pixels = vec2((area.right - area.left) as f32, (area.bottom - area.top) as f32);
    (is_known != 0).then(|| (pixels / main_scale() as f32 - HOSTS_TRIM).floor())
}

thread_local! {
    /// One for each of this thread's editors, by its window.
    static SORTERS: RefCell<HashMap<isize, Sorter>> = RefCell::default();
    static HOOK: Cell<HHOOK> = const { Cell::new(null_mut()) };
}

/// Sees a window's keys before baseview does, and readdresses the host's to the host.
///
/// baseview takes them out of the thread's queue with a hook, from its first window to its last.
/// This hook is set just after that one, and the newest hook is called first. A window is opened,
/// drawn and closed on one thread.
pub struct Keyboard {
    window: isize,
}

impl Keyboard {
    pub fn of(window: &WindowContext) -> Option<Self> {
        let RawWindowHandle::Win32(handle) = window.window_handle().ok()?.as_raw() else {
            return None;
        };
        if HOOK.get().is_null() {
            // SAFETY: the hook is removed with the last window, before the library is unloaded.
            HOOK.set(unsafe {
                SetWindowsHookExW(WH_GETMESSAGE, Some(on_message), null_mut(), GetCurrentThreadId())
            });
        }
        let window = handle.hwnd.get();
        SORTERS.with_borrow_mut(|sorters| sorters.insert(window, Sorter::default()));
        (!HOOK.get().is_null()).then_some(Self { window })
    }

    pub fn begin_frame(&mut self, context: &Context) {
        with_sorter(self.window, |sorter| sorter.mend_shortcuts(context));
    }

    pub fn set_claim(&mut self, claim: Claim) {
        with_sorter(self.window, |sorter| sorter.claim = claim);
    }
}

impl Drop for Keyboard {
    fn drop(&mut self) {
        SORTERS.with_borrow_mut(|sorters| {
            sorters.remove(&self.window);
            if sorters.is_empty() {
                // SAFETY: the hook is this thread's own.
                unsafe { UnhookWindowsHookEx(HOOK.replace(null_mut())) };
            }
        });
    }
}

fn with_sorter<T>(window: isize, work: impl FnOnce(&mut Sorter) -> T) -> Option<T> {
    SORTERS.with_borrow_mut(|sorters| sorters.get_mut(&window).map(work))
}

/// The host's loop gets the message as if its own window had the focus, and finds its shortcuts.
unsafe extern "system" fn on_message(code: i32, removal: WPARAM, pointer: LPARAM) -> LRESULT {
    // SAFETY: with this code, the pointer is to a message that a hook may change.
    unsafe {
        if code == HC_ACTION as i32 && removal & PM_REMOVE as usize != 0 {
            let message = &mut *(pointer as *mut MSG);
            let is_for_host = stroke(message).and_then(|stroke| {
                with_sorter(message.hwnd as isize, |sorter| sorter.is_for_host(stroke))
            });
            let parent = (is_for_host == Some(true)).then(|| GetParent(message.hwnd));
            message.hwnd = parent.filter(|parent| !parent.is_null()).unwrap_or(message.hwnd);
        }
        CallNextHookEx(null_mut(), code, removal, pointer)
    }
}

fn stroke(message: &MSG) -> Option<Stroke> {
    let is_pressed = match message.message {
        WM_KEYDOWN | WM_SYSKEYDOWN => true,
        WM_KEYUP | WM_SYSKEYUP => false,
        _ => return None,
    };
    // SAFETY: it has no requirements.
    let is_down = |key: VIRTUAL_KEY| unsafe { GetKeyState(key.into()) } < 0;
    let (alt, ctrl, shift) = (is_down(VK_MENU), is_down(VK_CONTROL), is_down(VK_SHIFT));
    let modifiers = Modifiers { alt, ctrl, shift, mac_cmd: false, command: ctrl };
    let code = message.wParam;
    Some(Stroke { code, key: key(code as VIRTUAL_KEY), modifiers, is_pressed })
}

/// Only those that a [`Claim`] tells apart.
fn key(code: VIRTUAL_KEY) -> Option<Key> {
    match code {
        VK_TAB => Some(Key::Tab),
        VK_RETURN => Some(Key::Enter),
        VK_ESCAPE => Some(Key::Escape),
        VK_LEFT => Some(Key::ArrowLeft),
        VK_RIGHT => Some(Key::ArrowRight),
        VK_UP => Some(Key::ArrowUp),
        VK_DOWN => Some(Key::ArrowDown),
        VK_F1..=VK_F24 => Key::from_name(&format!("F{}", code - VK_F1 + 1)),
        // A letter's code is its capital's in ASCII.
        VK_A..=VK_Z => Key::from_name(&char::from(code as u8).to_string()),
        _ => None,
    }
}
