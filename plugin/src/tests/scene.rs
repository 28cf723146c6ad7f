//! Several tracks in one scene, each with an editor.

use std::sync::Arc;

use earprint_core::dsp::{seeded, white_noise};
use earprint_core::files::Correction;
use earprint_core::heads::HeadChoice;
use earprint_core::localize::Verdict;
use egui::vec2;
use egui_kittest::kittest::Queryable;
use nice_plug::prelude::{Param, Params};

use super::studio::{RING, Studio, clicks};
use crate::instance::{Instance, Surroundings};
use crate::project::{Edit, HeadphoneCorrection, Membership};
use crate::scene::TrackLabel;

fn track(surroundings: &Arc<Surroundings>, name: &str, prepare: impl FnOnce(&Instance)) -> Studio {
    let mut studio = Studio::prepared(false, surroundings.clone(), |instance| {
        instance.relabel(TrackLabel { name: name.to_owned(), colour: None });
        prepare(instance);
    });
    studio.track = clicks();
    studio
}

/// Each joins as its editor opens.
fn scene<const N: usize>(names: [&str; N]) -> [Studio; N] {
    let surroundings = Arc::default();
    names.map(|name| track(&surroundings, name, Instance::open_editor))
}

/// As it comes from a project of before scenes, with its editor closed.
fn older_track(surroundings: &Arc<Surroundings>, name: &str) -> Studio {
    let stored = Instance::new(false, Arc::default()).serialize_fields();
    track(surroundings, name, |instance| instance.deserialize_fields(&stored))
}

/// Its energy at the left ear, once the sound has caught up with every edit.
fn settled_energy(studio: &mut Studio) -> f32 {
    studio.settle();
    studio.energy_of_next(10);
    studio.energy_of_next(4)
}

fn tenth_of_the_power() -> Edit {
    let correction = Correction::parse("Preamp: -10 dB\nFilter: ON PK Fc 99 Hz Gain 0 dB Q 1");
    let headphones =
        HeadphoneCorrection { name: String::new(), correction: correction.unwrap(), is_on: true };
    Edit::Headphones(Box::new(headphones))
}

#[track_caller]
fn assert_ratio(energy: f32, reference: f32, ratio: f32) {
    assert!((energy / reference / ratio - 1.0).abs() < 0.01, "{}", energy / reference);
}

#[test]
fn a_track_that_takes_one_ear_is_named_on_the_others() {
    let [mut anna, mut door] = scene(["Anna", "Door"]);
    door.instance.audio.bus.has_one_output.store(true, std::sync::atomic::Ordering::Relaxed);
    anna.wait_for("only the left ear of Door");
    door.wait_for("only the left ear of this track");
}

#[test]
fn a_head_is_made_once_for_every_track_and_one_undo_takes_it_back() {
    let [mut anna, mut ben, mut door] = scene(["Anna", "Ben", "Door"]);
    door.wait_for("Joined the scene of Anna and Ben.");
    let before = settled_energy(&mut ben);
    anna.click_tab("Listener");
    anna.type_into("Head width value", "13");
    assert!((settled_energy(&mut ben) / before - 1.0).abs() > 1e-3);
    let heads = [&mut anna, &mut ben, &mut door].map(|studio| {
        studio.settle();
        studio.instance.supply.head(HeadChoice::Personal).unwrap()
    });
    assert!(heads.iter().all(|head| Arc::ptr_eq(head, &heads[0])));
    // A host saves only a project that it knows to have changed.
    assert!(ben.daw.told.lock().iter().any(|(name, _)| name == "Revision"));

    anna.click("Undo");
    assert_ratio(settled_energy(&mut ben), before, 1.0);
    assert!(ben.daw.open_gestures.lock().is_empty());
}

#[test]
fn a_preset_makes_a_room_for_every_track_and_leaves_each_its_send() {
    let [mut anna, ben] = scene(["Anna", "Ben"]);
    anna.click_tab("Room");
    anna.click("Studio preset");
    ben.automate(|parameters| &parameters.room, 0.9);
    let sends = |studios: [&Studio; 2]| studios.map(|it| it.instance.audio.values().room.amount);
    let before = sends([&anna, &ben]);
    assert!(before[0] > 0.0);

    anna.click("Hall preset");
    let rooms = [&anna, &ben].map(|studio| studio.snapshot().room());
    assert!(rooms[0].decay_seconds > 1.0 && rooms[0].decay_seconds == rooms[1].decay_seconds);
    assert_eq!(sends([&anna, &ben]), before);
    assert!(ben.daw.told.lock().iter().any(|(name, _)| name == "Scene room"));
}

#[test]
fn a_track_that_leaves_keeps_its_sound_and_follows_no_more() {
    let [anna, mut ben] = scene(["Anna", "Ben"]);
    anna.instance.edit(Edit::Head(HeadChoice::Kemar));
    let before = settled_energy(&mut ben);
    ben.click_tab("Scene");
    ben.click("Leave the scene");
    anna.instance.edit(Edit::Head(HeadChoice::AverageHead));
    assert_ratio(settled_energy(&mut ben), before, 1.0);
    assert!(ben.instance.project.state().head == HeadChoice::Kemar);
}

#[test]
fn an_older_project_s_tracks_stay_as_they_are_until_one_click_joins_them_all() {
    let surroundings = Arc::default();
    let [mut anna, ben, door] =
        ["Anna", "Ben", "Door"].map(|name| older_track(&surroundings, name));
    anna.instance.open_editor();
    anna.instance.edit(Edit::Head(HeadChoice::Kemar));
    let heads = || [&ben, &door].map(|studio| studio.instance.project.state().head);
    assert!(heads() == [HeadChoice::Personal; 2]);

    anna.wait_for("In no scene: this track, Ben and Door.");
    anna.step();
    anna.click("Join them all");
    assert!(heads() == [HeadChoice::Kemar; 2]);
    anna.click("Undo");
    assert!(heads() == [HeadChoice::Personal; 2]);
    assert_eq!(door.instance.project.state().membership, Membership::Apart);
}

#[test]
fn an_instance_whose_editor_never_opens_stays_apart() {
    let [anna] = scene(["Anna"]);
    let scripted = track(&anna.instance.surroundings, "Script", |_| ());
    let before = scripted.instance.serialize_fields();
    anna.instance.edit(Edit::Head(HeadChoice::Kemar));
    assert_eq!(scripted.instance.serialize_fields(), before);
}

#[test]
fn the_master_takes_the_correction_over_and_it_is_applied_once() {
    let [mut anna, mut master] = scene(["Anna", "Master"]);
    let plain = settled_energy(&mut anna);
    anna.instance.edit(tenth_of_the_power());
    assert_ratio(settled_energy(&mut anna), plain, 0.1);

    master.click_tab("Monitor");
    master.click("Correct the whole mix here");
    assert_ratio(settled_energy(&mut anna), plain, 1.0);
    // Each of its four blocks has one click.
    assert_ratio(settled_energy(&mut master), 4.0, 0.1);

    anna.click_tab("Monitor");
    anna.click("Take it back");
    assert_ratio(settled_energy(&mut anna), plain, 0.1);
    assert_ratio(settled_energy(&mut master), 4.0, 1.0);
}

#[test]
fn a_master_that_is_deleted_is_missed() {
    let [mut anna, mut master] = scene(["Anna", "Master"]);
    let plain = settled_energy(&mut anna);
    anna.instance.edit(tenth_of_the_power());
    master.click_tab("Monitor");
    master.click("Correct the whole mix here");
    drop(master);
    anna.wait_for("left to a master that is not there");
    anna.step();
    anna.click("Correct each track");
    assert_ratio(settled_energy(&mut anna), plain, 0.1);
}

#[test]
fn a_track_that_is_loaded_with_an_old_copy_changes_no_other_and_is_pointed_out() {
    let [mut anna, ben] = scene(["Anna", "Ben"]);
    let old = ben.instance.serialize_fields();
    anna.instance.edit(Edit::Head(HeadChoice::Kemar));
    ben.instance.deserialize_fields(&old);
    anna.wait_for("The scene's settings differ on Ben.");
    assert!(anna.instance.project.state().head == HeadChoice::Kemar);
    anna.step();
    anna.click("Give all this track's");
    assert!(ben.instance.project.state().head == HeadChoice::Kemar);
}

#[test]
fn an_edit_reaches_a_duplicated_track_and_neither_a_copy_of_the_project_nor_another() {
    let [anna, ben] = scene(["Anna", "Ben"]);
    let [elsewhere] = scene(["Elsewhere"]);
    let load = |original: &Studio| {
        let stored = original.instance.serialize_fields();
        track(&anna.instance.surroundings, "", |instance| instance.deserialize_fields(&stored))
    };
    let others = [&anna, &ben, &elsewhere].map(load);
    let duplicate = load(&ben);
    anna.instance.edit(Edit::Head(HeadChoice::Kemar));
    assert!(duplicate.instance.project.state().head == HeadChoice::Kemar);
    assert!(others.iter().all(|it| it.instance.project.state().head == HeadChoice::Personal));
}

#[test]
fn dragging_another_track_s_source_moves_that_track_and_tells_its_host() {
    let [mut anna, ben] = scene(["Anna", "Ben"]);
    ben.automate(|parameters| &parameters.objects[0].azimuth, 90.0);
    anna.click("Round");
    let [left, right] = [-1.0, 1.0].map(|side| anna.on_dial("Top view", vec2(side * RING, 0.0)));
    anna.drag(left, right);
    let azimuth = |studio: &Studio| studio.instance.audio.parameters.objects[0].azimuth.value();
    assert!((azimuth(&ben) + 90.0).abs() < 1.0 && azimuth(&anna) == 0.0);
    let lane = &ben.instance.audio.parameters.objects[0].azimuth;
    assert!(ben.daw.told.lock().contains(&("Azimuth".into(), lane.unmodulated_normalized_value())));
    assert!(ben.daw.open_gestures.lock().is_empty());

    anna.click("Undo");
    assert!((azimuth(&ben) - 90.0).abs() < 1e-3);
}

#[test]
fn on_the_plan_a_drag_twice_as_far_is_twice_the_distance() {
    let [mut anna] = scene(["Anna"]);
    anna.click("Plan");
    let view = anna.window.get_by_label("Top view").rect();
    // With nothing else to show, the plan reaches 3 m.
    let metre = view.size().min_elem() / 6.0;
    let at = |front: f32, left: f32| view.center() - metre * vec2(left, front);
    anna.drag(at(1.0, 0.0), at(0.0, 2.0));
    let angles = anna.snapshot().values.sources()[0].place.angles();
    assert!((angles.azimuth - 90.0).abs() < 1.0 && (angles.distance_metres - 2.0).abs() < 0.02);
}

#[test]
fn a_meter_on_the_mix_holds_a_knock_and_names_the_track_that_was_put_there() {
    let [mut door, anna, mut master] = scene(["Door", "Anna", "Master"]);
    door.automate(|parameters| &parameters.objects[0].azimuth, 40.0);
    anna.automate(|parameters| &parameters.objects[0].azimuth, -60.0);
    settled_energy(&mut door);
    let mut knock = white_noise(480, &mut seeded(0));
    knock.resize(4 * 48_000, 0.0);
    door.track = [knock.clone(), knock];
    let start = door.heard[0].len();
    door.energy_of_next(400);

    master.track = door.heard.each_ref().map(|ear| ear[start..].to_vec());
    master.automate(|parameters| &parameters.binaural_input, true);
    master.click_tab("Localizer");
    master.wait_until("the held mark", |master| {
        let is_silent = master.snapshot().readings.verdict == Verdict::Silence;
        is_silent
            && master.shows("to the left")
            && master.shows("just now")
            && master.shows("° from Door")
    });
    assert!(!master.shows("° from Anna"));
}
