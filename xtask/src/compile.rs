use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::platform::Platform;
use crate::{files, macos, succeed};

/// Where cargo has left its results: a folder for each processor.
pub struct Compiled {
    pub folders: Vec<PathBuf>,
}

/// Builds the plugin's library, the command and the demo's host.
pub fn release_build() -> Command {
    let mut build = crate::cargo();
    build.current_dir(crate::workspace());
    build.args([
        "build",
        "--release",
        "--workspace",
        "--lib",
        "--bin",
        "earprint",
        "--bin",
        "demo",
    ]);
    build
}

pub fn run(mut build: Command, platform: &Platform) -> Result<Compiled> {
    let target_folder = crate::target_folder()?;
    let mut folders = vec![target_folder.join("release")];
    if platform.targets.len() > 1 {
        macos::add_targets()?;
        folders.clear();
        for target in &platform.targets {
            build.args(["--target", target]);
            folders.push(target_folder.join(target).join("release"));
        }
    }
    succeed(&mut build)?;
    Ok(Compiled { folders })
}

impl Compiled {
    /// Makes one file of a program or a library, for all its processors.
    pub fn put(&self, name: &str, destination: &Path) -> Result<()> {
        let parts: Vec<_> = self.folders.iter().map(|folder| folder.join(name)).collect();
        match parts.as_slice() {
            [only] => files::copy(only, destination),
            parts => macos::join(parts, destination),
        }
    }
}
