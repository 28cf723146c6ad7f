//! A host's window for an editor, and its message loop. Every call is about this thread's own
//! windows, with pointers to values that outlive it.

use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::{HWND, POINT, RECT};
use windows_sys::Win32::Graphics::Gdi::{
    ClientToScreen, RDW_INVALIDATE, RDW_UPDATENOW, RedrawWindow,
};
use windows_sys::Win32::UI::HiDpi::*;
use windows_sys::Win32::UI::Input::KeyboardAndMouse::*;
use windows_sys::Win32::UI::WindowsAndMessaging::*;
use windows_sys::core::w;

/// Width and height, or a place, in pixels.
pub type Size = [i32; 2];

const STYLE: WINDOW_STYLE = WS_OVERLAPPED | WS_CAPTION | WS_CLIPCHILDREN | WS_VISIBLE;

pub struct Frame {
    pub window: HWND,
    /// Each key that has been pressed in the host's own window, after the modifiers that were down.
    pub heard: Vec<Vec<VIRTUAL_KEY>>,
}

impl Frame {
    pub fn new() -> Self {
        // baseview takes the scale from the screen in most hosts, and must be told it in some older
        // ones. Wine 8 refuses the second of these, and baseview misreads both outcomes there, so
        // that the first brings about the older kind.
        let awareness = match std::env::var("EARPRINT_SCALE_FROM").as_deref() {
            Ok("host") => DPI_AWARENESS_CONTEXT_SYSTEM_AWARE,
            _ => DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2,
        };
        let name = w!("Earprint's test host");
        let class = WNDCLASSW {
            lpfnWndProc: Some(DefWindowProcW),
            lpszClassName: name,
            ..Default::default()
        };
        // SAFETY: see the top of the file. A second try to register the class does no harm.
        unsafe {
            SetProcessDpiAwarenessContext(awareness);
            SetThreadDpiAwarenessContext(DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE);
            RegisterClassW(&class);
            let (parent, menu, program) = (null_mut(), null_mut(), null_mut());
            let window = CreateWindowExW(
                0,
                name,
                name,
                STYLE,
                0,
                0,
                300,
                200,
                parent,
                menu,
                program,
                null(),
            );
            SetForegroundWindow(window);
            Self { window, heard: Vec::new() }
        }
    }

    pub fn scale(&self) -> f64 {
        // SAFETY: see the top of the file.
        f64::from(unsafe { GetDpiForWindow(self.window) }) / 96.0
    }

    pub fn size(&self) -> Size {
        inner_size(self.window)
    }

    pub fn editor_size(&self) -> Size {
        inner_size(self.editor())
    }

    pub fn editor_has_focus(&self) -> bool {
        // SAFETY: see the top of the file.
        unsafe { GetFocus() == self.editor() }
    }

    pub fn draw_editor(&self) {
        // SAFETY: see the top of the file.
        unsafe { RedrawWindow(self.editor(), null(), null_mut(), RDW_INVALIDATE | RDW_UPDATENOW) };
    }

    pub fn editor(&self) -> HWND {
        // SAFETY: see the top of the file.
        unsafe { GetWindow(self.window, GW_CHILD) }
    }

    pub fn on_screen(&self, [x, y]: Size) -> Size {
        let mut place = POINT { x, y };
        // SAFETY: see the top of the file.
        unsafe { ClientToScreen(self.window, &mut place) };
        [place.x, place.y]
    }

    /// An editor that keeps drawing would keep the queue full, so this handles only so many.
    pub fn handle_messages(&mut self) {
        let mut message = MSG::default();
        // SAFETY: see the top of the file.
        unsafe {
            for _ in 0..20 {
                if PeekMessageW(&mut message, null_mut(), 0, 0, PM_REMOVE) == 0 {
                    break;
                }
                let is_press = matches!(message.message, WM_KEYDOWN | WM_SYSKEYDOWN);
                if is_press && message.hwnd == self.window {
                    let modifiers = [VK_CONTROL, VK_SHIFT, VK_MENU].into_iter();
                    let down = modifiers.filter(|&key| GetKeyState(key.into()) < 0);
                    self.heard.push(down.chain([message.wParam as VIRTUAL_KEY]).collect());
                    // As a host does with a shortcut. Alt would otherwise open a menu.
                    continue;
                }
                TranslateMessage(&message);
                DispatchMessageW(&message);
            }
        }
    }
}

impl Drop for Frame {
    fn drop(&mut self) {
        // SAFETY: see the top of the file.
        unsafe { DestroyWindow(self.window) };
    }
}

fn inner_size(window: HWND) -> Size {
    let mut area = RECT::default();
    // SAFETY: see the top of the file.
    unsafe { GetClientRect(window, &mut area) };
    [area.right, area.bottom]
}

/// Gives a frame's window this much room for the editor.
pub fn resize(window: HWND, [right, bottom]: Size) {
    let mut area = RECT { left: 0, top: 0, right, bottom };
    // SAFETY: see the top of the file.
    unsafe {
        AdjustWindowRectExForDpi(&mut area, STYLE, 0, 0, GetDpiForWindow(window));
        let (width, height) = (area.right - area.left, area.bottom - area.top);
        SetWindowPos(window, null_mut(), 0, 0, width, height, SWP_NOMOVE | SWP_NOZORDER);
    }
}
