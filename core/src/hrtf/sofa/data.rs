//! The responses of a SOFA file, from taps or from spectra.

use hdf5_pure::File;
use ndarray::{Array2, Array3, Array4, ArrayView3, Axis, aview1};

use super::variables::{Variable, is_unset};
use crate::dsp::{Complex, Fourier};
use crate::hrtf::{RATES, Responses};
use crate::{Error, Result, refuse};

const MAX_DIRECTIONS: usize = 250_000;
const MAX_RECEIVERS: usize = 8;
/// Longer responses are of rooms, however quiet their tails.
const MAX_SECONDS: f32 = 0.4;

/// SOFA's M, R, N and E. Each emitter of each measurement is one direction.
#[derive(Clone, Copy)]
pub struct Sizes {
    pub measurements: usize,
    pub receivers: usize,
    /// Taps or frequencies.
    pub length: usize,
    pub emitters: usize,
    /// SOFA 1.0's `FIRE` has the emitters before the taps, and `FIR-E` after them.
    has_emitters_first: bool,
}

impl Sizes {
    fn of(variable: &Variable, is_fire: bool) -> Result<Self> {
        let (measurements, receivers, length, emitters, has_emitters_first) = match variable.shape[..]
        {
            [m, r, n] => (m, r, n, 1, false),
            [m, r, e, n] if is_fire && n > 1 => (m, r, n, e, true),
            [m, r, n, e] => (m, r, n, e, false),
            _ => return Err(variable.wrong_shape("[directions, receivers, taps]")),
        };
        let sizes = Self { measurements, receivers, length, emitters, has_emitters_first };
        let count = sizes.directions();
        if !(1..=MAX_DIRECTIONS).contains(&count) || !(1..=MAX_RECEIVERS).contains(&receivers) {
            refuse!(
                "it has {count} directions and {receivers} receivers; the limits are 1 to {MAX_DIRECTIONS} and 1 to {MAX_RECEIVERS}"
            );
        }
        if length == 0 {
            refuse!("{} is empty", variable.name);
        }
        Ok(sizes)
    }

    pub fn directions(self) -> usize {
        self.measurements * self.emitters
    }

    /// The values by direction, receiver, and tap or frequency.
    fn read(self, variable: &Variable) -> Result<Array3<f32>> {
        let Self { measurements, receivers, length, emitters, has_emitters_first } = self;
        let (shape, axes) = match has_emitters_first {
            true => ((measurements, receivers, emitters, length), [0, 2, 1, 3]),
            false => ((measurements, receivers, length, emitters), [0, 3, 1, 2]),
        };
        let stored =
            Array4::from_shape_vec(shape, variable.finite_values()?).map_err(Error::new)?;
        let mut ordered = stored.permuted_axes(axes);
        if !ordered.is_standard_layout() {
            ordered = ordered.as_standard_layout().into_owned();
        }
        ordered.into_shape_with_order((self.directions(), receivers, length)).map_err(Error::new)
    }
}

pub struct Data {
    pub sizes: Sizes,
    pub is_from_spectra: bool,
    pub rate: f32,
    /// Direction, receiver, tap.
    pub taps: Array3<f32>,
    /// Direction, receiver.
    pub delays_seconds: Array2<f32>,
}

pub fn read_impulse_responses(file: &File, is_fire: bool) -> Result<Data> {
    let rate = read_rate(file)?;
    let variable = Variable::required(file, "Data.IR")?;
    let sizes = Sizes::of(&variable, is_fire)?;
    check_length(sizes.length, rate)?;
    let taps = sizes.read(&variable)?;
    Ok(Data {
        sizes,
        is_from_spectra: false,
        rate,
        taps,
        delays_seconds: read_delays(file, sizes)? / rate,
    })
}

fn read_rate(file: &File) -> Result<f32> {
    let variable = Variable::required(file, "Data.SamplingRate")?;
    let rates = if variable.size() <= MAX_DIRECTIONS { variable.finite_values()? } else { vec![] };
    match rates[..] {
        [rate, ..] if rates.iter().any(|&other| other != rate) => refuse!("its sample rate varies"),
        [rate, ..] if RATES.contains(&(rate as u32)) => Ok(rate),
        [rate, ..] => {
            refuse!("its sample rate is {rate} Hz, outside {} to {} Hz", RATES.start(), RATES.end())
        }
        [] => refuse!("it states no usable sample rate"),
    }
}

fn check_length(taps: usize, rate: f32) -> Result<()> {
    let seconds = taps as f32 / rate;
    if seconds > MAX_SECONDS {
        refuse!(
            "its responses last {seconds:.2} s ({taps} taps): they are room responses, and Earprint needs free-field impulse responses"
        );
    }
    Ok(())
}

/// In samples. A file may give them once for all measurements, and once for all emitters.
fn read_delays(file: &File, sizes: Sizes) -> Result<Array2<f32>> {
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

/// The highest frequency becomes half of the sample rate.
pub fn read_transfer_functions(file: &File) -> Result<Data> {
    let real = Variable::required(file, "Data.Real")?;
    let imaginary = Variable::required(file, "Data.Imag")?;
    let frequencies = Variable::required(file, "N")?;
    let sizes = Sizes::of(&real, false)?;
    if imaginary.shape != real.shape {
        return Err(imaginary.wrong_shape(format!("{:?}", real.shape)));
    }
    if frequencies.size() != sizes.length {
        return Err(frequencies.wrong_shape(format!("[{}]", sizes.length)));
    }
    let grid = Grid::of(&frequencies.finite_values()?)?;
    let fourier = Fourier::new(2 * (grid.first_bin + sizes.length - 1));
    let real = sizes.read(&real)?;
    let imaginary = sizes.read(&imaginary)?;

    let mut taps = Array3::zeros((sizes.directions(), sizes.receivers, fourier.size()));
    let spectra = real.rows().into_iter().zip(imaginary.rows());
    for (mut response, (real, imaginary)) in taps.rows_mut().into_iter().zip(spectra) {
        let stored: Vec<_> =
            real.iter().zip(imaginary).map(|(&re, &im)| Complex::new(re, im)).collect();
        // Below the lowest frequency the level stays, and the phase runs to 0 as a delay's does.
        let (level, phase) = stored[0].to_polar();
        let below = (0..grid.first_bin)
            .map(|bin| Complex::from_polar(level, phase * bin as f32 / grid.first_bin as f32));
        response.assign(&aview1(&fourier.inverse(below.chain(stored).collect())));
    }
    if taps.iter().any(|tap| !tap.is_finite()) {
        refuse!("Data.Real or Data.Imag holds numbers too large to be a spectrum");
    }
    start_before_the_sound(&mut taps);
    let delays_seconds = Array2::zeros((sizes.directions(), sizes.receivers));
    Ok(Data { sizes, is_from_spectra: true, rate: grid.rate, taps, delays_seconds })
}

/// The frequencies of a file, as the bins of a Fourier transform.
struct Grid {
    first_bin: usize,
    rate: f32,
}

impl Grid {
    /// More than this is missing only from a file that was never meant to be played.
    const HIGHEST_START_HZ: f32 = 1000.0;

    fn of(frequencies: &[f32]) -> Result<Self> {
        let (lowest, highest) = (frequencies[0], frequencies[frequencies.len() - 1]);
        let step = (highest - lowest) / (frequencies.len() - 1) as f32;
        let first_bin = (lowest / step).round();
        let is_on_grid =
            |(index, hz): (usize, &f32)| (hz / step - first_bin - index as f32).abs() < 0.05;
        if !(step > 0.0 && first_bin >= 0.0 && frequencies.iter().enumerate().all(is_on_grid)) {
            refuse!(
                "its frequencies are not the multiples of one step, so they do not make \
                 free-field impulse responses"
            );
        }
        let rate = 2.0 * highest;
        let first_bin = first_bin as usize;
        let starts_low = lowest <= Self::HIGHEST_START_HZ && first_bin < frequencies.len();
        if !starts_low || !RATES.contains(&(rate as u32)) {
            refuse!(
                "its frequencies run from {lowest} to {highest} Hz; they must begin by {} Hz, and \
                 end between {} and {} Hz",
                Self::HIGHEST_START_HZ,
                RATES.start() / 2,
                RATES.end() / 2
            );
        }
        check_length(2 * (first_bin + frequencies.len() - 1), rate)?;
        Ok(Self { first_bin, rate })
    }
}

/// Acoustics and signal processing give the phase opposite signs, and SOFA has files of both:
/// Mesh2HRTF writes the first. Read with the wrong sign, the responses run backwards, so that the
/// louder ear is the later one.
pub fn settle_sign_of_phase(responses: &mut Responses) {
    if responses.microphones() >= 2 && responses.is_later_where_louder() {
        for mut response in responses.taps.rows_mut() {
            response.as_slice_mut().expect("taps are contiguous").reverse();
        }
        start_before_the_sound(&mut responses.taps);
    }
}

/// A spectrum gives its response round a circle. Simulations count time from the centre of the
/// head, so the nearer ear's sound lies at the end. This puts the loudest moment a quarter in.
fn start_before_the_sound(taps: &mut Array3<f32>) {
    let length = taps.dim().2;
    let power = |tap: usize| {
        taps.index_axis(Axis(2), tap).fold(0.0, |sum, &tap| sum + f64::from(tap).powi(2))
    };
    let powers: Vec<f64> = (0..length).map(power).collect();
    let loudest = (0..length).max_by(|&a, &b| powers[a].total_cmp(&powers[b])).unwrap_or(0);
    super::repair::rotate(taps, (length + length / 4 - loudest) % length);
}
