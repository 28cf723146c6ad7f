//! Sets the parameters that the user moves, and tells the host in order and on the right thread.
//!
//! A value is in place at once, and does not wait for the host to hand it back, which a host does
//! only while it runs audio. So what the editor shows is always what plays and what is saved.
//!
//! VST3 wants its calls on the thread that opened the editor. On X11 the window has a thread of
//! its own, and Ardour crashes if they come from there. So they queue, and the host's thread is
//! woken to deliver them. It is never waited for, since it may itself be waiting for the window.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use nice_plug::prelude::ParamPtr;
use parking_lot::Mutex;

use crate::engine::AudioShared;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GestureStep {
    Begin,
    /// With a share of the parameter's range.
    Set(f32),
    End,
}

#[derive(Clone, Copy)]
pub struct HostCall {
    /// The parameter's place in the list.
    pub place: usize,
    pub step: GestureStep,
}

/// The way to one instance's host. It is there with no editor open too, since another track's
/// editor can move this one's source.
pub trait HostLink: Send + Sync {
    fn send(&self, call: HostCall);

    fn needs_host_thread(&self) -> bool {
        false
    }
}

/// A parameter that the user has yet to let go of.
struct OpenGesture {
    parameter: ParamPtr,
    /// The last value, if the host has not been sent it.
    unsent: Option<f32>,
}

#[derive(Default)]
struct Outbox {
    link: Option<Arc<dyn HostLink>>,
    queue: VecDeque<(ParamPtr, GestureStep)>,
    open: Vec<OpenGesture>,
}

pub struct Gestures {
    audio: Arc<AudioShared>,
    places: HashMap<ParamPtr, usize>,
    outbox: Mutex<Outbox>,
}

impl Gestures {
    pub fn new(audio: Arc<AudioShared>) -> Self {
        let listed = audio.parameters.list().into_iter().map(|(_, parameter, _)| parameter);
        Self { places: listed.zip(0..).collect(), audio, outbox: Mutex::default() }
    }

    pub fn connect(&self, link: Option<Arc<dyn HostLink>>) {
        self.outbox.lock().link = link;
    }

    pub fn owns(&self, parameter: ParamPtr) -> bool {
        self.places.contains_key(&parameter)
    }

    /// A gesture lasts from a parameter's first change until [`Gestures::release`]. Returns the
    /// share of its range that it had, or `None` if it is not one of this instance's.
    pub fn set(&self, parameter: ParamPtr, share: f32) -> Option<f32> {
        let &place = self.places.get(&parameter)?;
        let Outbox { queue, open, .. } = &mut *self.outbox.lock();
        let known = open.iter().position(|gesture| gesture.parameter == parameter);
        let index = known.unwrap_or_else(|| {
            self.audio.automation.hold(place);
            queue.push_back((parameter, GestureStep::Begin));
            open.push(OpenGesture { parameter, unsent: None });
            open.len() - 1
        });
        // An idle CLAP host may fetch nothing, and a long drag would fill the queue to it.
        if self.audio.live.is_host_idle() {
            open[index].unsent = Some(share);
        } else {
            open[index].unsent = None;
            queue.push_back((parameter, GestureStep::Set(share)));
        }
        self.audio.live.repaint.request_repaint();
        // SAFETY: it is among the places, so `audio` owns it.
        unsafe {
            let before = parameter.unmodulated_normalized_value();
            parameter._internal_set_normalized_value(share);
            Some(before)
        }
    }

    /// Ends every open gesture.
    pub fn release(&self) {
        let Outbox { queue, open, .. } = &mut *self.outbox.lock();
        for OpenGesture { parameter, unsent } in open.drain(..) {
            queue.extend(unsent.map(|share| (parameter, GestureStep::Set(share))));
            queue.push_back((parameter, GestureStep::End));
        }
    }

    pub fn has_calls_to_make(&self) -> bool {
        !self.outbox.lock().queue.is_empty()
    }

    pub fn is_at_rest(&self) -> bool {
        let outbox = self.outbox.lock();
        outbox.queue.is_empty() && outbox.open.is_empty()
    }

    /// Makes the calls that are due, if this thread may.
    pub fn deliver(&self, is_host_thread: bool) {
        let link = self.outbox.lock().link.clone();
        if link.as_ref().is_some_and(|link| link.needs_host_thread()) && !is_host_thread {
            return;
        }
        // Nothing is locked during a call, since the host may call back from within it.
        let next = || self.outbox.lock().queue.pop_front();
        while let Some((parameter, step)) = next() {
            let place = self.places[&parameter];
            link.as_ref().inspect(|link| link.send(HostCall { place, step }));
            if step == GestureStep::End {
                self.audio.automation.let_go(place);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use nice_plug::prelude::Param;

    use super::GestureStep::{Begin, End, Set};
    use super::*;

    #[derive(Default)]
    struct Vst3Host(Mutex<Vec<GestureStep>>);

    impl HostLink for Vst3Host {
        fn send(&self, call: HostCall) {
            self.0.lock().push(call.step);
        }

        fn needs_host_thread(&self) -> bool {
            true
        }
    }

    #[test]
    fn vst3_is_called_in_order_on_its_own_thread_and_an_idle_one_gets_only_a_drag_s_end() {
        let audio = Arc::new(AudioShared::new(false));
        let host = Arc::<Vst3Host>::default();
        let gestures = Gestures::new(audio.clone());
        gestures.connect(Some(host.clone()));
        for share in [0.25, 0.5] {
            gestures.set(audio.parameters.gain.as_ptr(), share);
        }
        gestures.release();
        gestures.deliver(false);
        assert!(host.0.lock().is_empty() && gestures.has_calls_to_make());
        gestures.deliver(true);
        assert_eq!(*host.0.lock(), [Begin, Set(0.5), End]);
    }
}
