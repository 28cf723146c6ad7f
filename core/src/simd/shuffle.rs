//! Moves lanes between two vectors. On x86 `pulp`'s own interleaving does not keep their order, and
//! what the compiler makes of a plain loop moves one lane at a time.

use pulp::Simd;

#[cfg(not(target_arch = "x86_64"))]
use self::other as processor;
#[cfg(target_arch = "x86_64")]
use self::x86 as processor;

/// Each of two vectors is some parts of an FFT. Puts the first halves of all the parts in one
/// vector, and their second halves in the same lanes of the other. At `step` 0 a part is a whole
/// vector, and at each later one it is half as long, in the lanes where the step before left it.
///
/// Taking a lane from each vector in turn does that at every step. AVX2 has quicker ways.
#[inline(always)]
pub fn pair_halves<S: Simd>(simd: S, step: usize, vectors: [S::f32s; 2]) -> [S::f32s; 2] {
    processor::pair_halves(simd, step, vectors)
}

/// Undoes [`pair_halves`].
#[inline(always)]
pub fn unpair_halves<S: Simd>(simd: S, step: usize, vectors: [S::f32s; 2]) -> [S::f32s; 2] {
    processor::unpair_halves(simd, step, vectors)
}

/// The even lanes, and the odd ones.
#[inline(always)]
pub fn unzip<S: Simd>(simd: S, vectors: [S::f32s; 2]) -> [S::f32s; 2] {
    let is_avx2 = S::F32_LANES == 8;
    if is_avx2 {
        return pair_halves(simd, 2, pair_halves(simd, 0, vectors));
    }
    unpair_halves(simd, 0, vectors)
}

#[cfg(not(target_arch = "x86_64"))]
mod other {
    use pulp::Simd;

    #[inline(always)]
    pub fn pair_halves<S: Simd>(simd: S, _: usize, vectors: [S::f32s; 2]) -> [S::f32s; 2] {
        simd.interleave_shfl_f32s(vectors)
    }

    #[inline(always)]
    pub fn unpair_halves<S: Simd>(simd: S, _: usize, vectors: [S::f32s; 2]) -> [S::f32s; 2] {
        simd.deinterleave_shfl_f32s(vectors)
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::any::Any;

    use pulp::Simd;
    use pulp::bytemuck::cast;
    use pulp::core_arch::x86::Sse;
    use pulp::x86::{V3, V4};

    // SAFETY: every x86-64 processor has SSE.
    const SSE: Sse = unsafe { Sse::new_unchecked() };

    /// Of two AVX-512 vectors' 32 lanes.
    const ZIPPED: [[u32; 16]; 2] = [
        [0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23],
        [8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31],
    ];
    const UNZIPPED: [[u32; 16]; 2] = [
        [0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30],
        [1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31],
    ];
    /// The controls of shuffles that take two of each four lanes.
    const LOW: i32 = 0b01_00_01_00;
    const HIGH: i32 = 0b11_10_11_10;
    const EVEN: i32 = 0b10_00_10_00;
    const ODD: i32 = 0b11_01_11_01;

    #[inline(always)]
    pub fn pair_halves<S: Simd>(simd: S, step: usize, [a, b]: [S::f32s; 2]) -> [S::f32s; 2] {
        let simd: &dyn Any = &simd;
        if let Some(&avx512) = simd.downcast_ref() {
            return cast(pick(avx512, cast([a, b]), ZIPPED));
        }
        let Some(V3 { avx, .. }) = simd.downcast_ref() else {
            let (a, b) = (cast(a), cast(b));
            return cast([SSE._mm_unpacklo_ps(a, b), SSE._mm_unpackhi_ps(a, b)]);
        };
        // AVX2 can move the halves of vectors, or lanes within each half.
        let (a, b) = (cast(a), cast(b));
        cast(match step {
            0 => {
                [avx._mm256_permute2f128_ps::<0x20>(a, b), avx._mm256_permute2f128_ps::<0x31>(a, b)]
            }
            1 => [avx._mm256_shuffle_ps::<LOW>(a, b), avx._mm256_shuffle_ps::<HIGH>(a, b)],
            _ => [avx._mm256_shuffle_ps::<EVEN>(a, b), avx._mm256_shuffle_ps::<ODD>(a, b)],
        })
    }

    #[inline(always)]
    pub fn unpair_halves<S: Simd>(simd: S, step: usize, [a, b]: [S::f32s; 2]) -> [S::f32s; 2] {
        let any: &dyn Any = &simd;
        if let Some(&avx512) = any.downcast_ref() {
            return cast(pick(avx512, cast([a, b]), UNZIPPED));
        }
        let Some(V3 { avx, .. }) = any.downcast_ref() else {
            let (a, b) = (cast(a), cast(b));
            return cast([SSE._mm_shuffle_ps::<EVEN>(a, b), SSE._mm_shuffle_ps::<ODD>(a, b)]);
        };
        if step < 2 {
            // Those steps are exchanges, which undo themselves.
            return pair_halves(simd, step, [a, b]);
        }
        let (a, b) = (cast(a), cast(b));
        cast([avx._mm256_unpacklo_ps(a, b), avx._mm256_unpackhi_ps(a, b)])
    }

    #[inline(always)]
    fn pick(
        V4 { avx512f, .. }: V4,
        [a, b]: [[f32; 16]; 2],
        [first, second]: [[u32; 16]; 2],
    ) -> [[f32; 16]; 2] {
        cast([
            avx512f._mm512_permutex2var_ps(cast(a), cast(first), cast(b)),
            avx512f._mm512_permutex2var_ps(cast(a), cast(second), cast(b)),
        ])
    }
}
