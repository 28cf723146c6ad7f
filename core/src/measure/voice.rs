//! The spoken cues. A listener who faces away from the screen has nothing else to go by.

use super::POSE_COUNT;
use crate::dsp::{self, resample};
use crate::files::AudioReader;

const RATE: u32 = 16_000;
const LONGEST_SECONDS: u32 = 60;

macro_rules! clip {
    ($name:literal) => {
        Phrase(include_bytes!(concat!("../../../assets/voice/", $name, ".ogg")))
    };
}

/// A clip in Ogg Vorbis. `assets/voice/cues.toml` has the words of each.
#[derive(Clone, Copy, PartialEq)]
pub struct Phrase(&'static [u8]);

#[rustfmt::skip]
pub static POSES: [Phrase; POSE_COUNT] = [
    clip!("01"), clip!("02"), clip!("03"), clip!("04"), clip!("05"), clip!("06"), clip!("07"),
    clip!("08"), clip!("09"), clip!("10"), clip!("11"), clip!("12"), clip!("13"), clip!("14"),
    clip!("15"), clip!("16"),
];
pub static LEVELS: Phrase = clip!("levels");
pub static CHECK: Phrase = clip!("check");
pub static LISTEN: Phrase = clip!("listen");
pub static WEAR: Phrase = clip!("wear");
pub static RESEAT: Phrase = clip!("reseat");
pub static LAST: Phrase = clip!("last");
pub static HOLD_STILL: Phrase = clip!("hold");

pub static PASSED: Phrase = clip!("passed");
pub static ADVICE: Phrase = clip!("advice");
pub static NEXT: Phrase = clip!("next");
pub static DONE: Phrase = clip!("done");
pub static STOPPED: Phrase = clip!("stopped");

pub static AGAIN: Phrase = clip!("again");
pub static UNHEARD: Phrase = clip!("unheard");
pub static CLIPPING: Phrase = clip!("clipping");
pub static NOISE: Phrase = clip!("noise");
pub static DROP_OUT: Phrase = clip!("dropout");
pub static TURNED: Phrase = clip!("turned");
/// These two are for the left and the right ear.
pub static SILENT: [Phrase; 2] = [clip!("silent-left"), clip!("silent-right")];
pub static LOOSE: [Phrase; 2] = [clip!("loose-left"), clip!("loose-right")];
pub static MONO: Phrase = clip!("mono");
pub static SWAPPED: Phrase = clip!("swapped");
pub static ECHO: Phrase = clip!("echo");
pub static HEIGHT: Phrase = clip!("height");
pub static ELSEWHERE: Phrase = clip!("elsewhere");
pub static UNWORN: Phrase = clip!("unworn");
pub static UNLIKE: Phrase = clip!("unlike");

pub static QUIET: Phrase = clip!("quiet");
pub static LOUDER: Phrase = clip!("louder");
pub static VOLUME: Phrase = clip!("volume");
pub static RECORD: Phrase = clip!("record");
pub static RECORDED: Phrase = clip!("recorded");

impl Phrase {
    /// At `rate`, with `peak` as its highest sample.
    pub fn samples(self, rate: u32, peak: f32) -> Vec<f32> {
        let decoded = AudioReader::embedded(self.0)
            .and_then(|reader| reader.read_all(LONGEST_SECONDS))
            .expect("the embedded clips are whole");
        let converted = resample(&decoded, RATE, rate).expect("any rate can be reached").remove(0);
        let highest = dsp::peak(&converted);
        converted.iter().map(|sample| sample / highest * peak).collect()
    }
}
