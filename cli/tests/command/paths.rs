//! Sources that move.

use super::*;

#[test]
fn a_path_is_clean_and_the_same_in_any_blocks_and_from_a_spreadsheet() {
    let folder = Folder::new();
    let rows = |separator: &str, point: &str| {
        String::from_iter((0..=8).map(|step| {
            format!(
                "{}{separator}{}{separator}0\r\n",
                (step as f32 / 2.0).to_string().replace('.', point),
                90 * step
            )
        }))
    };
    folder.text("clean.csv", &format!("time,azimuth,elevation\n{}", rows(",", ".")));
    folder.text(
        "saved.csv",
        &format!("\u{feff}Orbit;;\r\nTime;AZIMUTH;Elevation\r\n;;\r\n{}", rows(";", ",")),
    );
    for (hz, limit_db) in [(1000.0, -90.0), (8000.0, -70.0)] {
        folder.wav("tone.wav", &[sine(hz, 4 * RATE as usize, RATE as f32)]);
        let ears = folder.render("tone.wav --path clean.csv");
        assert!(artefacts_db([&ears[0], &ears[1]], hz, RATE as f32) < limit_db);
        assert!(ears == folder.render("tone.wav --path saved.csv"));
        assert!(are_alike(&ears, &folder.render("tone.wav --path clean.csv --block 37")));
    }
}

#[test]
fn what_a_path_leaves_unplayed_is_said() {
    let folder = Folder::new();
    folder.text("late.csv", "time,azimuth,elevation,gain\n3600,0,0,1\n3602,90,0,1");
    let remarks = folder.remarks("mono.wav --path late.csv");
    assert!(remarks.contains("column `gain`") && remarks.contains("ends at 1.0 s"), "{remarks}");
}
