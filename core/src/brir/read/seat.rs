//! Chooses what to play from all that a lab measured: one seat, a level head in steps of 30°, and
//! no more loudspeakers than a room can have.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use ndarray::aview1;

use crate::brir::{MAX_ORIENTATIONS, MAX_SPEAKERS};
use crate::dsp::median;
use crate::files::sofa::Placement;
use crate::geometry::{Direction, Vector, nearest, wrap_degrees};
use crate::{Result, refuse};

const STEP_DEGREES: f32 = 360.0 / MAX_ORIENTATIONS as f32;
/// A head that turns about its neck moves by less than this.
const SAME_SEAT_METRES: f32 = 0.15;
const SAME_TILT_DEGREES: f32 = 3.0;
const SAME_YAW_DEGREES: f32 = 0.4;
const SAME_SPEAKER_DEGREES: f32 = 0.4;
/// With the head turned, a loudspeaker is still known within this angle of where it stood.
const MOVED_SPEAKER_DEGREES: f32 = 5.0;
/// A person whose head is tracked holds one turn within this angle, from one sweep to the next.
const WAVERING_DEGREES: f32 = 5.0;
/// Turns or loudspeakers whose middle lies this near to the x axis speak for x as ahead.
const ALONG_X_DEGREES: f32 = 55.0;
/// Against turns about another axis, only loudspeakers that are centred on x can speak for it.
const ON_X_DEGREES: f32 = 10.0;
/// Far more than any lab has measured from one seat, and few enough to compare each with each.
const MOST_SOURCES: usize = 20_000;

pub struct Seat {
    pub speakers: Vec<Direction>,
    /// The first faces ahead.
    pub turns: Vec<Turn>,
    pub notes: Vec<String>,
}

pub struct Turn {
    pub yaw: f32,
    /// For each loudspeaker, the index of its placement in the file.
    pub placements: Vec<usize>,
}

/// A placement as it is for a listener who faces ahead.
struct Heard {
    index: usize,
    yaw: f32,
    speaker: Direction,
}

impl Seat {
    pub fn choose(mut placements: Vec<Placement>) -> Result<Self> {
        let mut notes = Vec::new();
        if has_forgotten_centre(&placements) {
            placements.iter_mut().for_each(|placement| placement.source -= placement.centre);
            notes.push("Its SourcePosition is SOFA's default, and is taken to be the seat.".into());
        }
        let all = &placements;
        let seated = at_first_seat(all, &mut notes);
        let level = with_level_head(all, seated, &mut notes);
        let ahead = facing_ahead(all, &level, &mut notes);

        let into_room = all[ahead].head_axes.transpose();
        let mut heard = Vec::new();
        for index in level {
            let Placement { head, head_axes, source, .. } = all[index];
            let Some(speaker) = Direction::from_vector(into_room * (source - head)) else {
                refuse!("source {} lies at the centre of the head", index + 1);
            };
            let nose = into_room * head_axes.column(0);
            heard.push(Heard { index, yaw: nose.y.atan2(nose.x).to_degrees(), speaker });
        }
        let speakers = speakers_ahead(&heard, &mut notes)?;
        let turns = turns_in_steps(&heard, &speakers, &mut notes);
        Ok(Self { speakers, turns, notes })
    }
}

/// SOFA's default `SourcePosition` is 1 m ahead of the origin or above it. Some writers leave it so,
/// and give each loudspeaker's place from the listener. That shows in loudspeakers which are too far
/// from the source to be its parts, and no more evenly far from the listener for being moved by it.
fn has_forgotten_centre(all: &[Placement]) -> bool {
    const ROUNDING_METRES: f32 = 0.01;
    let is_default = |placement: &Placement| {
        placement.head == Vector::zeros() && [Vector::x(), Vector::z()].contains(&placement.centre)
    };
    let as_stated = Vec::from_iter(all.iter().map(|it| it.source.norm()));
    let from_centre = Vec::from_iter(all.iter().map(|it| (it.source - it.centre).norm()));
    let spread = |metres: &[f32]| aview1(metres).std(0.0);
    all.iter().all(is_default)
        && median(from_centre.iter().copied()) > 1.0 - ROUNDING_METRES
        && spread(&from_centre) < spread(&as_stated) + ROUNDING_METRES
}

fn at_first_seat(all: &[Placement], notes: &mut Vec<String>) -> Vec<usize> {
    let is_near = |index: &usize| (all[*index].head - all[0].head).norm() <= SAME_SEAT_METRES;
    let seated = Vec::from_iter((0..all.len()).filter(is_near));
    if seated.len() < all.len() {
        notes.push("It was measured at several seats, of which the first is used.".into());
    }
    seated
}

fn with_level_head(all: &[Placement], mut kept: Vec<usize>, notes: &mut Vec<String>) -> Vec<usize> {
    let tilt = |index: usize| all[index].head_axes[(2, 2)].clamp(-1.0, 1.0).acos().to_degrees();
    let least = kept.iter().map(|&index| tilt(index)).fold(180.0, f32::min);
    let count = kept.len();
    kept.retain(|&index| tilt(index) <= least + SAME_TILT_DEGREES);
    if kept.len() < count {
        notes.push("Its measurements with a tilted head are left out.".into());
    }
    kept
}

/// SOFA does not say which way is ahead. Most labs face along x, but some turn the head about
/// another axis of their room, on which the loudspeakers then stand.
fn facing_ahead(all: &[Placement], kept: &[usize], notes: &mut Vec<String>) -> usize {
    let level = |vector: Vector| Direction::from_vector(Vector::new(vector.x, vector.y, 0.0));
    let nose = |&index: &usize| level(all[index].head_axes.column(0).into());
    let views = Vec::from_iter(kept.iter().map(|index| nose(index).unwrap_or(Direction::FRONT)));
    let source = |&index: &usize| level(all[index].source - all[index].head);
    let sources = Vec::from_iter(kept.iter().filter_map(source));
    // Directions all round have no middle.
    let middle = |directions: &[Direction]| {
        let sum: Vector = directions.iter().map(|direction| direction.vector()).sum();
        level(sum).filter(|_| sum.norm() > 0.1 * directions.len() as f32)
    };
    let is_near_x = |direction: Direction, degrees| direction.azimuth().abs() <= degrees;

    let looks_along_x = views.iter().any(|&view| is_near_x(view, STEP_DEGREES / 2.0));
    let is_set_up_along_x = match (middle(&views), middle(&sources)) {
        (Some(view), _) if is_near_x(view, ALONG_X_DEGREES) => true,
        // Half a turn about the y axis ends along x, where a loudspeaker may stand too.
        (Some(_), source) => source.is_some_and(|source| is_near_x(source, ON_X_DEGREES)),
        // A layout may have more loudspeakers behind than in front, but not more on one side.
        (None, source) => {
            source.is_none_or(|source| source.lateral().abs() <= ALONG_X_DEGREES)
                && sources.iter().any(|&source| is_near_x(source, ALONG_X_DEGREES))
        }
    };
    if looks_along_x && is_set_up_along_x {
        return kept[nearest(&views, Direction::FRONT)];
    }
    let wanted = middle(&views).or(middle(&sources)).unwrap_or(Direction::FRONT);
    let ahead = nearest(&views, wanted);
    if views.iter().any(|view| view.angle_to(views[ahead]) > SAME_YAW_DEGREES) {
        notes.push(format!("Its view at {:.0}° is taken as ahead.", views[ahead].azimuth()));
    }
    kept[ahead]
}

fn speakers_ahead(heard: &[Heard], notes: &mut Vec<String>) -> Result<Vec<Direction>> {
    let ahead = heard.iter().filter(|heard| heard.yaw.abs() <= SAME_YAW_DEGREES);
    let mut sources = Vec::from_iter(ahead.map(|heard| heard.speaker));
    if sources.len() > MOST_SOURCES {
        refuse!("it has {} sources, and the limit is {MOST_SOURCES}", sources.len());
    }
    let same = MOVED_SPEAKER_DEGREES.to_radians().cos();
    let is_new = |known: &[Direction], heard: &Heard| {
        known.iter().all(|speaker| speaker.dot(heard.speaker) < same)
    };
    for heard in heard.iter().filter(|heard| heard.yaw.abs() <= WAVERING_DEGREES) {
        if is_new(&sources, heard) {
            sources.push(heard.speaker);
        }
    }
    if heard.iter().any(|heard| is_new(&sources, heard)) {
        notes.push("Loudspeakers that it has only with the head turned are left out.".into());
    }
    Ok(at_most_the_limit(&sources, notes).into_iter().map(|index| sources[index]).collect())
}

/// The indices of the loudspeakers to keep: the first in each direction, and of too many, those
/// that a bed could use.
pub fn at_most_the_limit(sources: &[Direction], notes: &mut Vec<String>) -> Vec<usize> {
    let same = SAME_SPEAKER_DEGREES.to_radians().cos();
    let is_first = |&index: &usize| sources[..index].iter().all(|s| s.dot(sources[index]) < same);
    let distinct = Vec::from_iter((0..sources.len()).filter(is_first));
    if distinct.len() < sources.len() {
        notes.push("Of several responses from one direction, the first is used.".into());
    }
    if distinct.len() <= MAX_SPEAKERS {
        return distinct;
    }
    let directions = Vec::from_iter(distinct.iter().map(|&index| sources[index]));
    let mut kept = Vec::from_iter(usual_places().map(|to| distinct[nearest(&directions, to)]));
    kept.sort_unstable();
    kept.dedup();
    notes.push(format!(
        "Of its {} directions, the {} nearest to the usual places of loudspeakers are used.",
        distinct.len(),
        kept.len()
    ));
    kept
}

/// Every 15° round the ears and at ±110°, every 45° above and below them, and overhead.
fn usual_places() -> impl Iterator<Item = Direction> {
    let ring = |step: usize, elevation: f32| {
        (0..360).step_by(step).map(move |azimuth| Direction::new(azimuth as f32, elevation))
    };
    let others = [Direction::new(110.0, 0.0), Direction::new(-110.0, 0.0), Direction::UP];
    ring(15, 0.0).chain(ring(45, 30.0)).chain(ring(45, -30.0)).chain(others)
}

/// For each step, the nearest turn at which every loudspeaker was measured.
fn turns_in_steps(heard: &[Heard], speakers: &[Direction], notes: &mut Vec<String>) -> Vec<Turn> {
    let mut by_yaw = Vec::from_iter(heard);
    let folded = |yaw: f32| if yaw < SAME_YAW_DEGREES - 180.0 { yaw + 360.0 } else { yaw };
    by_yaw.sort_by(|a, b| folded(a.yaw).total_cmp(&folded(b.yaw)));
    let (ahead, turned): (Vec<_>, Vec<_>) =
        by_yaw.into_iter().partition(|heard| heard.yaw.abs() <= SAME_YAW_DEGREES);
    // Each group is measured from its first, or a file with very fine steps would be one group.
    let mut rest = &turned[..];
    let others = std::iter::from_fn(|| {
        let last_yaw = folded(rest.first()?.yaw) + SAME_YAW_DEGREES;
        rest.split_off(..rest.partition_point(|heard| folded(heard.yaw) <= last_yaw))
    });

    let mut measured = 0;
    let mut steps: BTreeMap<i32, (f32, Turn)> = BTreeMap::new();
    for group in [&ahead[..]].into_iter().chain(others) {
        // Rounding hides what the arithmetic of axes added to the file's angles.
        let yaw = if measured == 0 { 0.0 } else { (group[0].yaw * 100.0).round() / 100.0 };
        measured += 1;
        let step = (yaw / STEP_DEGREES).round();
        let miss = (yaw - step * STEP_DEGREES).abs();
        let step = (step as i32).rem_euclid(MAX_ORIENTATIONS as i32);
        if steps.get(&step).is_none_or(|(least, _)| miss < *least)
            && let Some(placements) = find_each(speakers, group, heard)
        {
            steps.insert(step, (miss, Turn { yaw, placements }));
        }
    }
    if steps.len() < measured {
        notes.push(format!(
            "Of its {measured} turns of the head, Earprint uses {}, in steps of about {STEP_DEGREES}°.",
            steps.len()
        ));
    }
    steps.into_values().map(|(_, turn)| turn).collect()
}

/// A loudspeaker that the `group` lacks is sought among `all` that were measured at nearly its turn.
/// `None` if one is missing there too.
fn find_each(speakers: &[Direction], group: &[&Heard], all: &[Heard]) -> Option<Vec<usize>> {
    let mut group = group.to_vec();
    group.sort_by_key(|heard| heard.index);
    let is_near = |other: &&Heard| wrap_degrees(other.yaw - group[0].yaw).abs() <= WAVERING_DEGREES;
    let nearby = LazyCell::new(|| Vec::from_iter(all.iter().filter(is_near)));
    speakers.iter().map(|&it| find(it, &group).or_else(|| find(it, &nearby))).collect()
}

fn find(speaker: Direction, group: &[&Heard]) -> Option<usize> {
    let directions = Vec::from_iter(group.iter().map(|heard| heard.speaker));
    let same = directions.iter().position(|it| it.angle_to(speaker) < SAME_SPEAKER_DEGREES / 2.0);
    let found = group[same.unwrap_or_else(|| nearest(&directions, speaker))];
    (found.speaker.angle_to(speaker) <= MOVED_SPEAKER_DEGREES).then_some(found.index)
}
