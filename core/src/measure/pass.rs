//! The audio thread's part of a guided measurement.

use super::Recording;
use super::script::Script;

/// One stretch of sound to play while the microphones are recorded. It is made and freed off the
/// audio thread, which only calls [`Pass::process`].
pub struct Pass {
    pub(super) script: Script,
    /// Covers the end of the script.
    pub(super) recording: Recording,
    /// The channels of the left and the right microphone.
    inputs: [usize; 2],
    position: usize,
}

impl Pass {
    /// Records from the frame `listens_from` of the `script` until its end.
    pub(super) fn new(script: Script, listens_from: usize, inputs: [usize; 2]) -> Self {
        let ears = [0, 1].map(|_| vec![0.0; script.frames - listens_from]);
        Self { recording: Recording { rate: script.rate, ears }, script, inputs, position: 0 }
    }

    pub fn frames(&self) -> usize {
        self.script.frames
    }

    pub fn is_finished(&self) -> bool {
        self.position == self.frames()
    }

    pub fn rate(&self) -> u32 {
        self.recording.rate
    }

    /// Records the microphones from `channels`, and then overwrites every channel, so that nothing
    /// of the input is left.
    pub fn process(&mut self, channels: &mut [&mut [f32]]) {
        let frames = channels.first().map_or(0, |channel| channel.len());
        let end = self.frames().min(self.position + frames);
        let listens_from = self.frames() - self.recording.ears[0].len();
        for (ear, input) in self.recording.ears.iter_mut().zip(self.inputs) {
            let Some(channel) = channels.get(input) else { continue };
            for frame in self.position.max(listens_from)..end {
                let sample = channel[frame - self.position];
                ear[frame - listens_from] = if sample.is_finite() { sample } else { 0.0 };
            }
        }
        self.script.write(self.position, channels);
        self.position = end;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::measure::script::LOUDSPEAKER;

    #[test]
    fn a_pass_leaves_nothing_of_the_input_in_any_channel() {
        let mut script = Script::new(48_000, LOUDSPEAKER, 0.0);
        script.play([(0, vec![0.5; 70])], 0.0);
        script.play([(2, vec![0.25; 30])], 0.0);
        let mut pass = Pass::new(script, 30, [2, 1]);
        let mut played = [Vec::new(), Vec::new(), Vec::new()];
        for block in 0..3 {
            let mut channels = [1.0, 2.0, 3.0].map(|level| [level + block as f32; 64]);
            pass.process(&mut channels.each_mut().map(|channel| &mut channel[..]));
            played.iter_mut().zip(channels).for_each(|(whole, block)| whole.extend(block));
        }
        assert!(pass.is_finished());
        assert_eq!(played[0], [vec![0.5; 70], vec![0.0; 122]].concat());
        assert_eq!(played[1], vec![0.0; 192]);
        assert_eq!(played[2], [vec![0.0; 70], vec![0.25; 30], vec![0.0; 92]].concat());
        assert_eq!(pass.recording.ears[0], [vec![3.0; 34], vec![4.0; 36]].concat());
    }
}
