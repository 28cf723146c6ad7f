//! The user's gestures, on their way to a CLAP host, which fetches them with a block or a flush.
//!
//! The framework has a queue for them too, but lends it only to an editor that is open.

use std::ptr::null_mut;

use clap_sys::events::{
    CLAP_CORE_EVENT_SPACE_ID, CLAP_EVENT_IS_LIVE, CLAP_EVENT_PARAM_GESTURE_BEGIN,
    CLAP_EVENT_PARAM_GESTURE_END, CLAP_EVENT_PARAM_VALUE, clap_event_header,
    clap_event_param_gesture, clap_event_param_value, clap_output_events,
};
use crossbeam::queue::ArrayQueue;
use parking_lot::Mutex;

use crate::instance::gestures::{GestureStep, HostCall, HostLink};
use crate::parameters::automation::{Lane, Lanes};

/// Three steps for every parameter of Multi, and more. After that the oldest go.
const MOST_STEPS: usize = 4096;

type FlushRequest = Box<dyn Fn() + Send>;

pub struct ClapLink {
    /// With the host's number for each, by their places in the list.
    lanes: Vec<(u32, Lane)>,
    steps: ArrayQueue<(usize, GestureStep)>,
    /// `None` until the host may be called, and again once the plugin has been destroyed. The
    /// audio thread has no use for it.
    pub request_flush: Mutex<Option<FlushRequest>>,
}

impl ClapLink {
    pub fn new(lanes: &Lanes) -> Self {
        Self {
            lanes: lanes.in_order(),
            steps: ArrayQueue::new(MOST_STEPS),
            request_flush: Mutex::default(),
        }
    }

    /// It neither waits nor allocates.
    ///
    /// # Safety
    ///
    /// `events` is null, or the host's list for the present block or flush.
    pub unsafe fn hand_over(&self, events: *const clap_output_events) {
        // SAFETY: as the caller promised.
        let Some(&clap_output_events { try_push: Some(push), .. }) = (unsafe { events.as_ref() })
        else {
            return;
        };
        while let Some((place, step)) = self.steps.pop() {
            let (param_id, lane) = self.lanes[place];
            let gesture = |kind| clap_event_param_gesture {
                header: header::<clap_event_param_gesture>(kind),
                param_id,
            };
            // The framework gives the host a choice's range in steps, and any other as 0 to 1.
            let value = |share: f32| clap_event_param_value {
                header: header::<clap_event_param_value>(CLAP_EVENT_PARAM_VALUE),
                param_id,
                cookie: null_mut(),
                note_id: -1,
                port_index: -1,
                channel: -1,
                key: -1,
                value: lane.steps().map_or(share, |steps| (share * steps as f32).round()).into(),
            };
            // SAFETY: each event begins with its header, and lives until the host has copied it.
            unsafe {
                match step {
                    GestureStep::Begin => {
                        push(events, cast(&gesture(CLAP_EVENT_PARAM_GESTURE_BEGIN)))
                    }
                    GestureStep::Set(share) => push(events, cast(&value(share))),
                    GestureStep::End => push(events, cast(&gesture(CLAP_EVENT_PARAM_GESTURE_END))),
                }
            };
        }
    }
}

fn header<Event>(kind: u16) -> clap_event_header {
    clap_event_header {
        size: size_of::<Event>() as u32,
        time: 0,
        space_id: CLAP_CORE_EVENT_SPACE_ID,
        type_: kind,
        flags: CLAP_EVENT_IS_LIVE,
    }
}

fn cast<Event>(event: &Event) -> *const clap_event_header {
    std::ptr::from_ref(event).cast()
}

impl HostLink for ClapLink {
    fn send(&self, call: HostCall) {
        self.steps.force_push((call.place, call.step));
        self.request_flush.lock().as_ref().inspect(|request| request());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parameters::Parameters;

    /// An event's kind, its parameter, and its value if it has one.
    type Told = (u16, u32, Option<f64>);

    unsafe extern "C" fn note(
        list: *const clap_output_events,
        event: *const clap_event_header,
    ) -> bool {
        // SAFETY: the test's list holds its vector, and both kinds of event begin alike.
        unsafe {
            let kind = (*event).type_;
            let id = (*event.cast::<clap_event_param_gesture>()).param_id;
            let value = (kind == CLAP_EVENT_PARAM_VALUE)
                .then(|| (*event.cast::<clap_event_param_value>()).value);
            (*(*list).ctx.cast::<Vec<Told>>()).push((kind, id, value));
        }
        true
    }

    #[test]
    fn a_gesture_reaches_the_host_once_and_in_order_with_a_choice_in_steps() {
        let parameters = Parameters::new(false);
        let link = ClapLink::new(&Lanes::new(&parameters, |place| 1000 - place));
        let list = parameters.list();
        let place = list.iter().position(|(id, ..)| id == "scene_room").unwrap();
        for step in [GestureStep::Begin, GestureStep::Set(0.25), GestureStep::End] {
            link.send(HostCall { place, step });
        }
        let mut told = Vec::<Told>::new();
        let events = clap_output_events { ctx: (&raw mut told).cast(), try_push: Some(note) };
        // SAFETY: the list is whole, and outlives the calls.
        (0..2).for_each(|_| unsafe { link.hand_over(&events) });
        let id = 1000 - place as u32;
        let expected = [
            (CLAP_EVENT_PARAM_GESTURE_BEGIN, id, None),
            (CLAP_EVENT_PARAM_VALUE, id, Some(2.0)),
            (CLAP_EVENT_PARAM_GESTURE_END, id, None),
        ];
        assert_eq!(told, expected);
    }
}
