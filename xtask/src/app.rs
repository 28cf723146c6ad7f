use std::process::Command;

use anyhow::{Result, ensure};

/// The options with which cargo builds the app.
pub const SELECTION: [&str; 4] =
    ["--bin", "earprint-app", "--features", "earprint-plugin/standalone"];

pub fn run(arguments: &[String]) -> Result<()> {
    check_system_packages()?;
    let mut cargo = crate::cargo();
    crate::succeed(cargo.args(["run", "--release"]).args(SELECTION).arg("--").args(arguments))
}

pub fn check_system_packages() -> Result<()> {
    if cfg!(target_os = "linux") {
        let alsa = Command::new("pkg-config").args(["--exists", "alsa"]).status();
        ensure!(
            alsa.is_ok_and(|status| status.success()),
            "the app is built with pkg-config and ALSA's headers. On Debian or Ubuntu: \
             sudo apt install pkg-config libasound2-dev"
        );
    }
    Ok(())
}
