//! The editor in a host's window.
//!
//! This wraps the framework's egui window, to learn exactly when it opens and closes.

pub mod app;
mod fit;
mod keys;
#[cfg_attr(target_os = "linux", path = "x11.rs")]
#[cfg_attr(windows, path = "win32.rs")]
#[cfg_attr(target_os = "macos", path = "cocoa.rs")]
mod system;

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use nice_plug::context::gui::GuiContext;
use nice_plug::editor::dpi::NativeSize;
use nice_plug::editor::{EditorHandle, HostMethods, SpawnedEditor};
use nice_plug::plugin::TrackInfo;
use nice_plug::prelude::{ParentWindowHandle, ResizeHint};
use nice_plug_egui::{
    EguiEditor, EguiEditorHandle, EguiEditorState, EguiNiceSettings, baseview, create_egui_editor,
};
use parking_lot::Mutex;

use self::app::App;
use self::fit::{Fit, logical};
use crate::editor::size::{SMALLEST, USUAL};
use crate::instance::Instance;
use crate::scene::TrackLabel;

/// Meters look smooth at 30 frames a second.
const FRAME: Duration = Duration::from_millis(33);

pub struct Window {
    egui: EguiEditor<App>,
    instance: Arc<Instance>,
    shared: Arc<Shared>,
}

/// What the host's calls and the window's frames both work with.
struct Shared {
    fit: Fit,
    /// It is `None` while the window is closed.
    keyboard: Mutex<Option<system::Keyboard>>,
}

impl Window {
    /// `wake_host` has the host's thread deliver the gestures that are waiting.
    pub fn new(
        instance: Arc<Instance>,
        title: &str,
        wake_host: Box<dyn Fn() + Send>,
    ) -> Option<Self> {
        let fit = Fit::new(instance.project.clone());
        let shared = Arc::new(Shared { fit, keyboard: Mutex::default() });
        // A host is told the true limit when it asks. The window must be able to take the size of
        // a frame that was made for a screen of half the scale.
        let is_app = instance.surroundings.app.is_some();
        let smallest = if is_app { SMALLEST } else { SMALLEST / 2.0 };
        let hint = ResizeHint::resizable().with_min_logical_size(logical(smallest));
        let settings = EguiNiceSettings::new()
            .with_tile(title)
            .with_resize_hint(hint)
            .with_repaint_poll_interval(FRAME);
        let egui = create_egui_editor(
            EguiEditorState::from_size(logical(USUAL), 1.0),
            instance.audio.live.repaint.clone(),
            settings,
            App::new(instance.clone(), shared.clone(), wake_host),
        )?;
        Some(Self { egui, instance, shared })
    }
}

impl nice_plug::prelude::Editor for Window {
    type Handle = Handle;

    fn spawn(
        &self,
        parent: Option<ParentWindowHandle>,
        waits_for_parent: bool,
        scale: Option<f64>,
        host: GuiContext,
        host_methods: Option<HostMethods>,
    ) -> Result<SpawnedEditor<Handle>, Box<dyn Error>> {
        // It is made first, so that it also undoes an opening that fails.
        let opening = Opening::begin(self.instance.clone(), self.shared.clone());
        let frame_size = self.size();
        let SpawnedEditor { handle, window } =
            self.egui.spawn(parent, waits_for_parent, scale, host, host_methods)?;
        if let Some(parent) = parent {
            self.shared.fit.enter(&window, parent, frame_size)?;
        }
        Ok(SpawnedEditor { handle: Handle(handle), window: OpenWindow { window, opening } })
    }

    fn size(&self) -> NativeSize<u32> {
        self.shared.fit.frame_size()
    }

    fn resize_hint(&self) -> ResizeHint {
        self.egui.resize_hint()
    }

    fn track_info_updated(&self, info: TrackInfo) {
        let colour = info.color().map(|colour| colour.rgba()).map(|(r, g, b, _)| [r, g, b]);
        self.instance.relabel(TrackLabel { name: info.name().to_owned(), colour });
    }

    unsafe fn assume_standalone_in_process(&self) {
        // SAFETY: as the caller promised.
        unsafe { self.egui.assume_standalone_in_process() }
    }
}

pub struct OpenWindow {
    // Dropped first, so that no frame comes after the instance has been told of the close.
    window: baseview::Window,
    opening: Opening,
}

/// Lasts for as long as the host keeps the editor's window, and ends on the host's thread.
struct Opening {
    instance: Arc<Instance>,
    shared: Arc<Shared>,
}

impl Opening {
    fn begin(instance: Arc<Instance>, shared: Arc<Shared>) -> Self {
        instance.guard(|| instance.open_editor());
        Self { instance, shared }
    }
}

impl Drop for Opening {
    fn drop(&mut self) {
        let Self { instance, shared } = self;
        shared.fit.note_closed();
        *shared.keyboard.lock() = None;
        instance.guard(|| instance.close_editor());
        *instance.dialog.owner.lock() = None;
    }
}

pub struct Handle(EguiEditorHandle);

impl EditorHandle for Handle {
    type Window = OpenWindow;
    type Error = baseview::Error;

    fn show(&self, open: &OpenWindow) -> Result<(), Self::Error> {
        let instance = &open.opening.instance;
        self.0.show(&open.window)?;
        instance.note_host_thread();
        instance.guard(|| instance.open_editor());
        Ok(())
    }

    fn hide(&self, open: &OpenWindow) -> Result<(), Self::Error> {
        let instance = &open.opening.instance;
        instance.guard(|| instance.close_editor());
        self.0.hide(&open.window)
    }

    fn run_until_closed(open: OpenWindow) -> Result<(), Self::Error> {
        EguiEditorHandle::run_until_closed(open.window)
    }

    fn set_parent(&self, parent: ParentWindowHandle, open: &OpenWindow) -> Result<(), Self::Error> {
        let fit = &open.opening.shared.fit;
        let frame_size = fit.frame_size();
        self.0.set_parent(parent, &open.window)?;
        fit.enter(&open.window, parent, frame_size)
    }

    fn set_size(&self, size: NativeSize<u32>, open: &OpenWindow) -> Result<(), Self::Error> {
        self.0.set_size(size, &open.window)
    }

    fn adjust_size(&self, size: NativeSize<u32>, open: &OpenWindow) -> Option<NativeSize<u32>> {
        Some(open.opening.shared.fit.nearest(size))
    }

    fn set_fallback_scale_factor(&self, scale: f64, open: &OpenWindow) -> Result<(), Self::Error> {
        let Opening { instance, shared } = &open.opening;
        instance.audio.live.repaint.request_repaint();
        shared.fit.rescale(&open.window, scale)
    }

    fn host_main_thread_callback(&self, open: &OpenWindow) {
        self.0.host_main_thread_callback(&open.window);
    }

    fn state_changed(&self) {
        self.0.state_changed();
    }

    fn param_value_changed(&self, id: &str, share: f32) {
        self.0.param_value_changed(id, share);
    }

    fn param_modulation_changed(&self, id: &str, offset: f32) {
        self.0.param_modulation_changed(id, offset);
    }
}
