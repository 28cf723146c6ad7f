//! The rigid sphere as a model head (Duda and Martens, "Range dependence of the response of a
//! spherical head model").

use std::f32::consts::TAU;

use nalgebra::Complex as Number;
use ndarray::{Array3, aview1, s};

use super::Responses;
use crate::SPEED_OF_SOUND;
use crate::dsp::{Complex, Fourier};
use crate::geometry::Direction;

pub const RADIUS_METRES: f32 = 0.0875;

/// The pressure on the sphere at one frequency, for a source at one distance.
pub struct Scattering {
    /// The weight of each Legendre polynomial.
    terms: Vec<Number<f64>>,
}

impl Scattering {
    pub fn new(hz: f32, distance_metres: f32) -> Self {
        let size = f64::from(TAU * hz.max(1.0) * RADIUS_METRES / SPEED_OF_SOUND);
        let range = f64::from(distance_metres / RADIUS_METRES);
        let i = Number::<f64>::i();
        // Ratios of successive spherical Hankel functions, which unlike the functions stay small.
        let (mut at_source, mut at_surface) = (-i, -i);
        let mut quotient = (-i * size).exp();
        let count = size as usize + 12 + (12.0 / range.ln()) as usize;
        let terms = (0..count).map(|order| {
            let order = order as f64;
            let slope = 1.0 / at_surface - (order + 1.0) / size;
            let term = -(2.0 * order + 1.0) * quotient / (size * slope);
            at_source = (2.0 * order + 1.0) / (size * range) - 1.0 / at_source;
            at_surface = (2.0 * order + 1.0) / size - 1.0 / at_surface;
            quotient *= at_source / at_surface;
            term.conj()
        });
        Self { terms: terms.collect() }
    }

    /// Relative to the free field at the centre, at the point whose angle from the source has
    /// this cosine.
    pub fn pressure(&self, cosine: f32) -> Complex {
        let cosine = f64::from(cosine);
        let (mut previous, mut legendre) = (0.0, 1.0);
        let mut sum = Number::new(0.0, 0.0);
        for (term, order) in self.terms.iter().zip((0..).map(f64::from)) {
            sum += term * legendre;
            let next = ((2.0 * order + 1.0) * cosine * legendre - order * previous) / (order + 1.0);
            (previous, legendre) = (legendre, next);
        }
        Complex::new(sum.re as f32, sum.im as f32)
    }
}

/// Two ears on opposite sides of the sphere.
pub fn ears(directions: Vec<Direction>, rate: f32) -> Responses {
    simulate(&[Direction::LEFT, Direction::LEFT.mirrored()], directions, rate)
}

/// A pair of hearing aids behind the ears: left front, right front, left rear, right rear. The
/// microphones of a side are 15 mm apart, the rear one lower, as on a real shell.
pub fn hearing_aid(directions: Vec<Direction>, rate: f32) -> Responses {
    let (front, rear) = (Direction::new(98.0, 14.0), Direction::new(107.0, 9.5));
    simulate(&[front, front.mirrored(), rear, rear.mirrored()], directions, rate)
}

fn simulate(microphones: &[Direction], directions: Vec<Direction>, rate: f32) -> Responses {
    // Leaves room before the arrival at the centre, which the near side precedes.
    const LEAD_SECONDS: f32 = 1.5e-3;
    let fourier = Fourier::new(((5e-3 * rate) as usize).next_power_of_two());
    let bins = (0..fourier.bins()).map(|bin| {
        let hz = bin as f32 * rate / fourier.size() as f32;
        let roll_off = (10.0 * (1.0 - 2.0 * hz / rate)).min(1.0);
        (Scattering::new(hz, 3.0), Complex::from_polar(roll_off, -TAU * hz * LEAD_SECONDS))
    });
    let bins: Vec<_> = bins.collect();
    let mut taps = Array3::zeros((directions.len(), microphones.len(), fourier.size()));
    for (row, direction) in directions.iter().enumerate() {
        for (column, &microphone) in microphones.iter().enumerate() {
            let cosine = direction.dot(microphone);
            let spectrum =
                bins.iter().map(|(sphere, lead)| sphere.pressure(cosine) * lead).collect();
            taps.slice_mut(s![row, column, ..]).assign(&aview1(&fourier.inverse(spectrum)));
        }
    }
    Responses::new(rate, directions, taps)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_far_source_doubles_the_treble_and_leaves_the_bass() {
        assert!((Scattering::new(20.0, 100.0).pressure(1.0).norm() - 1.0).abs() < 0.01);
        assert!((Scattering::new(16_000.0, 100.0).pressure(1.0).norm() - 2.0).abs() < 0.05);
    }

    #[test]
    fn a_near_source_matches_the_static_solution() {
        // 2 / (1 - x) + ln(1 - x) / x, with x the radius over the distance.
        assert!((Scattering::new(1.0, 0.25).pressure(1.0).norm() - 1.846).abs() < 0.002);
    }

    #[test]
    fn the_itd_at_the_side_is_near_woodworth_s() {
        let woodworth = RADIUS_METRES / SPEED_OF_SOUND * (1.0 + std::f32::consts::FRAC_PI_2);
        let itd = ears(vec![Direction::LEFT], 48_000.0).itd(0);
        assert!((itd - woodworth).abs() < 60e-6, "{itd}");
    }
}
