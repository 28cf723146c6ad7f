//! Turns the project's state into what the audio thread plays, and hands it over.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use atomic_refcell::AtomicRefCell;
use earprint_core::Result;
use earprint_core::dsp::Equaliser;
use earprint_core::experiment::{Plan, Repertoire};
use earprint_core::heads::{Head, HeadChoice};
use earprint_core::render::{RoomBank, RoomRenderer};
use parking_lot::Mutex;

use super::clip::Clips;
use super::tracker::Tracker;
use crate::engine::AudioShared;
use crate::engine::bus::Bus;
use crate::engine::prepared::{Choices, Correcting, Prepared, PreparedRoom};
use crate::engine::trial_rooms::TrialRooms;
use crate::project::{Project, State};

/// What has been handed to the audio thread, with the state that it was made from.
#[derive(Clone)]
pub struct Handover {
    pub state: Arc<State>,
    pub prepared: Arc<Prepared>,
}

pub struct Supply {
    audio: Arc<AudioShared>,
    project: Arc<Project>,
    pub clips: Clips,
    pub tracker: Tracker,
    /// The plan of the test that is running, if that is not the project's.
    pub own_plan: Mutex<Option<Plan>>,
    /// The newest last. Each stays here until the audio thread has let go of it, so that the audio
    /// thread is never the one to free it.
    deliveries: Mutex<Vec<Handover>>,
    is_preparing: Mutex<()>,
}

impl Supply {
    pub fn new(audio: Arc<AudioShared>, project: Arc<Project>) -> Self {
        Self {
            audio,
            project,
            clips: Clips::default(),
            tracker: Tracker::default(),
            own_plan: Mutex::default(),
            deliveries: Mutex::default(),
            is_preparing: Mutex::default(),
        }
    }

    fn newest(&self) -> Option<Handover> {
        self.deliveries.lock().last().cloned()
    }

    /// `None` until the sound has caught up with the state.
    pub fn current(&self) -> Option<Handover> {
        self.newest().filter(|newest| Arc::ptr_eq(&newest.state, &self.project.state()))
    }

    /// `None` until the first heads have been made.
    pub fn head(&self, choice: HeadChoice) -> Option<Arc<Head>> {
        Some(self.newest()?.prepared.head(choice).clone())
    }

    /// The last rate that Earprint could render at.
    pub fn rate(&self) -> f32 {
        self.newest().map_or(Bus::USUAL_RATE, |newest| newest.prepared.rate)
    }

    /// Frees what is no longer played. Returns whether anything old is still in use.
    pub fn collect_garbage(&self) -> bool {
        let mut deliveries = self.deliveries.lock();
        let older = deliveries.len().saturating_sub(1);
        let is_unused = |old: &mut Handover| Arc::strong_count(&old.prepared) == 1;
        let unused: Vec<_> = deliveries.extract_if(..older, is_unused).collect();
        let is_more_to_do = deliveries.len() > 1;
        // The editor should not have to wait while they are freed.
        drop(deliveries);
        drop(unused);
        is_more_to_do
    }

    /// Brings the sound up to date with the state, at a new `rate` or else the last one.
    pub fn prepare(&self, rate: Option<f32>) -> Arc<Prepared> {
        let _alone = self.is_preparing.lock();
        let state = self.project.state();
        let rate = rate.unwrap_or_else(|| self.rate());
        let heads = HeadChoice::ALL.map(|choice| Self::make_head(&state, choice, rate));
        self.complete(state, heads.into(), rate, None)
    }

    /// Prepares again, unless the host has yet to ask for any sound.
    pub fn prepare_if_in_use(&self) {
        if self.newest().is_some() {
            self.prepare(None);
        }
    }

    /// For the worker, after its jobs. It fails if the looped file cannot be started.
    pub fn catch_up(&self) -> Result<()> {
        let has_new_clip = self.clips.start(self.rate());
        if !matches!(has_new_clip, Ok(false)) || self.current().is_none() {
            self.deliver_what_is_heard();
            self.deliver_the_rest(None);
        }
        has_new_clip.map(drop)
    }

    /// Brings the tracks of a scene up to date, for someone who is listening while they edit. One
    /// thread does them all, so each head is made once, and the others find it in use.
    pub fn follow_together(supplies: &[Arc<Self>]) {
        let is_behind =
            |supply: &&Arc<Self>| supply.newest().is_some() && supply.current().is_none();
        let behind: Vec<_> = supplies.iter().filter(is_behind).collect();
        behind.iter().for_each(|supply| supply.deliver_what_is_heard());
        let mut last = None;
        for supply in behind {
            last = supply.deliver_the_rest(last.as_ref()).or(last);
        }
    }

    /// The head that is being listened to goes first, so that the edit is heard sooner.
    fn deliver_what_is_heard(&self) {
        let _alone = self.is_preparing.lock();
        let Some(last) = self.newest() else { return };
        let state = self.project.state();
        let chosen = self.audio.values().head_choice;
        let mut interim = Prepared::clone(&last.prepared);
        interim.heads[chosen as usize] = Self::make_head(&state, chosen, interim.rate);
        interim.choices = choices(&state);
        self.deliver(last.state, interim);
    }

    /// It gives way to a newer edit, which would have to wait for heads that it is about to replace.
    fn deliver_the_rest(&self, neighbour: Option<&Handover>) -> Option<Handover> {
        let _alone = self.is_preparing.lock();
        let state = self.project.state();
        let rate = self.rate();
        let mut heads = Vec::new();
        for choice in HeadChoice::ALL {
            heads.push(Self::make_head(&state, choice, rate));
            if !Arc::ptr_eq(&state, &self.project.state()) && self.newest().is_some() {
                return None;
            }
        }
        let prepared = self.complete(state.clone(), heads, rate, neighbour);
        Some(Handover { state, prepared })
    }

    fn make_head(state: &State, choice: HeadChoice, rate: f32) -> Arc<Head> {
        let head = Head::shared(state.recipe(state.playing(choice)), rate);
        head.expect("a file is checked when it enters the state")
    }

    /// Adds all else to the `heads`, and delivers the whole.
    fn complete(
        &self,
        state: Arc<State>,
        heads: Vec<Arc<Head>>,
        rate: f32,
        neighbour: Option<&Handover>,
    ) -> Arc<Prepared> {
        let trials_of = |plan: &Plan| Arc::new(Repertoire::new(plan, state.loaded(), rate));
        let planned_trials = trials_of(&state.plan);
        let own_plan = self.own_plan.lock().clone();
        let last_rooms = self.newest().map(|last| last.prepared.trial_rooms.clone());
        let prepared = Prepared {
            rate,
            heads,
            choices: choices(&state),
            running_trials: own_plan.as_ref().map_or_else(|| planned_trials.clone(), trials_of),
            trial_rooms: TrialRooms::new(&planned_trials, &last_rooms.unwrap_or_default()),
            planned_trials,
            equaliser: self.equaliser(&state, rate, neighbour),
            room: self.room(&state, rate),
            clip: self.clips.stream(rate),
            follower: self.tracker.connect(&state.tracking),
        };
        self.deliver(state, prepared)
    }

    /// A long response takes a while to resample. Most edits leave the correction alone, and else
    /// a `neighbour` in the scene may have just done the same.
    fn equaliser(&self, state: &State, rate: f32, neighbour: Option<&Handover>) -> Equaliser {
        let correction = state.active_correction();
        let last = self.newest();
        let serves = |made: &&Handover| {
            made.prepared.rate == rate && made.state.active_correction() == correction
        };
        match last.iter().chain(neighbour).find(serves) {
            Some(made) => made.prepared.equaliser.clone(),
            None => correction.map(|correction| correction.equaliser(rate)).unwrap_or_default(),
        }
    }

    /// The same room keeps its renderer, and so plays on through any other edit.
    fn room(&self, state: &State, rate: f32) -> Option<PreparedRoom> {
        let in_use = state.active_room()?;
        let bank = RoomBank::shared(&in_use.room, in_use.treatment, rate);
        let bank = bank.expect("a room is checked when it enters the state");
        let inputs = self.audio.bus.inputs.load(Relaxed);
        let last = self.newest().and_then(|newest| newest.prepared.room.clone());
        let renderer = match last {
            Some(last) if Arc::ptr_eq(&last.bank, &bank) && last.inputs == inputs => last.renderer,
            _ => Arc::new(AtomicRefCell::new(RoomRenderer::new(bank.clone(), inputs))),
        };
        Some(PreparedRoom {
            bank,
            renderer,
            inputs,
            is_monitoring: in_use.is_monitoring,
            equaliser: state.room_correction().map(|correction| correction.equaliser(rate)),
        })
    }

    fn deliver(&self, state: Arc<State>, prepared: Prepared) -> Arc<Prepared> {
        let prepared = Arc::new(prepared);
        self.deliveries.lock().push(Handover { state, prepared: prepared.clone() });
        self.audio.response_frames.store(prepared.response_frames(), Relaxed);
        let decays = prepared.choices.rooms.iter().flatten().map(|room| room.decay_seconds);
        self.audio.longest_decay_seconds.store(decays.fold(0.0, f32::max), Relaxed);
        self.audio.inbox.store(Some(prepared.clone()));
        self.collect_garbage();
        self.audio.live.repaint.request_repaint();
        prepared
    }
}

fn choices(state: &State) -> Choices {
    let correcting = match state.corrector {
        None => Correcting::WhatItRenders,
        Some(_) if state.corrects_whole_mix() => Correcting::WholeMix,
        Some(_) => Correcting::Nothing,
    };
    Choices {
        playing: HeadChoice::ALL.map(|choice| state.playing(choice)),
        rooms: state.scene_rooms(),
        correcting,
        prints_monitoring: state.prints_monitoring,
        taps_output: state.analysis.hears_output,
    }
}
