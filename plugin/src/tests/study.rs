//! What a study can ask beyond a direction: tracking, rooms, distance and ratings.

use std::net::{Ipv4Addr, UdpSocket};
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use earprint_core::dsp::{energy, power_to_db};
use earprint_core::experiment::{Plan, Session, StudyPreset};
use egui::{Key, vec2};
use egui_kittest::kittest::Queryable;
use nice_plug::prelude::{Params, PluginState};

use super::studio::{RATE, Studio, clicks};
use crate::engine::Transport;
use crate::project::{Edit, Preset, Tracking};

fn socket() -> UdpSocket {
    UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap()
}

fn free_port() -> u16 {
    socket().local_addr().unwrap().port()
}

/// Sends yaw to the left and pitch upwards.
struct Tracker(UdpSocket);

impl Tracker {
    fn connect(studio: &mut Studio) -> Self {
        let sender = socket();
        let port = free_port();
        let tracking = Tracking { is_on: true, preset: Preset::Adm, port, ..Tracking::default() };
        studio.instance.edit(Edit::Tracking(tracking));
        studio.settle();
        sender.connect((Ipv4Addr::LOCALHOST, port)).unwrap();
        Self(sender)
    }

    /// Holds the head in a pose until something `is_so`.
    fn hold(&self, studio: &mut Studio, [yaw, pitch]: [f32; 2], is_so: impl Fn(&Studio) -> bool) {
        let angles = [yaw, pitch, 0.0].map(f32::to_be_bytes);
        let packet = [&b"/adm/lis/ypr\0\0\0\0,fff\0\0\0\0"[..], angles.as_flattened()].concat();
        let has_come = |studio: &Studio| {
            let last = studio.instance.supply.tracker.recent_poses().pop();
            last.is_some_and(|(at, _)| at > Instant::now() - Duration::from_secs(1))
        };
        let mut frames = 0;
        studio.wait_until("what the head was held for", |studio| {
            self.0.send(&packet).unwrap();
            std::thread::sleep(Duration::from_millis(5));
            frames += 1;
            frames > 3 && has_come(studio) && is_so(studio)
        });
    }
}

/// The cells of a column, in the latest test in the folder.
fn column(folder: &Path, heading: &str) -> Vec<String> {
    let text = std::fs::read_to_string(Session::all_in(folder).remove(0).unwrap().results).unwrap();
    let index = text.lines().next().unwrap().split(',').position(|other| other == heading).unwrap();
    text.lines().skip(1).map(|row| row.split(',').nth(index).unwrap().to_owned()).collect()
}

/// Left less right, in dB, of all that was heard from a frame on.
fn level_difference_db(studio: &Studio, start: usize) -> f32 {
    power_to_db(energy(&studio.heard[0][start..]) / energy(&studio.heard[1][start..]))
}

#[test]
fn a_trial_waits_for_the_head_follows_it_only_if_tracked_and_is_answered_with_it() {
    let mut studio = Studio::new(false);
    let folder = tempfile::tempdir().unwrap();
    studio.set_plan(
        "conditions = KEMAR\ntracking = both\ndirections = [[0, 0]]\norder = blocked\ntraining = 0\n\
         pointing = head",
    );
    studio.start_test(folder.path(), "Start test");
    studio.wait_for("This plan needs a head tracker. Turn on Follow a tracker");
    let tracker = Tracker::connect(&mut studio);
    studio.click("Start test");
    studio.wait_for("Waiting for the head tracker");
    // The tracker's own front is 20° off the listener's.
    tracker.hold(&mut studio, [20.0, 0.0], |studio| !studio.shows("Waiting for the head tracker"));
    studio.window.key_press(Key::Enter);
    studio.window.step();

    for is_tracked in [false, true] {
        let start = studio.frame;
        tracker.hold(&mut studio, [50.0, 0.0], |studio| {
            studio.shows("Face ahead") && studio.frame > start + 24_000
        });
        let since = start + 1000;
        assert_eq!(energy(&studio.heard[0][since..]), 0.0);
        tracker.hold(&mut studio, [20.0, 0.0], |studio| studio.shows("Point your nose"));
        // With the head turned to the left, a sound that keeps its place is on the right.
        tracker.hold(&mut studio, [90.0, 10.0], |_| true);
        let turned = studio.frame;
        tracker.hold(&mut studio, [90.0, 10.0], |studio| studio.frame > turned + 14_400);
        let difference_db = level_difference_db(&studio, turned + 2400);
        let expected = if is_tracked { -30.0..-6.0 } else { -1.5..1.5 };
        assert!(expected.contains(&difference_db), "{difference_db} dB");
        studio.window.key_press(Key::Enter);
        let next = if is_tracked { "answers are in" } else { "1 of 2 answered" };
        tracker.hold(&mut studio, [90.0, 10.0], |studio| studio.shows(next));
    }
    assert_eq!(column(folder.path(), "tracking"), ["false", "true"]);
    assert_eq!(column(folder.path(), "response_azimuth"), ["70.0"; 2]);
    assert_eq!(column(folder.path(), "response_elevation"), ["10.0"; 2]);
}

#[test]
fn a_listener_reads_sets_the_level_and_marks_a_distance_and_a_rating() {
    let mut studio = Studio::new(false);
    let folder = tempfile::tempdir().unwrap();
    studio.set_plan(
        "conditions = KEMAR\ncount = 1\ntraining = 0\ninstructions = Mind the cable.\n\
         set_level = true\nask_distance = true\n[[rating]]\nname = externalisation\npoints = 7",
    );
    studio.start_test(folder.path(), "Start test");
    studio.wait_for("Mind the cable.");
    studio.click("Go on");
    studio.wait_for("Set the level");
    // It goes on for longer than a trial's three bursts.
    studio.energy_of_next(200);
    let before = studio.energy_of_next(225);
    studio.automate(|parameters| &parameters.gain, -10.0);
    let change_db = power_to_db(studio.energy_of_next(225) / before);
    assert!((change_db + 10.0).abs() < 1.0, "{change_db} dB");
    studio.click("Go on");

    studio.wait_for("Where was the sound?");
    studio.point([0.0, 0.0]);
    studio.click("Answer");
    studio.wait_for("How far away");
    studio.press(studio.window.get_by_label("Scale").rect().left_center() + vec2(5.0, 0.0));
    studio.wait_for("Marked at 0.1 m");
    studio.click("Answer");
    studio.wait_for("How far out of your head");
    studio.window.key_press(Key::Num5);
    studio.step();
    studio.window.key_press(Key::ArrowRight);
    studio.wait_for("Marked at 6 of 7");
    studio.window.key_press(Key::Enter);
    studio.wait_for("1 answer is in");
    assert_eq!(column(folder.path(), "response_distance_m"), ["0.1"]);
    assert_eq!(column(folder.path(), "rating_externalisation"), ["6"]);
}

#[test]
fn the_track_stays_muted_after_a_pause_until_it_is_asked_for() {
    let mut studio = Studio::new(false);
    let folder = tempfile::tempdir().unwrap();
    studio.track = clicks();
    for button in ["Start test", "Resume"] {
        studio.start_test(folder.path(), button);
        studio.wait_for("Where was the sound?");
        studio.click("Pause");
        studio.wait_for("The test has muted the track");
        studio.energy_of_next(2);
        assert_eq!(studio.energy_of_next(20), 0.0);
        if button == "Start test" {
            studio.click("Unmute the track");
        } else {
            studio.instance.close_editor();
            assert_eq!(studio.energy_of_next(20), 0.0);
            let playing = Transport::Playing { frame: None };
            studio.callback.process(&mut [&mut [0.0; 64], &mut [0.0; 64]], playing);
        }
        assert!(studio.energy_of_next(20) > 0.0);
    }
}

#[test]
fn a_new_activation_keeps_a_paused_test_s_track_muted_unless_it_starts_with_the_window_closed() {
    let mut studio = Studio::new(false);
    let folder = tempfile::tempdir().unwrap();
    studio.start_test(folder.path(), "Start test");
    studio.wait_for("Where was the sound?");
    studio.click("Pause");
    studio.wait_for("The test has muted the track");
    // From here on, blocks that come faster than the clock could be a render.
    studio.instance.audio.bus.never_renders.store(false, Relaxed);
    let is_heard_after_activation = |transport| {
        let mut ears = [[0.5; 512]; 2];
        let [left, right] = &mut ears;
        studio.instance.activate(2, RATE).process(&mut [left, right], transport);
        energy(ears.as_flattened()) > 0.0
    };
    let playing = Transport::Playing { frame: None };
    assert!(!is_heard_after_activation(Transport::Stopped));
    assert!(!is_heard_after_activation(playing));
    studio.instance.close_editor();
    assert!(!is_heard_after_activation(playing));
    assert!(!is_heard_after_activation(Transport::Stopped));
    assert!(is_heard_after_activation(playing), "a freeze must hold the track");
}

#[test]
fn a_preset_turns_the_tracker_on_for_a_plan_that_needs_it_and_leaves_its_settings() {
    let studio = Studio::new(false);
    let off =
        Tracking { is_on: false, preset: Preset::Adm, port: free_port(), ..Tracking::default() };
    studio.instance.edit(Edit::Tracking(off));
    let tracking_after = |plan: &str| {
        let preset =
            StudyPreset { plan: Plan::parse(plan).unwrap(), profile: None, sofa: [None, None] };
        let state: PluginState = serde_json::from_slice(&preset.component_state()).unwrap();
        studio.instance.deserialize_fields(&state.fields);
        studio.instance.project.state().tracking
    };
    assert_eq!(tracking_after("count = 2"), off);
    for plan in ["tracking = both", "count = 2"] {
        assert_eq!(tracking_after(plan), Tracking { is_on: true, ..off });
    }
    assert_eq!(studio.instance.supply.tracker.tracked().map(|pose| pose.count()), Some(0));
}

#[test]
fn an_export_that_prints_monitoring_is_not_muted_by_a_test_that_is_over() {
    let mut studio = Studio::new(false);
    let folder = tempfile::tempdir().unwrap();
    studio.track = clicks();
    studio.instance.edit(Edit::PrintsMonitoring(true));
    studio.start_test(folder.path(), "Start test");
    studio.wait_for("Where was the sound?");
    studio.click("Pause");
    studio.wait_for("The test has muted the track");
    studio.energy_of_next(2);
    studio.instance.audio.bus.is_offline.store(true, Relaxed);
    assert!(studio.energy_of_next(20) > 0.0);
}

#[test]
fn direct_lanes_record_the_settings_of_the_sound_and_not_those_that_came_after() {
    let mut studio = Studio::new(false);
    let folder = tempfile::tempdir().unwrap();
    studio.start_test(folder.path(), "Follow direct lanes");
    studio.wait_for("Waiting for sound");
    studio.automate(|parameters| &parameters.colour, 0.25);
    studio.automate(|parameters| &parameters.objects[0].distance, 3.0);
    studio.track = clicks();
    studio.wait_for("Where was the sound?");
    studio.track = [vec![0.0], vec![0.0]];
    studio.automate(|parameters| &parameters.room, 0.5);
    studio.point([0.0, 0.0]);
    studio.click("Answer");
    studio.wait_for("Answer 2");
    assert_eq!(column(folder.path(), "settings"), ["Distance=3.00 m; Width=0.0°; Colour=0.25"]);
}

#[test]
fn the_window_makes_the_plan_that_a_file_would() {
    let mut studio = Studio::new(false);
    studio.window.set_size(vec2(1100.0, 2000.0));
    studio.set_plan("conditions = KEMAR");
    studio.click("Test");
    for text in [
        "Tracked",
        "Room of condition 1",
        "Hall",
        "With the head",
        "Ask for the distance",
        "Set the level first",
        "Add a rating",
        "Your own",
    ] {
        studio.click(text);
        studio.step();
    }
    studio.type_into("Distances", "0,5 2");
    studio.type_into("Labels of rating 1", "Near | Neither, really | Far");
    studio.type_into("Labels of rating 1", "Only one");
    studio.wait_for("needs 2 to 7 labels");
    let expected = Plan::parse(
        "conditions = KEMAR\ntracking = true\nroom = Hall\npointing = head\nask_distance = true\n\
         set_level = true\ndistance = [0.5, 2]\n[[rating]]\nname = Rating 1\n\
         question = How was it?\nlabels = ['Near', 'Neither, really', 'Far']",
    );
    assert_eq!(studio.instance.project.state().plan, expected.unwrap());
}
