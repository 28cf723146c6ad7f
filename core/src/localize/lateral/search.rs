//! How many sources a window holds, and which of them move.

use std::ops::RangeInclusive;

use super::ballot::Ballot;
use super::paths::{best_path, from_middle};
use super::peaks::LateralPeaks;
use super::{CLASSES, Chances, class_of};
use crate::dsp::db_to_power;
use crate::localize::bands::vectorised;
use crate::localize::{FRAMES_PER_SECOND, HeardSource, MAX_SOURCES, SOURCE_WIDTH};

/// The least strength of the first, second and third source, in a window of a second. A lone
/// source's reflections can pass for a second one, and that is why it needs the most.
const LEAST_STRENGTHS: [f32; MAX_SOURCES] = [0.03, 0.035, 0.02];
/// There are many paths to choose from, and none is exact. So a source that moves, or that is found
/// beside one, needs this many times as much.
const MOVING_FACTOR: f32 = 1.4;
/// A further source also needs this share of a moving first one's strength.
const BESIDE_A_PATH: f32 = 0.14;
/// A further source within these degrees of where one of the last window's has gone needs only this
/// share, so that a talker who is drowned out for a moment is not dropped.
const GOING_ON_DEGREES: f32 = 10.0;
const GOING_ON_SHARE: f32 = 0.15;
/// A source explains the units that fit a lateral angle within so many degrees of its own. A path
/// is never followed exactly, and what it left over would pass for another source.
const STILL_REACH_DEGREES: f32 = 3.0;
const MOVING_REACH_DEGREES: f32 = 5.0;
/// In nepers for each unit, what a source must earn for being new, and for moving.
const NEW_COST: f32 = 0.08;
const MOVING_COST: f32 = 0.03;
/// Any path fits a few units, so a moving source must also earn this many nepers in all.
const MOVING_NEPERS: f32 = 7.0;
/// A sound is short if its power lies in about this many frames or fewer. Those within so many dB
/// of the loudest then place it, if together they give one angle the votes of so many frames.
const SHORT_FRAMES: f32 = 25.0;
const SHORT_RANGE_DB: f32 = 15.0;
const SHORT_VOTES: f32 = 1.4;
/// A knock fills no more frames than this. The low bands ring on after it and point elsewhere, so
/// its loud frames alone place it, even if the whole window has found it.
const KNOCK_FRAMES: f32 = 5.0;

#[derive(Clone, Copy, PartialEq)]
enum Motion {
    Allowed,
    Forbidden,
}

pub struct Search<'a> {
    pub ballots: &'a [Ballot],
    /// The last window's sources, each where its motion has taken it by now.
    pub expected: &'a [HeardSource],
}

impl Search<'_> {
    /// The strongest first.
    pub fn run(&self) -> Vec<HeardSource> {
        let mut sources = self.gather(Motion::Allowed);
        // Talkers who take turns look like one who moves, and one who moves like several.
        if sources.is_empty() || sources.iter().any(HeardSource::is_moving) {
            let mut still = self.gather(Motion::Forbidden);
            if still.is_empty() {
                still.extend(self.short_sound(SHORT_FRAMES));
            }
            if sources.is_empty() || self.merit(&still) > self.merit(&sources) {
                sources = still;
            }
        }
        if let [only] = &mut sources[..]
            && let Some(knock) = self.short_sound(KNOCK_FRAMES)
        {
            *only = HeardSource { strength: only.strength, ..knock };
        }
        sources.sort_by(|a, b| b.strength.total_cmp(&a.strength));
        sources
    }

    /// Takes sources one by one, each for what it adds to those before.
    fn gather(&self, motion: Motion) -> Vec<HeardSource> {
        let mut sources = Vec::new();
        while sources.len() < MAX_SOURCES {
            let mut candidates = self.candidates_beside(&sources, motion);
            let is_enough =
                |next: &HeardSource| next.strength > self.least_strength(next, &sources);
            let Some(next) = candidates.find(is_enough) else { break };
            sources.push(next);
            if sources.len() > 1 {
                self.refit(&mut sources, motion);
            }
        }
        sources
    }

    /// A source that was found early has been pulled towards those that were not yet known.
    fn refit(&self, sources: &mut [HeardSource], motion: Motion) {
        for index in 0..sources.len() {
            let mut others = sources.to_vec();
            let strength = others.remove(index).strength;
            if let Some(again) = self.candidates_beside(&others, motion).next() {
                sources[index] = HeardSource { strength, ..again };
            }
        }
    }

    /// The best still source, and before it the best moving one if that is stronger.
    fn candidates_beside(
        &self,
        known: &[HeardSource],
        motion: Motion,
    ) -> impl Iterator<Item = HeardSource> + use<> {
        let frames = self.chances_beside(known);
        let peaks = LateralPeaks::of(&frames);
        let stands_apart =
            |source: &HeardSource| known.iter().all(|other| self.gap(source, other) > SOURCE_WIDTH);
        let still = peaks.sources.into_iter().find(stands_apart);
        let path = match motion {
            Motion::Allowed => best_path(&frames, |path| self.goes_on(path)),
            Motion::Forbidden => None,
        };
        let moving = path
            .map(|path| HeardSource { strength: path.strength - peaks.chance, ..path })
            .filter(|path| still.is_none_or(|still| path.strength > still.strength))
            .filter(stands_apart);
        moving.into_iter().chain(still)
    }

    fn least_strength(&self, source: &HeardSource, known: &[HeardSource]) -> f32 {
        // A short window holds few onsets, so one stray frame weighs more in it.
        let mut least = LEAST_STRENGTHS[known.len()] / self.seconds().min(1.0).sqrt();
        if source.is_moving() || known.iter().any(HeardSource::is_moving) {
            least *= MOVING_FACTOR;
        }
        if !known.is_empty() && self.goes_on(source) {
            least *= GOING_ON_SHARE;
        }
        match known.first() {
            Some(first) if first.is_moving() => least.max(BESIDE_A_PATH * first.strength),
            _ => least,
        }
    }

    /// The nepers that the window gains if each frame comes from one of the `sources`, less their costs.
    fn merit(&self, sources: &[HeardSource]) -> f32 {
        let mut gain = 0.0;
        for (frame, ballot) in self.ballots.iter().enumerate() {
            let laterals = sources.iter().map(|source| self.lateral_in(frame, source));
            gain += ballot.gain(laterals.map(nearest_class));
        }
        let weight: f32 = self.ballots.iter().map(|ballot| ballot.weight).sum();
        let new = sources.iter().filter(|source| !self.goes_on(source)).count() as f32;
        let moving = sources.iter().filter(|source| source.is_moving()).count() as f32;
        gain - new * NEW_COST * weight - moving * (MOVING_COST * weight + MOVING_NEPERS)
    }

    /// A sound that fills so few frames may not reach a source's least strength.
    fn short_sound(&self, most_frames: f32) -> Option<HeardSource> {
        let loudest =
            self.ballots.iter().map(|ballot| ballot.power).fold(f32::MIN_POSITIVE, f32::max);
        let shares = self.ballots.iter().map(|ballot| ballot.power / loudest);
        let squares: f32 = shares.clone().map(|share| share * share).sum();
        // A power that is spread evenly over some frames gives their number.
        let frames_filled = shares.sum::<f32>().powi(2) / squares;
        if frames_filled > most_frames {
            return None;
        }

        let is_loud = |ballot: &&Ballot| ballot.power > loudest * db_to_power(-SHORT_RANGE_DB);
        let loud: Vec<_> = self.ballots.iter().filter(is_loud).map(|loud| loud.chances).collect();
        let first = *LateralPeaks::of(&loud).sources.first()?;
        let votes = first.strength * loud.len() as f32;
        let source = HeardSource { strength: votes / self.ballots.len() as f32, ..first };
        (votes > SHORT_VOTES).then_some(source)
    }

    fn chances_beside(&self, known: &[HeardSource]) -> Vec<Chances> {
        let mut frames = Vec::with_capacity(self.ballots.len());
        let mut classes = Vec::new();
        vectorised(
            #[inline(always)]
            || {
                for (frame, ballot) in self.ballots.iter().enumerate() {
                    classes.clear();
                    classes.extend(known.iter().map(|source| self.classes_in(frame, source)));
                    frames.push(ballot.chances_beside(&classes));
                }
            },
        );
        frames
    }

    /// The classes that a source explains in one frame.
    fn classes_in(&self, frame: usize, source: &HeardSource) -> RangeInclusive<usize> {
        let reach = if source.is_moving() { MOVING_REACH_DEGREES } else { STILL_REACH_DEGREES };
        let lateral = self.lateral_in(frame, source);
        nearest_class(lateral - reach)..=nearest_class(lateral + reach)
    }

    fn lateral_in(&self, frame: usize, source: &HeardSource) -> f32 {
        source.after(from_middle(frame as f32, self.ballots.len())).lateral
    }

    fn goes_on(&self, source: &HeardSource) -> bool {
        self.expected.iter().any(|old| self.gap(source, old) < GOING_ON_DEGREES)
    }

    /// The mean degrees between two sources over the window, so that two that cross stay two.
    fn gap(&self, one: &HeardSource, other: &HeardSource) -> f32 {
        let gap_at = |share: f32| {
            let seconds = share * self.seconds();
            (one.after(seconds).lateral - other.after(seconds).lateral).abs()
        };
        (gap_at(-1.0 / 3.0) + gap_at(0.0) + gap_at(1.0 / 3.0)) / 3.0
    }

    fn seconds(&self) -> f32 {
        self.ballots.len() as f32 / FRAMES_PER_SECOND
    }
}

fn nearest_class(lateral: f32) -> usize {
    ((class_of(lateral) + 0.5) as usize).min(CLASSES - 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::localize::bands::{BANDS, Bands};
    use crate::localize::cues::Frame;
    use crate::localize::lateral::units::ChosenUnits;

    /// A frame of this `power` in which every band rises, and is sure of one `azimuth`.
    fn ballot(azimuth: f32, power: f32) -> Ballot {
        let onsets = Bands::splat(1.0);
        let all = ChosenUnits { frame: Frame::default(), onsets, is_held: [false; BANDS], power };
        let mut votes = [[0; BANDS]; CLASSES];
        votes[nearest_class(azimuth.to_radians().sin().asin().to_degrees())] = [180; BANDS];
        Ballot::new(&votes, &all)
    }

    /// The lateral angles and speeds in a second in which each frame is sure of one azimuth.
    fn second(azimuth: impl Fn(usize) -> f32) -> Vec<(f32, f32)> {
        let ballot = |frame| ballot(azimuth(frame), 1.0);
        let found = Search { ballots: &Vec::from_iter((0..100).map(ballot)), expected: &[] }.run();
        found.iter().map(|source| (source.lateral.round(), source.speed)).collect()
    }

    #[test]
    fn a_source_that_passes_an_ear_is_one_and_two_that_take_turns_are_two() {
        let circling = second(|frame| 30.0 + frame as f32);
        let [(lateral, speed)] = circling[..] else { panic!("{circling:?}") };
        assert!((lateral - 80.0).abs() < 4.0 && (speed - 100.0).abs() <= 10.0, "{circling:?}");

        let talking = second(|frame| if frame < 55 { -30.0 } else { 25.0 });
        assert_eq!(talking, [(-30.0, 0.0), (25.0, 0.0)]);
    }

    #[test]
    fn a_knock_is_placed_by_its_loud_frames_and_not_by_its_ringing() {
        let ballot = |frame| if frame < 2 { ballot(40.0, 1.0) } else { ballot(30.0, 1e-3) };
        let found = Search { ballots: &Vec::from_iter((0..20).map(ballot)), expected: &[] }.run();
        assert!(matches!(found[..], [knock] if knock.lateral.round() == 40.0), "{found:?}");
    }

    #[test]
    fn two_sources_that_cross_are_two() {
        let crossing = second(|frame| [0.8, -0.8][frame / 5 % 2] * (frame as f32 - 50.0));
        let [(_, one), (_, other)] = crossing[..] else { panic!("{crossing:?}") };
        assert!(one * other < 0.0 && ((one - other).abs() - 160.0).abs() <= 20.0, "{crossing:?}");
    }
}
