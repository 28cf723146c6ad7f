use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::compile::{self, Compiled};
use crate::macos::{self, Kind};
use crate::platform::{Platform, System};

pub struct Bundled {
    pub vst3: PathBuf,
    pub clap: PathBuf,
    pub command: PathBuf,
}

pub fn run(platform: &Platform) -> Result<Bundled> {
    let compiled = compile::run(compile::release_build(), platform)?;
    let folder = crate::target_folder()?.join("bundled");
    let bundled = lay_out(&compiled, platform, &folder)?;
    println!("Bundled in {}", folder.display());
    Ok(bundled)
}

/// Puts the two plugins and the command in a folder. One library serves both formats.
pub fn lay_out(compiled: &Compiled, platform: &Platform, folder: &Path) -> Result<Bundled> {
    let vst3 = folder.join("Earprint.vst3");
    let clap = folder.join("Earprint.clap");
    let command = folder.join(platform.program("earprint"));
    compiled.put(&platform.program("earprint"), &command)?;
    compiled.put(platform.library(), &vst3.join(platform.library_in_vst3()))?;
    if platform.system == System::Macos {
        compiled.put(platform.library(), &clap.join(macos::EXECUTABLE))?;
        macos::name_and_sign(&vst3, Kind::Vst3)?;
        macos::name_and_sign(&clap, Kind::Clap)?;
    } else {
        compiled.put(platform.library(), &clap)?;
    }
    Ok(Bundled { vst3, clap, command })
}
