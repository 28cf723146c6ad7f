//! Where each channel of a file is placed.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use earprint_core::files::AudioReader;
use earprint_core::geometry::Direction;
use earprint_core::render::{Bed, Channels, MAX_ORDER, MAX_SOURCES, Path, Placement, Scene};

use crate::arguments::within;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Layout {
    /// Each channel is a source
    Objects,
    /// Two loudspeakers at ±30°
    Stereo,
    #[value(name = "5.1")]
    Surround51,
    #[value(name = "7.1")]
    Surround71,
    #[value(name = "7.1.4")]
    Surround714,
    /// Ambisonics of first to fourth order, ACN and SN3D
    Ambix,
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
    /// What the channels are [default: one mono or stereo source]
    #[arg(long, ignore_case = true)]
    layout: Option<Layout>,
    /// The side pair comes before the back pair, unlike in WAV's order
    #[arg(long, requires = "layout")]
    sides_first: bool,
}

pub struct Mix<'a> {
    options: &'a Options,
    channels: Channels,
    path: Option<Path>,
}

impl<'a> Mix<'a> {
    pub fn new(options: &'a Options, input: &AudioReader) -> Result<Self> {
        let path = options.path.as_deref().map(Path::load).transpose()?;
        let is_placed =
            path.is_some() || options.azimuth.or(options.elevation).or(options.distance).is_some();
        let (count, sources) = (input.channels, path.as_ref().map(Path::sources));
        // Most writers set the first bits when they know nothing, which is right only for 5.1.
        let mask = input.channel_mask.filter(|&mask| {
            mask.count_ones() as usize == count && (count == 6 || mask != (1 << count) - 1)
        });
        let channels = match options.layout {
            None if count == 2 && sources.is_none_or(|sources| sources == 1) => {
                Channels::StereoSource { width: options.width.unwrap_or(0.0) }
            }
            None if count == 1 || sources.is_some_and(|sources| sources > 1) => {
                Channels::Objects(count)
            }
            None => match mask.filter(|_| !is_placed) {
                Some(mask) => Channels::Bed(Bed::from_mask(mask)?),
                None => bail!(
                    "the input has {count} channels; say what they are with --layout objects, 5.1, 7.1, 7.1.4 or ambix"
                ),
            },
            Some(Layout::Objects) => Channels::Objects(count),
            Some(Layout::Ambix) if input.is_furse_malham => {
                bail!("the input is Furse-Malham B-format; convert it to AmbiX (ACN order, SN3D)")
            }
            Some(Layout::Ambix) => {
                match (1..=MAX_ORDER).find(|order| (order + 1).pow(2) == count) {
                    Some(order) => Channels::Field { order },
                    None => bail!("the input has {count} channels, and ambix needs 4, 9, 16 or 25"),
                }
            }
            Some(layout) => {
                let (name, bed) = [
                    ("stereo", Bed::STEREO),
                    ("5.1", Bed::SURROUND_5_1),
                    ("7.1", Bed::SURROUND_7_1),
                    ("7.1.4", Bed::SURROUND_7_1_4),
                ][layout as usize - 1];
                ensure!(
                    bed.channels() == count,
                    "the input has {count} channels, and {name} needs {}",
                    bed.channels()
                );
                Channels::Bed(
                    mask.map_or(Ok(bed), Bed::from_mask)?.with_sides_first(options.sides_first),
                )
            }
        };
        match channels {
            Channels::Objects(_) => {
                ensure!(
                    count <= MAX_SOURCES,
                    "the input has {count} channels, and the limit is {MAX_SOURCES}"
                );
                ensure!(
                    sources.is_none_or(|sources| sources == count),
                    "the input has {count} channel(s) and the path has {} source(s); each channel needs its rows, numbered in the column source",
                    sources.unwrap_or(0)
                );
            }
            Channels::Bed(bed) if !is_placed => eprintln!(
                "Loudspeakers: {}",
                Vec::from_iter(bed.speakers().map(|speaker| speaker.name)).join(" ")
            ),
            Channels::Bed(_) | Channels::Field { .. } => ensure!(
                !is_placed,
                "this layout has its own directions; turn it with --yaw, or use --layout objects"
            ),
            Channels::StereoSource { .. } => {}
        }
        ensure!(
            options.width.is_none() || matches!(channels, Channels::StereoSource { .. }),
            "--width needs one stereo source, and the input has {count} channel(s)"
        );
        Ok(Self { options, channels, path })
    }

    pub fn is_moving(&self) -> bool {
        self.path.is_some()
    }

    /// Places the channels as they are at a time.
    pub fn arrange(&self, scene: &mut Scene, seconds: f64, gain: f32) {
        let Options { azimuth, elevation, distance, .. } = *self.options;
        self.channels.arrange(scene, gain, |source| {
            let (direction, metres) = match &self.path {
                Some(path) => path.at(source, seconds),
                None => (Direction::new(azimuth.unwrap_or(0.0), elevation.unwrap_or(0.0)), None),
            };
            let distance_metres = metres.or(distance).unwrap_or(1.0);
            Some(Placement { direction, distance_metres, gain: 1.0 })
        });
    }
}
