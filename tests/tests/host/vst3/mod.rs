//! The built VST3, at its interfaces.

// The SDK's names are kept, and its constants' types differ between systems.
#![allow(non_snake_case, clippy::unnecessary_cast)]

mod buses;
mod instance;
mod stand_ins;

use ::vst3::Steinberg::Vst::RestartFlags_::kPrefetchableSupportChanged;

pub use self::instance::Vst3;
use super::*;

#[test]
fn the_tail_is_known_before_the_first_block() {
    let plugin = Vst3::new(b"EarprintBinaural");
    plugin.set("Room", 1.0);
    plugin.set("Decay", 1.0);
    plugin.start();
    let before = plugin.tail_frames();
    assert!(before as f32 > 5.0 * RATE, "{before}");
    plugin.play(&noise(64), &[]);
    assert_eq!(plugin.tail_frames(), before);
}

#[test]
fn a_jump_of_two_points_and_a_choice_land_on_the_same_samples_as_in_clap() {
    let points = [
        ("Azimuth", 0, 0.75),
        ("Azimuth", 699, 0.75),
        ("Azimuth", 700, 0.25),
        ("Gain", 0, 0.75),
        ("Gain", 332, 0.75),
        ("Gain", 333, 0.5),
        ("Trial", 1501, 1.0 / 999.0),
    ];
    let plugin = Vst3::new(b"EarprintBinaural");
    plugin.start();
    let mut clap = Rig::new("Earprint", 2);
    for (name, frame, share) in points {
        let Change(id, highest) = clap.plugin.parameters[name];
        clap.changes.push((frame, Change(id, share * highest)));
    }
    assert!(plugin.play(&noise(4000), &points) == clap.play(&[noise(4000), noise(4000)], 4000));
}

/// Steinberg's validator does this with Bypass, and Ardour on an inactive track.
#[test]
fn a_value_that_the_host_sets_while_it_sends_no_blocks_is_kept() {
    let plugin = Vst3::new(b"EarprintBinaural");
    plugin.start();
    plugin.set("Bypass", 1.0);
    assert_eq!(plugin.get("Bypass"), 1.0);

    plugin.play(&noise(64), &[]);
    std::thread::sleep(std::time::Duration::from_millis(600));
    plugin.set("Azimuth", 0.75);
    assert_eq!(plugin.get("Azimuth"), 0.75);
}

/// Noise under a `lane` that has one point on the last frame of each block, after its first value.
fn ramped(name: &str, block: usize, lane: impl Fn(f64) -> f64) -> Vec<Vec<f32>> {
    let plugin = Vst3::new(b"EarprintBinaural");
    plugin.start();
    let mut ears = vec![Vec::new(); 2];
    for (signal, start) in noise(12 * 4096).chunks(block).zip((0..).step_by(block)) {
        let point = |frame: usize| (name, frame, lane((start + frame) as f64 / f64::from(RATE)));
        let points = [point(0), point(block - 1)];
        let played = plugin.play(signal, &points[usize::from(start > 0)..]);
        ears.iter_mut().zip(played).for_each(|(ear, played)| ear.extend(played));
    }
    ears
}

#[test]
fn a_straight_lane_gives_the_same_samples_in_blocks_of_64_and_4096() {
    for name in ["Azimuth", "Elevation", "Distance", "Yaw", "Gain", "Room"] {
        let lane = |seconds: f64| 0.3 + seconds / 2.0;
        let short = ramped(name, 64, lane);
        let difference = difference_db(&ramped(name, 4096, lane), &short);
        println!("{name}: {difference:.0} dB");
        assert!(difference < -100.0, "{name}: {difference} dB");
        assert!(difference_db(&ramped(name, 4096, |_| 0.3), &short) > -30.0, "{name} did nothing");
    }
}

#[test]
fn an_orbit_passes_behind_the_head_within_a_long_block() {
    let orbit = |seconds: f64| (0.8 + seconds / 2.0).fract();
    let difference = difference_db(&ramped("Azimuth", 4096, orbit), &ramped("Azimuth", 64, orbit));
    assert!(difference < -100.0, "{difference} dB");
}

#[test]
fn the_host_is_asked_not_to_render_ahead_for_as_long_as_a_tracker_is_followed() {
    let plugin = Vst3::new(b"EarprintBinaural");
    let handler = plugin.new_handler();
    assert!(plugin.may_be_rendered_ahead());
    for is_on in [true, true, false] {
        let state = common::edited(&mut Rig::mono().plugin, |state| {
            state["tracking"]["is_on"] = is_on.into();
        });
        plugin.load(&serde_json::from_slice(&state[8..]).unwrap());
        assert_eq!(plugin.may_be_rendered_ahead(), !is_on);
    }
    assert_eq!(*handler.0.lock().unwrap(), [kPrefetchableSupportChanged; 2]);
}
