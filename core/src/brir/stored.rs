//! A room as a project stores it. What plays is decoded from this form alone, so it sounds the
//! same with or without the file.

use std::path::Path;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize, Serializer};

use super::packing::{Steps, pack, unpack};
use super::{MeasuredRoom, Orientation, check_directions, check_size};
use crate::geometry::Direction;
use crate::heads::Fingerprint;
use crate::{Error, Result};

/// An orientation of 12 loudspeakers comes to 1.18 MB in base 64. Fewer may take as much.
const BYTES_PER_SPEAKER: usize = 74_000;
const FEWEST_SPEAKERS_COUNTED: usize = 12;
/// A copy that differs from the measurement by more than this gets a note.
const NOTABLE_ERROR_DB: f32 = -80.0;

/// Copies share their contents, and are compared by name and fingerprint, so both are quick.
#[derive(Clone, Deserialize)]
#[serde(try_from = "Contents")]
pub struct StoredRoom {
    contents: Arc<Contents>,
    fingerprint: Fingerprint,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    name: String,
    credit: String,
    notes: Vec<String>,
    sample_rate: u32,
    length: usize,
    speakers: Vec<Direction>,
    orientations: Vec<StoredOrientation>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredOrientation {
    yaw: f32,
    steps: Steps,
    /// In base 64.
    packed: String,
}

impl StoredRoom {
    /// Reads a file or a folder, as [`MeasuredRoom::read`] does, and names the room after it.
    pub fn load(path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Ok(Self::new(&name, &MeasuredRoom::read(path)?))
    }

    pub fn new(name: &str, room: &MeasuredRoom) -> Self {
        let most_bytes = BYTES_PER_SPEAKER * room.speakers.len().max(FEWEST_SPEAKERS_COUNTED);
        let mut orientations = Vec::new();
        let mut error_db = f32::MIN;
        for Orientation { yaw, responses } in &room.orientations {
            let packed = pack(responses, most_bytes);
            error_db = error_db.max(packed.error_db);
            orientations.push(StoredOrientation {
                yaw: *yaw,
                steps: packed.steps,
                packed: BASE64_STANDARD.encode(packed.bytes),
            });
        }
        let mut notes = room.notes.clone();
        if error_db > NOTABLE_ERROR_DB {
            notes.push(format!(
                "To fit the project, its long responses are rounded, {:.0} dB below their level.",
                -error_db
            ));
        }
        Self::holding(Contents {
            name: name.to_owned(),
            credit: room.credit.clone(),
            notes,
            sample_rate: room.sample_rate,
            length: room.length(),
            speakers: room.speakers.clone(),
            orientations,
        })
    }

    fn holding(contents: Contents) -> Self {
        let Contents { sample_rate, length, speakers, orientations, .. } = &contents;
        let sound = postcard::to_stdvec(&(sample_rate, length, speakers, orientations));
        let fingerprint = Fingerprint::of_bytes(&sound.expect("memory can be written to"));
        Self { contents: Arc::new(contents), fingerprint }
    }

    /// Fails if the stored form has been damaged.
    pub fn decode(&self) -> Result<MeasuredRoom> {
        let Contents { name, credit, notes, sample_rate, length, speakers, orientations } =
            &*self.contents;
        let decode = |stored: &StoredOrientation| {
            let bytes = BASE64_STANDARD.decode(&stored.packed).ok()?;
            let responses = unpack(&bytes, &stored.steps, speakers.len(), *length)?;
            Some(Orientation { yaw: stored.yaw, responses })
        };
        let damage = || Error::new(format!("the stored copy of {name} is damaged"));
        let decoded = orientations.iter().map(decode).collect::<Option<_>>().ok_or_else(damage)?;
        let room =
            MeasuredRoom::new(*sample_rate, speakers.clone(), decoded).map_err(|_| damage())?;
        Ok(room.described(credit.clone(), notes.clone()))
    }

    pub fn name(&self) -> &str {
        &self.contents.name
    }

    /// Of all that decides the sound, which the name does not.
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    pub fn speakers(&self) -> &[Direction] {
        &self.contents.speakers
    }

    pub fn yaws(&self) -> Vec<f32> {
        self.contents.orientations.iter().map(|orientation| orientation.yaw).collect()
    }

    pub fn sample_rate(&self) -> u32 {
        self.contents.sample_rate
    }

    pub fn seconds(&self) -> f32 {
        self.contents.length as f32 / self.contents.sample_rate as f32
    }

    pub fn notes(&self) -> &[String] {
        &self.contents.notes
    }
}

impl TryFrom<Contents> for StoredRoom {
    type Error = Error;

    fn try_from(contents: Contents) -> Result<Self> {
        let Contents { sample_rate, length, speakers, orientations, .. } = &contents;
        check_size(*sample_rate, speakers.len(), orientations.len(), *length)?;
        check_directions(speakers)?;
        Ok(Self::holding(contents))
    }
}

impl Serialize for StoredRoom {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.contents.serialize(serializer)
    }
}

impl PartialEq for StoredRoom {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint && self.name() == other.name()
    }
}

impl std::fmt::Debug for StoredRoom {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "StoredRoom({:?}, {})", self.name(), self.fingerprint)
    }
}
