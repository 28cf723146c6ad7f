//! One frame of the window: a snapshot in, commands out, and the keys that belong to the host.

use std::sync::Arc;

use egui::{Event, Key, Ui};
use nice_plug::context::gui::GuiContext;
use nice_plug::prelude::PluginApi;
use nice_plug_egui::{Frame, KeyCapture, NiceEguiApp, baseview};

use super::system;
use crate::editor::{self, Editor, size, theme};
use crate::instance::Instance;
use crate::instance::command::Command;
use crate::instance::snapshot::Snapshot;

/// Draws the editor, and does what the user asked for.
pub fn run_frame(editor: &mut Editor, instance: &Arc<Instance>, ui: &mut Ui) {
    for command in editor.show(ui, &Snapshot::of(instance)) {
        // The next frame shows what came of it. A release comes in every frame at rest.
        if !matches!(command, Command::Release | Command::EndStep) {
            ui.ctx().request_repaint();
        }
        command.carry_out(instance);
    }
    instance.deliver_gestures();
}

/// A key that the host should get.
#[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "X11 alone needs all of it"))]
pub struct HostKey {
    /// A space, a digit or a capital letter, in ASCII.
    pub character: u8,
    pub is_pressed: bool,
    pub modifiers: egui::Modifiers,
}

pub struct App {
    instance: Arc<Instance>,
    editor: Editor,
    wake_host: Box<dyn Fn() + Send>,
    is_embedded: bool,
    is_first_frame: bool,
}

impl App {
    pub fn new(instance: Arc<Instance>, wake_host: Box<dyn Fn() + Send>) -> Self {
        let editor = Editor::default();
        Self { instance, editor, wake_host, is_embedded: false, is_first_frame: true }
    }

    fn frame(&mut self, ui: &mut Ui, frame: &mut Frame) {
        let window = frame.baseview_window();
        if self.is_embedded && !self.editor.has_keyboard(ui.ctx()) {
            for key in take_host_keys(ui) {
                system::send_to_host(window, &key);
            }
        }
        self.keep_size(ui);
        run_frame(&mut self.editor, &self.instance, ui);
        if self.instance.needs_host_thread() {
            (self.wake_host)();
        }
        let has_keyboard = self.editor.has_keyboard(ui.ctx());
        win_focus_after_click(ui, has_keyboard);
        frame.set_key_capture(if has_keyboard {
            KeyCapture::CaptureAll
        } else {
            // A widget that Tab has reached still gets Enter and the arrows.
            let names =
                ["Tab", "Enter", "Escape", "ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"];
            let modifiers = ui.input(|input| input.modifiers);
            let takes_undo = editor::takes_key(ui.ctx(), Key::Z, modifiers);
            let letters = ["z", "Z", "y"].into_iter().filter(|_| takes_undo);
            KeyCapture::CaptureKeys(names.into_iter().chain(letters).flat_map(str::parse).collect())
        });
    }

    /// Restores the project's size in the first frame, and notes it from then on. The window grows
    /// with the zoom, so that its size in points stays the same.
    fn keep_size(&mut self, ui: &Ui) {
        let project = &self.instance.project;
        let is_first_frame = std::mem::take(&mut self.is_first_frame);
        let zoom = size::ZOOMS[size::nearest_zoom(project.zoom())];
        if zoom != ui.ctx().zoom_factor() {
            ui.ctx().set_zoom_factor(zoom);
        }
        let size = ui.ctx().content_rect().size();
        match project.window_size() {
            Some(wanted) if is_first_frame && size != wanted.into() => {
                size::request(ui, wanted.into());
            }
            None if size == size::USUAL => {}
            _ => project.keep_window_size(size.into()),
        }
    }
}

/// On X11 a click makes both this window and the host's ask for the focus. If the host asks last,
/// the keys that follow are the host's. Someone who has moved on to the host is left alone.
fn win_focus_after_click(ui: &Ui, needs_keys: bool) {
    const RACE_SECONDS: f64 = 1.0;
    let id = egui::Id::unique("last click");
    let now = ui.input(|input| input.time);
    if ui.input(|input| input.pointer.any_down() || input.pointer.any_released()) {
        ui.data_mut(|data| data.insert_temp(id, now));
    }
    let clicked_at = ui.data(|data| data.get_temp::<f64>(id));
    let is_recent = clicked_at.is_some_and(|time| now - time < RACE_SECONDS);
    let is_lost =
        ui.input(|input| input.viewport().focused == Some(false) && input.pointer.has_pointer());
    if needs_keys && is_recent && is_lost {
        ui.ctx().send_viewport_cmd(egui::ViewportCommand::Focus);
    }
}

/// Removes the keys that a DAW uses for its transport and its shortcuts from this frame's input.
fn take_host_keys(ui: &Ui) -> Vec<HostKey> {
    let mut keys = Vec::new();
    let mut events = ui.input_mut(|input| std::mem::take(&mut input.events));
    events.retain(|event| {
        let Event::Key { key, pressed, repeat, modifiers, .. } = *event else { return true };
        let character = match key.name().as_bytes() {
            _ if editor::takes_key(ui.ctx(), key, modifiers) => return true,
            _ if key == Key::Space => b' ',
            &[character] => character,
            _ => return true,
        };
        if !repeat {
            keys.push(HostKey { character, is_pressed: pressed, modifiers });
        }
        false
    });
    ui.input_mut(|input| input.events = events);
    keys
}

impl NiceEguiApp for App {
    fn build(
        &mut self,
        context: egui::Context,
        host: GuiContext,
        frame: &mut Frame,
    ) -> Result<(), baseview::HandlerError> {
        let window = frame.baseview_window();
        let instance = &self.instance;
        self.is_embedded = host.plugin_api() != PluginApi::Standalone;
        self.is_first_frame = true;
        self.editor.open();
        instance.guard(|| {
            theme::apply(&context);
            system::prepare(window, self.is_embedded);
            *instance.dialog.owner.lock() = Some(window.platform_handle());
        });
        Ok(())
    }

    fn ui(&mut self, ui: &mut Ui, frame: &mut Frame) {
        self.instance.clone().guard(|| self.frame(ui, frame));
    }
}
