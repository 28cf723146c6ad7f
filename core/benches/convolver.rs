//! What a measured room's convolver costs, against the `fft-convolver` crate with the same taps.

use std::hint::black_box;
use std::time::Instant;

use earprint_core::dsp::{Convolver, Feed, PartitionedFilter, seeded, white_noise};
use earprint_core::render::Kernel;
use fft_convolver::TwoStageFFTConvolver;

const SPEAKERS: usize = 12;
/// Both convolvers repeat their work after this many frames.
const CYCLE: usize = 16_384;
const CYCLES: usize = 24;

/// In per cent of a core.
#[derive(Clone, Copy)]
struct Load {
    mean: f64,
    worst_block: f64,
}

/// Each block of the cycle counts with its median time, which leaves out the system's interruptions.
fn load(rate: usize, block: usize, length: usize, mut play_block: impl FnMut()) -> Load {
    (0..length.next_multiple_of(CYCLE) / block).for_each(|_| play_block());
    let mut times = vec![Vec::new(); CYCLE / block];
    for _ in 0..CYCLES {
        for own_times in &mut times {
            let start = Instant::now();
            play_block();
            own_times.push(start.elapsed().as_secs_f32());
        }
    }
    let percent = |seconds: f32| 100.0 * f64::from(seconds) * rate as f64 / block as f64;
    let loads = Vec::from_iter(times.into_iter().map(earprint_core::dsp::median).map(percent));
    Load {
        mean: loads.iter().sum::<f64>() / loads.len() as f64,
        worst_block: loads.iter().copied().fold(0.0, f64::max),
    }
}

fn own(responses: &[[Vec<f32>; 2]], rate: usize, input: &[f32], kernel: Kernel) -> Load {
    let length = responses[0][0].len();
    let filter = |[left, right]: &[Vec<f32>; 2]| PartitionedFilter::new([left, right], kernel);
    let filters = Vec::from_iter(responses.iter().map(filter));
    let mut convolver = Convolver::new(SPEAKERS, length, kernel);
    convolver.start(length);
    let (mut left, mut right) = (input.to_vec(), input.to_vec());
    load(rate, input.len(), length, || {
        left.fill(0.0);
        right.fill(0.0);
        let feed = |speaker: usize| Feed { filter: &filters[speaker], samples: Some(input) };
        convolver.play(feed, [&mut left, &mut right]);
        black_box((&left, &right));
    })
}

/// With whichever size of its second stage is the fastest.
fn peer(responses: &[[Vec<f32>; 2]], rate: usize, input: &[f32]) -> Load {
    let with_tail = |tail_block: usize| {
        let ready = |taps: &Vec<f32>| {
            let mut convolver = TwoStageFFTConvolver::default();
            convolver.init(input.len(), tail_block, taps).unwrap();
            convolver
        };
        let mut convolvers = Vec::from_iter(responses.as_flattened().iter().map(ready));
        let mut output = input.to_vec();
        load(rate, input.len(), responses[0][0].len(), || {
            for convolver in &mut convolvers {
                convolver.process(input, &mut output).unwrap();
                black_box(&output);
            }
        })
    };
    let loads = [512, 1024, 2048, 4096, 8192].map(with_tail);
    loads.into_iter().min_by(|a, b| a.mean.total_cmp(&b.mean)).unwrap()
}

fn main() {
    println!("{SPEAKERS} loudspeakers. Per cent of a core, as the mean / the worst block.\n");
    println!("| | kernel | Earprint | worst over mean | `fft-convolver` | times as fast |");
    println!("|---|---|---|---|---|---|");
    let mut random = seeded(0);
    for (rate, seconds, block) in [
        (48_000, 0.5, 64),
        (48_000, 0.5, 128),
        (48_000, 0.5, 512),
        (48_000, 3.0, 128),
        (96_000, 0.5, 128),
        (96_000, 3.0, 128),
    ] {
        let length = (seconds * rate as f32) as usize;
        let responses = [(); SPEAKERS].map(|()| [(); 2].map(|()| white_noise(length, &mut random)));
        let input = white_noise(block, &mut random);
        let other = peer(&responses, rate, &input);
        for kernel in Kernel::available() {
            let own = own(&responses, rate, &input, kernel);
            println!(
                "| {seconds} s, {} kHz, blocks of {block} | {} | {:.2} / {:.2} | {:.2} | {:.1} / {:.0} | {:.1} |",
                rate / 1000,
                kernel.name(),
                own.mean,
                own.worst_block,
                own.worst_block / own.mean,
                other.mean,
                other.worst_block,
                other.mean / own.mean
            );
        }
    }
}
