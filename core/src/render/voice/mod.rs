//! One input on its way to the two ears or into a field, through a filter that follows its design
//! smoothly.

mod encoder;
mod recent;
mod spectral;
mod spline;
mod target;

use std::ops::Range;

use pulp::Simd;

pub use self::encoder::Encoding;
use self::encoder::{Encoder, EncoderTools, NO_GAINS};
use self::spectral::{Extent, PeriodFilters, SpectralSums, SpectralTools};
pub use self::spline::lag_of_moves;
use self::spline::{Knot, Spline};
pub use self::target::{SHORTEST_FILTER, TapLayout, VoiceDesign};
use self::target::{Taps, TargetFilter};
use crate::render::lines::{InputWindow, Interpolator, copy_sanitised, onset};
use crate::render::output::{EarBuffers, FieldBuffers};
use crate::render::{Kernel, OutputFormat, TimeGrid};

/// What the voices of one renderer take turns with.
pub struct VoiceTools {
    pub interpolator: Interpolator,
    /// It may go from the ears to a field, or back, only while every voice is asleep.
    pub format: OutputFormat,
    spectral: SpectralTools,
    encoding: EncoderTools,
    /// The taps of a design.
    halfway: Taps,
}

impl VoiceTools {
    pub fn new(grid: TimeGrid, kernel: Kernel) -> Self {
        let interpolator = Interpolator::new(grid.rate);
        let spectral = SpectralTools::new(grid, kernel);
        Self {
            interpolator,
            format: OutputFormat::Binaural,
            spectral,
            encoding: EncoderTools::new(grid),
            halfway: Taps::silent(grid),
        }
    }

    /// Writes the `target` as a `knot`: its last design, or the one that is halfway to it.
    #[inline(always)]
    fn write_knot<S: Simd>(&mut self, simd: S, target: &TargetFilter, knot: &mut Knot) {
        let taps = if target.is_reached { &target.last } else { &self.halfway };
        if !self.format.is_binaural() {
            *knot.gains = *taps.gains;
            knot.is_filtered = taps.is_filtered;
        }
        if self.format.is_binaural() || taps.is_filtered {
            self.spectral.analyse(simd, taps, target.lead, knot);
        } else {
            knot.spectra.fill(0.0);
            knot.delays = taps.delays;
            knot.presence = taps.presence;
        }
    }
}

/// Where voices are added up.
pub struct VoiceBus {
    sums: SpectralSums,
    /// A period, of which the last span is valid once it is finished.
    pub ears: EarBuffers,
    /// The same, while the output is a field. The ears are then silent.
    pub field: FieldBuffers,
    has_encoded: bool,
    grid: TimeGrid,
}

impl VoiceBus {
    pub fn new(grid: TimeGrid) -> Self {
        Self {
            sums: SpectralSums::new(grid),
            ears: EarBuffers::zeros(grid.period),
            field: FieldBuffers::new(grid),
            has_encoded: false,
            grid,
        }
    }

    /// Makes it ready for voices, with so many `field_channels`.
    #[inline(always)]
    pub fn clear(&mut self, field_channels: usize) {
        self.ears.clear();
        self.field.clear(field_channels);
        self.has_encoded = false;
    }

    /// Adds a `span` of the voices to the ears. Returns whether there were any.
    #[inline(always)]
    pub fn finish<S: Simd>(&mut self, simd: S, span: Range<usize>, tools: &mut VoiceTools) -> bool {
        let extent = Extent::of(&span, self.grid);
        tools.spectral.synthesise(simd, &mut self.sums, extent, &mut self.ears) || self.has_encoded
    }
}

#[derive(Clone, Copy, PartialEq)]
enum VoiceState<Aim> {
    /// Its input is silent. It will wake with the design of that moment, and no fade.
    Asleep,
    /// It is fading out or has done so. It stays awake at no cost, so that it will fade in.
    Muted,
    Heard(Aim),
}

/// A period of what a voice has played.
pub struct VoiceInput<'a> {
    pub samples: &'a [f32],
    /// How far the voice had faded in, at the start and the end. The samples themselves start and
    /// stop at once, so whatever else plays them must fade them by this.
    pub presence: [f32; 2],
}

pub struct Voice<Aim> {
    input: InputWindow,
    spline: Spline,
    filters: PeriodFilters,
    /// Comes after the filters while the output is a field.
    encoder: Box<Encoder>,
    state: VoiceState<Aim>,
    target: TargetFilter,
    /// At the start and the end of the present period.
    presence: [f32; 2],
    /// Since the start of the last period that had sound.
    quiet_frames: usize,
    grid: TimeGrid,
}

impl<Aim: Copy + PartialEq> Voice<Aim> {
    pub fn new(grid: TimeGrid) -> Self {
        Self {
            input: InputWindow::new(grid.reach(), grid.period),
            spline: Spline::new(PeriodFilters::values(grid), grid),
            filters: PeriodFilters::new(grid),
            encoder: Box::new(Encoder::new()),
            state: VoiceState::Asleep,
            target: TargetFilter::new(grid),
            presence: [0.0; 2],
            quiet_frames: 0,
            grid,
        }
    }

    #[inline(always)]
    pub fn is_asleep(&self) -> bool {
        matches!(self.state, VoiceState::Asleep)
    }

    /// Whether it is neither asleep nor faded out.
    #[inline(always)]
    pub fn is_sounding(&self) -> bool {
        match self.state {
            VoiceState::Asleep => false,
            VoiceState::Heard(_) => true,
            VoiceState::Muted => {
                self.spline.is_changing() || self.filters.is_moving() || self.encoder.is_moving()
            }
        }
    }

    pub fn sleep(&mut self) {
        self.state = VoiceState::Asleep;
    }

    /// Goes to its design at once. This can be on any sample.
    #[inline(always)]
    pub fn wake<S: Simd>(
        &mut self,
        simd: S,
        design: &mut impl VoiceDesign<Aim = Aim>,
        tools: &mut VoiceTools,
    ) {
        self.state = design.aim().map_or(VoiceState::Muted, VoiceState::Heard);
        self.target.renew(design, tools.format, &tools.interpolator, &mut tools.halfway);
        self.target.is_reached = true;
        tools.write_knot(simd, &self.target, self.spline.snap());
        self.restart(simd, tools);
    }

    #[inline(always)]
    pub fn begin_period<S: Simd>(
        &mut self,
        simd: S,
        design: &mut impl VoiceDesign<Aim = Aim>,
        tools: &mut VoiceTools,
    ) {
        if self.is_asleep() {
            if design.aim().is_none() {
                self.mute_at_once();
            }
            return;
        }
        if !self.spline.is_due() {
            return self.spline.advance();
        }
        let wanted = design.aim().map_or(VoiceState::Muted, VoiceState::Heard);
        let is_new = wanted != self.state;
        if !is_new && self.target.is_reached {
            return self.spline.advance();
        }
        let was_sounding = self.is_sounding();
        self.state = wanted;
        if is_new {
            self.target.renew(design, tools.format, &tools.interpolator, &mut tools.halfway);
        } else {
            self.target.is_reached = true;
        }
        if !was_sounding {
            // It fades in from silence, in its new place.
            tools.halfway.delays = self.target.last.delays;
            let silence = self.spline.snap();
            if tools.format.is_binaural() {
                silence.spectra.fill(0.0);
            } else {
                tools.halfway.take_filter_of(&self.target.last);
                tools.write_knot(simd, &self.target, silence);
                *silence.gains = NO_GAINS;
            }
            silence.presence = 0.0;
            silence.delays = self.target.last.delays;
            self.restart(simd, tools);
        }
        tools.write_knot(simd, &self.target, self.spline.retarget());
    }

    /// Plays `input`, which fills a `span` of the present period, if the voice is sounding.
    #[inline(always)]
    pub fn play<S: Simd>(
        &mut self,
        simd: S,
        input: &[f32],
        span: Range<usize>,
        tools: &mut VoiceTools,
        bus: &mut VoiceBus,
    ) {
        if !self.is_sounding() {
            return;
        }
        if span.start == 0 {
            // With many voices, doing this as the period ends would fetch each line twice.
            self.input.advance();
            if tools.format.is_binaural() {
                self.filters.begin_period(simd, &self.spline, &tools.spectral);
            } else {
                self.encoder.begin_period(simd, &self.spline, &mut self.filters, &tools.spectral);
            }
            self.presence[0] = self.presence[1];
            if self.spline.is_changing() {
                self.presence[1] = self.spline.blend().presence();
            }
        }
        if copy_sanitised(simd, self.input.open(span.clone()), input) {
            self.quiet_frames = 0;
        }
        if tools.format.is_binaural() {
            let extent = Extent::of(&span, self.grid);
            self.filters.render(simd, &self.input, extent, &mut tools.spectral, &mut bus.sums);
        } else {
            if self.encoder.is_filtered() {
                tools.encoding.filter(simd, &self.filters, &self.input, &span, &mut tools.spectral);
            }
            self.encoder.render(simd, self.input.present(), span, &tools.encoding, &mut bus.field);
            bus.has_encoded = true;
        }
    }

    /// Does all that a `span` needs, for a voice whose design changes only as a period begins.
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        design: &mut impl VoiceDesign<Aim = Aim>,
        input: &[f32],
        span: Range<usize>,
        tools: &mut VoiceTools,
        bus: &mut VoiceBus,
    ) {
        if span.start == 0 {
            self.begin_period(simd, design, tools);
        }
        if self.is_asleep() && onset(input).is_some() {
            self.wake(simd, design, tools);
        }
        self.play(simd, input, span.clone(), tools, bus);
        if span.end == self.grid.period {
            self.end_period(false);
        }
    }

    /// This period's input, if it is being heard.
    #[inline(always)]
    pub fn heard(&self) -> Option<VoiceInput<'_>> {
        self.is_sounding()
            .then(|| VoiceInput { samples: self.input.present(), presence: self.presence })
    }

    /// It falls asleep if nothing is left to hear, unless more `is_coming`.
    #[inline(always)]
    pub fn end_period(&mut self, is_coming: bool) {
        if !self.is_sounding() {
            return;
        }
        self.quiet_frames += self.grid.period;
        if self.quiet_frames >= self.grid.period + self.grid.reach() && !is_coming {
            self.sleep();
        }
    }

    /// For a voice that is asleep, and so has nothing to fade.
    pub fn mute_at_once(&mut self) {
        self.state = VoiceState::Muted;
        self.target.last.values.fill(0.0);
        self.target.last.presence = 0.0;
        *self.target.last.gains = NO_GAINS;
        self.target.is_reached = true;
        self.spline.snap();
        self.filters.stop();
        self.encoder.stop();
    }

    /// Forgets all sound, and takes up the spline where it rests.
    #[inline(always)]
    fn restart<S: Simd>(&mut self, simd: S, tools: &VoiceTools) {
        self.quiet_frames = 0;
        self.presence = [self.spline.blend().presence(); 2];
        self.input.clear();
        self.filters.restart(simd, &self.spline, &tools.spectral);
        if tools.format.is_binaural() {
            self.encoder.stop();
        } else {
            self.encoder.restart(&self.spline);
        }
    }
}
