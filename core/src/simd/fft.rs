//! An FFT for filtering, which never sorts its bins and keeps real and imaginary parts apart. At
//! these sizes a general one spends much of its time on those two things.
//!
//! Each stage [splits](split) every part of a block in two. In a wide stage a part is more than two
//! vectors. The narrow stages take a part of two vectors down to single numbers.

use std::ops::Range;

use pulp::Simd;
use pulp::bytemuck::cast_slice_mut;

use super::butterfly::{halved, join, join_narrow, root, split, split_narrow};
use super::{Bins, Buffer, pair_halves, rows, rows_mut, splat};

/// A transform can be done a few of its [`Fft::passes`] at a time. This is the whole of it.
pub const ALL_PASSES: Range<usize> = 0..usize::MAX;

const FORWARD: bool = true;
const INVERSE: bool = false;

/// Transforms the blocks of a spectrum side by side.
pub struct Fft<const BLOCKS: usize> {
    /// For each wide stage and each of its parts, the root in every block.
    wide_roots: Vec<Vec<[[f32; 2]; BLOCKS]>>,
    /// For each pair of vectors and each narrow stage, a root for every lane of every block.
    narrow_roots: Buffer,
}

impl<const BLOCKS: usize> Fft<BLOCKS> {
    /// For blocks with these `turns`. Their `length` in vectors is a power of two, from two up.
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, turns: [f32; BLOCKS], length: usize) -> Self {
        let mut parts = vec![turns];
        let mut wide_roots = Vec::new();
        while 2 * parts.len() < length {
            wide_roots.push(parts.iter().map(|turns| turns.map(root)).collect());
            let halves =
                |turns: [f32; BLOCKS]| [0, 1].map(|half| turns.map(|turn| halved(turn)[half]));
            parts = parts.into_iter().flat_map(halves).collect();
        }

        let stages = narrow_stages::<S>();
        let mut narrow_roots = Buffer::zeros(parts.len() * stages * 2 * BLOCKS * S::F32_LANES);
        let places = rows_mut::<S, BLOCKS>(&mut narrow_roots).chunks_exact_mut(stages);
        for (roots, turns) in places.zip(parts) {
            for (block, turn) in turns.into_iter().enumerate() {
                // Each lane's turn goes through the shuffles that its numbers will.
                let mut turns = simd.splat_f32s(turn);
                for (stage, roots) in roots.iter_mut().enumerate() {
                    roots[block] = for_each_lane::<S>(turns, root);
                    turns = pair_halves(simd, stage, for_each_lane::<S>(turns, halved))[0];
                }
            }
        }
        Self { wide_roots, narrow_roots }
    }

    /// How many times a transform goes over its numbers.
    pub fn passes(&self) -> usize {
        self.wide_roots.len().max(1) + 1
    }

    /// Works in place on the first `USED` blocks of some `spectra`, which follow each other.
    #[inline(always)]
    pub fn forward<S: Simd, const USED: usize>(
        &self,
        simd: S,
        passes: Range<usize>,
        spectra: &mut [[Bins<S>; BLOCKS]],
    ) {
        let [first, second] = narrow_passes::<S>();
        let middle = self.passes() - 2;
        for stage in passes.start..passes.end.min(middle) {
            self.wide_pass::<S, USED, FORWARD>(simd, stage, spectra);
        }
        if passes.contains(&middle) {
            match self.last_wide_stage::<S>() {
                Some(last_wide) => {
                    self.middle_pass::<S, USED, FORWARD>(simd, last_wide, first, spectra)
                }
                None => self.narrow_pass::<S, USED, FORWARD>(simd, first, spectra),
            }
        }
        if passes.contains(&(middle + 1)) {
            self.narrow_pass::<S, USED, FORWARD>(simd, second, spectra);
        }
    }

    /// Undoes those `passes`, the last first, but for a factor of the numbers in a block.
    #[inline(always)]
    pub fn inverse<S: Simd, const USED: usize>(
        &self,
        simd: S,
        passes: Range<usize>,
        spectra: &mut [[Bins<S>; BLOCKS]],
    ) {
        let [first, second] = narrow_passes::<S>();
        let middle = self.passes() - 2;
        if passes.contains(&(middle + 1)) {
            self.narrow_pass::<S, USED, INVERSE>(simd, second, spectra);
        }
        if passes.contains(&middle) {
            match self.last_wide_stage::<S>() {
                Some(last_wide) => {
                    self.middle_pass::<S, USED, INVERSE>(simd, last_wide, first, spectra)
                }
                None => self.narrow_pass::<S, USED, INVERSE>(simd, first, spectra),
            }
        }
        for stage in (passes.start..passes.end.min(middle)).rev() {
            self.wide_pass::<S, USED, INVERSE>(simd, stage, spectra);
        }
    }

    /// Only with AVX-512 can a whole block be two vectors, and so have no wide stage.
    #[inline(always)]
    fn last_wide_stage<S: Simd>(&self) -> Option<usize> {
        let stages = self.wide_roots.len();
        (stages > 0 || S::F32_LANES < 16).then(|| stages - 1)
    }

    #[inline(always)]
    fn wide_pass<S: Simd, const USED: usize, const IS_FORWARD: bool>(
        &self,
        simd: S,
        stage: usize,
        spectra: &mut [[Bins<S>; BLOCKS]],
    ) {
        let half = 1 << (self.wide_roots.len() - stage);
        for part in 0..spectra.len() / (2 * half) {
            let roots = &self.wide_roots[stage][part % (1 << stage)];
            let (first, second) = spectra[2 * half * part..][..2 * half].split_at_mut(half);
            for (a, b) in first.iter_mut().zip(second) {
                for block in 0..USED {
                    let pair = [a[block], b[block]];
                    let root = splat(simd, roots[block]);
                    [a[block], b[block]] =
                        if IS_FORWARD { split(simd, pair, root) } else { join(simd, pair, root) };
                }
            }
        }
    }

    /// The `last_wide` stage, whose parts are four vectors, and some narrow `stages` with it.
    #[inline(always)]
    fn middle_pass<S: Simd, const USED: usize, const IS_FORWARD: bool>(
        &self,
        simd: S,
        last_wide: usize,
        stages: Range<usize>,
        spectra: &mut [[Bins<S>; BLOCKS]],
    ) {
        for (index, [a, b, c, d]) in spectra.as_chunks_mut().0.iter_mut().enumerate() {
            let part = index % (1 << last_wide);
            let wide_roots = &self.wide_roots[last_wide][part];
            let roots = [self.roots_of_pair::<S>(2 * part), self.roots_of_pair::<S>(2 * part + 1)];
            for block in 0..USED {
                let root = splat(simd, wide_roots[block]);
                let [mut first, mut second] = [[a[block], b[block]], [c[block], d[block]]];
                if IS_FORWARD {
                    [first[0], second[0]] = split(simd, [first[0], second[0]], root);
                    [first[1], second[1]] = split(simd, [first[1], second[1]], root);
                }
                first =
                    narrow::<S, BLOCKS, IS_FORWARD>(simd, stages.clone(), first, roots[0], block);
                second =
                    narrow::<S, BLOCKS, IS_FORWARD>(simd, stages.clone(), second, roots[1], block);
                if !IS_FORWARD {
                    [first[0], second[0]] = join(simd, [first[0], second[0]], root);
                    [first[1], second[1]] = join(simd, [first[1], second[1]], root);
                }
                [[a[block], b[block]], [c[block], d[block]]] = [first, second];
            }
        }
    }

    #[inline(always)]
    fn narrow_pass<S: Simd, const USED: usize, const IS_FORWARD: bool>(
        &self,
        simd: S,
        stages: Range<usize>,
        spectra: &mut [[Bins<S>; BLOCKS]],
    ) {
        let pairs_in_spectrum = 1 << self.wide_roots.len();
        for (index, [a, b]) in spectra.as_chunks_mut().0.iter_mut().enumerate() {
            let roots = self.roots_of_pair::<S>(index % pairs_in_spectrum);
            for block in 0..USED {
                let pair = [a[block], b[block]];
                [a[block], b[block]] =
                    narrow::<S, BLOCKS, IS_FORWARD>(simd, stages.clone(), pair, roots, block);
            }
        }
    }

    /// For each narrow stage.
    #[inline(always)]
    fn roots_of_pair<S: Simd>(&self, pair: usize) -> &[[Bins<S>; BLOCKS]] {
        let stages = narrow_stages::<S>();
        &rows::<S, BLOCKS>(&self.narrow_roots)[pair * stages..][..stages]
    }
}

/// Takes a `pair` of vectors of one `block` through some narrow `stages`, or back.
#[inline(always)]
fn narrow<S: Simd, const BLOCKS: usize, const IS_FORWARD: bool>(
    simd: S,
    stages: Range<usize>,
    mut pair: [Bins<S>; 2],
    roots: &[[Bins<S>; BLOCKS]],
    block: usize,
) -> [Bins<S>; 2] {
    if IS_FORWARD {
        for stage in stages {
            pair = split_narrow(simd, stage, pair, roots[stage][block]);
        }
    } else {
        for stage in stages.rev() {
            pair = join_narrow(simd, stage, pair, roots[stage][block]);
        }
    }
    pair
}

/// The narrow stages that are done between a load and a store. Each must wait for the one before,
/// and past two or three the processor cannot look far enough ahead to find other work.
#[inline(always)]
fn narrow_passes<S: Simd>() -> [Range<usize>; 2] {
    let stages = narrow_stages::<S>();
    [0..stages - 2, stages - 2..stages]
}

/// Two vectors, of the two numbers that `work` makes of each lane.
fn for_each_lane<S: Simd>(lanes: S::f32s, work: fn(f32) -> [f32; 2]) -> [S::f32s; 2] {
    [0, 1].map(|side| {
        let mut results = [lanes];
        for lane in cast_slice_mut::<_, f32>(&mut results) {
            *lane = work(*lane)[side];
        }
        results[0]
    })
}

#[inline(always)]
fn narrow_stages<S: Simd>() -> usize {
    1 + S::F32_LANES.ilog2() as usize
}
