//! One room, stored in the many ways that SOFA allows, must always come back the same.

use super::*;
use crate::ErrorKind;
use crate::files::sofa::netcdf::{self, NamedTexts, NetcdfVariable};
use crate::files::sofa::write::{CARTESIAN, SPHERICAL};
use crate::geometry::Vector;
use crate::hrtf::ImportedHrtf;

const AZIMUTHS: [f32; 3] = [30.0, -30.0, 110.0];
const SHORT: Simulation = Simulation { seconds: 0.1, ..SMALL };

/// A file in the making.
struct Draft {
    convention: &'static str,
    data_type: &'static str,
    /// M, R, E and N.
    sizes: [usize; 4],
    variables: Vec<NetcdfVariable>,
}

/// Spherical coordinates on a circle of 2 m.
fn ring(azimuths: impl IntoIterator<Item = f32>) -> impl Iterator<Item = f32> {
    azimuths.into_iter().flat_map(|azimuth| [azimuth, 0.0, 2.0])
}

fn yaws(room: &MeasuredRoom) -> impl Iterator<Item = f32> {
    room.orientations.iter().map(|orientation| orientation.yaw)
}

impl Draft {
    fn new(convention: &'static str, data_type: &'static str, sizes: [usize; 4]) -> Self {
        let draft = Self { convention, data_type, sizes, variables: Vec::new() };
        draft.with("Data.SamplingRate", "I", [RATE as f32], &[])
    }

    /// A measurement for each turn, and an emitter for each loudspeaker.
    fn by_emitter(room: &MeasuredRoom, convention: &'static str, data_type: &'static str) -> Self {
        let sizes = [room.orientations.len(), 2, room.speakers.len(), room.length()];
        let taps = ndarray::Array4::from_shape_fn(sizes, |(turn, ear, speaker, tap)| {
            room.orientations[turn].responses[speaker][ear][tap]
        });
        let draft = Self::new(convention, data_type, sizes)
            .with("ListenerView", "MC", ring(yaws(room)), SPHERICAL)
            .with("SourcePosition", "IC", [0.0; 3], CARTESIAN)
            .with(
                "EmitterPosition",
                "ECI",
                ring(room.speakers.iter().map(|s| s.azimuth())),
                SPHERICAL,
            );
        match data_type {
            "FIRE" => draft.with("Data.IR", "MREN", taps, &[]),
            _ => draft.with("Data.IR", "MRNE", taps.permuted_axes([0, 1, 3, 2]), &[]),
        }
    }

    fn multi_speaker(room: &MeasuredRoom) -> Self {
        Self::by_emitter(room, "MultiSpeakerBRIR", "FIRE")
    }

    /// A measurement for each turn at each loudspeaker.
    fn by_measurement(room: &MeasuredRoom, convention: &'static str) -> Self {
        let (speakers, turns) = (room.speakers.len(), room.orientations.len());
        let pairs = (0..speakers).flat_map(|speaker| {
            room.orientations.iter().map(move |orientation| orientation.responses[speaker].concat())
        });
        let sources = room.speakers.iter().flat_map(|speaker| vec![speaker.azimuth(); turns]);
        Self::new(convention, "FIR", [speakers * turns, 2, 1, room.length()])
            .with("ListenerView", "MC", ring((0..speakers).flat_map(|_| yaws(room))), SPHERICAL)
            .with("SourcePosition", "MC", ring(sources), SPHERICAL)
            .with("Data.IR", "MRN", pairs.flatten(), &[])
    }

    fn with(
        mut self,
        name: &'static str,
        dimensions: &'static str,
        values: impl IntoIterator<Item = f32>,
        attributes: NamedTexts,
    ) -> Self {
        self.variables.retain(|variable| variable.name != name);
        let values = values.into_iter().map(f64::from);
        self.variables.push(NetcdfVariable::new(name, dimensions, values, attributes));
        self
    }

    fn write(self) -> tempfile::TempPath {
        let [m, r, e, n] = self.sizes;
        let dimensions = [("I", 1), ("C", 3), ("R", r), ("E", e), ("N", n), ("M", m)];
        let attributes = [("SOFAConventions", self.convention), ("DataType", self.data_type)];
        let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        std::fs::write(&file, netcdf::encode(&dimensions, &self.variables, &attributes).unwrap())
            .unwrap();
        file
    }

    fn read(self) -> Result<MeasuredRoom> {
        MeasuredRoom::read(&self.write())
    }

    #[track_caller]
    fn assert_gives(self, room: &MeasuredRoom, note: &str) {
        let found = self.read().unwrap();
        assert_same(&found, room);
        let notes = found.notes.concat();
        assert!(notes.contains(note) && notes.is_empty() == note.is_empty(), "{notes}");
    }

    #[track_caller]
    fn assert_refused(self, cause: &str) {
        let message = self.read().map(drop).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn every_convention_gives_the_same_room_and_is_known_for_one_as_a_head() {
    let room = SHORT.room(&AZIMUTHS, &[0.0, 30.0, -60.0]);
    for draft in [
        Draft::multi_speaker(&room),
        Draft::by_emitter(&room, "GeneralFIRE", "FIRE"),
        Draft::by_emitter(&room, "SingleRoomMIMOSRIR", "FIR-E"),
        Draft::by_emitter(&room, "GeneralFIR-E", "FIR-E"),
        Draft::by_measurement(&room, "SingleRoomSRIR"),
        Draft::by_measurement(&room, "SingleRoomDRIR"),
        Draft::by_measurement(&room, "GeneralFIR"),
        Draft::by_measurement(&room, "SimpleFreeFieldHRIR"),
    ] {
        let file = draft.write();
        assert_same(&MeasuredRoom::read(&file).unwrap(), &room);
        assert_eq!(ImportedHrtf::load(&file).unwrap_err().kind(), ErrorKind::RoomAsHead);
    }
}

#[test]
fn a_head_is_known_for_one_when_it_is_loaded_as_a_room() {
    let head = sphere::ears(crate::geometry::fibonacci_sphere(20).collect(), RATE as f32);
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    std::fs::write(&file, crate::hrtf::sofa::encode(&head, "", "").unwrap()).unwrap();
    assert_eq!(MeasuredRoom::read(&file).unwrap_err().kind(), ErrorKind::HeadAsRoom);
}

#[test]
fn turns_are_thinned_to_steps_of_30_degrees() {
    let every_tenth = Vec::from_iter((0..36).map(|step| 10.0 * step as f32));
    let steps = Vec::from_iter(every_tenth.iter().copied().step_by(3));
    let [measured, wanted] = [every_tenth, steps].map(|yaws| SHORT.room(&AZIMUTHS[..2], &yaws));
    Draft::multi_speaker(&measured)
        .assert_gives(&wanted, "Of its 36 turns of the head, Earprint uses 12");
    Draft::by_measurement(&measured, "SingleRoomSRIR").assert_gives(&wanted, "36 turns");
}

#[test]
fn turns_in_steps_of_a_quarter_of_a_degree_keep_their_angles() {
    let yaws = Vec::from_iter((0..140).map(|step| step as f32 / 4.0));
    let measured = Simulation { seconds: 0.02, ..SMALL }.room(&[0.0], &yaws);
    let found = Draft::multi_speaker(&measured).read().unwrap();
    let turn = found.orientations.last().unwrap();
    assert!((turn.yaw - 30.0).abs() < 0.3, "{}", turn.yaw);
    assert_eq!(turn.responses, measured.orientations[(4.0 * turn.yaw) as usize].responses);
}

/// The SOFA Toolbox's converter for TU Berlin's rooms writes Cartesian views, in the room's axes.
#[test]
fn a_room_that_is_set_up_along_the_y_axis_has_that_axis_ahead() {
    let half = [0.0, 30.0, -30.0, 60.0, -60.0, 90.0, -90.0];
    let along_y = |azimuth| <[f32; 3]>::from(2.0 * Direction::new(azimuth + 90.0, 0.0).vector());
    for (azimuths, turns) in [
        (&[0.0, 45.0, -45.0][..], &half[..]),
        (&[45.0, -45.0, 135.0, -135.0], &half),
        (&[-50.0], &half),
        (&[-130.0], &half),
        (&[0.0, 30.0, -30.0, 110.0, -110.0], &[0.0, 90.0, 180.0, -90.0]),
    ] {
        let room = SHORT.room(azimuths, turns);
        let places = room.speakers.iter().flat_map(|speaker| along_y(speaker.azimuth()));
        Draft::multi_speaker(&room)
            .with("ListenerView", "MC", yaws(&room).flat_map(along_y), CARTESIAN)
            .with("EmitterPosition", "ECI", places, CARTESIAN)
            .assert_gives(&room, "view at 90°");
    }
}

#[test]
fn turns_to_one_side_or_more_loudspeakers_behind_leave_the_x_axis_ahead() {
    let to_one_side = SHORT.room(&[30.0, -30.0], &[0.0, 60.0, 120.0, 180.0]);
    let behind = SHORT.room(&[30.0, -30.0, 135.0, -135.0, 180.0], &[0.0, 90.0, 180.0, -90.0]);
    for room in [to_one_side, behind] {
        Draft::multi_speaker(&room).assert_gives(&room, "");
    }
}

#[test]
fn a_head_that_wavers_between_sweeps_keeps_every_loudspeaker_at_every_turn() {
    let room = SHORT.room(&AZIMUTHS, &[0.0, 30.0, -30.0]);
    let with = |views: [f32; 9]| {
        let draft = Draft::by_measurement(&room, "SingleRoomSRIR");
        draft.with("ListenerView", "MC", ring(views), SPHERICAL)
    };
    with([0.0, 31.5, -29.0, 1.3, 30.0, -32.0, -2.5, 28.0, -30.0]).assert_gives(&room, "uses 3");

    let found = with([0.0, 30.0, -30.0, 0.0, 30.0, -30.0, 15.0, 30.0, -30.0]).read().unwrap();
    assert_eq!(found.speakers.len(), 2);
    assert!(found.notes.concat().contains("only with the head turned"), "{:?}", found.notes);
}

#[test]
fn a_subwoofer_is_left_out() {
    let [mut all, others] = [&AZIMUTHS[..], &AZIMUTHS[1..]].map(|it| SHORT.room(it, &[0.0, 30.0]));
    for ear in all.0.orientations.iter_mut().flat_map(|turn| &mut turn.responses[0]) {
        Biquad::low_pass(150.0, 0.7, RATE.into()).filter(ear);
    }
    Draft::multi_speaker(&all).assert_gives(&others, "subwoofers");
}

#[test]
fn a_default_source_position_moves_the_loudspeakers_only_where_it_is_meant_to() {
    let default = [0.0, 0.0, 1.0];
    for (kind, centre) in [(SPHERICAL, Vector::x()), (CARTESIAN, Vector::z())] {
        let with_default = |room: &MeasuredRoom| {
            Draft::multi_speaker(room).with("SourcePosition", "IC", default, kind)
        };
        for azimuths in [&AZIMUTHS[..2], &AZIMUTHS] {
            let room = SHORT.room(azimuths, &[0.0]);
            with_default(&room).assert_gives(&room, "SOFA's default");
        }
        let mut room = SHORT.room(&AZIMUTHS, &[0.0]);
        room.0.speakers[2] = Direction::new(110.0, 30.0);
        let from_centre = |speaker: &Direction| <[f32; 3]>::from(2.0 * speaker.vector() - centre);
        with_default(&room)
            .with("EmitterPosition", "ECI", room.speakers.iter().flat_map(from_centre), CARTESIAN)
            .assert_gives(&room, "");
    }
}

#[test]
fn the_listener_may_sit_anywhere_and_face_along_any_axis() {
    let seat = Vector::new(3.0, -1.0, 1.2);
    for (ahead, turns, note) in [
        (180.0, &[0.0][..], ""),
        (90.0, &[0.0, 30.0, -30.0], "view at 90°"),
        (90.0, &[0.0, 30.0, -30.0, 60.0, -60.0, 90.0, -90.0], "view at 90°"),
        (0.0, &[0.0, 30.0, 60.0, 90.0], ""),
    ] {
        let room = SHORT.room(&[0.0, 20.0, -20.0], turns);
        let place = |speaker: &Direction| {
            <[f32; 3]>::from(seat + 2.0 * Direction::new(speaker.azimuth() + ahead, 0.0).vector())
        };
        Draft::multi_speaker(&room)
            .with("ListenerPosition", "IC", <[f32; 3]>::from(seat), CARTESIAN)
            .with("ListenerView", "MC", ring(yaws(&room).map(|yaw| yaw + ahead)), SPHERICAL)
            .with("EmitterPosition", "ECI", room.speakers.iter().flat_map(place), CARTESIAN)
            .assert_gives(&room, note);
    }
}

/// The SOFA Toolbox's converter for TH Köln's rooms writes its views so.
#[test]
fn angles_with_a_radius_of_0_are_directions() {
    let room = SHORT.room(&[0.0], &[0.0, 30.0, -90.0]);
    let views = yaws(&room).flat_map(|yaw| [yaw, 0.0, 0.0]);
    Draft::multi_speaker(&room)
        .with("ListenerView", "MC", views, SPHERICAL)
        .assert_gives(&room, "");

    let room = SHORT.room(&[0.0, 90.0], &[0.0]);
    Draft::by_measurement(&room, "GeneralFIR")
        .with("SourcePosition", "MC", [0.0, 0.0, 0.0, 90.0, 0.0, 0.0], SPHERICAL)
        .assert_gives(&room, "");
}

#[test]
fn other_seats_tilted_heads_and_silence_are_left_out() {
    let [both, first] = [&[0.0, 30.0][..], &[0.0]].map(|yaws| SHORT.room(&AZIMUTHS, yaws));
    Draft::multi_speaker(&both)
        .with("ListenerPosition", "MC", [0.0, 0.0, 0.0, 0.0, 0.6, 0.0], CARTESIAN)
        .assert_gives(&first, "several seats");
    Draft::multi_speaker(&both)
        .with("ListenerView", "MC", [0.0, 0.0, 1.0, 30.0, 20.0, 1.0], SPHERICAL)
        .assert_gives(&first, "tilted");

    let mut with_lfe = first.clone();
    with_lfe.0.speakers.push(Direction::new(10.0, -20.0));
    with_lfe.0.orientations[0].responses.push([0, 1].map(|_| vec![0.0; first.length()]));
    Draft::multi_speaker(&with_lfe).assert_gives(&first, "silent");
}

#[test]
fn of_too_many_directions_those_of_the_usual_loudspeakers_are_kept() {
    let azimuths = Vec::from_iter((0..72).map(|step| 5.0 * step as f32));
    let found = Draft::by_measurement(&SHORT.room(&azimuths, &[0.0]), "GeneralFIR").read().unwrap();
    assert_eq!(found.speakers.len(), 26);
    for azimuth in [0.0, 30.0, -30.0, 110.0, -135.0] {
        assert!(found.speakers.iter().any(|s| s.angle_to(Direction::new(azimuth, 0.0)) < 0.01));
    }
}

#[test]
fn delays_beside_the_taps_are_put_into_them() {
    let room = SHORT.room(&AZIMUTHS[..2], &[0.0]);
    let with =
        |delays: [f32; 4]| Draft::multi_speaker(&room).with("Data.Delay", "IRE", delays, &[]);
    let found = with([-2.0, 5.0, 0.5, 5.0]).read().unwrap();
    let [found, own] = [&found, &room].map(|room| &room.orientations[0].responses);
    assert_eq!(found[0][0][..room.length()], own[0][0]);
    assert_eq!(found[1][1][7..], own[1][1]);
    // At an eighth of the rate, a delay of 2.5 samples turns the phase by 112.5°.
    let at = |ear: &[f32]| crate::dsp::frequency_response(ear, 1.0, 8.0);
    let change = at(&found[0][1]) / at(&own[0][1]);
    assert!((change.arg().to_degrees() + 112.5).abs() < 1.0 && (change.norm() - 1.0).abs() < 0.02);

    with([0.0, 1e9, 0.0, 0.0]).assert_refused("limit is 10 s");
}

#[test]
fn clockwise_angles_and_exchanged_ears_are_mended() {
    let room = SHORT.room(&AZIMUTHS, &[0.0, 30.0, -30.0, 60.0, -60.0]);
    let clockwise_turns = || ring(yaws(&room).map(|yaw| -yaw));
    let clockwise_speakers = || ring(AZIMUTHS.map(|azimuth| -azimuth));
    Draft::multi_speaker(&room)
        .with("ListenerView", "MC", clockwise_turns(), SPHERICAL)
        .assert_gives(&room, "its turns of the head run clockwise");
    Draft::multi_speaker(&room)
        .with("ListenerView", "MC", clockwise_turns(), SPHERICAL)
        .with("EmitterPosition", "ECI", clockwise_speakers(), SPHERICAL)
        .assert_gives(&room, "azimuths and turns");

    let right_first = [0.0, -0.09, 0.0, 0.0, 0.09, 0.0];
    let mut exchanged = room.clone();
    for orientation in &mut exchanged.0.orientations {
        orientation.responses.iter_mut().for_each(|ears| ears.reverse());
    }
    for (stored, note) in [(&exchanged, "ears were exchanged"), (&room, "")] {
        let draft = Draft::multi_speaker(stored);
        draft.with("ReceiverPosition", "RCI", right_first, CARTESIAN).assert_gives(&room, note);
    }
}

#[test]
fn reflections_that_lean_to_the_other_side_do_not_mirror_a_room() {
    // With no direct sound, the first reflection is all that can be heard of a side.
    let mut room = SHORT.room(&[-15.0, 15.0], &[0.0]);
    room.0.speakers = vec![Direction::new(45.0, 0.0), Direction::new(-45.0, 0.0)];
    Draft::multi_speaker(&room).assert_gives(&room, "");
}

#[test]
fn what_is_no_binaural_room_is_refused_with_the_cause() {
    let of_sizes = |convention, data_type, [receivers, taps]: [usize; 2], tap: f32| {
        Draft::new(convention, data_type, [1, receivers, 1, taps])
            .with("SourcePosition", "MC", ring([30.0]), SPHERICAL)
            .with("Data.IR", "MRN", vec![tap; receivers * taps], &[])
    };
    let room = |sizes, tap| of_sizes("SingleRoomSRIR", "FIR", sizes, tap);
    room([32, 100], 0.1).assert_refused("not binaural: it has 32 receivers");
    room([1, 100], 0.1).assert_refused("not binaural: it has 1 receiver,");
    room([2, 161_000], 0.1).assert_refused("limit is 10 s");
    room([2, 100], 0.0).assert_refused("silent");
    room([2, 100], f32::NAN).assert_refused("not finite");
    room([2, 100], 0.1).with("SourcePosition", "MC", [0.0; 3], CARTESIAN).assert_refused("centre");
    of_sizes("SimpleHeadphoneIR", "FIR", [2, 100], 0.1).assert_refused("SimpleHeadphoneIR");
    of_sizes("GeneralTF", "TF", [2, 100], 0.1).assert_refused("impulse responses");

    // A spaced pair of microphones, which one with a careless ReceiverPosition is not.
    let room = SHORT.room(&AZIMUTHS, &[0.0]);
    let spaced = || {
        let places = [0.0, 1.0, 0.0, 0.0, -1.0, 0.0];
        Draft::multi_speaker(&room).with("ReceiverPosition", "RCI", places, CARTESIAN)
    };
    spaced().assert_gives(&room, "");
    let delays = [0.0, 40.0, 0.0, 40.0, 0.0, 80.0];
    spaced().with("Data.Delay", "IRE", delays, &[]).assert_refused("2.0 m apart");
}

#[test]
fn an_exported_room_comes_back_the_same() {
    let mut room = SHORT.room(&AZIMUTHS, &[0.0, 30.0, 180.0]).described("A lab".into(), Vec::new());
    room.0.speakers[2] = Direction::new(110.0, 15.0);
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    export::sofa(&file, &room, "Studio").unwrap();
    let found = MeasuredRoom::read(&file).unwrap();
    assert_same(&found, &room);
    assert!(found.notes.is_empty() && found.credit.ends_with("A lab"), "{:?}", found.notes);
}
