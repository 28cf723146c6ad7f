//! A feedback delay network, after Jot and Chaigne, "Digital delay networks for designing
//! artificial reverberators".

use std::f32::consts::TAU;

use pulp::Simd;

use crate::dsp::db_to_gain;
use crate::render::delay_lines::{Ring, is_silent};
use crate::render::{RoomSettings, TICK, Tick};

const LINES: usize = 16;
const LINE_MS: [f32; LINES] = [
    11.3, 12.9, 14.3, 15.7, 17.9, 19.3, 21.1, 23.3, 25.7, 27.7, 30.1, 33.1, 35.9, 38.9, 42.1, 45.7,
];
/// These signs have an even spectrum under the Hadamard mix, so every line is fed alike.
const INPUT_SIGNS: u16 = 0b0111_1000_1000_1000;
/// All-passes that thicken the first echoes.
const DIFFUSER_MS: [f32; 3] = [1.7, 2.9, 4.7];
const DIFFUSION: f32 = 0.6;
/// Walls and air take the top off what goes in.
const INPUT_LOW_PASS_HZ: f32 = 6000.0;
/// At 24 kHz each pass loses this many times as much; at 8 kHz the decay is 15% shorter.
const TREBLE_LOSS: f32 = 1.7;
/// At the full amount, against the direct sound at 1 m, whatever the decay.
const LEVEL_DB: f32 = -3.0;

pub struct Reverberation {
    lines: [(Ring, usize); LINES],
    diffusers: [(Ring, usize); 3],
    low_pass: f32,
    /// The decay that the gains were made for; `None` while all is silent.
    decay_seconds: Option<f32>,
    /// For each line, the weights of two neighbouring samples.
    losses: [[f32; 2]; LINES],
    input_gain: f32,
    /// How far the reverberation has fallen since the last input.
    fallen_db: f32,
    rate: f32,
}

impl Reverberation {
    pub fn new(rate: f32) -> Self {
        let line = |ms: f32| {
            let delay = ((ms * rate / 1e3) as usize).max(TICK) | 1;
            (Ring::new(delay + TICK, TICK), delay)
        };
        Self {
            lines: LINE_MS.map(line),
            diffusers: DIFFUSER_MS.map(line),
            low_pass: 0.0,
            decay_seconds: None,
            losses: [[0.0; 2]; LINES],
            input_gain: 0.0,
            fallen_db: 0.0,
            rate,
        }
    }

    pub fn reset(&mut self) {
        self.lines.iter_mut().chain(&mut self.diffusers).for_each(|(line, _)| line.clear());
        (self.low_pass, self.decay_seconds) = (0.0, None);
    }

    /// Writes two unrelated `outputs`. Returns whether there was anything to write.
    #[inline(always)]
    pub fn render<S: Simd>(
        &mut self,
        simd: S,
        input: &Tick,
        room: &RoomSettings,
        outputs: [&mut Tick; 2],
    ) -> bool {
        let [first, second] = outputs;
        *first = [0.0; TICK];
        *second = [0.0; TICK];
        if !is_silent(input) {
            self.fallen_db = 0.0;
        } else if self.decay_seconds.is_none() {
            return false;
        } else if self.fallen_db > 130.0 {
            self.reset();
            return false;
        }
        self.follow(room.decay_seconds);
        let input = self.diffuse(simd, input);
        let spacing = ((self.rate / 48_000.0).round() as usize).max(1);
        let mut mix = [[0.0; TICK]; LINES];
        for ((mix, (line, delay)), losses) in mix.iter_mut().zip(&self.lines).zip(&self.losses) {
            for ((mix, newer), older) in mix
                .iter_mut()
                .zip(line.read::<TICK>(0, *delay))
                .zip(line.read::<TICK>(0, delay + spacing))
            {
                *mix = losses[0] * newer + losses[1] * older;
            }
        }
        hadamard(&mut mix);
        *first = mix[5];
        *second = mix[10];
        for (index, (mix, (line, _))) in mix.iter_mut().zip(&mut self.lines).enumerate() {
            let gain =
                if INPUT_SIGNS >> index & 1 == 0 { self.input_gain } else { -self.input_gain };
            for (mix, input) in mix.iter_mut().zip(&input) {
                *mix += gain * input;
            }
            line.write(simd, 0, mix);
            line.advance();
        }
        true
    }

    /// Moves the decay by at most 2% a tick, which is too little to hear as a step.
    fn follow(&mut self, target: f32) {
        let decay =
            self.decay_seconds.map_or(target, |last| target.clamp(last / 1.02, last * 1.02));
        self.fallen_db += 60.0 * TICK as f32 / (self.rate * decay);
        if self.decay_seconds.replace(decay) == Some(decay) {
            return;
        }
        let gains = self
            .lines
            .each_ref()
            .map(|(_, delay)| db_to_gain(-60.0 * *delay as f32 / (self.rate * decay)));
        // The Hadamard mix is left unscaled, so its factor is taken out here.
        let scale = 0.5 / (LINES as f32).sqrt();
        self.losses = gains
            .map(|gain| [1.0, -1.0].map(|sign| scale * (gain + sign * gain.powf(TREBLE_LOSS))));
        let kept = gains.iter().map(|gain| gain * gain).sum::<f32>() / LINES as f32;
        self.input_gain = db_to_gain(LEVEL_DB) * ((1.0 - kept) / kept).sqrt();
    }

    #[inline(always)]
    fn diffuse<S: Simd>(&mut self, simd: S, input: &Tick) -> Tick {
        let pole = (-TAU * INPUT_LOW_PASS_HZ / self.rate).exp();
        let mut signal = *input;
        // The tiny offset keeps this and everything after it clear of slow denormal numbers.
        for sample in &mut signal {
            self.low_pass = pole * self.low_pass + ((1.0 - pole) * *sample + 1e-20);
            *sample = self.low_pass;
        }
        for (line, delay) in &mut self.diffusers {
            let mut stored: Tick = *line.read(0, *delay);
            for (sample, stored) in signal.iter_mut().zip(&mut stored) {
                let fed = *sample + DIFFUSION * *stored;
                (*sample, *stored) = (*stored - DIFFUSION * fed, fed);
            }
            line.write(simd, 0, &stored);
            line.advance();
        }
        signal
    }
}

#[inline(always)]
fn hadamard(lines: &mut [Tick; LINES]) {
    for half in [1, 2, 4, 8] {
        for group in lines.chunks_exact_mut(2 * half) {
            let (first, second) = group.split_at_mut(half);
            for (a, b) in first.as_flattened_mut().iter_mut().zip(second.as_flattened_mut()) {
                (*a, *b) = (*a + *b, *a - *b);
            }
        }
    }
}
