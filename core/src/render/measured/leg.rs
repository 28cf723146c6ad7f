//! One way from a channel to the ears. A channel changes its way by fading its input from one leg to
//! another, so what has already been played goes on as it was.

use std::ops::Range;

use pulp::Simd;

use super::Shared;
use super::bank::RoomBank;
use super::direct::{DirectSound, DirectTools};
use super::lines::Lines;
use super::smooth_gain::SmoothGain;
use crate::geometry::{Direction, HeadPose};
use crate::render::bank::{Filters, FiltersId};
use crate::render::lines::{Interpolator, Ring};
use crate::render::source::level_law;
use crate::render::voice::{Encoding, TapLayout, Voice, VoiceDesign};
use crate::render::{FilterBank, Placement, TICK};

#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    Room {
        path: usize,
    },
    /// To both ears alike, in step with this path's direct sound.
    Lfe {
        path: usize,
    },
}

#[derive(Clone, Copy, PartialEq)]
enum LegAim {
    Turned { direction: Direction, head: HeadPose, distance_metres: f32, filters: FiltersId },
    Lfe,
}

pub struct Leg {
    pub gain: SmoothGain,
    pub placement: Placement,
    route: Option<Route>,
    line: Option<usize>,
    /// The time that sound takes from the loudspeaker, as the file has it.
    flight: Ring,
    voice: Voice<LegAim>,
    /// Where the mesh was last searched.
    hint: usize,
}

impl Leg {
    pub fn new(room: &RoomBank) -> Self {
        let longest_delay = room.directs.iter().map(|direct| direct.delay).max().unwrap_or(0);
        Self {
            gain: SmoothGain::silent(room.grid.rate),
            placement: Placement::at(Direction::FRONT),
            route: None,
            line: None,
            flight: Ring::new(longest_delay, room.grid.period),
            voice: Voice::new(room.grid),
            hint: 0,
        }
    }

    pub fn reset(&mut self) {
        self.gain.aim(0.0);
        self.gain.arrive();
        self.route = None;
        self.line = None;
        self.flight.clear();
        self.voice.sleep();
        self.hint = 0;
    }

    pub fn route(&self) -> Option<Route> {
        self.route
    }

    #[inline(always)]
    pub fn holds_sound(&self) -> bool {
        !self.flight.is_empty() || !self.voice.is_asleep()
    }

    pub fn is_over(&self) -> bool {
        self.gain.is_silent() && !self.holds_sound()
    }

    /// For a leg that has no route.
    pub fn take(&mut self, route: Route, lines: &mut Lines, room: &RoomBank) {
        self.route = Some(route);
        if let Route::Room { path } = route {
            self.line = Some(lines.hold(path, room));
        }
    }

    pub fn leave(&mut self, lines: &mut Lines) {
        self.route = None;
        if let Some(line) = self.line.take() {
            lines.release(line);
        }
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
        let Some(route) = self.route.filter(|_| !self.is_over()) else { return };
        let samples = &mut shared.samples[span.clone()];
        samples.copy_from_slice(input);
        self.gain.apply(samples);
        if let Some(line) = self.line {
            shared.lines.add(line, samples);
        }

        let (Route::Room { path } | Route::Lfe { path }) = route;
        let direct = &shared.room.directs[path];
        self.flight.write(simd, span.start, samples);
        for (start, part) in span.clone().step_by(TICK).zip(samples.chunks_mut(TICK)) {
            part.copy_from_slice(&self.flight.read::<TICK>(start, direct.delay)[..part.len()]);
        }
        if span.end == shared.grid.period {
            self.flight.advance();
        }

        let filters = shared.room.turning_filters(bank);
        let Placement { direction, distance_metres, .. } = self.placement;
        let aim = match route {
            Route::Room { .. } => LegAim::Turned {
                direction,
                head: shared.head,
                distance_metres,
                filters: filters.id,
            },
            Route::Lfe { .. } => LegAim::Lfe,
        };
        let tools = &mut shared.direct_tools;
        let mut design = LegDesign { aim, direct, filters, hint: &mut self.hint, tools };
        let bus = &mut shared.direct;
        self.voice.run(simd, &mut design, samples, span, &mut shared.voice_tools, bus);
    }
}

struct LegDesign<'a> {
    aim: LegAim,
    direct: &'a DirectSound,
    filters: &'a Filters,
    hint: &'a mut usize,
    tools: &'a mut DirectTools,
}

impl VoiceDesign for LegDesign<'_> {
    type Aim = LegAim;

    #[inline(always)]
    fn aim(&self) -> Option<LegAim> {
        Some(self.aim)
    }

    #[inline(always)]
    fn write(&mut self, aim: LegAim, sinc: &Interpolator, taps: &mut [[f32; 2]]) -> TapLayout {
        match aim {
            LegAim::Turned { direction, head, distance_metres, .. } => {
                let heard_from = head.to_head(direction);
                self.tools.look_up(self.filters, heard_from, level_law(distance_metres), self.hint);
                self.direct.write(self.tools, sinc, taps);
            }
            LegAim::Lfe => {
                taps.fill([0.0; 2]);
                taps[self.direct.onset()] = [1.0; 2];
            }
        }
        TapLayout { length: taps.len(), delays: None }
    }

    /// A measured room has two ears, and makes no field.
    fn encode(&mut self, _: LegAim, _: &mut [[f32; 2]]) -> Encoding {
        Encoding::SILENT
    }
}
