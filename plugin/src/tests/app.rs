//! The editor as the app shows it, with no sound card behind it.

use std::sync::Arc;

use earprint_core::files::write_wav;
use egui::OutputCommand;
use egui_kittest::kittest::Queryable;

use super::studio::Studio;
use crate::instance::Surroundings;

fn app() -> Studio {
    Studio::within(true, Arc::new(Surroundings::new(None, Some(Arc::default()))))
}

#[test]
fn a_film_that_cannot_be_read_is_listed_and_gives_a_command_to_copy() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("film.mkv"), b"\x1a\x45\xdf\xa3").unwrap();
    let mut studio = app();
    studio.choose_file("Open a file…", "Loop an audio file", folder.path());
    studio.click("film.mkv");
    studio.click("Open");
    studio.wait_for("convert it with");

    studio.window.get_by_label_contains("convert it with").click_secondary();
    studio.window.step();
    let commands = &studio.window.output().platform_output.commands;
    assert!(matches!(&commands[..], [OutputCommand::CopyText(text)] if text.contains("ffmpeg -i")));
}

#[test]
fn a_file_that_does_not_name_its_channels_plays_by_their_count_and_says_so() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("nine.wav");
    write_wav(&path, 48_000, &[&[0.0; 9600][..]; 9]).unwrap();
    let mut studio = app();
    studio.choose_file("Open a file…", "Loop an audio file", &path);
    studio.wait_for("does not say what its 9 channels are");
    assert_eq!(studio.snapshot().values.layout.channels(), Some(9));
}

#[test]
fn the_app_offers_nothing_that_only_an_export_can_use() {
    let mut studio = app();
    studio.click_tab("Sources");
    studio.wait_for("Colour");
    assert!(studio.window.query_all_by_label("Output").next().is_none());
    studio.click_tab("Monitor");
    studio.wait_for("Follow a tracker");
    assert!(!studio.shows("Print monitoring"));
}
