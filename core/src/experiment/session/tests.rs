use std::sync::Arc;

use super::sheet::{COLUMNS, FIRST_COLUMNS};
use super::*;
use crate::brir::{MeasuredRoom, Orientation, StoredRoom};
use crate::experiment::{Attachment, Loaded, Material, Repertoire, load_results};
use crate::files::Correction;
use crate::geometry::{Direction, fibonacci_sphere};
use crate::hrtf::{ImportedHrtf, sofa, sphere};
use crate::swm::Profile;

/// For tests that play nothing.
pub fn start(folder: &Path, listener: &str, mode: Mode, plan: &Plan) -> Session {
    let rig = Rig {
        release: String::new(),
        rate: 48_000,
        gain_db: 0.0,
        correction: None,
        heads: Vec::new(),
        stimuli: Vec::new(),
        rooms: Vec::new(),
    };
    Session::create(folder, Setup::new(listener, mode, plan, &Profile::default()), rig).unwrap()
}

fn answer(session: &mut Session, number: u32, azimuth: f32) {
    let blank = session.blank_answer(number);
    let answer = Answer { response: [azimuth, 0.0], response_seconds: Some(12.5), ..blank };
    session.record(Report { answer, ..Report::default() }).unwrap();
}

#[test]
fn a_test_resumes_from_its_files_and_a_second_one_leaves_them_alone() {
    let folder = tempfile::tempdir().unwrap();
    let begin = || start(folder.path(), "=SUM(A1), \"../x\"", Mode::Guided, &Plan::default());
    let mut first = begin();
    answer(&mut first, 1, -40.5);
    let written = fs::read_to_string(&first.results).unwrap();
    assert!(written.lines().nth(1).unwrap().starts_with("\"'=SUM"), "{written}");

    assert_eq!(begin().results.parent(), Some(folder.path()));
    assert_eq!(fs::read_to_string(&first.results).unwrap(), written);
    let mut found = Session::all_in(folder.path()).into_iter().flatten();
    let resumed = found.find(|session| session.results == first.results).unwrap();
    assert_eq!(resumed.next_trial(), Some(2));
    assert_eq!((resumed.setup, resumed.answers), (first.setup, first.answers));
}

#[test]
fn a_row_that_was_torn_anywhere_is_asked_again() {
    let folder = tempfile::tempdir().unwrap();
    let mut session = start(folder.path(), "L1", Mode::Guided, &Plan::default());
    answer(&mut session, 1, 1.0);
    let first_row_end = fs::read(&session.results).unwrap().len();
    answer(&mut session, 2, 30.0);
    let whole = fs::read_to_string(&session.results).unwrap();
    for end in first_row_end..whole.len() {
        fs::write(&session.results, &whole[..end]).unwrap();
        let mut resumed = Session::open(&session.results).unwrap();
        let is_kept = ["", "\n"].contains(&&whole[end..]);
        assert_eq!(resumed.next_trial(), Some(if is_kept { 3 } else { 2 }), "{}", &whole[..end]);
        if end % 16 == 0 {
            answer(&mut resumed, 3, 60.0);
            assert_eq!(load_results(&session.results).unwrap(), resumed.answers);
        }
    }
}

#[test]
fn a_file_of_the_first_release_keeps_its_answers_and_gains_the_new_columns() {
    let folder = tempfile::tempdir().unwrap();
    let mut session = start(folder.path(), "L1", Mode::Guided, &Plan::default());
    let header = COLUMNS[..FIRST_COLUMNS].join(",");
    let whole_row = "L1,1,KEMAR,0,0,30,4,2026-12-31T12:53:10Z";
    fs::write(&session.results, format!("{header}\n{whole_row}\nL1,2,KEMAR,0,0,30,4")).unwrap();
    answer(&mut session, 2, 60.0);

    let text = fs::read_to_string(&session.results).unwrap();
    let [header, old, new] = Vec::from_iter(text.lines())[..] else { panic!("{text}") };
    assert_eq!([header, old], [COLUMNS.join(","), format!("{whole_row},,,,")]);
    assert!(new.starts_with("L1,2,") && new.ends_with("Z,,,,12.50"), "{new}");
    assert_eq!(Session::open(&session.results).unwrap().next_trial(), Some(3));
}

#[test]
fn direct_lanes_that_the_second_release_began_gain_their_settings() {
    let folder = tempfile::tempdir().unwrap();
    let mut session = start(folder.path(), "L1", Mode::DirectLanes, &Plan::default());
    let old_row = "L1,1,KEMAR,0.0,0.0,30.0,4.0,2026-12-31T12:53:10Z,track,,,";
    fs::write(&session.results, format!("{}\n{old_row}\n", COLUMNS.join(","))).unwrap();
    let answer = session.blank_answer(2);
    session.record(Report { answer, settings: "Room=0.30".into(), ..Report::default() }).unwrap();

    let text = fs::read_to_string(&session.results).unwrap();
    let [header, old, new] = Vec::from_iter(text.lines())[..] else { panic!("{text}") };
    assert!(header.ends_with(",replays,settings,response_time_s") && new.ends_with(",Room=0.30,"));
    assert_eq!(old, format!("{old_row},"));
}

#[test]
fn two_editors_on_one_test_do_not_answer_a_trial_twice() {
    let folder = tempfile::tempdir().unwrap();
    let mut one = start(folder.path(), "L1", Mode::Guided, &Plan::default());
    let mut other = one.clone();
    answer(&mut one, 1, 1.0);
    answer(&mut other, 1, 2.0);
    assert_eq!(Session::open(&one.results).unwrap().answers, one.answers);
}

#[test]
fn a_test_goes_on_only_if_what_it_plays_sounds_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let own_sofa = |directions| {
        let file = folder.path().join("own.sofa");
        let ears = sphere::ears(fibonacci_sphere(directions).collect(), 16_000.0);
        fs::write(&file, sofa::encode(&ears, "", "").unwrap()).unwrap();
        Some(Arc::new(ImportedHrtf::load(&file).unwrap()))
    };
    let (own, namesake) = (own_sofa(200), own_sofa(210));
    let plan = Plan::parse("conditions = SOFA A").unwrap();
    let profile = Profile::default();
    let rig = |slots, rate, gain_db, correction: &str| {
        let repertoire = Repertoire::new(&plan, Loaded { profile: &profile, slots: &slots }, rate);
        let correction = Correction::parse(correction).ok();
        Rig::new(&repertoire, gain_db, correction.map(|it| Material::of_correction("hd.txt", &it)))
    };
    let bass = "Filter 1: ON PK Fc 100 Hz Gain -3 dB Q 1";
    let usual = [own.clone(), None];
    let first = rig(usual.clone(), 16_000.0, -3.0, bass).unwrap();
    let setup = Setup::new("L1", Mode::Guided, &plan, &profile);
    let results = Session::create(folder.path(), setup, first.clone()).unwrap().results;
    let session = Session::open(&results).unwrap();

    let with_unused_slot = rig([own, namesake.clone()], 16_000.0, -3.0, bass).unwrap();
    assert_eq!(session.require_same(&with_unused_slot), Ok(()));
    let mut upgraded = Rig { release: "9.0.0".into(), ..first };
    assert_eq!(session.require_same(&upgraded), Ok(()));
    upgraded.heads[0].levels_db[0] += 1.0;
    for (changed, cause) in [
        (Ok(upgraded), "what it was in Earprint"),
        (rig([namesake, None], 16_000.0, -3.0, bass), "SOFA A is not what it was (own.sofa"),
        (rig([None, None], 16_000.0, -3.0, bass), "SOFA A is empty"),
        (rig(usual.clone(), 8000.0, -3.0, bass), "was 16000 Hz"),
        (rig(usual.clone(), 16_000.0, 0.0, bass), "Gain was -3.0 dB"),
        (rig(usual.clone(), 16_000.0, -3.0, ""), "is now off"),
        (rig(usual, 16_000.0, -3.0, &bass.replace("-3", "-4")), "another file of that name"),
    ] {
        let error = changed.and_then(|rig| session.require_same(&rig)).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_test_goes_on_only_in_the_measured_room_that_it_began_in() {
    let folder = tempfile::tempdir().unwrap();
    let speakers = vec![Direction::new(30.0, 0.0), Direction::new(-30.0, 0.0)];
    let directs = sphere::ears(speakers.clone(), 16_000.0);
    let profile = Profile::default();
    let with_echo = |echo: f32| {
        let response =
            |speaker, ear| [directs.response(speaker, ear), &[0.0; 400], &[echo]].concat();
        let responses = Vec::from([0, 1].map(|speaker| [0, 1].map(|ear| response(speaker, ear))));
        let room =
            MeasuredRoom::new(16_000, speakers.clone(), vec![Orientation { yaw: 0.0, responses }]);
        let text = "directions = [[30, 0], [90, 0]]\n[[condition]]\nroom = {file = 'lab.sofa', own_ears = true}";
        let mut plan = Plan::parse(text).unwrap();
        let stored = StoredRoom::new("lab.sofa", &room.unwrap());
        plan.files.insert("lab.sofa".into(), Attachment::Room(stored));
        let nobody = Loaded { profile: &profile, slots: &[None, None] };
        let repertoire = Repertoire::new(&plan, nobody, 16_000.0);
        assert!(repertoire.unmeasured_targets[0].ends_with(": [90, 0]."));
        (Setup::new("L1", Mode::Guided, &plan, &profile), Rig::new(&repertoire, 0.0, None).unwrap())
    };
    let (setup, rig) = with_echo(0.1);
    let results = Session::create(folder.path(), setup, rig.clone()).unwrap().results;
    let session = Session::open(&results).unwrap();
    assert_eq!(session.require_same(&rig), Ok(()));
    let message = session.require_same(&with_echo(0.2).1).unwrap_err().to_string();
    assert!(message.starts_with("The room of lab is not what it was"), "{message}");
}
