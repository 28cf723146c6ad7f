//! Someone else's room through other ears: the direct sound gets another head, and keeps the
//! loudspeakers' colour, level and timing. The reverberation stays the measured head's.

use super::direct::{Split, onset};
use super::{EarResponses, MeasuredRoom};
use crate::dsp::{Biquad, BiquadState, Fourier, convolve, power_to_db};
use crate::geometry::HeadPose;
use crate::hrtf::{HrtfSet, filter_length};

/// Here heads differ least, so the band tells how loud a loudspeaker is and when it arrives.
const COMMON_BAND_HZ: [f32; 2] = [200.0, 1500.0];
/// Below this the direct sound stays as it was measured. It is too short to show the bass, which
/// must go on adding up with the rest as it did. The filter is of second order, since a first-order
/// one lets enough of the measured treble through to fill the far ear's notches.
const MEASURED_BELOW_HZ: f64 = 700.0;
/// The fitted arrival lies within this time of the onset.
const SEARCH_SECONDS: f32 = 0.6e-3;
/// A loudspeaker has another polarity than the rest only if that fits so many times better.
const OWN_POLARITY_FIT: f32 = 1.3;

impl MeasuredRoom {
    /// With `head` in place of the measured one in the direct sound.
    ///
    /// What the measured direct sound has beyond `head`, over an octave and over all loudspeakers,
    /// is taken for the loudspeakers' colour. So this should be the average head: against one
    /// person's, the colour would hold the difference between their pinna and the measured one.
    pub fn with_head(&self, head: &HrtfSet) -> Self {
        let rate = self.sample_rate as f32;
        let fourier = Fourier::new((8 * filter_length(rate)).next_power_of_two());
        let mut arrivals = Vec::new();
        for orientation in &self.orientations {
            let pose = HeadPose::new(orientation.yaw, 0.0, 0.0);
            let directions = Vec::from_iter(self.speakers.iter().map(|&it| pose.to_head(it)));
            let hrirs = head.responses_at(&directions, rate);
            for (speaker, ears) in orientation.responses.iter().enumerate() {
                let Split { start, direct, .. } = Split::of(ears, self.sample_rate);
                let model = [0, 1].map(|ear| hrirs.response(speaker, ear).to_vec());
                arrivals.push(Arrival { start, direct, model });
            }
        }
        colour_models(&mut arrivals, &fourier, rate);

        let fits = Vec::from_iter(arrivals.iter().map(|arrival| arrival.best_fits(rate)));
        let total = |polarity: usize| fits.iter().map(|fits| fits[polarity].likeness).sum::<f32>();
        let usual = usize::from(total(1) > total(0));

        let mut room = self.clone();
        let pairs = room.0.orientations.iter_mut().flat_map(|turn| &mut turn.responses);
        for ((ears, arrival), fits) in pairs.zip(&arrivals).zip(&fits) {
            let (usual, other) = (&fits[usual], &fits[1 - usual]);
            let fit =
                if other.likeness > OWN_POLARITY_FIT * usual.likeness { other } else { usual };
            arrival.replace_in(ears, fit, rate);
        }
        room
    }
}

/// One loudspeaker's direct sound, and what is to replace it.
struct Arrival {
    /// The tap at which `direct` begins.
    start: usize,
    direct: EarResponses,
    model: EarResponses,
}

/// One way to lay a model over the direct sound.
struct Fit {
    /// 1 or -1.
    polarity: f32,
    /// Taps from the direct sound's first to the model's first.
    lag: isize,
    /// Their correlation, up to 1.
    likeness: f32,
}

/// Gives each model its loudspeaker's level, and all of them the loudspeakers' common colour.
fn colour_models(arrivals: &mut [Arrival], fourier: &Fourier, rate: f32) {
    let bin_of = |hz: f32| (hz / rate * fourier.size() as f32).round() as usize;
    let common_band = bin_of(COMMON_BAND_HZ[0])..bin_of(COMMON_BAND_HZ[1]);
    let powers = |[left, right]: &EarResponses| {
        let bins = fourier.forward(left).into_iter().zip(fourier.forward(right));
        Vec::from_iter(bins.map(|(left, right)| left.norm_sqr() + right.norm_sqr()))
    };

    let mut measured = vec![0.0; fourier.bins()];
    let mut modelled = vec![0.0; fourier.bins()];
    let mut levels = Vec::new();
    for arrival in arrivals.iter() {
        let (direct, model) = (powers(&arrival.direct), powers(&arrival.model));
        let in_band = |powers: &[f32]| powers[common_band.clone()].iter().sum::<f32>();
        let level = (in_band(&direct) / in_band(&model)).max(f32::MIN_POSITIVE);
        for bin in 0..fourier.bins() {
            measured[bin] += direct[bin] / level;
            modelled[bin] += model[bin];
        }
        levels.push(level);
    }
    let colour = fourier.minimum_phase(filter_length(rate), |bin| {
        power_to_db(octave_sum(&measured, bin) / octave_sum(&modelled, bin))
    });
    for (arrival, level) in arrivals.iter_mut().zip(levels) {
        let filter = Vec::from_iter(colour.iter().map(|tap| tap * level.sqrt()));
        arrival.model = arrival.model.each_ref().map(|ear| convolve(ear, &filter));
    }
}

/// Over the octave round `bin`.
fn octave_sum(powers: &[f32], bin: usize) -> f32 {
    let edge = |octaves: f32| (bin as f32 * octaves.exp2()).round() as usize;
    powers[edge(-0.5)..=edge(0.5).min(powers.len() - 1)].iter().sum()
}

impl Arrival {
    /// The best fit with the model as it is, and the best with it inverted.
    fn best_fits(&self, rate: f32) -> [Fit; 2] {
        let length = 3 * self.model[0].len();
        let [direct, model] = [&self.direct, &self.model].map(|ears| {
            ears.each_ref().map(|ear| {
                let mut band = ear.clone();
                band.resize(length, 0.0);
                Biquad::high_pass(COMMON_BAND_HZ[0].into(), 0.7, rate.into()).filter(&mut band);
                Biquad::low_pass(COMMON_BAND_HZ[1].into(), 0.7, rate.into()).filter(&mut band);
                band
            })
        });
        let scale = (correlation(&direct, &direct, 0) * correlation(&model, &model, 0)).sqrt();
        let by_onsets = onset(&self.direct) as isize - onset(&self.model) as isize;
        let reach = (SEARCH_SECONDS * rate) as isize;
        [1.0, -1.0].map(|polarity| {
            let fit = |lag| {
                let likeness = polarity * (correlation(&direct, &model, lag) / scale) as f32;
                Fit { polarity, lag, likeness }
            };
            let fits = (by_onsets - reach..=by_onsets + reach).map(fit);
            fits.max_by(|a, b| a.likeness.total_cmp(&b.likeness)).expect("there is a lag")
        })
    }

    fn replace_in(&self, ears: &mut EarResponses, fit: &Fit, rate: f32) {
        let low_pass = Biquad::low_pass(MEASURED_BELOW_HZ, 0.7, rate.into());
        let first = self.start.saturating_add_signed(fit.lag.min(0));
        for (ear, response) in ears.iter_mut().enumerate() {
            let mut state = BiquadState::default();
            for (tap, sample) in
                response.iter_mut().enumerate().skip(first).take(3 * self.model[0].len())
            {
                let after_start = tap as isize - self.start as isize;
                let model = fit.polarity * tap_at(&self.model[ear], after_start - fit.lag);
                let change = model - tap_at(&self.direct[ear], after_start);
                let bass = low_pass.process(&mut state, change.into()) as f32;
                *sample += change - bass;
            }
        }
    }
}

/// Over both ears, with `b` later by `lag`.
fn correlation(a: &EarResponses, b: &EarResponses, lag: isize) -> f64 {
    let product = |(ear, tap): (usize, usize)| {
        f64::from(a[ear][tap]) * f64::from(tap_at(&b[ear], tap as isize - lag))
    };
    (0..a[0].len()).flat_map(|tap| [(0, tap), (1, tap)]).map(product).sum()
}

/// Silence outside the response.
fn tap_at(response: &[f32], tap: isize) -> f32 {
    usize::try_from(tap).ok().and_then(|tap| response.get(tap)).copied().unwrap_or(0.0)
}
