//! Seeded mutations of good files. Each must be refused, or give something that can be played.
//! The good files themselves must be accepted, so that refusing everything does not pass.

use proptest::prelude::*;

use crate::experiment::{
    Factor, Plan, Pool, Score, parse_results, plot, plot_measure, plot_responses, score_by,
};
use crate::files::{Correction, PathFile};
use crate::geometry::fibonacci_sphere;
use crate::hrtf::{ImportedHrtf, sofa, sphere};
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

const PROFILE: &str = "name = \"L1\"\nbody_height = \"5 ft 10 1/2 in\"\npinna_height = 6,4\near_size_trim = -3\npinna_flare = 30°";
const PLAN: &str = "conditions = [\"KEMAR\", \"Personal\"]\ndirections = [[30, 0], [-10.5, 45]]\ncount = 1\nrepetitions = 2\nseed = 7\ndistance = [1.5, 3]\ntracking = both\nroom = {preset = 'Hall', decay = 1}\ninstructions = '''Sit = still'''\n[[rating]]\nname = colouration\npoints = 5";
const PATH: &str =
    "time,azimuth,elevation,distance,source\n0,10,0,1,1\n0,0,90,2,2\n1.5,-170,0,40,1\n2,540,-90,,2";
const RESULTS: &str = "listener,trial,condition,target_azimuth,target_elevation,response_azimuth,response_elevation\nL1,1,KEMAR,30,0,150,10\nL1,2,\"A, b\",0,90,-12.5,40";
const CORRECTION: &str = "Preamp: -6.5 dB\nFilter 1: ON LS 6dB Fc 105 Hz Gain 6.4 dB\nChannel: L\nFilter 2: ON PK Fc 3000 Hz Gain -2.5 dB BW Oct 1\nFilter 3: ON HPQ Fc 20 Hz Q 0.7\nFilter 4: ON None";

/// A good file after some edits.
#[derive(Clone, Debug)]
struct Sample {
    text: String,
    /// Its edits are ones that mean nothing, so it must read as the good file does.
    is_unharmed: bool,
}

impl Sample {
    /// What `parse` makes of it, if anything.
    fn read<T: PartialEq + std::fmt::Debug>(
        &self,
        good: &str,
        parse: fn(&str) -> crate::Result<T>,
    ) -> Option<T> {
        let result = parse(&self.text);
        if self.is_unharmed {
            assert_eq!(result, Ok(parse(good).unwrap()));
        }
        result.ok()
    }
}

fn samples(good: &'static str) -> impl Strategy<Value = Sample> {
    prop_oneof![
        9 => mutated(good).prop_map(|text| Sample { text, is_unharmed: false }),
        1 => respaced(good).prop_map(|text| Sample { text, is_unharmed: true }),
    ]
}

fn mutated(good: &'static str) -> impl Strategy<Value = String> {
    let edit = (any::<prop::sample::Index>(), 0usize..6, prop::sample::select(&SPLINTERS[..]));
    prop::collection::vec(edit, 1..4).prop_map(move |edits| {
        let mut letters: Vec<_> = good.chars().collect();
        for (place, length, splinter) in edits {
            let start = place.index(letters.len());
            letters.splice(start..letters.len().min(start + length), splinter.chars());
        }
        letters.into_iter().collect()
    })
}

/// With a title, and with empty lines and comments between the lines.
fn respaced(good: &'static str) -> impl Strategy<Value = String> {
    let title = prop::sample::select(&["", "My own file\n", "\n# saved today\n"][..]);
    let ending = prop::sample::select(&["\n", "\r\n", "\n\n", "\n# a note\n"][..]);
    (title, prop::collection::vec(ending, good.lines().count())).prop_map(
        move |(title, endings)| {
            let lines = good.lines().zip(endings).flat_map(|(line, ending)| [line, ending]);
            [title].into_iter().chain(lines).collect()
        },
    )
}

proptest! {
    #![proptest_config(crate::seeded_cases(1000))]

    #[test]
    fn profiles(sample in samples(PROFILE)) {
        if let Some(profile) = sample.read(PROFILE, Profile::parse) {
            prop_assert_eq!(Profile::parse(&profile.to_toml()).map(|again| again.measurements), Ok(profile.measurements));
        }
    }

    #[test]
    fn plans(sample in samples(PLAN)) {
        if let Some(plan) = sample.read(PLAN, Plan::parse) {
            prop_assert!(plan.trials().len() == plan.trial_count() && plan.trials().iter().all(|trial| trial.elevation.abs() <= 90.0));
            prop_assert_eq!(Plan::parse(&plan.to_toml()), Ok(plan));
        }
    }

    #[test]
    fn paths(sample in samples(PATH), seconds in 0.0..3.0) {
        if let Some(PathFile { paths, .. }) = sample.read(PATH, PathFile::parse) {
            let sources = paths.sources();
            let mut walker = crate::render::PathWalker::new(paths);
            for (direction, metres) in (0..sources).map(|source| walker.at(source, seconds)) {
                prop_assert!((direction.vector().norm() - 1.0).abs() < 1e-4);
                prop_assert!(metres.is_none_or(|metres| (0.149..50.001).contains(&metres)));
            }
        }
    }

    #[test]
    fn results(sample in samples(RESULTS)) {
        let pool = Pool::of(&sample.read(RESULTS, parse_results).unwrap_or_default());
        let scores = score_by(&pool, Factor::Condition, 20.0).unwrap();
        let mut plots = plot(&scores, 20.0) + &plot_responses(&scores);
        for metric in Score::measured(&scores) {
            prop_assert!(scores.iter().filter_map(|score| score.figure(&metric)).all(|figure| figure.value.is_finite()));
            plots += &plot_measure(&scores, &metric);
        }
        prop_assert!(!plots.contains("NaN\""));
    }

    #[test]
    fn corrections(sample in samples(CORRECTION)) {
        if let Some(correction) = sample.read(CORRECTION, Correction::parse) {
            prop_assert!(correction.equaliser(96_000.0).gains_db(1000.0).iter().all(|&db| db < 24.01));
            prop_assert_eq!(Correction::try_from(String::from(correction.clone())), Ok(correction));
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded_cases(200))]

    #[test]
    fn sofa_files(edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 0..6)) {
        static GOOD: std::sync::LazyLock<Vec<u8>> = std::sync::LazyLock::new(|| sofa::encode(&sphere::ears(fibonacci_sphere(8).collect(), 8000.0), "", "").unwrap());
        let (mut bytes, file) = (GOOD.clone(), tempfile::NamedTempFile::new().unwrap());
        edits.into_iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = byte);
        std::fs::write(&file, &bytes).unwrap();
        let imported = ImportedHrtf::load(file.path());
        prop_assert!(imported.is_ok() || bytes != *GOOD, "{imported:?}");
        if let Ok(imported) = imported {
            let taps = imported.hrtf().unwrap().responses(8000.0).taps;
            prop_assert!(taps.iter().all(|tap| tap.abs() < 100.0));
        }
    }
}
