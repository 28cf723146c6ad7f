//! Measuring one's own ears and headphones, with a simulated room between the plugin's output and its input.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use earprint_core::brir::{MeasuredRoom, Orientation, StoredRoom};
use earprint_core::dsp::{convolve, energy, power_to_db};
use earprint_core::files::{Correction, write_wav};
use earprint_core::geometry::Direction;
use earprint_core::hrtf::Responses;
use earprint_core::measure::simulate::{Conditions, Home};
use earprint_core::measure::{GuideProgress, GuideStage, POSES, Step, Subject};
use earprint_core::swm::{Method, Profile};
use egui::accesskit::Role;
use egui_kittest::kittest::Queryable;

use super::studio::{RATE, Studio, clicks};
use crate::engine::Transport;
use crate::instance::Surroundings;
use crate::project::{Edit, HeadphoneCorrection, RoomInUse};

static KEMAR: LazyLock<Responses> =
    LazyLock::new(|| Method::Kemar.synthesize(&Profile::default()).responses(RATE));

/// Long, so that the room takes few convolutions. It is also the delay round the loop.
const BLOCK: usize = 16_384;

fn progress(studio: &Studio) -> Option<GuideProgress> {
    studio.snapshot().measuring.progress
}

fn at_the_ears_panel() -> Studio {
    let mut studio = Studio::new(false);
    studio.click("Your own ears");
    studio
}

/// Plays until the guide has finished, while KEMAR takes each step that the editor shows, with its
/// microphones plugged in the wrong way round. Returns the steps that it took.
fn sit_through(studio: &mut Studio) -> Vec<Step> {
    let mut home = Home::new(&KEMAR, Conditions::default(), 3);
    let noise = [0, 1].map(|_| home.noise(BLOCK, 3e-4));
    let mut in_the_air = [0, 1].map(|_| VecDeque::from(vec![0.0; 2 * BLOCK]));
    // From each output that may sound to each ear.
    let mut paths = Vec::new();
    let mut steps = Vec::new();
    let start = Instant::now();
    while !has_finished(studio) {
        assert!(start.elapsed() < Duration::from_secs(600), "{:?}", progress(studio));
        let [mut second, mut first] = [0, 1].map(|ear| {
            in_the_air[ear].extend([0.0; BLOCK]);
            let sound = in_the_air[ear].drain(..BLOCK);
            Vec::from_iter(sound.zip(&noise[ear]).map(|(sound, noise)| sound + noise))
        });
        studio.callback.process(&mut [&mut first, &mut second], Transport::Stopped);

        let stage = progress(studio).map(|progress| progress.stage);
        assert!(!matches!(stage, Some(GuideStage::Failed(_))), "{stage:?}");
        if let Some(GuideStage::At(step)) = stage
            && steps.last() != Some(&step)
        {
            let (cup, nothing) = (vec![1.0, 0.5], vec![0.0]);
            paths = match step.pose() {
                Some(pose) => vec![home.response(pose)],
                None => vec![[cup.clone(), nothing.clone()], [nothing, cup]],
            };
            steps.push(step);
        }
        assert!(paths.len() == 2 || energy(&second) == 0.0, "only the left output may sound");
        if energy(&first) + energy(&second) == 0.0 {
            std::thread::sleep(Duration::from_millis(2));
        }
        for (played, path) in [first, second].iter().zip(&paths).filter(|it| energy(it.0) > 0.0) {
            for (air, response) in in_the_air.iter_mut().zip(path) {
                let sound = convolve(played, response);
                air.iter_mut().zip(sound).for_each(|(sum, sound)| *sum += sound);
            }
        }
    }
    steps
}

/// The folder that the last notice names.
fn kept_folder(studio: &Studio) -> PathBuf {
    let notice = studio.snapshot().notice.unwrap().unwrap();
    let (_, rest) = notice.split_once("A copy is in ").unwrap();
    rest.trim_end_matches('.').into()
}

fn has_finished(studio: &Studio) -> bool {
    let status = studio.snapshot().measuring;
    !status.is_running
        && matches!(status.progress, Some(GuideProgress { stage: GuideStage::Finished(..), .. }))
}

#[test]
fn a_guided_measurement_gives_personal_the_listener_s_ears_and_one_pose_can_be_repeated() {
    let mut studio = at_the_ears_panel();
    studio.click("Start");
    studio.wait_for("Level check");
    assert_eq!(sit_through(&mut studio), Subject::Ears.steps());
    assert_eq!(progress(&studio).unwrap().inputs, [1, 0]);
    studio.wait_for("dB better");
    let first = studio.instance.project.state().profile.take.clone().unwrap();
    let kept = Profile::load(&kept_folder(&studio).join("listener.toml")).unwrap();
    assert_eq!(kept.take.as_ref(), Some(&first));

    studio.click("7");
    studio.wait_for("Pose 7 of 16");
    assert_eq!(sit_through(&mut studio), [Step::Pose(6)]);
    assert_ne!(studio.instance.project.state().profile.take.as_ref().unwrap(), &first);

    studio.track = clicks();
    studio.settle();
    assert_eq!(studio.energy_of_next(4), 0.0, "the input is muted until the user says otherwise");
    studio.click("Unmute the input");
    studio.settle();
    let measured = studio.energy_of_next(4);
    studio.click("The ruler's");
    studio.settle();
    assert!(measured > 0.0 && (studio.energy_of_next(4) / measured - 1.0).abs() > 0.01);
}

#[test]
fn the_input_stays_out_of_the_output_through_bypass_a_stop_and_a_reload() {
    let mut studio = at_the_ears_panel();
    let unmuted = studio.instance.project.save();
    studio.track = clicks();
    studio.automate(|parameters| &parameters.room, 1.0);
    assert!(studio.energy_of_next(8) > 0.0);
    studio.click("Start");
    // The right output has no part in a measurement, so all that it could hold is the input.
    studio.heard[1].clear();
    studio.automate(|parameters| &parameters.bypass, true);
    studio.wait_for("Level check");
    studio.wait_until("the voice", |studio| energy(&studio.heard[0][studio.frame - 512..]) > 0.0);
    assert!(studio.energy_of_next(100) > 0.0);
    assert!(studio.heard[0][studio.frame - 51_200..].iter().all(|sample| sample.abs() < 0.06));
    studio.click("Stop");
    assert_eq!(studio.energy_of_next(200), 0.0);

    let muted = studio.instance.project.save();
    nice_plug::prelude::Params::deserialize_fields(&*studio.instance, &unmuted);
    assert_eq!((studio.energy_of_next(4), energy(&studio.heard[1])), (0.0, 0.0));

    let mut reopened = Studio::new(false);
    reopened.track = clicks();
    nice_plug::prelude::Params::deserialize_fields(&*reopened.instance, &muted);
    assert_eq!(reopened.energy_of_next(4), 0.0);
    reopened.wait_for("The input is muted");
}

#[test]
fn a_measurement_that_hears_nothing_or_loses_its_rate_says_so_and_changes_nothing() {
    let mut studio = at_the_ears_panel();
    studio.click("Start");
    studio.wait_until("the end", |studio| progress(studio).is_some());
    while progress(&studio).is_some_and(|progress| progress.step().is_some()) {
        studio.energy_of_next(20);
        std::thread::sleep(Duration::from_millis(1));
    }
    studio.wait_for("No sweep can be heard");
    studio.click("Start again");
    studio.wait_for("If you hear no voice");
    studio.callback = studio.instance.activate(2, 96_000.0);
    studio.wait_for("the host changed the sample rate");
    assert_eq!(studio.instance.project.state().profile, Profile::default());
}

#[test]
fn a_recording_is_taken_only_if_it_passes_and_its_head_can_be_exported() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("take.wav");
    let [left, right] = Home::new(&KEMAR, Conditions::default(), 0).record().ears;
    write_wav(&file, RATE as u32, &[right, left]).unwrap();

    let mut studio = at_the_ears_panel();
    studio.choose_file("Load a recording…", "Load a recording of the sweeps", &file);
    studio.wait_for("microphones are exchanged");
    assert_eq!(studio.instance.project.state().profile, Profile::default());
    studio.click("The recording has the right ear first");
    studio.choose_file("Load a recording…", "Load a recording of the sweeps", &file);
    studio.wait_for("dB better");

    studio.settle();
    studio.click("Other heads");
    let export = folder.path().join("hesuvi.wav");
    studio.choose_file("For HeSuVi…", "Export for HeSuVi", &export);
    studio.wait_for("Exported Personal");
    assert_eq!(earprint_core::files::AudioReader::open(&export).unwrap().channels, 14);
}

#[test]
fn a_phone_s_take_that_fails_at_one_pose_passes_once_that_is_done_again() {
    let folder = tempfile::tempdir().unwrap();
    let [take, pose] = ["take.wav", "pose.wav"].map(|name| folder.path().join(name));
    let mut home = Home::new(&KEMAR, Conditions::default(), 0);
    let mut held = POSES;
    held[1] = POSES[2];
    write_wav(&take, RATE as u32, &home.record_poses(&held).ears).unwrap();
    write_wav(&pose, RATE as u32, &home.record_poses(&POSES[1..2]).ears).unwrap();

    let mut studio = at_the_ears_panel();
    studio.choose_file("Load a recording…", "Load a recording of the sweeps", &take);
    studio.wait_for("pose 2");
    studio.type_into("Pose to do again", "2");
    studio.choose_file("Load it…", "Load a recording of one pose", &pose);
    studio.wait_for("dB better");
}

#[test]
fn a_measured_correction_follows_the_loaded_trend_exports_and_goes_where_the_listener_goes() {
    let mut studio = at_the_ears_panel();
    let correction = Correction::parse("Filter 1: ON LSC Fc 300 Hz Gain -9 dB Q 0.7").unwrap();
    let published = HeadphoneCorrection { name: "AutoEq".into(), correction, is_on: true };
    studio.instance.edit(Edit::Headphones(Box::new(published)));
    studio.click("Headphones");
    for (ear, input) in [("Left ear", "Input 2"), ("Right ear", "Input 1")] {
        studio.window.get_by_role_and_label(Role::ComboBox, ear).click();
        studio.click(input);
    }
    studio.click("Start");
    assert_eq!(sit_through(&mut studio), Subject::Headphones { is_for_room: false }.steps());
    studio.wait_for("the last seating is");
    let state = studio.instance.project.state();
    let own = state.active_correction().unwrap();
    let gain_db = |hz| own.equaliser(RATE).gains_db(hz)[0];
    assert!((gain_db(800.0) - gain_db(60.0) - 9.0).abs() < 1.0);

    let folder = tempfile::tempdir().unwrap();
    let export = folder.path().join("mine.txt");
    studio.choose_file("As text…", "Export for Equalizer APO", &export);
    studio.wait_for("Exported");
    assert_eq!(&Correction::load(&export).unwrap().0, own);

    let default = folder.path().join("default.toml");
    state.profile.save(&default).unwrap();
    let other = Studio::within(false, Arc::new(Surroundings::new(Some(default), None)));
    assert_eq!(other.instance.project.state().active_correction(), Some(own));
    other.instance.edit(Edit::Profile(Box::default()));
    assert_eq!(other.instance.project.state().active_correction(), None);
}

#[test]
fn a_room_exports_as_sofa_alone_and_for_hesuvi_with_its_correction() {
    let click = vec![Vec::from_iter((0..480).map(|tap| f32::from(tap == 48))); 2];
    let responses = vec![<[Vec<f32>; 2]>::try_from(click).unwrap(); 2];
    let pair = vec![Direction::new(30.0, 0.0), Direction::new(-30.0, 0.0)];
    let room = MeasuredRoom::new(48_000, pair, vec![Orientation { yaw: 0.0, responses }]).unwrap();
    let headphones = Some(Correction::parse("Channel: R\nPreamp: -20 dB").unwrap());
    let in_use = RoomInUse { headphones, ..RoomInUse::new(StoredRoom::new("Pair", &room)) };
    let mut studio = at_the_ears_panel();
    studio.instance.edit(Edit::MeasuredRoom(Some(Box::new(in_use))));
    studio.click("Loudspeakers");

    let folder = tempfile::tempdir().unwrap();
    let mut left_over_right_db = |button, title, name| {
        let file = folder.path().join(name);
        studio.choose_file(button, title, &file);
        studio.wait_for(&format!("Exported {}", file.display()));
        let exported = MeasuredRoom::read(&file).unwrap();
        let ear = |ear: usize| {
            exported.orientations[0].responses.iter().map(|it| energy(&it[ear])).sum::<f32>()
        };
        power_to_db(ear(0) / ear(1))
    };
    assert!(left_over_right_db("Room as SOFA…", "Export as SOFA", "room.sofa").abs() < 0.1);
    let corrected_db = left_over_right_db("Room for HeSuVi…", "Export for HeSuVi", "room.wav");
    assert!((corrected_db - 20.0).abs() < 1.0, "{corrected_db}");
}
