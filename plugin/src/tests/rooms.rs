//! Measured rooms, from the editor.

use earprint_core::brir::{MeasuredRoom, Orientation, RoomHead, export};
use earprint_core::geometry::Direction;
use earprint_core::hrtf::{sofa, sphere};
use earprint_core::swm::{Method, Profile};

use super::studio::{RATE, Studio, clicks};

/// The frames after which each ear hears a loudspeaker again.
const ECHO: usize = 6000;

fn room_with_an_echo(azimuths: &[f32]) -> MeasuredRoom {
    let speakers = Vec::from_iter(azimuths.iter().map(|&azimuth| Direction::new(azimuth, 0.0)));
    let directs = sphere::ears(speakers.clone(), RATE);
    let ears = |speaker| {
        [0, 1].map(|ear| {
            let mut response = directs.response(speaker, ear).to_vec();
            response.resize(ECHO, 0.0);
            [&response[..], &[0.5]].concat()
        })
    };
    let orientation = Orientation { yaw: 0.0, responses: (0..speakers.len()).map(ears).collect() };
    MeasuredRoom::new(RATE as u32, speakers, vec![orientation]).unwrap()
}

#[test]
fn a_room_is_loaded_shown_changed_and_undone() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("studio.sofa");
    export::sofa(&file, &room_with_an_echo(&[30.0, -45.0]), "").unwrap();
    let mut studio = Studio::new(false);
    studio.track = clicks();
    studio.click_tab("Room");
    studio.choose_file("Load room…", "Load a measured room", &file);
    studio.wait_for("plays as part of the mix");
    studio.wait_for("45° right");
    assert!(studio.shows("turned to 30° right") && !studio.shows("turned to 30° left"));
    assert!(studio.shows("An export holds the room") && !studio.shows("Pre-delay"));

    studio.click("Monitoring");
    studio.wait_for("An export holds the track as it comes in");
    studio.click("Chosen head");
    studio.settle();
    let head =
        |studio: &Studio| Some(studio.snapshot().state.measured_room.as_ref()?.treatment.head);
    assert_eq!(head(&studio), Some(RoomHead::Chosen));
    studio.click("Remove");
    studio.wait_for("Pre-delay");
    studio.click("Undo");
    assert_eq!(head(&studio), Some(RoomHead::Chosen));
}

#[test]
fn a_room_loaded_as_a_head_and_a_head_as_a_room_are_offered_in_their_places() {
    let folder = tempfile::tempdir().unwrap();
    let [room, head] = ["room.sofa", "head.sofa"].map(|name| folder.path().join(name));
    export::sofa(&room, &room_with_an_echo(&[30.0, -30.0]), "").unwrap();
    sofa::export(&head, &Method::Kemar.synthesize(&Profile::default()), 48_000, "", "").unwrap();
    let mut studio = Studio::new(false);

    studio.click("Other heads");
    studio.choose_file("Load…", "Load a SOFA file", &room);
    studio.wait_for("room.sofa holds a room");
    studio.click("Load it as a room");
    studio.wait_for("plays as part of the mix");

    studio.click_tab("Room");
    studio.choose_file("Load room…", "Load a measured room", &head);
    studio.wait_for("head.sofa holds a head");
    studio.click("Load it as a head");
    studio.wait_for("Choose SOFA A");
    assert_eq!(studio.snapshot().state.measured_room.as_ref().unwrap().room.name(), "room.sofa");
}
