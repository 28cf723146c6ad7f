use std::ops::Range;

use pulp::Simd;

use super::kernel::{Tile, convolve, multiply_add, tiles, tiles_mut};
use super::lines::{History, is_silent, sanitise};
use super::spline::Spline;
use super::{RAMP, TICK, Tick};

/// Works out the filters for a voice.
pub trait Design {
    /// Everything that the filters depend on, so that they are designed only when it changes.
    type Aim: Copy + PartialEq;

    fn aim(&self) -> Self::Aim;
    /// How many inputs are heard.
    fn channels(&self) -> usize;
    /// How many taps of each filter are not zero.
    fn length(&self) -> usize;
    /// Writes the taps of both ears for each channel, and each ear's delay in samples.
    fn write(&mut self, taps: &mut [[f32; 2]], delays: &mut [f32; 2]);
}

/// Filters from some inputs to the two ears, which follow their design smoothly. A voice whose
/// inputs are silent sleeps, and wakes with the design of that moment.
pub struct Voice<Aim> {
    inputs: Vec<History>,
    /// The taps that each filter has room for.
    capacity: usize,
    /// The two delays, then the taps.
    spline: Spline,
    /// `None` while asleep.
    aim: Option<Aim>,
    /// These two include what is still fading out.
    channels: usize,
    length: usize,
    quiet_ticks: usize,
    /// The ticks of silence after which nothing is left to hear.
    tail_ticks: usize,
}

impl<Aim: Copy + PartialEq> Voice<Aim> {
    /// `later_delay` is how long the output may be held up after the filters.
    pub fn new(channels: usize, length: usize, later_delay: usize, rate: f32) -> Self {
        Self {
            inputs: (0..channels).map(|_| History::new(length)).collect(),
            capacity: length,
            length,
            spline: Spline::new(2 + 2 * channels * length, rate),
            aim: None,
            channels: 0,
            quiet_ticks: 0,
            tail_ticks: (length + later_delay).div_ceil(TICK),
        }
    }

    pub fn is_awake(&self) -> bool {
        self.aim.is_some()
    }

    /// Whether it has faded out, and will fade in when it is next heard.
    #[inline(always)]
    pub fn is_muted(&self) -> bool {
        self.is_awake() && self.channels == 0 && !self.spline.is_moving
    }

    pub fn sleep(&mut self) {
        if self.aim.take().is_some() {
            self.inputs.iter_mut().for_each(History::clear);
        }
    }

    #[inline(always)]
    pub fn begin_tick(&mut self, design: &mut impl Design<Aim = Aim>) {
        let Some(aim) = self.aim else { return };
        let wanted = design.channels().min(self.inputs.len());
        if self.spline.is_due() && aim != design.aim() {
            self.aim = Some(design.aim());
            write(design, self.spline.retarget());
            self.inputs.iter_mut().take(wanted).skip(self.channels).for_each(History::clear);
            (self.channels, self.length) =
                (self.channels.max(wanted), self.length.max(design.length()));
        }
        self.spline.advance(
            2 + 2 * (self.channels * self.capacity).saturating_sub(self.capacity - self.length),
        );
        if !self.spline.is_moving {
            (self.channels, self.length) = (wanted, design.length());
        }
    }

    /// Takes the samples of `span` within this tick, which start at `offset` in the `inputs`.
    #[inline(always)]
    pub fn feed(
        &mut self,
        design: &mut impl Design<Aim = Aim>,
        inputs: &[&[f32]],
        offset: usize,
        span: Range<usize>,
    ) {
        if !self.is_awake() {
            self.channels = design.channels().min(self.inputs.len());
        }
        // A muted voice stays awake at no cost, so that it fades in when it is unmuted.
        let mut is_quiet = self.channels > 0;
        for (history, input) in self.inputs[..self.channels].iter_mut().zip(inputs) {
            let (samples, input) = (history.present(), &input[offset..]);
            // With a length that is known here, the usual case becomes straight-line code.
            is_quiet &= if span.len() == TICK {
                take(samples, &input[..TICK])
            } else {
                take(&mut samples[span.clone()], input)
            };
        }
        if !is_quiet {
            self.quiet_ticks = 0;
            if !self.is_awake() {
                (self.aim, self.length) = (Some(design.aim()), design.length());
                self.spline.snap(|values| write(design, values));
            }
        }
    }

    /// Writes the whole tick, as far as it has been fed, unless there is nothing to hear.
    #[inline(always)]
    pub fn render<S: Simd>(&self, simd: S, mut ears: [&mut Tick; 2]) -> bool {
        if !self.is_awake() || self.channels == 0 {
            return false;
        }
        let Spline { from, to, is_moving, .. } = &self.spline;
        for (tile, ramp) in tiles::<S>(&RAMP).iter().enumerate() {
            let [old, mut new] = if !is_moving {
                [self.filter(simd, [to], tile)[0]; 2]
            } else if S::REGISTER_COUNT >= 32 {
                self.filter(simd, [from, to], tile)
            } else {
                [self.filter(simd, [from], tile)[0], self.filter(simd, [to], tile)[0]]
            };
            for ((ear, new), old) in ears.iter_mut().zip(&mut new).zip(old) {
                for index in (0..new.len()).filter(|_| *is_moving) {
                    new[index] = multiply_add(
                        simd,
                        ramp[index],
                        simd.sub_f32s(new[index], old[index]),
                        old[index],
                    );
                }
                tiles_mut::<S>(ear)[tile] = *new;
            }
        }
        true
    }

    #[inline(always)]
    fn filter<S: Simd, const N: usize>(
        &self,
        simd: S,
        values: [&[f32]; N],
        tile: usize,
    ) -> [[Tile<S>; 2]; N] {
        let mut sums = [[[simd.splat_f32s(0.0); _]; 2]; N];
        for (channel, input) in self.inputs[..self.channels].iter().enumerate() {
            let mut filters = [&[][..]; N];
            for (filter, values) in filters.iter_mut().zip(values) {
                *filter = &values[2..].as_chunks().0[channel * self.capacity..][..self.length];
            }
            convolve(simd, filters, input.window(), tile, &mut sums);
        }
        sums
    }

    /// An ear's delay at the start and the end of this tick.
    #[inline(always)]
    pub fn delay(&self, ear: usize) -> [f32; 2] {
        let Spline { from, to, is_moving, .. } = &self.spline;
        [if *is_moving { from[ear] } else { to[ear] }, to[ear]]
    }

    /// This tick of the first input. `None` if it is not being heard.
    #[inline(always)]
    pub fn heard(&self) -> Option<&Tick> {
        self.inputs[0].window().last_chunk().filter(|_| self.is_awake() && self.channels > 0)
    }

    #[inline(always)]
    pub fn end_tick(&mut self) {
        if self.is_awake() {
            self.inputs[..self.channels].iter_mut().for_each(History::advance);
            self.quiet_ticks += 1;
            if self.quiet_ticks > self.tail_ticks {
                self.sleep();
            }
        }
    }
}

/// Returns whether the samples are silence.
#[inline(always)]
fn take(samples: &mut [f32], input: &[f32]) -> bool {
    for (sample, &new) in samples.iter_mut().zip(input) {
        *sample = sanitise(new);
    }
    is_silent(samples)
}

#[inline(always)]
fn write(design: &mut impl Design, values: &mut [f32]) {
    let (delays, taps) = values.split_first_chunk_mut().expect("the delays come first");
    design.write(taps.as_chunks_mut().0, delays);
}
