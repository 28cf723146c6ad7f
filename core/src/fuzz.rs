//! Seeded mutations of good files. Each must be refused, or give something that can be played.

use proptest::prelude::*;

use crate::experiment::{Plan, parse_results, plot, score};
use crate::geometry::fibonacci_sphere;
use crate::hrtf::{ImportedHrtf, sofa, sphere};
use crate::render::{Correction, Path};
use crate::swm::Profile;

const SPLINTERS: [&str; 30] = [
    "",
    "\n",
    ",",
    ";",
    "\"",
    "'",
    "=",
    "[",
    "]",
    "-",
    ".",
    " ",
    "\t",
    "#",
    "/",
    "°",
    "ß",
    "İ",
    "\u{feff}",
    "\0",
    "0",
    "9",
    "1e38",
    "1e999",
    "nan",
    "4294967296",
    "½",
    " ft",
    "off",
    "kHz",
];

fn mutated(good: &'static str) -> impl Strategy<Value = String> {
    prop::collection::vec(
        (any::<prop::sample::Index>(), 0usize..6, prop::sample::select(&SPLINTERS[..])),
        1..4,
    )
    .prop_map(move |edits| {
        let mut letters: Vec<_> = good.chars().collect();
        for (place, length, splinter) in edits {
            let start = place.index(letters.len());
            letters.splice(start..letters.len().min(start + length), splinter.chars());
        }
        letters.into_iter().collect()
    })
}

proptest! {
    #![proptest_config(crate::seeded_cases(1000))]

    #[test]
    fn profiles(text in mutated("name = \"L1\"\nbody_height = \"5 ft 10 1/2 in\"\npinna_height = 6,4\near_size_trim = -3\npinna_flare = 30°")) {
        if let Ok(profile) = Profile::parse(&text) {
            prop_assert_eq!(Profile::parse(&profile.to_toml()).map(|again| again.measurements), Ok(profile.measurements));
        }
    }

    #[test]
    fn plans(text in mutated("conditions = [\"KEMAR\", \"Personal\"]\ndirections = [[30, 0], [-10.5, 45]]\ncount = 1\nrepetitions = 2\nseed = 7\ndistance = 1.5")) {
        if let Ok(plan) = Plan::parse(&text) {
            prop_assert!(plan.trials().len() == plan.trial_count() && plan.trials().iter().all(|trial| trial.elevation.abs() <= 90.0));
            prop_assert_eq!(Plan::parse(&plan.to_toml()), Ok(plan));
        }
    }

    #[test]
    fn paths(text in mutated("time,azimuth,elevation,distance,source\n0,10,0,1,1\n0,0,90,2,2\n1.5,-170,0,40,1\n2,180,-90,,2"), seconds in 0.0..3.0) {
        for (direction, metres) in Path::parse(&text).iter().flat_map(|path| (0..path.sources()).map(|source| path.at(source, seconds))) {
            prop_assert!((direction.vector().norm() - 1.0).abs() < 1e-4 && metres.is_none_or(|metres| (0.149..50.001).contains(&metres)));
        }
    }

    #[test]
    fn results(text in mutated("listener,trial,condition,target_azimuth,target_elevation,response_azimuth,response_elevation\nL1,1,KEMAR,30,0,150,10\nL1,2,\"A, b\",0,90,-12.5,40")) {
        let scores = score(&parse_results(&text).unwrap_or_default(), 20.0);
        prop_assert!(scores.iter().flat_map(|score| score.figures).flatten().all(|figure| figure.value.is_finite()) && !plot(&scores, 20.0).contains("NaN\""));
    }

    #[test]
    fn corrections(text in mutated("Preamp: -6.5 dB\nFilter 1: ON LSC Fc 105 Hz Gain 6.4 dB Q 0.70\nFilter 2: ON PK Fc 3000 Hz Gain -2.5 dB Q 2")) {
        if let Ok(correction) = Correction::parse(&text) {
            prop_assert!(correction.gain_db(1000.0, 44_100.0) < 25.0);
            prop_assert_eq!(Correction::parse(&String::from(correction.clone())), Ok(correction));
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded_cases(200))]

    #[test]
    fn sofa_files(edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..6)) {
        static GOOD: std::sync::LazyLock<Vec<u8>> = std::sync::LazyLock::new(|| sofa::encode(&sphere::ears(fibonacci_sphere(8).collect(), 8000.0), "", "").unwrap());
        let (mut bytes, file) = (GOOD.clone(), tempfile::NamedTempFile::new().unwrap());
        edits.into_iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = byte);
        std::fs::write(&file, bytes).unwrap();
        if let Ok(imported) = ImportedHrtf::load(file.path()) {
            let taps = imported.hrtf().unwrap().responses(8000.0).taps;
            prop_assert!(taps.iter().all(|tap| tap.abs() < 100.0));
        }
    }
}
