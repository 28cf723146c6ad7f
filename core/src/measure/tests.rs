//! Takes of KEMAR, which is not among the population's heads, in a simulated home.

use std::sync::LazyLock;

use super::simulate::{Conditions, Home, StrayMicrophone};
use super::*;
use crate::dsp::{Fourier, resample};
use crate::geometry::Direction;
use crate::hrtf::{BIN_HZ, BINS, HrtfSet, Population, Responses};
use crate::swm::{Method, Profile};

const RATE: u32 = 44_100;

static KEMAR: LazyLock<HrtfSet> = LazyLock::new(|| Method::Kemar.synthesize(&Profile::default()));
static EARS: LazyLock<Responses> = LazyLock::new(|| KEMAR.responses(RATE as f32));
/// With the resonances that an ear has and a head for playing lacks, which a stray microphone loses.
static WHOLE_EARS: LazyLock<Responses> = LazyLock::new(|| {
    let resonance_db = |(_, bin)| headphones::Target::Diffuse.db_at(bin as f32 * BIN_HZ);
    let resonances = ndarray::Array2::from_shape_fn((2, BINS), resonance_db);
    KEMAR.clone().coloured(&resonances).responses(RATE as f32)
});
static RULER: LazyLock<HrtfSet> = LazyLock::new(|| Profile::default().ruler_head());
static MODEL: LazyLock<PoseModel> = LazyLock::new(|| PoseModel::new(Population::embedded()));
static GOOD: LazyLock<Recording> = LazyLock::new(|| home(Conditions::default()).record());

fn home(conditions: Conditions) -> Home<'static> {
    Home::new(&EARS, conditions, 1)
}

fn judge(recording: &Recording) -> Result<(Take, RulerComparison), Fault> {
    recording.sweeps().judge(&RULER, &MODEL)
}

fn take(recording: &Recording) -> Take {
    judge(recording).unwrap().0
}

fn fault(recording: &Recording) -> Fault {
    judge(recording).unwrap_err()
}

/// The frames of the good recording during which the sweep of `pose` sounds.
fn frames_of(pose: usize) -> std::ops::Range<usize> {
    let start = (GOOD.captures()[pose].seconds * RATE as f32) as usize - 100;
    start..start + (0.74 * RATE as f32) as usize
}

#[test]
fn the_sweep_rises_from_100_hz_to_21_khz_in_half_a_second() {
    let sweep = sweep(96_000.0);
    let cycles = sweep.windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count();
    // The integral of the frequency: (21000 - 100) Hz × 0.5 s / ln 210.
    assert_eq!((sweep.len(), cycles), (48_000, 1954));
}

#[test]
fn each_instruction_puts_the_loudspeaker_where_the_pose_says() {
    for pose in POSES {
        let nose = pose.head().to_scene(Direction::FRONT);
        let says = |words| pose.instruction.contains(words);
        assert_eq!(says("look down"), nose.elevation() < -1.0, "{pose:?}");
        assert_eq!(says("look up"), nose.elevation() > 1.0, "{pose:?}");
        assert_eq!(says("your back"), nose.vector().x < -0.1, "{pose:?}");
        assert!(pose.head().to_head(Direction::FRONT).angle_to(pose.direction()) < 0.01);
    }
    let nose = |pose: usize| POSES[pose].head().to_scene(Direction::FRONT).azimuth().round();
    // 40° to the right of the loudspeaker, and 40° to the left of facing away.
    assert_eq!([nose(1), nose(5)], [-40.0, -140.0]);
}

#[test]
fn each_ear_gets_its_own_hrtf() {
    let mut mixed = EARS.clone();
    let other = RULER.responses(RATE as f32);
    mixed.taps.slice_mut(ndarray::s![.., 1, ..]).assign(&other.taps.slice(ndarray::s![.., 1, ..]));
    let head =
        take(&Home::new(&mixed, Conditions::default(), 2).record()).head(Population::embedded());
    let distance = |other: &HrtfSet, ear: usize| {
        (&head.spectra().db - &other.spectra().db).slice(ndarray::s![.., ear, 4..93]).pow2().sum()
    };
    assert!(distance(&KEMAR, 0) < 0.8 * distance(&KEMAR, 1));
    assert!(distance(&RULER, 1) < 0.8 * distance(&RULER, 0));
}

#[test]
fn a_take_that_does_not_beat_the_ruler_s_head_is_refused() {
    let fault = GOOD.sweeps().judge(&KEMAR, &MODEL).unwrap_err();
    assert!(fault.to_string().ends_with("the ruler's head is kept"), "{fault}");
}

#[test]
fn rate_gain_long_gaps_and_talk_between_the_sweeps_change_nothing() {
    let mut ears = [Vec::new(), Vec::new()];
    for pose in 0..POSE_COUNT {
        let talk = voice::POSES[pose].samples(RATE, 0.9);
        for (ear, good) in ears.iter_mut().zip(&GOOD.ears) {
            ear.extend(&talk[..talk.len() * (pose % 3) / 2]);
            ear.extend(vec![0.0; 5000]);
            ear.extend(&good[frames_of(pose)]);
        }
    }
    ears.iter_mut().flatten().for_each(|sample| *sample *= 0.03);
    let ears = resample(&ears, RATE, 96_000).unwrap().try_into().unwrap();
    let heads = [&*GOOD, &Recording { rate: 96_000, ears }]
        .map(|recording| take(recording).head(Population::embedded()));
    let difference =
        (&heads[0].spectra().db - &heads[1].spectra().db).pow2().mean().unwrap().sqrt();
    assert!(difference < 0.15, "{difference}");
}

#[test]
fn clipping_is_named_even_after_the_gain_was_lowered() {
    let mut recording = GOOD.clone();
    for sample in &mut recording.ears[0][frames_of(3)] {
        *sample = 0.3 * (6.0 * *sample).clamp(-1.0, 1.0);
    }
    assert_eq!(fault(&recording), Cause::Clipping.at([3]));
    assert!(fault(&recording).to_string().starts_with("pose 4 (point your left ear"));
}

#[test]
fn noise_is_named_whether_it_passes_or_stays() {
    let mut recording = GOOD.clone();
    let frames = frames_of(9);
    for ear in &mut recording.ears {
        let noise = home(Conditions::default()).noise(frames.len(), 0.1);
        ear[frames.clone()].iter_mut().zip(noise).for_each(|(sample, noise)| *sample += noise);
    }
    let passing = fault(&recording);
    assert!(matches!(passing.cause, Cause::Noise { .. }) && passing.poses == [9], "{passing}");
    for snr_db in [0.0, -15.0, -40.0] {
        let staying = fault(&home(Conditions { snr_db, ..Conditions::default() }).record());
        assert!(staying.to_string().contains("noise"), "{snr_db}: {staying}");
    }
}

#[test]
fn a_missed_sweep_is_named_with_or_without_a_hole_in_the_rhythm() {
    for pose in [0, 4, 9, 15] {
        let mut silenced = GOOD.clone();
        silenced.ears.iter_mut().for_each(|ear| ear[frames_of(pose)].fill(0.0));
        assert_eq!(fault(&silenced), Cause::MissedSweep { found: 15 }.at([pose]));
        let mut shortened = GOOD.clone();
        shortened.ears.iter_mut().for_each(|ear| drop(ear.drain(frames_of(pose))));
        assert_eq!(fault(&shortened), Cause::MissedSweep { found: 15 }.at([pose]));
    }
    let mut cut_off = GOOD.clone();
    cut_off.ears.iter_mut().for_each(|ear| ear.truncate(frames_of(15).start + 18_000));
    assert_eq!(fault(&cut_off), Cause::MissedSweep { found: 15 }.at([15]));
}

#[test]
fn a_doubled_sweep_is_named() {
    for pose in [0, 6, 10] {
        let mut poses = POSES.to_vec();
        poses.insert(pose, POSES[pose]);
        let recording = home(Conditions::default()).record_poses(&poses);
        assert_eq!(fault(&recording), Cause::DoubledSweep { found: 17 }.at([pose]));
    }
}

#[test]
fn a_dead_microphone_is_named_whether_it_is_silent_or_hisses() {
    for (ear, rms) in [(0, 0.0), (1, 1e-4), (1, 0.03)] {
        let mut recording = GOOD.clone();
        recording.ears[ear] = home(Conditions::default()).noise(GOOD.ears[0].len(), rms);
        assert_eq!(fault(&recording).cause, Cause::DeadMicrophone { ear }, "{rms}");
    }
    let mut recording = GOOD.clone();
    recording.ears[1][frames_of(13).start..].fill(0.0);
    assert_eq!(fault(&recording), Cause::DeadMicrophone { ear: 1 }.at(13..16));
}

#[test]
fn exchanged_microphones_and_a_mono_signal_are_named() {
    let mut recording = GOOD.clone();
    recording.ears.reverse();
    assert_eq!(fault(&recording).cause, Cause::ExchangedMicrophones);
    recording.ears[1] = recording.ears[0].clone();
    assert_eq!(fault(&recording).cause, Cause::OneMicrophone);
}

#[test]
fn a_wrong_pose_is_named_with_the_one_that_was_held() {
    // The wrong way round, facing away instead of towards, and looking up instead of down.
    for (pose, held) in [(1, 2), (0, 7), (8, 10)] {
        let mut poses = POSES;
        poses[pose] = POSES[held];
        let recording = home(Conditions::default()).record_poses(&poses);
        assert_eq!(fault(&recording), Cause::WrongPose { resembles: Some(held) }.at([pose]));
    }
}

#[test]
fn a_take_with_a_desk_s_reflection_is_accepted_and_told_its_delay() {
    assert_eq!(judge(&GOOD).unwrap().1.advice, []);
    for depth in [0.35, 0.7] {
        let conditions =
            Conditions { desk_metres: Some(depth), desk_gain: 0.5, ..Conditions::default() };
        let (_, comparison) = judge(&home(conditions).record()).unwrap();
        let [.., Fault { cause: Cause::Reflection { delay_seconds }, .. }] = comparison.advice[..]
        else {
            panic!("{comparison}")
        };
        let detour_metres = 1.2f32.hypot(2.0 * depth) - 1.2;
        assert!((delay_seconds - detour_metres / 343.0).abs() < 0.2e-3, "{depth}: {comparison}");
    }
}

#[test]
fn a_microphone_that_is_not_in_its_ear_is_named() {
    let fault = |stray| {
        let conditions = Conditions { stray: Some(stray), ..Conditions::default() };
        fault(&Home::new(&WHOLE_EARS, conditions, 1).record())
    };
    for ear in 0..2 {
        assert_eq!(fault(StrayMicrophone::behind(ear)), Cause::BadlySeated { ear }.at([]));
        let fallen = fault(StrayMicrophone::fallen(ear, 10));
        assert!(
            fallen.cause == Cause::FellOut { ear } && fallen.poses[0].abs_diff(10) <= 1,
            "{fallen}"
        );
    }
}

#[test]
fn the_first_sweep_shows_a_microphone_behind_the_ear_and_a_desk() {
    let preview = |conditions| {
        Home::new(&WHOLE_EARS, conditions, 1).record_poses(&POSES[..1]).preview().unwrap()
    };
    assert_eq!(preview(Conditions::default()).problem, None);
    let behind =
        preview(Conditions { stray: Some(StrayMicrophone::behind(1)), ..Conditions::default() });
    assert!(
        behind.problem.iter().chain(&behind.advice).any(|&it| it == Cause::BadlySeated { ear: 1 })
    );
    let desk = preview(Conditions { desk_metres: Some(0.7), ..Conditions::default() });
    assert!(matches!(desk.advice[..], [.., Cause::Reflection { .. }]), "{:?}", desk.advice);
    // The envelope starts 0.5 ms before the sound, and the desk's path is 0.64 m longer.
    let at_ms =
        |preview: &Preview, ms: f32| preview.echo_db[((ms + 0.5) / Preview::ECHO_STEP_MS) as usize];
    assert!(at_ms(&desk, 2.1) > at_ms(&preview(Conditions::default()), 2.1) + 6.0);
}

#[test]
fn a_loudspeaker_far_from_the_height_of_the_ears_is_named() {
    for loudspeaker_degrees in [-25.0, 25.0] {
        let recording = home(Conditions { loudspeaker_degrees, ..Conditions::default() }).record();
        let is_low = loudspeaker_degrees < 0.0;
        assert_eq!(fault(&recording), Cause::LoudspeakerHeight { is_low }.at([]));
    }
}

#[test]
fn drop_outs_and_stalls_are_named_with_their_poses() {
    let frames = |seconds: f32| (seconds * RATE as f32) as usize;
    let mut recording = home(Conditions::default()).record_altered(&POSES, |pose, played| {
        if pose == 2 {
            played[frames(0.3)..frames(0.32)].fill(0.0);
        }
    });
    // The player's, and then the recorder's.
    let lost = frames_of(12).start + frames(0.25);
    recording.ears.iter_mut().for_each(|ear| ear[lost..][..frames(0.01)].fill(0.0));
    let (_, comparison) = judge(&recording).unwrap();
    assert!(
        comparison.to_string().contains("poses 3 and 13: the sweep has a drop-out"),
        "{comparison}"
    );

    for (at_seconds, seconds) in [(0.26, 0.01), (0.4, 0.01), (0.33, 0.03)] {
        let stalled = home(Conditions::default()).record_altered(&POSES, |pose, played| {
            if pose == 5 {
                played.splice(frames(at_seconds)..frames(at_seconds), vec![0.0; frames(seconds)]);
            }
        });
        assert_eq!(fault(&stalled), Cause::DropOut.at([5]), "{at_seconds}");
    }
}

#[test]
fn treble_that_an_encoder_cut_off_is_named() {
    let fourier = Fourier::new(GOOD.ears[0].len().next_power_of_two());
    let ears = GOOD.ears.each_ref().map(|ear| {
        let mut spectrum = fourier.forward(ear);
        spectrum[fourier.size() * 12_000 / RATE as usize..].fill(0.0.into());
        fourier.inverse(spectrum)
    });
    assert_eq!(fault(&Recording { rate: RATE, ears }).cause, Cause::LowBitRate);
}

#[test]
fn a_pose_that_is_done_again_takes_the_place_of_a_wrong_or_a_missed_one() {
    let mut wrong = POSES.to_vec();
    wrong[1] = POSES[2];
    let mut missed = POSES.to_vec();
    missed.remove(1);
    for poses in [wrong, missed] {
        let mut home = home(Conditions::default());
        let mut sweeps = home.record_poses(&poses).sweeps();
        assert_eq!(sweeps.judge(&RULER, &MODEL).unwrap_err().poses, [1]);
        assert!(sweeps.redo(1, home.record_poses(&POSES[..2]).sweeps()).is_err());
        sweeps.redo(1, home.record_poses(&POSES[1..2]).sweeps()).unwrap();
        assert!(sweeps.judge(&RULER, &MODEL).unwrap().1.poses_won > 10);
    }
}

#[test]
fn the_sweeps_are_found_alike_however_the_signal_is_cut_up() {
    let mut finder = finder::Finder::new(sweep::Sweep::POSE, RATE, capture::Capture::new);
    for (left, right) in GOOD.ears[0].chunks(1000).zip(GOOD.ears[1].chunks(1000)) {
        finder.hear([left, right]);
        assert!(finder.held_frames() < 3 * RATE as usize);
    }
    let taps =
        |captures: Vec<capture::Capture>| Vec::from_iter(captures.into_iter().map(|it| it.taps));
    assert_eq!(taps(finder.finish()), taps(GOOD.captures()));
}

#[test]
fn a_take_comes_back_from_its_profile_whole_and_a_damaged_one_is_refused() {
    let take = take(&GOOD);
    let profile = Profile { take: Some(take.clone().into()), ..Profile::default() };
    let text = profile.to_toml();
    assert_eq!(Profile::parse(&text), Ok(profile));
    let encoded = take.encode();
    for damaged in [&encoded[..encoded.len() / 2], &encoded[4..], &encoded.to_lowercase(), ""] {
        let error = Profile::parse(&text.replace(&encoded, damaged)).unwrap_err();
        assert!(error.to_string().contains("damaged"), "{error}");
    }
}
