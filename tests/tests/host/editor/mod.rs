//! The editor in a real frame on Windows, in both formats.
//!
//! These tests need Mesa's OpenGL, and take the mouse and the keyboard, so they run only when asked for:
//! `-- editor:: --ignored --test-threads 1`. They read these variables:
//!
//! - `EARPRINT_SCALE`, the screen's scale in percent, which is otherwise 100.
//! - `EARPRINT_SCALE_FROM`, which is `host` for an editor that must be told the scale.
//! - `EARPRINT_PHOTOGRAPHS`, a folder for pictures of the editor.

mod desk;
mod formats;
mod frame;

use std::time::{Duration, Instant};

use windows_sys::Win32::UI::Input::KeyboardAndMouse::*;

use self::formats::{Format, both_formats};
use self::frame::{Frame, Size};
use super::*;

/// In points.
const USUAL: [f64; 2] = [1200.0, 680.0];
const SMALLEST: [f64; 2] = [940.0, 560.0];
const SIDE_PANEL_WIDTH: f64 = 410.0;
/// The side panel is empty at this height, between the header and the tabs.
const ABOVE_THE_TABS: f64 = 48.0;
const SIDE_PANEL_COLOUR: [u8; 3] = [0x1B, 0x21, 0x29];

/// An instance, and a frame for its editor.
struct Daw {
    plugin: Box<dyn Format>,
    frame: Frame,
    /// The screen's, times the editor's zoom.
    pixels_per_point: f64,
}

fn screen_scale() -> f64 {
    std::env::var("EARPRINT_SCALE").map_or(1.0, |percent| percent.parse::<f64>().unwrap() / 100.0)
}

impl Daw {
    fn new(plugin: Box<dyn Format>) -> Self {
        let frame = Frame::new();
        assert_eq!(frame.scale(), screen_scale(), "the screen has another scale");
        Self { plugin, frame, pixels_per_point: screen_scale() }
    }

    fn load_window(&mut self, size: [f64; 2], zoom: f64) {
        let mut project = common::saved(&mut Rig::mono().plugin);
        let mut own = common::own_part(&project);
        own["window_size"] = size.into();
        own["zoom"] = zoom.into();
        project["fields"]["earprint"] = own.to_string().into();
        self.plugin.load(&project);
        self.pixels_per_point = screen_scale() * zoom;
    }

    fn open(&mut self) {
        self.plugin.open(&self.frame, Some(screen_scale()));
    }

    fn pixels(&self, points: [f64; 2]) -> Size {
        points.map(|length| (length * self.pixels_per_point).round() as i32)
    }

    fn run_for(&mut self, seconds: f32) {
        let end = Instant::now() + Duration::from_secs_f32(seconds);
        while Instant::now() < end {
            self.frame.handle_messages();
            self.plugin.idle(&self.frame);
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    /// Whether it comes true in time.
    fn eventually(&mut self, mut is_so: impl FnMut(&mut Self) -> bool) -> bool {
        let deadline = Instant::now() + Duration::from_secs(15);
        while Instant::now() < deadline {
            self.run_for(0.1);
            if is_so(self) {
                return true;
            }
        }
        false
    }

    /// The frame and the editor's window both have this size in points, and the side panel is drawn
    /// whole, at its true size, against the frame's right edge.
    fn assert_fits(&mut self, points: [f64; 2], occasion: &str) {
        let wanted = self.pixels(points);
        let [panel, row] = self.pixels([SIDE_PANEL_WIDTH, ABOVE_THE_TABS]);
        let drawn_panel = |daw: &Self| {
            let photograph = desk::photograph(&daw.frame);
            let from_the_right = photograph.row(row).iter().rev();
            from_the_right.take_while(|&&colour| colour == SIDE_PANEL_COLOUR).count() as i32
        };
        let fits = self.eventually(|daw| {
            let size = daw.frame.size();
            // The pointer, which drags the grip, moves in whole pixels.
            let is_as_wanted = (0..2).all(|side| (size[side] - wanted[side]).abs() <= 1);
            let all_agree = daw.frame.editor_size() == size && daw.plugin.size() == size;
            is_as_wanted && all_agree && (drawn_panel(daw) - panel).abs() <= 4
        });
        let name = format!("{}-{occasion}", self.plugin.name());
        desk::photograph(&self.frame).keep(&name);
        assert!(
            fits,
            "{name}: the frame is {:?}, the editor is {:?} and says {:?}, where all should be \
             {wanted:?}. The side panel shows {} of {panel} pixels",
            self.frame.size(),
            self.frame.editor_size(),
            self.plugin.size(),
            drawn_panel(self),
        );
    }

    fn point_at(&mut self, points: [f64; 2]) {
        desk::point_at(self.frame.on_screen(self.pixels(points)));
        self.let_draw();
    }

    fn set_button(&mut self, is_down: bool) {
        desk::set_button(is_down);
        self.let_draw();
    }

    fn click(&mut self, points: [f64; 2]) {
        self.point_at(points);
        // With a slow frame in between, it would be too long for a click.
        desk::set_button(true);
        self.set_button(false);
    }

    /// Presses the keys in order and releases them. Whether the host heard the last, with the others.
    fn press(&mut self, keys: &[VIRTUAL_KEY]) -> bool {
        self.frame.heard.clear();
        desk::press(keys);
        self.let_draw();
        self.frame.heard.iter().any(|heard| heard == keys)
    }

    /// Lets the editor see the input and answer it, however busy the computer is.
    fn let_draw(&mut self) {
        for _ in 0..2 {
            self.run_for(0.02);
            self.frame.draw_editor();
        }
    }

    fn assert_azimuth(&mut self, degrees: f64, occasion: &str) {
        let is_so = self.eventually(|daw| (daw.plugin.azimuth() - degrees).abs() < 0.01);
        assert!(is_so, "{}, {occasion}: {}°", self.plugin.name(), self.plugin.azimuth());
    }
}

impl Drop for Daw {
    fn drop(&mut self) {
        self.plugin.close();
    }
}

#[test]
#[ignore = "it needs a screen"]
fn the_editor_fits_its_frame_when_opened_resized_and_opened_again() {
    for mut daw in both_formats().map(Daw::new) {
        daw.open();
        daw.assert_fits(USUAL, "opened");

        let [right, bottom] = USUAL;
        daw.point_at([right - 7.0, bottom - 7.0]);
        daw.set_button(true);
        daw.point_at([right - 107.0, bottom - 47.0]);
        daw.set_button(false);
        daw.assert_fits([right - 100.0, bottom - 40.0], "gripped");

        daw.plugin.drag_edge(&daw.frame, daw.pixels([1000.0, 600.0]));
        daw.assert_fits([1000.0, 600.0], "dragged");
        daw.plugin.close();
        daw.open();
        daw.assert_fits([1000.0, 600.0], "reopened");
    }
}

#[test]
#[ignore = "it needs a screen"]
fn the_editor_fits_its_frame_at_a_stored_size_and_zoom() {
    for mut daw in both_formats().map(Daw::new) {
        daw.load_window([1000.0, 600.0], 1.25);
        for occasion in ["stored", "stored-reopened"] {
            daw.plugin.close();
            daw.open();
            daw.assert_fits([1000.0, 600.0], occasion);
        }
        daw.plugin.drag_edge(&daw.frame, [300, 200]);
        daw.assert_fits(SMALLEST, "smallest");
    }
}

/// The second is what a host does that opens the editor on another screen than it meant to.
#[test]
#[ignore = "it needs a screen"]
fn the_editor_fits_its_frame_in_a_host_that_names_no_scale_or_the_wrong_one() {
    for (scale, occasion) in [(None, "untold"), (Some(1.25), "misled")] {
        for mut daw in both_formats().map(Daw::new) {
            daw.plugin.open(&daw.frame, scale);
            daw.assert_fits(USUAL, occasion);
        }
    }
}

/// A laptop's 1920 by 1080 pixels at 150% are too few for the usual size. The frame also has
/// the right size from the start.
#[test]
#[ignore = "it needs a screen"]
fn a_new_editor_opens_within_the_screen() {
    for mut daw in both_formats().map(Daw::new) {
        daw.open();
        let points = daw.frame.size().map(|pixels| f64::from(pixels) / screen_scale());
        daw.assert_fits(points, "new");
        let corner = daw.frame.on_screen(daw.frame.size());
        let [width, height] = desk::screen_size();
        assert!(corner[0] <= width && corner[1] <= height, "the grip is at {corner:?}");
    }
}

/// On the status bar, where a click does nothing but give the editor the keys.
const NOWHERE: [f64; 2] = [800.0, USUAL[1] - 12.0];
const AZIMUTH_FIELD: [f64; 2] = [330.0, USUAL[1] - 109.0];

#[test]
#[ignore = "it needs a screen"]
fn the_keys_that_the_editor_does_not_use_reach_the_host() {
    let alone = [VK_SPACE, VK_R, VK_1, VK_F1, VK_F12, VK_RETURN, VK_NUMPAD0, VK_ADD, VK_OEM_PERIOD];
    let moves = [VK_HOME, VK_END, VK_DELETE, VK_BACK, VK_TAB, VK_ESCAPE, VK_LEFT, VK_NEXT];
    let mut chords = Vec::from_iter(alone.into_iter().chain(moves).map(|key| vec![key]));
    chords.extend([vec![VK_SHIFT, VK_R], vec![VK_CONTROL, VK_S], vec![VK_MENU, VK_X]]);
    chords.extend([vec![VK_CONTROL, VK_SHIFT, VK_S], vec![VK_SHIFT, VK_TAB]]);
    for mut daw in both_formats().map(Daw::new) {
        daw.open();
        daw.click(NOWHERE);
        assert!(daw.frame.editor_has_focus());
        let lost = Vec::from_iter(chords.iter().filter(|keys| !daw.press(keys)));
        assert!(lost.is_empty(), "{} kept {lost:02X?}", daw.plugin.name());
    }
}

#[test]
#[ignore = "it needs a screen"]
fn the_keys_for_typing_undo_and_redo_work_and_stay_in_the_editor() {
    let undo = [VK_CONTROL, VK_Z];
    for mut daw in both_formats().map(Daw::new) {
        daw.open();
        daw.assert_fits(USUAL, "opened");
        daw.click(AZIMUTH_FIELD);
        for keys in [&[VK_CONTROL, VK_A][..], &[VK_7], &[VK_7], &[VK_HOME], &[VK_RETURN]] {
            assert!(!daw.press(keys), "the host heard {keys:02X?} being typed");
        }
        daw.assert_azimuth(77.0, "typed");
        for redo in [&[VK_CONTROL, VK_Y][..], &[VK_CONTROL, VK_SHIFT, VK_Z]] {
            assert!(!daw.press(&undo), "the host undid something too");
            daw.assert_azimuth(0.0, "undone");
            assert!(!daw.press(redo), "the host redid something too");
            daw.assert_azimuth(77.0, &format!("redone with {redo:02X?}"));
        }

        daw.click(AZIMUTH_FIELD);
        assert!(
            daw.press(&[VK_F5]) && daw.press(&[VK_CONTROL, VK_S]),
            "a field has no use for them"
        );
        assert!(!daw.press(&[VK_ESCAPE]));

        daw.point_at([USUAL[0] + 30.0, 100.0]);
        assert!(
            daw.eventually(|daw| daw.press(&undo)),
            "undo is the host's once the pointer has left"
        );
    }
}
