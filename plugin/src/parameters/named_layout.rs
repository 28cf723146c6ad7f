//! What a VST3 speaker arrangement says about the channels.

use earprint_core::render::{Bed, Role};
use nice_plug::wrapper::vst3::vst3::Steinberg::Vst::SpeakerArr::*;
use nice_plug::wrapper::vst3::vst3::Steinberg::Vst::*;

use super::layout::Layout;

/// The layout that the host has given the input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NamedLayout {
    pub layout: Layout,
    /// It is also what hosts call so many channels that they know nothing about.
    pub is_doubtful: bool,
}

const FIELDS: [SpeakerArrangement; 7] = [
    kAmbi1stOrderACN,
    kAmbi2cdOrderACN,
    kAmbi3rdOrderACN,
    kAmbi4thOrderACN,
    kAmbi5thOrderACN,
    kAmbi6thOrderACN,
    kAmbi7thOrderACN,
];

/// Those of the SDK's beds that are merely the first so many bits.
const COUNTED_BEDS: [SpeakerArrangement; 7] =
    [kStereo, k30Cine, k31Cine, k51, k71Cine, k81Cine, k101Cine];

impl NamedLayout {
    pub fn of(arrangement: SpeakerArrangement) -> Option<Self> {
        let channels = arrangement.count_ones();
        let is_counted = arrangement.trailing_ones() == channels;
        if let Some(place) = FIELDS.iter().position(|&field| field == arrangement) {
            let layout = Layout::Ambisonics { order: place + 1 };
            return Some(Self { layout, is_doubtful: is_counted });
        }
        if is_counted && !COUNTED_BEDS.contains(&arrangement) {
            return None;
        }
        // A bus has its channels in the order of their bits.
        let speakers = (0..u64::BITS).map(|bit| 1 << bit).filter(|bit| arrangement & bit != 0);
        let bed = Bed::new(speakers.filter_map(|speaker| role(speaker, arrangement)))?;
        // Four channels that a host calls loudspeakers are often Ambisonics.
        let is_doubtful = channels == 4 || (is_counted && arrangement != k51);
        let is_whole = bed.channels() == channels as usize;
        is_whole.then_some(Self { layout: Layout::Bed(bed), is_doubtful })
    }

    /// The arrangement that has a `bed`'s loudspeakers in its order, if there is one.
    pub fn arrangement_of(bed: Bed) -> Option<SpeakerArrangement> {
        let speakers = (0..u64::BITS).map(|bit| 1 << bit);
        let speaker_of =
            |&wanted: &Role| speakers.clone().find(|&speaker| role(speaker, 0) == Some(wanted));
        let arrangement = bed.roles().iter().filter_map(speaker_of).sum();
        (Self::of(arrangement)?.layout == Layout::Bed(bed)).then_some(arrangement)
    }
}

#[allow(non_upper_case_globals)]
fn role(speaker: Speaker, arrangement: SpeakerArrangement) -> Option<Role> {
    Some(match (speaker, arrangement) {
        // 22.2 has its outer fronts at ±60°, and the pair beside the centre at ±30°.
        (kSpeakerL, k220 | k222) => Role::Lw,
        (kSpeakerR, k220 | k222) => Role::Rw,
        (kSpeakerLc, k220 | k222) => Role::L,
        (kSpeakerRc, k220 | k222) => Role::R,
        // These are from before the SDK had bits for the wides.
        (kSpeakerLc, k90_6 | k91_6) => Role::Lw,
        (kSpeakerRc, k90_6 | k91_6) => Role::Rw,
        (kSpeakerL, _) => Role::L,
        (kSpeakerR, _) => Role::R,
        (kSpeakerC, _) => Role::C,
        (kSpeakerLfe, _) => Role::Lfe,
        (kSpeakerLfe2, _) => Role::Lfe2,
        (kSpeakerLs, _) => Role::Ls,
        (kSpeakerRs, _) => Role::Rs,
        (kSpeakerLc, _) => Role::Lc,
        (kSpeakerRc, _) => Role::Rc,
        (kSpeakerCs, _) => Role::Cb,
        (kSpeakerSl, _) => Role::Lss,
        (kSpeakerSr, _) => Role::Rss,
        (kSpeakerLcs, _) => Role::Lcb,
        (kSpeakerRcs, _) => Role::Rcb,
        (kSpeakerLw, _) => Role::Lw,
        (kSpeakerRw, _) => Role::Rw,
        (kSpeakerPl, _) => Role::Lp,
        (kSpeakerPr, _) => Role::Rp,
        (kSpeakerTc, _) => Role::T,
        (kSpeakerTfl, _) => Role::Ltf,
        (kSpeakerTfc, _) => Role::Ctf,
        (kSpeakerTfr, _) => Role::Rtf,
        (kSpeakerTsl, _) => Role::Lts,
        (kSpeakerTsr, _) => Role::Rts,
        (kSpeakerTrl, _) => Role::Ltb,
        (kSpeakerTrc, _) => Role::Ctb,
        (kSpeakerTrr, _) => Role::Rtb,
        (kSpeakerBfl, _) => Role::Ldf,
        (kSpeakerBfc, _) => Role::Cdf,
        (kSpeakerBfr, _) => Role::Rdf,
        (kSpeakerBsl, _) => Role::Lds,
        (kSpeakerBsr, _) => Role::Rds,
        (kSpeakerBrl, _) => Role::Ldb,
        (kSpeakerBrc, _) => Role::Cdb,
        (kSpeakerBrr, _) => Role::Rdb,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bed_is_known_by_its_loudspeakers_and_named_as_the_sdk_names_it() {
        for (arrangement, name) in [
            (k51_2, "5.1.2"),
            (k71CineFullRear, "7.1"),
            (k71Proximity, "7.1"),
            (k72_3, "7.2.3"),
            (k91_4_W, "9.1.4"),
            (k40_2_2, "4.0.2.2"),
            (k60_4_4, "6.0.4.4"),
            (k102_9_3, "10.2.9.3"),
        ] {
            assert_eq!(NamedLayout::of(arrangement).unwrap().layout.name(), name);
        }
        assert_eq!(NamedLayout::of(k91_6).unwrap().layout, Layout::Bed(Bed::SURROUND_9_1_6));
    }

    #[test]
    fn what_hosts_call_channels_that_they_only_count_is_doubtful_or_names_nothing() {
        let is_doubtful = |arrangement| NamedLayout::of(arrangement).map(|named| named.is_doubtful);
        assert_eq!([k51, k71Music, kAmbi1stOrderACN].map(is_doubtful), [Some(false); 3]);
        assert_eq!(
            [kStereo, k40Music, k71Cine, kAmbi7thOrderACN].map(is_doubtful),
            [Some(true); 4]
        );
        assert_eq!([kEmpty, kMono, 0xffff, kStereo | kSpeakerACN0].map(is_doubtful), [None; 4]);
    }
}
