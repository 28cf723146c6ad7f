//! Listening tests, from the start button to the scores.

use std::path::Path;
use std::time::Duration;

use earprint_core::dsp::energy;
use earprint_core::experiment::{Condition, Plan, load_results};
use earprint_core::geometry::Direction;
use earprint_core::swm::Measure;
use egui::{Key, vec2};
use egui_kittest::kittest::Queryable;

use super::studio::{Studio, alone, clicks};
use crate::host::parameters::Hrtf;

impl Studio {
    fn point(&mut self, [azimuth, elevation]: [f32; 2]) {
        self.press(self.on_dial(
            "Top view",
            -0.9 * vec2(azimuth.to_radians().sin(), azimuth.to_radians().cos()),
        ));
        self.press(self.on_dial("Side view", vec2(0.0, -elevation.to_radians().sin())));
    }

    fn start_test(&mut self, folder: &Path, button: &str) {
        self.click("Test");
        self.type_into("Folder", folder.to_str().unwrap());
        self.click(button);
    }
}

#[test]
fn a_quick_test_survives_a_crash_halfway_and_is_scored_from_its_answers() {
    let (_turn, folder, trials) = (alone(), tempfile::tempdir().unwrap(), Plan::default().trials());
    // Right with Personal, front for back with KEMAR, and up for down otherwise.
    let response = |index: usize| match trials[index] {
        trial if trial.condition == Condition::Personal => [trial.azimuth, trial.elevation],
        trial if trial.condition == Condition::Kemar => [180.0 - trial.azimuth, trial.elevation],
        trial => [trial.azimuth, -trial.elevation],
    };
    let answer = |studio: &mut Studio, index: usize| {
        studio.wait_until("a trial", |studio| {
            studio.shows(&format!("{index} of 72 answered")) && studio.shows("Where was the sound?")
        });
        assert!(
            !studio.shows("Personal")
                && !studio.shows("KEMAR")
                && studio.instance.values().trial == 0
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
        studio.click("Answer");
        studio.click("Next");
    }
    (0..36).for_each(|index| answer(&mut studio, index));
    studio.wait_for("36 of 72 answered");
    assert!(energy(&studio.heard[0]) > 0.0 && studio.instance.live.meters.levels().are_at_rest());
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
            (Some(index as u32 + 1), trial.condition.name(), [trial.azimuth, trial.elevation])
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
        near_plane(Condition::Kemar, Direction::FRONT),
        24,
        near_plane(Condition::PublishedSwm, Direction::UP),
        24,
        0,
        0,
        0,
        0,
        24,
    ]
    .map(rate);
    assert!(
        cells.len() >= 9 && cells.iter().zip(&expected).all(|(cell, rate)| cell.starts_with(rate)),
        "{cells:?} against {expected:?}"
    );
}

#[test]
fn answers_attach_to_what_the_host_s_lanes_played() {
    let _turn = alone();
    let mut studio = Studio::new(false);
    let folder = tempfile::tempdir().unwrap();
    let last_answer = |studio: &Studio| {
        let notice = studio.instance.notice.lock().clone().unwrap().unwrap();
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
    studio.automate(|parameters| &parameters.hrtf, Hrtf(Condition::SofaB));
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
    let _turn = alone();
    let mut studio = Studio::new(false);
    let folder = tempfile::tempdir().unwrap();
    studio.track = clicks();
    studio.start_test(folder.path(), "Start test");
    studio.wait_for("Where was the sound?");
    assert!(studio.energy_of_next(100) > 0.0);

    std::thread::sleep(Duration::from_secs(1));
    assert_eq!(studio.energy_of_next(20), 0.0);
    studio.step();
    studio.engine.reset();
    assert_eq!(studio.energy_of_next(20), 0.0);
    assert!(studio.editor_has_keyboard());

    studio.instance.close_editor();
    assert!(studio.energy_of_next(20) > 0.0);
    studio.wait_for("Resume");
}
