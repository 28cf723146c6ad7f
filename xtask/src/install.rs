use std::path::PathBuf;

use anyhow::{Context, Result};
use earprint_core::files::write_atomically;

use crate::bundle;

/// This user's VST3 and CLAP folders, as the two specifications name them.
fn plugin_folders() -> Option<[PathBuf; 2]> {
    let (base, names) = match std::env::consts::OS {
        "macos" => (dirs::home_dir()?.join("Library/Audio/Plug-Ins"), ["VST3", "CLAP"]),
        "windows" => (dirs::data_local_dir()?.join("Programs").join("Common"), ["VST3", "CLAP"]),
        _ => (dirs::home_dir()?, [".vst3", ".clap"]),
    };
    Some(names.map(|name| base.join(name)))
}

pub fn run() -> Result<()> {
    let built = bundle::run()?;
    for (bundle, folder) in [built.vst3, built.clap]
        .iter()
        .zip(plugin_folders().context("this user has no home folder")?)
    {
        for (name, file) in bundle::files(bundle)? {
            let destination = folder.join(name);
            std::fs::create_dir_all(destination.parent().unwrap_or(&folder))?;
            // A new file under the old name, since writing into a loaded library crashes its host.
            write_atomically(&destination, std::fs::read(&file)?)
                .context("close any DAW that is using Earprint")?;
            std::fs::set_permissions(&destination, file.metadata()?.permissions())?;
        }
        println!("Installed {}", folder.join(bundle.file_name().unwrap_or_default()).display());
    }
    println!("Now have your DAW scan for new plugins.");
    Ok(())
}
