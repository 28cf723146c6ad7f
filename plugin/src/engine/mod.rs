//! The audio thread. Nothing here allocates, frees, locks, logs or waits, once it is made.

mod arrangement;
mod fade;
pub mod live;
mod player;
mod stimuli;
pub mod supply;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use earprint_core::Error;
use earprint_core::hrtf::RATES;
use earprint_core::render::{Headphones, MAX_SOURCES, Renderer, TICK, Tick};
use nice_plug::prelude::ProcessStatus;

use self::arrangement::Arrangement;
use self::fade::Fade;
use self::stimuli::{Position, Stimuli};
use crate::Instance;
use crate::engine::supply::Prepared;
use crate::host::parameters::Layout;
use crate::services::analysis::Tap;

const CROSSFADE_SECONDS: f32 = 0.01;
/// Below -80 dB the meters show nothing, so the editor can rest.
const AUDIBLE: f32 = 1e-4;
/// Covers a headphone correction's ringing.
const EXTRA_TAIL_SECONDS: f32 = 0.1;

pub struct Engine {
    prepared: Arc<Prepared>,
    arrangement: Arrangement,
    renderer: Renderer,
    stimuli: Stimuli,
    headphones: Headphones,
    tap: Tap,
    /// The rendered track, the unprocessed first two channels, and the unprocessed others.
    track: Fade,
    dry: Fade,
    others: Fade,
    inputs: usize,
}

/// The two ears for part of a tick: as heard, and without the room.
#[derive(Clone, Copy)]
struct Mix {
    ears: [Tick; 2],
    direct: [Tick; 2],
}

impl Engine {
    /// Has the saved state's filters ready when it returns. `None` at a rate that cannot be played.
    pub fn new(instance: &Instance, inputs: usize, rate: f32) -> Option<Self> {
        if !RATES.contains(&(rate as u32)) {
            instance.tell(Err(Error::new(format!(
                "The sample rate is {rate} Hz, outside {} to {} Hz.",
                RATES.start(),
                RATES.end()
            ))));
            return None;
        }
        instance.live.inputs.store(inputs, Relaxed);
        Some(Self {
            prepared: instance.supply.prepare(instance, Some(rate)),
            arrangement: Arrangement::new(inputs),
            renderer: Renderer::new(inputs, rate),
            stimuli: Stimuli::new(rate),
            headphones: Headphones::new(rate),
            tap: instance.analysis.new_tap(rate),
            track: Fade::new(CROSSFADE_SECONDS, rate),
            dry: Fade::new(CROSSFADE_SECONDS, rate),
            others: Fade::new(CROSSFADE_SECONDS, rate),
            inputs,
        })
    }

    pub fn reset(&mut self) {
        self.renderer.reset();
        self.stimuli.reset();
        self.headphones.reset();
        [&mut self.track, &mut self.dry, &mut self.others].into_iter().for_each(Fade::reset);
    }

    /// Works in place, on at least two channels.
    pub fn process(
        &mut self,
        instance: &Instance,
        channels: &mut [&mut [f32]],
        position: Position,
    ) -> ProcessStatus {
        let (parameters, live) = (&instance.parameters, &instance.live);
        let frames = channels.first().map_or(0, |channel| channel.len());
        if frames == 0 || channels.len() < self.inputs.max(2) {
            return ProcessStatus::Normal;
        }
        if let Some(update) = instance.supply.take_update() {
            self.prepared = update;
        }
        self.arrangement.update(parameters, &self.prepared);
        self.stimuli.update(instance, &self.prepared, position, frames);
        self.stimuli.loop_file(&self.prepared, &mut channels[..self.inputs]);
        if let ([left, right, ..], 1) = (&mut *channels, self.inputs) {
            right.copy_from_slice(left);
        }
        let (is_bypassed, is_replaced) = (parameters.bypass.value(), self.stimuli.replaces_track());
        let is_passed =
            parameters.binaural_input.value() || parameters.layout.value() == Layout::HearingAid;
        self.track.aim(!is_replaced);
        self.dry.aim(is_bypassed || (is_passed && !is_replaced));
        self.others.aim(is_bypassed);

        let mut loudest = self.meter(&channels[..self.inputs], &live.input_peaks);
        if loudest > AUDIBLE
            && !is_replaced
            && let Some(angles) = self.arrangement.heard()
        {
            live.heard.store(self.prepared.heads[parameters.condition() as usize].0, angles);
        }
        let mut start = 0;
        while start < frames {
            let span = start..frames.min(start + self.renderer.frames_left_in_tick());
            start = span.end;
            self.render(instance, channels, span);
        }
        loudest = loudest.max(self.meter(&channels[..2], &live.output_peaks));
        live.repaint.request_repaint_with(loudest > AUDIBLE);
        match is_replaced {
            true => ProcessStatus::KeepAlive,
            false => ProcessStatus::Tail(
                (self.renderer.tail_frames(&self.arrangement.scene) as f32
                    + EXTRA_TAIL_SECONDS * self.prepared.rate) as u32,
            ),
        }
    }

    fn render(&mut self, instance: &Instance, channels: &mut [&mut [f32]], span: Range<usize>) {
        let (frames, scene) = (span.len(), &self.arrangement.scene);
        let mut inputs = [&[][..]; MAX_SOURCES];
        inputs
            .iter_mut()
            .zip(&*channels)
            .for_each(|(input, channel)| *input = &channel[span.clone()]);
        let bank = &self.prepared.heads[instance.parameters.condition() as usize].1.bank;
        let rendered = self.renderer.render(bank, scene, &inputs[..self.inputs], 0..frames);
        let mut mix = Mix { ears: [[0.0; TICK]; 2], direct: [[0.0; TICK]; 2] };
        mix.add(&rendered, &self.track.next(frames));
        self.stimuli.render(
            instance,
            &self.prepared,
            &self.arrangement,
            [inputs[0], inputs[1]],
            &mut mix,
        );
        let [left, right] = &mut mix.ears;
        self.headphones
            .process(&self.prepared.equaliser, [&mut left[..frames], &mut right[..frames]]);

        let (dry, others) = (self.dry.next(frames), self.others.next(frames));
        let taps_render = self.prepared.taps_output && !self.dry.is_on();
        match (self.stimuli.is_blind(), taps_render) {
            (true, _) => self.tap.write(&[], frames),
            (false, true) => self.tap.write(&[&mix.direct[0], &mix.direct[1]], frames),
            (false, false) => self.tap.write(&inputs[..channels.len().min(4)], frames),
        }
        for (index, channel) in channels.iter_mut().enumerate() {
            let samples = &mut channel[span.clone()];
            match mix.ears.get(index) {
                Some(wet) => crossfade(samples, wet, &dry),
                None if others[0] == 0.0 && others[frames - 1] == 0.0 => samples.fill(0.0),
                None => crossfade(samples, &[0.0; TICK], &others),
            }
        }
    }

    /// Returns the highest level. The meters stay still while they could give a trial away.
    fn meter(&self, channels: &[&mut [f32]], peaks: &[crate::engine::live::Peak]) -> f32 {
        let levels = channels.iter().zip(peaks).filter(|_| !self.stimuli.is_blind()).map(
            |(channel, peak)| {
                let level = f32::from_bits(
                    channel.iter().fold(0, |most, sample| most.max(sample.abs().to_bits() as i32))
                        as u32,
                )
                .min(1e3);
                peak.raise(level);
                level
            },
        );
        levels.fold(0.0, f32::max)
    }
}

impl Mix {
    fn add(&mut self, rendered: &earprint_core::render::Rendered, gains: &Tick) {
        for (sums, samples) in self
            .ears
            .iter_mut()
            .zip(rendered.ears)
            .chain(self.direct.iter_mut().zip(rendered.direct))
        {
            sums.iter_mut()
                .zip(samples)
                .zip(gains)
                .for_each(|((sum, sample), gain)| *sum += gain * sample);
        }
    }
}

/// At a share of 1 the input stays exactly as it is, unless it is not a number.
fn crossfade(input: &mut [f32], wet: &Tick, input_shares: &Tick) {
    for ((sample, wet), share) in input.iter_mut().zip(wet).zip(input_shares) {
        *sample = (1.0 - share) * wet + share * if sample.is_finite() { *sample } else { 0.0 };
    }
}
