//! Takes the colour of the front out of everything. What differs between directions remains.

use std::ops::Range;

use pulp::Simd;

use super::buffer::Ears;
use super::filters::{Filters, FiltersId};
use super::interpolator::Interpolator;
use super::target::{Design, Shape};
use super::voice::{Bus, Tools, Voice};
use super::{FilterBank, Grid};
use crate::dsp::{Fourier, power_to_db};
use crate::geometry::Direction;

/// The front's level is taken over this many octaves, so that a narrow notch of its own does not
/// become a whistle from everywhere else.
const SMOOTHING_OCTAVES: f32 = 1.0 / 6.0;
const MOST_BOOST_DB: f32 = 18.0;
/// Above this, HRTFs show more of their measuring loudspeaker than of an ear.
const HIGHEST_HZ: f32 = 18_000.0;

/// For each ear, the minimum-phase filter after which a source in front is flat.
pub fn flattening(filters: &Filters, grid: Grid) -> Vec<[f32; 2]> {
    let fourier = Fourier::new(8 * grid.period);
    let highest_bin = (HIGHEST_HZ / grid.rate * fourier.size() as f32) as usize;
    let half_width = (SMOOTHING_OCTAVES / 2.0).exp2();
    let mut front = vec![[0.0; 2]; filters.length];
    filters.interpolate(Direction::FRONT, 1.0, &mut 0, &mut front);
    let [left, right] = [0, 1].map(|ear| {
        let spectrum = fourier.forward(&Vec::from_iter(front.iter().map(|tap| tap[ear])));
        fourier.minimum_phase(grid.reach(), |bin| {
            let centre = bin.min(highest_bin) as f32;
            let lowest = (centre / half_width).round() as usize;
            let highest = ((centre * half_width).round() as usize).min(spectrum.len() - 1);
            let band = &spectrum[lowest..=highest];
            let power = band.iter().map(|bin| bin.norm_sqr()).sum::<f32>() / band.len() as f32;
            (-power_to_db(power)).min(MOST_BOOST_DB)
        })
    });
    left.into_iter().zip(right).map(|(left, right)| [left, right]).collect()
}

#[derive(Clone, Copy, PartialEq)]
struct Aim {
    colour: f32,
    filters: FiltersId,
}

/// Adds to each ear what the flattening would change, so at full colour it costs nothing and
/// changes no sample.
pub struct Colour {
    voices: [Voice<Aim>; 2],
    bus: Bus,
    /// As it was when the period began.
    colour: f32,
}

impl Colour {
    pub fn new(grid: Grid) -> Self {
        let voices = [Voice::spectral(grid), Voice::spectral(grid)];
        Self { voices, bus: Bus::new(grid), colour: 1.0 }
    }

    pub fn reset(&mut self) {
        self.voices.iter_mut().for_each(Voice::sleep);
    }

    pub fn begin_period(&mut self, colour: f32) {
        self.colour = colour;
        for voice in &mut self.voices {
            if colour == 1.0 && voice.is_asleep() {
                voice.mute_at_once();
            }
        }
    }

    #[inline(always)]
    pub fn is_in_use(&self) -> bool {
        self.colour < 1.0 || self.voices.iter().any(Voice::is_sounding)
    }

    /// Works in place on a `span` of the period.
    #[inline(always)]
    pub fn apply<S: Simd>(
        &mut self,
        simd: S,
        ears: &mut Ears,
        span: Range<usize>,
        bank: &FilterBank,
        tools: &mut Tools,
    ) {
        self.bus.ears.clear();
        for (ear, (voice, input)) in self.voices.iter_mut().zip(ears.get(span.clone())).enumerate()
        {
            let mut design = Change { ear, colour: self.colour, bank };
            voice.run(simd, &mut design, input, span.clone(), tools, &mut self.bus);
        }
        self.bus.finish(simd, span, tools);
        ears.add(&self.bus.ears);
    }
}

struct Change<'a> {
    ear: usize,
    colour: f32,
    bank: &'a FilterBank,
}

impl Design for Change<'_> {
    type Aim = Aim;

    fn aim(&self) -> Option<Aim> {
        (self.colour < 1.0).then_some(Aim { colour: self.colour, filters: self.bank.filters.id })
    }

    fn write(&mut self, aim: Aim, _: &Interpolator, taps: &mut [[f32; 2]]) -> Shape {
        let share = 1.0 - aim.colour;
        for (tap, flattening) in taps.iter_mut().zip(&self.bank.flattening) {
            *tap = [0.0; 2];
            tap[self.ear] = share * flattening[self.ear];
        }
        taps[0][self.ear] -= share;
        Shape { length: self.bank.flattening.len(), delays: None }
    }
}
