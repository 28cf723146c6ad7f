//! A simulated home, for the evaluation and the tests: a phone, two coloured microphones, a room,
//! noise, and clocks that differ.
//!
//! It leaves out the neck bending against the torso, and microphones that sit in the ear but not
//! where the laboratory's did.

mod colour;
mod listener;
mod real_room;

use std::f32::consts::{FRAC_1_SQRT_2, TAU};

use rand::RngExt;

use self::colour::{add_resonances, phone_band};
use self::listener::Listener;
pub use self::listener::StrayMicrophone;
pub use self::real_room::RealRoom;
use super::sweep::SWEEP_SECONDS;
use super::{POSES, Pose, Recording, sweep};
use crate::SPEED_OF_SOUND;
use crate::dsp::{
    Complex, Fourier, Random, convolve, db_to_gain, energy, gaussian, seeded, white_noise,
};
use crate::geometry::{Direction, HeadPose, Vector};
use crate::hrtf::Responses;

const DISTANCE_METRES: f32 = 1.2;
/// The listener sways this far towards the loudspeaker or away, RMS.
const SWAY_METRES: f32 = 0.05;
/// Holds the direct sound, the first reflections and the transducers' ringing.
const EARLY_SECONDS: f32 = 0.04;
/// The diffuse tail: when it starts and ends, its RT60, and its energy against the early part's.
const TAIL_SECONDS: [f32; 2] = [0.015, 0.2];
const RT60_SECONDS: f32 = 0.4;
const TAIL_SHARE: f32 = 0.5;

/// The loudspeaker as the head sees it, or its mirror image in a surface.
#[derive(Clone, Copy)]
struct Image {
    /// Metres towards the loudspeaker, to the left and up.
    place: [f32; 3],
    reflectance: f32,
}

const IMAGES: [Image; 7] = [
    Image { place: [DISTANCE_METRES, 0.0, 0.0], reflectance: 1.0 },
    Image { place: [DISTANCE_METRES, 0.0, -2.4], reflectance: 0.8 },
    Image { place: [DISTANCE_METRES, 0.0, 2.6], reflectance: 0.9 },
    Image { place: [DISTANCE_METRES, 3.2, 0.0], reflectance: 0.9 },
    Image { place: [DISTANCE_METRES, -3.8, 0.0], reflectance: 0.9 },
    Image { place: [DISTANCE_METRES + 1.6, 0.0, 0.0], reflectance: 0.9 },
    Image { place: [-DISTANCE_METRES - 3.6, 0.0, 0.0], reflectance: 0.9 },
];

/// One way from the loudspeaker to the head.
struct SoundPath {
    /// From the head to where the sound seems to come from, in metres.
    vector: Vector,
    gain: f32,
    /// At 1 the treble falls from 4 kHz on, and at 0 not at all.
    dullness: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Conditions {
    /// The RMS angle between the pose that is asked for and the one that is held.
    pub pose_error_degrees: f32,
    /// How far below the ears a desk lies between the listener and the loudspeaker.
    pub desk_metres: Option<f32>,
    /// The desk's echo against the direct sound, at all frequencies.
    pub desk_gain: f32,
    /// How far above the ears the loudspeaker stands, as the listener sees it.
    pub loudspeaker_degrees: f32,
    /// How far the head turns during each sweep.
    pub movement_degrees: f32,
    pub stray: Option<StrayMicrophone>,
    /// The level of the sweeps over pink noise, in a recording.
    pub snr_db: f32,
    /// How much faster the player's clock runs than the recorder's.
    pub clock_ppm: f64,
    /// The silence between two sweeps of a recording.
    pub gap_seconds: f32,
}

impl Default for Conditions {
    fn default() -> Self {
        Self {
            pose_error_degrees: 5.0,
            desk_metres: None,
            desk_gain: 0.7,
            loudspeaker_degrees: 0.0,
            movement_degrees: 0.0,
            stray: None,
            snr_db: 30.0,
            clock_ppm: 100.0,
            gap_seconds: 0.25,
        }
    }
}

pub struct Home<'a> {
    listener: Listener<'a>,
    rate: f32,
    /// In place of the phone and the simulated room.
    real_room: Option<&'a RealRoom>,
    conditions: Conditions,
    random: Random,
    fourier: Fourier,
    microphones: [Vec<Complex>; 2],
    /// The phone's response times each microphone's.
    transducers: [Vec<Complex>; 2],
}

impl<'a> Home<'a> {
    pub fn new(head: &'a Responses, conditions: Conditions, seed: u64) -> Self {
        let mut random = seeded(seed);
        let fourier = Fourier::new(((EARLY_SECONDS * head.rate) as usize).next_power_of_two());
        let hz: Vec<_> =
            (0..fourier.bins()).map(|bin| bin as f32 * head.rate / fourier.size() as f32).collect();
        let mut phone: Vec<_> = hz.iter().map(|&hz| phone_band(hz)).collect();
        add_resonances(&mut phone, &hz, 5, 8.0, &mut random);
        let microphones = [0, 1].map(|_| {
            let gain = db_to_gain(random.random_range(-2.0..2.0));
            let mut microphone = vec![Complex::from(gain); hz.len()];
            add_resonances(&mut microphone, &hz, 3, 3.0, &mut random);
            microphone
        });
        Self {
            listener: Listener::new(head, conditions.stray, fourier.clone()),
            rate: head.rate,
            real_room: None,
            conditions,
            random,
            fourier,
            transducers: microphones.each_ref().map(|microphone| product(microphone, &phone)),
            microphones,
        }
    }

    pub fn move_to(&mut self, room: &'a RealRoom) {
        self.real_room = Some(room);
    }

    /// From the loudspeaker to the two microphones, for one attempt to hold `pose`.
    pub fn response(&mut self, pose: &Pose) -> [Vec<f32>; 2] {
        let deviation = self.conditions.pose_error_degrees * FRAC_1_SQRT_2;
        let [yaw, pitch, roll] = [0; 3].map(|_| deviation * gaussian(&mut self.random));
        let held = pose.head().then(HeadPose::new(yaw, pitch, roll));
        let response = match self.real_room {
            Some(room) => [0, 1].map(|ear| self.in_real_room(room, held, ear)),
            None => self.in_simulated_room(held),
        };
        self.listener.sweeps += 1;
        response
    }

    fn in_real_room(&self, room: &RealRoom, held: HeadPose, ear: usize) -> Vec<f32> {
        let heard = room.parts().iter().map(|part| {
            let hrtf = self.listener.spectrum(ear, held.to_head(part.direction));
            let filter = self.fourier.inverse(product(&hrtf, &self.microphones[ear]));
            convolve(&part.responses[ear], &filter)
        });
        let longest_first = heard.rev().reduce(|mut sum, part| {
            add(&mut sum, &part);
            sum
        });
        longest_first.expect("a room has parts")
    }

    fn in_simulated_room(&mut self, held: HeadPose) -> [Vec<f32>; 2] {
        let sway = SWAY_METRES * gaussian(&mut self.random);
        let paths = self.paths(sway);
        let early = [0, 1].map(|ear| {
            let mut sum = vec![Complex::ZERO; self.fourier.bins()];
            paths.iter().for_each(|path| self.add_path(&mut sum, path, held, ear));
            self.fourier.inverse(product(&sum, &self.transducers[ear]))
        });
        self.with_tail(early)
    }

    fn paths(&self, sway: f32) -> Vec<SoundPath> {
        let height = DISTANCE_METRES * self.conditions.loudspeaker_degrees.to_radians().tan();
        let paths = IMAGES.iter().map(|image| {
            // The floor and the ceiling turn the loudspeaker's height over.
            let rise = if image.place[2] == 0.0 { height } else { -height };
            let vector = Vector::from(image.place) + Vector::new(-sway, 0.0, rise);
            // Treble goes mostly forwards, and the wall behind the loudspeaker gets the least.
            let is_behind = image.place[0] > DISTANCE_METRES;
            let off_axis = 1.0 + if is_behind { vector.x } else { -vector.x.abs() } / vector.norm();
            let is_direct = image.reflectance == 1.0;
            let dullness = if is_direct { 0.0 } else { off_axis.max(0.0).sqrt() };
            SoundPath {
                vector,
                gain: image.reflectance * DISTANCE_METRES / vector.norm(),
                dullness,
            }
        });
        let mut paths = Vec::from_iter(paths);
        if let Some(depth) = self.conditions.desk_metres {
            let vector = Vector::new(DISTANCE_METRES - sway, 0.0, -2.0 * depth - height);
            let gain = self.conditions.desk_gain * paths[0].gain;
            paths.push(SoundPath { vector, gain, dullness: 0.0 });
        }
        paths
    }

    fn add_path(&self, sum: &mut [Complex], path: &SoundPath, held: HeadPose, ear: usize) {
        let direction = Direction::from_vector(path.vector).expect("no image lies in the head");
        let turned = held.then(HeadPose::new(self.conditions.movement_degrees, 0.0, 0.0));
        let [first, last] =
            [held, turned].map(|head| self.listener.spectrum(ear, head.to_head(direction)));
        let seconds = path.vector.norm() / SPEED_OF_SOUND;
        for (bin, sum) in sum.iter_mut().enumerate() {
            let hz = bin as f32 * self.rate / self.fourier.size() as f32;
            // Each frequency meets the head as it is when the sweep has come that far.
            let progress = (hz / 100.0).max(1.0).log(210.0);
            let hrtf = (1.0 - progress) * first[bin] + progress * last[bin];
            let beam = Complex::new(1.0, hz / 4000.0 * path.dullness).inv();
            *sum += hrtf * beam * Complex::from_polar(path.gain, -TAU * hz * seconds);
        }
    }

    fn with_tail(&mut self, early: [Vec<f32>; 2]) -> [Vec<f32>; 2] {
        let rate = self.rate;
        let [start, end] = TAIL_SECONDS.map(|seconds| (seconds * rate) as usize);
        let mut tails = [0, 1].map(|ear| {
            let mut noise = white_noise(end, &mut self.random);
            noise[..start].fill(0.0);
            for (frame, sample) in noise.iter_mut().enumerate() {
                *sample *= db_to_gain(-60.0 * frame as f32 / rate / RT60_SECONDS);
            }
            let mut tail = convolve(&noise, &self.fourier.inverse(self.transducers[ear].clone()));
            tail.truncate(end);
            tail
        });
        let total = |ears: &[Vec<f32>; 2]| energy(&ears[0]) + energy(&ears[1]);
        let gain = (TAIL_SHARE * total(&early) / total(&tails)).sqrt();
        for (tail, early) in tails.iter_mut().zip(&early) {
            tail.iter_mut().for_each(|sample| *sample *= gain);
            add(tail, early);
        }
        tails
    }

    /// A recording of the sixteen poses, with its peak at -6 dBFS.
    pub fn record(&mut self) -> Recording {
        self.record_poses(&POSES)
    }

    /// A recording of any `poses`, one sweep each.
    pub fn record_poses(&mut self, poses: &[Pose]) -> Recording {
        self.record_altered(poses, |_, _| {})
    }

    /// The same with a faulty player: `alter` gets each sweep's number, and its samples to change.
    pub fn record_altered(
        &mut self,
        poses: &[Pose],
        mut alter: impl FnMut(usize, &mut Vec<f32>),
    ) -> Recording {
        let rate = self.rate;
        let played = sweep(f64::from(rate) / (1.0 + 1e-6 * self.conditions.clock_ppm));
        let period = ((SWEEP_SECONDS + self.conditions.gap_seconds) * rate) as usize;
        let start = (self.random.random_range(0.1..0.6) * rate) as usize;
        let mut ears = [0, 1].map(|_| vec![0.0; start + (poses.len() + 1) * period]);
        for (index, pose) in poses.iter().enumerate() {
            let mut played = played.clone();
            alter(index, &mut played);
            for (ear, response) in ears.iter_mut().zip(self.response(pose)) {
                add(&mut ear[start + index * period..], &convolve(&played, &response));
            }
        }
        let power = (energy(&ears[0]) + energy(&ears[1])) / (2 * poses.len() * played.len()) as f32;
        let noise_rms = power.sqrt() * db_to_gain(-self.conditions.snr_db);
        for ear in &mut ears {
            let noise = self.noise(ear.len(), noise_rms);
            add(ear, &noise);
        }
        let peak = ears.iter().flatten().fold(0.0f32, |peak, sample| peak.max(sample.abs()));
        ears.iter_mut().flatten().for_each(|sample| *sample *= 0.5 / peak);
        Recording { rate: rate as u32, ears }
    }

    /// Pink noise, level below 50 Hz.
    pub fn noise(&mut self, frames: usize, rms: f32) -> Vec<f32> {
        let fourier = Fourier::new(frames.next_multiple_of(1 << 14));
        let mut spectrum = fourier.forward(&white_noise(fourier.size(), &mut self.random));
        for (bin, value) in spectrum.iter_mut().enumerate() {
            *value /= (bin as f32 * self.rate / fourier.size() as f32).max(50.0).sqrt();
        }
        let noise = &fourier.inverse(spectrum)[..frames];
        let gain = rms / (energy(noise) / frames as f32).sqrt();
        noise.iter().map(|sample| gain * sample).collect()
    }
}

fn product(a: &[Complex], b: &[Complex]) -> Vec<Complex> {
    a.iter().zip(b).map(|(a, b)| a * b).collect()
}

fn add(sum: &mut [f32], signal: &[f32]) {
    sum.iter_mut().zip(signal).for_each(|(sum, sample)| *sum += sample);
}
