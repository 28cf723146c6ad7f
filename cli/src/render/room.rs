//! `--brir`: a measured room in the place of the head and the simulated room.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use earprint_core::brir::{DECAY_SHARES, RoomHead, RoomTreatment};
use earprint_core::geometry::Direction;
use earprint_core::render::{Bed, RoomBank};

use super::RenderOptions;
use crate::arguments::{read_room, rounded, within};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum HeadName {
    /// The head with which the room was measured
    Measured,
    /// The one of --profile, --sofa or --method, or else the average head
    Chosen,
}

#[derive(clap::Args)]
#[group(skip)]
pub struct RoomOptions {
    /// Play through a measured room: SOFA, a WAV file of HeSuVi or Impulcifer, true stereo, or a folder of stereo files named by azimuth
    #[arg(long, value_name = "FILE")]
    pub brir: Option<PathBuf>,
    /// Whose ears hear the measured room's direct sound [default: measured]
    #[arg(long, value_name = "HEAD", ignore_case = true, requires = "brir")]
    brir_head: Option<HeadName>,
    /// How much of the measured room's decay time is left, from 0.1 to 1 [default: 1]
    #[arg(long, value_name = "SHARE", value_parser = within(DECAY_SHARES), requires = "brir")]
    brir_decay: Option<f32>,
    /// Play the measured room as loud as the plugin does, and not at the level of its file
    #[arg(long, requires = "brir")]
    pub match_loudness: bool,
}

/// A measured room at the input's rate.
pub struct PlayedRoom {
    pub bank: Arc<RoomBank>,
    /// For the bank's output.
    pub gain: f32,
    speakers: Vec<Direction>,
}

impl PlayedRoom {
    /// `None` without `--brir`. Options that a measured room would leave out are refused.
    pub fn load(options: &RenderOptions, rate: u32) -> Result<Option<Self>> {
        let RoomOptions { brir, brir_head, brir_decay, match_loudness } = &options.room;
        let Some(file) = brir else { return Ok(None) };
        let unheard = options.sound.first_simulated().or(options.mix.first_of_body());
        if let Some(name) = unheard {
            bail!("--{name} would change nothing, since a measured room plays as it is");
        }
        let room = read_room(file)?;
        let is_chosen = *brir_head == Some(HeadName::Chosen);
        if !is_chosen && options.head.is_given() {
            eprintln!("The room plays with its own head; --brir-head chosen gives it yours.");
        }
        if let Some(share) = brir_decay {
            let seconds = room.decay_seconds();
            eprintln!("Its decay time of {seconds:.2} s becomes {:.2} s.", share * seconds);
        }
        let treatment = RoomTreatment {
            head: if is_chosen { RoomHead::Chosen } else { RoomHead::Measured },
            decay_share: brir_decay.unwrap_or(1.0),
        };
        let bank = RoomBank::new(&room, treatment, rate as f32);
        // At another rate the responses have more or fewer taps, each as large as before.
        let file_gain = room.sample_rate as f32 / rate as f32 / bank.gain();
        let gain = if *match_loudness { 1.0 } else { file_gain };
        let gain_db = 20.0 * gain.log10();
        if gain_db.abs() >= 10.0 {
            let how = if gain_db > 0.0 { "louder" } else { "quieter" };
            let db = gain_db.abs();
            eprintln!("It is {db:.0} dB {how} than usual; --match-loudness evens that out.");
        }
        Ok(Some(Self { bank: Arc::new(bank), gain, speakers: room.speakers.clone() }))
    }

    /// Says which loudspeaker each channel takes.
    pub fn report(&self, bed: Bed) {
        for channel in bed.speakers() {
            let Some(wanted) = channel.direction() else {
                eprintln!("{:>6}: to both ears", channel.name);
                continue;
            };
            let assignment = RoomBank::assign(&self.speakers, wanted);
            let taken = angles(self.speakers[assignment.speaker]);
            let turn = match assignment.is_turned {
                true => format!(", turned to {}", angles(wanted)),
                false => String::new(),
            };
            eprintln!("{:>6}: the loudspeaker at {taken}{turn}", channel.name);
        }
    }
}

pub fn refuse_field(room: Option<&PlayedRoom>, has_field: bool) -> Result<()> {
    ensure!(
        room.is_none() || !has_field,
        "--brir needs loudspeakers or sources; an Ambisonic field brings its own room"
    );
    Ok(())
}

fn angles(direction: Direction) -> String {
    let azimuth = rounded(direction.azimuth(), 0);
    match rounded(direction.elevation(), 0) {
        0.0 => format!("{azimuth}°"),
        up if up > 0.0 => format!("{azimuth}° and {up}° up"),
        down => format!("{azimuth}° and {}° down", -down),
    }
}
