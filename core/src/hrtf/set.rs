use std::ops::RangeInclusive;

use ndarray::{Array2, Array3, s};

use super::{BIN_HZ, BINS, Responses, Spectra, measure_itd};
use crate::dsp::{Fourier, db_to_power, interpolate, power_to_db, windowed_sinc};
use crate::geometry::{Direction, Triangulation};
use crate::{Result, refuse};

/// The sample rates that Earprint plays and exports at.
pub const RATES: RangeInclusive<u32> = 8_000..=384_000;

/// Half as much again as the largest heads have.
pub const MAX_ITD_SECONDS: f32 = 1.3e-3;

/// No real ear has a peak this high above its mean, and no faulty file may.
const MAX_GAIN_DB: f32 = 18.0;

pub(crate) fn check_rate(rate: u32) -> Result<()> {
    if !RATES.contains(&rate) {
        refuse!("the sample rate is {rate} Hz, outside {} to {} Hz", RATES.start(), RATES.end());
    }
    Ok(())
}

/// 2.7 ms, in whole SIMD vectors. A minimum-phase HRTF has died away by then.
pub fn filter_length(rate: f32) -> usize {
    ((rate * 128.0 / 48_000.0).ceil() as usize).next_multiple_of(16)
}

/// Two ears made ready to play: equalised spectra and an ITD, all round the head.
#[derive(Clone, Debug)]
pub struct HrtfSet {
    spectra: Spectra,
    mesh: Triangulation,
}

/// The filters of one direction, and the delay to add between them.
pub struct MinimumPhasePair {
    pub ears: [Vec<f32>; 2],
    /// The ITD less the onset difference that the two filters have by themselves.
    pub delay_seconds: f32,
}

impl HrtfSet {
    /// Restores the bass, then makes each ear's mean power over the sphere one at every
    /// frequency. Fails unless the directions surround the head.
    pub fn new(mut spectra: Spectra) -> Result<Self> {
        let mesh = Triangulation::new(&spectra.directions)?;
        equalise(&mut spectra.db, mesh.areas());
        // Measuring loudspeakers have no bass, and a head casts little shadow there.
        for mut spectrum in spectra.db.rows_mut() {
            spectrum[1] = 0.7 * spectrum[2];
            spectrum[0] = 0.5 * spectrum[2];
        }
        equalise(&mut spectra.db, mesh.areas());
        spectra.db.mapv_inplace(|db| db.min(MAX_GAIN_DB));
        for itd in &mut spectra.itd_seconds {
            *itd = itd.clamp(-MAX_ITD_SECONDS, MAX_ITD_SECONDS);
        }
        Ok(Self { spectra, mesh })
    }

    /// With a response for each ear (ear, bin) added to every direction, which undoes the
    /// equalisation. One gain then keeps the power of pink noise as it was, so that the head is
    /// no louder for it.
    pub fn coloured(mut self, db: &Array2<f32>) -> Self {
        let relative = db - db.fold(f32::MIN, |most, &level| most.max(level));
        let pink = Array2::from_shape_fn((2, BINS), |(_, bin)| 1.0 / bin.max(1) as f32);
        let power = (relative.mapv(db_to_power) * &pink).sum() / pink.sum();
        self.spectra.db += &(relative - power_to_db(power));
        self.spectra.db.mapv_inplace(|db| db.min(MAX_GAIN_DB));
        self
    }

    /// With other levels (direction, ear, bin), which are taken as they are.
    pub(crate) fn with_levels(&self, db: Array3<f32>) -> Self {
        Self { spectra: Spectra { db, ..self.spectra.clone() }, mesh: self.mesh.clone() }
    }

    pub fn spectra(&self) -> &Spectra {
        &self.spectra
    }

    pub fn mesh(&self) -> &Triangulation {
        &self.mesh
    }

    /// The interpolated spectra at any directions.
    pub fn at(&self, directions: &[Direction]) -> Spectra {
        self.spectra.resample(directions, &self.mesh.locate_all(directions.iter().copied()))
    }

    /// The filters of every direction, [`filter_length`] taps long.
    pub fn minimum_phase(&self, rate: f32) -> impl Iterator<Item = MinimumPhasePair> {
        minimum_phase(&self.spectra, rate)
    }

    /// Impulse responses with the delays in their taps, for other programs and the localizer.
    pub fn responses(&self, rate: f32) -> Responses {
        responses(&self.spectra, rate)
    }

    /// The same at any directions.
    pub fn responses_at(&self, directions: &[Direction], rate: f32) -> Responses {
        responses(&self.at(directions), rate)
    }
}

fn minimum_phase(spectra: &Spectra, rate: f32) -> impl Iterator<Item = MinimumPhasePair> {
    let taps = filter_length(rate);
    let fourier = Fourier::new(4 * taps.next_power_of_two());
    let step = rate / fourier.size() as f32 / BIN_HZ;
    spectra.db.outer_iter().zip(&spectra.itd_seconds).map(move |(ears, itd)| {
        let ears = [0, 1].map(|ear| {
            let db = ears.row(ear).to_vec();
            fourier.minimum_phase(taps, |bin| interpolate(&db, bin as f32 * step))
        });
        let delay_seconds = itd - measure_itd(&ears[0], &ears[1], rate);
        MinimumPhasePair {
            ears,
            delay_seconds: delay_seconds.clamp(-MAX_ITD_SECONDS, MAX_ITD_SECONDS),
        }
    })
}

fn responses(spectra: &Spectra, rate: f32) -> Responses {
    const REACH: usize = 24;
    let longest_delay = (MAX_ITD_SECONDS * rate).ceil() as usize;
    let length = (filter_length(rate) + longest_delay + 2 * REACH).next_multiple_of(64);
    let mut taps = Array3::zeros((spectra.directions.len(), 2, length));
    for (mut ears, pair) in taps.outer_iter_mut().zip(minimum_phase(spectra, rate)) {
        for ((mut output, filter), side) in ears.outer_iter_mut().zip(&pair.ears).zip([-1.0, 1.0]) {
            let delay = (MAX_ITD_SECONDS + side * pair.delay_seconds) / 2.0 * rate + REACH as f32;
            for start in delay as usize + 1 - REACH..=delay as usize + REACH {
                let weight = windowed_sinc(start as f32 - delay, REACH as f32);
                output
                    .slice_mut(s![start..start + filter.len()])
                    .scaled_add(weight, &ndarray::aview1(filter));
            }
        }
    }
    Responses::new(rate, spectra.directions.clone(), taps)
}

fn equalise(db: &mut Array3<f32>, areas: &[f32]) {
    // Starting from the loudest direction keeps the powers within range.
    *db -= &db.fold_axis(ndarray::Axis(0), f32::MIN, |most, &level| most.max(level));
    let mut power = Array2::zeros((2, BINS));
    for (ears, &area) in db.outer_iter().zip(areas) {
        power.scaled_add(area, &ears.mapv(db_to_power));
    }
    *db -= &power.mapv(power_to_db);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::fibonacci_sphere;
    use crate::hrtf::sphere;

    fn sphere_head(gain: f32) -> HrtfSet {
        let mut responses = sphere::ears(fibonacci_sphere(200).collect(), 48_000.0);
        responses.taps *= gain;
        HrtfSet::new(Spectra::measure(&responses)).unwrap()
    }

    #[test]
    fn any_level_is_brought_to_unit_power_over_the_sphere() {
        for gain in [1e-20, 30_000.0] {
            let played = sphere_head(gain).responses(48_000.0);
            let power = played.taps.pow2().sum() / 400.0;
            assert!(power_to_db(power).abs() < 0.5, "{power}");
        }
    }

    #[test]
    fn responses_carry_the_itd_at_every_rate() {
        let head = sphere_head(1.0);
        for rate in [22_050.0, 44_100.0, 96_000.0] {
            let played = head.responses(rate);
            for (index, itd) in head.spectra().itd_seconds.iter().enumerate() {
                assert!((played.itd(index) - itd).abs() < 6e-6, "{rate} Hz, direction {index}");
            }
        }
    }
}
