use std::sync::Arc;

use earprint_core::dsp::{NoiseBursts, db_to_gain, sine};
use earprint_core::experiment::{Answer, Attachment, Metric, Plan, RecordedSound, score};
use earprint_core::localize::{Knowledge, KnownHead, Localizer};

use super::*;

fn silence(frames: usize) -> [Vec<f32>; 1] {
    [vec![0.0; frames]]
}

#[test]
fn a_trial_starts_on_its_sample_as_the_usual_plan_s_key_says() {
    let (number, trial) = (1..)
        .zip(Plan::default().trials())
        .find(|(_, trial)| Plan::default().conditions[trial.condition].name() == "KEMAR")
        .unwrap();
    let heard = Rig::mono()
        .set("Azimuth", 77)
        .set("Room", 1)
        .set_at(1001, "Trial", number)
        .play(&silence(48_000), 512);
    assert!(
        energy(&heard[0][..1001]) == 0.0
            && energy(&heard[0][1001..1021]) + energy(&heard[1][1001..1021]) > 0.0
    );

    let (mut bursts, mut scene) = (NoiseBursts::new(trial.seed, RATE), Scene::default());
    scene.sources.signals[0] = Signal::Point(Placement {
        distance_metres: 1.2,
        gain: db_to_gain(trial.level_db),
        ..Placement::at(trial.direction())
    });
    let (signal, [mut left, mut right]) = (
        Vec::from_iter((0..40_000).map(|_| bursts.next_sample())),
        [0; 2].map(|_| vec![0.0; 40_000]),
    );
    Renderer::new(1, RATE).process(
        &FilterBank::new(&Method::Kemar.synthesize(&Profile::default()), RATE),
        &scene,
        &[&signal],
        [&mut left, &mut right],
    );
    assert!(
        difference_db(
            &[0, 1].map(|ear| heard[ear][1501..41_001].to_vec()),
            &[left[500..].to_vec(), right[500..].to_vec()]
        ) < -100.0
    );
}

#[test]
fn passing_through_zero_starting_and_seeking_present_a_trial_again() {
    let mut rig = Rig::mono();
    let first = rig.set("Trial", 5).play(&silence(48_000), 480);
    assert!(energy(&first[0]) > 0.0 && energy(&rig.play(&silence(4800), 480)[0]) == 0.0);
    rig.set("Trial", 0).play(&silence(1000), 480);
    // The trial now begins elsewhere in the renderer's period, which changes the rounding.
    let is_first_again = |heard: Vec<Vec<f32>>| difference_db(&heard, &first) < -120.0;
    assert!(is_first_again(rig.set("Trial", 5).play(&silence(48_000), 480)));
    for position in [96_000, 0, 480_000] {
        rig.audio.position = Some(position);
        assert!(is_first_again(rig.play(&silence(48_000), 480)), "at frame {position}");
        assert_eq!(energy(&rig.play(&silence(4800), 480)[0]), 0.0);
    }
}

#[test]
fn a_ramp_over_the_trials_is_harmless() {
    let mut rig = Rig::mono();
    rig.edit(|state| state["plan"] = "stimulus = \"track\"\ncount = 300".into());
    (0..999).for_each(|number| _ = rig.set_at(2400 + number * (number + 40) / 12, "Trial", number));
    let heard = rig
        .play(&[Vec::from_iter(sine(200.0, 96_000, RATE).iter().map(|sample| 0.25 * sample))], 512);
    assert!(
        heard
            .iter()
            .all(|ear| ear.iter().all(|sample| sample.abs() < 1.0) && loudest_click(ear) < 0.01),
        "{}",
        loudest_click(&heard[0])
    );
}

/// The localizer stands in for a listener who has KEMAR's ears. The results are simulated.
#[test]
fn a_simulated_listener_does_best_through_its_own_ears() {
    let plan = Plan::parse(
        "conditions = [\"KEMAR\", \"Average head\"]\ndirections = \"sphere\"\ncount = 20",
    )
    .unwrap();
    let ears = KnownHead::new(&Method::Kemar.synthesize(&Profile::default()), None, || None);
    let knowledge = Knowledge::known_head(Arc::new(ears.unwrap()));
    let mut rig = Rig::mono();
    rig.edit(|state| state["plan"] = plan.to_toml().into());
    let mut answers = Vec::new();
    for (number, trial) in (1..).zip(plan.trials()) {
        let heard = rig.set("Trial", number).play(&silence(43_200), 4096);
        let mut listener = Localizer::new(knowledge.clone(), RATE as u32, 1.0, 1.0).unwrap();
        listener.listen(&heard);
        let answer = listener.finish()[0].1.sources[0].direction.unwrap_or(Direction::FRONT);
        answers.push(Answer {
            condition: plan.conditions[trial.condition].name().to_owned(),
            target: [trial.azimuth, trial.elevation],
            response: [answer.azimuth(), answer.elevation()],
            ..Answer::default()
        });
    }
    let scores = score(&answers, 20.0);
    let [other, own] = [0, 1].map(|index| scores[index].figure(&Metric::Correct).unwrap().value);
    assert!(own >= 80.0 && own >= other + 15.0, "{own} against {other}");
}

#[test]
fn a_trial_of_an_empty_slot_is_silent() {
    let plan = Plan::parse("conditions = Personal, SOFA A\ncount = 2").unwrap();
    let mut rig = Rig::mono();
    rig.edit(|state| state["plan"] = plan.to_toml().into());
    for (number, trial) in (1..).zip(plan.trials()) {
        let heard = rig.set("Trial", number).play(&[noise(4800)], 480);
        assert_eq!(energy(&heard[0][2400..]) > 0.0, trial.condition == 0, "trial {number}");
    }
}

#[test]
fn a_project_plays_its_stimulus_files_whole_and_at_its_own_rate() {
    let text = "conditions = KEMAR\ncount = 1\nlevel_roving = 0\nstimuli = low.wav, high.wav";
    let mut plan = Plan::parse(text).unwrap();
    for (path, hz) in [("low.wav", 500.0), ("high.wav", 2000.0)] {
        let recording = RecordedSound::new(&[sine(hz, 11_025, 22_050.0)], 22_050).unwrap();
        plan.files.insert(path.into(), Attachment::Sound(recording.into()));
    }
    let mut rig = Rig::mono();
    rig.edit(|state| state["plan"] = serde_json::json!(plan));
    for (number, trial) in (1..).zip(plan.trials()) {
        let heard = &rig.set("Trial", number).play(&[noise(48_000)], 500)[0];
        // The tone lasts from 10 ms to 510 ms.
        let cycles = heard[4800..24_000].windows(2).filter(|x| x[0] < 0.0 && x[1] >= 0.0).count();
        assert!(cycles.abs_diff([200, 800][trial.stimulus]) <= 1, "{cycles} cycles in 0.4 s");
        assert_eq!(energy(&heard[26_400..]), 0.0);
    }
}

#[test]
fn each_trial_has_its_own_room_and_distance_as_the_parameters_would_give_them() {
    let text = "stimulus = track\ndirections = [[40, 0]]\ndistance = [0.5, 4]\nlevel_roving = 0\n\
        [[condition]]\nname = KEMAR\n[[condition]]\nname = Wet\nmethod = KEMAR\n\
        room = {amount = 0.6, decay = 1.5}";
    let plan = Plan::parse(text).unwrap();
    let mut burst = [noise(24_000)];
    burst[0][..2400].fill(0.0);
    burst[0][4800..].fill(0.0);
    let mut rig = Rig::mono();
    rig.edit(|state| state["plan"] = plan.to_toml().into());
    for (number, trial) in (1..).zip(plan.trials()) {
        let heard = rig.set("Trial", number).play(&burst, 480);
        let mut plain = Rig::mono();
        plain.set("HRTF", "KEMAR").set("Azimuth", 40).set("Distance", trial.distance_metres);
        plain.set("Room", 0.6 * trial.condition as f32).set("Decay", 1.5);
        let expected = plain.play(&burst, 480);
        let after_the_fade = |ears: &[Vec<f32>]| [0, 1].map(|ear| ears[ear][2400..].to_vec());
        let error_db = difference_db(&after_the_fade(&heard), &after_the_fade(&expected));
        assert!(error_db < -60.0, "trial {number}: {error_db} dB");
        assert_eq!(energy(&heard[0][9600..]) > 0.0, trial.condition == 1);
    }
}

#[test]
fn the_lane_reaches_the_training_only_if_the_plan_says_so() {
    for (is_in_lane, last) in [(false, 2), (true, 5)] {
        let plan =
            format!("conditions = KEMAR\ncount = 2\ntraining = 3\ntraining_in_lane = {is_in_lane}");
        let mut rig = Rig::mono();
        rig.edit(|state| state["plan"] = plan.into());
        for number in 1..=6 {
            let heard = rig.set("Trial", number).play(&silence(4800), 480);
            assert_eq!(energy(&heard[0][2400..]) > 0.0, number <= last, "value {number}");
        }
    }
}
