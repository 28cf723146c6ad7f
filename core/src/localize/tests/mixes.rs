//! A sound designer's material, as Earprint renders it.

use std::f32::consts::TAU;

use rand::RngExt;

use super::*;
use crate::dsp::convolve;

const RATE: f32 = 48_000.0;
const FRAMES: usize = 96_000;

fn through(method: Method, sound: &[f32], azimuth: impl Fn(f32) -> f32) -> Vec<Vec<f32>> {
    let place = |seconds| Placement::at(Direction::new(azimuth(seconds), 0.0));
    rendered(method, |frame| sound[frame], 0.0, place)
}

fn mixed(one: &[Vec<f32>], other: &[Vec<f32>], others_gain: f32) -> Vec<Vec<f32>> {
    let add =
        |ear: usize| one[ear].iter().zip(&other[ear]).map(|(a, b)| a + others_gain * b).collect();
    vec![add(0), add(1)]
}

fn on_unknown_head(ears: &[Vec<f32>]) -> Vec<(f64, Estimate)> {
    listen(&Knowledge::unknown_head(), ears, RATE as u32)
}

/// Each partial is a frequency and an amplitude.
fn partials(partials: impl Iterator<Item = (f32, f32)>) -> Vec<f32> {
    let mut sound = vec![0.0; FRAMES];
    for (hz, amplitude) in partials {
        let sine = sine(hz, FRAMES, RATE);
        sound.iter_mut().zip(sine).for_each(|(sum, sample)| *sum += 0.1 * amplitude * sample);
    }
    sound
}

fn organ_note(pitch_hz: f32) -> Vec<f32> {
    partials((1..30).map(|number| (number as f32 * pitch_hz, 1.0 / number as f32)))
}

/// Noise that swells and fades so many times a second, as syllables do.
fn syllables(per_second: f32, seed: u64) -> Vec<f32> {
    let envelope = |frame: usize| (TAU * per_second * frame as f32 / RATE).sin().max(0.0).powi(2);
    let noise = white_noise(FRAMES, &mut seeded(seed)).into_iter().enumerate();
    noise.map(|(frame, sample)| 0.1 * sample * envelope(frame)).collect()
}

fn knock(seconds: f32) -> Vec<f32> {
    let mut sound = vec![0.0; FRAMES];
    for (age, sample) in white_noise(480, &mut seeded(0)).into_iter().enumerate() {
        sound[(seconds * RATE) as usize + age] = sample * (-(age as f32) / 60.0).exp();
    }
    sound
}

/// What a room's tail of 0.3 s makes of a `sound`, with no direct part.
fn reverberation(sound: &[f32], seed: u64) -> Vec<Vec<f32>> {
    let noise = kemar(RATE as usize).diffuse_noise(&Fourier::new(14_400), &mut seeded(seed));
    let heard = |noise: Vec<f32>| {
        let fade = |(age, sample): (usize, f32)| 0.01 * sample * (-(age as f32) / 2000.0).exp();
        convolve(sound, &Vec::from_iter(noise.into_iter().enumerate().map(fade)))[..FRAMES].to_vec()
    };
    noise.into_iter().map(heard).collect()
}

#[track_caller]
fn assert_heard(estimate: &Estimate, azimuths: &[f32]) {
    let sources = &estimate.sources;
    let is_found = |&azimuth: &f32| {
        let lateral = Direction::new(azimuth, 0.0).lateral();
        sources.iter().any(|source| (source.lateral - lateral).abs() < 10.0)
    };
    let is_right = sources.len() == azimuths.len() && azimuths.iter().all(is_found);
    assert!(is_right, "{:?}: {sources:?} for {azimuths:?}", estimate.verdict);
}

#[test]
fn a_chime_is_given_no_hemisphere() {
    let mut random = seeded(0);
    let mut placed = 0;
    for azimuth in [140.0, -30.0, -150.0, 40.0] {
        let pitches = (0..8).map(|_| 300.0 * random.random_range(0.0..5.3f32).exp2());
        let mut chime = partials(pitches.map(|hz| (hz, 20.0 / hz.sqrt())));
        for (frame, sample) in chime.iter_mut().enumerate() {
            let beat = frame as f32 / RATE % 0.5;
            *sample *= (-6.0 * beat).exp() * (beat.min(0.5 - beat) / 0.01).min(1.0);
        }
        for (_, estimate) in on_unknown_head(&through(Method::Kemar, &chime, |_| azimuth)) {
            assert!(estimate.sources.iter().all(|source| source.hemisphere.is_none()));
            placed += estimate.sources.len();
        }
    }
    assert!(placed >= 6, "{placed}");
}

#[test]
fn a_delay_has_a_side_but_no_hemisphere_and_no_direction() {
    let early = syllables(4.0, 0);
    for knowledge in [Knowledge::unknown_head(), known_head(Method::Personal)] {
        for (frames, gain) in [(2, 1.0), (4, 1.0), (8, 0.7), (18, 1.0), (28, 0.5)] {
            let mut late: Vec<_> = early.iter().map(|sample| gain * sample).collect();
            late.rotate_right(frames);
            for (_, estimate) in listen(&knowledge, &[early.clone(), late], RATE as u32) {
                let source = estimate.sources[0];
                assert!(source.lateral > 0.0, "{source:?}");
                assert_eq!((source.hemisphere, source.direction), (None, None), "{frames}");
            }
        }
    }
}

#[test]
fn one_knock_is_placed_wherever_in_the_window_it_falls() {
    for (seconds, azimuth) in [(0.56, -45.0), (1.0, 20.0), (1.42, 130.0)] {
        let hiss = [1, 2].map(|seed| white_noise(FRAMES, &mut seeded(seed)));
        let ears = mixed(&through(Method::Average, &knock(seconds), |_| azimuth), &hiss, 0.01);
        assert_heard(&on_unknown_head(&ears)[1].1, &[azimuth]);
    }
}

#[test]
fn a_held_note_is_placed_and_followed() {
    for speed in [0.0, 45.0] {
        let azimuth = |seconds: f32| -40.0 + speed * seconds;
        let ears = through(Method::Kemar, &organ_note(196.0), azimuth);
        for (seconds, estimate) in on_unknown_head(&ears) {
            assert_heard(&estimate, &[azimuth(seconds as f32)]);
        }
    }
}

#[test]
fn a_diffuse_knock_or_hum_has_no_direction() {
    for (seed, sound) in (0..).zip([knock(1.0), knock(0.7), organ_note(100.0), organ_note(262.0)]) {
        assert_heard(&on_unknown_head(&reverberation(&sound, seed))[1].1, &[]);
    }
}

#[test]
fn steady_noise_is_followed_over_an_offset() {
    let azimuth = |seconds: f32| -50.0 + 50.0 * seconds;
    let noise = through(Method::Kemar, &white_noise(FRAMES, &mut seeded(0)), azimuth);
    let offset = vec![vec![100.0; FRAMES]; 2];
    for (seconds, estimate) in on_unknown_head(&mixed(&offset, &noise, 1.0)).into_iter().skip(1) {
        assert_heard(&estimate, &[azimuth(seconds as f32)]);
    }
}

#[test]
fn two_sources_that_move_each_keep_their_track() {
    let ways = |seconds: f32| [-5.0 + 40.0 * seconds, -85.0 + 45.0 * seconds];
    let [one, other] = [(0, 3.0), (1, 4.3)].map(|(index, per_second)| {
        through(Method::Kemar, &syllables(per_second, index as u64), |now| ways(now)[index])
    });
    for (seconds, estimate) in on_unknown_head(&mixed(&one, &other, 1.0)) {
        assert_heard(&estimate, &ways(seconds as f32));
        assert!(estimate.sources.iter().all(|source| source.track <= 2 && source.speed > 0.0));
    }
}

#[test]
fn mono_dialogue_does_not_hide_a_quiet_sound_beside_it() {
    let mut dialogue = white_noise(FRAMES, &mut seeded(0));
    let mut effect = white_noise(FRAMES, &mut seeded(1));
    // The effect is heard only in the dialogue's pauses, a fifth of the time.
    for (dialogue, effect) in dialogue.chunks_mut(24_000).zip(effect.chunks_mut(24_000)) {
        dialogue[19_200..].fill(0.0);
        effect[..20_000].fill(0.0);
    }
    let ears =
        mixed(&[dialogue.clone(), dialogue], &through(Method::Kemar, &effect, |_| 45.0), 0.5);
    assert_heard(&on_unknown_head(&ears)[1].1, &[0.0, 45.0]);
}

#[test]
fn a_room_that_makes_one_ear_louder_after_each_onset_is_no_pan() {
    // Every 200 ms a note begins alike in both ears, and then dies away sooner in the right.
    let note = organ_note(110.0);
    let ear = |decay: f32| {
        let gain = |frame: usize| (-decay * (frame as f32 / RATE % 0.2 - 0.05).max(0.0)).exp();
        note.iter().enumerate().map(|(frame, sample)| sample * gain(frame)).collect()
    };
    assert_heard(&on_unknown_head(&[ear(20.0), ear(30.0)])[1].1, &[0.0]);
}

#[test]
fn several_sources_leave_their_cones_only_on_the_named_head() {
    let hrtf = head_of(Method::Average);
    // A ring alone keeps the training short.
    let ring = Vec::from_iter((0..72).map(|step| Direction::new(5.0 * step as f32, 0.0)));
    let head = [hrtf.responses_at(&ring, RATE)];
    let trained =
        Recipe::known(2, Classifier::FullGrid).train(&head, &mut |_| ControlFlow::Continue(()));
    let mixtures = trained.unwrap().map(Arc::new);
    let known = KnownHead::new(&hrtf, None, move || mixtures.clone()).unwrap();
    let known = Knowledge::known_head(Arc::new(known));
    for (method, is_named) in [(Method::Average, true), (Method::Kemar, false)] {
        let one = through(method, &syllables(3.0, 0), |_| 35.0);
        let other = through(method, &syllables(4.3, 1), |_| -145.0);
        for (_, estimate) in listen(&known, &mixed(&one, &other, 1.0), RATE as u32) {
            assert_heard(&estimate, &[35.0, -145.0]);
            let placed = estimate.sources.iter().filter(|source| source.direction.is_some());
            assert_eq!(placed.count(), if is_named { 2 } else { 0 }, "{method:?}");
        }
    }
}
