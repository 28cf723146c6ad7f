//! The instruction sets, and the arithmetic that the hot loops are written in.

use std::any::TypeId;

use pulp::{Simd, WithSimd};

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct Kernel(Isa);

#[derive(Clone, Copy, Debug)]
enum Isa {
    #[cfg(target_arch = "x86_64")]
    Avx512(pulp::x86::V4),
    #[cfg(target_arch = "x86_64")]
    Avx2(pulp::x86::V3),
    #[cfg(target_arch = "aarch64")]
    Neon(pulp::aarch64::Neon),
    Portable,
}

impl Kernel {
    /// The fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let all = [
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V4::try_new().map(Isa::Avx512),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V3::try_new().map(Isa::Avx2),
            #[cfg(target_arch = "aarch64")]
            pulp::aarch64::Neon::try_new().map(Isa::Neon),
            Some(Isa::Portable),
        ];
        all.into_iter().flatten().map(Self)
    }

    /// The fastest, unless `EARPRINT_KERNEL` names another that this processor has.
    pub fn chosen() -> Self {
        let wanted = std::env::var("EARPRINT_KERNEL").unwrap_or_default();
        let named = Self::available().find(|kernel| kernel.name().eq_ignore_ascii_case(&wanted));
        named.or_else(|| Self::available().next()).unwrap_or(Self(Isa::Portable))
    }

    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512(_) => "AVX-512",
            #[cfg(target_arch = "x86_64")]
            Isa::Avx2(_) => "AVX2",
            #[cfg(target_arch = "aarch64")]
            Isa::Neon(_) => "NEON",
            Isa::Portable => "portable",
        }
    }

    /// The samples in one vector.
    pub(crate) fn lanes(self) -> usize {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512(_) => 16,
            #[cfg(target_arch = "x86_64")]
            Isa::Avx2(_) => 8,
            _ => 4,
        }
    }

    /// Only code that is inlined into `work` gets the instruction set, hence `#[inline(always)]`
    /// all along the hot path.
    pub(crate) fn run<Work: WithSimd>(self, work: Work) -> Work::Output {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512(simd) => Simd::vectorize(simd, work),
            #[cfg(target_arch = "x86_64")]
            Isa::Avx2(simd) => Simd::vectorize(simd, work),
            #[cfg(target_arch = "aarch64")]
            Isa::Neon(simd) => Simd::vectorize(simd, work),
            Isa::Portable => Simd::vectorize(pulp::Scalar128b, work),
        }
    }
}

/// Does some `work` with the instruction set, in a function of its own. What is large and has many
/// callers is then compiled once, and takes the processor's cache once.
#[inline(never)]
pub fn out_of_line<S: Simd, Output>(simd: S, work: impl FnOnce() -> Output) -> Output {
    simd.vectorize(work)
}

/// The whole vectors at the start of `samples`.
#[inline(always)]
pub fn vectors<S: Simd>(samples: &[f32]) -> &[S::f32s] {
    S::as_simd_f32s(samples).0
}

#[inline(always)]
pub fn vectors_mut<S: Simd>(samples: &mut [f32]) -> &mut [S::f32s] {
    S::as_mut_simd_f32s(samples).0
}

/// The portable kernel fuses nothing, since there that would be a slow library call.
#[inline(always)]
pub fn is_portable<S: Simd>() -> bool {
    TypeId::of::<S>() == TypeId::of::<pulp::Scalar128b>()
}

/// `a * b + c`.
#[inline(always)]
pub fn multiply_add<S: Simd>(simd: S, a: S::f32s, b: S::f32s, c: S::f32s) -> S::f32s {
    if is_portable::<S>() {
        simd.add_f32s(simd.mul_f32s(a, b), c)
    } else {
        simd.mul_add_e_f32s(a, b, c)
    }
}

/// `c - a * b`.
#[inline(always)]
pub fn multiply_subtract<S: Simd>(simd: S, a: S::f32s, b: S::f32s, c: S::f32s) -> S::f32s {
    if is_portable::<S>() {
        simd.sub_f32s(c, simd.mul_f32s(a, b))
    } else {
        simd.negate_mul_add_e_f32s(a, b, c)
    }
}
