use std::io::Read;
use std::path::Path;

use hdf5_pure::File;
use ndarray::Axis;

use super::data::{self, Data};
use super::repair::{drop_faulty, one_distance, unwrapped};
use super::variables::{Attributes, damaged};
use super::{geometry, tail};
use crate::error::contain;
use crate::hrtf::Responses;
use crate::{Result, refuse};

const IMPULSE_RESPONSES: [&str; 5] =
    ["SimpleFreeFieldHRIR", "FreeFieldHRIR", "GeneralFIR", "GeneralFIR-E", "GeneralFIRE"];
const TRANSFER_FUNCTIONS: [&str; 5] =
    ["SimpleFreeFieldHRTF", "SimpleFreeFieldTF", "FreeFieldHRTF", "GeneralTF", "GeneralTF-E"];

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
        let read = || {
            let mut signature = Vec::new();
            std::fs::File::open(path)?.take(4).read_to_end(&mut signature)?;
            if signature != b"\x89HDF" {
                refuse!("not a SOFA file: it does not begin like one");
            }
            Self::parse(&File::open_streaming(path).map_err(damaged)?)
        };
        contain(read).map_err(|error| error.in_file(path))
    }

    fn parse(file: &File) -> Result<Self> {
        let attributes = Attributes::of_file(file)?;
        let Data { sizes, is_from_spectra, rate, taps, delays_seconds } =
            read_data(file, &attributes)?;
        for (receiver, responses) in taps.axis_iter(Axis(1)).enumerate() {
            if responses.iter().all(|&tap| tap == 0.0) {
                refuse!("receiver {} is silent", receiver + 1);
            }
        }
        let origins = geometry::origins(file, sizes)?;
        let directions = origins.iter().map(|origin| origin.direction).collect();
        let mut responses = Responses { rate, directions, taps, delays_seconds };
        if is_from_spectra {
            data::settle_sign_of_phase(&mut responses);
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
        let is_reversed = sizes.receivers >= 2 && responses.has_sides_reversed();
        let ears_exchanged = is_reversed && geometry::names_right_ear_first(file, sizes);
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
            credit: credit(&attributes),
        })
    }
}

fn read_data(file: &File, attributes: &Attributes) -> Result<Data> {
    let convention = attributes.text("SOFAConventions");
    let data_type = attributes.text("DataType");
    let is_among = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(convention));
    if convention.is_empty() {
        refuse!("not a SOFA file: it names no SOFA convention");
    }
    if is_among(&TRANSFER_FUNCTIONS) {
        return data::read_transfer_functions(file);
    }
    if !is_among(&IMPULSE_RESPONSES) {
        refuse!(
            "its convention is {convention} with {data_type} data, and Earprint needs free-field \
             impulse responses or transfer functions (SimpleFreeFieldHRIR or SimpleFreeFieldHRTF)"
        );
    }
    let is_fire = data_type.eq_ignore_ascii_case("FIRE") || is_among(&["GeneralFIRE"]);
    let data = data::read_impulse_responses(file, is_fire)?;
    Ok(Data { taps: unwrapped(data.taps), ..data })
}

fn credit(attributes: &Attributes) -> String {
    let parts =
        ["Title", "AuthorContact", "Organization", "License"].map(|name| attributes.text(name));
    let credit = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(". ");
    credit[..credit.floor_char_boundary(3000)].to_owned()
}
