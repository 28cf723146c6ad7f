//! Opens and resizes an editor in the order that each format lays down. Every call is to this
//! project's own plugin, with pointers to values that outlive it.

// The SDK's names are kept.
#![allow(non_snake_case)]

use ::vst3::Steinberg::*;
use ::vst3::{Class, ComPtr, ComRef, ComWrapper};
use clack_extensions::gui::{GuiApiType, GuiConfiguration, GuiSize, PluginGui, Window};
use earprint_tests::Plugin;
use serde_json::Value;
use windows_sys::Win32::Foundation::HWND;

use super::frame::{self, Frame, Size};
use crate::common;
use crate::vst3::Vst3;

pub trait Format {
    fn name(&self) -> &'static str;
    fn load(&mut self, project: &Value);
    /// `scale` is what the host says of the screen, if it says anything.
    fn open(&mut self, frame: &Frame, scale: Option<f64>);
    /// It may be closed already.
    fn close(&mut self);
    /// What the editor says that it needs.
    fn size(&mut self) -> Size;
    /// The user drags the frame's edge, as far towards `size` as the editor allows.
    fn drag_edge(&mut self, frame: &Frame, size: Size);
    fn idle(&mut self, _: &Frame) {}
    /// In degrees.
    fn azimuth(&mut self) -> f64;
}

/// Each is made only when its turn comes.
pub fn both_formats() -> impl Iterator<Item = Box<dyn Format>> {
    let makers: [fn() -> Box<dyn Format>; 2] =
        [|| Box::new(Vst3Editor::new()), || Box::new(ClapEditor::new())];
    makers.into_iter().map(|make| make())
}

struct Vst3Editor {
    plugin: Vst3,
    view: Option<ComPtr<IPlugView>>,
}

impl Vst3Editor {
    fn new() -> Self {
        let plugin = Vst3::new(b"EarprintBinaural");
        plugin.new_handler();
        plugin.start();
        Self { plugin, view: None }
    }
}

struct PlugFrame(HWND);

impl Class for PlugFrame {
    type Interfaces = (IPlugFrame,);
}

impl IPlugFrameTrait for PlugFrame {
    unsafe fn resizeView(&self, view: *mut IPlugView, area: *mut ViewRect) -> tresult {
        // SAFETY: the plugin gives its view and a rectangle.
        unsafe {
            frame::resize(self.0, [(*area).right, (*area).bottom]);
            ComRef::from_raw(view).unwrap().onSize(area)
        }
    }
}

impl Format for Vst3Editor {
    fn name(&self) -> &'static str {
        "vst3"
    }

    fn load(&mut self, project: &Value) {
        self.plugin.load(project);
    }

    fn open(&mut self, frame: &Frame, scale: Option<f64>) {
        let view = self.view.insert(self.plugin.new_view()).clone();
        let plug_frame = ComWrapper::new(PlugFrame(frame.window));
        // SAFETY: see the top of the file.
        unsafe {
            view.setFrame(plug_frame.as_com_ref().unwrap().as_ptr());
            if let Some(scale) = scale {
                let scaling = view.cast::<IPlugViewContentScaleSupport>().unwrap();
                scaling.setContentScaleFactor(scale as f32);
            }
            frame::resize(frame.window, self.size());
            assert_eq!(view.attached(frame.window, kPlatformTypeHWND), kResultOk);
        }
    }

    fn close(&mut self) {
        if let Some(view) = self.view.take() {
            // SAFETY: see the top of the file.
            unsafe {
                view.removed();
                view.setFrame(std::ptr::null_mut());
            }
        }
    }

    fn size(&mut self) -> Size {
        let mut area = ViewRect { left: 0, top: 0, right: 0, bottom: 0 };
        // SAFETY: see the top of the file.
        unsafe { self.view.as_ref().unwrap().getSize(&mut area) };
        [area.right, area.bottom]
    }

    fn drag_edge(&mut self, frame: &Frame, [right, bottom]: Size) {
        let view = self.view.as_ref().unwrap();
        let mut area = ViewRect { left: 0, top: 0, right, bottom };
        // SAFETY: see the top of the file.
        unsafe {
            view.checkSizeConstraint(&mut area);
            PlugFrame(frame.window).resizeView(view.as_ptr(), &mut area);
        }
    }

    fn azimuth(&mut self) -> f64 {
        360.0 * self.plugin.get("Azimuth") - 180.0
    }
}

struct ClapEditor {
    plugin: Plugin,
    gui: PluginGui,
    is_open: bool,
}

impl ClapEditor {
    fn new() -> Self {
        let mut plugin = Plugin::with_frame(&common::built(), "Earprint", 2).unwrap();
        let gui = plugin.handle().get_extension().unwrap();
        Self { plugin, gui, is_open: false }
    }

    fn resize(&mut self, frame: &Frame, size: GuiSize) {
        frame::resize(frame.window, [size.width as i32, size.height as i32]);
        self.gui.set_size(&self.plugin.handle(), size).unwrap();
    }
}

impl Format for ClapEditor {
    fn name(&self) -> &'static str {
        "clap"
    }

    fn load(&mut self, project: &Value) {
        self.plugin.load(&common::framed(project)).unwrap();
    }

    fn open(&mut self, frame: &Frame, scale: Option<f64>) {
        let embedded = GuiConfiguration { api_type: GuiApiType::WIN32, is_floating: false };
        self.gui.create(&self.plugin.handle(), embedded).unwrap();
        self.is_open = true;
        if let Some(scale) = scale {
            self.gui.set_scale(&self.plugin.handle(), scale).unwrap();
        }
        frame::resize(frame.window, self.size());
        let handle = self.plugin.handle();
        // SAFETY: the editor is closed before its frame.
        unsafe { self.gui.set_parent(&handle, Window::from_win32_hwnd(frame.window)) }.unwrap();
        self.gui.show(&handle).unwrap();
    }

    fn close(&mut self) {
        if std::mem::take(&mut self.is_open) {
            self.gui.destroy(&self.plugin.handle());
        }
    }

    fn size(&mut self) -> Size {
        let size = self.gui.get_size(&self.plugin.handle()).unwrap();
        [size.width as i32, size.height as i32]
    }

    fn drag_edge(&mut self, frame: &Frame, [width, height]: Size) {
        let wanted = GuiSize { width: width as u32, height: height as u32 };
        let allowed = self.gui.adjust_size(&self.plugin.handle(), wanted).unwrap();
        self.resize(frame, allowed);
    }

    fn idle(&mut self, frame: &Frame) {
        self.plugin.idle();
        if let Some(size) = self.plugin.take_asked_size() {
            self.resize(frame, size);
        }
    }

    fn azimuth(&mut self) -> f64 {
        common::saved(&mut self.plugin)["params"]["azimuth"]["f32"].as_f64().unwrap()
    }
}
