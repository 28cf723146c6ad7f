//! AmbiX (ACN order, SN3D) to two ears, turned against the head, or into another field as it is.

mod bass;
mod harmonics;
mod magls;
mod projection;
mod rotation;

use std::ops::Range;

pub use harmonics::{MAX_CHANNELS, MAX_ORDER, first_harmonics, spherical_harmonics};
pub use magls::{DecodingFilters, HeadSamples};
use pulp::Simd;

use self::harmonics::same_degree;
use self::rotation::Rotation;
use crate::geometry::HeadPose;
use crate::render::bank::FiltersId;
use crate::render::lines::Interpolator;
use crate::render::voice::{Encoding, TapLayout, Voice, VoiceBus, VoiceDesign, VoiceTools};
use crate::render::{Field, FilterBank, TimeGrid};

#[derive(Clone, Copy, PartialEq)]
struct FieldAim {
    field: Field,
    head: HeadPose,
    filters: FiltersId,
}

/// Each channel is a voice. The head's turn is folded into their filters, so it is smoothed just as
/// a source's motion is.
pub struct FieldDecoder {
    voices: Vec<Voice<FieldAim>>,
    rotation: Box<Rotation>,
    /// There is no field, and every voice has faded out, so none needs looking at.
    is_idle: bool,
}

impl FieldDecoder {
    pub fn new(channels: usize, grid: TimeGrid) -> Self {
        Self {
            voices: (0..channels).map(|_| Voice::new(grid)).collect(),
            rotation: Box::new(Rotation::new()),
            is_idle: false,
        }
    }

    pub fn reset(&mut self) {
        self.voices.iter_mut().for_each(Voice::sleep);
        self.is_idle = false;
    }

    #[inline(always)]
    pub fn is_asleep(&self, channel: usize) -> bool {
        !self.is_idle && self.voices.get(channel).is_some_and(Voice::is_asleep)
    }

    pub fn is_sounding(&self, channel: usize) -> bool {
        !self.is_idle && self.voices.get(channel).is_some_and(Voice::is_sounding)
    }

    #[inline(always)]
    pub fn begin_period<S: Simd>(
        &mut self,
        simd: S,
        field: Option<Field>,
        head: HeadPose,
        bank: &FilterBank,
        tools: &mut VoiceTools,
    ) {
        if self.is_idle && field.is_none() {
            return;
        }
        self.is_idle = field.is_none();
        for (channel, voice) in self.voices.iter_mut().enumerate() {
            let mut design =
                FieldDesign { channel, field, head, bank, rotation: &mut self.rotation };
            voice.begin_period(simd, &mut design, tools);
            self.is_idle &= !voice.is_sounding();
        }
    }

    #[inline(always)]
    pub fn wake<S: Simd>(
        &mut self,
        simd: S,
        channel: usize,
        field: Option<Field>,
        head: HeadPose,
        bank: &FilterBank,
        tools: &mut VoiceTools,
    ) {
        let mut design = FieldDesign { channel, field, head, bank, rotation: &mut self.rotation };
        self.voices[channel].wake(simd, &mut design, tools);
    }

    /// Plays `frames` of the `inputs`, which fill a `span` of the period.
    #[inline(always)]
    pub fn play<S: Simd>(
        &mut self,
        simd: S,
        inputs: &[&[f32]],
        frames: Range<usize>,
        span: Range<usize>,
        tools: &mut VoiceTools,
        bus: &mut VoiceBus,
    ) {
        if self.is_idle {
            return;
        }
        for (voice, input) in self.voices.iter_mut().zip(inputs) {
            voice.play(simd, &input[frames.clone()], span.clone(), tools, bus);
        }
    }

    #[inline(always)]
    pub fn end_period(&mut self) {
        if !self.is_idle {
            self.voices.iter_mut().for_each(|voice| voice.end_period(false));
        }
    }
}

struct FieldDesign<'a> {
    channel: usize,
    field: Option<Field>,
    head: HeadPose,
    bank: &'a FilterBank,
    rotation: &'a mut Rotation,
}

impl VoiceDesign for FieldDesign<'_> {
    type Aim = FieldAim;

    #[inline(always)]
    fn aim(&self) -> Option<FieldAim> {
        let field = self.field.filter(|field| self.channel < field.channels())?;
        Some(FieldAim { field, head: self.head, filters: self.bank.filters.id })
    }

    #[inline(always)]
    fn write(&mut self, aim: FieldAim, _: &Interpolator, taps: &mut [[f32; 2]]) -> TapLayout {
        let decoder = self.bank.decoder(aim.field.order);
        self.rotation.turn_to(aim.head, aim.field.order);
        let taps = taps[..decoder.length].as_flattened_mut();
        taps.fill(0.0);
        for turned in same_degree(self.channel) {
            let weight =
                aim.field.channel_gain(self.channel) * self.rotation.share(self.channel, turned);
            for (tap, part) in taps.iter_mut().zip(decoder.filter(turned).as_flattened()) {
                *tap += weight * part;
            }
        }
        TapLayout { length: decoder.length, delays: None }
    }

    #[inline(always)]
    fn encode(&mut self, aim: FieldAim, _: &mut [[f32; 2]]) -> Encoding {
        Encoding::one_channel(self.channel, aim.field.channel_gain(self.channel))
    }
}
