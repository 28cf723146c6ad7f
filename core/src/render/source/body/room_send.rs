//! What a source's body does to the sound that the room hears.

use std::f32::consts::TAU;

use super::loss::{DIRECTIVITY_HZ, Loss, OCCLUSION_HZ};
use crate::dsp::db_to_gain;
use crate::render::{Body, TimeGrid};
use crate::simd::Buffer;

/// That of each of the two stages that smooth the gains.
const SMOOTHING_SECONDS: f32 = 0.008;

/// For the occlusion's shelf and the directivity's: the gain of the whole sound, and of its bass.
type Gains = [[f32; 2]; 2];
const OPEN: Gains = [[1.0, 0.0]; 2];

/// Two shelves in turn. Their poles stay where they are, so only gains change.
pub struct RoomSend {
    body: Body,
    /// The target, the two stages of the smoother, and the last of those a period ago.
    gains: [Gains; 4],
    is_in_use: bool,
    /// What has come through each shelf's low-pass.
    basses: [f32; 2],
    poles: [f32; 2],
    output: Buffer,
    grid: TimeGrid,
}

impl RoomSend {
    pub fn new(grid: TimeGrid) -> Self {
        Self {
            body: Body::default(),
            gains: [OPEN; 4],
            is_in_use: false,
            basses: [0.0; 2],
            poles: [OCCLUSION_HZ, DIRECTIVITY_HZ].map(|hz| (-TAU * hz / grid.rate).exp()),
            output: Buffer::zeros(grid.period),
            grid,
        }
    }

    #[inline(always)]
    pub fn is_in_use(&self) -> bool {
        self.is_in_use
    }

    #[inline(always)]
    pub fn snap(&mut self, body: Body) {
        self.aim(body);
        self.gains = [self.gains[0]; 4];
        self.is_in_use = self.gains[0] != OPEN;
        self.basses = [0.0; 2];
    }

    #[inline(always)]
    pub fn begin_period(&mut self, body: Body) {
        self.aim(body);
        if self.is_in_use {
            self.follow();
        }
    }

    #[inline(always)]
    fn aim(&mut self, body: Body) {
        if body.occlusion != self.body.occlusion || body.directivity != self.body.directivity {
            self.body = body;
            let losses = [Loss::of_occlusion_in_room(body), Loss::of_directivity_in_room(body)];
            self.gains[0] = losses.map(shelf_gains);
            self.is_in_use = true;
        }
    }

    fn follow(&mut self) {
        let share = 1.0 - (-self.grid.period_seconds() / SMOOTHING_SECONDS).exp();
        self.gains[3] = self.gains[2];
        for stage in 1..3 {
            let target = self.gains[stage - 1];
            let gains = self.gains[stage].as_flattened_mut();
            for (gain, target) in gains.iter_mut().zip(target.as_flattened()) {
                let has_arrived = (target - *gain).abs() < 1e-6;
                *gain = if has_arrived { *target } else { *gain + share * (target - *gain) };
            }
        }
        self.is_in_use = self.gains != [OPEN; 4];
    }

    /// Filters a whole period.
    pub fn process(&mut self, input: &[f32]) -> &[f32] {
        let [.., end, start] = self.gains;
        let step = (self.grid.period as f32).recip();
        let mut basses = self.basses;
        let mut done = 0.0;
        for (output, &input) in self.output.iter_mut().zip(input) {
            done += step;
            let mut sample = input;
            for shelf in 0..2 {
                let pole = self.poles[shelf];
                // The offset keeps the low-pass clear of slow denormal numbers.
                basses[shelf] = pole * basses[shelf] + ((1.0 - pole) * sample + 1e-20);
                let gain =
                    |of: usize| start[shelf][of] + done * (end[shelf][of] - start[shelf][of]);
                sample = gain(0) * sample + gain(1) * basses[shelf];
            }
            *output = sample;
        }
        self.basses = basses;
        &self.output
    }
}

fn shelf_gains(loss: Loss) -> [f32; 2] {
    let treble = db_to_gain(-loss.bass_db - loss.shelf_db);
    [treble, db_to_gain(-loss.bass_db) - treble]
}
