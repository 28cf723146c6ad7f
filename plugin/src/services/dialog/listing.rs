//! A folder, as the editor's own file dialog shows it.

use std::path::{Path, PathBuf};

use earprint_core::Error;

use super::Purpose;

pub struct Listing {
    pub folder: PathBuf,
    /// Folders first, then the files of the wanted kind, each by name. Hidden ones are left out.
    pub entries: Vec<Entry>,
    pub failure: Option<Error>,
}

pub struct Entry {
    pub name: String,
    pub path: PathBuf,
    pub is_folder: bool,
}

impl Listing {
    pub fn unread(folder: PathBuf) -> Self {
        Self { folder, entries: Vec::new(), failure: None }
    }

    pub fn read(folder: &Path, purpose: Purpose) -> Self {
        let mut listing = Self::unread(folder.to_owned());
        let found = match std::fs::read_dir(folder) {
            Ok(found) => found,
            Err(error) => return Self { failure: Some(error.into()), ..listing },
        };
        for found in found.flatten() {
            let name = found.file_name().to_string_lossy().into_owned();
            let path = found.path();
            let is_folder = path.is_dir();
            if !name.starts_with('.') && (is_folder || is_wanted(&path, purpose)) {
                listing.entries.push(Entry { name, path, is_folder });
            }
        }
        listing.entries.sort_by_cached_key(|entry| (!entry.is_folder, entry.name.to_lowercase()));
        listing
    }
}

fn is_wanted(file: &Path, purpose: Purpose) -> bool {
    let ending = file.extension().unwrap_or_default();
    match purpose {
        Purpose::Open { endings } => {
            endings.iter().any(|wanted| ending.eq_ignore_ascii_case(wanted))
        }
        Purpose::Save { suggested_name } => {
            ending.eq_ignore_ascii_case(Path::new(suggested_name).extension().unwrap_or_default())
        }
    }
}
