use std::time::{Duration, Instant};

use serde_json::json;

use super::common::{free_port, send, send_osc};
use super::*;

fn tracked(port: u16, preset: &str) -> Rig {
    let mut rig = Rig::mono();
    rig.edit(|state| state["tracking"] = json!({"is_on": true, "preset": preset, "port": port, "uses_network": false, "flips": [false, false, false]}));
    rig
}

/// Waits until a fresh start of this instance plays a frontal source from `azimuth`.
fn await_azimuth(rig: &mut Rig, azimuth: f32) {
    let (reference, start) = (
        expected(&FilterBank::new(&average_head(), RATE), &noise(512), azimuth, 0.0),
        Instant::now(),
    );
    while {
        rig.audio.reset();
        difference_db(&rig.play(&[noise(512)], 512), &reference) > -60.0
    } {
        assert!(start.elapsed() < Duration::from_secs(20), "no packet came");
    }
}

#[test]
fn a_packet_is_heard_in_the_next_block_by_every_instance_on_the_port() {
    let port = free_port();
    let [mut playing, mut witness] = [0; 2].map(|_| tracked(port, "sparta"));
    let signal = noise(3 * 2048);
    let (unturned, turned) = [0.0, 30.0]
        .map(|azimuth| expected(&FilterBank::new(&average_head(), RATE), &signal, azimuth, 0.0))
        .into();
    let part = |ears: &[Vec<f32>], range: std::ops::Range<usize>| {
        Vec::from_iter(ears.iter().map(|ear| ear[range.clone()].to_vec()))
    };
    assert!(playing.play(&[signal[..2048].to_vec()], 512) == part(&unturned, 0..2048));
    // SPARTA's positive yaw is a turn to the right, which leaves the source on the left.
    send_osc(port, "/ypr", &[30.0, 0.0, 0.0]);
    await_azimuth(&mut witness, 30.0);
    let after = playing.play(&[signal[2048..].to_vec()], 512);
    assert!(difference_db(&part(&after, 0..512), &part(&unturned, 2048..2560)) > -20.0);
    assert!(difference_db(&part(&after, 2048..4096), &part(&turned, 4096..6144)) < -60.0);
}

#[test]
fn a_flood_of_nonsense_changes_nothing() {
    let port = free_port();
    let mut rig = tracked(port, "adm");
    send_osc(port, "/adm/lis/ypr", &[30.0, 0.0, 0.0]);
    await_azimuth(&mut rig, -30.0);
    rig.audio.reset();
    let calm = rig.play(&[noise(48_000)], 128);
    rig.audio.reset();
    let flooded = std::thread::scope(|scope| {
        scope.spawn(|| {
            for index in 0..500 {
                send(
                    port,
                    &b"#bundle\0\0\0\0\0\0\0\0\x01\x7f\xff\xff\xff/adm/lis/ypr\0\0\0\0,fff"
                        .repeat(100)[..8 * index],
                );
                send_osc(port, "/adm/lis/ypr", &[f32::NAN, 0.0, f32::INFINITY]);
                send_osc(port, "/ypr", &[90.0, 0.0, 0.0]);
            }
        });
        rig.play(&[noise(48_000)], 128)
    });
    assert!(flooded == calm);
}

#[test]
fn a_busy_port_leaves_the_plugin_playing() {
    let other_program = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    assert!(
        tracked(other_program.local_addr().unwrap().port(), "iem").play(&[noise(512)], 512)
            == Rig::mono().play(&[noise(512)], 512)
    );
}
