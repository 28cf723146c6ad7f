//! Plays a headphone correction.

use crate::dsp::equaliser::{Cascade, GROUP, MAX_STAGES, most_response_taps};
use crate::dsp::{BiquadState, Convolver, Equaliser, Feed, PartitionedFilter};
use crate::render::{Kernel, TICK};

const FADE_SECONDS: f32 = 0.03;

/// It copies what it plays, so it can fade out after its equaliser has been dropped.
struct RunningEqualiser {
    cascade: Cascade,
    states: [[BiquadState; 2]; MAX_STAGES],
    /// For each ear, the fingerprint of the response that is playing, if it has one.
    responses: [Option<u64>; 2],
    players: [ResponsePlayer; 2],
}

struct ResponsePlayer {
    filter: PartitionedFilter<1>,
    convolver: Convolver<1>,
}

impl ResponsePlayer {
    fn new(rate: f32) -> Self {
        let most_taps = most_response_taps(rate);
        Self {
            filter: PartitionedFilter::reserved(most_taps),
            convolver: Convolver::new(1, most_taps, Kernel::chosen()),
        }
    }

    fn start(&mut self, filter: &PartitionedFilter<1>) {
        self.filter.copy_from(filter);
        self.convolver.start(filter.length());
    }

    /// Filters at most a tick.
    fn process(&mut self, samples: &mut [f32]) {
        let input = &mut [0.0; TICK][..samples.len()];
        input.swap_with_slice(samples);
        self.convolver.play(|_| Feed { filter: &self.filter, samples: Some(input) }, [samples]);
    }
}

fn fingerprints(equaliser: &Equaliser) -> [Option<u64>; 2] {
    equaliser.responses().map(|response| response.map(|response| response.fingerprint))
}

impl RunningEqualiser {
    fn at_rest(rate: f32) -> Box<Self> {
        Box::new(Self {
            cascade: Cascade::default(),
            states: [Default::default(); MAX_STAGES],
            responses: [None; 2],
            players: std::array::from_fn(|_| ResponsePlayer::new(rate)),
        })
    }

    fn start(&mut self, equaliser: &Equaliser) {
        self.cascade = equaliser.cascade;
        self.states.fill(Default::default());
        self.responses = fingerprints(equaliser);
        for (player, response) in self.players.iter_mut().zip(equaliser.responses()) {
            if let Some(response) = response {
                player.start(&response.filter);
            }
        }
    }

    fn plays(&self, equaliser: &Equaliser) -> bool {
        self.cascade == equaliser.cascade && self.responses == fingerprints(equaliser)
    }

    fn changes_nothing(&self) -> bool {
        self.cascade.gains == [1.0; 2]
            && self.cascade.stages().is_empty()
            && self.responses == [None; 2]
    }

    /// Filters at most a tick.
    fn process(&mut self, mut ears: [&mut [f32]; 2]) {
        for (ear, samples) in ears.iter_mut().enumerate() {
            if self.responses[ear].is_some() {
                self.players[ear].process(samples);
            }
        }
        self.apply_cascade(ears);
    }

    /// Each biquad must wait for the one before it and for its own last sample, so a few at a time
    /// go over the whole tick, and the processor overlaps them.
    fn apply_cascade(&mut self, [left, right]: [&mut [f32]; 2]) {
        let [left_gain, right_gain] = self.cascade.gains;
        let mut frames = [[0.0; 2]; TICK];
        for (frame, (&left, &right)) in frames.iter_mut().zip(left.iter().zip(&*right)) {
            *frame = [f64::from(left) * left_gain, f64::from(right) * right_gain];
        }
        let groups = self.cascade.stages().as_chunks::<GROUP>().0;
        for (biquads, kept_states) in groups.iter().zip(self.states.as_chunks_mut::<GROUP>().0) {
            let mut states = *kept_states;
            for frame in &mut frames[..left.len()] {
                for stage in 0..GROUP {
                    for ear in 0..2 {
                        // The offset keeps the states from turning denormal, and is too small for
                        // an `f32`.
                        let input = frame[ear] + 1e-100;
                        frame[ear] = biquads[stage][ear].process(&mut states[stage][ear], input);
                    }
                }
            }
            *kept_states = states;
        }
        let audible = |sample: f64| if sample.abs() < 1e-30 { 0.0 } else { sample as f32 };
        for ((left, right), frame) in left.iter_mut().zip(right).zip(frames) {
            [*left, *right] = frame.map(audible);
        }
    }
}

/// Applies an equaliser to both ears, and fades to any other that it is given.
pub struct Headphones {
    current: Box<RunningEqualiser>,
    previous: Box<RunningEqualiser>,
    /// Before the first sample there is nothing to fade from.
    has_begun: bool,
    /// The current equaliser is to be replaced even by one that is the same.
    is_stale: bool,
    fade_frames: usize,
    frames_left: usize,
}

impl Headphones {
    pub fn new(rate: f32) -> Self {
        Self {
            current: RunningEqualiser::at_rest(rate),
            previous: RunningEqualiser::at_rest(rate),
            has_begun: false,
            is_stale: false,
            fade_frames: (FADE_SECONDS * rate) as usize,
            frames_left: 0,
        }
    }

    pub fn reset(&mut self) {
        self.has_begun = false;
        self.frames_left = 0;
    }

    /// Fades out what an impulse response has yet to play of the input so far, which may be a
    /// second of it. Later input plays on.
    pub fn cut_ringing(&mut self) {
        self.is_stale = self.current.responses != [None; 2];
    }

    pub fn process(&mut self, equaliser: &Equaliser, [left, right]: [&mut [f32]; 2]) {
        if !self.has_begun {
            self.current.start(equaliser);
            (self.has_begun, self.is_stale) = (true, false);
        } else if self.frames_left == 0 && (self.is_stale || !self.current.plays(equaliser)) {
            std::mem::swap(&mut self.current, &mut self.previous);
            self.current.start(equaliser);
            (self.frames_left, self.is_stale) = (self.fade_frames, false);
        }
        if self.frames_left == 0 && self.current.changes_nothing() {
            return;
        }
        for (left, right) in left.chunks_mut(TICK).zip(right.chunks_mut(TICK)) {
            match self.frames_left {
                0 => self.current.process([left, right]),
                _ => self.fade([left, right]),
            }
        }
    }

    /// The old equaliser's output fades out, and the new one's input fades in. A response with a
    /// long delay would otherwise begin abruptly, once the fade was over.
    fn fade(&mut self, mut ears: [&mut [f32]; 2]) {
        let frames = ears[0].len();
        let old_share =
            |frame| self.frames_left.saturating_sub(frame) as f32 / self.fade_frames as f32;
        let mut old_ears = [[0.0; TICK]; 2];
        for (new, old) in ears.iter_mut().zip(&mut old_ears) {
            old[..frames].copy_from_slice(new);
            (0..frames).for_each(|frame| new[frame] *= 1.0 - old_share(frame));
        }
        self.current.process(ears.each_mut().map(|ear| &mut **ear));
        self.previous.process(old_ears.each_mut().map(|ear| &mut ear[..frames]));
        for (new, old) in ears.iter_mut().zip(&old_ears) {
            (0..frames).for_each(|frame| new[frame] += old_share(frame) * old[frame]);
        }
        self.frames_left = self.frames_left.saturating_sub(frames);
    }
}
