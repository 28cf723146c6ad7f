//! The user's mouse, keyboard and eyes.

use std::path::Path;
use std::ptr::null_mut;

use windows_sys::Win32::Graphics::Gdi::{GetDC, ReleaseDC};
use windows_sys::Win32::Graphics::OpenGL::*;
use windows_sys::Win32::UI::Input::KeyboardAndMouse::*;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    GetSystemMetrics, SM_CXSCREEN, SM_CYSCREEN, SetCursorPos,
};

use super::frame::{Frame, Size};

pub fn point_at([x, y]: Size) {
    // SAFETY: it has no requirements.
    unsafe {
        SetCursorPos(x, y);
        mouse_event(MOUSEEVENTF_MOVE, 0, 0, 0, 0);
    }
}

pub fn set_button(is_down: bool) {
    let change = if is_down { MOUSEEVENTF_LEFTDOWN } else { MOUSEEVENTF_LEFTUP };
    // SAFETY: it has no requirements.
    unsafe { mouse_event(change, 0, 0, 0, 0) };
}

/// Presses the keys in order, and releases them from the last.
pub fn press(keys: &[VIRTUAL_KEY]) {
    let presses = keys.iter().map(|&key| (key, 0));
    let releases = keys.iter().rev().map(|&key| (key, KEYEVENTF_KEYUP));
    for (key, flags) in presses.chain(releases) {
        // SAFETY: these have no requirements.
        unsafe {
            keybd_event(key as u8, MapVirtualKeyW(key.into(), MAPVK_VK_TO_VSC) as u8, flags, 0)
        };
    }
}

pub fn screen_size() -> Size {
    // SAFETY: it has no requirements.
    [SM_CXSCREEN, SM_CYSCREEN].map(|metric| unsafe { GetSystemMetrics(metric) })
}

/// As much of the editor as lies within its frame. The rest of the frame is black.
pub struct Photograph {
    size: Size,
    /// From the top left.
    colours: Vec<[u8; 3]>,
}

/// Wine 8 never puts a child window's OpenGL on the screen. So this reads the window's own buffer,
/// in which Mesa's software renderer leaves the last picture.
pub fn photograph(frame: &Frame) -> Photograph {
    let size @ [width, height] = frame.size();
    let [drawn_width, drawn_height] = frame.editor_size();
    let mut drawn = vec![[0_u8; 4]; (drawn_width * drawn_height) as usize];
    // SAFETY: there is room for each pixel, and the editor is not being drawn.
    unsafe {
        let surface = GetDC(frame.editor());
        let context = wglCreateContext(surface);
        assert!(wglMakeCurrent(surface, context) != 0, "the editor has no OpenGL");
        glReadBuffer(GL_BACK);
        let pixels = drawn.as_mut_ptr().cast();
        glReadPixels(0, 0, drawn_width, drawn_height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
        wglMakeCurrent(null_mut(), null_mut());
        wglDeleteContext(context);
        ReleaseDC(frame.editor(), surface);
    }
    let mut colours = vec![[0; 3]; (width * height) as usize];
    let from_the_top = drawn.chunks(drawn_width as usize).rev();
    for (row, drawn_row) in colours.chunks_mut(width as usize).zip(from_the_top) {
        for (colour, &[red, green, blue, _]) in row.iter_mut().zip(drawn_row) {
            *colour = [red, green, blue];
        }
    }
    Photograph { size, colours }
}

impl Photograph {
    pub fn row(&self, index: i32) -> &[[u8; 3]] {
        self.colours.chunks(self.size[0] as usize).nth(index as usize).unwrap_or_default()
    }

    /// As a portable pixmap, if a folder has been named for it.
    pub fn keep(&self, name: &str) {
        let Some(folder) = std::env::var_os("EARPRINT_PHOTOGRAPHS") else { return };
        let [width, height] = self.size;
        let header = format!("P6 {width} {height} 255\n");
        let bytes = [header.as_bytes(), self.colours.as_flattened()].concat();
        std::fs::write(Path::new(&folder).join(format!("{name}.ppm")), bytes).unwrap();
    }
}
