use super::ambisonics::Decoders;
use super::ear_delay::Interpolator;
use super::filters::Filters;
use crate::hrtf::HrtfSet;

/// An HRTF as filters for one sample rate. It never changes, so renderers can share it.
pub struct FilterBank {
    pub(super) filters: Filters,
    pub(super) decoders: Decoders,
}

impl FilterBank {
    pub fn new(hrtf: &HrtfSet, rate: f32) -> Self {
        let filters = Filters::new(hrtf, rate);
        let decoders = Decoders::new(&filters, &Interpolator::new(rate), rate);
        Self { filters, decoders }
    }

    /// The taps of each filter.
    pub fn length(&self) -> usize {
        self.filters.length
    }
}
