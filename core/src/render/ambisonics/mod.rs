//! AmbiX (ACN order, SN3D) to two ears, turned against the head.

mod harmonics;
mod magls;

use std::ops::Range;

pub use harmonics::{MAX_CHANNELS, MAX_ORDER, spherical_harmonics};
pub use magls::Decoders;
use pulp::Simd;

use self::harmonics::Rotator;
use super::filters::FiltersId;
use super::voice::{Design, Voice};
use super::{Field, TICK, Tick};
use crate::geometry::HeadPose;

/// Reflections need their directions only roughly.
pub const ROOM_ORDER: usize = 2;
pub const ROOM_FIELD_CHANNELS: usize = (ROOM_ORDER + 1).pow(2);

/// What a decoder's inputs are.
#[derive(Clone, Copy, PartialEq)]
pub enum Bus {
    Off,
    Field(Field),
    /// A field of [`ROOM_ORDER`], then two unrelated channels that become diffuse sound.
    Room,
}

/// The head's turn is folded into the filters, so it is smoothed just as a source's motion is.
pub struct FieldDecoder {
    voice: Voice<(Bus, HeadPose, FiltersId)>,
    rotator: Rotator,
}

impl FieldDecoder {
    pub fn new(channels: usize, rate: f32) -> Self {
        Self {
            voice: Voice::new(channels, Decoders::length(rate), 0, rate),
            rotator: Rotator::new(),
        }
    }

    pub fn reset(&mut self) {
        self.voice.sleep();
    }

    /// Takes `span` of this tick, from `offset` in the `inputs`, and returns the whole tick.
    #[inline(always)]
    pub fn render<S: Simd>(
        &mut self,
        simd: S,
        (bus, head): (Bus, HeadPose),
        decoders: &Decoders,
        inputs: &[&[f32]],
        offset: usize,
        span: Range<usize>,
    ) -> Option<[Tick; 2]> {
        if bus == Bus::Off && self.voice.is_muted() {
            return None;
        }
        let mut design = Designer { bus, head, decoders, rotator: &self.rotator };
        if span.start == 0 {
            self.voice.begin_tick(&mut design);
        }
        self.voice.feed(&mut design, inputs, offset, span.clone());
        let mut ears = [[0.0; TICK]; 2];
        let is_sounding = self.voice.render(simd, ears.each_mut());
        if span.end == TICK {
            self.voice.end_tick();
        }
        is_sounding.then_some(ears)
    }
}

struct Designer<'a> {
    bus: Bus,
    head: HeadPose,
    decoders: &'a Decoders,
    rotator: &'a Rotator,
}

impl Design for Designer<'_> {
    type Aim = (Bus, HeadPose, FiltersId);

    #[inline(always)]
    fn aim(&self) -> Self::Aim {
        if self.bus == Bus::Off {
            (Bus::Off, HeadPose::default(), FiltersId::default())
        } else {
            (self.bus, self.head, self.decoders.id)
        }
    }

    #[inline(always)]
    fn channels(&self) -> usize {
        match self.bus {
            Bus::Off => 0,
            Bus::Field(field) => field.channels(),
            Bus::Room => ROOM_FIELD_CHANNELS + 2,
        }
    }

    #[inline(always)]
    fn length(&self) -> usize {
        self.decoders.diffuse.len() / 2
    }

    #[inline(always)]
    fn write(&mut self, taps: &mut [[f32; 2]], _: &mut [f32; 2]) {
        taps.fill([0.0; 2]);
        let decoders = self.decoders;
        let length = self.length();
        let Field { order, gain } = match self.bus {
            Bus::Off => return,
            Bus::Field(field) => field,
            Bus::Room => {
                taps[ROOM_FIELD_CHANNELS * length..].copy_from_slice(&decoders.diffuse);
                Field { order: ROOM_ORDER, gain: 1.0 }
            }
        };
        let rotation = self.rotator.matrix(self.head, order);
        for (channel, taps) in taps.chunks_exact_mut(length).take((order + 1).pow(2)).enumerate() {
            for turned in harmonics::same_degree(channel) {
                let (weight, filter) = (
                    gain * rotation[turned][channel],
                    &decoders.orders[order - 1][turned * length..],
                );
                for (tap, part) in taps.as_flattened_mut().iter_mut().zip(filter.as_flattened()) {
                    *tap += weight * part;
                }
            }
        }
    }
}
