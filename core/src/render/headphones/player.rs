use super::Equaliser;
use super::equaliser::MAX_STAGES;
use crate::dsp::BiquadState;

const FADE_SECONDS: f32 = 0.03;

struct Running {
    equaliser: Equaliser,
    states: [[BiquadState; 2]; MAX_STAGES],
}

impl Running {
    fn at_rest() -> Box<Self> {
        Box::new(Self { equaliser: Equaliser::default(), states: [Default::default(); MAX_STAGES] })
    }

    fn start(&mut self, equaliser: &Equaliser) {
        self.equaliser = *equaliser;
        self.states.fill(Default::default());
    }

    fn changes_nothing(&self) -> bool {
        self.equaliser.gains == [1.0; 2] && self.equaliser.stages().is_empty()
    }

    fn process(&mut self, ears: [f32; 2]) -> [f32; 2] {
        let mut ears = [0, 1].map(|ear| f64::from(ears[ear]) * self.equaliser.gains[ear]);
        for (biquads, states) in self.equaliser.stages().iter().zip(&mut self.states) {
            // The offset keeps the states from turning denormal, and is too small for an `f32`.
            ears = [0, 1].map(|ear| biquads[ear].process(&mut states[ear], ears[ear] + 1e-100));
        }
        ears.map(|sample| if sample.abs() < 1e-30 { 0.0 } else { sample as f32 })
    }
}

/// Applies an equaliser to both ears, and fades to any other that it is given.
pub struct Headphones {
    current: Box<Running>,
    previous: Box<Running>,
    /// Before the first sample there is nothing to fade from.
    has_begun: bool,
    fade_frames: usize,
    frames_left: usize,
}

impl Headphones {
    pub fn new(rate: f32) -> Self {
        Self {
            current: Running::at_rest(),
            previous: Running::at_rest(),
            has_begun: false,
            fade_frames: (FADE_SECONDS * rate) as usize,
            frames_left: 0,
        }
    }

    pub fn reset(&mut self) {
        self.has_begun = false;
        self.frames_left = 0;
    }

    pub fn process(&mut self, equaliser: &Equaliser, [left, right]: [&mut [f32]; 2]) {
        if !self.has_begun {
            self.current.start(equaliser);
            self.has_begun = true;
        } else if self.frames_left == 0 && self.current.equaliser != *equaliser {
            std::mem::swap(&mut self.current, &mut self.previous);
            self.current.start(equaliser);
            self.frames_left = self.fade_frames;
        }
        if self.frames_left == 0 && self.current.changes_nothing() {
            return;
        }
        for (left, right) in left.iter_mut().zip(right) {
            let mut ears = self.current.process([*left, *right]);
            if self.frames_left > 0 {
                let old = self.previous.process([*left, *right]);
                let share = self.frames_left as f32 / self.fade_frames as f32;
                ears = [0, 1].map(|ear| ears[ear] + share * (old[ear] - ears[ear]));
                self.frames_left -= 1;
            }
            [*left, *right] = ears;
        }
    }
}
