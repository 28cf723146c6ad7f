//! The renderer beside `sofar`'s, at 48 kHz. The contestants take turns, and each keeps its best
//! round, so the ratios hold on a busy machine.

use std::hint::black_box;
use std::time::Instant;

use earprint_core::dsp::{artefacts_db, seeded, sine, white_noise};
use earprint_core::geometry::Direction;

use earprint_core::render::{
    FilterBank, Kernel, Placement, Renderer, RoomSettings, Scene, Signal, TICK,
};
use earprint_core::swm::{Method, Profile};
use sofar::filter::Filter;
use sofar::render::{FadeCurve, FilterTransition, RendererPlan};

const RATE: f32 = 48_000.0;
const DEGREES_PER_SECOND: f32 = 180.0;
const ROUNDS: usize = 15;

/// Renders one block, given its number.
type Contestant<'a> = Box<dyn FnMut(usize) + 'a>;

#[derive(Clone, Copy)]
struct Case {
    sources: usize,
    block: usize,
    is_moving: bool,
}

fn main() {
    let bank = FilterBank::new(&Method::Average.synthesize(&Profile::default()), RATE);
    let kernels: Vec<_> = Kernel::available().collect();
    println!(
        "ns for each source and sample. In brackets: how many times as fast as sofar with 256 taps.\n"
    );
    let names = Vec::from_iter(kernels.iter().map(|kernel| kernel.name())).join(" | ");
    println!(
        "| | sources | block | sofar, 256 taps | sofar, {} taps | {names} |\n{}|",
        bank.length(),
        "|---".repeat(5 + kernels.len())
    );
    for (is_moving, block, sources) in [true, false]
        .into_iter()
        .flat_map(|moving| {
            [64, 128, 512].map(|block| [1, 16, 32].map(|sources| (moving, block, sources)))
        })
        .flatten()
    {
        let case = Case { sources, block, is_moving };
        let ours = kernels
            .iter()
            .map(|&kernel| earprint(case, kernel, &bank, RoomSettings::default(), usize::MAX));
        let times = race(
            case,
            [sofar(case, 256), sofar(case, bank.length())].into_iter().chain(ours).collect(),
        );
        let cells = Vec::from_iter(
            times[2..].iter().map(|time| format!("{time:.1} ({:.1})", times[0] / time)),
        )
        .join(" | ");
        println!(
            "| {} | {sources} | {block} | {:.1} | {:.1} | {cells} |",
            if is_moving { "moving" } else { "still" },
            times[0],
            times[1]
        );
    }

    let (case, room) = (
        Case { sources: 16, block: 128, is_moving: false },
        RoomSettings { amount: 0.5, decay_seconds: 5.0, ..Default::default() },
    );
    let [plain, with_room, decaying, silent] =
        [(false, usize::MAX), (true, usize::MAX), (true, 1), (false, 0)].map(
            |(has_room, blocks)| {
                earprint(
                    case,
                    Kernel::fastest(),
                    &bank,
                    if has_room { room } else { RoomSettings::default() },
                    blocks,
                )
            },
        );
    let times = race(case, vec![plain, with_room, decaying, silent, fft_tail(case)]);
    println!(
        "\n16 still sources: {:.1} ns; silent: {:.2}; with a room: {:.1}; while that decays into silence: {:.1}",
        times[0], times[3], times[1], times[2]
    );
    println!(
        "The taps after the first {TICK} by FFT instead would cost at least {:.1} ns.",
        times[4]
    );

    println!("\nArtefacts of a sine that circles at {DEGREES_PER_SECOND}°/s, at 1 kHz / 8 kHz:");
    for block in [64, 128, 1024] {
        let [low, high] = [1000.0, 8000.0].map(|hz| artefacts(&bank, hz, block));
        println!("  placed once in {block} samples: {low:.0} / {high:.0} dB");
    }
}

fn race(case: Case, mut contestants: Vec<Contestant>) -> Vec<f64> {
    // Long enough for the processor to settle into its widest vectors.
    let blocks = 400_000 / (case.sources * case.block);
    let mut best = vec![f64::MAX; contestants.len()];
    for round in 0..ROUNDS {
        for (contestant, best) in contestants.iter_mut().zip(&mut best) {
            let start = Instant::now();
            (round * blocks..(round + 1) * blocks).for_each(contestant);
            *best = best.min(
                1e9 * start.elapsed().as_secs_f64() / (blocks * case.block * case.sources) as f64,
            );
        }
    }
    best
}

fn direction(source: usize, frame: usize) -> Direction {
    Direction::new(
        11.0 * source as f32 + DEGREES_PER_SECOND * frame as f32 / RATE,
        3.0 * (source % 16) as f32,
    )
}

/// The input falls silent after `sounding_blocks`.
fn earprint(
    case: Case,
    kernel: Kernel,
    bank: &FilterBank,
    room: RoomSettings,
    sounding_blocks: usize,
) -> Contestant<'_> {
    let (mut renderer, mut scene) =
        (Renderer::with_kernel(case.sources, RATE, kernel), Scene { room, ..Scene::default() });
    let (noise, silence) = (white_noise(case.block, &mut seeded(0)), vec![0.0; case.block]);
    let (mut left, mut right) = (silence.clone(), silence.clone());
    Box::new(move |block| {
        if case.is_moving || block == 0 {
            (0..case.sources).for_each(|source| {
                scene.signals[source] =
                    Signal::Point(Placement::at(direction(source, block * case.block)))
            });
        }
        let inputs = [if block < sounding_blocks { &noise[..] } else { &silence }; 32];
        renderer.process(bank, &scene, &inputs[..case.sources], [&mut left, &mut right]);
        black_box((&left, &right));
    })
}

/// In `sofar`'s favour, its filters are ready-made: looking them up and interpolating is left out.
fn sofar(case: Case, taps: usize) -> Contestant<'static> {
    let plan = RendererPlan::builder(taps)
        .with_sample_rate(RATE)
        .with_partition_len(case.block)
        .build()
        .unwrap();
    let fade =
        FilterTransition::Crossfade { duration_samples: case.block, curve: FadeCurve::Linear };
    let mut renderers: Vec<_> = (0..case.sources)
        .map(|_| {
            sofar::render::Renderer::builder(&plan).with_filter_transition(fade).build().unwrap()
        })
        .collect();
    let filters = [1, 2].map(|seed| {
        let mut filter = Filter::new(taps);
        (filter.left, filter.right) = (
            white_noise(taps, &mut seeded(seed)).into(),
            white_noise(taps, &mut seeded(!seed)).into(),
        );
        filter
    });
    let (noise, mut left, mut right) =
        (white_noise(case.block, &mut seeded(0)), vec![0.0; case.block], vec![0.0; case.block]);
    Box::new(move |block| {
        left.fill(0.0);
        right.fill(0.0);
        for renderer in &mut renderers {
            if case.is_moving || block == 0 {
                renderer.set_filter(&filters[block % 2]).unwrap();
            }
            renderer.process_block_add(&noise, &mut left, &mut right).unwrap();
        }
        black_box((&left, &right));
    })
}

/// The least that a partitioned tail with one shared inverse could cost. Each ear has its own
/// gliding delay, which must then come first, so each needs its own forward transform.
fn fft_tail(case: Case) -> Contestant<'static> {
    let transform = realfft::RealFftPlanner::<f32>::new().plan_fft_forward(2 * TICK);
    let (noise, mut input, mut scratch) = (
        white_noise(2 * TICK, &mut seeded(0)),
        transform.make_input_vec(),
        transform.make_scratch_vec(),
    );
    let [mut spectrum, filter, mut sums] = [0; 3].map(|_| transform.make_output_vec());
    Box::new(move |_| {
        for _ in 0..2 * case.sources * case.block / TICK {
            input.copy_from_slice(&noise);
            transform.process_with_scratch(&mut input, &mut spectrum, &mut scratch).unwrap();
            sums.iter_mut()
                .zip(&spectrum)
                .zip(black_box(&filter))
                .for_each(|((sum, value), gain)| *sum += value * gain);
        }
        black_box(&sums);
    })
}

fn artefacts(bank: &FilterBank, hz: f32, block: usize) -> f32 {
    let (tone, mut renderer, mut scene) =
        (sine(hz, 4 * RATE as usize, RATE), Renderer::new(1, RATE), Scene::default());
    let (mut left, mut right) = (tone.clone(), tone.clone());
    for (index, ((input, left), right)) in
        tone.chunks(block).zip(left.chunks_mut(block)).zip(right.chunks_mut(block)).enumerate()
    {
        scene.signals[0] = Signal::Point(Placement::at(direction(0, index * block)));
        renderer.process(bank, &scene, &[input], [left, right]);
    }
    artefacts_db([&left, &right], hz, RATE)
}
