use super::{Correction, MAX_FILTERS};
use crate::dsp::{Biquad, BiquadState};

const FADE_SECONDS: f32 = 0.03;

/// A correction at one sample rate. The default changes nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Equaliser {
    gain: f64,
    biquads: [Option<Biquad>; MAX_FILTERS],
}

impl Default for Equaliser {
    fn default() -> Self {
        Self { gain: 1.0, biquads: [None; MAX_FILTERS] }
    }
}

impl Equaliser {
    pub fn new(correction: &Correction, rate: f32) -> Self {
        let mut biquads = correction.biquads(rate.into());
        Self {
            gain: 10f64.powf(correction.preamp_db / 20.0),
            biquads: std::array::from_fn(|_| biquads.next()),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Running {
    equaliser: Equaliser,
    states: [[BiquadState; 2]; MAX_FILTERS],
}

impl Running {
    fn process(&mut self, ears: [f32; 2]) -> [f32; 2] {
        let mut ears = ears.map(|sample| f64::from(sample) * self.equaliser.gain);
        for (biquad, states) in
            self.equaliser.biquads.iter().map_while(Option::as_ref).zip(&mut self.states)
        {
            // The offset keeps the states from turning denormal, and is too small for an `f32`.
            ears = [0, 1].map(|ear| biquad.process(&mut states[ear], ears[ear] + 1e-100));
        }
        ears.map(|sample| if sample.abs() < 1e-30 { 0.0 } else { sample as f32 })
    }
}

/// Applies an equaliser to both ears, and fades to any other that it is given.
pub struct Headphones {
    /// `None` before the first sample.
    current: Option<Running>,
    previous: Running,
    fade_frames: usize,
    frames_left: usize,
}

impl Headphones {
    pub fn new(rate: f32) -> Self {
        Self {
            current: None,
            previous: Running::default(),
            fade_frames: (FADE_SECONDS * rate) as usize,
            frames_left: 0,
        }
    }

    pub fn reset(&mut self) {
        (self.current, self.frames_left) = (None, 0);
    }

    pub fn process(&mut self, equaliser: &Equaliser, [left, right]: [&mut [f32]; 2]) {
        let fresh = || Running { equaliser: *equaliser, ..Running::default() };
        let current = self.current.get_or_insert_with(fresh);
        if self.frames_left == 0 && current.equaliser != *equaliser {
            (self.previous, self.frames_left) =
                (std::mem::replace(current, fresh()), self.fade_frames);
        }
        if self.frames_left == 0 && equaliser.gain == 1.0 && equaliser.biquads[0].is_none() {
            return;
        }
        for (left, right) in left.iter_mut().zip(right) {
            let mut ears = current.process([*left, *right]);
            if self.frames_left > 0 {
                let (old, share) = (
                    self.previous.process([*left, *right]),
                    self.frames_left as f32 / self.fade_frames as f32,
                );
                ears = [0, 1].map(|ear| ears[ear] + share * (old[ear] - ears[ear]));
                self.frames_left -= 1;
            }
            [*left, *right] = ears;
        }
    }
}
