//! All that happens to one input channel before the HRTF. Effects on its samples run in turn in
//! [`SourceChain::play`]. Those that are short filters are folded into the HRTF's taps, by [`Distance`]
//! and [`BodyFilter`].

mod body;
mod distance;
mod doppler;
mod low_pass;
mod spread;

use std::ops::Range;

use pulp::Simd;

use self::body::{BodyFilter, RoomSend};
use self::distance::Distance;
pub use self::distance::{level_law, pole_for_loss};
pub use self::doppler::Doppler;
pub use self::low_pass::{FadingLowPass, LOW_PASS_TAIL_SECONDS};
pub use self::spread::Spread;
use crate::geometry::HeadPose;
use crate::render::bank::{Filters, FiltersId};
use crate::render::lines::Interpolator;
use crate::render::scene::{GlidingPlacement, Position};
use crate::render::voice::{
    Encoding, SHORTEST_FILTER, TapLayout, Voice, VoiceBus, VoiceDesign, VoiceInput, VoiceTools,
};
use crate::render::{Kernel, Placement, Signal, SourceSettings, TimeGrid};
use crate::simd::{Buffer, add};

/// What the sources of one renderer take turns with.
pub struct SourceTools {
    distance: Distance,
    body: BodyFilter,
    /// The taps of a third of a wide source.
    third: Vec<[f32; 2]>,
    delayed: Buffer,
    filtered: Buffer,
}

impl SourceTools {
    pub fn new(grid: TimeGrid, kernel: Kernel) -> Self {
        Self {
            distance: Distance::new(grid.rate),
            body: BodyFilter::new(grid, kernel),
            third: vec![[0.0; 2]; grid.reach()],
            delayed: Buffer::zeros(grid.period),
            filtered: Buffer::zeros(grid.period),
        }
    }
}

/// What is the same for all sources at one moment.
pub struct SharedConditions<'a> {
    pub filters: &'a Filters,
    pub head: HeadPose,
    pub shared: &'a mut SourceTools,
}

#[derive(Clone, Copy, PartialEq)]
enum SourceAim {
    Point { position: Position, head: HeadPose, distance_level: f32, filters: FiltersId },
    Lfe { gain: f32 },
}

/// Where the mesh was last searched for each third of a source: for each ear, and for the centre of
/// the head.
type Hints = [[usize; 3]; 3];

pub struct SourceChain {
    /// As it was when the period began, or when the source woke.
    pub signal: Signal,
    distance_level: f32,
    placement: GlidingPlacement,
    doppler: Doppler,
    low_pass: FadingLowPass,
    room_send: RoomSend,
    voice: Voice<SourceAim>,
    hints: Hints,
}

impl SourceChain {
    pub fn new(grid: TimeGrid) -> Self {
        Self {
            signal: Signal::Off,
            distance_level: 1.0,
            placement: GlidingPlacement::new(grid),
            doppler: Doppler::new(grid),
            low_pass: FadingLowPass::new(grid),
            room_send: RoomSend::new(grid),
            voice: Voice::new(grid),
            hints: Hints::default(),
        }
    }

    pub fn reset(&mut self) {
        self.doppler.reset();
        self.voice.sleep();
        self.hints = Hints::default();
    }

    #[inline(always)]
    pub fn is_asleep(&self) -> bool {
        self.voice.is_asleep()
    }

    #[inline(always)]
    pub fn is_sounding(&self) -> bool {
        self.voice.is_sounding()
    }

    /// Starts in its place at once, on the first sample of a sound.
    #[inline(always)]
    pub fn wake<S: Simd>(
        &mut self,
        simd: S,
        signal: Signal,
        settings: &SourceSettings,
        around: &mut SharedConditions,
        tools: &mut VoiceTools,
    ) {
        self.signal = signal;
        self.distance_level = settings.distance_level;
        self.snap(settings.doppler);
        let mut design = SourceDesign { aim: self.aim(around), around, hints: &mut self.hints };
        self.voice.wake(simd, &mut design, tools);
    }

    /// The filter is left until the source plays, so that it is still in the cache by then.
    #[inline(always)]
    pub fn begin_period(&mut self, signal: Signal, settings: &SourceSettings) {
        self.signal = signal;
        self.distance_level = settings.distance_level;
        if self.voice.is_sounding() {
            // A source that is fading out stays where it was.
            if let Some(target) = signal.placement() {
                self.placement.advance(target);
                self.low_pass.begin_period(signal.low_pass_hz());
            }
            self.room_send.begin_period(self.placement.position().body);
            self.doppler.begin_period(settings.doppler, self.placement.position().distance_metres);
        } else if !self.voice.is_asleep() {
            self.snap(settings.doppler);
        } else if signal == Signal::Off {
            self.voice.mute_at_once();
        }
    }

    /// Plays `input`, which fills a `span` of the period.
    #[inline(always)]
    pub fn play<S: Simd>(
        &mut self,
        simd: S,
        input: &[f32],
        span: Range<usize>,
        around: &mut SharedConditions,
        tools: &mut VoiceTools,
        bus: &mut VoiceBus,
    ) {
        if self.voice.is_asleep() {
            return;
        }
        if span.start == 0 {
            let mut design = SourceDesign { aim: self.aim(around), around, hints: &mut self.hints };
            self.voice.begin_period(simd, &mut design, tools);
        }
        let input = if self.doppler.is_in_use() {
            let output = &mut around.shared.delayed;
            self.doppler.process(simd, &tools.interpolator, input, span.clone(), output);
            &output[span.clone()]
        } else {
            input
        };
        let input = if self.low_pass.is_in_use() {
            let output = &mut around.shared.filtered[span.clone()];
            self.low_pass.process(input, output);
            output
        } else {
            input
        };
        self.voice.play(simd, input, span, tools, bus);
    }

    /// What the room hears of this period, if anything. It is asked for once, as the period ends.
    /// What a body does to all of a source's sound belongs here, and what it does in one direction
    /// is [`Placement::radiation`].
    #[inline(always)]
    pub fn heard(&mut self, has_room: bool) -> Option<VoiceInput<'_>> {
        let heard = self.voice.heard()?;
        if !self.room_send.is_in_use() {
            return Some(heard);
        }
        has_room.then(|| VoiceInput { samples: self.room_send.process(heard.samples), ..heard })
    }

    #[inline(always)]
    pub fn end_period(&mut self) {
        if !self.voice.is_asleep() {
            self.doppler.end_period();
            self.voice.end_period(self.doppler.holds_sound());
        }
    }

    #[inline(always)]
    fn snap(&mut self, has_doppler: bool) {
        if let Some(target) = self.signal.placement() {
            self.placement.snap(target);
        }
        self.room_send.snap(self.placement.position().body);
        self.low_pass.snap(self.signal.low_pass_hz());
        let distance_metres = self.placement.position().distance_metres;
        self.doppler.snap(has_doppler.then_some(distance_metres));
    }

    #[inline(always)]
    fn aim(&self, around: &SharedConditions) -> Option<SourceAim> {
        match self.signal {
            Signal::Off => None,
            Signal::Lfe(lfe) => Some(SourceAim::Lfe { gain: lfe.gain }),
            Signal::Point(_) => Some(SourceAim::Point {
                position: self.placement.position(),
                head: around.head,
                distance_level: self.distance_level,
                filters: around.filters.id,
            }),
        }
    }
}

struct SourceDesign<'a, 'b> {
    aim: Option<SourceAim>,
    around: &'a mut SharedConditions<'b>,
    hints: &'a mut Hints,
}

impl SourceDesign<'_, '_> {
    /// Writes the taps of a source's place, and returns their ITD. For a wide source both are the
    /// mean over its thirds. The taps hold no delay, so their mean is no comb.
    #[inline(always)]
    fn place(
        &mut self,
        source: Placement,
        head: HeadPose,
        distance_level: f32,
        taps: &mut [[f32; 2]],
    ) -> f32 {
        let SharedConditions { filters, shared, .. } = self.around;
        let parts = if source.body.size_degrees > 0.0 { 3 } else { 1 };
        let gain = source.gain / parts as f32;
        let mut itd_seconds = 0.0;
        for (index, degrees) in source.body.thirds().into_iter().enumerate().take(parts) {
            let is_middle = index == 0;
            let centre = source.direction;
            let in_scene = if is_middle { centre } else { centre.swung_left(degrees) };
            let part = Placement { direction: head.to_head(in_scene), gain, ..source };
            let output = if is_middle { &mut *taps } else { &mut shared.third[..taps.len()] };
            let hints = &mut self.hints[index];
            itd_seconds += shared.distance.design(filters, part, distance_level, hints, output);
            if !is_middle {
                add(taps.as_flattened_mut(), shared.third.as_flattened());
            }
        }
        if source.distance_metres > 1.0 {
            shared.distance.absorb(source.distance_metres - 1.0, taps);
        }
        itd_seconds / parts as f32
    }
}

impl VoiceDesign for SourceDesign<'_, '_> {
    type Aim = SourceAim;

    #[inline(always)]
    fn aim(&self) -> Option<SourceAim> {
        self.aim
    }

    #[inline(always)]
    fn write(
        &mut self,
        aim: SourceAim,
        interpolator: &Interpolator,
        taps: &mut [[f32; 2]],
    ) -> TapLayout {
        match aim {
            SourceAim::Point { position, head, distance_level, .. } => {
                let Filters { mut length, longest, .. } = *self.around.filters;
                let source = position.placement();
                let itd_seconds = self.place(source, head, distance_level, &mut taps[..length]);
                if BodyFilter::is_needed(&position) {
                    self.around.shared.body.apply_to_ears(&position, length, &mut taps[..longest]);
                    length = longest;
                }
                TapLayout { length, delays: Some(interpolator.split(itd_seconds)) }
            }
            SourceAim::Lfe { gain } => {
                taps[..SHORTEST_FILTER].fill([0.0; 2]);
                taps[0] = [gain; 2];
                // In step with a source in front, to the nearest sample so that nothing is filtered.
                let delays = interpolator.split(0.0).map(f32::round);
                TapLayout { length: SHORTEST_FILTER, delays: Some(delays) }
            }
        }
    }

    #[inline(always)]
    fn encode(&mut self, aim: SourceAim, taps: &mut [[f32; 2]]) -> Encoding {
        match aim {
            SourceAim::Point { position, .. } => {
                let SourceTools { distance, body, .. } = self.around.shared;
                let mut encoding = distance.encode(position.placement(), taps);
                if BodyFilter::is_needed(&position) {
                    body.apply_to_field(&position, &mut encoding, taps);
                }
                encoding
            }
            // The first channel has no direction.
            SourceAim::Lfe { gain } => Encoding::one_channel(0, gain),
        }
    }
}
