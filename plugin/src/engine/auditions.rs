//! The editor's audition sounds and its looped file, which play in place of the track.

use earprint_core::dsp::NoiseBursts;
use earprint_core::render::{Audition, Placement, Renderer, TICK, levelled, sanitise};

use super::arrangement::Arrangement;
use super::fade::Fade;
use super::live::Sound;
use super::mix::Mix;
use super::player::Player;
use super::{Block, CROSSFADE_SECONDS};

pub struct Auditions {
    sound: Sound,
    built_in: Player,
    file: Fade,
    rate: f32,
}

impl Auditions {
    pub fn new(rate: f32) -> Self {
        Self {
            sound: Sound::Track,
            built_in: Player::new(Renderer::new(1, rate), rate),
            file: Fade::new(CROSSFADE_SECONDS, rate),
            rate,
        }
    }

    pub fn reset(&mut self) {
        self.sound = Sound::Track;
        self.built_in.fade.reset();
        self.file.reset();
    }

    pub fn replaces_track(&self) -> bool {
        matches!(self.sound, Sound::BuiltIn(_))
    }

    /// Whether it makes sound whatever the input is.
    pub fn is_playing(&self) -> bool {
        self.sound != Sound::Track
    }

    /// Starts and stops sounds at a block's first frame.
    pub fn update(&mut self, block: &Block, is_track_needed: bool) {
        let sound = match block.live.sound.load() {
            _ if !block.monitors => Sound::Track,
            // A file stands in for the track, which a trial or a field may want to play.
            Sound::BuiltIn(_) if is_track_needed => Sound::Track,
            wanted => wanted,
        };
        self.file.aim(sound == Sound::File && block.prepared.clip.is_some());
        match sound {
            Sound::BuiltIn(_) if self.replaces_track() => {}
            Sound::BuiltIn(_) => {
                self.built_in.start(Some(NoiseBursts::new(0, self.rate)), u64::MAX);
            }
            Sound::Track | Sound::File => self.built_in.fade.aim(false),
        }
        self.sound = sound;
    }

    /// Puts the file on the first of the `inputs`, in place of the track.
    pub fn loop_file(&mut self, block: &Block, inputs: &mut [&mut [f32]]) {
        let Some(clip) = block.prepared.clip.as_ref().filter(|_| self.file.is_heard()) else {
            return;
        };
        for start in (0..block.frames).step_by(TICK) {
            let frames = TICK.min(block.frames - start);
            let shares = self.file.next(frames);
            for input in inputs.iter_mut() {
                for (sample, share) in input[start..][..frames].iter_mut().zip(shares) {
                    *sample = (1.0 - share) * sanitise(*sample);
                }
            }
            clip.play(frames, |offset, frame| {
                // A mono file goes to both sides.
                let channels = frame.iter().cycle().take(frame.len().max(2));
                for (input, looped) in inputs.iter_mut().zip(channels) {
                    input[start + offset] += shares[offset] * looped;
                }
            });
        }
    }

    pub fn render(
        &mut self,
        block: &Block,
        arrangement: &Arrangement,
        track: [&[f32]; 2],
        mix: &mut Mix,
    ) {
        if let Sound::BuiltIn(audition) = self.sound {
            self.steer(audition, block, arrangement);
        }
        self.built_in.render(None, &block.head().bank, block.values.panning.gain, track, mix);
    }

    fn steer(&mut self, audition: Audition, block: &Block, arrangement: &Arrangement) {
        let player = &mut self.built_in;
        let source = arrangement.first_source();
        let seconds = player.noise.as_ref().map_or(0.0, NoiseBursts::seconds_played);
        let direction = audition.direction(seconds, source.direction);
        let scene = &arrangement.scene;
        player.placement = levelled(
            Placement { distance_metres: source.distance_metres, ..Placement::at(direction) },
            1.0,
            scene,
        );
        player.scene.listener.head = scene.listener.head;
        player.scene.room = scene.room;
        player.scene.sources.distance_level = scene.sources.distance_level;
        player.scene.listener.colour = scene.listener.colour;
        block.report_heard(player.scene.listener.head.to_head(direction));
    }
}
