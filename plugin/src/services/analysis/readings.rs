//! What the editor shows of the localizer's estimates.

use std::collections::VecDeque;

use earprint_core::localize::{Estimate, HeardSource, Map, Verdict};

use super::{ESTIMATES_PER_SECOND, HISTORY_SECONDS, Training};

/// A sound's mark stays until it has been shown for this long.
const HOLD_SECONDS: f32 = 2.5;
/// What only one estimate has heard is more often a slip than a sound, and is not held.
const FEWEST_ESTIMATES: usize = 2;

#[derive(Clone, Default)]
pub struct Readings {
    pub verdict: Verdict,
    /// The sources that are heard, the strongest first, and then those that are held.
    pub marks: Vec<Mark>,
    /// The newest that there is, for as long as there are marks.
    pub map: Option<Map>,
    /// The newest last.
    pub history: VecDeque<Vec<HeardSource>>,
    pub training: Training,
}

#[derive(Clone, Copy)]
pub struct Mark {
    pub source: HeardSource,
    /// Its sound has left the window.
    pub is_held: bool,
    /// How many estimates have shown it.
    age: usize,
    /// As a sound leaves the window only its tail is heard, so this is what is held.
    strongest: HeardSource,
}

impl Mark {
    /// It is 1 while the source is heard, and falls to 0 as the hold runs out.
    pub fn freshness(&self) -> f32 {
        let seconds = self.age as f32 / ESTIMATES_PER_SECOND;
        if self.is_held { 1.0 - seconds / HOLD_SECONDS } else { 1.0 }
    }

    fn heard(source: HeardSource, before: Option<&Self>) -> Self {
        // A sound that comes again is held anew.
        let before = before.filter(|mark| !mark.is_held);
        let stronger = before.map(|mark| mark.strongest).filter(|it| it.strength > source.strength);
        let age = before.map_or(0, |mark| mark.age) + 1;
        Self { source, is_held: false, age, strongest: stronger.unwrap_or(source) }
    }

    fn held(&self) -> Option<Self> {
        let held = Self { source: self.strongest, is_held: true, age: self.age + 1, ..*self };
        (self.age >= FEWEST_ESTIMATES && held.freshness() > 0.0).then_some(held)
    }
}

impl Readings {
    pub fn is_at_rest(&self) -> bool {
        self.verdict == Verdict::Silence && self.history.iter().all(Vec::is_empty)
    }

    /// The source that the map shows, if it shows only one. Held marks count once nothing is heard.
    pub fn sole_source(&self) -> Option<HeardSource> {
        match self.marks[..] {
            [only] => Some(only.source),
            [first, second, ..] if !first.is_held && second.is_held => Some(first.source),
            _ => None,
        }
    }

    pub fn take_in(&mut self, estimate: Estimate) {
        // Mono is "centre" at most, which is no place to mark.
        let heard = if estimate.verdict == Verdict::Located { &estimate.sources[..] } else { &[] };
        let mark_of = |track: u32| self.marks.iter().find(|mark| mark.source.track == track);
        let mut marks: Vec<_> =
            heard.iter().map(|&source| Mark::heard(source, mark_of(source.track))).collect();
        let is_gone = |mark: &&Mark| heard.iter().all(|source| source.track != mark.source.track);
        marks.extend(self.marks.iter().filter(is_gone).filter_map(Mark::held));

        self.map = estimate.map.or(self.map.take().filter(|_| !marks.is_empty()));
        self.marks = marks;
        self.verdict = estimate.verdict;
        self.history.push_back(estimate.sources);
        let kept = (HISTORY_SECONDS * ESTIMATES_PER_SECOND) as usize;
        self.history.drain(..self.history.len().saturating_sub(kept));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each source is a track, a lateral angle and a strength.
    fn located(sources: &[(u32, f32, f32)]) -> Estimate {
        let source = |&(track, lateral, strength)| HeardSource {
            track,
            lateral,
            speed: 0.0,
            direction: None,
            hemisphere: None,
            strength,
        };
        let sources = sources.iter().map(source).collect();
        Estimate { verdict: Verdict::Located, sources, ..Estimate::default() }
    }

    /// For how many seconds a source is marked that is heard in so many `estimates`.
    fn seconds_marked(estimates: usize) -> f32 {
        let mut readings = Readings::default();
        for index in 0..estimates {
            // The later estimates are weaker, and further off.
            readings.take_in(located(&[(1, 30.0 + index as f32, 1.0 / (1 + index) as f32)]));
        }
        let mut shown = estimates;
        loop {
            readings.take_in(Estimate::default());
            let [mark] = readings.marks[..] else { return shown as f32 / ESTIMATES_PER_SECOND };
            assert!(mark.is_held && mark.source.lateral == 30.0);
            shown += 1;
        }
    }

    #[test]
    fn a_short_sound_is_held_where_it_was_strongest_but_not_a_slip_or_a_long_one() {
        assert_eq!([1, 3, 6, 50].map(seconds_marked), [0.08, 2.48, 2.48, 4.0]);
    }

    #[test]
    fn a_held_mark_does_not_count_among_the_sources_of_a_newer_map() {
        let (voice, knock) = ((1, 30.0, 0.5), (2, -40.0, 0.1));
        let mut readings = Readings::default();
        let sole_tracks = [&[voice, knock][..], &[voice, knock], &[voice]].map(|sources| {
            readings.take_in(located(sources));
            readings.sole_source().map(|source| source.track)
        });
        assert_eq!((sole_tracks, readings.marks.len()), ([None, None, Some(1)], 2));
    }
}
