//! All that the audio thread shares with the others.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use nice_plug::prelude::AtomicF32;

use super::bus::Bus;
use super::live::Live;
use super::measuring::Exchange;
use super::prepared::Inbox;
use crate::parameters::Parameters;
use crate::parameters::automation::Automation;
use crate::parameters::values::Values;

/// Atomics and wait-free queues alone: no lock can be reached from here.
pub struct AudioShared {
    pub parameters: Parameters,
    pub automation: Automation,
    pub bus: Bus,
    pub live: Arc<Live>,
    pub inbox: Inbox,
    pub exchange: Arc<Exchange>,
    /// The input holds microphones in the listener's ears, and must not reach a loudspeaker.
    pub is_input_muted: Arc<AtomicBool>,
    /// How long a measured room and a correction ring, which a host counts in the tail.
    pub response_frames: AtomicUsize,
    /// Of the scene's rooms, for the same reason. It is 0 if there are none.
    pub longest_decay_seconds: AtomicF32,
}

impl AudioShared {
    pub fn new(is_multi: bool) -> Self {
        let parameters = Parameters::new(is_multi);
        Self {
            automation: Automation::new(parameters.list().len()),
            parameters,
            bus: Bus::new(if is_multi { 16 } else { 2 }),
            live: Arc::default(),
            inbox: Inbox::default(),
            exchange: Arc::default(),
            is_input_muted: Arc::default(),
            response_frames: AtomicUsize::new(0),
            longest_decay_seconds: AtomicF32::new(0.0),
        }
    }

    pub fn values(&self) -> Values {
        Values::read(&self.parameters, self.bus.inputs.load(Relaxed), self.bus.named_layout())
    }
}
