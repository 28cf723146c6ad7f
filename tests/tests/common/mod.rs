//! What the tests and the benchmark of the plugin share.

// Each of them uses a part.
#![allow(dead_code)]

use std::path::{Path, PathBuf};
use std::sync::Once;

use earprint_core::brir::{MeasuredRoom, Orientation, StoredRoom};
use earprint_core::dsp::{db_to_gain, seeded, white_noise};
use earprint_core::geometry::{Direction, HeadPose};
use earprint_core::hrtf::sphere;
use earprint_tests::{Plugin, PluginEntry};
use serde_json::Value;

/// Keeps the user's own default profile and cache out of it.
fn isolate() {
    static ONCE: Once = Once::new();
    // SAFETY: every test comes through here before any plugin could read the environment.
    ONCE.call_once(|| unsafe {
        std::env::set_var("EARPRINT_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("home"))
    });
}

/// The library that cargo has just built, or the one that this environment `variable` names.
pub fn library(variable: &str) -> PathBuf {
    isolate();
    let name =
        format!("{}earprint_plugin{}", std::env::consts::DLL_PREFIX, std::env::consts::DLL_SUFFIX);
    std::env::var_os(variable)
        .map_or_else(|| std::env::current_exe().unwrap().with_file_name(name), Into::into)
}

pub fn built() -> PluginEntry {
    // SAFETY: it is this project's own plugin.
    unsafe { PluginEntry::load(library("EARPRINT_CLAP")) }.unwrap()
}

/// The same entry point, linked in, so that its allocations go through this program's allocator.
pub fn linked() -> PluginEntry {
    isolate();
    // SAFETY: both types are CLAP's `clap_plugin_entry`.
    unsafe {
        PluginEntry::load_from_raw(
            &*(&raw const earprint_plugin::clap_entry).cast(),
            c"Earprint.clap",
        )
    }
    .unwrap()
}

/// A CLAP state is its length, then JSON.
pub fn framed(json: &Value) -> Vec<u8> {
    let text = json.to_string();
    [&(text.len() as u64).to_le_bytes(), text.as_bytes()].concat()
}

pub fn saved(plugin: &mut Plugin) -> Value {
    serde_json::from_slice(&plugin.save().unwrap()[8..]).unwrap()
}

pub fn own_part(project: &Value) -> Value {
    serde_json::from_str(project["fields"]["earprint"].as_str().unwrap()).unwrap()
}

/// The plugin's state with a change to Earprint's own part.
pub fn edited(plugin: &mut Plugin, change: impl FnOnce(&mut Value)) -> Vec<u8> {
    let mut project = saved(plugin);
    let mut own = own_part(&project);
    change(&mut own["state"]);
    project["fields"]["earprint"] = own.to_string().into();
    framed(&project)
}

/// A loopback port that nothing is listening on.
pub fn free_port() -> u16 {
    std::net::UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

pub fn send_osc(port: u16, address: &str, numbers: &[f32]) {
    let message = rosc::OscMessage {
        addr: address.into(),
        args: numbers.iter().copied().map(rosc::OscType::Float).collect(),
    };
    send(port, &rosc::encoder::encode(&rosc::OscPacket::Message(message)).unwrap());
}

pub fn send(port: u16, datagram: &[u8]) {
    std::net::UdpSocket::bind("127.0.0.1:0")
        .unwrap()
        .send_to(datagram, ("127.0.0.1", port))
        .unwrap();
}

/// Loudspeakers round a spherical head, in a room whose sound is noise that dies away in `seconds`.
pub fn simulated_room(speakers: &[Direction], yaws: &[f32], seconds: f32) -> StoredRoom {
    const RATE: f32 = 48_000.0;
    let length = (seconds * RATE) as usize;
    let mut random = seeded(length as u64);
    let mut response = |direct: &[f32]| {
        let mut taps = white_noise(length, &mut random);
        for (frame, tap) in taps.iter_mut().enumerate() {
            let gain = 0.02 * db_to_gain(-60.0 * frame as f32 / length as f32);
            *tap = *tap * gain * f32::from(frame > 500) + direct.get(frame).unwrap_or(&0.0);
        }
        taps
    };
    let at = |yaw: f32| {
        Vec::from_iter(speakers.iter().map(|&it| HeadPose::new(yaw, 0.0, 0.0).to_head(it)))
    };
    let orientations = yaws.iter().map(|&yaw| {
        let directs = sphere::ears(at(yaw), RATE);
        let ears = |speaker| [0, 1].map(|ear| response(directs.response(speaker, ear)));
        Orientation { yaw, responses: (0..speakers.len()).map(ears).collect() }
    });
    let room = MeasuredRoom::new(RATE as u32, at(0.0), orientations.collect()).unwrap();
    StoredRoom::new("simulated", &room)
}

/// The `measured_room` of a state.
pub fn room_in_use(room: &StoredRoom, is_monitoring: bool) -> Value {
    serde_json::json!({
        "room": room,
        "treatment": {"head": "measured", "decay_share": 1.0},
        "is_on": true,
        "is_monitoring": is_monitoring,
        "headphones": null,
    })
}
