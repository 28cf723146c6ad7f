//! One input channel, which chooses its way through the room.

use std::ops::Range;

use pulp::Simd;

use super::Shared;
use super::bank::{Assignment, RoomBank};
use super::leg::{Leg, Route};
use crate::geometry::Direction;
use crate::render::lines::{copy_sanitised, onset};
use crate::render::scene::GlidingPlacement;
use crate::render::source::FadingLowPass;
use crate::render::{FilterBank, Placement, Signal};
use crate::simd::Buffer;

/// After this many periods of silence, the next sound starts in its place with no fade.
const PERIODS_TO_SLEEP: usize = 2;

pub struct Channel {
    /// The first is the way that it takes, and the second the one that it is fading from.
    legs: [Leg; 2],
    placement: GlidingPlacement,
    /// The loudspeaker that it has been taking.
    speaker: Option<usize>,
    /// The last that was worked out, which takes too long for every period.
    assignment: Option<(Direction, Assignment)>,
    low_pass: FadingLowPass,
    /// The input, sanitised and filtered.
    input: Buffer,
    quiet_periods: usize,
}

impl Channel {
    pub fn new(room: &RoomBank) -> Self {
        Self {
            legs: [Leg::new(room), Leg::new(room)],
            placement: GlidingPlacement::new(room.grid),
            speaker: None,
            assignment: None,
            low_pass: FadingLowPass::new(room.grid),
            input: Buffer::zeros(room.grid.period),
            quiet_periods: usize::MAX,
        }
    }

    pub fn reset(&mut self) {
        self.legs.iter_mut().for_each(Leg::reset);
        self.speaker = None;
        self.low_pass.snap(None);
        self.quiet_periods = usize::MAX;
    }

    pub fn expect_sound(&mut self) {
        self.quiet_periods = 0;
    }

    pub fn is_asleep(&self) -> bool {
        self.quiet_periods > PERIODS_TO_SLEEP
    }

    /// Where in the `input` it wakes, if it is asleep.
    #[inline(always)]
    pub fn onset(&self, input: &[f32]) -> Option<usize> {
        if self.is_asleep() { onset(input) } else { None }
    }

    pub fn begin_period(&mut self, signal: Signal, is_bed: bool, shared: &mut Shared) {
        self.quiet_periods = self.quiet_periods.saturating_add(1);
        let is_asleep = self.is_asleep();
        for leg in &mut self.legs {
            if is_asleep { leg.gain.arrive() } else { leg.gain.arrive_if_near() }
        }
        if self.legs[1].is_over() {
            self.legs[1].leave(&mut shared.lines);
        }
        if is_asleep {
            return;
        }
        if let Some(target) = signal.placement() {
            if self.legs[0].gain.is_silent() {
                self.snap(signal, target);
            } else {
                self.placement.advance(target);
                self.low_pass.begin_period(signal.low_pass_hz());
            }
        }
        self.steer(signal, is_bed, shared);
    }

    /// Starts in its place at once, on the first sample of a sound.
    pub fn wake(&mut self, signal: Signal, is_bed: bool, shared: &mut Shared) {
        self.quiet_periods = 0;
        if let Some(target) = signal.placement() {
            self.snap(signal, target);
        }
        self.steer(signal, is_bed, shared);
        self.legs.iter_mut().for_each(|leg| leg.gain.arrive());
    }

    fn snap(&mut self, signal: Signal, target: Placement) {
        self.placement.snap(target);
        self.low_pass.snap(signal.low_pass_hz());
        self.speaker = None;
    }

    fn assign(&mut self, direction: Direction, room: &RoomBank) -> Assignment {
        self.assignment.take_if(|(assigned, _)| *assigned != direction);
        let work_out = || (direction, RoomBank::assign(&room.speakers, direction));
        self.assignment.get_or_insert_with(work_out).1
    }

    fn steer(&mut self, signal: Signal, is_bed: bool, shared: &mut Shared) {
        let room = &*shared.room;
        let orientation = shared.orientation.unwrap_or(0);
        let mut placement = self.placement.position().placement();
        let route = match signal {
            Signal::Off => return self.legs[0].gain.aim(0.0),
            Signal::Lfe(lfe) => {
                placement.gain = lfe.gain;
                Route::Lfe { path: room.path(0, room.nearest_speaker(Direction::FRONT, None)) }
            }
            Signal::Point(_) => {
                let speaker = if is_bed {
                    let assignment = self.assign(placement.direction, room);
                    if !assignment.is_turned {
                        placement.direction = room.speakers[assignment.speaker];
                    }
                    assignment.speaker
                } else {
                    room.nearest_speaker(placement.direction, self.speaker)
                };
                self.speaker = Some(speaker);
                Route::Room { path: shared.lines.available(room.path(orientation, speaker), room) }
            }
        };
        // Until the last fade is over it keeps its path, and only its direct sound follows.
        if self.legs[0].route() != Some(route) && self.legs[1].route().is_none() {
            let gain = self.legs[0].gain.target();
            self.legs.swap(0, 1);
            self.legs[1].gain.cross_to(0.0);
            self.legs[0].gain.cross_to(gain);
            self.legs[0].take(route, &mut shared.lines, room);
        }
        self.legs[0].placement = placement;
        // Two direct sounds from one direction add up, where from two they would partly cancel.
        if !self.legs[1].gain.is_silent() {
            self.legs[1].placement = placement;
        }
        self.legs[0].gain.aim(placement.gain);
    }

    /// Plays `input`, which fills a `span` of the period.
    #[inline(always)]
    pub fn play<S: Simd>(
        &mut self,
        simd: S,
        input: &[f32],
        span: Range<usize>,
        bank: &FilterBank,
        shared: &mut Shared,
    ) {
        if self.is_asleep() && !self.legs.iter().any(Leg::holds_sound) {
            return;
        }
        let samples = &mut self.input[span.clone()];
        let has_sound = if self.low_pass.is_in_use() {
            let filtered = &mut shared.samples[span.clone()];
            self.low_pass.process(input, filtered);
            copy_sanitised(simd, samples, filtered) || onset(input).is_some()
        } else {
            copy_sanitised(simd, samples, input)
        };
        if has_sound {
            self.quiet_periods = 0;
        }
        for leg in &mut self.legs {
            leg.play(simd, samples, span.clone(), bank, shared);
        }
    }
}
