//! Rooms as SOFA files, under the conventions for rooms or under any other that holds taps.

use std::path::Path;

use super::seat::Seat;
use super::{sides, subwoofers};
use crate::brir::{EarResponses, MeasuredRoom, Orientation, check_size};
use crate::dsp::{delayed, peak};
use crate::files::sofa::{Attributes, SofaTaps, read_sofa};
use crate::geometry::Direction;
use crate::hrtf::measure_itd;
use crate::hrtf::sofa::SofaFile;
use crate::{Error, ErrorKind, Result, SPEED_OF_SOUND, refuse};

pub fn read(path: &Path) -> Result<MeasuredRoom> {
    // Labs label rooms as heads and heads as general data, so the reader of heads is the judge.
    if SofaFile::read(path).is_ok_and(|head| head.responses.microphones() == 2) {
        let message = "it holds the free-field responses of a head, and no room";
        return Err(Error::of_kind(ErrorKind::HeadAsRoom, message).in_file(path));
    }
    read_sofa(path, |attributes, file| {
        check_convention(attributes)?;
        let is_fire = attributes.text("DataType").eq_ignore_ascii_case("FIRE")
            || attributes.text("SOFAConventions").eq_ignore_ascii_case("MultiSpeakerBRIR");
        read_room(&SofaTaps::open(file, is_fire)?, attributes.credit())
    })
}

fn check_convention(attributes: &Attributes) -> Result<()> {
    let (convention, data_type) = (attributes.text("SOFAConventions"), attributes.text("DataType"));
    if convention.is_empty() {
        refuse!("not a SOFA file: it names no SOFA convention");
    }
    let is_about = |subject: &str| convention.to_lowercase().contains(subject);
    let holds_taps = data_type.is_empty() || data_type.to_uppercase().starts_with("FIR");
    if !holds_taps || is_about("headphone") || is_about("directivity") {
        refuse!(
            "its convention is {convention} with {data_type} data, and a room needs impulse \
             responses of loudspeakers (MultiSpeakerBRIR, SingleRoomSRIR or SingleRoomMIMOSRIR)"
        );
    }
    Ok(())
}

fn read_room(taps: &SofaTaps, credit: String) -> Result<MeasuredRoom> {
    if taps.receivers() != 2 {
        refuse!(
            "it is not binaural: it has {} receiver{}, and a room needs the two ears of a head",
            taps.receivers(),
            if taps.receivers() == 1 { "" } else { "s" }
        );
    }
    let rate = taps.rate.round() as u32;
    let Seat { mut speakers, turns, mut notes } = Seat::choose(taps.placements()?)?;
    let wanted = Vec::from_iter(turns.iter().flat_map(|turn| &turn.placements).copied());

    let delays = delays_from_zero(taps, &wanted)?;
    let longest_delay = delays.as_flattened().iter().fold(0.0f32, |most, &delay| most.max(delay));
    let length = taps.length().saturating_add(longest_delay.ceil() as usize);
    check_size(rate, speakers.len(), turns.len(), length)?;

    let mut pairs = taps.read(&wanted)?.into_iter().zip(delays).map(|(receivers, delays)| {
        let mut ears: EarResponses = [0, 1].map(|ear| delayed(&receivers[ear], delays[ear]));
        ears.iter_mut().for_each(|ear| ear.resize(length, 0.0));
        ears
    });
    let mut orientations = Vec::new();
    for turn in turns {
        let responses = pairs.by_ref().take(speakers.len()).collect();
        orientations.push(Orientation { yaw: turn.yaw, responses });
    }

    leave_out_silence(&mut speakers, &mut orientations, &mut notes)?;
    notes.extend(subwoofers::leave_out(&mut speakers, &mut orientations, rate));
    check_ears_are_on_a_head(taps, &orientations[0])?;
    notes.extend(sides::settle(&mut speakers, &mut orientations, rate, taps.names_right_ear_first));
    Ok(MeasuredRoom::new(rate, speakers, orientations)?.described(credit, notes))
}

/// Many a good file places its receivers carelessly, so the sound must say the same.
fn check_ears_are_on_a_head(taps: &SofaTaps, orientation: &Orientation) -> Result<()> {
    const WIDEST_HEAD_METRES: f32 = 0.5;
    let metres = taps.receivers_apart_metres();
    let is_beyond_a_head = |[left, right]: &EarResponses| {
        measure_itd(left, right, taps.rate).abs() > WIDEST_HEAD_METRES / SPEED_OF_SOUND
    };
    let count = orientation.responses.iter().filter(|ears| is_beyond_a_head(ears)).count();
    if metres > WIDEST_HEAD_METRES && 2 * count > orientation.responses.len() {
        refuse!("it is not binaural: its receivers are {metres:.1} m apart, and so are no ears");
    }
    Ok(())
}

/// In samples. Nothing can be played early, so all wait for one whose delay is negative.
fn delays_from_zero(taps: &SofaTaps, wanted: &[usize]) -> Result<Vec<[f32; 2]>> {
    let all = taps.delays()?;
    let delays = Vec::from_iter(wanted.iter().map(|&index| [all[[index, 0]], all[[index, 1]]]));
    let earliest = delays.as_flattened().iter().fold(0.0f32, |least, &delay| least.min(delay));
    Ok(delays.into_iter().map(|ears| ears.map(|delay| delay - earliest.floor())).collect())
}

/// What was not measured is often stored as zeros: an LFE, or a turn that the rig missed.
fn leave_out_silence(
    speakers: &mut Vec<Direction>,
    orientations: &mut Vec<Orientation>,
    notes: &mut Vec<String>,
) -> Result<()> {
    let is_silent = |ears: &EarResponses| ears.iter().all(|ear| peak(ear) == 0.0);
    let count = speakers.len() * orientations.len();
    for speaker in (0..speakers.len()).rev() {
        if orientations.iter().all(|orientation| is_silent(&orientation.responses[speaker])) {
            speakers.remove(speaker);
            for orientation in orientations.iter_mut() {
                orientation.responses.remove(speaker);
            }
        }
    }
    orientations.retain(|orientation| !orientation.responses.iter().any(is_silent));
    if speakers.is_empty() || orientations.is_empty() {
        refuse!("its responses are silent");
    }
    if speakers.len() * orientations.len() < count {
        notes.push("Its silent responses are left out.".into());
    }
    Ok(())
}
