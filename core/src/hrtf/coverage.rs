use std::fmt;

use serde::{Deserialize, Serialize};

/// What an imported file held, and what Earprint did about the rest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    pub directions: usize,
    /// Fewer than `directions` if repeats were dropped or a dense grid was thinned.
    pub kept: usize,
    pub lowest_elevation: f32,
    pub highest_elevation: f32,
    pub rate: f32,
    pub distance_metres: f32,
    /// Directions that are not used: at other distances, and silent or far too loud.
    pub elsewhere: usize,
    pub faulty: usize,
    /// A real head has several times as much.
    pub lacks_itd: bool,
    /// The share of the sphere that had no measurement, and was filled in.
    pub filled: f32,
    /// The file's azimuth was taken to run clockwise.
    pub mirrored: bool,
    /// The file's first receiver was taken for the right ear.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ears_exchanged: bool,
    /// The level of the late reflections that were cut off, against the whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reflections_db: Option<f32>,
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} directions", self.directions)?;
        if self.kept < self.directions {
            write!(f, " ({} kept)", self.kept)?;
        }
        match [self.lowest_elevation, self.highest_elevation].map(|angle| angle.round() as i32) {
            [0, 0] => write!(f, ", horizontal plane only")?,
            [lowest, highest] => write!(f, ", elevation {lowest}° to {highest}°")?,
        }
        write!(f, ", at {:.2} m, {} Hz.", self.distance_metres, self.rate)?;
        if self.elsewhere > 0 {
            write!(f, " {} at other distances are not used.", self.elsewhere)?;
        }
        if self.faulty > 0 {
            write!(f, " {} are silent or far too loud, and are not used.", self.faulty)?;
        }
        if self.lacks_itd {
            write!(
                f,
                " Sound from the side has almost no ITD: check its Data.Delay and its angles."
            )?;
        }
        if self.filled > 0.0 {
            let percent = (100.0 * self.filled).max(1.0);
            write!(f, " {percent:.0}% of the sphere is filled in.")?;
        }
        if let Some(db) = self.reflections_db {
            write!(f, " Late reflections at {db:.0} dB, over 12 ms after the sound, are cut off.")?;
        }
        if self.mirrored {
            write!(
                f,
                " Its left and right are reversed. Its azimuth is assumed to run clockwise, and \
                 is mirrored back."
            )?;
        }
        if self.ears_exchanged {
            write!(
                f,
                " Its left and right are reversed, and it places its first receiver on the right. \
                 Its ears are assumed to be exchanged, and are put back."
            )?;
        }
        Ok(())
    }
}
