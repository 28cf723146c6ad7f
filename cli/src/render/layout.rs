//! What the channels of a file are.

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;
use earprint_core::files::AudioReader;
use earprint_core::render::{Bed, Channels, MAX_ORDER, MAX_SOURCES};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Layout {
    /// Each channel is a source
    Objects,
    /// Two loudspeakers at ±30°
    Stereo,
    /// Four loudspeakers in a square
    Quad,
    #[value(name = "5.0")]
    Surround50,
    #[value(name = "5.1")]
    Surround51,
    #[value(name = "5.1.2")]
    Surround512,
    #[value(name = "5.1.4")]
    Surround514,
    #[value(name = "7.1")]
    Surround71,
    #[value(name = "7.1.2")]
    Surround712,
    #[value(name = "7.1.4")]
    Surround714,
    #[value(name = "7.1.6")]
    Surround716,
    #[value(name = "9.1.6")]
    Surround916,
    /// The loudspeakers that the file's channel mask names
    Mask,
    /// Ambisonics in ACN order with SN3D levels
    Ambix,
    /// Ambisonics as Furse-Malham B-format
    Fuma,
}

impl Layout {
    fn name(self) -> String {
        self.to_possible_value().expect("no layout is hidden").get_name().to_owned()
    }

    fn bed(self) -> Option<Bed> {
        match self {
            Self::Stereo => Some(Bed::STEREO),
            Self::Quad => Some(Bed::QUAD),
            Self::Surround50 => Some(Bed::SURROUND_5_0),
            Self::Surround51 => Some(Bed::SURROUND_5_1),
            Self::Surround512 => Some(Bed::SURROUND_5_1_2),
            Self::Surround514 => Some(Bed::SURROUND_5_1_4),
            Self::Surround71 => Some(Bed::SURROUND_7_1),
            Self::Surround712 => Some(Bed::SURROUND_7_1_2),
            Self::Surround714 => Some(Bed::SURROUND_7_1_4),
            Self::Surround716 => Some(Bed::SURROUND_7_1_6),
            Self::Surround916 => Some(Bed::SURROUND_9_1_6),
            Self::Objects | Self::Mask | Self::Ambix | Self::Fuma => None,
        }
    }

    fn fits(self, input: &AudioReader) -> bool {
        let count = input.channels;
        match self {
            Self::Objects => count <= MAX_SOURCES,
            Self::Mask => whole_mask(input).is_some(),
            Self::Ambix => ambisonic_order(count).is_some(),
            // The sets of mixed order are too rare to suggest.
            Self::Fuma => [4, 9, 16].contains(&count),
            _ => self.bed().is_some_and(|bed| bed.channels() == count),
        }
    }
}

/// What the channels are by `--layout`.
pub fn named_layout(layout: Layout, input: &AudioReader, sides_first: bool) -> Result<Channels> {
    let count = input.channels;
    let name = layout.name();
    let bed = match (layout, layout.bed()) {
        (Layout::Ambix | Layout::Fuma, _) => return field(count),
        _ if input.is_ambix => {
            bail!("the input says that it holds Ambisonics, so --layout {name} cannot be right")
        }
        (Layout::Objects, _) => return Ok(Channels::Objects(count)),
        (_, Some(bed)) => {
            let needed = bed.channels();
            ensure!(needed == count, "the input has {count} channels, and {name} needs {needed}");
            trusted_mask(input).map_or(Ok(bed), Bed::from_mask)?
        }
        (_, None) => Bed::from_mask(whole_mask(input).ok_or_else(|| ask_for_layout(input))?)?,
    };
    Ok(Channels::Bed(bed.with_sides_first(sides_first)))
}

/// What the channels are without `--layout`, if the file or a path with `sources` leaves no doubt.
pub fn evident_layout(input: &AudioReader, sources: usize, is_placed: bool) -> Result<Channels> {
    match input.channels {
        count if input.is_ambix => field(count),
        count if count == 1 || sources > 1 => Ok(Channels::Objects(count)),
        2 => Ok(Channels::StereoSource),
        _ => match trusted_mask(input) {
            Some(mask) if !is_placed => Ok(Channels::Bed(Bed::from_mask(mask)?)),
            _ => Err(ask_for_layout(input)),
        },
    }
}

fn ambisonic_order(count: usize) -> Option<usize> {
    let root = count.isqrt();
    (root >= 2 && root * root == count).then(|| root - 1)
}

/// The first channels of a field are a whole field of a lower order.
fn field(count: usize) -> Result<Channels> {
    match ambisonic_order(count) {
        Some(order) => Ok(Channels::Field { order: order.min(MAX_ORDER) }),
        None => bail!(
            "the input has {count} channels, and ambix needs 4, 9, 16, 25, 36, 49 or 64, or those of a higher order"
        ),
    }
}

/// The file's channel mask, if it has one of WAV's loudspeakers for every channel.
fn whole_mask(input: &AudioReader) -> Option<u64> {
    input
        .channel_mask
        .filter(|&mask| Bed::from_mask(mask).is_ok_and(|bed| bed.channels() == input.channels))
}

/// The whole mask, unless it is one that programs write when they know nothing. Many set the first
/// bits, which is right only for 5.1. ffmpeg, SoX, FLAC and Vorbis call any four channels
/// loudspeakers, though most such files hold Ambisonics.
fn trusted_mask(input: &AudioReader) -> Option<u64> {
    whole_mask(input).filter(|&mask| match input.channels {
        4 => false,
        6 => true,
        count => mask.trailing_ones() as usize != count,
    })
}

fn ask_for_layout(input: &AudioReader) -> anyhow::Error {
    let count = input.channels;
    let remark = match input.channel_mask.map(|mask| mask.count_ones() as usize) {
        Some(named) if named != count => format!(", and its channel mask names {named}"),
        _ => String::new(),
    };
    let layouts = Layout::value_variants().iter().filter(|layout| layout.fits(input));
    let names: Vec<_> = layouts.map(|layout| layout.name()).collect();
    if names.is_empty() {
        return anyhow::anyhow!(
            "the input has {count} channels, which fit no --layout; the limit of sources is {MAX_SOURCES}"
        );
    }
    anyhow::anyhow!(
        "the input has {count} channels{remark}; say what they are with --layout {}",
        names.join(" or ")
    )
}
