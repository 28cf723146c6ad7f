//! What an instance finds round it in the process that has loaded it.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use earprint_core::swm::Profile;
use earprint_core::{Error, Result};
use parking_lot::Mutex;

use super::Instance;
use crate::project::TrackKey;
use crate::scene::Arrivals;
use crate::services::devices::Devices;

#[derive(Default)]
pub struct Surroundings {
    /// Where the listener that new instances start with is kept.
    pub default_profile: Option<PathBuf>,
    /// The app's sound devices. `None` within a DAW.
    pub app: Option<Arc<Devices>>,
    /// The oldest first.
    instances: Mutex<Vec<Weak<Instance>>>,
    instances_made: AtomicU64,
    /// It is held throughout a load or an edit, so that every track sees them in one order.
    pub(super) arrivals: Mutex<Arrivals>,
}

impl Surroundings {
    pub fn new(default_profile: Option<PathBuf>, app: Option<Arc<Devices>>) -> Self {
        Self { default_profile, app, ..Self::default() }
    }

    pub(super) fn new_key(&self) -> TrackKey {
        TrackKey(self.instances_made.fetch_add(1, Relaxed))
    }

    pub(super) fn enter(&self, instance: &Arc<Instance>) {
        self.instances.lock().push(Arc::downgrade(instance));
        self.repaint_all();
    }

    pub(super) fn leave(&self, instance: &Instance) {
        self.instances.lock().retain(|other| !std::ptr::eq(other.as_ptr(), instance));
        self.arrivals.lock().forget(instance.key);
        self.repaint_all();
    }

    pub fn all(&self) -> Vec<Arc<Instance>> {
        self.instances.lock().iter().filter_map(Weak::upgrade).collect()
    }

    pub(super) fn find(&self, key: TrackKey) -> Option<Arc<Instance>> {
        self.all().into_iter().find(|instance| instance.key == key)
    }

    /// Every editor shows the other tracks too.
    pub(super) fn repaint_all(&self) {
        self.all().iter().for_each(|instance| instance.audio.live.repaint.request_repaint());
    }

    pub(super) fn load_default_profile(&self) -> Result<Profile> {
        match &self.default_profile {
            Some(file) if file.exists() => std::panic::catch_unwind(|| Profile::load(file))
                .unwrap_or_else(|_| Err(Error::new("it is damaged"))),
            _ => Ok(Profile::default()),
        }
    }
}
