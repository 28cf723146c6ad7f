//! `--brir`.

use earprint_core::dsp::{convolve, db_to_gain, power_to_db};

use super::*;

/// With true stereo in room.wav: a click at each ear, later and weaker at the far one, and a tail
/// that falls by 60 dB in 0.2 s.
fn folder_with_room() -> (Folder, Vec<Vec<f32>>) {
    let mut random = seeded(3);
    let responses = Vec::from_iter([(100, 0.05), (112, 0.02), (112, 0.02), (100, 0.05)].map(
        |(arrival, gain)| {
            let mut response = white_noise(9600, &mut random);
            for (index, tap) in response.iter_mut().enumerate() {
                *tap *= 5e-4 * db_to_gain(index as f32 / -160.0) * f32::from(index > 500);
            }
            response[arrival] = gain;
            response
        },
    ));
    let folder = Folder::new();
    folder.wav("room.wav", &responses);
    folder.wav("left.wav", &click_on(0, 2));
    (folder, responses)
}

fn level_db(ears: &[Vec<f32>], from: usize) -> f32 {
    power_to_db(ears.iter().map(|ear| energy(&ear[from..])).sum())
}

#[test]
fn a_stereo_mix_is_convolved_with_the_file_in_any_blocks_or_brought_to_the_usual_loudness() {
    let (folder, responses) = folder_with_room();
    let mix = [noise(0.2), noise(0.4).split_off(9600)];
    folder.wav("mix.wav", &mix);
    for block in [4096, 37] {
        let ears = folder.render(&format!("mix.wav --brir room.wav --block {block}"));
        for (ear, heard) in ears.iter().enumerate() {
            let [left, right] = [0, 1].map(|side| convolve(&mix[side], &responses[2 * side + ear]));
            let errors = Vec::from_iter((0..left.len()).map(|n| heard[n] - left[n] - right[n]));
            assert!(energy(&errors) < 1e-9 * energy(heard));
        }
    }
    assert!(folder.remarks("mix.wav --brir room.wav").contains("quieter than usual"));
    let matched = folder.render("mix.wav --brir room.wav --match-loudness");
    assert!((level_db(&matched, 0) - level_db(&mix, 0)).abs() < 3.0);
}

#[test]
fn each_channel_s_loudspeaker_is_named_and_an_export_has_those_that_were_turned() {
    let (folder, _) = folder_with_room();
    folder.wav("bed.wav", &click_on(6, 8));
    let remarks = folder.remarks("bed.wav --layout 7.1 --brir room.wav");
    for line in [
        "room.wav: 2 loudspeakers, 0.20 s at 48000 Hz.",
        "R: the loudspeaker at -30°\n",
        "Ls: the loudspeaker at 30°, turned to 90°\n",
        "LFE: to both ears",
    ] {
        assert!(remarks.contains(line), "{remarks}");
    }
    let played = folder.render("bed.wav --layout 7.1 --brir room.wav --match-loudness");
    assert!(measure_itd(&played[0], &played[1], RATE as f32) > 550e-6);

    folder.print("synthesize --brir room.wav --format hesuvi -o hesuvi.wav");
    let exported = AudioReader::open(&folder.path("hesuvi.wav")).unwrap().read_all(1).unwrap();
    let start = |ears: &[Vec<f32>]| Vec::from_iter(ears.iter().map(|ear| ear[..9600].to_vec()));
    assert!(are_alike(&start(&exported[2..4]), &start(&played)));
}

#[test]
fn the_turn_the_decay_and_the_chosen_head_are_heard() {
    let (folder, _) = folder_with_room();
    let render = |options: &str| folder.render(&format!("left.wav --brir room.wav{options}"));
    let itd = |ears: Vec<Vec<f32>>| measure_itd(&ears[0], &ears[1], RATE as f32);
    assert!(itd(render(" --yaw 30")).abs() < 60e-6 && itd(render(" --yaw 60")) < -190e-6);

    // After 50 ms the room has fallen by 15 dB, and at twice the speed by as much again.
    let plain = render("");
    let lost_db = level_db(&plain, 2600) - level_db(&render(" --brir-decay 0,5"), 2600);
    assert!((15.0..21.0).contains(&lost_db), "{lost_db}");

    let [average, kemar] =
        ["", " --method kemar"].map(|it| render(&format!(" --brir-head chosen{it}")));
    assert!(!are_alike(&average, &plain) && !are_alike(&average, &kemar));
    assert!(are_alike(&render(" --method kemar"), &plain));
    assert!(
        folder.remarks("left.wav --brir room.wav --method kemar").contains("--brir-head chosen")
    );
}

#[test]
fn what_does_not_go_with_a_room_is_refused_and_a_file_is_sent_to_its_place() {
    let (folder, _) = folder_with_room();
    folder.wav("field.wav", &click_on(0, 4));
    folder.print("synthesize -o head.sofa --rate 8000");
    folder.print("synthesize --brir room.wav -o room.sofa");
    for (arguments, cause) in [
        ("left.wav --brir head.sofa", "give it as --sofa"),
        ("left.wav --sofa room.sofa", "as --brir"),
        ("left.wav --sofa room.wav", "as --brir"),
        ("left.wav --brir mono.wav", "1 channel"),
        ("left.wav --brir-decay 0.5", "--brir"),
        ("left.wav --brir room.wav --room 0.5", "--room would change nothing"),
        ("mono.wav --brir room.wav --occlusion 1", "--occlusion would change nothing"),
        ("left.wav --brir room.wav --to ambix1", "--brir belongs to a listener"),
        ("field.wav --brir room.wav --layout ambix", "brings its own room"),
    ] {
        folder.refuses(&format!("render {arguments} -o out.wav"), cause);
    }
    folder.refuses("render left.wav --brir room.wav -o room.wav", "also an input");
    folder.refuses("synthesize --brir room.wav -o other.sofa --rate 44100", "keeps its own rate");
}
