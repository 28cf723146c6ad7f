//! Steps from one row of a path to the next that may not play as they were meant.

use super::columns::{AZIMUTH, FACING};
use crate::render::{SourcePaths, Waypoint};
use crate::{Result, refuse};

/// A whole turn in less time than this may be a seam in the angles, such as 360° followed by 0°.
const QUICKEST_TURN_SECONDS: f64 = 0.5;

/// A step in an angle that goes all the way round, as it was typed.
struct Turn {
    name: &'static str,
    from: f64,
    to: f64,
}

impl Turn {
    fn degrees(&self) -> f64 {
        (self.to - self.from).abs()
    }
}

fn turns(from: Waypoint, to: Waypoint) -> impl Iterator<Item = Turn> {
    let azimuth = Turn { name: AZIMUTH.name, from: from.azimuth, to: to.azimuth };
    let facings = from.body.facing_degrees.zip(to.body.facing_degrees);
    let facing =
        facings.map(|(from, to)| Turn { name: FACING.name, from: from.into(), to: to.into() });
    std::iter::once(azimuth).chain(facing)
}

pub fn check_step(from: Waypoint, to: Waypoint) -> Result<()> {
    let seconds = to.seconds - from.seconds;
    if seconds < 0.0 {
        let (from, to) = (from.seconds, to.seconds);
        refuse!("time goes back from {from} to {to}; put each source's rows in order");
    }
    let whole_turn = turns(from, to).find(|turn| turn.degrees() >= 360.0);
    if let Some(Turn { name, from, to }) = whole_turn
        && seconds > 0.0
        && seconds < QUICKEST_TURN_SECONDS
    {
        refuse!(
            "{name} goes from {from} to {to} in {seconds:.3} s, which could be a whole turn or \
             none; put rows between them for a turn, or write angles less than 360 apart"
        );
    }
    Ok(())
}

/// Points out a step such as 0° to 359° that is slow enough to have been meant the long way.
pub fn slow_seam(tracks: &[Vec<Waypoint>]) -> Option<String> {
    let mut steps = tracks.iter().flat_map(|track| track.array_windows());
    steps.find_map(|&[from, to]| {
        let start = from.seconds;
        let is_slow = to.seconds - start >= QUICKEST_TURN_SECONDS;
        let is_doubtful = |turn: &Turn| is_slow && turn.degrees() > 180.0 && turn.degrees() < 360.0;
        let Turn { name, from, to } = turns(from, to).find(is_doubtful)?;
        let [from, to] = [from as f32, to as f32];
        Some(format!(
            "From {start} s the {name} goes from {from}° to {to}° the short way. Rows between them \
             make it go the long way."
        ))
    })
}

/// Points out a source that moves only after `audio_seconds`, or mostly so. Its times are then often
/// milliseconds, samples or the time of day.
pub fn path_beyond_audio(paths: &SourcePaths, audio_seconds: f64) -> Option<String> {
    paths.tracks.iter().zip(1..).find_map(|(track, source)| {
        let is_move =
            |&&[from, to]: &&[Waypoint; 2]| Waypoint { seconds: to.seconds, ..from } != to;
        let mut moves = track.array_windows().filter(is_move);
        let [start, first_end] = moves.next().unwrap_or(&[track[0]; 2]).map(|it| it.seconds);
        let end = moves.next_back().map_or(first_end, |[_, to]| to.seconds);
        (start >= audio_seconds || end > 2.0 * audio_seconds).then(|| {
            format!(
                "The path of source {source} runs from {start} to {end} s, but the audio ends at \
                 {audio_seconds:.1} s. A path's time counts seconds from the start of the audio."
            )
        })
    })
}
