use std::ops::Range;

use pulp::Simd;

use super::distance::Distance;
use super::doppler::Doppler;
use super::ear_delay::Interpolator;
use super::filters::FiltersId;
use super::glide::Glide;
use super::lines::History;
use super::voice::{Design, Voice};
use super::{FilterBank, Placement, Signal, TICK, Tick};
use crate::geometry::{Direction, HeadPose, Vector};

/// A step in direction whose cosine is below this, 15°, is a jump.
const SMALL_STEP: f32 = 0.966;

/// What all the sources of a renderer use in one tick.
pub struct Shared<'a> {
    pub bank: &'a FilterBank,
    pub head: HeadPose,
    pub interpolator: &'a Interpolator,
    pub distance: &'a mut Distance,
}

/// The signal, its gliding direction and distance, the head, and the bank.
type Aim = (Signal, [f32; 4], HeadPose, FiltersId);

/// One input channel on its way to the ears: travel time, a filter for each ear, then the ITD.
pub struct Source {
    doppler: Doppler,
    voice: Voice<Aim>,
    ears: [History; 2],
    /// The ticks for which the ears' lines still hold sound.
    ringing_ticks: usize,
    position: Glide<4>,
    hints: [usize; 3],
}

impl Source {
    pub fn new(filter_length: usize, interpolator: &Interpolator, rate: f32) -> Self {
        Self {
            doppler: Doppler::new(rate),
            voice: Voice::new(1, filter_length, interpolator.history(), rate),
            ears: [0, 1].map(|_| History::new(interpolator.history())),
            ringing_ticks: 0,
            position: Glide::new(rate),
            hints: [0; 3],
        }
    }

    pub fn reset(&mut self) {
        self.doppler.reset();
        self.position.snap([0.0; 4]);
        self.voice.sleep();
        self.ears.iter_mut().for_each(History::clear);
        (self.ringing_ticks, self.hints) = (0, [0; 3]);
    }

    #[inline(always)]
    pub fn begin_tick(&mut self, signal: Signal, doppler: bool, shared: &mut Shared) {
        // A muted source stays where it was.
        let target = position(signal).unwrap_or(self.position.value);
        self.position.advance(target, |[x, y, z, metres]| {
            x * target[0] + y * target[1] + z * target[2] > SMALL_STEP
                && (metres - target[3]).abs() < 0.3 * metres
        });
        if doppler || self.doppler.is_in_use() {
            let metres = if self.voice.is_awake() { self.position.value[3] } else { target[3] };
            let may_jump =
                self.voice.is_muted() || (!self.voice.is_awake() && self.doppler.is_empty());
            self.doppler.begin_tick(doppler.then_some(metres), may_jump);
        }
        self.voice.begin_tick(&mut Designer {
            signal,
            position: self.position.value,
            shared,
            hints: &mut self.hints,
        });
    }

    /// Takes `input`, which fills `span` of this tick, as far as the ears' delay lines.
    #[inline(always)]
    pub fn filter<S: Simd>(
        &mut self,
        simd: S,
        signal: Signal,
        input: &[f32],
        span: Range<usize>,
        shared: &mut Shared,
    ) {
        if !self.voice.is_awake() {
            self.position.snap(position(signal).unwrap_or(self.position.value));
        }
        let delayed;
        let input = if self.doppler.is_in_use() {
            delayed = self.doppler.process(shared.interpolator, input, span.clone());
            &delayed[span.start..]
        } else {
            input
        };
        self.voice.feed(
            &mut Designer { signal, position: self.position.value, shared, hints: &mut self.hints },
            &[input],
            0,
            span,
        );
        let [left, right] = &mut self.ears;
        if self.voice.render(simd, [left.present(), right.present()]) {
            self.ringing_ticks = left.window().len().div_ceil(TICK);
        } else if self.ringing_ticks > 0 {
            (*left.present(), *right.present()) = ([0.0; TICK], [0.0; TICK]);
        }
    }

    /// Adds the whole tick to `output`.
    #[inline(always)]
    pub fn add_to<S: Simd>(&self, simd: S, interpolator: &Interpolator, output: &mut [Tick; 2]) {
        if self.ringing_ticks > 0 {
            for (ear, output) in output.iter_mut().enumerate() {
                interpolator.add_delayed(
                    simd,
                    self.ears[ear].window(),
                    self.voice.delay(ear),
                    output,
                );
            }
        }
    }

    /// This tick's input, if it is being heard.
    #[inline(always)]
    pub fn heard(&self) -> Option<&Tick> {
        self.voice.heard()
    }

    #[inline(always)]
    pub fn end_tick(&mut self) {
        self.voice.end_tick();
        if self.ringing_ticks > 0 {
            self.ringing_ticks -= 1;
            self.ears.iter_mut().for_each(History::advance);
        }
    }
}

#[inline(always)]
fn position(signal: Signal) -> Option<[f32; 4]> {
    match signal {
        Signal::Point(source) => {
            Some(source.direction.vector().push(source.distance_metres).into())
        }
        Signal::Direct(_) => Some([1.0, 0.0, 0.0, 1.0]),
        Signal::Off => None,
    }
}

struct Designer<'a, 'b> {
    signal: Signal,
    position: [f32; 4],
    shared: &'a mut Shared<'b>,
    hints: &'a mut [usize; 3],
}

impl Design for Designer<'_, '_> {
    type Aim = Aim;

    #[inline(always)]
    fn aim(&self) -> Aim {
        let head = if matches!(self.signal, Signal::Point(_)) {
            self.shared.head
        } else {
            HeadPose::default()
        };
        (self.signal, self.position, head, self.shared.bank.filters.id)
    }

    #[inline(always)]
    fn channels(&self) -> usize {
        usize::from(self.signal != Signal::Off)
    }

    #[inline(always)]
    fn length(&self) -> usize {
        self.shared.bank.filters.length
    }

    #[inline(always)]
    fn write(&mut self, taps: &mut [[f32; 2]], delays: &mut [f32; 2]) {
        let Signal::Point(target) = self.signal else {
            taps.fill([0.0; 2]);
            if let Signal::Direct(gains) = self.signal {
                taps[0] = gains;
            }
            // In step with a source in front, to the nearest sample so that nothing is filtered.
            *delays = self.shared.interpolator.split(0.0).map(f32::round);
            return;
        };
        let [x, y, z, distance_metres] = self.position;
        let in_scene = Direction::from_vector(Vector::new(x, y, z)).unwrap_or(target.direction);
        let source = Placement {
            direction: self.shared.head.to_head(in_scene),
            distance_metres,
            gain: target.gain,
        };
        let (taps, unused) = taps.split_at_mut(self.length());
        unused.fill([0.0; 2]);
        let itd_seconds =
            self.shared.distance.design(&self.shared.bank.filters, source, self.hints, taps);
        *delays = self.shared.interpolator.split(itd_seconds);
    }
}
