//! Early reflections for each source and one late reverberation for all. Both lie at least a tick
//! behind the input, so the room is worked out once, as each tick begins.

mod reflections;
mod reverberation;

use pulp::Simd;

use self::reflections::Reflections;
use self::reverberation::Reverberation;
use super::ambisonics::{Bus, FieldDecoder, ROOM_FIELD_CHANNELS};
use super::{FilterBank, RAMP, RoomSettings, Scene, TICK, Tick};
use crate::geometry::HeadPose;

/// The time in which the amount can go from 0 to 1.
const FADE_SECONDS: f32 = 0.03;

pub struct Room {
    sources: Vec<Reflections>,
    reverberation: Reverberation,
    decoder: FieldDecoder,
    /// At the start and the end of this tick; `None` before the first.
    amount: Option<[f32; 2]>,
    /// This tick at the ears, if the room is sounding.
    pub output: Option<[Tick; 2]>,
    /// Whether sound has gone in that may not have come out yet.
    is_excited: bool,
    rate: f32,
}

impl Room {
    pub fn new(sources: usize, rate: f32) -> Self {
        Self {
            sources: (0..sources).map(|_| Reflections::new(rate)).collect(),
            reverberation: Reverberation::new(rate),
            decoder: FieldDecoder::new(ROOM_FIELD_CHANNELS + 2, rate),
            amount: None,
            output: None,
            is_excited: false,
            rate,
        }
    }

    pub fn reset(&mut self) {
        self.sources.iter_mut().for_each(Reflections::reset);
        self.reverberation.reset();
        self.decoder.reset();
        (self.amount, self.output, self.is_excited) = (None, None, false);
    }

    /// Until the reverberation has fallen by 90 dB.
    pub fn tail_frames(settings: &RoomSettings, rate: f32) -> usize {
        let seconds = reflections::LONGEST_SECONDS + 1.5 * settings.decay_seconds;
        (seconds * rate) as usize
    }

    pub fn is_excited(&self) -> bool {
        self.is_excited
    }

    #[inline(always)]
    pub fn begin_tick<S: Simd>(
        &mut self,
        simd: S,
        bank: &FilterBank,
        scene: &Scene,
        head: HeadPose,
    ) {
        let (target, step) = (scene.room.amount, TICK as f32 / (FADE_SECONDS * self.rate));
        let start = self.amount.map_or(target, |[_, end]| end);
        self.amount = Some([start, target.clamp(start - step, start + step)]);
        if !self.is_excited {
            self.output = None;
            return;
        }
        let mut bus = [[0.0; TICK]; ROOM_FIELD_CHANNELS + 2];
        let (early, late) =
            bus.split_first_chunk_mut::<ROOM_FIELD_CHANNELS>().expect("the bus holds both");
        let mut send = [0.0; TICK];
        let mut is_sounding = false;
        for (source, &signal) in self.sources.iter_mut().zip(&scene.signals) {
            is_sounding |= source.render(signal, &scene.room, early, &mut send);
        }
        is_sounding |= self.reverberation.render(&send, scene.room.decay_seconds, late);
        self.output = self.decoder.render(
            simd,
            (Bus::Room, head),
            &bank.decoders,
            &bus.each_ref().map(|channel| &channel[..]),
            0,
            0..TICK,
        );
        self.is_excited = is_sounding || self.output.is_some();
    }

    /// Takes a source's finished tick.
    #[inline(always)]
    pub fn hear(&mut self, source: usize, tick: Option<&Tick>) {
        match (tick, self.amount) {
            (Some(tick), Some([start, end])) if start > 0.0 || end > 0.0 => {
                let mut scaled = *tick;
                for (sample, ramp) in scaled.iter_mut().zip(&RAMP) {
                    *sample *= start + ramp * (end - start);
                }
                self.sources[source].hear(&scaled);
                self.is_excited = true;
            }
            _ if self.is_excited => self.sources[source].hear(&[0.0; TICK]),
            _ => {}
        }
    }
}
