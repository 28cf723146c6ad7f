//! Other ears, a shorter decay, and a headphone correction.

use super::*;
use crate::dsp::frequency_response;
use crate::files::Correction;
use crate::hrtf::HrtfSet;
use crate::swm::{Method, Profile};

const STUDIO: Simulation = Simulation { rate: 48_000, seconds: 0.6, decay_seconds: 0.5 };

/// Schroeder's backward integral, from -15 to -35 dB, which lies after the direct sound.
fn schroeder_seconds(room: &MeasuredRoom) -> f32 {
    let ear = &room.orientations[0].responses[0][0];
    let late = &ear[(FIRST_REFLECTION_SECONDS * room.sample_rate as f32) as usize..];
    let taps = Vec::from_iter(0..late.len());
    let falls = |db: f32| {
        taps.partition_point(|&tap| power_to_db(energy(&late[tap..]) / energy(late)) > db) as f32
    };
    3.0 * (falls(-25.0) - falls(-5.0)) / room.sample_rate as f32
}

#[test]
fn the_decay_time_is_found_in_spite_of_noise_or_an_early_end() {
    let whole = STUDIO.room(&[30.0, -30.0], &[0.0]);
    let cut = Simulation { seconds: 0.25, ..STUDIO }.room(&[30.0, -30.0], &[0.0]);
    let mut noisy = Simulation { seconds: 2.0, ..STUDIO }.room(&[30.0, -30.0], &[0.0]);
    let mut random = seeded(9);
    for tap in noisy.0.orientations[0].responses.iter_mut().flatten().flatten() {
        *tap += 3e-4 * crate::dsp::gaussian(&mut random);
    }
    for room in [whole, cut, noisy] {
        assert!((room.decay_seconds() - 0.5).abs() < 0.06, "{}", room.decay_seconds());
    }
}

#[test]
fn a_shortened_room_has_its_share_of_the_decay_time_and_its_whole_direct_sound() {
    let room = STUDIO.room(&[30.0, -30.0], &[0.0, 30.0]);
    assert_eq!(room.shortened(1.0), room);
    for share in [0.5, 0.2] {
        let shortened = room.shortened(share);
        let found = schroeder_seconds(&shortened) / schroeder_seconds(&room);
        assert!((found / share - 1.0).abs() < 0.12, "{found} for {share}");
        assert!(shortened.seconds() < 1.6 * share * STUDIO.decay_seconds);
        let direct = |room: &MeasuredRoom| Split::of(&room.orientations[1].responses[1], 48_000);
        assert_eq!(direct(&shortened).direct, direct(&room).direct);
    }
}

#[test]
fn a_room_of_one_tap_can_be_changed_too() {
    let responses = vec![[vec![1.0], vec![0.0]]];
    let room =
        MeasuredRoom::new(8000, vec![Direction::UP], vec![Orientation { yaw: 0.0, responses }]);
    let changed = room.unwrap().with_head(&head(Method::Average)).shortened(0.1);
    assert!(MeasuredRoom::new(8000, changed.0.speakers, changed.0.orientations).is_ok());
}

fn head(method: Method) -> HrtfSet {
    method.synthesize(&Profile::default())
}

/// The studio as `head` hears it, from dull loudspeakers of unlike levels and distances, of which
/// one is wired the wrong way round.
fn studio_through(head: &HrtfSet) -> MeasuredRoom {
    let mut room = STUDIO.room(&[30.0, -30.0, 0.0, 110.0, -110.0], &[0.0]);
    let hrirs = head.responses_at(&room.speakers, 48_000.0);
    for (speaker, ears) in room.0.orientations[0].responses.iter_mut().enumerate() {
        let gain = [1.0, 1.0, 0.5, -2.0, 1.5][speaker];
        for (ear, response) in ears.iter_mut().enumerate() {
            response[..500].fill(0.0);
            let hrir = hrirs.response(speaker, ear).iter().map(|tap| gain * tap);
            response[30 * speaker..].iter_mut().zip(hrir).for_each(|(tap, own)| *tap = own);
            Biquad::low_pass(9000.0, 0.5, 48_000.0).filter(response);
        }
    }
    room
}

#[test]
fn other_ears_bring_the_direct_sound_near_to_what_they_would_have_measured() {
    let average = head(Method::Average);
    let [stranger, own] = [&head(Method::Kemar), &average].map(studio_through);
    let changed = stranger.with_head(&average);

    let distance_db = |room: &MeasuredRoom| {
        let mut squares = Vec::new();
        for (found, wanted) in
            room.orientations[0].responses.iter().zip(&own.orientations[0].responses)
        {
            for hz in (0..40).map(|step| 1000.0 * (step as f32 / 10.0).exp2()) {
                let level =
                    |ear: &[f32]| power_to_db(frequency_response(&ear[..500], hz, 48e3).norm_sqr());
                squares
                    .extend([0, 1].map(|ear| (level(&found[ear]) - level(&wanted[ear])).powi(2)));
            }
        }
        (squares.iter().sum::<f32>() / squares.len() as f32).sqrt()
    };
    let (before, after) = (distance_db(&stranger), distance_db(&changed));
    assert!(before > 2.5 && after < 0.5 * before, "{before} dB became {after} dB");

    // The waveforms agree only if the timing and the polarity do.
    for speaker in 0..5 {
        let [changed, stranger, own] =
            [&changed, &stranger, &own].map(|room| &room.orientations[0].responses[speaker]);
        let low_start = |ears: &EarResponses| {
            ears.each_ref().map(|ear| {
                let mut start = ear[..500].to_vec();
                Biquad::low_pass(1500.0, 0.7, 48_000.0).filter(&mut start);
                start
            })
        };
        let error_db = error_db(&low_start(changed), &low_start(own));
        assert!(error_db < -12.0, "{error_db} dB at loudspeaker {speaker}");
        assert_eq!(changed[0][1500..], stranger[0][1500..]);
    }
}

#[test]
fn a_correction_is_in_every_response_of_its_own_ear_and_in_its_wav() {
    let text = "Preamp: 0 dB\nChannel: R\nFilter 1: ON PK Fc 1000 Hz Gain -6 dB Q 1";
    let correction = Correction::parse(text).unwrap();
    let room = SMALL.room(&[30.0], &[0.0, 30.0]);
    let corrected = room.corrected(&correction).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    export::correction_wav(&file, &correction, RATE).unwrap();
    let wav = crate::files::AudioReader::open(&file).unwrap().read_all(1).unwrap();

    let level =
        |taps: &[f32]| power_to_db(frequency_response(taps, 1000.0, RATE as f32).norm_sqr());
    for (ear, wanted_db) in [0.0, -6.0].into_iter().enumerate() {
        let [after, before] =
            [&corrected, &room].map(|it| level(&it.orientations[1].responses[0][ear]));
        assert!(
            (after - before - wanted_db).abs() < 0.01
                && (level(&wav[ear]) - wanted_db).abs() < 0.01
        );
    }
}
