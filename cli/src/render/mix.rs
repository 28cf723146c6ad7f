//! Where each channel of a file is placed.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use earprint_core::dsp::db_to_gain;
use earprint_core::files::{AudioReader, PathFile};
use earprint_core::geometry::{Direction, Vector};
use earprint_core::render::{Bed, Channels, Lfe, MAX_SOURCES, Panning, Placement, SourcePaths};

use super::body::BodyOptions;
use super::layout::LayoutOptions;
use super::room::PlayedRoom;
use super::speakers::{self, SpeakerOptions};
use super::{RenderOptions, channels};
use crate::arguments::{Switch, within};

const ANGLES: [&str; 4] = ["azimuth", "elevation", "distance", "path"];

#[derive(clap::Args)]
#[group(skip)]
pub struct MixOptions {
    /// Positive to the left [default: 0]
    #[arg(long, value_name = "DEG", value_parser = within(-360.0..=360.0), allow_hyphen_values = true, conflicts_with = "path")]
    azimuth: Option<f32>,
    /// Positive up [default: 0]
    #[arg(long, value_name = "DEG", value_parser = within(-90.0..=90.0), allow_hyphen_values = true, conflicts_with = "path")]
    elevation: Option<f32>,
    /// From 0.15 to 50 [default: 1]
    #[arg(long, value_name = "M", value_parser = within(Placement::DISTANCES), allow_hyphen_values = true)]
    distance: Option<f32>,
    /// In place of the angles and the distance: metres to the front, from -50 to 50
    #[arg(long, value_name = "M", value_parser = within(-50.0..=50.0), allow_hyphen_values = true, conflicts_with_all = ANGLES)]
    x: Option<f32>,
    /// Metres to the left
    #[arg(long, value_name = "M", value_parser = within(-50.0..=50.0), allow_hyphen_values = true, conflicts_with_all = ANGLES)]
    y: Option<f32>,
    /// Metres up
    #[arg(long, value_name = "M", value_parser = within(-50.0..=50.0), allow_hyphen_values = true, conflicts_with_all = ANGLES)]
    z: Option<f32>,
    /// A CSV file with the columns time,azimuth,elevation and optionally distance, or time,x,y,z; and optionally source, occlusion, directivity, facing and size
    #[arg(long, value_name = "FILE.csv")]
    pub path: Option<PathBuf>,
    /// The angle between the two channels of a stereo source [default: 60]
    #[arg(long, value_name = "DEG", value_parser = within(0.0..=180.0), conflicts_with = "layout")]
    width: Option<f32>,
    /// Play a stereo source as one point while its channels are the same [default: on, unless --width is given]
    #[arg(long, ignore_case = true, conflicts_with = "layout")]
    mono_as_point: Option<Switch>,
    #[command(flatten)]
    body: BodyOptions,
    #[command(flatten)]
    layout: LayoutOptions,
    #[command(flatten)]
    speakers: SpeakerOptions,
}

impl MixOptions {
    fn coordinates(&self) -> Option<Vector> {
        let axes = [self.x, self.y, self.z];
        axes.iter().any(Option::is_some).then(|| axes.map(|metres| metres.unwrap_or(0.0)).into())
    }

    fn is_placed(&self) -> bool {
        self.path.is_some()
            || self.coordinates().is_some()
            || self.azimuth.or(self.elevation).or(self.distance).is_some()
    }

    /// Whether the user has given a source a place or a width.
    fn shapes_source(&self) -> bool {
        self.is_placed() || self.width.is_some() || self.mono_as_point.is_some()
    }

    /// The first option that gives a source a body.
    pub fn first_of_body(&self) -> Option<&'static str> {
        self.body.first_given()
    }

    /// Whether the user has said what the channels are, or which are wanted.
    pub fn names_channels(&self) -> bool {
        let LayoutOptions { layout, speakers, channels, .. } = &self.layout;
        layout.is_some() || speakers.is_some() || !channels.is_empty()
    }

    /// Of these options an ADM master takes only those for its LFE, and the others are refused.
    pub fn lfe_of_master(&self, has_lfe: bool) -> Result<Lfe> {
        let arranges = self.layout.order.is_some() || self.speakers.acts_on_bed();
        ensure!(
            !self.shapes_source() && !arranges && self.body.first_given().is_none(),
            "an ADM master says itself where its channels are and how loud; turn it with --yaw, or \
             set its metadata aside with --layout"
        );
        ensure!(
            has_lfe || !self.speakers.sets_lfe(),
            "the options for the LFE need a bed that has one"
        );
        Ok(self.speakers.lfe())
    }

    fn place(&self) -> Placement {
        if let Some(metres) = self.coordinates() {
            return Placement::from_coordinates(metres);
        }
        let direction = Direction::new(self.azimuth.unwrap_or(0.0), self.elevation.unwrap_or(0.0));
        Placement { distance_metres: self.distance.unwrap_or(1.0), ..Placement::at(direction) }
    }

    /// `keeps_loudness` holds unless the user says otherwise.
    fn panning(&self, gain: f32, keeps_loudness: bool) -> Panning {
        let usual = Panning::default();
        Panning {
            gain,
            width: self.width.unwrap_or(usual.width),
            // Whoever asks for a width is given it.
            is_mono_a_point: self.mono_as_point.map_or(self.width.is_none(), Switch::is_on),
            keeps_loudness: self.speakers.keep_loudness.map_or(keeps_loudness, Switch::is_on),
            lfe: self.speakers.lfe(),
            ..usual
        }
    }
}

pub struct MixPlan {
    pub channels: Channels,
    pub panning: Panning,
    /// Of every source, as far as the path leaves it open.
    pub place: Placement,
    pub path: Option<Arc<SourcePaths>>,
    /// `None` for a loudspeaker that is silenced.
    pub speaker_gains: Vec<Option<f32>>,
}

impl MixPlan {
    pub fn new(all_options: &RenderOptions, input: &mut AudioReader) -> Result<Self> {
        let RenderOptions { mix: options, sound, room, .. } = all_options;
        let file = options.path.as_deref().map(PathFile::load).transpose()?;
        file.iter().flat_map(|file| &file.notes).for_each(|note| eprintln!("{note}"));
        let path = file.map(|file| file.paths);
        let sources = path.as_ref().map_or(1, SourcePaths::sources);
        let mut channels = channels::decide(&options.layout, input, sources, options.is_placed())?;
        let has_room = room.brir.is_some();
        if has_room && channels == Channels::StereoSource && !options.shapes_source() {
            channels = Channels::Bed(Bed::STEREO);
        }
        // A room at its file's level is plain convolution, for a stereo mix too.
        let keeps_loudness = !has_room || room.match_loudness;
        let mix = Self {
            channels,
            panning: options.panning(db_to_gain(sound.gain), keeps_loudness),
            place: Placement { body: options.body.body(), ..options.place() },
            path: path.map(Arc::new),
            speaker_gains: options.speakers.gains(channels)?,
        };
        mix.check_options(options, input.channels)?;
        Ok(mix)
    }

    /// Refuses the options that would change nothing.
    fn check_options(&self, options: &MixOptions, count: usize) -> Result<()> {
        match self.channels {
            Channels::Objects(_) => {
                ensure!(
                    count <= MAX_SOURCES,
                    "the input has {count} channels, and the limit is {MAX_SOURCES}"
                );
                let sources = self.path.as_deref().map_or(count, SourcePaths::sources);
                ensure!(
                    sources == count,
                    "the input has {count} channel(s) and the path has {sources} source(s); each channel needs its rows, numbered in the column source"
                );
            }
            Channels::Bed(_) | Channels::Field { .. } => ensure!(
                !options.is_placed(),
                "this layout has its own directions; turn it with --yaw, or use --layout objects"
            ),
            Channels::StereoSource => {}
        }
        if let Some(name) = options.body.first_given() {
            ensure!(
                matches!(self.channels, Channels::Objects(_) | Channels::StereoSource),
                "--{name} is for sources, and this layout has none; use --layout objects"
            );
        }
        options.body.check(self.path.as_deref())?;
        ensure!(
            options.width.is_none() || matches!(self.channels, Channels::StereoSource),
            "--width needs one stereo source, and the input has {count} channel(s)"
        );
        ensure!(
            options.mono_as_point.is_none() || self.channels == Channels::StereoSource,
            "--mono-as-point needs one stereo source, and the input has {count} channel(s)"
        );
        ensure!(
            options.distance.is_none()
                || !self.path.as_deref().is_some_and(SourcePaths::has_every_distance),
            "the path gives the distance at all times, so --distance would change nothing"
        );
        Ok(())
    }

    /// Says what the user may not expect about an input of `count` channels.
    pub fn report(&self, count: usize, room: Option<&PlayedRoom>) {
        match self.channels {
            Channels::Bed(bed) => {
                eprintln!("Loudspeakers: {}", speakers::names(bed));
                room.inspect(|room| room.report(bed));
            }
            Channels::Field { order } if self.channels.count() < count => eprintln!(
                "The field's {count} channels are played at order {order}, from the first {}.",
                self.channels.count()
            ),
            _ => {}
        }
    }
}
