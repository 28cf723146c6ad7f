//! The responses of a SOFA file, from taps, spectra or second-order sections.

use hdf5_pure::File;
use ndarray::{Array2, Array3, Array4, ArrayView3, aview1};

use super::geometry::{self, Origin};
use super::sections;
use super::variables::{Variable, is_unset};
use crate::dsp::{Complex, Fourier};
use crate::{Error, Result, refuse};

const MAX_DIRECTIONS: usize = 250_000;
const MAX_RECEIVERS: usize = 8;
/// More than this is missing only from a spectrum that was never meant to be played.
const HIGHEST_START_HZ: f32 = 1000.0;

/// How a convention stores its responses.
#[derive(Clone, Copy, PartialEq)]
pub enum DataType {
    /// `FIR` and `FIR-E`.
    Taps,
    /// SOFA 1.0's `FIRE`.
    TapsByEmitter,
    /// `TF` and `TF-E`. The highest frequency becomes half of the sample rate.
    Spectra,
    /// `SOS`. Such responses never end, so the caller says how much of them it wants.
    Sections { seconds: f32 },
}

/// SOFA's M, R, N and E. Each emitter of each measurement is one direction.
#[derive(Clone, Copy)]
pub struct Sizes {
    pub measurements: usize,
    pub receivers: usize,
    /// Taps, frequencies or coefficients.
    pub length: usize,
    pub emitters: usize,
    /// SOFA 1.0's `FIRE` has the emitters before the taps, and `FIR-E` after them.
    pub(super) has_emitters_first: bool,
}

impl Sizes {
    pub fn of(variable: &Variable, is_fire: bool) -> Result<Self> {
        let (measurements, receivers, length, emitters, has_emitters_first) = match variable.shape[..]
        {
            [m, r, n] => (m, r, n, 1, false),
            [m, r, e, n] if is_fire && n > 1 => (m, r, n, e, true),
            [m, r, n, e] => (m, r, n, e, false),
            _ => return Err(variable.wrong_shape("[directions, receivers, taps]")),
        };
        let sizes = Self { measurements, receivers, length, emitters, has_emitters_first };
        let count = sizes.directions();
        if !(1..=MAX_DIRECTIONS).contains(&count) {
            refuse!("it has {count} directions; the limits are 1 to {MAX_DIRECTIONS}");
        }
        if length == 0 || receivers == 0 {
            refuse!("{} is empty", variable.name);
        }
        Ok(sizes)
    }

    pub fn directions(self) -> usize {
        self.measurements * self.emitters
    }

    /// The values by direction, receiver, and tap or frequency.
    fn read(self, variable: &Variable) -> Result<Array3<f32>> {
        self.arrange(variable.finite_values()?)
    }

    /// The same, from values in the file's order.
    pub fn arrange(self, values: Vec<f32>) -> Result<Array3<f32>> {
        let Self { measurements, receivers, length, emitters, has_emitters_first } = self;
        let (shape, axes) = match has_emitters_first {
            true => ((measurements, receivers, emitters, length), [0, 2, 1, 3]),
            false => ((measurements, receivers, length, emitters), [0, 3, 1, 2]),
        };
        let stored = Array4::from_shape_vec(shape, values).map_err(Error::new)?;
        let mut ordered = stored.permuted_axes(axes);
        if !ordered.is_standard_layout() {
            ordered = ordered.as_standard_layout().into_owned();
        }
        ordered.into_shape_with_order((self.directions(), receivers, length)).map_err(Error::new)
    }
}

pub struct SofaData {
    pub rate: f32,
    /// Direction, receiver, tap. A spectrum gives its response round a circle.
    pub taps: Array3<f32>,
    /// Direction, receiver.
    pub delays_seconds: Array2<f32>,
    pub origins: Vec<Origin>,
    /// The file places its first receiver on the right of its second.
    pub names_right_ear_first: bool,
}

impl SofaData {
    /// `accept` is shown the sample rate and the number of taps first, so that a caller can refuse
    /// a large file before it is read.
    pub fn read(
        file: &File,
        data_type: DataType,
        accept: impl Fn(f32, usize) -> Result<()>,
    ) -> Result<Self> {
        let name = match data_type {
            DataType::Taps | DataType::TapsByEmitter => "Data.IR",
            DataType::Spectra => "Data.Real",
            DataType::Sections { .. } => "Data.SOS",
        };
        let variable = Variable::required(file, name)?;
        let sizes = Sizes::of(&variable, data_type == DataType::TapsByEmitter)?;
        if sizes.receivers > MAX_RECEIVERS {
            refuse!("it has {} receivers; the limits are 1 to {MAX_RECEIVERS}", sizes.receivers);
        }
        let (rate, taps, delays) = match data_type {
            DataType::Taps | DataType::TapsByEmitter => {
                let rate = read_rate(file)?;
                accept(rate, sizes.length)?;
                (rate, sizes.read(&variable)?, read_delays(file, sizes)?)
            }
            DataType::Spectra => {
                let (first_bin, rate) = read_frequencies(file, sizes)?;
                accept(rate, 2 * (first_bin + sizes.length - 1))?;
                let taps = read_spectra(file, &variable, sizes, first_bin)?;
                (rate, taps, Array2::zeros((sizes.directions(), sizes.receivers)))
            }
            DataType::Sections { seconds } => {
                let rate = read_rate(file)?;
                let length = (seconds * rate) as usize;
                accept(rate, length)?;
                sections::check_shape([sizes.directions(), sizes.receivers, sizes.length], length)?;
                let taps = sections::impulse_responses(&sizes.read(&variable)?, length)?;
                (rate, taps, read_delays(file, sizes)?)
            }
        };
        Ok(Self {
            rate,
            taps,
            delays_seconds: delays / rate,
            origins: geometry::origins(file, sizes)?,
            names_right_ear_first: geometry::names_right_ear_first(file, sizes),
        })
    }
}

pub fn read_rate(file: &File) -> Result<f32> {
    let variable = Variable::required(file, "Data.SamplingRate")?;
    let rates = if variable.size() <= MAX_DIRECTIONS { variable.finite_values()? } else { vec![] };
    match rates[..] {
        [rate, ..] if rates.iter().any(|&other| other != rate) => refuse!("its sample rate varies"),
        [rate, ..] if rate > 0.0 => Ok(rate),
        _ => refuse!("it states no usable sample rate"),
    }
}

/// In samples. A file may give them once for all measurements, and once for all emitters.
pub fn read_delays(file: &File, sizes: Sizes) -> Result<Array2<f32>> {
    let Sizes { measurements, receivers, emitters, .. } = sizes;
    let shape = (sizes.directions(), receivers);
    let Some(variable) = Variable::optional(file, "Data.Delay")? else {
        return Ok(Array2::zeros(shape));
    };
    let wrong =
        || variable.wrong_shape(format!("[1, {receivers}] or [{measurements}, {receivers}]"));
    let stored_shape = match variable.shape[..] {
        _ if variable.size() > sizes.directions() * receivers => return Err(wrong()),
        _ if variable.size() == 1 => (1, 1, 1),
        [m, r, e] if r == receivers => (m, r, e),
        _ => (variable.size() / receivers, receivers, 1),
    };
    let mut values = variable.values()?;
    if values.iter().copied().all(is_unset) {
        values.fill(0.0);
    } else if values.iter().copied().any(is_unset) {
        refuse!("Data.Delay holds values that are not finite numbers");
    }
    let stored = ArrayView3::from_shape(stored_shape, &values).map_err(|_| wrong())?;
    let all = stored.broadcast((measurements, receivers, emitters)).ok_or_else(wrong)?;
    Ok(Array2::from_shape_fn(shape, |(direction, receiver)| {
        all[[direction / emitters, receiver, direction % emitters]]
    }))
}

fn read_spectra(
    file: &File,
    real: &Variable,
    sizes: Sizes,
    first_bin: usize,
) -> Result<Array3<f32>> {
    let imaginary = Variable::required(file, "Data.Imag")?;
    if imaginary.shape != real.shape {
        return Err(imaginary.wrong_shape(format!("{:?}", real.shape)));
    }
    let fourier = Fourier::new(2 * (first_bin + sizes.length - 1));
    let real = sizes.read(real)?;
    let imaginary = sizes.read(&imaginary)?;

    let mut taps = Array3::zeros((sizes.directions(), sizes.receivers, fourier.size()));
    let spectra = real.rows().into_iter().zip(imaginary.rows());
    for (mut response, (real, imaginary)) in taps.rows_mut().into_iter().zip(spectra) {
        let stored: Vec<_> =
            real.iter().zip(imaginary).map(|(&re, &im)| Complex::new(re, im)).collect();
        // Below the lowest frequency the level stays, and the phase runs to 0 as a delay's does.
        let (level, phase) = stored[0].to_polar();
        let below = (0..first_bin)
            .map(|bin| Complex::from_polar(level, phase * bin as f32 / first_bin as f32));
        response.assign(&aview1(&fourier.inverse(below.chain(stored).collect())));
    }
    if taps.iter().any(|tap| !tap.is_finite()) {
        refuse!("Data.Real or Data.Imag holds numbers too large to be a spectrum");
    }
    Ok(taps)
}

/// The bin of a Fourier transform at which the frequencies begin, and the sample rate.
fn read_frequencies(file: &File, sizes: Sizes) -> Result<(usize, f32)> {
    let variable = Variable::required(file, "N")?;
    if variable.size() != sizes.length {
        return Err(variable.wrong_shape(format!("[{}]", sizes.length)));
    }
    let frequencies = variable.finite_values()?;
    let (lowest, highest) = (frequencies[0], frequencies[sizes.length - 1]);
    let step = (highest - lowest) / (sizes.length - 1) as f32;
    let first_bin = (lowest / step).round();
    let is_on_grid =
        |(index, hz): (usize, &f32)| (hz / step - first_bin - index as f32).abs() < 0.05;
    if !(step > 0.0 && first_bin >= 0.0 && frequencies.iter().enumerate().all(is_on_grid)) {
        refuse!("its frequencies are not the multiples of one step, so they make no responses");
    }
    if lowest > HIGHEST_START_HZ || first_bin as usize >= sizes.length {
        refuse!("it runs from {lowest} to {highest} Hz, and must begin by {HIGHEST_START_HZ} Hz");
    }
    Ok((first_bin as usize, 2.0 * highest))
}
