use std::process::Command;

use anyhow::{Result, ensure};

/// The options with which cargo builds the app.
pub const SELECTION: [&str; 4] =
    ["--bin", "earprint-app", "--features", "earprint-plugin/standalone"];

/// What the audio back ends need on Linux: the name for pkg-config, and Debian's package.
const LIBRARIES: [(&str, &str); 2] = [("alsa", "libasound2-dev"), ("jack", "libjack-jackd2-dev")];

pub fn run(arguments: &[String]) -> Result<()> {
    check_system_packages()?;
    let mut cargo = crate::cargo();
    crate::succeed(cargo.args(["run", "--release"]).args(SELECTION).arg("--").args(arguments))
}

pub fn check_system_packages() -> Result<()> {
    if !cfg!(target_os = "linux") {
        return Ok(());
    }
    let succeeds = |arguments: &[&str]| {
        let output = Command::new("pkg-config").args(arguments).output();
        output.is_ok_and(|output| output.status.success())
    };
    let mut missing = Vec::new();
    if !succeeds(&["--version"]) {
        missing.push("pkg-config");
    }
    for (library, package) in LIBRARIES {
        if !succeeds(&["--exists", library]) {
            missing.push(package);
        }
    }
    ensure!(
        missing.is_empty(),
        "the app needs system packages. On Debian or Ubuntu: sudo apt install {}",
        missing.join(" ")
    );
    Ok(())
}
