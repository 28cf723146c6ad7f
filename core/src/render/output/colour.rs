//! Filters both ears to take a colour out of everything. What differs between directions remains.

use std::ops::Range;

use pulp::Simd;

use super::ears::EarBuffers;
use crate::render::bank::FiltersId;
use crate::render::lines::Interpolator;
use crate::render::voice::{Encoding, TapLayout, Voice, VoiceBus, VoiceDesign, VoiceTools};
use crate::render::{FilterBank, ListenerSettings, TimeGrid};

#[derive(Clone, Copy, PartialEq)]
struct Tone {
    colour: f32,
    evens_stereo: bool,
}

impl Tone {
    const AS_IT_IS: Self = Self { colour: 1.0, evens_stereo: false };
}

#[derive(Clone, Copy, PartialEq)]
struct ColourAim {
    tone: Tone,
    filters: FiltersId,
}

/// Adds to each ear what the flattening would change, so with none it costs nothing and changes no
/// sample.
pub struct Colour {
    voices: [Voice<ColourAim>; 2],
    bus: VoiceBus,
    /// As it was when the period began.
    tone: Tone,
}

impl Colour {
    pub fn new(grid: TimeGrid) -> Self {
        let voices = [Voice::new(grid), Voice::new(grid)];
        Self { voices, bus: VoiceBus::new(grid), tone: Tone::AS_IT_IS }
    }

    pub fn reset(&mut self) {
        self.voices.iter_mut().for_each(Voice::sleep);
    }

    pub fn begin_period(&mut self, listener: &ListenerSettings) {
        self.tone = Tone { colour: listener.colour, evens_stereo: listener.evens_stereo };
        for voice in &mut self.voices {
            if self.tone == Tone::AS_IT_IS && voice.is_asleep() {
                voice.mute_at_once();
            }
        }
    }

    #[inline(always)]
    pub fn is_in_use(&self) -> bool {
        self.tone != Tone::AS_IT_IS || self.voices.iter().any(Voice::is_sounding)
    }

    /// Works in place on a `span` of the period.
    #[inline(always)]
    pub fn apply<S: Simd>(
        &mut self,
        simd: S,
        ears: &mut EarBuffers,
        span: Range<usize>,
        bank: &FilterBank,
        tools: &mut VoiceTools,
    ) {
        self.bus.ears.clear();
        for (ear, (voice, input)) in self.voices.iter_mut().zip(ears.get(span.clone())).enumerate()
        {
            let mut design = ColourDesign { ear, tone: self.tone, bank };
            voice.run(simd, &mut design, input, span.clone(), tools, &mut self.bus);
        }
        self.bus.finish(simd, span, tools);
        ears.add(&self.bus.ears);
    }
}

struct ColourDesign<'a> {
    ear: usize,
    tone: Tone,
    bank: &'a FilterBank,
}

impl VoiceDesign for ColourDesign<'_> {
    type Aim = ColourAim;

    fn aim(&self) -> Option<ColourAim> {
        (self.tone != Tone::AS_IT_IS)
            .then_some(ColourAim { tone: self.tone, filters: self.bank.filters.id })
    }

    fn write(&mut self, aim: ColourAim, _: &Interpolator, taps: &mut [[f32; 2]]) -> TapLayout {
        let front = &self.bank.flattening.front[self.ear];
        let stereo = &self.bank.flattening.stereo[self.ear];
        // Both undo much the same colour, so one takes over as the other fades.
        let front_share = 1.0 - aim.tone.colour;
        let stereo_share = if aim.tone.evens_stereo { aim.tone.colour } else { 0.0 };
        for ((tap, front), stereo) in taps.iter_mut().zip(front).zip(stereo) {
            *tap = [0.0; 2];
            tap[self.ear] = front_share * front + stereo_share * stereo;
        }
        taps[0][self.ear] -= front_share + stereo_share;
        TapLayout { length: front.len(), delays: None }
    }

    /// A field has no head's colour to take out.
    fn encode(&mut self, _: ColourAim, _: &mut [[f32; 2]]) -> Encoding {
        Encoding::SILENT
    }
}
