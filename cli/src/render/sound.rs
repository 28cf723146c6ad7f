//! The options that shape the sound of any layout.

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use earprint_core::geometry::HeadPose;
use earprint_core::render::{Channels, RoomSettings, Scene};

use crate::arguments::within;

#[derive(clap::Args)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("any_room").multiple(true))]
pub struct SoundOptions {
    /// From -60 to 12
    #[arg(long, value_name = "DB", default_value = "0", value_parser = within(-60.0..=12.0), allow_hyphen_values = true)]
    pub gain: f32,
    /// How far the head is turned to the left
    #[arg(long, value_name = "DEG", default_value = "0", value_parser = within(-180.0..=180.0), allow_hyphen_values = true)]
    pub yaw: f32,
    /// From 0, where the front is flat, to 1, where the HRTF is as it is
    #[arg(long, alias = "color", default_value = "1", value_parser = within(0.0..=1.0), allow_hyphen_values = true)]
    pub colour: f32,
    /// From 0, where distance leaves the level alone, to 1 [default: 1]
    #[arg(long, value_name = "SHARE", value_parser = within(0.0..=1.0), allow_hyphen_values = true)]
    distance_level: Option<f32>,
    /// Delay sources beyond 1 m, so that motion shifts their pitch
    #[arg(long)]
    doppler: bool,
    /// A room to start from, which the options below then change
    #[arg(long, value_name = "NAME", value_parser = presets(), ignore_case = true, group = "any_room")]
    room_preset: Option<RoomSettings>,
    /// The amount of room, from 0 to 1 [default: 0]
    #[arg(long, value_parser = within(0.0..=1.0), allow_hyphen_values = true, group = "any_room")]
    room: Option<f32>,
    /// The length of the room, from 3 to 20 [default: 7]
    #[arg(long, value_name = "M", value_parser = within(RoomSettings::SIZES), requires = "any_room")]
    room_size: Option<f32>,
    /// The room's decay time, from 0.2 to 5 [default: 0.5]
    #[arg(long, value_name = "S", value_parser = within(RoomSettings::DECAYS), requires = "any_room")]
    decay: Option<f32>,
    /// How much sooner the treble dies away, from 0 to 1 [default: 0.1]
    #[arg(long, value_name = "SHARE", value_parser = within(0.0..=1.0), requires = "any_room")]
    damping: Option<f32>,
    /// The level of the first reflections, from 0 to 1 [default: 1]
    #[arg(long, value_name = "SHARE", value_parser = within(0.0..=1.0), requires = "any_room")]
    reflections: Option<f32>,
    /// No walls and no ceiling: only the ground reflects
    #[arg(long, requires = "any_room")]
    outdoors: bool,
    /// How much later the reverberation begins, from 0 to 200 [default: 0]
    #[arg(long, value_name = "MS", value_parser = within(RoomSettings::PRE_DELAYS_MS), allow_hyphen_values = true, requires = "any_room")]
    pre_delay: Option<f32>,
    /// Below this the room has less bass, from 60 to 1000 [default: 60]
    #[arg(long, value_name = "HZ", value_parser = within(RoomSettings::LOW_CUTS_HZ), requires = "any_room")]
    low_cut: Option<f32>,
}

fn presets() -> impl TypedValueParser<Value = RoomSettings> {
    let spelt = |name: &str| name.to_lowercase().replace(' ', "-");
    let names = RoomSettings::PRESETS.map(|(name, _)| &*spelt(name).leak());
    PossibleValuesParser::new(names).map(move |typed| {
        let preset = RoomSettings::PRESETS.iter().find(|(name, _)| spelt(name) == spelt(&typed));
        preset.expect("only a preset's name gets this far").1
    })
}

impl SoundOptions {
    /// With nothing in it yet. Options that would change nothing for the `channels` are refused.
    pub fn scene(&self, channels: Channels) -> Result<Scene> {
        let room = self.room();
        ensure!(
            room.amount == 0.0 || !matches!(channels, Channels::Field { .. }),
            "--room needs sources or loudspeakers; an Ambisonic field brings its own room"
        );
        let has_distances = matches!(channels, Channels::Objects(_) | Channels::StereoSource);
        for (name, is_given) in
            [("doppler", self.doppler), ("distance-level", self.distance_level.is_some())]
        {
            ensure!(
                has_distances || !is_given,
                "--{name} needs sources with a distance, and this layout has none"
            );
        }
        let mut scene = Scene { room, ..Scene::default() };
        scene.listener.head = HeadPose::new(self.yaw, 0.0, 0.0);
        scene.listener.colour = self.colour;
        scene.sources.doppler = self.doppler;
        scene.sources.distance_level = self.distance_level.unwrap_or(1.0);
        Ok(scene)
    }

    /// The first option that is given, of those that only a simulation heeds.
    pub fn first_simulated(&self) -> Option<&'static str> {
        let options = [
            ("room", self.room.is_some()),
            ("room-preset", self.room_preset.is_some()),
            ("doppler", self.doppler),
            ("colour", self.colour != 1.0),
        ];
        options.into_iter().find(|(_, is_given)| *is_given).map(|(name, _)| name)
    }

    fn room(&self) -> RoomSettings {
        let preset = self.room_preset.unwrap_or_default();
        RoomSettings {
            amount: self.room.unwrap_or(preset.amount),
            size_metres: self.room_size.unwrap_or(preset.size_metres),
            decay_seconds: self.decay.unwrap_or(preset.decay_seconds),
            damping: self.damping.unwrap_or(preset.damping),
            reflections: self.reflections.unwrap_or(preset.reflections),
            is_outdoors: self.outdoors || preset.is_outdoors,
            pre_delay_ms: self.pre_delay.unwrap_or(preset.pre_delay_ms),
            low_cut_hz: self.low_cut.unwrap_or(preset.low_cut_hz),
        }
    }
}
