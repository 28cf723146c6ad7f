use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::platform::Platform;
use crate::{bundle, files};

/// The VST3 folder and the CLAP folder, as the two specifications name them.
fn plugin_folders(is_for_all_users: bool) -> Option<[PathBuf; 2]> {
    let capitals = ["VST3", "CLAP"];
    let (base, names) = match (std::env::consts::OS, is_for_all_users) {
        ("macos", false) => (dirs::home_dir()?.join("Library/Audio/Plug-Ins"), capitals),
        ("macos", true) => ("/Library/Audio/Plug-Ins".into(), capitals),
        ("windows", false) => (dirs::data_local_dir()?.join("Programs").join("Common"), capitals),
        ("windows", true) => (std::env::var_os("CommonProgramFiles")?.into(), capitals),
        (_, false) => (dirs::home_dir()?, [".vst3", ".clap"]),
        (_, true) => ("/usr/lib".into(), ["vst3", "clap"]),
    };
    Some(names.map(|name| base.join(name)))
}

pub fn run(is_for_all_users: bool) -> Result<()> {
    let built = bundle::run(&Platform::for_users()?)?;
    let folders = plugin_folders(is_for_all_users).context("cannot find the plugin folders")?;
    let advice = match is_for_all_users {
        true => "close any DAW that is using Earprint, and run this as an administrator",
        false => "close any DAW that is using Earprint",
    };
    for (bundle, folder) in [built.vst3, built.clap].iter().zip(folders) {
        let installed = folder.join(bundle.file_name().unwrap_or_default());
        files::copy(bundle, &installed)
            .with_context(|| format!("cannot write {}; {advice}", installed.display()))?;
        println!("Installed {}", installed.display());
    }
    println!("Now have your DAW scan for new plugins.");
    Ok(())
}

#[cfg(all(test, windows))]
mod tests {
    use super::*;

    #[test]
    fn windows_s_shared_folders_are_in_common_files() {
        let [vst3, clap] = plugin_folders(true).unwrap();
        assert!(vst3.ends_with(r"Program Files\Common Files\VST3"), "{vst3:?}");
        assert!(clap.ends_with(r"Program Files\Common Files\CLAP"), "{clap:?}");
    }
}
