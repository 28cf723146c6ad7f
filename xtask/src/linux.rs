//! The archive for Linux, which has to load on distributions that are older than the builder's.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use goblin::elf::Elf;

use crate::compile::Compiled;
use crate::platform::Platform;
use crate::{files, succeed, workspace};

/// The 28 of glibc 2.28, as in Debian 10 and RHEL 8.
const OLDEST_GLIBC: u32 = 28;
/// How the names of glibc's libraries and GCC's begin. All others are loaded when needed.
const USUAL_LIBRARIES: [&str; 8] =
    ["ld-linux", "libc.", "libdl.", "libgcc_s.", "libm.", "libpthread.", "librt.", "libutil."];

/// The oldest glibc to link with, which is fetched from conda-forge the first time.
pub fn old_sysroot(platform: &Platform) -> Result<PathBuf> {
    if let Some(sysroot) = std::env::var_os("EARPRINT_SYSROOT") {
        return Ok(std::path::absolute(sysroot)?);
    }
    let processor = platform.processor.as_str();
    let prefix = crate::target_folder()?.join("old-glibc");
    let sysroot = prefix.join(format!("{processor}-conda-linux-gnu/sysroot"));
    if !sysroot.is_dir() {
        let conda_processor = if processor == "x86_64" { "64" } else { processor };
        let package = format!("sysroot_linux-{conda_processor}=2.{OLDEST_GLIBC}");
        let create = ["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"];
        succeed(Command::new("micromamba").args(create).arg(&prefix).arg(&package)).with_context(
            || format!("install micromamba, or set EARPRINT_SYSROOT to conda-forge's {package}"),
        )?;
    }
    Ok(sysroot)
}

/// Adds the app, and the script that installs everything.
pub fn complete(compiled: &Compiled, contents: &Path) -> Result<()> {
    compiled.put("earprint-app", &contents.join("earprint-app"))?;
    for name in ["install.sh", "earprint.svg"] {
        files::copy(&workspace().join("packaging").join(name), &contents.join(name))?;
    }
    Ok(())
}

pub fn check_needs(elf: &Elf) -> Result<()> {
    for library in &elf.libraries {
        let is_usual = USUAL_LIBRARIES.iter().any(|start| library.starts_with(start));
        // A DAW must be able to load the plugin, even where there is no ALSA.
        let is_the_app_s = library.starts_with("libasound.") && elf.interpreter.is_some();
        ensure!(is_usual || is_the_app_s, "it needs {library}");
    }
    for library in elf.verneed.iter().flatten() {
        for needed in library.iter() {
            let version = elf.dynstrtab.get_at(needed.vna_name).unwrap_or_default();
            ensure!(!is_too_new(version), "it needs {version}, which glibc 2.{OLDEST_GLIBC} lacks");
        }
    }
    Ok(())
}

fn is_too_new(version: &str) -> bool {
    // Versions that have a name instead of a number, such as GLIBC_ABI_DT_RELR, are all recent.
    let minor = version.split('.').nth(1).and_then(|minor| minor.parse::<u32>().ok());
    version.starts_with("GLIBC_") && minor.is_none_or(|minor| minor > OLDEST_GLIBC)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_of_glibc_are_compared_as_numbers() {
        for version in ["GLIBC_2.2.5", "GLIBC_2.3", "GLIBC_2.28", "GCC_4.2.0", "ALSA_0.9.0rc4"] {
            assert!(!is_too_new(version), "{version}");
        }
        for version in ["GLIBC_2.29", "GLIBC_2.100", "GLIBC_ABI_DT_RELR"] {
            assert!(is_too_new(version), "{version}");
        }
    }
}
