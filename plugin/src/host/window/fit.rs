//! Keeps the window and the host's frame at one size, which is the project's.
//!
//! A host makes its frame before the window exists, and so before the screen's scale is known. The
//! framework then drops the request for a frame that fits. So the window first takes the frame's
//! size, whatever that is, and asks for its own once it is being drawn and the host listens.

use std::sync::Arc;

use crossbeam::atomic::AtomicCell;
use egui::{Ui, Vec2};
use nice_plug::editor::dpi::{LogicalSize, NativeSize};
use nice_plug::prelude::{ParentWindowHandle, ResizeHint};
use nice_plug_egui::baseview::{self, WindowSize};
use parking_lot::Mutex;

use super::system;
use crate::editor::size::{self, SMALLEST, USUAL, ZOOMS};
use crate::project::Project;

pub struct Fit {
    project: Arc<Project>,
    /// The screen's pixels to a point, once the host has named them or a window has been drawn.
    scale: AtomicCell<Option<f64>>,
    /// `None` until the window is in a frame, or has been resized.
    shown: AtomicCell<Option<NativeSize<u32>>>,
    /// Whether the window has yet to ask for the project's size. On X11 it has its own thread.
    is_due: Mutex<bool>,
}

impl Fit {
    pub fn new(project: Arc<Project>) -> Self {
        Self { project, scale: None.into(), shown: None.into(), is_due: true.into() }
    }

    /// The size that the host's frame should have.
    pub fn frame_size(&self) -> NativeSize<u32> {
        let opening_size = || {
            let size = logical(self.wanted() * self.zoom());
            NativeSize::from_size(size.into(), self.scale())
        };
        self.shown.load().unwrap_or_else(opening_size)
    }

    /// The size nearest to `size` that has room for the editor at its zoom.
    pub fn nearest(&self, size: NativeSize<u32>) -> NativeSize<u32> {
        let limits = ResizeHint::resizable().with_min_logical_size(logical(SMALLEST * self.zoom()));
        limits.adjust_size(size, size, self.scale())
    }

    /// For a window that has just been put into the `parent`, a frame of `frame_size`.
    pub fn enter(
        &self,
        window: &baseview::Window,
        parent: ParentWindowHandle,
        frame_size: NativeSize<u32>,
    ) -> Result<(), baseview::Error> {
        if let Some(scale) = system::scale_of(parent) {
            window.suggest_fallback_scale_factor(scale)?;
        }
        self.shown.store(Some(frame_size));
        window.resize(frame_size)
    }

    /// The host has named a scale. baseview may resize the window for it, and tells no one.
    pub fn rescale(&self, window: &baseview::Window, scale: f64) -> Result<(), baseview::Error> {
        let (wanted, shown) = (self.wanted(), self.shown.load());
        self.scale.store(Some(scale));
        window.suggest_fallback_scale_factor(scale)?;
        let Some(frame_size) = shown else { return Ok(()) };
        window.resize(frame_size)?;
        let mut is_due = self.is_due.lock();
        self.project.keep_window_size(wanted.into());
        *is_due = true;
        Ok(())
    }

    /// `zoom` is the one that the window was last drawn at, which `size.logical` leaves out.
    pub fn note_resized(&self, size: WindowSize, zoom: f32) {
        let zoom = f64::from(zoom);
        let zoomed = LogicalSize::new(size.logical.width * zoom, size.logical.height * zoom);
        self.shown.store(Some(NativeSize::from_logical_or_physical(zoomed, size.physical)));
    }

    pub fn note_closed(&self) {
        self.shown.store(None);
        *self.is_due.lock() = true;
    }

    /// For each frame that is drawn. It restores the project's size, and notes it from then on. The
    /// window grows with the zoom, so that its size in points stays the same.
    pub fn keep(&self, ui: &Ui, scale: f64) {
        self.scale.store(Some(scale));
        if self.zoom() != ui.ctx().zoom_factor() {
            return ui.ctx().set_zoom_factor(self.zoom());
        }
        let size = ui.ctx().content_rect().size();
        let mut is_due = self.is_due.lock();
        if std::mem::take(&mut *is_due) {
            size::request(ui, self.wanted());
        } else if size != USUAL || self.project.window_size().is_some() {
            self.project.keep_window_size(size.into());
        }
    }

    /// The guess is made late, since a host may scale its editors otherwise than the rest of itself.
    fn scale(&self) -> f64 {
        self.scale.load().unwrap_or_else(system::main_scale)
    }

    fn zoom(&self) -> f32 {
        ZOOMS[size::nearest_zoom(self.project.zoom())]
    }

    /// In points. A laptop's screen at 150% is too low for the usual size.
    fn wanted(&self) -> Vec2 {
        let first = || system::room().map_or(USUAL, |room| USUAL.min(room));
        size::allowed(self.project.window_size().map_or_else(first, Vec2::from))
    }
}

pub fn logical(size: Vec2) -> LogicalSize<f32> {
    LogicalSize::new(size.x, size.y)
}
