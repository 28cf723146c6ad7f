use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub struct Built {
    pub target: PathBuf,
    pub vst3: PathBuf,
    pub clap: PathBuf,
    pub command: PathBuf,
}

pub fn run() -> Result<Built> {
    std::env::set_current_dir(crate::workspace())?;
    crate::cargo(["build", "--release", "--workspace", "--lib", "--bin", "earprint"])?;
    // This program is target/release/xtask, wherever cargo has been told to keep that.
    let program = std::env::current_exe()?;
    let target = program.ancestors().nth(2).context("cannot find the target folder")?.to_owned();
    nice_plug_xtask::bundle(&target, "earprint-plugin", &["--release".to_owned()], false)?;
    let command = program.with_file_name(format!("earprint{}", std::env::consts::EXE_SUFFIX));
    Ok(Built {
        vst3: target.join("bundled/Earprint.vst3"),
        clap: target.join("bundled/Earprint.clap"),
        command,
        target,
    })
}

/// The files in a folder and below it, or the file itself, each with its path from `root`'s parent.
pub fn files(root: &Path) -> Result<Vec<(PathBuf, PathBuf)>> {
    let (mut found, mut open) = (Vec::new(), vec![root.to_owned()]);
    while let Some(path) = open.pop() {
        if path.is_dir() {
            open.extend(std::fs::read_dir(&path)?.flatten().map(|entry| entry.path()));
        } else {
            found.push((path.strip_prefix(root.parent().unwrap_or(root))?.to_owned(), path));
        }
    }
    found.sort();
    Ok(found)
}
