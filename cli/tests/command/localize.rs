//! `localize`.

use super::*;

#[test]
fn a_rendered_source_is_localized_as_far_as_the_head_is_known() {
    let folder = Folder::new();
    folder.wav("long.wav", &[noise(2.0)]);
    folder.text("me.toml", "pinna_height = 6.8");
    folder.render("long.wav --profile me.toml --azimuth 140 --elevation 20");
    let unknown = folder.json("localize out.wav --plot plot.svg");
    assert_eq!(
        Vec::from_iter(
            unknown["blocks"]
                .as_array()
                .unwrap()
                .iter()
                .map(|block| block["time"].as_f64().unwrap())
        ),
        [0.5, 1.0, 1.5]
    );
    let source = &unknown["blocks"][0]["sources"][0];
    assert!(
        (source["lateral"].as_f64().unwrap() - 37.2).abs() < 6.0
            && source["azimuth"].is_null()
            && source["elevation"].is_null(),
        "{source}"
    );
    assert!(fs::read_to_string(folder.path("plot.svg")).unwrap().matches("<circle").count() >= 3);

    let known = folder.json("localize out.wav --profile me.toml");
    let source = &known["blocks"][1]["sources"][0];
    assert!(
        (source["azimuth"].as_f64().unwrap() - 140.0).abs() < 8.0
            && (source["elevation"].as_f64().unwrap() - 20.0).abs() < 8.0,
        "{source}"
    );
    assert!(source["hemisphere"] == "back" && source["track"] == 1, "{source}");
    assert!(!folder.path("home/cache").exists(), "one source needs no training");
    let short = folder.json("localize out.wav --window 0,4");
    assert_eq!([&short["blocks"][0]["time"], &short["blocks"][1]["time"]], [0.2, 0.4]);

    folder.wav("dual.wav", &[noise(1.0), noise(1.0)]);
    let source = &folder.json("localize dual.wav --profile me.toml")["blocks"][0]["sources"][0];
    assert!(source["lateral"] == 0.0 && source["azimuth"].is_null());
}

#[test]
fn two_sources_on_a_known_head_are_placed_by_mixtures_that_are_learnt_once() {
    let folder = Folder::new();
    let noise = noise(1.0);
    let in_turns = |turn| {
        let samples = noise.iter().enumerate();
        samples
            .map(|(frame, &sample)| if frame / 4800 % 2 == turn { sample } else { 0.0 })
            .collect()
    };
    folder.wav("two.wav", &[in_turns(0), in_turns(1)]);
    folder.render("two.wav --method kemar --azimuth -50 --width 140");
    let report = folder.json("localize out.wav --method kemar");
    let sources = report["blocks"][0]["sources"].as_array().unwrap();
    let mut azimuths: Vec<_> = sources.iter().map(|one| one["azimuth"].as_f64().unwrap()).collect();
    azimuths.sort_by(f64::total_cmp);
    assert!(
        matches!(azimuths[..], [back, front] if (back + 120.0).abs() < 10.0 && (front - 20.0).abs() < 10.0),
        "{sources:?}"
    );
    assert_eq!(fs::read_dir(folder.path("home/cache")).unwrap().count(), 1);
    assert_eq!(folder.json("localize out.wav --method kemar"), report);
}
