//! The listener's head and headphones.

use super::*;

#[test]
fn a_profile_its_export_and_the_tail_are_honoured() {
    let folder = Folder::new();
    folder.text("me.toml", "body_height = \"1,95 m\"\nhead_width = \"6.5 in\"");
    folder.wav("click.wav", &click_on(0, 1));
    folder.print("synthesize me.toml -o me.sofa --rate 44100");
    let [average, own, exported] = ["", " --profile me.toml", " --sofa me.sofa"].map(|head| {
        let ears = folder.render(&format!("click.wav --azimuth -90{head}"));
        assert!(energy(&ears[0][ears[0].len() - 50..]) == 0.0);
        -1e6 * measure_itd(&ears[0], &ears[1], RATE as f32)
    });
    assert!(own > average + 10.0 && (own - exported).abs() < 5.0, "{average} {own} {exported}");
    assert!(folder.render("click.wav --room 0.5 --decay 2")[0].len() > 2 * RATE as usize);
}

#[test]
fn a_correction_s_response_rings_out_and_is_not_overwritten() {
    let folder = Folder::new();
    folder.wav("late.wav", &[(0..=20_000).map(|tap| f32::from(tap == 20_000)).collect()]);
    folder.text("config.txt", "Convolution: late.wav");
    let plain = folder.render("mono.wav");
    let late = folder.render("mono.wav --headphones config.txt");
    assert!(late[0].len() >= 20_000 + plain[0].len());
    assert!(late[0][20_000..].iter().zip(&plain[0]).all(|(a, b)| (a - b).abs() < 1e-5));

    // An earlier rendering may otherwise be replaced.
    folder.wav("click.wav", &[vec![0.5]]);
    folder.render("click.wav");
    folder.text("config.txt", "Convolution: out.wav");
    folder.refuses("render mono.wav -o out.wav --headphones config.txt", "also an input");
}
