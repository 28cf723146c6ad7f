use std::path::Path;

use crate::Result;
use crate::files::sofa::netcdf::NetcdfVariable;
use crate::files::sofa::write::{CARTESIAN, SPHERICAL, SofaDraft, spherical};
use crate::files::write_atomically;
use crate::hrtf::set::check_rate;
use crate::hrtf::{HrtfSet, Responses};

/// Writes `hrtf` as a SimpleFreeFieldHRIR file, whole or not at all.
pub fn export(path: &Path, hrtf: &HrtfSet, rate: u32, title: &str, credit: &str) -> Result<()> {
    check_rate(rate)?;
    write_atomically(path, encode(&hrtf.responses(rate as f32), title, credit)?)
}

/// The bytes of a SOFA file with the sources at 1 m.
pub fn encode(responses: &Responses, title: &str, credit: &str) -> Result<Vec<u8>> {
    let (count, receivers, length) = responses.taps.dim();
    let sources = responses.directions.iter().copied().flat_map(spherical);
    let (delay_dimensions, delays) = match responses
        .delays_seconds
        .iter()
        .all(|&delay| delay == 0.0)
    {
        true => ("IR", vec![0.0; receivers]),
        false => (
            "MR",
            responses.delays_seconds.iter().map(|delay| (delay * responses.rate).into()).collect(),
        ),
    };
    let draft = SofaDraft {
        convention: if receivers == 2 { "SimpleFreeFieldHRIR" } else { "GeneralFIR" },
        version: "1.0",
        room_type: "free field",
        comment: "Minimum-phase responses with their ITD, equalised to unit mean power.",
        title,
        credit,
        rate: responses.rate,
        shape: [count, receivers, length],
        taps: responses.taps.iter().map(|&tap| tap.into()).collect(),
        emitters: 1,
        variables: vec![
            NetcdfVariable::new("ListenerPosition", "IC", [0.0; 3], CARTESIAN),
            NetcdfVariable::new("ListenerUp", "IC", [0.0, 0.0, 1.0], &[]),
            NetcdfVariable::new("ListenerView", "IC", [1.0, 0.0, 0.0], CARTESIAN),
            NetcdfVariable::new("SourcePosition", "MC", sources, SPHERICAL),
            NetcdfVariable::new("EmitterPosition", "ECI", [0.0; 3], CARTESIAN),
            NetcdfVariable::new("Data.Delay", delay_dimensions, delays, &[]),
        ],
        attributes: &[],
    };
    draft.encode()
}
