//! The files that people bring and take away: text, tables and audio.

pub mod adm;
mod atomic;
mod audio;
mod correction;
mod path;
pub(crate) mod planes;
mod settings;
pub mod sofa;
mod table;
mod text;
mod typed;
mod wav;

pub use atomic::{AtomicFile, abandon_drafts, write_atomically};
pub use audio::{
    AudioReader, ChannelGroup, ChannelLabels, FieldFormat, LabelSource, speaker_named,
};
pub use correction::Correction;
pub use path::{PathFile, path_beyond_audio};
pub use settings::{parse_settings_with, unknown_name};
pub use table::{Column, Row, Table, csv_line, spreadsheet_text};
pub use text::{normalise_name, parse_number, read_text, usual_letters};
pub use typed::Typed;
pub use wav::{WavChannels, WavWriter, is_own_wav, write_wav};

/// The folder for Earprint's settings and the default profile.
pub fn config_folder() -> Option<std::path::PathBuf> {
    user_folder("config", dirs::config_dir())
}

/// The folder for what Earprint can work out again.
pub fn cache_folder() -> Option<std::path::PathBuf> {
    user_folder("cache", dirs::cache_dir())
}

/// The folder where listening tests put their results unless told otherwise.
pub fn results_folder() -> Option<std::path::PathBuf> {
    user_folder("results", dirs::document_dir().or_else(dirs::home_dir))
}

/// `EARPRINT_HOME` gathers all three folders in one place, for portable installs and for tests.
fn user_folder(name: &str, system: Option<std::path::PathBuf>) -> Option<std::path::PathBuf> {
    match std::env::var_os("EARPRINT_HOME") {
        Some(home) => Some(std::path::Path::new(&home).join(name)),
        None => system.map(|folder| folder.join("Earprint")),
    }
}
