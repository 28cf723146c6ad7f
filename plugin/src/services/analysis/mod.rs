//! The localizer's thread. It sleeps while no editor is painting, and drops audio rather than
//! fall behind.

mod listener;
mod tap;
mod trainer;

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{self, JoinHandle};

use earprint_core::localize::{Estimate, Model, Source};
use parking_lot::Mutex;

use self::tap::Outlet;
pub use self::tap::Tap;
pub use self::trainer::Training;
use crate::Instance;

pub const ESTIMATES_PER_SECOND: f32 = 12.5;
pub const HISTORY_SECONDS: f32 = 10.0;

/// What the editor shows.
#[derive(Clone, Default)]
pub struct Readings {
    pub estimate: Estimate,
    /// The model that made the estimate.
    pub model: Option<Arc<Model>>,
    /// The newest last.
    pub history: VecDeque<Vec<Source>>,
    pub training: Training,
}

#[derive(Default)]
pub struct Analysis {
    pub readings: Mutex<Readings>,
    /// The user has cancelled the training, and not asked for it again.
    pub is_declined: AtomicBool,
    outlet: Mutex<Option<Outlet>>,
    thread: Mutex<Option<JoinHandle<()>>>,
    is_closing: AtomicBool,
}

impl Analysis {
    /// For the audio thread. Any earlier tap is no longer read.
    pub fn new_tap(&self, rate: f32) -> Tap {
        let (tap, outlet) = tap::open(rate);
        *self.outlet.lock() = Some(outlet);
        tap
    }

    /// The editor calls this in every frame.
    pub fn keep_awake(&self, instance: &Arc<Instance>) {
        let mut thread = self.thread.lock();
        if thread.is_none() && !self.is_closing.load(Relaxed) {
            let instance = instance.clone();
            let listen = move || instance.guard(|| listener::run(&instance)).unwrap_or(());
            *thread = thread::Builder::new().name("earprint-analysis".into()).spawn(listen).ok();
        }
        thread.iter().for_each(|handle| handle.thread().unpark());
    }

    pub fn shut_down(&self) {
        self.is_closing.store(true, Relaxed);
        let thread = self.thread.lock().take();
        if let Some(handle) = thread {
            handle.thread().unpark();
            handle.join().ok();
        }
    }
}
