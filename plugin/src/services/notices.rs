//! What the editor should tell the user about the last thing that was done.

use std::path::PathBuf;
use std::sync::Arc;

use earprint_core::Result;
use parking_lot::Mutex;

use crate::engine::live::Live;

pub struct Notices {
    last: Mutex<Option<Result<String>>>,
    /// The last file that was opened or saved, which may have been meant for something else.
    pub last_file: Mutex<Option<PathBuf>>,
    live: Arc<Live>,
}

impl Notices {
    pub fn new(live: Arc<Live>) -> Self {
        Self { last: Mutex::default(), last_file: Mutex::default(), live }
    }

    pub fn tell(&self, notice: Result<String>) {
        *self.last.lock() = Some(notice);
        self.live.repaint.request_repaint();
    }

    pub fn dismiss(&self) {
        *self.last.lock() = None;
    }

    pub fn last(&self) -> Option<Result<String>> {
        self.last.lock().clone()
    }
}
