//! What the localizer costs, in CPU time against the audio's own length.

use std::ops::ControlFlow;
use std::sync::Arc;

use cpu_time::ThreadTime;
use earprint_core::dsp::{Fourier, seeded, white_noise};
use earprint_core::geometry::Direction;
use earprint_core::localize::{Classifier, Localizer, Model, Recipe, Stage};
use earprint_core::swm::{Method, Profile};

const RATE: usize = 48_000;
const SECONDS: usize = 20;

fn main() {
    let head = [Method::Average.synthesize(&Profile::default()).responses(RATE as f32)];
    let fourier = Fourier::new(SECONDS * RATE);
    let sound = Stage::new(&head[0], RATE).place(
        &fourier,
        &fourier.forward(&white_noise(SECONDS * RATE, &mut seeded(0))),
        Direction::new(40.0, 10.0),
    );
    // As the editor runs it, on a sound in which every unit counts.
    let load_pct = |model| {
        let (mut localizer, start) =
            (Localizer::new(model, RATE as u32, 0.5, 0.08).unwrap(), ThreadTime::now());
        let estimates: usize = sound[0]
            .chunks(960)
            .zip(sound[1].chunks(960))
            .map(|(left, right)| localizer.listen(&[left, right]).len())
            .sum();
        assert!(estimates > 10 * SECONDS);
        100.0 * start.elapsed().as_secs_f32() / SECONDS as f32
    };
    println!("| model | analysis, share of one core | training, CPU time |\n|---|---|---|");
    println!("| unknown head | {:.1}% | |", load_pct(Model::unknown_head()));
    for classifier in Classifier::ALL {
        let start = ThreadTime::now();
        let model = Recipe::known(2, classifier)
            .train(&head, &mut |_| ControlFlow::Continue(()))
            .unwrap()
            .unwrap();
        let seconds = start.elapsed().as_secs_f32();
        println!(
            "| known head, {} | {:.1}% | {seconds:.1} s |",
            classifier.name(),
            load_pct(Arc::new(model))
        );
    }
}
