//! What an embedded window needs on X11, beyond what baseview does for it.

use std::error::Error;

use egui::{Context, Key, Modifiers, Vec2};
use nice_plug::prelude::ParentWindowHandle;
use nice_plug_egui::baseview::WindowContext;
use raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::present::{self, ConnectionExt as _};
use x11rb::protocol::xproto::{
    ChangeWindowAttributesAux, ConnectionExt as _, EventMask, KeyButMask, KeyPressEvent,
};
use x11rb::xcb_ffi::XCBConnection;

use super::keys::{Claim, Sorter, Stroke};

type X11Result<T = ()> = Result<T, Box<dyn Error>>;

/// For a window that has been built and not yet shown. A server that refuses a step only leaves
/// the window as baseview made it.
pub fn prepare(window: &WindowContext, is_embedded: bool) {
    let Ok(x11) = X11::of(window) else { return };
    x11.subscribe_to_frames().ok();
    if is_embedded {
        x11.keep_own_size().ok();
    }
}

/// The scale is not known until there is a window.
pub fn main_scale() -> f64 {
    1.0
}

pub fn scale_of(_: ParentWindowHandle) -> Option<f64> {
    None
}

pub fn room() -> Option<Vec2> {
    None
}

/// baseview's own connection, which must not be kept beyond its window.
struct X11 {
    connection: XCBConnection,
    window: u32,
}

impl X11 {
    fn of(window: &WindowContext) -> X11Result<Self> {
        let (Ok(RawDisplayHandle::Xlib(display)), Ok(RawWindowHandle::Xlib(handle))) = (
            window.display_handle().map(|handle| handle.as_raw()),
            window.window_handle().map(|handle| handle.as_raw()),
        ) else {
            return Err("the window is not Xlib's".into());
        };
        let display = display.display.ok_or("the window has no display")?;
        let library = x11_dl::xlib_xcb::Xlib_xcb::open()?;
        // SAFETY: the display is open while the window exists, and `false` leaves it so.
        let connection = unsafe {
            let raw = (library.XGetXCBConnection)(display.as_ptr().cast());
            XCBConnection::from_raw_xcb_connection(raw, false)?
        };
        Ok(Self { connection, window: handle.window as u32 })
    }

    /// baseview paints when the server answers its request for a frame, but subscribes to the
    /// answers only once the window is mapped. If it asks before that, the answer is lost, it never
    /// asks again, and the editor stays blank.
    fn subscribe_to_frames(&self) -> X11Result {
        let id = self.connection.generate_id()?;
        let answers = present::EventMask::COMPLETE_NOTIFY;
        Ok(self.connection.present_select_input(id, self.window, answers)?.check()?)
    }

    /// A GtkSocket, as Ardour has, intercepts its child's requests to resize and ignores them.
    fn keep_own_size(&self) -> X11Result {
        let attributes = ChangeWindowAttributesAux::new().override_redirect(1);
        Ok(self.connection.change_window_attributes(self.window, &attributes)?.check()?)
    }
}

/// Hears a window's keys on a connection of its own, and sends the host's on to the host.
/// baseview hears them too, and draws a frame for each.
pub struct Keyboard {
    connection: XCBConnection,
    sorter: Sorter,
}

impl Keyboard {
    pub fn of(window: &WindowContext) -> Option<Self> {
        let window = X11::of(window).ok()?.window;
        let (connection, _) = XCBConnection::connect(None).ok()?;
        let keys = EventMask::KEY_PRESS | EventMask::KEY_RELEASE;
        let attributes = ChangeWindowAttributesAux::new().event_mask(keys);
        connection.change_window_attributes(window, &attributes).ok()?.check().ok()?;
        Some(Self { connection, sorter: Sorter::default() })
    }

    pub fn begin_frame(&mut self, context: &Context) {
        self.sort_waiting().ok();
        self.sorter.mend_shortcuts(context);
    }

    pub fn set_claim(&mut self, claim: Claim) {
        self.sorter.claim = claim;
    }

    fn sort_waiting(&mut self) -> X11Result {
        // The answer to any question comes behind the keys that baseview has already heard.
        self.connection.get_input_focus()?.reply()?;
        while let Some(event) = self.connection.poll_for_event()? {
            let (event, is_pressed) = match event {
                Event::KeyPress(event) => (event, true),
                Event::KeyRelease(event) => (event, false),
                _ => continue,
            };
            let stroke = self.stroke(&event, is_pressed)?;
            if self.sorter.is_for_host(stroke) {
                self.send_to_parent(event, is_pressed)?;
            }
        }
        Ok(())
    }

    fn stroke(&self, event: &KeyPressEvent, is_pressed: bool) -> X11Result<Stroke> {
        // A key has a symbol for each of the user's layouts, and the first may not be Latin.
        let symbols = self.connection.get_keyboard_mapping(event.detail, 1)?.reply()?.keysyms;
        let key = symbols.into_iter().find_map(key);
        let [alt, ctrl, shift] = [KeyButMask::MOD1, KeyButMask::CONTROL, KeyButMask::SHIFT]
            .map(|mask| event.state.contains(mask));
        let modifiers = Modifiers { alt, ctrl, shift, mac_cmd: false, command: ctrl };
        Ok(Stroke { code: event.detail.into(), key, modifiers, is_pressed })
    }

    fn send_to_parent(&self, event: KeyPressEvent, is_pressed: bool) -> X11Result {
        let parent = self.connection.query_tree(event.event)?.reply()?.parent;
        let listeners = if is_pressed { EventMask::KEY_PRESS } else { EventMask::KEY_RELEASE };
        let event = KeyPressEvent { event: parent, ..event };
        // It travels up from the parent to the first of the host's windows that listens for keys.
        Ok(self.connection.send_event(true, parent, listeners, event)?.check()?)
    }
}

/// Only those that a [`Claim`] tells apart.
fn key(symbol: u32) -> Option<Key> {
    use x11_dl::keysym::*;
    #[expect(non_upper_case_globals, reason = "they are Xlib's names")]
    match symbol {
        XK_Tab => Some(Key::Tab),
        XK_Return | XK_KP_Enter => Some(Key::Enter),
        XK_Escape => Some(Key::Escape),
        XK_Left => Some(Key::ArrowLeft),
        XK_Right => Some(Key::ArrowRight),
        XK_Up => Some(Key::ArrowUp),
        XK_Down => Some(Key::ArrowDown),
        XK_F1..=XK_F24 => Key::from_name(&format!("F{}", symbol - XK_F1 + 1)),
        // A letter's symbol is its code in ASCII.
        XK_a..=XK_z => Key::from_name(&char::from(symbol as u8).to_string()),
        _ => None,
    }
}
