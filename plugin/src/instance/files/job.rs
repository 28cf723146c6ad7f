//! Something to do with a file, from the question to the worker.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use earprint_core::experiment::holds_results;
use earprint_core::{Result, refuse};

use crate::instance::Instance;
use crate::services::dialog::Purpose;

/// Returns what to tell the user.
type FileAction = dyn Fn(&Instance, &Path) -> Result<String> + Send + Sync;

/// Something to do with a file that is yet to be chosen.
#[derive(Clone)]
pub struct FileJob {
    title: &'static str,
    purpose: Purpose,
    action: Arc<FileAction>,
}

impl FileJob {
    pub(super) fn open(
        title: &'static str,
        endings: &'static [&'static str],
        action: impl Fn(&Instance, &Path) -> Result<String> + Send + Sync + 'static,
    ) -> Self {
        Self { title, purpose: Purpose::Open { endings }, action: Arc::new(action) }
    }

    pub(super) fn save(
        title: &'static str,
        suggested_name: &'static str,
        action: impl Fn(&Instance, &Path) -> Result<String> + Send + Sync + 'static,
    ) -> Self {
        Self { title, purpose: Purpose::Save { suggested_name }, action: Arc::new(action) }
    }

    /// Asks the user for the file.
    pub fn ask(self, instance: &Arc<Instance>) {
        // The instance owns the question, which must not keep it alive in turn.
        let asker = Arc::downgrade(instance);
        instance.dialog.ask(self.title, self.purpose, move |path| match asker.upgrade() {
            Some(instance) => self.run(&instance, path),
            None => refuse!("the plugin has been removed"),
        });
    }

    /// Has the worker do it with a file that is already known.
    pub fn start(self, instance: &Arc<Instance>, path: PathBuf) {
        let owner = instance.clone();
        instance.worker.run(move || owner.notices.tell(self.run(&owner, &path)));
    }

    fn run(&self, instance: &Instance, path: &Path) -> Result<String> {
        if matches!(self.purpose, Purpose::Save { .. }) && holds_results(path) {
            refuse!(
                "{} holds results, which are never overwritten; choose another name",
                path.display()
            );
        }
        *instance.notices.last_file.lock() = Some(path.to_owned());
        (self.action)(instance, path)
    }
}
