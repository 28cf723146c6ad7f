use std::ops::Range;

use nalgebra::DMatrix;
use ndarray::Array2;

use crate::geometry::Direction;

pub const MAX_ORDER: usize = 7;
pub const MAX_CHANNELS: usize = (MAX_ORDER + 1).pow(2);

/// The AmbiX channels of a plane wave from `direction`.
pub fn spherical_harmonics(direction: Direction) -> [f32; MAX_CHANNELS] {
    first_harmonics(direction)
}

/// Those of a lower order, which has this many `CHANNELS`.
pub fn first_harmonics<const CHANNELS: usize>(direction: Direction) -> [f32; CHANNELS] {
    let order = CHANNELS.isqrt() - 1;
    let [x, y, z]: [f32; 3] = direction.vector().into();
    let mut channels = [0.0; CHANNELS];
    let (mut cosine, mut sine, mut corner) = (1.0, 0.0, 1.0);
    for m in 0..order + 1 {
        // Schmidt's semi-normalised Legendre functions, less the factor that `cosine` and `sine` hold.
        let (mut previous, mut legendre) = (0.0, corner);
        for n in m..order + 1 {
            channels[n * n + n - m] = legendre * sine;
            channels[n * n + n + m] = legendre * cosine;
            let root = |n: usize| ((n * n - m * m) as f32).sqrt();
            let next = ((2 * n + 1) as f32 * z * legendre - root(n) * previous) / root(n + 1);
            (previous, legendre) = (legendre, next);
        }
        (cosine, sine) = (cosine * x - sine * y, sine * x + cosine * y);
        corner *= if m == 0 { 1.0 } else { ((2 * m + 1) as f32 / (2 * m + 2) as f32).sqrt() };
    }
    channels
}

/// The channels that a rotation mixes with this one.
#[inline(always)]
pub fn same_degree(channel: usize) -> Range<usize> {
    channel.isqrt().pow(2)..(channel.isqrt() + 1).pow(2)
}

/// Some channels at some directions.
pub struct Sampled {
    /// Direction by channel.
    pub harmonics: Array2<f32>,
    /// Its pseudo-inverse: channel by direction.
    pub inverse: Array2<f32>,
}

pub fn sampled(directions: &[Direction], channels: Range<usize>) -> Sampled {
    let rows: Vec<_> = directions.iter().map(|&direction| spherical_harmonics(direction)).collect();
    let shape = (rows.len(), channels.len());
    let harmonics =
        Array2::from_shape_fn(shape, |(row, column)| rows[row][channels.start + column]);
    let matrix =
        DMatrix::from_fn(shape.0, shape.1, |row, column| f64::from(harmonics[[row, column]]));
    let factored = matrix.tr_mul(&matrix).cholesky().expect("the directions cover the sphere");
    let inverse = factored.solve(&matrix.transpose());
    let inverse = Array2::from_shape_fn((shape.1, shape.0), |index| inverse[index] as f32);
    Sampled { harmonics, inverse }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded_cases(64))]
        #[test]
        fn channels_follow_the_ambix_formulas(azimuth in -180f32..180.0, elevation in -90f32..90.0) {
            let direction = Direction::new(azimuth, elevation);
            let ([x, y, z], channels): ([f32; 3], _) = (direction.vector().into(), spherical_harmonics(direction));
            let known = [(0, 1.0), (1, y), (2, z), (3, x), (4, 3f32.sqrt() * x * y), (6, 1.5 * z * z - 0.5), (9, 0.625f32.sqrt() * y * (3.0 * x * x - y * y))];
            prop_assert!(known.iter().all(|&(channel, value)| (channels[channel] - value).abs() < 1e-5));
            // With SN3D the squares of each degree sum to one.
            prop_assert!((0..MAX_CHANNELS).all(|channel| (crate::dsp::energy(&channels[same_degree(channel)]) - 1.0).abs() < 1e-4));
        }
    }
}
