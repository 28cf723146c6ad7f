//! Gives each source the number that it had in the windows before.

use super::HeardSource;

/// A source is the same one if it is within this many degrees of where a track leads.
const REACH_DEGREES: f32 = 25.0;
/// A track outlasts a pause of this long.
const PATIENCE_SECONDS: f64 = 2.5;

#[derive(Default)]
pub struct Tracks {
    open: Vec<Track>,
    count: u32,
}

struct Track {
    last: HeardSource,
    seen_at: f64,
}

impl Track {
    /// How far `source` is from this track at the time `now`. A source may have stopped or begun
    /// to move, so the nearest of standing still and of either one's motion counts.
    fn miss(&self, source: &HeardSource, now: f64) -> f32 {
        let seconds = (now - self.seen_at) as f32;
        let last = &self.last;
        let misses = [
            last.lateral - source.lateral,
            last.after(seconds).lateral - source.lateral,
            last.lateral - source.after(-seconds).lateral,
        ];
        misses.into_iter().map(f32::abs).fold(f32::MAX, f32::min)
    }
}

impl Tracks {
    /// The closest pairs of a source and a track are joined first.
    pub fn follow(&mut self, sources: &mut [HeardSource], now: f64) {
        self.open.retain(|track| now - track.seen_at <= PATIENCE_SECONDS);
        let mut pairs = Vec::new();
        for (index, source) in sources.iter().enumerate() {
            for track in &self.open {
                let miss = track.miss(source, now);
                if miss <= REACH_DEGREES {
                    // Among tracks that fit alike, the one that was seen last wins.
                    let cost = miss + 10.0 * (now - track.seen_at) as f32;
                    pairs.push((cost, index, track.last.track));
                }
            }
        }
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, index, number) in pairs {
            let is_taken = sources.iter().any(|source| source.track == number);
            if sources[index].track == 0 && !is_taken {
                sources[index].track = number;
            }
        }
        for source in sources {
            if source.track == 0 {
                self.count += 1;
                source.track = self.count;
            }
            self.open.retain(|track| track.last.track != source.track);
            self.open.push(Track { last: *source, seen_at: now });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sources_keep_their_numbers_through_a_pause_and_a_change_of_rank() {
        let mut tracks = Tracks::default();
        let mut numbers = |now, laterals: &[f32]| {
            let mut sources: Vec<_> =
                laterals.iter().map(|&lateral| HeardSource::on_cone(lateral, 1.0)).collect();
            tracks.follow(&mut sources, now);
            sources.iter().map(|source| source.track).collect::<Vec<_>>()
        };
        assert_eq!(numbers(0.5, &[40.0, -20.0]), [1, 2]);
        assert_eq!(numbers(1.0, &[-15.0]), [2]);
        assert_eq!(numbers(2.0, &[-12.0, 44.0, -70.0]), [2, 1, 3]);
        assert_eq!(numbers(9.0, &[44.0]), [4]);
    }
}
