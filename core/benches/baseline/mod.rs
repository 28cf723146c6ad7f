//! `sofar`'s renderer, which Earprint's is timed against.

use std::hint::black_box;

use earprint_core::dsp::{seeded, white_noise};
use sofar::filter::Filter;
use sofar::render::{FadeCurve, FilterTransition, Renderer, RendererPlan};

const TAPS: usize = 256;

/// Renders one block at 48 kHz, given its number. In `sofar`'s favour, its filters are ready-made:
/// looking them up and interpolating is left out.
pub fn sofar(sources: usize, block: usize, is_moving: bool) -> impl FnMut(usize) {
    let plan = RendererPlan::builder(TAPS).with_sample_rate(48_000.0).with_partition_len(block);
    let plan = plan.build().unwrap();
    let fade = FilterTransition::Crossfade { duration_samples: block, curve: FadeCurve::Linear };
    let make = |_| Renderer::builder(&plan).with_filter_transition(fade).build().unwrap();
    let mut renderers: Vec<_> = (0..sources).map(make).collect();
    let filters = [1, 2].map(|seed| {
        let mut filter = Filter::new(TAPS);
        filter.left = white_noise(TAPS, &mut seeded(seed)).into();
        filter.right = white_noise(TAPS, &mut seeded(!seed)).into();
        filter
    });
    let noise = white_noise(block, &mut seeded(0));
    let mut left = vec![0.0; block];
    let mut right = vec![0.0; block];
    move |number| {
        left.fill(0.0);
        right.fill(0.0);
        for renderer in &mut renderers {
            if is_moving || number == 0 {
                renderer.set_filter(&filters[number % 2]).unwrap();
            }
            renderer.process_block_add(&noise, &mut left, &mut right).unwrap();
        }
        black_box((&left, &right));
    }
}
