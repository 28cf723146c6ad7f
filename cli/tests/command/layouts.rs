//! Beds, stereo sources and fields.

use super::*;

#[test]
fn layouts_place_each_channel() {
    let folder = Folder::new();
    folder.wav("click.wav", &click_on(0, 1));
    folder.text("two.csv", "time,azimuth,elevation,source\n0,20,0,1\n0,-70,10,2");
    for (count, channel, layout, place) in [
        (2, 1, "--layout stereo --keep-loudness off", "-30"),
        (4, 3, "--layout quad", "-135"),
        (4, 2, "--layout mask", "0"),
        (6, 4, "--layout 5.1", "110"),
        (10, 9, "--layout 7.1.2", "-90 --elevation 30"),
        (8, 4, "--layout 7.1", "135"),
        (8, 4, "--layout 7.1 --sides-first", "90"),
        (12, 11, "--layout 7.1.4", "-135 --elevation 30"),
        (16, 7, "--layout 9.1.6", "-60"),
        (2, 1, "--path two.csv", "-70 --elevation 10"),
        (128, 127, "--layout objects --azimuth 5", "5"),
    ] {
        folder.wav("in.wav", &click_on(channel, count));
        let placed = folder.render(&format!("click.wav --azimuth {place}"));
        assert!(are_alike(&folder.render(&format!("in.wav {layout}")), &placed), "{layout}");
    }
    folder.wav("in.wav", &click_on(24, 25));
    assert!(energy(&folder.render("in.wav --layout ambix")[0]) > 0.0);
}

#[test]
fn a_layout_that_the_file_leaves_open_is_asked_for() {
    let folder = Folder::new();
    for (count, mask, question) in [
        (4, 0x33, "--layout objects or quad or mask or ambix or fuma"),
        (4, 0x107, "--layout objects or quad"),
        (6, 0, "--layout objects or 5.1"),
        (8, 0xff, "5.1.2 or 7.1"),
        (
            10,
            0x63f,
            "its channel mask names 8; say what they are with --layout objects or 5.1.4 or 7.1.2",
        ),
    ] {
        folder.bed("in.wav", &click_on(0, count), mask);
        folder.refuses("render in.wav -o out.wav", question);
    }
    // Bits that WAV does not define stand for no loudspeakers, and do not hinder a named layout.
    folder.bed("in.wav", &click_on(0, 10), 0x30_063f);
    folder.refuses("render in.wav -o out.wav", "--layout objects or 5.1.4 or 7.1.2");
    assert!(folder.remarks("in.wav --layout 7.1.2").contains("Ls Rs Lts Rts"));
    folder.bed("in.wav", &click_on(0, 8), 0x63f);
    assert!(folder.remarks("in.wav").starts_with("Loudspeakers: L R C LFE Lb Rb Ls Rs\n"));
}

#[test]
fn stereo_is_a_pair_and_dual_mono_a_point_unless_a_width_is_asked_for() {
    let folder = Folder::new();
    let noise = noise(0.2);
    let other = Vec::from_iter(noise.iter().rev().copied());
    folder.wav("mono.wav", std::slice::from_ref(&noise));
    folder.wav("dual.wav", &[noise.clone(), noise.clone()]);
    folder.wav("stereo.wav", &[noise, other]);
    let mono = folder.render("mono.wav");
    assert!(are_alike(&folder.render("dual.wav"), &mono));
    assert!(are_alike(&folder.render("dual.wav --width 90 --mono-as-point on"), &mono));
    assert!(folder.render("dual.wav --mono-as-point off") == folder.render("dual.wav --width 60"));
    assert!(folder.render("stereo.wav") == folder.render("stereo.wav --width 60"));
}

#[test]
fn furse_malham_and_higher_orders_play_as_the_same_field() {
    let folder = Folder::new();
    let field = |gains: &[f32]| Vec::from_iter(gains.iter().map(|&gain| vec![gain, 0.0]));
    let from_the_left = earprint_core::render::spherical_harmonics(Direction::LEFT);
    folder.wav("ambix.wav", &field(&[1.0, 1.0, 0.0, 0.0]));
    folder.wav("fuma.wav", &field(&[0.5f32.sqrt(), 0.0, 1.0, 0.0]));
    let [ambix, fuma] =
        ["ambix", "fuma"].map(|name| folder.render(&format!("{name}.wav --layout {name}")));
    assert!(energy(&ambix[0]) > 3.0 * energy(&ambix[1]));
    assert!(ambix.concat().iter().zip(fuma.concat()).all(|(a, b)| (a - b).abs() < 1e-6));

    folder.wav("seventh.wav", &field(&from_the_left));
    folder.wav("eighth.wav", &field(&[&from_the_left[..], &[0.3; 17]].concat()));
    assert!(
        folder.remarks("eighth.wav --layout ambix").contains("81 channels are played at order 7")
    );
    assert!(
        folder.render("eighth.wav --layout ambix") == folder.render("seventh.wav --layout ambix")
    );
}
