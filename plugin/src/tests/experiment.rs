//! Listening tests, from the start button to the scores.

use std::path::Path;
use std::time::Duration;

use earprint_core::dsp::energy;
use earprint_core::experiment::{Answer, Plan, Session, load_results};
use earprint_core::geometry::{Direction, Hemisphere};
use earprint_core::heads::HeadChoice;
use earprint_core::swm::Measure;
use egui::{Key, vec2};
use egui_kittest::kittest::Queryable;

use super::studio::{Studio, clicks};
use crate::parameters::Hrtf;
use crate::project::Edit;
use crate::services::supply::Handover;

/// The usual plan's conditions.
const PERSONAL: usize = 0;
const PUBLISHED: usize = 1;
const KEMAR: usize = 2;

impl Studio {
    pub fn point(&mut self, [azimuth, elevation]: [f32; 2]) {
        self.press(self.on_dial(
            "Top view",
            -0.9 * vec2(azimuth.to_radians().sin(), azimuth.to_radians().cos()),
        ));
        self.press(self.on_dial("Side view", vec2(0.0, -elevation.to_radians().sin())));
        self.wait_for("°, elevation");
    }

    pub fn set_plan(&mut self, text: &str) {
        self.instance.edit(Edit::Plan(Box::new(Plan::parse(text).unwrap())));
        self.settle();
    }

    /// Long enough for a trial that could be heard to have been.
    fn linger(&mut self) {
        (0..20).for_each(|_| self.step());
    }

    pub fn start_test(&mut self, folder: &Path, button: &str) {
        self.click("Test");
        self.type_into("Folder", folder.to_str().unwrap());
        self.click(button);
    }
}

#[test]
fn a_test_survives_a_crash_halfway_and_is_scored_from_its_answers() {
    let (folder, trials) = (tempfile::tempdir().unwrap(), Plan::default().trials());
    // Right with Personal, front for back with KEMAR, and up for down otherwise.
    let response = |index: usize| match trials[index] {
        trial if trial.condition == PERSONAL => [trial.azimuth, trial.elevation],
        trial if trial.condition == KEMAR => [180.0 - trial.azimuth, trial.elevation],
        trial => [trial.azimuth, -trial.elevation],
    };
    let answer = |studio: &mut Studio, index: usize| {
        studio.wait_until("a trial", |studio| {
            studio.shows(&format!("{index} of 72 answered")) && studio.shows("Where was the sound?")
        });
        assert!(
            !studio.shows("Personal")
                && !studio.shows("KEMAR")
                && studio.instance.audio.values().trial == 0
        );
        studio.point(response(index));
        if index.is_multiple_of(2) {
            studio.click("Answer")
        } else {
            studio.window.key_press(Key::Enter)
        }
    };
    let mut studio = Studio::new(false);
    studio.type_into("Head width value", "16");
    studio.start_test(folder.path(), "Start test");
    for _ in 0..5 {
        studio.wait_for("Where was the sound?");
        studio.window.key_press(Key::ArrowLeft);
        studio.window.key_press(Key::ArrowUp);
        studio.wait_for("Azimuth 5°, elevation 5°");
        studio.click("Answer");
        studio.click("Next");
    }
    studio.click("Go on");
    (0..36).for_each(|index| answer(&mut studio, index));
    studio.wait_for("36 of 72 answered");
    assert!(energy(&studio.heard[0]) > 0.0 && studio.snapshot().levels.are_at_rest());
    drop(studio);

    let mut studio = Studio::new(false);
    studio.start_test(folder.path(), "Restore and resume");
    (36..72).for_each(|index| answer(&mut studio, index));
    studio.wait_for("Personal is correct more often than KEMAR");
    assert_eq!(
        studio.instance.project.state().profile.measurements.get(Measure::HEAD_WIDTH),
        Some(16.0)
    );

    let file = std::fs::read_dir(folder.path())
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .find(|path| path.extension().unwrap() == "csv");
    let answers = load_results(&file.unwrap()).unwrap();
    assert_eq!(answers.len(), 72);
    for (index, (answer, trial)) in answers.iter().zip(&trials).enumerate() {
        assert_eq!(
            (answer.trial, &*answer.condition, answer.target),
            (
                Some(index as u32 + 1),
                Plan::default().conditions[trial.condition].name(),
                [trial.azimuth, trial.elevation]
            )
        );
        assert!(
            answer.directions()[1].angle_to(Direction::new(response(index)[0], response(index)[1]))
                < 0.1
        );
    }
    // A mirrored answer is still correct if its target lies within 10° of the mirror.
    let near_plane = |condition, normal| {
        trials
            .iter()
            .filter(|trial| {
                trial.condition == condition
                    && (trial.direction().angle_to(normal) - 90.0).abs() <= 10.0005
            })
            .count()
    };
    let rate = |count: usize| format!("{:.1} (", 100.0 * count as f32 / 24.0);
    let cells = Vec::from_iter(
        studio
            .window
            .get_all_by_label_contains(" to ")
            .filter_map(|node| node.value())
            .filter(|text| text.starts_with(char::is_numeric) && text.contains('(')),
    );
    let expected = [
        24,
        near_plane(PUBLISHED, Direction::UP),
        near_plane(KEMAR, Direction::FRONT),
        0,
        0,
        24,
        0,
        24,
        0,
    ]
    .map(rate);
    assert!(
        cells.len() >= 9 && cells.iter().zip(&expected).all(|(cell, rate)| cell.starts_with(rate)),
        "{cells:?} against {expected:?}"
    );
}

#[test]
fn answers_attach_to_what_the_host_s_lanes_played() {
    let mut studio = Studio::new(false);
    let folder = tempfile::tempdir().unwrap();
    let last_answer = |studio: &Studio| {
        let notice = studio.snapshot().notice.unwrap().unwrap();
        load_results(Path::new(notice.split_once(" in ").unwrap().1.trim_end_matches('.')))
            .unwrap()
            .pop()
            .unwrap()
    };
    studio.start_test(folder.path(), "Follow the Trial lane");
    studio.wait_for("Waiting for the Trial lane");
    // The lane ramps back to 0, through trials that are too short to be heard.
    for trial in (0..=7).rev() {
        studio.automate(|parameters| &parameters.trial, trial);
        studio.wait_for("Where was the sound?");
    }
    studio.point([10.0, 20.0]);
    studio.click("Answer");
    studio.wait_for("Trial 7 is answered");
    studio.click("Pause");
    let (answer, trial) = (last_answer(&studio), Plan::default().trials()[6]);
    assert_eq!(
        (answer.trial, answer.target, answer.response),
        (Some(7), [trial.azimuth, trial.elevation], [10.0, 20.0])
    );

    // The empty slot plays Personal, and the lanes move on in the silence before the answer.
    studio.click("Follow direct lanes");
    studio.wait_for("Waiting for sound");
    studio.wait_until("the track is a point", |studio| {
        studio.instance.audio.values().panning.width == 0.0
    });
    studio.automate(|parameters| &parameters.hrtf, Hrtf(HeadChoice::SofaB));
    for (track, azimuth) in [(clicks(), -45.0), ([vec![0.0], vec![0.0]], 90.0)] {
        studio.track = track;
        studio.automate(|parameters| &parameters.objects[0].azimuth, azimuth);
        studio.wait_for("Where was the sound?");
    }
    studio.point([0.0, 0.0]);
    studio.click("Answer");
    studio.wait_for("Answer 2");
    studio.click("Finish");
    assert_eq!(
        (&*last_answer(&studio).condition, last_answer(&studio).target),
        ("Personal", [-45.0, 0.0])
    );
}

#[test]
fn neither_a_stalled_window_nor_a_reset_unmutes_the_track_or_replays_a_trial() {
    let mut studio = Studio::new(false);
    let folder = tempfile::tempdir().unwrap();
    studio.track = clicks();
    studio.start_test(folder.path(), "Start test");
    studio.wait_for("Where was the sound?");
    assert!(studio.energy_of_next(100) > 0.0);

    std::thread::sleep(Duration::from_secs(1));
    assert_eq!(studio.energy_of_next(20), 0.0);
    studio.step();
    studio.callback.reset();
    assert_eq!(studio.energy_of_next(20), 0.0);
    assert!(studio.editor_takes_all_keys());

    studio.instance.close_editor();
    assert_eq!(studio.energy_of_next(20), 0.0);
    studio.wait_for("Resume");
}

#[test]
fn a_double_click_on_pause_leaves_bypass_alone_and_a_later_click_there_does_not() {
    let mut studio = Studio::new(false);
    let folder = tempfile::tempdir().unwrap();
    studio.step();
    let bypass = studio.window.get_by_label("Bypass").rect();
    studio.start_test(folder.path(), "Start test");
    studio.wait_for("Where was the sound?");
    let both = studio.window.get_by_label("Pause").rect().intersect(bypass);
    assert!(both.is_positive(), "the two no longer overlap, so this test needs another pair");

    studio.click_in_frames(both.center(), 2);
    studio.wait_for("Resume");
    assert!(!studio.snapshot().values.is_bypassed);
    studio.linger();
    studio.click_in_frames(both.center(), 1);
    assert!(studio.snapshot().values.is_bypassed);
}

/// Of the latest test in the folder.
fn saved(folder: &Path) -> Vec<Answer> {
    Session::all_in(folder).remove(0).unwrap().answers
}

#[test]
fn a_click_in_one_view_alone_is_no_answer() {
    let mut studio = Studio::new(false);
    let folder = tempfile::tempdir().unwrap();
    studio.set_plan("training = 0");
    studio.start_test(folder.path(), "Start test");
    for (view, offset, request) in [
        ("Side view", vec2(-0.9, 0.0), "Now point in the top view"),
        ("Top view", vec2(0.0, -0.9), "Now point in the side view"),
    ] {
        studio.wait_for("Where was the sound?");
        studio.press(studio.on_dial(view, offset));
        studio.wait_for(request);
        studio.window.key_press(Key::Enter);
        studio.click("Answer");
        studio.linger();
        assert!(studio.shows(request));
        studio.point([180.0, 0.0]);
        studio.press(studio.on_dial("Side view", vec2(0.9, 0.0)));
        studio.wait_for("One view says in front");
        studio.point([180.0, 30.0]);
        studio.click("Answer");
    }
    studio.wait_for("2 of 72 answered");
    let answers = saved(folder.path());
    assert!(answers.iter().all(|answer| answer.response == [180.0, 30.0]), "{answers:?}");
    assert!(answers[0].response_seconds > Some(0.0) && answers[0].replays == Some(0));
}

#[test]
fn a_slow_answer_keeps_its_trial_and_the_trial_that_it_cost_is_run_again() {
    let mut studio = Studio::new(false);
    let folder = tempfile::tempdir().unwrap();
    studio.set_plan("conditions = KEMAR\ncount = 3");
    studio.start_test(folder.path(), "Follow the Trial lane");
    studio.wait_for("Waiting for the Trial lane");
    studio.automate(|parameters| &parameters.trial, 1);
    studio.wait_for("Where was the sound?");
    studio.press(studio.on_dial("Top view", vec2(-0.9, 0.0)));
    for trial in [2, 3] {
        studio.automate(|parameters| &parameters.trial, trial);
        studio.linger();
    }
    assert!(studio.shows("still for trial 1") && studio.shows("Missed: 2"));
    studio.press(studio.on_dial("Side view", vec2(0.0, -0.5)));
    studio.wait_for("Azimuth 90°, elevation 30°");
    studio.click("Answer");

    studio.wait_for("Where was the sound?");
    studio.point([3.0, 0.0]);
    studio.click("Answer");
    studio.wait_for("Trial 3 is answered");
    studio.click("Run missed trials");
    studio.wait_for("Where was the sound?");
    studio.point([2.0, 0.0]);
    studio.click("Answer");
    studio.wait_for("Results");
    let rows: Vec<_> =
        saved(folder.path()).iter().map(|it| (it.trial.unwrap(), it.response)).collect();
    assert_eq!(rows, [(1, [90.0, 30.0]), (3, [3.0, 0.0]), (2, [2.0, 0.0])]);
}

#[test]
fn a_silent_track_is_no_stimulus_and_an_empty_slot_no_condition() {
    let mut studio = Studio::new(false);
    let folder = tempfile::tempdir().unwrap();
    studio.set_plan("conditions = KEMAR, SOFA B");
    studio.start_test(folder.path(), "Start test");
    studio.wait_for("The condition SOFA B: SOFA B is empty");
    assert!(Session::all_in(folder.path()).is_empty());

    studio.set_plan("stimulus = track");
    studio.click("Start test");
    studio.wait_for("Waiting for sound on the track");
    studio.linger();
    assert!(!studio.shows("Where was the sound?"));
    studio.track = clicks();
    studio.wait_for("Where was the sound?");
}

#[test]
fn a_test_names_its_ears_and_goes_on_only_at_its_own_gain_and_number() {
    let mut studio = Studio::new(false);
    let folder = tempfile::tempdir().unwrap();
    let profile = earprint_core::swm::Profile::parse("name = Sam\nhead_width = 16").unwrap();
    studio.instance.edit(Edit::Profile(Box::new(profile)));
    studio.set_plan("order = blocked\ntraining = 0");
    studio.click("Test");
    studio.wait_for("Sam (1 measurement)");
    studio.start_test(folder.path(), "Start test");
    studio.wait_for("Where was the sound?");
    studio.point([0.0, 0.0]);
    studio.click("Answer");
    studio.wait_for("1 of 72 answered");

    studio.automate(|parameters| &parameters.gain, -6.0);
    studio.wait_for("Gain was 0.0 dB, and is now -6.0 dB");
    studio.click("Pause");
    studio.click("Resume");
    studio.wait_for("That test cannot go on as it began: Gain was");
    studio.automate(|parameters| &parameters.gain, 0.0);
    studio.type_into("Listener", "Kim");
    studio.wait_for("participant 1 was tested with these ears");
    studio.click("Start test");
    studio.wait_for("Participant 1 is participant 1. The first free number is 2.");
    studio.type_into("Listener", "part");
    studio.click("Resume");
    studio.wait_for("1 of 72 answered");
    assert_eq!(Session::all_in(folder.path()).remove(0).unwrap().setup.sittings.len(), 2);
}

#[test]
fn the_quick_test_names_the_better_head_and_leaves_the_plan_alone() {
    let mut studio = Studio::new(false);
    let folder = tempfile::tempdir().unwrap();
    studio.start_test(folder.path(), "Quick test");
    // This listener hears everything behind them with KEMAR, and makes no mistake with Personal.
    for done in 0..48 {
        studio.wait_until("a trial", |studio| {
            studio.shows(&format!("{done} answered")) && studio.shows("in front of you")
        });
        let Handover { state, prepared } = studio.instance.supply.current().unwrap();
        let number = studio.instance.audio.live.trials.guided.load().cue.trial;
        let (trial, head, _) = prepared.running_trials.get(number).unwrap();
        let is_kemar = head.recipe == state.recipe(HeadChoice::Kemar);
        if !is_kemar && Hemisphere::of([trial.azimuth, 0.0]) == Hemisphere::Front {
            studio.window.key_press(Key::ArrowUp);
        } else {
            studio.click("Behind");
        }
    }
    studio.wait_for("Personal suits you better");
    assert!(studio.shows("0 of 24 trials with Personal, and in 12 with KEMAR"));
    assert_eq!(studio.instance.project.state().plan, Plan::default());
}

#[test]
fn a_test_that_the_first_release_began_goes_on_with_its_heads_and_its_columns() {
    let folder = tempfile::tempdir().unwrap();
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/tests/fixtures/v1");
    for name in ["results.csv", "results.setup.toml"] {
        std::fs::copy(fixtures.join(name), folder.path().join(name)).unwrap();
    }
    let mut studio = Studio::new(false);
    studio.start_test(folder.path(), "Restore and resume");
    studio.wait_for("Where was the sound?");
    studio.point([0.0, 0.0]);
    studio.click("Answer");
    studio.wait_for("5 of 24 answered");
    let profile = studio.instance.project.state().profile.clone();
    assert_eq!((&*profile.name, profile.emphasis_pct), ("Fixture", 0.0));
    let session = Session::all_in(folder.path()).remove(0).unwrap();
    assert_eq!((session.answers[4].trial, session.setup.profile), (Some(5), profile));
}

#[test]
fn a_condition_is_added_named_and_removed_in_the_window() {
    let mut studio = Studio::new(false);
    studio.set_plan("conditions = KEMAR");
    studio.click("Test");
    studio.click("Add a head");
    studio.click("Sparse weights");
    studio.type_into("Name of condition 2", "kemar");
    studio.wait_for("among the conditions twice");
    studio.type_into("Name of condition 2", "KEMAR 2 ");
    studio.click("Remove KEMAR");
    let expected = Plan::parse("[[condition]]\nname = KEMAR 2\nmethod = sparse").unwrap();
    studio.wait_until("the new plan", |studio| studio.instance.project.state().plan == expected);
}
