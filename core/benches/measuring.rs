//! How long a home measurement takes to fit and to load, and a sparse file to fill.

use std::hint::black_box;

use cpu_time::ThreadTime;
use earprint_core::geometry::Direction;
use earprint_core::hrtf::Population;
use earprint_core::measure::PoseModel;
use earprint_core::measure::simulate::{Conditions, Home};
use earprint_core::render::FilterBank;
use earprint_core::swm::{Method, Profile};

const RATE: f32 = 48_000.0;

/// Prints the processor time of the first run, which is the one that a user waits for.
fn timed<T>(name: &str, work: impl FnOnce() -> T) -> T {
    let start = ThreadTime::now();
    let result = black_box(work());
    println!("| {name} | {:.0} |", 1e3 * start.elapsed().as_secs_f64());
    result
}

fn main() {
    let kemar = Method::Kemar.synthesize(&Profile::default());
    let ears = kemar.responses(RATE);
    let record = |gap_seconds| {
        Home::new(&ears, Conditions { gap_seconds, ..Conditions::default() }, 0).record()
    };
    let (short, long) = (record(0.25), record(9.5));

    println!("| | ms |\n|---|---|");
    let population = timed("read the population, once in a process", Population::embedded);
    let mut profile = Profile::default();
    for (name, recording) in [("13 s", short), ("170 s", long)] {
        let take = timed(&format!("check and fit a recording of {name}"), || {
            let model = PoseModel::new(population);
            let (take, _) = recording.sweeps().judge(&profile.ruler_head(), &model).unwrap();
            black_box(model.head(&take));
            take
        });
        profile.adopt(take.into());
    }
    let text = profile.to_toml();
    timed("load a measured listener, from the profile to the filters", || {
        FilterBank::new(&Method::Personal.synthesize(&Profile::parse(&text).unwrap()), RATE)
    });
    let ring: Vec<_> = (0..36).map(|step| Direction::new(10.0 * step as f32, 0.0)).collect();
    let mut spectra = kemar.at(&ring);
    timed("fill a ring of 36", || population.fill_gaps(&mut spectra));
}
