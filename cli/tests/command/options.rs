//! Options that say the same, and those that would say nothing.

use super::*;

#[test]
fn each_way_to_say_a_place_a_room_or_a_loudspeaker_s_level_gives_the_same_sound() {
    let folder = Folder::new();
    folder.wav("click.wav", &click_on(0, 1));
    folder.wav("bed.wav", &vec![noise(0.02); 6]);
    folder.text("still.csv", "time,x,y,z\n0,0,-2,0");
    let hall = "--room 0.45 --room-size 20 --decay 2 --damping 0.45";
    for (one, other) in [
        ("click.wav --y -2", "click.wav --azimuth -90 --distance 2"),
        ("click.wav --y -2", "click.wav --path still.csv"),
        ("click.wav --room-preset HALL", &format!("click.wav {hall}")),
        ("click.wav --distance 2 --distance-level 0", "click.wav --distance 2 --gain 6.0206"),
        ("bed.wav --layout 5.1 --solo c,4", "bed.wav --layout 5.1 --mute L,R,Ls,Rs"),
        ("bed.wav --layout 5.1 --trim LFE=6", "bed.wav --layout 5.1 --lfe-gain 6"),
    ] {
        assert!(are_alike(&folder.render(one), &folder.render(other)), "{one}");
    }
    for option in [
        "--colour 0",
        "--room 1 --outdoors",
        "--room 1 --reflections 0",
        "--room 1 --pre-delay 30",
        "--room 1 --low-cut 300",
    ] {
        let plain = folder.render("click.wav --room 1");
        assert!(!are_alike(&folder.render(&format!("click.wav {option}")), &plain), "{option}");
    }
}

#[test]
fn an_option_that_would_change_nothing_is_an_error() {
    let folder = Folder::new();
    folder.wav("four.wav", &click_on(0, 4));
    folder.text("far.csv", "time,azimuth,elevation,distance\n0,0,0,5");
    for (arguments, cause) in [
        ("four.wav --layout ambix --room 1", "--room needs"),
        ("four.wav --layout ambix --doppler", "--doppler needs"),
        ("four.wav --layout quad --doppler", "--doppler needs"),
        ("four.wav --layout ambix --azimuth 5", "its own directions"),
        ("four.wav --layout quad --sides-first", "--sides-first needs"),
        ("four.wav --layout objects --sides-first", "--sides-first needs"),
        ("mono.wav --path far.csv --distance 2", "--distance would change nothing"),
    ] {
        folder.refuses(&format!("render {arguments} -o out.wav"), cause);
    }
}
