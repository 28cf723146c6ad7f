//! From a classifier's votes in a window to up to three sources.

use super::bands::{BANDS, vectorised};
use super::model::{BandVotes, Model, NEUTRAL_VOTE, STEPS_PER_NEPER};
use super::{Estimate, HeardSource, MAX_SOURCES, Map, SOURCE_WIDTH, Verdict};
use crate::dsp::median;
use crate::geometry::{Direction, Vector};

/// A unit must favour a new direction by this much more than those that are already taken.
const MARGIN: u8 = STEPS_PER_NEPER as u8;
/// The nepers for each sounding unit that a source must gain.
const LEAST_GAIN: f32 = 0.015;
/// A later source must also gain this share of what the first did.
const LEAST_SHARE: f32 = 0.1;
/// Chance gains grow with the root of the number of units, which matters in a short window.
const CHANCE: f32 = 20.0;
/// On its cone a source's cell must beat every cell this many degrees off, by a share of its own
/// gain and some nepers more.
const RIVAL_DEGREES: f32 = 35.0;
const LEAST_LEAD_SHARE: f32 = 0.07;
const LEAST_LEAD_NEPERS: f32 = 40.0;

/// The votes of each frame in a window.
pub struct WindowVotes<'a> {
    pub model: &'a Model,
    pub frames: Vec<&'a [BandVotes]>,
    pub sounding_units: usize,
}

impl WindowVotes<'_> {
    pub fn estimate(&self, verdict: Verdict) -> Estimate {
        let totals = self.gains(&self.explained(&[], 0, 0));
        let (best, mean) =
            (highest(&totals, |_| true), totals.iter().sum::<f32>() / totals.len() as f32);
        let most_likely = best.map(|cell| self.direction_of(cell));
        let cells = best
            .filter(|_| matches!(verdict, Verdict::Located | Verdict::Centre))
            .map_or(Vec::new(), |best| self.choose(best));
        let (Some(best), [_, ..]) = (best, &cells[..]) else {
            let verdict = if matches!(verdict, Verdict::Located | Verdict::Centre) {
                Verdict::Diffuse
            } else {
                verdict
            };
            return Estimate { verdict, most_likely, ..Estimate::default() };
        };
        if verdict == Verdict::Centre {
            let source = HeardSource::on_cone(0.0, self.support(best, &[]));
            return Estimate { verdict, sources: vec![source], map: None, most_likely };
        }
        let mut sources: Vec<_> =
            (0..cells.len()).map(|index| self.refine(&cells, index)).collect();
        sources.sort_by(|a, b| b.strength.total_cmp(&a.strength));
        // A moving source can win twice, and the two then close in on one place.
        sources.dedup_by(|weaker, stronger| {
            weaker
                .direction
                .zip(stronger.direction)
                .is_some_and(|(a, b)| a.angle_to(b) < SOURCE_WIDTH)
        });
        let shares = totals
            .iter()
            .map(|total| ((total - mean) / (totals[best] - mean).max(1e-6)).max(0.0))
            .collect();
        let map = Map { directions: self.model.directions(), is_lateral: false, shares };
        Estimate { verdict, sources, map: Some(map), most_likely }
    }

    /// Places sources whose lateral angles are known. One whose cone has a second place that fits
    /// nearly as well stays on its cone. Returns the best guess for the first, however unsure.
    pub fn place_on_cones(&self, sources: &mut [HeardSource]) -> Option<Direction> {
        let cones: Vec<_> = sources.iter().map(|source| self.cells_on_cone(source)).collect();
        let by_chance = self.explained(&[], NEUTRAL_VOTE, 0);
        let first_guess = |cone: &Vec<usize>| highest(&self.gains_of(cone, &by_chance), |_| true);
        let first_guesses: Vec<_> = cones.iter().map(first_guess).collect();
        let mut most_likely = None;
        for (index, source) in sources.iter_mut().enumerate() {
            let mut others = first_guesses.clone();
            others.remove(index);
            let explained = self.explained(&Vec::from_iter(others.into_iter().flatten()), 0, 0);
            let gains = self.gains_of(&cones[index], &explained);
            let Some(best) = highest(&gains, |_| true) else { continue };
            let is_far =
                |cell| self.direction_of(cell).angle_to(self.direction_of(best)) > RIVAL_DEGREES;
            let lead = gains[best] - highest(&gains, is_far).map_or(0.0, |rival| gains[rival]);
            let direction = self.between_cells(best, &explained);
            most_likely.get_or_insert(direction);
            if lead > LEAST_LEAD_SHARE * gains[best] + LEAST_LEAD_NEPERS {
                source.place_at(direction);
            }
        }
        most_likely
    }

    fn direction_of(&self, cell: usize) -> Direction {
        self.model.cells[cell].direction
    }

    fn cells_where(&self, is_wanted: impl Fn(Direction) -> bool) -> Vec<usize> {
        (0..self.model.cells.len()).filter(|&cell| is_wanted(self.direction_of(cell))).collect()
    }

    fn cells_on_cone(&self, source: &HeardSource) -> Vec<usize> {
        self.cells_where(|cell| (cell.lateral() - source.lateral).abs() < 0.6 * SOURCE_WIDTH)
    }

    /// Takes directions greedily, each by what it adds for the units that are not yet explained.
    fn choose(&self, best: usize) -> Vec<usize> {
        let units = self.sounding_units as f32;
        let least_gain = LEAST_GAIN * (units + CHANCE * units.sqrt());
        let mut chosen = Vec::new();
        let mut first_gain = 0.0;
        while chosen.len() < MAX_SOURCES {
            let gains = self.gains(&self.explained(&chosen, NEUTRAL_VOTE, MARGIN));
            let Some(next) =
                highest(&gains, |cell| chosen.iter().all(|&other| self.are_apart(cell, other)))
            else {
                break;
            };
            // What any direction would gain is chance, not a source.
            let gain = gains[next] - median(gains.iter().copied());
            if gain < least_gain.max(LEAST_SHARE * first_gain) {
                break;
            }
            first_gain = gain.max(first_gain);
            chosen.push(next);
        }
        if chosen.len() == 1 && !self.are_apart(chosen[0], best) { vec![best] } else { chosen }
    }

    fn are_apart(&self, a: usize, b: usize) -> bool {
        self.direction_of(a).angle_to(self.direction_of(b)) > 1.5 * SOURCE_WIDTH
    }

    /// Places one source again with the others known, and between the cells of the grid.
    fn refine(&self, cells: &[usize], index: usize) -> HeardSource {
        let first_guess = cells[index];
        let others: Vec<_> = cells.iter().copied().filter(|&cell| cell != first_guess).collect();
        let explained = self.explained(&others, 0, 0);
        let is_near = |&cell: &usize| !self.are_apart(cell, first_guess);
        let near: Vec<_> = (0..self.model.cells.len()).filter(is_near).collect();
        let best = highest(&self.gains_of(&near, &explained), |_| true).unwrap_or(first_guess);
        let mut source = HeardSource::on_cone(0.0, self.support(best, &others));
        source.place_at(self.between_cells(best, &explained));
        source
    }

    /// The centroid of the cells round the `best`.
    fn between_cells(&self, best: usize, explained: &[BandVotes]) -> Direction {
        let centre = self.direction_of(best);
        let reach = SOURCE_WIDTH.to_radians().cos();
        let near = self.cells_where(|cell| cell.dot(centre) > reach);
        let gains = self.gains_of(&near, explained);
        let least = near.iter().map(|&cell| gains[cell]).fold(f32::MAX, f32::min);
        let pull = |&cell: &usize| self.direction_of(cell).vector() * (gains[cell] - least).powi(2);
        Direction::from_vector(near.iter().map(pull).sum::<Vector>()).unwrap_or(centre)
    }

    /// The share of the units that favour `cell` over chance and over the `others`.
    fn support(&self, cell: usize, others: &[usize]) -> f32 {
        let pairs = self
            .frames
            .iter()
            .zip(self.explained(others, NEUTRAL_VOTE, 0))
            .flat_map(|(frame, rivals)| frame[cell].into_iter().zip(rivals));
        pairs.filter(|(vote, rival)| vote > rival).count() as f32 / self.sounding_units as f32
    }

    /// For each unit, `margin` above its best vote for one of `cells`, or above `floor`.
    fn explained(&self, cells: &[usize], floor: u8, margin: u8) -> Vec<BandVotes> {
        let best = |frame: &&[BandVotes]| {
            std::array::from_fn(|band| {
                cells
                    .iter()
                    .map(|&cell| frame[cell][band])
                    .fold(floor, u8::max)
                    .saturating_add(margin)
            })
        };
        self.frames.iter().map(best).collect()
    }

    fn gains(&self, explained: &[BandVotes]) -> Vec<f32> {
        self.gains_of(&self.cells_where(|_| true), explained)
    }

    /// For each of these `cells`, the nepers by which its votes exceed the `explained` ones. The
    /// other cells get zero, since a long window's votes are many megabytes to go through.
    fn gains_of(&self, cells: &[usize], explained: &[BandVotes]) -> Vec<f32> {
        let mut gains = vec![0.0; self.model.cells.len()];
        // So many votes fit in 16 bits.
        for (frames, explained) in self.frames.chunks(256).zip(explained.chunks(256)) {
            let mut sums = vec![[0u16; BANDS]; cells.len()];
            vectorised(
                #[inline(always)]
                || {
                    for (frame, &explained) in frames.iter().zip(explained) {
                        for (sums, &cell) in sums.iter_mut().zip(cells) {
                            let votes = frame[cell];
                            for band in 0..BANDS {
                                sums[band] = sums[band].wrapping_add(
                                    votes[band].saturating_sub(explained[band]).into(),
                                );
                            }
                        }
                    }
                },
            );
            for (&cell, sums) in cells.iter().zip(sums) {
                gains[cell] +=
                    sums.into_iter().map(u32::from).sum::<u32>() as f32 / STEPS_PER_NEPER;
            }
        }
        gains
    }
}

fn highest(gains: &[f32], is_allowed: impl Fn(usize) -> bool) -> Option<usize> {
    let mut best: Option<usize> = None;
    for (cell, &gain) in gains.iter().enumerate() {
        if gain > best.map_or(0.0, |best| gains[best]) && is_allowed(cell) {
            best = Some(cell);
        }
    }
    best
}
