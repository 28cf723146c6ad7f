//! The editor in a host's window.
//!
//! This wraps the framework's egui window, to learn exactly when it opens and closes.

pub mod app;
#[cfg_attr(target_os = "linux", path = "x11.rs")]
#[cfg_attr(windows, path = "win32.rs")]
#[cfg_attr(target_os = "macos", path = "cocoa.rs")]
mod system;

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use nice_plug::context::gui::GuiContext;
use nice_plug::editor::dpi::{LogicalSize, NativeSize};
use nice_plug::editor::{EditorHandle, HostMethods, SpawnedEditor};
use nice_plug::plugin::TrackInfo;
use nice_plug::prelude::{ParentWindowHandle, ResizeHint};
use nice_plug_egui::{
    EguiEditor, EguiEditorHandle, EguiEditorState, EguiNiceSettings, baseview, create_egui_editor,
};

use self::app::App;
use crate::editor::size::{SMALLEST, USUAL};
use crate::instance::Instance;
use crate::scene::TrackLabel;

/// Meters look smooth at 30 frames a second.
const FRAME: Duration = Duration::from_millis(33);

pub struct Window {
    egui: EguiEditor<App>,
    instance: Arc<Instance>,
}

impl Window {
    /// `wake_host` has the host's thread deliver the gestures that are waiting.
    pub fn new(
        instance: Arc<Instance>,
        title: &str,
        wake_host: Box<dyn Fn() + Send>,
    ) -> Option<Self> {
        let hint =
            ResizeHint::resizable().with_min_logical_size(LogicalSize::new(SMALLEST.x, SMALLEST.y));
        let settings = EguiNiceSettings::new()
            .with_tile(title)
            .with_resize_hint(hint)
            .with_repaint_poll_interval(FRAME);
        let egui = create_egui_editor(
            EguiEditorState::from_size(LogicalSize::new(USUAL.x, USUAL.y), 1.0),
            instance.audio.live.repaint.clone(),
            settings,
            App::new(instance.clone(), wake_host),
        )?;
        Some(Self { egui, instance })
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
        let opening = Opening::begin(self.instance.clone());
        let SpawnedEditor { handle, window } =
            self.egui.spawn(parent, waits_for_parent, scale, host, host_methods)?;
        Ok(SpawnedEditor { handle: Handle(handle), window: OpenWindow { window, opening } })
    }

    fn size(&self) -> NativeSize<u32> {
        self.egui.size()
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
struct Opening(Arc<Instance>);

impl Opening {
    fn begin(instance: Arc<Instance>) -> Self {
        instance.guard(|| instance.open_editor());
        Self(instance)
    }
}

impl Drop for Opening {
    fn drop(&mut self) {
        let instance = &self.0;
        instance.guard(|| instance.close_editor());
        *instance.dialog.owner.lock() = None;
    }
}

pub struct Handle(EguiEditorHandle);

impl EditorHandle for Handle {
    type Window = OpenWindow;
    type Error = baseview::Error;

    fn show(&self, open: &OpenWindow) -> Result<(), Self::Error> {
        let instance = &open.opening.0;
        self.0.show(&open.window)?;
        instance.note_host_thread();
        instance.guard(|| instance.open_editor());
        Ok(())
    }

    fn hide(&self, open: &OpenWindow) -> Result<(), Self::Error> {
        let instance = &open.opening.0;
        instance.guard(|| instance.close_editor());
        self.0.hide(&open.window)
    }

    fn run_until_closed(open: OpenWindow) -> Result<(), Self::Error> {
        EguiEditorHandle::run_until_closed(open.window)
    }

    fn set_parent(&self, parent: ParentWindowHandle, open: &OpenWindow) -> Result<(), Self::Error> {
        self.0.set_parent(parent, &open.window)
    }

    fn set_size(&self, size: NativeSize<u32>, open: &OpenWindow) -> Result<(), Self::Error> {
        self.0.set_size(size, &open.window)
    }

    fn adjust_size(&self, size: NativeSize<u32>, open: &OpenWindow) -> Option<NativeSize<u32>> {
        self.0.adjust_size(size, &open.window)
    }

    fn set_fallback_scale_factor(&self, scale: f64, open: &OpenWindow) -> Result<(), Self::Error> {
        self.0.set_fallback_scale_factor(scale, &open.window)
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
