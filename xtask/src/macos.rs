//! What a bundle needs on macOS: both processors, a name and a version of its own, and a signature.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::succeed;

pub const TARGETS: [&str; 2] = ["aarch64-apple-darwin", "x86_64-apple-darwin"];

pub fn add_targets() -> Result<()> {
    succeed(Command::new("rustup").args(["target", "add"]).args(TARGETS))
        .context("a universal bundle needs Rust's standard library for both processors")
}

/// Returns the one `earprint` command for both processors.
pub fn join_commands(target: &Path) -> Result<PathBuf> {
    let parts = TARGETS.map(|name| target.join(name).join("release/earprint"));
    let joined = target.join("bundled/earprint");
    succeed(Command::new("lipo").arg("-create").args(parts).arg("-output").arg(&joined))?;
    Ok(joined)
}

/// The bundler names every plugin after itself and calls it version 1.0.0, so hosts would not see
/// an update. A changed bundle needs a new signature; this one names no developer.
pub fn name_and_sign(bundle: &Path, format: &str) -> Result<()> {
    std::fs::write(bundle.join("Contents/Info.plist"), property_list(format))?;
    succeed(Command::new("codesign").args(["--force", "--sign", "-"]).arg(bundle))
}

fn property_list(format: &str) -> String {
    let version = env!("CARGO_PKG_VERSION");
    let properties = [
        ("CFBundleExecutable", "Earprint"),
        ("CFBundleIdentifier", &format!("earprint.earprint.{format}")),
        ("CFBundleName", "Earprint"),
        ("CFBundlePackageType", "BNDL"),
        ("CFBundleShortVersionString", version),
        ("CFBundleVersion", version),
    ];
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
        let list = property_list("clap");
        assert!(list.contains("CFBundleIdentifier</key><string>earprint.earprint.clap<"));
        assert!(list.contains(concat!("CFBundleVersion</key><string>", env!("CARGO_PKG_VERSION"))));
    }
}
