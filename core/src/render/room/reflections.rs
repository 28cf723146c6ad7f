//! A source's first reflection from each wall of a box, by the method of images.

use crate::SPEED_OF_SOUND;
use crate::geometry::{Direction, Vector};
use crate::render::ambisonics::ROOM_FIELD_CHANNELS;
use crate::render::lines::Ring;
use crate::render::{
    Placement, RAMP, RoomSettings, Signal, TICK, Tick, spherical_harmonics, ticks,
};

/// There and back along the largest room.
pub const LONGEST_SECONDS: f32 = 2.0 * *RoomSettings::SIZES.end() / SPEED_OF_SOUND;

/// Length, width and height, in proportions that keep the echoes apart.
const SHAPE: [f32; 3] = [1.0, 0.77, 0.5];
/// The listener's place as a share of each, off centre for the same reason.
const SEAT: [f32; 3] = [0.41, 0.46, 0.38];
const REFLECTIVITY: f32 = 0.8;
/// A moving reflection fades from one whole delay to the next, since a glide would detune it.
const FADE_SECONDS: f32 = 0.04;

#[derive(Clone, Copy, Default)]
struct Pattern {
    /// The delay and the Ambisonic gains of each wall's reflection.
    walls: [(usize, [f32; ROOM_FIELD_CHANNELS]); 6],
    /// The delay and the gain into the reverberation.
    late: (usize, f32),
}

pub struct Reflections {
    line: Ring,
    /// The signal and the size that `to` was made for; `None` while the line is empty.
    aim: Option<(Signal, f32)>,
    from: Pattern,
    to: Pattern,
    fade_ticks: usize,
    ticks_done: usize,
    rate: f32,
}

impl Reflections {
    pub fn new(rate: f32) -> Self {
        let (line, fade_ticks) =
            (Ring::new((LONGEST_SECONDS * rate) as usize + TICK), ticks(FADE_SECONDS, rate));
        Self {
            line,
            aim: None,
            from: Pattern::default(),
            to: Pattern::default(),
            fade_ticks,
            ticks_done: fade_ticks,
            rate,
        }
    }

    pub fn reset(&mut self) {
        self.line.clear();
        self.aim = None;
    }

    #[inline(always)]
    pub fn hear(&mut self, tick: &Tick) {
        self.line.write(tick);
        self.line.advance();
    }

    /// Adds this tick to the `bus` and the `send`. Returns whether there was anything to add.
    #[inline(always)]
    pub fn render(
        &mut self,
        signal: Signal,
        room: &RoomSettings,
        bus: &mut [Tick; ROOM_FIELD_CHANNELS],
        send: &mut Tick,
    ) -> bool {
        if self.line.is_empty() {
            self.aim = None;
            return false;
        }
        let aim = Some((signal, room.size_metres));
        if self.aim.is_none() || (self.aim != aim && self.ticks_done == self.fade_ticks) {
            self.ticks_done = if self.aim.is_none() { self.fade_ticks } else { 0 };
            let pattern = if let Signal::Point(source) = signal {
                Pattern::new(source, room.size_metres, self.rate)
            } else {
                Pattern::default()
            };
            (self.from, self.to, self.aim) = (self.to, pattern, aim);
        }
        if self.ticks_done == self.fade_ticks {
            self.to.add(&self.line, &[1.0; TICK], bus, send);
            return true;
        }
        let (mut rising, mut falling) = (RAMP, RAMP);
        for (rising, falling) in rising.iter_mut().zip(&mut falling) {
            let done = (self.ticks_done as f32 + *rising) / self.fade_ticks as f32;
            *rising = done * done * (3.0 - 2.0 * done);
            *falling = 1.0 - *rising;
        }
        self.from.add(&self.line, &falling, bus, send);
        self.to.add(&self.line, &rising, bus, send);
        self.ticks_done += 1;
        true
    }
}

impl Pattern {
    fn new(source: Placement, size_metres: f32, rate: f32) -> Self {
        let wall =
            |index: usize| size_metres * SHAPE[index / 2] * ((index % 2) as f32 - SEAT[index / 2]);
        // A source beyond a wall reflects as if it stood just inside, but keeps its low level.
        let toward = source.direction.vector();
        let reach = (0..6)
            .map(|index| 0.9 * wall(index) / toward[index / 2])
            .filter(|&metres| metres > 0.0);
        let inside = reach.fold(source.distance_metres, f32::min);
        let (position, gain) = (toward * inside, source.gain * inside / source.distance_metres);
        let delay = |metres: f32| ((metres / SPEED_OF_SOUND * rate) as usize).max(TICK);
        let walls = std::array::from_fn(|index| {
            let mut image: Vector = position;
            image[index / 2] = 2.0 * wall(index) - position[index / 2];
            let harmonics =
                spherical_harmonics(Direction::from_vector(image).unwrap_or(source.direction));
            (
                delay(image.norm() - inside),
                std::array::from_fn(|channel| {
                    harmonics[channel] * gain * REFLECTIVITY / image.norm()
                }),
            )
        });
        // Reverberation is as loud everywhere in a room, which is what makes distance audible.
        let late = (
            delay(0.5 * size_metres),
            source.gain / (source.distance_metres / size_metres).max(1.0).sqrt(),
        );
        Self { walls, late }
    }

    #[inline(always)]
    fn add(
        &self,
        line: &Ring,
        fade: &Tick,
        bus: &mut [Tick; ROOM_FIELD_CHANNELS],
        send: &mut Tick,
    ) {
        let mut echoes = [*fade; 6];
        for (echo, (delay, _)) in echoes.iter_mut().zip(&self.walls) {
            for (echo, sample) in echo.iter_mut().zip(line.read(*delay)) {
                *echo *= sample;
            }
        }
        for (channel, sums) in bus.iter_mut().enumerate() {
            let mut sum = *sums;
            for (echo, (_, gains)) in echoes.iter().zip(&self.walls) {
                for (sum, echo) in sum.iter_mut().zip(echo) {
                    *sum += gains[channel] * echo;
                }
            }
            *sums = sum;
        }
        for ((send, sample), fade) in send.iter_mut().zip(line.read(self.late.0)).zip(fade) {
            *send += self.late.1 * fade * sample;
        }
    }
}
