//! Rooms in audio files. The orders are spelled out as Impulcifer's `constants.py` names them.

use std::path::Path;

use super::*;
use crate::ErrorKind;
use crate::files::write_wav;
use crate::hrtf::ImportedHrtf;

const NAMES: [&str; 9] = ["FL", "FR", "FC", "BL", "BR", "SL", "SR", "WL", "WR"];
const AZIMUTHS: [f32; 9] = [30.0, -30.0, 0.0, 135.0, -135.0, 90.0, -90.0, 60.0, -60.0];
const HESUVI: &str = "FLl FLr SLl SLr BLl BLr FCl FRr FRl SRr SRl BRr BRl FCr";
const IMPULCIFER: &str = "FLl FLr FRl FRr FCl FCr LFEl LFEr BLl BLr BRl BRr SLl SLr SRl SRr";

/// The loudspeakers that the room lacks are silent.
fn write(path: &Path, room: &MeasuredRoom, order: &str) {
    let channel = |track: &str| {
        let (name, ear) = track.split_at(track.len() - 1);
        let speaker = NAMES.iter().position(|known| *known == name);
        let ears = speaker.and_then(|speaker| room.orientations[0].responses.get(speaker));
        ears.map_or(vec![0.0; room.length()], |ears| ears[usize::from(ear == "r")].clone())
    };
    write_wav(path, RATE, &Vec::from_iter(order.split(' ').map(channel))).unwrap();
}

fn repacked(room: &MeasuredRoom, order: &str) -> Result<MeasuredRoom> {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("room.wav"), room, order);
    MeasuredRoom::read(&folder.path().join("room.wav"))
}

#[test]
fn every_order_of_channels_is_told_from_the_others_however_few_were_measured() {
    let early_impulcifer = IMPULCIFER.replace(" LFEl LFEr", "");
    for count in [2, 3, 7] {
        let room = SMALL.room(&AZIMUTHS[..count], &[0.0]);
        for order in [HESUVI, IMPULCIFER, &early_impulcifer] {
            assert_same(&repacked(&room, order).unwrap(), &room);
        }
    }
    let with_wides = SMALL.room(&AZIMUTHS, &[0.0]);
    for order in [HESUVI, IMPULCIFER] {
        let found = repacked(&with_wides, &format!("{order} WLl WLr WRl WRr")).unwrap();
        assert_same(&found, &with_wides);
    }
}

#[test]
fn impulcifer_s_folder_gives_its_result() {
    let (folder, room) = (tempfile::tempdir().unwrap(), SMALL.room(&AZIMUTHS[..3], &[0.0]));
    write(&folder.path().join("hrir.wav"), &room, IMPULCIFER);
    assert_same(&MeasuredRoom::read(folder.path()).unwrap(), &room);
}

#[test]
fn true_stereo_is_read_in_each_of_its_orders() {
    let room = SMALL.room(&AZIMUTHS[..2], &[0.0]);
    for order in ["FLl FLr FRl FRr", "FLl FRl FLr FRr", "FLl FLr FRr FRl"] {
        assert_same(&repacked(&room, order).unwrap(), &room);
    }
}

#[test]
fn seven_channels_give_the_right_side_the_left_s_mirror_image() {
    let room = SMALL.room(&AZIMUTHS[..7], &[0.0]);
    let found = repacked(&room, "FLl FLr SLl SLr BLl BLr FCl").unwrap();
    let [left_side, found_side] = [&room, &found].map(|room| &room.orientations[0].responses);
    assert_eq!(found.speakers, room.speakers);
    assert_eq!(found_side[2], [left_side[2][0].clone(), left_side[2][0].clone()]);
    for left in [0, 3, 5] {
        let [near, far] = left_side[left].clone();
        assert_eq!(found_side[left], left_side[left]);
        assert_eq!(found_side[left + 1], [far, near]);
    }
}

#[test]
fn a_folder_or_one_of_its_files_gives_the_room_even_with_clockwise_names() {
    let room = SMALL.room(&AZIMUTHS[..5], &[0.0]);
    for sign in [1.0, -1.0] {
        let folder = tempfile::tempdir().unwrap();
        for (azimuth, ears) in AZIMUTHS.iter().zip(&room.orientations[0].responses) {
            write_wav(&folder.path().join(format!("Den_az{}.WAV", sign * azimuth)), RATE, ears)
                .unwrap();
        }
        std::fs::write(folder.path().join("._Den_az30.WAV"), "").unwrap();
        assert_same(&MeasuredRoom::read(folder.path()).unwrap(), &room);

        write(&folder.path().join("Hall_az90.wav"), &room, "FLl FLr");
        let message = MeasuredRoom::read(folder.path()).unwrap_err().to_string();
        assert!(message.contains("different rooms"), "{message}");
        assert_same(&MeasuredRoom::read(&folder.path().join("Den_az30.WAV")).unwrap(), &room);
    }
}

#[test]
fn audio_that_is_no_room_is_refused_with_the_cause() {
    let room = SMALL.room(&AZIMUTHS[..2], &[0.0]);
    for (order, cause) in [
        ("FLl", "1 channel,"),
        ("FLl FLr", "only one loudspeaker"),
        ("FLl FLr FRl FRr FCl FCr", "6 channels"),
        ("SLl SLr SRl SRr", "silent"),
    ] {
        let message = repacked(&room, order).unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains("room.wav"), "{message}");
    }
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    for (channel, cause) in [(vec![0.1; 170_000], "limit of 10 s"), (vec![f32::NAN], "not finite")]
    {
        write_wav(&file, RATE, &[&channel; 4]).unwrap();
        let message = MeasuredRoom::read(&file).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn hesuvi_s_file_is_known_for_a_room_when_it_is_loaded_as_a_head() {
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    write(&file, &SMALL.room(&AZIMUTHS[..2], &[0.0]), HESUVI);
    assert_eq!(ImportedHrtf::load(&file).unwrap_err().kind(), ErrorKind::RoomAsHead);
}
