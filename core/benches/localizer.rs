//! What the localizer costs, in CPU time against the audio's own length.

use std::ops::ControlFlow;
use std::sync::Arc;

use cpu_time::ThreadTime;
use earprint_core::dsp::{Fourier, seeded, white_noise};
use earprint_core::geometry::Direction;
use earprint_core::localize::{Classifier, Knowledge, KnownHead, Localizer, Recipe, Soundstage};
use earprint_core::swm::{Method, Profile};

const RATE: usize = 48_000;
const SECONDS: usize = 20;
/// Several sources take turns of this many frames.
const TURN: usize = RATE / 10;

fn main() {
    let hrtf = Method::Average.synthesize(&Profile::default());
    let head = [hrtf.responses(RATE as f32)];
    let stage = Soundstage::new(&head[0], RATE);
    let noises = [40.0, -120.0, 0.0].map(|azimuth| noise_from(&stage, azimuth));
    let in_turns = |count: usize| -> Vec<Vec<f32>> {
        let sample = |ear: usize, frame: usize| noises[frame / TURN % count][ear][frame];
        (0..2).map(|ear| (0..SECONDS * RATE).map(|frame| sample(ear, frame)).collect()).collect()
    };
    let [one, three] = [1, 3].map(in_turns);
    let print_row = |name: &str, knowledge: Knowledge, ready: &str| {
        let [one, three, longest] = [(&one, 0.5), (&three, 0.5), (&three, 3.0)]
            .map(|(sound, window_seconds)| load_pct(knowledge.clone(), sound, window_seconds));
        println!("| {name} | {one:.1}% | {three:.1}% | {longest:.1}% | {ready} |");
    };

    println!(
        "| model | one source, share of a core | three | in a window of 3 s | CPU time to learn |"
    );
    println!("|---|---|---|---|---|");
    print_row("unknown head", Knowledge::unknown_head(), "");
    for classifier in Classifier::ALL {
        let start = ThreadTime::now();
        let trained = Recipe::known(2, classifier).train(&head, &mut |_| ControlFlow::Continue(()));
        let mixtures = trained.unwrap().map(Arc::new);
        let training = start.elapsed().as_secs_f32();
        let known = KnownHead::new(&hrtf, None, move || mixtures.clone()).unwrap();
        let templates = start.elapsed().as_secs_f32() - training;
        print_row(
            &format!("known head, {}", classifier.name()),
            Knowledge::known_head(Arc::new(known)),
            &format!("templates {templates:.2} s, mixtures {training:.1} s"),
        );
    }
}

fn noise_from(stage: &Soundstage, azimuth: f32) -> Vec<Vec<f32>> {
    let fourier = Fourier::new(SECONDS * RATE);
    let noise = white_noise(fourier.size(), &mut seeded(azimuth.to_bits().into()));
    stage.place(&fourier, &fourier.forward(&noise), Direction::new(azimuth, 10.0))
}

/// As the editor runs it.
fn load_pct(knowledge: Knowledge, sound: &[Vec<f32>], window_seconds: f32) -> f32 {
    let mut localizer = Localizer::new(knowledge, RATE as u32, window_seconds, 0.08).unwrap();
    let start = ThreadTime::now();
    let mut sources = 0;
    for (left, right) in sound[0].chunks(960).zip(sound[1].chunks(960)) {
        for (_, estimate) in localizer.listen(&[left, right]) {
            sources += estimate.sources.len();
        }
    }
    assert!(sources > 10 * SECONDS);
    100.0 * start.elapsed().as_secs_f32() / SECONDS as f32
}
