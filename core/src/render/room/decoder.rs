//! Takes the room's sound to the ears, or into a field.

use pulp::Simd;

use super::{FIELD_CHANNELS, ROOM_ORDER, RoomSound};
use crate::geometry::HeadPose;
use crate::render::ambisonics::FieldDecoder;
use crate::render::bank::FiltersId;
use crate::render::lines::{Interpolator, onset};
use crate::render::voice::{Encoding, TapLayout, Voice, VoiceBus, VoiceDesign, VoiceTools};
use crate::render::{Field, FilterBank, TimeGrid};
use crate::simd::is_silent;

pub struct RoomDecoder {
    early: FieldDecoder,
    /// Diffuse sound is the same however the head is turned.
    late: [Voice<FiltersId>; 2],
    bus: VoiceBus,
}

impl RoomDecoder {
    pub fn new(grid: TimeGrid) -> Self {
        Self {
            early: FieldDecoder::new(FIELD_CHANNELS, grid),
            late: [Voice::new(grid), Voice::new(grid)],
            bus: VoiceBus::new(grid),
        }
    }

    pub fn reset(&mut self) {
        self.early.reset();
        self.late.iter_mut().for_each(Voice::sleep);
    }

    #[inline(always)]
    pub fn output(&self) -> &VoiceBus {
        &self.bus
    }

    /// Renders a whole period. Returns whether there is anything to hear.
    #[inline(always)]
    pub fn render<S: Simd>(
        &mut self,
        simd: S,
        sound: &RoomSound,
        head: HeadPose,
        bank: &FilterBank,
        tools: &mut VoiceTools,
    ) -> bool {
        let period = 0..sound.early[0].len();
        self.bus.clear(tools.format.field_channels());

        let field = Some(Field { order: ROOM_ORDER, gain: 1.0, is_n3d: false });
        let early = sound.early.each_ref().map(|channel| &channel[..]);
        self.early.begin_period(simd, field, head, bank, tools);
        for (channel, input) in early.iter().enumerate() {
            if self.early.is_asleep(channel) && onset(input).is_some() {
                self.early.wake(simd, channel, field, head, bank, tools);
            }
        }
        self.early.play(simd, &early, period.clone(), period.clone(), tools, &mut self.bus);
        self.early.end_period();

        for (channel, (voice, input)) in self.late.iter_mut().zip(&sound.late).enumerate() {
            let mut design = DiffuseDesign { channel, bank };
            voice.run(simd, &mut design, input, period.clone(), tools, &mut self.bus);
        }
        // Only a field has further channels, and they need no voice since they have no filter.
        let mut has_further = false;
        let further = self.bus.field.channels_mut().zip(&sound.late).enumerate();
        for (channel, (sums, input)) in further.skip(self.late.len()) {
            has_further |= !is_silent(input);
            let gain = diffuse_gain(channel);
            sums.iter_mut().zip(input.iter()).for_each(|(sum, sample)| *sum += gain * sample);
        }
        self.bus.finish(simd, period, tools) || has_further
    }
}

/// In a diffuse field the channels are unrelated, and each degree's share the first's energy.
#[inline(always)]
fn diffuse_gain(channel: usize) -> f32 {
    let channels_of_degree = 2 * channel.isqrt() + 1;
    (channels_of_degree as f32).sqrt().recip()
}

struct DiffuseDesign<'a> {
    channel: usize,
    bank: &'a FilterBank,
}

impl VoiceDesign for DiffuseDesign<'_> {
    type Aim = FiltersId;

    fn aim(&self) -> Option<FiltersId> {
        Some(self.bank.filters.id)
    }

    fn write(&mut self, _: FiltersId, _: &Interpolator, taps: &mut [[f32; 2]]) -> TapLayout {
        let filter = self.bank.diffuse.filter(self.channel);
        taps[..filter.len()].copy_from_slice(filter);
        TapLayout { length: filter.len(), delays: None }
    }

    fn encode(&mut self, _: FiltersId, _: &mut [[f32; 2]]) -> Encoding {
        Encoding::one_channel(self.channel, diffuse_gain(self.channel))
    }
}
