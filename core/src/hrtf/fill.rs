//! Fills the parts of the sphere that a file lacks.

use ndarray::{Array2, Axis, s};

use super::{BINS, Spectra};
use crate::geometry::{Direction, fibonacci_sphere, nearest};

/// Gaps are filled on a grid of this many directions, 12° apart.
pub(super) const FILL_DIRECTIONS: usize = 300;

/// Adds directions wherever the sphere has none nearby, and returns the share of it that they
/// cover. Each borrows from measured directions, or their mirror images, on its own cone of
/// confusion, so that it has the right ITD and ILD.
pub fn fill_gaps(spectra: &mut Spectra) -> f32 {
    let measured = spectra.directions.clone();
    let reach = typical_spacing(&measured).clamp(20.0, 60.0);
    let laterals: Vec<_> = measured.iter().map(|direction| direction.lateral()).collect();
    for gap in fibonacci_sphere(FILL_DIRECTIONS) {
        if gap.angle_to(measured[nearest(&measured, gap)]) <= reach {
            continue;
        }
        let (mut ears, mut itd, mut total) = (Array2::zeros((2, BINS)), 0.0, 0.0);
        // A mirror image counts for little, unless its side has nothing else.
        for (side, trust, target) in [(1, 1.0, gap), (-1, 0.05, gap.mirrored())] {
            let lateral = target.lateral();
            for (index, direction) in measured.iter().enumerate() {
                let distance =
                    (6.0 * (lateral - laterals[index])).hypot(target.angle_to(*direction));
                let weight = trust * (reach / distance.max(1.0)).powi(6);
                ears.scaled_add(weight, &spectra.db.slice(s![index, ..;side, ..]));
                itd += weight * side as f32 * spectra.itd_seconds[index];
                total += weight;
            }
        }
        spectra.db.push(Axis(0), (ears / total).view()).expect("every direction has two ears");
        spectra.itd_seconds.push(itd / total);
        spectra.directions.push(gap);
    }
    (spectra.directions.len() - measured.len()) as f32 / FILL_DIRECTIONS as f32
}

/// The median angle from a direction to its nearest neighbour.
fn typical_spacing(directions: &[Direction]) -> f32 {
    let mut cosines: Vec<f32> = (directions.iter().enumerate())
        .map(|(index, direction)| {
            let others = directions[..index].iter().chain(&directions[index + 1..]);
            others.map(|other| other.dot(*direction)).fold(-1.0, f32::max)
        })
        .collect();
    cosines.sort_by(f32::total_cmp);
    cosines[cosines.len() / 2].min(1.0).acos().to_degrees()
}
