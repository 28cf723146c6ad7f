//! The editor in a host's window.

use std::time::Duration;

use egui::{Key, Modifiers, Ui, ViewportCommand, vec2};
use nice_plug::context::gui::GuiContext;
use nice_plug::editor::dpi::LogicalSize;
use nice_plug::prelude::ResizeHint;
use nice_plug_egui::resizable_window::paint_resize_corner;
use nice_plug_egui::{
    EguiEditor, EguiEditorState, EguiNiceSettings, Frame, KeyCapture, NiceEguiApp, baseview,
    create_egui_editor,
};

use super::Editor;

pub const SIZE: [f32; 2] = [1200.0, 680.0];
const SMALLEST: [f32; 2] = [940.0, 560.0];
const LARGEST: [f32; 2] = [4000.0, 3000.0];
/// Meters look smooth at 30 frames a second.
const FRAME: Duration = Duration::from_millis(33);

impl Editor {
    pub fn into_window(self, title: &str) -> Option<EguiEditor<Self>> {
        let hint = ResizeHint::resizable()
            .with_min_logical_size(LogicalSize::new(SMALLEST[0], SMALLEST[1]));
        let settings = EguiNiceSettings::new()
            .with_tile(title)
            .with_resize_hint(hint)
            .with_repaint_poll_interval(FRAME);
        create_egui_editor(
            EguiEditorState::from_size(LogicalSize::new(SIZE[0], SIZE[1]), 1.0),
            self.instance.live.repaint.clone(),
            settings,
            self,
        )
    }

    /// Restores the project's size in the first frame, and notes it from then on. A size alone
    /// does not mark the project as modified.
    fn keep_size(&mut self, ui: &Ui) {
        let is_first_frame = std::mem::take(&mut self.is_first_frame);
        let (size, saved) =
            (ui.ctx().content_rect().size(), &mut self.instance.saved.lock().state.window_size);
        match *saved {
            Some(wanted) if is_first_frame && size != wanted.into() => resize(ui, wanted.into()),
            None if size == SIZE.into() => {}
            _ => *saved = Some(size.into()),
        }
    }
}

/// For hosts whose windows have no edge to drag.
fn corner(ui: &mut Ui) {
    let end = ui.ctx().content_rect().max;
    let grip = ui.interact(
        egui::Rect::from_min_max(end - vec2(14.0, 14.0), end),
        egui::Id::unique("corner"),
        egui::Sense::drag(),
    );
    if let Some(pointer) = grip.interact_pointer_pos().filter(|_| grip.dragged()) {
        resize(ui, pointer.to_vec2() + vec2(7.0, 7.0));
    }
    paint_resize_corner(ui, &grip.on_hover_text("Drag to resize"));
}

fn resize(ui: &Ui, size: egui::Vec2) {
    ui.ctx()
        .send_viewport_cmd(ViewportCommand::InnerSize(size.clamp(SMALLEST.into(), LARGEST.into())));
}

impl NiceEguiApp for Editor {
    fn build(
        &mut self,
        context: egui::Context,
        host: GuiContext,
        _: &mut Frame,
    ) -> Result<(), baseview::HandlerError> {
        self.instance.clone().guard(|| self.open(&context, host));
        Ok(())
    }

    fn ui(&mut self, ui: &mut Ui, frame: &mut Frame) {
        self.instance.clone().guard(|| {
            // The space bar is the host's, except within text.
            if !ui.ctx().text_edit_focused() {
                ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Space));
            }
            self.keep_size(ui);
            let mut whole = ui.new_child(egui::UiBuilder::new().max_rect(ui.ctx().content_rect()));
            self.show(ui);
            corner(&mut whole);
            frame.set_key_capture(
                match (
                    ui.ctx().text_edit_focused(),
                    self.test.is_running() || ui.ctx().egui_wants_keyboard_input(),
                ) {
                    (true, _) => KeyCapture::CaptureAll,
                    (false, true) => {
                        KeyCapture::IgnoreKeys(vec![nice_plug_egui::Key::Character(" ".into())])
                    }
                    (false, false) => KeyCapture::IgnoreAll,
                },
            );
        });
    }
}
