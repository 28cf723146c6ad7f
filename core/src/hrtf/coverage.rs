use std::fmt;

use ndarray::{Array2, Axis, s};
use serde::{Deserialize, Serialize};

use super::{BINS, Spectra};
use crate::geometry::{Direction, fibonacci_sphere, nearest};

/// Gaps are filled on a grid of this many directions, 12° apart.
pub(super) const FILL_DIRECTIONS: usize = 300;

/// What an imported file held, and what Earprint did about the rest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    pub directions: usize,
    /// Fewer than `directions` if repeats were dropped or a dense grid was thinned.
    pub kept: usize,
    pub lowest_elevation: f32,
    pub highest_elevation: f32,
    pub rate: f32,
    pub distance_metres: f32,
    /// Directions that are not used: at other distances, and silent or far too loud.
    pub elsewhere: usize,
    pub faulty: usize,
    /// A real head has several times as much.
    pub lacks_itd: bool,
    /// The share of the sphere that was filled in from the nearest measured directions.
    pub filled: f32,
    /// The file's azimuth ran clockwise.
    pub mirrored: bool,
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} directions", self.directions)?;
        if self.kept < self.directions {
            write!(f, " ({} kept)", self.kept)?;
        }
        match [self.lowest_elevation, self.highest_elevation].map(|angle| angle.round() as i32) {
            [0, 0] => write!(f, ", horizontal plane only")?,
            [lowest, highest] => write!(f, ", elevation {lowest}° to {highest}°")?,
        }
        write!(f, ", at {:.2} m, {} Hz.", self.distance_metres, self.rate)?;
        if self.elsewhere > 0 {
            write!(f, " {} at other distances are not used.", self.elsewhere)?;
        }
        if self.faulty > 0 {
            write!(f, " {} are silent or far too loud, and are not used.", self.faulty)?;
        }
        if self.lacks_itd {
            write!(
                f,
                " Sound from the side has almost no ITD: check its Data.Delay and its angles."
            )?;
        }
        if self.filled > 0.0 {
            let percent = (100.0 * self.filled).max(1.0);
            write!(f, " {percent:.0}% of the sphere is filled in from the nearest directions.")?;
        }
        if self.mirrored {
            write!(f, " Its left and right were exchanged, and have been put back.")?;
        }
        Ok(())
    }
}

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
