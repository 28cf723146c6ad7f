//! Turns the state into what the audio thread plays, and hands it over.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use crossbeam::atomic::AtomicCell;
use earprint_core::Result;
use earprint_core::dsp::resample;
use earprint_core::experiment::{Condition, Plan, Trial};
use earprint_core::render::Equaliser;
use parking_lot::Mutex;

use crate::Instance;
use crate::heads::{Head, playing};
use crate::services::tracker::{Follower, Receiver};

/// What the editor shows is made at this rate until a host names one.
const USUAL_RATE: f32 = 48_000.0;

/// An audio file that the editor can loop. It is not saved.
pub struct Clip {
    pub name: String,
    pub channels: Vec<Vec<f32>>,
    pub rate: u32,
}

/// Everything that the audio thread needs from the state. It never changes.
#[derive(Clone)]
pub struct Prepared {
    /// For each condition, the one that really plays, and its head.
    pub heads: [(Condition, Arc<Head>); 7],
    pub equaliser: Equaliser,
    pub plan: Plan,
    /// The plan's, then those of the training.
    pub trials: Vec<Trial>,
    pub clip: Option<Arc<Clip>>,
    pub follower: Option<Follower>,
    pub taps_output: bool,
    pub rate: f32,
}

#[derive(Default)]
pub struct Supply {
    inbox: AtomicCell<Option<Arc<Prepared>>>,
    /// The newest last. Each stays here until the audio thread has let go of it, so that the audio
    /// thread is never the one to free it.
    handed_out: Mutex<Vec<Arc<Prepared>>>,
    /// The revision of the state that the newest one was made from.
    revision: Mutex<Option<u64>>,
    is_preparing: Mutex<()>,
    pub clip: Mutex<Option<Arc<Clip>>>,
    /// The head tracker's socket, or why it could not be opened.
    pub receiver: Mutex<Option<Result<Arc<Receiver>>>>,
}

const _: () = assert!(AtomicCell::<Option<Arc<Prepared>>>::is_lock_free());

impl Supply {
    /// For the audio thread.
    pub fn take_update(&self) -> Option<Arc<Prepared>> {
        self.inbox.take()
    }

    pub fn newest(&self) -> Option<Arc<Prepared>> {
        self.handed_out.lock().last().cloned()
    }

    pub fn is_current(&self, instance: &Instance) -> bool {
        *self.revision.lock() == Some(instance.revision.load(SeqCst))
    }

    /// Frees what is no longer played. Returns whether anything old is still in use.
    pub fn collect_garbage(&self) -> bool {
        let mut handed_out = self.handed_out.lock();
        let older = handed_out.len().saturating_sub(1);
        let unused: Vec<_> =
            handed_out.extract_if(..older, |prepared| Arc::strong_count(prepared) == 1).collect();
        let is_more_to_do = handed_out.len() > 1;
        // The editor should not have to wait while they are freed.
        drop((handed_out, unused));
        is_more_to_do
    }

    /// Brings the sound up to date with the state, at a new `rate` or the last one.
    pub fn prepare(&self, instance: &Instance, rate: Option<f32>) -> Arc<Prepared> {
        let _alone = self.is_preparing.lock();
        let (revision, state, last) =
            (instance.revision.load(SeqCst), instance.state(), self.newest());
        let rate = rate.or(last.as_ref().map(|last| last.rate)).unwrap_or(USUAL_RATE);
        let head = |condition| (playing(condition, &state), Head::get(condition, &state, rate));

        // The head that is being listened to goes first, so that an edit is heard sooner.
        let chosen = instance.parameters.condition();
        let urgent = head(chosen);
        if let Some(last) = last.filter(|last| {
            last.rate == rate && !Arc::ptr_eq(&last.heads[chosen as usize].1, &urgent.1)
        }) {
            let mut interim = Prepared::clone(&last);
            interim.heads[chosen as usize] = urgent.clone();
            self.hand_out(instance, interim);
        }
        let mut heads = Vec::new();
        for condition in Condition::ALL {
            heads.push(head(condition));
            // A newer edit would have to wait for heads that it is about to replace.
            if instance.revision.load(SeqCst) != revision
                && instance.worker.is_this_thread()
                && let Some(newest) = self.newest()
            {
                return newest;
            }
        }
        let correction = state.headphones.as_ref().filter(|headphones| headphones.is_on);
        let prepared = Prepared {
            heads: std::array::from_fn(|index| heads[index].clone()),
            equaliser: correction
                .map(|headphones| Equaliser::new(&headphones.correction, rate))
                .unwrap_or_default(),
            trials: [state.plan.trials(), state.plan.training()].concat(),
            plan: state.plan.clone(),
            clip: self.clip_at(rate as u32),
            follower: state.tracking.connect(&self.receiver),
            taps_output: state.analysis.hears_output,
            rate,
        };
        let prepared = self.hand_out(instance, prepared);
        *self.revision.lock() = Some(revision);
        prepared
    }

    fn clip_at(&self, rate: u32) -> Option<Arc<Clip>> {
        let clip = self.clip.lock().clone()?;
        if clip.rate == rate {
            return Some(clip);
        }
        let converted = Arc::new(Clip {
            name: clip.name.clone(),
            channels: resample(&clip.channels, clip.rate, rate).ok()?,
            rate,
        });
        *self.clip.lock() = Some(converted.clone());
        Some(converted)
    }

    fn hand_out(&self, instance: &Instance, prepared: Prepared) -> Arc<Prepared> {
        let prepared = Arc::new(prepared);
        self.handed_out.lock().push(prepared.clone());
        self.inbox.store(Some(prepared.clone()));
        self.collect_garbage();
        instance.live.repaint.request_repaint();
        prepared
    }
}
