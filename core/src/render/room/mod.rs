//! Early reflections for each source and one late reverberation for all. Both lie at least a period
//! behind the input, so the room is worked out once, as each period begins.

mod decoder;
mod frames;
mod network;
mod pattern;
mod pre_delay;
mod reflections;
mod reverberation;
mod tone;

use pulp::Simd;

use self::decoder::RoomDecoder;
use self::reflections::Reflections;
use self::reverberation::Reverberation;
use self::tone::RoomTone;
use crate::geometry::HeadPose;
use crate::render::source::SourceChain;
use crate::render::voice::{VoiceBus, VoiceInput, VoiceTools};
use crate::render::{FilterBank, RoomSettings, TICK, Tick, TimeGrid};
use crate::simd::Buffer;

/// The time in which the amount can go from 0 to 1.
const FADE_SECONDS: f32 = 0.03;

/// Reflections need their directions only roughly.
const ROOM_ORDER: usize = 2;
const FIELD_CHANNELS: usize = (ROOM_ORDER + 1).pow(2);
/// Two ears take the first two of the reverberation's channels, and a field takes one for each of
/// its own.
const LATE_CHANNELS: usize = network::LINES;

/// A tick of each channel of a field.
type FieldTick<'a> = [&'a mut Tick; FIELD_CHANNELS];

/// A period of the room's sound, before it reaches an output.
struct RoomSound {
    /// The reflections and the onset of the reverberation, as a field.
    early: [Buffer; FIELD_CHANNELS],
    /// What goes into the reverberation, as a field.
    send: [Buffer; FIELD_CHANNELS],
    /// The reverberation, as unrelated channels. Each is as loud as the whole is at one ear.
    late: [Buffer; LATE_CHANNELS],
}

pub struct Room {
    sources: Vec<Reflections>,
    /// Of the reflections. The reverberation has its own.
    tone: RoomTone,
    reverberation: Reverberation,
    sound: RoomSound,
    decoder: RoomDecoder,
    /// At the start and the end of this period; `None` before the first.
    amount: Option<[f32; 2]>,
    /// Whether this period has sound at the ears.
    is_sounding: bool,
    /// Whether sound has gone in that may not have come out yet.
    is_excited: bool,
    grid: TimeGrid,
}

impl Room {
    pub fn new(sources: usize, grid: TimeGrid) -> Self {
        let channel = |_| Buffer::zeros(grid.period);
        let sound = RoomSound {
            early: std::array::from_fn(channel),
            send: std::array::from_fn(channel),
            late: std::array::from_fn(channel),
        };
        Self {
            sources: (0..sources).map(|_| Reflections::new(grid)).collect(),
            tone: RoomTone::new(grid.rate),
            reverberation: Reverberation::new(grid.rate),
            sound,
            decoder: RoomDecoder::new(grid),
            amount: None,
            is_sounding: false,
            is_excited: false,
            grid,
        }
    }

    pub fn reset(&mut self) {
        self.sources.iter_mut().for_each(Reflections::reset);
        self.tone.reset();
        self.reverberation.reset();
        self.decoder.reset();
        self.amount = None;
        self.is_sounding = false;
        self.is_excited = false;
    }

    /// Until the reverberation has fallen by 90 dB.
    pub fn tail_frames(settings: &RoomSettings, rate: f32) -> usize {
        let latest_start = pattern::LONGEST_SECONDS + settings.pre_delay_ms / 1e3;
        let seconds = latest_start + 1.5 * settings.decay_seconds;
        (seconds * rate) as usize
    }

    pub fn is_excited(&self) -> bool {
        self.is_excited
    }

    /// This period, if the room is sounding.
    #[inline(always)]
    pub fn output(&self) -> Option<&VoiceBus> {
        self.is_sounding.then(|| self.decoder.output())
    }

    #[inline(always)]
    pub fn begin_period<S: Simd>(
        &mut self,
        simd: S,
        settings: &RoomSettings,
        sources: &[SourceChain],
        head: HeadPose,
        bank: &FilterBank,
        tools: &mut VoiceTools,
    ) {
        let step = self.grid.period_seconds() / FADE_SECONDS;
        let start = self.amount.map_or(settings.amount, |[_, end]| end);
        self.amount = Some([start, settings.amount.clamp(start - step, start + step)]);
        self.is_sounding = false;
        if !self.is_excited {
            return;
        }

        let sound = &mut self.sound;
        sound.early.iter_mut().chain(&mut sound.send).for_each(|channel| channel.fill(0.0));
        let mut holds_sound = false;
        for (reflections, source) in self.sources.iter_mut().zip(sources) {
            holds_sound |= reflections.render(simd, source.signal, settings, sound);
        }
        let late_channels = tools.format.field_channels().max(2);
        for tick in 0..self.grid.ticks() {
            let mut early = tick_of(&mut sound.early, tick);
            holds_sound |= self.tone.filter(simd, settings.low_cut_hz, 0.0, &mut early);
            holds_sound |= self.reverberation.render(simd, settings, sound, tick, late_channels);
        }
        self.is_sounding = self.decoder.render(simd, sound, head, bank, tools);
        self.is_excited = holds_sound || self.is_sounding;
    }

    /// Takes a source's finished period.
    #[inline(always)]
    pub fn hear<S: Simd>(&mut self, simd: S, source: usize, input: Option<VoiceInput>) {
        match (input, self.amount) {
            (Some(input), Some(amounts)) if amounts != [0.0; 2] => {
                let gains = [0, 1].map(|end| amounts[end] * input.presence[end]);
                self.sources[source].hear(simd, input.samples, gains);
                self.is_excited = true;
            }
            _ if self.is_excited => self.sources[source].hear_silence(simd),
            _ => {}
        }
    }
}

#[inline(always)]
fn tick_of(field: &mut [Buffer; FIELD_CHANNELS], tick: usize) -> FieldTick<'_> {
    field.each_mut().map(|channel| &mut channel.as_chunks_mut::<TICK>().0[tick])
}
