//! The app's sound devices: what the editor shows of them, and what it asks for. The app itself
//! opens them.

use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Device {
    /// It stays the same from one start to the next.
    pub id: String,
    pub name: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DeviceChoice {
    /// `None` is the system's default.
    pub output: Option<Device>,
    /// `None` is no input at all.
    pub input: Option<Device>,
}

#[derive(Clone, Default)]
pub struct DeviceStatus {
    pub outputs: Vec<Device>,
    pub inputs: Vec<Device>,
    pub choice: DeviceChoice,
    /// Why there is no sound, or no input.
    pub fault: Option<String>,
}

#[derive(Default)]
pub struct Devices {
    pub status: Mutex<DeviceStatus>,
    is_attention_due: Mutex<bool>,
    attention: Condvar,
}

impl Devices {
    pub fn choose(&self, choice: DeviceChoice) {
        self.status.lock().choice = choice;
        self.wake();
    }

    /// Has the app look at its devices and its file now.
    pub fn wake(&self) {
        *self.is_attention_due.lock() = true;
        self.attention.notify_one();
    }

    /// Returns whether it was woken.
    #[cfg_attr(not(feature = "standalone"), expect(dead_code, reason = "only the app waits"))]
    pub fn wait(&self, longest: Duration) -> bool {
        let mut is_due = self.is_attention_due.lock();
        self.attention.wait_while_for(&mut is_due, |is_due| !*is_due, longest);
        std::mem::take(&mut is_due)
    }
}
