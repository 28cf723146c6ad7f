use std::path::{Path, PathBuf};

use earprint_core::experiment::{Plan, Session, key_csv, load_results};
use earprint_core::geometry::fibonacci_sphere;
use earprint_core::hrtf::{ImportedHrtf, sofa, sphere};
use earprint_core::swm::Measure;
use serde_json::{Value, json};

use super::common::{framed, own_part, saved};
use super::*;

/// What each format stored. These files never change; a later format gets a folder of its own.
fn fixtures(format: u32) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/v{format}"))
}

fn fixture(name: &str) -> PathBuf {
    fixtures(1).join(name)
}

fn read_project(file: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap()
}

/// Whether `whole` holds everything that `part` does. A plan may be worded another way.
fn contains(whole: &Value, part: &Value) -> bool {
    let Some(fields) = part.as_object() else { return whole == part };
    let plan = |stored: &Value| serde_json::from_value::<Plan>(stored.clone()).unwrap();
    fields.iter().all(|(name, value)| match &**name {
        "plan" => plan(&whole[name]) == plan(value),
        _ => contains(&whole[name], value),
    })
}

#[test]
fn a_project_plays_its_own_listener_from_the_first_sample_whenever_it_is_loaded() {
    const PROFILE: &str = "body_height = 160\npinna_height = 5.5\nhead_width = 13.5";
    let (signal, bank) = (
        noise(2000),
        FilterBank::new(&Method::Personal.synthesize(&Profile::parse(PROFILE).unwrap()), RATE),
    );
    let mut active = Rig::mono();
    active.edit(|state| state["profile"] = PROFILE.into());
    let mut inactive = Plugin::new(&common::built(), "Earprint", 1).unwrap();
    inactive.load(&active.plugin.save().unwrap()).unwrap();
    for audio in [&mut active.audio, &mut inactive.activate(RATE.into()).unwrap()] {
        assert!(
            audio.play(std::slice::from_ref(&signal), 256, &[])
                == expected(&bank, &signal, 0.0, 0.0)
        );
    }
}

#[test]
fn an_imported_hrtf_plays_without_its_file() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(
        &file,
        sofa::encode(&sphere::ears(fibonacci_sphere(100).collect(), 44_100.0), "", "").unwrap(),
    )
    .unwrap();
    let imported = ImportedHrtf::load(file.path()).unwrap();
    drop(file);
    let heard = Rig::mono()
        .edit(|state| state["sofa"][1] = json!(imported))
        .set("HRTF", "SOFA B")
        .set("Azimuth", 90)
        .play(&[noise(2000)], 256);
    assert!(
        difference_db(
            &heard,
            &expected(&FilterBank::new(&imported.hrtf().unwrap(), RATE), &noise(2000), 90.0, 0.0)
        ) < -120.0
    );
}

#[test]
fn a_damaged_or_newer_state_leaves_the_plugin_playing_and_is_saved_again_as_it_was() {
    let mut rig = Rig::mono();
    let (mut project, usual) = (saved(&mut rig.plugin), rig.play(&[noise(2000)], 256));
    let own = own_part(&project).to_string();
    for text in [
        "".into(),
        own[..own.len() / 2].to_owned(),
        own.replace("\"version\":", "\"version\":9"),
        own.replace("# Earprint profile", "pinna_height = 64 #"),
    ] {
        project["fields"]["earprint"] = text.into();
        rig.plugin.load(&framed(&project)).unwrap();
        rig.audio.reset();
        assert!(rig.play(&[noise(2000)], 256) == usual);
        assert_eq!(saved(&mut rig.plugin)["fields"], project["fields"]);
    }
}

#[test]
fn the_first_release_s_projects_open_whole() {
    for (name, inputs, file) in
        [("Earprint", 2, "earprint.json"), ("Earprint Multi", 16, "multi.json")]
    {
        let project = read_project(&fixture(file));
        let mut rig = Rig::new(name, inputs);
        rig.plugin.load(&framed(&project)).unwrap();
        let again = saved(&mut rig.plugin);
        assert!(contains(&again["params"], &project["params"]), "{file}");
        let (mut old, new) = (own_part(&project), own_part(&again));
        let window_size = old["state"].as_object_mut().unwrap().remove("window_size").unwrap();
        // The profile gains a line that keeps its sound as it was.
        let profile = &mut old["state"]["profile"];
        *profile = format!("{}emphasis = 0\n", profile.as_str().unwrap()).into();
        assert!(contains(&new["state"], &old["state"]), "{file}");
        assert_eq!(new["window_size"], window_size);
        assert_eq!(new["state"]["prints_monitoring"], false);
        // An unreadable state would have come back just the same, but would not be playing.
        let heard =
            rig.edit(|state| state["prints_monitoring"] = true.into()).play(&[noise(2000)], 256);
        rig.edit(|state| state["headphones"] = Value::Null).audio.reset();
        assert!(difference_db(&rig.play(&[noise(2000)], 256), &heard) > -20.0, "{file}");
    }
}

/// It holds measured ears, a study with named conditions and a stimulus, and printed monitoring.
#[test]
fn a_project_of_format_2_opens_whole() {
    let project = read_project(&fixtures(2).join("earprint.json"));
    let mut rig = Rig::new("Earprint", 2);
    rig.plugin.load(&framed(&project)).unwrap();
    let again = saved(&mut rig.plugin);
    assert!(contains(&again["params"], &project["params"]));
    assert!(contains(&own_part(&again)["state"], &own_part(&project)["state"]));
    // An unreadable state would have come back just the same, but would not be playing.
    let heard = rig.play(&[noise(2000)], 256);
    rig.edit(|state| state["headphones"] = Value::Null).audio.reset();
    assert!(difference_db(&rig.play(&[noise(2000)], 256), &heard) > -20.0);

    let profile = Profile::load(&fixtures(2).join("profile.toml")).unwrap();
    assert!(profile.take.is_some() && profile.emphasis_pct == 60.0);
}

/// Whatever the instance held before, what such a project does not name must play no part.
#[test]
fn a_project_from_before_the_stereo_pair_and_the_level_of_stereo_sounds_as_it_did() {
    for (name, old_switch, lanes) in [
        ("Earprint", "mono_as_point", [("Width", "90"), ("Colour", "0")]),
        ("Earprint Multi", "keep_loudness", [("Layout", "Stereo"), ("Speaker mute 1", "On")]),
    ] {
        let mut rig = Rig::new(name, 2);
        rig.set(lanes[0].0, lanes[0].1).play(&[noise(64)], 64);
        let mut project = saved(&mut rig.plugin);
        let first_release =
            read_project(&fixture(if name == "Earprint" { "earprint.json" } else { "multi.json" }));
        project["params"]
            .as_object_mut()
            .unwrap()
            .retain(|id, _| first_release["params"].get(id).is_some());
        rig.set(lanes[1].0, lanes[1].1).play(&[noise(64)], 64);
        rig.plugin.load(&framed(&project)).unwrap();
        rig.audio.reset();
        assert_eq!(saved(&mut rig.plugin)["params"][old_switch], json!({"bool": false}));

        let (azimuth, gain) = if name == "Earprint" { (45.0, 0.5) } else { (30.0, 1.0) };
        let bank = FilterBank::new(&average_head(), RATE);
        let signal: Vec<_> = noise(2000).iter().map(|sample| gain * sample).collect();
        let [left, right] =
            [azimuth, -azimuth].map(|azimuth| expected(&bank, &signal, azimuth, 0.0));
        let both =
            [0, 1].map(|ear| left[ear].iter().zip(&right[ear]).map(|(a, b)| a + b).collect());
        assert!(
            difference_db(&rig.play(&[noise(2000), noise(2000)], 256), &both) < -100.0,
            "{name}"
        );
    }
}

/// Format 3's hold a zoom, coordinates, a preset room, and Multi's large layout and loudspeakers.
/// Format 4's hold a scene, a packed head, a correction's response, and a source's body.
#[test]
fn the_projects_of_later_formats_open_whole() {
    for (format, name, inputs, file) in [
        (3, "Earprint", 2, "earprint.json"),
        (3, "Earprint Multi", 16, "multi.json"),
        (4, "Earprint", 2, "earprint.json"),
    ] {
        let project = read_project(&fixtures(format).join(file));
        let mut rig = Rig::new(name, inputs);
        rig.plugin.load(&framed(&project)).unwrap();
        let again = saved(&mut rig.plugin);
        assert!(contains(&again["params"], &project["params"]), "{format}: {file}");
        let mut own = own_part(&project);
        own.as_object_mut().unwrap().remove("version");
        assert!(contains(&own_part(&again), &own), "{format}: {file}");
        // An unreadable state would have come back just the same, but would not be playing.
        let heard = rig.play(&[noise(2000)], 256);
        rig.edit(|state| {
            state["profile"] = "".into();
            state["head"] = "personal".into();
        });
        rig.audio.reset();
        assert!(difference_db(&rig.play(&[noise(2000)], 256), &heard) > -20.0, "{format}: {file}");
    }
}

#[test]
fn the_first_release_s_profile_plan_and_results_open_whole() {
    let profile = Profile::load(&fixture("profile.toml")).unwrap();
    assert!(Measure::all().all(|measure| profile.measurements.get(measure).is_some()));
    assert_eq!(
        (&*profile.name, profile.measurements.get(Measure::PINNA_HEIGHT), profile.ear_size_trim),
        ("Fixture", Some(6.35), -2.5)
    );
    let read = |name| std::fs::read_to_string(fixture(name)).unwrap().replace('\r', "");
    assert_eq!(key_csv(&Plan::load(&fixture("plan.toml")).unwrap()), read("key.csv"));
    let answers = load_results(&fixture("results.csv")).unwrap();
    assert_eq!(
        (answers.len(), &*answers[0].listener, answers[3].response),
        (4, "=fixture", [40.0, -5.5])
    );
    let session = Session::open(&fixture("results.csv")).unwrap();
    assert_eq!((session.next_trial(), session.setup.profile), (Some(5), profile));
}

/// Its left loudspeaker gives the left ear a click and a quarter as much later, and the right ear half.
#[test]
fn format_4_s_measured_room_plays_as_it_was_stored() {
    let project = read_project(&fixtures(4).join("multi.json"));
    let mut rig = Rig::new("Earprint Multi", 2);
    rig.plugin.load(&framed(&project)).unwrap();
    assert!(contains(&own_part(&saved(&mut rig.plugin))["state"], &own_part(&project)["state"]));

    rig.plugin.set_offline(true).unwrap();
    let clicks = |taps: &[(usize, f32)]| {
        let mut signal = vec![0.0; 1000];
        taps.iter().for_each(|&(frame, size)| signal[frame] = size);
        signal
    };
    let heard = rig.play(&[clicks(&[(0, 1.0)]), clicks(&[])], 256);
    let gain = heard[0][30];
    let left = clicks(&[(30, gain), (900, gain / 4.0)]);
    let right = clicks(&[(42, gain / 2.0), (900, gain / 8.0)]);
    assert!(difference_db(&heard, &[left, right]) < -80.0);
}

#[test]
fn format_4_s_profile_plan_preset_and_results_open_whole() {
    let file = |name| fixtures(4).join(name);
    assert!(Profile::load(&file("profile.toml")).unwrap().headphones.is_some());
    let key = std::fs::read_to_string(file("key.csv")).unwrap().replace('\r', "");
    assert_eq!(key_csv(&Plan::load(&file("plan.toml")).unwrap()), key);

    let mut rig = Rig::mono();
    rig.plugin.load(&framed(&read_project(&file("study.json")))).unwrap();
    let plan = own_part(&saved(&mut rig.plugin))["state"]["plan"].take();
    assert_eq!(key_csv(&serde_json::from_value(plan).unwrap()), key);

    let answers = load_results(&file("results.csv")).unwrap();
    assert_eq!((answers.len(), answers[1].ratings[0].1), (12, 6.0));
    assert_eq!(answers.iter().filter(|answer| answer.has_moved_head).count(), 1);
    assert_eq!(Session::open(&file("results.csv")).unwrap().next_trial(), None);
}

#[test]
fn the_ranges_that_automation_depends_on_stay_as_released() {
    let mut plugin = Plugin::new(&common::built(), "Earprint", 2).unwrap();
    let released = [
        ("Azimuth", 90.0, 0.75),
        ("Yaw", 90.0, 0.75),
        ("Roll", -90.0, 0.25),
        ("Elevation", 45.0, 0.75),
        ("Pitch", -45.0, 0.25),
        ("Distance", 1.0, 0.3614),
        ("Distance", 50.0, 1.0),
        ("Width", 45.0, 0.25),
        ("Gain", -6.0, 0.75),
        ("Room", 0.5, 0.5),
        ("Room size", 11.5, 0.5),
        ("Decay", 1.4, 0.5),
        ("Trial", 333.0, 0.3333),
        ("X", 25.0, 0.75),
        ("Colour", 0.25, 0.25),
    ];
    for (name, value, share) in released {
        assert!(
            (plugin.change(name, value).1 / plugin.parameters[name].1 - share).abs() < 1e-4,
            "{name}"
        );
    }
    assert_eq!((plugin.change("HRTF", "KEMAR").1.round(), plugin.parameters["HRTF"].1), (4.0, 6.0));
    let mut multi = Plugin::new(&common::built(), "Earprint Multi", 2).unwrap();
    for (name, choice, place, last) in
        [("Layout", "7.1.4", 4.0, 9.0), ("Large layout", "9.1.6", 4.0, 7.0)]
    {
        assert_eq!((multi.change(name, choice).1.round(), multi.parameters[name].1), (place, last));
    }
}
