//! Brings a stored document up to the newest format, one format at a time.
//!
//! The steps work on JSON, so that no type has to outlive its format. A released step never
//! changes: a new format gets a step of its own, and a folder of fixtures.

use earprint_core::{Result, refuse};
use serde_json::{Map, Value};

type JsonObject = Map<String, Value>;

/// The first takes format 1 to format 2, and so on. Each gets the document and its `state`.
const STEPS: [fn(&mut JsonObject, &mut JsonObject); 3] = [to_format_2, to_format_3, to_format_4];

pub const NEWEST_FORMAT: u64 = STEPS.len() as u64 + 1;

pub fn migrate(mut document: JsonObject) -> Result<JsonObject> {
    let format = match document.get("version").and_then(Value::as_u64) {
        None | Some(0) => refuse!("they are damaged (no version)"),
        Some(newer) if newer > NEWEST_FORMAT => {
            refuse!("a newer Earprint saved them (format {newer})")
        }
        Some(format) => format,
    };
    let Some(Value::Object(mut state)) = document.remove("state") else {
        refuse!("they are damaged (no settings)");
    };
    for step in &STEPS[format as usize - 1..] {
        step(&mut document, &mut state);
    }
    document.insert("version".into(), NEWEST_FORMAT.into());
    document.insert("state".into(), state.into());
    Ok(document)
}

fn to_format_2(document: &mut JsonObject, state: &mut JsonObject) {
    // The window's size is no setting, so that an edit neither holds nor restores it.
    let window_size = state.remove("window_size").unwrap_or(Value::Null);
    document.insert("window_size".into(), window_size);

    // Format 1 printed monitoring into every export, which few users can have meant.
    state.insert("prints_monitoring".into(), false.into());
    if let Some(tracking) = state.get_mut("tracking") {
        flip_sparta(tracking);
    }
    state.insert("is_input_muted".into(), false.into());

    // Format 1 had no emphasis, and its projects must sound as they did.
    if let Some(Value::String(profile)) = state.get_mut("profile")
        && !profile.contains("\nemphasis =")
    {
        profile.push_str("\nemphasis = 0\n");
    }
}

/// Format 1's SPARTA preset had yaw and pitch the other way round from ambiBIN's. Flipping both
/// keeps the head turning as it did.
fn flip_sparta(tracking: &mut Value) {
    if tracking["preset"] != "sparta" {
        return;
    }
    for yaw_or_pitch in ["/flips/0", "/flips/1"] {
        if let Some(Value::Bool(is_flipped)) = tracking.pointer_mut(yaw_or_pitch) {
            *is_flipped = !*is_flipped;
        }
    }
}

fn to_format_3(document: &mut JsonObject, _: &mut JsonObject) {
    document.insert("zoom".into(), 1.0.into());
}

fn to_format_4(_: &mut JsonObject, state: &mut JsonObject) {
    state.insert("membership".into(), "apart".into());
    state.insert("head".into(), "personal".into());
    state.insert("rooms".into(), vec![Value::Null; 8].into());
    state.insert("corrector".into(), Value::Null);
    state.insert("measured_room".into(), Value::Null);
}
