use super::*;
use crate::Error;
use crate::experiment::session::tests::start;
use crate::experiment::{Plan, load_results};
use crate::geometry::{HeadPose, Hemisphere};
use crate::heads::HeadChoice;

/// A run, and a player that does as it is told.
struct Booth {
    run: Run,
    playback: Playback,
    head_path: HeadPath,
    _folder: tempfile::TempDir,
}

impl Booth {
    fn new(mode: Mode, plan: &str) -> Self {
        Self::with_plan(mode, &Plan::parse(&format!("conditions = KEMAR\n{plan}")).unwrap())
    }

    fn with_plan(mode: Mode, plan: &Plan) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let playback = Playback::default();
        let run = Run::new(start(folder.path(), "L1", mode, plan), &playback);
        Self { run, playback, head_path: HeadPath::default(), _folder: folder }
    }

    fn hear_cue(&mut self) {
        self.playback.guided = self.presentation(self.run.cue());
    }

    fn presentation(&self, cue: Cue) -> Presentation {
        let Playback { now_seconds, head, .. } = self.playback;
        Presentation { cue, onset_seconds: now_seconds, seconds: 1.0, head }
    }

    /// The tracker sends this yaw and pitch, ten times a second.
    fn hold_head(&mut self, [yaw, pitch]: [f32; 2], seconds: f64) {
        let pose = HeadPose::new(yaw, pitch, 0.0);
        for _ in 0..(10.0 * seconds).round() as usize {
            self.playback.now_seconds += 0.1;
            self.head_path.0.push((self.playback.now_seconds, pose));
        }
        self.playback.head = Some(pose);
    }

    /// The cells of one column of the results.
    fn column(&self, heading: &str) -> Vec<String> {
        let mut file = csv::Reader::from_path(&self.run.session().results).unwrap();
        let index = file.headers().unwrap().iter().position(|other| other == heading).unwrap();
        file.records().map(|row| row.unwrap()[index].to_owned()).collect()
    }

    fn hear_lane(&mut self, trial: u32) {
        let cue = Cue { trial, serial: self.playback.lane.cue.serial + 1 };
        self.playback.lane = self.presentation(cue);
    }

    fn act(&mut self, action: Action) {
        if let Some(unsaved) = self.run.act(action, &self.playback) {
            self.run.finish_saving(unsaved.save(self.head_path.clone())).unwrap();
        }
    }

    fn answer(&mut self, angles: [f32; 2]) {
        self.act(Action::PointAzimuth(angles[0]));
        self.act(Action::PointElevation(angles[1], None));
        self.act(Action::Answer(angles));
    }

    fn prompt(&self) -> Prompt {
        self.run.prompt(&self.playback)
    }

    fn saved(&self) -> Vec<Answer> {
        load_results(&self.run.session().results).unwrap()
    }

    fn saved_responses(&self) -> Vec<(u32, [f32; 2])> {
        self.saved().iter().map(|answer| (answer.trial.unwrap(), answer.response)).collect()
    }
}

#[test]
fn a_guided_test_trains_with_feedback_and_rests_between_its_blind_trials() {
    let mut booth = Booth::new(Mode::Guided, "count = 3\ntraining = 7\nbreak_every = 2");
    assert_eq!(booth.prompt().stage, RunStage::Waiting(Wait::ForAudio));
    for trial in &booth.run.session().setup.plan.numbered()[3..] {
        booth.hear_cue();
        booth.answer([10.0, 0.0]);
        let target = [trial.azimuth, trial.elevation];
        assert_eq!(booth.prompt().stage, RunStage::Feedback { target, metres: None });
        booth.act(Action::Next);
    }
    for (rest, azimuth) in
        [(Some(Rest::AfterTraining), -30.0), (None, 5.0), (Some(Rest::Break), 9.0)]
    {
        if let Some(rest) = rest {
            assert_eq!(booth.prompt().stage, RunStage::Resting(rest));
            assert_eq!(booth.run.cue().trial, Cue::SILENCE);
            booth.act(Action::Next);
        }
        booth.hear_cue();
        assert_eq!(booth.prompt().stage, RunStage::Asking);
        booth.answer([azimuth, 0.0]);
    }
    assert_eq!(booth.saved_responses(), [(1, [-30.0, 0.0]), (2, [5.0, 0.0]), (3, [9.0, 0.0])]);
    assert!(booth.run.is_finished() && booth.run.cue().trial == 0);
}

#[test]
fn a_response_time_counts_from_the_first_of_the_replays() {
    let mut booth = Booth::new(Mode::Guided, "training = 0");
    booth.playback.now_seconds = 100.0;
    booth.hear_cue();
    for _ in 0..2 {
        booth.playback.now_seconds += 2.0;
        let before = booth.run.cue();
        booth.act(Action::Replay);
        assert!(booth.run.cue() != before && booth.run.cue().trial == 1);
        booth.hear_cue();
    }
    booth.playback.now_seconds += 0.25;
    booth.answer([0.0, 0.0]);
    let answer = &booth.saved()[0];
    assert_eq!((answer.response_seconds, answer.replays), (Some(4.25), Some(2)));
}

#[test]
fn only_a_whole_answer_that_was_on_the_screen_can_be_given() {
    let behind = Action::PointElevation(20.0, Some(Hemisphere::Back));
    for (actions, lack, tried) in [
        (&[behind][..], Lack::Azimuth, [0.0, 20.0]),
        (&[Action::PointAzimuth(30.0)], Lack::Elevation, [30.0, 0.0]),
        (&[Action::NudgeAzimuth(5.0)], Lack::Elevation, [5.0, 0.0]),
        (&[Action::PointAzimuth(30.0), behind], Lack::Agreement, [30.0, 20.0]),
        (&[behind, Action::PointAzimuth(30.0)], Lack::Agreement, [30.0, 20.0]),
    ] {
        let mut booth = Booth::new(Mode::Guided, "training = 0");
        booth.hear_cue();
        actions.iter().for_each(|&action| booth.act(action));
        assert_eq!(booth.prompt().pointer.whole(), Err(lack));
        booth.act(Action::Answer(tried));

        booth.act(Action::PointAzimuth(150.0));
        booth.act(behind);
        booth.act(Action::Answer([30.0, 20.0]));
        assert_eq!(booth.saved(), []);
        booth.act(Action::Answer([150.0, 20.0]));
        assert_eq!(booth.saved_responses(), [(1, [150.0, 20.0])]);
    }
}

#[test]
fn an_answer_stays_whole_and_with_its_trial_when_the_lane_steps() {
    let mut booth = Booth::new(Mode::TrialLane, "count = 4");
    booth.hear_lane(1);
    booth.act(Action::PointAzimuth(120.0));
    booth.hear_lane(2);
    assert_eq!(booth.prompt().overtaken, Some(1));
    booth.act(Action::PointElevation(40.0, None));
    booth.act(Action::Answer([120.0, 40.0]));

    assert_eq!(
        (booth.prompt().stage, booth.prompt().pointer),
        (RunStage::Asking, Pointer::default())
    );
    booth.act(Action::PointAzimuth(-10.0));
    booth.hear_lane(3);
    booth.act(Action::Discard);
    booth.answer([7.0, 8.0]);
    assert_eq!(booth.saved_responses(), [(1, [120.0, 40.0]), (3, [7.0, 8.0])]);
    assert_eq!(booth.prompt().missed, [2]);
}

#[test]
fn missed_trials_are_named_and_can_be_run_again() {
    let mut booth = Booth::new(Mode::TrialLane, "count = 7");
    for trial in 1..=6 {
        booth.hear_lane(trial);
        if [2, 6].contains(&trial) {
            booth.answer([0.0, 0.0]);
        }
    }
    assert_eq!(list_trials(&booth.prompt().missed), "1, 3 to 5");
    booth.act(Action::RunMissed);
    for trial in [1, 3, 4, 5] {
        assert_eq!(booth.run.cue().trial, trial);
        booth.hear_cue();
        booth.answer([0.0, 0.0]);
    }
    assert!(booth.run.cue().trial == 0 && booth.prompt().missed.is_empty());
    booth.hear_lane(7);
    booth.answer([0.0, 0.0]);
    assert!(booth.run.is_finished());
}

#[test]
fn the_lane_can_train_too() {
    let mut booth = Booth::new(Mode::TrialLane, "count = 1\ntraining = 2\ntraining_in_lane = true");
    for (trial, target) in [(1, [0.0, 0.0]), (2, [90.0, 0.0])] {
        booth.hear_lane(trial);
        booth.answer([1.0, 1.0]);
        let Prompt { stage, progress, .. } = booth.prompt();
        assert_eq!(stage, RunStage::Feedback { target, metres: None });
        assert_eq!(progress, RunProgress::Training { done: trial as usize - 1, count: 2 });
    }
    booth.hear_lane(3);
    assert!(booth.prompt().stage == RunStage::Asking && booth.prompt().missed.is_empty());
    booth.answer([2.0, 2.0]);
    assert_eq!(booth.saved_responses(), [(3, [2.0, 2.0])]);
}

#[test]
fn with_direct_lanes_an_answer_keeps_the_target_that_it_was_begun_on() {
    let mut booth = Booth::new(Mode::DirectLanes, "");
    booth.playback.direct = Some(Played { condition: HeadChoice::Kemar, angles: [30.0, 0.0] });
    booth.playback.direct_settings = "Room=0.30; Colour=0.50".to_owned();
    booth.act(Action::PointAzimuth(25.0));
    booth.playback.direct_settings.clear();
    booth.playback.direct = Some(Played { condition: HeadChoice::Personal, angles: [-90.0, 0.0] });
    booth.answer([25.0, 0.0]);
    let answer = &booth.saved()[0];
    assert_eq!((&*answer.condition, answer.target), ("KEMAR", [30.0, 0.0]));
    assert_eq!(booth.column("settings"), ["Room=0.30; Colour=0.50"]);
}

#[test]
fn an_answer_that_could_not_be_saved_can_be_given_again() {
    let mut booth = Booth::new(Mode::TrialLane, "count = 2");
    booth.hear_lane(2);
    booth.act(Action::PointAzimuth(0.0));
    booth.act(Action::PointElevation(20.0, None));
    let answer = Action::Answer([0.0, 20.0]);
    booth.run.act(answer, &booth.playback).unwrap();
    assert!(booth.run.act(answer, &booth.playback).is_none());
    assert!(booth.run.finish_saving(Err(Error::new("the disk is full"))).is_err());

    booth.act(answer);
    assert_eq!(booth.prompt().stage, RunStage::Waiting(Wait::ForNextTrial(2)));
}

#[test]
fn a_quick_test_stops_early_for_a_clear_difference_and_logs_only_sides() {
    let plan = QuickTest::plan([HeadChoice::Personal.into(), HeadChoice::Kemar.into()], 1);
    let mut booth = Booth::with_plan(Mode::Quick, &plan);
    while !booth.run.is_finished() {
        booth.hear_cue();
        let trial = *booth.run.session().trial(booth.run.cue().trial).unwrap();
        let target = [trial.azimuth, trial.elevation];
        booth.act(Action::Choose(if trial.condition == 1 {
            Hemisphere::of(target)
        } else {
            Hemisphere::Back
        }));
    }
    // Each round gives KEMAR four wins, and mid-p first falls below 0.002 at nine in a row.
    let answers = booth.saved();
    assert!(answers.len() == 48 && answers.iter().all(|answer| answer.is_side_only));
    let verdict = QuickTest::recognise(&answers).unwrap().verdict().unwrap();
    assert_eq!(verdict.better_head(), Some("KEMAR"));
}

#[test]
fn distance_and_ratings_follow_the_direction_have_no_default_and_can_be_taken_back() {
    let plan = "training = 0\ndistance = 3\nask_distance = true\nratings = externalisation\n\
        [[rating]]\nname = 'Sure of it'\nquestion = 'How sure?'\nlabels = No, Yes\npoints = 5";
    let mut booth = Booth::new(Mode::Guided, plan);
    booth.hear_cue();
    booth.playback.now_seconds = 2.0;
    booth.answer([10.0, 0.0]);
    booth.playback.now_seconds = 9.0;
    let asked = |booth: &Booth| match booth.prompt().stage {
        RunStage::Marking { scale, mark } => (scale.name, mark),
        other => panic!("{other:?}"),
    };
    booth.act(Action::Next);
    assert_eq!(asked(&booth), ("Distance".into(), None));
    for action in [Action::MarkAt(1.0), Action::Next, Action::MarkAt(0.2), Action::Next] {
        booth.act(action);
    }
    booth.act(Action::Back);
    assert_eq!(asked(&booth), ("Externalisation".into(), Some(20.0)));
    for action in [Action::NudgeMark(2), Action::Next, Action::MarkAt(0.7)] {
        booth.act(action);
    }
    assert_eq!(booth.saved(), []);
    booth.run.act(Action::Next, &booth.playback).unwrap();
    assert!(booth.run.finish_saving(Err(Error::new("the disk is full"))).is_err());
    booth.act(Action::Next);
    for (heading, cell) in [
        ("target_distance_m", "3"),
        ("response_distance_m", "50"),
        ("rating_externalisation", "24"),
        ("rating_sure_of_it", "4"),
        ("response_time_s", "2.00"),
    ] {
        assert_eq!(booth.column(heading), [cell]);
    }
}

#[test]
fn a_sitting_opens_with_instructions_level_and_centring_and_keeps_the_gain_that_was_set() {
    let plan = "instructions = Sit still.\nset_level = true\nface_ahead = true\ntraining = 0";
    for mode in [Mode::Guided, Mode::TrialLane] {
        let mut booth = Booth::new(mode, plan);
        booth.playback.gain_db = -7.5;
        for (rest, trial) in [
            (Rest::Instructions, Cue::SILENCE),
            (Rest::Level, Cue::LEVEL),
            (Rest::Centring, Cue::SILENCE),
            // There is nothing to centre until the tracker sends.
            (Rest::Centring, Cue::SILENCE),
        ] {
            assert_eq!(
                (booth.prompt().stage, booth.run.cue().trial),
                (RunStage::Resting(rest), trial)
            );
            booth.act(Action::Next);
        }
        booth.hold_head([0.0, 0.0], 0.1);
        booth.act(Action::Next);
        assert_eq!(booth.run.cue().trial, u32::from(mode == Mode::Guided));
        booth.hear_cue();
        booth.hear_lane(1);
        booth.answer([0.0, 0.0]);

        let resumed = Session::open(&booth.run.session().results).unwrap();
        assert_eq!(resumed.setup.sittings[0].rig.gain_db, -7.5);
        assert_eq!(Run::new(resumed, &booth.playback).rests, [Rest::Instructions, Rest::Centring]);
    }
}

/// With the tracker centred, and the first trial due.
fn tracked_booth(mode: Mode, plan: &str) -> Booth {
    let mut booth = Booth::new(mode, &format!("training = 0\n{plan}"));
    booth.hold_head([0.0, 0.0], 1.0);
    booth.act(Action::Next);
    booth
}

#[test]
fn a_still_trial_is_marked_if_the_head_turned_while_it_sounded() {
    let mut booth = tracked_booth(Mode::Guided, "face_ahead = true");
    // The sound lasts a second. The head turns after it, a little within it, and far within it.
    for (wait_seconds, yaw) in [(1.2, 40.0), (0.5, 4.0), (0.5, 12.0)] {
        booth.hold_head([0.0, 0.0], 0.3);
        booth.hear_cue();
        booth.hold_head([0.0, 0.0], wait_seconds);
        booth.hold_head([yaw, 0.0], 1.0);
        booth.answer([0.0, 0.0]);
    }
    // It turns only in a replay.
    booth.hear_cue();
    booth.hold_head([12.0, 0.0], 2.0);
    booth.act(Action::Replay);
    booth.hear_cue();
    booth.hold_head([12.0, 9.0], 2.0);
    booth.answer([0.0, 0.0]);
    // The tracker is silent for the sound.
    booth.hear_cue();
    booth.playback.now_seconds += 1.5;
    booth.hold_head([12.0, 9.0], 0.2);
    booth.answer([0.0, 0.0]);
    assert_eq!(booth.column("head_turn_deg"), ["0", "4", "12", "9", ""]);
    assert_eq!(booth.column("head_moved"), ["false", "false", "true", "true", ""]);
}

#[test]
fn the_head_s_path_is_kept_once_for_a_trial_whose_first_save_failed() {
    let mut booth = tracked_booth(Mode::Guided, "tracking = true");
    let results = booth.run.session().results.clone();
    let file = results.with_file_name("head-paths").join(results.file_name().unwrap());
    std::fs::create_dir(file.parent().unwrap()).unwrap();
    std::fs::write(&file, "trial,time_s,yaw,pitch,roll,sounding\n1,0.000,9,9,9,true\n1,0.")
        .unwrap();
    booth.playback.now_seconds += 0.05;
    booth.hear_cue();
    booth.hold_head([20.0, -5.0], 1.2);
    booth.answer([0.0, 0.0]);

    let text = std::fs::read_to_string(&file).unwrap();
    let rows = Vec::from_iter(text.lines());
    assert_eq!(rows[1..3], ["1,-0.050,0,0,0,false", "1,0.100,20,-5,0,true"]);
    assert_eq!(rows[13..], ["1,1.200,20,-5,0,false"]);
    let cells = ["tracking", "head_moved"].map(|heading| booth.column(heading).remove(0));
    assert_eq!(cells, ["true", ""]);
}

#[test]
fn the_head_points_from_where_it_was_for_a_still_sound_and_in_the_room_for_a_tracked_one() {
    for (tracking, response) in [(false, [96.0, 30.0]), (true, [100.0, 30.0])] {
        let mut booth =
            tracked_booth(Mode::Guided, &format!("pointing = head\ntracking = {tracking}"));
        booth.hold_head([4.0, 0.0], 0.5);
        booth.hear_cue();
        booth.hold_head([100.0, 30.0], 0.5);
        assert_eq!(booth.prompt().pointer.whole(), Ok(response));
        booth.playback.head = None;
        booth.answer([0.0, 0.0]);
        assert_eq!(booth.prompt().stage, RunStage::Waiting(Wait::ForTracker));
        booth.hold_head([100.0, 30.0], 0.5);
        booth.answer([0.0, 0.0]);
        assert_eq!(booth.saved_responses(), [(1, response)]);
    }
}

#[test]
fn a_tracked_trial_that_the_lane_played_without_the_tracker_is_not_asked() {
    let mut booth = tracked_booth(Mode::TrialLane, "tracking = true");
    booth.playback.head = None;
    booth.hear_lane(1);
    booth.hold_head([0.0, 0.0], 0.5);
    assert_eq!(booth.prompt().stage, RunStage::Waiting(Wait::ForLane));
    booth.hear_lane(2);
    assert_eq!((booth.prompt().stage, booth.prompt().missed), (RunStage::Asking, vec![1]));
}
