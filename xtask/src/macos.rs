//! What a bundle needs on macOS: both processors, a name and a version of its own, and a signature.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::compile::Compiled;
use crate::{VERSION, files, succeed, workspace};

pub const TARGETS: [&str; 2] = ["aarch64-apple-darwin", "x86_64-apple-darwin"];
/// Where every kind of bundle keeps its code.
pub const EXECUTABLE: &str = "Contents/MacOS/Earprint";

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Vst3,
    Clap,
    App,
}

pub fn add_targets() -> Result<()> {
    succeed(Command::new("rustup").args(["target", "add"]).args(TARGETS))
        .context("a universal bundle needs Rust's standard library for both processors")
}

/// Makes one file of those for each processor.
pub fn join(parts: &[PathBuf], joined: &Path) -> Result<()> {
    files::make_parent(joined)?;
    succeed(Command::new("lipo").arg("-create").args(parts).arg("-output").arg(joined))
}

pub fn bundle_app(compiled: &Compiled, folder: &Path) -> Result<()> {
    let app = folder.join("Earprint.app");
    compiled.put("earprint-app", &app.join(EXECUTABLE))?;
    let icon = workspace().join("packaging/earprint.icns");
    files::copy(&icon, &app.join("Contents/Resources/earprint.icns"))?;
    name_and_sign(&app, Kind::App)
}

/// The signature names no developer, but Apple's processors run nothing without one.
pub fn name_and_sign(bundle: &Path, kind: Kind) -> Result<()> {
    std::fs::write(bundle.join("Contents/Info.plist"), property_list(kind))?;
    std::fs::write(bundle.join("Contents/PkgInfo"), format!("{}????", package_type(kind)))?;
    succeed(Command::new("codesign").args(["--force", "--sign", "-"]).arg(bundle))
}

fn package_type(kind: Kind) -> &'static str {
    if kind == Kind::App { "APPL" } else { "BNDL" }
}

fn property_list(kind: Kind) -> String {
    let identifier = match kind {
        Kind::Vst3 => "earprint.earprint.vst3",
        Kind::Clap => "earprint.earprint.clap",
        Kind::App => "earprint.earprint.app",
    };
    let mut properties = vec![
        ("CFBundleExecutable", "Earprint"),
        ("CFBundleIdentifier", identifier),
        ("CFBundleName", "Earprint"),
        ("CFBundlePackageType", package_type(kind)),
        ("CFBundleShortVersionString", VERSION),
        ("CFBundleVersion", VERSION),
    ];
    if kind == Kind::App {
        properties.push(("CFBundleIconFile", "earprint.icns"));
        // macOS ends a program that opens an input without having given a reason.
        let reason = "Earprint records microphones in your ears to measure them.";
        properties.push(("NSMicrophoneUsageDescription", reason));
    }
    let mut text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n".to_owned();
    text += "<plist version=\"1.0\">\n<dict>\n";
    for (key, value) in properties {
        text += &format!("  <key>{key}</key><string>{value}</string>\n");
    }
    text + "  <key>NSHighResolutionCapable</key><true/>\n</dict>\n</plist>\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_format_has_its_own_identifier_and_the_release_s_version() {
        let list = property_list(Kind::Clap);
        assert!(list.contains("CFBundleIdentifier</key><string>earprint.earprint.clap<"));
        assert!(list.contains(&format!("CFBundleVersion</key><string>{VERSION}<")));
    }

    #[test]
    fn the_app_is_an_application_that_may_ask_for_the_microphone() {
        let list = property_list(Kind::App);
        assert!(list.contains("CFBundlePackageType</key><string>APPL<"));
        assert!(list.contains("<key>NSMicrophoneUsageDescription</key>"));
    }
}
