//! Fits the lateral classes to the onsets of speech, on many heads, in rooms and in noise.

use earprint_core::dsp::{Complex, Fourier, Random, db_to_gain, energy, seeded};
use earprint_core::geometry::Direction;
use earprint_core::hrtf::Responses;
use earprint_core::localize::bands::BANDS;
use earprint_core::localize::cues::{Frame, FrontEnd};
use earprint_core::localize::gammatone::Hearing;
use earprint_core::localize::gmm::Mixture;
use earprint_core::localize::lateral::{CLASSES, STEP_DEGREES, UnitChooser, lateral_of};
use earprint_core::localize::{Cell, Model, Soundstage};
use rand::RngExt;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use super::Rooms;

const RATE: usize = Hearing::SPEECH.rate;
const EXAMPLES: usize = 288;
/// An example is the end of this much speech, so that its room is already ringing.
const LEAD_IN_HOPS: usize = 128;
const EXAMPLE_HOPS: usize = 48;
/// The first frames of an example rise from the one before it.
const SETTLING_HOPS: usize = 7;
const SNRS_DB: [f32; 5] = [0.0, 10.0, 20.0, 30.0, 45.0];
const ELEVATIONS: std::ops::Range<f32> = -35.0..50.0;
const COMPONENTS: usize = 15;
const ITERATIONS: usize = 25;

/// Every class hears the same examples, so that classes differ by their directions, not by luck.
struct Example<'a> {
    stage: &'a Soundstage,
    spectrum: Vec<Complex>,
    /// The direct sound's level against the talker's average, as a factor.
    gain: f32,
    /// The room and the noise, which do not depend on where the talker is.
    background: Vec<Vec<f32>>,
}

/// `speech` is talkers at 16 kHz, each longer than two seconds.
pub fn fit_laterals(heads: &[Responses], speech: &[Vec<f32>]) -> Model {
    let stages: Vec<_> = heads.par_iter().map(|head| Soundstage::new(head, RATE)).collect();
    let hop = Hearing::SPEECH.hop();
    let long = Fourier::new(LEAD_IN_HOPS * hop);
    let short = Fourier::new(EXAMPLE_HOPS * hop);
    let examples: Vec<_> = (0..EXAMPLES)
        .into_par_iter()
        .map(|index| {
            // Two thirds are in rooms.
            let has_room = index % 3 != 0;
            let stage = &stages[index % stages.len()];
            Example::new(stage, speech, has_room, [&long, &short], &mut seeded(index as u64))
        })
        .collect();
    let fit = |class| fit_class(lateral_of(class as f32), &examples, &short);
    let cell = |class: usize| Cell {
        direction: Direction::from_interaural(lateral_of(class as f32), 0.0),
        mixtures: [class; 2],
    };
    Model {
        hearing: Hearing::SPEECH,
        microphones: 2,
        mixtures: (0..CLASSES).into_par_iter().map(fit).collect(),
        split: CLASSES,
        cells: (0..CLASSES).map(cell).collect(),
        directions: Default::default(),
    }
}

impl<'a> Example<'a> {
    fn new(
        stage: &'a Soundstage,
        speech: &[Vec<f32>],
        has_room: bool,
        [long, short]: [&Fourier; 2],
        random: &mut Random,
    ) -> Self {
        let talker = speech.choose(random).expect("there are talkers");
        let lead_in = &talker[random.random_range(0..talker.len() - long.size())..][..long.size()];
        let start = long.size() - short.size();
        let power = |samples: &[f32]| (energy(samples) / samples.len() as f32).max(1e-12);

        let mut background = stage.diffuse_noise(short, random);
        let noise_gain = db_to_gain(-SNRS_DB.choose(random).expect("there are levels"));
        background.iter_mut().flatten().for_each(|sample| *sample *= noise_gain);
        if has_room {
            let room = Rooms::new(stage, random).reverberate(long, lead_in, random);
            for (sums, room) in background.iter_mut().zip(room) {
                sums.iter_mut().zip(&room[start..]).for_each(|(sum, sample)| *sum += sample);
            }
        }
        let excerpt = &lead_in[start..];
        let gain = (power(excerpt) / power(lead_in)).sqrt();
        Self { stage, spectrum: short.forward(excerpt), gain, background }
    }
}

fn fit_class(lateral: f32, examples: &[Example], fourier: &Fourier) -> Mixture {
    let mut random = seeded(u64::MAX);
    let mut front_end = FrontEnd::new(Hearing::SPEECH, 2);
    let mut chooser = UnitChooser::default();
    let mut units: [Vec<[f32; 3]>; BANDS] = Default::default();
    for example in examples {
        let direction = within_class(lateral, &mut random);
        let mut ears = example.stage.place(fourier, &example.spectrum, direction);
        for (sample, background) in
            ears.iter_mut().flatten().zip(example.background.iter().flatten())
        {
            *sample = example.gain * *sample + background;
        }
        for hop in 0..EXAMPLE_HOPS {
            let chosen = chooser.next(&front_end.process(&ears, hop * Hearing::SPEECH.hop()));
            for (band, units) in units.iter_mut().enumerate() {
                // A unit is learnt from as often as it will be believed.
                let is_drawn = random.random::<f32>() < chosen.onsets.0[band];
                if hop >= SETTLING_HOPS && is_drawn {
                    units.push(chosen.frame.cues.map(|cue| cue.0[band]));
                }
            }
        }
    }
    Mixture::fit(&side_by_side(&units), COMPONENTS, ITERATIONS, &mut random)
}

/// Anywhere on the class's cone that talkers usually are.
fn within_class(lateral: f32, random: &mut Random) -> Direction {
    loop {
        let lateral = lateral + STEP_DEGREES * random.random_range(-0.5..0.5);
        let direction = Direction::from_interaural(lateral, random.random_range(-180.0..180.0));
        if ELEVATIONS.contains(&direction.elevation()) {
            return direction;
        }
    }
}

/// Each band is fitted by itself, so its onsets can close up, whichever frames they came from.
fn side_by_side(units: &[Vec<[f32; 3]>; BANDS]) -> Vec<Frame> {
    let longest = units.iter().map(Vec::len).max().unwrap_or(0);
    let mut frames = vec![Frame::default(); longest];
    for (band, units) in units.iter().enumerate() {
        for (frame, unit) in frames.iter_mut().zip(units) {
            frame.reliable.0[band] = 1.0;
            for (cue, &value) in frame.cues.iter_mut().zip(unit) {
                cue.0[band] = value;
            }
        }
    }
    frames
}
