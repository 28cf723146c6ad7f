//! Takes the output from one format to another without a click. The ears and a field share their
//! channels, so one fades out before the other fades in. Between two orders only the channels that
//! one of them lacks are faded.

use earprint_core::render::{MAX_ORDER, OutputFormat, Tick};

use super::fade::{Fade, ease};

const FADE_SECONDS: f32 = 0.08;

pub struct Delivery {
    ears: Fade,
    /// For the channels of each degree of a field.
    degrees: [Fade; MAX_ORDER + 1],
}

impl Delivery {
    pub fn new(rate: f32) -> Self {
        let fade = || Fade::new(FADE_SECONDS, rate);
        Self { ears: fade(), degrees: std::array::from_fn(|_| fade()) }
    }

    pub fn reset(&mut self) {
        self.ears.reset();
        self.degrees.iter_mut().for_each(Fade::reset);
    }

    /// Makes for the `wanted` format, or for silence. Returns the format to render meanwhile.
    pub fn steer(&mut self, wanted: Option<OutputFormat>) -> OutputFormat {
        let has_ears = self.ears.gain() > 0.0;
        let has_field = self.degrees[0].gain() > 0.0;
        self.ears.aim(wanted == Some(OutputFormat::Binaural) && !has_field);
        for (degree, fade) in self.degrees.iter_mut().enumerate() {
            let is_wanted =
                matches!(wanted, Some(OutputFormat::Ambix { order }) if degree <= order);
            fade.aim(is_wanted && !has_ears);
        }
        if self.ears.is_heard() {
            return OutputFormat::Binaural;
        }
        OutputFormat::Ambix {
            order: self.degrees.iter().rposition(Fade::is_heard).unwrap_or(0).max(1),
        }
    }

    /// The gains of the ears' next `frames`, or `None` if all are one.
    pub fn ear_gains(&mut self, frames: usize) -> Option<Tick> {
        next_gains(&mut self.ears, frames)
    }

    /// The same for a `degree` of the field.
    pub fn field_gains(&mut self, degree: usize, frames: usize) -> Option<Tick> {
        next_gains(&mut self.degrees[degree], frames)
    }
}

fn next_gains(fade: &mut Fade, frames: usize) -> Option<Tick> {
    (!fade.is_on() || fade.gain() < 1.0).then(|| fade.next(frames).map(ease))
}

pub fn apply_gains(samples: &mut [f32], gains: Option<&Tick>) {
    if let Some(gains) = gains {
        samples.iter_mut().zip(gains).for_each(|(sample, gain)| *sample *= gain);
    }
}
