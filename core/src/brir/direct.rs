//! Parts the sound that comes straight from a loudspeaker from what the room adds.

use std::f32::consts::PI;

use super::EarResponses;
use crate::dsp::peak;
use crate::hrtf::measure_itd;

/// The onset is where either ear first comes within 20 dB of the pair's peak.
const ONSET_GAIN: f32 = 0.1;
/// The direct sound begins this long before its onset, and fades in over the first half of that.
const LEAD_SECONDS: f32 = 0.5e-3;
/// The ear and the head have answered by then, and in most rooms no wall or desk has.
const WHOLE_SECONDS: f32 = 1.5e-3;
const FADE_SECONDS: f32 = 1e-3;
/// No head delays the far ear by more.
const MOST_ITD_SECONDS: f32 = 1e-3;
/// This long after its onset, any direct sound is over.
pub(super) const LONGEST_SECONDS: f32 = WHOLE_SECONDS + FADE_SECONDS + MOST_ITD_SECONDS;

/// The tap at which the sound reaches the nearer ear.
pub fn onset([left, right]: &EarResponses) -> usize {
    let threshold = ONSET_GAIN * peak(left).max(peak(right));
    let first_loud = |ear: &[f32]| ear.iter().position(|tap| tap.abs() >= threshold);
    first_loud(left).into_iter().chain(first_loud(right)).min().unwrap_or(0)
}

/// The direct sound of a pair of responses, split off from the rest.
#[derive(Clone, Debug)]
pub struct Split {
    /// The tap at which `direct` begins.
    pub start: usize,
    pub onset: usize,
    /// Positive when the left ear leads.
    pub itd_seconds: f32,
    /// Both ears have one length, of at most 4 ms.
    pub direct: EarResponses,
}

impl Split {
    /// The two `ears` have one length.
    pub fn of(ears: &EarResponses, rate: u32) -> Self {
        let rate = rate as f32;
        let onset = onset(ears);
        let start = onset.saturating_sub((LEAD_SECONDS * rate) as usize);
        let end_after = |seconds: f32| (onset + (seconds * rate) as usize).min(ears[0].len());

        let [left, right] = ears.each_ref().map(|ear| &ear[start..end_after(WHOLE_SECONDS)]);
        let itd_seconds = measure_itd(left, right, rate).clamp(-MOST_ITD_SECONDS, MOST_ITD_SECONDS);
        let lags_seconds = [(-itd_seconds).max(0.0), itd_seconds.max(0.0)];

        let end = end_after(WHOLE_SECONDS + FADE_SECONDS + itd_seconds.abs());
        let direct = [0, 1].map(|ear| {
            let share = |tap| direct_share((tap as f32 - onset as f32) / rate, lags_seconds[ear]);
            (start..end).map(|tap| ears[ear][tap] * share(tap)).collect()
        });
        Self { start, onset, itd_seconds, direct }
    }
}

/// How much of a sample is direct sound, `seconds` after the onset, at an ear that lags.
fn direct_share(seconds: f32, lag_seconds: f32) -> f32 {
    let rise = |progress: f32| 0.5 - 0.5 * (PI * progress.clamp(0.0, 1.0)).cos();
    let fade_in = rise((seconds + LEAD_SECONDS) / (LEAD_SECONDS / 2.0));
    let fade_out = 1.0 - rise((seconds - lag_seconds - WHOLE_SECONDS) / FADE_SECONDS);
    fade_in * fade_out
}
