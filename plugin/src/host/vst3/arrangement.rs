//! What a VST3 speaker arrangement says about the channels.

use super::sdk::Steinberg::Vst::{SpeakerArr, SpeakerArrangement};
use crate::host::layout::Layout;

/// 5.1 with the side pair as its surrounds, which the SDK has no name for.
const SURROUND_5_1_SIDES: SpeakerArrangement = 0x60f;

/// The layout that plays a surround or Ambisonic arrangement as it is named. Stereo names none,
/// since it is also what a host calls two channels that it knows nothing about.
pub fn named_layout(arrangement: SpeakerArrangement) -> Option<Layout> {
    match arrangement {
        SpeakerArr::k51 | SURROUND_5_1_SIDES => Some(Layout::Surround51),
        SpeakerArr::k71Music => Some(Layout::Surround71),
        SpeakerArr::k71_4 => Some(Layout::Surround714),
        SpeakerArr::kAmbi1stOrderACN => Some(Layout::Ambisonics1),
        SpeakerArr::kAmbi2cdOrderACN => Some(Layout::Ambisonics2),
        SpeakerArr::kAmbi3rdOrderACN => Some(Layout::Ambisonics3),
        SpeakerArr::kAmbi4thOrderACN => Some(Layout::Ambisonics4),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_arrangement_is_known_by_its_loudspeakers_and_not_by_their_count() {
        for arrangement in [SpeakerArr::k51, SpeakerArr::k71_4, SpeakerArr::kAmbi2cdOrderACN] {
            let channels = named_layout(arrangement).unwrap().channels();
            assert_eq!(channels, Some(arrangement.count_ones() as usize));
        }
        for other in [SpeakerArr::kStereo, SpeakerArr::k40Music, SpeakerArr::k71Cine, 0xffff] {
            assert_eq!(named_layout(other), None);
        }
    }
}
