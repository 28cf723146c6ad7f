use super::*;
use crate::dsp::{convolve, energy, seeded, white_noise};

/// Both outputs for some `signals`, each through its own filter, in blocks of this size.
fn played(
    convolver: &mut Convolver<2>,
    filters: &[PartitionedFilter<2>],
    signals: &[Vec<f32>],
    block: usize,
) -> [Vec<f32>; 2] {
    let frames = signals[0].len();
    let [mut left, mut right] = [vec![0.0; frames], vec![0.0; frames]];
    convolver.start(filters[0].length());
    for start in (0..frames).step_by(block) {
        let span = start..frames.min(start + block);
        let feed = |input: usize| Feed {
            filter: &filters[input],
            samples: Some(&signals[input][span.clone()]),
        };
        convolver.play(feed, [&mut left[span.clone()], &mut right[span.clone()]]);
    }
    [left, right]
}

#[test]
fn any_blocks_and_lengths_give_the_whole_convolution_with_no_latency_in_every_kernel() {
    let mut random = seeded(1);
    let mut signals = [(); 2].map(|()| white_noise(130_000, &mut random));
    // Silence is passed over, so one input has gaps of several sizes.
    for gap in [0..777, 1000..1200, 3000..9000, 20_001..110_000] {
        signals[1][gap].fill(0.0);
    }
    for kernel in Kernel::available() {
        // It is started again while it still rings, for longer filters and for shorter ones.
        let mut convolver = Convolver::new(2, 70_000, kernel);
        for length in [2049, 70_000, 1, 64, 513, 8192, 9000] {
            let taps = [(); 2].map(|()| [(); 2].map(|()| white_noise(length, &mut random)));
            let filters = taps.each_ref().map(|[a, b]| PartitionedFilter::new([a, b], kernel));
            for block in [512, 37] {
                let outputs = played(&mut convolver, &filters, &signals, block);
                for (output, got) in outputs.iter().enumerate() {
                    let [a, b] =
                        [0, 1].map(|input| convolve(&signals[input], &taps[input][output]));
                    let errors = Vec::from_iter((0..got.len()).map(|at| got[at] - a[at] - b[at]));
                    assert!(energy(&errors) < 1e-11 * energy(got), "{} {length}", kernel.name());
                }
            }
        }
    }
}

#[test]
fn an_input_rings_for_as_long_as_its_filter_and_then_leaves_pure_silence() {
    let kernel = Kernel::chosen();
    let taps = white_noise(3000, &mut seeded(2));
    let filters = [PartitionedFilter::new([&taps, &taps], kernel)];
    let mut convolver = Convolver::new(1, 3000, kernel);
    let click = |frames| vec![Vec::from_iter((0..frames).map(|at| f32::from(at == 63)))];

    played(&mut convolver, &filters, &click(3060), 64);
    assert!(convolver.is_ringing(0));
    let [left, _] = played(&mut convolver, &filters, &click(8000), 64);
    assert!(!convolver.is_ringing(0));
    assert!(left[6000..].iter().all(|&sample| sample == 0.0));
}
