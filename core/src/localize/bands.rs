//! The 32 frequency bands lie side by side in SIMD lanes: each band has its own filter, cues and
//! mixture, and all go through the same steps. The loops here are simple enough to be vectorised.

use std::ops::{Add, Div, Mul, Sub};

pub const BANDS: usize = 32;

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[repr(align(64))]
pub struct Bands(pub [f32; BANDS]);

/// Runs `work` with the widest vectors that the processor has. It must be `#[inline(always)]`.
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

/// To 0.02%, for arguments below 80. Below -40 it stays put, to keep clear of denormals.
#[inline(always)]
pub fn fast_exp(value: f32) -> f32 {
    // Adding this rounds to a whole number, which lands in the lowest bits.
    const ROUNDER: f32 = 12_582_912.0;
    let octaves = if value > -40.0 { value } else { -40.0 } * std::f32::consts::LOG2_E;
    let rounded = octaves + ROUNDER;
    let rest = octaves - (rounded - ROUNDER);
    let power = 0.999_925 + rest * (0.693_121 + rest * (0.242_640 + rest * 0.055_922));
    f32::from_bits(power.to_bits().wrapping_add(rounded.to_bits() << 23))
}

impl Bands {
    #[inline(always)]
    pub fn splat(value: f32) -> Self {
        Self([value; BANDS])
    }

    #[inline(always)]
    pub fn from_fn(value: impl Fn(usize) -> f32) -> Self {
        let mut bands = Self::splat(0.0);
        for band in 0..BANDS {
            bands.0[band] = value(band);
        }
        bands
    }

    #[inline(always)]
    pub fn map(self, change: impl Fn(f32) -> f32) -> Self {
        Self::from_fn(|band| change(self.0[band]))
    }

    /// Written as a comparison, which unlike `f32::max` is one instruction.
    #[inline(always)]
    pub fn at_least(self, floor: f32) -> Self {
        self.map(|value| if value > floor { value } else { floor })
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        self.map(f32::sqrt)
    }

    #[inline(always)]
    pub fn exp(self) -> Self {
        self.map(fast_exp)
    }

    /// To 0.0001, for positive arguments.
    #[inline(always)]
    pub fn ln(self) -> Self {
        self.map(|value| {
            let octaves =
                (value.to_bits() as i32 - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
            let rest = f32::from_bits((value.to_bits() as i32 - (octaves << 23)) as u32);
            let ratio = (rest - 1.0) / (rest + 1.0);
            octaves as f32 * std::f32::consts::LN_2 + ratio * (2.0 + 0.677 * ratio * ratio)
        })
    }
}

macro_rules! lane_by_lane {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Bands {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                for band in 0..BANDS {
                    self.0[band] = self.0[band].$method(other.0[band]);
                }
                self
            }
        }

        impl $operator<f32> for Bands {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f32) -> Self {
                self.$method(Self::splat(other))
            }
        }
    )*};
}

lane_by_lane!(Add add, Sub sub, Mul mul, Div div);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_functions_match_their_plain_twins() {
        for start in -300..300 {
            let values = Bands::from_fn(|band| start as f32 / 10.0 + band as f32 / 320.0);
            let (powers, back) = vectorised(
                #[inline(always)]
                || (values.exp(), values.map(f32::exp).ln()),
            );
            for band in 0..BANDS {
                assert!((powers.0[band] / values.0[band].exp() - 1.0).abs() < 2e-4);
                assert!((back.0[band] - values.0[band]).abs() < 1e-4);
            }
        }
    }
}
