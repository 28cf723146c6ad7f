//! Keeps the chosen devices playing, as they come and go and as the choice changes.

use std::time::{Duration, Instant};

use earprint_core::Error;

use super::cards::Side;
use super::streams::{Streams, Wiring};
use crate::instance::Instance;
use crate::project::Edit;
use crate::services::devices::Devices;

/// How long a device that has failed is left alone.
const RETRY: Duration = Duration::from_secs(2);

pub struct StreamKeeper<'a> {
    instance: &'a Instance,
    devices: &'a Devices,
    playing: Option<Streams>,
    last_try: Option<(Wiring, Instant)>,
}

impl<'a> StreamKeeper<'a> {
    pub fn new(instance: &'a Instance, devices: &'a Devices) -> Self {
        Self { instance, devices, playing: None, last_try: None }
    }

    /// It `was_woken` if the user has just done something, such as opening a list of devices.
    pub fn look_after(&mut self, was_woken: bool) {
        let wanted = Wiring::wanted(self.instance, self.devices);
        let playing = self.playing.as_ref();
        let has_failed = playing.is_none_or(Streams::has_failed);
        // The sound that comes next may come from a loudspeaker, which microphones would hear.
        if wanted.has_input() && (has_failed || playing.is_some_and(Streams::take_has_moved)) {
            self.instance.edit(Edit::InputMuted(true));
        }
        // Another try at the input interrupts the output, so that waits for the user.
        let retries_input = was_woken && playing.is_some_and(|it| it.input_fault.is_some());
        let is_due = match &self.last_try {
            Some((tried, at)) if *tried == wanted => {
                retries_input || (has_failed && at.elapsed() > RETRY)
            }
            _ => true,
        };
        if is_due {
            self.open(wanted);
        }
        if was_woken {
            self.list_devices();
        }
    }

    fn open(&mut self, wiring: Wiring) {
        // Some devices can be opened only once at a time.
        self.playing = None;
        let opened = Streams::open(self.instance, &wiring);
        let fault = match &opened {
            Ok(streams) => streams.input_fault.as_ref(),
            Err(error) => Some(error),
        };
        self.devices.status.lock().fault = fault.map(Error::to_string);
        self.playing = opened.ok();
        self.last_try = Some((wiring, Instant::now()));
        self.instance.audio.live.repaint.request_repaint();
    }

    fn list_devices(&self) {
        let [outputs, inputs] = [Side::Output, Side::Input].map(Side::list);
        let mut status = self.devices.status.lock();
        status.outputs = outputs;
        status.inputs = inputs;
        self.instance.audio.live.repaint.request_repaint();
    }
}
