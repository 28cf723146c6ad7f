//! Where each channel of a file is placed.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;
use earprint_core::files::AudioReader;
use earprint_core::geometry::Direction;
use earprint_core::render::{
    Bed, Channels, MAX_ORDER, MAX_SOURCES, Path, PathWalker, Placement, Scene,
};

use crate::arguments::within;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Layout {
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

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// Positive to the left [default: 0]
    #[arg(long, value_name = "DEG", value_parser = within(-360.0..=360.0), allow_hyphen_values = true, conflicts_with = "path")]
    azimuth: Option<f32>,
    /// Positive up [default: 0]
    #[arg(long, value_name = "DEG", value_parser = within(-90.0..=90.0), allow_hyphen_values = true, conflicts_with = "path")]
    elevation: Option<f32>,
    /// From 0.15 to 50 [default: 1]
    #[arg(long, value_name = "M", value_parser = within(Placement::DISTANCES), allow_hyphen_values = true)]
    distance: Option<f32>,
    /// A CSV file with the columns time,azimuth,elevation, and optionally distance and source
    #[arg(long, value_name = "FILE.csv")]
    pub path: Option<PathBuf>,
    /// The angle between the two channels of a stereo source [default: 0]
    #[arg(long, value_name = "DEG", value_parser = within(0.0..=180.0), conflicts_with = "layout")]
    width: Option<f32>,
    /// What the channels are [default: one mono or stereo source, or what the file says]
    #[arg(long, ignore_case = true)]
    layout: Option<Layout>,
    /// The side pair comes before the back pair, unlike in WAV's order
    #[arg(long, requires = "layout")]
    sides_first: bool,
}

impl Options {
    fn is_placed(&self) -> bool {
        self.path.is_some() || self.azimuth.or(self.elevation).or(self.distance).is_some()
    }
}

pub struct Mix<'a> {
    options: &'a Options,
    pub channels: Channels,
    walker: Option<PathWalker>,
}

impl<'a> Mix<'a> {
    pub fn new(options: &'a Options, input: &mut AudioReader) -> Result<Self> {
        let path = options.path.as_deref().map(Path::load).transpose()?;
        if options.layout == Some(Layout::Fuma) {
            input.assume_furse_malham()?;
        }
        let channels = match options.layout {
            Some(layout) => named_layout(layout, input, options.sides_first)?,
            None => evident_layout(options, input, path.as_ref().map_or(1, Path::sources))?,
        };
        let mix = Self { options, channels, walker: path.map(PathWalker::new) };
        mix.check_options(input.channels)?;
        Ok(mix)
    }

    /// Refuses the options that would change nothing.
    fn check_options(&self, count: usize) -> Result<()> {
        let options = self.options;
        match self.channels {
            Channels::Objects(_) => {
                ensure!(
                    count <= MAX_SOURCES,
                    "the input has {count} channels, and the limit is {MAX_SOURCES}"
                );
                let sources = self.path().map_or(count, Path::sources);
                ensure!(
                    sources == count,
                    "the input has {count} channel(s) and the path has {sources} source(s); each channel needs its rows, numbered in the column source"
                );
            }
            Channels::Bed(_) | Channels::Field { .. } => ensure!(
                !options.is_placed(),
                "this layout has its own directions; turn it with --yaw, or use --layout objects"
            ),
            Channels::StereoSource { .. } => {}
        }
        ensure!(
            options.width.is_none() || matches!(self.channels, Channels::StereoSource { .. }),
            "--width needs one stereo source, and the input has {count} channel(s)"
        );
        ensure!(
            !options.sides_first
                || matches!(self.channels, Channels::Bed(bed) if bed.has_sides_and_backs()),
            "--sides-first needs loudspeakers with both a side pair and a back pair, as 7.1 has"
        );
        ensure!(
            options.distance.is_none() || !self.path().is_some_and(Path::has_every_distance),
            "the path gives the distance at all times, so --distance would change nothing"
        );
        Ok(())
    }

    /// Says what the user may not expect about an input of `count` channels.
    pub fn report(&self, count: usize) {
        match self.channels {
            Channels::Bed(bed) => {
                let names: Vec<_> = bed.speakers().map(|speaker| speaker.name).collect();
                eprintln!("Loudspeakers: {}", names.join(" "));
            }
            Channels::Field { order } if self.channels.count() < count => eprintln!(
                "The field's {count} channels are played at order {order}, from the first {}.",
                self.channels.count()
            ),
            _ => {}
        }
        if let Some(note) = self.path().and_then(Path::note) {
            eprintln!("{note}");
        }
    }

    fn path(&self) -> Option<&Path> {
        self.walker.as_ref().map(|walker| &walker.path)
    }

    pub fn is_moving(&self) -> bool {
        self.walker.is_some()
    }

    /// Places the channels as they are at a time.
    pub fn arrange(&mut self, scene: &mut Scene, seconds: f64, gain: f32) {
        let Options { azimuth, elevation, distance, .. } = *self.options;
        self.channels.arrange(scene, gain, |source| {
            let (direction, metres) = match &mut self.walker {
                Some(walker) => walker.at(source, seconds),
                None => (Direction::new(azimuth.unwrap_or(0.0), elevation.unwrap_or(0.0)), None),
            };
            let distance_metres = metres.or(distance).unwrap_or(1.0);
            Some(Placement { direction, distance_metres, gain: 1.0 })
        });
    }
}

/// What the channels are by `--layout`.
fn named_layout(layout: Layout, input: &AudioReader, sides_first: bool) -> Result<Channels> {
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
fn evident_layout(options: &Options, input: &AudioReader, sources: usize) -> Result<Channels> {
    match input.channels {
        count if input.is_ambix => field(count),
        count if count == 1 || sources > 1 => Ok(Channels::Objects(count)),
        2 => Ok(Channels::StereoSource { width: options.width.unwrap_or(0.0) }),
        _ => match trusted_mask(input) {
            Some(mask) if !options.is_placed() => Ok(Channels::Bed(Bed::from_mask(mask)?)),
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
