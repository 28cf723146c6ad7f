use std::ops::ControlFlow;
use std::sync::Arc;

use earprint_core::dsp::{NoiseBursts, db_to_gain, sine};
use earprint_core::experiment::{Condition, Mode, Plan, Session, Setup, load_results, score};
use earprint_core::localize::{Classifier, Localizer, Recipe};

use super::*;

fn silence(frames: usize) -> [Vec<f32>; 1] {
    [vec![0.0; frames]]
}

#[test]
fn a_trial_starts_on_its_sample_as_the_quick_preset_s_key_says() {
    let (number, trial) = (1..)
        .zip(Plan::default().trials())
        .find(|(_, trial)| trial.condition == Condition::Kemar)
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
    scene.signals[0] = Signal::Point(Placement {
        direction: trial.direction(),
        distance_metres: 1.2,
        gain: db_to_gain(trial.level_db),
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
    assert!(rig.set("Trial", 5).play(&silence(48_000), 480) == first);
    for position in [96_000, 0, 480_000] {
        rig.audio.position = Some(position);
        assert!(rig.play(&silence(48_000), 480) == first, "at frame {position}");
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
    let ears = [Method::Kemar.synthesize(&Profile::default()).responses(RATE)];
    let model = Arc::new(
        Recipe::known(2, Classifier::FullGrid)
            .train(&ears, &mut |_| ControlFlow::Continue(()))
            .unwrap()
            .unwrap(),
    );
    let (folder, mut rig) = (tempfile::tempdir().unwrap(), Rig::mono());
    rig.edit(|state| state["plan"] = plan.to_toml().into());
    let setup = Setup {
        version: 1,
        listener: "simulated".into(),
        mode: Mode::TrialLane,
        plan: plan.clone(),
        profile: Profile::default(),
        sofa_files: Default::default(),
    };
    let mut session = Session::create(folder.path(), setup).unwrap();
    for (number, trial) in (1..).zip(plan.trials()) {
        let heard = rig.set("Trial", number).play(&silence(43_200), 4096);
        let mut listener = Localizer::new(model.clone(), RATE as u32, 1.0, 1.0).unwrap();
        listener.listen(&heard);
        let answer = listener.finish()[0].1.sources[0].direction.unwrap_or(Direction::FRONT);
        session
            .record(
                number,
                trial.condition.name(),
                [trial.azimuth, trial.elevation],
                [answer.azimuth(), answer.elevation()],
            )
            .unwrap();
    }
    let correct: Vec<_> = score(&load_results(&session.results).unwrap(), 20.0)
        .iter()
        .map(|score| score.figures[0].unwrap().value)
        .collect();
    assert!(
        correct[1] >= 80.0 && correct[1] >= correct[0] + 15.0,
        "the other head and its own: {correct:?}"
    );
}
