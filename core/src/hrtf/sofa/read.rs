use std::path::Path;

use ndarray::Axis;

use super::repair::{self, drop_faulty, one_distance};
use super::tail;
use crate::files::AudioReader;
use crate::files::sofa::{Attributes, DataType, SofaData, read_sofa};
use crate::hrtf::Responses;
use crate::hrtf::set::check_rate;
use crate::{Error, ErrorKind, Result, refuse};

/// Longer responses are of rooms, however quiet their tails.
const MAX_SECONDS: f32 = 0.4;
/// Twice what is kept of a response, so that sections which ring on are noticed.
const SECTIONS_SECONDS: f32 = 0.024;

/// The responses of a SOFA file at one distance, in the listener's own axes.
pub struct SofaFile {
    pub responses: Responses,
    pub distance_metres: f32,
    /// How many directions were left out for their distance, and for being silent or far too loud.
    pub elsewhere: usize,
    pub faulty: usize,
    /// The level of the late reflections that were cut off, against the whole.
    pub reflections_db: Option<f32>,
    /// Its azimuth was taken to run clockwise, and has been mirrored.
    pub mirrored: bool,
    /// Its first receiver was taken for the right ear, and has been exchanged with the second.
    pub ears_exchanged: bool,
    pub credit: String,
}

impl SofaFile {
    pub fn read(path: &Path) -> Result<Self> {
        if is_room_in_channels(path) {
            let evidence = "it is audio with a channel for each loudspeaker and ear";
            return Err(room_as_head(evidence).in_file(path));
        }
        read_sofa(path, |attributes, file| {
            let data_type = data_type(attributes)?;
            Self::new(
                SofaData::read(file, data_type, check_length)?,
                data_type,
                attributes.credit(),
            )
        })
    }

    fn new(data: SofaData, data_type: DataType, credit: String) -> Result<Self> {
        let SofaData { rate, taps, delays_seconds, origins, names_right_ear_first } = data;
        for (receiver, responses) in taps.axis_iter(Axis(1)).enumerate() {
            if responses.iter().all(|&tap| tap == 0.0) {
                refuse!("receiver {} is silent", receiver + 1);
            }
        }
        let directions = origins.iter().map(|origin| origin.direction).collect();
        let mut responses = Responses { rate, directions, taps, delays_seconds };
        match data_type {
            DataType::Spectra => repair::settle_spectra(&mut responses),
            DataType::Taps | DataType::TapsByEmitter => repair::unwrap(&mut responses.taps),
            DataType::Sections { .. } => {}
        }
        let reflections_db = tail::cut_off(&mut responses.taps, rate)?;

        let distances: Vec<_> = origins.iter().map(|origin| origin.distance_metres).collect();
        let mut kept = one_distance(&distances);
        let at_distance = kept.len();
        let distance_metres =
            kept.iter().map(|&index| distances[index]).sum::<f32>() / at_distance as f32;
        drop_faulty(&responses, &mut kept)?;
        if kept.len() < origins.len() {
            responses = responses.select(&kept);
        }

        // Both faults sound alike, and only the receivers' positions can tell them apart. Those are
        // often wrong in files that are otherwise right, so they never count by themselves.
        let is_reversed = responses.microphones() >= 2 && responses.has_sides_reversed();
        let ears_exchanged = is_reversed && names_right_ear_first;
        let mirrored = is_reversed && !ears_exchanged;
        if ears_exchanged {
            responses.exchange_ears();
        }
        if mirrored {
            responses.directions.iter_mut().for_each(|direction| *direction = direction.mirrored());
        }
        Ok(Self {
            responses,
            distance_metres,
            elsewhere: origins.len() - at_distance,
            faulty: at_distance - kept.len(),
            reflections_db,
            mirrored,
            ears_exchanged,
            credit,
        })
    }
}

/// The refusal of a room, with the `evidence` that it is one.
pub(super) fn room_as_head(evidence: impl std::fmt::Display) -> Error {
    let message = format!(
        "{evidence}: these are room responses, and a head needs free-field impulse responses"
    );
    Error::of_kind(ErrorKind::RoomAsHead, message)
}

/// Whether it is audio with the channels of true stereo, HeSuVi or Impulcifer.
fn is_room_in_channels(path: &Path) -> bool {
    path.is_file()
        && AudioReader::open(path).is_ok_and(|audio| matches!(audio.channels, 4 | 7 | 14..=32))
}

fn data_type(attributes: &Attributes) -> Result<DataType> {
    let (convention, stated) = (attributes.text("SOFAConventions"), attributes.text("DataType"));
    Ok(match &*convention.to_lowercase() {
        "" => refuse!("not a SOFA file: it names no SOFA convention"),
        "generalfire" => DataType::TapsByEmitter,
        "simplefreefieldhrir" | "freefieldhrir" | "generalfir" | "generalfir-e" => {
            if stated.eq_ignore_ascii_case("FIRE") {
                DataType::TapsByEmitter
            } else {
                DataType::Taps
            }
        }
        "simplefreefieldhrtf" | "simplefreefieldtf" | "freefieldhrtf" => DataType::Spectra,
        "generaltf" | "generaltf-e" => DataType::Spectra,
        "simplefreefieldhrsos" | "simplefreefieldsos" | "generalsos" => {
            DataType::Sections { seconds: SECTIONS_SECONDS }
        }
        "multispeakerbrir" | "singleroomsrir" | "singleroommimosrir" | "singleroomdrir" => {
            return Err(room_as_head(format!("its convention is {convention}")));
        }
        _ => refuse!(
            "its convention is {convention} with {stated} data, and Earprint needs free-field \
             impulse responses, transfer functions or sections (SimpleFreeFieldHRIR, -HRTF or -HRSOS)"
        ),
    })
}

fn check_length(rate: f32, taps: usize) -> Result<()> {
    check_rate(rate as u32)?;
    let seconds = taps as f32 / rate;
    if seconds > MAX_SECONDS {
        return Err(room_as_head(format!("its responses last {seconds:.2} s ({taps} taps)")));
    }
    Ok(())
}
