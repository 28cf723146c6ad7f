//! Pipes, and input that is odd or bad.

use super::*;

#[test]
fn a_dash_is_standard_input_or_output() {
    let folder = Folder::new();
    let piped = |arguments: &str, input: &str| {
        let input = fs::File::open(folder.path(input)).unwrap();
        let output = folder.command(arguments).stdin(input).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    };
    fs::write(folder.path("piped.wav"), piped("render - -o - --azimuth 30", "mono.wav")).unwrap();
    let ears = AudioReader::open(&folder.path("piped.wav")).unwrap().read_all(60).unwrap();
    assert!(ears == folder.render("mono.wav --azimuth 30"));
    assert_eq!(piped("localize -", "piped.wav"), folder.print("localize out.wav").as_bytes());
    assert!(!folder.path("-").exists());
}

#[test]
fn what_was_done_to_an_input_is_said() {
    let folder = Folder::new();
    folder.wav("broken.wav", &[vec![0.5, f32::NAN, f32::INFINITY, 0.0]]);
    assert!(folder.remarks("broken.wav").contains("2 sample(s) are not finite"));
    folder.text(
        "eq.txt",
        "Filter 1: ON PK Fc 99 Hz Gain 3 dB Q 1\nFilter 2: ON PK Fc 4000 Hz Gain -2 dB Q 0.00",
    );
    let remarks = folder.remarks("mono.wav --headphones eq.txt");
    assert!(
        remarks.contains("line 2: its Q or width is 0") && remarks.contains("its peak, 3.0 dB"),
        "{remarks}"
    );
}

#[test]
fn bad_input_is_explained_and_harms_nothing() {
    let folder = Folder::new();
    folder.render("mono.wav");
    folder.text("ear.toml", "pinna_height = 64");
    folder.text("typo.toml", "head_widht = 15");
    folder.text("two.csv", "time,azimuth,elevation,source\n0,0,0,1\n0,0,0,2");
    folder.wav("five.wav", &click_on(0, 5));
    fs::write(folder.path("cut.wav"), &fs::read(folder.path("mono.wav")).unwrap()[..100_000])
        .unwrap();
    for (arguments, cause) in [
        (
            "render mono.wav -o out.wav --profile ear.toml",
            "pinna_height is 64 cm, outside 4 to 9 cm; did you mean 64 mm?",
        ),
        ("synthesize typo.toml -o new.sofa", "did you mean `head_width`?"),
        ("synthesize -o new.sofa --rate 5", "sample rate"),
        ("render mono.wav -o ./mono.wav", "also an input"),
        ("render mono.wav -o out.mp3", "ends in .wav"),
        ("render mono.wav -o missing/out.wav", "folder does not exist"),
        ("render cut.wav -o out.wav", "cut.wav"),
        ("render ear.toml -o out.wav", "not readable"),
        ("render mono.wav -o out.wav --sofa mono.wav", "not a SOFA file"),
        ("render mono.wav -o out.wav --path two.csv", "2 source(s)"),
        ("render mono.wav -o out.wav --distance 0", "0.15 to 50"),
        ("render five.wav -o out.wav", "--layout"),
        ("render five.wav -o out.wav --layout 5.1", "5.1 needs 6"),
        ("render five.wav -o out.wav --layout 5.0 --solo LFE", "this bed has L R C Ls Rs"),
        ("render five.wav -o out.wav --layout 5.0 --lfe-gain 10", "need a bed that has one"),
        ("render five.wav -o out.wav --layout objects --mute 1", "need a bed"),
        (
            "render five.wav -o out.wav --layout 5.0 --distance-level 0",
            "needs sources with a distance",
        ),
        ("render five.wav -o out.wav --layout ambix", "4, 9, 16, 25, 36, 49 or 64"),
        ("localize mono.wav", "2 (left and right ear) or 4"),
        ("experiment score two.csv", "no column named"),
    ] {
        folder.refuses(arguments, cause);
    }
}
