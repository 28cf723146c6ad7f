//! What several commands share.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Error, Result, anyhow};
use earprint_core::ErrorKind;
use earprint_core::brir::MeasuredRoom;
use earprint_core::files::parse_number;
use earprint_core::hrtf::{HrtfSet, ImportedHrtf};
use earprint_core::swm::{Method, Profile};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum MethodName {
    /// The plugin's Personal: your measured ears, or else SWM on aligned ears
    #[default]
    Swm,
    /// SWM as published
    Paper,
    /// The sparse weights of the measurements, with no mapping
    Sparse,
    /// The KEMAR dummy head, whatever the measurements
    Kemar,
}

impl MethodName {
    pub fn synthesize(self, profile: &Profile) -> HrtfSet {
        [Method::Personal, Method::Published, Method::Sparse, Method::Kemar][self as usize]
            .synthesize(profile)
    }
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Switch {
    On,
    Off,
}

impl Switch {
    pub fn is_on(self) -> bool {
        self == Self::On
    }
}

/// With no profile, the average head.
pub fn load_profile(file: Option<&Path>) -> Result<Profile> {
    let profile = file.map(Profile::load).transpose()?.unwrap_or_default();
    if let Some(file) = file.filter(|_| profile.is_blank()) {
        eprintln!("{} holds no measurements, so this is the average head.", file.display());
    }
    Ok(profile)
}

/// Also says what the file covers, and what was done to it.
pub fn import_sofa(file: &Path) -> Result<ImportedHrtf> {
    let imported = ImportedHrtf::load(file).map_err(with_right_place)?;
    eprintln!("{}: {}", imported.name, imported.coverage);
    Ok(imported)
}

/// Also says what the room holds, and how its file was read.
pub fn read_room(file: &Path) -> Result<MeasuredRoom> {
    let room = MeasuredRoom::read(file).map_err(with_right_place)?;
    eprintln!("{}: {room}", file.display());
    room.notes.iter().for_each(|note| eprintln!("{note}"));
    Ok(room)
}

/// Names the option that takes a file which was given to the wrong one.
fn with_right_place(error: earprint_core::Error) -> Error {
    match error.kind() {
        ErrorKind::RoomAsHead => anyhow!("{error}. To play it, give it to render as --brir"),
        ErrorKind::HeadAsRoom => anyhow!("{error}. To listen through it, give it as --sofa"),
        _ => error.into(),
    }
}

#[derive(clap::Args)]
pub struct HeadOptions {
    /// The listener's measurements, as TOML
    #[arg(long, value_name = "FILE", conflicts_with = "sofa")]
    pub profile: Option<PathBuf>,
    /// A measured HRTF
    #[arg(long, value_name = "FILE")]
    pub sofa: Option<PathBuf>,
    /// How the HRTF is made from the measurements [default: swm]
    #[arg(long, conflicts_with = "sofa", ignore_case = true)]
    pub method: Option<MethodName>,
}

impl HeadOptions {
    pub fn hrtf(&self) -> Result<HrtfSet> {
        let Some(file) = &self.sofa else {
            return Ok(self
                .method
                .unwrap_or_default()
                .synthesize(&load_profile(self.profile.as_deref())?));
        };
        Ok(import_sofa(file)?.hrtf()?)
    }

    pub fn is_given(&self) -> bool {
        self.files().next().is_some() || self.method.is_some()
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.profile.iter().chain(&self.sofa)
    }
}

/// A parser for a number in `range`, with a decimal point or comma.
pub fn within(range: RangeInclusive<f32>) -> impl Fn(&str) -> Result<f32, String> + Clone {
    move |text| {
        let number =
            parse_number(text).map(|number| number as f32).filter(|number| range.contains(number));
        number
            .ok_or_else(|| format!("it must be a number from {} to {}", range.start(), range.end()))
    }
}

/// Rounded for print, and never -0.
pub fn rounded(value: impl Into<f64>, digits: i32) -> f64 {
    (value.into() * 10f64.powi(digits)).round() / 10f64.powi(digits) + 0.0
}
