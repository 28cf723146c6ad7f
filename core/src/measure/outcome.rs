//! What a measurement gives, and the files that keep it.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::headphones::{FitCheck, HeadphoneFit, Seating, SeatingFault, Target};
use super::{MeasuredLoudspeakers, RulerComparison, Take};
use crate::brir::export;
use crate::files::{Correction, write_atomically};
use crate::swm::Profile;
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Ears { take: Arc<Take>, comparison: RulerComparison },
    Loudspeakers(Arc<MeasuredLoudspeakers>),
    Headphones(Arc<MeasuredHeadphones>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct MeasuredHeadphones {
    pub seatings: Vec<Seating>,
    /// For Earprint's heads, which are equalised to the diffuse field.
    pub correction: Correction,
    /// Its target is flat. That is right only for a room that the same microphones have measured,
    /// since they and the ears are then in both.
    pub room_correction: Option<Correction>,
    /// Of the room's correction, if there is one. It takes a seating more than the five.
    pub check: Option<FitCheck>,
}

impl MeasuredHeadphones {
    pub fn new(
        seatings: Vec<Seating>,
        trend: Option<&Correction>,
        is_for_room: bool,
    ) -> Result<Self, SeatingFault> {
        let target = trend.map_or(Target::Diffuse, Target::DiffuseWithTrend);
        let (fit, mut check) = HeadphoneFit::checked(&seatings, target)?;
        let mut room_correction = None;
        if is_for_room {
            let flat;
            (flat, check) = HeadphoneFit::checked(&seatings, Target::Flat)?;
            room_correction = Some(flat.correction);
        }
        Ok(Self { seatings, correction: fit.correction, room_correction, check })
    }

    /// Writes the responses of every seating.
    pub fn export_sofa(&self, path: &Path) -> Result<()> {
        let responses = Vec::from_iter(self.seatings.iter().map(|one| one.responses.clone()));
        export::headphones_sofa(path, self.seatings[0].rate, &responses, "My headphones")
    }
}

impl Outcome {
    pub fn has_advice(&self) -> bool {
        match self {
            Self::Ears { comparison, .. } => !comparison.advice.is_empty(),
            Self::Loudspeakers(_) => false,
            Self::Headphones(headphones) => {
                headphones.check.as_ref().is_some_and(|check| !check.is_good())
            }
        }
    }

    /// Writes it into a new folder within `parent`, and returns that. The `profile` is the
    /// listener's, and has taken it up already.
    pub fn keep(&self, profile: &Profile, parent: &Path) -> Result<PathBuf> {
        let name = match self {
            Self::Ears { .. } => "ears",
            Self::Loudspeakers(_) => "loudspeakers",
            Self::Headphones(_) => "headphones",
        };
        let folder =
            new_folder(parent, name).map_err(|error| Error::from(error).in_file(parent))?;
        profile.save(&folder.join("listener.toml"))?;
        match self {
            Self::Ears { .. } => {}
            Self::Loudspeakers(measured) => {
                export::sofa(&folder.join("room.sofa"), &measured.room, "My room")?;
            }
            Self::Headphones(measured) => {
                let save = |name, correction: &Correction| {
                    write_atomically(&folder.join(name), String::from(correction.clone()))
                };
                save("correction.txt", &measured.correction)?;
                if let Some(correction) = &measured.room_correction {
                    save("correction-for-the-room.txt", correction)?;
                }
                measured.export_sofa(&folder.join("seatings.sofa"))?;
            }
        }
        Ok(folder)
    }
}

/// Named by the date, and numbered within it.
fn new_folder(parent: &Path, name: &str) -> std::io::Result<PathBuf> {
    fs::create_dir_all(parent)?;
    let date = jiff::Timestamp::now().strftime("%Y-%m-%d");
    let mut number = 1;
    loop {
        let folder = parent.join(format!("{date}-{name}-{number}"));
        match fs::create_dir(&folder) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            made => return made.map(|()| folder),
        }
    }
}
