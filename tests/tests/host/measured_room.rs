//! Measured rooms, from the project's state.

use earprint_core::brir::{MeasuredRoom, Orientation, RoomTreatment, StoredRoom};
use earprint_core::dsp::{convolve, db_to_gain, sine};
use earprint_core::experiment::{Attachment, Plan};
use earprint_core::render::{Bed, RoomBank};
use serde_json::json;

use super::common::{room_in_use, simulated_room};
use super::*;

fn speakers(bed: Bed) -> Vec<Direction> {
    bed.speakers().filter_map(|speaker| speaker.direction()).collect()
}

fn playing(name: &str, inputs: usize, room: &StoredRoom, is_monitoring: bool) -> Rig {
    let mut rig = Rig::new(name, inputs);
    rig.edit(|state| state["measured_room"] = room_in_use(room, is_monitoring));
    // Saved by the plugin itself, and opened again.
    rig.edit(|_| {}).audio.reset();
    rig
}

fn noises(channels: usize) -> Vec<Vec<f32>> {
    (0..channels).map(|seed| white_noise(16_000, &mut seeded(seed as u64))).collect()
}

/// Each signal through the loudspeaker with its index, at the level that the room plays at.
fn convolved(room: &StoredRoom, signals: &[Vec<f32>], gain: f32) -> Vec<Vec<f32>> {
    let room = room.decode().unwrap();
    let gain = gain * RoomBank::new(&room, RoomTreatment::default(), RATE).gain();
    let mut ears = vec![vec![0.0; signals[0].len()]; 2];
    for (signal, responses) in signals.iter().zip(&room.orientations[0].responses) {
        for (ear, response) in ears.iter_mut().zip(responses) {
            ear.iter_mut().zip(convolve(signal, response)).for_each(|(sum, it)| *sum += gain * it);
        }
    }
    ears
}

#[test]
fn both_plugins_play_the_stored_responses_with_no_latency_and_report_their_tail() {
    let room = simulated_room(&speakers(Bed::SURROUND_5_1), &[0.0], 0.3);
    let mut stereo = playing("Earprint", 2, &room, false);
    let due = convolved(&room, &noises(2), 0.5);
    assert!(difference_db(&stereo.play(&noises(2), 100), &due) < -100.0);
    assert!(stereo.audio.tail_frames().is_some_and(|frames| frames > 14_400));

    let mut bed = playing("Earprint Multi", 6, &room, false);
    let mut channels = noises(5);
    let due = convolved(&room, &channels, 1.0);
    channels.insert(3, vec![0.0; 16_000]);
    let heard = bed.set("Layout", "5.1").play(&channels, 64);
    assert!(difference_db(&heard[..2], &due) < -100.0);
}

#[test]
fn a_trial_plays_its_measured_room_through_the_room_s_own_ears_or_its_condition_s_head() {
    let room = simulated_room(&speakers(Bed::STEREO), &[0.0], 0.2);
    let text = "stimulus = track\ndirections = [[30, 0]]\ndistance = 1\nlevel_roving = 0\n\
        order = blocked\nroom = lab.sofa\n[[condition]]\nroom = {file = 'lab.sofa', own_ears = true}\n\
        [[condition]]\nname = KEMAR\n[[condition]]\nname = Average head";
    let mut plan = Plan::parse(text).unwrap();
    plan.files.insert("lab.sofa".into(), Attachment::Room(room.clone()));
    let mut rig = Rig::mono();
    rig.edit(|state| state["plan"] = json!(plan));
    let mut click = [vec![0.0; 16_000]];
    click[0][2400] = 1.0;
    // The last trial has faded out by the time of the click.
    let from = |frame: usize, ears: &[Vec<f32>]| [0, 1].map(|ear| ears[ear][frame..].to_vec());
    let [own, kemar, average] = [1, 2, 3].map(|number| rig.set("Trial", number).play(&click, 100));

    assert!(difference_db(&from(2000, &own), &from(2000, &convolved(&room, &click, 1.0))) < -80.0);
    // The heads differ in the direct sound, and share the room's.
    assert!(difference_db(&from(2000, &kemar), &from(2000, &average)) > -20.0);
    assert!(difference_db(&from(3600, &kemar), &from(3600, &average)) < -80.0);
    assert!(energy(&kemar[0][3600..]) > 0.1 * energy(&own[0][3600..]));
}

#[test]
fn the_yaw_lane_picks_the_orientation_that_was_measured() {
    let room = simulated_room(&speakers(Bed::STEREO), &[0.0, 30.0], 0.1);
    let turned = room.decode().unwrap().orientations[1].responses.clone();
    let speakers = room.speakers().to_vec();
    let orientations = vec![Orientation { yaw: 0.0, responses: turned }];
    let turned = MeasuredRoom::new(RATE as u32, speakers, orientations).unwrap();
    let due = convolved(&StoredRoom::new("", &turned), &noises(2), 0.5);

    let mut heard = playing("Earprint", 2, &room, false).set("Yaw", 30).play(&noises(2), 256);
    let gain = (energy(&due[0]) / energy(&heard[0])).sqrt();
    heard.iter_mut().flatten().for_each(|sample| *sample *= gain);
    assert!(difference_db(&heard, &due) < -70.0);
}

#[test]
fn rooms_come_change_and_go_without_a_click_or_a_jump_in_loudness() {
    let dry = simulated_room(&speakers(Bed::STEREO), &[0.0], 0.1);
    let live = simulated_room(&speakers(Bed::SURROUND_5_1), &[0.0], 1.0);
    let steps = [room_in_use(&dry, false), room_in_use(&live, false), json!(null)];
    let through_all = |signals: [Vec<f32>; 2]| {
        let mut rig = Rig::new("Earprint", 2);
        let mut parts = vec![rig.play(&signals, 200).swap_remove(0)];
        for step in &steps {
            rig.edit(|state| state["measured_room"] = step.clone());
            parts.push(rig.play(&signals, 200).swap_remove(0));
        }
        parts
    };
    let heard = through_all([sine(100.0, 48_000, RATE), vec![0.0; 48_000]]).concat();
    let loudest = earprint_core::dsp::peak(&heard);
    assert!(loudest_click(&heard[40_000..]) < 1e-3 * loudest);

    let rumble = |seed| {
        let mut level = 0.0;
        let noise = white_noise(48_000, &mut seeded(seed));
        Vec::from_iter(noise.into_iter().map(|sample| {
            level += 0.1 * (sample - level);
            level
        }))
    };
    let parts = through_all([rumble(1), rumble(2)]);
    for part in &parts[1..] {
        let ratio = (energy(&part[24_000..]) / energy(&parts[0][24_000..])).sqrt();
        assert!((db_to_gain(-2.5)..db_to_gain(2.5)).contains(&ratio), "{ratio}");
    }
}

#[test]
fn an_export_holds_a_room_that_is_part_of_the_mix_and_not_one_that_is_monitoring() {
    let room = simulated_room(&speakers(Bed::SURROUND_5_1), &[0.0], 0.1);
    let export = |rig: &mut Rig, channels: usize| {
        rig.plugin.set_offline(true).unwrap();
        rig.play(&noises(channels), 256)
    };
    let due = convolved(&room, &noises(2), 0.5);
    assert!(difference_db(&export(&mut playing("Earprint", 2, &room, false), 2), &due) < -100.0);

    let mut master = playing("Earprint", 2, &room, true);
    assert!(export(&mut master, 2) == noises(2));
    master.edit(|state| state["prints_monitoring"] = true.into()).audio.reset();
    assert!(difference_db(&export(&mut master, 2), &due) < -100.0);

    let mut bed = playing("Earprint Multi", 6, &room, true);
    assert!(export(bed.set("Layout", "5.1"), 6) == noises(6));
    // A placed source has no loudspeakers' signals to pass on.
    assert!(export(&mut playing("Earprint", 1, &room, true), 1) == export(&mut Rig::mono(), 1));
}

#[test]
fn a_damaged_room_is_set_aside_and_kept() {
    let mut room = room_in_use(&simulated_room(&speakers(Bed::STEREO), &[0.0], 0.1), false);
    room["room"]["orientations"][0]["packed"] = "AAAA".into();
    let mut rig = Rig::mono();
    rig.edit(|state| state["measured_room"] = room.clone());
    assert!(rig.play(&noises(1), 256) == Rig::mono().play(&noises(1), 256));
    assert_eq!(common::own_part(&common::saved(&mut rig.plugin))["state"]["measured_room"], room);
}
