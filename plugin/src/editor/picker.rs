//! Asks for a file in the system's dialog, or by its typed path where there is no dialog. The
//! dialog has a thread of its own, and the worker then does what the file was wanted for.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use earprint_core::experiment::holds_results;
use earprint_core::{Result, refuse};
use egui::{Id, Key, Modal, TextEdit, Ui};

use super::controls::button;
use super::theme;
use crate::Instance;

/// A dialog that is gone sooner than this never opened.
const GLANCE: Duration = Duration::from_millis(700);

/// Returns what to tell the user.
type Action = Box<dyn FnOnce(&Arc<Instance>, &Path) -> Result<String> + Send>;

struct Request {
    title: &'static str,
    is_saving: bool,
    action: Action,
    typed: String,
    dialog: Option<(Receiver<Option<PathBuf>>, Instant)>,
}

#[derive(Default)]
pub struct Picker(RefCell<Option<Request>>);

impl Picker {
    pub fn open(
        &self,
        title: &'static str,
        endings: &'static [&str],
        action: impl FnOnce(&Arc<Instance>, &Path) -> Result<String> + Send + 'static,
    ) {
        self.ask(title, false, Box::new(action), move |dialog| {
            dialog
                .add_filter(endings.join(", "), endings)
                .add_filter("All files", &["*"])
                .pick_file()
        });
    }

    pub fn save(
        &self,
        title: &'static str,
        name: &'static str,
        action: impl FnOnce(&Arc<Instance>, &Path) -> Result<String> + Send + 'static,
    ) {
        let action = move |instance: &Arc<Instance>, path: &Path| {
            if holds_results(path) {
                refuse!(
                    "{} holds results, which are never overwritten; choose another name",
                    path.display()
                );
            }
            action(instance, path)
        };
        self.ask(title, true, Box::new(action), move |dialog| {
            dialog.set_file_name(name).save_file()
        });
    }

    fn ask(
        &self,
        title: &'static str,
        is_saving: bool,
        action: Action,
        choose: impl FnOnce(rfd::FileDialog) -> Option<PathBuf> + Send + 'static,
    ) {
        let (sender, choice) = mpsc::channel();
        // Tests must not open dialogs on the desktop of whoever runs them.
        if !cfg!(test) {
            let show = move || sender.send(choose(rfd::FileDialog::new().set_title(title))).ok();
            std::thread::Builder::new().name("earprint-dialog".into()).spawn(show).ok();
        }
        self.0.replace(Some(Request {
            title,
            is_saving,
            action,
            typed: String::new(),
            dialog: Some((choice, Instant::now())),
        }));
    }

    pub fn show(&self, ui: &Ui, instance: &Arc<Instance>) {
        let Some(mut request) = self.0.take() else { return };
        match request.poll_dialog(ui).or_else(|| request.show(ui)) {
            None => *self.0.borrow_mut() = Some(request),
            Some(None) => {}
            Some(Some(path)) => {
                _ = instance
                    .worker
                    .run(instance, move |instance| instance.tell((request.action)(instance, &path)))
            }
        }
    }
}

/// Both return `None` while the question is open, and `Some(None)` if it was cancelled.
impl Request {
    fn poll_dialog(&mut self, ui: &Ui) -> Option<Option<PathBuf>> {
        let (choice, opened_at) = self.dialog.as_ref()?;
        ui.ctx().request_repaint_after_secs(0.1);
        match choice.try_recv() {
            Err(mpsc::TryRecvError::Empty) => None,
            Ok(path) if path.is_some() || opened_at.elapsed() > GLANCE => Some(path),
            _ => self.dialog.take().and(None),
        }
    }

    fn show(&mut self, ui: &Ui) -> Option<Option<PathBuf>> {
        let modal = Modal::new(Id::unique("picker")).show(ui.ctx(), |ui| {
            ui.set_width(460.0);
            let title = ui.heading(self.title);
            theme::note(
                ui,
                if self.dialog.is_some() {
                    "Choose in the dialog, or type the whole path here."
                } else {
                    "This system has no file dialog. Type the whole path."
                },
            );
            let field = ui
                .add(TextEdit::singleline(&mut self.typed).desired_width(f32::INFINITY))
                .labelled_by(title.id);
            let has_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            if ui.memory(|memory| memory.focused().is_none()) {
                field.request_focus();
            }
            let path = PathBuf::from(self.typed.trim().trim_matches('"'));
            let would_replace = self.is_saving && path.exists();
            let buttons = ui.horizontal(|ui| {
                let verb = if would_replace {
                    "Replace the existing file"
                } else if self.is_saving {
                    "Save"
                } else {
                    "Open"
                };
                let is_chosen =
                    ui.add_enabled(path.is_absolute(), egui::Button::new(verb)).clicked()
                        || (has_entered && path.is_absolute() && !would_replace);
                if button(ui, "Cancel", "Change nothing") {
                    Some(None)
                } else {
                    is_chosen.then_some(Some(path))
                }
            });
            buttons.inner
        });
        // A stray click must not drop what the system's dialog is still asking for.
        if modal.should_close() && self.dialog.is_none() { Some(None) } else { modal.inner }
    }
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
