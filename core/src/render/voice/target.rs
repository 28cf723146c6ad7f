//! The filter that a voice is making for.

use super::encoder::{Encoding, FieldGains, NO_GAINS};
use crate::render::lines::Interpolator;
use crate::render::{OutputFormat, TimeGrid};
use crate::simd::Buffer;

/// The fewest taps that a filter can have.
pub const SHORTEST_FILTER: usize = 16;

/// Works out the filter for a voice.
pub trait VoiceDesign {
    /// Everything that the filter depends on, so that it is designed only when that changes.
    type Aim: Copy + PartialEq;

    /// `None` for a voice that is muted.
    fn aim(&self) -> Option<Self::Aim>;

    /// Writes the taps of both ears, from the first.
    fn write(
        &mut self,
        aim: Self::Aim,
        interpolator: &Interpolator,
        taps: &mut [[f32; 2]],
    ) -> TapLayout;

    /// The same while the output is a field. Any taps are those of the middle and the side.
    fn encode(&mut self, aim: Self::Aim, taps: &mut [[f32; 2]]) -> Encoding;
}

/// What a design says about the taps that it has written.
pub struct TapLayout {
    /// How many there are: a multiple of 16.
    pub length: usize,
    /// Each ear's delay in samples, after which the interpolator's look-ahead is added. `None` if
    /// the taps hold their own delays.
    pub delays: Option<[f32; 2]>,
}

/// A filter for each ear.
pub struct Taps {
    /// Those of both ears in turn, with room for the longest filter.
    pub values: Buffer,
    /// How many of each ear's are not zero.
    pub length: usize,
    /// Each ear's delay, in samples.
    pub delays: [f32; 2],
    /// One for a design and zero for none. In a blend of the two it is the share of the design.
    pub presence: f32,
    /// Only a field has these two.
    pub gains: Box<FieldGains>,
    pub is_filtered: bool,
}

impl Taps {
    pub fn silent(grid: TimeGrid) -> Self {
        Self {
            values: Buffer::zeros(2 * grid.reach()),
            length: SHORTEST_FILTER,
            delays: [0.0; 2],
            presence: 0.0,
            gains: Box::new(NO_GAINS),
            is_filtered: false,
        }
    }

    /// In a field it is the gains that fade a voice in and out. Its filter must stay, or the
    /// unfiltered sound would be heard for a moment.
    pub fn take_filter_of(&mut self, other: &Self) {
        self.values[..2 * other.length].copy_from_slice(&other.values[..2 * other.length]);
        self.length = other.length;
        self.is_filtered = other.is_filtered;
    }
}

/// A spline's next knot is halfway between the last two designs. That takes out the quickest
/// wiggles of a move, which would come back as artefacts, and costs least while they are taps.
pub struct TargetFilter {
    pub last: Taps,
    /// The samples by which the taps begin late.
    pub lead: usize,
    /// Whether the spline has been given the last design itself.
    pub is_reached: bool,
}

impl TargetFilter {
    pub fn new(grid: TimeGrid) -> Self {
        Self { last: Taps::silent(grid), lead: 0, is_reached: true }
    }

    /// Takes a new design, and writes the knot that is `halfway` to it.
    #[inline(always)]
    pub fn renew(
        &mut self,
        design: &mut impl VoiceDesign,
        format: OutputFormat,
        interpolator: &Interpolator,
        halfway: &mut Taps,
    ) {
        let aim = design.aim();
        let shape = match aim {
            _ if !format.is_binaural() => Some(self.renew_encoding(design, halfway)),
            Some(aim) => Some(design.write(aim, interpolator, halfway.values.as_chunks_mut().0)),
            None => None,
        };
        let last = &mut self.last;
        let taps = halfway.values.as_chunks_mut::<2>().0;
        let presence = f32::from(aim.is_some());
        let mut length = 0;
        let mut delays = last.delays;
        if let Some(shape) = shape {
            length = shape.length;
            delays = shape.delays.unwrap_or_default();
            self.lead = if shape.delays.is_some() { interpolator.look_ahead } else { 0 };
        }
        halfway.length = length.max(last.length);
        if length < halfway.length {
            taps[length..halfway.length].fill([0.0; 2]);
        }
        halfway.delays = delays;
        average(&mut halfway.values[..2 * halfway.length], &mut last.values);
        average(&mut halfway.delays, &mut last.delays);
        halfway.presence = 0.5 * (presence + last.presence);
        last.presence = presence;
        last.length = length.max(SHORTEST_FILTER);
        self.is_reached = false;
    }

    /// Does the same for a field's gains, and writes the new design's own taps.
    #[inline(always)]
    fn renew_encoding(&mut self, design: &mut impl VoiceDesign, halfway: &mut Taps) -> TapLayout {
        if let Some(aim) = design.aim() {
            let encoding = design.encode(aim, halfway.values.as_chunks_mut().0);
            *halfway.gains = encoding.gains;
            halfway.length = encoding.length;
            halfway.is_filtered = encoding.length > 0;
            // The input itself goes past the filter.
            halfway.values[0] -= 1.0;
        } else {
            *halfway.gains = NO_GAINS;
            halfway.take_filter_of(&self.last);
        }
        average(halfway.gains.as_flattened_mut(), self.last.gains.as_flattened_mut());
        halfway.is_filtered |= std::mem::replace(&mut self.last.is_filtered, halfway.is_filtered);
        TapLayout { length: halfway.length, delays: None }
    }
}

/// Keeps the `new` values as the `last`, and leaves the means of the two in their place.
#[inline(always)]
fn average(new: &mut [f32], last: &mut [f32]) {
    for (new, last) in new.iter_mut().zip(last) {
        *new = 0.5 * (*new + std::mem::replace(last, *new));
    }
}
