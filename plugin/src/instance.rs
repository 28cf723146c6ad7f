use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed, Ordering::SeqCst};
use std::sync::{Arc, Weak};

use earprint_core::swm::Profile;
use nice_plug::prelude::{ParamPtr, Params};
use parking_lot::Mutex;

use crate::engine::live::Live;
use crate::engine::supply::Supply;
use crate::host::parameters::Parameters;
use crate::project::state::{Saved, State};
use crate::services::analysis::Analysis;
use crate::services::worker::Worker;

/// The instances that share this copy of the library.
static ALL: Mutex<Vec<Weak<Instance>>> = Mutex::new(Vec::new());

/// What the threads of one plugin share. The audio thread takes none of its locks.
pub struct Instance {
    pub(crate) parameters: Parameters,
    pub(crate) live: Live,
    pub(crate) supply: Supply,
    pub(crate) worker: Worker,
    pub(crate) analysis: Analysis,
    pub(crate) saved: Mutex<Saved>,
    /// What the editor should tell the user about the last thing that was done.
    pub(crate) notice: Mutex<Option<earprint_core::Result<String>>>,
    /// Counts every change of the state, and apart from that the user's own.
    pub(crate) revision: AtomicU64,
    pub(crate) edits: AtomicU64,
}

impl Instance {
    /// Starts with the user's default profile, if there is one.
    pub fn new(is_multi: bool) -> Arc<Self> {
        let instance = Arc::new(Self {
            parameters: Parameters::new(is_multi),
            live: Live::default(),
            supply: Supply::default(),
            worker: Worker::default(),
            analysis: Analysis::default(),
            saved: Mutex::default(),
            notice: Mutex::default(),
            revision: AtomicU64::new(0),
            edits: AtomicU64::new(0),
        });
        let file = Profile::default_path().filter(|file| file.exists());
        match file.and_then(|file| instance.guard(|| Profile::load(&file))) {
            Some(Ok(profile)) => instance.saved.lock().state.profile = profile,
            Some(Err(error)) => instance.tell(Err(error.at("The default profile was not loaded"))),
            None => {}
        }
        ALL.lock().push(Arc::downgrade(&instance));
        instance
    }

    /// Ends the instance's threads, and waits for them.
    pub fn shut_down(self: &Arc<Self>) {
        ALL.lock().retain(|other| other.as_ptr() != Arc::as_ptr(self));
        self.analysis.shut_down();
        self.worker.shut_down();
    }

    pub(crate) fn state(&self) -> State {
        self.saved.lock().state.clone()
    }

    /// Changes the state for the user. The sound follows as soon as the worker is done.
    pub(crate) fn edit(self: &Arc<Self>, change: impl FnOnce(&mut State)) {
        let mut saved = self.saved.lock();
        let before = saved.state.clone();
        change(&mut saved.state);
        if saved.state != before {
            saved.is_stand_in = false;
            drop(saved);
            self.count_edit();
        }
    }

    /// Discards the last state that was set aside, or if it is `wanted` and readable, takes it up.
    pub(crate) fn settle_set_aside(self: &Arc<Self>, is_wanted: bool) {
        let mut saved = self.saved.lock();
        if let Some(Ok(state)) =
            saved.set_aside.pop().filter(|_| is_wanted).map(|aside| aside.state)
        {
            saved.state = Arc::unwrap_or_clone(state);
        }
        saved.is_stand_in = false;
        drop(saved);
        self.count_edit();
    }

    fn count_edit(self: &Arc<Self>) {
        self.revision.fetch_add(1, SeqCst);
        self.edits.fetch_add(1, SeqCst);
        self.worker.refresh(self);
    }

    /// Gives this instance's profile to the others, and returns how many there are.
    pub(crate) fn share_profile(self: &Arc<Self>) -> usize {
        let all: Vec<_> = ALL.lock().iter().filter_map(Weak::upgrade).collect();
        let profile = self.state().profile;
        all.iter()
            .filter(|other| !Arc::ptr_eq(other, self))
            .map(|other| other.edit(|state| state.profile = profile.clone()))
            .count()
    }

    pub(crate) fn tell(&self, notice: earprint_core::Result<String>) {
        *self.notice.lock() = Some(notice);
        self.live.repaint.request_repaint();
    }

    /// Stops a panic short of the host, which it would take down. The editor then says so.
    pub(crate) fn guard<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        catch_unwind(AssertUnwindSafe(work))
            .inspect_err(|_| self.live.has_panicked.store(true, Relaxed))
            .ok()
    }
}

// SAFETY: the pointers are to `self.parameters`, which never moves or shrinks within its `Arc`.
unsafe impl Params for Instance {
    fn param_map(&self) -> Vec<(String, ParamPtr, String)> {
        self.parameters.list()
    }

    fn serialize_fields(&self) -> BTreeMap<String, String> {
        self.guard(|| self.saved.lock().to_fields()).unwrap_or_default()
    }

    /// The host does not activate a plugin again after this, so the filters are made here, before
    /// the next sample.
    fn deserialize_fields(&self, fields: &BTreeMap<String, String>) {
        self.guard(|| {
            let saved = Saved::from_fields(fields);
            *self.saved.lock() = saved;
            self.revision.fetch_add(1, SeqCst);
            if self.supply.newest().is_some() {
                self.supply.prepare(self, None);
            }
        });
    }
}
