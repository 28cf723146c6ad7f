//! Tests on a simulated room: a spherical head, and reverberation that is noise.

mod changes;
mod sofa;
mod stored;
mod tracks;

use super::direct::Split;
use super::*;
use crate::dsp::{Biquad, db_to_gain, energy, power_to_db, seeded, white_noise};
use crate::geometry::HeadPose;
use crate::hrtf::sphere;

const RATE: u32 = 16_000;
/// The sound's way from a loudspeaker, beside the 1.5 ms with which the sphere's responses begin.
const FLIGHT_SECONDS: f32 = 0.004;
const FIRST_REFLECTION_SECONDS: f32 = 0.012;

pub struct Simulation {
    pub rate: u32,
    pub seconds: f32,
    pub decay_seconds: f32,
}

pub const SMALL: Simulation = Simulation { rate: RATE, seconds: 0.25, decay_seconds: 0.3 };

impl Simulation {
    /// The first of the `yaws` is the nearest to 0. There may be more of them, and of the
    /// `azimuths`, than a room can have, as there may be in a file.
    pub fn room(&self, azimuths: &[f32], yaws: &[f32]) -> MeasuredRoom {
        let speakers = Vec::from_iter(azimuths.iter().map(|&azimuth| Direction::new(azimuth, 0.0)));
        let orientation = |&yaw: &f32| {
            let ears = |&speaker: &Direction| {
                let seed = (speaker.azimuth() + 1000.0 * yaw).to_bits();
                self.ears(HeadPose::new(yaw, 0.0, 0.0).to_head(speaker), seed.into())
            };
            Orientation { yaw, responses: speakers.iter().map(ears).collect() }
        };
        let orientations = yaws.iter().map(orientation).collect();
        let (credit, notes) = Default::default();
        MeasuredRoom(RoomResponses {
            sample_rate: self.rate,
            speakers,
            orientations,
            credit,
            notes,
        })
    }

    /// As at a real head, the two ears share the reverberation's bass.
    pub fn ears(&self, direction: Direction, seed: u64) -> EarResponses {
        let rate = self.rate as f32;
        let length = (self.seconds * rate) as usize;
        let mut random = seeded(seed);
        let mut bass = white_noise(length, &mut random);
        Biquad::low_pass(500.0, 0.7, rate.into()).filter(&mut bass);
        let direct = sphere::ears(vec![direction], rate);
        [0, 1].map(|ear| {
            let mut response = white_noise(length, &mut random);
            Biquad::high_pass(500.0, 0.7, rate.into()).filter(&mut response);
            for (index, (tap, bass)) in response.iter_mut().zip(&bass).enumerate() {
                let seconds = index as f32 / rate;
                let gain = db_to_gain(-60.0 * seconds / self.decay_seconds) * 4.0 / rate.sqrt();
                *tap = (*tap + bass) * gain * f32::from(seconds > FIRST_REFLECTION_SECONDS);
            }
            let arrived = &mut response[(FLIGHT_SECONDS * rate) as usize..];
            arrived
                .iter_mut()
                .zip(direct.response(0, ear))
                .for_each(|(tap, direct)| *tap += direct);
            response
        })
    }
}

/// The energy of the difference, against that of `wanted`.
fn error_db(found: &EarResponses, wanted: &EarResponses) -> f32 {
    let (found, wanted) = (found.concat(), wanted.concat());
    assert_eq!(found.len(), wanted.len());
    let difference = Vec::from_iter(found.iter().zip(&wanted).map(|(a, b)| a - b));
    power_to_db(energy(&difference) / energy(&wanted))
}

/// Both have the same loudspeakers and turns, in any order, with the same responses.
#[track_caller]
fn assert_same(found: &MeasuredRoom, wanted: &MeasuredRoom) {
    assert_eq!(found.sample_rate, wanted.sample_rate);
    assert_eq!(found.speakers.len(), wanted.speakers.len(), "{:?}", found.notes);
    assert_eq!(found.orientations.len(), wanted.orientations.len(), "{:?}", found.notes);
    for turn in &wanted.orientations {
        let is_same = |other: &&Orientation| wrap_degrees(other.yaw - turn.yaw).abs() < 0.01;
        let found_turn = found.orientations.iter().find(is_same).expect("the turn is there");
        for (&speaker, ears) in wanted.speakers.iter().zip(&turn.responses) {
            let index = crate::geometry::nearest(&found.speakers, speaker);
            assert!(found.speakers[index].angle_to(speaker) < 0.01, "{:?}", found.notes);
            let error_db = error_db(&found_turn.responses[index], ears);
            assert!(error_db < -90.0, "{error_db} dB at {}: {:?}", speaker.azimuth(), found.notes);
        }
    }
}

#[test]
fn a_room_is_padded_and_sorted_or_refused_with_the_cause() {
    let turn = |yaw, left: &[f32]| Orientation { yaw, responses: vec![[left.to_vec(), vec![0.0]]] };
    let new = |rate, turns| MeasuredRoom::new(rate, vec![Direction::LEFT], turns);
    let room = new(RATE, vec![turn(300.0, &[1.0]), turn(10.0, &[0.0, 0.5])]).unwrap();
    assert_eq!(room.orientations[0].yaw, 10.0);
    assert_eq!(room.orientations[1].yaw, -60.0);
    assert_eq!(room.orientations[1].responses[0], [[1.0, 0.0], [0.0, 0.0]]);

    for (room, cause) in [
        (new(100, vec![turn(0.0, &[1.0])]), "sample rate"),
        (new(RATE, vec![]), "0 turns"),
        (new(RATE, vec![turn(0.0, &[1.0]); 13]), "13 turns"),
        (new(RATE, vec![turn(f32::NAN, &[1.0])]), "not a finite number"),
        (new(RATE, vec![turn(0.0, &[0.0])]), "silent"),
        (new(RATE, vec![turn(0.0, &[1e30])]), "far too loud"),
        (new(RATE, vec![turn(0.0, &[f32::NAN])]), "not finite"),
        (new(RATE, vec![turn(0.0, &vec![1.0; 161_000])]), "limit is 10 s"),
        (new(RATE, vec![Orientation { yaw: 0.0, responses: vec![] }]), "responses to 0"),
    ] {
        let message = room.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn the_direct_sound_is_the_head_s_own_and_in_its_place() {
    let simulation = Simulation { rate: 48_000, ..SMALL };
    for azimuth in [0.0f32, 90.0, -40.0] {
        let direction = Direction::new(azimuth, 0.0);
        let ears = simulation.ears(direction, 1);
        let Split { start, itd_seconds, direct, .. } = Split::of(&ears, 48_000);

        let angle = azimuth.to_radians();
        let woodworth = sphere::RADIUS_METRES / crate::SPEED_OF_SOUND * (angle + angle.sin());
        assert!((itd_seconds - woodworth).abs() < 70e-6, "{itd_seconds} at {azimuth}");
        let alone = sphere::ears(vec![direction], 48_000.0);
        for (ear, taps) in direct.iter().enumerate() {
            let kept_db = power_to_db(energy(taps) / energy(alone.response(0, ear)));
            assert!(kept_db.abs() < 0.05, "{kept_db} dB at {azimuth}");
        }
        let in_place = ears.each_ref().map(|ear| ear[start..][..direct[0].len()].to_vec());
        assert!(error_db(&direct, &in_place) < -25.0);
    }
}

#[test]
fn a_response_of_one_tap_is_all_direct_sound() {
    let split = Split::of(&[vec![1.0], vec![0.0]], 48_000);
    assert_eq!(split.direct, [vec![1.0], vec![0.0]]);
}
