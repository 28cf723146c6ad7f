//! In simulated rooms, whose responses are known for any turn.

use super::*;
use crate::brir::direct::onset;
use crate::brir::tests::{SMALL, Simulation};
use crate::brir::{EarResponses, MeasuredRoom, Orientation, RoomHead, RoomTreatment};
use crate::dsp::{
    artefacts_db, convolve, energy, frequency_response, power_to_db, seeded, sine, white_noise,
};
use crate::geometry::Direction;
use crate::hrtf::measure_itd;
use crate::render::{Bed, Channels, Panning, Placement, Signal};
use crate::swm::{Method, Profile};

const RATE: f32 = 48_000.0;
const STUDIO: Simulation = Simulation { rate: RATE as u32, ..SMALL };
const RING: [f32; 5] = [0.0, 30.0, -30.0, 90.0, -90.0];

struct Rig {
    renderer: RoomRenderer,
    head: FilterBank,
    scene: Scene,
    gain: f32,
}

impl Rig {
    fn new(room: &MeasuredRoom, channels: usize) -> Self {
        Self::with(RoomBank::new(room, RoomTreatment::default(), RATE), channels)
    }

    fn with(bank: RoomBank, channels: usize) -> Self {
        let head = FilterBank::new(&Method::Kemar.synthesize(&Profile::default()), bank.grid.rate);
        let gain = bank.gain();
        let renderer = RoomRenderer::new(Arc::new(bank), channels);
        Self { renderer, head, scene: Scene::default(), gain }
    }

    fn place(&mut self, azimuth: f32, yaw: f32) -> &mut Self {
        self.scene.sources.signals[0] = Signal::Point(Placement::at(Direction::new(azimuth, 0.0)));
        self.scene.listener.head = HeadPose::new(yaw, 0.0, 0.0);
        self
    }

    /// With the room's gain taken out. `steer` is given the time in seconds before each block.
    fn play(
        &mut self,
        signals: &[Vec<f32>],
        block: usize,
        mut steer: impl FnMut(&mut Self, f32),
    ) -> EarResponses {
        let frames = signals[0].len();
        let [mut left, mut right] = [vec![0.0; frames], vec![0.0; frames]];
        self.renderer.reset();
        for start in (0..frames).step_by(block) {
            steer(self, start as f32 / RATE);
            let span = start..frames.min(start + block);
            let inputs = Vec::from_iter(signals.iter().map(|signal| &signal[span.clone()]));
            let outputs = [&mut left[span.clone()], &mut right[span]];
            self.renderer.process(&self.head, &self.scene, &inputs, outputs);
        }
        [left, right].map(|ear| ear.iter().map(|sample| sample / self.gain).collect())
    }

    fn response(&mut self) -> EarResponses {
        self.play(&[click(12_000)], 256, |_, _| {})
    }
}

fn click(frames: usize) -> Vec<f32> {
    (0..frames).map(|frame| f32::from(frame == 0)).collect()
}

fn error_db(heard: &EarResponses, due: &EarResponses) -> f32 {
    let errors = (0..2).flat_map(|ear| heard[ear].iter().zip(&due[ear]).map(|(a, b)| a - b));
    power_to_db(energy(&Vec::from_iter(errors)) / energy(&due.concat()))
}

/// All before the first reflection.
fn direct(ears: &EarResponses) -> EarResponses {
    ears.each_ref().map(|ear| ear[..500].to_vec())
}

fn itd_us(ears: &EarResponses) -> f32 {
    let [left, right] = direct(ears);
    1e6 * measure_itd(&left, &right, RATE)
}

/// In the octaves round 1, 2 and 4 kHz.
fn ilds_db(ears: &EarResponses) -> [f32; 3] {
    [1000.0, 2000.0, 4000.0].map(|centre: f32| {
        let [left, right] = direct(ears).map(|ear| {
            let hertz = (-4..=4).map(|step| centre * (step as f32 / 8.0).exp2());
            hertz.map(|hz| frequency_response(&ear, hz, RATE).norm_sqr()).sum::<f32>()
        });
        power_to_db(left / right)
    })
}

/// The same room with its responses cut or changed.
fn altered(room: &MeasuredRoom, alter: impl Fn(&[f32]) -> Vec<f32>) -> MeasuredRoom {
    let orientations = room.orientations.iter().map(|Orientation { yaw, responses }| Orientation {
        yaw: *yaw,
        responses: responses.iter().map(|ears| ears.each_ref().map(|ear| alter(ear))).collect(),
    });
    MeasuredRoom::new(room.sample_rate, room.speakers.clone(), orientations.collect()).unwrap()
}

#[test]
fn a_still_head_hears_the_file_in_each_orientation_with_any_blocks_and_kernel() {
    let measured = STUDIO.room(&[31.0, -29.0], &[0.0, 30.0, -60.0]);
    let first_sound = onset(&measured.orientations[1].responses[0]);
    let prompt = altered(&measured, |taps| taps[first_sound..].to_vec());
    let mut signals = [1, 2].map(|seed| white_noise(20_000, &mut seeded(seed)));
    signals[1][..1000].fill(0.0);
    for (kernel, room) in Kernel::available().zip([&measured, &prompt].into_iter().cycle()) {
        let mut rig = Rig::with(RoomBank::with_kernel(room, Default::default(), RATE, kernel), 2);
        let panning = Panning { keeps_loudness: false, ..Panning::default() };
        panning.arrange(
            Channels::Bed(Bed::STEREO),
            &mut Placement::at(Direction::FRONT),
            &mut rig.scene,
        );
        for (orientation, block) in room.orientations.iter().zip([512, 37, 64]) {
            rig.scene.listener.head = HeadPose::new(orientation.yaw, 0.0, 0.0);
            let due = [0, 1].map(|ear| {
                let [a, b] =
                    [0, 1].map(|it| convolve(&signals[it], &orientation.responses[it][ear]));
                Vec::from_iter((0..20_000).map(|frame| a[frame] + b[frame]))
            });
            let error_db = error_db(&rig.play(&signals, block, |_, _| {}), &due);
            assert!(error_db < -100.0, "{error_db} dB in {}, blocks of {block}", kernel.name());
        }
    }
}

#[test]
fn a_head_that_turns_in_a_room_measured_one_way_gets_the_cues_of_the_new_direction() {
    // KEMAR is not the head that the turning starts from.
    let kemar = Method::Kemar.synthesize(&Profile::default());
    let kemar_ears = |azimuth: f32| {
        let responses = kemar.responses_at(&[Direction::new(azimuth, 0.0)], RATE);
        [0, 1].map(|ear| [responses.response(0, ear), &[0.0; 500]].concat())
    };
    let orientations = vec![Orientation { yaw: 0.0, responses: RING.map(kemar_ears).into() }];
    let speakers = RING.map(|azimuth| Direction::new(azimuth, 0.0)).into();
    let room = MeasuredRoom::new(RATE as u32, speakers, orientations).unwrap();
    let first_sound = onset(&room.orientations[0].responses[3]);
    // A file may leave no time before the sound in which to bring an ear forward.
    for room in [altered(&room, |taps| taps[first_sound..].to_vec()), room] {
        let mut rig = Rig::new(&room, 1);
        for (azimuth, yaw) in [(0.0, 15.0), (0.0, -60.0), (30.0, 45.0), (90.0, 60.0), (-30.0, 20.0)]
        {
            let heard = rig.place(azimuth, yaw).response();
            let due = kemar_ears(azimuth - yaw);
            let itd_error = itd_us(&heard) - itd_us(&due);
            assert!(itd_error.abs() < 45.0, "{itd_error} µs at {azimuth}°, turned {yaw}°");
            let errors = ilds_db(&heard).into_iter().zip(ilds_db(&due)).map(|(a, b)| (a - b).abs());
            let ild_error = errors.sum::<f32>() / 3.0;
            assert!(ild_error < 2.0, "{ild_error} dB at {azimuth}°, turned {yaw}°");
        }
    }
}

#[test]
fn a_channel_that_the_room_lacks_has_the_nearest_loudspeaker_s_room_and_its_own_direction() {
    let room = STUDIO.room(&RING, &[0.0]);
    let heard = Rig::new(&room, 1).place(-55.0, 0.0).response();
    let late = |ears: &EarResponses| ears.each_ref().map(|ear| ear[600..12_000].to_vec());
    assert!(error_db(&late(&heard), &late(&room.orientations[0].responses[2])) < -100.0);
    assert!((itd_us(&heard) - itd_us(&STUDIO.ears(Direction::new(-55.0, 0.0), 0))).abs() < 45.0);

    let assign = |azimuth| RoomBank::assign(&room.speakers, Direction::new(azimuth, 0.0));
    assert_eq!(assign(-55.0), Assignment { speaker: 2, is_turned: true });
    assert_eq!(assign(93.0), Assignment { speaker: 3, is_turned: false });
    let top = |elevation| Direction::new(45.0, elevation);
    assert!(!RoomBank::assign(&[top(45.0)], top(30.0)).is_turned);
    assert!(RoomBank::assign(&[top(0.0)], top(30.0)).is_turned);
}

#[test]
fn turning_is_clean_within_one_orientation_and_through_several() {
    let whole_turn = Vec::from_iter((0..12).map(|step| 30.0 * step as f32));
    for (yaws, limit_db) in [(&[0.0][..], -100.0), (&whole_turn, -95.0)] {
        let mut rig = Rig::new(&STUDIO.room(&[30.0], yaws), 1);
        let turn = |rig: &mut Rig, seconds: f32| _ = rig.place(30.0, 180.0 * seconds);
        let [left, right] = rig.play(&[sine(1000.0, 120_000, RATE)], 128, turn);
        let artefacts_db = artefacts_db([&left[24_000..], &right[24_000..]], 1000.0, RATE);
        assert!(artefacts_db < limit_db, "{artefacts_db} dB with {} orientations", yaws.len());
    }
}

#[test]
fn a_source_that_outruns_the_lines_keeps_its_level_and_ends_on_its_own_loudspeaker() {
    let azimuths = Vec::from_iter((0..12).map(|step| 30.0 * step as f32));
    let room = Simulation { seconds: 0.6, ..STUDIO }.room(&azimuths, &[0.0]);
    let noise = white_noise(144_000, &mut seeded(3));
    let orbit = |rig: &mut Rig, seconds: f32| _ = rig.place(720.0 * seconds.min(1.125), 0.0);
    let heard = Rig::new(&room, 1).play(std::slice::from_ref(&noise), 128, orbit);

    let due = room.orientations[0].responses[3].each_ref().map(|ear| convolve(&noise, ear));
    let part = |ears: &EarResponses, span: Range<usize>| {
        ears.clone().map(|ear| ear[span.clone()].to_vec())
    };
    let mean_energy = energy(&room.orientations[0].responses.as_flattened().concat()) / 12.0;
    for start in (4800..54_000).step_by(2400) {
        let span = start..start + 2400;
        let due_energy = mean_energy * energy(&noise[span.clone()]);
        let change_db = power_to_db(energy(&part(&heard, span).concat()) / due_energy);
        // The model that turns the sound has pinnae, which dull the back as the sphere does not.
        assert!(change_db.abs() < 6.0, "{change_db} dB at {start}");
    }
    assert!(error_db(&part(&heard, 120_000..144_000), &part(&due, 120_000..144_000)) < -90.0);
}

#[test]
fn rooms_of_any_level_and_rate_play_alike_and_as_loud_as_their_input() {
    let room = STUDIO.room(&[30.0, -30.0], &[0.0]);
    let loud = altered(&room, |taps| taps.iter().map(|tap| 1e4 * tap).collect());
    let at_1_khz = |room: &MeasuredRoom, rate: f32| {
        let mut rig = Rig::with(RoomBank::new(room, Default::default(), rate), 1);
        let [left, _] = rig.place(30.0, 0.0).play(&[click(rate as usize / 3)], 256, |_, _| {});
        frequency_response(&left, 1000.0, rate) * rig.gain
    };
    let due = at_1_khz(&room, RATE);
    for (room, rate) in [(&loud, RATE), (&room, 44_100.0), (&room, 96_000.0)] {
        let ratio = at_1_khz(room, rate) / due;
        assert!((ratio.norm() - 1.0).abs() < 0.02 && ratio.arg().abs() < 0.1, "{ratio} at {rate}");
    }

    // Two loudspeakers that each reach one ear unchanged are headphones.
    let ears = vec![[vec![1.0], vec![0.0]], [vec![0.0], vec![1.0]]];
    let orientations = vec![Orientation { yaw: 0.0, responses: ears }];
    let headphones = MeasuredRoom::new(48_000, room.speakers.clone(), orientations).unwrap();
    let gain_db = power_to_db(Rig::new(&headphones, 1).gain.powi(2));
    assert!((gain_db + crate::render::panning::STEREO_GAIN_DB).abs() < 0.01, "{gain_db}");
}

#[test]
fn a_response_that_starts_at_once_keeps_its_tone_at_another_rate() {
    let orientations = vec![Orientation { yaw: 0.0, responses: vec![[vec![1.0], vec![1.0]]] }];
    let room = MeasuredRoom::new(48_000, vec![Direction::FRONT], orientations).unwrap();
    for rate in [44_100.0, 96_000.0] {
        let mut rig = Rig::with(RoomBank::new(&room, Default::default(), rate), 1);
        let [left, _] = rig.place(0.0, 0.0).response();
        for hz in [100.0, 5000.0, 15_000.0] {
            // Each tap stays as large, so the level grows with their number.
            let gain = frequency_response(&left, hz, rate).norm() * RATE / rate;
            assert!((gain - 1.0).abs() < 0.05, "{gain} at {hz} Hz and a rate of {rate}");
        }
    }
}

#[test]
fn the_lfe_reaches_both_ears_alone_and_with_the_front_s_direct_sound() {
    let room = STUDIO.room(&RING, &[0.0]);
    let mut rig = Rig::new(&room, 1);
    rig.scene.sources.signals[0] = Signal::Lfe(Panning::default().lfe);
    let arrival = onset(&room.orientations[0].responses[0]);
    let due = Vec::from_iter((0..12_000).map(|frame| f32::from(frame == arrival) / rig.gain));
    assert!(error_db(&rig.response(), &[due.clone(), due]) < -100.0);
}

#[test]
fn with_the_chosen_head_the_direct_sound_has_that_head_s_cues_even_above() {
    let treatment = RoomTreatment { head: RoomHead::Chosen, ..RoomTreatment::default() };
    let mut rig = Rig::with(RoomBank::new(&STUDIO.room(&RING, &[0.0]), treatment, RATE), 1);
    let kemar = Method::Kemar.synthesize(&Profile::default());
    // The loudspeaker's colour is the same for both ears, so it leaves their difference alone.
    let difference_db = |ears: [&[f32]; 2], hz| {
        let [left, right] = ears.map(|ear| frequency_response(ear, hz, RATE).norm_sqr());
        power_to_db(left / right)
    };
    for direction in [Direction::new(30.0, 0.0), Direction::new(-50.0, 40.0)] {
        rig.scene.sources.signals[0] = Signal::Point(Placement::at(direction));
        let [left, right] = direct(&rig.response());
        let due = kemar.responses_at(&[direction], RATE);
        let errors_db = Vec::from_iter((8..48).map(|step| {
            let hz = 250.0 * step as f32;
            let due = [due.response(0, 0), due.response(0, 1)];
            difference_db([&left, &right], hz) - difference_db(due, hz)
        }));
        let error_db = (energy(&errors_db) / errors_db.len() as f32).sqrt();
        assert!(error_db < 1.5, "{error_db} dB at {}°", direction.azimuth());
    }
}
