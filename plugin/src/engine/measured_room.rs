//! Plays the track through a measured room, and goes from one room to another without a click.

use std::sync::Arc;

use earprint_core::render::{Channels, Rendered, Scene, TICK, TimeGrid, Timeline};

use super::Block;
use super::fade::{Fade, ease};
use super::prepared::Prepared;
use crate::parameters::values::Values;

/// The old room rings on for this long.
const LEAVING_SECONDS: f32 = 0.15;

/// What becomes of a track that has a measured room.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RoomUse {
    Played,
    /// The room is monitoring that nobody is there to hear, so the loudspeakers' signals go out as
    /// they came in.
    PassedThrough,
    /// The track is rendered as if it had no such room.
    LeftOut,
}

impl RoomUse {
    /// For a track with so many `outputs`. Monitoring that `is_withheld` stays out.
    pub fn of(values: &Values, outputs: usize, is_withheld: bool) -> Self {
        let channels = values.channels();
        let is_field = matches!(channels, Channels::Field { .. }) || !values.output.is_binaural();
        match channels {
            _ if is_field || values.passes_track() => Self::LeftOut,
            _ if !is_withheld => Self::Played,
            Channels::StereoSource => Self::PassedThrough,
            Channels::Bed(bed) if bed.channels().min(values.inputs) <= outputs => {
                Self::PassedThrough
            }
            _ => Self::LeftOut,
        }
    }
}

pub struct MeasuredRooms {
    /// Each room is held by way of what it came in, so that it is never freed here.
    playing: Option<Arc<Prepared>>,
    leaving: Option<Arc<Prepared>>,
    leaving_fade: Fade,
    /// Before the first period there is nothing to fade from.
    has_begun: bool,
    /// A period of both ears, and then of their direct sound.
    sums: [Vec<f32>; 4],
}

impl MeasuredRooms {
    pub fn new(rate: f32) -> Self {
        Self {
            playing: None,
            leaving: None,
            leaving_fade: Fade::new(LEAVING_SECONDS, rate),
            has_begun: false,
            sums: std::array::from_fn(|_| vec![0.0; TimeGrid::new(rate).period]),
        }
    }

    pub fn reset(&mut self) {
        self.playing = None;
        self.leaving = None;
        self.has_begun = false;
    }

    /// While one is, the track's usual renderer must be given no sources.
    pub fn is_playing(&self) -> bool {
        self.playing.is_some()
    }

    pub fn is_sounding(&self, channel: usize) -> bool {
        let renderer = self.playing.as_ref().and_then(|prepared| prepared.room_renderer());
        renderer.is_some_and(|renderer| renderer.is_sounding(channel))
    }

    /// Takes up the room that is wanted, unless the last change has yet to end.
    pub fn begin_period(&mut self, block: &Block) {
        if self.leaving_fade.gain() == 0.0 {
            self.leaving = None;
        }
        let wanted = Some(block.prepared).filter(|_| block.room_use() == RoomUse::Played);
        let has_begun = std::mem::replace(&mut self.has_begun, true);
        match (&self.playing, wanted) {
            (None, None) => {}
            (Some(playing), Some(wanted)) if Arc::ptr_eq(playing, wanted) => {}
            // Holding the older one would keep its heads in memory.
            (Some(playing), Some(wanted)) if playing.has_room_of(wanted) => {
                self.playing = Some(wanted.clone());
            }
            _ if self.leaving.is_some() => {}
            _ => {
                self.leaving = std::mem::replace(&mut self.playing, wanted.cloned());
                self.leaving_fade.reset();
                self.leaving_fade.aim(true);
                self.leaving_fade.aim(false);
                if let Some(mut renderer) = wanted.and_then(|prepared| prepared.room_renderer()) {
                    renderer.reset();
                    if has_begun {
                        renderer.fade_in();
                    }
                }
            }
        }
    }

    /// The rooms' sound, added to what the usual renderer has made. A room that is leaving is given
    /// the scene with `no_sources`.
    pub fn add_to<'a>(
        &'a mut self,
        usual: Rendered<'a>,
        block: &Block,
        timeline: &mut dyn Timeline,
        mut no_sources: &Scene,
        inputs: &[&[f32]],
    ) -> Rendered<'a> {
        if self.playing.is_none() && self.leaving.is_none() {
            return usual;
        }
        let bank = &block.head().bank;
        let frames = block.frames;
        for (sum, samples) in self.sums.iter_mut().zip(usual.ears.iter().chain(&usual.direct)) {
            sum[..frames].copy_from_slice(samples);
        }
        if let Some(mut room) = self.playing.as_ref().and_then(|it| it.room_renderer()) {
            let rendered = room.render(bank, timeline, inputs, 0..frames);
            add(&mut self.sums, 0, &rendered, std::iter::repeat(1.0));
        }
        if let Some(mut room) = self.leaving.as_ref().and_then(|it| it.room_renderer()) {
            let rendered = room.render(bank, &mut no_sources, inputs, 0..frames);
            for start in (0..frames).step_by(TICK) {
                let span = start..frames.min(start + TICK);
                let gains = self.leaving_fade.next(span.len()).map(ease);
                add(&mut self.sums, start, &rendered.part(span), gains.into_iter());
            }
        }
        let [left, right, direct_left, direct_right] =
            self.sums.each_ref().map(|sum| &sum[..frames]);
        Rendered { ears: [left, right], direct: [direct_left, direct_right] }
    }
}

fn add(
    sums: &mut [Vec<f32>; 4],
    start: usize,
    part: &Rendered,
    gains: impl Iterator<Item = f32> + Clone,
) {
    for (sums, samples) in sums.iter_mut().zip(part.ears.iter().chain(&part.direct)) {
        for ((sum, sample), gain) in sums[start..].iter_mut().zip(*samples).zip(gains.clone()) {
            *sum += gain * sample;
        }
    }
}
