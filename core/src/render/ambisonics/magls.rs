//! Schörkhuber, Zaunschirm and Höldrich, "Binaural rendering of Ambisonic signals via magnitude
//! least squares".

use std::f32::consts::TAU;
use std::sync::LazyLock;

use ndarray::{Array2, Array3, ArrayView1, ArrayView2, Axis, Zip};

use super::bass::{BASS_HZ, BassMatch};
use super::harmonics::MAX_ORDER;
use super::projection::Projection;
use crate::dsp::{Complex, Fourier, power_to_db};
use crate::geometry::fibonacci_sphere;
use crate::hrtf::filter_length;
use crate::render::bank::Filters;
use crate::render::lines::Interpolator;

const DIRECTIONS: usize = 240;
/// Each order describes the head's phase up to this much higher; above, only levels are fitted.
const HZ_PER_ORDER: f32 = 600.0;
/// When the bass reaches the nearer ear: with a source's at 48 kHz. At higher rates a source's comes
/// sooner, which would leave these filters less room to ring before it.
const LEAD_SECONDS: f32 = 7.0 / 48_000.0;
/// When the treble arrives. It is in the middle of the ITD's range, and leaves the filters room
/// to ring before it.
const TREBLE_DELAY_SECONDS: f32 = 0.55e-3;
/// The least energy that is divided by.
const SILENCE: f32 = 1e-20;

/// For each order from the first, and the directions that a head is sampled in.
static PROJECTIONS: LazyLock<[Projection; MAX_ORDER]> = LazyLock::new(|| {
    let directions: Vec<_> = fibonacci_sphere(DIRECTIONS).collect();
    std::array::from_fn(|index| Projection::new(&directions, index + 1))
});

/// Filters that turn some channels into two ears.
pub struct DecodingFilters {
    /// The taps of each. They are more than a source has, since these hold the ITD too.
    pub length: usize,
    taps: Vec<[f32; 2]>,
}

impl DecodingFilters {
    #[inline(always)]
    pub fn filter(&self, channel: usize) -> &[[f32; 2]] {
        &self.taps[channel * self.length..][..self.length]
    }
}

/// A head as it is heard from all round, which decoders are fitted to.
pub struct HeadSamples {
    /// Bin, ear, direction.
    heard: Array3<Complex>,
    /// The same at each of [`BASS_HZ`], which lie between the lowest bins.
    bass: Array3<Complex>,
    bass_match: BassMatch,
    fourier: Fourier,
    /// Of a decoder's filters.
    length: usize,
    rate: f32,
}

impl HeadSamples {
    pub fn new(filters: &Filters, rate: f32) -> Self {
        let interpolator = Interpolator::new(rate);
        let fourier = Fourier::new(2 * filter_length(rate));
        let length = (3 * filter_length(rate) / 2).next_multiple_of(16);
        let bass_match = BassMatch::new(length, rate);
        let mut bass = Array3::zeros((BASS_HZ.len(), 2, DIRECTIONS));
        let mut heard = Array3::zeros((fourier.bins(), 2, DIRECTIONS));
        let mut taps = vec![[0.0; 2]; filters.length];
        let mut hint = 0;
        let lead = (LEAD_SECONDS * rate).max(interpolator.look_ahead as f32);
        for (index, direction) in fibonacci_sphere(DIRECTIONS).enumerate() {
            let itd_seconds = filters.interpolate(direction, 1.0, &mut hint, &mut taps);
            for (ear, delay) in interpolator.split(itd_seconds).into_iter().enumerate() {
                let delay = delay + lead;
                let step = Complex::cis(-TAU * delay / fourier.size() as f32);
                let mut turn = Complex::ONE;
                let filter: Vec<_> = taps.iter().map(|tap| tap[ear]).collect();
                for (bin, value) in fourier.forward(&filter).into_iter().enumerate() {
                    heard[[bin, ear, index]] = value * turn;
                    turn *= step;
                }
                for (row, value) in bass_match.responses(&filter).into_iter().enumerate() {
                    bass[[row, ear, index]] =
                        value * Complex::cis(-TAU * delay * BASS_HZ[row] / rate);
                }
            }
        }
        Self { heard, bass, bass_match, fourier, length, rate }
    }

    /// For the channels of a field.
    pub fn decoder(&self, order: usize) -> DecodingFilters {
        let spectra = self.fit(order);
        let to_channels = &PROJECTIONS[order - 1].to_channels;
        let bass: Vec<_> = self.bass.outer_iter().map(|heard| to_channels.apply(heard)).collect();
        let mut taps = Vec::new();
        for (channel, spectra) in spectra.axis_iter(Axis(2)).enumerate() {
            let [left, right] = [0, 1].map(|ear| {
                let mut filter =
                    self.cut_to_length(self.fourier.inverse(spectra.column(ear).to_vec()));
                self.bass_match
                    .correct(&mut filter, bass.iter().map(|weights| weights[[ear, channel]]));
                filter
            });
            taps.extend(left.into_iter().zip(right).map(<[f32; 2]>::from));
        }
        DecodingFilters { length: self.length, taps }
    }

    /// With a fade over the last eighth.
    fn cut_to_length(&self, mut filter: Vec<f32>) -> Vec<f32> {
        filter.truncate(self.length);
        let fade = self.length / 8;
        for (step, tap) in filter.iter_mut().rev().take(fade).enumerate() {
            *tap *= (step + 1) as f32 / fade as f32;
        }
        filter
    }

    /// The filters' spectra: bin, ear, channel.
    fn fit(&self, order: usize) -> Array3<Complex> {
        let projection = &PROJECTIONS[order - 1];
        let bin_hz = self.rate / self.fourier.size() as f32;
        let last_bin_with_phase = (order as f32 * HZ_PER_ORDER / bin_hz) as usize;
        let turn = Complex::cis(-TAU * bin_hz * TREBLE_DELAY_SECONDS);
        let mut spectra = Array3::zeros((self.fourier.bins(), 2, (order + 1).pow(2)));
        let mut below: Option<FittedBin> = None;
        for (bin, heard) in self.heard.outer_iter().enumerate() {
            let wanted = match below {
                Some(below) if bin > last_bin_with_phase => below.with_levels_of(heard, turn),
                _ => heard.to_owned(),
            };
            let fitted = FittedBin::least_squares(wanted.view(), projection);
            spectra.index_axis_mut(Axis(0), bin).assign(&fitted.weights_as_loud_as(heard));
            below = Some(fitted);
        }
        spectra
    }

    /// For two unrelated channels. One goes to both ears alike, and one in opposite phase; their
    /// balance is the interaural coherence of diffuse sound.
    pub fn diffuse(&self) -> DecodingFilters {
        let products = self.heard.map_axis(Axis(1), |ears| (ears[0] * ears[1].conj()).re);
        let coherence = products.sum_axis(Axis(1)) / DIRECTIONS as f32;
        let mut taps = Vec::new();
        for sign in [1.0, -1.0] {
            let db = |bin: usize| power_to_db(((1.0 + sign * coherence[bin]) / 2.0).max(2e-3));
            let filter = self.fourier.minimum_phase(self.length, db);
            taps.extend(filter.into_iter().map(|tap| [tap, sign * tap]));
        }
        DecodingFilters { length: self.length, taps }
    }
}

/// The values that the channels' filters have in one bin, and what the ears then hear.
struct FittedBin {
    /// Ear, channel.
    weights: Array2<Complex>,
    /// Ear, direction.
    reached: Array2<Complex>,
}

impl FittedBin {
    /// As close to the `wanted` values (ear, direction) as the harmonics can come.
    fn least_squares(wanted: ArrayView2<Complex>, projection: &Projection) -> Self {
        let weights = projection.to_channels.apply(wanted);
        let reached = projection.to_directions.apply(weights.view());
        Self { weights, reached }
    }

    /// The levels that are `heard`, with the phases that this bin reached, moved on by a `turn`.
    /// The paper leaves the phases free, and these are ones that the harmonics can follow.
    fn with_levels_of(&self, heard: ArrayView2<Complex>, turn: Complex) -> Array2<Complex> {
        Zip::from(&self.reached).and(heard).map_collect(|reached, heard| {
            let gain = (heard.norm_sqr() / reached.norm_sqr().max(SILENCE)).sqrt();
            reached * turn * gain
        })
    }

    /// A low order cannot hold all the energy that is `heard`, which would leave the treble dull.
    fn weights_as_loud_as(&self, heard: ArrayView2<Complex>) -> Array2<Complex> {
        let energy = |values: ArrayView1<Complex>| values.fold(0.0, |sum, z| sum + z.norm_sqr());
        let mut weights = self.weights.clone();
        for (ear, mut weights) in weights.outer_iter_mut().enumerate() {
            let gain = (energy(heard.row(ear)) / energy(self.reached.row(ear)).max(SILENCE)).sqrt();
            weights.mapv_inplace(|weight| weight * gain);
        }
        weights
    }
}
