use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

use hdf5_pure::{AttrValue, Dataset, File};
use ndarray::{Array2, Array3};

use super::repair::{drop_faulty, one_distance, unwrapped, without_tail};
use crate::error::contain;
use crate::geometry::{Direction, HeadPose, Vector};
use crate::hrtf::{RATES, Responses};
use crate::{Error, Result, refuse};

const MAX_DIRECTIONS: u64 = 250_000;
const MAX_RECEIVERS: u64 = 8;
/// 60,000 directions of 1,024 taps come to 123 million.
const MAX_SAMPLES: u64 = 250_000_000;
/// Longer responses are of rooms, however quiet their tails.
const MAX_SECONDS: f32 = 0.4;

/// The responses of a SOFA file at one distance, in the listener's own axes.
pub struct SofaFile {
    pub responses: Responses,
    pub distance_metres: f32,
    /// How many directions were left out for their distance, and for being silent or far too loud.
    pub elsewhere: usize,
    pub faulty: usize,
    /// Whether left and right had to be exchanged to agree with the responses.
    pub mirrored: bool,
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
        let attributes = file.root().attrs().map_err(damaged)?;
        check_convention(&attributes)?;
        let rate = read_rate(file)?;
        let taps = read_taps(file, rate)?;
        let (count, microphones, _) = taps.dim();
        let delays = optional_rows(file, "Data.Delay", count, microphones)?;
        let delays_seconds =
            delays.map_or(Array2::zeros((count, microphones)), |delays| delays / rate);
        let sources = read_sources(file, count)?;

        let (directions, distances): (_, Vec<_>) = sources.into_iter().unzip();
        let mut responses = Responses { rate, directions, taps, delays_seconds };
        let mut kept = one_distance(&distances);
        let (distance_metres, elsewhere) = (
            kept.iter().map(|&index| distances[index]).sum::<f32>() / kept.len() as f32,
            count - kept.len(),
        );
        drop_faulty(&responses, &mut kept)?;
        if kept.len() < count {
            responses = responses.select(&kept);
        }
        let mirrored = microphones >= 2 && responses.runs_clockwise();
        if mirrored {
            responses.directions.iter_mut().for_each(|direction| *direction = direction.mirrored());
        }
        let credits = ["Title", "AuthorContact", "Organization", "License"]
            .map(|name| text(&attributes, name));
        let credit =
            credits.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(". ");
        let credit = credit[..credit.floor_char_boundary(3000)].to_owned();
        Ok(Self {
            responses,
            distance_metres,
            elsewhere,
            faulty: count - elsewhere - kept.len(),
            mirrored,
            credit,
        })
    }
}

fn damaged(cause: hdf5_pure::Error) -> Error {
    Error::new(format!("the file is truncated or damaged ({cause})"))
}

fn text<'a>(attributes: &'a HashMap<String, AttrValue>, name: &str) -> &'a str {
    let strings = attributes.get(name).and_then(AttrValue::as_strings);
    strings.and_then(<[_]>::first).map_or("", |text| text.trim_end_matches('\0').trim())
}

fn check_convention(attributes: &HashMap<String, AttrValue>) -> Result<()> {
    let (convention, data_type) =
        (text(attributes, "SOFAConventions"), text(attributes, "DataType"));
    if convention.is_empty() {
        refuse!("not a SOFA file: it names no SOFA convention");
    }
    let known =
        ["SimpleFreeFieldHRIR", "FreeFieldHRIR", "GeneralFIR", "GeneralFIR-E", "GeneralFIRE"];
    if !known.iter().any(|name| name.eq_ignore_ascii_case(convention)) {
        refuse!(
            "its convention is {convention} with {data_type} data, and Earprint needs free-field \
             impulse responses (SimpleFreeFieldHRIR)"
        );
    }
    Ok(())
}

/// A variable and its shape, once the sizes that reading it would allocate have been checked.
fn variable(file: &File, name: &str) -> Result<Option<(Dataset, Vec<u64>)>> {
    if !file.root().datasets().map_err(damaged)?.iter().any(|found| found == name) {
        return Ok(None);
    }
    let dataset = file.dataset(name).map_err(damaged)?;
    let shape = dataset.shape().map_err(damaged)?;
    for extent in [&shape].into_iter().chain(&dataset.chunk_shape().map_err(damaged)?) {
        let values = extent.iter().fold(1u64, |product, &size| product.saturating_mul(size));
        if values > MAX_SAMPLES {
            refuse!("{name} has {values} values, and the limit is {MAX_SAMPLES}");
        }
    }
    Ok(Some((dataset, shape)))
}

fn required<T>(name: &str, found: Option<T>) -> Result<T> {
    found.ok_or_else(|| {
        Error::new(format!("it has no {name}, which free-field impulse responses need"))
    })
}

fn finite_values(dataset: &Dataset, name: &str) -> Result<Vec<f32>> {
    let values = dataset.read_f32().map_err(damaged)?;
    if values.iter().any(|value| !value.is_finite()) {
        refuse!("{name} holds values that are not finite numbers");
    }
    Ok(values)
}

/// A variable that SOFA lets a file give once, or once for each of `count` measurements.
fn optional_rows(
    file: &File,
    name: &str,
    count: usize,
    width: usize,
) -> Result<Option<Array2<f32>>> {
    let Some((dataset, shape)) = variable(file, name)? else { return Ok(None) };
    let size = shape.iter().product::<u64>() as usize;
    if size != width && size != count * width {
        refuse!(
            "{name} has the shape {shape:?}, where [1, {width}] or [{count}, {width}] is needed"
        );
    }
    let values = finite_values(&dataset, name)?;
    Ok(Some(Array2::from_shape_fn((count, width), |(row, column)| {
        values[(row * width + column) % size]
    })))
}

fn read_rate(file: &File) -> Result<f32> {
    const NAME: &str = "Data.SamplingRate";
    let (dataset, shape) = required(NAME, variable(file, NAME)?)?;
    let rates = if shape.iter().product::<u64>() <= MAX_DIRECTIONS {
        finite_values(&dataset, NAME)?
    } else {
        vec![]
    };
    match rates[..] {
        [rate, ..] if rates.iter().any(|&other| other != rate) => refuse!("its sample rate varies"),
        [rate, ..] if RATES.contains(&(rate as u32)) => Ok(rate),
        [rate, ..] => {
            refuse!("its sample rate is {rate} Hz, outside {} to {} Hz", RATES.start(), RATES.end())
        }
        [] => refuse!("it states no usable sample rate"),
    }
}

fn read_taps(file: &File, rate: f32) -> Result<Array3<f32>> {
    let (dataset, shape) = required("Data.IR", variable(file, "Data.IR")?)?;
    let ([count, receivers, length] | [count, receivers, length, 1]) = shape[..] else {
        refuse!("Data.IR has the shape {shape:?}, where [directions, receivers, taps] is needed");
    };
    if !(1..=MAX_DIRECTIONS).contains(&count) || !(1..=MAX_RECEIVERS).contains(&receivers) {
        refuse!(
            "it has {count} directions and {receivers} receivers; the limits are 1 to {MAX_DIRECTIONS} and 1 to {MAX_RECEIVERS}"
        );
    }
    let seconds = length as f32 / rate;
    if seconds > MAX_SECONDS {
        refuse!(
            "its responses last {seconds:.2} s ({length} taps): they are room responses, and Earprint needs free-field impulse responses"
        );
    }
    let dimensions = (count as usize, receivers as usize, length as usize);
    let taps = Array3::from_shape_vec(dimensions, finite_values(&dataset, "Data.IR")?)
        .map_err(Error::new)?;
    without_tail(unwrapped(taps), rate)
}

/// Each source's direction and distance from the listener.
fn read_sources(file: &File, count: usize) -> Result<Vec<(Direction, f32)>> {
    let sources = required("SourcePosition", positions(file, "SourcePosition", count)?)?;
    let centres = positions(file, "ListenerPosition", count)?;
    let views = positions(file, "ListenerView", count)?;
    let relative = sources.iter().enumerate().map(|(index, source)| {
        let offset = centres.as_ref().map_or(*source, |centres| source - centres[index]);
        let Some(direction) = Direction::from_vector(offset) else {
            refuse!("source {} lies at the centre of the head, so it has no direction", index + 1);
        };
        let view = views.as_ref().and_then(|views| Direction::from_vector(views[index]));
        let pose = view.map_or(HeadPose::default(), |view| {
            HeadPose::new(view.azimuth(), view.elevation(), 0.0)
        });
        Ok((pose.to_head(direction), offset.norm()))
    });
    relative.collect()
}

fn positions(file: &File, name: &str, count: usize) -> Result<Option<Vec<Vector>>> {
    let Some(rows) = optional_rows(file, name, count, 3)? else { return Ok(None) };
    let attributes = file.dataset(name).and_then(|dataset| dataset.attrs()).map_err(damaged)?;
    let [kind, units] = ["Type", "Units"].map(|name| text(&attributes, name).to_lowercase());
    let spherical =
        if kind.is_empty() { name == "SourcePosition" } else { kind.starts_with("spherical") };
    let to_degrees = if units.starts_with("rad") { 1f32.to_degrees() } else { 1.0 };
    let vectors = rows.outer_iter().map(|row| match spherical {
        true => Direction::new(row[0] * to_degrees, row[1] * to_degrees).vector() * row[2],
        false => Vector::new(row[0], row[1], row[2]),
    });
    Ok(Some(vectors.collect()))
}
