//! A folder with a stereo file for each loudspeaker, whose name says where that stands.

use std::path::{Path, PathBuf};

use super::seat::at_most_the_limit;
use super::{EXTENSIONS, read_channels, sides, subwoofers};
use crate::brir::{MeasuredRoom, Orientation, check_size};
use crate::files::AudioReader;
use crate::geometry::Direction;
use crate::{Error, Result, refuse};

const NAMING: &str = "name each loudspeaker's stereo file by its direction, as in room_az-30.wav, \
                      room_az45_el30.wav or room_M+030.wav";

/// A file whose name holds a direction.
struct NamedFile {
    path: PathBuf,
    direction: Direction,
    /// The rest of the name, which the files of one room share.
    series: String,
}

impl NamedFile {
    fn new(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?.to_lowercase();
        let stem = path.file_stem()?.to_str()?.to_lowercase();
        // macOS leaves a hidden twin beside each file on a foreign disk.
        if stem.starts_with('.') || extension == "sofa" || !EXTENSIONS.contains(&&*extension) {
            return None;
        }
        let (direction, series) = parse_name(&stem)?;
        Some(Self { path: path.to_owned(), direction, series: format!("{series}.{extension}") })
    }
}

/// The direction in a lower-case name, and the name's other words.
fn parse_name(stem: &str) -> Option<(Direction, String)> {
    let mut azimuth = None;
    let mut elevation = 0.0;
    let mut others: Vec<&str> = Vec::new();
    for word in stem.split(['_', ' ']) {
        let digits = word.trim_start_matches(char::is_alphabetic);
        let Ok(angle) = digits.trim_end_matches("deg").trim_end_matches('°').parse::<f32>() else {
            others.push(word);
            continue;
        };
        let is_signed = digits.starts_with(['+', '-']);
        let has_unit = digits.ends_with(['g', '°']);
        let label = match &word[..word.len() - digits.len()] {
            // The label may be a word of its own, as in `az_30`.
            "" => others.last().copied().filter(|last| last.starts_with("az") || *last == "el"),
            label => Some(label),
        };
        match label {
            Some("a" | "az" | "azi" | "azim" | "azimuth") => azimuth = Some(angle),
            Some("e" | "el" | "ele" | "elev" | "elevation") => elevation = angle,
            // The layers of ITU-R BS.2051: bottom, middle, upper and top.
            Some("b") if is_signed => (azimuth, elevation) = (Some(angle), -30.0),
            Some("m") if is_signed => azimuth = Some(angle),
            Some("u") if is_signed => (azimuth, elevation) = (Some(angle), 30.0),
            Some("t") if is_signed => (azimuth, elevation) = (Some(angle), 90.0),
            None if is_signed || has_unit => azimuth = Some(angle),
            _ => others.push(word),
        }
    }
    let azimuth = azimuth.filter(|azimuth| azimuth.abs() <= 360.0 && elevation.abs() <= 90.0)?;
    Some((Direction::new(azimuth, elevation), others.join("_")))
}

pub fn read(folder: &Path) -> Result<MeasuredRoom> {
    let files = named_files(folder)?;
    let Some(first) = files.first() else {
        refuse!("{}: no file in it has a direction in its name; {NAMING}", folder.display());
    };
    if let Some(other) = files.iter().find(|file| file.series != first.series) {
        refuse!(
            "{} and {} seem to be of different rooms; choose one file of the room that you want",
            first.path.display(),
            other.path.display()
        );
    }
    read_files(folder, files)
}

/// The room of which the stereo file at `path` is one loudspeaker.
pub fn read_beside(path: &Path) -> Result<MeasuredRoom> {
    let Some(chosen) = NamedFile::new(path) else {
        refuse!(
            "{}: it has 2 channels, which are the ears for only one loudspeaker; {NAMING}",
            path.display()
        );
    };
    let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
    let mut files = named_files(folder)?;
    files.retain(|file| file.series == chosen.series);
    read_files(folder, files)
}

fn named_files(folder: &Path) -> Result<Vec<NamedFile>> {
    let in_folder = |error| Error::from(error).in_file(folder);
    let mut files = Vec::new();
    for entry in folder.read_dir().map_err(in_folder)? {
        files.extend(NamedFile::new(&entry.map_err(in_folder)?.path()));
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(files)
}

fn read_files(folder: &Path, files: Vec<NamedFile>) -> Result<MeasuredRoom> {
    let mut notes = Vec::new();
    let directions = Vec::from_iter(files.iter().map(|file| file.direction));
    let kept = at_most_the_limit(&directions, &mut notes);
    notes.push(format!("The directions of its {} files were read from their names.", kept.len()));

    let mut rate = 0;
    let mut responses = Vec::new();
    for path in kept.iter().map(|&index| &files[index].path) {
        let reader = AudioReader::open(path)?;
        if !responses.is_empty() && reader.rate != rate {
            refuse!("{}: it is at {} Hz, and others at {rate} Hz", path.display(), reader.rate);
        }
        if reader.channels != 2 {
            refuse!("{}: it is not stereo, so it does not hold two ears", path.display());
        }
        rate = reader.rate;
        let ears: [_; 2] = read_channels(reader)?.try_into().expect("it has two channels");
        check_size(rate, kept.len(), 1, ears[0].len()).map_err(|error| error.in_file(path))?;
        responses.push(ears);
    }
    let mut speakers = Vec::from_iter(kept.iter().map(|&index| directions[index]));
    let mut orientations = vec![Orientation { yaw: 0.0, responses }];
    notes.extend(subwoofers::leave_out(&mut speakers, &mut orientations, rate));
    notes.extend(sides::settle(&mut speakers, &mut orientations, rate, false));
    let room = MeasuredRoom::new(rate, speakers, orientations);
    Ok(room.map_err(|error| error.in_file(folder))?.described(String::new(), notes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_give_their_directions_in_the_ways_that_labs_write_them() {
        for (name, azimuth, elevation) in [
            ("stairway_2m_az-015", -15.0, 0.0),
            ("lab_u+135", 135.0, 30.0),
            ("brir_r02_p1_e10_a-30", -30.0, 10.0),
            ("room_0_32s_-90deg_48k", -90.0, 0.0),
            ("room_0_32s_0deg_48k", 0.0, 0.0),
            ("hall azimuth 22.5 el -20", 22.5, -20.0),
        ] {
            let (direction, _) = parse_name(name).unwrap();
            assert!(direction.angle_to(Direction::new(azimuth, elevation)) < 0.01, "{name}");
        }
        for name in ["take_2", "room_m3", "az_inf", "az400", "az0_el100"] {
            assert!(parse_name(name).is_none(), "{name}");
        }
    }
}
