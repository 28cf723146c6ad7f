//! The localizer's thread. It sleeps while no editor is open, and drops audio rather than
//! fall behind.

mod listener;
mod readings;
mod trainer;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use parking_lot::Mutex;

pub use self::readings::{Mark, Readings};
pub use self::trainer::Training;
use super::supply::Supply;
use crate::engine::AudioShared;
use crate::engine::tap::{self, Outlet, Tap};
use crate::project::Project;

pub const ESTIMATES_PER_SECOND: f32 = 12.5;
pub const HISTORY_SECONDS: f32 = 10.0;

/// A fault that comes back at once must not keep a core busy.
const REST_AFTER_PANIC: Duration = Duration::from_secs(1);

pub struct Analysis {
    audio: Arc<AudioShared>,
    project: Arc<Project>,
    supply: Arc<Supply>,
    pub readings: Mutex<Readings>,
    /// The user has cancelled the training, and not asked for it again.
    pub is_declined: AtomicBool,
    outlet: Mutex<Option<Outlet>>,
    thread: Mutex<Option<JoinHandle<()>>>,
    is_closing: AtomicBool,
}

impl Analysis {
    pub fn new(audio: Arc<AudioShared>, project: Arc<Project>, supply: Arc<Supply>) -> Self {
        Self {
            audio,
            project,
            supply,
            readings: Mutex::default(),
            is_declined: AtomicBool::new(false),
            outlet: Mutex::default(),
            thread: Mutex::default(),
            is_closing: AtomicBool::new(false),
        }
    }

    /// For the audio thread. Any earlier tap is no longer read.
    pub fn new_tap(&self, rate: f32) -> Tap {
        let (tap, outlet) = tap::open(rate);
        *self.outlet.lock() = Some(outlet);
        tap
    }

    /// The thread starts with the first editor, and works for as long as one is open.
    pub fn wake(self: &Arc<Self>) {
        let mut thread = self.thread.lock();
        if thread.is_none() && !self.is_closing.load(Relaxed) {
            let analysis = self.clone();
            let listen = move || analysis.outlast_panics(|| listener::run(&analysis));
            *thread = thread::Builder::new().name("earprint-analysis".into()).spawn(listen).ok();
        }
        if let Some(handle) = &*thread {
            handle.thread().unpark();
        }
    }

    pub fn shut_down(&self) {
        self.is_closing.store(true, Relaxed);
        let thread = self.thread.lock().take();
        if let Some(handle) = thread {
            handle.thread().unpark();
            handle.join().ok();
        }
    }

    /// Starts `listen` afresh each time that it panics, until it returns.
    pub fn outlast_panics(&self, mut listen: impl FnMut()) {
        while self.audio.live.guard(&mut listen).is_none() {
            *self.readings.lock() = Readings::default();
            thread::park_timeout(REST_AFTER_PANIC);
        }
    }
}
