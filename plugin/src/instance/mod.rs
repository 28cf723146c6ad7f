//! One plugin: its share of the audio thread, its project, and one of each service.
//!
//! The editor never gets hold of it. That sees a [`snapshot`], and answers with [`command`]s.

mod adopting;
pub mod advice;
pub mod command;
mod editing;
pub mod files;
pub mod gestures;
mod joining;
mod meters;
mod overview;
pub mod snapshot;
mod surroundings;

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::{Arc, Weak};

use earprint_core::experiment::StudyPreset;
use earprint_core::swm::Profile;
use nice_plug::prelude::{ParamPtr, Params};
use parking_lot::Mutex;

use self::adopting::adopting;
use self::editing::Outstanding;
use self::gestures::Gestures;
use self::meters::Meters;
use self::overview::Comparisons;
pub use self::surroundings::Surroundings;
use crate::engine::live::Sound;
use crate::engine::{AudioShared, Callback, Engine};
use crate::project::{Edit, Project, State, TrackKey};
use crate::scene::TrackLabel;
use crate::services::Editing;
use crate::services::analysis::Analysis;
use crate::services::dialog::Dialog;
use crate::services::experiment::Experiments;
use crate::services::measuring::Measuring;
use crate::services::notices::Notices;
use crate::services::supply::Supply;
use crate::services::worker::Worker;

pub struct Instance {
    pub surroundings: Arc<Surroundings>,
    pub audio: Arc<AudioShared>,
    pub project: Arc<Project>,
    pub gestures: Gestures,
    pub supply: Arc<Supply>,
    pub worker: Arc<Worker>,
    pub analysis: Arc<Analysis>,
    pub dialog: Arc<Dialog>,
    pub notices: Arc<Notices>,
    experiment: Arc<Experiments>,
    measuring: Arc<Measuring>,
    meters: Mutex<Meters>,
    key: TrackKey,
    label: Mutex<TrackLabel>,
    outstanding: Outstanding,
    comparisons: Comparisons,
}

impl Instance {
    /// Starts with the user's default profile, if there is one.
    pub fn new(is_multi: bool, surroundings: Arc<Surroundings>) -> Arc<Self> {
        let audio = Arc::new(AudioShared::new(is_multi));
        audio.bus.never_renders.store(surroundings.app.is_some(), Relaxed);
        let notices = Arc::new(Notices::new(audio.live.clone()));
        let profile = surroundings.load_default_profile().unwrap_or_else(|error| {
            notices.tell(Err(error.at("The default profile was not loaded")));
            Profile::default()
        });
        let mut state = State::default();
        state.set_profile(profile);
        let project = Arc::new(Project::new(state, audio.is_input_muted.clone()));
        let supply = Arc::new(Supply::new(audio.clone(), project.clone()));
        let worker = Arc::new(Worker::new(supply.clone(), notices.clone(), audio.live.clone()));
        let instance = Arc::new_cyclic(|this| Self {
            analysis: Arc::new(Analysis::new(audio.clone(), project.clone(), supply.clone())),
            dialog: Arc::new(Dialog::new(worker.clone(), notices.clone())),
            experiment: Arc::new(Experiments::new(
                audio.clone(),
                project.clone(),
                supply.clone(),
                worker.clone(),
                notices.clone(),
                editing(this.clone()),
            )),
            measuring: Arc::new(Measuring::new(
                audio.clone(),
                project.clone(),
                worker.clone(),
                notices.clone(),
                editing(this.clone()),
                adopting(this.clone()),
            )),
            gestures: Gestures::new(audio.clone()),
            meters: Mutex::new(Meters::new()),
            key: surroundings.new_key(),
            label: Mutex::default(),
            outstanding: Outstanding::default(),
            comparisons: Comparisons::default(),
            surroundings,
            audio,
            project,
            supply,
            worker,
            notices,
        });
        instance.surroundings.enter(&instance);
        instance
    }

    /// Waits for all that could still change the state, such as a measurement that is being worked
    /// out or a file that is being loaded. No more such work can be begun.
    pub fn finish_work(&self) {
        self.measuring.shut_down();
        self.worker.shut_down();
    }

    /// Ends the instance's threads, and waits for them.
    pub fn shut_down(&self) {
        self.surroundings.leave(self);
        self.analysis.shut_down();
        self.finish_work();
        self.supply.clips.clear();
        self.gestures.connect(None);
    }

    /// Has the filters ready when it returns, so that an export is right from its first sample.
    pub fn activate(&self, inputs: usize, rate: f32) -> Callback {
        let bus = &self.audio.bus;
        bus.inputs.store(inputs, Relaxed);
        bus.rate.store(rate, Relaxed);
        self.audio.live.repaint.request_repaint();
        let engine = match bus.refused_rate() {
            None => self.guard(|| self.make_engine(rate)),
            Some(_) => None,
        };
        Callback::new(self.audio.clone(), engine)
    }

    fn make_engine(&self, rate: f32) -> Engine {
        let prepared = self.supply.prepare(Some(rate));
        if self.supply.clips.needs_starting(rate) {
            self.worker.refresh();
        }
        Engine::new(self.audio.clone(), prepared, self.analysis.new_tap(rate))
    }

    pub fn open_editor(&self) {
        self.audio.live.is_editor_open.store(true, SeqCst);
        self.join_if_new();
        self.analysis.wake();
        self.worker.refresh();
    }

    /// What the editor had asked to hear ends here, and only here: a window that is merely slow
    /// to paint changes nothing.
    pub fn close_editor(&self) {
        self.audio.live.is_editor_open.store(false, SeqCst);
        self.audio.live.sound.store(Sound::Track);
        self.experiment.pause_if_guided();
        self.measuring.stop();
        self.dialog.cancel();
        self.end_gestures();
    }

    pub fn relabel(&self, label: TrackLabel) {
        *self.label.lock() = label;
        self.surroundings.repaint_all();
    }

    /// The host's name for the track, or else a number.
    fn name(&self) -> String {
        let name = self.label.lock().name.trim().to_owned();
        if name.is_empty() { format!("Track {}", self.key.0 + 1) } else { name }
    }

    /// Stops a panic short of the host, which it would take down.
    pub fn guard<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        self.audio.live.guard(work)
    }
}

fn editing(instance: Weak<Instance>) -> Editing {
    Box::new(move |edit| {
        if let Some(instance) = instance.upgrade() {
            instance.edit(edit);
        }
    })
}

// SAFETY: the pointers are to the parameters, which never move or shrink within their `Arc`.
unsafe impl Params for Instance {
    fn param_map(&self) -> Vec<(String, ParamPtr, String)> {
        self.audio.parameters.list()
    }

    fn serialize_fields(&self) -> BTreeMap<String, String> {
        self.guard(|| self.project.save()).unwrap_or_default()
    }

    /// The host does not activate a plugin again after this, so the filters are made here, before
    /// the next sample.
    fn deserialize_fields(&self, fields: &BTreeMap<String, String>) {
        self.guard(|| {
            match StudyPreset::from_fields(fields) {
                Some(Ok(study)) => _ = self.project.apply(Edit::Study(Box::new(study))),
                Some(Err(error)) => self.notices.tell(Err(error.at("The preset was not loaded"))),
                None => {
                    self.project.load(fields);
                    self.take_seat();
                }
            }
            self.supply.prepare_if_in_use();
            self.surroundings.repaint_all();
        });
    }
}
