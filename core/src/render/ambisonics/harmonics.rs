use std::ops::Range;
use std::sync::LazyLock;

use nalgebra::DMatrix;
use ndarray::Array2;

use crate::geometry::{Direction, HeadPose, fibonacci_sphere};

pub const MAX_ORDER: usize = 4;
pub const MAX_CHANNELS: usize = (MAX_ORDER + 1).pow(2);

/// The AmbiX channels of a plane wave from `direction`.
pub fn spherical_harmonics(direction: Direction) -> [f32; MAX_CHANNELS] {
    let [x, y, z]: [f32; 3] = direction.vector().into();
    let mut channels = [0.0; MAX_CHANNELS];
    let (mut cosine, mut sine, mut corner) = (1.0, 0.0, 1.0);
    for m in 0..=MAX_ORDER {
        // Schmidt's semi-normalised Legendre functions, less the factor that `cosine` and `sine` hold.
        let (mut previous, mut legendre) = (0.0, corner);
        for n in m..=MAX_ORDER {
            channels[n * n + n - m] = legendre * sine;
            channels[n * n + n + m] = legendre * cosine;
            let root = |n: usize| ((n * n - m * m) as f32).sqrt();
            (previous, legendre) =
                (legendre, ((2 * n + 1) as f32 * z * legendre - root(n) * previous) / root(n + 1));
        }
        (cosine, sine) = (cosine * x - sine * y, sine * x + cosine * y);
        corner *= if m == 0 { 1.0 } else { ((2 * m + 1) as f32 / (2 * m + 2) as f32).sqrt() };
    }
    channels
}

/// The channels that a rotation mixes with this one.
pub fn same_degree(channel: usize) -> Range<usize> {
    channel.isqrt().pow(2)..(channel.isqrt() + 1).pow(2)
}

/// Direction by channel, and its pseudo-inverse.
pub fn sampled(directions: &[Direction], channels: usize) -> (Array2<f32>, Array2<f32>) {
    let rows: Vec<_> = directions.iter().map(|&direction| spherical_harmonics(direction)).collect();
    let matrix =
        DMatrix::from_fn(rows.len(), channels, |row, channel| f64::from(rows[row][channel]));
    let inverse = matrix
        .tr_mul(&matrix)
        .cholesky()
        .expect("the directions cover the sphere")
        .solve(&matrix.transpose());
    let harmonics =
        Array2::from_shape_fn((rows.len(), channels), |(row, channel)| rows[row][channel]);
    (harmonics, Array2::from_shape_fn((channels, rows.len()), |index| inverse[index] as f32))
}

/// Finds a rotation's matrix by turning a few directions and fitting the harmonics to them.
pub struct Rotator(&'static [(Direction, [f32; MAX_CHANNELS])]);

impl Rotator {
    pub fn new() -> Self {
        static PROBES: LazyLock<Vec<(Direction, [f32; MAX_CHANNELS])>> = LazyLock::new(|| {
            let directions: Vec<_> = fibonacci_sphere(36).collect();
            let inverse = sampled(&directions, MAX_CHANNELS).1;
            directions
                .into_iter()
                .enumerate()
                .map(|(probe, direction)| {
                    (direction, std::array::from_fn(|channel| inverse[[channel, probe]]))
                })
                .collect()
        });
        Self(&PROBES)
    }

    /// The channel as the turned head has it, by the channel in the scene.
    #[inline(always)]
    pub fn matrix(&self, head: HeadPose, order: usize) -> [[f32; MAX_CHANNELS]; MAX_CHANNELS] {
        let mut matrix = [[0.0; MAX_CHANNELS]; MAX_CHANNELS];
        for (direction, shares) in self.0 {
            for (row, turned) in matrix
                .iter_mut()
                .zip(spherical_harmonics(head.to_head(*direction)))
                .take((order + 1).pow(2))
            {
                for (entry, share) in row.iter_mut().zip(shares) {
                    *entry += turned * share;
                }
            }
        }
        matrix
    }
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

        #[test]
        fn rotating_a_field_equals_moving_its_source(angles in prop::array::uniform5(-180f32..180.0)) {
            let (head, source) = (HeadPose::new(angles[0], angles[1], angles[2]), Direction::new(angles[3], angles[4]));
            let (matrix, before) = (Rotator::new().matrix(head, MAX_ORDER), spherical_harmonics(source));
            for (channel, after) in spherical_harmonics(head.to_head(source)).into_iter().enumerate() {
                prop_assert!((same_degree(channel).map(|other| matrix[channel][other] * before[other]).sum::<f32>() - after).abs() < 1e-3);
            }
        }
    }
}
