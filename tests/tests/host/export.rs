//! Monitoring is heard in real time, and stays out of an export.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::common::{framed, free_port, send_osc};
use super::*;

/// It has a headphone correction, which is on.
fn format_1_project() -> Rig {
    let project: Value =
        serde_json::from_str(include_str!("../fixtures/v1/earprint.json")).unwrap();
    let mut rig = Rig::new("Earprint", 2);
    rig.plugin.load(&framed(&project)).unwrap();
    rig
}

fn without_correction() -> Rig {
    let mut rig = format_1_project();
    rig.edit(|state| state["headphones"]["is_on"] = false.into());
    rig
}

fn hear(rig: &mut Rig) -> Vec<Vec<f32>> {
    rig.play(&[noise(9600), noise(9600)], 256)
}

fn export(rig: &mut Rig) -> Vec<Vec<f32>> {
    rig.plugin.set_offline(true).unwrap();
    let exported = hear(rig);
    rig.plugin.set_offline(false).unwrap();
    exported
}

#[test]
fn an_old_project_s_correction_is_heard_before_and_after_an_export_and_not_in_it() {
    let plain = hear(&mut without_correction());
    let mut rig = format_1_project();
    let corrected = hear(&mut rig);
    assert!(difference_db(&corrected, &plain) > -10.0);
    assert!(export(&mut rig) == plain);
    assert!(hear(&mut rig) == corrected);
}

#[test]
fn the_stored_switch_prints_the_correction() {
    let mut rig = format_1_project();
    rig.edit(|state| state["prints_monitoring"] = true.into());
    assert!(export(&mut rig) == hear(&mut format_1_project()));
}

#[test]
fn a_trial_keeps_its_correction_in_an_export() {
    let corrected = hear(format_1_project().set("Trial", 1));
    assert!(difference_db(&corrected, &hear(without_correction().set("Trial", 1))) > -10.0);
    assert!(export(format_1_project().set("Trial", 1)) == corrected);
}

#[test]
fn the_tracker_s_pose_stays_out_of_an_export_and_the_yaw_lane_stays_in() {
    let port = free_port();
    let untracked = hear(Rig::new("Earprint", 2).set("Yaw", 20));
    let mut rig = Rig::new("Earprint", 2);
    rig.set("Yaw", 20).edit(|state| {
        state["tracking"]["is_on"] = true.into();
        state["tracking"]["preset"] = json!("adm");
        state["tracking"]["port"] = port.into();
    });
    send_osc(port, "/adm/lis/ypr", &[60.0, 0.0, 0.0]);
    let start = Instant::now();
    while difference_db(&hear(&mut rig), &untracked) < -10.0 {
        assert!(start.elapsed() < Duration::from_secs(20), "the head never turned");
    }
    assert!(export(&mut rig) == untracked);
}
