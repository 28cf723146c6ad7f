mod mixes;

use std::ops::ControlFlow;
use std::sync::Arc;

use super::*;
use crate::dsp::{Fourier, NoiseBursts, seeded, sine, white_noise};
use crate::geometry::{Direction, Hemisphere, fibonacci_sphere};
use crate::hrtf::{HrtfSet, sphere};
use crate::render::{FilterBank, Placement, Renderer, Scene, Signal, TICK};
use crate::swm::{Method, Profile};

fn listen(knowledge: &Knowledge, channels: &[Vec<f32>], rate: u32) -> Vec<(f64, Estimate)> {
    let mut localizer = Localizer::new(knowledge.clone(), rate, 1.0, 0.5).unwrap();
    [localizer.listen(channels), localizer.finish()].concat()
}

fn first(channels: &[Vec<f32>]) -> Estimate {
    listen(&Knowledge::unknown_head(), channels, 16_000).remove(0).1
}

/// KEMAR is not among the heads that the embedded model was fitted to.
fn kemar(rate: usize) -> Soundstage {
    Soundstage::new(&Method::Kemar.synthesize(&Profile::default()).responses(48_000.0), rate)
}

fn noise_from(stage: &Soundstage, direction: Direction, frames: usize, seed: u64) -> Vec<Vec<f32>> {
    let fourier = Fourier::new(frames);
    stage.place(&fourier, &fourier.forward(&white_noise(frames, &mut seeded(seed))), direction)
}

#[test]
fn an_unknown_head_gives_the_lateral_angle_alone_at_any_rate() {
    for (rate, azimuth, lateral) in [
        (16_000, 30.0, 30.0),
        (22_050, -135.0, -45.0),
        (44_100, 15.0, 15.0),
        (96_000, -60.0, -60.0),
    ] {
        let blocks = listen(
            &Knowledge::unknown_head(),
            &noise_from(&kemar(rate), Direction::new(azimuth, 0.0), 2 * rate, 0),
            rate as u32,
        );
        assert_eq!(Vec::from_iter(blocks.iter().map(|(seconds, _)| *seconds)), [0.5, 1.0, 1.5]);
        for (_, Estimate { sources, .. }) in blocks {
            assert!(
                matches!(sources[..], [source] if (source.lateral - lateral).abs() < 7.0 && source.direction.is_none()),
                "{sources:?}"
            );
        }
    }
}

#[test]
fn three_sources_that_take_turns_are_counted() {
    let stage = kemar(16_000);
    let sources = [-50.0, 0.0, 35.0].map(|azimuth| {
        noise_from(&stage, Direction::new(azimuth, 0.0), 16_000, azimuth.to_bits().into())
    });
    let mix =
        [0, 1].map(|ear| (0..16_000).map(|frame| sources[frame / 1800 % 3][ear][frame]).collect());
    let mut found: Vec<_> = first(&mix).sources.iter().map(|source| source.lateral).collect();
    found.sort_by(f32::total_cmp);
    assert!(
        found.len() == 3
            && found
                .iter()
                .zip([-50.0, 0.0, 35.0])
                .all(|(found, placed)| (found - placed).abs() < 8.0),
        "{found:?}"
    );
}

#[test]
fn what_is_not_binaural_shows_no_firm_direction() {
    let mut random = seeded(0);
    let [noise, other] = [0; 2].map(|_| white_noise(16_000, &mut random));
    let scaled = |gain: f32| Vec::from_iter(noise.iter().map(|sample| gain * sample));
    let in_turns =
        |gains: [f32; 3]| {
            Vec::from_iter(noise.iter().enumerate().map(|(frame, sample)| {
                gains[[0, 1, 1, 1, 1, 1, 1, 1, 1, 2][frame / 1600]] * sample
            }))
        };
    for (channels, verdict) in [
        (vec![scaled(0.0), scaled(f32::NAN)], Verdict::Silence),
        (vec![scaled(1.0), scaled(0.0)], Verdict::Panned),
        (vec![scaled(0.3), scaled(0.9)], Verdict::Panned),
        (vec![scaled(1.0), scaled(-1.0)], Verdict::Panned),
        (Vec::from_iter([[0.9, 0.7, 0.2], [0.2, 0.7, 0.9]].map(in_turns)), Verdict::Panned),
        (vec![scaled(1.0), other], Verdict::Diffuse),
        (kemar(16_000).diffuse_noise(&Fourier::new(16_000), &mut random), Verdict::Diffuse),
    ] {
        let estimate = first(&channels);
        assert_eq!((estimate.verdict, estimate.sources), (verdict, vec![]));
    }
    for gain in [1.0, 0.9] {
        assert!(
            first(&[scaled(1.0), scaled(gain)])
                .sources
                .iter()
                .all(|source| source.lateral == 0.0 && source.direction.is_none())
        );
    }
}

/// `Personal` is the smooth head that the plugin starts with. `Average` gets the emphasis, which
/// makes its cues as distinct as a real head's.
fn head_of(method: Method) -> HrtfSet {
    let emphasis_pct = if method == Method::Average { Profile::FULL_EMPHASIS_PCT } else { 0.0 };
    method.synthesize(&Profile { emphasis_pct, ..Profile::default() })
}

/// Two seconds of a `sound` as Earprint renders it through the head of a `method`.
fn rendered(
    method: Method,
    mut sound: impl FnMut(usize) -> f32,
    room: f32,
    place: impl Fn(f32) -> Placement,
) -> Vec<Vec<f32>> {
    let bank = FilterBank::new(&head_of(method), 48_000.0);
    let mut renderer = Renderer::new(1, 48_000.0);
    let mut scene = Scene::default();
    scene.room.amount = room;
    let [mut left, mut right] = [vec![0.0; 96_000], vec![0.0; 96_000]];
    for (tick, (left, right)) in left.chunks_mut(TICK).zip(right.chunks_mut(TICK)).enumerate() {
        let input: [f32; TICK] = std::array::from_fn(|frame| sound(tick * TICK + frame));
        scene.sources.signals[0] = Signal::Point(place((tick * TICK) as f32 / 48_000.0));
        renderer.process(&bank, &scene, &[&input], [left, right]);
    }
    vec![left, right]
}

fn bursts() -> impl FnMut(usize) -> f32 {
    let mut bursts = NoiseBursts::new(0, 48_000.0);
    move |_| bursts.next_sample()
}

fn known_head(method: Method) -> Knowledge {
    Knowledge::known_head(Arc::new(KnownHead::new(&head_of(method), None, || None).unwrap()))
}

#[test]
fn a_known_head_places_noise_beside_the_median_plane_and_within_arm_s_reach() {
    let known = known_head(Method::Average);
    for (azimuth, elevation, distance_metres) in [
        (1.5, 0.0, 1.0),
        (3.0, 0.0, 1.0),
        (177.0, 30.0, 1.0),
        (-60.0, -20.0, 0.25),
        (130.0, 40.0, 0.5),
    ] {
        let direction = Direction::new(azimuth, elevation);
        let place = |_| Placement { distance_metres, ..Placement::at(direction) };
        for (_, estimate) in
            listen(&known, &rendered(Method::Average, bursts(), 0.0, place), 48_000)
        {
            let [source] = estimate.sources[..] else { panic!("{:?}", estimate.sources) };
            let error = source.direction.map(|heard| heard.angle_to(direction));
            assert!(error.is_some_and(|error| error < 10.0), "{source:?} for {direction:?}");
        }
    }
}

#[test]
fn the_default_head_s_weak_ilds_near_the_median_plane_are_not_taken_for_a_delay() {
    let known = known_head(Method::Personal);
    for direction in [Direction::new(165.0, 37.0), Direction::new(163.0, 29.0)] {
        let ears = rendered(Method::Personal, bursts(), 0.0, |_| Placement::at(direction));
        let source = listen(&known, &ears, 48_000)[1].1.sources[0];
        let error = source.direction.map(|heard| heard.angle_to(direction));
        assert!(error.is_some_and(|error| error < 10.0), "{source:?} for {direction:?}");
    }
}

#[test]
fn kemar_passes_for_the_default_head_only_where_both_give_the_same_direction() {
    let known = known_head(Method::Personal);
    for direction in fibonacci_sphere(16).filter(|direction| direction.elevation() > -30.0) {
        let ears = rendered(Method::Kemar, bursts(), 0.0, |_| Placement::at(direction));
        let source = listen(&known, &ears, 48_000)[1].1.sources[0];
        let error = source.direction.map(|heard| heard.angle_to(direction));
        assert!(error.is_none_or(|error| error < 30.0), "{source:?} for {direction:?}");
    }
}

#[test]
fn sound_through_another_head_stays_on_its_cone() {
    let known = known_head(Method::Average);
    for azimuth in [25.0, 140.0, -70.0] {
        let place = |_| Placement::at(Direction::new(azimuth, 0.0));
        for (_, estimate) in listen(&known, &rendered(Method::Kemar, bursts(), 0.0, place), 48_000)
        {
            let sources = &estimate.sources;
            assert!(matches!(sources[..], [one] if one.direction.is_none()), "{sources:?}");
        }
    }
}

#[test]
fn a_sound_that_circles_in_a_room_is_one_source_on_one_track() {
    let place = |seconds: f32| Placement::at(Direction::new(-20.0 + 90.0 * seconds, 0.0));
    let sound = rendered(Method::Kemar, bursts(), 0.3, place);
    for (seconds, estimate) in listen(&Knowledge::unknown_head(), &sound, 48_000) {
        let [source] = estimate.sources[..] else { panic!("{:?}", estimate.sources) };
        let truth = place(seconds as f32).direction.lateral();
        assert!(source.track == 1 && (source.lateral - truth).abs() < 15.0, "{source:?}, {truth}");
    }
}

#[test]
fn an_unknown_head_tells_front_from_back() {
    for (azimuth, hemisphere) in [(30.0, Hemisphere::Front), (-150.0, Hemisphere::Back)] {
        let place = |_| Placement::at(Direction::new(azimuth, 0.0));
        let sound = rendered(Method::Kemar, bursts(), 0.0, place);
        let source = listen(&Knowledge::unknown_head(), &sound, 48_000)[1].1.sources[0];
        assert_eq!((source.hemisphere, source.direction), (Some(hemisphere), None));
    }
}

#[test]
fn a_tone_is_too_narrow_to_place() {
    for hz in [250.0, 1000.0, 4000.0] {
        let tone = sine(hz, 96_000, 48_000.0);
        let place = |_| Placement::at(Direction::new(30.0, 0.0));
        let sound = rendered(Method::Kemar, |frame| 0.1 * tone[frame], 0.0, place);
        let estimate = listen(&known_head(Method::Average), &sound, 48_000).remove(1).1;
        assert_eq!((estimate.verdict, estimate.sources), (Verdict::Narrow, vec![]), "{hz} Hz");
    }
}

#[test]
fn a_hearing_aid_tells_front_from_back_with_each_classifier() {
    // A ring alone keeps the training short.
    let aid = [sphere::hearing_aid(
        (0..72).map(|step| Direction::new(5.0 * step as f32, 0.0)).collect(),
        16_000.0,
    )];
    for classifier in Classifier::ALL {
        let trained = Recipe::known(4, classifier).train(&aid, &mut |_| ControlFlow::Continue(()));
        let model = Knowledge::from(Arc::new(trained.unwrap().unwrap()));
        for direction in
            [0.0, 40.0, 140.0, 180.0, -110.0].map(|azimuth| Direction::new(azimuth, 0.0))
        {
            let sources = listen(
                &model,
                &noise_from(&Soundstage::new(&aid[0], 16_000), direction, 16_000, 1),
                16_000,
            )
            .remove(0)
            .1
            .sources;
            assert!(
                sources[0].direction.is_some_and(|heard| heard.angle_to(direction) < 12.0),
                "{classifier:?}: {sources:?} for {direction:?}"
            );
        }
    }
}

#[test]
fn training_stops_when_it_is_cancelled() {
    let (head, mut calls) = ([sphere::ears(fibonacci_sphere(200).collect(), 32_000.0)], 0);
    let model = Recipe::known(2, Classifier::FullGrid).train(&head, &mut |done| {
        calls += 1;
        if done > 0.0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    assert!(model.unwrap().is_none() && calls < 5);
}
