//! Takes the bass, and the top if asked, off each channel of a field.

use std::f32::consts::{PI, SQRT_2};

use pulp::Simd;

use super::frames::{Frames, MOST_LANES};
use super::network::ticks_of;
use super::{FIELD_CHANNELS, FieldTick};
use crate::render::grid::RAMP;
use crate::render::lines::sanitise;
use crate::render::{TICK, Tick};
use crate::simd::{Buffer, is_silent, multiply_add, vectors_mut};

/// The low cut follows its setting through three lags, each with this time constant.
const LAG_SECONDS: f32 = 0.015;

/// A second-order Butterworth high-pass, as the state-variable filter of Zavalishin, "The Art of VA
/// Filter Design", which stays clean while it is swept. A one-pole low-pass follows it.
pub struct RoomTone {
    /// The low cut after each lag, as the gain of an integrator; `None` while all is silent.
    lags: Option<[f32; 3]>,
    /// Of the two integrators and the low-pass, for each channel.
    states: [[f32; MOST_LANES]; 3],
    frames: Box<Frames<MOST_LANES>>,
    filtered: Buffer,
    rate: f32,
}

impl RoomTone {
    pub fn new(rate: f32) -> Self {
        Self {
            lags: None,
            states: Default::default(),
            frames: Frames::silent(),
            filtered: Buffer::zeros(MOST_LANES * TICK),
            rate,
        }
    }

    pub fn reset(&mut self) {
        self.lags = None;
        self.states = Default::default();
    }

    /// Filters in place. With a `pole` of zero the top stays whole. Returns whether there is
    /// any sound.
    #[inline(always)]
    pub fn filter<S: Simd>(
        &mut self,
        simd: S,
        low_cut_hz: f32,
        pole: f32,
        field: &mut FieldTick,
    ) -> bool {
        if is_silent(self.states.as_flattened()) && field.iter().all(|tick| is_silent(*tick)) {
            self.lags = None;
            return false;
        }
        let mut channels = [&[0.0; TICK]; MOST_LANES];
        for (channel, tick) in channels.iter_mut().zip(field.iter()) {
            *channel = tick;
        }
        self.frames.gather(simd, &channels, FIELD_CHANNELS);
        let gains = self.follow(low_cut_hz);
        self.run(simd, &gains, pole);
        let filtered = ticks_of(&mut self.filtered);
        self.frames.scatter(simd, filtered, FIELD_CHANNELS);
        for (tick, filtered) in field.iter_mut().zip(filtered) {
            **tick = *filtered;
        }
        for state in self.states.as_flattened_mut() {
            *state = sanitise(*state);
        }
        true
    }

    /// The integrators' gain at each sample of this tick.
    #[inline(always)]
    fn follow(&mut self, low_cut_hz: f32) -> Tick {
        let mut leader = (PI * (low_cut_hz / self.rate).min(0.4)).tan();
        let share = (TICK as f32 / (LAG_SECONDS * self.rate)).min(1.0);
        let lags = self.lags.get_or_insert([leader; 3]);
        let start = lags[2];
        for lag in lags {
            *lag += share * (leader - *lag);
            leader = *lag;
        }
        let mut gains = RAMP;
        gains.iter_mut().for_each(|gain| *gain = start + (leader - start) * *gain);
        gains
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, gains: &Tick, pole: f32) {
        let mut scales = *gains;
        scales.iter_mut().for_each(|gain| *gain = (1.0 + *gain * (SQRT_2 + *gain)).recip());
        let rest = simd.splat_f32s(1.0 - pole);
        let pole = simd.splat_f32s(pole);
        let [mut bands, mut lows, mut outputs] = self.states;
        for ((frame, &gain), &scale) in self.frames.0.iter_mut().zip(gains).zip(&scales) {
            let feedback = simd.splat_f32s(-(SQRT_2 + gain));
            let twice = simd.splat_f32s(2.0 * gain);
            let band_step = simd.splat_f32s(2.0 * gain * scale);
            let low_step = simd.splat_f32s(2.0 * gain * gain * scale);
            let weight = simd.mul_f32s(rest, simd.splat_f32s(scale));
            for column in 0..FIELD_CHANNELS.div_ceil(S::F32_LANES) {
                let sample = &mut vectors_mut::<S>(frame)[column];
                let band = &mut vectors_mut::<S>(&mut bands)[column];
                let low = &mut vectors_mut::<S>(&mut lows)[column];
                let output = &mut vectors_mut::<S>(&mut outputs)[column];
                // This is the high-pass but for its scale, which is folded into what takes it.
                let high = multiply_add(simd, feedback, *band, simd.sub_f32s(*sample, *low));
                *low = multiply_add(simd, low_step, high, multiply_add(simd, twice, *band, *low));
                *band = multiply_add(simd, band_step, high, *band);
                *output = multiply_add(simd, pole, *output, simd.mul_f32s(weight, high));
                *sample = *output;
            }
        }
        self.states = [bands, lows, outputs];
    }
}
