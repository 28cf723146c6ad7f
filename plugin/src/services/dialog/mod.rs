//! Asks the user for a file, and has the worker do what it was wanted for.
//!
//! Windows and macOS have a dialog that a window can own. Linux has none that a plugin can rely on
//! finding, tie to its window or close, so there the editor lists the folders itself.

mod listing;
#[cfg(all(not(test), any(windows, target_os = "macos")))]
mod system;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use earprint_core::experiment::holds_results;
use earprint_core::{Result, refuse};
use nice_plug_egui::baseview::PlatformHandle;
use parking_lot::Mutex;

pub use self::listing::Listing;
use crate::instance::Instance;

/// Returns what to tell the user.
type Action = dyn Fn(&Instance, &Path) -> Result<String> + Send + Sync;

#[derive(Clone, Copy)]
pub enum Purpose {
    Open { endings: &'static [&'static str] },
    Save { suggested_name: &'static str },
}

/// Something to do with a file that is yet to be chosen.
#[derive(Clone)]
pub struct FileJob {
    pub title: &'static str,
    pub purpose: Purpose,
    action: Arc<Action>,
}

impl FileJob {
    pub fn open(
        title: &'static str,
        endings: &'static [&'static str],
        action: impl Fn(&Instance, &Path) -> Result<String> + Send + Sync + 'static,
    ) -> Self {
        Self { title, purpose: Purpose::Open { endings }, action: Arc::new(action) }
    }

    pub fn save(
        title: &'static str,
        suggested_name: &'static str,
        action: impl Fn(&Instance, &Path) -> Result<String> + Send + Sync + 'static,
    ) -> Self {
        Self { title, purpose: Purpose::Save { suggested_name }, action: Arc::new(action) }
    }

    /// Hands the job to the worker.
    pub fn start(self, instance: &Instance, path: PathBuf) {
        instance.worker.run(move |instance| instance.tell(self.run(instance, &path)));
    }

    fn run(&self, instance: &Instance, path: &Path) -> Result<String> {
        if matches!(self.purpose, Purpose::Save { .. }) && holds_results(path) {
            refuse!(
                "{} holds results, which are never overwritten; choose another name",
                path.display()
            );
        }
        (self.action)(instance, path)
    }
}

#[derive(Clone)]
pub enum DialogCommand {
    Ask(FileJob),
    /// Lists another folder.
    Enter(PathBuf),
    Choose(PathBuf),
    Cancel,
}

/// A file that is being asked for.
#[derive(Clone)]
pub struct FileQuestion {
    pub job: FileJob,
    /// The folder that the editor shows; `None` while the system's dialog is asking.
    pub listing: Option<Arc<Listing>>,
}

#[derive(Default)]
pub struct Dialog {
    question: Mutex<Option<FileQuestion>>,
    /// Where the last file was chosen.
    folder: Mutex<Option<PathBuf>>,
    /// The editor's window, which owns the system's dialog.
    pub owner: Mutex<Option<PlatformHandle>>,
}

impl Dialog {
    pub fn question(&self) -> Option<FileQuestion> {
        self.question.lock().clone()
    }

    pub fn cancel(&self) {
        *self.question.lock() = None;
    }

    pub fn carry_out(&self, command: DialogCommand, instance: &Instance) {
        match command {
            DialogCommand::Ask(job) => self.ask(job, instance),
            DialogCommand::Enter(folder) => self.enter(folder, instance),
            DialogCommand::Choose(path) => self.choose(path, instance),
            DialogCommand::Cancel => self.cancel(),
        }
    }

    fn ask(&self, job: FileJob, instance: &Instance) {
        *self.question.lock() = Some(FileQuestion { job: job.clone(), listing: None });

        #[cfg(all(not(test), any(windows, target_os = "macos")))]
        system::ask(&job, instance);

        #[cfg(not(all(not(test), any(windows, target_os = "macos"))))]
        {
            let folder = self.folder.lock().clone().or_else(std::env::home_dir);
            self.enter(folder.unwrap_or_else(|| PathBuf::from("/")), instance);
        }
    }

    /// A folder can be slow to read, so it is shown empty until the worker has done that.
    fn enter(&self, folder: PathBuf, instance: &Instance) {
        let mut question = self.question.lock();
        let Some(FileQuestion { job, listing }) = &mut *question else { return };
        let unread = Arc::new(Listing::unread(folder));
        *listing = Some(unread.clone());
        let purpose = job.purpose;
        instance.worker.run(move |instance| {
            let read = Listing::read(&unread.folder, purpose);
            if let Some(FileQuestion { listing: Some(shown), .. }) =
                &mut *instance.dialog.question.lock()
                && Arc::ptr_eq(shown, &unread)
            {
                *shown = Arc::new(read);
            }
        });
    }

    fn choose(&self, path: PathBuf, instance: &Instance) {
        let question = self.question.lock().take();
        if let Some(FileQuestion { job, .. }) = question {
            *self.folder.lock() = path.parent().map(Path::to_owned);
            job.start(instance, path);
        }
    }
}
