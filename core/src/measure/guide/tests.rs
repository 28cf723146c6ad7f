//! KEMAR does as the guide says, in a simulated home, but for the slips that a test adds.

use std::sync::LazyLock;

use super::*;
use crate::dsp::{Fourier, convolve, db_to_gain, energy, power_to_db, seeded, white_noise};
use crate::geometry::Direction;
use crate::hrtf::Responses;
use crate::measure::headphones::{SEATINGS, SeatingCause};
use crate::measure::simulate::{Conditions, Home};
use crate::measure::{POSE_COUNT, voice};
use crate::render::Bed;
use crate::swm::{Method, Profile};

const RATE: u32 = 44_100;
const HEADPHONES: Subject = Subject::Headphones { is_for_room: false };
/// The delay of the host and the interface.
const LATENCY: usize = 2000;

static KEMAR: LazyLock<HrtfSet> = LazyLock::new(|| Method::Kemar.synthesize(&Profile::default()));
static EARS: LazyLock<Responses> = LazyLock::new(|| KEMAR.responses(RATE as f32));

type Ears = [Vec<f32>; 2];

struct Volunteer {
    guide: Guide,
    home: Home<'static>,
    noise_rms: f32,
    /// Of every pass so far.
    log: Vec<GuideProgress>,
    /// What the first output played in each, before the microphones were listened to.
    said: Vec<Vec<f32>>,
}

impl Volunteer {
    fn new(subject: Subject) -> Self {
        let wiring = Wiring { rate: RATE, inputs: 2, outputs: 6, microphones: [0, 1] };
        let prior = Prior { ruler: Profile::default().ruler_head(), trend: None };
        Self {
            guide: Guide::new(subject, wiring, prior).unwrap(),
            home: Home::new(&EARS, Conditions::default(), 1),
            noise_rms: 3e-4,
            log: Vec::new(),
            said: Vec::new(),
        }
    }

    /// Runs until the guide is done. `held` turns the step asked for into the one taken, and
    /// `wire` changes what reaches the inputs.
    fn run(
        &mut self,
        mut held: impl FnMut(Step) -> Step,
        mut wire: impl FnMut(Step, &mut Ears),
    ) -> GuideStage {
        while let Some(mut pass) = self.guide.next_pass() {
            let progress = self.guide.progress().clone();
            let frames = pass.recording.ears[0].len();
            let listens_from = pass.frames() - frames;
            let mut said = vec![0.0; listens_from];
            pass.script.write(0, &mut [&mut said]);
            self.said.push(said);
            self.log.push(progress.clone());
            let Some(step) = progress.step() else { continue };

            let mut outputs = [0; 6].map(|_| vec![0.0; frames]);
            pass.script.write(listens_from, &mut outputs.each_mut().map(|output| &mut output[..]));
            let mut ears = [0, 1].map(|_| self.home.noise(frames, self.noise_rms));
            let taken = held(step);
            for (output, played) in outputs.iter().enumerate().filter(|(_, it)| energy(it) > 0.0) {
                for (ear, response) in ears.iter_mut().zip(self.path(taken, output)) {
                    let heard = convolve(played, &response);
                    ear[LATENCY..].iter_mut().zip(heard).for_each(|(sum, sound)| *sum += sound);
                }
            }
            wire(step, &mut ears);
            pass.recording.ears = progress.inputs.map(|input| ears[input].clone());
            self.guide.hear(&pass);
        }
        self.guide.progress().stage.clone()
    }

    fn run_well(&mut self) -> GuideStage {
        self.run(|step| step, |_, _| {})
    }

    fn path(&mut self, step: Step, output: usize) -> Ears {
        match (step.pose(), step) {
            (Some(pose), _) => self.home.response(pose),
            (_, Step::Loudspeaker { speaker, .. }) => room(speaker.direction().unwrap()),
            _ => [0, 1].map(|ear| if ear == output { vec![1.0, 0.4, -0.2] } else { vec![0.0] }),
        }
    }

    fn count(&self, step: Step) -> usize {
        self.log.iter().filter(|progress| progress.step() == Some(step)).count()
    }

    fn loudest_db(&self) -> f32 {
        self.log.iter().map(|progress| progress.level.sweep_db()).fold(f32::MIN, f32::max)
    }

    /// How many passes began with this `phrase`.
    fn times_told(&self, phrase: voice::Phrase) -> usize {
        let words = phrase.samples(RATE, 1.0);
        let begins_so = |said: &&Vec<f32>| {
            let Some(start) = said.get(..words.len()) else { return false };
            let product: f32 = start.iter().zip(&words).map(|(a, b)| a * b).sum();
            product.powi(2) > 0.99 * energy(start) * energy(&words)
        };
        self.said.iter().filter(begins_so).count()
    }
}

const RT60_SECONDS: f32 = 0.8;

/// The direct sound, 3 ms later from the right than from the left, and a long diffuse tail,
/// from a loudspeaker that reaches down to about 30 Hz.
fn room(direction: Direction) -> Ears {
    let direct = KEMAR.responses_at(&[direction], RATE as f32);
    let delay = if direction.azimuth() < 0.0 { 232 } else { 100 };
    let mut random = seeded(direction.azimuth().to_bits().into());
    [0, 1].map(|ear| {
        let mut taps = white_noise(RATE as usize, &mut random);
        for (frame, tap) in taps.iter_mut().enumerate() {
            let decay = db_to_gain(-60.0 * frame as f32 / RATE as f32 / RT60_SECONDS);
            *tap *= if frame > 600 { 0.01 * decay } else { 0.0 };
        }
        let start = delay + (direct.delays_seconds[[0, ear]] * RATE as f32) as usize;
        taps[start..].iter_mut().zip(direct.response(0, ear)).for_each(|(sum, tap)| *sum += tap);
        for _pole in 0..2 {
            let mut bass = 0.0;
            for tap in &mut taps {
                bass += (*tap - bass) * std::f32::consts::TAU * 25.0 / RATE as f32;
                *tap -= bass;
            }
        }
        taps
    })
}

fn failed(trouble: impl Into<Trouble>, step: Step) -> GuideStage {
    GuideStage::Failed(Setback { trouble: trouble.into(), steps: vec![step] })
}

fn silence(_: Step, ears: &mut Ears) {
    ears.iter_mut().for_each(|ear| ear.fill(0.0));
}

/// Takes each slip's second step in place of its first, once.
fn slipping(mut slips: Vec<(Step, Step)>) -> impl FnMut(Step) -> Step {
    move |step| slips.extract_if(.., |slip| slip.0 == step).next().map_or(step, |slip| slip.1)
}

#[test]
fn the_guide_starts_quietly_sorts_out_the_microphones_and_repeats_one_pose() {
    let mut session = Volunteer::new(Subject::Ears);
    let first = session.run(|step| step, |_, ears| ears.reverse());
    assert!(matches!(first, GuideStage::Finished(_)), "{first:?}");
    assert_eq!((session.log[0].level.sweep_db(), session.guide.progress().inputs), (-48.0, [1, 0]));
    assert!((0..POSE_COUNT).all(|pose| session.count(Step::Pose(pose)) == 1));

    session.log.clear();
    session.guide.repeat(Step::Pose(5));
    let second = session.run(|step| step, |_, ears| ears.reverse());
    assert!(matches!(second, GuideStage::Finished(_)) && second != first);
    assert_eq!((session.log.len(), session.count(Step::Pose(5))), (2, 1));
}

#[test]
fn the_guide_asks_again_for_wrong_poses_and_for_clipping_and_says_why() {
    // The first slip shows in its own ITD, and the second only once the take is whole.
    let slips = [(1, 2), (7, 0)].map(|(asked, held)| (Step::Pose(asked), Step::Pose(held)));
    let mut has_clipped = false;
    let clip = |step, ears: &mut Ears| {
        if step == Step::Pose(9) && !std::mem::replace(&mut has_clipped, true) {
            let limit = 0.5 * peak(&ears[0]);
            ears[0].iter_mut().for_each(|sample| *sample = sample.clamp(-limit, limit));
        }
    };
    // The noise makes the level rise at first, so that there is room to lower it.
    let mut session = Volunteer { noise_rms: 1e-3, ..Volunteer::new(Subject::Ears) };
    assert!(matches!(session.run(slipping(slips.into()), clip), GuideStage::Finished(_)));
    assert_eq!([1, 7, 8, 9].map(|pose| session.count(Step::Pose(pose))), [2, 2, 1, 2]);
    assert_eq!([voice::TURNED, voice::CLIPPING].map(|why| session.times_told(why)), [2, 1]);
    assert_eq!(session.guide.progress().level.sweep_db(), session.loudest_db() - 6.0);
}

#[test]
fn the_guide_gives_up_on_a_step_after_three_tries_and_can_go_on_from_there() {
    let mut session = Volunteer::new(Subject::Ears);
    let held = |step| if step == Step::Pose(1) { Step::Pose(2) } else { step };
    let end = session.run(held, |_, _| {});
    assert_eq!(end, failed(Cause::WrongPose { resembles: None }, Step::Pose(1)));
    assert_eq!(session.count(Step::Pose(1)), 3);

    session.guide.repeat(Step::Pose(1));
    assert!(matches!(session.run_well(), GuideStage::Finished(_)));
    assert_eq!([0, 1, 2].map(|pose| session.count(Step::Pose(pose))), [1, 4, 1]);
}

#[test]
fn the_guide_stays_quiet_while_it_hears_nothing() {
    for subject in [Subject::Ears, Subject::Loudspeakers(Bed::STEREO), HEADPHONES] {
        let mut session = Volunteer::new(subject);
        assert!(matches!(session.run(|step| step, silence), GuideStage::Failed(_)));
        assert_eq!((session.loudest_db(), session.times_told(voice::UNHEARD)), (-30.0, 1));
    }
}

#[test]
fn the_check_passes_good_microphones_and_names_a_dead_one_aloud() {
    let mut session = Volunteer::new(Subject::Check);
    assert_eq!(session.run_well(), GuideStage::Checked);
    assert!(session.guide.progress().preview.is_some());

    let mut session = Volunteer::new(Subject::Check);
    let end = session.run(|step| step, |_, ears| ears[1].fill(0.0));
    assert_eq!(end, failed(Cause::DeadMicrophone { ear: 1 }, Step::Levels));
    assert_eq!(session.times_told(voice::SILENT[1]), 3);
}

#[test]
fn headphones_start_quietly_and_take_five_seatings_and_one_to_check() {
    let mut session = Volunteer::new(HEADPHONES);
    let GuideStage::Finished(Outcome::Headphones(measured)) = session.run_well() else { panic!() };
    assert!(
        peak(&session.said[0]) <= db_to_gain(-35.9) && session.log[0].level.sweep_db() == -48.0
    );
    assert_eq!(measured.seatings.len(), SEATINGS + 1);
    assert_eq!([voice::RESEAT, voice::LAST].map(|cue| session.times_told(cue)), [SEATINGS - 1, 1]);
    assert!(measured.check.as_ref().unwrap().is_good() && measured.room_correction.is_none());
}

#[test]
fn headphones_that_are_not_on_the_ears_never_get_loud() {
    // They lie on the desk, where both microphones hear each side, at first too faintly to tell.
    for gain in [0.003, 0.03, 0.3] {
        let on_the_desk = |_, [left, right]: &mut Ears| {
            let hiss = white_noise(left.len(), &mut seeded(2));
            for ((left, right), hiss) in left.iter_mut().zip(right).zip(hiss) {
                *left = gain * (*left + *right) + 1e-4 * hiss;
                *right = *left;
            }
        };
        let mut session = Volunteer::new(HEADPHONES);
        assert!(matches!(session.run(|step| step, on_the_desk), GuideStage::Failed(_)), "{gain}");
        assert!(session.loudest_db() <= -30.0 && session.count(Step::Seating(0)) == 0, "{gain}");
    }
}

#[test]
fn headphones_that_are_put_on_the_wrong_way_round_are_asked_for_again() {
    let mut has_slipped = false;
    let turn_round = |step, ears: &mut Ears| {
        if step == Step::Seating(2) && !std::mem::replace(&mut has_slipped, true) {
            ears.reverse();
        }
    };
    let mut session = Volunteer::new(HEADPHONES);
    assert!(matches!(session.run(|step| step, turn_round), GuideStage::Finished(_)));
    assert!(session.log.iter().any(|it| it.retry == Some(SeatingCause::Swapped.into())));
    assert_eq!((session.count(Step::Seating(2)), session.times_told(voice::SWAPPED)), (2, 1));
}

/// In thirds of an octave from 40 Hz to 16 kHz.
fn band_levels_db(taps: &[f32]) -> Vec<f32> {
    let spectrum = Fourier::new(1 << 17).forward(taps);
    let bin = |third: f32| (40.0 * (third / 3.0).exp2() * (1 << 17) as f32 / RATE as f32) as usize;
    let band = |third| &spectrum[bin(third as f32 - 0.5)..bin(third as f32 + 0.5)];
    (0..27).map(|third| power_to_db(band(third).iter().map(|it| it.norm_sqr()).sum())).collect()
}

#[test]
fn a_room_keeps_its_bass_its_timing_and_its_decay_and_loses_the_noise() {
    let mut session = Volunteer::new(Subject::Loudspeakers(Bed::STEREO));
    let GuideStage::Finished(Outcome::Loudspeakers(measured)) = session.run_well() else {
        panic!("{:?}", session.guide.progress().stage)
    };
    let found = &measured.room.orientations[0].responses;
    let true_ones = Vec::from_iter(measured.room.speakers.iter().map(|&speaker| room(speaker)));
    let pairs = || found.iter().flatten().zip(true_ones.iter().flatten());
    let gain_db = band_levels_db(&found[0][0])[14] - band_levels_db(&true_ones[0][0])[14];
    for (found, truth) in pairs() {
        let levels = band_levels_db(found).into_iter().zip(band_levels_db(truth));
        let misses_db = Vec::from_iter(levels.map(|(found, truth)| found - truth - gain_db));
        assert!(peak(&misses_db) < 1.0, "{misses_db:.2?}");
    }
    let [left, right] = &measured.reports[..] else { panic!() };
    assert!((right.delay_seconds - left.delay_seconds - 0.003).abs() < 1e-4);
    // The true tail falls by 75 dB a second. Noise that had been left in would level it out.
    let at = |seconds: f32| left.decay_db[(seconds * 100.0) as usize];
    assert!((at(0.1) - at(0.4) - 22.5).abs() < 2.0, "{:?}", left.decay_db);
    assert!((at(0.4) - at(0.7) - 22.5).abs() < 4.0, "{:?}", left.decay_db);
    assert!((0.7..1.3).contains(&measured.room.seconds()), "{}", measured.room.seconds());
}

#[test]
fn a_loudspeaker_is_swept_again_after_a_cough_and_one_on_the_wrong_side_is_refused() {
    let steps = Subject::Loudspeakers(Bed::SURROUND_5_1).steps();
    let [_, _, left, right, centre, left_surround, right_surround] = steps[..] else { panic!() };
    assert!(matches!(left_surround, Step::Loudspeaker { output: 4, .. }), "the LFE is left out");
    let mut has_coughed = false;
    let cough = |step, ears: &mut Ears| {
        if step == right && !std::mem::replace(&mut has_coughed, true) {
            let level = 3.0 * peak(&ears[0]);
            for ear in ears {
                let noise = white_noise(RATE as usize / 5, &mut seeded(3));
                let during = ear[9 * RATE as usize / 2..].iter_mut();
                during.zip(noise).for_each(|(sum, noise)| *sum += level * noise);
            }
        }
    };
    let mut session = Volunteer::new(Subject::Loudspeakers(Bed::SURROUND_5_1));
    let end = session.run(|step| if step == left_surround { right_surround } else { step }, cough);
    assert_eq!(end, failed(Trouble::Elsewhere, left_surround));
    assert_eq!([left, right, centre].map(|step| session.count(step)), [1, 2, 1]);
    assert_eq!(session.times_told(voice::NOISE), 1);
}

#[test]
fn a_track_with_too_few_outputs_is_refused() {
    let wiring = Wiring { rate: RATE, inputs: 6, outputs: 2, microphones: [0, 1] };
    let prior = Prior { ruler: KEMAR.clone(), trend: None };
    let refusal = Guide::new(Subject::Loudspeakers(Bed::SURROUND_5_1), wiring, prior).err();
    assert_eq!(refusal.unwrap().to_string(), "that takes 6 outputs, and there are 2");
}
