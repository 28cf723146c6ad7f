//! One frame of the window: a snapshot in, commands out, and the keys that belong to the host.

use std::sync::Arc;

use egui::Ui;
use nice_plug::context::gui::GuiContext;
use nice_plug::prelude::PluginApi;
use nice_plug_egui::{Frame, NiceEguiApp, baseview};

use super::keys::Claim;
use super::{Shared, system};
use crate::editor::{Editor, theme};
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

pub struct App {
    instance: Arc<Instance>,
    editor: Editor,
    wake_host: Box<dyn Fn() + Send>,
    is_embedded: bool,
    shared: Arc<Shared>,
    /// The claim and the zoom are those of the last frame.
    claim: Claim,
    zoom: f32,
}

impl App {
    pub(super) fn new(
        instance: Arc<Instance>,
        shared: Arc<Shared>,
        wake_host: Box<dyn Fn() + Send>,
    ) -> Self {
        let (editor, claim) = (Editor::default(), Claim::default());
        Self { instance, editor, wake_host, is_embedded: false, shared, claim, zoom: 1.0 }
    }

    fn frame(&mut self, ui: &mut Ui, frame: &mut Frame) {
        if let Some(keyboard) = &mut *self.shared.keyboard.lock() {
            keyboard.begin_frame(ui.ctx());
        }
        self.claim.hide_others(ui.ctx());
        if ui.ctx().cumulative_pass_nr() == 0 {
            // A panel learns its height by being drawn, so the first picture would jump.
            ui.ctx().request_discard("the panels have no heights yet");
        }
        self.zoom = ui.ctx().zoom_factor();
        self.shared.fit.keep(ui, frame.baseview_window().scale_factor());
        run_frame(&mut self.editor, &self.instance, ui);
        if self.instance.needs_host_thread() {
            (self.wake_host)();
        }
        self.claim_keys(ui, frame);
    }

    fn claim_keys(&mut self, ui: &Ui, frame: &mut Frame) {
        if cfg!(target_os = "linux") {
            win_focus_after_click(ui);
        }
        let takes_all = self.editor.takes_all_keys(ui.ctx()) || !self.is_embedded;
        self.claim = Claim::of(ui.ctx(), takes_all);
        match &mut *self.shared.keyboard.lock() {
            Some(keyboard) => keyboard.set_claim(self.claim),
            None => frame.set_key_capture(self.claim.capture(ui.input(|input| input.modifiers))),
        }
    }
}

/// On X11 a click makes both this window and the host's ask for the focus. If the host asks last,
/// the keys that follow are the host's, even the Ctrl+Z that is meant to undo that click. Someone
/// who has moved on to the host is left alone.
fn win_focus_after_click(ui: &Ui) {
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
    if is_recent && is_lost {
        ui.ctx().send_viewport_cmd(egui::ViewportCommand::Focus);
    }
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
        (self.claim, self.zoom) = (Claim::default(), context.zoom_factor());
        self.editor.open();
        instance.guard(|| {
            theme::apply(&context);
            system::prepare(window, self.is_embedded);
            *self.shared.keyboard.lock() = system::Keyboard::of(window);
            *instance.dialog.owner.lock() = Some(window.platform_handle());
        });
        Ok(())
    }

    fn ui(&mut self, ui: &mut Ui, frame: &mut Frame) {
        self.instance.clone().guard(|| self.frame(ui, frame));
    }

    fn resized(&mut self, size: baseview::WindowSize) {
        self.shared.fit.note_resized(size, self.zoom);
    }
}
